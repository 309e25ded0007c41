"""What recurs across sessions becomes an approved change to the agents."""

import json
import re

import pytest
from records import assistant, bash, edit, failing, user
from scripted import citing
from shop import MISSING_YAML

from tiers.system.clock import days_ago

AGENT = ".claude/agents/developer.md"
ADVICE = "The developer agent should check how 401 responses are handled."
REVIEW = "Review pull request {} for security and missing tests. Start from !`git diff`."


@pytest.fixture
def team(shop):
    shop.write(AGENT, "---\nname: developer\n---\nWrite the code.\n")
    shop.commit()
    return shop


def suggest(shop, *suggestions, age=1):
    for text in suggestions:
        records = [user("Add sign-in."), *edit("a.ts"), assistant("Done.")]
        path = shop.transcript(*(record | {"timestamp": days_ago(age)} for record in records))
        answer = {"operations": [], "summary": "Work.", "suggestions": [text]}
        shop.run("reflect", "--session", path.stem, "--apply", json.dumps(answer))


def offered(shop, kind="improve"):
    return [p for p in shop.json("optimize", "--dry-run")["proposals"] if p["kind"] == kind]


def labels(brief, kind):
    return re.findall(rf"(?m)^\[(\w+)\] \({kind}", brief)


def test_three_alike_are_proposed_approved_followed_up_and_undone(team):
    suggest(team, ADVICE, ADVICE.replace("should", "must"), "Try a darker theme.")
    assert not offered(team)
    suggest(team, ADVICE)
    (proposal,) = offered(team)
    assert sum("session " in line for line in proposal["evidence"]) == 3
    assert f"+- {ADVICE}" in proposal["diff"]
    team.run("optimize", "--yes")
    assert not team.git("status", "--porcelain", AGENT)
    team.run("optimize", "--accept", f"{proposal['id']}=Handle a 401 by refreshing the token.")
    assert (
        (team.root / AGENT).read_text().endswith("code.\n- Handle a 401 by refreshing the token.\n")
    )
    assert not offered(team)
    assert "in 0 of 0 sessions" in team.run("why", proposal["id"]).stdout
    (path,) = (team.store / "reflection/themes").iterdir()
    applied = path.read_text()
    path.write_text(re.sub("applied: .*", f"applied: '{days_ago(0.5)}'", applied))
    suggest(team, ADVICE, "Something else.", age=0)
    assert "in 1 of 2 sessions" in team.run("why", proposal["id"]).stdout
    path.write_text(applied)
    (change,) = (c for c in team.json("log")["changes"] if c["actor"] == "optimize")
    team.run("undo", change["id"])
    assert not team.git("status", "--porcelain", AGENT)
    assert not offered(team)


def test_a_routine_becomes_a_command_that_only_the_user_starts(shop):
    for number in (12, 31, 57):
        shop.say(REVIEW.format(number))
    (proposal,) = offered(shop)
    shop.run("optimize", "--accept", proposal["id"])
    text = (shop.root / ".claude/skills/review-pull-request/SKILL.md").read_text()
    assert "disable-model-invocation: true" in text
    assert text.endswith(REVIEW.format("$ARGUMENTS").replace("!`", "! `") + "\n")
    assert "security" not in shop.spawn()


def test_a_model_finds_a_theme_in_any_wording(team, thinker):
    theme = {
        "title": "401s are missed",
        "target": AGENT,
        "old": "Write the code.",
        "text": "Test 401s.",
    }
    thinker.themes = lambda brief: [theme | {"evidence": labels(brief, "suggestion")}]
    suggest(team, "Check 401s.", "Expired tokens were not tested.", "Remember unauthorised users.")
    for _ in range(2):
        team.run("upkeep")
    (brief,), (proposal,) = thinker.asked["themes"], offered(team)
    assert "Write the code." in brief
    assert "-Write the code.\n+Test 401s." in proposal["diff"]


@pytest.mark.parametrize("target", [AGENT, "CLAUDE.md", "knowledge"])
def test_a_rule_that_is_repeated_can_change_one_agent_and_nothing_else(team, thinker, target):
    team.write("CLAUDE.md", "# Shop\n")
    said = "the developer agent must always test 401 responses"
    theme = {"title": "401s are missed", "target": target, "text": "Test 401s."}
    thinker.extract = lambda brief: citing(brief, said, text=f"{said.capitalize()}.")
    thinker.themes = lambda brief: [theme | {"evidence": labels(brief, "rule")}]
    for opening in ("No:", "Again,", "Once more,"):
        team.say(f"{opening} {said}")
    assert len(thinker.asked["themes"]) == 1
    proposed = [p["title"].partition(":")[0] for p in offered(team) + offered(team, "guide")]
    assert proposed == [f"Change {AGENT}" if target == AGENT else "Add to CLAUDE.md"]


@pytest.mark.parametrize(
    ("given", "kind", "cause"),
    [
        ({"target": "../../.bashrc"}, "suggestion", "not listed"),
        ({"target": AGENT, "old": "Not there."}, "suggestion", "not in its target"),
        ({"evidence": ["made-up"]}, "suggestion", "from 3 sessions"),
        ({"target": "knowledge"}, "request", "from 3 sessions"),
        ({"target": "/review"}, "suggestion", "from 3 sessions"),
        ({"target": "knowledge"}, "suggestion", ""),
    ],
)
def test_the_agents_themes_are_checked(team, given, kind, cause):
    suggest(team, "Check 401s.", "Expired tokens were not tested.", "Remember unauthorised users.")
    for number in range(3):
        team.say(REVIEW.format(number))
    brief = team.run("optimize", "--brief").stdout
    theme = {"title": "T", "text": "Test 401s.", "evidence": labels(brief, kind)} | given
    done = team.run("optimize", "--propose", json.dumps({"themes": [theme]}))
    assert cause in done.stderr
    assert ("+Test 401s." in done.stdout) == (not cause)
    assert not team.knowledge()
    if not cause:
        # Undoing this removes the proposals, which nothing would then bring back.
        assert "--reconsider" not in team.run("undo").stderr


def test_an_unreviewed_lesson_is_never_proposed_as_an_order(shop):
    for _ in range(4):
        shop.transcript(
            *failing("python a.py", MISSING_YAML), *bash("uv sync"), *bash("python a.py")
        )
    shop.run("upkeep")
    assert shop.lessons()[0]["mentions"] == 4
    assert not offered(shop, "prevent") + offered(shop)
    assert "uv sync" not in shop.run("optimize", "--brief").stdout
