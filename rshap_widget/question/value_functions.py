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
    """A sampler that weighs reference rows by their nearness to the explained row.

    A row at Mahalanobis distance D over a coalition S weighs exp(−D² / (2σ²|S|²)). It takes any
    columns, and is slow past about 12 features or 5,000 rows.

    Parameters
    ----------
    sigma : float, default 0.1
        The bandwidth σ, above 0. A smaller one counts only nearer rows.
    eta : float, default 0.95
        The share of the weight to keep, above 0 and at most 1. The lightest rows are dropped.

    Attributes
    ----------
    sigma, eta : float
        As given.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> print(rs.Conditional(rs.Empirical(sigma=0.2)))
    conditional (empirical(sigma=0.2, eta=0.95))
    """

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
    """Absent features come from reference rows as they are. shap calls this interventional.

    It asks what the model responds to, so a feature that the model ignores gets 0.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import numpy as np
    >>> data = np.array([[-1.0, -1.0], [-1.0, 0.0], [1.0, 0.0], [1.0, 1.0]])
    >>> explainer = rs.Explainer(lambda X: X[:, 1], data)
    >>> explainer(data[[3]], None, rs.Marginal()).values
    array([[0., 1.]])
    """

    kind: Literal["marginal"] = "marginal"

    def __init__(self) -> None:
        super().__init__()

    def __repr__(self) -> str:
        return "Marginal()"

    def __str__(self) -> str:
        return "marginal"


class Conditional(PublicQuestion):
    """Absent features are drawn given the present ones.

    It asks what each feature tells us, so a feature that the model ignores can get credit.

    Parameters
    ----------
    sampler : str, Empirical, or a list of those, default "auto"
        ``"auto"`` fits mixtures, and takes any columns, as does ``"empirical"``. ``"gaussian"``
        and ``"copula"`` take numbers with none missing. A list gives the samplers for coalitions
        of size 1, 2 and so on; its last entry repeats.

    Attributes
    ----------
    sampler : str, Empirical, or a tuple of those
        As given.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import numpy as np
    >>> data = np.array([[-1.0, -1.0], [-1.0, 0.0], [1.0, 0.0], [1.0, 1.0]])
    >>> explainer = rs.Explainer(lambda X: X[:, 1], data)
    >>> explainer(data[[3]], None, rs.Conditional("gaussian")).values.round(2)
    array([[0.25, 0.75]])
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
    """Absent features are drawn along the graph, with the present ones set by intervention.

    It asks what each feature brings about, directly or not.

    Parameters
    ----------
    graph : CausalGraph
        A feature that it leaves out is a background cause of all the others.
    sampler : {"auto", "gaussian", "copula", "empirical"} or Empirical, default "auto"
        How a component is drawn given its parents. ``Conditional`` describes each.

    Attributes
    ----------
    graph : CausalGraph
        As given.
    sampler : str or Empirical
        As given.

    Examples
    --------
    The model ignores the first feature, which gets credit as a cause of the second.

    >>> import rshap_widget as rs
    >>> import numpy as np
    >>> data = np.array([[-1.0, -1.0], [-1.0, 0.0], [1.0, 0.0], [1.0, 1.0]])
    >>> explainer = rs.Explainer(lambda X: X[:, 1], data)
    >>> graph = rs.CausalGraph.from_order([0, 1])
    >>> explainer(data[[3]], None, rs.Causal(graph, "gaussian")).values.round(2)
    array([[0.25, 0.75]])
    """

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
