"""`cellkeep.tools` in Python."""

import json
import sys
from pathlib import Path

import pytest
from harness import shop_entry

START = """
import asyncio, datetime, decimal, pathlib, pickle, uuid
import numpy as np, pandas as pd
from cellkeep import tools, ToolError

def failure(call):
    try:
        call()
    except Exception as error:
        return error
"""


@pytest.fixture
def session(shop):
    session = shop.session()
    session.out(START)
    return session


def reports_entry(mark):
    arguments = json.dumps([str(Path(__file__).with_name("reports.py")), str(mark)])
    command = json.dumps(sys.executable)
    return f'[servers.my-reports]\ncommand = {command}\nargs = {arguments}\nallow = ["*"]\n'


def test_each_kind_of_result_and_each_way_to_call(session):
    reply = session.run("""
import cellkeep
assert cellkeep.tools is tools and tools.ToolError is ToolError
assert tools.shop.orders(n=50_000)["rows"][-1] == {"id": 49_999, "cents": 2**40 + 49_999}
assert tools.shop.greet(name="Zoë 🙂") == "Hello, Zoë 🙂"
assert [block["type"] for block in tools.shop.picture()] == ["text", "image"]
assert tools.shop.get_sum(a=1, b=2) == tools["shop"]["get-sum"]({"a": 1}, b=2) == {"sum": 3}
assert tools.shop.echo(self=1, as_dict=2) == {"self": 1, "as_dict": 2}
assert await tools.shop.echo.call_async({"from": 1}) == {"from": 1}
""")
    assert reply["ok"], reply
    assert reply["tool_calls"]["shop.get-sum"] == 2


def test_arguments_are_exact_or_are_not_sent(session):
    sent = session.out("""
import json
print(json.dumps(tools.shop.echo(
    numbers=[np.int64(2**62 + 1), np.uint64(2**64 - 1), np.float32(0.5), np.True_, 0.1 + 0.2],
    huge=2**70 + 1,
    arrays=[np.eye(2, dtype=int), np.array(["é"]), pd.Series(["a", "a"]).unique(), range(2)],
    times=[datetime.date(2026, 1, 2), pd.Timestamp("2026-01-02 03:04", tz="UTC")],
    moments=np.array(["2026-01-02"], "datetime64[ns]"),
    names=[pathlib.Path("/a/b"), uuid.UUID(int=1)],
)))""")
    assert json.loads(sent) == {
        "numbers": [2**62 + 1, 2**64 - 1, 0.5, True, 0.1 + 0.2],
        "huge": 2**70 + 1,
        "arrays": [[[1, 0], [0, 1]], ["é"], ["a"], [0, 1]],
        "times": ["2026-01-02", "2026-01-02T03:04:00+00:00"],
        "moments": ["2026-01-02T00:00:00.000000000"],
        "names": ["/a/b", "00000000-0000-0000-0000-000000000001"],
    }
    reply = session.run(r"""
for value in (float("nan"), np.array([np.inf]), pd.NaT, pd.NA, np.datetime64("NaT", "s"), "\ud800"):
    assert type(failure(lambda: tools.shop.echo(x=value))) is ValueError, value
for value in (
    b"a", {1}, decimal.Decimal(1), pd.Series([1]), pd.DataFrame(), 1j, np.complex64(1),
    np.longdouble(1), np.timedelta64(1, "ns"), np.array([1], "m8[ns]"), object(),
):
    assert type(failure(lambda: tools.shop.echo(x=value))) is TypeError, value
assert "by name" in str(failure(lambda: tools.shop.orders(5)))
assert "two values for n" in str(failure(lambda: tools.shop.orders({"n": 1}, n=2)))
""")
    assert reply["ok"] and "tool_calls" not in reply, reply


def test_a_failure_has_a_code_and_only_the_users_frames(session):
    session.out("""
assert failure(tools.shop.broken).code == "ERR_TOOL_FAILED"
assert failure(tools.shop.erase).code == "ERR_TOOL_REFUSED"
assert failure(tools.shop.ordrs).code == "ERR_NO_SUCH_TOOL"
assert isinstance(failure(lambda: tools.shpo), ToolError) and not hasattr(tools, "shpo")
assert pickle.loads(pickle.dumps(failure(tools.shop.erase))).code == "ERR_TOOL_REFUSED"
""")
    for code in ("tools.shop.broken()", "await tools.shop.broken.call_async()"):
        said = session.error(code)
        assert said.count("File ") == 1, said
        assert "cellkeep.ToolError: " in said and "out of order" in said
    assert "call_async" in session.error("await tools.shop.echo()")
    assert "shop" in session.error("tools.shpo.orders()").splitlines()[-1]


@pytest.mark.parametrize("call", ["slow(seconds=60)", "slow.call_async(seconds=60)"])
def test_a_timeout_is_an_interrupt_and_not_a_tool_error(session, call):
    session.out("tools.shop.echo()")
    wait = "await " if "async" in call else ""
    code = f"x = 1\ntry:\n    {wait}tools.shop.{call}\nexcept Exception:\n    x = 2"
    late = session.run(code, timeout=2)
    assert (late["verdict"], late["session_state"]) == ("TLE", "kept")
    assert session.out("print(x, await tools.shop.echo.call_async(a=1))") == "1 {'a': 1}"


def test_hundreds_of_calls_overlap_and_cancelled_ones_make_room(session):
    session.out(
        """
await asyncio.gather(*(tools.shop.slow.call_async(seconds=0.5) for _ in range(4)))
assert tools.shop.events()["most_at_once"] > 1
slow = [asyncio.create_task(tools.shop.slow.call_async(seconds=60)) for _ in range(48)]
await asyncio.sleep(0.05)
for task in slow:
    task.cancel()
results = await asyncio.gather(*(tools.shop.echo.call_async(n=n) for n in range(500)))
assert results == [{"n": n} for n in range(500)]
""",
        timeout=120,
    )


def test_a_queued_call_is_not_sent_by_a_later_cell(session):
    session.out("""
tasks = [asyncio.create_task(tools.shop.slow.call_async(seconds=60)) for _ in range(50)]
await asyncio.sleep(0)
""")
    reply = session.run("""
errors = await asyncio.gather(*tasks, return_exceptions=True)
assert "may have taken effect" in str(errors[0]) and "was not sent" in str(errors[-1])
""")
    assert reply["ok"] and "tool_calls" not in reply, reply


def test_objects_outlast_a_restart_and_programs_have_tools_too(start):
    first = start(config=shop_entry())
    session = first.session()
    session.out("from cellkeep import tools; greet = tools.shop.greet; greet(name='a')")
    first.stop()
    session = session.on(start(config=shop_entry()))
    assert session.out("print(greet(name='b'))") == "Hello, b"
    reply = session.run(
        "!python -c \"from cellkeep import tools; print(tools.shop.greet(name='c'))\""
    )
    assert (reply["stdout"], reply["tool_calls"]) == ("Hello, c\n", {"shop.greet": 1})


def test_looking_at_the_objects_starts_no_server(start, tmp_path):
    mark = tmp_path / "started"
    server = start(config=reports_entry(mark))
    session = server.session()
    session.out(START)
    session.out("""
import copy
reports = tools.my_reports
one = reports.report_1
display(tools, reports, one)
help(tools), dir(tools), copy.deepcopy(reports), pickle.loads(pickle.dumps(one))
assert not any(hasattr(reports, name) for name in ("_repr_html_", "__array__", "__wrapped__"))
""")
    assert session.run("one")["result"] == "<tool tools.my_reports.report_1>"
    assert server.call("session_inspect", session_id=session.id)["ok"]
    assert not mark.exists()
    assert session.out("print(one())") == "done" and mark.exists()


def test_search_and_help_are_short_and_tell_what_they_leave_out(start, tmp_path):
    absent = '[servers.absent]\ncommand = "no-such-command"\nallow = ["*"]\n'
    session = start(config=shop_entry() + reports_entry(tmp_path / "started") + absent).session()
    session.out(START)
    reply = session.run("found = tools.search('report'); found")
    assert "490 more" in reply["result"] and "absent was not searched" in reply["result"]
    assert len(reply["result"]) < 4000 and "absent" in reply["notice"]
    session.out("""
assert len(found) == 10 and list(found.unavailable) == ["absent"]
best = tools.search("newest orders")[0]
assert (best.server, best["name"]) == ("shop", "orders")
assert len(dir(tools["my-reports"])) == 500 and "erase" not in tools.shop
assert "n" in tools.shop.orders.describe()["input_schema"]["properties"]
""")
    listing = session.out("help(tools.my_reports)")
    assert "460 more" in listing and len(listing) < 12_000
    usage = session.out("help(tools)")
    assert "my-reports" in usage and "call_async" in usage
    for code in ("help(tools.shop.orders)", "tools.shop.orders?"):
        assert "How many" in session.out(code)
    assert "unavailable" in session.out("help(tools.absent)")


def test_with_nothing_lent_there_is_nothing_to_find(start):
    session = start().session()
    loaded = (
        "import sys; print([name for name in sys.modules if name.startswith('cellkeep.lending')])"
    )
    assert session.out(loaded) == "[]"
    session.out(START)
    assert "lent no tools" in session.out("print(tools.search('a'))")
    assert "ToolError" in session.error("tools.shop.orders()")
