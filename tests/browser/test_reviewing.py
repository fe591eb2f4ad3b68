import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

import lab
import rshap_widget as rs
from lab import Notebook, button, field

CREDIT = (
    "import rshap_widget as rs\nstudy = rs.studies.credit()\n"
    "wb = rs.Workbench(rs.Explainer(study.model, study.data), study.rows, study.candidates, "
    "study.decision)\nwb"
)
MARKUP = "<script>parent.hit = 1</script><img src=x onerror='parent.hit = 1'>"


def comment(scope, author, text):
    field(scope, "Your name").fill(author)
    field(scope, "Comment").fill(text)
    button(scope, "Add comment").click()


@pytest.mark.parametrize("collaborative", [False, True])
def test_two_people_on_one_notebook(browser, tmp_path, collaborative):
    with lab.Server(tmp_path, browser, collaborative=collaborative) as server:
        notebook = server.run(CREDIT)
        first = notebook.bench()
        notebook.command("docmanager:save")
        second = Notebook(server.lab(notebook.name), notebook.name).bench()
        field(first, "minimum of prediction").fill("0.75")
        field(second, "maximum of prediction").fill("0.8")
        for bench, side in ((first, "minimum"), (second, "maximum")):
            field(bench, f"{side} of prediction").dispatch_event("keydown", {"key": "Enter"})
        expect(field(first, "maximum of prediction")).to_have_value("0.8")
        expect(field(second, "minimum of prediction")).to_have_value("0.75")
        for bench, author in ((first, "A"), (second, "B")):
            bench.get_by_role("button", name="Review").click()
            comment(bench, author, f"From {author}")
        for bench in (first, second):
            expect(bench.locator("article strong")).to_have_text(["A", "B"])
        expect(field(first, "Your name")).to_have_value("A")
        button(second, "Sign").click()
        expect(first.locator(".rs-signature")).to_contain_text("current")
        button(first, "Save").click()
        expect(button(second, "Saved")).to_be_visible()
        assert rs.Review.load(server.root / "row-64.rshap").signatures[0].current
        button(first, "Undo").click()
        expect(second.locator(".rs-signature")).to_contain_text("lapsed")


def test_a_file_is_read_commented_and_signed_with_no_kernel(server, credit, lender):
    path = server.root / "loan één.rshap"
    ranking = lender.rank(credit.rows, {MARKUP: credit.candidates["peers"]}, credit.decision)
    rs.Review(ranking).save(path)
    page = server.lab()
    page.locator(".jp-DirListing-item", has_text=path.name).dblclick()
    viewer, report = page.locator(".rs-viewer"), page.frame_locator(".rs-viewer iframe")
    expect(report.locator(".answer")).to_have_text(ranking.summary())
    expect(viewer.locator("iframe")).to_have_attribute("sandbox", "")
    rs.Review.load(path).comment("Meanwhile", author="B").save(path)
    comment(viewer, MARKUP, MARKUP)
    expect(report.locator("blockquote p")).to_have_text(["Meanwhile", MARKUP])
    button(viewer, "Resolve").first.click()
    expect(viewer.locator(".rs-resolved")).to_have_count(1)
    path.write_text(path.read_text().replace('"min_rows": 30', '"min_rows": 3'))
    button(viewer, "Sign").click()
    expect(viewer.get_by_role("alert")).to_contain_text("changed just now")
    button(viewer, "Sign").click()
    expect(viewer.locator(".rs-signature")).to_contain_text("current")
    page.keyboard.press("ControlOrMeta+s")
    page.wait_for_timeout(500)
    assert [(s.author, s.current) for s in rs.Review.load(path).signatures] == [(MARKUP, True)]
    assert page.evaluate("window.hit") is None
    assert server.api("kernels") == []
    path.write_text("{")
    button(viewer, "Reload").click()
    expect(viewer.get_by_role("alert")).to_contain_text(f"Cannot open {path.name}")


@pytest.mark.parametrize(
    ("route", "body", "token", "status"),
    [
        ("review/open.rshap", None, False, 403),
        (
            "review/open.rshap",
            b'{"do": "comment", "author": "A", "text": "x", "on": {}}',
            False,
            403,
        ),
        ("example", b"{}", False, 403),
        ("review/..%2Foutside.rshap", None, True, 404),
        ("review/open.rshap", b'{"do": "save"}', True, 400),
    ],
)
def test_the_handler_refuses(server, credit, lender, route, body, token, status):
    review = rs.Review(lender(credit.rows))
    for path in (server.root / "open.rshap", server.root.parent / "outside.rshap"):
        review.save(path)
    with pytest.raises(urllib.error.HTTPError) as refusal:
        urllib.request.urlopen(
            f"{server.url}/rshap/{route}" + f"?token={server.token}" * token, body
        )
    assert refusal.value.code == status
    assert rs.Review.load(server.root / "open.rshap") == review
