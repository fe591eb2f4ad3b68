"""What a workbench knows of each column of its data."""

from rshap_widget.arrays import Ints
from rshap_widget.cache import Cache, locked_cached_property
from rshap_widget.data.dataset import Dataset
from rshap_widget.results.counts import if_unequal
from rshap_widget.session.movables import Movables
from rshap_widget.session.profile import Profile


class Profiles:
    """The profile of each column, made when it is first wanted. ``None`` names the prediction."""

    def __init__(self, dataset: Dataset) -> None:
        self.data = dataset
        self.is_weighted = if_unequal(dataset.counted().weights) is not None
        self.groups = dataset.model.players.groups
        self._known: Cache[Profile] = Cache(64)
        self.reference_sizes: Cache[Ints] = Cache(64)
        """Of cohorts. They are kept since most edits change only one candidate."""

    @locked_cached_property
    def movables(self) -> Movables:
        return Movables(self.data)

    def __getitem__(self, name: str | None) -> Profile:
        return self._known.get(name, lambda: Profile.of(self.data, name))
