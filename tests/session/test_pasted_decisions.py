"""Where a paste lands, and what it does to the rest of a decision."""

import random

import numpy as np
import pandas as pd
import pytest
from clipboards import FORMATS, clipboard
from seats import shown

import rshap_widget as rs
from rshap_widget.question.utilities import Utilities
from rshap_widget.session import commands as do
from rshap_widget.session.edits.pasted_utilities import Stakes, with_paste
from rshap_widget.session.parsing.ambiguity import Ambiguous

DATA = pd.DataFrame({"sex": [0, 1] * 50, "age": range(100)})
EXPLAINER = rs.Explainer(
    lambda x: x["age"] + 3 * x["sex"],
    DATA,
    features={"sex": rs.Feature("Sex", values={0: "female", 1: "male"})},
)
CANDIDATES = {"old": rs.col("age") >= 50, "young": rs.col("age") < 50}
STAKES = pd.DataFrame({"biased": [5, 0], "fair": [-1, 0]}, index=["sue", "wait"])
AUDIT = rs.Audit("sex", 1, materiality=2)
ODDS = rs.Stated({"old": [0.9, 0.1]})


class Bench:
    def __init__(self, credence):
        self.workbench = rs.Workbench(
            EXPLAINER, DATA[:40], CANDIDATES, rs.Decision(STAKES, credence)
        )

    def edit(self, verb, **fields):
        command = {"do": "edit_decision", "edit": {"do": verb, **fields}}
        return self.workbench.perform(command)["notice"]

    def paste(self, text, *chosen, action="sue", outcome="biased"):
        return self.edit(
            "paste_utilities", action=action, outcome=outcome, text=text, chosen=chosen
        )

    def paste_odds(self, text, *chosen, action=None):
        where = {"candidate": "old", "action": action, "outcome": "biased"}
        return self.edit("paste_probabilities", **where, text=text, chosen=chosen)

    @property
    def decision(self):
        return self.workbench.ranking.inquiry.decision

    @property
    def table(self):
        utility = self.decision.utility
        return [list(utility.columns), *([name, *row] for name, row in utility.iterrows())]

    @property
    def odds(self):
        stated = self.decision.credence.probabilities
        return {name: np.round(each.rows, 6).tolist() for name, each in stated.items()}


@pytest.fixture
def bench():
    opened = []

    def open_with(credence):
        opened.append(Bench(credence))
        return opened[-1]

    yield open_with
    for each in opened:
        each.workbench.close()


def readings(paste, *arguments):
    with pytest.raises(Ambiguous) as asked:
        paste(*arguments)
    assert all(reading.label in str(asked.value) for reading in asked.value.readings)
    return {reading.label: reading.gives for reading in asked.value.readings}


def every_result(table, text, chosen=()):
    edit = do.PasteUtilities(
        do="paste_utilities",
        action=table.actions[0],
        outcome=table.outcomes[0],
        text=text,
        chosen=chosen,
    )
    try:
        return [with_paste(table, edit, Stakes()).table]
    except Ambiguous as asked:
        readings = asked.readings
    return [each for reading in readings for each in every_result(table, text, reading.chosen)]


@pytest.mark.parametrize("name", FORMATS)
def test_any_table_pastes_back_as_itself_or_asks(name):
    """Were it to land as other numbers without asking, those would be its only result."""
    style, draw = FORMATS[name], random.Random(name)
    for _ in range(40):
        actions = ["save more", "plan 2", "wait, and see"][: draw.randint(1, 3)]
        outcomes = ["yes", "not yet", "no"][: draw.randint(1, 3)]
        decimals = draw.choice([0, 0, 1, 2, 2, 3])
        largest = 10 ** draw.randint(1, 8)
        units = [
            [draw.choice([0, 1, 1, -1]) * draw.randrange(largest) for _ in outcomes]
            for _ in actions
        ]
        values = [
            [float(f"{unit}e-{decimals + 2 * (style.scale > 1)}") for unit in row] for row in units
        ]
        rows = [[style.write(value, decimals) for value in row] for row in values]
        has_names, has_header = draw.random() < 0.6, draw.random() < 0.6
        if has_names:
            rows = [[action, *row] for action, row in zip(actions, rows, strict=True)]
        if has_header:
            corner = [draw.choice(["", "Action"])] if has_names else []
            rows.insert(0, [*corner, *outcomes])
        text = clipboard(
            rows, draw.choice(["\n", "\r\n"]), draw.choice(["", "\t"]), draw.random() < 0.2
        )
        before = Utilities.read(pd.DataFrame(7.0, index=actions, columns=outcomes))
        assert before.replace(values=values) in every_result(before, text), repr(text)


def test_the_outcome_that_counts_is_kept_by_name(bench):
    audit = bench(AUDIT)
    audit.paste("Action\tFair\tbiased\nsue\t-2\t6\nwait\t0\t0")
    assert audit.table == [["biased", "fair"], ["sue", 6, -2], ["wait", 0, 0]]
    assert audit.workbench.ranking.best.action == "sue"
    audit.paste("Action\tclean\tbiased\nsue\t-3\t7")
    assert audit.table == [["biased", "clean"], ["sue", 7, -3], ["wait", 0, 0]]
    audit.edit("mark_outcome", outcome="clean")
    assert audit.table == [["clean", "biased"], ["sue", -3, 7], ["wait", 0, 0]]
    assert audit.workbench.ranking.best.action == "wait"


def test_new_outcomes_ask_which_is_which(bench):
    audit = bench(AUDIT)
    text = "Action\tgood\tbad\nsue\t-2\t6\nwait\t0\t0"
    offered = readings(audit.paste, text)
    assert audit.decision.utility.equals(STAKES.astype(float))
    label = "'bad' means that the gap is material"
    assert offered[label] == (("", "bad", "good"), ("sue", "6", "-2"), ("wait", "0", "0"))
    audit.paste(text, label)
    assert audit.table == [["bad", "good"], ["sue", 6, -2], ["wait", 0, 0]]


def test_new_actions_drop_none_unasked(bench):
    audit = bench(AUDIT)
    audit.paste("settle\t2\t-1")
    assert audit.table[1:] == [["sue", 5, -1], ["wait", 0, 0], ["settle", 2, -1]]
    text = "sue\t4\t-1\nappeal\t1\t-2"
    add, replace = readings(audit.paste, text)
    audit.paste(text, add)
    assert list(audit.decision.utility.index) == ["sue", "wait", "settle", "appeal"]
    audit.workbench.undo()
    audit.paste(text, replace)
    assert audit.table[1:] == [["sue", 4, -1], ["appeal", 1, -2]]


def test_gaps_and_blocks_on_their_side(bench):
    audit = bench(AUDIT)
    offered = readings(audit.paste, "\tbiased\tfair\nsue\t\t\nwait\t1\t2")
    assert offered["Blank cells are 0"][1:] == (("sue", "0", "0"), ("wait", "1", "2"))
    audit.paste("sue\t\t4", "Blank cells stay as they are in the table")
    assert audit.table[1] == ["sue", 5, 4]
    audit.paste("biased\tfair\n\t\n8\t9", "Blank cells stay as they are in the table")
    assert audit.table[1:] == [["sue", 5, 4], ["wait", 8, 9]]
    assert "The first line is a header" in readings(audit.paste, "Case\t+10%\t-10%\nsue\t1\t2")
    audit.paste("\twait\tsue\nfair\t1\t2\nbiased\t3\t4")
    assert audit.table[1:] == [["sue", 4, 2], ["wait", 3, 1]]


def test_new_headers_keep_the_stated_probabilities(bench):
    stated = bench(ODDS)
    text = "\tlose\twin\nsue\t-2\t6\nwait\t0\t0"
    assert len(readings(stated.paste, text)) == 3
    stated.paste(text, "'biased' becomes 'win', 'fair' becomes 'lose'")
    assert stated.table[:2] == [["win", "lose"], ["sue", 6, -2]]
    assert stated.odds == {"old": [[0.9, 0.1]]}


@pytest.mark.parametrize(
    ("text", "chosen", "expected"),
    [
        ("70%\t30%\r\n", [], {"old": [[0.7, 0.3]]}),
        ("0,25", [], {"old": [[0.25, 0.75]]}),
        ("fair\tbiased\n0,3\t0,7", [], {"old": [[0.7, 0.3]]}),
        ("\tprobability\nfair\t30 %\nbiased\t70 %", [], {"old": [[0.7, 0.3]]}),
        ("70\t30", ["They are percentages"], {"old": [[0.7, 0.3]]}),
        ("67%\t34%", [], {"old": [[0.663366, 0.336634]]}),
        ("0.7\n0.3", ["Each line is an outcome"], {"old": [[0.7, 0.3]]}),
        ("0.7\n0.2", ["Each line is a candidate"], {"old": [[0.7, 0.3]], "young": [[0.2, 0.8]]}),
        ("1\t0\n.5\t.5", ["Each line is an action"], {"old": [[1, 0], [0.5, 0.5]]}),
        ("wait\t.5\t.5\nsue\t1\t0", [], {"old": [[1, 0], [0.5, 0.5]]}),
        ("\tfair\tbiased\nold\t\t\nYoung\t.2\t.8", [], {"young": [[0.8, 0.2]]}),
        (
            "\tyoung\told\nbiased\t.2\t.4\nfair\t.8\t.6",
            [],
            {"old": [[0.4, 0.6]], "young": [[0.2, 0.8]]},
        ),
    ],
)
def test_probabilities_are_pasted(bench, text, chosen, expected):
    stated = bench(ODDS)
    if chosen:
        assert chosen[0] in readings(stated.paste_odds, text)
    stated.paste_odds(text, *chosen)
    assert stated.odds == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0.7\t0.7", "add up to 1.4"),
        ("-0.1\t1.1", "between 0 and 1"),
        ("yung\t.5\t.5", "Did you mean 'young'"),
        ("yes\tno\n.5\t.5", "Unknown outcome 'yes'"),
        (".2\t.3\t.5", "do not fit"),
    ],
)
def test_probabilities_that_do_not_fit(bench, text, message):
    with pytest.raises(rs.InputError, match=message):
        bench(ODDS).paste_odds(text)


def test_a_blank_candidate_cannot_win_on_screen_in_the_script_or_in_the_file(bench, tmp_path):
    stated = bench(AUDIT)
    workbench = stated.workbench

    def can_win():
        exec(workbench.to_code(), scope := {"explainer": EXPLAINER})
        pd.testing.assert_frame_equal(scope["ranking"].to_frame(), workbench.ranking.to_frame())
        workbench.review.save(path := tmp_path / f"{len(list(tmp_path.iterdir()))}.rshap")
        saved = rs.Review.load(path)
        assert saved.verify(EXPLAINER).ok
        assert "no probabilities are stated" in saved.to_html()
        screen = shown(workbench)
        assert not screen.status["error"]
        form = screen.editors["decision"]["stated"]
        names = [entry.name for entry in workbench.ranking if entry.eligible]
        assert names == [each["candidate"] for each in form if each["rows"]]
        return names

    stated.edit("choose_decision", kind="stated")
    assert can_win() == []
    # Even odds would be worth 2, and these are worth 0.
    stated.paste_odds("10%\t90%")
    workbench.perform({"do": "add_candidate"})
    assert can_win() == ["old"]
    assert workbench.ranking.best.name == "old"
    stated.edit("set_probability", candidate="old", action=None, outcome="fair", text="")
    assert can_win() == []


def test_advice_goes_by_the_candidates_that_are_not_blank():
    decision = rs.Decision(STAKES, rs.Stated({"young": [0.1, 0.9]}))
    assert set(EXPLAINER.advise(DATA[:3], CANDIDATES, decision)["candidate"]) == {"young"}


@pytest.mark.parametrize(
    ("verb", "fields", "message"),
    [
        ("set_audit", {"group": ""}, "The group needs at least one value of Sex."),
        ("set_audit", {"group": "mle"}, "Unknown value of Sex 'mle'. Did you mean 'male'?"),
        ("set_audit", {"versus": "male"}, "“Group” and “Versus” share a value"),
        ("edit_label", {"axis": "outcome"}, "two outcomes: the gap is material, or not."),
        ("paste_utilities", {"action": "sue", "outcome": "fair", "text": "1\t2\t3"}, "3 columns"),
    ],
)
def test_refusals_use_the_screens_words(bench, verb, fields, message):
    with pytest.raises(rs.InputError) as refused:
        bench(AUDIT).edit(verb, **fields)
    assert message in str(refused.value)
