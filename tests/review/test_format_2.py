"""Signed files of format 2 open and verify in every release, whatever it has reworded."""

from pathlib import Path

import pytest
from kinds_of_review import FEATURES, told

import rshap_widget as rs

FILES = sorted(Path(__file__).with_name("format_2").glob("*.rshap"))
OTHER_OPTIONS = {
    "lapsed-2": {"goal": rs.prediction >= 20.25},
    "steps-2": {"features": FEATURES | {"income": rs.Feature("Income", unit="€", step=5)}},
}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_stored_file_is_still_signed_and_verifies(path):
    review = rs.Review.load(path)
    assert "Ada" in [each.author for each in review.signatures if each.current]
    verification = review.verify(told(**OTHER_OPTIONS.get(path.stem, {})))
    assert verification.ok, str(verification)
