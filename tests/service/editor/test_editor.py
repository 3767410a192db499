"""The editor, in a real browser against a real server. EDITOR_SHOTS names a folder for screenshots."""

import os
from pathlib import Path

import httpx
import pytest
import yaml

import voirdire
from tests.browser import chromium, open_page
from tests.formal.hybrid.designs import shipped

PATIENCE = 60_000
# In one step, since the page may draw afresh between two.
CORNER = """name => document.querySelector(`[aria-label="${name}"] rect`).getBoundingClientRect().toJSON()"""


@pytest.fixture(scope="module")
def site(sqlite_site):
    return sqlite_site


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


class User:
    def __init__(self, page):
        self.page = page

    def press(self, name, role="button"):
        self.page.get_by_role(role, name=name, exact=True).click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def spot(self, name, x=30, y=14):
        box = self.page.evaluate(CORNER, name)
        return box["x"] + x, box["y"] + y

    def click(self, name):
        self.page.mouse.click(*self.spot(name))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=4)
        self.page.mouse.up()

    def sees(self, text, within="body"):
        self.page.locator(within).get_by_text(text).first.wait_for(timeout=PATIENCE)

    def lit(self):
        return set(self.page.locator("#diagram .active").evaluate_all("all => all.map(each => each.ariaLabel)"))

    def open(self, text, name="mine.yaml", encoding="utf-8"):
        self.field("Design file").set_input_files(
            {"name": name, "mimeType": "text/yaml", "buffer": text.encode(encoding)}
        )

    def save(self):
        with self.page.expect_download() as download:
            self.press("Save")
        return Path(download.value.path()).read_bytes().decode()

    def shoot(self, name):
        if folder := os.environ.get("EDITOR_SHOTS"):
            self.page.screenshot(path=Path(folder) / f"{name}.png")


@pytest.fixture
def user(browser, site):
    with open_page(f"{site.url}/editor", (1440, 900), browser=browser) as (page, watch):
        page.get_by_label("API key").fill(site.key)
        yield User(page)
        assert [error for error in watch.errors if "status of 422" not in error] == []
        assert all(address.startswith((site.url, "blob:", "data:")) for address in watch.requests)


def test_draw_verify_save_and_reload(user):
    page = user.page
    user.shoot("empty")
    for x, name, invariant, flow in (
        (200, "filling", "x <= 10", "x' in [1, 2]"),
        (620, "draining", "x >= 0", "x' = -3"),
    ):
        page.mouse.dblclick(*user.spot("automaton Agent1", x, 150))
        for label, text in (("Name", name), ("Invariant", invariant), ("Flow", flow)):
            user.field(label).fill(text)
    user.field("Flow").fill("")
    user.field("Flow").press_sequentially("x' = -x")
    user.sees("affine dynamics", "#panel")
    assert user.field("Flow").evaluate("field => field === document.activeElement")
    user.shoot("mistake")
    user.field("Flow").fill("x' = -3")
    for source, target, guard in (("filling", "draining", "x >= 9"), ("draining", "filling", "x = 0")):
        user.press("Connect")
        user.click(f"location {source}")
        user.click(f"location {target}")
        user.field("Guard").fill(guard)

    user.press("Questions", "tab")
    user.field("Location").select_option("draining")
    user.press("Add a condition")
    user.field("Subject").last.select_option("x")
    user.field("Relation").last.select_option("<")
    user.field("Value").fill("1/3")
    user.press("Add question")
    user.shoot("question")
    user.press("Verify")
    user.sees("question1: violated")
    assert user.lit() == {"location draining"}
    user.press("Previous")
    assert user.lit() == {"location draining", "edge from filling to draining"}
    user.shoot("counterexample")

    text = user.save()
    design = yaml.safe_load(text)
    assert design["properties"] == {"question1": "never Agent1 in draining and x < 1/3"}
    assert design["automata"]["Agent1"]["edges"][0] == {"from": "filling", "to": "draining", "guard": "x >= 9"}
    assert voirdire.verify({"a.yaml": text}).verdict == "violated"
    drawn = user.spot("location draining")
    page.reload()
    assert user.save() == text
    user.press("New")
    user.open(text)
    user.sees("Opened mine.yaml")
    assert user.spot("location draining") == drawn
    assert user.save() == text


def test_nest_rename_delete_and_undo(user):
    original = shipped("water-level")
    user.open(original)
    user.sees("Opened")
    user.shoot("water")
    user.drag(user.spot("location switching_off"), user.spot("location on", 50, 30))
    user.field("Name").fill("")
    user.field("Name").press_sequentially("offing")
    user.click("location off")
    user.press("Add a concurrent automaton inside")
    user.press("Add location")
    user.shoot("nested")
    assert user.spot("location switching_on")[1] > user.page.evaluate(CORNER, "location on")["bottom"]
    text = user.save()
    pump = yaml.load(text, yaml.BaseLoader)["automata"]["Pump"]
    assert list(pump["locations"]["on"]["locations"]) == ["offing"]
    assert list(pump["locations"]["off"]["automata"]["Agent1"]["locations"]) == ["location1"]
    assert [edge["to"] for edge in pump["edges"]] == ["offing", "off", "switching_on", "on"]
    assert "# the water level" in text
    user.click("location on")
    user.page.keyboard.press("Delete")
    assert len(yaml.safe_load(user.save())["automata"]["Pump"]["edges"]) == 1
    for _ in range(5):
        user.press("Undo")
    assert user.save() == original


def test_the_rescue_fails_when_its_limit_is_lowered(user):
    original = shipped("rescue")
    user.open(original, encoding="utf-16")
    user.sees("Opened")
    user.press("Variables", "tab")
    user.field("Value of limit").fill("13")
    user.shoot("variables")
    assert user.save() == original.replace("limit: 15", "limit: 13")
    user.press("Verify")
    user.sees("the-fire-stays-under-control: violated")
    assert {"location outofcontrol", "edge from mission to idle", "location listen"} <= user.lit()
    user.press("Fit")
    user.shoot("rescue")
    user.press("Variables", "tab")
    user.field("Name of variable").first.fill("clock")
    assert user.lit() == set()
    assert user.save() == original.replace("limit: 15", "limit: 13").replace("burning_for", "clock")


def test_a_bad_file_is_refused_and_text_stays_text(user):
    user.open(shipped("water-level").replace("y <= 10", "'<img src=x onerror=alert(1)>'"))
    user.sees("cannot stand here", "#problems")
    user.open("automata:\n  A: [\n", "broken.yaml")
    user.sees("broken.yaml:3:1")
    user.sees("<img src=x", "#diagram")


def test_the_routes_need_a_key_and_refuse_what_is_no_design(site):
    for route in ("read", "write"):
        assert httpx.post(f"{site.url}/v1/editor/{route}", json={}, trust_env=False).status_code == 401
    with site.client() as client:
        assert client.post("/v1/editor/read", files={"file": ("a.yaml", b"- 1")}).status_code == 422
        reply = client.post("/v1/editor/write", json={"design": {"automata": {"A": {"locations": 3}}}})
        assert [fault["keys"] for fault in reply.json()["faults"]] == [["automata", "A", "locations"]]
        assert client.get("/editor/router.py").status_code == 404
