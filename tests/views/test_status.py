"""What `status` says of hooks, the budget and the week."""

import json
import os
import time

import pytest
from records import user
from shop import MISSING_YAML, Shop

from tiers.api import Tiers
from tiers.project import inbox
from tiers.project.activity import RECALLED, count_use, report_fired, report_health
from tiers.setup.doctor import examine
from tiers.setup.install import install, uninstall
from tiers.setup.wiring import failed_runs, wiring_of
from tiers.views.fit import fit_of
from tiers.views.status import Week, week_of

LOCAL = ".claude/settings.local.json"
DAY = 86400


def hooks(shop):
    with shop.open() as workspace:
        return wiring_of(workspace)


def week(shop):
    with shop.open() as workspace:
        return week_of(workspace)


def age(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def test_uninstalled_hooks_come_first_with_the_remedy(shop):
    assert "on for claude" in shop.run("status").stdout
    uninstall(shop.project, for_user=False)
    trouble, remedy, *_ = shop.run("status").stdout.splitlines()
    assert "uninstalled" in trouble
    assert "tiers init" in remedy


def test_a_command_that_cannot_run_is_a_problem(shop):
    shop.write(LOCAL, (shop.root / LOCAL).read_text().replace("/hooks/run", "/gone/hooks/run"))
    (found,) = hooks(shop)
    assert (found.status, found.remedy) == ("problem", "Run `tiers init`.")
    assert "which is gone" in found.detail


def test_the_most_local_settings_decide_whether_hooks_are_off(shop):
    shop.write(".claude/settings.json", '{"disableAllHooks": true}')
    assert hooks(shop)[0].detail == ".claude/settings.json turns all hooks off."
    local = json.loads((shop.root / LOCAL).read_text())
    shop.write(LOCAL, json.dumps(local | {"disableAllHooks": False}))
    assert hooks(shop)[0].status == "ok"


def test_a_failed_run_shows_until_that_hook_works(shop):
    report_health(shop.project, "SessionStart", "The disk is full.")
    age(shop.history / "health/SessionStart.error", 5)
    report_health(shop.project, "Stop")
    assert "The disk is full" in failed_runs(shop.project)[0].detail
    report_health(shop.project, "SessionStart")
    assert not failed_runs(shop.project)


def test_a_session_with_no_hook_is_noticed_though_another_hosts_run(shop):
    age(shop.transcript(user("Hello.")), DAY)
    assert hooks(shop)[0].status == "ok", "that session was before `init`"
    age(shop.history / "store", 3 * DAY)
    report_fired(shop.project, "codex")
    age(shop.history / "fired", 2 * DAY)
    assert "None ran in the session" in hooks(shop)[0].detail
    shop.prompt("Hello.")
    assert hooks(shop)[0].status == "ok"


@pytest.fixture
def worktree(shop, tmp_path):
    shop.git("worktree", "add", "-q", tmp_path / "other")
    return Shop(tmp_path / "other")


def test_doctor_passes_in_a_worktree_that_the_main_checkouts_hooks_serve(shop, worktree):
    install(shop.project, ["gemini"], for_user=False)
    with worktree.open() as workspace:
        findings = {finding.subject: finding for finding in examine(workspace)}
    assert not [finding for finding in findings.values() if finding.status == "problem"]
    assert findings["claude hooks"].status == "ok"
    assert "in this worktree" in findings["gemini hooks"].detail


def test_a_checkout_with_no_hooks_of_any_host_is_a_problem(shop, worktree):
    install(worktree.project, ["claude"], for_user=False)
    (shop.root / LOCAL).unlink()
    (found,) = hooks(shop)
    assert found.status == "problem"
    assert "Not registered" in found.detail


def test_loads_agrees_with_what_an_agent_is_given(shop):
    shop.configure(budget=900)
    for n in range(20):
        shop.note(f"n{n}.md", f"Chart {n:02} starts its axis at zero in every report.")
    shop.note("path.md", "---\npaths: [web/**]\n---\nButtons are blue.")
    shop.note("agent.md", "---\nagents: [Explore]\n---\nSkip the vendor folder.")
    memory = Tiers(shop.root)
    given = {note.id: note.text in memory.load() for note in memory.memories()}
    assert 0 < sum(given.values()) < 20
    assert {note.id: note.loads for note in memory.memories()} == given
    assert {note["id"]: note["loads"] for note in shop.memories()} == given
    assert shop.json("show", max(given, key=given.get))["loads"]
    left_out = 20 - sum(given.values())
    assert shop.run("list").stdout.count("(does not fit)") == left_out
    status = shop.run("status").stdout
    assert f"no room for {left_out} notes" in status
    assert "starts its axis at zero" in status


def test_a_long_note_may_fit_in_part(shop):
    shop.configure(budget=1500)
    parts = (f"## Part {n}\n\n" + f"Service {n} has its own queue. " * 25 for n in range(6))
    shop.note("guide.md", "# Guide\n\n" + "\n\n".join(parts))
    with shop.open() as workspace:
        fit, (note,) = fit_of(workspace), workspace.notes()
    assert (fit.whole, fit.misfit(note.id)) == (set(), "fits only in part")


def test_the_week_counts_what_was_learned_given_and_stopped(shop):
    memory = Tiers(shop.root)
    memory.remember("Invoices are numbered by the ledger service.")
    memory.forget(memory.remember("Deploy on Tuesdays.").id)
    memory.add_lesson(issue="No YAML", solution="Run uv sync", error=MISSING_YAML)
    shop.note("push.md", "---\nguard: git push --force\n---\nNever force-push.")
    assert shop.prompt("How are invoices numbered in the ledger?")
    assert not inbox.waiting(shop.project), "a count must not make work for the worker"
    assert shop.fail("make", MISSING_YAML)
    assert shop.before("git push --force")
    assert shop.hook("SubagentStart", agent_id="a", agent_type="Explore")
    assert week(shop) == Week(learned=2, briefed=1, recalled=2, stopped=1)


def test_last_weeks_work_is_not_counted_however_late_it_was_stored(shop, monkeypatch):
    Tiers(shop.root).remember("Deploy on Tuesdays.")
    shop.sql("UPDATE changes SET at = '2020-01-01T00:00:00Z'")
    then = time.time() - 8 * DAY
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: then)
        patch.setattr(time, "time_ns", lambda: int(then * 1e9))
        count_use(shop.project, RECALLED, 3)
        inbox.post(shop.project, "outcome", "abc", "stopped", "")
    assert week(shop) == Week(learned=0, briefed=0, recalled=0, stopped=0)
