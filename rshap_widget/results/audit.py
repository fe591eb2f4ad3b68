"""What an audit finds against one candidate, as plain data."""

from typing import Literal, TypeAlias

from rshap_widget.question.frozen import PublicFrozen, Scalar
from rshap_widget.wording import number, percent

Finding: TypeAlias = Literal["material", "immaterial", "inconclusive"]
REFERENCES = "(the references)"
"""In a split, the part that comes from the two groups having different references."""


class Gap(PublicFrozen):
    """A mean in ``group`` less that in ``versus``, held against the audit's threshold.

    Attributes
    ----------
    gap : float
        On the explained scale.
    interval : tuple of float
        A 95% interval for it.
    credence : float
        The belief that it is past ``materiality``, in the audit's ``direction`` if it has one.
    finding : {"material", "immaterial", "inconclusive"}
        Material from a credence of 0.95, provided that the rows show which way the gap runs.
        Immaterial up to 0.05.
    either_way : {"material", "immaterial", "inconclusive"}
        The finding if no ``direction`` had been given.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"sex": [0, 1] * 20, "income": [10, 30] * 20})
    >>> explainer = rs.Explainer(lambda x: x["income"] + x["sex"], data)
    >>> stakes = pd.DataFrame({"biased": [5, 0], "fair": [-1, 0]}, index=["sue", "do not sue"])
    >>> audit = rs.Decision(stakes, rs.Audit("sex", 0, materiality=2))
    >>> result = explainer.rank(data, {}, audit).best.audit
    >>> result.direct.finding, result.whole.finding, result.whole.gap
    ('immaterial', 'material', -21.0)
    """

    gap: float
    interval: tuple[float, float]
    credence: float
    finding: Finding
    either_way: Finding

    _public_names = ("credence", "either_way", "finding", "gap", "interval")

    @property
    def is_material_the_other_way(self) -> bool:
        return self.either_way == "material" and self.finding != "material"

    @property
    def has_clear_sign(self) -> bool:
        low, high = self.interval
        return low > 0 or high < 0


class AuditResult(PublicFrozen):
    """What an audit finds against one candidate.

    Attributes
    ----------
    direct : Gap or None
        The model's direct use of the feature: the gap in its Shapley value. ``None`` for a context
        column, which the model never sees.
    whole : Gap or None
        The gap in the prediction, through any feature. A review of format 1 has neither of these.
    tested : {"direct", "whole"} or None
        Which of the two the next four attributes are about, and the best action rests on.
    gap : float
        The mean in ``group`` less that in ``versus``.
    gap_interval : tuple of float
        A 95% interval for the gap.
    credence : float
        The belief that the gap is past ``materiality``.
    finding : {"material", "immaterial", "inconclusive"}
        As in ``direct`` or ``whole``.
    split : dict of {str: float}
        The gap in each feature's value. These add up to the whole gap.
    break_even : float or None
        The belief, nearest to the credence, at which the best action changes.
    sizes : tuple of int
        The number of rows in ``group`` and in ``versus``.
    in_neither : int
        The number of explained rows that are in neither group.
    chosen_by_prediction : bool
        Whether the explained rows look chosen by their prediction, which can hide a gap.
    fixed : bool
        Whether the tested gap is the same against every reference.

    Examples
    --------
    >>> import rshap_widget as rs
    >>> import pandas as pd
    >>> data = pd.DataFrame({"sex": [0, 1] * 20, "income": range(40)})
    >>> explainer = rs.Explainer(lambda x: x["income"] + 3 * x["sex"], data)
    >>> stakes = pd.DataFrame({"biased": [5, 0], "fair": [-1, 0]}, index=["sue", "do not sue"])
    >>> audit = rs.Decision(stakes, rs.Audit("sex", 1, materiality=2))
    >>> result = explainer.rank(data, {}, audit).best.audit
    >>> result.tested, result.finding, result.sizes
    ('direct', 'material', (20, 20))
    """

    gap: float
    gap_interval: tuple[float, float]
    split: dict[str, float]
    credence: float
    finding: Finding
    break_even: float | None
    sizes: tuple[int, int]
    fixed: bool
    direct: Gap | None = None
    whole: Gap | None = None
    in_neither: int = 0
    chosen_by_prediction: bool = False
    column: str = ""
    """The audited column, by the table's own name for it."""
    others: tuple[Scalar, ...] = ()
    """Where ``versus`` is all other values, those values, if they are few."""
    split_errors: dict[str, float] = {}
    """The standard errors that sampling leaves in ``split``."""

    _public_names = (
        "break_even",
        "chosen_by_prediction",
        "credence",
        "direct",
        "finding",
        "fixed",
        "gap",
        "gap_interval",
        "in_neither",
        "sizes",
        "split",
        "tested",
        "whole",
    )

    @property
    def tested(self) -> Literal["direct", "whole"] | None:
        """Which gap the finding is about. A review of format 1 does not say."""
        if self.whole is None:
            return None
        return "whole" if self.direct is None else "direct"

    @property
    def leaves_out_a_material_gap(self) -> bool:
        """Whether a gap is material, though the tested one is not."""
        gaps = [gap for gap in (self.direct, self.whole) if gap is not None]
        return self.finding != "material" and any(gap.either_way == "material" for gap in gaps)

    def __str__(self) -> str:
        subjects = {None: "the gap", "direct": "the gap in direct use", "whole": "the whole gap"}
        text = (
            f"{subjects[self.tested]} is {_with_interval(self.gap, self.gap_interval)}, "
            f"and the belief that it is material {percent(self.credence)}"
        )
        if self.break_even is not None:
            text += f"; the best action changes at {percent(self.break_even)}"
        if self.direct is not None and self.whole is not None:
            whole = _with_interval(self.whole.gap, self.whole.interval)
            text += f"; the whole gap is {whole}, and {self.whole.finding}"
        if any(gap and gap.is_material_the_other_way for gap in (self.direct, self.whole)):
            text += "; there is a material gap the other way"
        if self.chosen_by_prediction:
            text += "; the rows look chosen by their prediction, which can hide a gap"
        return text


def _with_interval(gap: float, interval: tuple[float, float]) -> str:
    low, high = interval
    return f"{number(gap)} ({number(low)} to {number(high)})"
