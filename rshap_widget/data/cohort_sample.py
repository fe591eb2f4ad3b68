"""The rows that a workbench's cohort stands for."""

import numpy as np

from rshap_widget import limits
from rshap_widget.arrays import Ints
from rshap_widget.data.dataset import Dataset
from rshap_widget.question.references import Subspace
from rshap_widget.table import weighted

SAMPLE_ROWS = 5000


def _most_rows(dataset: Dataset) -> int:
    """As many as a workbench shows, and as an audit of a feature takes."""
    return min(limits.COHORT_ROWS.most, limits.INTERVAL_CELLS.most // len(dataset.model.players))


def sample_size(dataset: Dataset, cohort: Subspace) -> int | None:
    """All of the data, where that is too much, gives way to a random sample of so many rows."""
    most = _most_rows(dataset)
    if cohort != Subspace() or len(weighted.present(dataset.weights, len(dataset))) <= most:
        return None
    return min(SAMPLE_ROWS, most)


def cohort_members(dataset: Dataset, cohort: Subspace) -> Ints:
    """A sample is that of ``DataFrame.sample(size, random_state=0)``, so a script can draw it."""
    positions = dataset.members(cohort)
    size = sample_size(dataset, cohort)
    if size is None:
        return positions
    return positions[np.random.RandomState(0).permutation(len(positions))[:size]]
