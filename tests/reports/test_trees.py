from tests.browser import NARROW, open_page
from voirdire.api.verifying import verify
from voirdire.record import TreeNode
from voirdire.reports.page.trees import branches

AGENT = """// Events
e
// Plans
e : ready <- f; goal(done, a || f, false).
f : true <- a.
// Actions
a : true <- <{ready}, {done}>
"""


def test_the_page_nests_each_node_under_its_parent(tmp_path):
    verify({"agent.can": AGENT}).save(tmp_path / "audit")
    with open_page((tmp_path / "audit" / "report.html").as_uri(), NARROW) as (page, watch):
        paths = page.eval_on_selector_all(
            ".tree .node",
            """nodes => nodes.map(node => {
                const path = [];
                for (let item = node.parentElement; item; item = item.parentElement.closest("li"))
                    path.unshift(item.querySelector(".node").textContent);
                return path.join(" ");
            })""",
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= NARROW[0]
    assert paths == [
        *("e", "e P1", "e P1 f", "e P1 f P2", "e P1 f P2 a"),
        *("e P1 goal", "e P1 goal parallel", "e P1 goal parallel a", "e P1 goal parallel f"),
    ]
    assert watch.errors == []


def test_a_tree_that_is_cut_short_or_damaged_closes_every_list():
    nodes = [TreeNode(kind="event", label="e", parent=parent) for parent in (None, 0, 1, 99, 3, 4)]
    assert [branch.closes for branch in branches(nodes, 5)] == [-1, -1, 2, -1, 1]
