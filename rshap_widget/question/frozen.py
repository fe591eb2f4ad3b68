"""The base of every question: immutable, comparable, and refused in plain words."""

from datetime import date, timedelta
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, StrictBool, StrictFloat, StrictInt, ValidationError

from rshap_widget.errors import InputError

Scalar: TypeAlias = StrictBool | StrictInt | StrictFloat | str


def first_cause(error: ValidationError) -> str:
    """Say what is wrong in one sentence, without pydantic's scaffolding."""
    problem = error.errors(include_url=False)[0]
    if isinstance(cause := problem.get("ctx", {}).get("error"), InputError):
        return str(cause)
    place = ".".join(str(part) for part in problem["loc"]) or error.title
    given = problem["input"]
    simple = isinstance(given, str | int | float) and problem["type"] != "json_invalid"
    return f"{place}: {problem['msg']}" + (f", not {given!r:.60}." if simple else ".")


class Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        json_schema_serialization_defaults_required=True,
    )

    def replace(self, **changes: Any) -> Self:
        """Return a validated copy with some fields changed."""
        try:
            return self.model_validate({**dict(self), **changes})
        except ValidationError as error:
            raise InputError(first_cause(error)) from None


class UserInput(Frozen):
    """A part of a question that people construct by hand."""

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise InputError(f"{first_cause(error)}") from None


def scalar(value: object) -> Scalar:
    """Turn a cell value into one that JSON holds. Dates and durations become ISO text."""
    if value is None or pd.isna(value) is True:
        raise InputError("A gap is not a value to compare with or set. Use col(name).isna().")
    if isinstance(value, date | np.datetime64):
        return str(pd.Timestamp(value).isoformat()).removesuffix("T00:00:00")
    if isinstance(value, timedelta | np.timedelta64):
        return str(pd.Timedelta(value).isoformat())
    plain = value.item() if isinstance(value, np.generic) else value
    if isinstance(plain, float) and np.isinf(plain):
        return float(np.sign(plain) * np.finfo(float).max)
    if isinstance(plain, bool | int | float | str):
        return plain
    if pd.api.types.is_scalar(plain):
        return str(plain)
    raise InputError(f"Expected one number, text, date or flag, not a {type(value).__name__}.")
