"""What many tests share."""

import json
import os
import subprocess
import sys

import pandas as pd

import voirdire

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
    """Run the command line as a user would."""
    command = [sys.executable, "-m", "voirdire", *map(str, arguments)]
    environment = {**os.environ, "VOIRDIRE_DEBUG": "", **(env or {})}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", check=False)
    assert "Traceback" not in done.stderr
    return done


def write_policy(path, norm, **sections):
    path.write_text(json.dumps(policy(norm, **sections), indent=1), encoding="utf-8")
    return path
