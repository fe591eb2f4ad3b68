"""The plans that a screen lists, each under a key that no other plan has."""

import hashlib
from collections import Counter
from typing import Literal, NamedTuple

import numpy as np

from rshap_widget.question.change import Change
from rshap_widget.question.meanings import Meanings
from rshap_widget.results.plan import Move, Plan
from rshap_widget.results.plans import Plans
from rshap_widget.wording import joined
from rshap_widget.work import checkpoint

_KEY_BYTES = 8


class Step(NamedTuple):
    """A move without its size."""

    feature: str
    direction: Literal["up", "down"] | None


class Alternative(NamedTuple):
    """One row's plan, or a kind of plan that is the cheapest for some rows of a cohort."""

    key: str
    steps: tuple[Step, ...]
    plan: Plan | None = None
    rows: int = 1


def _key(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=_KEY_BYTES).hexdigest()


def _steps(moves: list[Move] | tuple[Move, ...]) -> tuple[Step, ...]:
    return tuple(Step(move.feature, move.direction) for move in moves)


def steps_in_words(steps: tuple[Step, ...], meanings: Meanings) -> str:
    return joined([Change(step.feature, step.direction).written(meanings) for step in steps])


def alternatives_of(plans: Plans, most: int) -> tuple[Alternative, ...]:
    """One row's plans, cheapest first, or a cohort's ``most`` commonest kinds."""
    if len(plans) == 1:
        return tuple(
            Alternative(_key(f"{plan} {plan.region!r}"), _steps(plan.moves), plan)
            for plan in plans[0]
        )
    kinds: Counter[tuple[Step, ...]] = Counter()
    for row in np.flatnonzero(np.isfinite(plans.all_costs[:, 0])).tolist():
        checkpoint()
        cheapest, *_ = plans.source.bare_moves(row)
        kinds[_steps(cheapest)] += 1
    return tuple(
        Alternative(_key(repr(steps)), steps, rows=count)
        for steps, count in kinds.most_common(most)
    )
