import pytest

from rshap_widget.session.parsing.numbers import read_number
from rshap_widget.session.parsing.pasting import read_block

LABELLED = (["sue", "do not sue"], ["biased", "not biased"], [[5, -1.5], [0, 1200]])


@pytest.mark.parametrize(
    "text",
    [
        "\tbiased\tnot biased\nsue\t5\t-1.5\ndo not sue\t0\t1200",
        "\ufeffaction\tbiased\tnot biased\r\nsue\t5\t−1,5\r\ndo not sue\t0\t1.200\r\n\t\t\r\n",
        "biased\tnot biased\nsue\t+5\t–1.5\ndo not sue\t0\t1,200\n\n",
        'Table 1\t\t\n\tbiased\t"not\nbiased"\t\nsue\t€5\t(1.5)\t\ndo not sue\t0\t1\u00a0200\t',
        ";biased;not biased\nsue;5;-1,5\ndo not sue;0;1200",
        "action,biased,not biased\nsue,5,-1.5\ndo not sue,0,1200",
        "biased    not biased\nsue 5 – 1.5\ndo not sue 0 1200\n",
    ],
)
def test_a_block_lands_right(text):
    block = read_block(text)
    assert (block.actions, block.outcomes, block.values) == LABELLED


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1\t2\n3\t4", (None, None, [[1, 2], [3, 4]])),
        ("1,5\n2,5", (None, None, [[1.5], [2.5]])),
        ("5 –1", (None, None, [[5, -1]])),
        ("plan 2 1 0\nwait 0 0", (["plan 2", "wait"], None, [[1, 0], [0, 0]])),
        ("\t0\t1\na\t5\t6", (["a"], ["0", "1"], [[5, 6]])),
        ("\tyes\tno\n12\t5\t6\n24\t7\t8", (["12", "24"], ["yes", "no"], [[5, 6], [7, 8]])),
        ("months\tyes\tno\n12\t5\t6", (None, ["months", "yes", "no"], [[12, 5, 6]])),
    ],
)
def test_other_shapes(text, expected):
    block = read_block(text)
    assert (block.actions, block.outcomes, block.values) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,200\t3", "could be 1200 or 1.200"),
        ("1,5\t2.5", "different decimal marks"),
        ("a\t1\t2\nb\t\t4", "gap in the pasted row 'b'"),
        ("a\t1\t\nb\t3\t4", "pasted row 'a'"),
        ("a\t1\tn/a\nb\t3\t4", "pasted row 'a'"),
        ("a\t1\t2\nb\t5%\t4", "not as 25%"),
        ("a\t1\nb\t2\nTotal\t3", "'Total' is no action"),
        ("just\twords", "no row that ends in a number"),
        ("goal reached not reached\na 1 2", "does not split"),
    ],
)
def test_what_is_ambiguous_is_said(text, message):
    with pytest.raises(ValueError, match=message):
        read_block(text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1.234", 1.234),
        ("0,125", 0.125),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1e-3", 0.001),
        ("－２", -2),
        (".5", 0.5),
    ],
)
def test_a_typed_number(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize("text", ["", "nan", "1e999", "1,2,3", "1..2", "1 2"])
def test_what_is_no_number(text):
    with pytest.raises(ValueError, match="number"):
        read_number(text)
