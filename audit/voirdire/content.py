"""Find the folders that ship with the package."""

from pathlib import Path
from typing import Literal


def content_folder(name: Literal["policies", "recommenders"]) -> Path:
    """Return the wheel's copy, or the checkout's: an editable install cannot see force-included files."""
    package = Path(__file__).resolve().parent
    shipped = package / "_content" / name
    return shipped if shipped.is_dir() else package.parents[1] / name
