"""The waterfall with one feature's bar opened into its pairs."""

from rshap_widget.plots.chart import Chart
from rshap_widget.plots.pair_parts import opened
from rshap_widget.plots.waterfall import waterfall
from rshap_widget.question.frozen import Frozen
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.interactions import Interactions
from rshap_widget.session.messages import on_screen
from rshap_widget.session.pair_answers import PairAnswers, why_no_pairs
from rshap_widget.ui.seen import Seen

_DRAFT = "Working out the pairs more closely. These are a first, rough estimate."


class PairsView(Frozen):
    feature: str
    """The one that is open; blank for none."""
    features: list[tuple[str, str]]
    """Each one's name and label."""
    message: str = ""
    failed: bool = False


def _remark(found: Interactions, feature: int, n_parts: int) -> str:
    label = found.explanation.label(feature)
    if found.explanation.always_matched[feature]:
        return f"The reference matches {label}, so it has no pairs here."
    if n_parts == 1:
        on_average = " on average" if len(found) > 1 else ""
        return f"No pair adds to the value of {label}{on_average}."
    remark = f"Each “with” is half of what the two do together. The parts add up to {label}’s bar."
    if found.is_rough:
        return f"{remark} They are rough: the budget ran out before the tolerance was met."
    return remark


def with_opened_bar(chart: Chart, seen: Seen, answers: PairAnswers) -> tuple[Chart, PairsView]:
    """``chart`` is the plain waterfall, which stands wherever there are no pairs to show."""
    explanation, name = seen.explanation, seen.view.pairs
    assert isinstance(explanation, Explanation)
    names = explanation.players.names
    view = PairsView(feature=name, features=list(zip(names, explanation.labels, strict=True)))
    if name not in names:
        answers.rest()
        return chart, view.replace(feature="")
    if reason := why_no_pairs(explanation):
        answers.rest()
        return chart, view.replace(message=reason)
    pairs = answers.of(explanation)
    if pairs is None:
        return chart, view.replace(message="Working out the pairs…")
    found = pairs.found
    if isinstance(found, Exception):
        return chart, view.replace(message=on_screen(found), failed=True)
    bar = opened(explanation, found, names.index(name), seen.options)
    remark = _DRAFT if pairs.is_draft else _remark(found, bar.feature, len(bar.parts))
    return waterfall(explanation, seen.options, bar), view.replace(message=remark)
