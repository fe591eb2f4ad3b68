"""All that page one says of a disparity table."""

from rshap_widget.plots.disparities import colour_of, furthest_drawn, rate_and_size
from rshap_widget.results import disparity_sentences as sentences
from rshap_widget.results.disparity_table import FOUR_FIFTHS, DisparityTable, GroupLine
from rshap_widget.review.report.page_one import words
from rshap_widget.review.report.page_one.gap_chart import parts_of_gap
from rshap_widget.review.report.page_one.layout import BarChart, Need, Passage, Section
from rshap_widget.wording import counted

_GROUPS_DRAWN = 8
_GROUPS_DRAWN_BESIDE_PLANS = 5
_FEATURES_DRAWN = 3


def subject(table: DisparityTable) -> str:
    columns = table.asked.columns_in_words(table.meanings)
    return f"Groups by {columns}" if columns else "Groups compared"


def _drawn(table: DisparityTable) -> list[GroupLine]:
    leading = sentences.leading_line(table)
    most = _GROUPS_DRAWN_BESIDE_PLANS if table.asked.changes else _GROUPS_DRAWN
    named = [line for pair in table.behind_another()[:1] for line in pair]
    others = sorted(table.others(), key=lambda line: (line is not leading, line not in named))
    others = others[: most - 1]
    return sorted([*others, table.comparison], key=lambda line: line.rate)


def _ratio_chart(table: DisparityTable) -> BarChart | None:
    if table.comparison.rate == 0:
        return None
    lines = _drawn(table)
    rows = []
    for line in lines:
        ratio = table.ratio(line)
        label = f"{line.name} ({rate_and_size(line)})"
        rows.append((label, sentences.written_ratio(ratio), ratio, colour_of(table, line)))
    caption = (
        f"Each bar is a group’s rate as a multiple of that in “{table.comparison.name}”. The thin "
        "line is the range that chance allows, and the dotted one is at four fifths."
    )
    if len(lines) < len(table.lines):
        caption += f" The appendix has all {len(table.lines)} groups."
    edge = furthest_drawn(table, lines)
    ranges = [(min(line.ratio_low, edge), min(line.highest_ratio, edge)) for line in lines]
    return BarChart.of(caption, rows, dict(enumerate(ranges)), [FOUR_FIFTHS])


def _warnings(table: DisparityTable) -> list[Passage]:
    warning = sentences.rows_warning(table)
    return [Passage(warning, Need.FOREMOST, "warning")] if warning else []


def _finding(table: DisparityTable) -> Section:
    counts = "all " if table.rows is None else ""
    weighted = ", each by its weight" if table.is_weighted else ""
    rule = words.clause(table.goal, table.meanings)
    word = sentences.outcome_word(table)
    meets = "meets the goal" if word is None else f"gets the outcome “{word}”"
    passages = [
        Passage(sentences.verdict(table), Need.FOREMOST, "verdict"),
        *_warnings(table),
        Passage(sentences.how_much(table, sentences.leading_line(table)), Need.FOREMOST),
        Passage(
            f"This counts {counts}{counted(table.n_rows, 'case')}{weighted}. "
            f"A case {meets} if {rule}."
        ),
    ]
    if table.behind_another():
        passages.insert(-1, Passage(sentences.rates_behind_another(table)))
    return Section("Who is worse off", passages, _ratio_chart(table))


def _split_chart(table: DisparityTable, line: GroupLine) -> BarChart | None:
    caption = "Each bar is a part of that gap: lower to the left, and higher to the right."
    split, errors = table.split_of(line), table.split_errors_of(line)
    return parts_of_gap(caption, split, errors, _FEATURES_DRAWN, table.meanings)


def _how_sure(table: DisparityTable, line: GroupLine) -> Section:
    texts = {
        sentences.caution(table, line): Need.ESSENTIAL,
        sentences.left_open(table): Need.USEFUL if line.is_worse_off else Need.ESSENTIAL,
        "At least 19 times in 20, all of the ranges hold at once.": Need.EXTRA,
    }
    passages = [Passage(text, need) for text, need in texts.items() if text]
    passages.append(Passage("A retrained model, or other cases, may give other gaps.", Need.EXTRA))
    return Section("How sure this is", passages)


def group_sections(table: DisparityTable) -> list[Section]:
    line = sentences.leading_line(table)
    sections = [_finding(table)]
    if line.is_worse_off or line.is_better_off:
        passage = Passage(sentences.through_what(table, line))
        sections.append(Section("Where the gap comes from", [passage], _split_chart(table, line)))
    if table.asked.changes:
        passages = [Passage(sentences.way_out(table, each)) for each in (line, table.comparison)]
        labels = [table.meanings.label(change.feature) for change in table.asked.changes]
        terms = f"Only {words.listed(labels)} may change. The appendix says how costs are counted."
        terms = f"{terms} {table.meanings.steps_in_words(table.asked.changes)}".rstrip()
        sections.append(Section("What people could do", [*passages, Passage(terms, Need.USEFUL)]))
    return [*sections, _how_sure(table, line)]


def groups_in_brief(table: DisparityTable) -> Section:
    """Beside the case of some explained rows."""
    line = sentences.leading_line(table)
    passages = [
        Passage(f"Over all of the data: {sentences.verdict(table)}"),
        Passage(sentences.how_much(table, line), Need.USEFUL),
    ]
    if sentences.left_open(table):
        passages.append(Passage(sentences.left_open(table), Need.USEFUL))
    return Section(subject(table), passages)
