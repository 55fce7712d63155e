"""A web server on loopback, which records what it is sent."""

import contextlib
import gzip
import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Seen:
    method: str
    path: str
    headers: object
    body: bytes


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        # Many tests hang up early.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def serve(self):
        self.body = self.read_body()
        self.server.seen.append(Seen(self.command, self.path, self.headers, self.body))
        url = urlsplit(self.path)
        self.query = dict(parse_qsl(url.query))
        self.server.routes.get(url.path, lambda it: it.reply(b"not found", 404))(self)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = serve

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        pieces = []
        while size := int(self.read_line(), 16):
            pieces.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(pieces)

    def read_line(self):
        if line := self.rfile.readline():
            return line
        raise ConnectionAbortedError

    def begin(self, status=200, headers=()):
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()

    def reply(self, body, status=200, headers=()):
        self.begin(status, [*headers, ("Content-Length", str(len(body)))])
        if self.command != "HEAD":
            self.wfile.write(body)

    def reply_in_pieces(self, pieces, headers=()):
        self.begin(200, [*headers, ("Transfer-Encoding", "chunked")])
        for piece in pieces:
            self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


def echo(it):
    headers = {name.lower(): value for name, value in it.headers.items()}
    seen = {"method": it.command, "path": it.path, "headers": headers}
    seen["body"] = it.body.decode("latin-1")
    it.reply(json.dumps(seen).encode(), headers=[("Content-Type", "application/json")])


def slow(it):
    time.sleep(float(it.query["seconds"]))
    it.reply(b"late")


def drip(it):
    def lines():
        for number in range(int(it.query["lines"])):
            yield b"%d\n" % number
            time.sleep(float(it.query["seconds"]))

    it.reply_in_pieces(lines())


def cut(it):
    it.begin(200, [("Content-Length", "100")])
    it.wfile.write(b"only a part")
    it.close_connection = True


TABLE = b"n,city\n4,Oslo\n5,K\xc3\xb6ln\n"
ROUTES = {
    "/table.csv": lambda it: it.reply(TABLE, headers=[("Content-Type", "text/csv; charset=utf-8")]),
    "/gzip": lambda it: it.reply(gzip.compress(TABLE), headers=[("Content-Encoding", "gzip")]),
    "/status": lambda it: it.reply(b"as asked", int(it.query["code"])),
    "/redirect": lambda it: it.reply(
        b"", int(it.query.get("code", 302)), [("Location", it.query["to"])]
    ),
    "/large": lambda it: it.reply_in_pieces(b"x" * (1 << 20) for _ in range(int(it.query["mb"]))),
    "/echo": echo,
    "/slow": slow,
    "/drip": drip,
    "/cut": cut,
}


class InBackground:
    """Has a server serve on a thread, for as long as a `with` lasts."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Site(InBackground, ThreadingHTTPServer):
    """A test may add to `routes`. `seen` holds the requests so far."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes, self.seen = dict(ROUTES), []
        self.url = f"http://127.0.0.1:{self.server_port}"
