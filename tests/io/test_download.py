import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest import mock
from urllib.parse import unquote

import pytest
import requests

from ecgsig.cli import main
from ecgsig.errors import InputError, ReadError
from ecgsig.io import DownloadError, fetch, read, read_annotations

FILES = {"100.dat": bytes(range(256)) * 400, "100.hea": b"100 0\n", "notes/read me #1.txt": b"notes"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = unquote(self.path).removeprefix(self.server.folder)
        self.server.requests.append(name)
        if name in self.server.answers:
            self.send_response(self.server.answers[name])
            self.send_header("Location", "/content/db/2.1.0/")
            self.end_headers()
            return
        if name not in self.server.files:
            self.send_error(404)
            return
        body, faults = self.server.files[name], self.server.faults.get(name, iter(()))
        fault = next(faults, None)
        if fault == "stall":
            self.rfile.read()  # Until the client hangs up.
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({None: body, "corrupt": body[::-1], "drop": body[: len(body) // 2]}[fault])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        listing = "".join(f"{hashlib.sha256(body).hexdigest()} {name}\n" for name, body in FILES.items())
        server.files, server.faults, server.requests = {**FILES, "SHA256SUMS.txt": listing.encode()}, {}, []
        server.folder, server.answers = "/db/1.0.0/", {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def test_a_database_arrives_whole_with_progress(tmp_path, server):
    calls = []
    result = fetch("db", tmp_path, base_url=server.url, progress=lambda *call: calls.append(call))
    assert (result.folder, result.downloaded, result.kept) == (tmp_path / "db", 3, 0)
    assert contents(result.folder) == server.files
    assert calls == [(1, 3), (2, 3), (3, 3)]
    (tmp_path / "ordinary").touch()
    assert (result.folder / "100.dat").stat().st_mode == (tmp_path / "ordinary").stat().st_mode


def test_whole_files_are_kept_and_a_changed_one_is_set_aside(tmp_path, server):
    folder = fetch("db", tmp_path, base_url=server.url).folder
    (folder / "100.dat").write_bytes(b"cut")
    server.requests.clear()
    assert fetch("db/1.0.0", tmp_path, base_url=server.url).kept == 2
    assert server.requests == ["SHA256SUMS.txt", "100.dat"]
    (folder / "100.dat").write_bytes(b"edited")
    assert fetch("db", tmp_path, base_url=server.url).set_aside == (folder / "100.dat.old2",)
    assert contents(folder) == server.files | {"100.dat.old": b"cut", "100.dat.old2": b"edited"}


@pytest.mark.parametrize(
    ("fault", "cause"), [("corrupt", "wrong checksum"), ("drop", "dropped"), ("stall", "in time")]
)
def test_a_bad_download_leaves_no_file_and_a_second_run_finishes(tmp_path, server, fault, cause):
    def get(url, timeout, **options):
        """Only the request that is never answered is timed."""
        is_stalled = fault == "stall" and url.endswith("100.dat")
        return real_get(url, timeout=(None, timeout if is_stalled else None), **options)

    real_get, server.faults["100.dat"] = requests.get, iter([fault])
    with mock.patch("requests.get", get), pytest.raises(DownloadError, match=rf"100\.dat \(.*{cause}"):
        fetch("db", tmp_path, base_url=server.url, retries=0, timeout_s=0.1)
    assert "100.dat" not in contents(tmp_path / "db")
    server.faults.clear()
    fetch("db", tmp_path, base_url=server.url)
    assert contents(tmp_path / "db") == server.files


def test_a_bad_download_is_tried_again(tmp_path, server):
    server.faults = {"100.dat": iter(["drop"]), "100.hea": iter(["corrupt"])}
    assert contents(fetch("db", tmp_path, base_url=server.url).folder) == server.files


@pytest.mark.parametrize(
    "name", ["../outside", "a/../../outside", "{tmp}/outside", "..\\outside", "C:outside"]
)
def test_a_listing_that_leaves_the_folder_is_refused(tmp_path, server, name):
    server.files["SHA256SUMS.txt"] += f"{'0' * 64} {name.format(tmp=tmp_path)}\n".encode()
    with pytest.raises(DownloadError, match="outside the database's folder"):
        fetch("db", tmp_path / "data", base_url=server.url)
    assert server.requests == ["SHA256SUMS.txt"] and not any(tmp_path.iterdir())


@pytest.mark.parametrize("listing", [b"<html>Sign in</html>", b""])
def test_a_page_that_is_no_listing(tmp_path, server, listing):
    server.files["SHA256SUMS.txt"] = listing
    with pytest.raises(DownloadError, match="check the address"):
        fetch("db", tmp_path, base_url=server.url)


def test_an_unknown_or_malformed_name(tmp_path, server):
    with pytest.raises(DownloadError, match="404; check the database's name"):
        fetch("other", tmp_path, base_url=server.url)
    with pytest.raises(InputError):
        fetch("../db", tmp_path, base_url=server.url)
    assert not any(tmp_path.iterdir())


def test_the_latest_version_is_asked_for_unless_one_is_named(tmp_path, server):
    server.folder, server.answers = "/files/db/2.1.0/", {"/content/db/": 302}
    assert contents(fetch("db", tmp_path, base_url=f"{server.url}/files").folder) == server.files
    server.requests.clear()
    assert fetch("db/2.1.0", tmp_path, base_url=f"{server.url}/files/").kept == 3
    assert server.requests == ["SHA256SUMS.txt"]


def test_versions_are_never_mixed(tmp_path, server):
    before = contents(fetch("db", tmp_path, base_url=server.url).folder)
    server.folder = "/db/2.1.0/"
    server.files = {
        "100.hea": b"new",
        "SHA256SUMS.txt": f"{hashlib.sha256(b'new').hexdigest()} 100.hea".encode(),
    }
    with pytest.raises(DownloadError, match=r"a version of db other than 2\.1\.0"):
        fetch("db/2.1.0", tmp_path, base_url=server.url)
    assert contents(tmp_path / "db") == before


def test_a_listing_that_was_cut_short_is_no_other_version(tmp_path, server):
    folder = fetch("db", tmp_path, base_url=server.url).folder
    (folder / "SHA256SUMS.txt").write_bytes(server.files["SHA256SUMS.txt"][:-5])
    assert fetch("db", tmp_path, base_url=server.url).kept == 3


@pytest.mark.parametrize("name", ["SHA256SUMS.txt", "100.dat"])
def test_a_restricted_database_is_called_so(tmp_path, server, name):
    server.answers = {name: 403}
    with pytest.raises(DownloadError, match=r"403.*restricted") as raised:
        fetch("db", tmp_path, base_url=server.url, retries=0)
    assert "name" not in str(raised.value)


def test_reading_never_uses_the_network(server):
    with pytest.raises(ReadError, match="is a URL"):
        read(f"{server.url}/db/1.0.0/100")
    with pytest.raises(ReadError, match="is a URL"):
        read_annotations(f"{server.url}/db/1.0.0/100", "atr")
    assert server.requests == []


def test_the_command(tmp_path, server, capsys):
    with pytest.raises(SystemExit) as ended:
        main(["fetch", "db", "-o", str(tmp_path), "--base-url", server.url])
    assert ended.value.code == 0
    assert capsys.readouterr().out == f"{tmp_path / 'db'}: 3 files downloaded, 0 already whole\n"
