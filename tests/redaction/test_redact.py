import json
import time
from pathlib import Path

import pytest
from records import assistant, bash, failing, user

from tiers.redaction.redact import MASK, redact

# Built from parts, so that no scanner takes this file for a leak.
BODY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
TOKEN = "ghp_" + BODY


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("token {}.", TOKEN),
        ("key={}", "sk-ant-" + BODY),
        ("{}", "sk-" + BODY),
        ("{}", "AKIA" + "IOSFODNN7EXAMPLE"),
        ("{}", "xoxb-" + "1234567890-abc"),
        ("{}", "sk_live_" + BODY),
        ("{}", "AIza" + BODY),
        ("{}", f"eyJ{BODY}.eyJ{BODY}.{BODY}"),
        ("psql postgres://shop:{}@db/shop", "p@ss/w0rd"),
        ("redis://:{}@localhost", "hunter2"),
        ("Authorization: Bearer {}", BODY),
        ("export DB_PASSWORD={}", "letmein"),
        ("AWS_SECRET_ACCESS_KEY={}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCY"),
        ('{{"apiKey": "{}"}}', BODY),
        ("password: '{}'", "correct horse"),
        ('DB_PASSWORD="{}"', "Tr0ub4dor &3 horse9!"),
        ('PASSWORD="ab\\" {} x"', "Kv81f3c09d7q"),
        ('DB_PASSWORD="{}"', "the quick brown fox"),
        ("mysql -u root -p'{}' shop", "Open Sesame 7"),
        ("password: {}", "correct horse battery staple"),
        ("db:\n  password: |+2 # prod\n    Zz81f3c09d\n    {}\n  host: x", "swordfish"),
        ("password: >-\n\n  {}", "swordfish"),
        ("password: &pw !!str {}", "swordfish"),
        ("passwords:\n  - {}", "Kv81f3c09d7q"),
        ("- name: DB_PASSWORD\n  value: |\n    {}", "Kv81f3c09d7q"),
        ("https://{}@example.com/a.git", "Kv81f3c09d7q"),
        ("deploy:{}@db.example.com:5432/shop", "Kv81f3c09d7q"),
        ("postgres://shop:{}@/shop?host=/tmp", "mysecretpassword"),
        ("jdbc:oracle:thin:scott/{}@db:1521", "Kv81f3c09d7q"),
        ("https://example.com/v1?key={}", "Kv81f3c09d7q"),
        ("the staging password is {}", "Tr0ub4dor"),
        ("mysql -u root -p{} shop", "s3cret"),
        ("curl -u admin:{} localhost", "s3cret"),
        ("deploy --token {}", BODY),
        ("DB_PASSWORD=Xk9;{}", "pQ2&vL7zz"),
        ("AWS_SECRET_ACCESS_KEY=/{}", BODY),
        ("APP_KEY=base64:{}", BODY),
        ("Server=db;Pwd={};", "letmein"),
        ("docker login -u ci -p {} registry", "s3cret"),
        ("Cookie: sessionid={}", BODY),
        ("log in to staging as admin / {}", "Tr0ub4dor&3"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", BODY),
    ],
)
def test_secrets_are_removed_once(template, secret):
    safe = redact(template.format(secret))
    assert MASK in safe
    assert secret not in safe
    assert redact(safe) == safe


@pytest.mark.parametrize(
    "text",
    [
        "commit 082c2c4495629bd585a0a11807b4e0ede9a99753",
        "id 1a4770c9-df85-4421-a771-0cb4e15873fd",
        "task-management-service-for-the-backend",
        "max_tokens=4096 and token: str",
        "password = get_password(user)",
        "API_KEY=$API_KEY or SECRET=${SECRET}",
        "token = os.environ['TOKEN']",
        "The password is hashed with argon2id.",
        "postgres://user:${PASSWORD}@db and http://localhost:8080/a@b",
        "The session token is base64url encoded.",
        'password: "This field is required"',
        "password: !Ref DbPassword",
        "password:\n  type: string",
        "token: >\n  Used to sign in to the service.",
        "postgres://user:password@localhost/db and ssh://git@example.com/a",
        "docker://alpine:3.8@sha256:abc and https://example.com:443/react@18",
        "Set GITHUB_TOKEN=<your token>",
    ],
)
def test_ordinary_text_is_not_mangled(text):
    assert redact(text) == text


def test_every_form_of_the_tuning_set_is_told_from_its_look_alikes():
    lines = (Path(__file__).parents[2] / "bench/data/secrets.jsonl").read_text("utf-8").splitlines()
    values = {"@PW@": "Kv81f3c09d7q", "@WORD@": "swordfish", "@KEY@": BODY, "@HEX@": "9f3c0a7e" * 4}
    for row in map(json.loads, lines):
        text = expected = row["text"]
        for slot, value in values.items():
            text, expected = text.replace(slot, value), expected.replace(slot, MASK)
        safe = redact(text)
        assert redact(safe) == safe
        if row["label"] == "ordinary":
            assert safe == expected
        else:
            assert not any(value in safe for value in values.values())


def test_a_long_secret_goes_whole_and_its_surroundings_stay():
    assert redact(f"İİ **Token:** {BODY * 40}, then go.") == f"İİ **Token:** {MASK}, then go."


@pytest.mark.parametrize(
    "unit",
    [
        "password=",
        "password: |\n ",
        "a:b@",
        "token is ",
        "a://b:",
        "mysql -a ",
        "密码",
        "eyJaaaaaaaa-",
        "|key|\n|-|\n",
    ],
)
def test_hostile_text_takes_linear_time(unit):
    def seconds(length):
        began = time.process_time()
        redact(unit * (length // len(unit)))
        return time.process_time() - began

    assert seconds(16_000) < 20 * seconds(2_000) + 0.1


def stored(shop, text):
    files = shop.snapshot(shop.root.parent).items()
    return [path for path, data in files if text.lower().encode() in data.lower()]


def test_a_planted_token_reaches_no_note_index_log_undo_record_or_output(shop):
    url = f"postgres://shop:{BODY}@db/shop"
    path = shop.transcript(
        user(f"Remember: always deploy with GITHUB_TOKEN={TOKEN}"),
        *failing(f"psql {url}", f"psql: error: cannot connect to {url}"),
        *bash(f"PGSSLMODE=require psql {url}"),
        *failing(f"deploy {TOKEN}", f"deploy: command not found {TOKEN}"),
        assistant(f"It works, because the path is {TOKEN}."),
    )
    by_hand = shop.note("db.md", f"The database is {url}")
    shown = [shop.run("reflect").stdout, shop.run("history").stdout, shop.spawn()]
    shown += [shop.fail(f"psql {url}", f"psql: error: cannot connect to {url}")]
    shown += [shop.run("remember", f"Log in with {TOKEN}").stdout, shop.run("export").stdout]
    shown += [shop.run("validate", "--run", f"echo {TOKEN}; false", code=1).stdout]
    assert "holds a secret" in shop.run("lint", code=1).stdout
    shop.run("forget", next(m["id"] for m in shop.memories() if m["path"] == str(by_hand)))
    shop.settle()
    path.unlink()
    assert BODY not in "".join(shown)
    assert not stored(shop, BODY)


def test_purge_removes_a_text_from_everything_and_it_does_not_return(shop):
    path = shop.say("Always bill the Nightjar account in euros.", "Always use tabs in Makefiles.")
    shop.run("reflect")
    shop.run("report")
    assert shop.json("search", "Nightjar")["results"]
    shop.run(
        "forget", "--purge", next(m["id"] for m in shop.memories("active") if "euros" in m["text"])
    )
    assert stored(shop, "nightjar") == [path]
    path.touch()
    shop.run("upkeep")
    assert not shop.json("search", "Nightjar")["results"]
    assert shop.knowledge() == ["Always use tabs in Makefiles."]


def test_purge_takes_a_text_that_never_became_a_memory(shop):
    shop.say("Who runs Project Nightjar?").unlink()
    shop.run("forget", "--purge", "--text", "project nightjar")
    assert not stored(shop, "nightjar")


def test_private_files_are_for_their_owner_only(shop):
    shop.say("Always use tabs in Makefiles.")
    shop.spawn()
    shop.settle()
    private = [*shop.snapshot(shop.history), *shop.snapshot(shop.store / "knowledge/local")]
    assert {path.stat().st_mode & 0o777 for path in private} == {0o600}


def test_purging_one_memory_leaves_others_that_share_its_words(shop):
    doomed = shop.json("remember", "Use Redis")["id"]
    shop.run("remember", "Workers must never use Redis streams for billing events.")
    shop.note("queues.md", "We use Redis for queues.")
    kept = [text for text in shop.knowledge() if text != "Use Redis"]
    shop.run("forget", "--purge", doomed)
    assert shop.knowledge() == kept


def test_purging_a_common_word_does_not_stop_the_worker(shop):
    path = shop.transcript(*failing("make", "make: cc: command not found"))
    shop.run("upkeep")
    shop.run("forget", "--purge", "--text", "command")
    shop.transcript(user("Never commit generated files."), path=path)
    shop.run("upkeep")
    assert shop.knowledge()
