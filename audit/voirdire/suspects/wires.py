"""The requests and replies of KServe and Triton, MLflow and TF Serving."""

import json
import math
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from voirdire.errors import InputError, ModelError, Place
from voirdire.suspects.answers import read_answers
from voirdire.suspects.cells import plain_column
from voirdire.suspects.client import Client, Rejected
from voirdire.suspects.files import is_model_file
from voirdire.suspects.scores import SCORES, combine
from voirdire.suspects.tensors import Tensor, by_position, fill
from voirdire.wording import count, show

_INTEGERS = {f"{sign}INT{bits}": f"{sign}int{bits}".lower() for sign in ("", "U") for bits in (8, 16, 32, 64)}
_V2_TYPES = {"BOOL": "bool", "BYTES": "object", "FP16": "float16", "FP32": "float32", "FP64": "float64", **_INTEGERS}
_V2_NAMES = {dtype: name for name, dtype in _V2_TYPES.items()}
_TF_TYPES = {"BOOL": "bool", "STRING": "object", "HALF": "float16", "FLOAT": "float32", "DOUBLE": "float64"} | _INTEGERS
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError)


class Wire(Protocol):
    most_rows: int | None
    """The most rows that the server takes in one request, where `declared` found that out."""
    notes: list[str]

    async def declared(self, client: Client) -> list[Tensor]:
        """Return the inputs that the server's metadata lists, if it lists any."""

    def request(self, inputs: pd.DataFrame, tensors: Sequence[Tensor]) -> dict[str, Any]: ...

    async def ask(self, client: Client, request: dict[str, Any], rows: int) -> pa.Array: ...


def choose_wire(path: str, fields: Collection[str], place: Place) -> Wire:
    if re.search(r"/v2/models/.+/infer$", path):
        return V2(path, fields, place)
    if path.endswith("/invocations"):
        return MLflow(path, fields, place)
    if path.endswith(":predict"):
        return V1(path, fields, place)
    if path.endswith("/chat/completions"):
        hint = "write the URL and the prompt in a .yaml file, and give that: see docs/how-to/audit-a-language-model.md"
        raise InputError(place.error("no-model", "a chat endpoint needs a prompt", hint))
    if is_model_file(path):
        raise InputError(place.error("no-model", "a model file is never fetched", "download it, and give its path"))
    hint = "end it in /v2/models/NAME/infer (KServe, Triton), /invocations (MLflow) or /v1/models/NAME:predict"
    raise InputError(place.error("no-model", "the URL does not tell which kind of server this is", hint))


class _Format:
    def __init__(self, path: str, fields: Collection[str], place: Place) -> None:
        self._path, self._fields, self._place = path, fields, place
        self.most_rows: int | None = None
        self.notes: list[str] = []

    def _columns(self, inputs: pd.DataFrame) -> dict[str, list[Any]]:
        return {str(name): plain_column(cells, self._place) for name, cells in inputs.items()}

    def _unreadable(self, what: str) -> ModelError:
        return ModelError(self._place.error("model-answers", f"the reply {what}"))

    def _predictions(self, reply: Any, rows: int, *, tensors: bool) -> pa.Array:
        if isinstance(reply, dict) and "predictions" not in reply:
            raise self._unreadable("has no `predictions`")
        answers = read_answers(reply["predictions"] if isinstance(reply, dict) else reply, rows, self._place)
        if not pa.types.is_struct(answers.type):
            return _squeezed(answers, tensors)
        if not answers.type.num_fields:
            return pa.nulls(rows)
        named = {field.name: _squeezed(x, tensors) for field, x in zip(answers.type, answers.flatten(), strict=True)}
        return combine(named, self._fields, self._place)


class MLflow(_Format):
    async def declared(self, client: Client) -> list[Tensor]:
        return []

    def request(self, inputs: pd.DataFrame, tensors: Sequence[Tensor]) -> dict[str, Any]:
        columns = self._columns(inputs)
        return {"dataframe_split": {"columns": list(columns), "data": list(zip(*columns.values(), strict=True))}}

    async def ask(self, client: Client, request: dict[str, Any], rows: int) -> pa.Array:
        return self._predictions(await client.post(request), rows, tensors=False)


class V1(_Format):
    """TF Serving, and KServe's first protocol, which has the same URL and reads instances otherwise."""

    _kserve = False
    _named: bool | None = None
    """Whether KServe's model takes its columns by name, once it has answered."""

    async def declared(self, client: Client) -> list[Tensor]:
        reply = await client.describe(self._path.removesuffix(":predict") + "/metadata")
        try:
            inputs = reply["metadata"]["signature_def"]["signature_def"]["serving_default"]["inputs"]
            return [
                Tensor(
                    name,
                    _TF_TYPES[given["dtype"].removeprefix("DT_")],
                    tuple(int(axis["size"]) for axis in given["tensor_shape"]["dim"]) or (-1,),
                )
                for name, given in sorted(inputs.items())
            ]
        except _MALFORMED:
            status = await client.describe(self._path.removesuffix(":predict"))
            self._kserve = isinstance(status, dict) and "ready" in status
            return []

    def request(self, inputs: pd.DataFrame, tensors: Sequence[Tensor]) -> dict[str, Any]:
        if self._kserve:
            return self._columns(inputs)
        if tensors:
            columns = {name: values.tolist() for name, values in fill(tensors, inputs, self._place).items()}
        else:
            columns = self._columns(inputs)
            for name in inputs.select_dtypes("floating"):
                columns[str(name)] = [math.nan if cell is None else cell for cell in columns[str(name)]]
        if len(tensors) == 1:
            return {"instances": columns[tensors[0].name]}
        return {"instances": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]}

    async def ask(self, client: Client, request: dict[str, Any], rows: int) -> pa.Array:
        if not self._kserve:
            return self._predictions(await client.post(request), rows, tensors=True)
        if self._named is not None:
            return await self._ask_kserve(client, request, rows, self._named)
        # KServe makes one array of a list of rows, so a text among them would turn the numbers into text too.
        named = len(request) > 1 and any(isinstance(cell, str) for cells in request.values() for cell in cells)
        try:
            return await self._ask_kserve(client, request, rows, named, patient=False)
        except Rejected:
            with suppress(Rejected):
                return await self._ask_kserve(client, request, rows, not named, patient=False)
        return await self._ask_kserve(client, request, rows, named)

    async def _ask_kserve(
        self, client: Client, columns: dict[str, list[Any]], rows: int, named: bool, *, patient: bool = True
    ) -> pa.Array:
        instances: list[Any] = list(zip(*columns.values(), strict=True))
        if named:
            instances = [{name: [cell] for name, cell in zip(columns, row, strict=True)} for row in instances]
        elif len(columns) == 1 and any(isinstance(cell, str | list) for (cell,) in instances):
            instances = [cell for (cell,) in instances]
        answers = self._predictions(await client.post({"instances": instances}, patient=patient), rows, tensors=True)
        self._named = named
        if not named:
            self.notes[:] = by_position(columns)
        return answers


class V2(_Format):
    """The Open Inference Protocol of KServe, MLServer and Triton."""

    _name_outputs = _triton = _unbatched = False

    async def declared(self, client: Client) -> list[Tensor]:
        model = self._path.removesuffix("/infer")
        reply = await client.describe(model)
        try:
            tensors = [
                Tensor(str(given["name"]), _V2_TYPES[given["datatype"]], tuple(map(int, given["shape"])) or (-1,))
                for given in reply["inputs"]
            ]
        except _MALFORMED:
            return []
        # Triton always names a platform, and keeps its limit in an extension of the protocol.
        config = await client.describe(f"{model}/config") if reply.get("platform") else None
        if isinstance(config, dict) and isinstance(most := config.get("max_batch_size"), int):
            self._triton, self.most_rows = True, most if most > 0 else None
        # A lone vector of a fixed length is one row, with no axis for the batch.
        self._unbatched = len(tensors) == len(tensors[0].shape) == 1 and tensors[0].shape[0] > 1 if tensors else False
        return [replace(tensors[0], shape=(1, *tensors[0].shape))] if self._unbatched else tensors

    def request(self, inputs: pd.DataFrame, tensors: Sequence[Tensor]) -> dict[str, Any]:
        if tensors:
            heads = [
                _head(name, x.shape[self._unbatched :], _V2_NAMES[x.dtype.name], self._data(x.ravel()))
                for name, x in fill(tensors, inputs, self._place).items()
            ]
            if len(tensors) == 1 and (tensors[0].name not in inputs or tensors[0].width != 1):
                return {"inputs": heads}
        else:
            heads = [_column_head(name, cells, inputs[name].dtype) for name, cells in self._columns(inputs).items()]
        # MLServer and KServe then hand the model a DataFrame; other servers ignore the parameter.
        return {"parameters": {"content_type": "pd"}, "inputs": heads}

    async def ask(self, client: Client, request: dict[str, Any], rows: int) -> pa.Array:
        if not self._name_outputs:
            outputs = self._outputs(await client.post(request), rows)
            if list(outputs) != ["predict"] or SCORES.isdisjoint(self._fields):
                return combine(outputs, self._fields, self._place)
            # MLServer's scikit-learn runtime gives probabilities only when they are asked for by name.
            self._name_outputs = True
        reply = await client.post({**request, "outputs": [{"name": "predict"}, {"name": "predict_proba"}]})
        return combine(self._outputs(reply, rows), self._fields, self._place)

    def _data(self, values: NDArray[Any]) -> list[Any]:
        # Triton reads NaN and refuses null; the others parse strict JSON.
        return list(values.tolist()) if self._triton else plain_column(pd.Series(values), self._place)

    def _outputs(self, reply: Any, rows: int) -> dict[str, pa.Array]:
        try:
            listed = [(str(x["name"]), tuple(map(int, x["shape"])), x["data"]) for x in reply["outputs"]]
        except _MALFORMED:
            listed = []
        if not listed or len({name for name, _, _ in listed}) < len(listed):
            raise self._unreadable("has no `outputs`, each with its own name, a shape and data")
        outputs = {}
        for name, shape, data in listed:
            try:
                values = np.array(data, dtype=object).reshape(shape)
            except _MALFORMED:
                raise self._unreadable(f"has data for `{show(name)}` that does not fill its shape") from None
            if self._unbatched and shape[:1] != (1,):
                values = values[np.newaxis]
            elif shape[:1] != (rows,):
                raise self._unreadable(f"gives `{show(name)}` the shape {list(shape)} for {count(rows, 'row')}")
            outputs[name] = read_answers(values, rows, self._place)
        return outputs


def _head(name: str, shape: Sequence[int], datatype: str, data: list[Any], text: str = "str") -> dict[str, Any]:
    head = {"name": name, "shape": list(shape), "datatype": datatype, "data": data}
    return {**head, "parameters": {"content_type": text}} if datatype == "BYTES" else head


def _column_head(name: str, cells: list[Any], dtype: Any) -> dict[str, Any]:
    shape, kinds = (len(cells), 1), {type(cell) for cell in cells} - {type(None)}
    if isinstance(dtype, np.dtype) and dtype.kind in "biuf":
        return _head(name, shape, _V2_NAMES.get(dtype.name, "FP64"), cells)
    if kinds in ({bool}, {int}) and None not in cells:
        return _head(name, shape, "BOOL" if kinds == {bool} else "INT64", cells)
    # Only a floating type can hold a gap.
    if kinds <= {bool, int, float} and (kinds or dtype.kind in "biuf"):
        return _head(name, shape, "FP64", [int(cell) if isinstance(cell, bool) else cell for cell in cells])
    if kinds <= {str}:
        return _head(name, shape, "BYTES", cells)
    return _head(name, shape, "BYTES", [json.dumps(cell) for cell in cells], "pd_json")


def _squeezed(answers: pa.Array, tensor: bool) -> pa.Array:
    """Read a column vector as plain values. Outside a tensor, a list of one id may be a short recommendation."""
    if not pa.types.is_list(answers.type) or not (tensor or pa.types.is_floating(answers.type.value_type)):
        return answers
    single = pc.all(pc.equal(pc.list_value_length(answers), 1)).as_py()
    return pc.list_element(answers, 0) if single else answers
