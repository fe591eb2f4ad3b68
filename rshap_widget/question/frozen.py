"""The base of every question: immutable, comparable, and refused in plain words."""

import inspect
import re
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, StrictBool, StrictFloat, StrictInt, ValidationError

from rshap_widget.errors import InputError, Worded
from rshap_widget.public import PublicNames

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)

Scalar: TypeAlias = StrictBool | StrictInt | StrictFloat | str

LARGEST = float(np.finfo(float).max)
"""A question holds an infinite value as this, since JSON has no infinity."""
_NUMPYDOC_HEADING = re.compile(r"\n\n.+\n-{3,}\n")
_REQUIREMENTS = {
    "greater_than": "must be above {gt:g}",
    "greater_than_equal": "must be at least {ge:g}",
    "less_than": "must be below {lt:g}",
    "less_than_equal": "must be at most {le:,.10g}",
    "finite_number": "must be a finite number",
    "int_from_float": "must be a whole number",
    "string_too_short": "cannot be blank",
    "too_short": "cannot be empty",
}
"""By pydantic's type of error."""


def _beside_its_field(problem: Any) -> str:
    """On the screen a refusal stands beside its cause, which needs no name."""
    if problem["type"] not in _REQUIREMENTS:
        return "That value cannot be used here."
    return f"This {_REQUIREMENTS[problem['type']].format(**problem.get('ctx', {}))}."


def first_cause(error: ValidationError) -> str:
    """Say what is wrong in one sentence, without pydantic's scaffolding."""
    problem = error.errors(include_url=False)[0]
    cause = problem.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        return str(cause)
    field = ".".join(str(part) for part in problem["loc"]) or error.title
    given = problem["input"]
    text = f"{field}: {problem['msg']}"
    if isinstance(given, str | int | float) and problem["type"] != "json_invalid":
        text += f", not {given!r:.60}"
    return Worded(f"{text}.", _beside_its_field(problem))


def _as_input_error(error: ValidationError) -> InputError:
    """The error that a validator raised, so that it keeps its type, or else pydantic's in words."""
    cause = error.errors()[0].get("ctx", {}).get("error")
    return cause if isinstance(cause, InputError) else InputError(first_cause(error))


def _drop_numpydoc_sections(schema: dict[str, Any]) -> None:
    """Parameters and examples are about Python, and have no business in a JSON schema."""
    if "description" in schema:
        schema["description"] = _NUMPYDOC_HEADING.split(schema["description"])[0]


class Frozen(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        json_schema_serialization_defaults_required=True,
        json_schema_extra=_drop_numpydoc_sections,
    )

    def replace(self, **changes: Any) -> Self:
        """Return a validated copy with some fields changed."""
        try:
            return self.model_validate({**dict(self), **changes})
        except ValidationError as error:
            raise _as_input_error(error) from None


class UserInput(Frozen):
    """Data that comes from people, so that a mistake in it is an ``InputError``."""

    def __init__(self, /, **fields: Any) -> None:
        """Check the arguments, and raise an ``InputError`` that names any mistake."""
        try:
            super().__init__(**fields)
        except ValidationError as error:
            raise _as_input_error(error) from None


def _without_annotations(function: Any) -> inspect.Signature:
    """Written out, a type such as ``Condition`` is 400 characters. Docstrings give the types."""
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


class _PublicClass(ModelMetaclass):
    """Keeps pydantic out of what Tab and Shift-Tab show of a class."""

    def __new__(mcs, name: str, bases: Any, namespace: dict[str, Any], **options: Any) -> Any:
        if "__init__" in namespace:
            namespace["__init__"].__signature__ = _without_annotations(namespace["__init__"])
        # Left in the namespace, it would become a private attribute of each instance.
        public_names = namespace.pop("_public_names", None)
        cls: Any = super().__new__(mcs, name, bases, namespace, **options)
        if public_names is not None:
            cls._public_names = public_names
        return cls

    def __dir__(self: Any) -> list[str]:
        return sorted(name for name in self._public_names if hasattr(self, name))

    @property
    def __signature__(self: Any) -> inspect.Signature:
        if self.__init__ in (BaseModel.__init__, UserInput.__init__):
            # Only the package builds such a class, by naming its fields.
            names = [name for name in self.model_fields if name != "kind"]
            keyword = inspect.Parameter.KEYWORD_ONLY
            return inspect.Signature([inspect.Parameter(name, keyword) for name in names])
        _self, *parameters = inspect.signature(self.__init__).parameters.values()
        return inspect.Signature(parameters)

    @__signature__.setter
    def __signature__(self, _: object) -> None:
        """Ignore the signature that pydantic makes up from the fields."""


class PublicFrozen(PublicNames, Frozen, metaclass=_PublicClass):
    """Frozen data that users hold. Tab completion shows its ``_public_names`` and no more."""


class PublicQuestion(PublicFrozen, UserInput):
    """A part of a question that users write. Its repr is the code that builds it.

    ``__init__`` takes only what a user passes, and hands the fields to ``super().__init__``.
    Reading a stored question and ``replace`` set the fields without it, so a check that must
    always hold belongs in a validator.
    """

    if TYPE_CHECKING:

        def __init__(self, /, **fields: Any) -> None: ...

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        super().__pydantic_init_subclass__(**options)
        cls.__pydantic_custom_init__ = False


def scalar(value: object) -> Scalar:
    """Turn a cell value into one that JSON holds. Dates and durations become ISO text."""
    if value is None or pd.isna(value) is True:
        raise InputError("A missing value cannot be compared with or set. Use col(name).isna().")
    if isinstance(value, date | np.datetime64):
        return str(pd.Timestamp(value).isoformat()).removesuffix("T00:00:00")
    if isinstance(value, timedelta | np.timedelta64):
        return str(pd.Timedelta(value).isoformat())
    plain = value.item() if isinstance(value, np.generic) else value
    if isinstance(plain, float) and np.isinf(plain):
        return float(np.sign(plain) * LARGEST)
    if isinstance(plain, bool | int | float | str):
        return plain
    if pd.api.types.is_scalar(plain):
        return str(plain)
    raise InputError(f"Expected one number, text, date or flag, not a {type(value).__name__}.")
