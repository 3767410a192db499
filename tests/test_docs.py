import re
import shlex

import pytest

from tests.conftest import ROOT
from tests.support import run
from voirdire import limits

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "dialogues" / "README.md"]


def test_the_limits_page_lists_every_limit_and_no_other():
    listed = re.findall(r"(?m)^\| ([\d,]+) \| (.*) \|$", (ROOT / "docs" / "limits.md").read_text(encoding="utf-8"))
    stated = [(f"{limit.most:,}", limit.what) for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert sorted(listed) == sorted(stated)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"(?s)(`+).*?\1", "", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readmes_audit_prints_what_the_readme_shows():
    shown = re.search(
        r"```console\n\$ voirdire (.*?)\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL
    )
    printed = " ".join(run(*shlex.split(shown[1]), cwd=ROOT / "policies" / "counterfactual-lending").stdout.split())
    for part in shown[2].split("..."):
        assert " ".join(part.split()) in printed
