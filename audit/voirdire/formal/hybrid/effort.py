"""Share effort among methods that may never end.

Effort is counted in operations, never read from a clock, so the same design always gets the same proof or run.
"""

from collections.abc import Generator, Iterator, Sequence
from typing import TypeVar

from voirdire.formal.deadlines import Deadline, Exhausted

T = TypeVar("T")
Task = Generator[float, None, T]
"""Work that pauses now and then to yield its cost, in nominal seconds. It gives up by raising `Exhausted`."""
_OPERATIONS_A_SECOND = 6e6
_BETWEEN_CHECKS = 50_000


class Meter:
    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self._spent = self._billed = self._checked = 0

    def spend(self, operations: int) -> None:
        self._spent += operations
        if self._spent > self._checked + _BETWEEN_CHECKS:
            self._checked = self._spent
            self.deadline.check()

    def bill(self) -> float:
        """Return the cost since the last bill."""
        self.spend(100)
        cost, self._billed = self._spent - self._billed, self._spent
        return cost / _OPERATIONS_A_SECOND


def within(task: Task[T], cost: float) -> T:
    """Return a task's result, unless it costs more than this."""
    try:
        while cost > 0:
            cost -= next(task)
    except StopIteration as end:
        result: T = end.value
        return result
    raise Exhausted("the effort set aside for it ran out")


def interleave(tasks: Sequence[Task[T]], shares: Sequence[float]) -> Iterator[float | tuple[int, T | Exhausted]]:
    """Always resume the task that has cost least for its share. Yield costs, and each task's position and end."""
    spent = dict.fromkeys(range(len(tasks)), 0.0)
    while spent:
        position = min(spent, key=spent.__getitem__)
        try:
            cost = next(tasks[position])
        except (StopIteration, Exhausted) as end:
            del spent[position]
            yield position, end.value if isinstance(end, StopIteration) else end
        else:
            spent[position] += cost / shares[position]
            yield cost


def race(*entrants: tuple[Task[T], float]) -> Task[T]:
    """Return the result of the first task to end, given each with its share. If all give up, so does the race."""
    causes = []
    for event in interleave([task for task, _ in entrants], [share for _, share in entrants]):
        if not isinstance(event, tuple):
            yield event
        elif isinstance(event[1], Exhausted):
            causes.append(str(event[1]))
        else:
            return event[1]
    raise Exhausted("; ".join(dict.fromkeys(filter(None, causes))))
