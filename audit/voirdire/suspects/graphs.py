"""What an ONNX graph tells of itself: the categories that it knows, its classes, and what its scores are."""

from collections.abc import Iterator
from typing import Any

from voirdire.suspects.categories import Vocabulary

_ENCODERS = {"OneHotEncoder": "cats_strings", "LabelEncoder": "keys_strings", "CategoryMapper": "cats_strings"}
_PASSING = ("Identity", "Cast", "Reshape", "ZipMap", "Squeeze", "Flatten", "Concat")


def graph_vocabularies(graph: Any) -> list[Vocabulary]:
    """Return the texts that the graph's encoders know, by the name of the input that reaches each."""
    # An input of several columns does not say which categories are whose.
    widths = {each.name: [axis.dim_value for axis in each.type.tensor_type.shape.dim[1:]] for each in graph.input}
    sources = {name: {name} for name, width in widths.items() if width in ([], [1])}
    known: dict[str, list[str]] = {}
    loose = []
    for node in graph.node:
        reaching = set[str]().union(*(sources.get(name, ()) for name in node.input))
        if node.op_type in _ENCODERS:
            texts = list(_values(node, _ENCODERS[node.op_type]))
            loose += [Vocabulary(None, texts, sure=False)] if texts and not reaching else []
            for name in reaching if texts else ():
                known.setdefault(name, []).extend(texts)
        elif node.op_type != "StringNormalizer":
            sources |= dict.fromkeys(node.output, reaching)
    return [*(Vocabulary(name, texts) for name, texts in known.items()), *loose]


def graph_classes(graph: Any, label: str) -> list[Any]:
    """Return the classes from which the output `label` is drawn, in the order of their scores."""
    if (node := _maker(graph, label, _PASSING)) is None:
        return []
    if node.op_type == "ArrayFeatureExtractor":
        from onnx import numpy_helper

        tables = [numpy_helper.to_array(each) for each in graph.initializer if each.name == node.input[0]]
        return list(tables[0].ravel().tolist()) if tables else []
    return list(_values(node, "classlabels_strings", "classlabels_ints", "classlabels_int64s"))


def gives_margins(graph: Any, output: str) -> bool:
    """Whether an output is a classifier's decision function, whatever it is called."""
    if (node := _maker(graph, output, (*_PASSING, "ArrayFeatureExtractor", "Slice"))) is None:
        return False
    transformed = any(each.name == "post_transform" and each.s != b"NONE" for each in node.attribute)
    calibrated = any(each.name == "prob_a" and each.floats for each in node.attribute)
    return node.op_type in ("LinearClassifier", "SVMClassifier") and not (transformed or calibrated)


def _maker(graph: Any, name: str, passing: tuple[str, ...]) -> Any:
    """Return the node that computes a value, looking through those that only pass it on."""
    makers = {output: node for node in graph.node for output in node.output}
    # Each is looked through once, since a stranger's graph may hold a cycle.
    while (node := makers.pop(name, None)) is not None and node.op_type in passing and node.input:
        if node.op_type == "Concat" and len(node.input) > 1:
            break
        name = node.input[0]
    return node


def _values(node: Any, *names: str) -> Iterator[Any]:
    for each in node.attribute:
        if each.name in names:
            yield from (*(text.decode(errors="replace") for text in each.strings), *each.ints)
