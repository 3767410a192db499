"""The owner's pleas against findings, the investigator's rebuttals, and what stands. The model is never asked here."""

from voirdire.defence.file import json_schema, read_defence
from voirdire.defence.hearing import Hearing
from voirdire.defence.pleas import check_columns, read_pleas

__all__ = ["Hearing", "check_columns", "json_schema", "read_defence", "read_pleas"]
