"""Work out a workbench's disparity table, which is over all of the data."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from rshap_widget.cache import Cache
from rshap_widget.data.dataset import Dataset
from rshap_widget.errors import InputError
from rshap_widget.explainer import Explainer
from rshap_widget.question.grouping import Grouping
from rshap_widget.question.meanings import Meanings
from rshap_widget.results.disparities import Disparities
from rshap_widget.session.answers import attempt
from rshap_widget.session.plan_goal import stated_goal, words_toward
from rshap_widget.session.state import WorkbenchState


class GroupQuestion(NamedTuple):
    asked: Grouping
    meanings: Meanings


def group_words(state: WorkbenchState, dataset: Dataset) -> Meanings:
    """With the explainer's goal, which says what is decided, or else any that has been stated."""
    meanings = dataset.meanings
    stated = stated_goal(state, meanings)
    if meanings.goal is not None or stated is None:
        return meanings
    return words_toward(*stated, meanings)


def group_question(state: WorkbenchState, dataset: Dataset) -> GroupQuestion | None:
    """All that the table depends on; ``None`` while no column is chosen."""
    asked = state.groups.asked(state.planning.changes)
    return None if asked is None else GroupQuestion(asked, group_words(state, dataset))


@dataclass(frozen=True, eq=False)
class GroupAnswer:
    question: GroupQuestion | None = None
    result: Disparities | Exception | None = None


class GroupAnswers:
    def __init__(self, explainer: Explainer) -> None:
        self._explainer = explainer
        self._tables: Cache[Disparities] = Cache(16)

    def disparities(self, question: GroupQuestion | None) -> Disparities | None:
        if question is None:
            return None
        asked, meanings = question
        if meanings.goal is None:
            raise InputError("Groups are compared by how many of them meet a goal. Type one above.")
        self._explainer.engine.dataset.model.require_unchanged()
        compare = partial(self._explainer.compare_groups, asked, None, meanings)
        return self._tables.get((asked, meanings.goal, meanings.outcomes), compare)

    def work_out(self, question: GroupQuestion | None) -> GroupAnswer:
        return GroupAnswer(question, attempt(self.disparities, question))
