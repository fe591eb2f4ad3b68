"""What the absent features do while a coalition is held at the explained row's values."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, TypeAlias, get_args

from pydantic import Field, field_validator

from rshap_widget.errors import InputError, unknown
from rshap_widget.question.code import call
from rshap_widget.question.frozen import PublicQuestion
from rshap_widget.question.graph import CausalGraph

SamplerName: TypeAlias = Literal["auto", "gaussian", "copula", "empirical"]


class Empirical(PublicQuestion):
    """Weigh reference rows by nearness, with bandwidth ``sigma``; keep ``eta`` of the weight."""

    sigma: float = Field(gt=0)
    eta: float = Field(gt=0, le=1)

    _public_names = ("eta", "sigma")

    def __init__(self, sigma: float = 0.1, eta: float = 0.95) -> None:
        super().__init__(sigma=sigma, eta=eta)

    def __repr__(self) -> str:
        return f"Empirical({self.sigma!r}, {self.eta!r})"

    def __str__(self) -> str:
        return f"empirical(sigma={self.sigma:g}, eta={self.eta:g})"


SamplerChoice: TypeAlias = SamplerName | Empirical


def _known(sampler: Any) -> Any:
    if isinstance(sampler, list | tuple):
        raise InputError("Only Conditional takes a list of samplers, and that list is flat.")
    if not isinstance(sampler, Empirical | dict) and sampler not in get_args(SamplerName):
        raise unknown("sampler", sampler, get_args(SamplerName))
    return sampler


class Marginal(PublicQuestion):
    """Absent features come from reference rows as they are. shap calls this interventional."""

    kind: Literal["marginal"] = "marginal"

    def __init__(self) -> None:
        super().__init__()

    def __repr__(self) -> str:
        return "Marginal()"

    def __str__(self) -> str:
        return "marginal"


class Conditional(PublicQuestion):
    """Absent features are drawn given the present ones.

    A list gives the samplers for coalitions of size 1, 2 and so on; its last entry repeats.
    """

    kind: Literal["conditional"] = "conditional"
    sampler: SamplerChoice | Annotated[tuple[SamplerChoice, ...], Field(min_length=1)]

    _public_names = ("sampler",)

    def __init__(self, sampler: SamplerChoice | Sequence[SamplerChoice] = "auto") -> None:
        super().__init__(sampler=sampler)

    @field_validator("sampler", mode="before")
    @classmethod
    def _samplers_are_known(cls, sampler: Any) -> Any:
        if not isinstance(sampler, list | tuple):
            return _known(sampler)
        if not sampler:
            raise InputError("The list of samplers is empty.")
        return tuple(map(_known, sampler))

    @property
    def samplers(self) -> tuple[SamplerChoice, ...]:
        return self.sampler if isinstance(self.sampler, tuple) else (self.sampler,)

    def __repr__(self) -> str:
        sampler = list(self.sampler) if isinstance(self.sampler, tuple) else self.sampler
        return f"Conditional({sampler!r})"

    def __str__(self) -> str:
        return f"conditional ({', '.join(map(str, self.samplers))})"


class Causal(PublicQuestion):
    """Absent features are drawn along the graph, with the present ones set by intervention."""

    kind: Literal["causal"] = "causal"
    graph: CausalGraph
    sampler: SamplerChoice

    _public_names = ("graph", "sampler")

    def __init__(self, graph: CausalGraph, sampler: SamplerChoice = "auto") -> None:
        if not isinstance(graph, CausalGraph | dict):
            raise InputError("Causal takes a CausalGraph, such as CausalGraph.from_order([...]).")
        super().__init__(graph=graph, sampler=sampler)

    @field_validator("sampler", mode="before")
    @classmethod
    def _sampler_is_known(cls, sampler: Any) -> Any:
        return _known(sampler)

    @property
    def samplers(self) -> tuple[SamplerChoice, ...]:
        return (self.sampler,)

    def __repr__(self) -> str:
        return call("Causal", [repr(self.graph), repr(self.sampler)])

    def __str__(self) -> str:
        return f"causal ({self.sampler})"


ValueFunction: TypeAlias = Annotated[Marginal | Conditional | Causal, Field(discriminator="kind")]
MARGINAL = Marginal()


def checked(value_function: object) -> ValueFunction:
    if not isinstance(value_function, Marginal | Conditional | Causal):
        raise InputError(
            "The value function is Marginal(), Conditional() or Causal(graph), "
            f"not {value_function!r:.60}."
        )
    return value_function
