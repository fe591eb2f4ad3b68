"""The examples and the docs' code, run as a reader would."""

import re
import runpy
from pathlib import Path

import nbformat
import pytest
from executed_examples import EXAMPLES, execute, is_erased
from matplotlib import pyplot
from printed import agrees, blocks, printed_by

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


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_runs_with_no_stderr_and_ends_in_a_workbench(example, request):
    if "compas" in example.name:
        request.getfixturevalue("compas_file")
    cells = [cell for cell in execute(example).cells if cell.cell_type == "code"]
    outputs = [output for cell in cells for output in cell.outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    *_, widget, still = [output for output in cells[-1].outputs if not is_erased(output)]
    assert "application/vnd.jupyter.widget-view+json" in widget.data
    assert "image/png" in still.data


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_is_stored_without_outputs(example):
    assert not any(cell.get("outputs") for cell in nbformat.read(example, 4).cells)


@pytest.mark.parametrize("study", ["diabetes", "credit"])
def test_the_papers_figures_are_current(study):
    script = runpy.run_path(str(ROOT / "docs/paper_figures.py"))
    assert script["table"](script[study]()) in (ROOT / "docs/paper.md").read_text(encoding="utf-8")
