"""The main reasons, whom they compare with, and their chart."""

import numpy as np

from rshap_widget.plots.colours import LOWERS, NEUTRAL, RAISES
from rshap_widget.results.explanation import Explanation
from rshap_widget.review.report.facts import Facts
from rshap_widget.review.report.page_one import words
from rshap_widget.review.report.page_one.layout import BarChart, Need, Passage, Section
from rshap_widget.review.report.page_one.leading import Leading, leading
from rshap_widget.wording import agreeing, capitalised, counted, joined, number

_INDIRECT = {
    "conditional": (
        "Each detail is also credited with what it suggests about the others. So these need not "
        "be the details that the model itself responds to."
    ),
    "causal": (
        "Each detail is also credited with its effects on the others, as the review’s author "
        "assumed them. So these need not be the details that the model itself responds to."
    ),
}


def kind_of_credit(explanation: Explanation) -> list[Passage]:
    """Say so, where the values are anything but the model's own response."""
    settings = explanation.settings
    passages = []
    if settings.value_function.kind in _INDIRECT:
        passages.append(Passage(_INDIRECT[settings.value_function.kind]))
    if settings.order is not None:
        text = "Where details act together, an order set by the author decides which is credited."
        passages.append(Passage(text, Need.USEFUL))
    return passages


def _comparison(facts: Facts, found: Leading) -> str:
    explanation = facts.explanation
    who = capitalised(words.subject(facts)) if facts.count == 1 else "Each case"
    text = f"{who} is compared with {words.group(explanation, facts)}."
    if not facts.values_are_in_score:
        return text
    base = float(explanation.mean_over(found.rows, explanation.base_values))
    average = "average" if explanation.effective_sizes is None else "weighted average"
    return f"{text} Their {average} score is {facts.written(base, facts.cut_offs)}."


def _label(facts: Facts, feature: int) -> str:
    label = facts.explanation.label(feature)
    if facts.count > 1:
        return label
    [own] = facts.explanation.shown([0], feature)
    return f"{label} ({own})"


def _reason(facts: Facts, found: Leading, feature: int) -> str:
    """In the author's own wording of it, which is meant for a reason against somebody."""
    explanation = facts.explanation
    worded = explanation.meanings.of(explanation.players.names[feature]).reason
    if worded and found.is_adverse:
        return f"“{worded}”"
    return _label(facts, feature)


def _whom(facts: Facts, found: Leading) -> str:
    if facts.count == 1:
        return "this case"
    if len(found.rows) == facts.count:
        return "these cases, on average,"
    which = "the one case" if len(found.rows) == 1 else f"the {len(found.rows):,} cases"
    if facts.explanation.failed:
        which += " that could be compared"
    if not found.is_adverse:
        return which
    verb = agreeing(len(found.rows), "misses", "miss")
    missed = f"{verb} the goal" if facts.outcomes is None else f"got “{facts.outcomes[1]}”"
    return f"{which} {'and' if facts.explanation.failed else 'that'} {missed}"


def _bearing(facts: Facts, found: Leading) -> str:
    """Only marginal values are what the model responds to, and so what counts with it."""
    noun = words.measure(facts)
    is_direct = facts.explanation.settings.value_function.kind == "marginal"
    if found.sign == 0:
        return f"matters most to the {noun} of" if is_direct else f"says most about the {noun} of"
    if found.is_adverse:
        return "counts most against" if is_direct else f"goes most with a worse {noun} for"
    return "counts most in favour of" if is_direct else f"goes most with a better {noun} for"


def _finding(facts: Facts, found: Leading) -> str:
    whom = _whom(facts, found)
    if not found.features:
        side = "against" if found.is_adverse else "for"
        return f"In that comparison, no detail stands out as a reason {side} {whom.rstrip(',')}."
    names = [_reason(facts, found, feature) for feature in found.features]
    bearing = _bearing(facts, found)
    tie = " Other details count as much as the last of these." if found.leaves_out_a_tie else ""
    return f"In that comparison, what {bearing} {whom} is {joined(names)}.{tie}"


def _caption(facts: Facts, found: Leading) -> str:
    noun = words.measure(facts)
    if not found.has_signs:
        caption = f"Each bar is a detail’s usual part in a case’s {noun}, whether up or down."
    else:
        gap = "average gap" if len(found.rows) > 1 else "gap"
        caption = (
            f"Each bar is a part of the {gap} from the comparison group’s {noun}: "
            "lower to the left, higher to the right."
        )
    if facts.values_are_in_score:
        return caption
    return f"{caption} The sizes are on the model’s inner scale, so only compare their lengths."


def _chart(facts: Facts, found: Leading) -> BarChart | None:
    if not found.features:
        return None

    def bar(label: str, value: float, colour: str) -> tuple[str, str, float, str]:
        figure = number(value, 2, signed=found.has_signs) if facts.values_are_in_score else ""
        return label, figure, value, colour

    rows = []
    for feature in found.features:
        value = float(found.values[feature])
        colour = RAISES if value > 0 and found.has_signs else LOWERS
        rows.append(bar(_label(facts, feature), value, colour))
    rest = float(np.delete(found.values, found.features).sum())
    if found.has_signs and abs(rest) > 1e-6 * np.abs(found.values).max():
        rows.append(bar("All other details together", rest, NEUTRAL))
    return BarChart.of(_caption(facts, found), rows)


def _unseen(facts: Facts) -> list[Passage]:
    explanation = facts.explanation
    passages = []
    matched = explanation.always_matched_labels()
    if matched:
        pronoun = agreeing(len(matched), "it", "them")
        text = (
            f"The comparison group matches the case in {words.listed(matched)}, so this comparison "
            f"cannot show whether the model counts {pronoun} for or against the case."
        )
        passages.append(Passage(text))
    if explanation.failed:
        cases = counted(len(explanation.failed), "case")
        passages.append(Passage(f"The reasons leave out {cases} with nobody to compare with."))
    return passages


def _protected(facts: Facts, found: Leading) -> list[Passage]:
    explanation = facts.explanation
    labels = []
    for feature in found.features:
        name = explanation.players.names[feature]
        names = [name, *explanation.players.groups.get(name, ())]
        if any(explanation.meanings.of(each).protected for each in names):
            labels.append(explanation.label(feature))
    if not labels:
        return []
    which = agreeing(len(labels), "a protected detail", "protected details")
    return [
        Passage(f"The main reasons include {which}: {joined(labels)}.", Need.FOREMOST, "warning")
    ]


def main_reasons(facts: Facts) -> Section:
    found = leading(facts.explanation, facts)
    return Section(
        "The main reasons",
        [
            Passage(_comparison(facts, found)),
            Passage(_finding(facts, found), Need.FOREMOST),
            *_protected(facts, found),
        ],
        _chart(facts, found),
        [*kind_of_credit(facts.explanation), *_unseen(facts)],
    )
