"""The Groups tab's snapshot."""

from rshap_widget.data.dataset import Dataset
from rshap_widget.plots.disparities import proxies, ratios
from rshap_widget.plots.options import Options
from rshap_widget.question.frozen import Frozen
from rshap_widget.results import disparity_sentences as sentences
from rshap_widget.results.disparities import Disparities
from rshap_widget.results.disparity_table import DisparityTable, GroupLine
from rshap_widget.session.group_answers import GroupAnswer, group_question, group_words
from rshap_widget.session.messages import on_screen
from rshap_widget.session.parsing.typed import as_typed
from rshap_widget.session.state import WorkbenchState
from rshap_widget.session.viewer import ViewState
from rshap_widget.ui.views.lanes import LanesView, lanes_view

_NAME_WIDTH = 80


class GroupColumn(Frozen):
    name: str
    label: str


class ChosenGroup(Frozen):
    name: str
    sentences: list[str]
    proxies: LanesView | None
    """``None`` for the comparison group, which has no gap."""


class GroupResults(Frozen):
    verdict: str
    ratios: LanesView
    names: list[str]
    chosen: ChosenGroup
    notes: list[str]


class GroupsView(Frozen):
    chosen: list[GroupColumn]
    offered: list[GroupColumn]
    protected: list[GroupColumn]
    """Those of the offered that one click should reach."""
    versus: str
    """Blank for the best off."""
    with_changes: bool
    may_change: bool
    """Whether the Plan tab allows anything."""
    goal: str
    goal_is_fixed: bool
    """The explainer's cannot be edited, and is in words."""
    n_rows: int
    is_stale: bool
    problem: str
    results: GroupResults | None
    lit: str


def _chosen_group(table: DisparityTable, line: GroupLine, options: Options) -> ChosenGroup:
    ways = []
    if table.asked.changes:
        ways = [f"{sentences.way_out(table, line)} {sentences.unit_of_cost(table, [line])}".strip()]
    if line is table.comparison:
        said = f"“{line.name}” is the comparison group. Click another to see its gap."
        return ChosenGroup(name=line.name, sentences=[said, *ways], proxies=None)
    how_much = f"{sentences.how_much(table, line)} {sentences.caution(table, line)}"
    return ChosenGroup(
        name=line.name,
        sentences=[how_much, *ways, sentences.through_what(table, line)],
        proxies=lanes_view(proxies(table, line, options)),
    )


def _results(table: DisparityTable, view: ViewState) -> GroupResults:
    most = None if view.show_all else Options().max_features
    options = Options(max_features=most, name_width=_NAME_WIDTH)
    by_name = {line.name: line for line in table.lines}
    line = by_name.get(view.group) or sentences.leading_line(table)
    return GroupResults(
        verdict=f"{sentences.verdict(table)} {sentences.left_open(table)}".strip(),
        ratios=lanes_view(ratios(table, options)),
        names=list(by_name),
        chosen=_chosen_group(table, line, options),
        notes=[on_screen(note) for note in sentences.notes(table)],
    )


def _columns(dataset: Dataset) -> list[str]:
    """A category that is spread over several columns is offered as one."""
    players = dataset.model.players
    owners = [players.names[player] for player in players.of_column]
    features = [
        owner if owner in players.one_hot else name
        for name, owner in zip(dataset.table.names, owners, strict=True)
    ]
    context = [name for name in dataset.context_names if name != dataset.weights_column]
    return list(dict.fromkeys([*context, *features]))


def groups_view(
    state: WorkbenchState, answer: GroupAnswer, dataset: Dataset, view: ViewState
) -> GroupsView:
    choice, words = state.groups, group_words(state, dataset)

    def column(name: str) -> GroupColumn:
        return GroupColumn(name=name, label=words.label(name))

    question = group_question(state, dataset)
    is_stale = question is not None and question != answer.question
    result = None if question is None else answer.result
    offered = [name for name in _columns(dataset) if name not in choice.columns]
    is_fixed = dataset.meanings.goal is not None
    goal = ""
    if words.goal is not None:
        goal = words.in_words(words.goal) if is_fixed else as_typed(words.goal)
    return GroupsView(
        chosen=list(map(column, choice.columns)),
        offered=list(map(column, offered)),
        protected=[column(name) for name in offered if words.of(name).protected],
        versus=", ".join(map(str, choice.versus or ())),
        with_changes=choice.with_changes,
        may_change=bool(state.planning.changes),
        goal=goal,
        goal_is_fixed=is_fixed,
        n_rows=len(dataset),
        is_stale=is_stale,
        problem=on_screen(result) if isinstance(result, Exception) and not is_stale else "",
        results=_results(result.table, view) if isinstance(result, Disparities) else None,
        lit=view.feature,
    )
