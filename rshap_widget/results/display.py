"""How a result shows itself in a notebook. Users' text is escaped, and kept from MathJax."""

from html import escape

import pandas as pd

from rshap_widget.public import PublicNames
from rshap_widget.wording import number

Parts = tuple[str, pd.DataFrame, list[str]]
"""A headline, a table, and notes."""


def without_mathjax(html: str) -> str:
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


class Displayed(PublicNames):
    """A base for results, which have the same parts as text and as HTML."""

    def _parts(self) -> Parts:
        raise NotImplementedError

    def __repr__(self) -> str:
        headline, table, notes = self._parts()
        body = table.to_string(float_format=number, na_rep="", max_rows=40, max_cols=12)
        return "\n".join([headline, "", body, *(f"- {note}" for note in notes)])

    def _repr_html_(self) -> str:
        headline, table, notes = self._parts()
        html = f"<p>{escape(headline)}</p>"
        html += table.to_html(float_format=number, na_rep="", max_rows=40, max_cols=24, border=0)
        if notes:
            items = "".join(f"<li>{escape(note)}</li>" for note in notes)
            html += f"<ul>{items}</ul>"
        return without_mathjax(html)
