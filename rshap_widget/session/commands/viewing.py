"""Commands that make no edit of their own: looking, searching, undo and redo."""

from typing import Literal

from pydantic import Field

from rshap_widget.session.commands.base import Command


class UndoRedo(Command):
    do: Literal["undo", "redo"]


class Look(Command):
    """Change what is shown, which is no edit."""

    do: Literal["look"]
    candidate: str | None = None
    feature: str | None = None
    pairs: str | None = None
    """The feature whose bar in the waterfall is opened into its pairs; blank for none."""
    color: str | None = None
    """The feature or context column that colours the dependence chart; blank for none."""
    attribution: str | None = None
    """The name of a tab of the upper chart, as ``ui/tabs.py`` lists them."""
    reward: str | None = None
    """The same for the lower chart."""
    plan: str | None = None
    group: str | None = None
    show_all: bool | None = None
    """Whether the charts show every feature, or fold the least into one bar."""
    width: int | None = Field(None, ge=100, le=10_000)
    """Of the charts, in pixels."""


class Join(Command):
    """A browser shows the workbench."""

    do: Literal["join"]
    keeps_work: bool = False
    """Whether it writes the picture and the edits into the notebook."""


class Restore(Command):
    """Bring back the edits that a notebook has kept."""

    do: Literal["restore"]
    kept: str


class Adopt(Command):
    do: Literal["adopt"]
    name: str


class FindRows(Command):
    do: Literal["find_rows"]
    search: str = ""
    sort: str | None = None
    """A column; blank for the prediction."""
    descending: bool = False
    page: int = Field(0, ge=0)
    candidate: str | None = None


class FindLevels(Command):
    do: Literal["find_levels"]
    column: str
    search: str


class Suggest(Command):
    do: Literal["suggest"]
    within: str | None = None
    vary: tuple[str, ...] = ()


class Fetch(Command):
    do: Literal["code", "report", "file", "compare_samplers", "verify"]
