"""How a result shows itself in a notebook. Users' text is escaped, and kept from MathJax."""

from collections.abc import Iterable
from html import escape

import pandas as pd

from rshap_widget.wording import number


def as_html(headline: str, table: pd.DataFrame, notes: Iterable[str]) -> str:
    body = table.to_html(float_format=number, na_rep="", max_rows=40, max_cols=24, border=0)
    remarks = "".join(f"<li>{escape(note)}</li>" for note in notes)
    return (
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p>{escape(headline)}</p>{body}{f'<ul>{remarks}</ul>' if remarks else ''}</div>"
    )


def as_text(headline: str, table: pd.DataFrame, notes: Iterable[str]) -> str:
    body = table.to_string(float_format=number, na_rep="", max_rows=40, max_cols=12)
    return "\n".join([headline, "", body, *(f"- {note}" for note in notes)])
