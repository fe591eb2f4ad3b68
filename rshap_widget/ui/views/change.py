"""The form of one change, which the Plan tab and the Decision tab share."""

from rshap_widget.errors import InputError
from rshap_widget.plan.axes import Levels, Numbers
from rshap_widget.question.change import Change
from rshap_widget.question.frozen import Frozen, Scalar
from rshap_widget.question.meanings import Meanings
from rshap_widget.session.commands.change import How
from rshap_widget.session.movables import Movable, Movables
from rshap_widget.session.parsing.numbers import written, written_cell
from rshap_widget.ui.views.levels import Level
from rshap_widget.wording import percent

_LEVELS_SHOWN = 20


class LevelChoices(Frozen):
    listed: list[Level]
    """The commonest, the chosen and the row's own; or all of a one-hot group's."""
    total: int
    column: str | None
    """Where to search for those that are not listed."""


class ChangeView(Frozen):
    feature: str
    label: str
    how: How = "any"
    hows: list[How] = ["any"]
    amount: str = ""
    """The cap, or the value to set."""
    cap_unit: str | None = None
    """``None`` where a move has no size."""
    low: str = ""
    high: str = ""
    unit: str = ""
    is_date: bool = False
    cost: str = ""
    cost_per: str = ""
    levels: LevelChoices | None = None
    in_words: str
    """Blank if it has no limit and no cost."""
    is_partly_shown: bool
    """Whether it has limits or costs, from Python, for which the form has no control."""


def level_choices(
    feature: Movable, chosen: tuple[Scalar, ...] = (), own: int | None = None
) -> LevelChoices | None:
    levels = feature.levels
    if levels is None:
        return None
    marked = {feature.index_of(cell) for cell in chosen}
    indexes = list(range(len(levels)))
    is_searched = len(levels) > _LEVELS_SHOWN and isinstance(feature.axis, Levels)
    if is_searched:
        indexes = levels.commonest_first()[:_LEVELS_SHOWN].tolist()
        indexes += sorted(each for each in {*marked, own} - {*indexes} if each is not None)
    listed = [
        Level(
            index=index,
            label=levels.labels[index],
            count=levels.counts[index],
            share=percent(levels.shares[index]) if feature.profile.is_weighted else "",
            chosen=index in marked,
            own=index == own,
        )
        for index in indexes
    ]
    column = feature.name if is_searched else None
    return LevelChoices(listed=listed, total=len(levels), column=column)


def _cap_unit(feature: Movable) -> str | None:
    column = feature.column
    if feature.levels is not None and not feature.axis.is_graded:
        return None
    counts_levels = feature.meaning.order is not None or column.order_ruler is None
    if isinstance(feature.axis, Levels) and counts_levels:
        return "levels"
    if feature.profile.holds_times:
        return "days"
    return feature.meaning.unit or ""


def _cost_per(feature: Movable) -> str:
    if not isinstance(feature.axis, Numbers):
        return "per switch"
    if not feature.column.is_numeric:
        return "per day"
    unit = feature.meaning.unit
    return f"per unit ({unit})" if unit else "per unit"


def _is_partly_shown(change: Change, feature: Movable) -> bool:
    if isinstance(change.cost, tuple):
        return True
    if change.to is not None and change.direction is not None:
        return True
    if feature.levels is None:
        return change.among is not None
    if change.at_most is not None and _cap_unit(feature) is None:
        return True
    if any(feature.index_of(cell) is None for cell in _listed(change)):
        return True
    return change.between is not None


def _listed(change: Change) -> tuple[Scalar, ...]:
    if change.to is not None:
        return (change.to,)
    return change.among or ()


def change_view(
    change: Change, feature: Movable, meanings: Meanings, own: int | None = None
) -> ChangeView:
    """``own`` is the index of the explained row's level."""
    how: How = change.direction or "any"
    amount = change.at_most
    if change.to is not None:
        how = "set"
        amount = change.to
    has_directions = _cap_unit(feature) is not None or change.direction is not None
    low, high = change.between or (None, None)
    return ChangeView(
        feature=change.feature,
        label=feature.label,
        how=how,
        hows=["any", "up", "down", "set"] if has_directions else ["any", "set"],
        amount=written_cell(amount, feature.column),
        cap_unit=_cap_unit(feature),
        low=written_cell(low, feature.column),
        high=written_cell(high, feature.column),
        unit=feature.meaning.unit or "",
        is_date=feature.column.kind == "date",
        cost="" if isinstance(change.cost, tuple) else written(change.cost),
        cost_per=_cost_per(feature),
        levels=level_choices(feature, _listed(change), own),
        in_words="" if change == Change(change.feature) else change.written(meanings),
        is_partly_shown=_is_partly_shown(change, feature),
    )


def action_view(changes: tuple[Change, ...], movables: Movables) -> list[ChangeView]:
    views = []
    for change in changes:
        name = change.feature
        try:
            views.append(change_view(change, movables[name], movables.dataset.meanings))
        except InputError:  # A change from Python that does not fit the data can still be removed.
            views.append(
                ChangeView(feature=name, label=name, in_words=str(change), is_partly_shown=True)
            )
    return views
