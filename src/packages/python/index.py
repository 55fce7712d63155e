"""Lists and downloads files for the installer, with the user's own pip and its settings.

The host's Python runs this. It is `pip download` with another body, so pip reads its configuration
and sets up its indexes, proxies, certificates and credentials as ever. Nothing is resolved, built
or imported here. It needs Python 3.7 and pip 20.

Each line of standard input is a request in JSON, and gets one line in answer. pip.rs has both.
"""

from __future__ import annotations

import contextlib
import hashlib
import json
import logging
import math
import os
import queue
import re
import sys
import tempfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from typing import IO, Any, TextIO

from pip._internal.commands import create_command

PARALLEL_DOWNLOADS = 8
CHUNK_BYTES = 1 << 16
MAX_METADATA_BYTES = 4 << 20
MAX_PEEK_BYTES = 32 << 20
"""A larger wheel is not downloaded here for its metadata, where the installer cannot count it."""
METADATA = re.compile(r"[^/]+\.dist-info/METADATA")


def may_follow(link: Any) -> bool:
    """Only the user's own settings and pages may name a file of this machine."""
    if link.scheme == "file":
        return not str(link.comes_from or "").lower().startswith(("http:", "https:"))
    return link.scheme in ("http", "https")


def without_secrets(message: str) -> str:
    """A URL may have a password before its host, or a token in its query."""
    return re.sub(r"(?<=//)[^/\s]*@|(?<=\S)\?[^\s'\"]+", "", message)


class Failures(logging.Handler):
    """Keeps pip's reports of pages that it could not get, which it would treat as empty."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[str] = []
        logger = logging.getLogger("pip._internal.index.collector")
        logger.setLevel(logging.DEBUG)
        logger.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        line = record.getMessage()
        if line.startswith("Could not fetch URL") and ": 404 " not in line:
            self.lines.append(without_secrets(line.replace(" - skipping", "")))


class Index:
    """A file is known by its place in `links`, so that no URL with a password leaves here."""

    def __init__(self, command: Any, options: Any) -> None:
        self.session = command.get_default_session(options)
        self.finder = command._build_package_finder(options=options, session=self.session)
        self.cutoff = getattr(options, "uploaded_prior_to", None)
        self.failures = Failures()
        self.links: list[Any] = []
        # pip would judge each file for the host. The installer judges them for the guest.
        self.finder.get_install_candidate = lambda evaluator, link: self.links.append(link)

    def answer(self, request: dict[str, Any]) -> object:
        if request["do"] == "list":
            return self.list_files(request["project"])
        if request["do"] == "download":
            with open(request["path"], "wb") as file:
                self.download(self.links[request["file"]], file)
            return None
        with ThreadPoolExecutor(PARALLEL_DOWNLOADS) as pool:
            return list(pool.map(self.metadata, request["files"]))

    def list_files(self, project: str) -> object:
        first = len(self.links)
        self.failures.lines.clear()
        self.finder.find_all_candidates(project)
        files = [
            {
                "id": number,
                "name": link.filename,
                "requires_python": link.requires_python,
                "is_yanked": link.is_yanked,
            }
            for number, link in enumerate(self.links[first:], first)
            if may_follow(link) and self.is_old_enough(link)
        ]
        return {"files": files, "unreachable": next(iter(self.failures.lines), None)}

    def is_old_enough(self, link: Any) -> bool:
        is_package = link.filename.endswith((".whl", ".tar.gz", ".zip"))
        if self.cutoff is None or link.scheme == "file" or not is_package:
            return True
        if link.upload_time is None:
            raise ValueError(f"uploaded-prior-to is set, but {link.filename} has no upload time")
        return bool(link.upload_time < self.cutoff)

    def download(self, link: Any, file: IO[bytes], limit: float = math.inf) -> None:
        """Fails unless the bytes have each hash that the index gives for them."""
        hashes = getattr(link, "_hashes", None) or {link.hash_name: link.hash}
        digests = {
            name: hashlib.new(name) for name in hashes if name in hashlib.algorithms_guaranteed
        }
        # A server may call a .tar.gz "gzip-encoded", so the bytes are taken as they come.
        headers = {"Accept-Encoding": "identity"}
        with self.session.get(link.url_without_fragment, headers=headers, stream=True) as response:
            if response.status_code != 200:
                raise OSError(f"{link.filename} could not be fetched: {response.status_code}")
            for chunk in iter(lambda: response.raw.read(CHUNK_BYTES), b""):
                file.write(chunk)
                if file.tell() > limit:
                    raise OSError(f"{link.filename} is too large")
                for digest in digests.values():
                    digest.update(chunk)
        for name, digest in digests.items():
            if digest.hexdigest() != hashes[name].lower():
                raise ValueError(f"{link.filename} does not have the {name} that the index gives")

    def metadata(self, number: int) -> str | None:
        """A wheel's headers, or None if they cannot be had. A download then says why."""
        for read in (self.published_metadata, self.metadata_of_download):
            with contextlib.suppress(Exception):
                text = read(self.links[number]).decode("utf-8-sig", "replace")
                return text.replace("\r\n", "\n").partition("\n\n")[0]
        return None

    def published_metadata(self, link: Any) -> bytes:
        """The file that PEP 658 puts beside a wheel."""
        with tempfile.TemporaryFile() as file:
            self.download(link.metadata_link(), file, MAX_PEEK_BYTES)
            file.seek(0)
            return file.read(MAX_METADATA_BYTES)

    def metadata_of_download(self, link: Any) -> bytes:
        with tempfile.TemporaryFile() as file:
            self.download(link, file, MAX_PEEK_BYTES)
            with zipfile.ZipFile(file) as wheel:
                (name,) = filter(METADATA.fullmatch, wheel.namelist())
                with wheel.open(name) as metadata:
                    return metadata.read(MAX_METADATA_BYTES)


def read_requests(requests: queue.Queue[bytes]) -> None:
    """The end of the input ends the process, even in the middle of a download."""
    for line in sys.stdin.buffer:
        requests.put(line)
    os._exit(0)


def serve(index: Index, answers: TextIO) -> None:
    requests: queue.Queue[bytes] = queue.Queue()
    threading.Thread(target=read_requests, args=(requests,), daemon=True).start()
    while True:
        try:
            answer = {"Ok": index.answer(json.loads(requests.get()))}
        except Exception as error:  # noqa: BLE001 (the installer reports it)
            answer = {"Err": without_secrets(str(error) or repr(error))}
        print(json.dumps(answer), file=answers, flush=True)


def main() -> None:
    # What pip prints goes to the log.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    # With the setting `python`, pip would otherwise start itself again, without this script.
    os.environ["_PIP_RUNNING_IN_SUBPROCESS"] = "1"
    command = create_command("download")
    command.run = lambda options, _: serve(Index(command, options), answers)
    sys.exit(command.main(["--no-input", "--disable-pip-version-check"]))


if __name__ == "__main__":
    main()
