"""The packages of a monorepo.

A package is a folder below the root that has a manifest. Folders are named from the root, with `/`.
"""

from __future__ import annotations

import os

from tiers.system.files import is_within

_MANIFESTS = frozenset(
    (
        *("package.json", "deno.json", "pyproject.toml", "setup.py", "setup.cfg", "tox.ini"),
        *("pytest.ini", "requirements.txt", "go.mod", "Cargo.toml", "GNUmakefile", "Makefile"),
        *("makefile", "pom.xml", "build.gradle", "build.gradle.kts", "Gemfile", "composer.json"),
        *("mix.exs", "pubspec.yaml", "Package.swift"),
    )
)
_PROJECT_FILES = (".csproj", ".fsproj")
# What is in these serves the code around it, or is someone else's, whatever manifest it has.
_SUPPORTING = frozenset(
    (
        *("docs", "doc", "scripts", "test", "tests", "fixtures", "__fixtures__", "testdata"),
        *("node_modules", "vendor", "third_party", ".venv", "venv"),
    )
)


def folder_name(root: str, folder: str) -> str:
    """Return a folder's name from the root, which is empty for the root and outside it."""
    if not folder or folder == root:
        return ""
    real = os.path.realpath(folder)
    if not is_within(real, root):
        return ""
    return real[len(root) :].replace(os.sep, "/").strip("/")


def with_parents(name: str) -> list[str]:
    """Return a name and the folders above it, nearest first, without the root."""
    names = []
    while name:
        names.append(name)
        name = name.rpartition("/")[0]
    return names


def has_manifest(root: str, name: str) -> bool:
    try:
        files = os.listdir(os.path.join(root, name))
    except (OSError, ValueError):
        return False
    return any(file in _MANIFESTS or file.endswith(_PROJECT_FILES) for file in files)


def package_of(root: str, name: str) -> str:
    """Return the nearest package that holds a file or folder, or nothing."""
    for folder in with_parents(name):
        if _SUPPORTING.isdisjoint(folder.split("/")) and has_manifest(root, folder):
            return folder
    return ""
