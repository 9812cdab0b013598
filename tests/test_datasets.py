"""`load_gemas`: on a made-up table that a loopback server publishes, and on the real file."""

import hashlib
import io
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pooch
import pytest

from dkq import datasets
from dkq.datasets import GemasUnavailable, load_gemas

CONTENT = b"COUNTRY,sand,TOC\r\n" + b"AAA,12.50,\r\n,40,0.3\r\n" * 2000
TABLE = pd.read_csv(io.BytesIO(CONTENT))


class Publisher(BaseHTTPRequestHandler):
    """Announces the whole file, sends `server.body`, and hangs up once `server.finish` is set."""

    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write(self.server.body)
        self.server.sent.set()
        self.server.finish.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Where the cached copy goes, in a world whose published table is TABLE."""
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / name)
    monkeypatch.setattr(datasets, "GEMAS_SHA256", hashlib.sha256(CONTENT).hexdigest())
    monkeypatch.setattr(datasets, "GEMAS_VALUES", datasets._digest(TABLE))
    monkeypatch.setattr(datasets, "GEMAS_SHAPE", TABLE.shape)
    monkeypatch.delenv("DKQ_GEMAS", raising=False)
    return tmp_path / "dkq" / "GEMAS.csv"


@pytest.fixture
def server(cache, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.requests, server.status, server.body = 0, 200, CONTENT
        server.sent, server.finish = threading.Event(), threading.Event()
        server.finish.set()
        monkeypatch.setattr(datasets, "GEMAS_URL", f"http://127.0.0.1:{server.server_port}/g.csv")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("DKQ_OFFLINE")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.finish.set()
        server.shutdown()


@pytest.fixture
def copy(cache, tmp_path):
    file = tmp_path / "my soils.csv"
    file.write_bytes(CONTENT)
    return file


def test_it_downloads_once_and_then_works_offline(server, cache, monkeypatch):
    assert load_gemas().equals(TABLE)
    assert load_gemas().equals(TABLE)
    monkeypatch.setenv("DKQ_OFFLINE", "1")
    assert load_gemas().equals(TABLE)
    assert server.requests == 1
    assert cache.read_bytes() == CONTENT


def test_offline_forbids_the_download(server, monkeypatch):
    monkeypatch.setenv("DKQ_OFFLINE", "1")
    with pytest.raises(GemasUnavailable, match=r"DKQ_OFFLINE forbids.*set DKQ_GEMAS"):
        load_gemas()
    assert server.requests == 0


def test_a_path_beats_the_variable_which_beats_the_cache(server, copy, monkeypatch):
    monkeypatch.setenv("DKQ_GEMAS", str(copy))
    assert load_gemas().equals(TABLE)
    monkeypatch.setenv("DKQ_GEMAS", str(copy.with_name("absent.csv")))
    assert load_gemas(copy).equals(TABLE)
    assert server.requests == 0


def test_a_named_file_that_is_absent_is_a_mistake_not_a_reason_to_go_without(server, monkeypatch):
    monkeypatch.setenv("DKQ_GEMAS", "absent.csv")
    for path in (None, "absent.csv"):
        with pytest.raises(FileNotFoundError, match=r"absent\.csv") as raised:
            load_gemas(path)
        assert not isinstance(raised.value, GemasUnavailable)
    assert server.requests == 0


@pytest.mark.parametrize(
    ("status", "body", "why"),
    [
        (404, CONTENT, "failed"),
        (200, CONTENT[:999], "failed|gave another file"),
        (200, CONTENT.replace(b"40", b"41"), "gave another file"),
    ],
    ids=["not found", "cut short", "changed"],
)
def test_a_bad_download_is_not_kept(server, cache, status, body, why):
    server.status, server.body = status, body
    with pytest.raises(GemasUnavailable, match=f"the download ({why})"):
        load_gemas()
    assert list(cache.parent.iterdir()) == []


def test_a_killed_download_leaves_nothing_trusted(server, cache):
    server.body = CONTENT[: len(CONTENT) // 2]
    server.finish.clear()
    script = (
        "import sys, pooch; from dkq import datasets; pooch.os_cache = lambda _: sys.argv[1];"
        "datasets.GEMAS_URL = sys.argv[2]; datasets.load_gemas()"
    )
    command = [sys.executable, "-c", script, cache.parent, datasets.GEMAS_URL]
    with subprocess.Popen(command, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}) as p:
        started = server.sent.wait(120)
        p.kill()
    assert started
    assert not cache.exists()
    server.body = CONTENT
    server.finish.set()
    assert load_gemas().equals(TABLE)


def test_a_damaged_cache_is_replaced(server, cache):
    cache.parent.mkdir()
    cache.write_bytes(CONTENT[:999])
    assert load_gemas().equals(TABLE)
    assert server.requests == 1


@pytest.mark.parametrize(
    "content",
    [
        CONTENT.replace(b"\r\n", b"\n"),
        CONTENT.replace(b"\r\n", b"\r"),
        b"\xef\xbb\xbf" + CONTENT,
        CONTENT.rstrip(),
        CONTENT + b"\r\n,,\r\n",
        CONTENT.replace(b"12.50", b"12.5").replace(b"AAA", b'"AAA"'),
    ],
    ids=["LF", "CR", "byte-order mark", "no last line end", "empty rows", "respelled"],
)
def test_the_same_values_saved_another_way_load_the_same(copy, content):
    copy.write_bytes(content)
    pd.testing.assert_frame_equal(load_gemas(copy), TABLE)


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (CONTENT.replace(b"12.50", b"12.5000001", 1), "values or column names differ"),
        (CONTENT.replace(b"12.50,", b"12.50,0", 1), "values or column names differ"),
        (CONTENT.replace(b"AAA", b"AAB", 1), "values or column names differ"),
        (CONTENT.replace(b"sand", b"silt"), "values or column names differ"),
        (CONTENT.removesuffix(b",40,0.3\r\n"), "3999 rows and 3 columns, not 4000 and 3"),
        (CONTENT.replace(b",", b";"), "4000 rows and 1 columns"),
        (b"", "does not read"),
        (b"PK\x03\x04\xff\xfe", "does not read"),
    ],
    ids=["number", "gap", "text", "name", "row", "semicolons", "empty", "binary"],
)
def test_another_table_is_refused_by_name(copy, content, problem):
    copy.write_bytes(content)
    with pytest.raises(ValueError, match=f"{re.escape(str(copy))} is not .*{problem}"):
        load_gemas(copy)


def test_pooch_is_imported_only_for_the_cache():
    script = "import sys, dkq.datasets; print('pooch' in sys.modules)"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment).split() == [
        b"False"
    ]


def test_the_real_file(gemas, tmp_path):
    assert gemas.shape == datasets.GEMAS_SHAPE
    assert gemas["COUNTRY"].nunique() == 33
    gemas.to_csv(tmp_path / "saved.csv", index=False, encoding="utf-8-sig")
    pd.testing.assert_frame_equal(load_gemas(tmp_path / "saved.csv"), gemas)
    gemas.to_csv(tmp_path / "all digits.csv", index=False, float_format="%.18e")
    pd.testing.assert_frame_equal(load_gemas(tmp_path / "all digits.csv"), gemas)
