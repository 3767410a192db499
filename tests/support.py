"""What many tests share."""

import json
import os

import pandas as pd

import voirdire
from tests import commands

THOROUGH = bool(os.environ.get("VOIRDIRE_THOROUGH"))
DECISION = {"decision": {"approved": 'output == "yes"', "refused": "otherwise"}}


def policy(norm, **sections):
    """A policy with one norm, `n`, about a yes-or-no decision."""
    return {"version": 1, "descriptors": DECISION, **sections, "norms": {"n": norm}}


def finding(norm, data, model=None, sections=None, **options):
    """Audit by one norm. With no model, the answers are in the column `answer`."""
    source = {"model": model} if model is not None else {"output_column": "answer"}
    return voirdire.audit(policy(norm, **(sections or {})), pd.DataFrame(data), **source, **options).findings[0]


def yes_if(condition):
    return lambda frame: condition(frame).map({True: "yes", False: "no"})


def run(*arguments, cwd=None, env=None):
    """Run the command line as a user would.

    A process of its own costs a second of imports, so only a command that is given an `env` gets one, even an empty
    `env`. A thorough run gives one to every command, which shows up a module that is used and never imported.
    """
    arguments = [*map(str, arguments)]
    if env is None and not THOROUGH:
        done = commands.in_process(arguments, cwd)
    else:
        done = commands.in_subprocess(arguments, cwd, env or {})
    assert "Traceback" not in done.stderr
    return done


def seeds(count, start=0):
    """The seeds of a costly property test: all of them in a thorough run, and otherwise the first third."""
    return range(start, start + (count if THOROUGH else -(-count // 3)))


def write_policy(path, norm, **sections):
    path.write_text(json.dumps(policy(norm, **sections), indent=1), encoding="utf-8")
    return path
