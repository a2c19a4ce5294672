"""Download a PhysioNet database, with every file checked against its published checksum."""

import io
import re
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from urllib.parse import quote

import pooch
import requests

from ecgsig.checked import checked
from ecgsig.errors import EcgsigError, InputError
from ecgsig.io.formats import CHECKSUMS
from ecgsig.io.output import atomic, set_aside
from ecgsig.io.quiet import quiet
from ecgsig.paths import PathLike, as_path

PHYSIONET = "https://physionet.org/files"
# A mirror cannot say which version is the latest. Most databases have only ever had the first.
FIRST_VERSION, MIRROR_VERSIONS = "1.0.0", {"ludb": "1.0.1", "ptb-xl": "1.0.3"}
_VERSION = r"\d[\w.]*"
_ENTRY = re.compile(r"([0-9a-fA-F]{64}) [ *]?(?:\./)?(.+)")
CONNECTIONS = 4
MAX_FAILURES = 5  # More than this means that the server or the network is down.

_RESTRICTED = "access to this database is restricted; sign in on its web page and download it from there"
_ADVICE = {401: _RESTRICTED, 403: _RESTRICTED, 404: "check the database's name and version"}


class DownloadError(EcgsigError):
    """A database could not be downloaded whole."""


@dataclass(frozen=True)
class Fetched:
    """Where a database is, how many files were downloaded or already whole, and which were renamed."""

    folder: Path
    downloaded: int
    kept: int
    set_aside: tuple[Path, ...] = ()


@checked
def fetch(
    database: str,
    folder: PathLike = "data",
    *,
    base_url: str = PHYSIONET,
    retries: int = 2,
    timeout_s: float = 30.0,
    progress: Callable[[int, int], None] | None = None,
) -> Fetched:
    """Download an open PhysioNet database. This is the only function that uses the internet.

    Files that match their checksum are kept. Any other is renamed to end in ``.old`` and downloaded again.

    Parameters
    ----------
    database
        A name such as ``mitdb`` for the latest version, or ``mitdb/1.0.0``.
    folder
        The database gets a folder of its name under this one. If that holds another version, it is refused
        and left as it is.
    base_url
        PhysioNet's ``/files``, or a mirror of it.
    retries, timeout_s
        How often to try a file again, and how long to wait for a silent server.
    progress
        Called after each file, with the files done and their total.

    Returns
    -------
    Fetched
        The database's ``folder``, the numbers of files ``downloaded`` and ``kept``, and those ``set_aside``.

    Examples
    --------
    >>> import ecgsig
    >>> ecgsig.fetch("mitdb").folder  # doctest: +SKIP
    PosixPath('data/mitdb')

    Pass the short name from the database's address, not its title:

    >>> ecgsig.fetch("MIT-BIH Arrhythmia")
    Traceback (most recent call last):
    ecgsig.errors.InputError: 'MIT-BIH Arrhythmia' is not a database name such as mitdb or mitdb/1.0.0
    """
    named = re.fullmatch(rf"([A-Za-z0-9][\w-]*)(?:/({_VERSION}))?/?", database)
    if not named:
        raise InputError(f"{database!r} is not a database name such as mitdb or mitdb/1.0.0")
    if not base_url.startswith(("https://", "http://")):
        raise InputError(f"the base URL {base_url!r} must start with https:// or http://")
    name = named[1].lower()
    target = as_path(folder) / name
    base_url = base_url.rstrip("/")
    version = named[2] or _latest(base_url, name, timeout_s) or MIRROR_VERSIONS.get(name, FIRST_VERSION)
    url = f"{base_url}/{name}/{version}/"
    downloader = pooch.HTTPDownloader(timeout=timeout_s, chunk_size=1 << 16)

    listing = _download_listing(url + CHECKSUMS, downloader)
    checksums = _parse_listing(url + CHECKSUMS, listing)
    if not _entries(target / CHECKSUMS) <= set(checksums.items()):
        raise DownloadError(
            f"{target} holds a version of {name} other than {version}; "
            f"name that one, as in {name}/VERSION, or choose another folder with -o"
        )
    with atomic(target / CHECKSUMS) as partial:
        partial.write_bytes(listing)
    urls = {path: url + quote(path) for path in checksums}
    store = pooch.Pooch(target, url, registry=checksums, urls=urls, retry_if_failed=retries)

    aside: list[Path] = []

    def fetch_one(path: str) -> bool:
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        if (target / path).exists():
            if pooch.file_hash(target / path) == checksums[path]:
                return False
            aside.append(set_aside(target / path))  # It may be damaged, but it may be the user's own work.
        store.fetch(path, downloader=downloader)
        shutil.copymode(target / CHECKSUMS, target / path)  # pooch leaves it readable by its owner alone.
        return True

    with quiet(pooch.get_logger()):
        downloaded = _fetch_all(url, list(checksums), fetch_one, progress)
    return Fetched(target, downloaded, len(checksums) - downloaded, tuple(sorted(aside)))


def _latest(base_url: str, name: str, timeout_s: float) -> str | None:
    """The version that a site like PhysioNet redirects to from the page beside its ``/files``."""
    if not base_url.endswith("/files"):
        return None
    page = f"{base_url.removesuffix('/files')}/content/{name}/"
    try:
        with requests.get(page, timeout=timeout_s, allow_redirects=False, stream=True) as answer:
            if answer.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
                answer.raise_for_status()
            found = re.search(rf"/content/{name}/({_VERSION})/?$", answer.headers.get("Location", ""))
    except requests.RequestException as error:
        raise DownloadError(f"cannot ask {page} for the latest version: {_cause(error)}; retry") from error
    return found[1] if found else None


def _entries(listing: Path) -> set[tuple[str, str]]:
    """The files and checksums of an earlier download. A line that was damaged says nothing."""
    lines = listing.read_text("utf-8", "replace").splitlines(keepends=True) if listing.is_file() else []
    entries = (_ENTRY.fullmatch(line.rstrip("\n")) for line in lines if line.endswith("\n"))
    return {(entry[2], entry[1].lower()) for entry in entries if entry and entry[2] != CHECKSUMS}


def _download_listing(url: str, downloader: pooch.HTTPDownloader) -> bytes:
    content = io.BytesIO()
    try:
        downloader(url, content, None)
    except requests.RequestException as error:
        raise DownloadError(f"cannot download {url}: {_cause(error)}; {_advice(error)}") from error
    return content.getvalue()


def _parse_listing(url: str, listing: bytes) -> dict[str, str]:
    checksums = {}
    for line in filter(str.strip, listing.decode(errors="replace").splitlines()):
        entry = _ENTRY.fullmatch(line)
        if not entry:
            raise DownloadError(f"{url} is not a list of checksums; check the address")
        if re.search(r"[\\:\x00]", entry[2]) or {"", ".", ".."} & set(entry[2].split("/")):
            raise DownloadError(
                f"{url} lists {entry[2]!r}, outside the database's folder; nothing was fetched"
            )
        checksums[entry[2]] = entry[1].lower()
    checksums.pop(CHECKSUMS, None)
    if not checksums:
        raise DownloadError(f"{url} lists no files; check the address")
    return checksums


def _fetch_all(
    url: str, paths: list[str], fetch_one: Callable[[str], bool], progress: Callable[[int, int], None] | None
) -> int:
    downloaded, failures, is_restricted = 0, [], False
    pool = ThreadPoolExecutor(CONNECTIONS)
    try:
        jobs = {pool.submit(fetch_one, path): path for path in paths}
        for done, job in enumerate(as_completed(jobs), 1):
            try:
                downloaded += job.result()
            except (OSError, ValueError) as error:
                failures.append(f"{jobs[job]} ({_cause(error)})")
                is_restricted |= _advice(error) == _RESTRICTED
            if len(failures) == MAX_FAILURES:
                break
            if progress:
                progress(done, len(paths))
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        advice = _RESTRICTED if is_restricted else "run it again to fetch what is missing"
        raise DownloadError(f"cannot download {', '.join(sorted(failures))} from {url}; {advice}")
    return downloaded


def _advice(error: Exception) -> str:
    if not isinstance(error, requests.HTTPError) or error.response is None:
        return "retry"
    with error.response as response:  # pooch leaves it open.
        return _ADVICE.get(response.status_code, "retry")


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.Timeout):
        return "the server did not answer in time"
    if isinstance(error, requests.exceptions.SSLError):
        return "no secure connection could be made"
    if isinstance(error, requests.RequestException):
        return "the connection failed or was dropped"
    return error.strerror or str(error) if isinstance(error, OSError) else "wrong checksum"
