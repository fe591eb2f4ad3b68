"""Everything that a browser can ask for. Typed text arrives as text, and is read in the kernel.

A command names what it changes and carries only the change, so two people's edits both land.
"""

from typing import Annotated, Literal, TypeAlias

from pydantic import ConfigDict, Field

from rshap_widget.question.frozen import Frozen, UserInput
from rshap_widget.review.record import Anchor

Mode: TypeAlias = Literal[
    "range", "values", "same", "within", "at_least_own", "at_most_own", "hold", "expression"
]
MissingRows: TypeAlias = Literal["out", "in", "only"]
Axis: TypeAlias = Literal["action", "outcome"]
FunctionKind: TypeAlias = Literal["marginal", "conditional", "causal"]
DecisionKind: TypeAlias = Literal["none", "recourse", "audit", "stated", "preference"]


class Command(Frozen):
    model_config = ConfigDict(json_schema_serialization_defaults_required=False)


class AddCondition(Command):
    do: Literal["add_condition"]
    column: str | None


class WriteCondition(Command):
    do: Literal["write_condition"]
    text: str
    key: str | None = None


class ChangeCondition(Command):
    do: Literal["change_condition"]
    key: str
    mode: Mode | None = None
    low: str | None = None
    high: str | None = None
    brush: tuple[float | None, float | None] | None = None
    """The two ends of a drag, as shares of the histogram's width; ``None`` for one left alone."""
    low_strict: bool | None = None
    high_strict: bool | None = None
    width: str | None = None
    choose: int | None = None
    unchoose: int | None = None
    """Like ``choose``, the index of a level."""
    negated: bool | None = None
    gaps: MissingRows | None = None
    """Whether rows with a missing value are left out, let in, or the only ones."""


class RemoveCondition(Command):
    do: Literal["remove_condition"]
    key: str


class ChangeSampling(Command):
    do: Literal["change_sampling"]
    shuffle: bool | None = None
    uniform: bool | None = None
    cutoff: str | None = None
    """The cut-off of "just passing"; blank turns that off."""
    above: bool | None = None
    nearest: str | None = None


SubspaceEdit: TypeAlias = Annotated[
    AddCondition | WriteCondition | ChangeCondition | RemoveCondition | ChangeSampling,
    Field(discriminator="do"),
]


class PlaceFeatures(Command):
    do: Literal["place_features"]
    features: tuple[str, ...]
    where: Literal["beside", "last", "apart", "out"]
    """``last`` makes a component that all others cause, and ``apart`` one with no arrows."""
    beside: str | None = None


class SetArrow(Command):
    do: Literal["set_arrow"]
    cause: str
    effect: str
    present: bool


class SetConfounded(Command):
    do: Literal["set_confounded"]
    member: str
    confounded: bool


GraphEdit: TypeAlias = Annotated[
    PlaceFeatures | SetArrow | SetConfounded, Field(discriminator="do")
]


class ChooseDecision(Command):
    do: Literal["choose_decision"]
    kind: DecisionKind


class SetUtility(Command):
    do: Literal["set_utility"]
    action: str
    outcome: str
    text: str


class PasteUtilities(Command):
    do: Literal["paste_utilities"]
    action: str
    outcome: str
    text: str = Field(max_length=1_000_000)


class EditLabel(Command):
    """Add an action or outcome (no ``old``), remove one (no ``new``), or rename one."""

    do: Literal["edit_label"]
    axis: Axis
    old: str | None = None
    new: str | None = None


class SetChange(Command):
    do: Literal["set_change"]
    action: str
    feature: str
    how: Literal["any", "up", "down", "set", "remove"] | None = None
    amount: str | None = None
    """The cap, or the value to set."""


class SetAudit(Command):
    do: Literal["set_audit"]
    feature: str | None = None
    group: str | None = None
    versus: str | None = None
    materiality: str | None = None


class SetProbability(Command):
    do: Literal["set_probability"]
    candidate: str
    action: str | None
    outcome: str
    text: str


class Prefer(Command):
    do: Literal["prefer"]
    candidate: str
    place: int
    """Its new position in the order of preference, from 0."""


DecisionEdit: TypeAlias = Annotated[
    ChooseDecision
    | SetUtility
    | PasteUtilities
    | EditLabel
    | SetChange
    | SetAudit
    | SetProbability
    | Prefer,
    Field(discriminator="do"),
]


class EditSubspace(Command):
    do: Literal["edit_subspace"]
    target: Literal["candidate", "cohort", "goal"]
    name: str = ""
    edit: SubspaceEdit


class EditGraph(Command):
    do: Literal["edit_graph"]
    edit: GraphEdit


class EditDecision(Command):
    do: Literal["edit_decision"]
    edit: DecisionEdit


class PickRow(Command):
    do: Literal["pick_row"]
    position: int = Field(ge=0)
    add: bool = False
    """Add the row to those picked, or take it out again."""


class UseCohort(Command):
    do: Literal["use_cohort"]


class AddCandidate(Command):
    do: Literal["add_candidate"]
    copy_of: str | None = None


class RenameCandidate(Command):
    do: Literal["rename_candidate"]
    name: str
    new: str


class RemoveCandidate(Command):
    do: Literal["remove_candidate"]
    name: str


class SetValueFunction(Command):
    do: Literal["set_value_function"]
    candidate: str | None = None
    kind: FunctionKind | Literal["shared"] | None = None
    samplers: tuple[str, ...] | None = None
    sigma: str | None = None
    eta: str | None = None


class SetSettings(Command):
    do: Literal["set_settings"]
    tolerance: str | None = None
    budget: str | None = None
    min_rows: str | None = None
    intervals: bool | None = None
    asymmetric: bool | None = None


Edit: TypeAlias = (
    EditSubspace
    | EditGraph
    | EditDecision
    | PickRow
    | UseCohort
    | AddCandidate
    | RenameCandidate
    | RemoveCandidate
    | SetValueFunction
    | SetSettings
)


class UndoRedo(Command):
    do: Literal["undo", "redo"]


class Look(Command):
    """Change what is shown, which is no edit."""

    do: Literal["look"]
    candidate: str | None = None
    feature: str | None = None
    attribution: str | None = None
    """The name of a tab of the upper chart, as ``ui/tabs.py`` lists them."""
    reward: str | None = None
    """The same for the lower chart."""


class Adopt(Command):
    do: Literal["adopt"]
    name: str


class AddComment(Command):
    do: Literal["comment"]
    author: str
    text: str
    on: Anchor


class ResolveComment(Command):
    do: Literal["resolve"]
    author: str
    id: str


class Sign(Command):
    do: Literal["sign"]
    author: str
    digest: str
    """Of the case on the signer's screen, so that nobody signs what they have not seen."""


Remark: TypeAlias = Annotated[AddComment | ResolveComment | Sign, Field(discriminator="do")]


class Save(Command):
    do: Literal["save"]
    path: str


class FindRows(Command):
    do: Literal["find_rows"]
    search: str = ""
    sort: str | None = None
    """A column; blank for the prediction."""
    descending: bool = False
    page: int = Field(0, ge=0)
    candidate: str | None = None


class FindLevels(Command):
    do: Literal["find_levels"]
    column: str
    search: str


class Suggest(Command):
    do: Literal["suggest"]
    within: str | None = None
    vary: tuple[str, ...] = ()


class Fetch(Command):
    do: Literal["code", "report", "compare_samplers", "verify"]


AnyCommand: TypeAlias = Annotated[
    Edit
    | UndoRedo
    | Look
    | Adopt
    | AddComment
    | ResolveComment
    | Sign
    | Save
    | FindRows
    | FindLevels
    | Suggest
    | Fetch,
    Field(discriminator="do"),
]


class Request(Command, UserInput):
    id: str
    command: AnyCommand
    gesture: str | None = None
    """Edits of one drag share this, and are undone together."""
