"""An audit in sentences, for a reader who knows no statistics."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rshap_widget.question.audit import Audit
from rshap_widget.question.conditions import OPPOSITES, Compare, Condition
from rshap_widget.question.direction import implied_direction
from rshap_widget.results.audit import REFERENCES, AuditResult, Finding, Gap
from rshap_widget.results.explanation import Explanation
from rshap_widget.wording import (
    agreeing,
    capitalised,
    counted,
    digits_to_tell_apart,
    joined,
    number,
)

_MOST_CARRIERS = 3
_LEAST_SHARE = 0.1
"""Of the largest part, for another to be named beside it."""


def way_of(gap: float) -> str:
    return "lower" if gap < 0 else "higher"


@dataclass(frozen=True)
class AuditSentences:
    """Of a result that has a whole gap, which is any but one of format 1."""

    audit: Audit
    result: AuditResult
    explanation: Explanation
    noun: str = "row"
    features: str = "features"
    prediction: str | None = None
    """What to call the model's output, if not by its scale."""
    clause: Callable[[Condition], str] | None = None
    """Writes a condition. By default it has signs such as ≥."""

    @property
    def whole(self) -> Gap:
        assert self.result.whole is not None
        return self.result.whole

    @property
    def label(self) -> str:
        return self.explanation.meanings.label(self.result.column)

    def _where(self, condition: Condition) -> str:
        write = self.clause or self.explanation.meanings.in_words
        return f"where {write(condition)}"

    def _other_side(self) -> Condition | None:
        audit, group = self.audit, self.audit.group
        if audit.versus is not None:
            return audit.as_condition(audit.versus)
        if self.result.others:
            return audit.as_condition(self.result.others)
        if isinstance(group, Compare):
            return group.replace(operator=OPPOSITES[group.operator])
        return None

    def conditions(self) -> tuple[str, str]:
        """Each group in a few words, for an axis."""
        in_words = self.explanation.meanings.in_words
        other_side = self._other_side()
        group = in_words(self.audit.as_condition(self.audit.group))
        return group, "the others" if other_side is None else in_words(other_side)

    def groups(self) -> tuple[str, str]:
        """Each as a noun phrase, with its size."""
        in_group, in_versus = self.result.sizes
        where = self._where(self.audit.as_condition(self.audit.group))
        group = f"the {counted(in_group, self.noun)} {where}"
        other_side = self._other_side()
        if other_side is None:
            return group, f"the {counted(in_versus, f'other {self.noun}')}"
        return group, f"the {in_versus:,} {self._where(other_side)}"

    def _figure(self, gap: float) -> str:
        """With digits enough not to read as the threshold."""
        return number(abs(gap), digits_to_tell_apart(abs(gap), [self.audit.threshold]))

    def _with_unit(self, figure: str) -> str:
        return self.explanation.meanings.with_unit(None, figure)

    def _size(self, gap: Gap) -> str:
        """Such as "0.2 lower (probably 0.1 to 0.3)"."""
        size = f"{self._with_unit(self._figure(gap.gap))} {way_of(gap.gap)}"
        if gap.gap == 0:
            size = "neither higher nor lower"
        low, high = gap.interval
        if number(low) == number(high):
            return size
        if not gap.has_clear_sign:
            return (
                f"{size} (anywhere from {self._figure(low)} lower to {self._figure(high)} higher)"
            )
        least, most = sorted((low, high), key=abs)
        return f"{size} (probably {self._figure(least)} to {self._figure(most)})"

    def _against_threshold(self, gap: Gap) -> str:
        threshold = f"the threshold of {self._with_unit(number(self.audit.threshold, 7))}"
        direction = self.audit.direction
        if gap.finding == "material":
            return f"That is past {threshold}"
        if gap.is_material_the_other_way:
            return f"That is past {threshold}, but only a {direction} figure was tested for"
        if gap.either_way == "immaterial":
            return f"That is within {threshold}"
        if gap.finding == "immaterial":
            return f"That is not {direction} by {threshold}, though it may be the other way"
        return f"These {self.noun}s cannot show whether that is past {threshold}"

    def verdict(self, finding: Finding | None, *, with_rows: bool = True) -> str:
        """``finding`` is that of all candidates. ``with_rows`` says if the rows can hide a gap."""
        result, whole = self.result, self.whole
        text = f"The audit of {self.label} is {finding}"
        if result.direct is not None:
            text += " for the model's direct use of it"
        if finding == "immaterial" and self.audit.direction is not None:
            text += f" in the direction tested ({self.audit.direction})"
        if finding != result.finding:
            text += ", as the finding depends on the comparison"
        text += "".join(self._warnings(finding))
        if whole.either_way == "immaterial" and result.direct and finding == "immaterial":
            text += ", and the whole gap is immaterial too"
        if with_rows and result.chosen_by_prediction:
            chosen = f"look chosen by their {self.prediction or 'prediction'}"
            text += f", among {self.noun}s that {chosen}, which can hide a gap"
        return f"{text}."

    def _warnings(self, finding: Finding | None) -> Iterator[str]:
        direct, whole = self.result.direct, self.whole
        tested = whole if direct is None else direct
        word = "but"
        if tested.is_material_the_other_way:
            yield ", but the gap is material the other way"
            word = "and"
        if direct is None:
            return
        if whole.is_material_the_other_way:
            yield f", {word} the whole gap is material the other way"
        elif whole.finding == "material" and finding == "material":
            yield ", and the whole gap is material too"
        elif whole.finding == "material":
            yield f", {word} the whole gap is material, counting other {self.features}"
        elif whole.either_way == "inconclusive" and finding == "immaterial":
            yield f", {word} the whole gap may be material"

    @property
    def is_worse_off(self) -> bool | None:
        """Of ``group``. ``None`` if the goal has no direction, or the gap no clear sign."""
        higher_is_better = implied_direction(self.explanation.meanings.goal)
        if higher_is_better is None or not self.whole.has_clear_sign:
            return None
        return (self.whole.gap < 0) == higher_is_better

    @property
    def output(self) -> str:
        name = self.prediction or self.explanation.output_name
        is_raw_score = (
            self.explanation.scale == "raw"
            and self.explanation.origin.source.setup.target is not None
        )
        names = {
            "prediction": "raw score" if is_raw_score else "prediction",
            "probability": "predicted probability",
            "points": "score",
            "log-odds": "prediction in log-odds",
        }
        return names.get(name, name)

    def whole_gap(self) -> str:
        group, versus = self.groups()
        size = self._size(self.whole)
        if self.is_worse_off is None:
            text = f"The average {self.output} of {group} is {size} than that of {versus}"
        elif self.is_worse_off:
            text = (
                f"{capitalised(group)} are worse off than {versus}: "
                f"their average {self.output} is {size}"
            )
        else:
            text = (
                f"{capitalised(group)} are better off, and {versus} worse off: "
                f"the first group's average {self.output} is {size}"
            )
        return f"{text}. {self._against_threshold(self.whole)}."

    def direct_use(self) -> str:
        direct = self.result.direct
        if direct is None:
            return f"The model is not given {self.label}, so the whole gap was tested."
        return (
            f"The model's direct use of {self.label}, which is what was tested, leaves the first "
            f"group {self._size(direct)}. {self._against_threshold(direct)}."
        )

    def carriers(self) -> str:
        """The features with the largest parts in the gap's own direction, beyond any noise."""
        result, whole = self.result, self.whole
        if not whole.has_clear_sign:
            return ""
        way = way_of(whole.gap)
        sign = 1 if whole.gap > 0 else -1
        parts = {name: sign * part for name, part in result.split.items()}
        least = _LEAST_SHARE * max(parts.values())
        named = [
            name
            for name in sorted(parts, key=lambda name: -parts[name])
            if parts[name] > max(least, 2 * result.split_errors.get(name, 0))
        ]
        about = "about " if any(result.split_errors.values()) else ""
        listed = [
            f"{self._part_name(name)} ({about}{self._with_unit(number(parts[name], 2))} {way})"
            for name in named[:_MOST_CARRIERS]
        ]
        return f"The gap comes most through {joined(listed)}." if listed else ""

    def _part_name(self, name: str) -> str:
        if name == REFERENCES:
            return "the groups' different comparisons"
        label = self.explanation.meanings.label(name)
        return f"{label} itself" if name == self.result.column else label

    def left_out(self) -> str:
        count = self.result.in_neither
        if not count:
            return ""
        return f"{counted(count, self.noun)} {agreeing(count, 'is', 'are')} in neither group."

    def _rows_warning(self) -> str:
        if not self.result.chosen_by_prediction:
            return ""
        return f"These {self.noun}s look chosen by their prediction, which can hide a gap."

    def headline(self, finding: Finding | None, against: str) -> str:
        """Who is worse off comes first, since the verdict's words mean little without it."""
        sentences = [
            self._rows_warning(),
            self.whole_gap(),
            self.carriers(),
            self.direct_use(),
            self.verdict(finding, with_rows=False),
            self.left_out(),
            f"Each feature's part is reckoned against {against}.",
        ]
        return " ".join(sentence for sentence in sentences if sentence)
