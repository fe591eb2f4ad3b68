"""What a format-1 file's ``method`` says. It kept only the text, which is read here alone."""

import re
from dataclasses import dataclass

_EXACT_ROUTE = (
    r"exact \((trees|linear terms|RBF products|enumeration|the reference equals the row"
    r"|((linear|RBF|trees), )?every coalition)\)"
)
_ALL_EXACT = re.compile(rf"{_EXACT_ROUTE}(; {_EXACT_ROUTE})*(; no fast route, as .*)?")


@dataclass(frozen=True)
class Format1Method:
    is_exact: bool
    """Whether it names only exact routes that format 1 had."""
    sampled_permutations: bool

    @classmethod
    def parse(cls, text: str) -> "Format1Method":
        return cls(
            is_exact=_ALL_EXACT.fullmatch(text) is not None,
            sampled_permutations="sampled (walks)" in text,
        )
