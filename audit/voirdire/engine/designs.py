"""The `verify` norm: a design's properties become findings of the policy's record."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from voirdire.errors import Diagnostic, InputError
from voirdire.formal import Design, describe_sources, load_design, nothing_to_check
from voirdire.policy import Norm, Policy
from voirdire.policy.schema import Verify
from voirdire.record import DesignSource, Finding, Play

if TYPE_CHECKING:
    from voirdire.formal.ispl.collective import Collective


@dataclass(frozen=True, slots=True)
class OpenDesign:
    design: Design
    collective: "Collective | None" = None
    """What is verified instead, if the norm adds to an ISPL design."""

    @property
    def warnings(self) -> list[Diagnostic]:
        return list((self.collective or self.design).warnings)


def open_design(norm: Norm[Any], policy: Policy) -> OpenDesign:
    spec: Verify = norm.spec
    design = load_design({name: policy.files[name] for name in spec.verify})
    additions = {"plays": spec.plays is not None, "control": bool(spec.control), "fairness": not spec.fairness}
    if (key := next((key for key, given in additions.items() if given), None)) is None:
        return OpenDesign(design)
    from voirdire.formal.ispl import IsplDesign
    from voirdire.formal.ispl.collective import Collective

    if not isinstance(design, IsplDesign):
        raise InputError(norm.locate(key).error("invalid-value", f"`{key}` goes only with an .ispl design"))
    return OpenDesign(design, Collective(design, spec, norm.locate))


def verify_norm(norm: Norm[Verify], opened: OpenDesign, play: Play | None = None) -> list[Finding]:
    spec = norm.spec
    if spec.plays != (play and play.agent):
        raise InputError(norm.place.error("mismatch", f"the saved answers are not those that `{norm.name}` asks for"))
    if opened.collective is None:
        findings = opened.design.verify(spec.properties, seconds=spec.timeout)
    else:
        findings = opened.collective.verify(play)
    return [
        finding.model_copy(
            update={
                "norm": f"{norm.name}: {finding.norm}",
                "description": finding.description or spec.description,
                "source": spec.source,
                "line": norm.place.line,
            }
        )
        for finding in findings or [nothing_to_check()]
    ]


def design_source(norm: Norm[Verify], policy: Policy, play: Play | None = None) -> DesignSource:
    sources = {name: policy.files[name] for name in norm.spec.verify}
    source = describe_sources(sources, norm.spec.properties, seconds=norm.spec.timeout, norm=norm.name)
    return source.model_copy(update={"play": play})
