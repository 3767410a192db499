"""Render a record. Nothing here decides anything."""

from voirdire.reports.formats import FORMATS, render
from voirdire.reports.terminal import print_report

__all__ = ["FORMATS", "print_report", "render"]
