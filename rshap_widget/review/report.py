"""The printable report."""

import base64
from typing import Any

import jinja2

from rshap_widget.plots import effects
from rshap_widget.plots.chart import Chart
from rshap_widget.plots.images import image
from rshap_widget.plots.options import Options
from rshap_widget.plots.rewards import rewards
from rshap_widget.plots.waterfall import waterfall
from rshap_widget.results.explanation import Explanation
from rshap_widget.review.choices import choices
from rshap_widget.review.contents import Contents
from rshap_widget.review.recording import ranking_of
from rshap_widget.review.remarks import comments_of, signatures_of
from rshap_widget.wording import counted, number, percent

_CANDIDATES_DRAWN = 12
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."), autoescape=True, undefined=jinja2.StrictUndefined
)
_TEMPLATES.filters |= {"number": number, "percent": percent, "counted": counted}


def _picture(chart: Chart) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(image(chart, "svg")).decode()


def _feature_rows(explanation: Explanation) -> list[dict[str, Any]]:
    rows = effects.rows_with_values(explanation)
    values, margins = effects.mean_effects(explanation, rows)
    matched = explanation.always_matched
    return [
        {
            "name": explanation.players.names[feature],
            "label": explanation.label(feature),
            "own": explanation.shown(rows, feature)[0] if len(explanation) == 1 else "",
            "value": values[feature],
            "margin": margins[feature],
            "matched": matched[feature],
        }
        for feature in effects.largest_first(values)
    ]


def report(contents: Contents) -> str:
    case = contents.current.case
    ranking = ranking_of(case)
    reward_chart = rewards(ranking, Options())
    sections = [
        {
            "entry": entry,
            "features": _feature_rows(entry.explanation),
            "picture": _picture(waterfall(entry.explanation, Options())),
        }
        for entry in ranking.entries[:_CANDIDATES_DRAWN]
    ]
    return _TEMPLATES.get_template("report.html.jinja").render(
        case=case,
        ranking=ranking,
        first=ranking.best.explanation,
        output=ranking.best.explanation.output_name,
        table=case.inquiry.utilities,
        reward_picture=_picture(reward_chart) if reward_chart.bars else None,
        sections=sections,
        choices=choices(case, case.meanings),
        comments=comments_of(contents),
        signatures=signatures_of(contents),
        digest=contents.current.digest,
    )
