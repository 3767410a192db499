"""Two ways to run the command line, with one kind of result."""

import gc
import io
import os
import subprocess
import sys
from contextlib import ExitStack, chdir, contextmanager
from tempfile import TemporaryFile
from unittest.mock import patch

from voirdire.cli import main

QUIET = {"VOIRDIRE_DEBUG": ""}


def in_subprocess(arguments, cwd, env):
    command, environment = [sys.executable, "-m", "voirdire", *arguments], {**os.environ, **QUIET, **env}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", check=False)


def in_process(arguments, cwd):
    """Call the entry point, and then undo what a command leaves for the end of its process to undo."""
    with ExitStack() as stack:
        stack.enter_context(chdir(cwd or "."))
        stack.enter_context(patch.dict(os.environ, QUIET))
        stack.enter_context(patch.multiple(sys, argv=["voirdire", *arguments], path=[*sys.path], stdin=io.StringIO()))
        stack.callback(_forget_modules, set(sys.modules), set(sys.path))
        stack.callback(gc.set_threshold, *gc.get_threshold())
        stack.enter_context(patch.object(gc, "freeze"))
        files = [stack.enter_context(TemporaryFile("w+", encoding="utf-8")) for _ in range(2)]
        with _diverted("stdout", 1, files[0]), _diverted("stderr", 2, files[1]):
            try:
                main()
                status = 0
            except SystemExit as end:
                status = end.code or 0
        for file in files:
            file.seek(0)
        return subprocess.CompletedProcess(arguments, status, *(file.read() for file in files))


@contextmanager
def _diverted(name, descriptor, file):
    """Divert the descriptor and not only the stream, to see what a model or a compiled library writes to it."""
    kept = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        with open(descriptor, "w", encoding="utf-8", closefd=False) as stream, patch.object(sys, name, stream):
            yield
    finally:
        os.dup2(kept, descriptor)
        os.close(kept)


def _forget_modules(modules, path):
    """Drop what came from the folders that the command searched for a model, since the next test has its own."""
    folders = tuple(set(sys.path) - path)
    for name in set(sys.modules) - modules:
        file = getattr(sys.modules[name], "__file__", None) or ""
        if file.startswith(folders) and not file.startswith(tuple(filter(None, path))):
            del sys.modules[name]
