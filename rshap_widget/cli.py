"""The ``rshap-widget`` command."""

import codecs
import io
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from rshap_widget import studies
from rshap_widget.errors import InputError
from rshap_widget.example import place_example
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
    """Explain and advise a declined credit applicant. Further options go to JupyterLab."""
    study = studies.credit()
    ranking = study.explainer().rank(study.rows, study.candidates, study.decision)
    typer.echo("Ruth (row 64 of German credit) needs a prediction of 0.74 for her loan.\n")
    typer.echo(f"{ranking.best.explanation}\n\n{ranking}")
    if lab:
        with _plain_errors():
            notebook = place_example(Path.cwd())
        typer.echo(f"\nOpening {notebook.name}. Choose Run > Run All Cells.")
        command = [sys.executable, "-m", "jupyterlab", notebook.name, *context.args]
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
