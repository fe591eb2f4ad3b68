"""The reasons that a letter gives: the rules that were broken, and then what hurt the score."""

from dataclasses import dataclass

import numpy as np

from rshap_widget.data.dataset import Dataset
from rshap_widget.notice.requirements import Requirement, bounds_by_column, requirement_of
from rshap_widget.notice.score_reasons import ScoreReasons
from rshap_widget.notice.values import InWords, OwnValues, Value
from rshap_widget.notice.verdicts import Verdicts
from rshap_widget.results.reasons import NO_FEATURE


@dataclass(slots=True, repr=False)
class Reason(InWords):
    feature: str
    """The column's or the group's own name."""
    label: str
    wording: str
    value: Value
    protected: bool
    rule: Requirement | None = None
    """What the goal asks, where the reason is that this was not met."""

    def __str__(self) -> str:
        stated = f"{self.wording}: {self.value}"
        if self.rule is None:
            return stated
        if self.rule.parts:
            return f"{self.rule}. Your application has {self.value}."
        return f"{stated} (this {self.rule.demand})"


def is_protected(name: str, dataset: Dataset) -> bool:
    if name in dataset.context_names:
        return dataset.meanings.of(name).protected
    return bool(dataset.protected[dataset.model.players.columns([name])].any())


def _for_a_rule(
    rule: Requirement, rows: list[int], dataset: Dataset, own: OwnValues
) -> list[Reason]:
    """``Feature.reason`` is not used: "Loan too large" would be false of one that is too small."""
    limits = {name: [each.raw for each in of] for name, of in bounds_by_column(rule).items()}
    feature = ", ".join(limits)
    label = ", ".join(map(dataset.meanings.label, limits))
    protected = any(is_protected(name, dataset) for name in limits)
    found = []
    for row in rows:
        parts = tuple(own.of_column(name, row, bounds) for name, bounds in limits.items())
        value = parts[0] if len(parts) == 1 else Value(None, label, parts=parts)
        found.append(Reason(feature, label, label, value, protected, rule))
    return found


def reasons_by_row(
    verdicts: Verdicts, scored: ScoreReasons, own: OwnValues, k: int
) -> list[tuple[Reason, ...]]:
    dataset = scored.rows.dataset
    listed: list[list[Reason]] = [[] for _ in verdicts.met]
    for rule, is_broken in verdicts.broken_rules.items():
        rows = np.flatnonzero(is_broken).tolist()
        requirement = requirement_of(rule, dataset, own)
        for row, reason in zip(rows, _for_a_rule(requirement, rows, dataset, own), strict=True):
            listed[row].append(reason)
    meanings = dataset.meanings
    features = [
        (name, meanings.label(name), meanings.reason(name), is_protected(name, dataset))
        for name in dataset.model.players.names
    ]
    for row, chosen in enumerate(scored.features.tolist()):
        for feature in chosen:
            if feature != NO_FEATURE:
                name, label, wording, protected = features[feature]
                listed[row].append(Reason(name, label, wording, own.of(name, row), protected))
    return [tuple(each[:k]) for each in listed]
