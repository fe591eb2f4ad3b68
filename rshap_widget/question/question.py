"""A whole question: every choice that an answer depends on, apart from the rows."""

from typing import Literal, Self, TypeAlias

from pydantic import Field, model_validator

from rshap_widget import limits
from rshap_widget.errors import InputError, refuse_repeats
from rshap_widget.question.basis import Basis, NoDecision
from rshap_widget.question.conditions import Condition
from rshap_widget.question.decision import Choice, Decision
from rshap_widget.question.frozen import Frozen, PublicFrozen, Scalar, UserInput
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.points import Points
from rshap_widget.question.references import Reference, Subspace
from rshap_widget.question.utilities import Utilities
from rshap_widget.question.value_functions import MARGINAL, ValueFunction

CLASSICAL = "classical"
Scale: TypeAlias = Literal["probability", "logit", "raw"]


class Settings(PublicFrozen, UserInput):
    """How values are computed.

    Attributes
    ----------
    value_function, order, tolerance, budget, intervals
        As they were passed to the explainer.
    """

    value_function: ValueFunction = MARGINAL
    order: CausalGraph | None = None
    tolerance: float = Field(0.01, ge=0)
    budget: int | None = Field(None, ge=0)
    intervals: bool = False

    _public_names = ("budget", "intervals", "order", "tolerance", "value_function")


class SettingsForMeans(Settings):
    """The same choices, where only means over many rows are wanted. No review holds these."""


class Candidate(UserInput):
    name: str = Field(min_length=1)
    reference: Reference
    value_function: ValueFunction | None = None
    held_out_reward: float | None = None
    """Where a search found the candidate: its reward on the rows that the search did not see."""


class Search(Frozen):
    """What ``suggest`` was asked, and how many rules it tried."""

    within: Subspace
    vary: tuple[str, ...]
    k: int
    rules_tried: int
    vary_is_default: bool = False
    """If so, the regions of plans compete whatever their columns."""


class Question(PublicFrozen, UserInput):
    """Everything that was asked of a ranking, apart from the rows.

    Attributes
    ----------
    candidates : tuple
        Each has a ``name``, a ``reference``, and a ``value_function`` if it has its own.
    settings : Settings
        The ``value_function``, ``order``, ``tolerance``, ``budget`` and ``intervals``.
    decision : Decision, Preference or None
        What the candidates are ordered by.
    min_rows : int
        The fewest rows with which a candidate can win.
    search : Search or None
        For ``suggest``: its ``within``, ``vary`` and ``k``, and the number of ``rules_tried``.
    """

    candidates: tuple[Candidate, ...] = ()
    settings: Settings = Settings()
    decision: Choice | None = None
    min_rows: int = Field(30, ge=0)
    search: Search | None = None

    _public_names = ("candidates", "decision", "min_rows", "search", "settings")

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        limits.CANDIDATES.check(len(self.candidates))
        names = [candidate.name for candidate in self.candidates]
        if CLASSICAL in names:
            raise InputError(f"{CLASSICAL!r} is the name of all the data. Choose another name.")
        refuse_repeats("candidate", names)
        return self

    @property
    def basis(self) -> Basis:
        """What the candidates are appraised by."""
        return NoDecision() if self.decision is None else self.decision.basis

    @property
    def utilities(self) -> Utilities | None:
        return None if self.decision is None else self.decision.utilities

    @property
    def actions(self) -> tuple[str, ...]:
        return () if self.utilities is None else self.utilities.actions

    @property
    def tie_margin(self) -> float:
        return 0.0 if self.utilities is None else self.utilities.tie_margin

    def with_goal(self, goal: Condition | None) -> Self:
        """The question with the explainer's goal, where its decision leaves the goal to that."""
        if not isinstance(self.decision, Decision):
            return self
        credence = self.decision.credence.with_goal(goal)
        if credence is self.decision.credence:
            return self
        return self.replace(decision=self.decision.replace(credence=credence))

    def check_names(self) -> None:
        """Raise unless the decision fits the candidates."""
        self.basis.check_candidates(tuple(candidate.name for candidate in self.contenders()))

    def contenders(self) -> tuple[Candidate, ...]:
        """The candidates, then the classical reference."""
        return (*self.candidates, Candidate(name=CLASSICAL, reference=Subspace()))

    def settings_for(self, candidate: Candidate) -> Settings:
        if candidate.value_function is None:
            return self.settings
        return self.settings.model_copy(update={"value_function": candidate.value_function})


class SortedData(Frozen):
    """Fingerprints of the data with its rows sorted by what they hold."""

    rows: str
    order: str
    """Of the sorting that this took. It alone changes if the same rows come in another order."""
    predictions: tuple[float, ...]


class Setup(Frozen):
    """What an explainer explains, and fingerprints of its data and predictions."""

    model: str
    target: Scalar | None
    scale: Scale | Points
    before_softmax: bool | None
    """Whether "logit" is a score before the softmax; ``None`` where a file does not say."""
    groups: dict[str, tuple[str, ...]]
    seed: int
    n_rows: int
    data: dict[str, str]
    context: dict[str, str]
    predictions: tuple[float, ...]
    prediction_size: float
    weights: str | None = None
    """The fingerprint of the data's weights, if it has any."""
    sorted: SortedData | None = None
    """``None`` where a file does not say."""
