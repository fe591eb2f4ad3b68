"""A letter's text as a page to print. All of it is escaped, whoever wrote it.

A blank line parts paragraphs. A line that is underlined with ``===`` or ``---`` is a heading, and
an indented one that starts with ``-`` or ``1.`` is an item of a list.
"""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby

_HEADING = re.compile(r"^(?P<text>.*\S.*)\n(?P<rule>={3,}|-{3,}) *$", re.MULTILINE)
_ITEM = re.compile(r" +(?:[-*•]|(?P<number>[0-9]{1,3})\.) +(?P<text>.*)")
_STYLE = """\
@page { margin: 25mm }
body { font: 11pt/1.5 Georgia, "Times New Roman", serif; color: #000; background: #fff; margin: 0 }
@media screen { body { max-width: 160mm; margin: 0 auto; padding: 6mm 8mm } }
h1 { font-size: 16pt; margin: 1.2em 0 0.8em }
h2 { font-size: 12pt; margin: 1.6em 0 0.4em; break-after: avoid }
body > :first-child { margin-top: 0 }
p, ol, ul { margin: 0 0 0.8em }
p, li { white-space: pre-wrap; break-inside: avoid }
h1, h2, p, li { overflow-wrap: anywhere }"""


def _kind(line: str) -> str:
    item = _ITEM.fullmatch(line)
    if item is None:
        return "p"
    return "ol" if item["number"] else "ul"


def _item(line: str) -> str:
    item = _ITEM.fullmatch(line)
    assert item is not None
    number = f' value="{item["number"]}"' if item["number"] else ""
    return f"<li{number}>{escape(item['text'])}</li>"


def _paragraphs(text: str) -> Iterator[str]:
    for paragraph in text.split("\n\n"):
        lines = [line for line in paragraph.split("\n") if line.strip()]
        for kind, alike in groupby(lines, _kind):
            if kind == "p":
                yield f"<p>{'<br>'.join(map(escape, alike))}</p>"
            else:
                yield f"<{kind}>{''.join(map(_item, alike))}</{kind}>"


def elements(text: str) -> list[str]:
    r"""The page's body.

    >>> elements("Why\n---\n  1. Debt > income")
    ['<h2>Why</h2>', '<ol><li value="1">Debt &gt; income</li></ol>']
    """
    found: list[str] = []
    start = 0
    for heading in _HEADING.finditer(text):
        found += _paragraphs(text[start : heading.start()])
        tag = "h1" if heading["rule"].startswith("=") else "h2"
        found.append(f"<{tag}>{escape(heading['text'])}</{tag}>")
        start = heading.end()
    return [*found, *_paragraphs(text[start:])]


def page(text: str, language: str) -> str:
    heading = _HEADING.search(text)
    title = heading["text"] if heading else text.partition("\n")[0]
    lines = [
        "<!doctype html>",
        f'<html lang="{escape(language)}">',
        '<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>{escape(title)}</title>",
        f"<style>\n{_STYLE}\n</style>",
        '</head>\n<body dir="auto">',
        *elements(text),
        "</body>\n</html>\n",
    ]
    return "\n".join(lines)
