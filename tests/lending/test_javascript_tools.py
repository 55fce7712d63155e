"""The module `cellkeep` in JavaScript."""

import json
import sys
from pathlib import Path

import pytest
from harness import shop_entry

START = """
import { tools, ToolError } from 'cellkeep';
import assert from 'node:assert/strict';
"""


@pytest.fixture
def session(shop):
    session = shop.session("node")
    session.out(START)
    return session


def test_each_kind_of_result_and_each_way_to_call(session):
    reply = session.run("""
const { rows } = await tools.shop.orders({ n: 50_000 });
assert.deepEqual(rows.at(-1), { id: 49_999, cents: 2 ** 40 + 49_999 });
assert.equal(await tools.shop.greet({ name: 'Zoë 🙂' }), 'Hello, Zoë 🙂');
assert.deepEqual((await tools.shop.picture()).map((block) => block.type), ['text', 'image']);
for (const sum of [tools.shop.get_sum, tools['shop']['get-sum'], tools['shop.get-sum']])
  assert.deepEqual(await Promise.all([{ a: 1, b: 2 }].map(sum)), [{ sum: 3 }]);
assert.equal(require('cellkeep').tools, tools);
assert.equal((await import('cellkeep')).ToolError, ToolError);
assert(!require('module').builtinModules.includes('cellkeep'));""")
    assert reply["ok"], reply
    assert reply["tool_calls"]["shop.get-sum"] == 3


def test_typescript_and_processes_have_the_module(shop):
    call = "console.log((await tools.shop.get_sum({ a: 1, b: 2 })).sum)"
    typed = f"import {{ tools }} from 'cellkeep'; const a: number = 1; {call}"
    assert shop.session("typescript").out(typed) == "3"
    required = f"const {{ tools }} = require('cellkeep'); (async () => {call})()"
    script = f'echo "{typed}" > a.mts; echo "{required}" > b.js; node a.mts; node b.js'
    reply = shop.session("bash").run(script)
    assert (reply["stdout"], reply["tool_calls"]) == ("3\n3\n", {"shop.get-sum": 2})


def test_numbers_are_exact_or_are_not_sent(session):
    session.out("""
assert.deepEqual(await tools.shop.get_sum({ a: 2n ** 62n, b: 1 }), { sum: 2n ** 62n + 1n });
const others = [2 ** 53 - 1, 0.1 + 0.2, 1e300, '12345678901234567890', ': 12345678901234567890'];
for (let shift = 0; shift < 17; shift++) {
  for (const value of [2n ** 53n + 1n, [-(2n ** 53n) - 1n], [0, 2n ** 64n - 1n], others]) {
    const given = { ['k'.repeat(shift)]: value };
    assert.deepEqual(await tools.shop.echo(given), given);
  }
}""")
    reply = session.run("""
for (const [value, words] of [[NaN, /"a".* NaN/], [[-Infinity], /Infinity/], [new Set(), /Set/]])
  await assert.rejects(tools.shop.echo({ a: value }), { name: 'TypeError', message: words });
await assert.rejects(tools.shop.orders(50), /one object, { name: value }/);
await assert.rejects(tools.shop.echo({}, { timeout: 5 }), /AbortSignal.timeout/);""")
    assert reply["ok"], reply
    assert not reply.get("tool_calls")


def test_a_failure_is_a_tool_error_that_points_at_its_call(session):
    printed = session.out("""
for (const tool of [tools.shop.broken, tools.shop.erase, tools.shop.order, tools.shap.orders])
  await tool().catch((error) => console.log(error instanceof ToolError && error.code));""")
    assert printed.split() == ["ERR_TOOL_FAILED", "ERR_TOOL_REFUSED", *["ERR_NO_SUCH_TOOL"] * 2]
    error = session.error("\nawait tools.shop.broken()")
    for words in (">:2\nawait tools", "ToolError: ", "out of order"):
        assert words in error


def test_many_calls_queue_and_a_signal_ends_them(session):
    reply = session.run("""
const many = (call) => Array.from({ length: 500 }, (_, n) => call(n));
assert.deepEqual(await Promise.all(many((n) => tools.shop.echo({ n }))), many((n) => ({ n })));
await assert.rejects(tools.shop.slow({}, { signal: AbortSignal.abort() }), { name: 'AbortError' });

const stop = new AbortController();
const waiting = many(() => tools.shop.slow({ seconds: 60 }, { signal: stop.signal }));
stop.abort('enough');
const next = Promise.all(many((n) => tools.shop.echo({ n })));
assert((await Promise.allSettled(waiting)).every(({ reason }) => reason === 'enough'));
assert.equal((await next).length, 500);""")
    assert reply["ok"], reply
    assert reply["tool_calls"].get("shop.slow", 0) <= 48


def test_a_stopped_cell_leaves_nothing_that_runs_later(session):
    session.out("await tools.shop.echo(); const stop = new AbortController()")
    code = """
const slow = () => tools.shop.slow({ seconds: 60 }, { signal: stop.signal });
await Promise.all(Array.from({ length: 100 }, slow)).finally(() => console.log('leaked'))"""
    late = session.run(code, timeout=1)
    assert (late["verdict"], late["session_state"]) == ("TLE", "kept")
    reply = session.run("stop.abort(); console.log(await tools.shop.echo({ a: 1 }))")
    assert (reply["stdout"], reply["tool_calls"]) == ("{ a: 1 }\n", {"shop.echo": 1})


def test_the_objects_outlast_a_restart(start, shop, session):
    session.out("const { greet } = tools.shop; await greet({ name: 'A' })")
    shop.close()
    code = "console.log(await greet({ name: 'B' }))"
    again = start(config=shop_entry())
    assert session.on(again).out(code) == "Hello, B"
    again.close()
    assert "ERR_NO_SUCH_TOOL" in session.on(start()).error(code)


def test_search_help_and_listing(start):
    gone = '[servers.gone]\ncommand = "/no/such/program"\nallow = ["*"]\n'
    session = start(config=shop_entry() + gone).session("node")
    session.out(START)
    found = session.run("await tools.search('newest orders')")["result"].splitlines()
    assert found[0] == "tools.shop.orders({ n?: integer })  // List the newest orders."
    assert found[-1].startswith("gone was not searched: ")
    assert "... 6 more" in session.run("tools.search('', { limit: 2 })")["result"]
    assert "No tool matches. Servers: " in session.run("tools.search('zebra')")["result"]
    session.out("""
assert.deepEqual(tools.search('add numbers', 1).map(({ name }) => name), ['shop.get-sum']);
const help = tools.help('shop.orders');
assert.match(help, /^await tools.shop.orders\\({ n\\?: integer }\\).*How many/s);
assert.equal(tools.help(tools.shop.orders), help);
assert(tools.help('shop').includes('tools.shop["get-sum"]({ a: integer, b: integer })'));
assert.throws(() => tools.help('shop.order'), ToolError);
assert.deepEqual(Object.keys(tools).sort(), ['gone', 'shop']);
assert.equal(Object.keys(tools.shop).length, 8);
assert.deepEqual(['get_sum', 'erase', 'then'].filter((it) => it in tools.shop), ['get_sum']);""")


def test_looking_starts_no_server_and_500_tools_stay_short(start, tmp_path):
    mark = tmp_path / "started"
    arguments = json.dumps([str(Path(__file__).with_name("reports.py")), str(mark)])
    entry = f'command = {json.dumps(sys.executable)}\nargs = {arguments}\nallow = ["*"]\n'
    server = start(config=f"[servers.my-reports]\n{entry}")
    session = server.session("node")
    printed = session.out(f"""{START}
const reports = await tools['my-reports'], tool = await reports.anything;
console.log(tools, reports, tool, `${{reports}}`, JSON.stringify({{ tools, reports }}))""")
    assert "[Servers: my-reports. " in printed
    assert "[Tools of my-reports: " in printed
    assert "reports" in json.dumps(server.call("session_inspect", session_id=session.id))
    assert not mark.exists()
    described = session.out("console.log(tools.help('my-reports'))")
    assert "my-reports has 500 tools" in described
    assert len(described) < 2500
