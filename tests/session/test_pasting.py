import pytest

from rshap_widget.session.parsing.numbers import read_number
from rshap_widget.session.parsing.pasting import Known, read_block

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
        ("1.200 €\t$1,200", (None, None, [[1200, 1200]])),
        ("$1,200\t1.500", (None, None, [[1200, 1.5]])),
        ("1\u202f200,50\u00a0€\r\n", (None, None, [[1200.5]])),
        ("yes\n $ 1,200.00 \n $ -   \n", (None, ["yes"], [[1200], [0]])),
        ("go 1.200 € -300 €\nstay - € 5 €", (["go", "stay"], None, [[1200, -300], [0, 5]])),
        ('go,"$1,200",-3\nstay,0,0', (["go", "stay"], None, [[1200, -3], [0, 0]])),
        ('Table 1\n,y,n\n"go; then stay",5,-1', (["go; then stay"], ["y", "n"], [[5, -1]])),
        ("Table 1\n,y,n\ngo,5,-1", (["go"], ["y", "n"], [[5, -1]])),
        ("go, 5, -1", (["go"], None, [[5, -1]])),
        ("\t\t\n\t\ty\t\tn\n\tgo\t5%\t\t -   \t", (["go"], ["y", "n"], [[0.05, 0]])),
        ("\ty\tn\na\t\t\nb\t3\t0", (["a", "b"], ["y", "n"], [[None, None], [3, 0]])),
    ],
)
def test_other_shapes(text, expected):
    block = read_block(text, Known(rows=("plan 2",)))
    assert (block.actions, block.outcomes, block.values) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,200\t3", "1,200 is 1200.*1,200 is 1.2"),
        ("1.200\t3", "1.200 is 1200.*1.200 is 1.2"),
        ("$1.200\t3", "thousands or decimals"),
        ("1,200 €\t3", "thousands or decimals"),
        ("5 100", "one number"),
        ("Action\t1\t0\ngo\t5\t-1", "a header"),
        ("Maßnahme\t2024\t2025\ngo\t5\t-1", "a header"),
        ("months\tyes\tno\n12\t5\t6", "name the rows"),
        ("\tyes\t\ngo\t5\t6", "without a name"),
        ("\ty\tn\na\ttbd\t?\nb\t3\t0", "pasted row 'a'"),
        ("1,5\t2.5", "different decimal marks"),
        ("a\t1\t-2\nb\t3\t#N/A", "pasted row 'b'"),
        ("a\t1\nb\t2\nTotal\t3", "'Total' is no action"),
        ("just\twords", "No cell of the pasted text is a number"),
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
        ("1.200 €", 1200),
        ("$1,200", 1200),
        ("$-", 0),
        ("-   €", 0),
        ("(1,200.00)", -1200),
        (" $ (1,200.00)", -1200),
        ("CHF-1’200.50", -1200.5),
        ("Fr. 12.–", 12),
        ("1.200,- €", 1200),
        ("1.200,50-", -1200.5),
        ("₹ 12,34,567", 1234567),
        ("1,20E+03", 1200),
    ],
)
def test_a_typed_number(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize(
    "text", ["", "nan", "1e999", "1,2,3", "1..2", "1 2", "5²", "-", "5%", "--1"]
)
def test_what_is_no_number(text):
    with pytest.raises(ValueError, match="number"):
        read_number(text)
