"""A review: a case, with its comments and signatures."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NoReturn

import pandas as pd

from rshap_widget.errors import ConflictError, InputError, Worded, unknown
from rshap_widget.explainer import Explainer
from rshap_widget.public import PublicNames
from rshap_widget.question.references import read_goal
from rshap_widget.results.disparities import Disparities
from rshap_widget.results.explanation import Explanation
from rshap_widget.results.plans import Plans
from rshap_widget.results.ranking import Ranking
from rshap_widget.review import files, portfolio, storage
from rshap_widget.review.anchors import anchor_for, anchors
from rshap_widget.review.cases import given_references, whole_case
from rshap_widget.review.contents import Contents, Identity, Version
from rshap_widget.review.difference import Difference, changed_choices, difference
from rshap_widget.review.kinds import ToHand, kind_of
from rshap_widget.review.plans import try_again
from rshap_widget.review.record import (
    Anchor,
    AnyCase,
    Case,
)
from rshap_widget.review.recording import ranking_of
from rshap_widget.review.remarks import (
    Comment,
    Signature,
    comments_of,
    new_comment,
    new_signature,
    read_name,
    signatures_of,
)
from rshap_widget.review.verification import Verification, of_a_changed_model
from rshap_widget.wording import counted


class Review(PublicNames):
    """A result with every choice behind it, for others to contest and sign.

    A review is immutable: each change returns a new one. It holds the explained rows, which are
    personal data, but no reference rows and no code. One of a disparity table holds no row.

    Parameters
    ----------
    result : Ranking, Explanation or Disparities
        What an ``Explainer`` returned.
    title : str, optional
        What the report is headed with.
    purpose : str, optional
        Why the review is made, in the author's words.
    plans : Plans, optional
        From ``explainer.plan``, for the same rows.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
    >>> review = rs.Review(explainer([[3.0]]))
    >>> review = review.comment("Why these rows?", author="Ada").sign("Bo")
    >>> review.signatures[0].current, review.verify(explainer).ok
    (True, True)
    """

    contents: Contents
    _earlier: frozenset[Identity]
    _given: Mapping[str, Any]

    _public_names = (
        "anchors",
        "apply",
        "check_plans",
        "comment",
        "comments",
        "diff",
        "digest",
        "disparities",
        "history",
        "load",
        "merge",
        "plans",
        "purpose",
        "ranking",
        "resolve",
        "revise",
        "save",
        "sign",
        "signatures",
        "title",
        "to_html",
        "to_json",
        "verify",
        "version",
    )

    def __init__(
        self,
        result: Ranking | Explanation | Disparities,
        *,
        title: str = "",
        purpose: str = "",
        plans: Plans | None = None,
    ) -> None:
        contents = Contents(Version.of(whole_case(result, plans, title, purpose)))
        vars(self).update(contents=contents, _earlier=frozenset(), _given=given_references(result))

    @classmethod
    def of(
        cls,
        contents: Contents,
        earlier: Iterable[Identity] = (),
        given: Mapping[str, Any] | None = None,
    ) -> Review:
        """Make a review from its parts, where ``__init__`` takes a result."""
        review = cls.__new__(cls)
        vars(review).update(contents=contents, _earlier=frozenset(earlier), _given=given or {})
        return review

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Review:
        """Open a file. It needs no model, and nothing in it is run.

        Parameters
        ----------
        path : str or path
            A ``.rshap`` file, from this release or an earlier one.

        Returns
        -------
        Review
            With the file's comments and signatures.

        Raises
        ------
        InputError
            If the file is damaged, is not a review, is over 64 MB or has a newer format.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]])).save("case.rshap", overwrite=True)
        >>> rs.Review.load("case.rshap") == review
        True
        """
        return cls.of(storage.read(Path(path)))

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("A review is immutable. Its methods return a new one.")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_given": {}}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Review) and self.contents.identity == other.contents.identity

    def __hash__(self) -> int:
        return hash(self.contents.identity)

    @property
    def _lineage(self) -> frozenset[Identity]:
        """The review as it stands, and every state that it grew from."""
        return self._earlier | {self.contents.identity}

    def grown_to(self, contents: Contents, *others: Review) -> Review:
        """A later state of this review, and of any others that it takes in."""
        lineage = self._lineage.union(*(other._lineage for other in others))
        return self.of(contents, lineage, self._given)

    @property
    def _any_case(self) -> AnyCase:
        return self.contents.current.case

    @property
    def case(self) -> Case:
        """For whatever needs explained rows."""
        if not isinstance(self._any_case, Case):
            opening = "That review is of a disparity table, and explains no rows."
            raise InputError(
                Worded(
                    f"{opening} Its table is in .disparities.",
                    f"{opening} Open it from the file browser.",
                )
            )
        return self._any_case

    @property
    def digest(self) -> str:
        """The SHA-256 of the choices and results as they are stored: what a signature is over."""
        return self.contents.current.digest

    @property
    def version(self) -> int:
        """Its number, from 1. Only a version that was signed keeps its number."""
        return self.contents.number_of(self.contents.current)

    @property
    def history(self) -> tuple[Review, ...]:
        """The other versions that were signed, oldest first, each with its signatures current."""
        contents = self.contents
        return tuple(self.of(contents.as_of(each), (), self._given) for each in contents.history)

    @property
    def title(self) -> str:
        """The author's, or blank."""
        return self._any_case.title

    @property
    def purpose(self) -> str:
        """The author's, or blank."""
        return self._any_case.purpose

    @property
    def plans(self) -> pd.DataFrame | None:
        """Each row's ``status``, cheapest ``plan`` and its ``cost``; ``None`` if it holds none."""
        case = self._any_case
        if not isinstance(case, Case) or case.plans is None:
            return None
        plans = case.plans
        costs = [float("inf") if cost is None else cost for cost in plans.costs]
        columns = {"status": plans.statuses, "plan": plans.cheapest, "cost": costs}
        return pd.DataFrame(columns, index=list(case.rows.labels))

    @property
    def disparities(self) -> Disparities | None:
        """The stored disparity table, which needs no model; ``None`` if it holds none."""
        case = self._any_case
        return None if case.disparities is None else Disparities(case.disparities, case.setup)

    @property
    def ranking(self) -> Ranking:
        """The stored results, as a ``Ranking``. A lone explanation is its only entry."""
        return ranking_of(self.case)

    @property
    def comments(self) -> tuple[Comment, ...]:
        """The comments, oldest first. Each has ``text``, ``author``, ``on`` and ``resolved``."""
        return comments_of(self.contents)

    @property
    def signatures(self) -> tuple[Signature, ...]:
        """Each signer's latest, oldest first, with ``author``, ``at`` and ``current``."""
        return signatures_of(self.contents)

    @property
    def anchors(self) -> list[Anchor]:
        """Everything that a comment can be on. Each can be passed as ``on``."""
        return anchors(self._any_case)

    def comment(self, text: str, author: str, on: Any = None) -> Review:
        """Add a comment. It lapses no signature.

        Parameters
        ----------
        text : str
            What you have to say.
        author : str
            Your name.
        on : str or tuple, optional
            A candidate's name, ``(candidate, condition or column)``, ``(cause, effect)`` for an
            arrow, ``(action, outcome)`` for a utility, a group's name or levels, or one of
            ``anchors``. By default the comment is on the whole review.

        Returns
        -------
        Review
            A new review, with the comment last.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> print(review.comment("Why everyone?", "Ada", on="classical").comments[0].on)
        the candidate classical
        """
        case = self._any_case
        comment = new_comment(text, author, anchor_for(on, case), case)
        return self.grown_to(replace(self.contents, comments=(*self.contents.comments, comment)))

    def resolve(self, comment: Comment | int | str, author: str) -> Review:
        """Mark a comment as settled.

        Parameters
        ----------
        comment : Comment, int or str
            One of ``comments``, its position, or its ``id``.
        author : str
            Your name.

        Returns
        -------
        Review
            A new review, which still holds the comment.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> review.comment("Why?", "Ada").resolve(0, "Bo").comments[0].resolved_by
        'Bo'
        """
        wanted = self._id_of(comment)
        comments = [
            each.replace(resolved_by=read_name(author)) if each.id == wanted else each
            for each in self.contents.comments
        ]
        return self.grown_to(replace(self.contents, comments=tuple(comments)))

    def _id_of(self, comment: Comment | int | str) -> str:
        ids = [each.id for each in self.comments]
        if isinstance(comment, int) and -len(ids) <= comment < len(ids):
            return ids[comment]
        wanted = comment.id if isinstance(comment, Comment) else comment
        if wanted not in ids:
            raise unknown("comment", wanted, ids)
        return str(wanted)

    def sign(self, author: str) -> Review:
        """Record agreement with the choices and results as they stand.

        The signature lapses when any of those changes. It does not prove who signed.

        Parameters
        ----------
        author : str
            Your name.

        Returns
        -------
        Review
            A new review, or this one if ``author`` has a current signature on it.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> [signature.author for signature in review.sign("Ada").sign("Bo").signatures]
        ['Ada', 'Bo']
        """
        name = read_name(author)
        if any(each.current and each.author == name for each in self.signatures):
            return self
        return self.grown_to(self.contents.with_remarks((), [new_signature(name, self.digest)]))

    def revise(
        self,
        result: Ranking | Explanation | Disparities,
        *,
        author: str | None = None,
        title: str | None = None,
        purpose: str | None = None,
        plans: Plans | None = None,
    ) -> Review:
        """Make the next version. This one goes into its ``history``, if anybody has signed it.

        Parameters
        ----------
        result : Ranking, Explanation or Disparities
            The new answer, for the same row or an overlapping set of rows. Any disparity table may
            follow another.
        author : str, optional
            Your name, which is shown beside what has changed.
        title, purpose : str, optional
            By default they stay.
        plans : Plans, optional
            Those of the new version. Earlier ones answered another question, and do not carry over.

        Returns
        -------
        Review
            With the comments, and with the signatures lapsed unless nothing has changed. It can be
            saved over this one's file.

        Raises
        ------
        InputError
            If the result is about other people. Their case is another review.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> signed = rs.Review(explainer([[3.0]])).sign("Ada")
        >>> revised = signed.revise(explainer([[3.0]], tolerance=0.05), author="Bo")
        >>> revised.version, revised.signatures[0].current, revised.history[0].signatures[0].current
        (2, False, True)
        """
        case = whole_case(
            result,
            plans,
            self.title if title is None else title,
            self.purpose if purpose is None else purpose,
        )
        kind_of(self._any_case).require_same_subject(case)
        changed_by = dict(self.contents.current.changed_by)
        for choice in changed_choices(self._any_case, case):
            changed_by.pop(choice, None)
            if author is not None:
                changed_by[choice] = read_name(author)
        contents = self.contents.about(replace(Version.of(case), changed_by=changed_by))
        given = {**self._given, **given_references(result)}
        return self.of(replace(contents, selected=None), self._lineage, given)

    def apply(
        self, explainer: Explainer, rows: Any, *, references: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """Run the signed question on other rows, and stamp the result with its version.

        Parameters
        ----------
        explainer : Explainer
            The model and data to compute with. The seed, the goal and the features' meanings are
            the review's.
        rows : DataFrame or array of shape (n_rows, n_columns)
            The portfolio.
        references : dict, optional
            By candidate's name, the masks and tables that a file does not hold.

        Returns
        -------
        DataFrame
            What ``advise`` gives. With no decision, each row's ``value_<feature>`` against the
            first candidate; for an audit, a line for each candidate; for a disparity table, its
            ``to_frame()``. The review's plans add
            ``status``, ``plan``, ``plan_cost`` and ``plan_prediction``, prefixed with ``cheapest_``
            where ``advise`` has those. The stamp is ``review_version``, ``review_digest``,
            ``signed_by``, and ``differs_from_review``, which names other data or a retrained model.

        Raises
        ------
        InputError
            If nobody has signed this version, or the explainer explains another output.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]])).sign("Ada")
        >>> review.apply(explainer, [[0.0], [5.0]])[["value_x0", "review_version", "signed_by"]]
           value_x0  review_version signed_by
        0      -2.0               1       Ada
        1       3.0               1       Ada
        """
        if not isinstance(explainer, Explainer):
            raise InputError("apply takes an Explainer: rs.Explainer(model, data).")
        to_hand = ToHand(references or {}, rows, self._given)
        ask = partial(kind_of(self._any_case).ask_of, to_hand=to_hand)
        return portfolio.stamped(self.contents, explainer, ask)

    def follows(self, other: Review) -> bool:
        """Whether ``other`` has this review's case, or one that this review grew from."""
        digests = {each.digest for each in self._lineage}
        return other.digest in digests | self.contents.identity.history

    def merge(self, other: Review) -> Review:
        """Take in the comments and signatures of another copy.

        Parameters
        ----------
        other : Review
            With the same choices and results, or an earlier or a later version of them.

        Returns
        -------
        Review
            A new review with the later choices and results, and the signed versions of both. It
            can be saved over either copy.

        Raises
        ------
        FileExistsError
            If ``other`` has other choices or results. It is an ``InputError`` too.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> mine, theirs = review.comment("Why?", "Ada"), review.comment("Fine.", "Bo")
        >>> [comment.text for comment in mine.merge(theirs).comments]
        ['Why?', 'Fine.']
        """
        if not self.follows(other) and other.follows(self):
            return other.merge(self)
        if not self.follows(other):
            raise ConflictError(
                Worded(
                    "The other copy has other choices or results. See them with diff(), or save "
                    "under a new name.",
                    "The file now has other choices or results. Save under a new name.",
                )
            )
        return self.grown_to(self.contents.merged(other.contents), other)

    def to_json(self) -> str:
        """Give the text that ``save`` writes.

        Returns
        -------
        str
            JSON, to the schema in ``docs/review.schema.json``.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> import json
        >>> list(json.loads(review.to_json()))
        ['format', 'version', 'case', 'comments', 'signatures']
        """
        return storage.as_json(self.contents)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> Review:
        """Write the file. One that is there keeps its owner, its group and its permissions.

        Parameters
        ----------
        path : str or path
            End it in ``.rshap``, so that JupyterLab opens it.
        overwrite : bool, default False
            Replace the file even if it holds something that this review did not grow from.

        Returns
        -------
        Review
            This review.

        Raises
        ------
        FileExistsError
            If saving would lose what the file holds. ``merge`` it first, or choose another name.
        PermissionError
            If the file is read-only.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> saved = review.sign("Ada").save("signed.rshap", overwrite=True)
        >>> rs.Review.load("signed.rshap").signatures[0].current
        True
        """
        storage.save(self.contents, Path(path), None if overwrite else self._lineage)
        return self

    def verify(
        self, explainer: Explainer, *, references: Mapping[str, Any] | None = None, rows: Any = None
    ) -> Verification:
        """Compute again, and say whether the data, the model or the values differ.

        Parameters
        ----------
        explainer : Explainer
            Of the model and the data to check. The stored seed is used in place of its own.
        references : dict, optional
            By candidate's name, the masks and tables that a file does not hold.
        rows : DataFrame or array, optional
            For a disparity table that was not of all of the data: its rows, which no file holds.

        Returns
        -------
        Verification
            Its ``ok`` is true if everything was checked and holds. ``data``, ``model``,
            ``values``, ``improved`` and ``unchecked`` list the rest.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> review.verify(explainer)
        Verified: the data, the model and the values match the review.
        >>> review.verify(rs.Explainer(lambda X: -X[:, 0], [[1.0], [3.0]])).model
        ('its predictions on the same rows have changed.',)
        """
        if not isinstance(explainer, Explainer):
            raise InputError("verify takes an Explainer: rs.Explainer(model, data).")
        changed = of_a_changed_model(explainer)
        if changed is not None:
            return changed
        case, stored = self._any_case, self.contents.current.stored
        to_hand = ToHand(references or {}, rows, self._given)
        return kind_of(case).verify(stored.version, explainer.seeded(case.setup.seed), to_hand)

    def check_plans(self, explainer: Explainer, goal: Any = None) -> pd.DataFrame:
        """Carry out each row's stored cheapest plan, and see whether it works under a model.

        Parameters
        ----------
        explainer : Explainer
            Of the model to score them with, such as a retrained one.
        goal : condition, optional
            In place of the one that the plans were made for, as when the cut-off has moved. A
            model on another scale needs one.

        Returns
        -------
        pandas.DataFrame
            A line for each row that has a plan: the ``plan``, this model's ``prediction`` with it
            carried out, and whether it ``works``.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> data, row = [[1.0], [3.0]], [[1.0]]
        >>> explainer = rs.Explainer(lambda X: X[:, 0], data, goal=rs.prediction >= 2)
        >>> review = rs.Review(explainer(row), plans=explainer.plan(row, "x0"))
        >>> review.check_plans(rs.Explainer(lambda X: 0.9 * X[:, 0], data))
                           plan  prediction  works
        0  Raise x0 from 1 to 2         1.8  False
        """
        if not isinstance(explainer, Explainer):
            raise InputError("check_plans takes an Explainer: rs.Explainer(model, data).")
        return try_again(self.case, explainer, None if goal is None else read_goal(goal))

    def diff(self, other: Review) -> Difference:
        """List what changes from this review to ``other``.

        Parameters
        ----------
        other : Review
            The later review. Comments and signatures are not compared.

        Returns
        -------
        Difference
            The ``choices`` that differ, and their ``effects``. False if there are none.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> review.diff(rs.Review(explainer([[3.0]], tolerance=0.05))).choices
        ('Tolerance: 0.01  ⟶  0.05',)
        """
        if not isinstance(other, Review):
            raise InputError("diff takes a Review: Review.load(path).")
        return difference(self._any_case, other._any_case, {})

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """Make one offline, printable page for a reader who has never heard of Shapley values.

        Parameters
        ----------
        path : str or path, optional
            Where to write the page too. A file there is replaced.

        Returns
        -------
        str
            The page.

        Examples
        --------
        >>> import rshap_widget as rs
        >>> explainer = rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])
        >>> review = rs.Review(explainer([[3.0]]))
        >>> "<title>Explanation of" in review.to_html()
        True
        """
        from rshap_widget.review.report import report

        page = report(self.contents)
        if path is not None:
            target = Path(path)
            if target.suffix == ".rshap":
                raise InputError(f"{target.name} is the name of a review. End a report's in .html.")
            files.write(target, page)
        return page

    def __repr__(self) -> str:
        signers = [s.author if s.current else f"{s.author} (lapsed)" for s in self.signatures]
        status = f"signed by {', '.join(signers)}" if signers else "unsigned"
        comments = counted(len(self.comments), "comment")
        version = f"version {self.version}, " if self.contents.history else ""
        return f"Review ({version}{comments}, {status}): {kind_of(self._any_case).answer()}"
