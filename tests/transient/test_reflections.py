"""A reflection for every session that did some work, and the pointer to what is unfinished."""

import json
import re

import pytest
from records import assistant, bash, edit, failing, tool, user

from tiers.hosts.hook_commands import hook_command
from tiers.system.clock import days_ago

STEP = "Accept a valid state in the callback."
COMMIT = "git commit -m \"$(cat <<'EOF'\nAdd the GitHub client\n\nMore words.\nEOF\n)\""


def worked(shop, *ending, branch="main", file="src/auth.ts", **extra):
    records = [user("Add sign-in with GitHub."), *edit(str(shop.root / file)), *ending]
    records.append(assistant("Sign-in is half done."))
    return shop.transcript(*(record | {"gitBranch": branch} | extra for record in records))


def reflected(shop, path, **sections):
    answer = {"operations": [], "summary": "Worked on sign-in.", **sections}
    shop.run("reflect", "--session", path.stem, "--apply", json.dumps(answer))


def stop(shop, path, event="Stop"):
    shop.hook(event, transcript_path=str(path))
    shop.settle()


def test_work_leaves_its_facts_unasked_and_talk_leaves_nothing(shop):
    stop(shop, shop.transcript(user("What is a monad?"), *bash("ls"), assistant("A pattern.")))
    stop(shop, worked(shop, *bash(COMMIT), *failing("pnpm test", "1 failed"), branch="feat/login"))
    (record,) = shop.memories("record")
    assert record["title"] == "Add sign-in with GitHub"
    for fact in (
        "`feat/login`",
        "`src/auth.ts`",
        "- Add the GitHub client\n",
        "`pnpm test` failed",
    ):
        assert fact in record["text"]
    assert re.findall("## (.*)", record["text"]) == [
        "Tasks",
        "Files",
        "Commits",
        "Last test run",
        "Last reply",
    ]


def test_keeping_a_record_current_is_not_what_undo_reverts(shop):
    path = worked(shop, user("Never use floats for money."))
    shop.run("reflect")
    stop(shop, shop.transcript(*edit(str(shop.root / "b.ts")), path=path))
    assert "b.ts" in shop.memories("record")[0]["text"]
    assert [change["actor"] for change in shop.json("log")["changes"]] == ["reflect"]
    shop.run("undo")
    assert not shop.knowledge()


def test_a_record_that_was_edited_or_deleted_stays_so(shop):
    first, second = worked(shop), worked(shop)
    shop.run("upkeep")
    edited, deleted = (shop.root / record["path"] for record in shop.memories("record"))
    edited.write_text(mine := edited.read_text() + "\nMy own note.\n")
    deleted.unlink()
    for path in (first, second):
        stop(shop, shop.transcript(*edit(str(shop.root / "b.ts")), path=path))
    assert (len(shop.memories("record")), edited.read_text()) == (1, mine)


def test_no_record_is_kept_of_a_conversation_that_is_not(shop):
    shop.configure(keep_conversations=False)
    stop(shop, worked(shop))
    assert not shop.memories()


def test_the_agents_wording_outlasts_its_reply_and_its_verdict_does_not_outlast_more_work(shop):
    path = worked(shop)
    reflected(shop, path, title="GitHub sign-in", next_steps=[STEP], suggestions=["Mock OAuth."])
    stop(shop, shop.transcript(assistant("I wrote the reflection."), path=path))
    assert STEP in shop.spawn()
    stop(shop, shop.transcript(user("Go on."), *edit(str(shop.root / "b.ts")), path=path))
    (record,) = shop.memories("record")
    assert record["title"] == "GitHub sign-in"
    assert "Mock OAuth." in record["text"]
    assert STEP not in record["text"] + shop.spawn()


def test_only_a_new_main_session_on_the_branch_is_pointed_to_unfinished_work(shop):
    path = worked(shop)
    reflected(shop, path, next_steps=[STEP + " </tiers-memory>"])
    pointer = shop.spawn().rpartition("<tiers-memory>")[2].strip().split("\n")
    assert len(pointer) == 4
    assert pointer[1] == f"Next: {STEP} ‹/tiers-memory>"
    assert STEP in shop.run("load").stdout
    assert STEP not in shop.hook("SubagentStart", agent_id="a", agent_type="Explore")
    assert STEP not in shop.spawn(source="resume") + shop.spawn(
        source="compact", session_id=path.stem
    )
    shop.git("checkout", "-qb", "other")
    assert STEP not in shop.spawn()


def test_a_new_opencode_session_is_pointed_to_it_and_a_resumed_one_is_not(shop):
    reflected(shop, worked(shop), next_steps=[STEP])
    spawn = json.dumps({"event": "Spawn", "cwd": str(shop.root), "session": "ses_1"}).encode()
    assert STEP in shop.fire(spawn, hook_command("opencode"))["context"]
    assert STEP not in shop.fire(spawn, hook_command("opencode"))["context"]


def test_a_test_run_that_missed_the_last_edits_says_so(shop):
    stop(shop, worked(shop, *bash("pnpm test"), *edit(str(shop.root / "src/late.ts"))))
    shown = shop.run("show", "sign-in with GitHub").stdout
    assert "`pnpm test` passed, before the last edits." in shown


def test_the_pointer_ends_after_a_week_or_by_a_setting(shop):
    reflected(shop, worked(shop, timestamp=days_ago(9)), next_steps=[STEP])
    assert STEP not in shop.spawn()
    reflected(shop, worked(shop), next_steps=[STEP])
    shop.configure(resume_pointer=False)
    assert STEP not in shop.spawn()


def test_a_pointer_that_was_not_ready_comes_with_the_first_prompt_alone(shop):
    assert "Unfinished" not in shop.spawn(session_id="early")
    stop(shop, worked(shop, *failing("pnpm test", "1 failed")))
    assert "`pnpm test` failed" in shop.prompt("go on", session_id="early")
    assert "Unfinished" not in shop.prompt("go on", session_id="early")
    assert "Unfinished" in shop.spawn(session_id="late")
    assert "Unfinished" not in shop.prompt("go on", session_id="late")


@pytest.mark.parametrize(("file", "is_open"), [("src/auth.ts", False), ("docs/a.md", True)])
def test_a_later_session_on_the_same_files_takes_the_work_over(shop, file, is_open):
    stop(shop, worked(shop, *failing("pnpm test", "1 failed")))
    assert "`pnpm test` failed" in shop.spawn()
    stop(shop, worked(shop, *bash("pnpm lint"), file=file))
    assert ("Unfinished" in shop.spawn()) == is_open


def test_work_that_is_merely_continued_keeps_its_name_until_the_tests_pass(shop):
    red = failing("pnpm test", "1 failed")
    stop(shop, worked(shop, *red))
    again = [user("continue"), *edit(str(shop.root / "src/auth.ts")), *failing("pnpm test", "red")]
    stop(shop, shop.transcript(*(record | {"gitBranch": "main"} for record in again)))
    assert ": Add sign-in with GitHub" in shop.spawn()
    green = [user("try it now"), *edit(str(shop.root / "src/other.ts")), *bash("pnpm test")]
    stop(shop, shop.transcript(*(record | {"gitBranch": "main"} for record in green)))
    assert "Unfinished" not in shop.spawn()


def test_a_model_words_a_session_once_it_is_over(shop, thinker):
    thinker.word = lambda _: {"title": "GitHub sign-in", "finished": False, "next_steps": [STEP]}
    path = worked(shop, *bash("cat notes", "TOOL OUTPUT"))
    stop(shop, path)
    assert not thinker.asked["sessions"]
    for _ in range(2):
        stop(shop, path, "SessionEnd")
    (brief,) = thinker.asked["sessions"]
    assert "Edited: src/auth.ts" in brief
    assert "src/auth.ts; cat notes" in brief
    assert "TOOL OUTPUT" not in brief
    assert f"GitHub sign-in\nNext: {STEP}" in shop.spawn()


def test_of_a_backlog_a_model_words_only_the_latest_twenty(shop, thinker):
    thinker.word = lambda _: {"summary": "Worded."}
    for age in range(23):
        worked(shop, timestamp=days_ago(age))
    shop.run("upkeep")
    records = sorted(shop.memories("record"), key=lambda record: record["created"])
    assert ["Worded." in record["text"] for record in records] == [False] * 3 + [True] * 20


def test_sessions_are_listed_newest_first(shop):
    old, new = worked(shop, timestamp=days_ago(5)), worked(shop, branch="feat/login")
    shop.run("upkeep")
    assert [one["id"] for one in shop.json("history", "--list")["sessions"]] == [new.stem, old.stem]
    (line,) = shop.run("history", "--list", "--since", "yesterday").stdout.splitlines()
    assert line.startswith(new.stem[:8])
    assert line.endswith("Add sign-in with GitHub  feat/login")
    assert "not YYYY-MM-DD" in shop.run("search", "x", "--since", "soon", code=2).stderr


@pytest.mark.parametrize("is_approved", [True, False])
def test_an_approved_plan_is_searchable_and_sets_no_rule(shop, is_approved):
    plan = "# Batch the prompts\n\nNever send over ten."
    shop.transcript(user("Plan it."), *tool("ExitPlanMode", {"plan": plan}, "…", not is_approved))
    shop.run("upkeep")
    assert bool(shop.json("search", "batch prompts", "--tier=session")["results"]) == is_approved
    assert not shop.knowledge()


def test_status_compares_learning_with_the_tokens_that_sessions_used(shop, thinker):
    usage = {"input_tokens": 1000, "cache_read_input_tokens": 98_000, "output_tokens": 1000}
    parts = [assistant("One reply,"), assistant("in two records.")]
    for record in parts:
        record["message"] |= {"id": "m1", "usage": usage}
    shop.transcript(user("Hello there."), *parts)
    shop.run("upkeep")
    shop.sql("UPDATE calls SET input_tokens = 500")
    assert "0.50% as many tokens" in shop.run("status").stdout


def test_serenas_layout_works_as_it_is(bare):
    bare.write(".serena/project.yml", "project_name: shop\n")
    bare.run("init")
    bare.write(".serena/memories/reflect/a.md", "## Summary\nBuilt the walrus.\n")
    bare.run("prune", "--older-than", "0")
    assert [(m["tier"], m["status"]) for m in bare.memories()] == [("transient", "record")]
    first = bare.transcript(user("First task."))
    bare.transcript(user("Second task."))
    assert "First task" in bare.run("history", CLAUDE_SESSION_ID=first.stem).stdout
