"""Adapters that put any model behind one interface."""

from voirdire.suspects.connection import Connection
from voirdire.suspects.journal import Journal
from voirdire.suspects.modules import load_object
from voirdire.suspects.protocol import Suspect
from voirdire.suspects.specs import load_suspect

__all__ = ["Connection", "Journal", "Suspect", "load_object", "load_suspect"]
