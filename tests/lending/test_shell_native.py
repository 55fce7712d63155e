"""Runs scripts with this machine's curl and wget and with ours, which must do the same."""

import gzip
import hashlib
import re
import shutil
import socket
import subprocess
import zlib

import pytest
from harness import Cellkeep
from sites import TABLE, Site

# An indented line continues a script. $U and $V are two sites, and nothing listens at $CLOSED.
CURL = r"""
c $U/table.csv
c ${U#http://}/table.csv $U/status?code=404 --url $U/status?code=201
c "$U/a/../echo?x=1&y=%20#part" -o /dev/null; c $U -o /dev/null
c -i $U/table.csv
c -I $U/table.csv $U/missing
c -iL "$U/redirect?to=/table.csv"
c -D - -o out $U/table.csv; cat out
c -D head $U/table.csv $U/missing; cat head
c -v $U/table.csv 2>&1 | grep '^[<>] ' | sort
c -f $U/status?code=404
curl -sf $U/status?code=500
c -fi $U/status?code=403
c -fI $U/status?code=403
c --fail-with-body $U/status?code=422
c -f $U/missing $U/table.csv
c -f --fail-early $U/missing $U/table.csv
echo old >out; c -f -o out $U/missing; cat out
c -f --no-fail $U/missing
c $U/cut
c -o out --remove-on-error $U/cut; echo $?; ls
c $U/hang-up
c $CLOSED
c "$U/a b"; c http://; c "http://a:b"; c nothing://host/
c --proto =https $U/table.csv; c --proto -all,+http --tlsv1.2 $U/table.csv
c "$U/large?mb=3" | head -c 5; echo "${PIPESTATUS[0]}"
c --max-filesize 5 $U/table.csv; c --max-filesize 1k $U/table.csv
c -o a $U/table.csv -o - $U/missing $U/status?code=200; cat a
c -o a -o b $U/table.csv; ls
c -O "$U/table.csv?v=1"; c --remote-name-all $U/gzip $U/a%20b; ls
c -O $U/ 2>/dev/null
c -o a/b/c --create-dirs $U/table.csv; c -O --output-dir d/e --create-dirs \
  $U/table.csv; cat a/b/c d/e/*
c -o no/such $U/table.csv 2>/dev/null
c -o empty $U/redirect?to=x; wc -c empty
c -OJ $U/named -w '%{filename_effective}\n'; c -OJ $U/named 2>/dev/null; echo $?; ls
mkdir d; c -OJL --output-dir d "$U/redirect?to=/named" -O $U/table.csv; ls d
c -XDELETE $U/ok; c -X POST $U/ok; c -X PATCH -d a=1 $U/ok; c -X GET -d a=1 $U/ok
c -H 'X-A: 1' -H 'x-a:2' -H 'X-Empty;' -H 'User-Agent:' -H 'Accept: text/csv' -H 'X-B: Köln' $U/ok
printf 'X-A: 1\r\n\r\nX-B: two words\r\n' >h; c -H @h $U/ok; c -H @- $U/ok <h
c -A agent/1 -e http://from/ $U/ok; c -A '' $U/ok
c -u 'me:pä:ss' $U/ok; c -u key: $U/ok; c --oauth2-bearer t0k $U/ok
  c http://a%40b:c@${U#http://}/ok
c -u a:b -H 'Authorization: Token x' $U/ok
c -d a=1 -d 'b=two words' --data-raw @c $U/ok; c -d '' $U/ok; c -d -1 $U/ok; c -d=x $U/ok
printf 'a\r\nb\n' >f; c -d @f $U/ok; c --data-binary @f $U/ok; c -d @- $U/ok <f
printf 'a\0\377\n' | c --data-binary @- -H 'Content-Type: image/png' $U/ok; c -d $'\xff' $U/ok
c -d a -H 'Content-Type:' $U/ok
printf 'ö &\n' >f; c --data-urlencode 'q=a b&c/ö~' --data-urlencode =x=y --data-urlencode n@f \
  --data-urlencode @f --data-urlencode 'a b' $U/ok
c --json '{"a":' --json '1}' $U/ok; echo '[1]' | c --json @- -H 'Accept: */*' -X PUT $U/ok
c -G -d a=1 --data-urlencode 'q=x y/z' "$U/ok?b=2"; c -GI -d a=1 $U/ok
c --url-query 'a=b c' --url-query +d=%2f $U/ok; c --url-query a=1 -d b=2 $U/ok
echo hi >a.txt; echo x >b.bin; c -F n=1 -F f=@a.txt -F 'g=@b.bin' -F 't=<a.txt' \
  --form-string 's=@x;type=y' $U/ok
echo hi >a.txt; c -F 'f=@a.txt;type=text/csv;filename=b "c".csv' \
  -F 'j={"a":1};type=application/json; charset=utf-8' $U/ok
echo hi >'a,b;.png'; c -F 'f=@"a,b;.png"' -F 'q="a;\"b"' -F 'cut=a;b' -F e= -F ' p = v ' $U/ok
for type in related form-data; do echo hi | c -F f=@- -H "Content-Type: multipart/$type" $U/ok; done
echo hi >'a b'; c -T 'a b' $U/ok; c -T './a b' $U/; c -T - $U/ok <'a b'; c -T 'a b' -X POST $U/ok
echo 1 >a; echo 2 >b; c -T '{a,b}' $U/; : >e; c -T e $U/ok
seq 400000 >big; c -T big $U/ok; c --data-binary @big $U/ok; c -F f=@big $U/ok
  cat big | c -T - $U/ok
seq 400000 >big; c -L -T big "$U/redirect?code=307&to=/ok"
c -T absent $U/ok 2>/dev/null; echo $?; c -F f=@absent $U/ok 2>/dev/null
for code in 301 302 303 307 308; do c -L -d a=1 "$U/redirect?code=$code&to=/ok"; done
for code in 302 303; do c -L -X POST -d a=1 "$U/redirect?code=$code&to=/ok"
  c -L --post$code -d a "$U/redirect?code=$code&to=/ok"; done
echo 1 >f; for code in 302 303; do c -L -T f "$U/redirect?code=$code&to=/ok"
  c -LI "$U/redirect?code=$code&to=/ok"; done
c -L --json 1 "$U/redirect?to=/ok"; c -L -F a=1 "$U/redirect?to=/ok"
for to in $U $V; do c -L -u a:b -H 'Cookie: c=1' -H 'X-Key: k' "$U/redirect?to=$to/ok"; done
c -L -H 'Authorization: x' "$U/redirect?to=$V/ok"; c -L --oauth2-bearer x "$U/redirect?to=$V/ok"
c --location-trusted -u a:b "$U/redirect?to=$V/ok"
for to in /ok $V/ok; do c -L "http://a:b@${U#http://}/redirect?to=$to"; done
c -L -e ';auto' "$U/redirect?to=/ok"
c -L --max-redirs 2 $U/loop -w '%{http_code} %{num_redirects}'; c -L --max-redirs 0 $U/loop
c -L "$U/redirect?to=table.csv%3Fa%20b" -w '%{http_code}'
c -b 'a=1; b=2' $U/ok; c -b absent $U/ok
c -c jar $U/login; cat jar; c -b jar $U/ok $U/deep/er; c -b jar -b x=1 $U/ok
c -c jar $U/login; c -b jar -H 'Cookie: z=1' $U/ok
c -L -b '' $U/login; c -L $U/login
c -D head $U/login; c -b head $U/ok
c -c jar $U/login; c -b jar -c - $U/logout
c --compressed -H 'Accept-Encoding: gzip' $U/gzip $U/deflate $U/raw-deflate $U/table.csv
  c $U/gzip | gunzip
c --compressed -H 'Accept-Encoding: gzip' $U/not-gzip
c -r 2-5 $U/ranged; c -r -3 $U/ranged
printf 'n,ci' >f; c -C - -o f $U/ranged; c -f -C - -o f $U/ranged; cat f; c -C 7 $U/ranged
printf 'n,ci' >f; c -C - -o f $U/table.csv; echo $?; cat f; c -C - -O $U/table.csv
  c -C - -O $U/table.csv
c "$U/status?code={200,404}" "$U/ok?[08-10]&[a-e:2]" "$U/ok?a[]=1"
c "$U/status?code=20[0-1]&{x,y}" -o 'f#1-#2#3'; ls
c "$U/ok?filter[name]=x"
c "$U/ok?{a"; c "$U/ok?a]"; c "$U/ok?{}"; c "$U/ok?{a{b}}"
c -g "$U/ok?filter[name]={x}"; c "$U/ok?a\[0\]=1"
c -o /dev/null -w '%{http_code} %{response_code} %{content_type} %{size_download}\n' $U/table.csv
c -w '%{METHOD} %{scheme} %{remote_port}' $U/ok
c -w '%{url} %{url_effective} %{num_redirects} [%{redirect_url}] %{http_version}\t%%|%x|\q|%{' \
  -L "$U/redirect?to=/ok"
c -w '%{redirect_url} %header{Location} %{num_headers} %{size_header} %{size_upload}' \
  -d abc "$U/redirect?to=/ok"
curl -s -w '%{http_code} %{exitcode}%{onerror} failed%{stderr}%{urlnum}' $U/ok $CLOSED
curl -sf -w '%{http_code} %{errormsg} %{size_download}' $U/missing
printf '%%{http_code}\\n\n%%{method}\n' >w; c -w @w $U/ok
c -o /dev/null -w '%{json}' $U/table.csv | grep -oE '"(http_code|errormsg|content_type)":[^,]*'
c -o /dev/null -w '%{header_json}' $U/table.csv | grep content-type
c --retry 1 -o out $U/busy; cat out
curl --no-progress-meter -f --retry 1 --retry-delay 1 $U/status?code=429
c --retry 3 -f $U/missing; c --retry 3 $CLOSED; c --retry 2 --retry-max-time 5 $U/come-back-later
"""
WGET = r"""
wget -q $U/table.csv $U/table.csv "$U/ok?a=b%20c" $U/loop; echo $?; wget -qnc $U/table.csv; ls
wget -qO- "$U/redirect?to=/table.csv" $U/ok --header 'X-A: 1'
  wget -q -P a/b $U/table.csv; cat a/b/*
echo old >f; wget -q -O f $U/missing; echo $?; cat f; wget -q -O f $U/ok $U/table.csv; cat f
wget -qO - --post-data a=1 -U me $U/ok; wget -q -t 1 $CLOSED; echo $?; wget -q $U/status?code=401
printf 'n,ci' >ranged; wget -qc $U/ranged; cat ranged
"""
COOKIES = ["id=1", "deep=2; Path=/deep; HttpOnly", "far=3; Expires=Fri, 01-Jan-2100 00:00:00 GMT"]
COOKIES += ["old=4; Expires=Thu, 01 Jan 1970 00:00:00 GMT", "foreign=5; Domain=example.com"]
COOKIES += ["older=6; Expires=Sat Jan  1 00:00:00 2000"]


def encoded(body, encoding):
    return lambda it: it.reply(body, headers=[("Content-Encoding", encoding)])


def ranged(it):
    first, last = it.headers.get("Range", "bytes=0-").removeprefix("bytes=").split("-")
    start = int(first) if first else len(TABLE) - int(last)
    end = int(last) + 1 if first and last else len(TABLE)
    if start >= len(TABLE):
        return it.reply(b"too far", 416)
    span = f"bytes {start}-{end - 1}/{len(TABLE)}"
    return it.reply(TABLE[start:end], 206, [("Content-Range", span)])


def busy(it):
    is_first = len(it.server.seen) == 1
    it.reply(*((b"busy, so try again", 503) if is_first else (b"done",)))


ROUTES = {
    "/ok": lambda it: it.reply(b"ok\n"),
    "/loop": lambda it: it.reply(b"again", 302, [("Location", "/loop")]),
    "/hang-up": lambda it: setattr(it, "close_connection", True),
    "/named": lambda it: it.reply(
        b"named", headers=[("Content-Disposition", 'attachment; filename="../a b.txt"')]
    ),
    "/login": lambda it: it.reply(
        b"", 302, [("Location", "/ok"), *(("Set-Cookie", cookie) for cookie in COOKIES)]
    ),
    "/logout": lambda it: it.reply(b"", headers=[("Set-Cookie", "id=; Max-Age=0")]),
    "/gzip": encoded(gzip.compress(TABLE), "gzip"),
    "/deflate": encoded(zlib.compress(TABLE), "deflate"),
    "/raw-deflate": encoded(zlib.compress(TABLE)[2:-4], "deflate"),
    "/not-gzip": encoded(TABLE, "gzip"),
    "/come-back-later": lambda it: it.reply(b"later", 503, [("Retry-After", "3600")]),
    "/ranged": ranged,
    "/busy": busy,
}
# These tell only how the bytes travel.
UNCOMPARED = {
    ("connection", "Keep-Alive"),
    ("expect", "100-continue"),
    ("accept-encoding", "identity"),
    ("content-length", "0"),
}


def steady(text):
    """The text without what differs from run to run."""
    text = re.sub(r"-{24}[0-9a-f]{16}", "BOUNDARY", text)
    return re.sub(r"Date: .*GMT|after \d+ m", "TIME", text)


def described(seen):
    headers = [(name.lower(), steady(value)) for name, value in seen.headers.items()]
    headers = [header for header in headers if header not in UNCOMPARED]
    body = steady(seen.body.decode("latin-1"))
    if len(body) > 2000:
        body = hashlib.sha256(body.encode()).hexdigest()
    # curl writes some escapes in lower case.
    path = re.sub("%..", lambda escape: escape[0].upper(), seen.path)
    return seen.method, path, sorted(headers, key=lambda header: header[0]), body


class Comparison:
    def __init__(self, session, sites, closed):
        self.session, self.sites = session, sites
        self.prelude = f"U={sites[0].url} V={sites[1].url} CLOSED={closed}\n"
        self.prelude += 'c() { curl -sS "$@"; }\ncd "$(mktemp -d)"\n'

    def outcome(self, status, stdout, stderr):
        requests = [[described(seen) for seen in site.seen] for site in self.sites]
        for site in self.sites:
            site.seen.clear()
        return {"status": status, "out": steady(stdout), "err": steady(stderr), "sent": requests}

    def check(self, script, folder):
        variables = {"PATH": "/usr/bin:/bin", "HOME": str(folder), "TMPDIR": str(folder)}
        command = ["bash", "-c", self.prelude + script]
        done = subprocess.run(command, env=variables, capture_output=True, check=False)
        native = self.outcome(done.returncode, done.stdout.decode(), done.stderr.decode())
        reply = self.session.run(self.prelude + script, timeout=120)
        assert self.outcome(reply["exit_code"], reply["stdout"], reply["stderr"]) == native


@pytest.fixture(scope="module")
def comparison(tmp_path_factory):
    with Site() as site, Site() as other, socket.socket() as unheard:
        site.routes.update(ROUTES)
        other.routes.update(ROUTES)
        unheard.bind(("127.0.0.1", 0))
        closed = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        flags = [word for url in (site.url, other.url, closed) for word in ("--allow-net", url)]
        server = Cellkeep(tmp_path_factory.mktemp("state"), flags, {})
        yield Comparison(server.session("bash"), [site, other], closed)
        server.stop()


def scripts(text):
    return re.split(r"\n(?! )", text.strip())


def needs(program, release):
    """Other releases word their messages differently."""
    path = shutil.which(program, path="/usr/bin:/bin")
    about = path and subprocess.run([path, "--version"], capture_output=True, check=False).stdout
    return pytest.mark.skipif(release.encode() not in (about or b""), reason=f"needs {release}")


@needs("curl", "curl 7.88.1")
@pytest.mark.parametrize("script", scripts(CURL))
def test_curl_does_what_the_native_one_does(comparison, script, tmp_path):
    comparison.check(script, tmp_path)


@needs("wget", "Wget 1.21.3")
@pytest.mark.parametrize("script", scripts(WGET))
def test_wget_does_what_the_native_one_does(comparison, script, tmp_path):
    comparison.check(script, tmp_path)
