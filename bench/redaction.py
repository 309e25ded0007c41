"""How many secrets are missed, and how much ordinary text is mangled?"""

import json
import random
import string
import sys
import time
from pathlib import Path

from table import table

from tiers.redaction.redact import redact, secrets_in

OWN_DATA = Path(__file__).parent / "data"
SETS = ("secrets.jsonl", "secrets-held-out.jsonl")
DRAWS = 20
WORDS = ("letmein", "swordfish", "opensesame", "bluefalcon", "marmalade")


def values(chance):
    """Values are drawn afresh, so that the sets hold nothing that a scanner takes for a leak."""

    def drawn(letters, length):
        return "".join(chance.choices(letters, k=length))

    plain, word = string.ascii_letters + string.digits, chance.choice(WORDS)
    passwords = (
        drawn(plain, 14),
        drawn(plain, 5) + drawn("!#%^+", 1) + drawn(plain, 6),
        word.title() + drawn(string.digits, 4) + "!",
        word + drawn(string.digits, 2),
    )
    return {
        "@PW@": chance.choice(passwords),
        "@WORD@": word,
        "@KEY@": drawn(plain, 40),
        "@HEX@": drawn("0123456789abcdef", 32),
    }


def errors(name):
    """Return the secrets tried, those missed, the look-alikes tried, and those changed."""
    chance = random.Random(0)
    rows = [json.loads(line) for line in (OWN_DATA / name).read_text("utf-8").splitlines()]
    secrets = []
    for form in [row["text"] for row in rows if row["label"] == "secret"] * DRAWS:
        slot, value = next(pair for pair in values(chance).items() if pair[0] in form)
        secrets.append((form.replace(slot, value), value))
    plain = [row["text"] for row in rows if row["label"] == "ordinary"]
    missed = [text for text, value in secrets if _shows(value, redact(text))]
    return secrets, missed, plain, [text for text in plain if redact(text) != text]


def _shows(value, text):
    return value[:6] in text or value[-6:] in text


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def real_texts(folder):
    """Every distinct string in the messages of a folder's transcripts, tool calls included."""
    lines = (line for path in folder.rglob("*.jsonl") for line in path.read_bytes().splitlines())
    # A line may have the start of another record after its own.
    records = (json.JSONDecoder().raw_decode(line.decode())[0] for line in lines if line.strip())
    return sorted({text for record in records for text in strings(record.get("message"))})


def report(transcripts):
    rows = []
    for name in SETS:
        secrets, missed, plain, changed = map(len, errors(name))
        rows.append((name, f"{missed} of {secrets}", f"{changed} of {plain}"))
    table("Secrets", ("Set", "Secrets missed", "Look-alikes changed"), rows)
    if transcripts:
        texts = real_texts(transcripts)
        began = time.process_time()
        found = [secrets_in(text) for text in texts]
        seconds = time.process_time() - began
        masked = {value for values in found for value in values}
        size = f"{sum(map(len, texts)) / 1e6:.1f}"
        row = (len(texts), size, sum(map(bool, found)), len(masked), f"{seconds:.1f}")
        columns = ("Texts", "Million characters", "Texts changed", "Values masked", "CPU seconds")
        table("Secrets in real text", columns, [row])


if __name__ == "__main__":
    report(Path(sys.argv[1]) if sys.argv[1:] else None)
