"""The Plan tab's snapshot."""

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.data.goal import cut_offs_of
from rshap_widget.errors import InputError
from rshap_widget.plots.chart import Chart
from rshap_widget.plots.plans import portfolio
from rshap_widget.question.change import Change
from rshap_widget.question.frozen import Frozen
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.results.plan import Move
from rshap_widget.results.plans import Plans
from rshap_widget.session.alternatives import Alternative
from rshap_widget.session.messages import on_screen
from rshap_widget.session.movables import Movable, Movables, columns_named
from rshap_widget.session.parsing.numbers import written
from rshap_widget.session.parsing.typed import as_typed
from rshap_widget.session.plan_answers import Alone, PlanAnswer
from rshap_widget.session.plan_goal import Aim, GoalSource, function_for_plans
from rshap_widget.session.profiles import Profiles
from rshap_widget.table.levels import shown
from rshap_widget.ui.views.change import ChangeView, LevelChoices, change_view, level_choices
from rshap_widget.ui.views.plan_list import PlanResults, plan_results
from rshap_widget.ui.views.plan_strips import Strip, own_level, strip_of
from rshap_widget.ui.views.plan_words import alone_in_words
from rshap_widget.wording import beside
from rshap_widget.work import checkpoint


class GoalView(Frozen):
    source: GoalSource
    text: str
    """As it can be typed."""
    in_words: str
    standing: str
    """Where the rows are now."""


class FeatureLine(Frozen):
    name: str
    label: str
    own: str = ""
    """Blank for a cohort."""
    is_ticked: bool
    change: ChangeView | None = None
    alone: str = ""
    """What it would take on its own. Blank while that is unknown, or if nothing is needed."""
    is_enough: bool = False
    problem: str = ""
    strip: Strip | None = None
    levels: LevelChoices | None = None
    """To try by hand."""


class Locked(Frozen):
    label: str
    reason: str


class PlanView(Frozen):
    goal: GoalView | None = None
    features: list[FeatureLine] = []
    locked: list[Locked] = []
    alone_heading: str = ""
    k: str = ""
    max_changes: str = ""
    is_cohort: bool = False
    is_weighted: bool = False
    is_causal: bool = False
    results: PlanResults | None = None
    chosen: str = ""
    problem: str = ""
    is_final: bool = False


def _goal_view(answer: PlanAnswer, aim: Aim, explained: ExplainedRows) -> GoalView:
    standing = ""
    if answer.n_missing is not None and len(explained) > 1:
        missed_by = f"{answer.n_missing:,}{answer.weight_missing}"
        standing = f"Of {len(explained):,} rows, it is missed by {missed_by}."
    elif answer.n_missing is not None:
        cut_offs = cut_offs_of(aim.goal, explained.dataset)
        own = beside(explained.auto_predictions[0], cut_offs, in_points=aim.words.in_points)
        standing = f"This row is at {own}: {aim.words.outcome(met=not answer.n_missing)}."
    in_words = aim.words.in_words(aim.goal)
    return GoalView(
        source=aim.source, text=as_typed(aim.goal), in_words=in_words, standing=standing
    )


def _own_text(feature: Movable, row: ExplainedRows) -> str:
    level = own_level(feature, row)
    if level is not None and feature.levels is not None:
        return feature.levels.labels[level]
    if len(feature.axis.positions) > 1 and feature.levels is not None:
        return "missing"
    texts = []
    for name in columns_named(row.dataset, feature.name):
        column, values = row[name]
        texts.append(shown(column, row.dataset.feature(name), values[0]))
    return ", ".join(texts)


def _feature_line(
    feature: Movable,
    change: Change | None,
    answer: PlanAnswer,
    explained: ExplainedRows,
    move: Move | None,
) -> FeatureLine:
    row = explained if answer.n_rows == 1 else None
    level = None if row is None else own_level(feature, row)
    alone = answer.alone.get(feature.name)
    form = None
    if change is not None:
        form = change_view(change, feature, explained.dataset.meanings, level)
    return FeatureLine(
        name=feature.name,
        label=feature.label,
        own="" if row is None else _own_text(feature, row),
        is_ticked=change is not None,
        change=form,
        alone=alone_in_words(alone, is_cohort=row is None) if isinstance(alone, Alone) else "",
        is_enough=isinstance(alone, Alone) and alone.reached > 0,
        problem=on_screen(alone) if isinstance(alone, Exception) else "",
        strip=strip_of(feature, row, move),
        levels=level_choices(feature, own=level),
    )


def _marked_moves(answer: PlanAnswer, chosen: Alternative | None) -> dict[str, Move]:
    """The chosen plan's, or while nothing is ticked those of each feature on its own."""
    plans = [] if chosen is None else [chosen.plan]
    if not answer.state.planning.changes:
        plans = [alone.plan for alone in answer.alone.values() if isinstance(alone, Alone)]
    return {move.feature: move for plan in plans if plan is not None for move in plan.moves}


def _lines_and_locks(
    answer: PlanAnswer, explained: ExplainedRows, movables: Movables, moves: dict[str, Move]
) -> tuple[list[FeatureLine], list[Locked]]:
    """Whatever is ticked has a line, so that a change from Python can always be unticked."""
    ticked = {change.feature: change for change in answer.state.planning.changes}
    lines = []
    locked = []
    for name in dict.fromkeys([*movables.catalogue.names(), *ticked]):
        checkpoint()
        try:
            feature = movables[name]
        except InputError as error:
            problem = on_screen(error)
            lines.append(
                FeatureLine(name=name, label=name, is_ticked=name in ticked, problem=problem)
            )
            continue
        if feature.lock and name not in ticked:
            locked.append(Locked(label=feature.label, reason=feature.lock))
        else:
            lines.append(
                _feature_line(feature, ticked.get(name), answer, explained, moves.get(name))
            )
    return lines, locked


def _alone_heading(answer: PlanAnswer) -> str:
    if answer.n_missing == 0 or answer.aim is None:
        return ""
    if answer.n_rows == 1:
        return "On its own it would take"
    for alone in answer.alone.values():
        if isinstance(alone, Alone) and alone.tried != answer.n_missing:
            return f"On its own, for a sample of the {answer.n_missing:,} who miss it"
    return "On its own, for those who miss it"


def plan_view(
    answer: PlanAnswer, explained: ExplainedRows, profiles: Profiles, chosen: str
) -> PlanView:
    """``chosen`` is a plan's key. One that is gone stands for the first plan."""
    planning, aim = answer.state.planning, answer.aim
    by_key = {each.key: each for each in answer.alternatives}
    alternative = by_key.get(chosen) or next(iter(answer.alternatives), None)
    moves = _marked_moves(answer, alternative)
    features, locked = _lines_and_locks(answer, explained, profiles.movables, moves)
    return PlanView(
        goal=None if aim is None else _goal_view(answer, aim, explained),
        features=features,
        locked=locked,
        alone_heading=_alone_heading(answer),
        k=str(planning.k),
        max_changes=written(planning.max_changes),
        is_cohort=len(explained) > 1,
        is_weighted=profiles.is_weighted,
        is_causal=function_for_plans(answer.state) != MARGINAL,
        results=plan_results(answer, explained),
        chosen="" if alternative is None else alternative.key,
        problem=on_screen(answer.plans) if isinstance(answer.plans, Exception) else "",
        is_final=answer.final,
    )


def plan_chart(answer: PlanAnswer) -> Chart | None:
    """For a cohort, the spread of costs."""
    if isinstance(answer.plans, Plans) and len(answer.plans) > 1:
        return portfolio(answer.plans)
    return None
