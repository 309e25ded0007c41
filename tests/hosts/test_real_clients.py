"""The real Claude Code and Codex, against scripted models."""

import json
import os
import re
import shutil
import subprocess

import pytest
from drive_claude import Claude, Prompt, ScriptedModel, Tool, bash, read, structured, subagent
from drive_codex import CODE_MODE_MODEL, run_codex, script, shell
from records import assistant, user
from shop import REPOSITORY, TIERS, eventually

RULE = "No, that's wrong. We never use floats for money in this repo. Always use integer cents."
ASIDE = "fix the export. ours go through the ledger service btw, it's the only writer"
KEY_ERROR = "KeyError: 'SHOP_DB_URL'"


@pytest.fixture
def claude(shop, home, claude_bin):
    shop.write("migrate.py", "import os\nos.environ['SHOP_DB_URL']\n")
    return Claude(shop.root, home, claude_bin)


def answer_to(brief):
    number = int(re.findall(r"#(\d+) user: fix the export", brief)[-1])
    operation = {"op": "ADD", "message": number, "kind": "rule", "target": "", "repeats": []}
    operation |= {"triggers": ["write a csv"], "paths": [], "importance": "normal", "guards": []}
    operation["quote"] = "ours go through the ledger service btw, it's the only writer"
    operation["text"] = "Exports go through the ledger service, the only writer."
    lists = {"operations": [operation], "choices": [], "tidying": []}
    return lists | {"summary": "The export was fixed."}


def test_the_main_checkouts_hooks_serve_a_worktree(shop, home, claude_bin, tmp_path):
    """`status` and `doctor` rely on this."""
    shop.run("remember", "Deploy on Tuesdays.")
    shop.git("worktree", "add", "-q", tmp_path / "other")
    assert Claude(tmp_path / "other", home, claude_bin).run(Prompt("Hi.", ["Hi."])).saw("Tuesdays")
    shop.settle()


def test_a_rule_and_a_fix_reach_later_agents_and_subagents(shop, claude):
    fix = [bash("python migrate.py"), bash("SHOP_DB_URL=local python migrate.py"), "Migrated."]
    claude.run(Prompt("Migrate the database.", fix), Prompt(RULE, ["Changed."]))
    assert eventually(lambda: shop.knowledge() and shop.lessons())

    plain = subagent("Run it", [bash("python migrate.py"), "It failed."])
    piped = subagent("Try again", [bash("python migrate.py 2>&1 | tail -5"), "It failed."])
    run = claude.run(Prompt("Migrate again.", [plain, piped, "Done."]))
    assert run.saw("integer cents")
    assert run.saw("integer cents", "Run it")
    assert run.saw("SHOP_DB_URL=local", "Run it")
    assert run.saw("SHOP_DB_URL=local", "Try again")
    assert not run.saw("SHOP_DB_URL=local")


def test_a_note_for_a_path_arrives_when_the_file_is_read(shop, claude):
    shop.run("remember", "--path", "*.py", "Migrations are reviewed by the data team.")
    run = claude.run(Prompt("Look around.", [read(shop.root / "migrate.py"), "Seen."]))
    assert "data team" not in run.requests[0].text
    assert "data team" in run.requests[-1].text


def test_reflect_briefs_the_agent_and_applies_its_answer_unprompted(shop, claude):
    def apply(request):
        answer = json.dumps(answer_to(request.text)).replace("'", "\\u0027")
        return bash(f"tiers reflect --apply '{answer}'")

    first = claude.run(Prompt(ASIDE, ["Fixed."]))
    run = claude.run(Prompt("/reflect what's new", [apply, "Done."]), resume=first.session_id)
    assert not run.permission_prompts
    assert shop.knowledge() == ["Exports go through the ledger service, the only writer."]
    assert "The export was fixed." in shop.memories("record")[0]["text"]


def test_the_other_slash_commands_write_their_tiers_unprompted(shop, claude):
    shop.run("remember", "Use tabs in Makefiles.")
    (proposal,) = shop.json("optimize")["proposals"]
    lesson = (
        f"tiers reflexion add --issue 'No URL' --solution 'Use direnv' --error '{KEY_ERROR[:8]}'"
    )
    run = claude.run(
        Prompt("/reflexion", [bash(lesson), "Done."]),
        Prompt("/validate it's done", [bash("tiers validate --run 'true'"), "Done."]),
        Prompt("/optimize", [bash(f"tiers optimize --accept {proposal['id']}"), "Done."]),
    )
    assert not run.permission_prompts
    assert run.saw("Share: Use tabs in Makefiles.")
    found = {(m["tier"], m["scope"]) for m in shop.memories()}
    assert found == {("reflexion", "local"), ("transient", "local"), ("semantic", "shared")}


def think_with_client(shop, claude, side, code):
    shop.configure(thinker="claude", claude_command=claude.client)
    shop.transcript(user(ASIDE), assistant("Fixed."))
    with ScriptedModel(side=side) as model:
        return shop.run("upkeep", code=code, **claude.environment(model)), model.requests


def test_the_claude_thinker_learns_and_triggers_no_hook_and_no_transcript(shop, claude, home):
    shop.run("init", "--user")
    think_with_client(shop, claude, [lambda request: structured(answer_to(request.text))], 0)
    assert shop.knowledge() == ["Exports go through the ledger service, the only writer."]
    assert len(list(home.glob(".claude/projects/*/*.jsonl"))) == 1
    assert not list(shop.history.glob("health/S*"))
    assert shop.json("status")["spend"]["input_tokens"] > 0


def test_the_claude_thinker_loses_no_turn_to_an_answer_in_plain_text(shop, claude):
    done, _ = think_with_client(shop, claude, ["Nothing to add."] * 6, 1)
    assert "no structured output" in done.stderr
    assert not shop.memories()
    assert shop.sql("SELECT count(*) FROM messages WHERE learned = 0") == [(1,)]


def test_the_plugin_is_valid(claude):
    with ScriptedModel() as model:
        for manifest in (REPOSITORY, REPOSITORY / ".claude-plugin/plugin.json"):
            command = [claude.client, "plugin", "validate", "--strict", manifest]
            done = subprocess.run(command, env=claude.environment(model), capture_output=True)
            assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("also_in_settings", [True, False])
def test_the_plugin_injects_once(shop, claude, also_in_settings):
    shop.run("remember", "Use tabs in Makefiles.")
    if not also_in_settings:
        shop.run("uninstall")
        shop.run("init", "--host", "none")
    prompts = Prompt("Hello.", ["Hi."]), Prompt("/tiers:optimize", ["Done."])
    run = claude.run(*prompts, args=["--plugin-dir", str(REPOSITORY)])
    assert run.requests[0].text.count("Use tabs in Makefiles.") == 1
    assert run.saw("Share: Use tabs in Makefiles.")


def test_installing_the_plugin_copies_only_its_own_files(shop, claude, home, tmp_path):
    source = tmp_path / "checkout"
    for name in (".claude-plugin", "templates"):
        shutil.copytree(REPOSITORY / name, source / name)
    shop.write(source / ".venv/large", "")
    shop.run("remember", "Use tabs in Makefiles.")
    shop.run("uninstall")
    shop.run("init", "--host", "none")
    with ScriptedModel() as model:
        for words in (["marketplace", "add", source], ["install", "tiers@tiers"]):
            command = [claude.client, "plugin", *words]
            subprocess.run(command, env=claude.environment(model), check=True)
    assert list(home.rglob("SKILL.md"))
    assert not list(home.rglob("large"))
    run = claude.run(Prompt("Hello.", ["Hi."]), Prompt("/tiers:optimize", ["Done."]))
    assert run.requests[0].text.count("Use tabs in Makefiles.") == 1
    assert run.saw("Share: Use tabs in Makefiles.")


@pytest.mark.parametrize("omits", ["true", "false"])
def test_a_custom_agent_gets_a_rule_once_with_or_without_claude_md(shop, claude, omits):
    rule = "Never commit generated files to the repository."
    shop.run("remember", rule)
    shop.write("CLAUDE.md", rule)
    header = f"name: lean\ndescription: Helps\nomitClaudeMd: {omits}"
    shop.write(".claude/agents/helper.md", f"---\n{header}\n---\nHelp.\n")
    run = claude.run(Prompt("Go.", [subagent("Help out", ["Helped."], kind="lean"), "Done."]))
    assert [r.text.count(rule) for r in run.requests if r.agent == "Help out"] == [1]


@pytest.mark.parametrize("mode", ["claude-md", "managed-only", "claude-md-or-agents-md"])
def test_a_rule_comes_once_whichever_instruction_files_are_chosen(shop, claude, home, mode):
    rule = "Never commit generated files to the repository."
    shop.run("remember", rule)
    shop.write("CLAUDE.md" if mode == "managed-only" else "AGENTS.md", rule)
    plugins = {"agents-md@builtin": {"options": {"instructionFiles": mode}}}
    shop.write(home / ".claude/settings.json", json.dumps({"pluginConfigs": plugins}))
    assert claude.run(Prompt("Hello.", ["Hi."])).requests[0].text.count(rule) == 1


@pytest.mark.parametrize("inherits", ["all", "none"])
def test_a_codex_subagent_has_the_memory_once(shop, codex_bin, inherits):
    shop.run("init", "--host", "codex")
    shop.run("remember", 'Deploy on Tuesdays, from the "café" branch.')
    given = json.dumps({"task_name": "help", "message": "Help out.", "fork_turns": inherits})
    start = {"type": "function_call", "namespace": "collaboration", "name": "spawn_agent"}
    start |= {"call_id": "call_start", "arguments": given}

    def either(request):
        return "Helped." if "x-openai-subagent" in request else script("sleep 4")

    turns = [start, either, either]
    sent = run_codex(codex_bin, shop.root, dict(os.environ), "Go.", turns, model=CODE_MODE_MODEL)
    requests = sent.split("\n")
    assert any("x-openai-subagent" in request for request in requests)
    assert {request.count("on Tuesdays") for request in requests} == {1}
    shop.settle()


def test_claude_code_is_briefed_once_after_a_compaction(shop, claude):
    shop.run("remember", "Use tabs in Makefiles.")
    compact = Prompt("/compact", ["<summary>We said hello.</summary>"])
    run = claude.run(Prompt("Hello.", ["Hi."]), compact, Prompt("Go.", [bash("true"), "Done."]))
    assert run.requests[-1].text.count("Use tabs in Makefiles.") == 1


def test_claude_code_uses_the_mcp_server(shop, claude):
    shop.add_lesson(KEY_ERROR, "Prefix it with direnv exec")
    servers = json.dumps({"mcpServers": {"tiers": {"command": TIERS, "args": ["mcp"]}}})
    turns = [Tool("mcp__tiers__match_lesson", {"error": KEY_ERROR}), "Found."]
    run = claude.run(Prompt("What fixes it?", turns), args=["--mcp-config", servers])
    assert run.saw("Prefix it with direnv exec")


def test_what_codex_learns_reaches_claude_and_back(shop, codex_bin):
    shop.write("migrate.py", "import os\nos.environ['SHOP_DB_URL']\n")
    shop.run("init", "--host", "codex")
    shop.run("remember", "Deploys happen on Tuesdays.")
    shop.add_lesson("bash: line 1: frobnicate: command not found", "Install frobtools")
    turns = [shell("frobnicate"), shell("python migrate.py")]
    turns += [shell("SHOP_DB_URL=local python migrate.py"), "Migrated."]
    sent = run_codex(codex_bin, shop.root, dict(os.environ), RULE, turns)
    assert "Deploys happen on Tuesdays." in sent
    assert "Install frobtools" in sent

    assert eventually(lambda: "integer cents" in shop.spawn())
    assert "SHOP_DB_URL=local" in shop.fail("python migrate.py", KEY_ERROR)
    assert [m["text"] for m in shop.json("history")["messages"]] == [RULE, "Migrated."]
    assert "tiers reflect --brief" in run_codex(
        codex_bin, shop.root, dict(os.environ), "$reflect", []
    )


def test_a_rule_is_said_shared_and_changed_and_the_next_agent_has_only_the_new_one(shop, claude):
    old, said = "Update CHANGELOG.md with every feature.", "update CHANGELOG.md with every feature"
    claude.run(Prompt(f"btw {said}", [bash(f"tiers remember '{old}' --quote '{said}'"), "Done."]))
    shop.settle()
    shop.run("optimize", "--yes")
    shop.commit()
    new = "Do not edit CHANGELOG.md by hand; add a changeset file instead."
    said = "stop touching CHANGELOG.md by hand. Add a changeset file instead"

    def forget(request):
        name = re.search(rf"\[(\w+)\] {old}", request.text)[1]
        return bash(f"tiers forget {name} --quote 'stop touching CHANGELOG.md by hand'")

    turns = [forget, bash(f"tiers remember '{new}' --quote '{said}'"), "Done."]
    assert not claude.run(Prompt(f"We moved to changesets, so {said}.", turns)).permission_prompts
    shop.settle()
    sent = claude.run(Prompt("Add a search box.", ["Done."])).requests[0].text
    given = re.search(r"(?s)<tiers-memory>.*</tiers-memory>", sent)[0]
    assert re.findall(r"(?m)^- \[\w+\] (.*)", given) == [new]
    assert shop.git("status", "--porcelain") == ""
    assert f"Retire: {old}" in shop.run("optimize", "--dry-run").stdout
    shop.settle()
