"""Edit stated probabilities, so that each row adds up to 1."""

from collections.abc import Mapping

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.errors import InputError, quoted
from rshap_widget.question.credences import Stated
from rshap_widget.question.probabilities import ProbabilityTable
from rshap_widget.question.utilities import Utilities
from rshap_widget.session import commands as do
from rshap_widget.session.edits.utilities import EditedTable, position_of
from rshap_widget.session.parsing.numbers import read_amount

SLACK = 1e-9
"""How far past 1 a sum may be by rounding alone."""
OUT_OF_RANGE = "A probability lies between 0 and 1, or between 0% and 100%."


def without(stated: Stated, candidate: str) -> Stated:
    return Stated({name: each for name, each in stated.probabilities.items() if name != candidate})


def _balanced(row: Floats, given: Mapping[int, float]) -> Floats:
    """The later outcomes take up the difference, so that a row can be typed from left to right."""
    row = row.copy()
    row[list(given)] = list(given.values())
    outcomes = np.arange(len(row))
    adjusted = outcomes > max(given)
    if not adjusted.any() or row[~adjusted].sum() > 1 + SLACK:
        adjusted = ~np.isin(outcomes, list(given))
    if adjusted.any():
        shares = row[adjusted] if row[adjusted].any() else np.ones(adjusted.sum())
        remainder = max(0, 1 - row[~adjusted].sum())
        row[adjusted] = np.round(shares / shares.sum() * remainder, 12)
    return row


def with_row(
    stated: Stated, table: Utilities, candidate: str, action: str | None, given: Mapping[int, float]
) -> Stated:
    """``given`` maps some outcomes' positions to their probabilities.

    A candidate that was blank takes them for every action.
    """
    edited = range(len(table.actions)) if action is None else [position_of(action, table.actions)]
    if candidate in stated.probabilities:
        rows = stated.probabilities[candidate].aligned(table)
        for index in edited:
            rows[index] = _balanced(rows[index], given)
    else:
        rows = _balanced(np.zeros(len(table.outcomes)), given)[None]
    restated = ProbabilityTable(rows=rows.tolist())
    if not restated.differs_by_action:
        restated = ProbabilityTable(rows=restated.rows[:1])
    return Stated({**stated.probabilities, candidate: restated})


def with_probability(stated: Stated, table: Utilities, edit: do.SetProbability) -> Stated:
    if edit.action is None and not edit.text.strip():
        return without(stated, edit.candidate)
    probability = read_amount(edit.text)
    if not 0 <= probability <= 1:
        raise InputError(OUT_OF_RANGE)
    outcome = position_of(edit.outcome, table.outcomes)
    return with_row(stated, table, edit.candidate, edit.action, {outcome: probability})


def what_became_of(before: Stated, after: Stated, old: Utilities, edited: EditedTable) -> list[str]:
    """What an edit of the utility table did to the probabilities, beyond carrying them over."""
    new = edited.table
    notices = []
    blanked = [name for name in before.probabilities if name not in after.probabilities]
    if blanked:
        notices.append(f"The probabilities of {quoted(blanked)} no longer fit, and are blank.")
    if after.probabilities and len(new.outcomes) < len(old.outcomes):
        notices.append("The other probabilities are scaled to add up to 1.")
    known = {*old.actions, *edited.renamed.values()}
    added = [name for name in new.actions if name not in known]
    if added and after.depends_on_actions():
        notices.append(f"Check the probabilities of {quoted(added)}: they start as the mean.")
    return notices
