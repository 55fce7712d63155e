"""What the model is told: before a cell, of what is lent, and after it, of what was sent."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import orders_server
import pytest
from harness import BINARY, RUNTIMES, shop_entry
from join_rows import REGIONS, ROWS

RUN_CODE = {"execute_code", "execute_code_stream", "session_run", "run_submit"}


def told(server):
    """The instructions, the first tool's description and the list of languages."""
    description = server._request("tools/list", {})["tools"][0]["description"]
    return [server.greeting["instructions"], description, json.dumps(server.call("list_languages"))]


def open_world(server):
    tools = server._request("tools/list", {})["tools"]
    return {tool["name"] for tool in tools if tool["annotations"]["openWorldHint"]}


def test_with_nothing_lent_the_model_is_told_of_no_network(start):
    server = start()
    assert all("Code has no network." in text and "tools." not in text for text in told(server))
    assert not open_world(server) & RUN_CODE
    assert not {"tool_calls", "requests"} & set(server.session().run("1"))


def test_servers_and_origins_are_named_and_tools_are_not(start, site):
    server = start("--allow-net", site.url, config=shop_entry())
    for text in told(server):
        assert site.url in text and "servers: shop." in text and "tools.search" in text
        assert "no network" not in text.lower() and "orders" not in text
    assert open_world(server) >= RUN_CODE


def test_calls_are_counted_after_a_rollback_and_not_repeated(start, site):
    session = start("--allow-net", site.url, config=shop_entry()).session()
    session.out("import os, urllib.request; from cellkeep import tools")
    fetch = f"urllib.request.urlopen('{site.url}/redirect?to=/table.csv')"
    reply = session.run(f"x = tools.shop.orders(n=1); {fetch}; os.abort()")
    assert reply["session_state"] == "rolled_back" and "not undone" in reply["notice"]
    assert (reply["tool_calls"], reply["requests"]) == ({"shop.orders": 1}, {site.url: 2})
    assert session.out("print(tools.shop.events()['calls'], 'x' in dir())") == "['orders'] False"
    assert len(site.seen) == 2


def test_the_calls_of_processes_and_background_runs_are_counted(shop):
    code = "tools call shop.orders n=1; python -c 'from cellkeep import tools; tools.shop.echo()'"
    session = shop.session("bash")
    run = shop.call("run_submit", session_id=session.id, language="bash", code=code)["run_id"]
    while "verdict" not in (reply := shop.call("run_inspect", run_id=run, wait=5)):
        assert reply["ok"], reply
    assert reply["tool_calls"] == {"shop.orders": 1, "shop.echo": 1}


@pytest.mark.parametrize(
    "code", ["from cellkeep import tools; tools.shop.erase()", "import requests; requests.get(URL)"]
)
def test_a_refused_call_is_not_counted(start, site, other_site, code):
    session = start("--allow-net", site.url, config=shop_entry()).session()
    reply = session.run(code.replace("URL", repr(other_site.url)))
    assert reply["verdict"] == "RTE" and "allow" in reply["stderr"]
    assert not {"tool_calls", "requests"} & set(reply) and other_site.seen == []


def test_the_example_joins_rows_across_a_restart():
    example = Path(orders_server.__file__).with_name("join_rows.py")
    variables = {**os.environ, "CELLKEEP_RUNTIMES": RUNTIMES}
    printed = subprocess.check_output([sys.executable, example, BINARY], env=variables, text=True)
    totals = Counter()
    for row in orders_server.orders(ROWS)["rows"]:
        totals[REGIONS[row["customer"] % len(REGIONS)]] += row["cents"]
    shown = re.findall(r"^(\w+) +(\d+)$", printed, re.MULTILINE)
    assert shown == [(region, str(cents)) for region, cents in totals.most_common()]
    kept_out = re.search(r"([\d,]+) bytes of rows", printed)[1]
    assert int(kept_out.replace(",", "")) > 2_000_000
