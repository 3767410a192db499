"""The bodies of requests and replies."""

from typing import Annotated, Generic, Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field

from voirdire.errors import Diagnostic
from voirdire.record import AuditRecord, Move
from voirdire.record.findings import Verdict

Status = Literal["pending", "active", "success", "failure", "cancelled"]
STATUSES: tuple[Status, ...] = get_args(Status)

Item = TypeVar("Item")
Word = Annotated[str, Field(max_length=1_000)]
Whole = Annotated[int, Field(ge=0, lt=2**53)]


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int
    next: int | None = Field(description="The `offset` of the next page, or null after the last.")


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class _Tables(_Request):
    dataset: Word | None = None
    """The id of the table of inputs. A policy that only verifies designs needs none."""
    sheet: Word | None = None
    """The sheet to read, if that table is a workbook."""
    output_column: Word | None = None
    """Instead of a model, the column that holds its answers."""
    items: Word | None = None
    """The id of a dataset: a catalogue keyed by its first column."""
    list_by: Word | None = None
    """Gather a log with one row an item into one list for each value of this column."""
    rank_by: Word | None = None
    """The column that gives each item its place in such a list, the first place lowest."""


class AuditRequest(_Tables):
    policy: Word
    """The id of a policy."""
    model: Word | None = None
    """The name of a declared model, or the id of an uploaded one."""
    evidence: Word | None = None
    """The id of a dataset: inputs and answers from outside."""
    features: list[Word] | None = None
    """The columns to send to the model."""
    withhold: list[Word] = []
    """Columns that the model must not be sent."""
    label: list[Word] | None = None
    """The columns that name an input in reports."""
    redact: list[Word] = []
    """Columns to keep out of the report and the saved audit."""
    seed: Whole = 0
    budget: Whole | None = None
    """The most queries to make."""
    explain: bool = False
    """Whether to find the columns that carry each failing gap."""
    self_reflective: bool = False


class CheckRequest(_Tables):
    text: str
    """The policy, as YAML or JSON."""
    files: dict[Word, str] = {}
    """The text of each file that it names."""


class DraftRequest(_Request):
    dataset: Word
    sheet: Word | None = None
    output_column: Word | None = None
    pack: Word | None = None
    """The ready policy to fit, as `--from` names it."""
    favourable: Word | None = None
    across: list[Word] | None = None


class Checked(BaseModel):
    diagnostics: list[Diagnostic]


class Draft(BaseModel):
    text: str


class _Stored(BaseModel):
    id: str
    name: str
    created: str


class Policy(_Stored):
    norms: list[str]
    needs_data: bool
    files: list[str]
    warnings: list[Diagnostic]


class PolicyWithText(Policy):
    text: str
    attachments: dict[str, str]


class Dataset(_Stored):
    sha256: str
    rows: int | None = Field(description="Null where the table can be read only with a policy's `columns:`.")
    columns: list[str]
    notes: list[str]


class Model(BaseModel):
    id: str = Field(description="What to give as an audit's `model`.")
    name: str
    kind: Literal["declared", "demo", "uploaded"]
    description: str = ""
    features: list[str] | None = None


class Example(BaseModel):
    text: str = Field(description="The demo's policy.")
    dataset: str
    items: str
    model: str
    label: list[str]


class Progress(BaseModel):
    task: str
    done: int
    total: int = Field(description="0 where it is not known.")


class AuditSummary(_Stored):
    kind: Literal["audit", "verification"]
    model: str | None
    output_column: str | None
    appeal_of: str | None = Field(None, description="The id of the audit that this one is an appeal of.")
    status: Status
    progress: Progress
    runs: int = Field(description="How often a worker started it: more than once only after an interruption.")
    finished: str | None
    verdict: Verdict | None = None
    passed: bool | None = None
    diagnostics: list[Diagnostic] = Field(default=[], description="Why it failed.")


class Audit(AuditSummary):
    record: AuditRecord | None


class DialogueMove(Move):
    norm: str
    terms: list[str]


class Health(BaseModel):
    status: Literal["ready"]
