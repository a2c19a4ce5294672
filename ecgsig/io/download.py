"""Download a PhysioNet database, with every file checked against its published checksum."""

import io
import logging
import os
import re
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pooch
import requests

from ecgsig.errors import EcgsigError, InputError
from ecgsig.io.output import atomic

PHYSIONET = "https://physionet.org/files"
LISTING = "SHA256SUMS.txt"
VERSIONS = {"ludb": "1.0.1", "ptb-xl": "1.0.3"}  # Most databases have only ever had version 1.0.0.
CONNECTIONS = 4
MAX_FAILURES = 5  # More than this means that the server or the network is down.


class DownloadError(EcgsigError):
    """A database could not be downloaded whole."""


@dataclass(frozen=True)
class Fetched:
    """Where a database is, how many files were downloaded, and how many were already whole."""

    folder: Path
    downloaded: int
    kept: int


def fetch(
    database: str,
    folder: str | os.PathLike[str] = "data",
    *,
    base_url: str = PHYSIONET,
    retries: int = 2,
    timeout_s: float = 30.0,
    progress: Callable[[int, int], None] | None = None,
) -> Fetched:
    """Download ``database`` (``mitdb``, or ``mitdb/1.0.0``) into the folder of its name under ``folder``.

    Files that match their checksum are kept, and any other is replaced only by a verified copy.
    ``progress(done, total)`` is called after each file.
    """
    named = re.fullmatch(r"([A-Za-z0-9][\w-]*)(?:/(\d[\w.]*))?/?", database)
    if not named:
        raise InputError(f"{database!r} is not a database name such as mitdb or mitdb/1.0.0")
    if not base_url.startswith(("https://", "http://")):
        raise InputError(f"the base URL {base_url!r} must start with https:// or http://")
    name = named[1].lower()
    url = f"{base_url.rstrip('/')}/{name}/{named[2] or VERSIONS.get(name, '1.0.0')}/"
    target = Path(folder) / name
    downloader = pooch.HTTPDownloader(timeout=timeout_s, chunk_size=1 << 16)

    listing = _download_listing(url + LISTING, downloader)
    checksums = _parse_listing(url + LISTING, listing)
    with atomic(target / LISTING) as partial:
        partial.write_bytes(listing)
    urls = {path: url + quote(path) for path in checksums}
    store = pooch.Pooch(target, url, registry=checksums, urls=urls, retry_if_failed=retries)

    def fetch_one(path: str) -> bool:
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        is_new = store.fetch(path, downloader=downloader, processor=lambda _, action, __: action != "fetch")
        if is_new:  # pooch leaves a file readable by its owner alone.
            shutil.copymode(target / LISTING, target / path)
        return bool(is_new)

    with _quiet(pooch.get_logger()):
        downloaded = _fetch_all(url, list(checksums), fetch_one, progress)
    return Fetched(target, downloaded, len(checksums) - downloaded)


def _download_listing(url: str, downloader: pooch.HTTPDownloader) -> bytes:
    content = io.BytesIO()
    try:
        downloader(url, content, None)
    except requests.RequestException as error:
        advice = "check the database's name and version" if isinstance(error, requests.HTTPError) else "retry"
        raise DownloadError(f"cannot download {url}: {_cause(error)}; {advice}") from error
    return content.getvalue()


def _parse_listing(url: str, listing: bytes) -> dict[str, str]:
    checksums = {}
    for line in filter(str.strip, listing.decode(errors="replace").splitlines()):
        entry = re.fullmatch(r"([0-9a-fA-F]{64}) [ *]?(?:\./)?(.+)", line)
        if not entry:
            raise DownloadError(f"{url} is not a list of checksums; check the address")
        if re.search(r"[\\:\x00]", entry[2]) or {"", ".", ".."} & set(entry[2].split("/")):
            raise DownloadError(
                f"{url} lists {entry[2]!r}, outside the database's folder; nothing was fetched"
            )
        checksums[entry[2]] = entry[1].lower()
    checksums.pop(LISTING, None)
    if not checksums:
        raise DownloadError(f"{url} lists no files; check the address")
    return checksums


def _fetch_all(
    url: str, paths: list[str], fetch_one: Callable[[str], bool], progress: Callable[[int, int], None] | None
) -> int:
    downloaded, failures = 0, []
    pool = ThreadPoolExecutor(CONNECTIONS)
    try:
        jobs = {pool.submit(fetch_one, path): path for path in paths}
        for done, job in enumerate(as_completed(jobs), 1):
            try:
                downloaded += job.result()
            except (OSError, ValueError) as error:
                failures.append(f"{jobs[job]} ({_cause(error)})")
            if len(failures) == MAX_FAILURES:
                break
            if progress:
                progress(done, len(paths))
    finally:
        pool.shutdown(cancel_futures=True)
    if failures:
        raise DownloadError(
            f"cannot download {', '.join(sorted(failures))} from {url}; run it again to fetch what is missing"
        )
    return downloaded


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


@contextmanager
def _quiet(logger: logging.Logger) -> Iterator[None]:
    was_disabled, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = was_disabled
