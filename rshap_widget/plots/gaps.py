"""Gaps between groups: their intervals against a threshold, and the features that carry them."""

import math
from collections.abc import Mapping

import numpy as np

from rshap_widget.plots import effects
from rshap_widget.plots.chart import Axis, Bar, Chart, Lane, Lanes, Segment, TableRow, Text
from rshap_widget.plots.colours import CHOSEN, LOWERS, NEUTRAL, RAISES
from rshap_widget.plots.names import fitted
from rshap_widget.plots.options import Options
from rshap_widget.question.meanings import Meanings
from rshap_widget.results.audit import REFERENCES, Gap
from rshap_widget.results.audit_sentences import AuditSentences
from rshap_widget.wording import capitalised, number, shortened

_MOST_PROXIES = 6
_LONGEST_GROUP = 26


def _lanes(chart: Chart) -> list[Lane]:
    assert isinstance(chart.y_axis, Lanes)
    return chart.y_axis.lanes


def add_gap(chart: Chart, lane: Lane, gap: float, interval: tuple[float, float]) -> None:
    """A new lane, with a bar from zero and its interval."""
    y = len(_lanes(chart))
    low, high = interval
    _lanes(chart).append(lane)
    chart.bars.append(Bar(y, 0, gap, NEUTRAL, thickness=0.46))
    chart.add_interval(y, low, high)
    chart.texts.append(Text(max(high, 0, *chart.thresholds), y, number(gap, signed=True)))


def written_part(part: float, standard_error: float, digits: int = 3) -> str:
    """A feature's part of a gap. One that was sampled comes with its 95% margin.

    >>> written_part(0.00389, 0), written_part(0.00389, 0.0011)
    ('+0.00389', '+0.00389 ± 0.0022')
    """
    margin = effects.STANDARD_ERRORS_IN_MARGIN * standard_error
    if margin <= 10.0**-digits * abs(part):  # It would not show in the last digit.
        return number(part, digits, signed=True)
    return f"{number(part, digits, signed=True)} ± {number(margin, 2)}"


def on_sampling(errors: Mapping[str, float]) -> str:
    """To end the caption of a chart of parts."""
    return " The ± is the 95% margin of a sampled part." if any(errors.values()) else ""


def proxy_bars(
    chart: Chart,
    split: Mapping[str, float],
    errors: Mapping[str, float],
    meanings: Meanings,
    options: Options,
) -> None:
    """A new lane for each feature's part of a gap, largest first. Its key is the feature.

    The table gets each part's name and figure, under the chart's first two headings.
    """
    names = list(split)
    parts = np.array(list(split.values()))
    labels = [meanings.label(name) for name in names]
    keys = [None if name == REFERENCES else name for name in names]
    order = effects.largest_first(parts)
    most = None if options.max_features is None else min(options.max_features, _MOST_PROXIES)
    shown, folded = effects.shown_and_folded(order, most)
    noise = np.array([errors.get(name, 0.0) for name in names])
    bars = [(Lane(fitted(labels[j], labels, options.name_width), keys[j]), [j]) for j in shown]
    if len(folded):
        bars.append((effects.folded_lane(folded), folded.tolist()))
    for lane, members in bars:
        part = parts[members].sum()
        figure = written_part(part, math.hypot(*noise[members]))
        y = len(_lanes(chart))
        _lanes(chart).append(lane)
        chart.bars.append(Bar(y, 0, part, RAISES if part > 0 else LOWERS, thickness=0.46))
        chart.texts.append(Text(max(part, 0, *chart.thresholds), y, figure))
    chart.folded = len(folded)
    for j in order:
        blanks = [""] * (len(chart.headings) - 2)
        figure = written_part(parts[j], noise[j], digits=5)
        chart.table.append(TableRow([labels[j], figure, *blanks], keys[j]))


def finding_in_words(gap: Gap) -> str:
    return "material the other way" if gap.is_material_the_other_way else gap.finding


def signed_thresholds(sentences: AuditSentences) -> list[float]:
    """On each side that was tested."""
    threshold = sentences.audit.threshold
    sides = {"higher": [threshold], "lower": [-threshold], None: [-threshold, threshold]}
    return sides[sentences.audit.direction]


def named_gaps(sentences: AuditSentences) -> dict[str, Gap]:
    direct = sentences.result.direct
    if direct is None:
        return {"Whole gap (tested)": sentences.whole}
    return {"Direct use (tested)": direct, "Whole gap": sentences.whole}


def _caption(sentences: AuditSentences) -> str:
    group, versus = sentences.groups()
    caption = f"{capitalised(group)}, against {versus}. The features' bars add up to the whole gap."
    caption += on_sampling(sentences.result.split_errors)
    if sentences.result.chosen_by_prediction:
        caption += " These rows look chosen by their prediction, which can hide a gap."
    return caption


def threshold_in_words(sentences: AuditSentences) -> str:
    signs = {"higher": "+", "lower": "-", None: "±"}
    return signs[sentences.audit.direction] + number(sentences.audit.threshold, 7)


def _add_threshold(chart: Chart, sentences: AuditSentences) -> None:
    ends = [0, *chart.thresholds]
    _lanes(chart).append(Lane("Threshold"))
    chart.bars.append(Bar(0, min(ends), max(ends), CHOSEN, thickness=0.46, opacity=0.4))
    chart.texts.append(Text(max(ends), 0, threshold_in_words(sentences)))
    chart.table.append(TableRow(["Threshold", threshold_in_words(sentences), "", ""]))


def audit_gap(sentences: AuditSentences, options: Options) -> Chart:
    explanation = sentences.explanation
    group, versus = (shortened(text, _LONGEST_GROUP) for text in sentences.conditions())
    chart = Chart(
        Axis(f"{explanation.output_name}: “{group}” less “{versus}”"),
        Lanes([], spacing=1.25),
        x_rules=[0],
        thresholds=signed_thresholds(sentences),
        caption=_caption(sentences),
        headings=["part", "gap", "95% interval", "finding"],
    )
    _add_threshold(chart, sentences)
    for name, gap in named_gaps(sentences).items():
        finding = finding_in_words(gap)
        add_gap(chart, Lane(name, caption=finding), gap.gap, gap.interval)
        interval = " to ".join(number(end, 5) for end in gap.interval)
        chart.table.append(TableRow([name, number(gap.gap, 5, signed=True), interval, finding]))
    divide = len(_lanes(chart)) - 0.5
    result = sentences.result
    proxy_bars(chart, result.split, result.split_errors, explanation.meanings, options)
    chart.segments.append(Segment(chart.x_range(), (divide, divide)))
    if result.chosen_by_prediction:
        # Only the screen shows a caption, and a saved picture must not reassure either.
        warning = "rows chosen by their prediction can hide a gap"
        chart.texts.append(Text(chart.x_range()[0], len(_lanes(chart)), warning))
        _lanes(chart).append(Lane("Caution"))
    return chart
