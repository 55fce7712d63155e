//! The fast path of `decimal` gives what `_pydecimal` gives. `tests/python/decimals.py` has the checks.

use std::fs;

use super::python;
use crate::support::{Home, Session, project};

fn with_checks() -> Session {
    let session = python();
    session.write("decimals.py", fs::read(project("tests/python/decimals.py")).unwrap());
    session.out("from decimals import *");
    session
}

#[test]
fn results_errors_and_flags_are_those_of_the_unaltered_module() {
    with_checks().out("compare_with_unaltered(seed=1, cases=600)");
}

#[test]
fn ordinary_numbers_take_the_fast_path() {
    // That one is invalid, since its result would have more digits than the precision.
    assert_eq!(with_checks().out("print(slow_expressions())"), "['a.quantize(b)']");
}

#[test]
fn nothing_leaks() {
    with_checks().out("check_for_leaks(rounds=200)");
}

#[test]
fn the_reuse_of_dead_decimals_changes_no_live_object() {
    with_checks().out("check_reuse()");
}

#[test]
fn a_traceback_has_no_frame_of_the_driver() {
    let printed = python().out(
        "import decimal, traceback
try: decimal.Decimal('1e40').quantize(decimal.Decimal('0.01'))
except decimal.InvalidOperation as error:
    print([frame.name for frame in traceback.extract_tb(error.__traceback__)])",
    );
    assert_eq!(printed, "['<module>', 'quantize', '_raise_error']");
}

#[test]
fn a_decimal_or_a_context_with_strange_parts_is_left_to_python() {
    let printed = python().out(
        "from decimal import Decimal, getcontext
def outcome(number):
    try: return str(number * 2)
    except Exception as error: return type(error).__name__
numbers = [Decimal(7) for _ in range(5)]
numbers[0]._int, numbers[1]._int, numbers[2]._int, numbers[3]._exp = 'x', '007', None, 2**40
del numbers[4]._sign
print(*map(outcome, numbers))
vars(getcontext()).update(dict.fromkeys(range(100)), prec=3)
print(Decimal(1) / 3)",
    );
    assert_eq!(printed, "ValueError 14 TypeError Overflow AttributeError\n0.333");
}

#[test]
fn filling_memory_with_decimals_raises_memory_error() {
    let home = Home::new();
    let session = home.serve(&["--limit", "memory_mb=150"]).session("python3");
    session.out("from decimal import Decimal; third = Decimal(1) / 3");
    // The list never grows, so what fails is one of a Decimal's own allocations.
    let fill = "big = [None] * 1_000_000\nfor n in range(len(big)): big[n] = third * n";
    session.run(fill).verdict("MLE").has("stderr", "MemoryError").has("session_state", "kept");
    assert_eq!(session.out("print(big[n - 1] == third * (n - 1)); del big"), "True");
}
