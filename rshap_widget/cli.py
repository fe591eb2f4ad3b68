"""The ``rshap-widget`` command."""

import codecs
import io
import runpy
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from rshap_widget.errors import InputError
from rshap_widget.example import example_file, users_copy
from rshap_widget.review.review import Review

app = typer.Typer(
    help="Rational Shapley values.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
_REPORT_MARK = b'<meta name="generator" content="rshap-widget report">'
_EARLIER_REPORT_MARK = b"<title>Explanation of"
_ASCII_SIGNS = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!=", "→": "->", "⟶": "->", "±": "+/-"})


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_ASCII_SIGNS)
    return text.encode("ascii", "backslashreplace").decode(), error.end


@app.callback()
def _write_in_any_encoding() -> None:
    # A pipe on Windows takes cp1252, which has none of our signs.
    codecs.register_error("rshap-widget", _spell_out)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="rshap-widget")


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        typer.echo(f"rshap-widget: {error}", err=True)
        raise typer.Exit(2) from None


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def demo(
    context: typer.Context,
    *,
    lab: Annotated[bool, typer.Option(help="Open the example in JupyterLab.")] = True,
) -> None:
    """Say why a loan was declined and what would change that, then open the example notebook.

    The notebook is saved in this folder, and later runs reopen it. Other options go to JupyterLab.
    """
    runpy.run_path(str(example_file("quickstart.py")))
    if not lab:
        return
    with _plain_errors():
        copy = users_copy(Path.cwd())
    if copy.is_new:
        typer.echo(f"\nOpening {copy.path.name}. Choose Run > Run All Cells.")
    else:
        typer.echo(f"\nReopening your {copy.path.name}. For a fresh copy, rename it first.")
    command = [sys.executable, "-m", "jupyterlab", copy.path.name, *context.args]
    raise typer.Exit(subprocess.call(command))


def _is_report(page: bytes) -> bool:
    return _REPORT_MARK in page or _EARLIER_REPORT_MARK in page


@app.command()
def report(
    file: Path,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="By default FILE with .html.")
    ] = None,
) -> None:
    """Write a review as one offline, printable page."""
    with _plain_errors():
        review = Review.load(file)
        target = output
        if target is None:
            target = file.with_suffix(".html")
            if target.exists() and not _is_report(target.read_bytes()):
                raise InputError(f"{target} exists and is not a report. Name a file with --output.")
        review.to_html(target)
    typer.echo(target)


@app.command()
def diff(first: Path, second: Path) -> None:
    """List how two reviews' choices differ, and what that did to the values and the action."""
    with _plain_errors():
        typer.echo(Review.load(first).diff(Review.load(second)))
