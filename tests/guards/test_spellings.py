"""A guard meets commands as people write them, and spares what its rule advises."""

import pytest

from tiers.guards.armed import Armed
from tiers.guards.arming import patterns_of
from tiers.guards.check import hits_for_command
from tiers.guards.prescribed import spared_words
from tiers.notes.globs import covers


def stops(guard, line, rule="", is_learned=False, **more):
    patterns = patterns_of([guard], is_learned)
    spared = spared_words(rule, patterns)
    armed = Armed(id="a", note="", commands=patterns, spared=spared, is_learned=is_learned, **more)
    return bool(hits_for_command([armed], line))


@pytest.mark.parametrize(
    ("guard", "line", "is_stopped"),
    [
        ("git push --force", "git push -uf origin main", True),
        ("git push --force", "git push origin +main", True),
        ("git push -f", "git push --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git commit --no-verify", "git commit -nm wip", True),
        ("git add -A", "git add --all", True),
        ("rm -rf", "rm --recursive --force build", True),
        ("rm -rf", "rm -Rf build", True),
        ("npm install", "npm i -D left-pad", True),
        ("npm install", "npm run i", False),
        ("npm test", "npm run test", True),
        ("pnpm run deploy", "pnpm deploy", True),
        ("bun run test", "bun test", False),
        ("docker compose down -v", "docker-compose down --volumes", True),
        ("git push", "git -C push --no-pager push", True),
        ("git push", "git stash push", False),
        ("git add", "git worktree add ../b", False),
        ("gh pr merge", "gh -R a/b pr merge 3", True),
        ("gh pr create", "gh issue create --label pr", False),
        ("git main", "git push origin main", True),
        ("make deploy", "make build deploy", True),
        ("kubectl delete", "kubectl -n prod delete pod a", True),
        ("yarn add", "yarn workspace web add a", True),
        ("pip install", "python3.12 -m pip install rich", True),
        ("pip install", "pip3 install rich", True),
        ("pip install", "uv pip install rich", False),
        ("prisma migrate reset", "pnpm --filter db prisma migrate reset", True),
        ("prisma", "pnpm add prisma", False),
        ("prisma migrate reset", "doppler run -c dev -- bun run prisma migrate reset", True),
        ("git reset --hard", "rtk git reset --hard", True),
    ],
)
def test_a_rule_means_any_spelling(guard, line, is_stopped):
    assert stops(guard, line) == is_stopped


@pytest.mark.parametrize(
    ("guard", "rule", "advised"),
    [
        ("pytest", "Never run `pytest`; use `uv run pytest -q`.", "uv run pytest tests"),
        ("pytest", "Never run pytest directly, always use uv run pytest.", "uv run pytest"),
        ("pip install", "Install with `python -m pip install`.", "python -m pip install a"),
        ("bun test", "Run tests through `doppler run -- bun test`.", "doppler run -- bun test a"),
        ("git push", "Always use `git push --force-with-lease`.", "git push --force-with-lease"),
    ],
)
def test_what_a_rule_advises_is_spared(guard, rule, advised):
    assert stops(guard, advised)
    assert not stops(guard, advised, rule)
    assert stops(guard, guard, rule)


@pytest.mark.parametrize(
    "rule",
    [
        "Never use `sudo pip install`.",
        "Do not run `pip install`, and do not run `sudo pip install` either.",
        "Last week `sudo pip install` broke the machine.",
    ],
)
def test_what_it_only_names_is_not(rule):
    assert stops("pip install", "sudo pip install a", rule)


@pytest.mark.parametrize("line", ["uv run python a.py", ".venv/bin/python a.py", "python3 a.py"])
def test_a_missing_program_may_be_found_another_way(line):
    assert stops("python", "A=1 timeout 5 python a.py", is_learned=True)
    assert not stops("python", line, is_learned=True)


@pytest.mark.parametrize("filler", ["true\n" * 2100, f"echo {'a' * 200_000}\n", "echo $(" * 60])
def test_past_the_parsers_limits_a_strict_guard_stops_a_line_with_its_words(filler):
    assert stops("git push --force", f"{filler}git push -f", is_strict=True)
    assert not stops("git push --force", f"{filler}ls", is_strict=True)


def test_two_stars_are_whole_folders():
    assert all(covers("src/**/gen/*.ts", name) for name in ("src/gen/a.ts", "src/x/y/gen/a.ts"))
    assert not covers("src/**/gen/*.ts", "src/codegen/a.ts")
