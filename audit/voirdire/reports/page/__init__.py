"""The HTML report: one file, with no script and nothing to fetch."""

from voirdire.reports.page.document import as_html, as_notebook_html

__all__ = ["as_html", "as_notebook_html"]
