"""A whole question: every choice that an answer depends on, apart from the rows."""

from typing import Literal, Self, TypeAlias

from pydantic import Field, model_validator

from rshap_widget import limits
from rshap_widget.errors import InputError, refuse_repeats
from rshap_widget.question.decision import Choice
from rshap_widget.question.frozen import Frozen, Scalar, UserInput
from rshap_widget.question.graph import CausalGraph
from rshap_widget.question.references import Reference, Subspace
from rshap_widget.question.value_functions import MARGINAL, ValueFunction

CLASSICAL = "classical"
Scale: TypeAlias = Literal["probability", "logit", "raw"]


class Settings(UserInput):
    """How values are computed."""

    value_function: ValueFunction = MARGINAL
    order: CausalGraph | None = None
    tolerance: float = Field(0.01, ge=0)
    budget: int | None = Field(None, ge=0)
    intervals: bool = False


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


class Question(UserInput):
    candidates: tuple[Candidate, ...] = ()
    settings: Settings = Settings()
    decision: Choice | None = None
    min_rows: int = Field(30, ge=0)
    search: Search | None = None

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        limits.CANDIDATES.check(len(self.candidates))
        names = [candidate.name for candidate in self.candidates]
        if CLASSICAL in names:
            raise InputError(f"{CLASSICAL!r} is the name of all the data. Choose another name.")
        refuse_repeats("candidate", names)
        return self

    def contenders(self) -> tuple[Candidate, ...]:
        """The candidates, then the classical reference."""
        return (*self.candidates, Candidate(name=CLASSICAL, reference=Subspace()))

    def settings_for(self, candidate: Candidate) -> Settings:
        own = candidate.value_function
        return self.settings.model_copy(update={"value_function": own}) if own else self.settings


class Setup(Frozen):
    """What an explainer explains, and fingerprints of its data and predictions."""

    model: str
    target: Scalar | None
    scale: Scale
    before_softmax: bool | None
    """Whether "logit" is a score before the softmax; ``None`` where a file does not say."""
    groups: dict[str, tuple[str, ...]]
    seed: int
    n_rows: int
    data: dict[str, str]
    context: dict[str, str]
    predictions: tuple[float, ...]
    prediction_size: float
