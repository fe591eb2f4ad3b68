"""What one column means."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, Self

from pydantic import StrictBool, model_validator

from rshap_widget.errors import InputError, refuse_repeats
from rshap_widget.question.code import call
from rshap_widget.question.frozen import PublicQuestion, Scalar, scalar

_FLOAT32_ROUNDING = 1e-7


def listed(given: object, argument: str) -> tuple[Scalar, ...]:
    """Some values of a column, from any collection that people pass for a list."""
    if isinstance(given, str | Mapping) or not isinstance(given, Iterable):
        raise InputError(f"{argument} takes a list of values, not {given!r:.60}.")
    values = sorted(given, key=str) if isinstance(given, set | frozenset) else given
    return tuple(map(scalar, values))


def _is_same_code(known: Scalar, code: Scalar) -> bool:
    if isinstance(known, float) and isinstance(code, float) and not known.is_integer():
        return math.isclose(known, code, rel_tol=_FLOAT32_ROUNDING)
    return known == code or str(known) == str(code)


class Feature(PublicQuestion):
    """Say what a column means, for every sentence, table, chart and plan.

    Code keeps using the column's own name.

    Parameters
    ----------
    label : str, optional
        What people call it, such as ``"Loan length"``.
    unit : str, optional
        Written with each value, such as ``"months"``. A currency sign goes in front.
        ``"calendar year"`` writes bare years, and is found by itself for most such columns.
    values : dict, optional
        The names of its codes, such as ``{0: "female", 1: "male"}``.
    order : list, optional
        Its levels from lowest to highest, as codes or as their names. Conditions such as ``>=``
        then follow it, and a change can have a direction.
    step : number or timedelta, optional
        Plans use only multiples of it.
    protected : bool, default False
        No plan ever moves it.
    formula : str, optional
        How it follows from other columns, such as ``"debt / income"``. It is parsed and never run.
        It may use ``+ - * / // % **``, numbers, and ``log``, ``log1p``, ``log10``, ``exp``,
        ``sqrt``, ``abs``, ``floor``, ``ceil``, ``round``, ``min`` and ``max``. A name with spaces
        goes in backticks.
    reason : str, optional
        Its wording where it is given as a reason.

    Attributes
    ----------
    label, unit, values, order, step, protected, formula, reason
        As given.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> rs.Feature("Sex", values={0: "female", 1: "male"}, protected=True)
    Feature('Sex', values={0: 'female', 1: 'male'}, protected=True)
    """

    label: str | None
    unit: str | None
    # Pairs, since JSON would turn the keys of a dict into text.
    value_names: tuple[tuple[Scalar, str], ...]
    order: tuple[Scalar, ...] | None
    step: Scalar | None
    protected: StrictBool
    formula: str | None
    reason: str | None

    _public_names = ("formula", "label", "order", "protected", "reason", "step", "unit", "values")

    def __init__(
        self,
        label: str | None = None,
        *,
        unit: str | None = None,
        values: Mapping[Any, str] | None = None,
        order: Iterable[Any] | None = None,
        step: object = None,
        protected: bool = False,
        formula: str | None = None,
        reason: str | None = None,
    ) -> None:
        if values is not None and not isinstance(values, Mapping):
            raise InputError("values maps each code to its name: {0: 'female', 1: 'male'}.")
        if isinstance(order, set | frozenset):
            raise InputError("A set has no order. Give order as a list, lowest first.")
        super().__init__(
            label=label,
            unit=unit,
            value_names=[(scalar(code), str(name)) for code, name in (values or {}).items()],
            order=None if order is None else listed(order, "order"),
            step=None if step is None else scalar(step),
            protected=protected,
            formula=formula,
            reason=reason,
        )

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        refuse_repeats("name of a code", (name for _, name in self.value_names))
        refuse_repeats("level in the order", map(str, self.order or ()))
        is_too_small = isinstance(self.step, int | float) and self.step <= 0
        if is_too_small or isinstance(self.step, bool):
            raise InputError(f"step is a size above 0, not {self.step}.")
        return self

    @property
    def values(self) -> dict[Scalar, str] | None:
        """The names of the codes."""
        return dict(self.value_names) or None

    def name_of(self, code: Scalar) -> str | None:
        """A code's name. ``1``, ``1.0`` and ``"1"`` are one code."""
        for known, name in self.value_names:
            if _is_same_code(known, code):
                return name
        return None

    def code_of(self, typed: Scalar) -> Scalar:
        """The code that a name stands for. Anything else is itself."""
        if any(code == typed for code, _ in self.value_names):
            return typed
        return next((code for code, name in self.value_names if name == typed), typed)

    def __repr__(self) -> str:
        options = {
            "unit": self.unit,
            "values": self.values,
            "order": None if self.order is None else list(self.order),
            "step": self.step,
            "protected": self.protected or None,
            "formula": self.formula,
            "reason": self.reason,
        }
        arguments = [] if self.label is None else [repr(self.label)]
        arguments += [f"{name}={value!r}" for name, value in options.items() if value is not None]
        return call("Feature", arguments)

    def __str__(self) -> str:
        return repr(self)
