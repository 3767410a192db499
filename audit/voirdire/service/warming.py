"""Loaded once by the process that children are forked from, so that no child waits for these imports."""

import gc
from importlib import import_module

for _module in (
    "pyarrow.csv",
    "scipy.stats",
    "voirdire.api.auditing",
    "voirdire.api.dialogues",
    "voirdire.api.reviewing",
    "voirdire.api.verifying",
    "voirdire.archive.transcripts",
    "voirdire.engine.breaches",
    "voirdire.formal.hybrid",
    "voirdire.reports.page",
):
    import_module(_module)

# A collection in a child would otherwise touch, and so copy, every page.
gc.freeze()
