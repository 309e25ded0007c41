import os

import pytest

from tiers import hosts
from tiers.setup.detect import hosts_to_wire
from tiers.setup.install import install, uninstall


def test_a_host_is_found_by_its_command_or_its_folder(bare, home, monkeypatch):
    program = bare.write(home / "bin/copilot", "")
    monkeypatch.setenv("PATH", str(program.parent))
    assert hosts_to_wire(bare.project, for_user=False) == (["claude"], [])
    program.chmod(0o755)
    (home / ".codex").mkdir()
    assert hosts_to_wire(bare.project, for_user=False) == (["claude", "codex", "copilot"], [])


def test_a_found_host_that_cannot_be_set_up_does_not_stop_init(bare, home):
    (home / ".gemini").mkdir()
    (home / ".copilot").mkdir()
    bare.write(".gemini/settings.json", "{}")
    bare.commit()
    assert "tiers init --host gemini --user" in bare.run("init").stderr
    assert (bare.root / ".github/hooks/tiers.json").exists()
    assert not bare.git("diff")


def test_all_hosts_come_and_go_without_a_trace(shop):
    exclude = shop.root / ".git/info/exclude"
    install(shop.project, hosts.NAMES, for_user=False)
    assert not shop.git("status", "--porcelain")
    uninstall(shop.project, for_user=False)
    assert sorted(os.listdir(shop.root)) == [".git", ".memory"]
    assert "settings" not in exclude.read_text()
    assert "/.memory/knowledge/local" in exclude.read_text()


def test_personal_settings_that_outlive_uninstall_stay_out_of_git(shop):
    settings = shop.root / ".claude/settings.local.json"
    settings.write_text(settings.read_text().replace("{", '{"model": "opus",', 1))
    uninstall(shop.project, for_user=False)
    assert "opus" in settings.read_text()
    assert not shop.git("status", "--porcelain")


def test_antigravity_is_not_taken_for_gemini_cli(bare, home):
    (home / ".gemini/antigravity-cli").mkdir(parents=True)
    assert hosts_to_wire(bare.project, for_user=False) == (["claude"], [])


@pytest.mark.parametrize(
    ("host", "folder", "other"),
    [("gemini", ".gemini/antigravity", "Antigravity"), ("copilot", ".vscode", "VS Code")],
)
def test_hooks_that_only_another_program_would_find_are_not_on(shop, home, host, folder, other):
    (home / folder).mkdir(parents=True)
    shop.run("init", "--host", host)
    assert "on for claude\n" in shop.run("status").stdout
    assert other in shop.run("doctor").stdout
