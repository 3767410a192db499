"""Write a framework as i23, apx, tgf or DOT.

Arguments are written by number, from 1. A name is only ever a comment or a label, so it cannot add an attack.
"""

from collections.abc import Callable, Iterator

import numpy as np

from voirdire.argumentation.framework import Framework
from voirdire.wording import visible

# The opening, an argument, an argument with its name, what precedes the attacks, an attack, and the close.
_LAYOUTS = {
    "i23": ("p af {size}\n", "", "# {0} {1}\n", "", "%d %d\n", ""),
    "apx": ("% {size} arguments\n", "arg(a{0}).\n", "% a{0} {1}\narg(a{0}).\n", "", "att(a%d,a%d).\n", ""),
    "tgf": ("", "{0}\n", "{0} {1}\n", "#\n", "%d %d\n", ""),
    "dot": ("digraph attacks {{\n", "  {0};\n", '  {0} [label="{1}"];\n', "", "  %d -> %d;\n", "}\n"),
}
# Graphviz reads backslash escapes and HTML entities in a label.
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_LINES_AT_ONCE = 65_536


def write_framework(framework: Framework, format: str, name: Callable[[int], str] | None = None) -> Iterator[str]:
    """Yield the file's text in pieces."""
    opening, bare, named, divider, attack, close = _LAYOUTS[format]

    def declare(argument: int) -> str:
        if name is None:
            return bare.format(argument + 1)
        text = visible(name(argument))
        return named.format(argument + 1, text.translate(_DOT_ESCAPES) if format == "dot" else text)

    yield opening.format(size=framework.size)
    for start in range(0, framework.size, _LINES_AT_ONCE):
        yield "".join(map(declare, range(start, min(start + _LINES_AT_ONCE, framework.size))))
    yield divider
    for start in range(0, len(framework.attackers), _LINES_AT_ONCE):
        run = slice(start, start + _LINES_AT_ONCE)
        ends = np.column_stack([framework.attackers[run], framework.targets[run]]) + 1
        yield attack * len(ends) % tuple(ends.ravel().tolist())
    yield close
