"""Evaluate conditions a column at a time, in Kleene's three-valued logic."""

from collections.abc import Mapping
from functools import partial, reduce
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from voirdire.errors import InputError, suggest
from voirdire.policy import aggregates, operators
from voirdire.policy import vectors as v
from voirdire.policy.catalogue import Catalogue
from voirdire.policy.conditions import ARITHMETIC, COMPARISONS, LITERALS, Expression
from voirdire.policy.vectors import Mismatch, Vector

Truth = NDArray[np.int8]
"""One of TRUE, UNKNOWN and FALSE a row. Conjunction is the minimum, and negation the change of sign."""

TRUE, UNKNOWN, FALSE = 1, 0, -1

Known = dict[tuple[Expression, bool], Vector]
"""What an evaluator has worked out."""


class Scope(Protocol):
    """What the names in a condition stand for."""

    @property
    def size(self) -> int: ...
    @property
    def items(self) -> Catalogue | None: ...
    def column(self, name: str, /) -> Vector: ...
    def answers(self) -> Vector: ...
    def median(self, of: Expression, /) -> Vector: ...


def bare_answer(answers: Vector) -> Vector:
    """Return what `output` alone means: of a record, the field of that name, or else its only field."""

    def pick(values: Vector) -> Vector:
        names = [field.name for field in values.type] if v.kind(values) == "record" else []
        if "output" in names:
            return pc.struct_field(values, ["output"])
        return pc.struct_field(values, [0]) if len(names) == 1 else values

    return v.per_value(pick, answers)


class Evaluator:
    def __init__(self, scope: Scope, terms: Mapping[str, Expression], known: Known | None = None) -> None:
        self._scope, self._terms = scope, terms
        self._known = {} if known is None else known

    def truth(self, condition: Expression) -> Truth:
        vector = self.value(condition)
        try:
            if v.kind(vector) == "list":
                raise Mismatch("this gives one value for each element of a list", "wrap it in any(), all() or mean()")
            return _truth(v.per_value(operators.boolean, vector))
        except Mismatch as mismatch:
            raise _located(mismatch, condition) from None

    def value(self, expression: Expression) -> Vector:
        return v.spread(self._value(expression, False), self._scope.size)

    def each(self, condition: Expression) -> Vector:
        """Return its value for each element of a list, as it is inside an aggregate."""
        return v.spread(self._value(condition, True), self._scope.size)

    def _value(self, expression: Expression, each: bool) -> Vector:
        """`each` holds inside an aggregate, where `in` and `missing` answer for each element of a list."""
        if (expression, each) in self._known:
            return self._known[expression, each]
        try:
            vector = self._compute(expression, each)
        except Mismatch as mismatch:
            raise _located(mismatch, expression) from None
        # Lists are large and cheap to make again; what is worked out from them is neither.
        if expression.operator in ("term", "distinct", "mean", "min", "max", "median", "any", "all"):
            self._known[expression, each] = vector
        return vector

    def _compute(self, expression: Expression, each: bool) -> Vector:
        operator, operands = expression.operator, expression.operands
        if operator in LITERALS:
            return pa.scalar(expression.value)
        if operator == "input":
            return self._scope.column(expression.value)
        if operator == "output":
            return bare_answer(self._scope.answers())
        if operator == "term":
            return self._value(self._terms[expression.value], False)
        if operator == "median":
            return self._scope.median(operands[0])
        if operator == "field":
            owner = self._scope.answers() if operands[0].operator == "output" else self._value(operands[0], each)
            return v.mapped(partial(self._field, expression.value), owner)
        if operator == "in" and operands[1].operator == "list" and (options := operands[1].literals()) is not None:
            scalars = [pa.scalar(option.value) for option in options]
            needles = self._value(operands[0], each)
            return (
                needles if v.kind(needles) == "unknown" else v.mapped(lambda x: aggregates.among(x, scalars), needles)
            )
        inside = each or operator in ("mean", "min", "max", "any", "all")
        values = [self._value(operand, inside) for operand in operands]
        kinds = {v.kind(value) for value in values}
        # A column with no value at all might be one of lists, so what is made from it has no type either.
        settles = operator == "list" or (operator in ("and", "or", "missing") and not each)
        if "unknown" in kinds and not settles and (operator == "in" or "list" not in kinds):
            return pa.nulls(self._scope.size)
        return self._apply(expression, values, each)

    def _apply(self, expression: Expression, values: list[Vector], each: bool) -> Vector:
        match operator := expression.operator:
            case "list":
                return aggregates.pack(self._scope.size, values)
            case "and" | "or":
                return reduce(partial(v.mapped, partial(operators.connect, operator)), values)
            case "not":
                return v.mapped(operators.negate, *values)
            case "abs":
                return v.mapped(operators.absolute, *values)
            case "lower":
                return v.mapped(operators.lower, *values)
            case "in":
                return v.per_value(partial(aggregates.contains, each=each), *values)
            case "missing":
                return _missing(v.spread(values[0], self._scope.size), each)
            case "len":
                return v.per_value(aggregates.length, *values)
            case "element":
                return v.per_value(partial(aggregates.element, expression.value), *values)
            case "distinct":
                return v.per_value(aggregates.distinct, *values)
            case "min" | "max" | "mean":
                return v.per_value(partial(aggregates.statistic, operator), *values)
            case "any" | "all":
                return v.per_value(partial(aggregates.quantify, operator), *values)
        if operator in COMPARISONS.values():
            if any(operand.operator == "list" for operand in expression.operands):
                raise Mismatch("a written list cannot be compared", "to look for a value in it, use `in`")
            return v.mapped(partial(operators.compare, operator), *values)
        assert operator in ARITHMETIC.values()
        return v.mapped(partial(operators.calculate, operator), *values)

    def _field(self, name: str, owner: Vector) -> Vector:
        if v.kind(owner) == "record":
            names = [field.name for field in owner.type]
            if name in names:
                return pc.struct_field(owner, [names.index(name)])
            if ("output" in names or len(names) == 1) and self._scope.items is not None:
                return v.mapped(partial(self._field, name), bare_answer(owner))
            raise Mismatch(f"there is no field `{name}`", suggest(name, names))
        if v.kind(owner) == "unknown":
            return owner
        if self._scope.items is not None:
            return self._scope.items.look_up(name, owner)
        hint = "if these are ids, give their catalogue with --items"
        raise Mismatch(f"{operators.describe_kind(owner)} has no field `{name}`", hint)


def _missing(vector: Vector, each: bool) -> Vector:
    if each and v.kind(vector) == "list":
        lists = v.plain(vector)
        lengths, values = v.elements(lists)
        return v.relist(lengths, pa.array(v.unknown(values)), v.unknown(lists))
    return pa.array(v.unknown(vector))


def _truth(vector: Vector) -> Truth:
    if v.is_coded(vector):
        return np.asarray(v.gather(_truth(vector.dictionary), vector, UNKNOWN))
    ones = vector.cast(pa.int8())
    return np.asarray(pc.subtract(pc.add(ones, ones), pa.scalar(1, pa.int8())).fill_null(UNKNOWN).to_numpy())


def _located(mismatch: Mismatch, expression: Expression) -> InputError:
    message, *hint = mismatch.args
    return InputError(expression.place.error("type", f"in `{expression.text}`, {message}", *hint))
