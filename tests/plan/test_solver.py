"""The exact search against trying every choice of options."""

import itertools
import pickle
import threading
from dataclasses import dataclass

import numpy as np
import pytest

from rshap_widget.models.linear import Linear
from rshap_widget.models.trees.ensemble import Ensemble, Rounding, Tree
from rshap_widget.plan.exact import solver as solver_module
from rshap_widget.plan.exact.branch_and_bound import models
from rshap_widget.plan.exact.options import USUAL_BUDGET, Block, Case, Encoded, Requirement
from rshap_widget.plan.exact.solver import Solver
from rshap_widget.work import StoppedError, stoppable

COLUMNS = 6
VALUES = 9
CATEGORICAL = 4


def random_tree(rng, output, is_whole):
    nodes = []
    categories_left = {}

    def grow(depth):
        node = len(nodes)
        value = rng.integers(-3, 4) if is_whole else rng.normal()
        nodes.append(
            [-1, -1, rng.integers(COLUMNS), rng.integers(VALUES) + 0.5, rng.random() < 0.5, value]
        )
        if depth and (node == 0 or rng.random() < 0.8):
            if nodes[node][2] == CATEGORICAL:
                categories_left[node] = rng.choice(VALUES, rng.integers(1, 5), replace=False)
            nodes[node][:2] = grow(depth - 1), grow(depth - 1)
        return node

    grow(rng.integers(1, 6))
    return Tree(*map(np.array, zip(*nodes, strict=True)), output, categories_left)


def random_core(rng, kind, outputs):
    if kind == "linear":
        core = Linear(rng.normal(size=(outputs, COLUMNS)), rng.normal(size=outputs))
    else:
        is_whole = rng.random() < 0.3
        count = outputs * rng.integers(1, 12)
        trees = [random_tree(rng, index % outputs, is_whole) for index in range(count)]
        core = Ensemble(trees, rng.integers(-2, 3, outputs), Rounding())
    core.bind(core.used)
    return core


def encode(core, table):
    if isinstance(core, Linear):
        table = np.nan_to_num(table)
    return core.encode(table[core.used])


def random_options(rng, row, columns):
    """A block's values (columns by options), costs and moves, with staying first."""
    own = row[columns]
    if len(columns) == 1:
        grid = np.flatnonzero((rng.random(VALUES) < 0.8) & (np.arange(VALUES) != own[0]))
        values = np.append(own, grid)[None]
        moves = np.minimum(np.arange(values.shape[1]), 1)
    else:
        moves = np.append(0, rng.integers(1, 4, rng.integers(1, 14)))
        is_moved = np.array([moves & 1, moves & 2]) > 0
        values = np.where(is_moved, rng.integers(VALUES, size=is_moved.shape), own[:, None])
    style = rng.choice(["distance", "arbitrary", "tied", "nearly tied"], p=[0.55, 0.15, 0.15, 0.15])
    costs = {
        "distance": np.abs(np.nan_to_num(values - own[:, None], nan=2)).sum(axis=0) * rng.random(),
        "arbitrary": 3 * rng.random(len(moves)),
        "tied": rng.integers(3, size=len(moves)) / 2,
        "nearly tied": 1 + 1e-11 * rng.integers(9, size=len(moves)),
    }[style]
    costs[0] = 0
    costs[rng.random(len(costs)) < 0.08] = np.inf
    return values, costs, moves


@dataclass
class Puzzle:
    """A random problem, with every choice of options listed."""

    solver: Solver
    own: list
    costs: np.ndarray
    cases: list
    max_changes: int | None
    shape: list
    totals: np.ndarray
    moves: np.ndarray
    meets: np.ndarray
    """Cases by choices."""

    def solve(self, k=4, budget=USUAL_BUDGET):
        return self.solver.cheapest(
            self.own, self.costs, self.cases, k=k, max_changes=self.max_changes, budget=budget
        )


def achieved(weights, sign, margins):
    return sign * np.logaddexp.reduce(sign * (weights @ margins), axis=0)


def random_requirements(rng, goal, model, margins):
    def at_quantile(weights, sign, share):
        reached = np.quantile(achieved(weights, sign, margins), share, method="lower")
        # Whole leaves add up exactly, so their goal can sit on a value that is reached.
        is_exact = len(weights) == 1 and (margins == margins.round()).all()
        nudge = 0 if is_exact else rng.choice([-1e-9, 1e-9])
        return Requirement(model, weights, sign, reached + nudge)

    share = rng.choice([0.3, 0.7, 0.9, 0.99, 1])
    if goal == "softmax":
        sign = rng.choice([-1.0, 1.0])
        return [at_quantile(sign * np.array([[-1.0, 1, 0], [-1, 0, 1]]), sign, share)]
    weights = rng.choice([-1.0, 1.0], (1, 1))
    if goal == "band":
        return [at_quantile(weights, 1.0, share), at_quantile(-weights, 1.0, 0.9 * (1 - share))]
    return [at_quantile(weights, 1.0, share)]


def random_puzzle(seed, kinds, goal):
    rng = np.random.default_rng(seed)
    cores = [random_core(rng, kind, 3 if goal == "softmax" else 1) for kind in kinds]
    row = rng.integers(VALUES, size=COLUMNS).astype(float)
    row[rng.random(COLUMNS) < 0.1] = np.nan
    order = rng.permutation(COLUMNS)
    groups = np.split(order, np.cumsum(rng.choice([1, 2], 4, p=[0.8, 0.2])))[: rng.integers(1, 5)]
    groups = [columns for columns in groups if len(columns)]
    options = [random_options(rng, row, columns) for columns in groups]
    shape = [len(costs) for _, costs, _ in options]
    choices = np.array(list(itertools.product(*map(range, shape)))).T
    table = np.repeat(row[:, None], choices.shape[1], axis=1)
    blocks = []
    for columns, (values, _, moves), chosen in zip(groups, options, choices, strict=True):
        table[columns] = values[:, chosen]
        varied = np.repeat(row[:, None], len(moves), axis=1)
        varied[columns] = values
        encoded = []
        for core in cores:
            features = np.flatnonzero(np.isin(core.owners, columns))
            encoded.append(Encoded(features, encode(core, varied)[features, 1:]))
        blocks.append(Block(tuple(encoded), moves))
    numbers = choices + np.cumsum([0, *shape[:-1]])[:, None]
    costs = np.concatenate([costs for _, costs, _ in options])
    moves = np.concatenate([block.moves for block in blocks])[numbers]
    conflicts = rng.integers(len(costs), size=(rng.choice([0, 0, 3, 20]), 2))
    max_changes = rng.choice([None, None, None, 0, 1, 2, 2, 3])
    is_valid = np.isfinite(costs[numbers]).all(axis=0)
    if max_changes is not None:
        is_valid &= ((moves & 1) + (moves >> 1)).sum(axis=0) <= max_changes
    for one, other in conflicts:
        is_valid &= ~((numbers == one).any(axis=0) & (numbers == other).any(axis=0))
    margins = [core.margins(encode(core, table)) for core in cores]
    cases, meets = random_cases(rng, goal, margins, numbers)
    own = [encode(core, row[:, None])[:, 0] for core in cores]
    solver = Solver(cores, blocks, conflicts)
    totals = costs[numbers].sum(axis=0)
    return Puzzle(solver, own, costs, cases, max_changes, shape, totals, moves, meets & is_valid)


def random_cases(rng, goal, margins, numbers):
    cases = []
    meets = np.ones((rng.choice([1, 1, 2, 3]), numbers.shape[1]), bool)
    for is_met in meets:
        requirements = []
        for model, own in enumerate(margins):
            if rng.random() < 0.93:
                requirements += random_requirements(rng, goal, model, own)
        for model, weights, sign, least in requirements:
            is_met[:] &= achieved(weights, sign, margins[model]) >= least
        allowed = None
        if rng.random() < 0.3:
            allowed = rng.random(numbers.max() + 1) < 0.75
            is_met[:] &= allowed[numbers].all(axis=0)
        cases.append(Case(tuple(requirements), allowed))
    return cases, meets


def check(puzzle, solutions, k=4):
    """Every solution is valid, and every claim of a proof is true."""
    is_open = puzzle.meets.any(axis=0)
    paid = 0.0
    for solution in solutions.found:
        choice = np.ravel_multi_index(solution.options, puzzle.shape)
        assert puzzle.meets[solution.case, choice]
        assert is_open[choice]
        assert puzzle.totals[choice] >= paid * (1 - 1e-13)
        paid = puzzle.totals[choice]
        if solution.is_cheapest:
            assert paid <= puzzle.totals[is_open].min() * (1 + 1e-13)
        is_open &= (puzzle.moves[:, [choice]] & ~puzzle.moves).any(axis=0)
    assert len(solutions.found) <= k
    if solutions.is_complete:
        assert all(solution.is_cheapest for solution in solutions.found)
        assert len(solutions.found) == k or not is_open.any()


MODELS = [("trees",), ("linear",), ("trees", "trees"), ("linear", "trees", "linear")]


@pytest.mark.parametrize("goal", ["threshold", "band", "softmax"])
@pytest.mark.parametrize("kinds", MODELS, ids="+".join)
def test_solutions_are_those_of_enumeration(kinds, goal):
    counts = set()
    for seed in range(300):
        puzzle = random_puzzle(seed, kinds, goal)
        solutions = puzzle.solve()
        assert solutions.is_complete, seed
        check(puzzle, solutions)
        counts.add(len(solutions.found))
    assert counts >= {0, 1, 2, 3}


@pytest.mark.parametrize("kinds", MODELS, ids="+".join)
def test_a_small_budget_never_gives_a_false_proof(kinds):
    unproved = 0
    for seed in range(60):
        puzzle = random_puzzle(seed, kinds, "threshold")
        for budget in (0, 1_000, 5_000, 30_000):
            solutions = puzzle.solve(budget=budget)
            check(puzzle, solutions)
            unproved += sum(not solution.is_cheapest for solution in solutions.found)
    assert unproved


def test_arrays_that_start_too_small_grow(monkeypatch):
    monkeypatch.setattr(solver_module, "_FIRST_STACK", 1)
    monkeypatch.setattr(solver_module, "_WORK_BETWEEN_CHECKPOINTS", 1)
    monkeypatch.setattr(models, "_FIRST_FLAGS", 1)
    monkeypatch.setattr(models, "_FIRST_CONDITIONS_A_LEAF", 1)
    for seed in range(60):
        puzzle = random_puzzle(seed, ("trees", "trees"), "threshold")
        solutions = puzzle.solve()
        assert solutions.is_complete
        check(puzzle, solutions)


def test_leaves_that_do_not_fit_in_memory_prove_nothing(monkeypatch):
    monkeypatch.setattr(models, "_FIRST_FLAGS", 1)
    monkeypatch.setattr(models, "_MOST_FLAGS", 1)
    complete = []
    for seed in range(30):
        puzzle = random_puzzle(seed, ("trees",), "threshold")
        solutions = puzzle.solve()
        check(puzzle, solutions)
        complete.append(solutions.is_complete)
    assert not all(complete)


@pytest.mark.parametrize("max_changes", [None, 1, 2])
def test_long_grids_under_a_linear_model_match_enumeration(max_changes):
    for seed in range(30):
        rng = np.random.default_rng(seed)
        core = random_core(rng, "linear", 1)
        grid = np.append(0, np.delete(np.arange(-30.0, 31), 30))
        terms = encode(core, np.tile(grid, (COLUMNS, 1)))
        moves = (grid != 0).astype(int)
        blocks = [Block((Encoded(np.array([j]), terms[[j], 1:]),), moves) for j in range(3)]
        passed = rng.exponential(size=(3, 61)).cumsum(axis=1)
        costs = np.abs(passed[:, 30 + grid.astype(int)] - passed[:, [30]])
        totals = sum(np.ix_(*costs))
        gains = sum(np.ix_(*terms[:3]))
        need = rng.random() * gains.max()
        is_valid = (gains >= need) & (sum(np.ix_(moves, moves, moves)) <= (max_changes or 3))
        case = Case((Requirement(0, np.ones((1, 1)), 1.0, core.base[0] + need),))
        solutions = Solver([core], blocks, np.empty((0, 2), int)).cheapest(
            [terms[:, 0]], costs.ravel(), [case], k=1, max_changes=max_changes, budget=USUAL_BUDGET
        )
        assert solutions.is_complete
        assert len(solutions.found) == is_valid.any()
        for solution in solutions.found:
            assert is_valid[tuple(solution.options)]
            assert totals[tuple(solution.options)] == totals[is_valid].min()


def test_a_pickled_solver_gives_the_same_solutions():
    for seed in range(10):
        puzzle = random_puzzle(seed, ("linear", "trees"), "threshold")
        before = puzzle.solve()
        puzzle.solver = pickle.loads(pickle.dumps(puzzle.solver))
        np.testing.assert_equal(puzzle.solve(), before)


@pytest.mark.parametrize("kind", ["trees", "linear"])
def test_with_no_block_the_row_itself_decides(kind):
    core = random_core(np.random.default_rng(0), kind, 1)
    own = encode(core, np.ones((COLUMNS, 1)))
    solver = Solver([core], [], np.empty((0, 2), int))
    for gap, count in [(-0.1, 1), (0.1, 0)]:
        case = Case((Requirement(0, np.ones((1, 1)), 1.0, core.margins(own).item() + gap),))
        solutions = solver.cheapest(
            [own[:, 0]], np.empty(0), [case], k=2, max_changes=None, budget=USUAL_BUDGET
        )
        assert solutions.is_complete
        assert len(solutions.found) == count


def test_a_search_can_be_stopped():
    puzzle = random_puzzle(0, ("trees",), "threshold")
    stop = threading.Event()
    stop.set()
    with stoppable(stop), pytest.raises(StoppedError):
        puzzle.solve()


def test_an_infinite_bound_is_impossible_without_a_search():
    puzzle = random_puzzle(0, ("trees",), "threshold")
    puzzle.cases = [Case((Requirement(0, np.ones((1, 1)), 1.0, np.inf),))]
    assert puzzle.solve(budget=0) == ([], True)
