"""Which appraiser serves each kind of credence, and those that need no file of their own."""

from typing import Any

import numpy as np

from rshap_widget.arrays import Ints
from rshap_widget.decide.audit import AuditAppraiser
from rshap_widget.decide.interface import Appraiser, Kind, LazyExplanation, SearchPlan
from rshap_widget.decide.problem import Contender, DecisionProblem
from rshap_widget.decide.recourse import RecourseAppraiser
from rshap_widget.decide.rewards import appraisal_of
from rshap_widget.errors import InputError, Worded
from rshap_widget.question.audit import Audit
from rshap_widget.question.basis import Basis, NoDecision
from rshap_widget.question.credences import Computed, Recourse, Stated
from rshap_widget.question.decision import Preference
from rshap_widget.question.probabilities import ProbabilityTable
from rshap_widget.results.appraisal import Appraisal


class FunctionAppraiser(Appraiser[Computed]):
    def appraise(self, contender: Contender, explanation: LazyExplanation) -> Appraisal:
        if self.basis.function is None:
            raise InputError(
                f"The credences came from {self.basis}, and a review does not hold code."
            )
        whose = f"that {self.basis.name} gave for {contender.name!r}"
        given = ProbabilityTable.read(self.basis.function(explanation()), whose)
        return appraisal_of(self.utilities, given.aligned(self.utilities, whose))


class _ByName(Appraiser[Kind]):
    """Goes by a candidate's name alone: it is worth the same to every row, and a rule has none."""

    def rows_appraised_together(self, sizes: Ints) -> list[Ints]:
        return [np.arange(len(sizes))]

    def search_plan(self) -> SearchPlan:
        raise InputError(
            Worded(
                "suggest needs credences that it can work out for any rule: a "
                "Recourse or a function.",
                "A search needs actions that change features. Set those up in the Decision tab.",
            )
        )


class StatedAppraiser(_ByName[Stated]):
    def appraise(self, contender: Contender, explanation: LazyExplanation) -> Appraisal:
        stated = self.basis.probabilities.get(contender.name)
        if stated is None:
            return Appraisal(barred="no probabilities are stated for it")
        return appraisal_of(self.utilities, stated.aligned(self.utilities))


class PreferenceAppraiser(_ByName[Preference]):
    def appraise(self, contender: Contender, explanation: LazyExplanation) -> Appraisal:
        names = self.basis.names
        if contender.name not in names:
            return Appraisal(barred="it is not in the order of preference")
        return Appraisal(reward=len(names) - names.index(contender.name))


class NoDecisionAppraiser(_ByName[NoDecision]):
    def appraise(self, contender: Contender, explanation: LazyExplanation) -> Appraisal:
        return Appraisal()


_APPRAISERS: dict[type[Basis], type[Appraiser[Any]]] = {
    Recourse: RecourseAppraiser,
    Audit: AuditAppraiser,
    Stated: StatedAppraiser,
    Computed: FunctionAppraiser,
    Preference: PreferenceAppraiser,
    NoDecision: NoDecisionAppraiser,
}


def appraiser_for(problem: DecisionProblem) -> Appraiser[Any]:
    basis = problem.question.basis
    kind = next(each for each in type(basis).__mro__ if each in _APPRAISERS)
    return _APPRAISERS[kind](problem, basis)
