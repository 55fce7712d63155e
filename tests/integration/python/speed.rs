//! The pools, the shortcuts and the inlining that make Python faster change nothing else.

use serde_json::json;

use super::{each_fails, python};

#[test]
fn blocks_of_every_size_keep_their_bytes_as_they_are_made_resized_and_freed() {
    let session = python();
    session.out(
        "import array, random\nchance, held = random.Random(1), {}\n\
         def churn(steps):\n    for _ in range(steps):\n        \
         key, size = chance.randrange(6000), chance.randrange(600)\n        \
         block = held.setdefault(key, array.array('B'))\n        \
         assert block.tobytes() == bytes([key % 256]) * len(block)\n        \
         assert bytes(size) == b'\\0' * size\n        \
         if size % 3 == 0: del held[key]\n        \
         elif size < len(block): del block[size:]\n        \
         else: block.frombytes(bytes([key % 256]) * (size - len(block)))\n\
         churn(100_000)",
    );
    // The pools are part of the state.
    let fork = session.sibling(session.call("session_fork", json!({})));
    fork.out("churn(50_000)");
}

#[test]
fn small_objects_take_little_memory_and_leave_it_to_an_array() {
    let session = python();
    session.out("import numpy as np");
    let limit = || json!({"max_memory_mb": 220});
    // dlmalloc alone would take 36 bytes for each item, which is more than the limit allows.
    let fill = "items = [None] * 4_000_000\nfor n in range(4_000_000): items[n] = n * 0.5";
    let array = "del items\nnp.ones(55 << 20, 'u1').size >> 20";
    session.run_with(fill, limit()).ok();
    assert_eq!(session.run_with(array, limit()).ok().text("result"), "55");
    let in_one_cell = session.run_with(&format!("{fill}\n{array}"), limit()).ok();
    assert_eq!((in_one_cell.text("result"), in_one_cell.text("notice")), ("55", ""));
}

#[test]
fn the_gaps_between_pools_do_not_cut_up_what_is_freed() {
    for item in ["{n: str(n) for n in range(40)}", "(str(len(big)) * (len(big) % 50), len(big))"] {
        let (session, limit) = (python(), || json!({"max_memory_mb": 180}));
        let fill = format!("big = []\nwhile True: big.append({item})");
        session.run_with(&fill, limit()).verdict("MLE");
        session.run_with("del big", limit()).ok();
        session.run_with("len(bytes(55 << 20))", limit()).ok();
    }
}

#[test]
fn tracemalloc_sees_each_block_that_is_made_while_it_traces() {
    let code = "import tracemalloc\n\
        old = [bytes(n % 300) for n in range(50_000)]\n\
        tracemalloc.start()\n\
        new = [str(n) for n in range(10_000, 60_000)]\n\
        del old\n\
        print(all(map(tracemalloc.get_object_traceback, new)))\n\
        print(tracemalloc.get_traced_memory()[0] > 1_000_000)\n\
        del new[25_000:]\n\
        print(500_000 < tracemalloc.get_traced_memory()[0] < 1_000_000)\n\
        tracemalloc.stop()\n\
        print(sum(map(int, new)) == sum(range(10_000, 35_000)))";
    assert_eq!(python().out(code), "True\nTrue\nTrue\nTrue");
}

#[test]
fn comparisons_agree_with_those_of_subclasses_which_take_no_shortcut() {
    let code = "import itertools, operator as o\n\
        groups = [[0, 1, -1, 2**30 - 1, 2**30, -2**30, 2**90, 2**90 + 1], [0.0, -0.0, 1.5, float('inf'), float('nan')],\n\
        ['', 'a', 'é', '€', 'a' * 8, 'a' * 9, 'a' * 7 + 'b', 'a' * 16 + 'é', 'a' * 16 + 'b']]\n\
        for group in groups:\n    sub = type('Sub', (type(group[0]),), {})\n    \
        for a, b, op in itertools.product(group, group, [o.lt, o.le, o.eq, o.ne, o.gt, o.ge]):\n        \
        assert op(a, b) is op(sub(a), sub(b)), (a, b, op)\n        \
        assert a != a or op((a,), (b,)) is op((sub(a),), (sub(b),)), (a, b, op)\n\
        texts = [bytes(n) + bytes([last]) + bytes(m) for n in range(19) for last in (1, 200) for m in (0, 9)]\n\
        print(all((a < b, a == b) == (list(a) < list(b), list(a) == list(b)) for a in texts for b in texts))";
    assert_eq!(python().out(code), "True");
}

#[test]
fn recursion_through_inlined_functions_ends_in_an_exception() {
    let session = python();
    session.out(
        "import json, sys\nsys.setrecursionlimit(10**8)\n\
         def nest(wrap):\n    value = 0\n    for _ in range(400_000): value = wrap(value)\n    return value\n\
         a, b = nest(lambda x: (x,)), nest(lambda x: (x,))\n\
         class Endless:\n    def __add__(self, other): return self + other\n    \
         def __hash__(self): return {self: 0}[self]",
    );
    let cells = ["a == b", "sorted([a, b])", "json.dumps(a)", "Endless() + 1", "hash(Endless())"];
    each_fails(&session, &cells.map(|cell| (cell, "RecursionError")));
}

#[test]
fn long_work_in_compiled_code_that_looks_for_signals_is_still_interrupted() {
    let session = python();
    session.out("import sys\nsys.set_int_max_str_digits(0)\nlarge = (1 << 30_000_000) - 1");
    for code in ["str(large * large * large)", "pow(3, large, large - 2)"] {
        let reply = session.run_with(code, json!({"timeout": 0.3}));
        reply.verdict("TLE").has("session_state", "kept");
    }
}
