"""The two ways to choose among candidates: by expected utility, or in an order of preference."""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, Self, TypeAlias

import pandas as pd
from pydantic import Field, model_validator

from rshap_widget.errors import InputError, refuse_repeats, refuse_unknown
from rshap_widget.question.basis import BaseCredence, Basis
from rshap_widget.question.code import call
from rshap_widget.question.credences import Computed, Credence
from rshap_widget.question.frozen import PublicQuestion
from rshap_widget.question.utilities import Utilities
from rshap_widget.question.words import Words


class Decision(PublicQuestion):
    """A table of utilities, actions by outcomes, and a rule for the outcomes' probabilities.

    Parameters
    ----------
    utility : DataFrame of shape (n_actions, n_outcomes), or a dict of its columns
        What each action is worth to the person under each outcome.
    credence : Recourse, Audit, Stated or callable
        Where the probabilities come from. A function takes a candidate's ``Explanation``, and
        gives one probability for each outcome, or a table like ``utility``.

    Attributes
    ----------
    utility : DataFrame of shape (n_actions, n_outcomes)
        A copy of the utilities.
    credence : Recourse, Audit, Stated, or a holder of the function
        The rule for the probabilities.

    Raises
    ------
    InputError
        If a utility is not a finite number, or the credence does not fit the table.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> utility = pd.DataFrame({"approved": [4, 5], "denied": [-1, 0]}, index=["save", "wait"])
    >>> actions = {"save": rs.Change("savings", "up"), "wait": []}
    >>> decision = rs.Decision(utility, rs.Recourse(rs.prediction >= 0.5, actions))
    >>> decision.utility
          approved  denied
    save       4.0    -1.0
    wait       5.0     0.0
    """

    kind: Literal["decision"] = "decision"
    table: Utilities
    credence: Credence

    _public_names = ("credence", "utility")

    def __init__(self, utility: Any, credence: BaseCredence | Callable[[Any], Any]) -> None:
        table = Utilities.read(utility)
        if callable(credence) and not isinstance(credence, type):
            credence = Computed.of(credence)
        if not isinstance(credence, BaseCredence):
            raise InputError("credence is a Recourse, an Audit, a Stated or a function.")
        super().__init__(table=table, credence=credence)

    @model_validator(mode="after")
    def _credence_fits_table(self) -> Self:
        self.credence.check_table(self.table)
        return self

    @property
    def utility(self) -> pd.DataFrame:
        """A copy of the utilities, as actions by outcomes."""
        return self.table.frame()

    @property
    def utilities(self) -> Utilities:
        return self.table

    @property
    def basis(self) -> Basis:
        return self.credence

    def choices(self, words: Words) -> dict[str, str]:
        table = self.table
        choices = {
            "Probabilities come from": str(self.credence),
            "Outcomes": ", ".join(table.outcomes),
        }
        for action in table.actions:
            in_words = self.credence.action_in_words(action, words)
            if in_words is not None:
                choices[f"Action {action!r}"] = in_words
            choices |= table.choices(action)
        return choices | self.credence.choices(words)

    def for_candidates(self, names: tuple[str, ...], sources: Mapping[str, str]) -> Self:
        """The decision for other candidates. ``sources`` maps each new name to its source."""
        return self.replace(credence=self.credence.for_candidates(names, sources))

    def __repr__(self) -> str:
        return call("Decision", [repr(self.table), repr(self.credence)])

    __str__ = __repr__


class Preference(Basis):
    """Candidates in order, best first, for when there are no numbers.

    Parameters
    ----------
    names : list of str
        Names of candidates, which may include ``"classical"``. One that is left out cannot win.

    Attributes
    ----------
    names : tuple of str
        The order.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"age": range(100)})
    >>> explainer = rs.Explainer(lambda x: x["age"], data)
    >>> candidates = {"oldest": rs.col("age") >= 90, "older": rs.col("age") >= 50}
    >>> ranking = explainer.rank(data[:1], candidates, rs.Preference(["oldest", "older"]))
    >>> ranking.best.name  # The first choice has fewer than min_rows.
    'older'
    """

    kind: Literal["preference"] = "preference"
    names: tuple[str, ...] = Field(min_length=1)

    _public_names = ("names",)

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__(names=(names,) if isinstance(names, str) else tuple(names))

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        refuse_repeats("candidate", self.names)
        return self

    @property
    def utilities(self) -> None:
        return None

    @property
    def basis(self) -> Basis:
        return self

    def check_candidates(self, names: tuple[str, ...]) -> None:
        refuse_unknown("candidate", self.names, names)

    def choices(self, words: Words) -> dict[str, str]:
        return {"Order of preference": ", ".join(self.names)}

    def for_candidates(self, names: tuple[str, ...], sources: Mapping[str, str]) -> Self:
        """A renamed candidate keeps its rank, and a new one comes last."""
        now_called = {old: new for new, old in sources.items() if old not in names}
        renamed = [now_called.get(name, name) for name in self.names]
        order = [name for name in renamed if name in names]
        order += [name for name in sources if name not in order]
        return self.replace(names=order if order else names)

    def __repr__(self) -> str:
        return f"Preference({list(self.names)!r})"

    __str__ = __repr__


Choice: TypeAlias = Annotated[Decision | Preference, Field(discriminator="kind")]
