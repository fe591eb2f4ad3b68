"""A letter's wording: a Jinja template, run in the sandbox."""

import os
import re
import traceback
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from jinja2 import nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from rshap_widget.errors import InputError, unknown
from rshap_widget.notice.grounds import Reason
from rshap_widget.notice.limits import Limit
from rshap_widget.notice.remedies import Consequence, Remedy, Step
from rshap_widget.notice.scores import Score
from rshap_widget.notice.values import Value, written

OURS = "letter"
"""The name by which a template extends the built-in one."""
_THEIRS = "<template>"
"""What Jinja calls a template that is given as text, in a traceback."""
_RECORDS = frozenset({Consequence, Limit, Reason, Remedy, Score, Step, Value})
_FILE_NAME = re.compile(r"[^\n{]*\.[A-Za-z]\w{0,6}")
_BLANK_LINES = re.compile(r"\n\s*\n")


class Letter(NamedTuple):
    text: str
    language: str


def _printable(value: object) -> object:
    """Otherwise a letter would open with "Dear None"."""
    if type(value) in _RECORDS or isinstance(value, str):
        return value
    if value is None:
        raise InputError("It writes a missing value. Test for that with 'if', or use 'written'.")
    if callable(value) and not isinstance(value, jinja2.Undefined):
        raise InputError("It writes a function, and not the result of calling it.")
    if isinstance(value, tuple | list | Iterator):
        return "; ".join(str(_printable(each)) for each in value)
    return value


def _load(name: str) -> tuple[str, str, None]:
    if name != OURS:
        raise InputError(f"The only template that can be extended or included is {OURS!r}.")
    return files(__package__).joinpath("letter.txt.jinja").read_text("utf-8"), OURS, None


class _Sandbox(ImmutableSandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Jinja's own answer, without its slow tests for kinds of object that ours are not."""
        if type(obj) in _RECORDS:
            return not attr.startswith("_")
        return super().is_safe_attribute(obj, attr, value)


@cache
def _environment() -> _Sandbox:
    environment = _Sandbox(
        loader=jinja2.FunctionLoader(_load),
        undefined=jinja2.StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["written"] = written
    return environment


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"The template {str(path)!r} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"The template {str(path)!r} is not in UTF-8. Save it as that.") from None


def _source_of(given: object) -> str:
    """A text that is only a file's name is taken for one, since no letter reads like that."""
    if isinstance(given, os.PathLike):
        return _read(Path(given))
    if not isinstance(given, str):
        raise InputError(f"template is Jinja text or a path, not a {type(given).__name__}.")
    if _FILE_NAME.fullmatch(given) or os.path.isfile(given):
        return _read(Path(given))
    return given


def _outside_blocks(parent: nodes.Node) -> Iterator[nodes.Node]:
    for node in parent.iter_child_nodes():
        yield node
        if isinstance(node, nodes.If | nodes.For | nodes.With):
            yield from _outside_blocks(node)


def _refuse_what_would_be_lost(tree: nodes.Template) -> None:
    """Under ``extends``, Jinja drops in silence whatever is not in one of the parent's blocks."""
    if not any(isinstance(node, nodes.Extends) for node in tree.body):
        return
    blocks = _environment().get_template(OURS).blocks
    for node in _outside_blocks(tree):
        if isinstance(node, nodes.Block) and node.name not in blocks:
            raise InputError(
                f"Line {node.lineno} of the template: {unknown('block', node.name, blocks)}"
            )
        for part in node.nodes if isinstance(node, nodes.Output) else ():
            if not isinstance(part, nodes.TemplateData) or part.data.strip():
                raise InputError(
                    f"Line {part.lineno} of the template has text outside any block, which a "
                    "template that extends another would leave out. Put it in one, such as footer."
                )


def _compile(source: str) -> jinja2.Template:
    try:
        tree = _environment().parse(source)
        _refuse_what_would_be_lost(tree)
        return _environment().from_string(tree)
    except jinja2.TemplateSyntaxError as error:
        raise InputError(f"Line {error.lineno} of the template: {error.message}") from None


def _where(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == _THEIRS]
    return f"Line {lines[-1]} of the template" if lines else "The template"


class LetterTemplate:
    def __init__(self, given: object) -> None:
        if given is None:
            self._template = _environment().get_template(OURS)
        else:
            self._template = _compile(_source_of(given))

    def _run(self, facts: dict[str, Any]) -> Any:
        """As a module, which also has the names that the template sets."""
        try:
            return self._template.make_module(facts)
        except Exception:  # noqa: BLE001
            _environment().handle_exception()  # Raises it again, with the template's own lines.

    def write(self, facts: dict[str, Any]) -> Letter:
        try:
            result = self._run(facts)
        except Exception as error:
            cause = str(error) or type(error).__name__
            raise InputError(
                f"{_where(error)} fails for the row {facts['label']!r}: {cause}"
            ) from error
        text = _BLANK_LINES.sub("\n\n", str(result)).strip("\n").rstrip()
        if not text:
            raise InputError(f"The template writes nothing for the row {facts['label']!r}.")
        return Letter(f"{text}\n", str(getattr(result, "language", "")))
