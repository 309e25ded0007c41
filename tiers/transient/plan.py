"""Which checks a validation runs, and in which packages.

The team's checks run only once this person has approved those exact commands.
"""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field, replace

from tiers.code.changes import changed_files, listed
from tiers.project.packages import folder_name, has_manifest, package_of, with_parents
from tiers.project.paths import Project
from tiers.project.settings import team_checks
from tiers.system.atomic import write_atomically
from tiers.system.files import read_text
from tiers.text.digests import digest
from tiers.transient.checks import Check, checks_for
from tiers.workspace import Workspace

_WIDEST_LEVEL = "pre-deploy"
_APPROVED = "approved-checks"


@dataclass(frozen=True)
class Plan:
    """`bare` are the packages that should have been checked, but have no checks of the level."""

    checks: list[Check]
    bare: list[str] = field(default_factory=list)


def plan(root: str, folder: str, level: str, configured: dict[str, str]) -> Plan:
    """Plan for the package that holds a folder, or else for the root and what has changed."""
    if configured:
        return Plan(checks_for(root, level, configured))
    here = folder_name(root, folder)
    if package := _checked_package(root, here):
        return _plan_for(root, [package], level, [])
    own = checks_for(root, level, {})
    if package := package_of(root, here):
        return _plan_for(root, [package], level, own)
    changed = _packages_of(root, changed_files(root))
    packages = sorted({_checked_package(root, package) or package for package in changed})
    return _plan_for(root, packages, level, own)


def packages_with_checks(root: str, level: str) -> list[str]:
    tracked = _packages_of(root, listed(root, "ls-files", "-z"))
    return sorted(package for package in tracked if _checks_in(root, package, level))


def _plan_for(root: str, packages: list[str], level: str, of_root: list[Check]) -> Plan:
    checks, bare = list(of_root), []
    for package in packages:
        found = _checks_in(root, package, level)
        checks += found
        # The root's checks are taken to cover a package that has none.
        if not found and not of_root:
            bare.append(package)
    return Plan(checks, bare)


def _checks_in(root: str, package: str, level: str) -> list[Check]:
    found = checks_for(os.path.join(root, package), level, {}, root)
    return [replace(check, package=package) for check in found]


def _checked_package(root: str, name: str) -> str:
    """Return the nearest package around a folder that has checks of any level."""
    for folder in with_parents(name):
        if has_manifest(root, folder) and _checks_in(root, folder, _WIDEST_LEVEL):
            return folder
    return ""


def _packages_of(root: str, files: list[str]) -> set[str]:
    # A changed submodule is listed as a file, and a new repository with a final slash.
    names = {name.rstrip("/") for name in files}
    folders = {n if os.path.isdir(os.path.join(root, n)) else n.rpartition("/")[0] for n in names}
    return {package_of(root, folder) for folder in folders} - {""}


def configured_checks(workspace: Workspace) -> tuple[dict[str, str], dict[str, str]]:
    """Return the checks that may run, and those that await approval. A person's own come first."""
    if workspace.settings.checks:
        return workspace.settings.checks, {}
    # Read once, so that what is compared with the approval is what runs.
    checks = team_checks(workspace.project)
    if read_text(workspace.project.state_file(_APPROVED)) == _digest(checks):
        return checks, {}
    return {}, checks


def approve(project: Project, checks: dict[str, str]) -> None:
    write_atomically(project.state_file(_APPROVED), _digest(checks).encode(), private=True)


def _digest(checks: dict[str, str]) -> str:
    return digest(json.dumps(list(checks.items())).encode())
