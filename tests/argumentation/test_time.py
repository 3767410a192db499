"""The time limit and Ctrl-C, on questions that clingo would not answer for hours."""

import _thread
import os
import signal
import subprocess
import threading

import pytest

from tests.argumentation.graphs import as_sets, framework, pigeons
from voirdire.argumentation import OutOfTime, extensions, find_extension, reasoner


@pytest.fixture(params=["in place", "apart"])
def children(request, monkeypatch):
    """Run a test each way, and see that it leaves no process behind."""
    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *args, **more: started.append(start(*args, **more)) or started[-1])
    if request.param == "apart":
        monkeypatch.setattr(reasoner, "_GROUNDED_IN_PLACE", 0)
    yield
    assert len(started) == (request.param == "apart")
    assert all(child.returncode is not None for child in started)


def test_both_ways_list_the_same_extensions(children):
    found = as_sets(extensions(framework(4, [(0, 1), (1, 2), (2, 3), (3, 0)]), "preferred"))
    assert sorted(map(sorted, found)) == [[0, 2], [1, 3]]


def test_the_time_limit_stops_a_solve(children):
    with pytest.raises(OutOfTime):
        find_extension(framework(*pigeons(20)), "stable", seconds=0.3)


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_ctrl_c_stops_a_solve(children, request):
    # A shell starts a background job with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    graph = framework(*pigeons(20))
    threading.Timer(0.7, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        find_extension(graph, "stable", seconds=30)


def test_a_graph_that_is_slow_to_ground_is_ended_with_its_process(monkeypatch):
    monkeypatch.setattr("voirdire.argumentation.solver.solve", None)
    with pytest.raises(OutOfTime):
        find_extension(framework(*pigeons(60)), "stable", seconds=0.2)
