"""Put a copy of the credit notebook where a user can edit it."""

from itertools import count
from pathlib import Path

_NAME = "4-recourse-credit.ipynb"
# A wheel holds the notebook inside the package, and a checkout beside it.
_SOURCES = (
    Path(__file__).parent / "examples" / _NAME,
    Path(__file__).parents[1] / "examples" / _NAME,
)


def place_example(folder: Path) -> Path:
    """Reuse a copy that is untouched. Never overwrite anything."""
    content = next(source for source in _SOURCES if source.exists()).read_bytes()
    for attempt in count(1):
        target = folder / f"rshap-example{f'-{attempt}' * (attempt > 1)}.ipynb"
        try:
            with target.open("xb") as file:
                file.write(content)
        except FileExistsError:
            if not target.is_file() or target.read_bytes() != content:
                continue
        break
    return target
