"""The file viewer: on the server's disk, on a hub with no disk, and on a drive in the browser."""

import json
import os
import secrets
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hub
import pytest
from playwright.sync_api import expect

import lab
import rshap_widget as rs
from lab import button, field
from rshap_widget.review import files, storage

MARKUP = "<script>parent.hit = 1</script><img src=x onerror='parent.hit = 1'>"
COMMENT = {"do": "comment", "author": "A", "text": "x", "on": {}}
HUB = {
    "ServerApp": {
        "contents_manager_class": "hub.MemoryContents",
        "identity_provider_class": "hub.Identity",
        "authorizer_class": "hub.Rights",
    }
}


@pytest.fixture(scope="module")
def explainer():
    return rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])


@pytest.fixture(scope="module")
def signed(explainer):
    return rs.Review(explainer([[3.0]])).sign("Ada")


@pytest.fixture(scope="module")
def revised(explainer, signed):
    return signed.revise(explainer([[3.0]], tolerance=0.05), author="Bo")


@pytest.fixture
def path(server, signed):
    path = server.root / secrets.token_hex(3) / "loan.rshap"
    path.parent.mkdir()
    signed.save(path)
    return path


def address(server, path):
    return path.relative_to(server.root).as_posix()


def opened(server, path):
    page = server.lab(address(server, path))
    expect(page.locator(".rs-signature")).to_be_visible()
    return page


def command(page, name, **arguments):
    """It does not wait, since a command may be waiting for a dialog."""
    page.evaluate("([name, a]) => void jupyterapp.commands.execute(name, a)", [name, arguments])


def comment(page, author, text):
    field(page, "Your name").fill(author)
    field(page, "Comment").fill(text)
    button(page, "Add comment").click()
    expect(page.locator(".rs-comment").last).to_have_text(text)


def save_as(page, name):
    command(page, "docmanager:save-as")
    page.locator(".jp-Dialog input").fill(name)
    page.locator(".jp-Dialog .jp-mod-accept").click()


def downloaded(page, start):
    with page.expect_download() as download:
        start()
    return Path(download.value.path()).read_text(encoding="utf-8")


def parsed(text):
    return rs.Review.of(storage.from_bytes(text.encode(), "text"))


def texts(review):
    return [each.text for each in review.comments]


def ask(server, route, body=None, *, method=None, token=True, only=None):
    """The status and the answer."""
    headers = {"Authorization": f"token {server.token}"} if token else {}
    if only:
        headers["X-Only"] = only
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(f"{server.url}/{route}", data, headers, method=method)
    try:
        with urllib.request.urlopen(request) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read().decode()


def test_a_file_is_read_commented_and_signed_with_no_kernel(server, credit, lender):
    path = server.root / "loan één #1.rshap"
    ranking = lender.rank(credit.rows, {MARKUP: credit.candidates["peers"]}, credit.decision)
    rs.Review(ranking).save(path)
    page = server.lab()
    page.locator(".jp-DirListing-item", has_text=path.name).dblclick()
    viewer, report = page.locator(".rs-viewer"), page.frame_locator(".rs-viewer iframe")
    expect(report.locator("body")).to_contain_text(MARKUP)
    rs.Review.load(path).comment("Meanwhile", author="B").save(path)
    comment(viewer, MARKUP, MARKUP)
    expect(viewer.locator(".rs-comment")).to_have_text(["Meanwhile", MARKUP])
    expect(report.locator("body")).to_contain_text("Meanwhile")
    button(viewer, "Resolve").first.click()
    expect(viewer.locator(".rs-resolved")).to_have_count(1)
    path.write_text(path.read_text().replace('"min_rows": 30', '"min_rows": 3'))
    button(viewer, "Sign").click()
    expect(viewer.get_by_role("alert")).to_contain_text("changed just now")
    button(viewer, "Sign").click()
    expect(viewer.locator(".rs-signature")).to_contain_text("current")
    assert [(s.author, s.current) for s in rs.Review.load(path).signatures] == [(MARKUP, True)]
    assert page.evaluate("window.hit") is None
    assert server.api("kernels") == []


def test_a_comment_keeps_the_readers_place(server, path):
    page = server.lab(address(server, path), height=600)
    body = page.frame_locator(".rs-viewer iframe").locator("body")
    expect(body.locator("h1")).to_be_visible()
    body.evaluate("() => scrollTo(0, 200)")
    comment(page, "Bo", "Still here?")
    expect(body).to_contain_text("Still here?")
    page.wait_for_function(
        "document.querySelector('.rs-viewer iframe').contentWindow.scrollY == 200"
    )


def test_no_script_runs_in_the_report(server, path):
    def with_script(route):
        route.fulfill(json=route.fetch().json() | {"report": f"{MARKUP}<h1>Loaded</h1>"})

    page = server.lab()
    page.route(lambda url: "/rshap/review/" in url and "known=&" in url, with_script)
    command(page, "docmanager:open", path=address(server, path))
    expect(page.frame_locator(".rs-viewer iframe").locator("h1")).to_have_text("Loaded")
    assert page.evaluate("window.hit") is None


def test_the_file_menu_never_gives_a_stale_copy(server, path):
    page = opened(server, path)
    comment(page, "Bo", "Mine")

    def add(text, file=path):
        return rs.Review.load(file).comment(text, "Cy").save(file)

    for name in ("docmanager:save", "docmanager:save-all"):
        latest = add(name)
        command(page, name)
        expect(page.locator(".rs-comment").last).to_have_text(name)
        assert rs.Review.load(path) == latest
    command(page, "docmanager:restore-checkpoint")
    expect(page.locator(".jp-Dialog")).to_contain_text("No checkpoints")
    page.keyboard.press("Escape")
    latest = add("Download")
    assert parsed(downloaded(page, lambda: command(page, "docmanager:download"))) == latest
    latest = add("Duplicate")
    page.evaluate("jupyterapp.commands.execute('docmanager:duplicate')")
    assert rs.Review.load(path.with_name("loan-Copy1.rshap")) == latest

    latest = add("Save as")
    save_as(page, address(server, path.with_name("loan-Copy1.rshap")))
    expect(page.locator(".jp-Dialog")).to_contain_text("exists already")
    page.keyboard.press("Escape")
    copy = path.with_name("copy.rshap")
    save_as(page, address(server, copy))
    page.wait_for_function("jupyterapp.shell.currentWidget?.title.label === 'copy.rshap'")
    assert rs.Review.load(copy) == rs.Review.load(path) == latest

    field(page, "Comment").fill("Half written")
    page.evaluate("jupyterapp.shell.currentWidget.context.rename('renamed.rshap')")
    button(page, "Add comment").click()
    expect(page.locator(".rs-comment").last).to_have_text("Half written")
    assert texts(rs.Review.load(path.with_name("renamed.rshap")))[-1] == "Half written"
    names = {each.name for each in path.parent.rglob("*") if each.is_file()}
    assert names == {"loan.rshap", "loan-Copy1.rshap", "renamed.rshap"}
    assert server.errors == []


def test_a_changed_file_is_noticed_when_it_is_looked_at(server, path, signed, revised):
    page = opened(server, path)

    def from_another_tab():
        command(page, "launcher:create")
        page.locator(".lm-DockPanel-tabBar .lm-TabBar-tab", has_text=path.name).click()

    looks = [
        lambda: command(page, "docmanager:reload"),
        lambda: command(page, "docmanager:open", path=address(server, path)),
        from_another_tab,
        lambda: page.evaluate("dispatchEvent(new Event('focus'))"),
        lambda: field(page, "Comment").hover(),
    ]
    for number, look in enumerate(looks):
        review, badge = (signed, "current") if number % 2 else (revised, "lapsed")
        review.save(path, overwrite=True)
        look()
        expect(page.locator(".rs-signature .rs-badge")).to_have_text(badge)
    expect(page.locator(".rs-viewer-bar")).to_contain_text("have changed since you opened it")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [(lambda path: path.write_text("{"), "Cannot open"), (Path.unlink, "/loan.rshap.")],
)
def test_a_failed_reload_looks_stale_and_keeps_the_draft(server, path, signed, spoil, message):
    page = opened(server, path)
    field(page, "Comment").fill("Half written")
    spoil(path)
    command(page, "docmanager:reload")
    alert = page.locator(".rs-viewer").get_by_role("alert")
    expect(alert).to_contain_text(message)
    expect(alert).to_contain_text("may be out of date")
    expect(page.locator(".rs-viewer iframe")).to_have_css("opacity", "0.45")
    expect(page.locator(".rs-current")).to_be_hidden()
    signed.save(path, overwrite=True)
    button(page, "Reload").click()
    expect(page.locator(".rs-current")).to_be_visible()
    expect(alert).to_have_count(0)
    expect(field(page, "Comment")).to_have_value("Half written")


def test_an_earlier_version_is_shown_on_request(server, path, revised):
    revised.save(path)
    page = opened(server, path)
    frame = page.locator(".rs-viewer iframe")
    earlier = revised.history[0].to_html()
    assert earlier != revised.to_html()
    field(page, "Version of the report").select_option(label="Version 1, signed by Ada")
    expect(frame).to_have_attribute("srcdoc", earlier)
    assert downloaded(page, button(page, "Download the report").click) == earlier
    button(page, "Sign").click()
    expect(page.locator(".rs-viewer").get_by_role("alert")).to_contain_text("Choose version 2")
    assert rs.Review.load(path) == revised
    field(page, "Version of the report").select_option(label="Version 2, as it stands")
    expect(frame).to_have_attribute("srcdoc", revised.to_html())


def with_shared_drive(server, files):
    page = server.lab()
    page.add_script_tag(path=Path(__file__).with_name("memory_drive.js"))
    page.evaluate("files => addSharedDrive(files)", files)
    return page


def test_a_drive_in_the_browser_has_its_own_files(server, signed, revised):
    local = server.root / "both.rshap"
    signed.save(local)
    page = with_shared_drive(server, {"both.rshap": revised.to_json()})
    command(page, "docmanager:open", path="Shared:both.rshap")
    expect(page.locator(".rs-signature")).to_contain_text("lapsed")

    def somebody_saves_meanwhile(route):
        text = revised.comment("Meanwhile", "Cy").to_json()
        page.evaluate("text => { shared['both.rshap'] = text }", text)
        route.continue_()

    page.route("**/rshap/text*", somebody_saves_meanwhile, times=1)
    comment(page, "Bo", "Mine")
    button(page, "Sign").click()
    expect(page.locator(".rs-current")).to_be_visible()
    save_as(page, "copy.rshap")
    page.wait_for_function("'copy.rshap' in shared")
    for text in page.evaluate("Object.values(shared)"):
        assert texts(parsed(text)) == ["Meanwhile", "Mine"]
        assert [each.author for each in parsed(text).signatures if each.current] == ["Bo"]
    assert rs.Review.load(local) == signed


def test_a_read_only_file_in_the_browser_is_refused(server, signed):
    page = with_shared_drive(server, {"read-only.rshap": signed.to_json()})
    command(page, "docmanager:open", path="Shared:read-only.rshap")
    button(page, "Sign").click()
    expect(page.locator(".rs-error")).to_have_text("Cannot save read-only.rshap: it is read-only.")


def test_the_example_goes_to_the_launchers_drive_and_overwrites_nothing(server):
    page = with_shared_drive(server, {"rshap-example.ipynb": {"not": "a notebook"}})
    for _ in range(2):
        page.evaluate(
            "jupyterapp.commands.execute('rshap-widget:example', {cwd: 'Shared:'}).then(() => 0)"
        )
    expect(page.locator(".jp-Notebook")).to_contain_text("Recourse: a declined loan")
    assert page.evaluate("Object.keys(shared)") == ["rshap-example.ipynb", "rshap-example-2.ipynb"]
    assert page.evaluate("shared['rshap-example.ipynb']") == {"not": "a notebook"}
    assert not list(server.root.glob("rshap-example*"))


def test_the_viewer_keeps_a_files_owner_and_honours_its_mode(server, path):
    if os.name != "posix" or os.geteuid() != 0:
        pytest.skip("needs root, to give a file away")
    os.chown(path, 61001, 61003)
    path.chmod(0o660)
    route = f"rshap/review/{address(server, path)}"
    assert ask(server, route, COMMENT)[0] == 204
    status = path.stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (61001, 61003, 0o660)
    path.chmod(0o440)
    assert "Cannot save loan.rshap: it is read-only." in ask(server, route, COMMENT)[1]
    assert texts(rs.Review.load(path)) == ["x"]


def test_remarks_from_the_server_and_a_kernel_all_land(server, path):
    def remark(number):
        if number % 2:
            ask(server, f"rshap/review/{address(server, path)}", COMMENT | {"text": str(number)})
            return
        with files.lock(path):
            rs.Review.load(path).comment(str(number), "B").save(path)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(remark, range(24)))
    assert sorted(map(int, texts(rs.Review.load(path)))) == list(range(24))


@pytest.mark.parametrize(
    ("route", "body", "token", "status"),
    [
        ("review/open.rshap", None, False, 403),
        ("review/open.rshap", COMMENT, False, 403),
        ("text", {"name": "a", "text": "{}"}, False, 403),
        ("example", None, False, 403),
        ("review/..%2Foutside.rshap", None, True, 404),
        ("review/..%2Foutside.rshap", COMMENT, True, 404),
        ("review/.hidden.rshap", None, True, 404),
        ("review/.hidden.rshap", COMMENT, True, 404),
        ("review/read-only.rshap", COMMENT, True, 403),
        ("review/open.rshap", {"do": "save"}, True, 400),
        ("review/open.rshap?version=first", None, True, 400),
        ("text", {"name": "a", "text": "{}"}, True, 400),
    ],
)
def test_the_handler_refuses(server, signed, route, body, token, status):
    names = ("open.rshap", "../outside.rshap", ".hidden.rshap", "read-only.rshap")
    paths = [server.root / name for name in names]
    for path in paths:
        if not path.exists():
            signed.save(path)
    (server.root / "read-only.rshap").chmod(0o444)
    assert ask(server, f"rshap/{route}", body, token=token)[0] == status
    assert all(rs.Review.load(path) == signed for path in paths)


class TestOnAHub:
    @pytest.fixture(scope="class")
    @classmethod
    def server(cls, browser, tmp_path_factory):
        folder = tmp_path_factory.mktemp("hub")
        with lab.Server(folder, browser, base_url="/user/grace", config=HUB) as server:
            yield server

    def upload(self, server, name, review):
        model = {"type": "file", "format": "text", "content": review.to_json()}
        assert ask(server, f"api/contents/{name}", model, method="PUT")[0] == 201

    def stored(self, server, name):
        return parsed(server.api(f"contents/{name}")["content"])

    def test_a_name_that_comes_late_is_offered_and_signs(self, server, signed):
        self.upload(server, "loan.rshap", signed)
        page = server.lab()
        held = []

        def hold(route):
            held.append(route)

        page.route("**/api/me*", hold)
        page.reload()
        page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
        command(page, "docmanager:open", path="loan.rshap")
        expect(field(page, "Your name")).to_have_value("")
        for route in held:
            route.continue_()
        expect(field(page, "Your name")).to_have_value(hub.NAME)
        button(page, "Sign").click()
        expect(page.locator(".rs-signature strong")).to_have_text(["Ada", hub.NAME])
        assert self.stored(server, "loan.rshap").signatures[-1].author == hub.NAME
        assert not list(server.root.iterdir())

    def test_the_launcher_card_needs_no_disk(self, server):
        page = server.lab()
        page.locator(".jp-LauncherCard", has_text="Shapley workbench").click()
        expect(page.locator(".jp-Notebook")).to_contain_text("Recourse: a declined loan")
        assert server.api("contents/rshap-example.ipynb")["type"] == "notebook"
        assert not list(server.root.iterdir())

    def test_simultaneous_remarks_all_land(self, server, signed):
        self.upload(server, "busy.rshap", signed)
        remarks = [COMMENT | {"text": str(number)} for number in range(8)]
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda each: ask(server, "rshap/review/busy.rshap", each), remarks))
        assert sorted(texts(self.stored(server, "busy.rshap"))) == list("01234567")

    def test_rights_and_the_managers_refusals_hold(self, server, signed):
        for name in ("rights.rshap", "read-only.rshap"):
            self.upload(server, name, signed)
        sent = {"name": "a", "text": signed.to_json()}
        for route, body in (("review/rights.rshap", None), ("text", sent), ("example", None)):
            assert ask(server, f"rshap/{route}", body, only="read")[0] == 200
            assert ask(server, f"rshap/{route}", body, only="nothing")[0] == 403
        assert ask(server, "rshap/review/rights.rshap", COMMENT, only="read")[0] == 403
        assert ask(server, "rshap/review/read-only.rshap", COMMENT)[0] == 403
        assert ask(server, "rshap/review/.hidden.rshap")[0] == 404
        for name in ("rights.rshap", "read-only.rshap"):
            assert self.stored(server, name) == signed
