"""The `verify` norm: a design's properties become findings of the policy's record."""

from typing import Any

from voirdire.formal import Design, describe_sources, load_design, nothing_to_check
from voirdire.policy import Norm, Policy
from voirdire.policy.schema import Verify
from voirdire.record import DesignSource, Finding


def open_design(norm: Norm[Any], policy: Policy) -> Design:
    return load_design({name: policy.files[name] for name in norm.spec.verify})


def verify_norm(norm: Norm[Verify], design: Design) -> list[Finding]:
    spec = norm.spec
    return [
        finding.model_copy(
            update={
                "norm": f"{norm.name}: {finding.norm}",
                "description": finding.description or spec.description,
                "source": spec.source,
                "line": norm.place.line,
            }
        )
        for finding in design.verify(spec.properties, seconds=spec.timeout) or [nothing_to_check()]
    ]


def design_source(norm: Norm[Verify], policy: Policy) -> DesignSource:
    sources = {name: policy.files[name] for name in norm.spec.verify}
    return describe_sources(sources, norm.spec.properties, seconds=norm.spec.timeout, norm=norm.name)
