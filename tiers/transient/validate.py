"""Checking the work, and recording the result. Only an exit code of 0 can be a pass."""

from __future__ import annotations

import os
import re
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from tiers.hosts.reader import current_session
from tiers.project.paths import Project
from tiers.redaction.redact import safe_text
from tiers.revision import revising
from tiers.state.healing import naming_refusals
from tiers.system import limits
from tiers.system.errors import ReadOnly
from tiers.system.processes import git, run_bounded
from tiers.text.summaries import hidden_failure, ran_nothing
from tiers.transient.checks import Check
from tiers.transient.plan import configured_checks, packages_with_checks, plan
from tiers.transient.test_claims import last_claim
from tiers.workspace import Workspace

PASS, FAIL, UNCHECKED = "pass", "fail", "unchecked"
_OUTPUT_LINES = 30
_PACKAGES_NAMED = 5
_REMEDY = "give --run COMMAND, or set [checks] in your settings"


@dataclass(frozen=True)
class CheckResult:
    """What one check found. `kind` is a kind of check, `criterion`, or `claim`."""

    kind: str
    name: str
    status: str
    detail: str = ""
    output: str = ""


@dataclass(frozen=True)
class ValidationRequest:
    """What to check. A criterion is `TEXT :: COMMAND`, or text alone, which stays unchecked."""

    level: str = "full"
    commands: Sequence[str] = ()
    criteria: Sequence[str] = ()
    transcripts: Sequence[str] = ()
    focus: str = ""
    timeout: float | None = None


@dataclass(frozen=True)
class Validation:
    status: str
    id: str
    path: str
    findings: list[CheckResult]


def validate(
    workspace: Workspace, request: ValidationRequest, report: Callable[[CheckResult], None]
) -> Validation:
    root, findings = workspace.project.root, list[CheckResult]()
    timeout = request.timeout or workspace.settings.check_timeout

    def note(finding: CheckResult) -> None:
        findings.append(finding)
        report(finding)

    for command in request.commands:
        note(_run(Check("command", command), command, os.getcwd(), timeout))
    if not request.commands:
        for finding in _own_checks(workspace, request, timeout):
            note(finding)
    if not findings and not request.criteria:
        note(_none_found(root, request.level))
    if request.level == "pre-deploy" and not request.commands:
        note(_committed(root))
    for criterion in request.criteria:
        text, _, command = (part.strip() for part in criterion.partition("::"))
        unchecked = CheckResult("criterion", safe_text(text), UNCHECKED, "no command proves it")
        found = _run(Check("criterion", command), text, root, timeout) if command else unchecked
        note(replace(found, detail=f"`{safe_text(command)}`, {found.detail}") if command else found)
    if claim := _judged_claim(list(request.transcripts), root, findings):
        note(claim)
    return record(workspace, request, findings)


def record(
    workspace: Workspace, request: ValidationRequest, findings: list[CheckResult]
) -> Validation:
    """Write the record. Where memory is read-only, the result has no id and no path."""
    statuses = {finding.status for finding in findings}
    status = PASS
    if FAIL in statuses:
        status = FAIL
    elif UNCHECKED in statuses:
        status = "partial"
    try:
        with naming_refusals():
            return _record(workspace, request, status, findings)
    except ReadOnly:
        return Validation(status, "", "", findings)


def _own_checks(
    workspace: Workspace, request: ValidationRequest, timeout: float
) -> Iterator[CheckResult]:
    root = workspace.project.root
    configured, waiting = configured_checks(workspace)
    if waiting:
        remedy = "they were not run; to approve them, run `tiers validate` in your own terminal"
        yield CheckResult("checks", "the team's checks are not approved", UNCHECKED, remedy)
    planned = plan(root, os.getcwd(), request.level, configured)
    for check in planned.checks:
        name = check.command.strip() or check.kind
        if check.package:
            name = f"cd {shlex.quote(check.package)} && {name}"
        yield _run(check, name, os.path.join(root, check.package), timeout)
    # With no test among them, lint and types alone would make a full validation green.
    is_untested = not any(check.kind == "test" for check in planned.checks)
    if planned.checks and is_untested and request.level != "quick" and not configured:
        yield CheckResult("checks", "no tests found", UNCHECKED, _REMEDY)
    if planned.checks or not request.criteria:
        for package in planned.bare:
            name = safe_text(f"no {request.level} checks found in {package}")
            yield CheckResult("checks", name, UNCHECKED, _REMEDY)


def _none_found(root: str, level: str) -> CheckResult:
    remedy = _REMEDY
    if packages := packages_with_checks(root, level):
        named = ", ".join(packages[:_PACKAGES_NAMED])
        if len(packages) > _PACKAGES_NAMED:
            named += f" and {len(packages) - _PACKAGES_NAMED} more"
        remedy = safe_text(f"nothing was run; to check a package, run this inside it: {named}")
    return CheckResult("checks", f"no {level} checks found", UNCHECKED, remedy)


def _run(check: Check, name: str, folder: str, timeout: float) -> CheckResult:
    name = safe_text(name)
    if check.obstacle:
        return CheckResult(check.kind, name, UNCHECKED, check.obstacle)
    began = time.monotonic()
    # CI keeps test runners out of watch mode. Merging the streams keeps the output in order.
    environment = {"CI": "1", **os.environ}
    done = run_bounded(check.command, folder, timeout, environment=environment, merge_errors=True)
    took = f"{time.monotonic() - began:.1f} s"
    printed = safe_text((done.stdout + done.stderr)[-limits.MESSAGE_CHARS :])
    if done.code == 0 and (sign := ran_nothing(printed)):
        return CheckResult(check.kind, name, UNCHECKED, f"it checked nothing: “{sign}”")
    if done.code == 0 and check.kind == "test" and (sign := hidden_failure(printed)):
        return CheckResult(check.kind, name, UNCHECKED, f"it exited 0, but says “{sign}”")
    if done.code == 0:
        return CheckResult(check.kind, name, PASS, took)
    lines = printed.rstrip().split("\n")
    output = "\n".join(line[:300] for line in lines[-_OUTPUT_LINES:])
    cause = f"timed out after {timeout:g} s" if done.code is None else f"exit {done.code}, {took}"
    return CheckResult(check.kind, name, FAIL, cause, output)


def _committed(root: str) -> CheckResult:
    changes = git(root, "status", "--porcelain")
    if changes is None:
        return CheckResult("git", "everything is committed", UNCHECKED, "not a git repository")
    return CheckResult(
        "git", "everything is committed", FAIL if changes else PASS, "", safe_text(changes[:2000])
    )


def _judged_claim(
    transcripts: list[str], root: str, findings: list[CheckResult]
) -> CheckResult | None:
    claim = last_claim(transcripts, root) if transcripts else None
    if not claim:
        return None
    name = f"“{claim.text}” (line {claim.line})"
    tests = {finding.status for finding in findings if finding.kind == "test"}
    if FAIL in tests:
        return CheckResult("claim", name, FAIL, "the tests fail now")
    if not claim.doubt:
        return CheckResult("claim", name, PASS, "a run after the last edit backs it")
    if tests == {PASS}:
        return CheckResult("claim", name, PASS, f"{claim.doubt}, but the tests pass now")
    return CheckResult("claim", name, UNCHECKED, claim.doubt)


def _record(
    workspace: Workspace, request: ValidationRequest, status: str, findings: list[CheckResult]
) -> Validation:
    def listed(heading: str, wanted: Callable[[str], bool]) -> str:
        entries = "\n".join(_entry(finding) for finding in findings if wanted(finding.kind))
        return entries and f"## {heading}\n\n{entries.rstrip()}"

    parts = [
        f"# Validation: {status}",
        f"{_what_was_checked(workspace.project)}Level: {request.level}. {request.focus}".strip(),
        listed("Checks", lambda kind: kind not in ("criterion", "claim")),
        listed("Criteria", "criterion".__eq__),
        listed("Claims in the transcript", "claim".__eq__),
    ]
    text = "\n\n".join(filter(None, parts))
    fields = {
        "created": date.today(),
        "origin": "validate",
        "status": status,
        "session": current_session(),
        "task": request.focus,
    }
    folder = os.path.join(workspace.project.local_store, "validation")
    with revising(workspace, "validate") as revision:
        note = revision.create(folder, f"{date.today()} {status}", fields, text, "validated", None)
    return Validation(status, note.id, note.path, findings)


def _what_was_checked(project: Project) -> str:
    if not (commit := (git(project.root, "rev-parse", "-q", "--verify", "HEAD") or "").strip()):
        return ""
    branch = f" on `{project.branch()}`" if project.branch() else ""
    is_changed = git(project.root, "status", "--porcelain", "--", ".", f":!{project.store_name}")
    return f"Commit {commit}{branch}{', with uncommitted changes' if is_changed else ''}. "


def failed_checks(text: str) -> list[str]:
    """The commands that a validation record lists as failed."""
    return re.findall(rf"(?m)^- {FAIL}: `(.+)`", text)


def _entry(finding: CheckResult) -> str:
    is_command = finding.kind not in ("criterion", "claim", "git", "checks")
    name = " ".join(finding.name.split())
    if is_command:
        name = f"`{name}`"
    line = f"- {finding.status}: {name}"
    if finding.detail:
        line += f" ({finding.detail})"
    quoted = "".join(f"\n      {text}" for text in finding.output.splitlines())
    if quoted:
        return f"{line}\n{quoted}\n"
    return line
