"""Does an error bring its lesson, and only its lesson?"""

import json
from pathlib import Path

from published import OWN_DATA
from scratch import scratch_workspace
from table import percent, table

from tiers.index.catalog import section_note
from tiers.index.ranking import ranked_sections
from tiers.notes.compose import compose
from tiers.reflexion.match import matching_lessons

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


def report():
    table(
        "Error matching",
        ("Set", "Method", "Right", "Wrong", "Shown where none applies"),
        matching_rows(),
    )
