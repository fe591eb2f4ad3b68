"""The reply to a request."""

from rshap_widget.question.frozen import Frozen
from rshap_widget.session.edit_log import Place
from rshap_widget.session.parsing.ambiguity import Reading
from rshap_widget.ui.views.letter import LetterView
from rshap_widget.ui.views.levels import Levels
from rshap_widget.ui.views.plan_try import Tried
from rshap_widget.ui.views.rows import RowPage
from rshap_widget.ui.views.suggestions import Suggestions


class Taken(Frozen):
    """With a refusal to save: the file that is in the way, and a name that is free."""

    path: str
    free: str
    can_open: bool


class Reply(Frozen):
    id: str
    error: str = ""
    notice: str = ""
    text: str = ""
    rows: RowPage | None = None
    levels: Levels | None = None
    suggestions: Suggestions | None = None
    tried: Tried | None = None
    letter: LetterView | None = None
    taken: Taken | None = None
    readings: tuple[Reading, ...] = ()
    """With an error: the ways in which the command could be read."""
    place: Place = ""
    revision: int = 0
    """That of the snapshots which show the command's effect."""
