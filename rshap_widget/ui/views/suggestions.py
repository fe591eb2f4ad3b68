"""The rules that a search suggests."""

from rshap_widget.question.frozen import Frozen
from rshap_widget.question.question import CLASSICAL
from rshap_widget.results.ranking import Ranking
from rshap_widget.wording import number


class Suggestion(Frozen):
    name: str
    count: int
    action: str
    reward: str
    adoptable: bool


class Suggestions(Frozen):
    found: list[Suggestion]
    note: str


def suggestions_view(ranking: Ranking) -> Suggestions:
    found = [
        Suggestion(
            name=entry.name,
            count=entry.n_reference,
            action=entry.action or "",
            reward=number(entry.reward),
            adoptable=entry.name != CLASSICAL,
        )
        for entry in ranking
    ]
    search = ranking.inquiry.search
    tried = search.rules_tried if search else 0
    return Suggestions(
        found=found,
        note=f"{tried:,} rules were tried on half of the rows. Rewards are from the other half.",
    )
