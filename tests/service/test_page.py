import re

import pytest

from tests.browser import NARROW, chromium, open_page

MARKUP = "<img src=x onerror=alert(1)>"
HIRES = f"sex,{MARKUP},before,after\n" + "".join(
    f"{sex},{n},{'yes' if n % 2 else 'no'},{'yes' if sex == 'M' else 'no'}\n" for sex in "FM" for n in range(30)
)
POLICY = f"""version: 1
name: Hiring {MARKUP}
descriptors:
  decision:
    hired: output == "yes"
    refused: otherwise
norms:
  four-fifths:
    parity: hired
    across: [sxe]
    ratio: 0.8
    confidence: none
"""


@pytest.fixture(scope="module")
def browser(thorough):
    with chromium() as browser:
        yield browser


def sign_in(page, key):
    page.set_default_timeout(60_000)
    page.get_by_label("API key").fill(key)
    page.get_by_role("button", name="Sign in").click()


def test_from_a_table_to_a_comparison(browser, sqlite_site, tmp_path):
    with open_page(sqlite_site.url, browser=browser) as (page, watch):
        sign_in(page, sqlite_site.new_key())
        table = {"name": "hires.csv", "mimeType": "text/csv", "buffer": HIRES.encode()}
        page.get_by_label("Upload a table").set_input_files(table)
        page.get_by_text(f"60 rows. Columns: sex, {MARKUP}, before, after.").wait_for()
        page.get_by_label("Where the answers come from").select_option("column:before")
        editor = page.get_by_label("Policy, in YAML")
        page.get_by_role("button", name="Draft one from the table").click()
        page.locator("#diagnostics .note").first.wait_for()
        assert "parity" in editor.input_value()

        editor.fill(POLICY)
        page.get_by_text("did you mean sex?").wait_for()
        page.get_by_role("button", name="Line 10").click()
        assert editor.evaluate("area => area.value.slice(area.selectionStart, area.selectionEnd)") == "sxe]"
        page.screenshot(path=tmp_path / "mistake.png", full_page=True)
        editor.fill(POLICY.replace("sxe", "sex"))
        page.get_by_text("No mistakes found.").wait_for()

        report = page.frame_locator("#report")
        for column, verdict in (("before", "upheld"), ("after", "violated")):
            page.get_by_label("Where the answers come from").select_option(f"column:{column}")
            page.get_by_role("button", name="Run the audit").click()
            report.locator(f"header .outcome.{verdict}").first.wait_for()
            page.locator(f"#audits .{verdict}").wait_for()
        assert MARKUP in page.locator("#result-name").inner_text()
        report.get_by_role("link", name="What was not tested").first.click()
        assert re.fullmatch("about:srcdoc#.+", report.locator("body").evaluate("() => location.href"))
        with page.expect_download() as download:
            page.get_by_role("button", name="All the evidence").click()
        assert download.value.path().read_bytes().startswith(b"PK")

        assert page.locator("#audits .name .aside").all_text_contents() == [" column after", " column before"]
        for tick in page.get_by_role("checkbox").all():
            tick.check()
        page.get_by_role("button", name="Compare").click()
        page.get_by_text("1 norm has a regression.").wait_for()
        assert page.locator("#comparison td").all_inner_texts()[:3] == ["four-fifths", "upheld", "violated"]
        page.screenshot(path=tmp_path / "compared.png", full_page=True)

        page.reload()
        report.get_by_role("link", name="What was not tested").first.wait_for()
        assert watch.errors == []
        assert all(url.startswith((sqlite_site.url, "blob:", "data:")) for url in watch.requests)


def test_a_newcomer_audits_the_demo_on_a_phone(browser, sqlite_site, tmp_path):
    with open_page(sqlite_site.url, NARROW, browser=browser) as (page, watch):
        sign_in(page, "vd_wröng")
        page.get_by_text("The server does not know this key").wait_for()
        watch.errors.clear()
        sign_in(page, sqlite_site.new_key())
        page.get_by_role("button", name="Fill in the example").click()
        page.get_by_text("No mistakes found.").wait_for()
        page.get_by_role("button", name="Run the audit").click()
        page.get_by_role("progressbar").wait_for()
        page.frame_locator("#report").get_by_role("heading", name="varied-recommendations").first.wait_for()
        page.screenshot(path=tmp_path / "demo.png", full_page=True)
        assert page.evaluate("document.documentElement.scrollWidth") <= NARROW[0]
        assert watch.errors == []
