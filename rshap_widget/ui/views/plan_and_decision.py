"""What the status line says where the Plan tab and the decision ask different things."""

from rshap_widget.errors import quoted
from rshap_widget.session.plan_mismatch import Mismatch
from rshap_widget.wording import joined


def difference_in_words(mismatch: Mismatch) -> str:
    parts = []
    if mismatch.goal is not None:
        parts.append("has another goal")
    if mismatch.limited:
        parts.append(f"has other limits or costs for {quoted(mismatch.limited)}")
    if mismatch.ruled_out:
        parts.append(f"does not allow {quoted(mismatch.ruled_out)}")
    return f"The Plan tab {joined(parts)}."


def update_in_words(mismatch: Mismatch, actions: tuple[str, ...]) -> str:
    """What bringing the decision up to date does. Blank where that would leave no action."""
    if set(mismatch.ruled_out) >= set(actions):
        return ""
    if not mismatch.ruled_out:
        return "Update the decision to match"
    those = "that action" if len(mismatch.ruled_out) == 1 else "those actions"
    return f"Update the decision, and drop {those}"
