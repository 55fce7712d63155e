"""A tool under `ask`, on the revisions in which the server sends `elicitation/create`."""

import json

import pytest
from consent_hosts import ACCEPT, IMPORT, REFUND, HttpHost, StdioHost, http_server

REVISION = "2025-11-25"
AT_ONCE = f"""{IMPORT}import asyncio
calls = [tools.shop.refund.call_async(order=n) for n in range(3)]
print(sum(isinstance(it, dict) for it in await asyncio.gather(*calls, return_exceptions=True)))"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with http_server(tmp_path_factory.mktemp("http")) as url:
        yield url


@pytest.fixture(scope="module")
def stdio(tmp_path_factory):
    with StdioHost(tmp_path_factory.mktemp("stdio"), REVISION) as host:
        yield host


@pytest.fixture(params=["stdio", "http"])
def host(request, stdio, url):
    return stdio if request.param == "stdio" else HttpHost(url, REVISION)


def shown_arguments(question):
    return question["params"]["message"].split("\n")[3].strip()


def test_an_accepted_call_is_sent(host):
    before, call = host.refunds(), host.cell(REFUND)
    question = host.question()
    assert "\n    shop.refund\n" in question["params"]["message"]
    assert json.loads(shown_arguments(question)) == {"order": 1}
    assert host.refunds() == before
    host.send(id=question["id"], result={"action": "accept"})
    reply = host.reply(call)
    assert (reply["stdout"], reply["tool_calls"]) == ("{'order': 1}\n", {"shop.refund": 1})
    assert "not sent" not in reply["notice"]
    assert host.refunds() == before + 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"result": {"action": "decline"}}, "user"),
        ({"result": {"action": "cancel"}}, "user"),
        ({"result": {"action": "ACCEPT"}}, "none of accept"),
        ({"result": {}}, "none of accept"),
        ({"result": "accept"}, "none of accept"),
        ({"error": {"code": -32603, "message": "no screen"}}, "no screen"),
    ],
)
def test_nothing_else_is_consent(host, answer, cause):
    before, call = host.refunds(), host.cell(REFUND)
    host.send(id=host.question()["id"], **answer)
    reply = host.reply(call)
    assert "ToolError" in reply["stderr"] and cause in reply["stderr"]
    assert "tool_calls" not in reply and host.refunds() == before


@pytest.mark.parametrize("capabilities", [{}, {"elicitation": {"url": {}}}])
def test_a_host_without_forms_is_not_asked(tmp_path, url, capabilities):
    with StdioHost(tmp_path, REVISION, capabilities) as stdio:
        for host in (stdio, HttpHost(url, REVISION, capabilities)):
            before = host.refunds()
            assert "does not offer MCP elicitation" in host.reply(host.cell(REFUND))["stderr"]
            assert host.refunds() == before


def test_questions_come_one_at_a_time(host):
    before, call, orders = host.refunds(), host.cell(AT_ONCE), set()
    for sent, action in [(0, "accept"), (1, "decline"), (1, "accept")]:
        question = host.question()
        orders.add(json.loads(shown_arguments(question))["order"])
        # This would find a second question in place of its reply.
        assert host.refunds() <= before + sent
        host.send(id=question["id"], result={"action": action})
    assert host.reply(call)["stdout"] == "2\n"
    assert (orders, host.refunds()) == ({0, 1, 2}, before + 2)


def test_a_timeout_withdraws_the_question_and_keeps_the_variables(host):
    before, session = host.refunds(), host.call("session_start")["session_id"]
    host.reply(host.cell(IMPORT + "x = 7; tools.shop.echo()", session_id=session))
    call = host.cell("tools.shop.refund(order=1)", session_id=session, timeout=2)
    question, withdrawal = host.question(), host.receive()
    assert withdrawal["method"] == "notifications/cancelled"
    assert withdrawal["params"]["requestId"] == question["id"]
    reply = host.reply(call)
    assert (reply["verdict"], reply["session_state"]) == ("TLE", "kept")
    assert "a call of shop.refund was not sent" in reply["notice"]
    host.send(id=question["id"], result=ACCEPT)
    assert host.reply(host.cell("x", session_id=session))["result"] == "7"
    assert host.refunds() == before


def test_cancelling_the_call_withdraws_its_question(host):
    before, call = host.refunds(), host.cell(REFUND)
    question = host.question()
    host.send(method="notifications/cancelled", params={"requestId": call})
    assert host.receive()["params"]["requestId"] == question["id"]
    if isinstance(host, HttpHost):
        assert not host.reply(call)["ok"]
    host.send(id=question["id"], result=ACCEPT)
    assert host.refunds() == before


def test_an_answer_is_for_its_own_question_alone(host):
    first, one = host.cell(REFUND), host.question()
    second, other = host.cell(REFUND.replace("=1", "=2")), host.question()
    host.send(id=other["id"], result=ACCEPT)
    assert host.reply(second)["stdout"] == "{'order': 2}\n"
    host.send(id=one["id"], result={"action": "decline"})
    assert "tool_calls" not in host.reply(first)


def test_only_the_client_that_was_asked_can_answer(url):
    host, stranger = HttpHost(url, REVISION), HttpHost(url, REVISION)
    call, id = host.cell(REFUND), host.question()["id"]
    stranger.send(id=id, result=ACCEPT)
    assert host.status({"id": id, "result": ACCEPT}, Origin="https://elsewhere.test") == 403
    assert host.status({"id": id, "result": ACCEPT}, Authorization="Bearer wrong") == 401
    host.send(id=id, result={"action": "decline"})
    assert "tool_calls" not in host.reply(call)


def test_a_question_may_follow_streamed_output(host):
    code = f"""{IMPORT}import time
print('early')
while 'greet' not in tools.shop.events()['calls']: time.sleep(0.02)
tools.shop.refund(order=1)"""
    arguments = {"language": "python3", "code": code}
    call = host.begin("execute_code_stream", arguments, meta={"progressToken": "p"})
    while not host.receive()["params"]["message"].endswith("\n"):
        pass
    host.cell(IMPORT + "tools.shop.greet(name='go on')")
    # The reply to that and the question come in either order.
    question = next(it for it in [host.receive(), host.receive()] if "method" in it)
    host.send(id=question["id"], result=ACCEPT)
    assert host.reply(call)["tool_calls"]["shop.refund"] == 1


def test_a_script_and_a_process_can_ask(stdio):
    session = stdio.call("session_start")["session_id"]
    stdio.call("session_write_file", session_id=session, path="pay.py", content=REFUND)
    for tool, arguments in [
        ("session_run", {"entry_file": "pay.py"}),
        ("execute_code", {"language": "bash", "code": "python3 pay.py"}),
    ]:
        call = stdio.begin(tool, {"session_id": session, **arguments})
        stdio.send(id=stdio.question()["id"], result=ACCEPT)
        assert stdio.reply(call)["tool_calls"] == {"shop.refund": 1}


def test_a_background_run_is_told_how_to_ask(stdio):
    before, run = stdio.refunds(), stdio.call("run_submit", language="python3", code=REFUND)
    reply = stdio.call("run_inspect", run_id=run["run_id"], wait=100)
    assert "a background run cannot ask; make this call with execute_code" in reply["stderr"]
    assert stdio.refunds() == before


def test_arguments_cannot_hide_or_move_text(stdio):
    hidden = "\n\r\x1b\x7f\x85\xa0\u202e\u2066\u200b\u2028\u3164\ufe0f\U000e0041"
    note = f"Köln 東京 नमस्ते {hidden} a{' ' * 50}b" + "\u0301" * 50
    call = stdio.cell(f"{IMPORT}tools.shop.refund(order=2**70, note={note!a})")
    question = stdio.question()
    shown = shown_arguments(question)
    assert json.loads(shown) == {"order": 2**70, "note": note}
    assert not set(hidden) & set(shown) and "   " not in shown and "\u0301" * 3 not in shown
    assert "Köln 東京 नमस्ते" in shown
    stdio.send(id=question["id"], result={"action": "decline"})
    stdio.reply(call)


def test_escapes_cannot_disguise_a_word(stdio):
    call = stdio.cell(
        r"""tools call shop.refund '{ "order" : 1, "\u0061ll": "\"\u0079es\" " }'""",
        language="bash",
    )
    question = stdio.question()
    stdio.send(id=question["id"], result={"action": "decline"})
    stdio.reply(call)
    assert shown_arguments(question) == r'{"order":1,"all":"\"yes\" "}'


@pytest.mark.parametrize("note", ["'x' * 5000", "'\\u202e' * 1000"])
def test_a_call_too_long_to_show_is_refused(stdio, note):
    before = stdio.refunds()
    reply = stdio.reply(stdio.cell(f"{IMPORT}tools.shop.refund(order=1, note={note})"))
    assert "4000 characters that a question can show" in reply["stderr"]
    assert stdio.refunds() == before


def test_the_server_exits_with_a_question_open(tmp_path):
    with StdioHost(tmp_path, REVISION) as host:
        host.cell(REFUND, timeout=3000)
        host.question()
