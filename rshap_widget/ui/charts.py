"""Choose the drawing for each chart from an answer, or the words that stand in for it."""

from typing import Literal

from rshap_widget.question.decision import Decision
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.explanation import Explanation
from rshap_widget.session.answers import Answer, message
from rshap_widget.ui import drawings
from rshap_widget.ui.drawings import Drawing
from rshap_widget.ui.views.results import ChartView, NumberLine, Swatch

Shown = Drawing | Exception | str | None
"""``None`` while the part of the answer that it needs has not come in."""


def _by_function(answer: Answer) -> Shown:
    found = {
        name: each for name, each in answer.by_function.items() if isinstance(each, Explanation)
    }
    if not found:
        return None
    drawing = drawings.side_by_side(found)
    troubles = [
        f"No {name} values. {message(e)}"
        for name, e in answer.by_function.items()
        if isinstance(e, Exception)
    ]
    drawing.caption = " ".join(
        troubles
        + ["Draw a causal order to see causal values too."] * ("causal" not in answer.by_function)
    )
    return drawing


def attribution(answer: Answer, tab: str) -> Shown:
    shown, ranking = answer.explanation, answer.ranking
    if not isinstance(shown, Explanation):
        return shown
    if tab == "waterfall":
        return drawings.waterfall(shown)
    if tab == "cohort":
        return (
            drawings.cohort(shown)
            if len(shown) > 1
            else (
                "This chart shows many rows at once. Open the row picker above, and choose a "
                "cohort."
            )
        )
    if tab == "functions":
        return _by_function(answer)
    if ranking is None or isinstance(ranking, Exception):
        return ranking
    return drawings.side_by_side(
        {answer.selected: shown, CLASSICAL: ranking[CLASSICAL].explanation}
    )


def reward(answer: Answer, tab: str) -> Shown:
    ranking, decision = answer.ranking, answer.state.question.decision
    if decision is None:
        return (
            "Which candidate helps this person most? Say what they could do in the Decision tab, "
            "and each one's reward shows here."
        )
    if ranking is None or isinstance(ranking, Exception):
        return ranking
    if tab == "rewards":
        return drawings.rewards(ranking)
    if not isinstance(decision, Decision) or len(decision.table.outcomes) != 2:
        return "This chart needs a utility table with two outcomes."
    if answer.selected not in ranking or ranking[answer.selected].action is None:
        return f"{answer.selected!r} has no credences."
    return drawings.belief(ranking[answer.selected], decision)


def chart_view(
    part: Literal["attribution", "reward"], tab: str, shown: Drawing | Exception | str
) -> ChartView:
    if not isinstance(shown, Drawing):
        return ChartView(
            part=part,
            tab=tab,
            message=shown if isinstance(shown, str) else message(shown),
            failed=not isinstance(shown, str),
        )
    return ChartView(
        part=part,
        tab=tab,
        legend=[Swatch(label=label, colour=colour) for label, colour in shown.legend.items()],
        caption=shown.caption,
        heads=shown.heads,
        lines=[
            NumberLine(key=line.key, cells=line.cells)
            for line in shown.lines + shown.more_lines
            if line.cells
        ],
    )
