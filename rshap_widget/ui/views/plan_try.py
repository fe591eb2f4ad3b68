"""What the model predicts for values that are tried by hand."""

from textwrap import shorten

import numpy as np

from rshap_widget.arrays import Floats, Mask
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.errors import InputError
from rshap_widget.plan.axes import Numbers
from rshap_widget.plan.consequences import Effects
from rshap_widget.plan.problem import PlanProblem
from rshap_widget.question.frozen import Frozen
from rshap_widget.results.counts import by_weight
from rshap_widget.session import commands as do
from rshap_widget.session.answers import attempt
from rshap_widget.session.edits.changes import called_by_label, chosen_cell, read_cell
from rshap_widget.session.messages import on_screen
from rshap_widget.session.movables import Movable
from rshap_widget.session.plan_goal import aim_of, function_for_plans
from rshap_widget.session.profiles import Profiles
from rshap_widget.session.state import WorkbenchState
from rshap_widget.table import weighted
from rshap_widget.table.levels import shown
from rshap_widget.table.table import Table, same_value
from rshap_widget.wording import beside, joined

_LONGEST_ERROR = 120


class Tried(Frozen):
    prediction: float
    """On the scale of the goal. For a cohort, the mean."""
    n_meeting: int
    meets_goal: bool
    """Whether every row does."""
    text: str
    notes: list[str]


def _encoded(typed: str | int, feature: Movable) -> Floats:
    if feature.lock:
        raise InputError(f"{feature.label} is {feature.lock}, so it stays as it is.")
    with called_by_label(feature):
        cell = chosen_cell(typed, feature) if isinstance(typed, int) else read_cell(typed, feature)
        return feature.axis.value_of(cell)


def _is_outside_the_data(value: Floats, feature: Movable) -> bool:
    if not isinstance(feature.axis, Numbers):
        return False
    in_data = feature.axis.places_in_data
    return not ((in_data <= value).any() and (in_data >= value).any())


def _what_follows(explained: ExplainedRows, after: Table, typed: Mask) -> list[str]:
    dataset = explained.dataset
    differs = ~same_value(after.values, explained.table.values).all(axis=0)
    parts = []
    for position in np.flatnonzero(differs & ~typed):
        column = after.columns[position]
        part = dataset.meanings.label(column.name)
        if len(after) == 1:
            part += f" ({shown(column, dataset.feature(column.name), after.values[0, position])})"
        parts.append(part)
    return [f"This also moves {joined(parts)}."] if parts else []


def _outside_in_words(feature: Movable) -> str:
    in_data = feature.axis.places_in_data
    low, high = (feature.profile.show(end) for end in (np.nanmin(in_data), np.nanmax(in_data)))
    return f"That {feature.label} is outside the data's range, {low} to {high}."


def _predictions(after: Table, dataset: Dataset, likely_causes: list[str]) -> Floats:
    predictions = attempt(dataset.model.predict_auto, after)
    if not isinstance(predictions, Exception):
        return predictions
    dataset.model.require_unchanged()
    first_line, *_ = on_screen(predictions).strip().splitlines() or [""]
    said = f"Its error: {shorten(first_line, _LONGEST_ERROR, placeholder='…')}"
    raise InputError(" ".join(["The model cannot score this.", *likely_causes, said]))


def try_values(
    command: do.TryValues, state: WorkbenchState, explained: ExplainedRows, profiles: Profiles
) -> Tried:
    """As a plan is carried out: formulas are worked out again, and effects respond."""
    dataset, movables = explained.dataset, profiles.movables
    dataset.model.require_unchanged()
    table = explained.table.holding(explained.table.values.copy())
    typed = np.zeros(len(table.columns), dtype=bool)
    notes = []
    for name, text in command.values.items():
        if isinstance(text, str) and not text.strip():
            continue
        feature = movables[name]
        value = _encoded(text, feature)
        table.values[:, feature.axis.positions] = value
        typed[feature.axis.positions] = True
        if _is_outside_the_data(value, feature):
            notes.append(_outside_in_words(feature))

    aim = aim_of(state, explained)
    effects = Effects.under(function_for_plans(state), dataset, movables.mechanisms, typed)
    problem = PlanProblem(dataset, (dataset.model,), aim.goal, (), (), effects, None)
    owners = np.arange(len(explained))
    after, is_sound = problem.follow(explained, owners, table)
    if not is_sound.all():
        raise InputError("With these values, a feature's formula has no result.")
    predictions = _predictions(after, dataset, notes)
    met = problem.meets_goal(explained, owners, after, predictions[None])

    share = by_weight(met, explained.weights)
    text = f"{met.sum():,} of {len(met):,} rows{share} would meet the goal."
    if len(met) == 1:
        outcome = aim.words.outcome(met=bool(met[0]))
        figure = beside(predictions[0], problem.cut_offs, in_points=aim.words.in_points)
        text = f"Prediction {figure}: {outcome}."
    return Tried(
        prediction=weighted.mean(predictions, explained.weights),
        n_meeting=met.sum(),
        meets_goal=met.all(),
        text=text,
        notes=[*_what_follows(explained, after, typed), *notes],
    )
