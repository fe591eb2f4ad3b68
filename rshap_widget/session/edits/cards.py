"""A condition as the fields of one card in the builder, and back."""

from collections import Counter
from dataclasses import dataclass, replace

from rshap_widget.question import conditions as c
from rshap_widget.question.frozen import Scalar
from rshap_widget.question.references import Subspace
from rshap_widget.session.commands import MissingRows, Mode


@dataclass(frozen=True)
class Card:
    column: str | None
    mode: Mode
    low: c.Bound | None = None
    high: c.Bound | None = None
    low_strict: bool = False
    high_strict: bool = False
    values: tuple[Scalar, ...] = ()
    width: Scalar = 0
    negated: bool = False
    missing: MissingRows = "out"
    """Whether rows with a missing value are left out, taken in, or the only ones taken."""
    original: c.Condition | None = None
    """The condition as it was written, until the card is changed."""

    @property
    def has_fixed_values(self) -> bool:
        """Whether it tests a range or a list of values, whatever the explained row."""
        return self.mode in ("range", "values")

    def condition(self) -> c.Condition:
        if self.original is not None:
            return self.original
        if not self.has_fixed_values:
            width = self.width if self.mode == "within" else 0
            relative = c.Relative(column=self.column, relation=self.mode, width=width)
            return ~relative if self.negated else relative

        is_missing = c.IsNa(column=self.column)
        if self.missing == "only":
            return is_missing
        takes_missing = self.missing == "in"
        test = self.test_of_values()
        if test is None:
            return ~is_missing | is_missing if takes_missing else ~is_missing
        if self.negated:
            return ~test if takes_missing else ~(test | is_missing)
        return test | is_missing if takes_missing else test

    def test_of_values(self) -> c.Condition | None:
        """The list or the range alone, or ``None`` for a range that is open at both ends."""
        if self.mode == "values":
            return c.IsIn(column=self.column, values=self.values)
        if self.low is None:
            return None if self.high is None else self._below_high()
        if self.high is None:
            return self._above_low()
        if self.low_strict or self.high_strict:
            return self._above_low() & self._below_high()
        return c.Between(column=self.column, low=self.low, high=self.high)

    def _above_low(self) -> c.Compare:
        operator = ">" if self.low_strict else ">="
        return c.Compare(column=self.column, operator=operator, value=self.low)

    def _below_high(self) -> c.Compare:
        operator = "<" if self.high_strict else "<="
        return c.Compare(column=self.column, operator=operator, value=self.high)


def _card_of_comparison(test: c.Compare) -> Card | None:
    if test.operator in (">", ">="):
        return Card(test.column, "range", low=test.value, low_strict=test.operator == ">")
    if test.operator in ("<", "<="):
        return Card(test.column, "range", high=test.value, high_strict=test.operator == "<")
    if isinstance(test.value, c.Quantile):
        return None
    if test.operator == "!=":
        return Card(test.column, "values", values=(test.value,), negated=True, missing="in")
    return Card(test.column, "values", values=(test.value,))


def _card_of_negation(part: c.Condition) -> Card | None:
    if isinstance(part, c.IsNa):
        return Card(part.column, "range")
    inner = _card_of(part)
    if inner is None:
        return None
    if not inner.has_fixed_values:
        return replace(inner, negated=True)
    if inner.test_of_values() is None:
        return None
    return replace(
        inner, negated=not inner.negated, missing="out" if inner.missing == "in" else "in"
    )


def _card_or_missing(part: c.Condition, is_missing: c.IsNa) -> Card | None:
    inner = _card_of(part)
    if inner is None or inner.column != is_missing.column:
        return None
    if not inner.has_fixed_values or inner.missing == "only":
        return None
    return replace(inner, missing="in")


def _card_of(condition: c.Condition) -> Card | None:
    """The card whose fields say the same, or ``None`` if that takes an expression."""
    match condition:
        case c.Compare():
            return _card_of_comparison(condition)
        case c.Between():
            return Card(condition.column, "range", low=condition.low, high=condition.high)
        case c.IsIn():
            return Card(condition.column, "values", values=condition.values)
        case c.IsNa():
            return Card(condition.column, "range", missing="only")
        case c.Relative():
            return Card(condition.column, condition.relation, width=condition.width)
        case c.AllOf(
            parts=(c.Compare(operator=">" | ">=") as low, c.Compare(operator="<" | "<=") as high)
        ) if low.column == high.column:
            return Card(
                low.column,
                "range",
                low=low.value,
                high=high.value,
                low_strict=low.operator == ">",
                high_strict=high.operator == "<",
            )
        case c.Not():
            return _card_of_negation(condition.part)
        case c.AnyOf(parts=(part, c.IsNa() as is_missing)):
            return _card_or_missing(part, is_missing)
    return None


def cards_of(subspace: Subspace) -> dict[str, Card]:
    """Cards by a key that stays the same while other cards come and go."""
    cards = []
    for condition in subspace.conditions:
        card = _card_of(condition)
        if card is None:
            card = Card(next(condition.tests()).column, "expression")
        cards.append(replace(card, original=condition))
    cards += [Card(name, "hold") for name in subspace.held]

    seen: Counter[str | None] = Counter()
    keyed = {}
    for card in cards:
        number = seen[card.column]
        key = str(number) if card.column is None else f"{number}:{card.column}"
        keyed[key] = card
        seen[card.column] += 1
    return keyed


def with_cards(subspace: Subspace, cards: dict[str, Card]) -> Subspace:
    conditions = [card.condition() for card in cards.values() if card.mode != "hold"]
    held = [str(card.column) for card in cards.values() if card.mode == "hold"]
    return subspace.replace(conditions=conditions, held=list(dict.fromkeys(held)))
