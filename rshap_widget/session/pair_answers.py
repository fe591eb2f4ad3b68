"""Work out the pairs behind the bars that one person looks at."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from rshap_widget import limits
from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.question.value_functions import Marginal
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.interactions import Interactions
from rshap_widget.session.answers import attempt
from rshap_widget.session.worker import Follower
from rshap_widget.shapley.engine import Engine


def why_no_pairs(explanation: Explanation) -> str:
    """Blank where its values can be split into pairs."""
    settings = explanation.settings
    if not isinstance(settings.value_function, Marginal):
        kind = settings.value_function.kind
        return f"Only marginal values split into pairs, and these are {kind}."
    if settings.order is not None:
        return "Asymmetric values do not split into pairs. Turn them off in the Method tab."
    return ""


class _Pairs(NamedTuple):
    split: Explanation
    found: Interactions | Exception


class PairAnswers(Follower[_Pairs | None]):
    """Pairs are kept under the origin of the values that they split, and so fit no others."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(self._work_out, None)
        self._engine = engine
        self._known: Cache[Interactions] = Cache(4)
        self._to_split: Explanation | None = None

    def of(self, explanation: Explanation) -> Interactions | Exception | None:
        """``None`` until they are known. Asking sets the work going, and stops any other."""
        if not explanation.is_final:
            self.rest()
            return None
        if self._to_split is None or self._to_split.origin is not explanation.origin:
            self._to_split = explanation
            self.request()
        latest = self.latest
        if latest is not None and latest.split.origin is explanation.origin:
            return latest.found
        return self._known.peek(explanation.origin)

    def rest(self) -> None:
        if self._to_split is not None:
            self._to_split = None
            self.request()

    def _work_out(self) -> Iterator[_Pairs]:
        explanation = self._to_split
        if explanation is not None:
            compute = partial(self._interactions, explanation)
            yield _Pairs(explanation, attempt(self._known.get, explanation.origin, compute))

    def _interactions(self, explanation: Explanation) -> Interactions:
        limits.WORKBENCH_PAIRS.check(len(explanation) * len(explanation.players) ** 2)
        if np.nan_to_num(explanation.standard_errors).any():
            limits.SAMPLED_PAIR_ROWS.check(len(explanation))
        self._engine.dataset.model.require_unchanged()
        origin = explanation.origin
        explained = cast(ExplainedRows, origin.explained)
        settings = explanation.settings.replace(intervals=False)
        return self._engine.interactions(explained, origin.given, settings)
