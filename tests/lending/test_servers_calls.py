"""A call means the same on each transport, and with each revision of the protocol."""

import json

import pytest
from depot import NEWEST, Depot
from depots import eventually, lending, program
from sites import Site

PROGRAMS = {
    "oldest": {"revision": "2024-11-05"},
    "noisy": {"noisy": True},
    "newest": {"revision": NEWEST},
}
ENDPOINTS = {
    "http": {},
    "streaming": {"stream": True},
    "newest_http": {"revision": NEWEST},
}


@pytest.fixture(scope="module")
def host():
    with Site() as site:
        yield site


@pytest.fixture(scope="module")
def code(tmp_path_factory, host):
    servers = {name: program(**options) for name, options in PROGRAMS.items()}
    for name, options in ENDPOINTS.items():
        host.routes[f"/{name}"] = Depot(**options).route
        servers[name] = {"url": f"{host.url}/{name}", "allow": ["*"]}
    with lending(tmp_path_factory.mktemp("calls"), servers, "--limit", "tool_result_mb=2") as code:
        yield code


@pytest.fixture(params=[*PROGRAMS, *ENDPOINTS])
def depot(request):
    return f"tools.{request.param}"


def text(words):
    return {"type": "text", "text": words}


def test_numbers_and_text_go_both_ways_exactly(code, depot):
    values = [2**53 + 1, 2**64, -(10**40) - 1, 0.1, 1e20, 5e-324, -0.0, 1.0, "é\n\u2028😀\0"]
    assert repr(code(f"{depot}.echo(values={values!r})")["values"]) == repr(values)


def test_a_result_is_structured_content_or_else_text_or_else_blocks(code, depot):
    picture = {"type": "image", "data": "AAEC", "mimeType": "image/png"}
    for result, expected in [
        ({"structuredContent": {}, "content": [text("no")]}, {}),
        ({"structuredContent": [0], "isError": False}, [0]),
        ({"structuredContent": None, "content": [text("a"), text("[1]")]}, "a\n[1]"),
        ({"content": [text("a"), picture]}, [text("a"), picture]),
        ({"content": [{"type": "hologram"}]}, [{"type": "hologram"}]),
        ({"content": []}, []),
    ]:
        assert code(f"{depot}.reply(**{result!r})") == expected
    halved = json.dumps({"content": [text("cut \ud83d")]})
    assert code(f"{depot}.raw(json={halved!r})") == "cut \ufffd"


def test_a_failure_has_the_servers_words(code, depot):
    for call, words in [
        (f"reply(isError=True, structuredContent={{}}, content=[{text('sold out')}])", "sold out"),
        ("reply(isError=True, structuredContent={'why': 'late'})", "late"),
        ("fail(message='n must be odd')", "n must be odd"),
        ("reply(resultType='input_required', requestState='x')", "input_required"),
        ("""raw(json='{"structuredContent": {"x": NaN}}')""", "not valid JSON"),
        ("raw(json='null')", "no result"),
    ]:
        kind, message = code(f"{depot}.{call}")
        assert kind == "ERR_TOOL_FAILED" and words in message


def test_a_result_over_the_limit_fails_its_call_alone(code, depot):
    before = code(f"{depot}.events()")["calls"]
    kind, message = code(f"{depot}.large(mb=5)")
    assert kind == "ERR_RESULT_TOO_LARGE" and "2 MiB" in message and "tool_result_mb" in message
    assert code(f"len({depot}.large(mb=1)['rows'])") == 2
    assert code(f"{depot}.events()")["calls"] == [*before, "large", "large"]


def test_a_call_that_is_given_up_is_cancelled(code, depot):
    reply = code.session.run(f"""
task = asyncio.create_task({depot}.wait.call_async())
while not (waiting := {depot}.events()["waiting"]):
    await asyncio.sleep(0.01)
task.cancel()
while waiting[0] not in {depot}.events()["cancelled"]:
    await asyncio.sleep(0.01)
""")
    assert reply["ok"] and reply["tool_calls"][f"{depot[6:]}.wait"] == 1


def test_a_timeout_cancels_the_call_and_keeps_the_server(code):
    before = code("tools.oldest.events()")["waiting"]
    reply = code.session.run("tools.oldest.wait()", timeout=2)
    assert (reply["verdict"], reply["session_state"]) == ("TLE", "kept")
    assert reply["tool_calls"] == {"oldest.wait": 1}
    *earlier, last = code("tools.oldest.events()")["waiting"]
    assert earlier == before
    eventually(lambda: last in code("tools.oldest.events()")["cancelled"])


def test_a_changed_list_is_followed(code, depot):
    if "newest" in depot:
        eventually(lambda: code(f"{depot}.events()")["listeners"])
    code(f"{depot}.change(add='told', tell=True)")
    eventually(lambda: "told" in code(f"list({depot})"))
    code(f"{depot}.change(add='untold', tell=False)")
    assert code(f"{depot}.untold(n=1)") == {"n": 1}


def test_the_newest_revision_repeats_marked_arguments_in_headers(code, host):
    assert code("tools.newest_http.regional(region='north')") == {"region": "north"}
    [call] = [seen for seen in host.seen if b'"north"' in seen.body]
    assert (call.headers["Mcp-Name"], call.headers["Mcp-Param-Region"]) == ("regional", "north")


def test_arguments_that_a_server_could_not_parse_are_not_sent(code):
    send = "__import__('cellkeep.services').services.call"
    send += "('tool_call', {'server': 'oldest', 'tool': 'echo'}, %r).body"
    for body in [b"[1]", b"{} {}", b'{"a": "\\ud83d"}', b'{"a": "\xff"}', b'{"a":' * 999]:
        reply = code.session.run(send % body)
        assert "must be a JSON object" in reply["stderr"] and "tool_calls" not in reply
    assert code(f"json.loads(bytes({send}))" % b'\n{"a":\r\n1}\n') == {"a": 1}


def test_a_result_counts_against_the_cells_memory(tmp_path):
    limits = ("--limit", "memory_mb=256", "--limit", "tool_result_mb=200")
    with lending(tmp_path, {"depot": program()}, *limits) as code:
        reply = code.session.run("tools.depot.large(mb=130)")
        assert reply["verdict"] == "MLE" and "MiB more" in reply["stderr"]
        assert code("tools.depot.echo(n=1)") == {"n": 1}
