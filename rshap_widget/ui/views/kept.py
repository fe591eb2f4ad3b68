"""What the browser writes into the notebook's cell."""

from rshap_widget.question.frozen import Frozen


class KeptView(Frozen):
    """The edits, for the notebook to keep."""

    revision: int
    edits: str | None
    """``None`` while the workbench is as its cell opens it."""
    about: str


class StillView(Frozen):
    revision: int
    bundle: dict[str, str]
    is_active: bool
    """Whether this browser acted last. In a shared notebook, only that one writes the picture."""
