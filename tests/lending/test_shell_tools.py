"""The command `tools`."""

import json
import sys

import pytest
from harness import Cellkeep, shop_entry

# A server with one tool, which has a dot in its name and gives back the line that called it.
TYPED = """
import json, sys
schema = {"type": "object", "$defs": {"n": {"type": "integer"}, "loop": {"$ref": "#/$defs/loop"}}}
schema["properties"] = {
    "text": {"type": "string"}, "flag": {"type": "boolean"}, "list": {"type": "array"},
    "maybe": {"anyOf": [{"$ref": "#/$defs/n"}, {"type": "null"}]}, "loop": {"$ref": "#/$defs/loop"},
    "either": {"type": ["string", "integer"]}, "choice": {"enum": ["1", "2"]},
}
about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "typed", "version": "1"}}
for line in sys.stdin.buffer:
    message = json.loads(line)
    result = {
        "initialize": {"protocolVersion": "2025-06-18", **about},
        "tools/list": {"tools": [{"name": "v1.take", "inputSchema": schema}]},
        "tools/call": {"content": [{"type": "text", "text": line.decode()}]},
    }.get(message["method"])
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
"""


@pytest.fixture(scope="module")
def bash(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    (folder / "typed.py").write_text(TYPED)
    typed = (
        f"command = {json.dumps(sys.executable)}\nargs = {json.dumps([str(folder / 'typed.py')])}"
    )
    (folder / "cellkeep.toml").write_text(f'{shop_entry()}[servers.typed]\n{typed}\nallow = ["*"]')
    server = Cellkeep(folder / "state", ["--config", str(folder / "cellkeep.toml")], {})
    yield server.session("bash")
    server.stop()


def test_tools_are_found_listed_and_explained(bash):
    assert bash.out("tools").endswith("Servers: shop, typed")
    found = bash.out("tools search newest orders").splitlines()[0]
    assert found == "shop.orders(n?: integer)  List the newest orders."
    assert "How many" in bash.out("tools help shop.orders")
    assert bash.out("tools call shop.orders --help") == bash.out("tools help shop.orders")
    listed = bash.out("tools list")
    assert "shop.greet(name: string)" in listed and "take(" in listed and "erase" not in listed
    assert bash.out("tools list --json | jq -r 'map(.server) | unique[]'") == "shop\ntyped"
    assert bash.out("tools search --limit 2 --json | jq '.tools | length'") == "2"
    assert "more match" in bash.run("tools search --limit 1")["stderr"]
    assert "nothing matches" in bash.error("tools search zzzqqq")


def test_a_result_is_json_or_text_and_the_reply_counts_the_calls(bash):
    reply = bash.run("tools call shop.orders n=20000 | jq '.rows[-1].cents'")
    assert (reply["stdout"], reply["tool_calls"]) == (f"{2**40 + 19999}\n", {"shop.orders": 1})
    assert bash.run("tools call shop.greet name='Zoë \"Z\"'")["stdout"] == 'Hello, Zoë "Z"\n'
    assert bash.out("tools call shop.picture | jq -r '.[1].mimeType'") == "image/png"
    assert json.loads(bash.out(f"tools call shop.get_sum a={2**53 + 1} b=2")) == {"sum": 2**53 + 3}


@pytest.mark.parametrize(
    ("words", "sent"),
    [
        ("", {}),
        ("text=007 flag=true list='[1, \"a\"]'", {"text": "007", "flag": True, "list": [1, "a"]}),
        ("text=true choice=1 maybe=3", {"text": "true", "choice": "1", "maybe": 3}),
        ("text='\"a\"=b' maybe=null", {"text": '"a"=b', "maybe": None}),
        ("text= either=1.10 loop=2", {"text": "", "either": "1.10", "loop": 2}),
        ("either=12 other=word more=1.5", {"either": 12, "other": "word", "more": 1.5}),
        ("either:='\"12\"' text=--json", {"either": "12", "text": "--json"}),
        ('\'{"text": "a=b"}\'', {"text": "a=b"}),
        (r"""- < <(printf '\xef\xbb\xbf{\r\n"n": 18446744073709551615}\r\n')""", {"n": 2**64 - 1}),
    ],
)
def test_arguments_get_the_types_of_the_schema(bash, words, sent):
    assert json.loads(bash.out(f"tools call typed.v1.take {words}"))["params"]["arguments"] == sent


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("call shop.erase", "erase"),
        ("call shop.order", "orders"),
        ("call shoe.orders", "shop"),
        ("call orders", "is not SERVER.TOOL"),
        ("call shop.orders n=many", "n takes a JSON integer"),
        ("call shop.orders n=1 n=2", "given twice"),
        ("call shop.orders n:=one", "takes JSON"),
        ("call shop.orders 5", "is not name=value"),
        ("call shop.orders --n 5", "no option such as --n"),
        ("call shop.orders '{n: 5}'", "not one JSON object"),
        ("call shop.orders '[5]'", "must be a JSON object"),
        ("call shop.orders - </dev/null", "not one JSON object"),
        ("list shoe", "shop"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_sent(bash, words, cause):
    reply = bash.run(f"tools {words}")
    assert (reply["exit_code"], reply["stdout"], reply.get("tool_calls")) == (1, "", None)
    assert cause in reply["stderr"]


def test_a_failed_call_has_status_1(bash):
    reply = bash.run("tools call shop.broken")
    assert (reply["exit_code"], reply["stdout"]) == (1, "") and "out of order" in reply["stderr"]


def test_calls_overlap_and_end_with_their_process(shop):
    script = """
        await() { until tools call shop.events | jq -e "$1" >/dev/null; do sleep 0.05; done; }
        tools call shop.slow seconds=600 & first=$!
        printf '600\\n600\\n' | xargs -P 2 -I{} tools call shop.slow seconds={} & rest=$!
        await '.most_at_once == 3'
        kill $first $rest
        await '.cancelled == 3'
    """
    assert shop.session("bash").run(script, timeout=120)["tool_calls"]["shop.slow"] == 3


def test_with_nothing_lent_it_says_so(start):
    bash = start().session("bash")
    assert "has lent no tools" in bash.out("tools")
    for words in ("list", "search orders", "call shop.orders"):
        assert "has lent no tools" in bash.error(f"tools {words}")
