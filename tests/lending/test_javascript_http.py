"""`fetch`, `http` and `https` in JavaScript."""

import gzip
import json
import os
import shutil
import socket
import subprocess
import threading
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).with_name("javascript")
NODE = shutil.which("node")


def mirror(it):
    names = [name for name in ("Content-Type", "Content-Encoding") if name in it.headers]
    it.reply(it.body, headers=[(name, it.headers[name]) for name in names])


def hops(it):
    left = int(it.query["n"])
    it.reply(b"there", 302 if left else 200, [("Location", f"/hops?n={left - 1}")])


def cookies(it):
    headers = [("Set-Cookie", "a=1"), ("Set-Cookie", "b=2"), ("X-Many", "1"), ("X-Many", "2")]
    it.reply("Köln".encode(), headers=[*headers, ("X-Latin", "é")])


@pytest.fixture
def origins(site, other_site):
    """What the scripts read from their environment. Nothing listens at CLOSED."""
    site.routes |= {"/mirror": mirror, "/hops": hops, "/cookies": cookies}
    site.routes["/nothing"] = lambda it: it.begin(204)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{unused.getsockname()[1]}"
        yield {"SITE": site.url, "OTHER": other_site.url, "CLOSED": closed}


@pytest.fixture
def session(web, site):
    session = web.session("node")
    session.out(f"const site = '{site.url}', http = require('http'), https = require('https')")
    return session


@pytest.mark.parametrize("script", ["fetch", "http"])
def test_a_cell_prints_what_node_does(start, origins, script):
    server = start(*(word for url in origins.values() for word in ("--allow-net", url)))
    code = (SCRIPTS / f"{script}.mjs").read_text("utf-8")
    code = f"Object.assign(process.env, {json.dumps(origins)}); {code}"
    printed = server.session("node").out(code, timeout=120)
    assert printed.splitlines() == (SCRIPTS / f"{script}.txt").read_text("utf-8").splitlines()


@pytest.mark.parametrize("script", ["fetch", "http"])
def test_the_expected_output_is_that_of_node_20(origins, script):
    """With RECORD=1 this writes it."""
    if not NODE or not subprocess.check_output([NODE, "-v"]).startswith(b"v20.20."):
        pytest.skip("this machine has no Node 20.20")
    command = [NODE, SCRIPTS / f"{script}.mjs"]
    printed = subprocess.check_output(command, env=os.environ | origins, encoding="utf-8")
    if os.environ.get("RECORD"):
        (SCRIPTS / f"{script}.txt").write_text(printed, "utf-8")
    assert printed.splitlines() == (SCRIPTS / f"{script}.txt").read_text("utf-8").splitlines()


def test_a_refusal_names_its_cause_and_its_line(session, site, other_site):
    for url in (other_site.url, f"{site.url}/redirect?to={other_site.url}"):
        error = session.error(f"\nawait fetch('{url}')")
        for words in ("TypeError: fetch failed", "ERR_ORIGIN_REFUSED", site.url, ">:2\nawait"):
            assert words in error
    assert "ERR_ORIGIN_REFUSED" in session.error(f"http.get('{other_site.url}')")
    forged = "http.get(site, { headers: { Host: 'other' } })"
    assert "ERR_INVALID_REQUEST" in session.error(forged)
    assert other_site.seen == []


def test_a_body_outlasts_its_cell_a_failure_and_a_restart(start, web, session, site):
    noise = os.urandom(3 << 20)
    site.routes["/noise"] = lambda it: it.reply(
        gzip.compress(noise, 1), headers=[("Content-Encoding", "gzip")]
    )
    session.out("const small = await fetch(site + '/gzip'), large = await fetch(site + '/noise')")
    session.out("const old = await new Promise((resolve) => http.get(site + '/noise', resolve))")
    session.error("const table = await fetch(site + '/table.csv'); table.no.such")
    web.close()
    printed = session.on(start()).out("""
const bytes = Buffer.from(await large.arrayBuffer());
const unpacked = require('zlib').gunzipSync(Buffer.concat(await old.toArray()));
console.log(await small.text() === await table.text(), bytes.length, bytes.equals(unpacked))""")
    assert printed == f"true {len(noise)} true"


def test_a_body_that_cannot_be_kept_is_an_error_and_never_short(session):
    session.out("""
const endless = await fetch(site + '/drip?lines=1000000&seconds=0.01');
const huge = await fetch(site + '/large?mb=40');
const old = await new Promise((resolve) => http.get(site + '/large?mb=40', resolve));""")
    for code in ("await endless.text()", "await huge.text()", "old.resume()"):
        assert "read its body in the same cell" in session.error(code)


def test_a_crowd_of_requests_does_not_push_out_bodies_that_are_being_read(session, site):
    site.routes["/page"] = lambda it: it.reply(b"x" * 600_000)
    printed = session.out("""
const size = async () => (await (await fetch(site + '/page')).arrayBuffer()).byteLength;
console.log(new Set(await Promise.all(Array.from({ length: 200 }, size))))""")
    assert printed == "Set(1) { 600000 }"


def test_a_damaged_encoding_is_an_error(session, site):
    site.routes["/mirror"] = mirror
    code = """
const options = { method: 'POST', body: %s, headers: { 'Content-Encoding': 'gzip' } };
await (await fetch(site + '/mirror', options)).text()"""
    assert "Z_DATA_ERROR" in session.error(code % "'this is not gzip'")
    cut = "require('zlib').gzipSync('some words').subarray(0, -10)"
    assert "unexpected end of file" in session.error(code % cut)


def test_a_stopped_cell_leaves_nothing_that_runs_later(session, site):
    release = threading.Event()
    site.routes["/held"] = lambda it: release.wait(60)

    def stalled(it):
        it.begin(200, [("Content-Length", "10")])
        release.wait(60)

    site.routes["/stalled"] = stalled
    session.out("await fetch(site); http.get(site); const stop = new AbortController()")
    late = session.run(
        """
const options = { signal: stop.signal }, leak = () => console.log('leaked');
const reader = (await fetch(site + '/stalled', options)).body.getReader();
reader.read().then(leak, leak);
http.get(site + '/held', options).on('error', leak);
await fetch(site + '/held', options).then(leak, leak)""",
        timeout=3,
    )
    release.set()
    assert (late["verdict"], late["session_state"]) == ("TLE", "kept")
    printed = session.out("""
stop.abort();
const { status } = await fetch(site + '/echo');
console.log(status, await reader.read().catch((it) => it.cause.code))""")
    assert printed == "200 ERR_RESPONSE_ENDED"


def test_what_cannot_be_honoured_is_refused_by_name(session, site):
    secure = "https.get(site.replace('http', 'https'), %s)"
    for code, words in [
        (secure % "{ ca: 'text' }", "option ca is not available"),
        (secure % "{ agent: new https.Agent({ cert: 'a', key: 'b' }) }", "option cert"),
        (secure % "{ checkServerIdentity() {} }", "option checkServerIdentity"),
        (secure % "{ servername: 'other' }", "servername"),
        ("http.get(site, { socketPath: '/workspace/socket' })", "option socketPath"),
        ("http.get(site, { agent: Object.assign(new http.Agent(), { proxy: site }) })", "An agent"),
        ("http.get(site, { path: site })", "as for a proxy"),
        ("http.get(site, { headers: { Upgrade: 'websocket' } })", "WebSocket"),
        ("http.get(site, { hostname: '127.0.0.1/a' })", "ENOTFOUND"),
        ("await fetch(site, { dispatcher: {} })", "dispatcher"),
        ("require('net').connect()", "no sockets or servers. fetch"),
        ("http.createServer().listen()", "no sockets or servers. fetch"),
    ]:
        assert words in session.error(code)
    assert site.seen == []


def test_a_failed_handshake_says_that_checks_stay_on(start, site):
    url = site.url.replace("http", "https")
    code = f"require('https').get('{url}', {{ rejectUnauthorized: false, timeout: 0 }})"
    site.RequestHandlerClass = lambda peer, *_: (peer.recv(4096), peer.sendall(b"not TLS at all"))
    error = start("--allow-net", url).session("node").error(code)
    assert "ERR_TLS" in error
    assert "code cannot turn that off" in error


def test_with_nothing_lent_only_local_urls_work(start, site):
    session = start().session("node")
    for code in (f"await fetch('{site.url}')", f"require('http').get('{site.url}')"):
        assert "there is no network" in session.error(code)
    assert session.out("console.log(await (await fetch('data:,a')).text())") == "a"
    assert site.seen == []


def test_a_process_can_fetch(web, site):
    code = f"fetch('{site.url}/table.csv').then((it) => it.text()).then(console.log)"
    reply = web.session("bash").run(f'node -e "{code}"')
    assert (reply["stdout"].split()[-1], reply["requests"]) == ("5,Köln", {site.url: 1})
