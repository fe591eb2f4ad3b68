"""Everything that a browser can ask for. Typed text arrives as text, and is read in the kernel.

A command names what it changes and carries only the change, so two people's edits both land.
"""

from typing import Annotated, TypeAlias

from pydantic import Field

from rshap_widget.question.frozen import UserInput
from rshap_widget.session.commands.base import Command
from rshap_widget.session.commands.decision import (
    Axis,
    ChooseDecision,
    DecisionEdit,
    DecisionKind,
    EditDecision,
    EditLabel,
    MarkOutcome,
    PasteProbabilities,
    PasteUtilities,
    Prefer,
    SetAudit,
    SetChange,
    SetProbability,
    SetUtility,
)
from rshap_widget.session.commands.graph import (
    EditGraph,
    GraphEdit,
    PlaceFeatures,
    SetArrow,
    SetConfounded,
)
from rshap_widget.session.commands.groups import SetGroups
from rshap_widget.session.commands.letter import ShowLetter, ZipLetters
from rshap_widget.session.commands.plan import (
    AdoptRegion,
    Allow,
    EditPlan,
    LimitChange,
    MakeActions,
    SetPlanOptions,
    TryValues,
    UpdateDecision,
)
from rshap_widget.session.commands.question import (
    AddCandidate,
    FunctionKind,
    PickRow,
    RemoveCandidate,
    RenameCandidate,
    SetSettings,
    SetValueFunction,
    UseCohort,
)
from rshap_widget.session.commands.review import (
    AddComment,
    Describe,
    OpenFile,
    Remark,
    ResolveComment,
    Save,
    Sign,
)
from rshap_widget.session.commands.subspace import (
    AddCondition,
    ChangeCondition,
    ChangeSampling,
    EditSubspace,
    MissingRows,
    Mode,
    RemoveCondition,
    SubspaceEdit,
    WriteCondition,
)
from rshap_widget.session.commands.viewing import (
    Adopt,
    Fetch,
    FindLevels,
    FindRows,
    Join,
    Look,
    Restore,
    Suggest,
    UndoRedo,
)

__all__ = [
    "AddCandidate",
    "AddComment",
    "AddCondition",
    "Adopt",
    "AdoptRegion",
    "Allow",
    "AnyCommand",
    "Axis",
    "ChangeCondition",
    "ChangeSampling",
    "ChooseDecision",
    "DecisionEdit",
    "DecisionKind",
    "Describe",
    "Edit",
    "EditDecision",
    "EditGraph",
    "EditLabel",
    "EditPlan",
    "EditSubspace",
    "Fetch",
    "FindLevels",
    "FindRows",
    "FunctionKind",
    "GraphEdit",
    "Join",
    "LimitChange",
    "Look",
    "MakeActions",
    "MarkOutcome",
    "MissingRows",
    "Mode",
    "OpenFile",
    "PasteProbabilities",
    "PasteUtilities",
    "PickRow",
    "PlaceFeatures",
    "Prefer",
    "Remark",
    "RemoveCandidate",
    "RemoveCondition",
    "RenameCandidate",
    "Request",
    "ResolveComment",
    "Restore",
    "Save",
    "SetArrow",
    "SetAudit",
    "SetChange",
    "SetConfounded",
    "SetGroups",
    "SetPlanOptions",
    "SetProbability",
    "SetSettings",
    "SetUtility",
    "SetValueFunction",
    "ShowLetter",
    "Sign",
    "SubspaceEdit",
    "Suggest",
    "TryValues",
    "UndoRedo",
    "UpdateDecision",
    "UseCohort",
    "WriteCondition",
    "ZipLetters",
]

Edit: TypeAlias = (
    EditSubspace
    | EditGraph
    | EditDecision
    | EditPlan
    | PickRow
    | UseCohort
    | AddCandidate
    | RenameCandidate
    | RemoveCandidate
    | SetValueFunction
    | SetSettings
    | SetGroups
)


AnyCommand: TypeAlias = Annotated[
    Edit
    | UndoRedo
    | Look
    | Join
    | Restore
    | TryValues
    | Adopt
    | AddComment
    | ResolveComment
    | Sign
    | Save
    | OpenFile
    | Describe
    | FindRows
    | FindLevels
    | Suggest
    | ShowLetter
    | ZipLetters
    | Fetch,
    Field(discriminator="do"),
]


class Request(Command, UserInput):
    id: str
    command: AnyCommand
    gesture: str | None = None
    """Edits of one drag share this, and are undone together."""
    browser: str = ""
    """Tells one person's browser from another's. It is blank for Python."""
    author: str = Field("", max_length=200)
