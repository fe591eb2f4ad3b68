"""Call the user's model on encoded rows, in the form that it was trained on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats, Mask
from rshap_widget.errors import ModelError, quoted
from rshap_widget.models.adapters.adapter import Adapter
from rshap_widget.models.adapters.recognition import recognise
from rshap_widget.models.output import Output
from rshap_widget.question.points import Points
from rshap_widget.table.form import Form
from rshap_widget.table.table import Table
from rshap_widget.work import StoppedError, batches

_CELLS_AT_ONCE = 1 << 21
_ROWS_AT_ONCE = 1 << 15
_ROWS_TO_CHECK_LINK = 256


def describe_row(table: Table, row: int) -> str:
    cells = zip(table.columns[:20], table.values[row], strict=False)
    return ", ".join(f"{column.name}={column.show(value)}" for column, value in cells)


class Predictor:
    """The model behind its Pipeline, one chosen output, and the table form that it takes."""

    def __init__(self, model: Any, target: Any, scale: str | Points) -> None:
        self.model = model
        self._target = target
        self.steps, self.adapter = recognise(model)
        self.output = Output.of(self.adapter, target, scale)
        self.auto_output = self.output.on_auto_scale()
        self._entrance = Adapter(self.steps[0]) if self.steps else self.adapter
        self.form: Form
        self._data_form: Form

    @property
    def name(self) -> str:
        final = getattr(self.adapter.model, "__name__", type(self.adapter.model).__name__)
        return f"Pipeline ending in {final}" if self.steps else final

    def trained_names(self) -> list[str] | None:
        return self._entrance.feature_names()

    def accept(self, form: Form) -> None:
        """Settle the form that the model gets, from the form that the data came in."""
        self._data_form = form
        by_position = form.library == "numpy" or isinstance(form.labels, pd.RangeIndex)
        self._entrance.expect([str(label) for label in form.labels], by_position=by_position)
        if self._entrance.needs_pandas:
            form = replace(form, library="pandas")
        trained = self.trained_names()
        if trained is None:
            self.form = self._form_by_position(form)
        else:
            self.form = self._form_by_name(form, trained)

    def _form_by_position(self, form: Form) -> Form:
        width = self._entrance.width()
        if not width:
            return form
        if width != len(form.labels):
            raise ModelError(
                f"The model takes {width} features, but the data has {len(form.labels)}."
            )
        takes_arrays = type(self._entrance.model).__name__ != "ColumnTransformer"
        if takes_arrays and form.library != "numpy" and self._wants_arrays():
            return Form("numpy", form.labels, form.order)
        return form

    def _form_by_name(self, form: Form, trained: list[str]) -> Form:
        names = [self._entrance.stored_name(str(label)) for label in form.labels]
        extra = [
            str(label)
            for label, name in zip(form.labels, names, strict=True)
            if name not in trained
        ]
        missing = [name for name in trained if name not in names]
        if missing:
            hint = f" It has {quoted(extra)}, which the model does not take." if extra else ""
            raise ModelError(f"The data is missing the model's feature {quoted(missing)}.{hint}")
        if extra:
            raise ModelError(
                f"The model was not fitted on {quoted(extra)}. Drop that from the data, "
                "and pass it as context= if conditions or audits need it."
            )
        order = tuple(map(names.index, trained))
        library = "pandas" if form.library == "numpy" else form.library
        return Form(library, pd.Index(form.labels)[list(order)], order, form.dtype)

    def check_link(self, data: Table) -> None:
        """Hold a classifier's scores against its public probabilities, on rows of the data."""
        if self.adapter.classes is None or not self.adapter.has_probabilities:
            return
        spread = data.take(slice(None, None, len(data) // _ROWS_TO_CHECK_LINK + 1))
        for rows in (spread, data.take(slice(2))):
            # A model that refuses rows says so when it is asked to explain them.
            with suppress(ValueError, TypeError):
                self.adapter.check_link(self.prepare(rows))
                return

    def has_same_parts(self) -> bool:
        """Whether the user's object still wraps the very steps and model that are called here."""
        steps, adapter = recognise(self.model)
        parts = [*steps, adapter.model]
        known = [*self.steps, self.adapter.model]
        return list(map(id, parts)) == list(map(id, known))

    def renewed(self, data: Table) -> "Predictor":
        """The same output of the user's object as it now is, with its wrappers opened afresh."""
        fresh = Predictor(self.model, self._target, self.output.public_scale)
        fresh.accept(self._data_form)
        fresh.check_link(data)
        return fresh

    def for_conditions(self, model: Any) -> "Predictor":
        """The same class of this or another model, on the scale that conditions use."""
        other = Predictor(model, self._target, self.auto_output.public_scale)
        other.accept(self._data_form)
        return other

    def as_given(self, table: Table, index: pd.Index) -> Any:
        """Rows in the data's own library, with the columns in the model's order."""
        library = self._data_form.library
        dtype = self._data_form.dtype
        rows = replace(self.form, library=library, dtype=dtype).build(table)
        return rows.set_axis(index) if library == "pandas" else rows

    def _wants_arrays(self) -> bool:
        """scikit-learn warns about names that it was not fitted with."""
        return type(self._entrance.model).__module__.startswith(("sklearn", "xgboost", "lightgbm"))

    def prepare(self, table: Table, further: Sequence[Any] = ()) -> Any:
        """Rows as the last step of the Pipeline receives them."""
        inputs = self.form.build(table)
        for step in [*self.steps, *further]:
            inputs = step.transform(inputs)
        return inputs

    def __call__(self, table: Table, output: Output | None = None) -> Floats:
        return self.finite(self.unchecked(table, output), table, output)

    def unchecked(self, table: Table, output: Output | None = None) -> Floats:
        """Predictions that may not be finite."""
        output = output or self.output
        values = np.empty(len(table))
        for part in batches(len(table), min(_ROWS_AT_ONCE, _CELLS_AT_ONCE // len(table.columns))):
            rows = table.take(part)
            try:
                returned = output.call(self.prepare(rows))
            except Exception as error:
                error.add_note(
                    f"rshap-widget asked the model for its {output.scale} output on "
                    f"{len(rows):,} rows, the first of them: {describe_row(rows, 0)}."
                )
                raise
            values[part] = output.pick(returned, len(rows))
        return values

    def finite(self, values: Floats, table: Table, output: Output | None = None) -> Floats:
        if np.isfinite(values).all():
            return values
        row = int(np.argmin(np.isfinite(values)))
        if (output or self.output).scale == "logit" and np.isinf(values[row]):
            raise ModelError(
                "The model gives a probability of exactly 0 or 1, whose log-odds are infinite, "
                f"for the row {describe_row(table, row)}. Use scale='probability'."
            )
        kind = "NaN" if np.isnan(values[row]) else "an infinite value"
        raise ModelError(f"The model returned {kind} for the row {describe_row(table, row)}.")

    def chooses_target(self, table: Table) -> Mask | None:
        """Where ``predict`` gives the explained class, if it gives one of two classes."""
        classes = self.adapter.classes
        if classes is None or len(classes) != 2 or self.adapter.multi_label:
            return None
        try:
            parts = batches(len(table), _ROWS_AT_ONCE)
            labels = np.concatenate(
                [np.ravel(self.model.predict(self.form.build(table.take(part)))) for part in parts]
            )
        except StoppedError:
            raise
        except Exception:  # noqa: BLE001
            return None  # Explanations never need predict(), so it may be absent or want more.
        if len(labels) != len(table) or not np.isin(labels, classes).all():
            return None
        return np.asarray(labels == self.output.target)
