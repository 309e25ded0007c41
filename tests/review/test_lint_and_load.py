"""`lint` tells of a conflict what `load` does."""

import re

from tiers.api import Tiers
from tiers.review.lint import lint


def found(shop):
    with shop.open() as workspace:
        return [(problem.kind, problem.severity) for problem in lint(workspace)]


def port(shop, number, overrides=""):
    header = f"---\nid: port000{number}\noverrides: [{overrides}]\n---\n"
    return shop.note(f"{number}.md", f"{header}The API runs on port {number}.")


def test_each_override_is_one_warning_and_no_contradiction(shop):
    first = port(shop, 1)
    port(shop, 2, "port0001")
    port(shop, 3, "port0002")
    assert re.findall(r"port \d", Tiers(shop.root).load()) == ["port 3"]
    assert found(shop) == [("override", "warning")] * 2
    first.unlink()
    assert found(shop) == [("override", "warning")]


def test_a_pair_that_load_leaves_unsettled_is_an_error(shop):
    port(shop, 1)
    port(shop, 2)
    assert Tiers(shop.root).load().count("runs on port") == 2
    assert found(shop) == [("contradiction", "error")]


def test_notes_that_load_gives_once_are_duplicates(shop):
    for name in "ab":
        shop.note(f"{name}.md", "- Prices are integer cents.\n- Deploy on Tuesdays.")
    assert Tiers(shop.root).load().count("Tuesdays") == 1
    assert found(shop) == [("duplicate", "warning")]
