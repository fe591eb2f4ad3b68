"""What an edit is made against."""

from collections.abc import Callable
from dataclasses import dataclass

from rshap_widget.data.dataset import Dataset
from rshap_widget.data.rows import Rows
from rshap_widget.results.plans import Plans
from rshap_widget.session.profiles import Profiles


@dataclass(frozen=True)
class EditContext:
    dataset: Dataset
    profiles: Profiles
    own: Rows
    """The first explained row."""
    selected: str
    """The candidate that the editing person looks at."""
    plans: Callable[[], Plans | None]
    """Waits for the plans of the state that is being edited."""
    n_explained: int = 1
