"""Sizes past which the product refuses at once. docs/scale.md lists them."""

from typing import NamedTuple

from rshap_widget.errors import LimitError, Worded, screen_wording


class Limit(NamedTuple):
    what: str
    most: int
    advice: str = ""

    def check(self, count: int, *, or_more: bool = False) -> None:
        """``or_more`` says that counting stopped early."""
        if count > self.most:
            counted = f"{count:,} or more" if or_more else f"{count:,}"
            message = f"Too many {self.what}: {counted}, and the limit is {self.most:,}."
            on_screen = f"{message} {screen_wording(self.advice)}".strip()
            raise LimitError(Worded(f"{message} {self.advice}".strip(), on_screen))


COLUMNS = Limit("columns", 2_000)
ROWS = Limit("rows", 20_000_000, "Work through the table in parts.")
CELLS = Limit("cells in one table", 500_000_000, "Work through the table in parts.")
INTERVAL_CELLS = Limit(
    "rows times features for reference errors", 1_000_000, "Ask for intervals on fewer rows."
)
INTERACTION_CELLS = Limit(
    "rows times features times features for interactions",
    100_000_000,
    Worded("Work through the rows in parts.", "Choose fewer rows."),
)
SAMPLED_PAIR_FEATURES = Limit("features for sampled interactions", 500, "Put columns into groups.")
NESTING = Limit("levels of nested conditions", 32)
CONDITIONS = Limit("conditions", 1_000, "For a long list of values, use isin().")
FORMULA_LENGTH = Limit("characters in a formula", 1_000)
PLAN_CELLS = Limit("rows times plans times changes", 250_000_000, "Work through the rows in parts.")
ALTERNATIVES = Limit("plans for one row", 100)
CANDIDATES = Limit("candidates", 1_000)
GROUPS = Limit(
    "groups in a disparity table",
    200,
    Worded("Use fewer columns, or give conditions: by={name: condition}.", "Choose fewer columns."),
)
COMPONENTS = Limit("components in a graph", 500)
ORDER_STEPS = Limit(
    "ways to take a next step in the order",
    400_000,
    "Add arrows, or put features of equal standing into one component.",
)
ACTIONS = Limit("actions", 1_000)
OUTCOMES = Limit("outcomes", 1_000)
SAMPLER_COLUMNS = Limit("varying columns for a conditional or causal value function", 500)
SAMPLER_LEVELS = Limit(
    "repeated category levels for the default sampler", 50_000, "Use a smaller reference."
)
REVIEW_VALUES = Limit("values in a review", 1_000_000, "Review fewer rows.")
COHORT_ROWS = Limit(
    "rows in a workbench's cohort",
    20_000,
    Worded("Narrow it, or use Explainer.advise.", "Narrow it with a condition."),
)
ZIPPED_LETTERS = Limit(
    "rows for a workbench's zip of letters", 2_000, "Narrow the cohort, or save them from Python."
)
SAMPLED_PAIR_ROWS = Limit("rows for sampled pairs on a workbench", 100, "Choose fewer rows.")
WORKBENCH_PAIRS = Limit("values of pairs on a workbench", 10_000_000, "Choose fewer rows.")
WORKBENCH_CANDIDATES = Limit("candidates on a workbench", 50)
VIEWERS = Limit("browsers on one workbench", 50, "Run its cell again.")
REVIEW_BYTES = Limit("bytes in a review", 64_000_000, "Review fewer rows.")
