"""The current format of a ``.rshap`` file. docs/review.schema.json is made from these classes."""

import hashlib
import json
from typing import Annotated, Final, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from rshap_widget.errors import InputError
from rshap_widget.question.conditions import Condition
from rshap_widget.question.frozen import Frozen, PublicFrozen, Scalar, UserInput
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.planning import Planning, PlanQuestion
from rshap_widget.question.points import Points
from rshap_widget.question.question import Candidate, Question, Setup
from rshap_widget.question.references import Subspace
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.results.disparity_table import DisparityTable
from rshap_widget.results.plan import Plan

FORMAT_VERSION: Final = 2
Numbers = tuple[float | None, ...]
Weight = Annotated[float, Field(ge=0, le=1e100)]
Marks = dict[str, tuple[int, ...]]
"""For each feature that is marked in any row, the positions of those rows."""


class StoredRows(Frozen):
    """The explained rows, column by column, with only the context that the question uses."""

    labels: tuple[Scalar, ...] = Field(min_length=1)
    features: dict[str, tuple[Scalar | None, ...]]
    context: dict[str, tuple[Scalar | None, ...]] = {}
    weights: tuple[Weight, ...] | None = None
    """For means over several rows, where the data has weights."""


class Result(Frozen):
    """One candidate's explanation. A row whose reference is empty has null for its values."""

    name: str
    method: str
    predictions: tuple[float, ...]
    base_values: Numbers
    n_reference: tuple[int, ...]
    values: tuple[Numbers, ...]
    standard_errors: tuple[Numbers, ...] | None
    reference_errors: tuple[Numbers, ...] | None
    converged: tuple[bool, ...]
    matched: Marks
    extrapolated: Marks
    failed: dict[int, str]
    notes: tuple[str, ...]
    appraisal: Appraisal
    effective_sizes: tuple[float, ...] | None = None
    """Of each row's reference, where it has weights."""


class Dropped(Frozen):
    """A candidate that was tried and then removed, with its last result."""

    candidate: Candidate
    action: str | None = None
    reward: float | None = None


class Wording(Frozen):
    """What the explainer was told that the table means, and where that leaves the rows."""

    meanings: Meanings
    cut_offs: tuple[float, ...]
    """The goal's, on the explained scale."""
    meets_goal: tuple[bool, ...] | None


class StoredPlans(Frozen):
    """Each row's status, and the cost and wording of its cheapest plan."""

    asked: PlanQuestion
    statuses: tuple[str, ...]
    costs: Numbers
    cheapest: tuple[str, ...]
    alternatives: tuple[Plan, ...]
    """Where there is one row: all of its plans, with their regions."""
    summary: str
    notes: tuple[str, ...]
    new_values: dict[str, tuple[Scalar | None, ...]] | None = None
    """Each column that a cheapest plan changes, as it is with those plans carried out."""


class Case(Frozen):
    """What a signature covers: every choice, and every result."""

    form: Literal["ranking", "explanation"]
    rows: StoredRows
    inquiry: Question
    goal: Condition | None
    """Where a lone explanation was taken from a ranking: the goal of its decision."""
    features: tuple[str, ...]
    results: tuple[Result, ...] = Field(min_length=1)
    failed: dict[str, str]
    dropped: tuple[Dropped, ...]
    setup: Setup
    versions: dict[str, str]
    wording: Wording | None = None
    title: str = ""
    purpose: str = ""
    plans: StoredPlans | None = None
    planning: Planning | None = None
    """A workbench's Plan tab."""
    cohort: Subspace | None = None
    """The conditions by which a workbench chose the rows."""
    graph: CausalGraph | None = None
    """A workbench's graph, where the question does not use it."""
    disparities: DisparityTable | None = None
    """A workbench's Groups tab, which is over all of the data."""

    @property
    def meanings(self) -> Meanings:
        if self.wording is None:
            return Meanings(in_points=isinstance(self.setup.scale, Points))
        return self.wording.meanings

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        count = len(self.rows.labels)
        columns = [*(self.rows.features | self.rows.context).values(), self.rows.weights]
        if any(cells is not None and len(cells) != count for cells in columns):
            raise InputError("The columns of its rows differ in length.")
        wording = self.wording
        if wording and wording.meets_goal is not None and len(wording.meets_goal) != count:
            raise InputError("Its outcomes are not one for each of its rows.")
        if self.plans and not _plans_fit(self.plans, self.rows):
            raise InputError("Its plans are not one for each of its rows.")
        owners = {name: group for group, names in self.setup.groups.items() for name in names}
        players = {owners.get(name, name) for name in self.rows.features}
        if set(self.features) != players or not owners.keys() <= self.rows.features.keys():
            raise InputError("Its features are not the columns of its rows.")
        for result in self.results:
            fits = _values_fit(result, count, self.features)
            if not fits or not _appraisal_fits(result.appraisal, self.inquiry.actions):
                raise InputError(f"The result of {result.name!r} does not fit its question.")
        return self


class GroupCase(Frozen):
    """What a signature covers in a review of a disparity table. It holds no row."""

    form: Literal["disparities"]
    disparities: DisparityTable
    setup: Setup
    versions: dict[str, str]
    title: str = ""
    purpose: str = ""

    @property
    def meanings(self) -> Meanings:
        return self.disparities.meanings

    @property
    def inquiry(self) -> None:
        """There are no candidates, and no decision."""


AnyCase: TypeAlias = Case | GroupCase
"""``review/kinds.py`` has all that differs between them."""


def _plans_fit(plans: StoredPlans, rows: StoredRows) -> bool:
    new_values = plans.new_values or {}
    by_row = [plans.statuses, plans.costs, plans.cheapest, *new_values.values()]
    has_their_columns = new_values.keys() <= rows.features.keys()
    return has_their_columns and all(len(each) == len(rows.labels) for each in by_row)


def _values_fit(result: Result, count: int, features: tuple[str, ...]) -> bool:
    optional = (result.values, result.standard_errors, result.reference_errors)
    tables = [table for table in optional if table is not None]
    by_row = [*tables, result.predictions, result.base_values, result.n_reference, result.converged]
    if result.effective_sizes is not None:
        by_row.append(result.effective_sizes)
    marks = [*result.matched.items(), *result.extrapolated.items()]
    return (
        all(len(each) == count for each in by_row)
        and all(len(row) == len(features) for table in tables for row in table)
        and max(result.n_reference) > 0
        and all(name in features for name, _ in marks)
        and all(0 <= row < count for _, rows in marks for row in rows)
    )


def _appraisal_fits(appraisal: Appraisal, actions: tuple[str, ...]) -> bool:
    by_action = (
        appraisal.credences,
        appraisal.expected,
        appraisal.chance_intervals,
        appraisal.efforts,
    )
    if any(len(each) not in (0, len(actions)) for each in by_action):
        return False
    if not appraisal.credences:
        return appraisal.action is None
    planned = appraisal.statuses.keys()
    if planned and (appraisal.action not in planned or not planned <= set(actions)):
        return False
    return appraisal.action in actions


class Anchor(PublicFrozen):
    """What a comment is about.

    Attributes
    ----------
    kind : {"whole", "candidate", "condition", "arrow", "utility", "group"}
        Which sort of thing it is.
    parts : tuple of str
        The names that pick it out, such as an arrow's cause and effect.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
    >>> review = rs.Review(explainer([[3.0]]))
    >>> [str(anchor) for anchor in review.anchors]
    ['the whole review', 'the candidate classical']
    """

    kind: Literal["whole", "candidate", "condition", "arrow", "utility", "group"] = "whole"
    parts: tuple[str, ...] = ()

    _public_names = ("kind", "parts")

    def __str__(self) -> str:
        template = {
            "whole": "the whole review",
            "candidate": "the candidate {0}",
            "condition": "the condition {1} of {0}",
            "arrow": "the arrow {0} → {1}",
            "utility": "the utility of {0} if {1}",
            "group": "the group {0}",
        }[self.kind]
        return template.format(*self.parts, "", "")  # A file may hold too few parts.


class Subject(Frozen):
    """What a comment was on, as it stood then."""

    text: str
    reference: str = ""
    """The candidate's, by which it is found after a rename."""
    columns: tuple[str, ...] = ()
    """The condition's, by which it is found after a bound is changed."""


class StoredComment(UserInput):
    id: str
    author: str = Field(min_length=1, max_length=200)
    at: str
    on: Anchor
    text: str = Field(min_length=1, max_length=100_000)
    resolved_by: str | None = None
    subject: Subject | None = None


class StoredSignature(UserInput):
    author: str = Field(min_length=1, max_length=200)
    at: str
    digest: str

    @classmethod
    def over(cls, case_digest: str, author: str, at: str) -> "StoredSignature":
        digest = hashlib.sha256(json.dumps([case_digest, author, at]).encode()).hexdigest()
        return cls(author=author, at=at, digest=digest)

    def covers(self, case_digest: str) -> bool:
        return self == self.over(case_digest, self.author, self.at)


class StoredVersion(Frozen):
    """A case, with what no signature covers."""

    case: AnyCase = Field(discriminator="form")
    case_format: Literal[1, 2] = 2
    """A case stays in the format in which it was signed. One in format 1 has that schema."""
    changed_by: dict[str, str] = {}
    """For each choice, who last changed it."""


class Record(StoredVersion):
    """A whole file. A case of an earlier format is migrated as it is read."""

    format: Literal["rshap"] = "rshap"
    version: Literal[2]
    number: int | None = Field(None, ge=1)
    """The place of ``case`` among the versions, from 1. By default it is the last."""
    history: tuple[StoredVersion, ...] = ()
    """The other versions that were signed, oldest first."""
    selected: str | None = None
    comments: tuple[StoredComment, ...] = ()
    signatures: tuple[StoredSignature, ...] = ()
    """Of all versions."""
