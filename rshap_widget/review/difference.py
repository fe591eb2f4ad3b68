"""How two cases' choices differ, and what that did to the values and the action."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from rshap_widget.public import PublicNames
from rshap_widget.review.kinds import kind_of
from rshap_widget.review.record import AnyCase
from rshap_widget.review.setups import data_differences, model_differences


@dataclass(frozen=True, repr=False)
class Difference(PublicNames):
    """What changes from one review to another.

    It is false where nothing differs. Iterating gives the choices, then the effects.

    Attributes
    ----------
    choices : tuple of str
        A line for each choice that differs, and for other data or another model.
    effects : tuple of str
        What that did to the winner, the actions, the rewards and the values.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
    >>> review = rs.Review(explainer([[3.0]]))
    >>> review.diff(rs.Review(explainer([[3.0]], tolerance=0.05)))
    Choices
      Tolerance: 0.01  ⟶  0.05
    Effects
      none
    """

    choices: tuple[str, ...]
    effects: tuple[str, ...]

    _public_names = ("choices", "effects")

    def __iter__(self) -> Iterator[str]:
        return iter(self.choices + self.effects)

    def __len__(self) -> int:
        return len(self.choices) + len(self.effects)

    def __repr__(self) -> str:
        if not self:
            return "The two reviews make the same choices and have the same results."
        return f"{_section('Choices', self.choices)}\n{_section('Effects', self.effects)}"


def _section(title: str, lines: tuple[str, ...]) -> str:
    if not lines:
        return f"{title}\n  none"
    return "\n  ".join([title, *lines])


def _changed(before: dict[str, str], after: dict[str, str]) -> list[str]:
    return [name for name in before | after if before.get(name) != after.get(name)]


def changed_choices(first: AnyCase, second: AnyCase) -> list[str]:
    return _changed(kind_of(first).choices_to_compare(), kind_of(second).choices_to_compare())


def _choice_change(name: str, old: str | None, new: str | None) -> str:
    if new is None:
        return f"{name}: removed ({old})"
    if old is None:
        return f"{name}: added ({new})"
    return f"{name}: {old}  ⟶  {new}"


def _choice_changes(
    first: AnyCase, second: AnyCase, changed_by: Mapping[str, str]
) -> Iterator[str]:
    before, after = kind_of(first).choices_to_compare(), kind_of(second).choices_to_compare()
    changed = _changed(before, after)
    for name in changed:
        by = f" (by {changed_by[name]})" if name in changed_by else ""
        yield _choice_change(name, before.get(name), after.get(name)) + by
    yield from kind_of(first).unlisted_changes(second, changed)
    yield from (f"Data: {line}" for line in data_differences(first.setup, second.setup))
    yield from (f"Model: {line}" for line in model_differences(first.setup, second.setup))


def difference(first: AnyCase, second: AnyCase, changed_by: Mapping[str, str]) -> Difference:
    effects = tuple(kind_of(first).effects(second))
    return Difference(tuple(_choice_changes(first, second, changed_by)), effects)
