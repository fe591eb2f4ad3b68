"""Call the user's model on encoded rows, in the form that it was trained on."""

from typing import Any

import numpy as np
import pandas as pd

from rshap_widget.arrays import Floats
from rshap_widget.errors import ModelError, quoted
from rshap_widget.models.adapters.adapter import Adapter
from rshap_widget.models.adapters.recognition import recognise
from rshap_widget.models.output import Output
from rshap_widget.table.reading import Form
from rshap_widget.table.table import Table
from rshap_widget.work import spans

_CELLS_AT_ONCE = 1 << 21
_ROWS_AT_ONCE = 1 << 15


def _describe(table: Table, row: int) -> str:
    cells = zip(table.columns[:20], table.values[row], strict=False)
    return ", ".join(f"{column.name}={column.show(value)}" for column, value in cells)


class Predictor:
    """The model behind its Pipeline, one chosen output, and the table form that it takes."""

    def __init__(self, model: Any, target: Any, scale: str) -> None:
        self.model = model
        self.steps, self.adapter = recognise(model)
        self.output = Output.of(self.adapter, target, scale)
        self.auto_output = self.output.on_auto_scale()
        self._entrance = Adapter(self.steps[0]) if self.steps else self.adapter
        self.form: Form

    @property
    def name(self) -> str:
        final = getattr(self.adapter.model, "__name__", type(self.adapter.model).__name__)
        return f"Pipeline ending in {final}" if self.steps else final

    def trained_names(self) -> list[str] | None:
        return self._entrance.feature_names()

    def accept(self, form: Form) -> None:
        """Settle the form that the model gets, from the form that the data came in."""
        trained, width = self.trained_names(), self._entrance.width()
        names = [self._entrance.stored_name(str(label)) for label in form.labels]
        if trained is None:
            if width and width != len(names):
                raise ModelError(
                    f"The model takes {width} features, but the data has {len(names)}."
                )
            on_arrays = width and type(self._entrance.model).__name__ != "ColumnTransformer"
            if on_arrays and form.library != "numpy" and self._wants_arrays():
                form = Form("numpy", form.labels, form.order)
            self.form = form
            return
        extra = [
            str(label)
            for label, name in zip(form.labels, names, strict=True)
            if name not in trained
        ]
        if missing := [name for name in trained if name not in names]:
            hint = f" It has {quoted(extra)}, which the model does not take." if extra else ""
            raise ModelError(f"The data is missing the model's feature {quoted(missing)}.{hint}")
        if extra:
            raise ModelError(
                f"The model was not fitted on {quoted(extra)}. Drop that from the data, "
                "and pass it as context= if conditions or audits need it."
            )
        order = tuple(map(names.index, trained))
        library = "pandas" if form.library == "numpy" else form.library
        self.form = Form(library, pd.Index(form.labels)[list(order)], order, form.dtype)

    def _wants_arrays(self) -> bool:
        """scikit-learn warns about names that it was not fitted with."""
        return type(self._entrance.model).__module__.startswith(("sklearn", "xgboost", "lightgbm"))

    def prepare(self, table: Table, further: list[Any] | None = None) -> Any:
        """Rows as the last step of the Pipeline receives them."""
        inputs = self.form.build(table)
        for step in self.steps + (further or []):
            inputs = step.transform(inputs)
        return inputs

    def __call__(self, table: Table, output: Output | None = None) -> Floats:
        output = output or self.output
        values = np.empty(len(table))
        for part in spans(len(table), min(_ROWS_AT_ONCE, _CELLS_AT_ONCE // len(table.columns))):
            rows = table.take(part)
            try:
                returned = output.call(self.prepare(rows))
            except Exception as error:
                error.add_note(
                    f"rshap-widget asked the model for its {output.scale} output on "
                    f"{len(rows):,} rows, the first of them: {_describe(rows, 0)}."
                )
                raise
            values[part] = output.pick(returned, len(rows))
        return self.finite(values, table, output)

    def finite(self, values: Floats, table: Table, output: Output | None = None) -> Floats:
        if np.isfinite(values).all():
            return values
        row = int(np.argmin(np.isfinite(values)))
        if (output or self.output).scale == "logit" and np.isinf(values[row]):
            raise ModelError(
                "The model gives a probability of exactly 0 or 1, whose log-odds are infinite, "
                f"for the row {_describe(table, row)}. Use scale='probability'."
            )
        kind = "NaN" if np.isnan(values[row]) else "an infinite value"
        raise ModelError(f"The model returned {kind} for the row {_describe(table, row)}.")

    def state(self) -> list[Any]:
        """The objects that fitting made. Fitting again replaces them."""
        parts = [self.model, *self.steps, self.adapter.model]
        return [value for part in parts for value in getattr(part, "__dict__", {}).values()]
