"""A package index and an npm registry on loopback, with two packages in each.

The release installs `before`, and today's binary `after`. Neither holds an interpreter, so a
server that uses them cannot set up a runtime.
"""

import io
import json
import os
import tarfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PACKAGES = ["before", "after"]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[dict[str, str]]:
    """Give an environment in which pip and npm know only these packages."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for name in PACKAGES:
            publish_wheel(folder, name)
            publish_tarball(folder, name, url)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        unrelated = {
            name: value
            for name, value in os.environ.items()
            if not name.lower().startswith(("pip_", "npm_config_", "cellkeep_"))
            and not name.lower().endswith("_proxy")
        }
        yield unrelated | {
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": f"{url}/simple",
            "PIP_NO_CACHE_DIR": "1",
            "npm_config_userconfig": str(folder / "npmrc"),
            "npm_config_cache": str(folder / "npm-cache"),
            "npm_config_registry": url,
        }
        server.shutdown()


def publish_wheel(folder: Path, name: str) -> None:
    page = folder / "simple" / name
    page.mkdir(parents=True)
    with zipfile.ZipFile(page / f"{name}-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}/__init__.py", f"NAME = '{name}'")
        wheel.writestr(f"{name}/extra.py", f"NAME = '{name} extra'")
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n"
        wheel.writestr(f"{name}-1.0.dist-info/METADATA", metadata)
        wheel.writestr(f"{name}-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")


def publish_tarball(folder: Path, name: str, url: str) -> None:
    manifest = {"name": name, "version": "1.0.0"}
    files = {
        "package.json": json.dumps(manifest),
        "index.js": f"exports.NAME = '{name}'",
        "extra.js": f"exports.NAME = '{name} extra'",
    }
    with tarfile.open(folder / f"{name}.tgz", "w:gz") as tarball:
        for path, text in files.items():
            member = tarfile.TarInfo(f"package/{path}")
            member.size = len(text)
            tarball.addfile(member, io.BytesIO(text.encode()))
    version = {**manifest, "dist": {"tarball": f"{url}/{name}.tgz"}}
    listing = {"name": name, "versions": {"1.0.0": version}, "dist-tags": {"latest": "1.0.0"}}
    (folder / name).write_text(json.dumps(listing))
