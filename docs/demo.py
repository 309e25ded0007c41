"""The real loop, on recorded sessions, in a scratch project with a scratch home."""

import argparse
import io
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import uuid
from pathlib import Path

import click

from tiers.hosts.claude import slug
from tiers.system.clock import now

RECORDED = Path(__file__).parent.parent / "tests/data/recorded/-home-dev-shop"
ERROR = "Exit code 1\nTraceback (most recent call last):\nKeyError: 'SHOP_DB'"
ASIDE = "rebase it, and no git push --force btw, others share the branch"
ADVICE = "The developer agent must handle a 401 in each new API call."
WIDTH = 100


class Demo:
    def __init__(self, folder):
        self.root, home = folder / "shop", folder / "home"
        self.shown = []
        self.environment = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HOME": str(home),
            "CLAUDE_CONFIG_DIR": str(home / ".claude"),
        }
        self.root.mkdir()
        self.call("git init --quiet")
        self.transcripts = home / ".claude/projects" / slug(str(self.root))
        self.transcripts.mkdir(parents=True)
        for path in sorted(RECORDED.glob("*.jsonl"), key=lambda path: path.stat().st_size):
            moved = path.read_bytes().replace(b"/home/dev/shop", os.fsencode(self.root))
            (self.transcripts / path.name).write_bytes(moved)

    def call(self, command, stdin=""):
        options = {"cwd": self.root, "env": self.environment, "encoding": "utf-8", "check": True}
        merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, shell=True, input=stdin, **merged, **options).stdout

    def say(self, words, edited=""):
        """Begin a session's transcript, as the host would."""
        session = self.environment["CLAUDE_CODE_SESSION_ID"] = str(uuid.uuid4())
        edit = {"type": "tool_use", "id": session, "name": "Edit", "input": {"file_path": edited}}
        result = {"type": "tool_result", "tool_use_id": session, "content": "Updated."}
        turns = [("user", words), ("assistant", [edit]), ("user", [result])][: 3 if edited else 1]
        with (self.transcripts / f"{session}.jsonl").open("w") as file:
            for role, content in turns:
                record = {"type": role, "uuid": str(uuid.uuid4()), "sessionId": session}
                record |= {"cwd": str(self.root), "timestamp": now()}
                print(
                    json.dumps(record | {"message": {"role": role, "content": content}}), file=file
                )

    def show(self, text, **style):
        self.shown.append(click.style(text, **style))
        click.echo(self.shown[-1])

    def explain(self, text):
        self.show(f"\n# {text}", fg="green")

    def run(self, *words):
        self.show(f"$ {shlex.join(words)}", bold=True)
        self.show(self.call(shlex.join(words)).rstrip())

    def fire(self, event, **fields):
        settings = json.loads((self.root / ".claude/settings.local.json").read_bytes())
        payload = {"hook_event_name": event, "cwd": str(self.root), "session_id": "demo", **fields}
        return self.call(settings["hooks"][event][0]["hooks"][0]["command"], json.dumps(payload))

    def hook(self, event, **fields):
        reply = json.loads(self.fire(event, **fields))
        said = reply["hookSpecificOutput"]
        self.show(said.get("permissionDecisionReason") or said["additionalContext"], fg="cyan")


def learn_and_recall(demo):
    demo.explain("This project has a few past Claude Code sessions.")
    demo.run("tiers", "init")
    demo.explain(f"In a new one you say, in passing: “{ASIDE}”")
    demo.say(ASIDE)
    demo.explain("Your agent saves that, as Tiers asked it to. (Here its part is scripted.)")
    quote = ASIDE.partition(", ")[2]
    rule = "Never force-push; others share the branch."
    demo.run("tiers", "remember", rule, "--quote", quote, "--guard", "git push --force")
    demo.explain("Every later agent and subagent starts with this.")
    demo.hook("SubagentStart", agent_id="a1", agent_type="Explore")
    slip = "git commit -am wip && git push origin main --force"
    demo.explain(f"One of them slips, and is stopped before this runs: {slip}")
    demo.hook("PreToolUse", tool_name="Bash", tool_input={"command": slip})
    demo.explain("Another hits an error that an earlier session fixed: KeyError: 'SHOP_DB'")
    command = {"command": "python3 scripts/migrate.py"}
    demo.hook("PostToolUseFailure", tool_name="Bash", tool_input=command, error=ERROR)


def look_after(demo):
    demo.explain("Its retry passes.")
    retry = {"tool_input": {"command": "SHOP_DB=:memory: python3 scripts/migrate.py"}}
    demo.fire("PostToolUse", tool_name="Bash", **retry)
    demo.run("tiers", "upkeep")
    demo.explain("A correction replaces what it corrects.")
    demo.run("tiers", "remember", "The API runs on port 8080.")
    demo.run("tiers", "remember", "The API runs on port 9090 now.")
    demo.explain("The four commands.")
    del demo.environment["CLAUDE_CODE_SESSION_ID"]
    demo.run("tiers", "reflect")
    demo.run("tiers", "reflexion", "pytest import")
    demo.run("tiers", "validate", "--run", "tiers lint")
    demo.run("tiers", "optimize", "--yes")
    demo.explain("What was approved is Markdown, ready to commit.")
    demo.run("git", "status", "--short", "--untracked-files")
    demo.run("tiers", "status")


def decide(demo):
    money = demo.root / "money.py"
    money.write_text("def round_half(cents):\n    return math.ceil(cents - 0.5)\n")
    said = "no, half cents have to go down, or we cannot match the bank"
    demo.explain(f"You settle how some code must behave: “{said}”")
    demo.say(said)
    decision = "Half cents go down, to match the bank. Ordinary rounding does not."
    demo.run("tiers", "remember", decision, "--symbol", "round_half", "--quote", said)
    demo.explain("No agent starts with that. One that sets out to tidy the function is paused.")
    tidy = {"old_string": "math.ceil(cents - 0.5)", "new_string": "round(cents)"}
    demo.hook("PreToolUse", tool_name="Edit", tool_input={"file_path": str(money), **tidy})
    demo.explain("People can ask too.")
    demo.run("tiers", "why", "money.py")


def improve(demo):
    agent = demo.root / ".claude/agents/developer.md"
    agent.parent.mkdir()
    agent.write_text("---\nname: developer\n---\nWrite the code, with its tests.\n")
    demo.explain("Three sessions end with the same reflection. (The agent's part is scripted.)")
    for task in ("Add sign-in with GitHub", "List a customer's orders", "Export the invoices"):
        demo.say(f"{task}, please.", edited="api.py")
        answer = {"operations": [], "title": task, "summary": "It took a second try."}
        answer |= {"suggestions": [ADVICE], "next_steps": ["Test an expired token."]}
        demo.call(shlex.join(["tiers", "reflect", "--apply", json.dumps(answer)]))
    demo.run("tiers", "history", "--list", "--since", "today")
    demo.explain("The next session is told what is left.")
    demo.show(demo.call("tiers load").split("</tiers-memory>", 1)[1].strip(), fg="cyan")
    demo.explain("What recurs becomes a change to the agent, once you approve.")
    demo.run("tiers", "optimize", "developer")
    (proposal,) = json.loads(demo.call("tiers optimize developer --json"))["proposals"]
    demo.run("tiers", "optimize", "--accept", proposal["id"])
    demo.show(agent.read_text().rstrip(), fg="cyan")


def draw(shown, picture):
    # Only the picture needs rich, which is a development dependency.
    from rich.console import Console
    from rich.text import Text

    console = Console(record=True, width=WIDTH, file=io.StringIO())
    console.print(Text.from_ansi("\n".join(shown)))
    drawing = console.export_svg(title="make demo")
    picture.write_text(re.sub(r"@font-face \{.*?\}\s*", "", drawing, flags=re.S))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", type=Path, help="save the first part as an SVG file")
    picture = parser.parse_args().picture
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        demo = Demo(Path(folder).resolve())
        learn_and_recall(demo)
        if picture:
            draw(demo.shown, picture)
        else:
            look_after(demo)
            decide(demo)
            improve(demo)


if __name__ == "__main__":
    main()
