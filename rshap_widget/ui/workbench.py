"""The workbench, as Python sees it."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import ipywidgets
import traitlets
from IPython.display import display

from rshap_widget.errors import InputError
from rshap_widget.explainer import Explainer
from rshap_widget.public import PublicNames
from rshap_widget.question.decision import Decision, Preference
from rshap_widget.question.value_functions import ValueFunction
from rshap_widget.results.disparities import Disparities
from rshap_widget.results.plans import Plans
from rshap_widget.session import commands as do
from rshap_widget.session.script import script
from rshap_widget.session.session import Session
from rshap_widget.session.starting import resume, start
from rshap_widget.ui.announcer import RESULTS, Announcer
from rshap_widget.ui.panel import WIDGET_NAMES
from rshap_widget.ui.screen import Screen

_CLOSED = "This workbench is closed."


class _Result(traitlets.Any):
    """A trait that can be observed, but whose value the workbench keeps.

    traitlets stores and announces one value at a time, and these have to change together.
    """

    def __init__(self, description: str) -> None:
        super().__init__(read_only=True, help=description)

    def get(self, obj: Any, cls: Any = None) -> Any:
        return obj._await_result(self.name)


class _Parts(NamedTuple):
    session: Session
    screen: Screen
    announcer: Announcer


class Workbench(PublicNames, ipywidgets.VBox):  # type: ignore[misc]
    """Build references, a causal order and a decision by hand, and see the answer follow.

    Display it in JupyterLab, Notebook 7 or Voilà.

    Parameters
    ----------
    explainer : Explainer
        The model and its data.
    rows : DataFrame, Series or array, optional
        The row or rows to explain. By default, a row a little short of the decision boundary;
        for a regressor, one with a high prediction.
    candidates : mapping of str to reference, optional
        The references to compare with, by name. By default, the rows that meet the decision's
        goal, or else those on the other side of the boundary.
    decision : Decision or Preference, optional
        What ranks the candidates. One can also be set up on screen.
    value_function : Marginal, Conditional or Causal, optional
        For every candidate without one of its own. Marginal by default.

    Attributes
    ----------
    selected : str
        The name of the candidate on screen.
    explanation : Explanation
        The values against that candidate.
    ranking : Ranking
        All the candidates, best first.
    review : Review
        The question and its results, with comments and signatures.
    plans : Plans or None
        Those of the Plan tab; ``None`` while nothing may change. Reading it waits for them.
    disparities : Disparities or None
        Those of the Groups tab; ``None`` while no column is chosen. Reading it waits for them.
    layout : ipywidgets.Layout
        The workbench's size and margins.

    Notes
    -----
    The first four attributes follow the screen. Reading one waits for the current result, and
    raises the error if there is none. ``observe(handler, name)`` works as for any widget: the
    handler runs on a worker thread once all four have changed, and gets ``None`` for an error.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"age": [20, 30, 40, 50], "debt": [4, 1, 3, 2]})
    >>> explainer = rs.Explainer(lambda x: x["age"] - 5 * x["debt"], data)
    >>> workbench = rs.Workbench(explainer, data[:1], {"older": rs.col("age") > 35})
    >>> workbench.explanation.values
    array([[-25. ,  -7.5]])
    >>> workbench.close()
    """

    _public_names = (
        *RESULTS,
        *WIDGET_NAMES,
        "disparities",
        "perform",
        "plans",
        "redo",
        "select",
        "to_code",
        "undo",
        "wait",
    )

    selected = _Result("The name of the candidate on screen.")
    explanation = _Result("The Explanation against the selected candidate.")
    ranking = _Result("The Ranking of all the candidates.")
    review = _Result("The Review of the question and its results, with comments and signatures.")

    # None once closed, and in a workbench whose arguments were refused.
    _parts: _Parts | None = None

    def __init__(
        self,
        explainer: Explainer,
        rows: Any = None,
        candidates: Mapping[str, Any] | None = None,
        decision: Decision | Preference | None = None,
        value_function: ValueFunction | None = None,
    ) -> None:
        self._attach(start(explainer, rows, candidates, decision, value_function))

    @classmethod
    def open(
        cls,
        path: str | PathLike[str],
        explainer: Explainer,
        *,
        references: Mapping[str, Any] | None = None,
    ) -> Self:
        """Go on with a saved review. Its signatures hold while computing again gives the same.

        Parameters
        ----------
        path : str or path-like
            A ``.rshap`` file.
        explainer : Explainer
            The model and data to compute with. The seed comes from the file, and so do the goal
            and the features' meanings unless the explainer has its own.
        references : mapping of str to mask or DataFrame, optional
            By candidate, any masks or tables, of which a file has only fingerprints.

        Returns
        -------
        Workbench
            With the file's question, comments and signatures. Its Save button writes to ``path``.

        Raises
        ------
        InputError
            If the file is not a review, or its rows do not fit the explainer's data.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd, tempfile
        >>> data = pd.DataFrame({"age": [20, 30, 40, 50]})
        >>> explainer = rs.Explainer(lambda x: x["age"], data)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     saved = rs.Review(explainer(data[:1])).sign("Ada").save(f"{folder}/a.rshap")
        ...     workbench = rs.Workbench.open(f"{folder}/a.rshap", explainer)
        >>> workbench.review.signatures[0].current
        True
        >>> workbench.close()
        """
        workbench = cls.__new__(cls)
        workbench._attach(resume(Path(path), explainer, references))
        return workbench

    def _attach(self, session: Session) -> None:
        # ipywidgets calls self.open() to connect a widget to the browser. So an instance gets
        # that method back, and the class keeps the one above.
        self.open = super().open  # type: ignore[method-assign]
        screen = Screen(session)
        announcer = Announcer(session, screen, self._notify)
        self._parts = _Parts(session, screen, announcer)
        super().__init__([screen.shell])
        self.add_class("rs-workbench")
        session.refresh()

    def _open_parts(self) -> _Parts:
        if self._parts is None:
            raise InputError(_CLOSED)
        return self._parts

    def _await_result(self, name: str) -> object:
        result = self._open_parts().announcer.settled(name)
        self._open_parts()  # It may have been closed meanwhile.
        if isinstance(result, Exception):
            raise result
        return result

    def _notify(self, name: str, old: object, new: object) -> None:
        self.notify_change(traitlets.Bunch(name=name, old=old, new=new, owner=self, type="change"))

    @property
    def plans(self) -> Plans | None:
        """The plans for what may change, or ``None`` while nothing may."""
        session = self._open_parts().session
        return session.followers.plans_of(session.state)

    @property
    def disparities(self) -> Disparities | None:
        """The table of the Groups tab, or ``None`` while no column is chosen."""
        session = self._open_parts().session
        return session.followers.disparities_of(session.state)

    def wait(self) -> None:
        """Return once the screen shows the answer to the latest edit, and observers have heard.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"age": [20, 30, 40, 50]})
        >>> workbench = rs.Workbench(rs.Explainer(lambda x: x["age"], data))
        >>> workbench.wait()
        >>> workbench.observe(lambda change: print(change.new), "selected")
        >>> workbench.select("classical"); workbench.wait()
        classical
        >>> workbench.close()
        """
        parts = self._parts
        if parts is not None:
            parts.session.followers.wait()
            parts.screen.wait()
            parts.announcer.wait()

    def perform(self, command: Mapping[str, Any]) -> dict[str, Any]:
        """Send a command as the browser would.

        Parameters
        ----------
        command : mapping
            The command's name under ``"do"``, and its fields. ``rshap_widget.session.commands``
            lists them all.

        Returns
        -------
        dict
            The reply. That to an edit has a ``"notice"``, which is usually blank. The edit's
            results follow on another thread.

        Raises
        ------
        InputError
            If the command is malformed or refused, or the workbench is closed.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"age": [20, 30, 40, 50]})
        >>> workbench = rs.Workbench(rs.Explainer(lambda x: x["age"], data))
        >>> workbench.perform({"do": "pick_row", "position": 1})
        {'notice': ''}
        >>> workbench.explanation.predictions
        array([30.])
        >>> workbench.close()
        """
        return self._open_parts().screen.respond(do.Request(id="python", command=command))

    def select(self, candidate: str) -> None:
        """Show a candidate, so that ``explanation`` is against it.

        Parameters
        ----------
        candidate : str
            Its name. ``"classical"`` is all of the data.

        Raises
        ------
        InputError
            If there is no such candidate.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"age": [20, 30, 40, 50]})
        >>> workbench = rs.Workbench(rs.Explainer(lambda x: x["age"], data))
        >>> workbench.select("classical")
        >>> workbench.explanation.base_values
        array([35.])
        >>> workbench.close()
        """
        self.perform({"do": "look", "candidate": candidate})

    def undo(self) -> None:
        """Take back the last edit of whoever acted last. A whole drag counts as one edit.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"age": [20, 30, 40, 50]})
        >>> workbench = rs.Workbench(rs.Explainer(lambda x: x["age"], data), data[:1])
        >>> reply = workbench.perform({"do": "pick_row", "position": 3})
        >>> workbench.undo()
        >>> workbench.explanation.predictions
        array([20.])
        >>> workbench.close()
        """
        self.perform({"do": "undo"})

    def redo(self) -> None:
        """Make again the edit that was last undone, if there is one.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"age": [20, 30, 40, 50]})
        >>> workbench = rs.Workbench(rs.Explainer(lambda x: x["age"], data), data[:1])
        >>> reply = workbench.perform({"do": "pick_row", "position": 3})
        >>> workbench.undo()
        >>> workbench.redo()
        >>> workbench.explanation.predictions
        array([50.])
        >>> workbench.close()
        """
        self.perform({"do": "redo"})

    def to_code(self) -> str:
        """Write a script that gives what the screen shows.

        Returns
        -------
        str
            Python source that sets ``explanation``; ``ranking`` with a decision, and otherwise
            ``explanations`` by candidate; ``plans`` if anything may change; and ``disparities`` if
            groups are chosen. It needs a variable ``explainer``, and any mask, table or function
            that the workbench was given.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"age": [20, 30, 40, 50]})
        >>> explainer = rs.Explainer(lambda x: x["age"], data)
        >>> workbench = rs.Workbench(explainer, data[:1], {"older": rs.col("age") > 35})
        >>> variables = {"explainer": explainer}
        >>> exec(workbench.to_code(), variables)
        >>> variables["explanation"].values
        array([[-25.]])
        >>> workbench.close()
        """
        session = self._open_parts().session
        return script(session, session.active)

    def close(self) -> None:
        """Stop all work, and let go of the explainer and the results.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> import pandas as pd
        >>> data = pd.DataFrame({"age": [20, 30, 40, 50]})
        >>> workbench = rs.Workbench(rs.Explainer(lambda x: x["age"], data))
        >>> workbench.close()
        >>> workbench.ranking
        Traceback (most recent call last):
            ...
        rshap_widget.errors.InputError: This workbench is closed.
        """
        parts = self._parts
        if parts is not None:
            self._parts = None
            parts.screen.close()
            parts.session.close()
            parts.announcer.close()
            self.children = ()
            self.layout.close()
        super().close()

    def _ipython_display_(self) -> None:
        display(self._repr_mimebundle_(), raw=True)
        if self._parts is not None:
            self._parts.screen.display_still()

    def __repr__(self) -> str:
        return "Workbench (run its cell in JupyterLab to use it)"
