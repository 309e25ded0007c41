import pytest
from shop import Shop

from tiers.reflexion.lesson import Lesson
from tiers.reflexion.machine import holds_anywhere, machine_fault
from tiers.review.optimize import proposals
from tiers.setup.install import install

NO_PYTHON = "bash: line 1: python: command not found"


@pytest.mark.parametrize(
    ("error", "fault"),
    [
        (NO_PYTHON, "`python` is missing"),
        ("zsh: command not found: python", "`python` is missing"),
        ("(eval):1: command not found: timeout", "`timeout` is missing"),
        ("/bin/sh: 1: python: not found", "`python` is missing"),
        ("cat: illegal option -- A\nusage: cat [-belnstuv]", "`cat` does not take the option `A`"),
        ('sed: 1: "a.txt": invalid command code a', "`sed` does not take this syntax"),
        ("error: externally-managed-environment", "“externally-managed-environment”"),
        ("bash: ./run.sh: command not found", ""),
        ("ModuleNotFoundError: No module named 'yaml'", ""),
        ("shop: unrecognized option '--fast'", ""),
    ],
)
def test_faults_of_the_machine_are_told_from_the_projects(error, fault):
    assert machine_fault(Lesson(issue="It fails", solution="", error=error)) == fault


def test_a_fix_that_uses_the_project_stays_there():
    assert holds_anywhere(Lesson(issue="", solution="Use `python3`."))
    assert not holds_anywhere(Lesson(issue="", solution="Use `.venv/bin/python`."))


def project_at(root):
    shop = Shop(root)
    shop.git("init", "-q")
    install(shop.project, ["claude"], for_user=False)
    # A project becomes known to the others when it is opened, as `init` does.
    shop.knowledge()
    return shop


def teach(shop, error, more=""):
    text = f"---\nerror: '{error}'\norigin: mined\n{more}---\nIssue: No python\nFix: Use python3\n"
    shop.write(shop.store / "reflexion/local/python.md", text)


def offers(shop):
    with shop.open() as workspace:
        return [proposal for proposal in proposals(workspace) if proposal.kind == "machine"]


def test_a_lesson_met_in_two_projects_is_offered_with_its_guard(shop, tmp_path):
    teach(shop, NO_PYTHON)
    assert not offers(shop)
    second = project_at(tmp_path / "billing")
    teach(second, "zsh: command not found: python", "guard: [python]\n")
    (offer,) = offers(shop)
    assert str(second.root) in offer.evidence[0]
    assert offer.id not in shop.json("optimize", "--yes")["accepted"]
    shop.run("optimize", "--accept", offer.id)
    assert not offers(second)
    third = project_at(tmp_path / "third")
    assert "python3" in third.fail("python app.py", NO_PYTHON)
    assert "python3" in third.before("python app.py")
    shop.run("undo")
    assert [lesson["scope"] for lesson in shop.lessons()] == ["local"]
