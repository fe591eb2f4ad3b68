"""What plans are asked for."""

from typing import Self

from rshap_widget.question.frozen import UserInput
from rshap_widget.question.question import Question


class Planning(UserInput):
    @classmethod
    def of(cls, question: Question) -> Self:
        return cls()
