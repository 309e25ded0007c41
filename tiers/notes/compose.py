"""The bytes of a new note, and of an edit that keeps every byte it does not own."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Mapping

from tiers.notes.front_matter import format_value, line_ending, read_header, split_lines
from tiers.redaction.redact import redact
from tiers.system.errors import TiersError
from tiers.text.clean import clean
from tiers.text.decode import decode


def compose(fields: Mapping[str, object], text: str) -> bytes:
    """Return the bytes of a new note: UTF-8 and LF, as Serena needs, with empty fields left out."""
    # Imported here because reading, which is most runs, needs neither.
    import frontmatter
    import yaml

    class Dumper(yaml.SafeDumper):
        def represent_str(self, data: str) -> yaml.ScalarNode:
            style = None
            if "\n" in data:
                style = "|"
            return self.represent_scalar("tag:yaml.org,2002:str", data, style)

        def ignore_aliases(self, data: object) -> bool:
            return True

    Dumper.add_representer(str, Dumper.represent_str)
    post = frontmatter.Post(redact(clean(text)).strip())
    post.metadata.update({key: _safe(value) for key, value in fields.items() if is_set(value)})
    dumped = frontmatter.dumps(post, Dumper=Dumper, sort_keys=False, width=1_000_000)
    return f"{dumped}\n".encode()


def name_words(text: str) -> list[str]:
    """Return a text's words as a file name spells them."""
    letters = unicodedata.normalize("NFKD", text.lower().replace("đ", "d").replace("'", ""))
    return re.findall("[a-z0-9]+", letters.encode("ascii", "ignore").decode())


def file_name(title: str, note_id: str) -> str:
    """Return a file name that is safe everywhere, and that two clones will not both choose."""
    words = name_words(title)
    return (
        "-".join([*textwrap.wrap(" ".join(words[:7]), 48)[:1], note_id]).replace(" ", "-") + ".md"
    )


def patch_fields(data: bytes, changes: Mapping[str, object]) -> bytes:
    """Set front matter keys, or drop those set to None."""
    decoded = decode(data)
    lines = split_lines(decoded.text)
    ending = line_ending(decoded.text)
    header = read_header(lines)
    for key, value in changes.items():
        if header.values.get(key) == value:
            continue
        span = header.spans.get(key)
        written = format_value(_safe(value), ascii_only=not decoded.encoding.startswith("utf"))
        if span and value is None:
            del lines[span.start : span.stop]
        elif span:
            lines[span.start : span.stop] = [_with_value(lines[span.start], written, ending)]
        elif header.body:
            if not lines[header.end - 1].endswith(("\n", "\r")):
                lines[header.end - 1] += ending
            lines.insert(header.end, f"{key}: {written}{ending}")
        else:
            lines[:0] = [f"---{ending}", f"{key}: {written}{ending}", f"---{ending}"]
        header = read_header(lines)
    return decoded.encode("".join(lines))


def patch_text(data: bytes, old: str, new: str) -> bytes:
    decoded = decode(data)
    lines = split_lines(decoded.text)
    start = read_header(lines).body
    head, body = "".join(lines[:start]), "".join(lines[start:])
    patched = with_passage(body, old, redact(clean(new)).replace("\n", line_ending(decoded.text)))
    if patched is None:
        raise TiersError(f"The text “{old[:60]}” is no longer in the file; run the command again.")
    return decoded.encode(head + patched)


def with_passage(text: str, old: str, new: str) -> str | None:
    """Replace one passage, given as it reads. A line left with only its bullet goes too."""
    forms = dict.fromkeys(unicodedata.normalize(form, old) for form in ("NFC", "NFD"))
    passage = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    whole_line = rf"(?<![^\r\n])[ \t]*(?:[-*+]|\d+[.)])?[ \t]*(?:{passage})[ \t]*(?:\r\n?|\n|\Z)"
    match = (not new and re.search(whole_line, text)) or re.search(passage, text)
    return text[: match.start()] + new + text[match.end() :] if match else None


def append_text(data: bytes | None, text: str) -> bytes:
    decoded = decode(data or b"")
    ending = line_ending(decoded.text)
    gap = ""
    if decoded.text and not decoded.text.endswith(("\n", "\r")):
        gap = ending
    return decoded.encode(decoded.text + gap + f"{redact(clean(text))}\n".replace("\n", ending))


def _with_value(line: str, value: str, ending: str) -> str:
    key = re.match(r"[^:：=]*[:：=][ \t]?", line)
    comment = re.search(r"""[ \t]+# [^"'\r\n]*(?=[\r\n]|$)""", line)
    own_ending = line[len(line.rstrip("\r\n")) :] or ending
    assert key
    if comment:
        value += comment[0]
    return f"{key[0].rstrip()} {value}{own_ending}"


def is_set(value: object) -> bool:
    return value is not None and value is not False and value not in ("", (), [])


def _safe(value: object) -> object:
    if isinstance(value, str):
        lines = redact(clean(value)).replace("\u2028", "\n").replace("\u2029", "\n").split("\n")
        # Trailing spaces and tabs would force YAML out of its readable block style.
        return "\n".join(line.rstrip().expandtabs(4) for line in lines).strip()
    if isinstance(value, (list, tuple)):
        return [" ".join(str(_safe(item)).split()) for item in value]
    return value
