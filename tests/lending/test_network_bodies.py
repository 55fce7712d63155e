"""Bodies stream both ways, and what a cell leaves open is bounded and then closed."""

import hashlib
import random
import threading
import time

import pytest
from wires import allowing, answering, eventually, guest_of, until_closed

ENDLESS = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
MOST_CONNECTED = 128


@pytest.fixture(scope="module")
def guest(tmp_path_factory, api, wire):
    folder = tmp_path_factory.mktemp("bodies")
    (folder / "cellkeep.toml").write_text("[limits]\nmemory_mb = 300\ncalls_in_flight = 2\n")
    flags = [*allowing(api.url, wire.url), "--config", str(folder / "cellkeep.toml")]
    with guest_of(folder, flags) as guest:
        yield guest


@pytest.fixture
def gate(api):
    """The start of a cell. The body of `id` comes only once the cell has called `release`."""
    released = threading.Event()

    def pieces():
        released.wait(60)
        yield b"at last"

    api.routes["/gate"] = lambda it: it.reply_in_pieces(pieces())
    api.routes["/release"] = lambda it: (released.set(), it.reply(b""))
    yield f"""
id = begin('{api.url}/gate')[0]['id']
release = lambda: fetch('{api.url}/release')
"""
    released.set()


def test_small_bodies_come_with_their_heads(guest, api):
    code = f"[begin('{api.url}/table.csv')[0]['id'] for _ in range(20)]"
    assert None in guest.value(code)


def test_a_body_larger_than_memory_passes_in_pieces(guest, api):
    code = f"""
head, piece = begin('{api.url}/large?mb=400')
sizes, done = [len(piece)], False
while not done:
    header, piece = call('http_read', id=head['id'])
    sizes.append(len(piece))
    done = header['done']
[sum(sizes), max(sizes), min(sizes[1:-1])]"""
    total, largest, smallest = guest.value(code, timeout=120)
    assert total == 400 << 20 and largest < 2 << 20 and smallest > 0


def test_many_chunks_keep_their_order(guest, api):
    chance = random.Random(1)
    chunks = [chance.randbytes(chance.choice([1, 7, 3000])) for _ in range(3000)]
    api.routes["/chunks"] = lambda it: it.reply_in_pieces(chunks)
    body = f"fetch('{api.url}/chunks')['body'].encode('latin-1')"
    digest = guest.value(f"import hashlib\nhashlib.sha256({body}).hexdigest()")
    assert digest == hashlib.sha256(b"".join(chunks)).hexdigest()


def test_a_read_that_timed_out_loses_nothing(guest, gate):
    code = """
late = attempt(call, 'http_read', id=id, timeout=0.05)['code']
release()
[late, rest(id).decode(), attempt(rest, id)['code']]"""
    assert guest.value(gate + code) == ["ETIMEDOUT", "at last", "ERR_RESPONSE_ENDED"]


def test_a_read_that_was_cancelled_while_it_waited_loses_nothing(guest, gate):
    code = """
task = asyncio.ensure_future(services.submit('http_read', {'id': id}))
await asyncio.sleep(0.05)
task.cancel()
await asyncio.wait([task])
release()
rest(id).decode()"""
    assert guest.value(gate + code) == "at last"


def test_a_piece_that_the_guest_never_took_fails_the_next_read(guest, api):
    code = f"""
head, first = begin('{api.url}/large?mb=8')
call('http_read', id=head['id'], offset=len(first))
attempt(call, 'http_read', id=head['id'], offset=len(first))['code']"""
    assert guest.value(code) == "ERR_RESPONSE_ENDED"


def test_closing_ends_a_read_that_waits(guest, gate):
    code = """
task = asyncio.ensure_future(services.submit('http_read', {'id': id}))
await asyncio.sleep(0.05)
call('http_close', id=id)
call('http_close', id='unknown')
await asyncio.wait([task])
task.exception().code"""
    assert guest.value(gate + code) == "ERR_RESPONSE_ENDED"


def test_an_id_ends_with_its_cell(guest, gate):
    guest.session.out(gate)
    assert guest.value("attempt(rest, id)['code']") == "ERR_RESPONSE_ENDED"


def test_calls_overlap_up_to_the_limit(guest, api):
    pair, waiting, most = threading.Barrier(2), [], []

    def meet(it):
        waiting.append(it)
        most.append(len(waiting))
        pair.wait(60)
        waiting.pop()
        it.reply(b"")

    api.routes["/meet"] = meet
    code = f"""
request = dict(method='GET', url='{api.url}/meet')
calls = [services.submit('http_request', request) for _ in range(8)]
len(await asyncio.gather(*calls))"""
    assert (guest.value(code), max(most)) == (8, 2)


def test_small_bodies_that_are_left_unread_can_all_be_read(guest, api):
    def after_the_head():
        time.sleep(0.02)
        yield b"x" * 100_000

    api.routes["/medium"] = lambda it: it.reply_in_pieces(after_the_head())
    code = f"""
begun = [begin('{api.url}/medium') for _ in range({MOST_CONNECTED} * 2)]
list({{len(first + rest(head['id'])) for head, first in begun}})"""
    assert guest.value(code, timeout=120) == [100_000]


def test_the_oldest_unread_response_makes_way(guest, wire):
    wire.script = answering(ENDLESS, then_wait=True)
    code = f"""
poll = lambda id: attempt(call, 'http_read', id=id, timeout=0)
wanted = begin('{wire.url}')[0]['id']
poll(wanted)
ids = [begin('{wire.url}')[0]['id'] for _ in range({MOST_CONNECTED} + 9)]
[poll(id) for id in [wanted, *ids]]"""
    errors = guest.value(code, timeout=120)
    codes = ["ETIMEDOUT"] + ["ERR_RESPONSE_ENDED"] * 10 + ["ETIMEDOUT"] * (MOST_CONNECTED - 1)
    assert [error["code"] for error in errors] == codes
    assert f"only {MOST_CONNECTED}" in errors[1]["message"]
    eventually(lambda: not wire.open)


@pytest.mark.parametrize("response", [b"", ENDLESS])
def test_a_timeout_of_the_cell_hangs_up_and_keeps_the_variables(guest, wire, response):
    wire.script, before = answering(response, then_wait=True), len(wire.heads)
    reply = guest.session.run(f"kept = 1; fetch('{wire.url}')", timeout=2)
    assert (reply["verdict"], reply["session_state"]) == ("TLE", "kept")
    assert reply["requests"] == {wire.url: 1}
    eventually(lambda: len(wire.heads) > before and not wire.open)


@pytest.mark.parametrize(("method", "length"), [("POST", None), ("GET", None), ("PUT", 3_000_002)])
def test_a_body_is_sent_in_pieces(guest, api, method, length):
    pieces = "[b'a', b'', b'b' * 3_000_000, b'c']"
    guest.value(f"upload('{api.url}/none', {pieces}, {method!r}, length={length})")
    seen = api.seen[-1]
    assert seen.body == b"a" + b"b" * 3_000_000 + b"c"
    assert seen.headers["Content-Length"] == (length and str(length))


def test_an_upload_larger_than_memory(guest, wire):
    def count(connection, _):
        left = 400 << 20
        while left and (data := connection.recv(1 << 20)):
            left -= len(data)
        connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n%d left" % left)

    wire.script = count
    code = f"upload('{wire.url}', [bytes(1 << 20)] * 400, length=400 << 20)['body']"
    assert guest.value(code, timeout=120) == "0 left"


@pytest.mark.parametrize("pieces", [[b"ab"], [b"ab", b"cdGET / HTTP/1.1\r\n\r\n"]])
def test_a_body_must_have_the_length_that_was_given(guest, wire, pieces):
    bodies = []
    wire.script = lambda connection, _: bodies.append(until_closed(connection))
    error = guest.value(f"attempt(upload, '{wire.url}', {pieces}, length=4)")
    assert error["code"] == "ERR_INVALID_REQUEST"
    eventually(lambda: bodies)
    assert bodies[0] in (b"", b"ab")


def test_a_body_that_is_abandoned_does_not_look_whole(guest, wire):
    bodies = []
    wire.script = lambda connection, _: bodies.append(until_closed(connection))
    guest.session.out(f"""
id = call('http_open', url='{wire.url}', method='POST')[0]['id']
call('http_write', b'part', id=id)""")
    eventually(lambda: bodies)
    assert not bodies[0].endswith(b"0\r\n\r\n")


def test_a_write_that_timed_out_ends_the_request(guest, wire):
    done = threading.Event()
    wire.script = lambda *_: done.wait(60)
    code = f"""
id = call('http_open', url='{wire.url}', method='POST')[0]['id']
while isinstance(error := attempt(call, 'http_write', bytes(1 << 20), id=id, timeout=0.1), tuple):
    pass
[error['code'], attempt(call, 'http_finish', id=id)['code']]"""
    assert guest.value(code) == ["ETIMEDOUT", "ERR_RESPONSE_ENDED"]
    done.set()


def test_an_answer_before_the_end_of_the_body_stands(guest, wire):
    wire.script = answering(b"HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n", then_wait=True)
    assert guest.value(f"upload('{wire.url}', [bytes(1 << 20)] * 20)['status']") == 413
