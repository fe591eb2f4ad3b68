"""Run the example notebooks once, for both the tests and the site."""

import os
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
EXAMPLES = sorted(ROOT.glob("examples/*.ipynb"))
_KEPT = ROOT / "build" / "examples"


def lacks_data(example: Path) -> bool:
    """COMPAS cannot be shipped, and neither the tests nor the site download it."""
    folder = os.environ.get("RSHAP_DATA")
    has_compas = bool(folder) and Path(folder, "compas.csv").exists()
    return "compas" in example.name and not has_compas


def is_erased(output: nbformat.NotebookNode) -> bool:
    """Whether it is the blank that a progress bar leaves."""
    return output.get("data") == {"text/plain": ""}


def execute(example: Path) -> nbformat.NotebookNode:
    """Run a notebook in an empty folder, and keep the result for the site."""
    with tempfile.TemporaryDirectory() as folder:
        client = NotebookClient(nbformat.read(example, 4), resources={"metadata": {"path": folder}})
        notebook = client.execute()
    _KEPT.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, _KEPT / example.name)
    return notebook


def with_outputs(example: Path) -> nbformat.NotebookNode:
    """The last run of a notebook, or a new one if it or the package has changed since."""
    kept = _KEPT / example.name
    changed = max(path.stat().st_mtime for path in (example, *ROOT.glob("rshap_widget/**/*.py")))
    if kept.exists() and kept.stat().st_mtime > changed:
        return nbformat.read(kept, 4)
    return execute(example)
