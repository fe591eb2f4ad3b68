"""The results of statsmodels' regressions, fitted on arrays or by a formula."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats
from rshap_widget.errors import ModelError
from rshap_widget.models.adapters.adapter import Adapter, Reading, is_plain
from rshap_widget.models.core import UnreadableError
from rshap_widget.models.design import Design, DesignColumn
from rshap_widget.models.linear import Linear
from rshap_widget.models.link import LinkKind

_LINEAR_MODELS = ("OLS", "WLS", "GLS", "GLSAR", "RLM", "QuantReg", "MixedLM")
_COUNT_MODELS = ("Poisson", "NegativeBinomial", "NegativeBinomialP", "GeneralizedPoisson")
_MODEL_LINKS: dict[str, LinkKind] = {
    **dict.fromkeys(_LINEAR_MODELS, "identity"),
    **dict.fromkeys(_COUNT_MODELS, "exp"),
    "Logit": "sigmoid",
    "MNLogit": "softmax",
}
_FAMILY_LINKS: dict[str, LinkKind] = {"identity": "identity", "log": "exp", "logit": "sigmoid"}


def _refuse_offsets(regression: Any) -> None:
    """``predict`` leaves these out unless it is given them, and they are no column of the model."""
    for name in ("exposure", "offset"):
        values = getattr(regression, name, None)
        # remove_data() takes the values away. A GLM then keeps a flag, a count model the attribute.
        removed = regression.endog is None and getattr(
            regression, f"_has_{name}", hasattr(regression, name)
        )
        if removed or (values is not None and np.any(values)):
            raise ModelError(
                f"The {type(regression).__name__} was fitted with an {name}, and does not say "
                "which column holds it. Pass a function that does, such as "
                f"lambda rows: results.predict(rows[features], {name}=rows[{name!r}])."
            )


def _multinomial_classes(regression: Any) -> list[Any]:
    if regression.data.orig_endog is None:
        return list(regression._ynames_map.values())
    outcome = pd.DataFrame(regression.data.orig_endog)
    if outcome.shape[1] == 1:
        return list(pd.Categorical(outcome.iloc[:, 0]).categories)
    # One column for each class, which a formula names "outcome[class]".
    if hasattr(regression, "formula"):
        return [name.partition("[")[2].removesuffix("]") for name in outcome.columns]
    return list(outcome.columns)


class StatsmodelsAdapter(Adapter):
    """What the two ways of fitting share. ``model`` is the results, which is what predicts."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._regression = regression = model.model
        _refuse_offsets(regression)
        name = type(regression).__name__
        family = getattr(regression, "family", None)
        self.link = _MODEL_LINKS.get(name)
        if name in ("GLM", "GEE") and family is not None:
            self.link = _FAMILY_LINKS.get(type(family.link).__name__.lower())
        if name in ("Logit", "Probit") or type(family).__name__ == "Binomial":
            self.classes = [0, 1]
        elif name == "MNLogit":
            self.classes = _multinomial_classes(regression)
        self.has_probabilities = self.has_scores = self.classes is not None

    def _call(self, inputs: Any, **options: str) -> Any:
        return self.model.predict(inputs, **options)

    def predict(self, inputs: Any) -> Any:
        return self._call(inputs)

    def probabilities(self, inputs: Any) -> Any:
        return self._call(inputs)

    def scores(self, inputs: Any) -> Any:
        scores = np.asarray(self._call(inputs, which="linear"))
        # A multinomial logit's first class has a score of 0, which some versions leave out.
        if scores.ndim == 2 and scores.shape[1] < len(self.classes or ()):
            return np.column_stack([np.zeros(len(scores)), scores])
        return scores

    def _linear(self, outputs: list[int], constants: Floats) -> Reading:
        """``constants`` has the value of each design column that is no input, and NaN elsewhere."""
        if not is_plain(self.model, "statsmodels") or not is_plain(self._regression, "statsmodels"):
            raise UnreadableError("")
        # Parameters of the noise, such as a dispersion, come after the coefficients.
        coefficients = np.atleast_2d(np.asarray(self.model.params, float)[: len(constants)].T)
        if type(self._regression).__name__ == "MNLogit":
            coefficients = np.vstack([np.zeros(len(constants)), coefficients])
        coefficients = coefficients[outputs]
        varying = np.isnan(constants)
        intercepts = coefficients[:, ~varying] @ constants[~varying]
        return Reading(Linear(coefficients[:, varying], intercepts))


class StatsmodelsArrayAdapter(StatsmodelsAdapter):
    """Its ``predict`` goes by position, and needs the constant as a column."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        data = self._regression.data
        if data.orig_exog is None:
            # remove_data() takes the names too, unless something had already asked for them.
            names = data.xnames or [f"x{j}" for j in range(len(model.params))]
            names = names[: len(names) - getattr(self._regression, "k_extra", 0)]
            self._named = not all(re.fullmatch(r"const|x\d+", name) for name in names)
        else:
            names = pd.DataFrame(data.orig_exog).columns
            self._named = isinstance(data.orig_exog, pd.DataFrame)
        self._names = [str(name) for name in names]
        self._constants = np.full(len(self._names), np.nan)

    def expect(self, names: list[str], *, by_position: bool) -> None:
        data = self._regression.data
        if getattr(data, "const_idx", None) is None:
            return
        constant = int(data.const_idx)
        if by_position or not self._named:
            lacks_constant = len(names) == len(self._names) - 1
        else:
            lacks_constant = self._names[constant] not in names
        if lacks_constant:
            self._constants[constant] = 1.0 if data.exog is None else data.exog[0, constant]
            self._named &= not by_position

    def feature_names(self) -> list[str] | None:
        if not self._named:
            return None
        return [self._names[j] for j in np.flatnonzero(np.isnan(self._constants))]

    def width(self) -> int:
        return int(np.isnan(self._constants).sum())

    def _call(self, inputs: Any, **options: str) -> Any:
        design = np.tile(self._constants, (len(inputs), 1))
        design[:, np.isnan(self._constants)] = pd.DataFrame(inputs).to_numpy(float, na_value=np.nan)
        return super()._call(design, **options)

    def read(self, outputs: list[int], _sample: Any) -> Reading:
        return self._linear(outputs, self._constants)


def _specification(results: Any) -> Any:
    """patsy's or formulaic's account of a formula's right-hand side."""
    data = results.model.data
    return getattr(data, "model_spec", None) or data.design_info


def _constants_of(specification: Any) -> Floats:
    return np.where(np.array(specification.column_names) == "Intercept", 1.0, np.nan)


@dataclass
class _FormulaDesign(Design):
    results: Any

    def transform(self, inputs: Any) -> Floats:
        specification = _specification(self.results)
        if is_plain(specification, "patsy"):
            from patsy import dmatrix  # type: ignore[import-untyped]

            matrix = dmatrix(specification, inputs, return_type="dataframe")
        else:
            matrix = specification.get_model_matrix(inputs)
        # Rows with a missing value are dropped, and come back as NaN.
        values: Floats = matrix.reindex(inputs.index).to_numpy(float)
        return values[:, np.isnan(_constants_of(specification))]


class StatsmodelsFormulaAdapter(StatsmodelsAdapter):
    """Its ``predict`` finds the formula's columns by name, and ignores the others."""

    needs_pandas = True

    def _call(self, inputs: Any, **options: str) -> Any:
        try:
            return super()._call(inputs, **options)
        except Exception as error:
            if not (is_plain(error, "patsy") or is_plain(error, "formulaic")):
                raise
            cause = error.__cause__ or error
            raise ModelError(f"The model's formula cannot read the rows. {cause}") from error

    def reader(self, sample: Any) -> tuple[list[Any], Adapter]:
        specification = _specification(self.model)
        names = [str(name) for name in sample.columns]
        columns = []
        for term, span in specification.term_slices.items():
            made = list(specification.column_names[span])
            if made == ["Intercept"]:
                continue
            code = " ".join(getattr(factor, "code", None) or str(factor) for factor in term.factors)
            used = [name for name in names if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", code)]
            if len(used) != 1:
                raise UnreadableError("its formula may mix columns")
            columns += [DesignColumn(names.index(used[0]), name == used[0]) for name in made]
        return [_FormulaDesign(columns, self.model)], self

    def read(self, outputs: list[int], _sample: Any) -> Reading:
        return self._linear(outputs, _constants_of(_specification(self.model)))


def adapt_statsmodels(results: Any) -> Adapter:
    if not hasattr(results, "params"):
        raise ModelError(
            f"The {type(results).__name__} is not fitted. Pass the results that its fit() returns."
        )
    if getattr(results.model, "formula", None) is None:
        return StatsmodelsArrayAdapter(results)
    return StatsmodelsFormulaAdapter(results)
