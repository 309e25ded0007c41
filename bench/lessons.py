"""Does an error bring its lesson, and only its lesson?"""

import json
from collections import Counter
from pathlib import Path

from published import OWN_DATA
from scratch import scratch_workspace
from table import percent, table

from tiers.hosts.events import SHELL, Call, Result
from tiers.hosts.reader import whole_transcript
from tiers.index.catalog import section_note
from tiers.index.ranking import ranked_sections
from tiers.notes.compose import compose
from tiers.reflexion.error_words import message
from tiers.reflexion.excerpt import excerpt
from tiers.reflexion.key_lines import key_line
from tiers.reflexion.lesson import lesson_of
from tiers.reflexion.match import matching_lessons
from tiers.reflexion.mine import Miner
from tiers.reflexion.record import learn_fixes
from tiers.revision import revising

SETS = (
    "errors.json",
    "errors-more.json",
    "errors-held-out.json",
    "errors-tools.json",
    "errors-tools-more.json",
)
TEXT = (
    "## Known Issue\n{issue}\n## Root Cause\n{cause}\n## Solution\n{solution}\n"
    "## Prevention\n{prevention}"
)


def store(workspace, lessons):
    for lesson in lessons:
        fields = {key: lesson[key] for key in ("id", "command", "error")}
        path = Path(workspace.project.folder("reflexion", "shared"), f"{lesson['id']}.md")
        path.write_bytes(compose(fields, TEXT.format(**lesson)))
    workspace.refresh()


def look_alikes(count):
    """Lessons in the shapes of real errors, about subjects that no query has."""
    shapes = (
        "ModuleNotFoundError: No module named 'pkg{}'",
        "bash: line 1: tool{}: command not found",
        "src/a.c:3:10: fatal error: lib{}.h: No such file or directory",
        "sqlite3.OperationalError: no such table: table{}",
        "KeyError: 'SETTING_{}'",
    )
    advice = {
        "command": "make",
        "issue": "It fails",
        "cause": "",
        "solution": "Add it",
        "prevention": "",
    }
    return [{"id": f"x{n}", "error": shapes[n % 5].format(n), **advice} for n in range(count)]


def as_the_host_cuts(output):
    return output if len(output) <= 10_000 else f"{output[:5000]}\n...\n{output[-5000:]}"


def matched(workspace, command, output):
    found = matching_lessons(workspace.index, command, as_the_host_cuts(output))
    return [verdict.lesson for verdict in found]


def by_bm25(workspace, queries):
    """The best BM25 hit, under the threshold that keeps it to 4% noise on this very set."""
    tops = [
        ranked_sections(workspace.index, "reflexion", q["error"][-2000:], 1) or [(0, 0)]
        for q in queries
    ]
    noise = sorted(top[0][1] for top, q in zip(tops, queries, strict=True) if not q["expect"])
    bar = noise[int(len(noise) * 0.96)]
    return [
        [section_note(workspace.index, row).id] if score > bar else [] for ((row, score),) in tops
    ]


def scores(queries, shown):
    answers = list(zip((query["expect"] for query in queries), shown, strict=True))
    wanted = [(expect, ids) for expect, ids in answers if expect]
    return (
        percent(sum(ids[:1] == [expect] for expect, ids in wanted), len(wanted)),
        percent(sum(bool(set(ids) - {expect}) for expect, ids in wanted), len(wanted)),
        percent(
            sum(bool(ids) for expect, ids in answers if not expect), len(answers) - len(wanted)
        ),
    )


def matching_rows():
    for name in SETS:
        data = json.loads((OWN_DATA / name).read_bytes())
        queries = data["queries"]
        with scratch_workspace() as workspace:
            store(workspace, data["lessons"])
            yield (
                name,
                "Tiers",
                *scores(queries, [matched(workspace, q["command"], q["error"]) for q in queries]),
            )
            baseline = by_bm25(workspace, queries)
            store(workspace, look_alikes(2000 - len(data["lessons"])))
            crowded = [matched(workspace, q["command"], q["error"]) for q in queries]
            yield "", "among 2,000 lessons", *scores(queries, crowded)
            yield "", "BM25, tuned to keep quiet", *scores(queries, baseline)


def replay(files, tally):
    """One repository's sessions in time order. Each failure meets only the lessons from before it.

    A lesson that is shown counts as right when the fix that the agent went on to find shares a
    step with it, and as unconfirmed when the agent did something else or never fixed it.
    """
    sessions = sorted(
        (list(whole_transcript(str(f))) for f in files),
        key=lambda events: events[0].origin.at if events else "",
    )
    fixed = set()
    with scratch_workspace() as workspace:
        for events in sessions:
            miner, commands, shown = Miner(workspace, "", {}), {}, {}
            for event in events:
                if isinstance(event, Call) and event.tool == SHELL:
                    commands[event.id] = event.subject
                elif is_failure(event) and event.id in commands:
                    tally["failures"] += 1
                    is_repeat = key_message(event.output) in fixed
                    tally["repeats"] += is_repeat
                    if ids := matched(workspace, commands[event.id], event.output):
                        tally["met"] += is_repeat
                        shown[event.id] = lesson_of(workspace.find(ids[0])), event.output
                known = len(miner.fixes)
                miner.see(event)
                if len(miner.fixes) > known:
                    fixed.update(key_message(fix.error) for fix in miner.fixes)
                    miner.save()
                    with revising(workspace, "replay") as revision:
                        learn_fixes(revision)
            judge_replay(shown, {fix.call: fix.solution for fix in miner.fixes}, tally)


def is_failure(event):
    return isinstance(event, Result) and event.failed and not event.refused


def key_message(output):
    return message(key_line(excerpt(output)))


def judge_replay(shown, solutions, tally):
    for call, (lesson, output) in shown.items():
        steps = {" ".join(step.split()[:3]) for step in lesson.solution.split("`")[1::2]}
        is_right = any(step in solutions.get(call, "") for step in steps)
        is_same_error = lesson.issue.rpartition("fails: ")[2].rstrip("…")[:40] in output
        tally["right" if is_right else "unconfirmed" if is_same_error else "wrong"] += 1


def report(data):
    table(
        "Error matching",
        ("Set", "Method", "Right", "Wrong", "Shown where none applies"),
        matching_rows(),
    )
    if not data:
        return
    tally = Counter()
    for folder in sorted((data / "transcripts/claude").iterdir()):
        replay(sorted(folder.glob("*.jsonl")), tally)
    columns = {
        "failures": "Failed commands",
        "repeats": "Repeats of a fixed error",
        "met": "Repeats given their lesson",
        "right": "Shown, and the same fix followed",
        "unconfirmed": "Shown, unconfirmed",
        "wrong": "Shown, for another error",
    }
    table("Replay", columns.values(), [[tally[key] for key in columns]])
