"""``rshap-widget demo`` prints the README's example, and opens the user's copy of a notebook."""

import errno
import subprocess
from pathlib import Path

import nbformat
import pytest
from printed import agrees, blocks
from typer.testing import CliRunner

from rshap_widget.cli import app

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/4-recourse-credit.ipynb"
COPY = Path("rshap-example.ipynb")


@pytest.fixture(autouse=True)
def opened(tmp_path, monkeypatch):
    """The arguments of each start of JupyterLab."""
    monkeypatch.chdir(tmp_path)
    starts = []

    def start(command):
        starts.append(command[command.index("jupyterlab") + 1 :])
        return 0

    monkeypatch.setattr(subprocess, "call", start)
    return starts


def demo(*options):
    return CliRunner().invoke(app, ["demo", *options])


def test_it_runs_the_readmes_code_and_prints_its_output(opened, tmp_path):
    first, *_ = blocks((ROOT / "README.md").read_text(encoding="utf-8"))
    assert first.code == (ROOT / "examples/quickstart.py").read_text(encoding="utf-8")
    assert agrees(first.shown, demo("--no-lab").stdout)
    assert opened == []
    assert list(tmp_path.iterdir()) == []


def test_an_edited_copy_is_reopened_as_it_is(opened, tmp_path):
    assert "Run All Cells" in demo("--no-browser").stdout
    assert COPY.read_bytes() == EXAMPLE.read_bytes()
    notebook = nbformat.read(COPY, 4)
    notebook.cells.append(nbformat.v4.new_code_cell("mine = 1"))
    nbformat.write(notebook, COPY)
    edited = COPY.read_bytes()

    assert "Reopening" in demo().stdout
    assert opened == [[COPY.name, "--no-browser"], [COPY.name]]
    assert COPY.read_bytes() == edited
    assert list(tmp_path.iterdir()) == [tmp_path / COPY]


def test_other_things_with_its_name_are_left_alone(opened):
    COPY.write_text("mine")
    Path("rshap-example-2.ipynb").mkdir()
    assert [demo().exit_code, demo().exit_code] == [0, 0]
    assert opened == [["rshap-example-3.ipynb"]] * 2
    assert COPY.read_text() == "mine"


def test_a_folder_that_cannot_be_written_to_is_named(opened, tmp_path, monkeypatch):
    # Permissions would not stop root, who runs the tests in a container.
    open_file = Path.open

    def read_only(path, mode="r", *arguments, **options):
        if path.parent == tmp_path and "r" not in mode:
            raise PermissionError(errno.EACCES, "Permission denied")
        return open_file(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", read_only)
    result = demo()
    assert result.exit_code == 2
    assert f"cannot be saved in {tmp_path} (Permission denied)" in result.output
    assert opened == []
