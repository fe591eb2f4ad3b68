"""The charts and figures of a disparity table, for the report's appendix."""

from dataclasses import dataclass
from functools import cached_property

from rshap_widget.cache import Cache
from rshap_widget.plots.disparities import proxies, ratios
from rshap_widget.plots.options import Options
from rshap_widget.results import disparity_sentences as sentences
from rshap_widget.results.disparity_table import DisparityTable, GroupLine
from rshap_widget.review.disparities import figures_of
from rshap_widget.review.report.appendix import picture

_MOST_GROUPS_IN_A_CHART = 24
_GAPS_DRAWN = 6
# A comment or a signature changes no chart.
_DRAWN: Cache[tuple[str | None, list[tuple[str, str]]]] = Cache(4)


@dataclass(frozen=True)
class GroupAppendix:
    table: DisparityTable
    digest: str

    @property
    def summary(self) -> str:
        return sentences.summary(self.table)

    @property
    def notes(self) -> list[str]:
        return sentences.notes(self.table)

    def rows(self) -> list[tuple[GroupLine, dict[str, str], list[str]]]:
        """Each group, with its figures and its marks."""
        table = self.table
        return [
            (each, figures_of(table, each), sentences.marks(table, each)) for each in table.lines
        ]

    def _draw(self) -> tuple[str | None, list[tuple[str, str]]]:
        table = self.table
        fits = len(table.lines) <= _MOST_GROUPS_IN_A_CHART
        with_finding = [each for each in table.others() if each.is_worse_off or each.is_better_off]
        gaps = [
            (
                sentences.through_what(table, each),
                picture(proxies(table, each, Options(max_features=8))),
            )
            for each in with_finding[:_GAPS_DRAWN]
        ]
        return picture(ratios(table, Options())) if fits else None, gaps

    @cached_property
    def pictures(self) -> tuple[str | None, list[tuple[str, str]]]:
        """That of the ratios, and for the first groups with a finding, a sentence and the gap's."""
        return _DRAWN.get(self.digest, self._draw)
