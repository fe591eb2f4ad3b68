import os

import pytest

import lab


@pytest.fixture(scope="session")
def browser():
    if not lab.CHROMIUM:
        reason = "Chromium is not on PATH. Install it, or set RSHAP_CHROMIUM to a Chrome."
        (pytest.fail if os.environ.get("RSHAP_REQUIRE_BROWSER") else pytest.skip)(reason)
    with lab.chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def running_server(browser, tmp_path_factory):
    with lab.Server(tmp_path_factory.mktemp("jupyter"), browser) as server:
        yield server


@pytest.fixture
def server(running_server):
    running_server.errors.clear()
    yield running_server
    running_server.reset()
