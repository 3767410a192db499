"""The categories that a model was fitted on. It may ignore any other without a word."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd

Categories = dict[str, list[Any]]
"""By column."""

_Sources = Sequence[str | None]
"""For each column that a step gets, the column that was sent, if it arrives with the same values."""

_WRAPPED = ("best_estimator_", "estimator_", "estimator", "regressor_", "_preprocessor")
_GATHERED = ("estimators_", "calibrated_classifiers_")


def fitted_categories(model: object) -> Categories:
    """Return the categories of each column that reaches a scikit-learn encoder as it was sent."""
    names = getattr(model, "feature_names_in_", None)
    return {} if names is None else dict(_encoded(model, [str(name) for name in names]))


def graph_categories(graph: Any) -> Categories:
    """Return the texts that an ONNX graph's one-hot encoders know, by the inputs that may reach them."""
    # An input of several columns does not say which categories are whose.
    widths = {each.name: [axis.dim_value for axis in each.type.tensor_type.shape.dim[1:]] for each in graph.input}
    sources = {name: {name} for name, width in widths.items() if width in ([], [1])}
    known: Categories = {}
    for node in graph.node:
        reaching = set[str]().union(*(sources.get(name, ()) for name in node.input))
        if node.op_type == "OneHotEncoder":
            texts = [text for each in node.attribute if each.name == "cats_strings" for text in each.strings]
            for name in reaching if texts else ():
                known.setdefault(name, []).extend(cell for text in texts for cell in _written_as(text))
        elif node.op_type != "StringNormalizer":
            sources |= dict.fromkeys(node.output, reaching)
    return known


def _written_as(raw: bytes) -> Iterator[object]:
    """Yield the cells that reach a graph as this text."""
    yield (text := raw.decode(errors="replace"))
    for read in (int, float, {"True": True, "False": False}.__getitem__):
        with suppress(ValueError, KeyError):
            if str(value := read(text)) == text:
                yield value


def _encoded(step: Any, sources: _Sources) -> Iterator[tuple[str, list[Any]]]:
    if type(step).__module__.partition(".")[0] not in ("sklearn", "imblearn"):
        return
    if hasattr(step, "steps"):
        for _, each in step.steps:
            yield from _encoded(each, sources)
            sources = _passed_on(each, sources)
    elif hasattr(step, "transformers_"):
        for _, each, given in _branches(step, sources):
            yield from _encoded(each, given)
    elif len(known := getattr(step, "categories_", ())) == len(sources) > 0:
        yield from ((name, pd.Index(values).tolist()) for name, values in zip(sources, known, strict=True) if name)
    elif not hasattr(step, "estimators_features_"):  # Bagging shuffles the columns.
        parts = [getattr(step, name, None) for name in _WRAPPED]
        parts += [each for name in _GATHERED for each in getattr(step, name, ())]
        for each in (*parts, *(each for _, each in getattr(step, "transformer_list", ()))):
            yield from _encoded(each, sources)


def _branches(step: Any, sources: _Sources) -> Iterator[tuple[str, Any, _Sources]]:
    """Yield each part of a `ColumnTransformer`, with its name and its columns."""
    positions = getattr(step, "_transformer_to_input_indices", {})
    for name, each, _ in step.transformers_ if len(sources) == getattr(step, "n_features_in_", -1) else ():
        yield name, each, [sources[position] for position in positions.get(name, ())]


def _passed_on(step: Any, sources: _Sources) -> _Sources:
    kind = type(step).__name__
    if step is None or step == "passthrough" or (kind == "FunctionTransformer" and step.func is None):
        return sources
    if kind == "SimpleImputer" and len(sources) == getattr(step, "n_features_in_", -1):
        given = dict(
            zip(getattr(step, "feature_names_in_", [f"x{n}" for n in range(len(sources))]), sources, strict=True)
        )
        return [given.get(name) for name in step.get_feature_names_out()]
    passed: list[str | None] = []
    for name, each, given_to in _branches(step, sources) if hasattr(step, "transformers_") else ():
        width = (span := step.output_indices_[name]).stop - span.start
        kept = _passed_on(each, given_to)
        passed += kept if len(kept) == width else [None] * width
    return passed
