"""A disparity table in sentences. They claim only what its intervals show."""

import math
from collections.abc import Iterator

from rshap_widget.question.direction import implied_direction
from rshap_widget.results.disparity_table import (
    FEWEST_ROWS,
    FOUR_FIFTHS,
    DisparityTable,
    GroupLine,
)
from rshap_widget.results.plan import what_a_cost_means
from rshap_widget.wording import abridged, agreeing, counted, joined, number, percent

_NAMES_LISTED = 4
_CARRIERS_NAMED = 3
_LEAST_PART_OF_A_GAP = 0.1
_STANDARD_ERRORS = 3
_FEW_TO_COMPARE_WITH = 300
_FAR_LARGER = 5


def _named(line: GroupLine) -> str:
    return f"“{line.name}”"


def _listed(lines: list[GroupLine], word: str = "and") -> str:
    names = [_named(line) for line in lines]
    return joined(abridged(names, _NAMES_LISTED, "{} more"), word)


def _subject(lines: list[GroupLine]) -> str:
    """With its verb."""
    if len(lines) == 1:
        return f"The group {_listed(lines)} is"
    return f"The groups {_listed(lines)} are"


def written_ratio(ratio: float) -> str:
    """With digits enough to stay on its side of 1, of four fifths and of 0."""
    if math.isnan(ratio):
        return "n/a"
    if math.isinf(ratio):
        return "∞"
    for decimals in range(2, 7):
        text = f"{ratio:,.{decimals}f}"
        if ratio in (0, FOUR_FIFTHS, 1) or round(ratio, decimals) not in (0, FOUR_FIFTHS, 1):
            break
    return text


def written_rate(rate: float) -> str:
    """Rare outcomes need decimals, or a ratio of 2 would be that of 1% to 1%."""
    if 0 < rate < 0.095:
        return f"{number(100 * rate, 2)}%"
    if 0.995 <= rate < 1:
        return f"{math.floor(1000 * rate) / 10}%"
    return percent(rate)


def written_interval(line: GroupLine) -> str:
    if line.ratio_high is None:
        return f"{written_ratio(line.ratio_low)} or more"
    return f"{written_ratio(line.ratio_low)} to {written_ratio(line.ratio_high)}"


def outcome_word(table: DisparityTable) -> str | None:
    """The user's own, unless there is none or it is of another goal."""
    word = table.meanings.outcome(met=True)
    return None if word == table.meanings.replace(outcomes=None).outcome(met=True) else word


def meeting(table: DisparityTable) -> str:
    """To follow a share of people."""
    word = outcome_word(table)
    return "meet the goal" if word is None else f"get the outcome “{word}”"


def marks(table: DisparityTable, line: GroupLine) -> list[str]:
    """What to know of a line before reading its figures."""
    applies = {
        "comparison group": line is table.comparison,
        "worse off": line.is_worse_off,
        f"worse off than “{line.behind}”": line.behind is not None and not line.is_worse_off,
        "better off": line.is_better_off,
        "small": line.is_small,
        "missing value": line.has_missing_value,
        "none meets the goal": line.rate == 0,
    }
    return [mark for mark, does in applies.items() if does]


def verdict(table: DisparityTable) -> str:
    others, versus = table.others(), _named(table.comparison)
    worse = [line for line in others if line.is_worse_off]
    better = [line for line in reversed(others) if line.is_better_off]
    sentences = []
    if worse:
        sentences.append(f"{_subject(worse)} worse off than {versus}.")
    if better:
        sentences.append(f"{_subject(better)} better off than {versus}.")
    if not sentences:
        sentences.append(f"These data do not show any group to be worse off than {versus}.")
    if table.behind_another():
        opening = "Also" if worse else "However"
        sentences.append(f"{opening}, {_behind_another(table)}.")
    return " ".join(sentences)


def _behind_another(table: DisparityTable) -> str:
    pairs = table.behind_another()
    _, ahead = pairs[0]
    lines = [line for line, other in pairs if other is ahead]
    verb = agreeing(len(lines), "is", "are")
    text = f"{_listed(lines)} {verb} shown to be worse off than {_named(ahead)}"
    rest = [line for line, other in pairs if other is not ahead]
    return f"{text}, and {_listed(rest)} than another group" if rest else text


def rates_behind_another(table: DisparityTable) -> str:
    """Of the largest group whose gap the comparison group does not show."""
    pairs = table.behind_another()
    return f"{_rates(table, *pairs[0])}." if pairs else ""


def leading_line(table: DisparityTable) -> GroupLine:
    """The group to tell of first: the worst off of those with a finding, or else of all."""
    others = table.others()
    with_finding = [line for line in others if line.is_worse_off]
    with_finding += [line for line in reversed(others) if line.is_better_off]
    lines = with_finding or others
    return next((line for line in lines if not line.is_small), lines[0])


def _rates(table: DisparityTable, line: GroupLine, versus: GroupLine) -> str:
    size = f" (only {counted(line.n, 'row')})" if line.n < FEWEST_ROWS else ""
    return (
        f"In {_named(line)}{size}, {written_rate(line.rate)} {meeting(table)}, against "
        f"{written_rate(versus.rate)} in {_named(versus)}"
    )


def how_much(table: DisparityTable, line: GroupLine) -> str:
    rates = _rates(table, line, table.comparison)
    if table.comparison.rate == 0:
        return f"{rates}."
    return (
        f"{rates}: {written_ratio(table.ratio(line))} times as often, or "
        f"{written_interval(line)} times once chance is allowed for."
    )


def _against_four_fifths(line: GroupLine) -> str:
    """For a group that is not better off."""
    convention = "four fifths (0.80), a common rule of thumb and not a legal test"
    if line.highest_ratio < FOUR_FIFTHS:
        return f"The ratio for {_named(line)} is shown to be under {convention}."
    if line.ratio_low >= FOUR_FIFTHS:
        return f"The ratio for {_named(line)} is shown to be at least {convention}."
    return f"It is open whether the ratio for {_named(line)} is under {convention}."


def caution(table: DisparityTable, line: GroupLine) -> str:
    """What a group's interval settles, and what it does not."""
    said = []
    if not line.is_better_off and table.comparison.rate > 0:
        said.append(_against_four_fifths(line))
    if not line.is_worse_off and not line.is_better_off:
        said.append("To show no gap is not proof that there is none.")
    return " ".join(said)


def carriers(table: DisparityTable, line: GroupLine) -> list[tuple[str, float]]:
    """The labels and parts of the features that carry most of a gap, beyond sampling noise."""
    parts = [
        (table.meanings.label(name), part)
        for name, part, error in zip(table.features, line.split, line.split_errors, strict=True)
        if part * line.gap > 0 and abs(part) > _STANDARD_ERRORS * error
    ]
    parts.sort(key=lambda each: -abs(each[1]))
    least = _LEAST_PART_OF_A_GAP * abs(parts[0][1]) if parts else 0
    return [each for each in parts[:_CARRIERS_NAMED] if abs(each[1]) >= least]


def through_what(table: DisparityTable, line: GroupLine) -> str:
    if line.gap == 0:
        return f"On average, the model scores {_named(line)} the same."
    side = "lower" if line.gap < 0 else "higher"
    unit = {"points": " points", "prediction": "", "score": ""}.get(
        table.output_name, f" (in {table.output_name})"
    )
    text = f"On average, the model scores {_named(line)} {number(abs(line.gap), 2)}{unit} {side}"
    if implied_direction(table.goal) is False:
        text = f"A lower score is better here. {text}"
    carried = carriers(table, line)
    if not carried:
        return f"{text}."
    about = "about " if any(line.split_errors) else ""
    parts = [f"{label} ({about}{number(abs(part), 2)})" for label, part in carried]
    is_offset = sum(abs(part) for _, part in carried) > (1 + _LEAST_PART_OF_A_GAP / 2) * abs(
        line.gap
    )
    offset = ", which other features partly offset" if is_offset else ""
    return f"{text}, above all through {joined(parts)}{offset}."


def way_out(table: DisparityTable, line: GroupLine) -> str:
    """What the allowed changes can do for those of a group who miss the goal."""
    ways = line.ways
    if ways is None:
        return f"Nobody in {_named(line)} misses the goal."
    who = f"Of the {ways.n_missing:,} in {_named(line)} who miss the goal"
    not_found = ways.no_plan - ways.no_plan_proved
    lacking = []
    if ways.no_plan_proved:
        lacking.append(f"{percent(ways.no_plan_proved)} have no allowed way to reach it")
    if not_found > 0:
        lacking.append(f"for {percent(not_found)} the search found no way, though one may exist")
    if ways.median_cost is None:
        return f"{who}, {joined(lacking)}."
    cost = f"at a median cost of {number(ways.median_cost)}"
    if not lacking:
        return f"{who}, all have a way to reach it, {cost}."
    return f"{who}, {joined(lacking)}; the rest have one, {cost}."


def unit_of_cost(table: DisparityTable, lines: list[GroupLine]) -> str:
    """What the median costs of these groups are measured in, if they have any."""
    if all(line.ways is None or line.ways.median_cost is None for line in lines):
        return ""
    return what_a_cost_means(table.asked.changes)


def left_open(table: DisparityTable) -> str:
    """What the groups without a finding could still hide."""
    unclear = [line for line in table.others() if not line.is_worse_off and not line.is_better_off]
    if not unclear:
        return ""
    may_be_under = [line for line in unclear if line.ratio_low < FOUR_FIFTHS]
    if may_be_under:
        return (
            f"These data cannot rule out a large gap for {_listed(may_be_under, 'or')}: "
            f"the rate there could be under four fifths of that in {_named(table.comparison)}."
        )
    lowest = written_ratio(min(line.ratio_low for line in unclear))
    which = _listed(unclear, "or")
    return f"Any gap for {which} is likely small: a ratio under {lowest} is ruled out."


def rows_warning(table: DisparityTable) -> str:
    if not table.chosen_by_prediction:
        return ""
    return (
        "These rows seem to have been chosen by their prediction, which hides gaps, so they say "
        "little about the model as a whole."
    )


def summary(table: DisparityTable) -> str:
    line = leading_line(table)
    sentences = [rows_warning(table), verdict(table), how_much(table, line)]
    sentences.append(caution(table, line))
    if line.is_worse_off or line.is_better_off:
        sentences.append(through_what(table, line))
    if len(table.lines) > 2:
        sentences += [rates_behind_another(table), left_open(table)]
    if table.asked.changes:
        sentences += [way_out(table, line), way_out(table, table.comparison)]
        sentences.append(unit_of_cost(table, [line, table.comparison]))
    return " ".join(filter(None, sentences))


def _on_the_comparison(table: DisparityTable) -> Iterator[str]:
    versus = table.comparison
    sure = "With 95% confidence, every ratio lies within its range, all at once"
    if table.asked.versus is not None:
        yield f"{sure}."
        return
    yield f"{sure}. That allows for {_named(versus)} having been picked as the best off."
    largest = max(line.n for line in table.lines)
    if versus.n < _FEW_TO_COMPARE_WITH and largest > _FAR_LARGER * versus.n:
        yield (
            f"{_named(versus)} has only {counted(versus.n, 'row')}, which widens every range. "
            "A larger comparison group gives narrower ones."
        )
    passed_over = [line for line in table.lines if line.rate > versus.rate]
    if passed_over:
        yield (
            f"The rate is higher still in {_listed(passed_over)}, but a group that is small, or "
            "has a missing value, is the comparison group only where that is shown to be no luck."
        )
    for line, ahead in table.behind_another():
        yield f"{_named(line)} is shown to be worse off than {_named(ahead)}."


def _on_the_rows(table: DisparityTable) -> Iterator[str]:
    small = [line for line in table.lines if line.is_small]
    if small:
        rows = "rows' worth of weight" if table.is_weighted else "rows"
        yield f"{_subject(small)} small, with under {FEWEST_ROWS} {rows}. Read the range."
    if table.empty:
        yield f"No row is in {joined([f'“{name}”' for name in table.empty], 'or')}."
    if table.n_in_no_group:
        yield f"The groups leave out {counted(table.n_in_no_group, 'row')} of {table.n_rows:,}."
    if table.n_in_several:
        yield f"The groups overlap in {counted(table.n_in_several, 'row')}."
    if table.is_weighted:
        yield "Rates, gaps, shares and medians are weighted. Counts and ranges go by the real rows."
    tests = [test for condition in table.asked.conditions() for test in condition.tests()]
    if any(test.column is None for test in tests):
        yield "A group is defined by the prediction itself, so its gap is there by construction."


def _on_the_ways(table: DisparityTable) -> Iterator[str]:
    if not table.asked.changes:
        return
    yield from table.plan_terms
    yield (
        "Shares with no plan are of those who miss the goal. They and the costs describe these "
        "rows, with no allowance for chance. Unless costs were stated, a move costs the share of "
        "the data that it passes."
    )
    if not table.costs_are_proved:
        yield "Some plans come from a search that proves nothing, so cheaper ones may exist."


def notes(table: DisparityTable) -> list[str]:
    listed = [f"Goal: {table.meanings.in_words(table.goal)}."]
    listed += [*_on_the_comparison(table), *_on_the_rows(table), *_on_the_ways(table)]
    error = max(max(line.split_errors) for line in table.lines)
    if error:
        listed.append(
            f"The features' parts are sampled, with standard errors up to {number(error, 2)}."
        )
    listed.append(
        "A gap shows what the model does to these groups, and not whether that is justified."
    )
    return list(dict.fromkeys(listed))
