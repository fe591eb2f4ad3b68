"""The examples, the docs' code and the demo, run as a reader would."""

import re
import runpy
import subprocess
from pathlib import Path

import nbformat
import pytest
from matplotlib import pyplot
from nbclient import NotebookClient
from printed import agrees, blocks, printed_by
from typer.testing import CliRunner

from rshap_widget.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCKS = {page.name: blocks(page.read_text(encoding="utf-8")) for page in PAGES}


@pytest.mark.parametrize("page", [name for name, found in BLOCKS.items() if found])
def test_the_code_on_a_page_runs_and_prints_what_is_shown(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    scope = {}
    for block in BLOCKS[page]:
        printed = printed_by(block, scope)
        if block.shown is not None:
            assert agrees(block.shown, printed), f"{block.code}\nprints:\n{printed}"
    pyplot.close("all")
    assert "rs" in scope


def test_output_is_the_text_block_straight_after_the_code():
    page = "```python\na\n```\n\n```text\nb\n```\n```python\nc\n```\nProse.\n```text\nd\n```"
    assert blocks(page) == [("a\n", "b\n"), ("c\n", None)]


def test_shown_output_may_be_wrapped_and_cut_but_not_wrong():
    assert agrees("Lower it\nto 19 ...\n", "Lower it to 19 months.\n")
    assert not agrees("Lower it to 18 ...\n", "Lower it to 19 months.\n")
    assert not agrees("Lower it\n", "Lower it to 19 months.\n")


def test_links_lead_somewhere():
    links = [
        page.parent / link.partition("#")[0]
        for page in PAGES
        for link in re.findall(r"\]\(([^):]+)\)", page.read_text(encoding="utf-8"))
    ]
    assert [link for link in links if not link.exists()] == []


@pytest.mark.parametrize(
    "example", sorted(ROOT.glob("examples/*.ipynb")), ids=lambda path: path.stem
)
def test_an_example_runs_and_ends_in_a_workbench(example, request, tmp_path):
    if "compas" in example.name:
        request.getfixturevalue("compas")
    notebook = NotebookClient(
        nbformat.read(example, 4), resources={"metadata": {"path": tmp_path}}
    ).execute()
    *_, widget, still = notebook.cells[-1].outputs
    assert "application/vnd.jupyter.widget-view+json" in widget.data
    assert "image/png" in still.data


@pytest.mark.parametrize("study", ["diabetes", "credit"])
def test_the_papers_figures_are_current(study):
    script = runpy.run_path(str(ROOT / "docs/paper_figures.py"))
    assert script["table"](script[study]()) in (ROOT / "docs/paper.md").read_text(encoding="utf-8")


def test_the_demo_advises_ruth_and_overwrites_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    opened = []
    monkeypatch.setattr(subprocess, "call", lambda command: opened.append(command[-1]) or 0)
    assert "'repay sooner'" in CliRunner().invoke(app, ["demo", "--no-lab"]).output
    assert not list(tmp_path.iterdir())
    (tmp_path / "rshap-example.ipynb").write_text("mine")
    for _ in range(2):
        assert CliRunner().invoke(app, ["demo"]).exit_code == 0
    assert opened == ["rshap-example-2.ipynb"] * 2
    assert (tmp_path / "rshap-example.ipynb").read_text() == "mine"
