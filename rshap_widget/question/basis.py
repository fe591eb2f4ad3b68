"""What candidates are appraised by, and all that the rest of the package may ask of it.

Every method has a default, so a new kind of credence overrides only what it has to say.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

from rshap_widget.errors import InputError, quoted
from rshap_widget.question.conditions import Condition
from rshap_widget.question.frozen import PublicQuestion
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.utilities import Utilities
from rshap_widget.question.words import Words
from rshap_widget.wording import number


@dataclass(frozen=True)
class Winner:
    """What a headline may say of the best candidate."""

    described: str
    """Its name and its size."""
    action: str
    reward: float
    meanings: Meanings
    finding: str | None
    audit: str | None

    @property
    def advice(self) -> str:
        return f"Against {self.described}, the best action is {self.action!r}"


class Basis(PublicQuestion):
    """A credence, an order of preference, or nothing. Each kind has one appraiser."""

    if TYPE_CHECKING:

        def __init__(self, /, **fields: Any) -> None: ...

    def goal_condition(self) -> Condition | None:
        """What the person hopes to meet. It says which way a reason is adverse."""
        return None

    def columns_read(self) -> set[str | None]:
        """The columns that it reads from the explained rows, which a review must keep."""
        return set()

    def check_candidates(self, names: tuple[str, ...]) -> None:
        """Raise if it does not fit these candidates, the last of which is the classical one."""

    def choices(self, words: Words) -> dict[str, str]:
        """Its choices in words, for a report and a diff."""
        return {}

    def headline(self, winner: Winner) -> str:
        """A ranking in one sentence, where there is a best action."""
        return f"{winner.advice}, with an expected utility of {number(winner.reward)}."

    @property
    def is_code(self) -> bool:
        """Whether it is the user's code, which no file or script can hold."""
        return False

    @property
    def is_runnable(self) -> bool:
        """False for code that was lost in saving."""
        return True


class NoDecision(Basis):
    """Stands in where a question has no decision."""


class BaseCredence(Basis):
    """A rule for the probabilities of a utility table's outcomes. ``str`` names it in a report."""

    first_of_two_outcomes: ClassVar[str | None] = None
    """What the first outcome means, for a rule that needs exactly two."""

    if TYPE_CHECKING:

        def __init__(self, /, **fields: Any) -> None: ...

    def check_table(self, table: Utilities) -> None:
        """Raise if it does not fit the utility table."""
        if self.first_of_two_outcomes is not None and len(table.outcomes) != 2:
            raise InputError(
                f"{type(self).__name__} needs two outcomes ({self.first_of_two_outcomes}, or not), "
                f"but the utility table has {quoted(table.outcomes)}."
            )

    def with_goal(self, goal: Condition | None) -> Self:
        """The rule with the explainer's goal, if it needs one and has none."""
        return self

    def action_in_words(self, action: str, words: Words) -> str | None:
        """What an action does, if the rule knows."""
        return None

    def depends_on_actions(self) -> bool:
        """Whether it holds anything about an action, which would go if the action did."""
        return False

    def hint(self, table: Utilities) -> str:
        """What the workbench says under the utility table."""
        return f"The probabilities come from {self}."

    def for_candidates(self, names: tuple[str, ...], sources: Mapping[str, str]) -> Self:
        """The rule for other candidates. ``sources`` maps each new name to its source."""
        return self

    def for_table(self, old: Utilities, new: Utilities, renamed: Mapping[str, str]) -> Self:
        """The rule for an edited table. ``renamed`` maps an old label to its new one."""
        return self
