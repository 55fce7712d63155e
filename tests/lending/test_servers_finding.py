"""Code finds the tools that are lent, and no others."""

import pytest
from depots import Code, lending, program

LINE = {"type": "object", "properties": {"sku": {"type": "string"}}, "required": ["sku"]}
ORDER = {
    "type": "object",
    "properties": {
        "customerEmail": {"type": "string", "description": "Where the receipt goes"},
        "lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}},
        "speed": {"enum": ["slow", "fast"], "default": "slow"},
        "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    },
    "required": ["customerEmail", "lines"],
    "$defs": {"Line": LINE},
}
LOOP = {"anyOf": [{"$ref": "#/$defs/Loop"}] * 50}
VAST = {
    "properties": {f"a{n}": {"$ref": "#/$defs/Loop"} for n in range(300)},
    "$defs": {"Loop": LOOP},
}
MORE = [
    {"name": "place-order", "description": "Buy.", "inputSchema": ORDER, "outputSchema": LINE},
    {"name": "cancel_old_orders", "description": "Take the stale ones back."},
    {"name": "listOrders", "description": "The newest first.", "inputSchema": {"properties": 7}},
    {"name": "refund", "description": "Pay for the order again.", "annotations": "odd"},
    {"name": "weather", "description": "查询天气预报"},
    {"name": "vast", "description": "word " * 2000, "inputSchema": VAST},
    {"name": "a-b"},
    {"name": "a.b"},
    *({"name": f"filler_{n}", "description": "Do the thing."} for n in range(500)),
]


@pytest.fixture(scope="module")
def code(tmp_path_factory):
    servers = {
        "big-shop": program(more=MORE),
        "few": program(["echo", "events"], ["about"], more=[{"name": "zebra"}]),
        "wary": program(["*"], ["pay_out"], more=[{"name": "pay-out"}]),
        "endless": program(endless=True),
    }
    with lending(tmp_path_factory.mktemp("finding"), servers) as code:
        yield code


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("list the orders", "listOrders"),
        ("place_order", "place-order"),
        ("STALE order", "cancel_old_orders"),
        ("email", "place-order"),
        ("refu", "refund"),
        ("天气", "weather"),
        ("filler 499", "filler_499"),
    ],
)
def test_a_search_ranks_by_name_description_and_arguments(code, query, best):
    assert code(f"tools.search({query!r})[0]['name']") == best


def test_a_search_tells_what_it_left_out(code):
    found = "[len(found := tools.search('filler', 3)), found.more, found.unavailable]"
    shown, more, unavailable = code(found)
    assert (shown, more, list(unavailable)) == (3, 497, ["endless"])
    assert "do not end" in unavailable["endless"]
    assert code("tools.search('zebra')") == []


def test_help_is_made_from_the_schemas(code):
    tool = code("tools.big_shop.place_order.describe()")
    assert (tool["name"], tool["input_schema"], tool["ask"]) == ("place-order", ORDER, False)
    assert tool["help"].splitlines() == [
        (
            "big_shop.place_order(customerEmail: string, lines: array<object>, "
            'speed?: "slow" | "fast", note?: string | null)'
        ),
        "",
        "Buy.",
        "",
        "Arguments:",
        "  customerEmail: string  Where the receipt goes",
        "  lines: array<{sku: string}>",
        '  speed?: "slow" | "fast" = "slow"',
        "  note?: string | null",
        "",
        "Returns {sku: string}",
    ]


def test_help_is_bounded(code):
    sizes = "[len(tools.big_shop.vast.describe()[key]) for key in ('signature', 'help')]"
    signature, help = code(sizes)
    assert signature < 600 and help < 12_000


def test_an_unknown_name_gets_the_nearest(code):
    kind, message = code("tools.big_shop.refnud()")
    assert kind == "ERR_NO_SUCH_TOOL" and ": refund, " in message and len(message) < 300
    kind, message = code("tools.big_shop.a_b()")
    assert kind == "ERR_NO_SUCH_TOOL" and "a-b, a.b" in message
    assert code("tools.big_shop['a.b'](n=1)") == {"n": 1}
    assert "are: wary, " in code.session.error("tools.warry.echo()")


def test_only_what_is_allowed_is_seen_or_sent(code):
    assert code("sorted(tools.few)") == ["about", "echo", "events"]
    assert "zebra" not in code("tools.few.zebr()")[1]
    for call, words in [
        ("few.die()", "not allowed"),
        ("few.die.describe()", "not allowed"),
        ("few.about()", "needs the user to agree"),
        ("wary['pay-out']()", "needs the user to agree"),
    ]:
        kind, message = code(f"tools.{call}")
        assert kind == "ERR_TOOL_REFUSED" and words in message
    assert code("tools.few.events()")["calls"] == code("tools.wary.events()")["calls"] == []


def test_with_no_server_the_error_says_so(start):
    assert "operator has lent no" in Code(start()).session.error("tools.shop.orders()")
