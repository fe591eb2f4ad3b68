"""A disparity table as a review holds it: asking for it again, and saying how two differ."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rshap_widget.explainer import Explainer
from rshap_widget.question.meanings import Meanings
from rshap_widget.question.question import Setup
from rshap_widget.results import disparity_sentences as sentences
from rshap_widget.results.disparities import Disparities
from rshap_widget.results.disparity_table import DisparityTable, GroupLine
from rshap_widget.review.mismatches import (
    ROUNDING,
    STANDARD_ERRORS,
    Keys,
    Mismatch,
    tree_mismatches,
)
from rshap_widget.wording import number, percent

# Another release of SciPy may find the limits to other digits.
_ROUNDING_OF_LIMITS = 1e-6
_FEATURES_SHOWN = 3
_NOT_COMPARED = {"asked", "meanings", "plan_terms", "rows", "lines", "features"}


def table_choices(table: DisparityTable, words: Meanings) -> dict[str, str]:
    rows = "all of the data"
    if table.rows is not None:
        rows = f"{table.n_rows:,} that were given (fingerprint {table.rows[:8]})"
    listed = table.asked.choices(words)
    return listed | {"Goal of the groups": words.in_words(table.goal), "Rows in the groups": rows}


def compare_again(table: DisparityTable, explainer: Explainer, rows: Any = None) -> Disparities:
    """With the table's own goal and words."""
    return explainer.told(table.meanings).compare_groups(table.asked, rows)


def _plain(table: DisparityTable) -> dict[str, Any]:
    """Groups and features go by name, so that the order of the data's columns is no difference."""
    lines = {}
    for line in table.lines:
        lines[line.name] = line.model_dump() | {
            "split": table.split_of(line),
            "split_errors": table.split_errors_of(line),
        }
    return table.model_dump(exclude=_NOT_COMPARED) | {"lines": lines}


def _slacks(table: DisparityTable, setup: Setup) -> dict[Keys, float]:
    rounding = 2 * ROUNDING * setup.prediction_size
    slacks: dict[Keys, float] = {}
    for line in table.lines:
        noise = max(line.split_errors)
        slacks["lines", line.name, "gap"] = rounding
        slacks["lines", line.name, "split"] = rounding + STANDARD_ERRORS * noise
        slacks["lines", line.name, "split_errors"] = rounding + noise
        slacks["lines", line.name, "ratio_low"] = _ROUNDING_OF_LIMITS * line.ratio_low
        slacks["lines", line.name, "ratio_high"] = _ROUNDING_OF_LIMITS * (line.ratio_high or 0)
    return slacks


def _field_in_words(*keys: str | int) -> str:
    """A column of ``to_frame()`` goes by its own name."""
    match keys:
        case ("behind",):
            return "the group that is most clearly ahead of it"
        case ("split", feature):
            return f"the part of {feature} in the gap"
        case ("split_errors", feature):
            return f"the standard error of the part of {feature}"
    return str(keys[-1])


def _labelled(found: Mismatch) -> tuple[str, Mismatch]:
    """With the field that it is in."""
    keys = ("disparities", *found.keys)
    match found.keys:
        case ("lines", name):
            then, now = (None if each is None else "there" for each in (found.then, found.now))
            return "lines", Mismatch(keys, then, now, label=f"the group {name!r}")
        case ("lines", name, field, *within):
            label = f"in the group {name!r}, {_field_in_words(field, *within)}"
            return str(field), replace(found, keys=keys, label=label)
    return found.field, replace(found, keys=keys)


def table_mismatches(
    stored: DisparityTable | None, fresh: DisparityTable | None, setup: Setup
) -> Iterator[Mismatch]:
    """The first in each field. A case that holds no table has none."""
    if stored is None:
        return
    if fresh is None:
        yield Mismatch(("disparities",), sentences.verdict(stored), None)
        return
    first: dict[str, Mismatch] = {}
    for found in tree_mismatches(_plain(stored), _plain(fresh), _slacks(fresh, setup)):
        first.setdefault(*_labelled(found))
    yield from first.values()


def figures_of(table: DisparityTable, line: GroupLine) -> dict[str, str]:
    """A group's main figures, as they are read."""
    figures = {
        "rows": f"{line.n:,}",
        "rate": f"{number(100 * line.rate)}%",
        "ratio": sentences.written_ratio(table.ratio(line)),
        "range": sentences.written_interval(line),
        "gap": number(line.gap, signed=True),
    }
    if line.ways is not None:
        figures["no plan"] = percent(line.ways.no_plan)
        if line.ways.median_cost is not None:
            figures["median cost"] = number(line.ways.median_cost)
    return figures


def _split_changes(
    before: dict[str, float], after: dict[str, float], noise: float
) -> dict[str, tuple[str, str]]:
    moves = {name: abs(after.get(name, 0) - before.get(name, 0)) for name in before | after}
    largest = sorted(moves, key=moves.__getitem__, reverse=True)[:_FEATURES_SHOWN]
    return {
        f"part of {name}": (
            number(before.get(name, 0), signed=True),
            number(after.get(name, 0), signed=True),
        )
        for name in largest
        if moves[name] > noise
    }


def _line_changes(
    first: DisparityTable, old: GroupLine, second: DisparityTable, new: GroupLine, setup: Setup
) -> Iterator[str]:
    before, after = figures_of(first, old), figures_of(second, new)
    pairs = {name: (before.get(name, "none"), after.get(name, "none")) for name in before | after}
    pairs |= _split_changes(
        first.split_of(old),
        second.split_of(new),
        _slacks(second, setup)["lines", new.name, "split"],
    )
    changed = [f"{name} {then} ⟶ {now}" for name, (then, now) in pairs.items() if then != now]
    if changed:
        yield f"Group {new.name!r}: {'; '.join(changed)}"


def table_changes(
    first: DisparityTable | None, second: DisparityTable | None, setup: Setup
) -> Iterator[str]:
    """What became of the finding, and of each group that both have."""
    then, now = ("none" if each is None else sentences.verdict(each) for each in (first, second))
    if then != now:
        yield f"Finding on groups: {then} ⟶ {now}"
    if first is None or second is None:
        return
    earlier = {line.name: line for line in first.lines}
    for line in second.lines:
        if line.name in earlier:
            yield from _line_changes(first, earlier[line.name], second, line, setup)
