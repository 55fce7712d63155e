"""A tool under `ask`, on the revision in which the client repeats its call with the answer."""

import pytest
from consent_hosts import (
    ACCEPT,
    IMPORT,
    REFUND,
    STATELESS,
    HttpHost,
    StdioHost,
    eventually,
    http_server,
)

MARKER = "openai/session"


@pytest.fixture(scope="module")
def stdio(tmp_path_factory):
    with StdioHost(tmp_path_factory.mktemp("stdio"), STATELESS) as host:
        yield host


@pytest.fixture(scope="module", params=["stdio", "http"])
def host(request, stdio, tmp_path_factory):
    if request.param == "stdio":
        yield stdio
        return
    with http_server(tmp_path_factory.mktemp("http")) as url:
        yield HttpHost(url, STATELESS)


class Call:
    """A cell in a new session, at its first question."""

    def __init__(self, host, code, tool="execute_code", meta=None, **options):
        self.host, self.tool = host, tool
        self.session = host.call("session_start")["session_id"]
        self.run(IMPORT + "runs = 0; tools.shop.echo()")
        code = "runs += 1\n" + code
        self.arguments = {"language": "python3", "code": code, "session_id": self.session} | options
        self.result = host.result(host.begin(tool, self.arguments, meta))
        assert self.result["resultType"] == "input_required", self.result

    def run(self, code):
        return self.host.reply(self.host.cell(code, session_id=self.session))

    def retry(self, answer=ACCEPT, **changes):
        """Sends the answer, and gives the request's id."""
        [key] = self.result["inputRequests"]
        params = {"tool": self.tool, "arguments": self.arguments, "inputResponses": {key: answer}}
        return self.host.begin(**{**params, "requestState": self.result["requestState"], **changes})

    def answer(self, answer=ACCEPT, **changes):
        """Gives the reply, or None if there is another question."""
        result = self.host.result(self.retry(answer, **changes))
        if result["resultType"] == "input_required":
            self.result = result
        return result.get("structuredContent")


def is_refused(reply):
    return reply.get("code") == "validation" and "no code was run" in reply["error"]


def test_the_retry_resumes_the_cell_and_works_once(host):
    before, call = host.refunds(), Call(host, REFUND)
    [question] = call.result["inputRequests"].values()
    assert question["method"] == "elicitation/create"
    assert "shop.refund" in question["params"]["message"]
    assert host.refunds() == before
    reply = call.answer(arguments=dict(reversed(call.arguments.items())))
    assert (reply["stdout"], reply["tool_calls"]) == ("{'order': 1}\n", {"shop.refund": 1})
    assert is_refused(call.answer())
    assert (call.run("runs")["result"], host.refunds()) == ("1", before + 1)


@pytest.mark.parametrize("answer", [{"action": "decline"}, {"action": "cancel"}, {}, "accept"])
def test_nothing_but_accept_is_consent(stdio, answer):
    before, reply = stdio.refunds(), Call(stdio, REFUND).answer(answer)
    assert "ToolError" in reply["stderr"] and stdio.refunds() == before


def test_a_state_is_good_only_for_its_call_and_caller(host):
    before, call = host.refunds(), Call(host, REFUND)
    for changes in [
        {"requestState": "0" * 32},
        {"requestState": ""},
        {"arguments": {**call.arguments, "code": "runs += 10"}},
        {"arguments": {**call.arguments, "ai_session_id": "another"}},
        {"tool": "execute_code_stream"},
        {"meta": {MARKER: "another conversation"}},
    ]:
        assert is_refused(call.answer(**changes)), changes
    assert host.refunds() == before
    assert call.answer()["ok"] and call.run("runs")["result"] == "1"


def test_a_retry_without_its_answer_is_asked_again(stdio):
    call = Call(stdio, f"{REFUND}\n{REFUND}")
    before, earlier = stdio.refunds(), dict.fromkeys(call.result["inputRequests"], ACCEPT)
    assert call.answer() is None
    assert call.answer(inputResponses=earlier) is None
    assert stdio.refunds() == before + 1
    assert call.answer()["tool_calls"] == {"shop.refund": 2}


def test_a_cell_stops_asking_before_clients_give_up(stdio):
    call = Call(stdio, "for n in range(20): tools.shop.refund(order=n)")
    while (reply := call.answer()) is None:
        pass
    assert reply["tool_calls"] == {"shop.refund": 8} and "another cell" in reply["stderr"]


def test_a_late_retry_gets_the_result_and_sends_nothing(host):
    before, call = host.refunds(), Call(host, REFUND, timeout=2)
    # This waits behind the cell, whose timeout frees the session.
    assert call.run("runs")["result"] == "1"
    reply = call.answer()
    assert reply["verdict"] == "TLE" and "shop.refund was not sent" in reply["notice"]
    assert host.refunds() == before


def test_a_result_that_no_one_fetches_expires(tmp_path):
    with StdioHost(tmp_path, STATELESS, flags=["--limit", "run_keep_seconds=1"]) as host:
        call = Call(host, REFUND, timeout=2)
        call.run("import time; time.sleep(4)")
        assert is_refused(call.answer())
        assert (call.run("runs")["result"], host.refunds()) == ("1", 0)


def test_stopping_the_session_ends_a_parked_cell(host):
    before, call = host.refunds(), Call(host, REFUND, timeout=3000)
    assert host.call("session_stop", session_id=call.session)["ok"]
    assert not call.answer()["ok"] and host.refunds() == before


def test_cancelling_the_retry_stops_the_cell(stdio):
    before = stdio.refunds()
    call = Call(stdio, REFUND + "\nimport time; time.sleep(3000)", timeout=3000)
    retry = call.retry()
    eventually(lambda: stdio.refunds() > before)
    stdio.send(method="notifications/cancelled", params={"requestId": retry})
    assert call.run("runs")["result"] == "1"


def test_output_is_streamed_to_the_retry(host):
    code = REFUND + "\nimport time; time.sleep(0.3)"
    call = Call(host, code, "execute_code_stream", meta={"progressToken": "first"})
    retry, heard = call.retry(meta={"progressToken": "second"}), ""
    while (message := host.receive()).get("id") != retry:
        assert message["params"]["progressToken"] == "second"
        heard += message["params"]["message"]
    assert heard == "{'order': 1}\n"


def test_a_request_without_the_capability_is_not_asked(stdio):
    arguments = {"language": "python3", "code": REFUND}
    meta = {"io.modelcontextprotocol/clientCapabilities": {}}
    reply = stdio.reply(stdio.begin("execute_code", arguments, meta))
    assert "does not offer MCP elicitation" in reply["stderr"]


def test_the_server_exits_with_a_cell_parked_and_its_state_dies_with_it(tmp_path):
    with StdioHost(tmp_path, STATELESS) as host:
        call = Call(host, REFUND, timeout=3000)
    with StdioHost(tmp_path, STATELESS) as call.host:
        assert is_refused(call.answer())
        assert call.run("runs")["result"] == "1"
