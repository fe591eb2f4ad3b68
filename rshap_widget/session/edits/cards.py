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
    gaps: MissingRows = "out"
    original: c.Condition | None = None
    """The condition as it was written, until the card is changed."""

    def condition(self) -> c.Condition:
        if self.original is not None:
            return self.original
        missing = c.IsNa(column=self.column)
        if self.mode not in ("range", "values"):
            relative = c.Relative(
                column=self.column,
                relation=self.mode,
                width=self.width if self.mode == "within" else 0,
            )
            return ~relative if self.negated else relative
        if self.gaps == "only":
            return missing
        test = self._test()
        if test is None:
            return ~missing | missing if self.gaps == "in" else ~missing
        if self.negated:
            return ~test if self.gaps == "in" else ~(test | missing)
        return test | missing if self.gaps == "in" else test

    def _test(self) -> c.Condition | None:
        if self.mode == "values":
            return c.IsIn(column=self.column, values=self.values)
        sides = [
            (self.low, ">" if self.low_strict else ">="),
            (self.high, "<" if self.high_strict else "<="),
        ]
        tests = [
            c.Compare(column=self.column, operator=sign, value=bound)
            for bound, sign in sides
            if bound is not None
        ]
        if len(tests) < 2:
            return next(iter(tests), None)
        return (
            tests[0] & tests[1]
            if self.low_strict or self.high_strict
            else c.Between(column=self.column, low=self.low, high=self.high)
        )


def _plain(condition: c.Condition) -> Card | None:
    match condition:
        case c.Compare(operator="==" | "!=", value=value) if not isinstance(value, c.Quantile):
            unequal = condition.operator == "!="
            return Card(
                condition.column,
                "values",
                values=(value,),
                negated=unequal,
                gaps="in" if unequal else "out",
            )
        case c.Compare(operator=">" | ">="):
            return Card(
                condition.column, "range", low=condition.value, low_strict=condition.operator == ">"
            )
        case c.Compare(operator="<" | "<="):
            return Card(
                condition.column,
                "range",
                high=condition.value,
                high_strict=condition.operator == "<",
            )
        case c.Between():
            return Card(condition.column, "range", condition.low, condition.high)
        case c.IsIn():
            return Card(condition.column, "values", values=condition.values)
        case c.IsNa():
            return Card(condition.column, "range", gaps="only")
        case c.Relative():
            return Card(condition.column, condition.relation, width=condition.width)
        case c.AllOf(
            parts=(c.Compare(operator=">" | ">=") as low, c.Compare(operator="<" | "<=") as high)
        ) if low.column == high.column:
            return Card(
                low.column,
                "range",
                low.value,
                high.value,
                low.operator == ">",
                high.operator == "<",
            )
        case c.Not(part=c.IsNa() as missing):
            return Card(missing.column, "range")
        case c.Not():
            inner = _plain(condition.part)
            if inner and inner.mode not in ("range", "values"):
                return replace(inner, negated=True)
            if inner and inner._test() is not None:
                return replace(
                    inner, negated=not inner.negated, gaps="out" if inner.gaps == "in" else "in"
                )
        case c.AnyOf(parts=(first, c.IsNa() as missing)):
            inner = _plain(first)
            if (
                inner
                and inner.column == missing.column
                and inner.mode in ("range", "values")
                and inner.gaps != "only"
            ):
                return replace(inner, gaps="in")
    return None


def cards_of(subspace: Subspace) -> dict[str, Card]:
    """Cards by a key that stays the same while other cards come and go."""
    cards = [
        replace(
            _plain(condition) or Card(next(condition.tests()).column, "expression"),
            original=condition,
        )
        for condition in subspace.conditions
    ]
    seen: Counter[str | None] = Counter()
    keyed = {}
    for card in cards + [Card(name, "hold") for name in subspace.held]:
        keyed[f"{seen[card.column]}{'' if card.column is None else ':' + card.column}"] = card
        seen[card.column] += 1
    return keyed


def with_cards(subspace: Subspace, cards: dict[str, Card]) -> Subspace:
    return subspace.replace(
        conditions=[card.condition() for card in cards.values() if card.mode != "hold"],
        held=list(
            dict.fromkeys(str(card.column) for card in cards.values() if card.mode == "hold")
        ),
    )
