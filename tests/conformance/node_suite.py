"""Runs Node's own tests of the built-in modules, unchanged, with Node's own `common` helpers.

The checkout is github.com/denoland/node_test at commit be779569, which has the tests of Node 20.11.
"""

import re
import shlex
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import running

# Each module, and how the names of its tests begin after `test-`.
MODULES = {
    "assert": "assert",
    "async_hooks": "async-local-storage",
    "buffer": "buffer blob",
    "child_process": "child-process",
    "console": "console",
    "crypto": "crypto webcrypto",
    "diagnostics_channel": "diagnostics-channel",
    "events": "event events eventtarget abortcontroller abortsignal whatwg-events",
    "fs": "fs file filehandle",
    "module": "module require",
    "node:test": "runner",
    "os": "os",
    "path": "path",
    "perf_hooks": "perf performance performanceobserver",
    "process": "process next-tick",
    "querystring": "querystring punycode",
    "readline": "readline",
    "stream": "stream stream2 stream3 streams readable",
    "stream/web": "webstream webstreams whatwg-webstreams whatwg-readablestream "
    "whatwg-readablebytestream whatwg-readablebytestreambyob whatwg-transformstream "
    "whatwg-writablestream",
    "string_decoder": "string-decoder",
    "timers": "timers",
    "url": "url whatwg-url",
    "util": "util mime parse-args whatwg-encoding",
    "vm": "vm",
    "zlib": "zlib",
}

_LOADS = r"""(require\(|from |import\()['"](node:)?"""

# A test is left out if its source matches one of these. They are what the sandbox does not claim.
LEFT_OUT = {
    "Node's internals or flags": re.compile(rf"// Flags:|{_LOADS}(internal/|inspector|repl)"),
    "the network": re.compile(rf"""{_LOADS}(net|http|https|http2|tls|dgram|dns)['"/]"""),
    "threads or clusters": re.compile(rf"\bnew Worker\(|{_LOADS}cluster"),
    "public keys": re.compile(
        r"generateKeyPair|create(Sign|Verify|ECDH|DiffieHellman|P\w+Key)|getDiffieHellman|"
        r"X509|\bECDH\b|ECDSA|\bRSA\b|Ed25519|X25519|(generate|check)Prime|fixtures\.readKey|"
        r"publicEncrypt"
    ),
}

# Node's tests end with status 0 when they find that they cannot run.
SKIPPED = "1..0 # Skipped"


def module_of(test: str) -> str:
    """The module that a file tests, or nothing."""
    for module, prefixes in MODULES.items():
        if re.match(rf"test-({'|'.join(prefixes.split())})[-.]", test):
            return module
    return ""


def not_skipped(outcome: running.Outcome) -> running.Outcome:
    return running.Outcome(outcome.passed and SKIPPED not in outcome.output, outcome.output)


def in_node(checkout: Path, test: str) -> running.Outcome:
    with tempfile.TemporaryDirectory() as scratch:
        command = ["node", f"test/parallel/{test}"]
        return not_skipped(running.run(command, checkout, NODE_TEST_DIR=scratch))


def in_sandbox(cellkeep: Path, checkout: Path, test: str) -> running.Outcome:
    script = f"cd /suite && NODE_TEST_DIR=/workspace node test/parallel/{shlex.quote(test)}"
    command = [str(cellkeep), "run", "--timeout", str(running.SECONDS), "-l", "bash", "-c", script]
    command += ["--mount", f"{checkout}:/suite"]
    return not_skipped(running.run(command, checkout))


def chosen(checkout: Path, only: list[str]) -> list[str]:
    tests, left_out = [], Counter[str]()
    for path in sorted((checkout / "test/parallel").glob("test-*js")):
        module = module_of(path.name)
        if module and (not only or module in only or path.name.startswith(tuple(only))):
            source = path.read_text(errors="replace")
            causes = [cause for cause, pattern in LEFT_OUT.items() if pattern.search(source)]
            if causes:
                left_out[causes[0]] += 1
            else:
                tests.append(path.name)
    for cause, count in left_out.items():
        print(f"{count} left out, which need {cause}")
    return tests


def main() -> int:
    given = running.arguments(__doc__).parse_args()
    cellkeep, checkout = given.cellkeep.resolve(), given.checkout.resolve()
    tests = chosen(checkout, given.only)
    counted = running.passed_natively(partial(in_node, checkout), tests, checkout / "native.json")
    print(f"{len(tests) - len(counted)} left out, which real Node fails or skips")
    outcomes = running.run_all(partial(in_sandbox, cellkeep, checkout), counted)
    return 0 if running.report(outcomes, module_of, given.verbose) else 1


if __name__ == "__main__":
    sys.exit(main())
