"""Answer a stored question in the way that it was asked."""

from rshap_widget.decide.problem import DecisionProblem, Explain
from rshap_widget.decide.rank import rank
from rshap_widget.decide.suggest import suggest
from rshap_widget.results.ranking import Ranking


def ranking_for(problem: DecisionProblem, explain: Explain | None = None) -> Ranking:
    search = problem.question.search
    if search is None:
        return rank(problem, explain)
    vary = None if search.vary_is_default else search.vary
    return suggest(problem, search.within, vary, search.k)
