"""Put a model's label, scores and other outputs into one answer a row."""

import re
from collections.abc import Collection, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from voirdire.errors import InputError, ModelError, Place

SCORES = frozenset({"probability", "probabilities", "score"})

# What skl2onnx, MLServer, MLflow and TensorFlow call these outputs, the surest first.
_LABELS = ("output", "label", "output_label", "predict", "prediction", "predictions", "class", "class_ids", "classes")
_PROBABILITIES = ("probabilities", "output_probability", "predict_proba", "probability")


def combine(outputs: Mapping[str, pa.Array], fields: Collection[str], place: Place) -> pa.Array:
    """Return the label alone if the policy reads no field, else records with the label as `output`."""
    record = dict(outputs)
    chances = next((name for name in _PROBABILITIES if name in outputs), None)
    others = [name for name in outputs if name != chances] or list(outputs)
    label = next((name for name in _LABELS if name in outputs), others[0] if len(others) == 1 else None)
    if chances is not None:
        for field in sorted(SCORES.intersection(fields)):
            if field == "probabilities":
                record.setdefault(field, outputs[chances])
            elif field == chances or field not in outputs:
                record[field] = positive(outputs[chances], field, place)
    if label is not None:
        if record.keys().isdisjoint(fields):
            return outputs[label]
        record = {"output": outputs[label], **record}
    return pa.StructArray.from_arrays(list(record.values()), list(record))


def positive(by_class: pa.Array, field: str, place: Place) -> pa.Array:
    """Return the score of the second of two classes. Among more, none stands for the rest."""
    if pa.types.is_struct(by_class.type):
        if by_class.type.num_fields == 2:
            # In sorted order, since a server may list the likelier class first.
            names = [each.name for each in by_class.type]
            last = max(names, key=int) if all(re.fullmatch(r"-?[0-9]{1,18}", name) for name in names) else max(names)
            return by_class.flatten()[names.index(last)]
        classes, key = by_class.type.num_fields, f'"{by_class.type[0].name}"' if by_class.type.num_fields else "0"
    elif pa.types.is_list(by_class.type):
        sizes = pc.list_value_length(by_class).drop_null().unique().to_pylist()
        if len(sizes) > 1:
            raise ModelError(place.error("model-answers", "the model's rows of probabilities differ in length"))
        if sizes in ([], [2]):
            return pc.list_element(by_class, 1)
        classes, key = sizes[0], "0"
    else:
        return by_class
    message = f"`output.{field}` needs a model with two classes, and this one has {classes}"
    raise InputError(place.error("no-score", message, f"pick a class: output.probabilities[{key}]"))
