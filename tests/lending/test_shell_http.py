"""What curl and wget do that the native ones cannot show, and what needs no native one."""

import json
import os
import subprocess
import threading

import pytest
from harness import BINARY, RUNTIMES, Cellkeep, shop_entry
from sites import TABLE
from wires import NO_PROXIES, SecureSite, make_certificates


@pytest.fixture(scope="module")
def bash(api, tmp_path_factory):
    server = Cellkeep(tmp_path_factory.mktemp("state"), ["--allow-net", api.url], {})
    session = server.session("bash")
    session.out(f"U={api.url}")
    yield session
    server.stop()


def test_a_request_is_sent_redirected_and_counted(bash, api):
    reply = bash.run("""curl -fsSL -u a:b --json '{"n": 1}' "$U/redirect?code=307&to=/echo" """)
    seen = json.loads(reply["stdout"])
    assert (seen["method"], seen["body"]) == ("POST", '{"n": 1}')
    assert seen["headers"]["authorization"] == "Basic YTpi"
    assert reply["requests"] == {api.url: 2}
    assert bash.out("curl -s --compressed $U/gzip") == TABLE.decode().strip()
    assert bash.out("curl -sf $U/missing; echo $?; curl -s $U/cut; echo $?") == "22\nonly a part18"
    assert bash.out("wget -q $U/table.csv && tail -n 1 table.csv") == "5,Köln"


@pytest.mark.parametrize(
    ("command", "status"), [("curl -sL --retry 9 --retry-all-errors", 7), ("wget -qO-", 4)]
)
def test_a_refused_origin_is_named_even_in_silence(bash, api, other_site, command, status):
    for url in (other_site.url, f"$U/redirect?to={other_site.url}"):
        reply = bash.run(f'{command} "{url}"')
        assert reply["exit_code"] == status and api.url in reply["stderr"]
        assert len(reply["stderr"].splitlines()) == 1
    assert other_site.seen == []


def test_a_redirect_out_of_reach_does_not_pass_for_the_document(start, site, other_site):
    site.routes["/moved"] = lambda it: it.reply(b"stub", 302, [("Location", it.query["to"])])
    bash = start("--allow-net", site.url).session("bash")
    away = f"'{site.url}/moved?to={other_site.url}'"
    reply = bash.run(f"curl -s {away}")
    assert (reply["exit_code"], reply["stdout"]) == (7, "") and "a redirect" in reply["stderr"]
    for arguments in (f"-i {away}", f"-d a {away}", f"-w '' {away}", f"{site.url}/moved?to=/"):
        assert bash.out(f"curl -s {arguments}").endswith("stub")
    assert other_site.seen == []


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--proxy x", 2, "--proxy: is unknown, or not available"),
        ("-sZ", 2, "-Z: is unknown, or not available"),
        ("-m soon", 2, "numerical"),
        ("-d a -F b=c", 2, "only select one"),
        ("-u me", 2, "USER:PASSWORD"),
        ("-r 1-2 -d a", 2, "only for downloads"),
        ("-F 'a=@b,c'", 2, "a list of files"),
        ("-d @absent", 26, "absent: No such file"),
        ("-T absent", 26, "absent: No such file"),
        ("-H 'Host: example.com'", 43, "host"),
        ("-H $'X-A: 1\\r\\nX-B: 2'", 43, "x-a"),
        ("-X 'GET /other'", 43, "method"),
    ],
)
def test_what_cannot_be_done_is_named_and_nothing_is_sent(bash, options, status, cause):
    reply = bash.run(f"curl -s {options} $U/echo")
    assert (reply["exit_code"], reply.get("requests")) == (status, None)
    assert cause.lower() in reply["stderr"].lower()


def test_what_cannot_be_told_decoded_or_repeated_is_named(bash, api):
    api.routes["/br"] = lambda it: it.reply(b"x", headers=[("Content-Encoding", "br")])
    assert "and not br" in bash.error("curl -s --compressed $U/br")
    assert "'time_connect'" in bash.run("curl -s -w '%{time_connect}' $U/echo")["stderr"]
    assert "again" in bash.error('echo a | curl -sL -T - "$U/redirect?code=307&to=/echo"')
    assert "--mirror" in bash.error("wget --mirror $U")


def test_a_backslash_in_a_path_is_not_a_slash(bash, api):
    bash.out(r"curl -s $U'/a\b'")
    assert api.seen[-1].path == "/a%5Cb"


def test_a_token_from_a_file_saved_on_windows_is_sent_clean(bash):
    script = """printf 'abc\\r\\n' >token; curl -s -H "X-Key: $(cat token)" $U/echo"""
    assert json.loads(bash.out(script))["headers"]["x-key"] == "abc"


def test_cookies_given_by_hand_stay_with_their_origin(start, site, other_site):
    bash = start("--allow-net", site.url, "--allow-net", other_site.url).session("bash")
    bash.out(f"curl -sL -b a=1 -u a:b '{site.url}/redirect?to={other_site.url}/echo'")
    assert site.seen[0].headers["Cookie"] == "a=1"
    assert not {"cookie", "authorization"} & {name.lower() for name in other_site.seen[0].headers}


def test_no_option_makes_the_host_trust_a_certificate(start, tmp_path):
    make_certificates(tmp_path)
    authority = tmp_path / "roots" / "ca.pem"
    with SecureSite(tmp_path) as site:
        bash = start("--allow-net", site.url, env=NO_PROXIES).session("bash")
        bash.out("cat >ca.pem", stdin=authority.read_text())
        assert bash.run(f"curl -s {site.url}")["exit_code"] == 60
        for command in ("curl -sk", "curl -s --cacert ca.pem", "wget -q --no-check-certificate"):
            assert "no option such as -k" in bash.error(f"{command} {site.url}")
        assert site.seen == []
        trusting = start(
            "--allow-net", site.url, env={**NO_PROXIES, "SSL_CERT_FILE": str(authority)}
        )
        assert trusting.session("bash").out(f"curl -s {site.url}/status?code=200") == "as asked"


def test_a_piece_is_passed_on_before_the_next_has_come(bash, api):
    was_read = threading.Event()

    def pieces():
        yield b"first\n"
        yield b"second\n" if was_read.wait(60) else b"too late\n"

    api.routes["/stream"] = lambda it: it.reply_in_pieces(pieces())
    api.routes["/read"] = lambda it: (was_read.set(), it.reply(b""))
    script = "curl -sN $U/stream | { read -r line; curl -s $U/read; cat; }"
    assert bash.out(script, timeout=120) == "second"


def test_a_slow_answer_ends_at_each_kind_of_timeout(bash):
    url = "$U/slow?seconds=600"
    reply = bash.run(f"curl -sS -m 0.2 {url}")
    assert reply["exit_code"] == 28 and "Operation timed out after" in reply["stderr"]
    assert bash.run("curl -s -m 0.5 $U/drip?lines=9999\\&seconds=0.1")["exit_code"] == 28
    assert bash.run(f"wget -q -T 0.2 {url}")["exit_code"] == 4
    assert bash.run(f"timeout 0.2 curl {url}")["exit_code"] == 124
    late = bash.run(f"kept=1; curl {url}", timeout=2)
    assert (late["verdict"], late["session_state"]) == ("TLE", "kept")


def test_bodies_larger_than_memory_stream_both_ways(bash, api):
    api.routes["/length"] = lambda it: (it.reply(b"%d\n" % len(it.body)), api.seen.clear())
    script = "curl -sS $U/large?mb=100 -o big; curl -sS --data-binary @big $U/length; rm big"
    assert bash.out(script, max_memory_mb=64, timeout=120) == str(100 << 20)


def test_a_download_counts_against_the_quota(start, site):
    server = start("--allow-net", site.url, config="[limits]\nworkspace_mb = 2")
    reply = server.session("bash").run(f"curl -s -o big {site.url}/large?mb=5")
    assert reply["exit_code"] == 23 and "quota" in reply["stderr"].lower()


def test_with_nothing_lent_there_is_no_network(start, site):
    bash = start().session("bash")
    for command in ("curl -s", "wget -q"):
        assert "The network is not available" in bash.error(f"{command} {site.url}")
    for command in ("ssh", ": </dev/tcp/a/1"):
        assert "has no network" in bash.error(command)
    assert site.seen == []


def test_with_an_origin_lent_the_hints_name_curl(bash):
    for command in ("ssh", ": </dev/tcp/a/1"):
        hint = bash.error(command)
        assert "only curl and wget" in hint and "no network" not in hint


def test_ruby_is_told_of_the_commands_and_can_run_them(start, site, tmp_path):
    variables = {"CELLKEEP_STATE": str(tmp_path / "state"), "CELLKEEP_RUNTIMES": RUNTIMES}
    subprocess.run([BINARY, "setup", "ruby"], env=os.environ | variables, check=True)
    ruby = start("--allow-net", site.url, config=shop_entry()).session("ruby")
    hint = json.dumps(ruby.run("require 'net/http'"))
    assert "`curl -sS URL`" in hint and "`tools`" in hint and "network is not" not in hint
    code = f"print `curl -sS {site.url}/status?code=200`, `tools call shop.greet name=Al`"
    assert ruby.out(code) == "as askedHello, Al"
    assert "network is not available" in json.dumps(start().session("ruby").run("require 'socket'"))
