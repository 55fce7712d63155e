"""A server starts on first use, comes back if it dies, and ends with cellkeep."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from depot import Depot
from depots import eventually, lending, program

SECRET = "only-the-host-knows"
on_unix = pytest.mark.skipif(os.name != "posix", reason="looks at processes with ps")


def is_running(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, check=False, text=True
    )
    return state.stdout.strip()[:1] not in ("", "Z")


def test_a_slow_start_is_shared_and_holds_up_nothing_else(tmp_path):
    gate, starts = tmp_path / "gate", tmp_path / "starts"
    servers = {"slow": program(gate=str(gate), starts=str(starts)), "quick": program()}
    with lending(tmp_path, servers) as code:
        assert code("tools.quick.echo(n=1)") == {"n": 1}
        assert not starts.exists()
        reply = code.session.run("tools.slow.echo()", timeout=1)
        assert reply["verdict"] == "TLE" and "tool_calls" not in reply
        found = "[(found := tools.search('echo'))[0]['server'], list(found.unavailable)]"
        assert code(found) == ["quick", ["slow"]]
        gate.touch()
        code.session.out("await asyncio.gather(*(tools.slow.echo.call_async() for _ in range(9)))")
        assert code("tools.slow.events()")["calls"] == ["echo"] * 9
        assert len(starts.read_text().split()) == 1


def test_a_server_that_dies_is_restarted_and_its_words_go_only_to_the_log(tmp_path, capfd):
    with lending(tmp_path, {"depot": program()}) as code:
        first = code("tools.depot.about()")["pid"]
        kind, message = code("tools.depot.die()")
        assert kind == "ERR_TOOL_UNAVAILABLE" and "hunter2" not in message
        assert ": 3)" in message and "was sent" in message
        assert code("tools.depot.events()")["calls"] == []
        assert code("tools.depot.about()")["pid"] != first
        eventually(lambda: "my password is hunter2" in capfd.readouterr().err)


def test_a_server_that_cannot_start_says_why(tmp_path):
    servers = {
        "absent": {"command": "no-such-program --flag", "allow": ["*"]},
        "lost": {**program(), "cwd": "nowhere"},
        "crashing": {"command": sys.executable, "args": ["-c", "exit(7)"], "allow": ["*"]},
        "future": program(revision="2999-01-01"),
    }
    with lending(tmp_path, servers) as code:
        for name, words in zip(servers, ["in args", "cwd", ": 7)", "2999-01-01"], strict=True):
            kind, message = code(f"tools.{name}.echo()")
            assert kind == "ERR_TOOL_UNAVAILABLE" and words in message
            assert "No call was sent" in message


@on_unix
def test_a_server_ends_with_cellkeep_and_so_do_its_children(tmp_path):
    with lending(tmp_path, {"depot": program(stubborn=True)}) as code:
        first = code("tools.depot.about()")
        assert os.getpgid(first["pid"]) != os.getpgid(code.session.server.process.pid)
        os.kill(first["pid"], signal.SIGKILL)
        eventually(lambda: not is_running(first["child"]))
        second = code("tools.depot.about()")
        assert is_running(second["pid"]) and is_running(second["child"])
    eventually(lambda: not is_running(second["pid"]) and not is_running(second["child"]))


def remote(site, path="/mcp", **keys):
    return {"remote": {"url": site.url + path, "allow": ["*"], **keys}}


def posted(site, word):
    return [seen for seen in site.seen if word.encode() in seen.body]


def test_a_call_over_http_is_never_sent_twice(tmp_path, site):
    depot = Depot()

    def route(it):
        if b"hang up" in it.body:
            it.close_connection = True
        elif b"cut short" in it.body:
            it.reply(b"id: 1\ndata:\n\n", headers=[("Content-Type", "text/event-stream")])
        elif b"overload" in it.body:
            it.reply(b"try again", 503)
        elif b"forget" in it.body:
            depot.session += 1
            depot.route(it)
        else:
            depot.route(it)

    site.routes["/mcp"] = route
    with lending(tmp_path, remote(site)) as code:
        for word, told in [
            ("hang up", "was sent"),
            ("cut short", "was sent"),
            ("overload", "HTTP 503"),
            ("forget", "forgotten its session"),
        ]:
            kind, message = code(f"tools.remote.echo(word={word!r})")
            assert kind == "ERR_TOOL_UNAVAILABLE" and told in message
            assert code("tools.remote.echo(n=1)") == {"n": 1}
            assert len(posted(site, word)) == 1
        eventually(lambda: any(seen.method == "DELETE" for seen in site.seen))


def test_credentials_reach_the_server_and_no_error_or_log(tmp_path, site, other_site, capfd):
    site.routes["/mcp/"] = Depot().route
    site.routes["/mcp"] = lambda it: it.reply(b"", 307, [("Location", "/mcp/")])
    site.routes["/away"] = lambda it: it.reply(b"", 307, [("Location", other_site.url)])
    site.routes["/locked"] = lambda it: it.reply(f"{it.path} {it.headers}".encode(), 401)
    site.routes["/deaf"] = lambda it: setattr(it, "close_connection", True)
    headers = {"X-Key": "Bearer ${KEY}-header"}
    address = site.url.replace("//", "//me:${KEY}-password@")
    servers = {
        name: {"url": f"{address}/{name}?key=${{KEY}}-query", "headers": headers, "allow": ["*"]}
        for name in ("mcp", "away", "locked", "deaf")
    }
    variables = {"KEY": SECRET, "CELLKEEP_LOG": "info", "HTTP_PROXY": other_site.url}
    with lending(tmp_path, servers, env=variables) as code:
        assert code("tools.mcp.echo(word='hello')") == {"word": "hello"}
        [call] = posted(site, "hello")
        assert call.path == f"/mcp/?key={SECRET}-query" and "Authorization" in call.headers
        assert call.headers["X-Key"] == f"Bearer {SECRET}-header"
        echoed = f"bad {SECRET}-header, {SECRET}-query or {SECRET}-password"
        for call, words in [
            (f"mcp.fail(message={echoed!r})", "bad [hidden], [hidden] or [hidden]"),
            ("away.echo()", "redirects"),
            ("locked.echo()", "HTTP 401"),
            ("deaf.echo()", "connection was lost"),
        ]:
            message = code(f"tools.{call}")[1]
            assert words in message and SECRET not in message
    log = capfd.readouterr().err
    assert "HTTP 401" in log and SECRET not in log and other_site.seen == []


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_server_of_the_official_sdk_works(tmp_path, transport):
    command = [sys.executable, str(Path(__file__).with_name("official.py")), transport]
    entry, process = {"command": command[0], "args": command[1:]}, None
    if transport == "http":
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    try:
        if process:
            entry = {"url": process.stdout.readline().strip()}
        with lending(tmp_path, {"sdk": {**entry, "allow": ["*"]}}) as code:
            assert code("tools.sdk.double(n=2**70)") == {"result": 2**71}
            assert code("tools.sdk.double.describe()")["signature"] == "sdk.double(n: integer)"
            assert code("tools.sdk.double(n='x')")[0] == "ERR_TOOL_FAILED"
            assert code("tools.sdk.grow()") == "grown"
            eventually(lambda: "extra" in code("list(tools.sdk)"))
    finally:
        if process:
            process.kill()
            process.communicate()
