"""The charts and tables of the report's appendix."""

import base64
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from rshap_widget.cache import Cache
from rshap_widget.plots import effects
from rshap_widget.plots.chart import Chart
from rshap_widget.plots.images import image
from rshap_widget.plots.options import Options
from rshap_widget.plots.rewards import rewards
from rshap_widget.plots.waterfall import waterfall
from rshap_widget.question.credences import Recourse
from rshap_widget.results.entry import Entry
from rshap_widget.results.leaders import FLOAT64_ROUNDING
from rshap_widget.results.ranking import Ranking
from rshap_widget.review.contents import Contents
from rshap_widget.review.kinds import kind_of
from rshap_widget.review.record import AnyCase, Case

_CANDIDATES_DRAWN = 12
_PLANS_LISTED = 500


class Pictures(NamedTuple):
    rewards: str | None
    waterfalls: list[tuple[Entry, str]]


class SignedVersion(NamedTuple):
    number: int
    digest: str
    is_current: bool
    signers: list[str]


# A comment or a signature changes no chart, and drawing takes most of a report's time.
_DRAWN: Cache[tuple[str | None, list[str]]] = Cache(4)


def picture(chart: Chart) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(image(chart, "svg")).decode()


@dataclass(frozen=True)
class Appendix:
    contents: Contents
    case: Case
    ranking: Ranking

    @property
    def is_recourse(self) -> bool:
        return isinstance(self.ranking.inquiry.basis, Recourse)

    def _draw(self) -> tuple[str | None, list[str]]:
        drawn = self.ranking.entries[:_CANDIDATES_DRAWN]
        reward_chart = rewards(self.ranking, Options())
        return (
            picture(reward_chart) if reward_chart.bars else None,
            [picture(waterfall(entry.explanation, Options())) for entry in drawn],
        )

    def pictures(self) -> Pictures:
        reward_picture, waterfalls = _DRAWN.get(self.contents.current.digest, self._draw)
        return Pictures(reward_picture, list(zip(self.ranking, waterfalls, strict=False)))

    def features(self) -> list[dict[str, Any]]:
        """The winner's values, largest first."""
        explanation = self.ranking.best.explanation
        rows = effects.rows_with_values(explanation)
        values, margins = effects.mean_effects(explanation, rows)
        rounding = FLOAT64_ROUNDING * np.abs(explanation.predictions).max()
        values, margins = (np.where(np.abs(each) > rounding, each, 0) for each in (values, margins))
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

    def plans_by_row(self) -> list[tuple[Any, str, float | None, str]]:
        """The label, status, cost and cheapest plan of each of the first rows."""
        case = self.case
        if case.plans is None:
            return []
        labels = case.rows.labels[:_PLANS_LISTED]
        plans = case.plans
        return list(zip(labels, plans.statuses, plans.costs, plans.cheapest, strict=False))


def listed_choices(case: AnyCase) -> dict[str, str]:
    """All but the utilities, which have a table of their own."""
    listed = kind_of(case).choices(case.meanings)
    table = None if case.inquiry is None else case.inquiry.utilities
    if table is not None:
        for action in table.actions:
            for name in table.choices(action):
                del listed[name]
    return listed


def signed_versions(contents: Contents) -> list[SignedVersion]:
    listed = []
    for number, version in enumerate(contents.versions, start=1):
        signatures = [each for each in contents.signatures if each.covers(version.digest)]
        signers = [f"{each.author} ({each.at[:10]})" for each in signatures]
        is_current = version.digest == contents.current.digest
        listed.append(SignedVersion(number, version.digest, is_current, signers))
    return listed
