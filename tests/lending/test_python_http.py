"""Python's HTTP libraries, whose requests the host sends."""

import hashlib
import socket
import threading

import pytest
from harness import Cellkeep
from sites import Site
from wires import NO_PROXIES, SecureSite, allowing, make_certificates

START = """
import asyncio, hashlib, http.client, io, json, os, ssl, urllib.error, urllib.request
import httpx, pandas as pd, requests, urllib3
from urllib.request import urlopen

def failure(call):
    try:
        call()
    except Exception as error:
        return error
    raise AssertionError("it did not fail")

def fails(kind, call, words=""):
    error = failure(call)
    assert isinstance(error, kind) and words in str(error), repr(error)
    return error
"""
TABLE = "n,city\n4,Oslo\n5,Köln\n"


def add_routes(site):
    files, meeting = {}, threading.Barrier(4)

    def file(it):
        if it.command == "PUT":
            files[it.query["name"]] = it.body
        it.reply(files[it.query["name"]])

    def meet(it):
        meeting.wait(60)
        it.reply(b"met")

    def stall(it):
        it.begin(200, [("Transfer-Encoding", "chunked")])
        it.wfile.write(b"6\r\nfirst\n\r\n")
        # Until the client hangs up.
        it.rfile.read(1)
        it.close_connection = True

    def cut_late(it):
        it.begin(200, [("Content-Length", str(9 << 20))])
        it.wfile.write(b"x" * (8 << 20))
        it.close_connection = True

    cookies = [("Set-Cookie", "a=1"), ("Set-Cookie", "b=2"), ("Location", "/echo")]
    site.routes |= {
        "/file": file,
        "/meet": meet,
        "/stall": stall,
        "/cut-late": cut_late,
        "/hang-up": lambda it: setattr(it, "close_connection", True),
        "/login": lambda it: it.reply(b"", 302, cookies),
        "/digest": lambda it: it.reply(hashlib.sha256(it.body).hexdigest().encode()),
    }


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A session that may reach a site, that site's port by `https`, and a port that refuses."""
    with Site() as site, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        add_routes(site)
        names = {
            "url": site.url,
            "not_tls": site.url.replace("http:", "https:"),
            "closed": f"http://127.0.0.1:{closed.getsockname()[1]}",
        }
        server = Cellkeep(tmp_path_factory.mktemp("state"), allowing(*names.values()), NO_PROXIES)
        try:
            session = server.session()
            session.out(f"{START}\nglobals().update({names}, TABLE={TABLE!r})", timeout=120)
            yield session, site
        finally:
            server.stop()


@pytest.fixture
def run(shared):
    return lambda code: shared[0].out(code, timeout=120)


def test_urllib_and_http_client(run):
    run("""
with urlopen(url + "/redirect?to=/table.csv") as page:
    assert (page.status, page.reason, page.url) == (200, "OK", url + "/table.csv")
    assert dict(page.headers)["Content-Type"] == "text/csv; charset=utf-8"
    assert [line.decode() for line in page] == TABLE.splitlines(True)
error = fails(urllib.error.HTTPError, lambda: urlopen(url + "/status?code=404"))
assert (error.code, error.read()) == (404, b"as asked")
seen = json.load(urlopen(urllib.request.Request(url + "/echo", b"a=1", {"X-Name": "é"})))
assert (seen["method"], seen["body"], seen["headers"]["x-name"]) == ("POST", "a=1", "é")
pieces = [b"a\\r\\n", b"0\\r\\n\\r\\n"]
assert json.load(urlopen(url + "/echo", iter(pieces)))["body"].encode() == b"".join(pieces)
assert os.path.getsize(urllib.request.urlretrieve(url + "/large?mb=5", "large")[0]) == 5 << 20

connection = http.client.HTTPConnection(url.removeprefix("http://"))
for method, path, body in [
    ("HEAD", "/table.csv", ""),
    ("GET", "/drip?lines=2&seconds=0", "0\\n1\\n"),
    ("GET", "/table.csv", TABLE),
]:
    connection.request(method, path)
    assert connection.getresponse().read().decode() == body
""")


def test_requests_and_httpx(run):
    run("""
for client in (requests.Session(), httpx.Client(follow_redirects=True)):
    with client:
        assert client.get(url + "/table.csv").text == TABLE
        assert client.get(url + "/gzip").content == TABLE.encode()
        assert client.head(url + "/table.csv").content == b""
        page = client.get(url + "/login")
        assert len(page.history) == 1 and page.json()["headers"]["cookie"] == "a=1; b=2"
        seen = client.post(url + "/echo", params={"q": "é &"}, json=[1], auth=("u", "p")).json()
        assert (seen["path"], seen["body"]) == ("/echo?q=%C3%A9+%26", "[1]")
        assert seen["headers"]["authorization"] == "Basic dTpw"
        assert client.post(url + "/redirect?code=307&to=/echo", json=[2]).json()["body"] == "[2]"
        assert client.post(url + "/echo").json()["headers"]["content-length"] == "0"
        body = client.post(url + "/echo", files={"f": ("a.txt", b"inside")}).json()["body"]
        assert 'filename="a.txt"' in body and "\\r\\n\\r\\ninside\\r\\n" in body
        assert client.get(url + "/status?code=503").status_code == 503
assert not [name for name in os.listdir("/tmp") if name.endswith(".pem")]
""")


def test_large_and_streamed_bodies(run):
    run("""
data = os.urandom((3 << 20) + 5)
open("upload", "wb").write(data)
for body in (lambda: data, lambda: open("upload", "rb"), lambda: iter([data[:9], data[9:]])):
    digest = hashlib.sha256(data).hexdigest()
    assert requests.put(url + "/digest", body()).text == digest
    assert httpx.put(url + "/digest", content=body(), timeout=60).text == digest
assert requests.put(url + "/file?name=a", data).content == data

with requests.get(url + "/stall", stream=True) as page:
    assert next(page.iter_lines()) == b"first"
with httpx.stream("GET", url + "/stall", timeout=60) as page:
    assert next(page.iter_lines()) == "first"

async def pieces():
    yield data
async with httpx.AsyncClient(timeout=60) as client:
    async with client.stream("PUT", url + "/file?name=b", content=pieces()) as page:
        assert b"".join([piece async for piece in page.aiter_bytes()]) == data
""")


def test_awaited_requests_overlap(run):
    run("""
async with httpx.AsyncClient(timeout=100) as client:
    pages = await asyncio.gather(*(client.get(url + "/meet") for _ in range(4)))
    assert [page.text for page in pages] == ["met"] * 4
    pages = await asyncio.gather(*(client.get(f"{url}/echo?{n}") for n in range(150)))
    assert [page.json()["path"] for page in pages] == [f"/echo?{n}" for n in range(150)]
""")


def test_pandas_and_display_objects(run):
    run("""
table = pd.read_csv(url + "/table.csv")
assert list(table.city) == ["Oslo", "Köln"] and pd.read_csv(url + "/gzip").equals(table)
def served(name, data):
    requests.put(f"{url}/file?name={name}", data)
    return f"{url}/file?name={name}"
assert pd.read_parquet(served("p", table.to_parquet())).equals(table)
assert pd.read_json(served("j", table.to_json())).equals(table)

from IPython.display import JSON, Image, Markdown
assert Markdown(url=url + "/table.csv").data == Markdown(served("m", TABLE.encode())).data == TABLE
assert JSON(url=url + "/echo").data["method"] == "GET"
assert Image(served("i", b"picture")).data == b"picture" and Image(url=url + "/none").data is None
""")


def test_each_library_raises_its_own_errors(run):
    run("""
errors = requests.exceptions
error = fails(urllib.error.URLError, lambda: urlopen(closed))
assert isinstance(error.reason, ConnectionRefusedError)
fails(errors.ConnectionError, lambda: requests.get(closed), "NewConnectionError")
fails(httpx.ConnectError, lambda: httpx.get(closed, timeout=60))

slow = url + "/slow?seconds=30"
fails(TimeoutError, lambda: urlopen(slow, timeout=0.1))
fails(errors.ReadTimeout, lambda: requests.get(slow, timeout=(60, 0.1)))
fails(httpx.ReadTimeout, lambda: httpx.get(slow, timeout=httpx.Timeout(60, read=0.1)))

fails(http.client.RemoteDisconnected, lambda: urlopen(url + "/hang-up"))
fails(errors.ConnectionError, lambda: requests.get(url + "/hang-up"), "Connection aborted")
fails(httpx.RemoteProtocolError, lambda: httpx.get(url + "/hang-up", timeout=60))

cut = url + "/cut-late"
assert fails(http.client.IncompleteRead, lambda: urlopen(cut).read()).partial
fails(urllib.error.ContentTooShortError, lambda: urllib.request.urlretrieve(cut, "cut"))
fails(errors.ChunkedEncodingError, lambda: requests.get(cut))
fails(httpx.RemoteProtocolError, lambda: httpx.get(cut, timeout=60))
for get in (lambda url: urlopen(url).read(), requests.get, httpx.get):
    failure(lambda: get(url + "/cut"))

fails(httpx.UnsupportedProtocol, lambda: httpx.get("no-scheme"))
for length in ("9", "many"):
    request = urllib.request.Request(url + "/echo", b"a", {"Content-Length": length})
    fails(OSError, lambda: urlopen(request), "Content-Length")
""")


def test_a_refused_origin_is_named_and_is_not_retried(run, other_site):
    run(f"""
other = {other_site.url!r}
patient = requests.Session()
retries = urllib3.Retry(9, backoff_factor=100)
patient.mount("http://", requests.adapters.HTTPAdapter(max_retries=retries))
persistent = httpx.Client(transport=httpx.HTTPTransport(retries=20), follow_redirects=True)
for target in (other, url + "/redirect?to=" + other):
    fails(urllib.error.URLError, lambda: urlopen(target), closed)
    fails(requests.ConnectionError, lambda: patient.get(target), closed)
    fails(httpx.ConnectError, lambda: persistent.get(target), closed)
""")
    assert other_site.seen == []


def test_a_setting_that_cannot_be_honoured_is_refused_before_anything_is_sent(shared):
    reply = shared[0].run("""
open("own.pem", "w").write("-----BEGIN CERTIFICATE-----")
own = ssl.create_default_context(cafile="own.pem")
signed = ssl.create_default_context()
signed.load_cert_chain("own.pem")
proxies = {"http": closed, "https": closed}
proxied = urllib.request.build_opener(urllib.request.ProxyHandler(proxies))
pinned = urllib3.PoolManager(assert_fingerprint="00" * 32)
for words, call in [
    ("CA file", lambda: requests.get(not_tls, verify="own.pem")),
    ("CA file", lambda: httpx.get(not_tls, verify=own)),
    ("CA file", lambda: urlopen(not_tls, context=own)),
    ("client certificate", lambda: requests.get(not_tls, cert="own.pem")),
    ("client certificate", lambda: httpx.get(not_tls, verify=signed)),
    ("client certificate", lambda: urlopen(not_tls, context=signed)),
    ("assert_fingerprint", lambda: pinned.request("GET", not_tls)),
    ("uds", lambda: httpx.Client(transport=httpx.HTTPTransport(uds="socket")).get(url)),
]:
    fails(Exception, call, words)
patient = requests.Session()
retries = urllib3.Retry(9, backoff_factor=100)
patient.mount("https://", requests.adapters.HTTPAdapter(max_retries=retries))
for target in (url, not_tls):
    fails(requests.ConnectionError, lambda: patient.get(target, proxies=proxies), "A proxy")
    fails(httpx.ConnectError, lambda: httpx.get(target, proxy=closed), "A proxy")
    fails(urllib.error.URLError, lambda: proxied.open(target), "A proxy")
""")
    assert reply["ok"] and "requests" not in reply, reply


def test_the_host_verifies_a_certificate_whatever_code_asks(start, tmp_path):
    make_certificates(tmp_path)
    with SecureSite(tmp_path) as site:
        # The certificate is for the name alone.
        misnamed = site.url.replace("localhost", "127.0.0.1")
        roots = {"SSL_CERT_FILE": str(tmp_path / "roots/ca.pem")}
        server = start(*allowing(site.url, misnamed), env=NO_PROXIES | roots)
        code = f"""{START}
import certifi
good, bad, words = {site.url + "/table.csv"!r}, {misnamed!r}, "always verifies"
assert requests.get(good).ok and requests.get(good, verify=certifi.where()).ok
assert httpx.get(good, timeout=60).is_success and len(pd.read_csv(good)) == 2
for verify in (True, False):
    fails(requests.exceptions.SSLError, lambda: requests.get(bad, verify=verify), words)
    fails(httpx.ConnectError, lambda: httpx.get(bad, verify=verify, timeout=60), words)
careless = ssl._create_unverified_context()
error = fails(urllib.error.URLError, lambda: urlopen(bad, context=careless), words)
assert isinstance(error.reason, ssl.SSLCertVerificationError)
"""
        server.session().out(code, timeout=120)
        assert len(site.seen) == 4


def test_a_body_that_follows_its_head_outlasts_its_cell(shared, run):
    # The host reads less than this before it answers.
    shared[1].routes["/medium"] = lambda it: it.reply(b"x" * 700_000)
    # A busy machine may need longer than a cell allows for it.
    run("""
from cellkeep.lending import exchange
usual, exchange._RESCUE_SECONDS = exchange._RESCUE_SECONDS, 60
medium = urlopen(url + "/medium")
""")
    assert run("exchange._RESCUE_SECONDS = usual; print(len(medium.read()))") == "700000"


def test_a_small_body_outlasts_its_cell_and_a_large_one_is_never_cut_silently(run):
    run("""
small, large = urlopen(url + "/table.csv"), urlopen(url + "/large?mb=20")
streamed = requests.get(url + "/large?mb=20", stream=True)
client = httpx.Client(timeout=60)
opened = client.send(client.build_request("GET", url + "/large?mb=20"), stream=True)
""")
    run("""
assert small.read().decode() == TABLE
fails(OSError, large.read, "cell")
fails(requests.RequestException, lambda: streamed.content, "cell")
fails(httpx.ReadError, opened.read, "cell")
assert client.get(url + "/table.csv").text == TABLE
""")


@pytest.mark.parametrize(
    "get", ["requests.get(slow)", "await httpx.AsyncClient(timeout=None).get(slow)"]
)
def test_a_timeout_of_the_cell_keeps_its_variables(shared, run, get):
    code = f"x, slow = 1, url + '/slow?seconds=60'\ntry:\n    {get}\nexcept Exception:\n    x = 2"
    late = shared[0].run(code, timeout=2)
    assert (late["verdict"], late["session_state"]) == ("TLE", "kept")
    assert run("print(x, requests.get(url + '/table.csv').ok)") == "1 True"


def test_a_socket_is_refused_with_what_can_be_reached(shared):
    session, site = shared
    said = session.error("import socket; socket.socket()")
    assert site.url in said and "The network is not available" not in said


def test_with_nothing_lent_every_library_says_that_there_is_no_network(start, site):
    session = start().session()
    loaded = "import sys; print({'requests', 'httpx', 'urllib3', 'ssl'} & set(sys.modules))"
    assert session.out(loaded) == "set()"
    code = f"""{START}
for get in (urlopen, requests.get, httpx.get, pd.read_csv):
    fails(Exception, lambda: get({site.url!r}), "The network is not available in this sandbox")
"""
    session.out(code, timeout=120)
    assert site.seen == []
    said = session.out("!pip install requests httpx", timeout=120)
    assert said.count("Requirement already satisfied") == 2
