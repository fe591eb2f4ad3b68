"""From rows to letters: judge them, find reasons and plans, and fill in the template."""

from collections.abc import Iterator, Sequence
from typing import Any

from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.notice.comparison import compare_with
from rshap_widget.notice.grounds import reasons_by_row
from rshap_widget.notice.notices import Notice, Notices
from rshap_widget.notice.record import Record
from rshap_widget.notice.remedies import Remedy, remedies_by_row
from rshap_widget.notice.score_reasons import ScoreReasons
from rshap_widget.notice.scores import scores_by_row
from rshap_widget.notice.template import LetterTemplate
from rshap_widget.notice.values import Cells, OwnValues
from rshap_widget.notice.verdicts import Verdicts, goal_of
from rshap_widget.plan.planner import Planner
from rshap_widget.plan.request import PlanRequest
from rshap_widget.progress import report, shown_as
from rshap_widget.question.conditions import Condition
from rshap_widget.question.value_functions import MARGINAL
from rshap_widget.results.reasons import check_count
from rshap_widget.shapley.engine import Engine
from rshap_widget.work import checkpoint

_PLAIN_OUTCOMES = ("successful", "unsuccessful")


def _letters(
    record: Record, goal: Condition, own: OwnValues, template: LetterTemplate
) -> Iterator[Notice]:
    rows = record.rows
    hoped_for, outcome = record.outcomes
    scores = scores_by_row(rows, goal, record.verdicts)
    predictions = rows.auto_predictions.tolist()
    columns, context = rows.table.names, rows.context_names
    every_name = list(dict.fromkeys([*columns, *rows.model.players.groups, *context]))
    for row, label in enumerate(rows.labels.tolist()):
        checkpoint()
        report(row / len(rows))
        if record.verdicts.met[row]:
            yield Notice(label, hoped_for, met=True)
            continue
        facts = {
            # A template may call whatever it is given, so it gets only plain data.
            "label": label if isinstance(label, int | float) else str(label),
            "outcome": outcome,
            "hoped_for": hoped_for,
            "prediction": predictions[row],
            "score": scores[row],
            "reasons": record.reasons[row],
            "plan": record.remedies[row],
            "values": Cells(own, columns, row, in_words=False),
            "context": Cells(own, context, row, in_words=False),
            "worded": Cells(own, every_name, row, in_words=True),
        }
        letter = template.write(facts)
        yield Notice(label, outcome, met=False, text=letter.text, language=letter.language)


def write_notices(
    engine: Engine,
    planner: Planner,
    rows: ExplainedRows,
    changes: Any,
    *,
    k: int,
    against: Any,
    template: Any,
) -> Notices:
    dataset = engine.dataset
    goal = goal_of(dataset)
    check_count(k)
    wording = LetterTemplate(template)
    comparison = compare_with(engine, rows, goal, against)
    verdicts = Verdicts.of(rows, goal)
    own = OwnValues(rows, dataset)

    plans = None
    remedies: Sequence[Remedy | None] = [None] * len(rows)
    if changes is not None:
        request = PlanRequest.read(
            changes, goal, k=1, max_changes=None, value_function=MARGINAL, effort=1
        )
        plans = planner.plan(engine, rows, request)
        remedies = remedies_by_row(plans, planner.catalogue.levers(request.changes), rows, own)

    scored = ScoreReasons.of(engine, rows, comparison.bound, verdicts, k)
    record = Record(
        rows=rows,
        k=int(k),
        outcomes=dataset.meanings.outcomes or _PLAIN_OUTCOMES,
        verdicts=verdicts,
        comparison=comparison,
        scored=scored,
        reasons=reasons_by_row(verdicts, scored, own, k),
        plans=plans,
        remedies=remedies,
    )
    with shown_as("Writing letters"):
        return Notices(tuple(_letters(record, goal, own, wording)), record)
