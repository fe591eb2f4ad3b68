"""A review holds what was found, and verifying checks all of it."""

import json

import numpy as np
import pytest

import rshap_widget as rs


def numbers_under(node, key, inside=False):
    """Each (container, place) of a float at or below `key`."""
    if isinstance(node, dict | list):
        for place, child in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(child, float) and (inside or place == key):
                yield node, place
            yield from numbers_under(child, key, inside or place == key)


@pytest.mark.parametrize("key", ["expected", "reward_interval", "reference_errors"])
def test_verify_checks_every_stored_result(credit, lender, tmp_path, key):
    study, explainer = credit, lender
    path = tmp_path / "edited.rshap"
    rs.Review(explainer.rank(study.rows, study.candidates, study.decision, intervals=True)).save(
        path
    )
    stored = json.loads(path.read_text())
    places = list(numbers_under(stored, key))
    assert places
    for node, place in places:
        node[place] += 0.5
    path.write_text(json.dumps(stored))
    assert not rs.Review.load(path).verify(explainer).ok


def test_a_review_does_not_flatter_the_stability_of_reasons(credit, lender):
    study, explainer = credit, lender
    live = explainer(study.rows, study.candidates["peers"], intervals=True)
    stored = rs.Review(live).ranking.best.explanation
    before, after = (each.reasons(1)["stability"].item() for each in (live, stored))
    assert np.isnan(after) or after == pytest.approx(before, abs=0.05)
