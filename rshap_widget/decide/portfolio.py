"""Algorithm 1 for each row on its own: its best candidate, its action and its reasons."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Ints
from rshap_widget.decide.rank import Given, by_opinion, check_names, comparison_for
from rshap_widget.decide.recourse import Trials
from rshap_widget.decide.rewards import expected_of, first_best, tie_margin
from rshap_widget.errors import InputError
from rshap_widget.question.credences import Audit, Computed, Recourse
from rshap_widget.question.decision import Decision
from rshap_widget.question.inquiry import Candidate, Inquiry
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.shapley.subject import Subject
from rshap_widget.wording import names_where


@dataclass(frozen=True)
class _Offers:
    """What one candidate offers each row."""

    sizes: Ints
    actions: Ints
    rewards: Floats
    chances: Floats
    changes: dict[str, Floats]


def _offers(
    trials: Trials, subject: Subject, inquiry: Inquiry, candidate: Candidate, given: Given
) -> _Offers:
    decision, comparison, count = inquiry.decision, comparison_for(candidate, given), len(subject)
    settings = inquiry.settings_for(candidate)
    credence = decision.credence if isinstance(decision, Decision) else None
    moves = []
    if isinstance(decision, Decision) and isinstance(credence, Recourse):
        moves = trials.of(credence, decision.table, settings.value_function)
    found = trials.chances(moves, subject, comparison, settings.value_function)
    if isinstance(decision, Decision) and moves:
        expected = expected_of(np.nan_to_num(found.shares), decision.table)
        actions, every = first_best(expected, tie_margin(decision.table)), np.arange(count)
        changes: dict[str, Floats] = {}
        for i, (trial, typical) in enumerate(zip(moves, found.typical, strict=True)):
            own = subject.scored.table.values[:, trial.action.positions]
            sizes = trial.action.moved(own[:, None], typical).mean(axis=1) - own
            for place, column in enumerate(trial.action.columns):
                if column.kind not in ("category", "boolean"):
                    into = changes.setdefault(column.name, np.full(count, np.nan))
                    into[actions == i] = sizes[actions == i, place] * trial.action.size(place, 1)
        return _Offers(
            found.sizes, actions, expected[every, actions], found.shares[every, actions], changes
        )
    offers = _Offers(
        found.sizes, np.full(count, -1), np.full(count, np.nan), np.full(count, np.nan), {}
    )
    each_alone = (
        np.flatnonzero(found.sizes)[:, None]
        if isinstance(credence, Computed)
        else [np.arange(count)]
    )
    for rows in each_alone:
        explain = partial(trials.engine.explain, subject.take(rows), comparison, settings)
        appraisal = by_opinion(decision, candidate.name, explain)
        offers.rewards[rows] = np.nan if appraisal.reward is None else appraisal.reward
        if isinstance(decision, Decision) and appraisal.action is not None:
            offers.actions[rows] = action = decision.table.actions.index(appraisal.action)
            offers.chances[rows] = appraisal.credences[action][0]
    return offers


def advise(
    trials: Trials,
    subject: Subject,
    inquiry: Inquiry,
    given: Given,
    k: int,
    *,
    higher_is_better: bool | None,
) -> pd.DataFrame:
    decision, contenders, count = inquiry.decision, inquiry.contenders(), len(subject)
    if isinstance(decision, Decision) and isinstance(decision.credence, Audit):
        raise InputError("An audit is about groups of rows, not each row. Use rank.")
    check_names(inquiry)
    offers = [_offers(trials, subject, inquiry, candidate, given) for candidate in contenders]
    sizes = np.column_stack([offer.sizes for offer in offers])
    rewards = np.column_stack([offer.rewards for offer in offers])
    rewards[(sizes < max(1, inquiry.min_rows)) | np.isnan(rewards)] = -np.inf
    margin = tie_margin(decision.table) if isinstance(decision, Decision) else 0.0
    winners = np.where(np.isinf(rewards).all(axis=1), len(offers) - 1, first_best(rewards, margin))
    players = subject.population.model.players
    reasons, values, base = (
        np.full((count, k), -1),
        np.full((count, k), np.nan),
        np.full(count, np.nan),
    )
    best = _Offers(np.zeros(count, np.int64), np.full(count, -1), base.copy(), base.copy(), {})
    hidden = np.full(count, "", dtype=object)
    for i, (candidate, offer) in enumerate(zip(contenders, offers, strict=True)):
        if not len(rows := np.flatnonzero(winners == i)):
            continue
        best.sizes[rows], best.actions[rows] = offer.sizes[rows], offer.actions[rows]
        best.rewards[rows], best.chances[rows] = offer.rewards[rows], offer.chances[rows]
        for name, change in offer.changes.items():
            best.changes.setdefault(name, np.full(count, np.nan))[rows] = change[rows]
        comparison = replace(
            comparison_for(candidate, given),
            responding=inquiry.settings_for(candidate).value_function,
        )
        explanation = trials.engine.explain(
            subject.take(rows), comparison, inquiry.settings.replace(value_function=MARGINAL)
        )
        chosen = explanation.leading_reasons(k, higher_is_better=higher_is_better)[0]
        reasons[rows, : chosen.shape[1]], base[rows] = chosen, explanation.base_values
        values[rows, : chosen.shape[1]] = np.where(
            chosen >= 0, np.take_along_axis(explanation.values, chosen, 1), np.nan
        )
        hidden[rows] = explanation.hidden()
    names = np.array([candidate.name for candidate in contenders], dtype=object)
    table = {
        "prediction": subject.scored.predictions,
        "candidate": pd.Categorical.from_codes(winners, names),
        "n_reference": best.sizes,
        "base_value": base,
        "action": pd.Categorical.from_codes(
            best.actions, decision.table.actions if isinstance(decision, Decision) else ()
        ),
        "chance": best.chances,
        "reward": best.rewards,
        **{f"median_change_{name}": change for name, change in best.changes.items()},
    }
    for rank in range(k):
        table[f"reason_{rank + 1}"] = pd.Categorical.from_codes(reasons[:, rank], players.names)
        table[f"value_{rank + 1}"] = values[:, rank]
    table["hidden"] = hidden
    table["empty"] = names_where(sizes == 0, names)
    table["too_small"] = names_where((sizes > 0) & (sizes < inquiry.min_rows), names)
    return pd.DataFrame(table, index=subject.labels)
