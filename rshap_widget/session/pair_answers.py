"""Work out the pairs behind the bars that one person looks at."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from rshap_widget import limits
from rshap_widget.cache import Cache
from rshap_widget.data.explained_rows import ExplainedRows
from rshap_widget.progress import part
from rshap_widget.question.question import Settings
from rshap_widget.question.value_functions import Marginal
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.interactions import Interactions
from rshap_widget.session.answers import attempt
from rshap_widget.session.worker import Follower
from rshap_widget.shapley.engine import Engine

_EVALUATIONS_FOR_A_DRAFT = 1 << 19
_SHARE_OF_A_DRAFT = 1 / 16


def why_no_pairs(explanation: Explanation) -> str:
    """Blank where its values can be split into pairs."""
    settings = explanation.settings
    if not isinstance(settings.value_function, Marginal):
        kind = settings.value_function.kind
        return f"Only marginal values split into pairs, and these are {kind}."
    if settings.order is not None:
        return "Asymmetric values do not split into pairs. Turn them off in the Method tab."
    return ""


def _is_sampled(explanation: Explanation) -> bool:
    return bool(np.nan_to_num(explanation.standard_errors).any())


class Pairs(NamedTuple):
    split: Explanation
    found: Interactions | Exception
    is_draft: bool = False
    """Whether better ones are on their way."""


class PairAnswers(Follower[Pairs | None]):
    """Pairs are kept under the origin of the values that they split, and so fit no others."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(self._work_out, None)
        self._engine = engine
        self._known: Cache[Interactions] = Cache(4)
        self._to_split: Explanation | None = None

    def of(self, explanation: Explanation) -> Pairs | None:
        """``None`` until they are known. Asking sets the work going, and stops any other."""
        if not explanation.is_final:
            self.rest()
            return None
        if self._to_split is None or self._to_split.origin is not explanation.origin:
            self._to_split = explanation
            self.request()
        known = self._known.peek(explanation.origin)
        if known is not None:
            return Pairs(explanation, known)
        latest = self.latest
        return latest if latest is not None and latest.split.origin is explanation.origin else None

    def rest(self) -> None:
        if self._to_split is not None:
            self._to_split = None
            self.request()

    def _work_out(self) -> Iterator[Pairs]:
        explanation = self._to_split
        if explanation is None:
            return
        settings = explanation.settings.replace(intervals=False)
        is_slow = _is_sampled(explanation) and settings.budget is None
        if is_slow and self._known.peek(explanation.origin) is None:
            quick = settings.replace(budget=_EVALUATIONS_FOR_A_DRAFT // len(explanation))
            with part(_SHARE_OF_A_DRAFT):
                draft = attempt(self._interactions, explanation, quick)
            if isinstance(draft, Interactions):
                yield Pairs(explanation, draft, is_draft=True)
        compute = partial(self._interactions, explanation, settings)
        yield Pairs(explanation, attempt(self._known.get, explanation.origin, compute))

    def _interactions(self, explanation: Explanation, settings: Settings) -> Interactions:
        limits.WORKBENCH_PAIRS.check(len(explanation) * len(explanation.players) ** 2)
        if _is_sampled(explanation):
            limits.SAMPLED_PAIR_ROWS.check(len(explanation))
        self._engine.dataset.model.require_unchanged()
        origin = explanation.origin
        explained = cast(ExplainedRows, origin.explained)
        return self._engine.interactions(explained, origin.given, settings)
