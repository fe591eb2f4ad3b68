"""Users' own wording, and text that must stay text in a page, a file's name and a spreadsheet."""

import csv
import re
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest

import rshap_widget as rs
from rshap_widget import prediction

MARKUP = "<script>alert(1)</script> {{ 7 * 7 }} & “é”"
DATA = pd.DataFrame({"income": [1000.5, 2000.25, 3000.75, 4000.0], "job": [MARKUP, *"bbb"]})
CONTEXT = {"name": ["Ruth <b>", None, "C", "D"], "zip": [10115.0, None, 1, 2]}


def explainer(data=DATA, **options):
    model = lambda x: x["income"] + 200 * (x["job"] == "b")
    features = {"income": rs.Feature("Income", unit="EUR"), "job": rs.Feature(reason="=1+1")}
    return rs.Explainer(model, data, goal=prediction >= 3000, features=features, **options)


def letter(template, row=0, changes="income"):
    rows = DATA[row : row + 1]
    return explainer(context=CONTEXT).notices(rows, changes, template=template)[0]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html.partition("</head>")[2])

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += f" {data}"


def test_the_page_has_the_words_of_the_text_and_no_markup_of_the_users():
    notice = letter(
        '{% extends "letter" %}{% block greeting %}Dear {{ context.name }}{% endblock %}'
    )
    page = Page(notice.html)
    assert page.tags == {"body", "h1", "h2", "p", "ol", "ul", "li"}
    assert MARKUP in notice.text
    assert "Dear Ruth <b>" in notice.text
    without_layout = re.sub(r"^(=+|-+|  -|  \d\.)", "", notice.text, flags=re.M)
    assert page.text.split() == without_layout.split()
    assert "<script>" not in notice._repr_html_()


def test_a_block_is_replaced_or_added_to():
    notice = letter(
        '{% extends "letter" %}\n{% block changes %}{% endblock %}\n'
        "{% block decision %}{{ super() }}File {{ label }}, {{ context.zip }}{% endblock %}\n"
    )
    assert "Outcome: unsuccessful\n" in notice.text
    assert "File 0, 10115\n" in notice.text
    assert "would change" not in notice.text


def test_a_template_gets_structured_data():
    notice = letter(
        "{% set move = plan.moves[0] %}{{ move.feature }} {{ move.direction }} {{ move.unit }} "
        "{{ move.before.raw }} {{ move.before | written(decimal=',', places=2) }} "
        "{{ move.ends[0].raw == move.after.raw }} {{ move.ends[1] }} "
        "{{ values.income + 1 }} {{ worded.income }}"
    )
    assert notice.text == "income up EUR 1000.5 1.000,50 EUR True 4,000 EUR 1001.5 1,000.5 EUR\n"


def test_the_manuals_german_letter_is_all_german():
    manual = (Path(__file__).parents[2] / "docs/notices.md").read_text("utf-8")
    [block] = [
        each for each in re.findall(r"```python\n(.*?)```", manual, re.S) if "Antrag" in each
    ]
    exec(block, scope := {"rs": rs})
    notice = scope["brief"]
    assert '<html lang="de">' in notice.html
    assert "  - Laufzeit von 24 auf 19 Monate senken" in notice.text
    assert re.search(r"Kreditbetrag: 3\.181,00 DM", notice.text)
    assert not re.search(r"\b(the|your|of|instead|months|declined)\b", notice.text, re.I)


def test_a_template_may_be_a_file(tmp_path):
    path = tmp_path / "brief.txt"
    path.write_text("Grüße, {{ label }}", "utf-8-sig")
    assert letter(path).text == letter(str(path)).text == "Grüße, 0\n"


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("Hello\n{{ nmae }}", "Line 2 .* 'nmae' is undefined"),
        ("a\nb\n{% if %}", "Line 3 "),
        ("a\n{{ 1 | nothing }}", "Line 2 .*nothing"),
        ("a\n{{ context.nmae }}", "Line 2 .*Did you mean 'name'"),
        ("Dear {{ context.name }}", "Line 1 .* row 1: .*missing value"),
        ("{{ reasons[0].__class__ }}", "Line 1 .*unsafe"),
        ("{{ plan.moves[0]._own }}", "unsafe"),
        ("{{ values._own }}", "unsafe"),
        ("{% set a = [] %}{{ a.append(1) }}", "unsafe"),
        ("{{ nmae | written }}", "'nmae' is undefined"),
        ("{% include 'other.txt' %}", "only template"),
        ('{% extends "letter" %}\n{% block foter %}x{% endblock %}', "Line 2 .*'footer'"),
        ('{% extends "letter" %}\nYour rights', "Line 2 .*outside any block"),
        ('{% extends "letter" %}\n{% if label %}Rights{% endif %}', "Line 2 .*outside any block"),
        ('{% extends "letter" %}{% block footer %}\n\n{{ 1 / 0 }}{% endblock %}', "Line 3 "),
        ("no_such_letter.jinja", "cannot be read"),
        ("", "writes nothing"),
        (3, "text or a path"),
    ],
)
def test_a_faulty_template_is_refused_by_its_line(template, message):
    with pytest.raises(rs.InputError, match=message):
        letter(template, row=1)


def batch(labels):
    rows = DATA.iloc[[0] * (len(labels) - 1) + [3]].set_axis(pd.Index(labels, tupleize_cols=False))
    return explainer().notices(rows, template="To {{ label }}: {{ reasons | join(', ') }}")


def read_record(folder, delimiter=","):
    with (folder / "record.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def test_any_label_gets_a_file_of_its_own_inside_the_folder(tmp_path):
    labels = ["../up", "a/b", "a_b", "a\\b", "CON", "nul.txt", "Ann", "ann", "ann", "", ".", ".."]
    labels += ["é" * 300, "é" * 300 + "x", "e\u0301", "é", "record", ("x", 1), 7, "7", None, "met"]
    notices = batch(labels)
    folder = notices.save(tmp_path / "new" / "letters")
    assert list((tmp_path / "new").iterdir()) == [folder]
    names = [path.name for path in folder.iterdir()]
    assert len({name.casefold() for name in names}) == 2 * (len(labels) - 1) + 1
    assert all(re.fullmatch(r"letter-[\w~-]{0,90}\.(txt|html)|record\.csv", each) for each in names)
    _, *lines, met = read_record(folder)
    for notice, line in zip(notices, lines, strict=False):
        assert (folder / f"{line[1]}.txt").read_text("utf-8") == notice.text
        assert (folder / f"{line[1]}.html").read_text("utf-8") == notice.html
    assert met[:3] == ["met", "", "successful"]


def test_no_text_in_the_record_is_a_formula_and_numbers_stay_numbers(tmp_path):
    batch(["=1+1", "+1", "-1+1", "@A1", " =1", "\t=1", "a;=1", "é"]).save(tmp_path)
    assert (tmp_path / "record.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    header, *lines = read_record(tmp_path)
    assert [lines[0][0], lines[-1][0]] == ["'=1+1", "é"]
    assert lines[0][header.index("reason_text_2")] == f"'=1+1: {MARKUP}"
    assert float(lines[0][header.index("value_2")]) == pytest.approx(-200)
    for delimiter in ",;":
        cells = [cell.strip() for line in read_record(tmp_path, delimiter) for cell in line]
        risky = [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
        assert all(re.fullmatch(r"-[\d.]+", cell) for cell in risky)


def test_nothing_is_written_if_anything_would_be_overwritten(tmp_path):
    (tmp_path / "LETTER-B.html").write_text("mine")
    with pytest.raises(FileExistsError, match="LETTER-B"):
        batch(["a", "b", "met"]).save(tmp_path)
    with pytest.raises(rs.InputError, match="is a file"):
        batch(["a", "met"]).save(tmp_path / "LETTER-B.html")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("folder", [".", "new"])
def test_a_full_disk_leaves_no_part_of_a_batch(tmp_path, monkeypatch, folder):
    notices, opened = batch(["a", "b", "met"]), Path.open

    def open_until_full(path, *arguments):
        if path.name == "record.csv":
            raise OSError("No space left on device")
        return opened(path, *arguments)

    monkeypatch.setattr(Path, "open", open_until_full)
    with pytest.raises(OSError, match="No space"):
        notices.save(tmp_path / folder)
    assert list(tmp_path.iterdir()) == []
