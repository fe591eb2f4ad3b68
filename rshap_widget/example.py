"""Put a copy of the credit notebook where a user can edit it."""

from pathlib import Path

_NAME = "4-recourse-credit.ipynb"
# A wheel holds the notebook inside the package, and a checkout beside it.
_SOURCES = (
    Path(__file__).parent / "examples" / _NAME,
    Path(__file__).parents[1] / "examples" / _NAME,
)


def example_notebook() -> bytes:
    return next(source for source in _SOURCES if source.exists()).read_bytes()


def _write_or_reuse(target: Path, content: bytes) -> bool:
    """Whether ``target`` now holds ``content``. Nothing is overwritten."""
    try:
        with target.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return target.is_file() and target.read_bytes() == content
    return True


def place_example(folder: Path) -> Path:
    """Write the notebook under the first free name, or reuse a copy that is untouched."""
    content = example_notebook()
    target = folder / "rshap-example.ipynb"
    attempt = 1
    while not _write_or_reuse(target, content):
        attempt += 1
        target = folder / f"rshap-example-{attempt}.ipynb"
    return target
