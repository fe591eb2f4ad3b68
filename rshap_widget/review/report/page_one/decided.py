"""What was decided, and against which cut-off."""

from rshap_widget.question.conditions import Compare, conjuncts
from rshap_widget.question.points import Points
from rshap_widget.review.report.facts import Facts
from rshap_widget.review.report.page_one import words
from rshap_widget.review.report.page_one.layout import Need, Passage, Section
from rshap_widget.review.report.scores import holds_at, is_on_score_alone
from rshap_widget.wording import (
    capitalised,
    digits_beside,
    joined,
    number,
    rounded,
    with_unit,
)


def distance(score: float, cut_off: float, *, in_points: bool) -> str:
    """The difference of the two as they are printed, so that a reader's own sum agrees."""
    printed = rounded(score, digits_beside(score, [cut_off], in_points=in_points))
    return with_unit(number(abs(printed - cut_off), 4), "points" if in_points else None)


def _scores(facts: Facts) -> str:
    who, noun = words.subject(facts), words.measure(facts)
    scores = facts.explanation.predictions if facts.scores is None else facts.scores
    cut_offs = facts.explanation.standing.cut_offs if facts.scores is None else facts.cut_offs
    everyone = slice(None)
    middle = facts.explanation.mean_over(everyone, scores)
    low, mean, high = (
        facts.written(float(each), cut_offs) for each in (scores.min(), middle, scores.max())
    )
    if facts.count == 1:
        return f"The model gave {who} a {noun} of {mean}."
    if low == high:
        return f"The model gave each of the {who} a {noun} of {mean}."
    average = "a weighted average" if facts.explanation.is_weighted(everyone) else "an average"
    return f"The model gave the {who} {noun}s from {low} to {high}, with {average} of {mean}."


def verdict(facts: Facts) -> str:
    meets, who = facts.meets_goal, words.subject(facts)
    if meets is None:
        return _scores(facts)
    met, missed = int(meets.sum()), int((~meets).sum())
    if facts.outcomes is None:
        if facts.count == 1:
            return f"{capitalised(who)} {'meets' if met else 'misses'} the goal."
        if met and missed:
            return f"The goal is met in {met:,} of the {who}, and missed in {missed:,}."
        return f"All {who} {'meet' if met else 'miss'} the goal."
    good, bad = facts.outcomes
    if met and missed:
        return f"The outcome is “{good}” for {met:,} of the {who}, and “{bad}” for {missed:,}."
    whom = who if facts.count == 1 else f"all {who}"
    return f"The outcome for {whom} is “{good if met else bad}”."


def _rule(facts: Facts) -> str:
    goal = facts.goal_in_numbers
    if goal is None:
        return "This review sets no goal or cut-off, so it records no decision."
    condition = words.clause(goal, facts.case.meanings)
    if facts.outcomes is None:
        rule = f"The goal is met if {condition}."
    else:
        reached, _ = facts.outcomes
        rule = f"The outcome is “{reached}” if {condition}."
    if facts.meets_goal is None:
        return f"{rule} This review does not record whether that is so."
    return rule


def _margin(facts: Facts) -> str:
    goal = facts.goal_in_numbers
    if goal is None or facts.count > 1 or facts.scores is None or facts.meets_goal is None:
        return ""
    score = facts.scores.item()
    if not is_on_score_alone(goal):
        on_score = [part for part in conjuncts(goal) if is_on_score_alone(part)]
        score_passes = {holds_at(part, score) for part in on_score} == {True}
        if score_passes and not facts.meets_goal.all():
            return "The score is good enough, so this case fails on the rest of that rule."
        return ""
    if not isinstance(goal, Compare) or len(facts.cut_offs) != 1:
        return ""
    [cut_off] = facts.cut_offs
    if abs(score - cut_off) <= 1e-12 * abs(cut_off):
        return "This case is right on that cut-off."
    side = "above" if score > cut_off else "below"
    margin = distance(score, cut_off, in_points=facts.case.meanings.in_points)
    return f"This case is {margin} {side} that cut-off."


def _scale(facts: Facts) -> str:
    setup = facts.case.setup
    if facts.scores is None:
        if facts.goal is None:
            return ""
        text = "The raw output is a step on the way to the score, and its scale may differ."
        cut_offs = [number(each, 4) for each in facts.explanation.standing.cut_offs]
        if cut_offs:
            text += f" On that scale, the rule turns at {joined(cut_offs)}."
        return text
    if isinstance(setup.scale, Points):
        needs_label = setup.target is not None and facts.outcomes is None
        result = f" of the result labelled “{setup.target}”" if needs_label else ""
        return f"The score counts the odds{result}: {setup.scale.in_words()}."
    if setup.scale == "raw" or setup.target is None or facts.outcomes is not None:
        return ""
    return (
        "The score runs from 0 to 1. It is the model’s estimate of how likely the result "
        f"labelled “{setup.target}” in the data is."
    )


def what_was_decided(facts: Facts) -> Section:
    sentences = [_rule(facts), _margin(facts)]
    if facts.meets_goal is not None:
        sentences.insert(0, _scores(facts))
    passages = [
        Passage(verdict(facts), Need.FOREMOST, "verdict"),
        Passage(" ".join(sentences).strip(), Need.FOREMOST),
    ]
    if scale := _scale(facts):
        passages.append(Passage(scale, Need.USEFUL))
    if facts.case.cohort is not None and (members := words.membership(facts.case.cohort, facts)):
        passages.append(Passage(f"The review covers cases{members}.", Need.USEFUL))
    heading = "What the model gave" if facts.meets_goal is None else "What was decided"
    return Section(heading, passages)
