"""Make a site of pages that are written for GitHub: navigation, outputs, and a home page."""

import re
import shutil
from pathlib import Path

import nbformat
from executed_examples import ROOT, is_erased, lacks_data, with_outputs
from sphinx.application import Sphinx
from sphinx.util import logging

_LOG = logging.getLogger(__name__)
_PAGE_IN_TABLE = re.compile(r"^\| \[([^]]+)\]\(([^)]+)\.(?:md|ipynb)\) \|", re.MULTILINE)
_FROM_ANOTHER_HOST = re.compile(
    r"""(?:\ssrc=|<link\b[^>]*\shref=|@import\s|url\()["']?((?:https?:)?//[^"')\s]+)"""
)
_WIDGET = "application/vnd.jupyter.widget-view+json"
_NO_DATA = (
    "**No outputs are shown**, since the site was built without `compas.csv` in `RSHAP_DATA`."
)


def _toctree(entries: list[str], caption: str = "") -> str:
    options = [":hidden:", f":caption: {caption}"] if caption else [":hidden:"]
    return "\n".join(["", "```{toctree}", *options, "", *entries, "```", ""])


def _pages_in_tables(markdown: str) -> list[str]:
    return [f"{title} <{page}>" for title, page in _PAGE_IN_TABLE.findall(markdown)]


def _navigation(readme: str) -> str:
    """The README's tables of pages, each under its heading. A page in none fails the build."""
    sections = re.findall(r"^### (.+)\n([^#]*)", readme, re.MULTILINE)
    return "".join(_toctree(_pages_in_tables(text), heading) for heading, text in sections)


def _example_page(example: Path) -> str:
    if lacks_data(example):
        notebook = nbformat.read(example, 4)
        notebook.cells.insert(1, nbformat.v4.new_markdown_cell(_NO_DATA))
        return nbformat.writes(notebook)
    notebook = with_outputs(example)
    # A live widget needs a kernel, and scripts from another host. Its still picture stays.
    notebook.metadata.pop("widgets", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if _is_for_reading(output)]
    return nbformat.writes(notebook)


def _is_for_reading(output: nbformat.NotebookNode) -> bool:
    return not is_erased(output) and _WIDGET not in output.get("data", {})


def _complete_source(app: Sphinx, page: str, source: list[str]) -> None:
    (text,) = source
    path = Path(app.env.doc2path(page))
    if path.suffix == ".ipynb":
        text = _example_page(ROOT / "examples" / path.name)
    elif page == "README":
        text += _navigation(text)
    elif page == "examples/README":
        text += _toctree(_pages_in_tables(text))
    elif page == "docs/api":
        text += _toctree(["site/reference"])
    source[:] = [text]


def _finish(app: Sphinx, failure: Exception | None) -> None:
    if failure is not None or app.builder.format != "html":
        return
    site = Path(app.outdir)
    shutil.copy(site / "README.html", site / "index.html")
    for file in (*site.rglob("*.html"), *site.rglob("*.css")):
        for address in _FROM_ANOTHER_HOST.findall(file.read_text(encoding="utf-8")):
            _LOG.warning("%s loads %s from another host", file.relative_to(site), address)


def setup(app: Sphinx) -> None:
    app.connect("source-read", _complete_source)
    app.connect("build-finished", _finish)
