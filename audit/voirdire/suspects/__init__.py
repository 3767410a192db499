"""Adapters that put any model behind one interface."""

from voirdire.suspects.modules import load_object
from voirdire.suspects.protocol import Suspect
from voirdire.suspects.specs import load_suspect

__all__ = ["Suspect", "load_object", "load_suspect"]
