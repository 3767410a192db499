"""Put a model's label, scores and other outputs into one answer a row."""

import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from voirdire.errors import InputError, ModelError, Place

SCORES = frozenset({"probability", "probabilities", "score"})

# What skl2onnx, MLServer, MLflow and TensorFlow call these outputs, the surest first.
LABELS = ("output", "label", "output_label", "predict", "prediction", "predictions", "class", "class_ids", "classes")
PROBABILITIES = ("probabilities", "output_probability", "predict_proba", "probability")
_CLASSES = ("all_classes", "class_labels")
_ROUNDING = 1e-4


def combine(
    outputs: Mapping[str, pa.Array], fields: Collection[str], place: Place, classes: Sequence[object] = ()
) -> pa.Array:
    """Return the label alone if the policy reads no field, else records with the label as `output`."""
    record = dict(outputs)
    chances = next((name for name in PROBABILITIES if name in outputs), None)
    others = [name for name in outputs if name != chances and name not in _CLASSES] or list(outputs)
    label = next((name for name in LABELS if name in outputs), others[0] if len(others) == 1 else None)
    if chances is not None:
        wanted = {field for field in fields if field == chances or field not in outputs}
        record |= score_fields(outputs[chances], classes or _classes_among(outputs), wanted, place)
    if label is not None:
        if record.keys().isdisjoint(fields):
            return outputs[label]
        record = {"output": outputs[label], **record}
    return pa.StructArray.from_arrays(list(record.values()), list(record))


def score_fields(
    chances: pa.Array, classes: Sequence[object], fields: Collection[str], place: Place
) -> dict[str, pa.Array]:
    """Return the score fields among `fields`. `classes` name the elements of each list of chances, if known."""
    found, named = {}, by_name(chances, classes)
    for field in sorted(SCORES.intersection(fields)):
        if field != "score" and are_margins(chances):
            raise no_probability(field, "the model gives margins, which are no probabilities", margins=True, at=place)
        if field != "probabilities":
            found[field] = positive(named, field, place)
        else:
            # A list stays one for a policy that reads it by position.
            found[field] = named if any(each.startswith("probabilities.") for each in fields) else chances
    return found


def no_probability(field: str, why: str, *, margins: bool, at: Place) -> InputError:
    hint = "`output.score` is its decision function" if margins else ""
    return InputError(at.error("no-score", f"the policy reads `output.{field}`, and {why}", hint))


def by_name(by_class: pa.Array, classes: Sequence[object]) -> pa.Array:
    """Turn lists with one element for each class into records."""
    if not pa.types.is_list(by_class.type) or not len(classes) or _sizes(by_class) != [len(classes)]:
        return by_class
    columns = [pc.list_element(by_class, index) for index in range(len(classes))]
    return pa.StructArray.from_arrays(columns, [str(name) for name in classes])


def are_margins(by_class: pa.Array) -> bool:
    """Some class always has a margin below zero, where there are two, and nearly always among more."""
    if pa.types.is_struct(by_class.type):
        return any(map(_has_negative, by_class.flatten()))
    return pa.types.is_list(by_class.type) and _has_negative(by_class.flatten())


def positive(by_class: pa.Array, field: str, place: Place) -> pa.Array:
    """Return the score of the second of two classes. Among more, none stands for the rest."""
    if pa.types.is_struct(by_class.type):
        if by_class.type.num_fields == 2:
            names = [each.name for each in by_class.type]
            return by_class.flatten()[names.index(second_class(names))]
        classes, key = by_class.type.num_fields, f'"{by_class.type[0].name}"' if by_class.type.num_fields else "0"
    elif pa.types.is_list(by_class.type):
        if len(sizes := _sizes(by_class)) > 1:
            raise ModelError(place.error("model-answers", "the model's rows of probabilities differ in length"))
        if sizes in ([], [2]):
            return pc.list_element(by_class, 1)
        classes, key = sizes[0], "0"
    else:
        return by_class
    message = f"`output.{field}` needs a model with two classes, and this one has {classes}"
    raise InputError(place.error("no-score", message, f"pick a class: output.probabilities[{key}]"))


def second_class(names: Sequence[str]) -> str:
    """In sorted order, since a server may list the likelier class first. Numbers are sorted as numbers."""
    with suppress(ValueError):
        if all(math.isfinite(float(name)) for name in names):
            return max(names, key=lambda name: (float(name), name))
    return max(names)


def _sizes(lists: pa.Array) -> list[int]:
    return list(pc.list_value_length(lists).drop_null().unique().to_pylist())


def _has_negative(values: pa.Array) -> bool:
    return pa.types.is_floating(values.type) and (pc.min(values).as_py() or 0) < -_ROUNDING


def _classes_among(outputs: Mapping[str, pa.Array]) -> Sequence[object]:
    """Return the classes that an output lists beside each row's probabilities, if they are the same in every row."""
    for name in (*_CLASSES, "classes"):
        if name in outputs and pa.types.is_list(outputs[name].type):
            first, *rest = outputs[name].to_pylist() or [None]
            if first and all(each == first for each in rest):
                return list(first)
    return ()
