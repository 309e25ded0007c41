"""`tiers doctor` and `lint`: what is wrong with the installation, and with the store."""

from __future__ import annotations

import click

from tiers.review.lint import lint
from tiers.setup.doctor import examine
from tiers.text.clean import clean
from tiers.workspace import opened

from .common import json_option, project_to_read, workspace
from .output import Output, counted, dim, styled

_COLOURS = {"ok": "green", "note": "yellow", "warning": "yellow", "problem": "red", "error": "red"}


@click.command("doctor")
@json_option
def doctor_command() -> Output:
    """Check that everything works, and say how to mend what does not.

    Exits 1 if there is a problem.
    """
    with workspace() as memory:
        findings = examine(memory)
    width, lines = max(len(finding.subject) for finding in findings), []
    for finding in findings:
        status = styled(f"{finding.status:7}", fg=_COLOURS[finding.status])
        lines.append(f"{status}  {finding.subject:{width}}  {clean(finding.detail)}")
        if finding.remedy:
            lines.append(" " * (width + 11) + dim(finding.remedy))
    has_problem = any(finding.status == "problem" for finding in findings)
    return Output({"findings": findings}, lines, code=int(has_problem))


@click.command("lint")
@json_option
def lint_command() -> Output:
    """Find damaged, leaking, stale and contradictory notes.

    Exits 1 on an error. It is offline, and works in a fresh clone without `init`, as in CI.
    """
    here = project_to_read()
    with opened(here) as memory:
        problems = lint(memory)
    lines = []
    for problem in problems:
        severity = styled(problem.severity, fg=_COLOURS[problem.severity])
        lines.append(f"{clean(here.shown(problem.path))}: {severity}: {clean(problem.cause)}")
    errors = sum(problem.severity == "error" for problem in problems)
    total = f"{counted(errors, 'error')}, {counted(len(problems) - errors, 'warning')}."
    remark = total if problems else "No problems."
    return Output({"problems": problems}, lines, [remark], code=int(errors > 0))
