"""The manual stays true, and the package installs as it says."""

import json
import re
import runpy
import subprocess
import sys
import zipfile

import pytest
from shop import REPOSITORY, Shop

from tiers import __version__
from tiers.cli.commands import tiers

PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), *REPOSITORY.glob("adr/*.md")]
SKILLS = list(REPOSITORY.glob("templates/skills/*/SKILL.md"))


def test_the_references_are_what_make_docs_writes():
    for path, text in runpy.run_path(str(REPOSITORY / "docs/reference.py"))["pages"]():
        assert path.read_text(encoding="utf-8") == text, "run `make docs`"


@pytest.mark.parametrize("page", PAGES + SKILLS, ids=lambda page: str(page.relative_to(REPOSITORY)))
def test_links_commands_and_flags_exist(page):
    text = page.read_text(encoding="utf-8")
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for name, rest in re.findall(r"(?m)(?:^ *|`|\| )tiers ([a-z]+)\b([^`#\n']*)", text):
        command = tiers.get_command(None, name)
        assert command, name
        parameters = [
            p for c in (command, *getattr(command, "commands", {}).values()) for p in c.params
        ]
        known = {"--help", *(flag for parameter in parameters for flag in parameter.opts)}
        unquoted = re.sub(r'"[^"]*"', "", rest)
        assert set(re.findall(r" (--[a-z-]+)", unquoted)) <= known, (name, rest)


def test_the_python_example_runs(shop):
    (example,) = re.findall(
        r"```python\n(.*?)```", (REPOSITORY / "docs/scripting.md").read_text(), re.S
    )
    assert subprocess.run([sys.executable, "-c", example], cwd=shop.root).returncode == 0


def test_the_demo_runs_the_loop():
    done = subprocess.run(
        [sys.executable, REPOSITORY / "docs/demo.py"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "> Solution: Put `SHOP_DB=:memory:` before the command." in done.stdout
    assert "with its tests.\n- The developer agent must handle a 401" in done.stdout


def test_the_plugin_has_the_packages_version():
    assert (
        json.loads((REPOSITORY / ".claude-plugin/plugin.json").read_bytes())["version"]
        == __version__
    )


def test_the_wheel_holds_every_source_file_and_its_hook_runs_outside_the_checkout(shop, tmp_path):
    names = (
        Shop(REPOSITORY)
        .git("-c", "safe.directory=*", "ls-files", "-co", "--exclude-standard")
        .splitlines()
    )
    source = Shop(tmp_path / "source")
    for name in (name for name in names if (REPOSITORY / name).exists()):
        source.write(name, (REPOSITORY / name).read_bytes())
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "-o",
        tmp_path,
        source.root,
    ]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if name.startswith("tiers/")}
        wheel.extractall(tmp_path / "site")
    shipped = (n for n in names if n.startswith(("tiers/", "cli/", "hooks/", "templates/")))
    assert packed == {"tiers/" + name.removeprefix("tiers/") for name in shipped}

    shop.note("a.md", "Use tabs.")
    command = f"'{sys.executable}' -I -S '{tmp_path}/site/tiers/hooks/run.py' claude"
    assert "Use tabs." in str(shop.fire(shop.event("SubagentStart"), command))
