import hashlib
import http.server
import threading
from functools import partial

import pooch
import pytest

from rshap_widget.datasets import compas, fetch_compas

FILE = """name,sex,race,age,priors_count,c_charge_degree,\
days_b_screening_arrest,is_recid,score_text,v_decile_score,priors_count
NAME-1,Male,Caucasian,30,2,F,-1,0,Low,3,2
NAME-2,Female,African-American,41,0,M,30,1,High,8,0
NAME-3,Male,Other,30,2,F,0,0,Low,3,2
NAME-4,Male,Caucasian,30,2,F,31,0,Low,3,2
NAME-5,Male,Caucasian,30,2,O,0,0,Low,3,2
NAME-6,Male,Caucasian,30,2,F,0,-1,Low,3,2
NAME-7,Male,Caucasian,30,2,F,0,0,N/A,3,2
NAME-8,Male,Caucasian,30,2,F,,0,Low,3,2
"""


@pytest.fixture
def source(tmp_path, monkeypatch):
    (tmp_path / "scores.csv").write_bytes(FILE.encode())
    server = http.server.HTTPServer(
        ("127.0.0.1", 0), partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.delenv("RSHAP_DATA", raising=False)
    monkeypatch.setattr(pooch, "os_cache", lambda _: tmp_path / "cache")
    monkeypatch.setattr(compas, "URL", f"http://127.0.0.1:{server.server_port}/scores.csv")
    monkeypatch.setattr(compas, "SHA256", hashlib.sha256(FILE.encode()).hexdigest())
    yield tmp_path / "scores.csv"
    server.shutdown()
    server.server_close()


def test_it_downloads_once_filters_and_keeps_no_names(source):
    data, scores = fetch_compas()
    assert data.to_numpy().tolist() == [
        ["Male", "Caucasian", 30, 1, 2],
        ["Female", "African-American", 41, 0, 0],
    ]
    assert list(scores) == [3, 8]
    source.unlink()
    assert fetch_compas()[0].equals(data)
    assert ["NAME" in file.read_text() for file in (source.parent / "cache").rglob("*")] == [False]


def test_a_changed_or_missing_download_is_refused(source):
    source.write_text(FILE + "x")
    with pytest.raises(ValueError, match="SHA256"):
        fetch_compas()
    source.unlink()
    with pytest.raises(OSError, match="RSHAP_DATA"):
        fetch_compas()
