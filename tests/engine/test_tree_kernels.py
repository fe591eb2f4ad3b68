"""The tree kernels against the definitions, on random trees that no library has shaped."""

from itertools import combinations
from math import factorial

import numpy as np
import pytest

from rshap_widget.models.trees import few_rows, many_rows
from rshap_widget.models.trees.ensemble import Ensemble, Rounding, Tree
from rshap_widget.models.trees.interactions import summed_interactions
from rshap_widget.models.trees.layout import find_bins
from rshap_widget.models.trees.schedule import schedule

LEVELS = 6


def random_tree(random, features, depth, growth):
    """One child of each split goes on, the other with a chance of ``growth``. 0 is a category."""
    tree = Tree([], [], [], [], [], [])

    def grow(levels_left):
        node = len(tree.left)
        tree.left.append(-1)
        tree.right.append(-1)
        tree.feature.append(random.integers(features))
        tree.threshold.append(random.normal(scale=0.7))
        tree.missing_left.append(random.random() < 0.5)
        tree.value.append(random.normal())
        if levels_left:
            if tree.feature[node] == 0:
                tree.categories_left[node] = random.choice(LEVELS, 3, replace=False)
            other = levels_left - 1 if random.random() < growth else 0
            left, right = random.permutation([levels_left - 1, other])
            tree.left[node] = grow(left)
            tree.right[node] = grow(right)
        return node

    grow(depth)
    return tree


def predict(tree, rows, node=0):
    if tree.left[node] < 0:
        return np.full(len(rows), tree.value[node])
    values = rows[:, tree.feature[node]]
    if node in tree.categories_left:
        left = np.isin(values, tree.categories_left[node])
    else:
        left = values <= tree.threshold[node]
    left = np.where(np.isnan(values), tree.missing_left[node], left)
    outputs = np.empty(len(rows))
    outputs[left] = predict(tree, rows[left], tree.left[node])
    outputs[~left] = predict(tree, rows[~left], tree.right[node])
    return outputs


def random_rows(random, count, features):
    rows = random.normal(size=(count, features))
    rows[:, 0] = random.integers(LEVELS + 1, size=count)
    rows[random.random(rows.shape) < 0.1] = np.nan
    return rows


def by_definition(trees, row, reference, weights, players):
    """One row's values, and its interaction values in shap's convention."""
    count = players.max() + 1
    coalitions = np.arange(1 << count)
    present = (coalitions[:, None] >> players) & 1 == 1
    hybrids = np.where(present[:, None], row, reference).reshape(-1, len(row))
    worth = sum(predict(tree, hybrids) for tree in trees).reshape(len(coalitions), -1) @ weights

    def mean_over_orders(changes, without, seats):
        sizes = [int(coalition).bit_count() for coalition in without]
        orders = [factorial(size) * factorial(seats - size - 1) for size in sizes]
        return changes @ orders / factorial(seats)

    values, matrix = np.zeros(count), np.zeros((count, count))
    for i in range(count):
        without = coalitions[coalitions & (1 << i) == 0]
        values[i] = mean_over_orders(worth[without | 1 << i] - worth[without], without, count)
    for i, j in combinations(range(count), 2):
        a, b = 1 << i, 1 << j
        without = coalitions[coalitions & (a | b) == 0]
        changes = worth[without | a | b] - worth[without | a] - worth[without | b] + worth[without]
        matrix[i, j] = matrix[j, i] = mean_over_orders(changes, without, count - 1) / 2
    return values, matrix + np.diag(values - matrix.sum(axis=1))


class Case:
    def __init__(self, players, depth, growth, weighted):
        self.random = np.random.default_rng(depth)
        self.players = np.array(players)
        self.count = max(players) + 1
        depths = (depth, 0, depth, 1, depth)
        self.trees = [random_tree(self.random, len(players), each, growth) for each in depths]
        self.core = Ensemble(
            [self._as_arrays(tree) for tree in self.trees], np.zeros(1), Rounding()
        )
        self.of_features = self.players[self.core.used]
        self.plan = schedule(self.core.nodes, self.of_features)
        self.weighted = weighted

    @staticmethod
    def _as_arrays(tree):
        lists = tree.left, tree.right, tree.feature, tree.threshold, tree.missing_left, tree.value
        return Tree(*map(np.array, lists), categories_left=tree.categories_left)

    def rows(self, count):
        rows = random_rows(self.random, count, len(self.players))
        return rows, self.core.encode(rows.T[self.core.used])

    def weights(self, count):
        return self.random.uniform(0.1, 3, count) if self.weighted else None


SHAPES = {
    "stumps": (range(3), 1, 1.0),
    "full": (range(8), 6, 1.0),
    "groups": ([0, 1, 1, 2, 3, 0, 4, 4, 4], 7, 0.8),
    "one player": ([0, 0], 3, 1.0),
    "deep": (range(10), 18, 0.25),
}


def assert_same(found, expected):
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-12 * np.abs(expected).max())


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("count", [2, 40, 3000])
@pytest.mark.parametrize("shape", SHAPES)
def test_values_and_interactions_are_those_of_the_definition(shape, count, weighted):
    case = Case(*SHAPES[shape], weighted)
    (rows, bins), (reference, others) = case.rows(count), case.rows(70)
    nodes, trees, weights = case.core.nodes, range(1, 5), case.weights(70)
    matrices = summed_interactions(
        nodes, case.plan, trees, bins, others, case.of_features, case.count, weights
    )
    many = many_rows.summed_values(nodes, case.plan, trees, bins, others, case.count, weights)
    few = few_rows.summed_values(nodes, trees, bins, others, case.of_features, case.count, weights)
    assert_same(many, few)
    each = weights if weighted else np.ones(70)
    for index in (0, -1):
        values, matrix = by_definition(case.trees[1:], rows[index], reference, each, case.players)
        assert_same(few[index], values)
        assert_same(matrices[index], matrix)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("features", "depth", "growth", "count", "size"),
    [(30, 6, 1.0, 5001, 4099), (30, 9, 0.6, 300, 17_000), (40, 30, 0.05, 50, 200)],
)
def test_the_two_walks_agree_on_wide_tables(features, depth, growth, count, size, weighted):
    case = Case(range(features), depth, growth, weighted)
    bins, others, weights = case.rows(count)[1], case.rows(size)[1], case.weights(size)
    nodes, trees, players = case.core.nodes, range(5), case.of_features
    assert case.plan is not None
    last = np.ascontiguousarray(bins[:, -50:])
    few = summed_interactions(nodes, None, trees, last, others, players, features, weights)
    many = summed_interactions(nodes, case.plan, trees, bins, others, players, features, weights)
    assert_same(many[-50:], few)
    values = many_rows.summed_values(nodes, case.plan, trees, bins, others, features, weights)
    assert_same(values, many.sum(axis=2))


@pytest.mark.parametrize("count", [1, 2, 3, 4, 7, 8, 9, 100])
def test_bins_are_ranks_among_the_thresholds(count):
    cuts = np.arange(float(count))
    values = np.append(np.arange(-1, count + 1, 0.5), [-np.inf, np.inf, np.nan])
    bins = np.empty(len(values), np.uint32)
    find_bins(cuts, values, bins)
    assert bins.tolist() == [*(1 + (cuts < value).sum() for value in values[:-1]), 0]


def test_a_path_may_have_more_players_than_a_word_has_bits():
    """One leaf needs all 100 features, each twice over. Those that a row lacks share it equally."""
    splits = 200
    nodes = np.arange(2 * splits + 1)
    tree = Tree(
        left=np.where(nodes < splits, nodes + splits + 1, -1),
        right=nodes + 1,
        feature=nodes % 100,
        threshold=nodes // 100 + 0.5,
        missing_left=np.ones(len(nodes), bool),
        value=1.0 * (nodes == splits),
    )
    core = Ensemble([tree], np.zeros(1), Rounding())
    reference = np.random.default_rng(0).choice(3, (600, 100), p=[0.03, 0.03, 0.94])
    row, others = core.encode(np.full((100, 1), 2.0)), core.encode(reference.T.astype(float))
    [matrix] = summed_interactions(core.nodes, None, range(1), row, others, np.arange(100), 100)
    lacks = 1.0 * (reference < 2)
    sizes = lacks.sum(axis=1, keepdims=True)
    assert_same(matrix.sum(axis=1), (lacks / np.maximum(sizes, 1)).sum(axis=0))
    pairs = lacks.T @ (lacks / np.maximum(sizes - 1, 1)) / 2
    assert_same(np.triu(matrix, 1), np.triu(pairs, 1))


def test_a_feature_may_have_more_bins_than_a_signature_holds():
    thresholds = np.arange(70_000.0)
    splits = len(thresholds)
    nodes = np.arange(2 * splits + 1)
    wide = Tree(
        left=np.where(nodes < splits, 2 * nodes + 1, -1),
        right=2 * nodes + 2,
        feature=np.zeros_like(nodes),
        threshold=np.resize(thresholds, len(nodes)),
        missing_left=np.ones(len(nodes), bool),
        value=np.zeros(len(nodes)),
    )
    arrays = [1, -1, -1], [2, -1, -1], [0] * 3, [66_000.0] * 3, [True] * 3, [0.0, 0.0, 1.0]
    core = Ensemble([wide, Tree(*map(np.array, arrays))], np.zeros(1), Rounding())
    values = thresholds[::100]
    bins, plan = core.encode(values[None]), schedule(core.nodes, np.zeros(1, np.int64))
    found = many_rows.summed_values(core.nodes, plan, range(1, 2), bins, bins, 1)
    outputs = 1.0 * (values > 66_000)
    assert_same(found[:, 0], len(values) * outputs - outputs.sum())


@pytest.mark.parametrize("weighted", [False, True])
def test_rows_and_references_of_several_blocks(weighted):
    case = Case(range(12), 10, 0.5, weighted)
    bins, weights = case.rows(40_003)[1], case.weights(40_003)
    nodes, trees = case.core.nodes, range(5)
    many = many_rows.summed_values(nodes, case.plan, trees, bins, bins, 12, weights)
    some = np.linspace(0, 40_002, 9).astype(int)
    few = few_rows.summed_values(nodes, trees, bins[:, some], bins, case.of_features, 12, weights)
    assert_same(many[some], few)
