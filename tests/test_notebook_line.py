"""In a notebook, the notice of compiling and a progress bar show for a while and leave nothing."""

import nbformat
import pytest
from nbclient import NotebookClient

COMPILING = """
from rshap_widget.compiled import kernel

__name__ = "rshap_widget.new"
called = kernel(lambda: 1)
caller = kernel(lambda: called() + 1)
assert caller() == 2
"""
SLOW = """
import time
from rshap_widget import progress, work

progress._QUIET_SECONDS = 0.01
assert len(list(work.parallel_map(lambda _, task: time.sleep(task), None, [0.2] * 4, 2, "Slow")))
"""


class Watching(NotebookClient):
    """Keeps each text that was on screen at some time."""

    def __init__(self, notebook):
        super().__init__(notebook)
        self.texts = []

    def process_message(self, msg, cell, cell_index):
        self.texts.append(msg["content"].get("data", {}).get("text/plain", ""))
        return super().process_message(msg, cell, cell_index)


@pytest.mark.parametrize(
    ("code", "said"), [(COMPILING, "compiling kernels"), (SLOW, "Slow:")], ids=["notice", "bar"]
)
def test_it_is_shown_and_then_erased(code, said, tmp_path, monkeypatch):
    # numba would otherwise find the cell's kernels from an earlier run.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    client = Watching(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]))
    (cell,) = client.execute().cells
    assert any(said in text for text in client.texts)
    assert [output.get("data") for output in cell.outputs] == [{"text/plain": ""}]
