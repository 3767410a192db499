"""From a workbook to a verdict with no YAML, and on to the next quarter's."""

import pandas as pd

import voirdire
from tests.service.page.visitor import MARKUP
from tests.service.test_workspace import workbook

REDACT = "Columns to keep out of the report"


def applicants(women):
    """Of 100 men 50 get an offer, and of 100 women so many. One woman's race is not known."""
    rows = [
        (f"Applicant-{sex}{n}", sex, ("W", "B")[n % 2], "Offer, signed" if n < offers else MARKUP, n)
        for sex, offers in (("F", women), ("M", 50))
        for n in range(100)
    ]
    frame = pd.DataFrame(rows, columns=["name", "Gender", "Race", "Result", MARKUP])
    frame.loc[99, "Race"] = "n/a"
    return frame


def test_a_quarters_audit_is_run_again_compared_and_plotted(visit, key, client):
    cover = pd.DataFrame({"Hiring": ["For the board"]})
    me = visit(key=key)
    me.at("New audit")
    me.look("blank")
    me.tick("Four-fifths rule")
    me.sees("It cannot show:")
    me.upload("Upload a table", "first.xlsx", workbook(Cover=cover, Spring=applicants(48), Notes=cover))
    me.sees("Still to choose: The sheet.")
    me.tick("Spring")
    me.sees("200 rows and 5 columns.")
    assert me.checked() == "Still to choose: Where the answers come from, The groups to compare."
    me.choose("Where the answers come from", "Result")
    me.press("Run the audit")
    me.sees("Still to choose: The good answer, The groups to compare.")
    me.tick("Offer, signed", "The good answer")
    me.tick("Gender", "The groups to compare")
    me.tick("name", REDACT)
    me.unfold("Facts for the report")
    me.type("Source of the data", "The spring file")
    me.type("Name of this audit", "Spring")
    me.page.reload()
    me.sees("An answer counts as selected when the answer is “Offer, signed”.")
    me.press("Run the audit")
    me.sees("First confirm each guess")
    assert "n/a" in me.checked()
    me.look("guess")
    me.press("That is right")
    me.sees("No mistakes found.")
    first = client.audit(me.run())
    assert (first["name"], first["verdict"], first["record"]["warnings"]) == ("Spring", "upheld", [])
    me.look("first")

    me.press("Run again")
    me.upload("Upload a table", "second.xlsx", workbook(Spring=applicants(48), Summer=applicants(25)))
    me.sees("Still to choose: The sheet.")
    me.tick("Summer")
    me.sees("Source of the data: The spring file")
    me.type("Source of the data", "The summer file")
    me.type("Name of this audit", "Summer")
    assert me.checked() == "No mistakes found."
    me.look("again")
    second = client.audit(me.run())
    assert (second["verdict"], second["record"]["redacted"]) == ("violated", ["name"])
    assert second["record"]["policy"]["about"]["data_source"] == "The summer file"
    me.press("Download")
    zipped = me.download("All the evidence")
    assert voirdire.replay(zipped).exit_status == 0
    assert "Applicant-" not in voirdire.load_record(zipped).render("html")

    me.press("More")
    me.follow("Its policy over time")
    me.page.locator(".chart .bound").wait_for(state="attached")
    assert me.page.locator(".chart .point title").all_text_contents() == ["0.960", "0.500", "1.00", "1.00"]
    me.look("trend")
    me.follow("Compare the last two")
    me.sees("1 norm has a regression.")
    row = me.page.get_by_role("row", name="rate for Gender = F")
    assert row.locator("b, .badge").all_inner_texts() == ["48.0%", "25.0%", "worse"]
    me.look("comparison")


def test_local_law_144_asks_what_each_label_means_and_gives_a_summary(visit, key, client):
    me = visit(key=key)
    me.tick("NYC Local Law 144")
    me.upload("Upload a table", "scores.csv", applicants(25).to_csv(index=False).encode())
    me.choose("Where the answers come from", "<img")
    me.choose("The good answer", "A score above the median")
    me.choose("Sex", "Gender")
    me.choose("Race", "Race")
    me.sees("What “n/a” means")
    for label, category in {"F (": "Female", "M (": "Male", "W (": "White", "B (": "Black", "n/a (": "Unknown"}.items():
        me.choose(label, category)
    me.type("Auditor", MARKUP)
    me.type("Distribution date", "2026-03-31")
    assert me.checked() == "No mistakes found."
    me.sees("In Gender, “M” means Male and “F” means Female.")
    me.look("labels")
    audit = client.audit(me.run())
    assert (audit["passed"], me.page.locator(".title .badge").inner_text()) == (False, "no pass mark")
    groups = {tuple(each["group"].values()): each["size"] for each in audit["record"]["findings"][0]["groups"]}
    assert (len(groups), groups["Male",], groups["Female", "White"], groups["Asian",]) == (2 + 7 + 14, 100, 50, 0)
    me.press("Download")
    summary = me.download("The summary to publish").read_text()
    assert ("2026-03-31" in summary or "31 March 2026" in summary, "<img" in summary) == (True, False)
    me.look("figures")


def test_a_few_numbers_are_ticked_a_cut_is_changed_and_a_lost_column_is_noticed(visit, key, client):
    rows = pd.DataFrame({"name": [f"P{n}" for n in range(300)], "age": [20 + n % 50 for n in range(300)]})
    rows["grade"] = [1 + n % 3 if age < 55 else 3 for n, age in enumerate(rows.age)]
    me = visit(key=key)
    me.tick("Four-fifths rule")
    me.upload("Upload a table", "grades.csv", rows.to_csv(index=False).encode())
    me.choose("Where the answers come from", "grade")
    me.tick("1", "The good answer")
    me.tick("age", "The groups to compare")
    me.type("The figure", "55")
    # Another choice has the policy checked again, which must take neither the figure nor the focus.
    me.tick("name", REDACT)
    (figure := me.page.get_by_role("spinbutton", name="The figure")).focus()
    me.checked()
    assert figure.evaluate("field => [field.value, field === document.activeElement]") == ["55", True]
    me.press("That is right")
    me.sees("No mistakes found.")
    assert client.audit(me.run())["verdict"] == "violated"
    me.report.locator("header").get_by_text("older_age means that its age is at least 55").wait_for()
    me.press("Run again")
    me.upload("Upload a table", "next.csv", rows.rename(columns={"name": "person"}).to_csv(index=False).encode())
    me.sees(f"Still to choose: {REDACT}.")


def test_no_test_is_left_out_until_that_is_chosen(visit, key):
    me = visit(key=key)
    me.tick("Digital Services Act, Article 27")
    me.upload("Upload a table", "users.csv", b"topic,order\na,new\nb,top\n")
    me.choose("Where the answers come from", "fair")
    selects = me.page.locator("#columns select")
    selects.first.wait_for()
    selects.first.select_option("topic")
    label = selects.last.evaluate("select => select.labels[0].textContent")
    me.sees(f"Still to choose: {label}.")
    me.choose(label, "The table has none")
    me.sees("Left out, and not tested: option-moves-the-list")
