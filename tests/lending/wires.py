"""What the tests of the host's HTTP share: a guest that calls the services, and odd servers."""

import contextlib
import json
import select
import socket
import socketserver
import ssl
import subprocess
import time
from urllib.parse import urlsplit

from harness import Cellkeep
from sites import InBackground, Site

# No library stands between these and the host, so a test can send what a library would not.
GUEST = """
import asyncio, json
services = __import__("cellkeep.services").services

def call(name, body=b"", **header):
    answer = services.call(name, header, body)
    return answer.header, bytes(answer.body)

def begin(url, method="GET", body=b"", **more):
    return call("http_request", body, url=url, method=method, **more)

def rest(id):
    pieces, done = [], id is None
    while not done:
        header, piece = call("http_read", id=id)
        pieces.append(piece)
        done = header["done"]
    return b"".join(pieces)

def fetch(*args, **more):
    head, body = begin(*args, **more)
    return {**head, "body": (body + rest(head["id"])).decode("latin-1")}

def upload(url, pieces, method="POST", **more):
    id = call("http_open", url=url, method=method, **more)[0]["id"]
    for piece in pieces:
        call("http_write", piece, id=id)
    head, body = call("http_finish", id=id)
    return {**head, "body": (body + rest(head["id"])).decode("latin-1")}

def attempt(work, *args, **more):
    try:
        return work(*args, **more)
    except services.ServiceError as error:
        return {"code": error.code, "message": str(error)}
"""
NO_PROXIES = dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"], "")


class Guest:
    """A Python session that has the functions of `GUEST`."""

    def __init__(self, server):
        self.server, self.session = server, server.session()
        self.session.out(GUEST)

    def value(self, code, **options):
        """The value of the last line of `code`."""
        *lines, last = code.strip().split("\n")
        return json.loads(
            self.session.out("\n".join([*lines, f"print(json.dumps({last}))"]), **options)
        )

    def fetch(self, url, **more):
        """The response, or the `code` and `message` of the error."""
        return self.value(f"attempt(fetch, {url!r}, **{more!r})")


def allowing(*origins):
    return [word for origin in origins for word in ("--allow-net", origin)]


@contextlib.contextmanager
def guest_of(folder, flags, env=None):
    server = Cellkeep(folder / "state", flags, {**NO_PROXIES, **(env or {})})
    try:
        yield Guest(server)
    finally:
        server.stop()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Wire(InBackground, socketserver.ThreadingTCPServer):
    """Gives each connection to `script`, with the head of its first request."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, script=None):
        super().__init__(("127.0.0.1", 0), None)
        self.script, self.heads, self.open = script, [], set()
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def finish_request(self, connection, _):
        self.open.add(connection)
        with contextlib.suppress(ConnectionError):
            head = b""
            while not head.endswith(b"\r\n\r\n") and (byte := connection.recv(1)):
                head += byte
            self.heads.append(head)
            self.script(connection, head)
        self.open.remove(connection)


def until_closed(connection):
    """All that the client sends before it hangs up."""
    return b"".join(iter(lambda: connection.recv(1 << 16), b""))


def answering(response, *, then_wait=False):
    def script(connection, _):
        connection.sendall(response)
        if then_wait:
            until_closed(connection)

    return script


def proxy_to(*sites):
    """The script of a proxy that reaches only `sites`, which it tells apart by their ports."""

    def script(client, head):
        method, target, rest = head.split(b" ", 2)
        url = urlsplit(b"//" + target if method == b"CONNECT" else target)
        if url.port not in [site.server_port for site in sites]:
            return client.sendall(b"HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n")
        with socket.create_connection(("127.0.0.1", url.port)) as server:
            if method == b"CONNECT":
                client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                # It is careless, and passes its own credentials on.
                server.sendall(b" ".join([method, url.path, rest]))
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(1 << 16)):
                    return None
                (server if source is client else client).sendall(data)

    return script


def make_certificates(folder):
    """Makes `roots/ca.pem`, and under it `site.pem` for the name localhost alone."""

    def make(name, *options):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
        command = ["openssl", "req", "-x509", "-config", "empty.cnf", "-days", "2", *key]
        names = ["-subj", f"/CN={name}", "-keyout", f"{name}.key"]
        subprocess.run([*command, *names, *options], cwd=folder, check=True, capture_output=True)

    (folder / "roots").mkdir()
    (folder / "empty.cnf").write_text("[req]\ndistinguished_name = none\n[none]\n")
    make("ca", "-out", "roots/ca.pem", "-addext", "basicConstraints=critical,CA:TRUE")
    issuer = ["-CA", "roots/ca.pem", "-CAkey", "ca.key"]
    uses = ["-addext", "subjectAltName=DNS:localhost", "-addext", "extendedKeyUsage=serverAuth"]
    make("site", "-out", "site.pem", *issuer, *uses)


class SecureSite(Site):
    def __init__(self, folder):
        super().__init__()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(folder / "site.pem", folder / "site.key")
        self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"https://localhost:{self.server_port}"
