"""Where a stored case and a fresh one differ. A field is compared unless it is named here."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.question.question import Setup
from rshap_widget.question.utilities import Utilities
from rshap_widget.results import routes
from rshap_widget.results.appraisal import Appraisal
from rshap_widget.review.record import Case, Result
from rshap_widget.review.recording import as_array
from rshap_widget.wording import number, shortened

Keys = tuple[str | int, ...]
Slacks = Mapping[Keys, float | Floats]

# Float32 libraries differ between machines in about the seventh digit.
ROUNDING = 1e-5
_ARITHMETIC = 1e-9
STANDARD_ERRORS = 5
# An audit's belief is a share of draws. Rounding moves a few of them, and noise many more.
_BELIEF_BY_ROUNDING = 1e-3
_BELIEF_BY_NOISE = 0.05

_QUESTION = {"form", "rows", "goal", "wording", "title", "purpose", "planning", "cohort", "graph"}
_HISTORY = {"dropped", "versions"}
_COMPARED_APART = {"setup", "features", "results", "plans", "disparities"}
_TABLES = {
    "values": "value",
    "standard_errors": "standard error",
    "reference_errors": "reference error",
}
_BY_ROW = {
    "predictions": "the prediction",
    "base_values": "the base value",
    "n_reference": "the number of reference rows",
}


@dataclass(frozen=True)
class Mismatch:
    keys: Keys
    """Those that lead to it from its result, or from the case."""
    then: Any
    now: Any
    candidate: str | None = None
    label: str = ""

    @property
    def field(self) -> str:
        """The field of the case, the result or its appraisal."""
        return str(next(key for key in self.keys if key != "appraisal"))

    def _keys_in_words(self) -> str:
        steps = [f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.keys]
        return "".join(steps).removeprefix(".appraisal").removeprefix(".")

    def __str__(self) -> str:
        label = self.label if self.label else self._keys_in_words()
        against = "" if self.candidate is None else f"against {self.candidate!r}, "
        digits = 7 if _written(self.now, 7) != _written(self.then, 7) else 15
        now = _written(self.now, digits)
        then = _written(self.then, digits)
        return f"{against}{label} is {now}, and was {then}."


def _written(value: Any, digits: int) -> str:
    if value is None:
        return "absent"
    return number(value, digits) if isinstance(value, float) else shortened(repr(value), 200)


def _is_close(then: Any, now: Any, slack: float) -> bool:
    kinds = {type(then), type(now)}
    if float not in kinds or not kinds <= {int, float}:
        return False
    return bool(abs(then - now) <= slack + _ARITHMETIC * abs(now))


def tree_mismatches(then: Any, now: Any, slacks: Slacks, keys: Keys = ()) -> Iterator[Mismatch]:
    """Compare two trees of plain data. The slack at some keys holds for all below them."""
    if isinstance(now, np.ndarray) and isinstance(then, np.ndarray):
        yield from _worst_cell(then, now, slacks[keys], keys)
    elif isinstance(now, np.ndarray) or isinstance(then, np.ndarray):
        old, new = (None if each is None else "a table" for each in (then, now))
        yield Mismatch(keys, old, new)
    elif isinstance(then, dict) and isinstance(now, dict):
        for key in then | now:
            yield from tree_mismatches(then.get(key), now.get(key), slacks, (*keys, key))
    elif then == now:
        return
    elif isinstance(then, tuple) and isinstance(now, tuple) and len(then) == len(now):
        for i, (old, new) in enumerate(zip(then, now, strict=True)):
            yield from tree_mismatches(old, new, slacks, (*keys, i))
    else:
        slack = next((slacks[above] for above in slacks if keys[: len(above)] == above), 0.0)
        if not _is_close(then, now, float(slack)):
            yield Mismatch(keys, then, now)


def _worst_cell(then: Floats, now: Floats, slack: float | Floats, keys: Keys) -> Iterator[Mismatch]:
    off = ~np.isclose(then, now, rtol=0, atol=slack, equal_nan=True)
    if off.any():
        distances = np.where(off, np.nan_to_num(np.abs(then - now), nan=np.inf), -1)
        row, feature = map(int, np.unravel_index(distances.argmax(), off.shape))
        yield Mismatch((*keys, row, feature), then.item(row, feature), now.item(row, feature))


def first_in_each_field(found: Iterable[Mismatch]) -> list[Mismatch]:
    first: dict[str, Mismatch] = {}
    for each in found:
        first.setdefault(each.field, each)
    return list(first.values())


def slacks_of_a_plan(keys: Keys, setup: Setup) -> dict[Keys, float]:
    """A plan is scored on the "auto" scale: a probability, where the values are logits."""
    size = max(setup.prediction_size, 1) if setup.scale == "logit" else setup.prediction_size
    scores = ("prediction", "prediction_alone", "cut_offs")
    return {(*keys, field): ROUNDING * size for field in scores}


def without_words(plan: dict[str, Any]) -> None:
    del plan["outcome"]
    for move in (*plan["moves"], *plan["consequences"]):
        del move["meaning"]


def _plain(result: Result, order: list[int], *, with_words: bool) -> dict[str, Any]:
    """A result as plain data, with its tables as arrays whose features are in ``order``."""
    plain = result.model_dump(exclude=set(_TABLES))
    plan = plain["appraisal"]["plan"]
    if plan is not None and not with_words:
        without_words(plan)
    for field in _TABLES:
        plain[field] = as_array(getattr(result, field), order)
    if plain["standard_errors"] is None:
        plain["standard_errors"] = 0 * plain["values"]
    return plain


def _noise(then: dict[str, Any], now: dict[str, Any], rounding: float) -> Floats:
    """Rows by features: how far sampling may have moved a value.

    The seed is the same, so as a rule not at all. But rounding can send an estimate down
    another path, and then both its values and its errors change, and the values still add up.
    """
    old = np.nan_to_num(then["standard_errors"])
    new = np.nan_to_num(now["standard_errors"])
    other_errors = ~np.isclose(old, new, rtol=1e-4, atol=0).all(axis=1)
    other_values = (np.abs(then["values"] - now["values"]) > rounding).any(axis=1)
    adds_up = np.abs((then["values"] - now["values"]).sum(axis=1)) <= 2 * rounding
    both = np.hypot(new, np.minimum(old, new.max(axis=1, keepdims=True)))
    return np.where((other_errors & other_values & adds_up)[:, None], STANDARD_ERRORS * both, 0)


def _of_an_error(errors: Floats, rounding: float) -> Floats:
    """A standard error comes from many predictions, whose rounding mostly cancels."""
    return np.asarray(rounding / 100 + np.nan_to_num(errors) / 1000)


def _slacks(now: dict[str, Any], noise: Floats, case: Case) -> Slacks:
    """What rounding and noise allow. Every other number must agree to nine digits."""
    rounding = ROUNDING * case.setup.prediction_size
    row_noise = noise.max(axis=1, keepdims=True)
    slacks: dict[Keys, float | Floats] = {
        ("predictions",): rounding,
        ("base_values",): rounding,
        ("values",): rounding + noise,
        ("standard_errors",): _of_an_error(now["standard_errors"], rounding) + row_noise,
        ("reference_errors",): rounding + row_noise,
        **slacks_of_a_plan(("appraisal", "plan"), case.setup),
    }
    utilities = case.inquiry.utilities
    if utilities is not None:
        slacks |= _slacks_of_beliefs(now["appraisal"], noise, rounding, utilities)
    return slacks


def _slacks_of_beliefs(
    appraisal: dict[str, Any], noise: Floats, rounding: float, utilities: Utilities
) -> dict[Keys, float]:
    """For an audit's gap, the credences, and the rewards that follow from them."""
    slacks: dict[Keys, float] = {}
    belief = 0.0
    if appraisal["audit"] is not None:
        belief = _BELIEF_BY_NOISE if noise.any() else _BELIEF_BY_ROUNDING
    of_a_gap = 2 * rounding + noise.max()
    for field in ("gap", "gap_interval", "split", "split_errors"):
        slacks["appraisal", "audit", field] = of_a_gap
    slacks["appraisal", "audit", "credence"] = belief
    for part in ("direct", "whole"):
        slacks["appraisal", "audit", part, "gap"] = of_a_gap
        slacks["appraisal", "audit", part, "interval"] = of_a_gap
        slacks["appraisal", "audit", part, "credence"] = belief
    slacks["appraisal", "credences"] = belief
    utility = belief * np.ptp(utilities.values) + utilities.tie_margin
    for field in ("expected", "reward", "reward_interval"):
        slacks["appraisal", field] = float(utility)
    return slacks


def _in_result(then: Result, now: Result, stored: Case, fresh: Case) -> Iterator[Mismatch]:
    """The first mismatch in each field."""
    # An explainer with other words for the same table gives the same plan.
    with_words = stored.wording == fresh.wording
    old = _plain(then, list(range(len(stored.features))), with_words=with_words)
    order = [fresh.features.index(name) for name in stored.features]
    new = _plain(now, order, with_words=with_words)
    noise = _noise(old, new, ROUNDING * fresh.setup.prediction_size)
    converged_otherwise = np.not_equal(then.converged, now.converged)
    if converged_otherwise.any() and noise[converged_otherwise].any(axis=1).all():
        # The other path met the tolerance where this one did not, or the reverse.
        new |= {"converged": old["converged"], "notes": old["notes"]}
    if routes.are_same(then.method, now.method):
        new["method"] = old["method"]
    for found in first_in_each_field(tree_mismatches(old, new, _slacks(new, noise, fresh))):
        yield replace(found, candidate=then.name, label=_cell_label(found.keys, stored))


def in_row(row: int, case: Case) -> str:
    """To open a label, where there are several rows."""
    return f"in row {case.rows.labels[row]}, " if len(case.rows.labels) > 1 else ""


def _cell_label(keys: Keys, case: Case) -> str:
    match keys:
        case (str(field), int(row), int(feature)) if field in _TABLES:
            return f"{in_row(row, case)}the {_TABLES[field]} of {case.features[feature]}"
        case (str(field), int(row)) if field in _BY_ROW:
            return f"{in_row(row, case)}{_BY_ROW[field]}"
    return ""


def _standing(appraisal: Appraisal) -> tuple[bool, float]:
    """What a ranking is sorted by, highest first."""
    if appraisal.barred:
        return False, 0
    return True, 0 if appraisal.reward is None else appraisal.reward


def _order_stands(stored: Case, fresh: dict[str, Result]) -> bool:
    """Whether the order is the same, or follows beliefs that are off by a few draws."""
    if [result.name for result in stored.results] == list(fresh):
        return True
    if sorted(result.name for result in stored.results) != sorted(fresh):
        return False
    pairs = [(result.appraisal, fresh[result.name].appraisal) for result in stored.results]
    moved = any(old.audit and old.reward != new.reward for old, new in pairs)
    standing = [_standing(result.appraisal) for result in stored.results]
    return moved and standing == sorted(standing, reverse=True)


def mismatches(stored: Case, fresh: Case) -> Iterator[Mismatch]:
    """Everything that was computed and differs, apart from the set-up."""
    if sorted(stored.features) != sorted(fresh.features):
        yield Mismatch(("features",), stored.features, fresh.features, label="the list of features")
        return
    by_name = {result.name: result for result in fresh.results}
    for result in stored.results:
        if result.name in by_name:
            yield from _in_result(result, by_name[result.name], stored, fresh)
    if not _order_stands(stored, by_name):
        names = [result.name for result in stored.results]
        yield Mismatch(("results",), names, list(by_name), label="the order of the results")
    left_out = _QUESTION | _HISTORY | _COMPARED_APART
    yield from tree_mismatches(
        stored.model_dump(exclude=left_out), fresh.model_dump(exclude=left_out), {}
    )
