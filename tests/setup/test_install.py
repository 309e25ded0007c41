import json
import os
import time

import pytest
from records import user
from shop import Shop

from tiers.setup.install import install
from tiers.system.errors import TiersError

THEIRS = {"model": "opus", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": ":"}]}]}}


@pytest.mark.parametrize(
    "original",
    [
        json.dumps(THEIRS),
        "\ufeff" + json.dumps(THEIRS, indent="\t").replace("\n", "\r\n") + "\r\n",
        "{}\n",
    ],
)
def test_init_merges_is_repeatable_and_uninstall_restores_the_bytes(bare, original):
    settings = bare.write(".claude/settings.local.json", original)
    bare.run("init")
    first = bare.snapshot(bare.root / ".claude")
    Shop(bare.root / "src").run("init")
    assert bare.snapshot(bare.root / ".claude") == first
    assert {"PostToolUseFailure", "SubagentStart"} <= json.loads(settings.read_bytes())[
        "hooks"
    ].keys()
    assert b"autoMemory" not in settings.read_bytes()
    bare.run("remember", "Use tabs.")
    bare.run("uninstall")
    assert bare.snapshot(bare.root / ".claude") == {settings: original.encode()}
    assert bare.knowledge() == ["Use tabs."]


@pytest.mark.parametrize("broken", ['{"env": {', "[]", '{"hooks": {"Stop": {}}}'])
def test_settings_that_cannot_be_understood_are_refused_and_nothing_is_written(bare, broken):
    settings = bare.write(".claude/settings.local.json", broken)
    assert str(settings) in bare.run("init", code=1).stderr
    assert settings.read_text() == broken
    assert not bare.store.exists()


def test_init_learns_from_the_past_and_keeps_the_users_own_skill(bare):
    bare.transcript(user("Never commit generated files."))
    skill = bare.write(".claude/skills/validate/SKILL.md", "Mine.")
    done = bare.run("init")
    assert "Never commit generated files." in done.stdout
    assert "left alone" in done.stderr
    bare.run("uninstall")
    assert bare.snapshot(bare.root / ".claude") == {skill: b"Mine."}


def test_user_hooks_do_nothing_where_init_was_not_run_or_was_undone(bare, home, tmp_path):
    bare.run("init", "--user")
    settings = json.loads((home / ".claude/settings.json").read_bytes())
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    other = Shop(tmp_path / "other")
    other.note("a.md", "Use tabs.")
    assert other.fire(other.event("SessionStart"), command) == {}
    assert bare.fire(bare.event("SessionStart"), command)
    bare.run("uninstall")
    assert bare.fire(bare.event("SessionStart"), command) == {}
    bare.run("uninstall", "--user")
    assert not (home / ".claude/settings.json").exists()


def problems(shop):
    findings = shop.json("doctor", code=1)["findings"]
    assert all(finding["remedy"] for finding in findings if finding["status"] == "problem")
    return " ".join(finding["detail"] for finding in findings if finding["status"] == "problem")


def test_doctor_shows_each_hooks_last_success_and_last_error(shop):
    shop.prompt("hello")
    assert "UserPromptSubmit" in shop.run("doctor").stdout
    shop.write(".memory/tiers.toml", "format = 2")
    shop.prompt("hello")
    shop.write(".memory/tiers.toml", "format = 1")
    assert "Last worked" in problems(shop)
    assert "has format 2" in problems(shop)
    time.sleep(0.02)
    shop.prompt("hello")
    shop.run("doctor")


def test_doctor_finds_broken_wiring_an_ignored_store_and_expiring_transcripts(shop):
    settings = shop.root / ".claude/settings.local.json"
    settings.write_text(settings.read_text().replace("/hooks/run.py", "/gone/hooks/run.py"))
    shop.write(".gitignore", ".memory")
    os.utime(shop.transcript(user("Hello.")), (time.time() - 25 * 86400,) * 2)
    found = problems(shop)
    for part in ("which is gone", "Git ignores it", "near the host's deletion"):
        assert part in found
    (shop.root / ".gitignore").unlink()
    shop.run("init")
    shop.run("doctor")


@pytest.mark.parametrize("named", [[], ["--host=claude", "--host=codex"]])
@pytest.mark.parametrize(
    ("stray", "left"),
    [
        (".codex", ".claude/settings.local.json"),
        (".agents", ".claude/settings.local.json"),
        (".codex/hooks.json/a", ".claude/settings.local.json"),
        (".claude", ".codex/hooks.json"),
    ],
)
def test_a_stray_file_costs_only_its_own_host(bare, home, stray, left, named):
    (home / ".codex").mkdir()
    file = bare.write(stray, "")
    assert f"{bare.root / stray.removesuffix('/a')} is " in bare.run("init", *named).stderr
    assert "SessionStart" in (bare.root / left).read_text()
    bare.run("status")
    bare.run("uninstall")
    assert file.is_file()
    assert not (bare.root / left).exists()


def test_a_read_only_folder_stops_init_only_if_no_host_is_left(bare, monkeypatch):
    folder = bare.write(".gemini/settings.json", "{}").parent
    # Permissions do not bind root, who may be running this.
    monkeypatch.setattr(os, "access", lambda path, _: path != str(folder))
    with pytest.raises(TiersError, match="is read-only, so gemini has no hooks"):
        install(bare.project, ["gemini"], for_user=False)
    assert not bare.store.exists()
    done = install(bare.project, ["gemini", "codex"], for_user=False)
    assert done.settings == [str(bare.root / ".codex/hooks.json")]
