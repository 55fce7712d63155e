"""What the host sends for a guest, and what it refuses to send."""

import base64
import json
import socket
import subprocess

import pytest
from harness import BINARY
from wires import Guest, allowing, answering, guest_of

EMPTY = b"HTTP/1.1 204 No Content\r\nConnection: close\r\n\r\n"


@pytest.fixture(scope="module")
def deaf():
    """The origin of a port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="module")
def guest(tmp_path_factory, api, wire, deaf):
    origins = [api.url, f"http://*.app.localhost:{api.server_port}", wire.url, deaf]
    flags = allowing(*origins, wire.url.replace("http", "https"))
    with guest_of(tmp_path_factory.mktemp("network"), flags) as guest:
        yield guest


def test_with_no_origin_the_error_is_that_of_a_socket(start, api):
    guest = Guest(start())
    error = guest.fetch(api.url)
    assert error["code"] == "ERR_NO_NETWORK"
    assert error["message"].split(".")[0] in guest.session.error("import socket; socket.socket()")


def test_a_request_has_only_the_headers_that_it_was_given(guest, wire):
    wire.script = answering(EMPTY)
    headers = [("x-b", "1"), ("x-b", "2"), ("X-A", "caf\xe9"), ("accept", "text/csv")]
    guest.fetch(f"{wire.url}/a b?q=\xe9#private", headers=[*headers, ("Connection", "close")])
    assert wire.heads[-1] == (
        b"GET /a%%20b?q=%%C3%%A9 HTTP/1.1\r\nHost: 127.0.0.1:%d\r\n"
        b"X-B: 1\r\nX-B: 2\r\nX-A: caf\xe9\r\nAccept: text/csv\r\n\r\n" % wire.port
    )


def test_a_response_comes_as_it_was_sent(guest, wire):
    wire.script = answering(
        b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.0 302 Over There\r\nSet-Cookie: a\r\n"
        b"Set-Cookie: \xff\r\nLocation: /next\r\nContent-Encoding: gzip\r\n\r\n\x1f\x8b"
    )
    before = len(wire.heads)
    got = guest.fetch(wire.url)
    assert (got["version"], got["status"], got["reason"]) == ("HTTP/1.0", 302, "Over There")
    assert got["headers"][:3] == [
        ["set-cookie", "a"],
        ["set-cookie", "\xff"],
        ["location", "/next"],
    ]
    assert (got["body"], len(wire.heads)) == ("\x1f\x8b", before + 1)


@pytest.mark.parametrize(
    ("method", "body", "headers", "length"),
    [
        ("GET", b"", [], None),
        ("POST", b"", [], "0"),
        ("GET", b"abc", [("content-length", " 3")], "3"),
        ("PUT", b"abc", [("Transfer-Encoding", "chunked"), ("Content-Length", "3")], "3"),
    ],
)
def test_the_host_frames_the_body(guest, api, method, body, headers, length):
    guest.fetch(f"{api.url}/echo", method=method, body=body, headers=headers)
    seen = api.seen[-1]
    assert (seen.method, seen.body, seen.headers["Content-Length"]) == (method, body, length)
    assert "Transfer-Encoding" not in seen.headers


@pytest.mark.parametrize(
    "request_",
    [
        {"headers": [("Host", "other.localhost")]},
        {"headers": [("Host", "127.0.0.1")]},
        {"headers": [("X", "a\r\nHost: other.localhost")]},
        {"headers": [("X", "a\nb")]},
        {"headers": [("X", "a\0")]},
        {"headers": [("X", "\u010d\u010aY: 1")]},
        {"headers": [("Host ", "other.localhost")]},
        {"headers": [("X: 1\r\nY", "1")]},
        {"headers": [("", "1")]},
        {"headers": [("X", "x" * 300_000)]},
        {"headers": [("X", "")] * 1001},
        {"headers": [("Content-Length", "1")], "body": b"abc"},
        {"headers": [("Content-Length", "3"), ("Content-Length", "0")], "body": b"abc"},
        {"headers": [("Transfer-Encoding", "gzip, chunked")]},
        {"headers": [("Connection", "Authorization")]},
        {"headers": [("Upgrade", "websocket")]},
        {"headers": [("Proxy-Authorization", "Basic eDp5")]},
        {"method": "trace"},
        {"method": "CONNECT"},
        {"method": "GET / HTTP/1.1\r\nX:"},
        {"method": ""},
    ],
    ids=lambda request: repr(request)[:60],
)
def test_a_request_that_could_mislead_a_server_is_not_sent(guest, wire, request_):
    wire.script, before = answering(EMPTY), len(wire.heads)
    assert guest.fetch(wire.url, **request_)["code"] == "ERR_INVALID_REQUEST"
    assert len(wire.heads) == before


def test_a_url_that_cannot_be_sent(guest, api):
    port = api.server_port
    urls = ["", "/echo", "file:///x", f"ws://127.0.0.1:{port}", f"http://a..app.localhost:{port}"]
    for url in [*urls, f"{api.url}/{'x' * 70_000}"]:
        error = guest.fetch(url)
        assert error["code"] == "ERR_INVALID_URL" and len(error["message"]) < 400


def test_every_spelling_of_an_allowed_origin_is_sent_in_one(guest, api):
    for host, sent in [
        ("0x7f.1", "127.0.0.1"),
        ("2130706433", "127.0.0.1"),
        ("A.b.App.localhost.", "a.b.app.localhost"),
        ("b\xfc.app.localhost", "xn--b-eha.app.localhost"),
    ]:
        authority = f"{host}:{api.server_port}"
        got = guest.fetch(f"HTTP://{authority}/echo", headers=[("Host", authority)])
        assert json.loads(got["body"])["headers"]["host"] == f"{sent}:{api.server_port}"


def test_another_origin_is_refused_and_not_counted(guest, api, other_site):
    at, other, before = api.url.removeprefix("http://"), other_site.url, len(api.seen)
    named = [f"http://{name}:{api.server_port}" for name in ("app.localhost", "xapp.localhost")]
    disguised = [other.replace("//", f"//{at}@"), f"{other}\\@{at}", f"{other}#@{at}"]
    for url in [other, f"https://{at}", *named, *disguised]:
        reply = guest.session.run(f"print(attempt(fetch, {url!r}))")
        assert "ERR_ORIGIN_REFUSED" in reply["stdout"] and api.url in reply["stdout"]
        assert "requests" not in reply
    assert (other_site.seen, len(api.seen)) == ([], before)


def test_a_bare_wildcard_does_not_reach_this_machine(tmp_path, site):
    with guest_of(tmp_path, allowing(f"http://*:{site.server_port}")) as guest:
        for host in ("127.0.0.1", "0x7f.1", "localhost", "a.localhost.", "[::ffff:127.0.0.1]"):
            assert guest.fetch(f"http://{host}:{site.server_port}")["code"] == "ERR_ORIGIN_REFUSED"
    assert site.seen == []


def test_a_user_name_in_the_url_is_a_login(guest, api):
    url = api.url.replace("//", "//me:p%40ss@")
    guest.fetch(url)
    assert api.seen[-1].headers["Authorization"] == "Basic " + base64.b64encode(b"me:p@ss").decode()
    guest.fetch(url, headers=[("Authorization", "mine")])
    assert api.seen[-1].headers.get_all("Authorization") == ["mine"]


def test_each_failure_has_its_code(guest, api, wire, deaf):
    assert guest.fetch(f"{api.url}/cut")["code"] == "ECONNRESET"
    assert guest.fetch(deaf)["code"] == "ECONNREFUSED"
    for response, code in [
        (b"", "ECONNRESET"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n", "ECONNRESET"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nnonsense\r\n", "ERR_HTTP"),
        (b"SSH-2.0-OpenSSH\r\n\r\n", "ERR_HTTP"),
        (b"HTTP/1.1 101 Switching Protocols\r\n\r\n", "ERR_HTTP"),
    ]:
        wire.script = answering(response)
        error = guest.fetch(wire.url)
        assert error["code"] == code and wire.url in error["message"], response


def test_a_timeout_tells_whether_there_was_a_connection(guest, wire):
    wire.script = answering(b"", then_wait=True)
    assert guest.fetch(wire.url, timeout=0.1, connect_timeout=60)["code"] == "ETIMEDOUT"
    # The handshake is never answered.
    secure = wire.url.replace("http", "https")
    assert guest.fetch(secure, timeout=0.1, connect_timeout=0.1)["code"] == "ERR_CONNECT_TIMEOUT"
    assert guest.fetch(secure, timeout=0.1)["code"] == "ETIMEDOUT"
    assert guest.fetch(wire.url, timeout=-1)["code"] == "ERR_INVALID_ARG_VALUE"


def test_a_slow_answer_is_not_a_slow_connection(guest, api):
    got = guest.fetch(f"{api.url}/slow?seconds=2.2", connect_timeout=2, timeout=1e300)
    assert got["body"] == "late"


def test_a_request_that_a_used_connection_drops_is_counted_and_not_repeated(guest, api):
    api.routes["/drop"] = lambda it: setattr(it, "close_connection", True)
    reply = guest.session.run(f"fetch('{api.url}/echo'); print(attempt(fetch, '{api.url}/drop'))")
    assert "ECONNRESET" in reply["stdout"] and reply["requests"] == {api.url: 2}
    assert [seen.path for seen in api.seen].count("/drop") == 1


def test_a_connection_serves_one_cell(guest, api):
    def count(it):
        it.served = getattr(it, "served", 0) + 1
        it.reply(b"%d" % it.served)

    api.routes["/count"] = count
    code = f"[int(fetch('{api.url}/count')['body']) for _ in range(10)]"
    first, second = guest.value(code), guest.value(code)
    assert max(first) > 1 and second[0] == 1


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ('allow = ["https://a.localhost/v1"]', ["a.localhost/v1", "http://127.0.0.1:8080"]),
        ('allowed = ["a.localhost"]', ["allowed", "secrets"]),
    ],
)
def test_a_wrong_setting_stops_the_start(tmp_path, config, words):
    (tmp_path / "cellkeep.toml").write_text(f"[network]\n{config}")
    command = [BINARY, "serve", "--config", tmp_path / "cellkeep.toml"]
    ended = subprocess.run(command, input="", capture_output=True, text=True, check=False)
    assert ended.returncode != 0 and all(word in ended.stderr for word in words), ended.stderr
