"""Read a model's structure, and believe it only if it reproduces the model's predictions."""

import warnings
import zlib
from dataclasses import dataclass

import numpy as np

from rshap_widget.arrays import Floats
from rshap_widget.models.adapters.adapter import Adapter, FunctionAdapter
from rshap_widget.models.core import Core, Features, UnreadableError
from rshap_widget.models.inputs import Inputs
from rshap_widget.models.linear import Linear
from rshap_widget.models.link import Link
from rshap_widget.models.predictor import Predictor
from rshap_widget.models.steps import AFFINE, Source, trace
from rshap_widget.table.table import Table
from rshap_widget.work import StoppedError, batches

_PROBES = 512
_SINGLE_TOLERANCE, _DOUBLE_TOLERANCE = 1e-5, 1e-8


@dataclass(frozen=True, eq=False)
class Structure:
    inputs: Inputs
    core: Core
    link: Link
    affine: bool
    """Whether the output is a linear function of the table's own numbers."""
    tolerance: float

    @property
    def additive(self) -> bool:
        """Whether the output is the core's sum, so that values can be added up term by term."""
        return self.link.kind == "identity"

    def checksum(self) -> int:
        """The same for two readings of one model."""
        checksum = 0
        for numbers in (self.core.used, *self.core.parameters()):
            checksum = zlib.crc32(np.ascontiguousarray(numbers).data, checksum)
        return checksum

    def features(self, rows: Table) -> Features:
        features = None
        for part in batches(len(rows), self.inputs.rows_at_once):
            encoded = self.core.encode(self.inputs(rows.take(part)))
            if features is None:
                features = np.empty((len(encoded), len(rows)), encoded.dtype)
            features[:, part] = encoded
        return np.asarray(features)

    def predict(self, features: Features) -> Floats:
        return self.link(self.core.margins(features))

    def agrees(self, features: Features, expected: Floats, size: float = 0.0) -> bool:
        return self.is_close(self.predict(features), expected, size)

    def is_close(self, found: Floats, expected: Floats, size: float) -> bool:
        allowed = self.tolerance * max(size, np.abs(expected - self.link.shift).max())
        return bool((np.abs(found - expected) <= allowed).all())


def _probes(structure: Structure, data: Table) -> tuple[Table, list[Table]]:
    """Rows of the data and mixtures of them; then rows on thresholds, or with missing values."""
    rng = np.random.default_rng(0)
    width = len(data.columns)
    real = data.values[np.unique(np.linspace(0, len(data) - 1, _PROBES).astype(int))]
    mixed = data.values[rng.integers(len(data), size=(_PROBES, width)), np.arange(width)]
    on_edges, with_missing = mixed.copy(), mixed.copy()
    for j, column in enumerate(data.columns):
        # Rare categories and missing values get the same share of the rows as common values.
        stride = 1 if column.kind == "category" else len(data) // 4096 + 1
        distinct = np.unique(data.values[::stride, j])
        mixed[::2, j] = rng.choice(distinct, _PROBES // 2)
        if np.isnan(data.values[:, j]).any():
            mixed[rng.random(_PROBES) < 0.2, j] = np.nan
        if column.kind == "number":
            with_missing[rng.random(_PROBES) < 0.2, j] = np.nan
    for feature in structure.inputs.direct.tolist():
        j = structure.inputs.owners[feature]
        edges = structure.core.edge_values(feature)
        if len(edges) and data.columns[j].kind != "boolean":
            on_edges[:, j] = data.columns[j].rounded(rng.choice(edges, _PROBES))
    return data.holding(np.vstack([real, mixed])), [
        data.holding(on_edges),
        data.holding(with_missing),
    ]


def _check(structure: Structure, predictor: Predictor, data: Table) -> None:
    ordinary, unusual = _probes(structure, data)
    agreed = structure.agrees(structure.features(ordinary), predictor(ordinary))
    for rows in unusual:
        try:
            expected = predictor(rows)
        except ValueError:  # A model that refuses such rows is never asked to explain them.
            continue
        agreed = agreed and structure.agrees(structure.features(rows), expected)
    if not agreed:
        raise UnreadableError("its structure did not reproduce its predictions")


def _read(predictor: Predictor, data: Table) -> Structure:
    further, reader = predictor.adapter.reader(predictor.prepare(data.take(slice(2))))
    if type(reader) in (Adapter, FunctionAdapter):
        raise UnreadableError("")
    link, outputs = predictor.output.link()
    reading = reader.read(outputs, predictor.prepare(data.take(slice(2)), further))
    sources = trace(predictor.steps + further, [Source(j) for j in predictor.form.order])
    inputs = Inputs(predictor, further, reading, sources, data)
    reading.core.bind(inputs.owners)
    straight = all(
        sources[i].change <= AFFINE and data.columns[sources[i].column].is_numeric
        for i in reading.core.used
    )
    affine = isinstance(reading.core, Linear) and link.kind == "identity" and straight
    single = reading.single or any(column.dtype == np.float32 for column in data.columns)
    return Structure(
        inputs, reading.core, link, affine, _SINGLE_TOLERANCE if single else _DOUBLE_TOLERANCE
    )


def read_structure(predictor: Predictor, data: Table) -> Structure | str:
    """The model's checked structure, or the reason why there is none."""
    try:
        with warnings.catch_warnings(action="ignore"):
            structure = _read(predictor, data)
            _check(structure, predictor, data)
    except StoppedError:
        raise
    except UnreadableError as reason:
        return str(reason)
    except Exception as error:  # noqa: BLE001
        # Private attributes move between versions. The general route needs none of them.
        return f"its structure could not be read ({type(error).__name__})"
    return structure
