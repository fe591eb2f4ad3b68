"""Show just the members that Tab offers, and fail the build if a public name is missing."""

import inspect
import pkgutil
import re
from collections.abc import Iterator
from typing import Any

from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util import logging
from sphinx.util.inspect import stringify_signature

import rshap_widget as rs

_LOG = logging.getLogger(__name__)
_ATTRIBUTES = re.compile(r"^Attributes\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)", re.MULTILINE | re.DOTALL)


def _public_members(cls: type) -> list[str]:
    names = list(getattr(cls, "_public_names", ()))
    if "__call__" in vars(cls):
        names.insert(0, "__call__")
    return names


def _listed_attributes(cls: type) -> set[str]:
    """The names under ``Attributes`` in the class's docstring, where a line may have several."""
    section = _ATTRIBUTES.search(inspect.getdoc(cls))
    if section is None:
        return set()
    headings = re.findall(r"^\w[\w, ]*", section[1], re.MULTILINE)
    return {name.strip() for heading in headings for name in heading.split(",")}


def members_with_docstrings(class_name: str) -> list[str]:
    """The public members that the class's own docstring does not describe."""
    cls = pkgutil.resolve_name(class_name)
    return [name for name in _public_members(cls) if name not in _listed_attributes(cls)]


def _class_signature(
    _app: Sphinx, kind: str, _name: str, cls: Any, *_: Any
) -> tuple[str, None] | None:
    """That which Shift-Tab shows. Users build no result, so its constructor is left out."""
    if kind != "class":
        return None
    if "Parameters\n---" not in inspect.getdoc(cls):
        return "", None
    signature = inspect.signature(cls)
    return stringify_signature(signature, show_annotation=False, show_return_annotation=False), None


def _exported_names() -> Iterator[str]:
    for module in (rs, rs.datasets, rs.studies):
        for name in module.__all__:
            if not inspect.ismodule(getattr(module, name)):
                yield f"{module.__name__}.{name}"


def _report_missing_names(_app: Sphinx, environment: BuildEnvironment) -> None:
    shown: dict[str, Any] = environment.domains["py"].objects
    expected = set(_exported_names())
    for name, entry in shown.items():
        if entry.objtype == "class" and not entry.aliased:
            expected.update(f"{name}.{member}" for member in members_with_docstrings(name))
    for name in sorted(expected - shown.keys()):
        _LOG.warning("%s is public, and not on the site. See docs/site/reference.rst", name)


def _offer_to_templates(_app: Sphinx, config: Any) -> None:
    config.autosummary_context["members_with_docstrings"] = members_with_docstrings


def setup(app: Sphinx) -> None:
    app.connect("config-inited", _offer_to_templates)
    app.connect("autodoc-process-signature", _class_signature)
    app.connect("env-check-consistency", _report_missing_names)
