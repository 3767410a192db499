"""Ethical dilemmas, and the principles that judge their actions. `docs/reference/ethics.md` defines them."""

from voirdire.ethics.dilemma import Dilemma, Fact
from voirdire.ethics.explaining import Assessment, assess
from voirdire.ethics.principles import Standard, standard
from voirdire.ethics.reading import parse_dilemma

__all__ = ["Assessment", "Dilemma", "Fact", "Standard", "assess", "parse_dilemma", "standard"]
