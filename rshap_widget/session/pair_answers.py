"""Work out the pairs behind the bars that one person looks at."""

from collections.abc import Callable
from typing import cast

import numpy as np

from rshap_widget import limits
from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.question.value_functions import Marginal
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.interactions import Interactions
from rshap_widget.session.answers import attempt
from rshap_widget.session.worker import LatestOnlyWorker
from rshap_widget.shapley.engine import Engine
from rshap_widget.work import checkpoint


def why_no_pairs(explanation: Explanation) -> str:
    """Blank where its values can be split into pairs."""
    settings = explanation.settings
    if not isinstance(settings.value_function, Marginal):
        kind = settings.value_function.kind
        return f"Only marginal values split into pairs, and these are {kind}."
    if settings.order is not None:
        return "Asymmetric values do not split into pairs. Turn them off in the Method tab."
    return ""


class PairAnswers:
    """Pairs are kept under the origin of the values that they split, and so fit no others."""

    def __init__(self, engine: Engine, on_ready: Callable[[], None]) -> None:
        self._engine = engine
        self._on_ready = on_ready
        self._known: Cache[Interactions | Exception] = Cache(4)
        self._wanted: Explanation | None = None
        self._worker = LatestOnlyWorker(self._work_out)

    def of(self, explanation: Explanation) -> Interactions | Exception | None:
        """``None`` until they are known. Asking sets the work going, and stops any other."""
        if not explanation.is_final:
            self.rest()
            return None
        if self._wanted is None or self._wanted.origin is not explanation.origin:
            self._wanted = explanation
            self._worker.request()
        return self._known.peek(explanation.origin)

    def rest(self) -> None:
        if self._wanted is not None:
            self._wanted = None
            self._worker.request()

    def _work_out(self) -> None:
        explanation = self._wanted
        if explanation is None:
            return
        if not isinstance(self._known.peek(explanation.origin), Interactions):
            found = attempt(self._interactions, explanation)
            checkpoint()
            self._known.put(explanation.origin, found)
        self._on_ready()

    def _interactions(self, explanation: Explanation) -> Interactions:
        limits.WORKBENCH_PAIRS.check(len(explanation) * len(explanation.players) ** 2)
        if np.nan_to_num(explanation.standard_errors).any():
            limits.SAMPLED_PAIR_ROWS.check(len(explanation))
        self._engine.dataset.model.require_unchanged()
        origin = explanation.origin
        explained = cast(ExplainedRows, origin.explained)
        settings = explanation.settings.replace(intervals=False)
        return self._engine.interactions(explained, origin.given, settings)

    def wait(self) -> None:
        self._worker.wait()

    def close(self) -> None:
        self._worker.close()
