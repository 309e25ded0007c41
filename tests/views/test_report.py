"""The report, in a real browser."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from shop import MISSING_YAML


@contextmanager
def opened_report(shop, chromium, scheme="light"):
    # `make test` collects this file without playwright.
    from playwright.sync_api import sync_playwright

    url, complaints = Path(shop.json("report")["path"]).as_uri(), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(color_scheme=scheme)
        page.on("pageerror", complaints.append)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("request", lambda request: request.url == url or complaints.append(request.url))
        page.goto(url)
        yield page
        browser.close()
    assert not complaints


@pytest.mark.parametrize(("scheme", "background"), [("light", "247"), ("dark", "20")])
def test_an_empty_report_says_so_in_both_schemes(shop, chromium, scheme, background):
    with opened_report(shop, chromium, scheme) as page:
        assert "No memories yet" in page.inner_text("#count")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor").startswith(
            f"rgb({background},"
        )


def test_it_shows_dead_hooks_the_week_and_what_does_not_fit_on_a_phone(shop, chromium):
    shop.configure(budget=600)
    shop.run("remember", "Deploy on Tuesdays.")
    shop.note("long.md", "Charts begin at zero " + "and so on " * 60)
    shop.run("uninstall")
    with opened_report(shop, chromium) as page:
        page.set_viewport_size({"width": 360, "height": 700})
        assert "uninstalled here. Run tiers init" in page.inner_text("#alerts .problem")
        assert "no room for 1 note" in page.inner_text("#alerts")
        assert page.locator("#helped strong").all_inner_texts() == ["0", "0", "0", "0"]
        page.select_option("#kind", "misfit")
        assert "Charts begin" in page.inner_text("summary")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_1000_notes_can_be_searched_and_each_tells_its_story(shop, chromium):
    shop.say("Never commit </script><img src=x onerror=alert(1)> café files.")
    shop.add_lesson()
    for _ in range(2):
        shop.fail("make", MISSING_YAML)
    shop.run("upkeep")
    for n in range(1000):
        shop.note(f"n{n}.md", f"quokka{n} wombat{n}")
    with opened_report(shop, chromium) as page:
        assert page.inner_text("#count") == "1,002 memories"
        assert "2×" in page.inner_text("#errors")
        page.fill("#query", "CAFE")
        page.click("summary")
        assert "Learned by worker" in page.inner_text("details ol")
        assert page.locator("img").count() == 0
