"""Plans for one explainer: what is asked becomes a problem, which tasks then solve."""

from functools import partial
from typing import Any, NamedTuple

from rshap_widget import limits
from rshap_widget.cache import Cache, locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.errors import ModelError
from rshap_widget.models.model import Model
from rshap_widget.plan.catalogue import Catalogue, columns_of
from rshap_widget.plan.consequences import Effects
from rshap_widget.plan.exact.cases import TooIntricateError
from rshap_widget.plan.exact.cells import Cells
from rshap_widget.plan.exact.problem import ExactProblem
from rshap_widget.plan.job import Found, Job
from rshap_widget.plan.pairs import PairRules
from rshap_widget.plan.problem import PlanProblem
from rshap_widget.plan.request import PlanRequest
from rshap_widget.plan.telling import Teller
from rshap_widget.plan.terms import terms_of
from rshap_widget.question.planning import PlanQuestion
from rshap_widget.results.plans import Plans
from rshap_widget.samplers.mechanisms import Mechanisms
from rshap_widget.shapley.engine import Engine
from rshap_widget.work import parallel_map


class _SetUp(NamedTuple):
    problem: PlanProblem
    exact: ExactProblem | str
    """Or why there can be no proof."""
    terms: tuple[str, ...]


class Planner:
    """It lasts as long as the explainer, so that asking again repeats no setting up."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self.catalogue = Catalogue(dataset)
        self.mechanisms = Mechanisms(dataset.model.data, dataset.model.players, dataset.weights)
        self.pair_rules = PairRules(dataset, self.catalogue)
        self._further_models: Cache[Model] = Cache(32)
        self._cells: Cache[Cells] = Cache(256)
        self._problems: Cache[_SetUp] = Cache(16)

    @locked_cached_property
    def _own_model(self) -> Model:
        """A goal is on the scale that conditions use, which need not be the one explained."""
        model = self._dataset.model
        if model.predictor.auto_output == model.predictor.output:
            return model
        return model.of_another(model.predictor.model)

    def _further_model(self, given: object) -> Model:
        """The cache holds on to ``given``, so its id is not used again."""
        model = self._further_models.peek(id(given))
        try:
            if model is not None and model.predictor.model is given:
                model.require_unchanged()
                return model
        except ModelError:
            pass  # It has been fitted again since the last call, and is read afresh.
        try:
            model = self._dataset.model.of_another(given)
        except ModelError as error:
            raise ModelError(f"A model in also= cannot be used. {error}") from None
        self._further_models.put(id(given), model)
        return model

    def _models(self, also: Any) -> tuple[Model, ...]:
        if self._own_model is not self._dataset.model:
            self._own_model.require_same_state()
        # A Pipeline and a forest can be iterated too, and are each one model.
        is_one = callable(also) or hasattr(also, "predict") or not hasattr(also, "__iter__")
        further = [also] if is_one else also
        return self._own_model, *map(self._further_model, further)

    def _set_up(self, request: PlanRequest, models: tuple[Model, ...]) -> _SetUp:
        dataset = self._dataset
        levers = self.catalogue.levers(request.changes)
        moving = columns_of(levers, len(dataset.model.data.columns))
        problem = PlanProblem(
            dataset=dataset,
            models=models,
            goal=request.goal,
            levers=levers,
            pair_rules=self.pair_rules.among(levers),
            effects=Effects.under(request.value_function, dataset, self.mechanisms, moving),
            max_changes=request.max_changes,
        )
        terms = terms_of(problem, request.changes, self.pair_rules)
        return _SetUp(problem, self._exact(problem), terms)

    def _exact(self, problem: PlanProblem) -> ExactProblem | str:
        if not problem.levers:
            return "nothing may change"
        try:
            return ExactProblem(problem, self._cells)
        except TooIntricateError as reason:
            return str(reason)

    def plan(
        self, engine: Engine, rows: ExplainedRows, request: PlanRequest, also: Any = ()
    ) -> Plans:
        models = self._models(() if also is None else also)
        key = (request._replace(k=1, effort=1), models)
        problem, exact, terms = self._problems.get(key, partial(self._set_up, request, models))
        limits.PLAN_CELLS.check(len(rows) * request.k * len(problem.levers))
        data = self._dataset.model.data
        moving = columns_of(problem.levers, len(data.columns))
        self._dataset.formulas.require_holding(rows.table, rows.labels, moving, data)
        job = Job(problem, exact, rows, request.k, request.effort, engine.resolver.seed)
        found = Found.blank(len(rows), request.k, len(problem.levers))
        tasks = job.tasks()
        _ = rows.auto_predictions  # Once here, and not once in each process.
        parts = parallel_map(Job.perform, job, tasks, engine.n_jobs, "Planning")
        for task, part in zip(tasks, parts, strict=True):
            found.fill(task, part)
        asked = PlanQuestion(**request._asdict(), further_models=len(models) - 1)
        return Teller(engine, job, rows, found, asked, terms).plans()
