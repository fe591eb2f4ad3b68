"""Predict a feature from its causes, with the simplest learner that does so well."""

import warnings
from typing import Any

import numpy as np

from rshap_widget.arrays import Floats, Ints, Mask
from rshap_widget.table import weighted
from rshap_widget.table.table import Table, same_value
from rshap_widget.work import checkpoint

_FEW_LEVELS = 32
_CHOOSING_ROWS = 20_000
_FEW_ROWS = 60


class Design:
    """Causes as numbers: standardised measures, then flags, then the codes of wide categories."""

    def __init__(self, data: Table, parents: Mask, weights: Floats | None) -> None:
        varying = np.flatnonzero(parents & data.varying()).tolist()
        distinct = {j: np.unique(data.values[:, j]) for j in varying}
        self._measures = [j for j in varying if data.columns[j].is_ordered]
        categories = [j for j in varying if j not in self._measures]
        self._wide = [j for j in categories if len(distinct[j]) > _FEW_LEVELS]
        self._flags = [(j, np.nan) for j in self._measures if np.isnan(distinct[j][-1])]
        self._flags += [(j, v) for j in categories if j not in self._wide for v in distinct[j]]
        self._centre, spread = weighted.centres_and_spreads(data.values[:, self._measures], weights)
        self._spread = np.where(spread > 0, spread, 1)
        self.curved = [i for i, j in enumerate(self._measures) if len(distinct[j]) > 4]
        """The inputs with values enough for a curve."""
        first_code = len(self._measures) + len(self._flags) + 1
        self.plain = list(range(first_code))
        self.coded = list(range(first_code, first_code + len(self._wide)))

    def __call__(self, rows: Floats) -> Floats:
        standardised = (rows[:, self._measures] - self._centre) / self._spread
        measures = np.nan_to_num(standardised, posinf=0, neginf=0)
        flags = [same_value(rows[:, j], value) for j, value in self._flags]
        codes = np.nan_to_num(rows[:, self._wide], nan=-1)
        # The column of zeros is for a feature whose causes never vary.
        return np.column_stack([measures, *flags, np.zeros(len(rows)), codes])


def _after(transformer: Any, learner: Any) -> Any:
    from sklearn.pipeline import make_pipeline

    # The user may have asked all of scikit-learn for DataFrames, which cannot be sparse.
    return make_pipeline(transformer.set_output(transform="default"), learner)


def _linear(design: Design, penalty: float, *, classify: bool, curves: bool = False) -> Any:
    from sklearn.compose import make_column_transformer
    from sklearn.linear_model import LogisticRegression, Ridge
    from sklearn.preprocessing import OneHotEncoder, SplineTransformer

    learner = Ridge(penalty, tol=1e-8)
    if classify:
        learner = LogisticRegression(C=0.1 / max(penalty, 1e-3), max_iter=300)
    terms = []
    if curves:
        terms.append((SplineTransformer(n_knots=8, extrapolation="linear"), design.curved))
    if design.coded:
        terms.append((OneHotEncoder(handle_unknown="ignore", min_frequency=2), design.coded))
    if not terms:
        return learner
    return _after(make_column_transformer(*terms, ("passthrough", design.plain)), learner)


def _boosted(design: Design, *, classify: bool) -> Any:
    from sklearn.compose import make_column_transformer
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
    from sklearn.preprocessing import OrdinalEncoder

    kind = HistGradientBoostingClassifier if classify else HistGradientBoostingRegressor
    learner = kind(max_depth=4, early_stopping=False, random_state=0)
    if not design.coded:
        return learner
    codes = OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=np.nan, max_categories=250
    )
    encode = make_column_transformer(("passthrough", design.plain), (codes, design.coded))
    return _after(encode, learner.set_params(categorical_features=design.coded))


def _for_many_classes(classes: int, rows: float) -> list[Any]:
    """No dependence, then trees whose every split must gain so many bits in all."""
    from sklearn.dummy import DummyClassifier
    from sklearn.tree import DecisionTreeClassifier

    trees = [
        DecisionTreeClassifier(
            criterion="entropy",
            min_impurity_decrease=bits / rows,
            max_leaf_nodes=max(16, (1 << 23) // classes),
            random_state=0,
        )
        for bits in (1.5 * classes, 30)
    ]
    return [DummyClassifier(), *trees]


def _learners(design: Design, classes: int, rows: float, *, straight: bool) -> list[Any]:
    """From simple to flexible: straight lines, smooth curves, then interactions."""
    if classes > _FEW_LEVELS:
        return _for_many_classes(classes, rows)
    classify = classes > 0
    # A rare level's own mean is mostly noise, so first try drawing it toward the others.
    penalties = [1.0, 1e-3] if design.coded else [1e-6]
    learners = [_linear(design, penalty, classify=classify) for penalty in penalties]
    if not straight:
        learners.append(_linear(design, 0.03, classify=classify, curves=True))
        learners.append(_boosted(design, classify=classify))
    return learners


def _losses(learner: Any, inputs: Floats, target: Floats | Ints) -> Floats:
    if not hasattr(learner, "classes_"):
        return np.asarray((learner.predict(inputs) - target) ** 2)
    misses = learner.predict_proba(inputs) - (target[:, None] == learner.classes_)
    return np.asarray((misses**2).sum(axis=1))


def _fitted(learner: Any, inputs: Floats, target: Floats | Ints, weights: Floats | None) -> Any:
    from sklearn import config_context

    if weights is None:
        return learner.fit(inputs, target)
    name = "sample_weight"
    if hasattr(learner, "steps"):
        last_step, _ = learner.steps[-1]
        name = f"{last_step}__{name}"
    # The user may have turned on routing, under which a Pipeline refuses such a name.
    with config_context(enable_metadata_routing=False):
        return learner.fit(
            inputs, target, **{name: weighted.effective_counts(weights, len(target))}
        )


def _best_of(
    learners: list[Any], inputs: Floats, target: Floats | Ints, weights: Floats | None
) -> Any:
    """Take a more flexible learner only where it is clearly better on held-out rows."""
    order = np.random.default_rng(0).permutation(len(target))[:_CHOOSING_ROWS]
    test, train = np.split(order, [len(order) // 3])
    of_test, of_train = weighted.take(weights, test), weighted.take(weights, train)
    is_small = weighted.effective_size(of_train, len(train)) < _FEW_ROWS
    if len(learners) == 1 or is_small or not np.ptp(target[train]):
        return learners[0]
    losses = []
    for learner in learners:
        checkpoint()
        fitted = _fitted(learner, inputs[train], target[train], of_train)
        losses.append(_losses(fitted, inputs[test], target[test]))
    best = 0
    for other in range(1, len(learners)):
        gains = losses[best] - losses[other]
        error = weighted.std(gains, of_test) / np.sqrt(weighted.effective_size(of_test, len(test)))
        if weighted.mean(gains, of_test) > 2 * error:
            best = other
    return learners[best]


def fit_learner(
    design: Design,
    rows: Floats,
    target: Floats | Ints,
    weights: Floats | None,
    *,
    classes: int,
    straight: bool,
) -> Any:
    """A fitted scikit-learn estimator. ``classes`` is 0 where the target is a measure."""
    inputs = design(rows)
    with warnings.catch_warnings(action="ignore"):
        size = weighted.effective_size(weights, len(rows))
        learners = _learners(design, classes, size, straight=straight)
        return _fitted(_best_of(learners, inputs, target, weights), inputs, target, weights)
