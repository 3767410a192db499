from voirdire.record import Step, Trace
from voirdire.reports.traces import trace_lines


def test_a_long_trace_keeps_its_ends_and_its_loop():
    steps = [Step(text=f"Tick {number}.", time=f"{number}/2") for number in range(100)]
    assert trace_lines(Trace(kind="witness", summary="a clock.", steps=steps, loop=98), most=3) == [
        "Witness: a clock.",
        "  0. At time 0/2: Tick 0.",
        "  ... steps 1 to 97, which --format json lists",
        "  98. At time 98/2: Tick 98.",
        "  99. At time 99/2: Tick 99.",
        "  This is the state of step 98 again, and step 99 repeats for ever.",
    ]
