import re

import kinds_of_review as kinds
import pandas as pd
import pytest

import rshap_widget as rs


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 400, "height": 800})
    yield page
    page.close()


def assert_page_one_fits(page, review):
    page.set_content(review.to_html())
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    page.add_style_tag(content="main > :not(.page-one) { display: none }")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1, paper


@pytest.mark.parametrize("name", kinds.NAMES)
def test_page_one_fits_its_page_and_a_narrow_frame(page, name):
    assert_page_one_fits(page, kinds.review_of(name))


@pytest.mark.parametrize("text", ["W" * 190, "WOMMM " * 32, "審査" * 95, "a\n" * 95], ids=range(4))
def test_page_one_fits_whatever_is_written(page, text):
    features = {name: f"{text}{name}" for name in kinds.DATA}
    explainer = kinds.told(features=features, outcomes=(f"{text}+", f"{text}-"))
    ranking = explainer.rank(kinds.DECLINED, kinds.GROUPS, kinds.recourse())
    review = rs.Review(ranking, title=text, purpose=text * 20).sign(text).comment(text, text)
    plans = explainer.plan(kinds.DECLINED, kinds.CHANGES)
    revised = kinds.with_plans(review.revise(ranking, author=text, purpose=text * 9), plans)
    assert_page_one_fits(page, revised.sign(f"{text}2"))


@pytest.mark.parametrize("text", ["area", "WOMMM " * 32], ids=range(2))
def test_page_one_of_a_disparity_table_fits(page, text):
    data = pd.DataFrame({"x": range(1200), "y": [0, 1, 2] * 400})
    context = {"group": [f"{text} {row // 100}" for row in range(1200)]}
    explainer = rs.Explainer(
        lambda X: X["x"] % 500 + X["y"], data, context=context, goal=rs.prediction > 250
    )
    found = explainer.disparities("group", changes="y")
    assert_page_one_fits(page, rs.Review(found, title=text, purpose=text * 20).sign(text))
