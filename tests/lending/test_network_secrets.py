"""A secret reaches its origin, and nothing else."""

import json
import os
import subprocess

import pytest
from harness import BINARY
from wires import allowing, guest_of

TOKEN = "s3cr3t/of+the=operator"
WITHHELD = "ERR_SECRET_IN_RESPONSE"


def config(folder, *secrets):
    tables = ("".join(f"{key} = {json.dumps(it[key])}\n" for key in it) for it in secrets)
    (folder / "cellkeep.toml").write_text("".join(f"[[network.secrets]]\n{it}" for it in tables))
    return ["--config", str(folder / "cellkeep.toml")]


def secret(origin, **keys):
    return {"origin": origin, "header": "Authorization", "env": "API_KEY", **keys}


def lending(folder, api, **env):
    origins = allowing(api.url, f"http://localhost:{api.server_port}")
    flags = [*origins, *config(folder, secret(api.url + "/"))]
    return guest_of(folder, flags, {"API_KEY": f"Bearer {TOKEN}\r\n", **env})


@pytest.fixture(scope="module")
def guest(tmp_path_factory, api):
    with lending(tmp_path_factory.mktemp("secrets"), api) as guest:
        yield guest


def test_it_takes_the_place_of_the_header_for_its_origin_alone(guest, api):
    headers = [("authorization", "one"), ("Authorization", "two"), ("Accept-Encoding", "gzip")]
    assert guest.fetch(f"{api.url}/table.csv", headers=headers)["body"].endswith("ln\n")
    assert api.seen[-1].headers.get_all("Authorization") == [f"Bearer {TOKEN}"]
    assert api.seen[-1].headers.get_all("Accept-Encoding") == ["identity"]
    guest.fetch(f"http://localhost:{api.server_port}/echo", headers=headers)
    assert api.seen[-1].headers.get_all("Authorization") == ["one", "two"]


def in_reason(it):
    it.wfile.write(f"HTTP/1.1 401 Not {TOKEN}\r\nContent-Length: 0\r\n\r\n".encode())


@pytest.mark.parametrize(
    "route",
    [
        lambda it: it.reply(it.headers["Authorization"].encode()),
        lambda it: it.reply(b"", 302, [("Location", f"/?key={TOKEN}")]),
        lambda it: it.reply(b"key=s3cr3t%2Fof%2Bthe%3Doperator"),
        in_reason,
    ],
)
def test_a_response_that_holds_it_is_withheld(guest, api, route):
    api.routes["/tell"] = route
    error = guest.fetch(f"{api.url}/tell")
    assert error["code"] == WITHHELD and "s3cr3t" not in error["message"]


def test_no_part_of_it_is_given_when_it_comes_in_pieces(guest, api):
    pieces = [b"-" * 3_000_000, *(letter.encode() for letter in TOKEN), b"-"]
    api.routes["/spell"] = lambda it: it.reply_in_pieces(pieces)
    code = f"""
head, body = begin('{api.url}/spell')
while isinstance(answer := attempt(call, 'http_read', id=head['id']), tuple):
    body += answer[1]
[answer['code'], body.strip(b'-').decode()]"""
    assert guest.value(code) == [WITHHELD, ""]


def test_a_body_that_only_resembles_it_is_whole(guest, api):
    pieces = [TOKEN[:-1].encode(), b"!", TOKEN[:5].encode()]
    api.routes["/near"] = lambda it: it.reply_in_pieces(pieces)
    assert guest.fetch(f"{api.url}/near")["body"] == b"".join(pieces).decode()


def test_it_is_in_no_log_and_no_stored_file(tmp_path, site, capfd):
    with lending(tmp_path, site, CELLKEEP_LOG="trace") as guest:
        assert guest.fetch(f"{site.url}/echo")["code"] == WITHHELD
        assert guest.fetch(f"{site.url}/cut")["code"] == "ECONNRESET"
        assert guest.value("import os\n'API_KEY' in os.environ") is False
    log = capfd.readouterr().err
    assert "hyper_util" in log and "s3cr3t" not in log
    stored = [file for file in (tmp_path / "state/sessions").rglob("*") if file.is_file()]
    assert stored and not any(b"s3cr3t" in file.read_bytes() for file in stored)


@pytest.mark.parametrize(
    ("secrets", "value", "words"),
    [
        ([secret("a.localhost", env="NO_SUCH_KEY")], TOKEN, "NO_SUCH_KEY, for https://a.localhost"),
        ([secret("a.localhost")], " \n", "is empty"),
        ([secret("a.localhost")], f"{TOKEN}\nmore", "line break"),
        ([secret("http://a.localhost")], TOKEN, "Add it to network.allow"),
        ([secret("*.localhost")], TOKEN, "wildcard"),
        ([secret("a.localhost", header="Host")], TOKEN, "cannot carry a secret"),
        ([secret("a.localhost"), secret("A.localhost:443")], TOKEN, "two for Authorization"),
    ],
)
def test_one_that_cannot_be_used_stops_the_start(tmp_path, secrets, value, words):
    command = [BINARY, "serve", *allowing("*.localhost"), *config(tmp_path, *secrets)]
    env = {**os.environ, "API_KEY": value, "CELLKEEP_STATE": str(tmp_path / "state")}
    ended = subprocess.run(command, input="", env=env, capture_output=True, text=True, check=False)
    assert ended.returncode != 0 and words in ended.stderr and "s3cr3t" not in ended.stderr
