"""Working out how a project checks itself."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tiers.system.files import read_limited
from tiers.text.decode import decode
from tiers.text.programs import programs

LEVELS = {
    "quick": ("lint", "types"),
    "full": ("lint", "types", "test"),
    "pre-deploy": ("lint", "types", "test", "build"),
}
_SCRIPTS = {
    "lint": ("lint",),
    "types": ("typecheck", "type-check", "types", "check-types", "mypy"),
    "test": ("test", "tests"),
    "build": ("build",),
}
_LOCK_FILES = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}


@dataclass(frozen=True)
class Check:
    """A command that checks the project. `obstacle` says why it cannot be run, if it cannot.

    It runs in the folder of its `package`, or at the root.
    """

    kind: str
    command: str
    obstacle: str = ""
    package: str = ""


def checks_for(root: str, level: str, configured: dict[str, str], top: str = "") -> list[Check]:
    """The checks of a level. A configured check with a name of its own runs from `full` up.

    A package's tools and lock file may be in any folder above it, up to `top`.
    """
    if configured:
        kinds = set(LEVELS[level])
        if level != "quick":
            kinds |= configured.keys() - _SCRIPTS.keys()
        obstacles = {
            k: "" if line.strip() else "its command is empty" for k, line in configured.items()
        }
        return [Check(k, line, obstacles[k]) for k, line in configured.items() if k in kinds]
    folder = Path(root)
    above = [folder, *(p for p in folder.parents if top and p.is_relative_to(top))]
    by_make = list(_make(folder))
    # A make target is the project's own word on how a kind of check is run.
    others = [*_python(folder, above), *_node(folder, above), *_go(folder), *_rust(folder)]
    others += _java(folder)
    found = by_make + [check for check in others if check.kind not in {c.kind for c in by_make}]
    return [check for kind in LEVELS[level] for check in found if check.kind == kind]


def _check(kind: str, command: str) -> Check:
    program = shlex.split(command)[0]
    if shutil.which(program):
        return Check(kind, command)
    return Check(kind, command, obstacle=f"{program} is not installed")


def _text(path: Path) -> str:
    if path.is_file():
        return decode(read_limited(str(path))).text
    return ""


def _make(folder: Path) -> Iterator[Check]:
    text = "".join(_text(folder / name) for name in ("GNUmakefile", "Makefile", "makefile"))
    targets = " ".join(re.findall(r"(?m)^([\w -]+):(?!=)", text)).split()
    for kind, names in (_SCRIPTS | {"test": ("test", "tests", "check")}).items():
        if name := next((name for name in names if name in targets), None):
            yield _check(kind, f"make {name}")


def _python(folder: Path, above: list[Path]) -> Iterator[Check]:
    config = "".join(_text(folder / name) for name in ("pyproject.toml", "setup.cfg", "tox.ini"))

    def uses(tool: str, *files: str) -> bool:
        is_configured = re.search(rf"(?m)^\[(?:tool[.:])?{tool}\b", config)
        return bool(is_configured) or any((folder / name).exists() for name in files)

    def run(kind: str, command: str) -> Check:
        tool = command.split()[0]
        for home in above:
            for place in (home / ".venv/bin", home / "venv/bin", home / ".venv/Scripts"):
                if shutil.which(tool, path=place):
                    way = os.path.relpath(place, folder)
                    return Check(kind, os.path.join(way, command))
            for runner in ("uv", "poetry"):
                if (home / f"{runner}.lock").exists() and shutil.which(runner):
                    return Check(kind, f"{runner} run {command}")
        return _check(kind, command)

    if uses("ruff", "ruff.toml", ".ruff.toml"):
        yield run("lint", "ruff check .")
    elif uses("flake8", ".flake8"):
        yield run("lint", "flake8")
    if uses("mypy", "mypy.ini", ".mypy.ini"):
        lists_files = re.search(r"(?m)^(?:files|packages) *=", config + _text(folder / "mypy.ini"))
        yield run("types", "mypy" if lists_files else "mypy .")
    elif uses("pyright", "pyrightconfig.json"):
        yield run("types", "pyright")
    patterns = ("test_*.py", "test*/**/test_*.py", "test*/**/*_test.py", "*/tests/test_*.py")
    if uses("pytest", "pytest.ini", "conftest.py"):
        yield run("test", "pytest")
    elif (folder / "manage.py").exists():
        # Django finds each app's tests, and sets up the database that they need.
        check = run("test", "python manage.py test")
        yield _check("test", "python3 manage.py test") if check.obstacle else check
    elif any(any(folder.glob(p)) for p in patterns):
        yield run("test", "pytest")


def _node(folder: Path, above: list[Path]) -> Iterator[Check]:
    try:
        package = json.loads(_text(folder / "package.json"))
        scripts = {
            k: v for k, v in package.get("scripts", {}).items() if "no test specified" not in v
        }
    except (ValueError, AttributeError, TypeError):
        if (folder / "package.json").exists():
            yield Check("lint", "package.json", obstacle="it is not valid JSON")
        return
    locked = (
        tool for home in above for name, tool in _LOCK_FILES.items() if (home / name).exists()
    )
    declared = str(package.get("packageManager", "")).partition("@")[0]
    manager = declared if declared in _LOCK_FILES.values() else next(locked, "npm")
    # Without --build, a tsconfig.json that only refers to others has the compiler check no file.
    has_parts = bool(
        re.search(r'(?m)^[^/\n]*"references"\s*:\s*\[\s*[{/]', _text(folder / "tsconfig.json"))
    )
    for kind, names in _SCRIPTS.items():
        name = next((name for name in names if name in scripts), "")
        bare = re.fullmatch(
            r"((?:vue-)?tsc)(?: --noEmit| --skipLibCheck| --pretty| -p (?:\.|tsconfig.json))*",
            scripts.get(name, ""),
        )
        if name and not programs(scripts[name]) and "exit 1" not in scripts[name]:
            yield Check(kind, f"{manager} run {name}", obstacle="its script checks nothing")
        elif name and not (bare and has_parts):
            yield _check(kind, f"{manager} run {name}")
        elif bare or (kind == "types" and (folder / "tsconfig.json").exists()):
            places = [home / "node_modules/.bin" / (bare[1] if bare else "tsc") for home in above]
            compiler = os.path.relpath(next(filter(Path.exists, places), places[0]), folder)
            obstacle = "" if (folder / compiler).exists() else "tsc is not installed"
            yield Check(kind, f"{compiler} {'--build' if has_parts else '--noEmit'}", obstacle)


def _go(folder: Path) -> Iterator[Check]:
    if (folder / "go.mod").exists():
        if any(folder.glob(".golangci.*")):
            yield _check("lint", "golangci-lint run")
        else:
            yield _check("lint", "go vet ./...")
        yield _check("test", "go test ./...")
        yield _check("build", "go build ./...")


def _rust(folder: Path) -> Iterator[Check]:
    if (folder / "Cargo.toml").exists():
        # At the root of a workspace that is also a crate, cargo would check that crate alone.
        reach = " --workspace" if "[workspace]" in _text(folder / "Cargo.toml") else ""
        if shutil.which("cargo-clippy"):
            yield _check("lint", f"cargo clippy{reach}")
        yield _check("types", f"cargo check{reach}")
        yield _check("test", f"cargo test{reach}")
        yield _check("build", f"cargo build --release{reach}")


def _java(folder: Path) -> Iterator[Check]:
    tools = (
        ("pom.xml", "mvnw", "mvn", ("-B compile", "-B test", "-B package -DskipTests")),
        ("build.gradle*", "gradlew", "gradle", ("classes", "test", "assemble")),
    )
    for manifest, wrapper, program, goals in tools:
        for kind, goal in zip(("types", "test", "build"), goals, strict=True):
            if any(folder.glob(manifest)) and (folder / wrapper).exists():
                yield Check(kind, f"{os.path.join('.', wrapper)} {goal}")
            elif any(folder.glob(manifest)):
                yield _check(kind, f"{program} {goal}")
