"""Saving keeps a file whose it was, whole, and leaves nothing else behind."""

import errno
import itertools
import multiprocessing
import os
import signal
import stat
import struct
import sys
import tempfile
from pathlib import Path

import pytest

import rshap_widget as rs
from rshap_widget.review import files, turns

ADA, BO, TEAM = 61001, 61002, 61003
ACL = "system.posix_acl_access"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
as_root = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="needs root, to act as two users"
)
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")


@pytest.fixture(scope="module")
def review():
    return rs.Review(rs.Explainer(lambda X: X[:, 0], [[1.0], [3.0]])([[3.0]]))


@pytest.fixture
def path(review):
    """Other users cannot enter pytest's own folders."""
    with tempfile.TemporaryDirectory() as folder:
        review.save(Path(folder, "loan.rshap"))
        yield Path(folder, "loan.rshap")


@pytest.fixture
def shared(path):
    """Ada's file, in a folder that her team can write."""
    for each, mode in ((path.parent, 0o770), (path, 0o660)):
        os.chown(each, ADA, TEAM)
        each.chmod(mode)
    return path


@pytest.fixture(params=["draft", "named draft", "in place"])
def way(request, monkeypatch):
    if request.param == "named draft":
        monkeypatch.setattr(files, "_DESCRIPTORS", Path("nowhere"))
    if request.param == "in place":
        monkeypatch.setattr(files, "_IS_LINUX", False)
    return request.param


def start(task, user=None):
    """In a process of its own. The users are numbers that have no account."""

    def run():
        if user is not None:
            os.setgroups([TEAM])
            os.setgid(user)
            os.setuid(user)
            for name in ("LOGNAME", "USER", "LNAME", "USERNAME"):
                os.environ.pop(name, None)
        task()

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    return process


def exit_code(process):
    process.join()
    return process.exitcode


def sign(path, author="Bo"):
    rs.Review.load(path).sign(author).save(path)


def signers(path):
    return [each.author for each in rs.Review.load(path).signatures]


def access(path):
    status = path.stat()
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode), attributes


def let_in(path, user, name=ACL):
    """Linux's form of an ACL: owner, a named user, group, mask and others."""
    entries = [(1, 6, -1), (2, 6, user), (4, 0, -1), (16, 6, -1), (32, 0, -1)]
    value = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *each) for each in entries)
    try:
        os.setxattr(path, name, value)
    except OSError:
        pytest.skip("the file system has no ACLs")


@as_root
@pytest.mark.parametrize("user", [None, ADA, BO])
@pytest.mark.parametrize("folder_mode", [0o770, 0o1770, 0o550, 0o110], ids=oct)
def test_signing_leaves_the_file_its_authors(shared, user, folder_mode):
    shared.parent.chmod(folder_mode)
    before = access(shared)
    assert exit_code(start(lambda: sign(shared), user)) == 0
    assert access(shared) == before
    assert exit_code(start(lambda: sign(shared, "Ada"), ADA)) == 0
    assert signers(shared) == ["Bo", "Ada"]
    assert os.listdir(shared.parent) == [shared.name]


@as_root
@pytest.mark.parametrize("user", [None, ADA, BO])
def test_an_acl_is_kept(shared, user):
    let_in(shared, BO)
    before = access(shared)
    assert exit_code(start(lambda: sign(shared), user)) == 0
    assert (access(shared), signers(shared)) == (before, ["Bo"])


@on_linux
def test_a_private_file_does_not_take_its_folders_acl(path, way):
    path.chmod(0o640)
    let_in(path.parent, BO, "system.posix_acl_default")
    before = access(path)
    sign(path)
    assert access(path) == before


@on_linux
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_links_still_lead_to_the_file(path, link):
    other = path.with_name("other.rshap")
    link(path, other)
    sign(other)
    assert other.samefile(path)
    assert signers(path) == ["Bo"]


def test_a_read_only_file_is_refused_by_name(path, review):
    report = path.with_suffix(".html")
    report.write_text("mine")
    for each in (path, report):
        each.chmod(0o444)
    with pytest.raises(PermissionError, match=r"loan\.rshap: it is read-only"):
        sign(path)
    with pytest.raises(PermissionError, match=r"loan\.html: it is read-only"):
        review.to_html(report)
    assert (signers(path), report.read_text()) == ([], "mine")


@as_root
def test_anothers_file_is_not_replaced_through_its_folder(shared):
    def refused():
        with pytest.raises(PermissionError, match=r"loan\.rshap: it is read-only"):
            sign(shared)

    shared.chmod(0o640)
    assert exit_code(start(refused, BO)) == 0
    assert signers(shared) == []


@as_root
def test_two_users_take_turns(shared):
    def remark():
        for number in range(15):
            with files.lock(shared):
                rs.Review.load(shared).comment(f"{os.getuid()} {number}", "A").save(shared)

    assert [exit_code(each) for each in [start(remark, ADA), start(remark, BO)]] == [0, 0]
    expected = {f"{user} {number}" for user in (ADA, BO) for number in range(15)}
    assert {each.text for each in rs.Review.load(shared).comments} == expected


@on_linux
def test_a_turn_that_never_comes_is_reported(path, monkeypatch):
    monkeypatch.setattr(turns, "_PATIENCE_SECONDS", 0.05)
    with turns.turn_in(path.parent), pytest.raises(TimeoutError, match="still saving"):
        sign(path)


def test_saving_leaves_nothing_behind(path, tmp_path, monkeypatch, way):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    for text in ("a longer text", "short", "longer again"):
        files.write(path, text)
        assert path.read_text() == text
    assert (os.listdir(path.parent), os.listdir(tmp_path)) == ([path.name], [])


def killed_before_call(number, path, text):
    """Write, and be killed before one of the calls that change the disk. Gives its name, if any."""
    changing = {"open", "fchown", "fchmod", "write", "fsync", "link", "replace", "truncate"}
    calls = itertools.count()
    last = multiprocessing.get_context("fork").SimpleQueue()

    def watch(frame, event, function):
        if event == "c_call" and function.__name__ in changing and next(calls) == number:
            last.put(function.__name__)
            os.kill(os.getpid(), signal.SIGKILL)

    def write():
        sys.setprofile(watch)
        files.write(path, text)

    return last.get() if exit_code(start(write)) == -signal.SIGKILL else None


@on_linux
@pytest.mark.parametrize("grows", [True, False])
def test_a_save_killed_at_any_step_leaves_a_whole_file(path, review, way, grows):
    longer = review.comment("Why? " * 50, "Ada")
    old, new = (review, longer) if grows else (longer, review)
    found, left_a_draft = set(), set()
    for number in itertools.count():
        old.save(path, overwrite=True)
        assert os.listdir(path.parent) == [path.name]
        call = killed_before_call(number, path, new.to_json())
        found.add(rs.Review.load(path))
        if call is None:
            break
        if os.listdir(path.parent) != [path.name]:
            left_a_draft.add(call)
    assert found == {old, new}
    unavoidable = {
        "draft": {"replace"},
        "named draft": {"fchown", "fchmod", "write", "fsync", "replace"},
        "in place": set(),
    }
    assert left_a_draft == unavoidable[way]


@on_linux
def test_a_save_that_finds_no_room_leaves_the_old_file(path, review, way):
    import resource

    before = path.read_bytes()

    def save():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 100, len(before) + 100))
        with pytest.raises(OSError, match=r"loan\.rshap'") as refusal:
            review.comment("Why? " * 100, "Ada").save(path)
        assert refusal.value.errno == errno.EFBIG

    assert exit_code(start(save)) == 0
    assert (path.read_bytes(), os.listdir(path.parent)) == (before, [path.name])
