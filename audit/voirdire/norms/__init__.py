"""The kinds of norm, each in a module or folder of its own, and the one registry that lists them."""

import gc
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any
from weakref import WeakSet

import pyarrow as pa

from voirdire.dialogue.facts import Facts
from voirdire.dialogue.seams import Method
from voirdire.norms.kind import Kind
from voirdire.norms.verify import DesignNorm
from voirdire.policy import Norm, Policy, PolicyLike, loading
from voirdire.policy.schema import NormSpec, policy_file

__all__ = ["KINDS", "DesignNorm", "Kind", "json_schema", "load_policy", "open_norm", "parse_policy"]

_MANY_INPUTS = 1_000_000
_large_kinds: WeakSet[Kind[Any]] = WeakSet()

KINDS: dict[str, str | type[Kind[Any]]] = {
    "rule": "RuleKind",
    "consistent": "ConsistentKind",
    "invariant": "InvariantKind",
    "monotone": "MonotoneKind",
    "responsive": "ResponsiveKind",
    "parity": "ParityKind",
    "measure": "MeasureKind",
    "permissible": "PermissibleKind",
    "experiment": "ExperimentKind",
}
"""The kinds of norm about a table. `DesignNorm` stands for every kind of design.

A class that is given by its name is in the module of the kind's name, which is imported when a policy first uses it.
"""


def _kind(name: str) -> type[Kind[Any]]:
    listed = KINDS[name]
    return getattr(import_module(f"{__name__}.{name}"), listed) if isinstance(listed, str) else listed


class _Specs(Mapping[str, type[NormSpec]]):
    def __getitem__(self, name: str) -> type[NormSpec]:
        return DesignNorm.keys if name == DesignNorm.keys.kind else _kind(name).keys

    def __iter__(self) -> Iterator[str]:
        return iter([*KINDS, DesignNorm.keys.kind])

    def __len__(self) -> int:
        return len(KINDS) + 1


def load_policy(source: PolicyLike) -> Policy:
    """Load a policy from a YAML or JSON file, or from a mapping. Raises `InputError` with every mistake.

    The files that its norms name are read now: from beside the policy, or for a mapping from the current folder.
    """
    return loading.load(source, _Specs())


def parse_policy(text: str, path: str, files: Path | Mapping[str, str] | None = None) -> Policy:
    """Read a policy's text. `files` is the folder that its norms' files are in, or their texts by name."""
    return loading.parse(text, path, {} if files is None else files, _Specs())


def json_schema() -> dict[str, Any]:
    shape = policy_file(tuple(_Specs().values()))
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **shape.model_json_schema()}


def open_norm(norm: Norm[Any], facts: Facts, method: Method) -> Kind[Any]:
    large = method.features and facts.inputs.size > _MANY_INPUTS
    if large:
        # A round of asking may leave a kind behind whose parts refer to it, so that their arrays linger.
        if _large_kinds:
            gc.collect()
        pa.default_memory_pool().release_unused()
    kind = _kind(norm.spec.kind)(norm, facts, method)
    if large:
        _large_kinds.add(kind)
    return kind
