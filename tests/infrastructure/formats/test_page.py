"""The HTML replay in a real browser."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import PLAYERS, lacking, play, rollbook

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
GAME = (
    "/player Ana ; /player Bo ; /scene One ; /roll Ana leap = 2 ; /push = 3 ; /scene Two ; "
    "/test Bo 4d heave = 1 6 5 4 ; /accept ; /void 1.1 cocked"
)
FIRST_DIE = 6


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or lacking("Chromium")
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@contextmanager
def replay(browser, **options):
    """The book's page, which must log no error and ask for nothing."""
    rollbook("export", "-o", "page.html")
    page, url = browser.new_page(**options), Path("page.html").resolve().as_uri()
    complaints, requests = [], []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda complaint: complaints.append(complaint))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url)
    yield page
    page.close()
    assert (complaints, requests) == ([], [url])


def totals(page):
    return [row.split() for row in page.locator("#totals tbody tr").all_inner_texts()]


def test_stepping_and_scrubbing_show_the_right_state(browser):
    play(GAME)
    with replay(browser) as page:
        page.locator("#scrub").fill(str(FIRST_DIE))
        expect(page.locator(".verdict:visible")).to_have_text(["Weak Hit"])
        expect(page.locator(".odds:visible")).to_contain_text("Miss: 33%")
        assert totals(page)[0] == ["Ana", "0", "0", "0", "0", "0"]
        page.locator("#forward").click()
        page.keyboard.press("ArrowRight")
        expect(page.locator(".verdict:visible")).to_have_text(["Weak Hit", "Strong Hit"])
        assert totals(page)[0] == ["Ana", "1", "0", "0", "1", "0"]
        page.keyboard.press("ArrowLeft")
        expect(page.locator(".verdict:visible")).to_have_count(1)
        page.keyboard.press("End")
        assert totals(page) == [["Ana", *"00000"], ["Bo", *"00001"]]
        expect(page.locator(".spare").get_by_role("img")).to_have_accessible_name("1, left over")


def test_play_moves_on_by_itself_until_paused(browser):
    play(GAME)
    with replay(browser) as page:
        page.clock.install()
        page.locator("#play").click()
        page.clock.run_for(5000)
        page.keyboard.press("Space")
        place = page.locator("#scrub").input_value()
        page.clock.run_for(60_000)
        assert 0 < int(place) == int(page.locator("#scrub").input_value()) < 10


def test_a_link_to_a_scene_or_roll_reveals_it(browser):
    play(GAME)
    with replay(browser) as page:
        page.keyboard.press("Home")
        expect(page.locator("#scene-1")).to_be_hidden()
        page.get_by_role("link", name="One").click()
        expect(page.locator("#scene-1")).to_be_visible()
        page.evaluate("location.hash = '#roll-2.1'")
        expect(page.locator("[id='roll-2.1']")).to_be_visible()


def test_it_reads_whole_without_javascript_and_in_print(browser):
    play(GAME)
    with replay(browser, java_script_enabled=False) as page:
        assert page.locator(".step:visible").count() == page.locator(".step").count() == 14
        assert page.locator("#controls").is_hidden()
        assert page.locator("svg").first.is_visible()
    with replay(browser) as page:
        page.keyboard.press("Home")
        page.emulate_media(media="print")
        expect(page.locator(".step:visible")).to_have_count(14)


def test_markup_stays_text_and_nothing_overflows_a_phone(browser):
    hostile = "</script><img/src=x/onerror=alert(1)>" + "w" * 60
    rollbook("init", hostile)
    play(
        PLAYERS
        + f'/player "{hostile}" ; /scene {hostile} ; /test "{hostile}" 30d "{hostile}" ; /end'
    )
    with replay(browser, viewport={"width": 360, "height": 700}, color_scheme="dark") as page:
        assert (page.title(), page.locator("img").count()) == (hostile, 0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_move_in_a_long_campaign_touches_only_a_few_elements(browser):
    rollbook("simulate", "--events", 4000)
    with replay(browser) as page:
        changes = page.evaluate(
            """() => {
                const watcher = new MutationObserver(() => {});
                watcher.observe(document.querySelector("main"), {attributes: true, subtree: true});
                const scrub = document.getElementById("scrub");
                scrub.value = 40;
                scrub.dispatchEvent(new Event("input"));
                return watcher.takeRecords().length;
            }"""
        )
        assert 0 < changes < 8
        expect(page.locator(".step:visible")).to_have_count(41)
