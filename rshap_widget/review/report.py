"""The printable report."""

import base64
import io
import threading
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jinja2
import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rshap_widget.plots import attributions, geometry, rewards
from rshap_widget.plots.canvas import height_for
from rshap_widget.question.decision import Decision
from rshap_widget.results.explanation import Explanation
from rshap_widget.review.anchors import anchors
from rshap_widget.review.choices import choices
from rshap_widget.review.record import Record
from rshap_widget.review.recording import ranking_of
from rshap_widget.wording import counted, number, percent

_FEATURES_DRAWN = 10
_CANDIDATES_DRAWN = 12
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."), autoescape=True, undefined=jinja2.StrictUndefined
)
_TEMPLATES.filters |= {"number": number, "percent": percent, "counted": counted}
_DRAWING = threading.Lock()


def _picture(draw: Callable[[Axes], Any], lines: int) -> str:
    """An SVG address. Text stays text, so the reader's own fonts draw any script."""
    figure, content = Figure((7.2, height_for(lines)), layout="constrained"), io.BytesIO()
    with (
        _DRAWING,
        mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "rshap"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        draw(figure.add_subplot())
        figure.savefig(
            content, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    return "data:image/svg+xml;base64," + base64.b64encode(content.getvalue()).decode()


def _feature_lines(explanation: Explanation) -> list[dict[str, Any]]:
    rows, matched = geometry.explained(explanation), explanation.always_matched
    values, errors = (
        explanation.values[rows].mean(axis=0),
        geometry.total_errors(explanation)[rows].mean(axis=0),
    )
    return [
        {
            "name": explanation.players.names[j],
            "own": explanation.shown(rows, j)[0] if len(explanation) == 1 else "",
            "value": values[j],
            "margin": geometry.INTERVAL * errors[j],
            "matched": matched[j],
        }
        for j in np.argsort(-np.abs(values), kind="stable")
    ]


def report(record: Record, signatures: Sequence[Any], digest: str) -> str:
    case = record.case
    ranking, lines = ranking_of(case), min(len(case.features), _FEATURES_DRAWN) + 2
    bars, decision = geometry.reward_bars(ranking), case.inquiry.decision
    sections = [
        {
            "entry": entry,
            "features": _feature_lines(entry.explanation),
            "picture": _picture(
                partial(attributions.waterfall, entry.explanation, None, _FEATURES_DRAWN), lines
            ),
        }
        for entry in ranking.entries[:_CANDIDATES_DRAWN]
    ]
    return _TEMPLATES.get_template("report.html.jinja").render(
        case=case,
        ranking=ranking,
        first=ranking.best.explanation,
        output=ranking.best.explanation.output_name,
        table=decision.table if isinstance(decision, Decision) else None,
        reward_picture=_picture(partial(rewards.draw, ranking), len(bars)) if bars else None,
        sections=sections,
        choices=choices(case),
        comments=record.comments,
        anchors=set(anchors(case.inquiry)),
        signatures=signatures,
        digest=digest,
    )
