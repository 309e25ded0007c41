"""Guards as an agent meets them, through the hook."""

from records import assistant, tool, user

RULE = "Never force-push; use --force-with-lease."
PUSH = "git push --force"


def guarded(shop, *flags):
    return shop.json("remember", RULE, "--guard", PUSH, *flags)["id"]


def test_each_agent_is_stopped_once_and_the_counts_show_it(shop):
    note = guarded(shop)
    reason = shop.before(PUSH, session_id="one")
    assert RULE in reason
    assert "again unchanged and it will run" in reason
    assert not shop.before(PUSH, session_id="one")
    assert shop.before(PUSH, session_id="one", agent_id="helper", agent_type="Explore")
    assert not shop.before("git push", session_id="two")
    shop.hook("SubagentStop", session_id="one", agent_id="helper", agent_type="Explore")

    (record,) = shop.json("status")["guards"]
    assert (record["stopped"], record["heeded"], record["overridden"]) == (2, 1, 1)
    assert "2 stops, 1 heeded, 1 overridden" in shop.run("why", note).stdout


def test_a_strict_guard_stops_every_try(shop):
    guarded(shop, "--strict")
    assert all("strict" in shop.before(PUSH, session_id="one") for _ in range(2))


def test_a_hand_edit_applies_at_once(shop):
    path = shop.note("push.md", f"---\nguard: {PUSH}\n---\n{RULE}\n")
    assert shop.before(PUSH)
    path.write_text(f"{RULE}\n")
    assert not shop.before(PUSH)


def test_a_step_that_is_due_is_a_reminder(shop):
    shop.note("pr.md", "---\nguard_before: gh pr create\n---\nAdd a changeset before a PR.\n")
    assert "Do that first" in shop.before("gh pr create --fill")


def test_text_is_stopped_only_when_it_is_added(shop):
    shop.note("log.md", "---\nguard_text: console.log\nguard_paths: src/**\n---\nUse the logger.\n")

    def editing(path, old, new):
        given = {"file_path": str(shop.root / path), "old_string": old, "new_string": new}
        return shop.before(given, "Edit")

    assert editing("src/a.js", "x", "console.log(x)")
    assert not editing("src/a.js", "console.log(x)", "console.log(y)")
    assert not editing("scripts/a.js", "x", "console.log(x)")


def test_why_says_what_a_command_would_meet_and_counts_nothing(shop):
    guarded(shop)
    (met,) = shop.json("why", "--command", f"echo y | {PUSH}")["guards"]
    assert met["stopped"] == 0
    assert "no guard" in shop.run("why", "--command", "git push").stdout
    assert "either" in shop.run("why", code=2).stderr


def test_a_stop_is_neither_a_failure_nor_the_users_words(shop):
    guarded(shop)
    reason = f"PreToolUse:Bash hook error: {shop.before(PUSH)}"
    for _ in range(2):
        stopped = tool("Bash", {"command": PUSH}, reason, failed=True)
        instead = tool("Bash", {"command": "git push --force-with-lease"}, "ok")
        shop.transcript(user("Push it."), *stopped, *instead, assistant("Done."))
    shop.run("upkeep")
    assert [(m["text"], m["mentions"]) for m in shop.memories("active")] == [(RULE, 1)]
    assert not shop.memories("candidate")


def test_a_damaged_cache_of_guards_is_made_again(shop):
    guarded(shop)
    assert shop.before(PUSH)
    (cache,) = shop.history.rglob("*.guards")
    cache.write_bytes(bytes(40))
    assert shop.before(PUSH)


def test_a_rule_said_again_although_it_loaded_is_shown(shop):
    shop.say("Always use integer cents for money.")
    assert not shop.json("status")["repeated"]
    shop.sql("UPDATE memories SET learned = '2020-01-01'")
    shop.sql("UPDATE sources SET at = '2019-12-31'")
    shop.say("Always use integer cents for money.")
    assert [rule["times"] for rule in shop.json("status")["repeated"]] == [1]


def test_optimize_offers_to_take_off_a_guard_that_agents_keep_overriding(shop):
    shop.note("push.md", f"---\nguard: {PUSH}\n---\n{RULE}\n")
    for session in "aabbcc":
        shop.before(PUSH, session_id=session)
    shop.run("upkeep")
    (offer,) = shop.json("optimize")["proposals"]
    assert "3 of its 3 stops" in offer["evidence"][0]
    shop.run("optimize", "--accept", offer["id"])
    assert not shop.before(PUSH)
    assert shop.knowledge() == [RULE]
