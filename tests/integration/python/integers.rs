//! Where 32 bits remain, the user is told. The differential programs cover the rest.

use super::{each_fails, python};

#[test]
fn every_way_of_reading_maxsize_gets_a_notice() {
    let session = python();
    session.write("costs.py", "import sys\ndef worst(): return sys.maxsize");
    for code in [
        "import sys; print(sys.maxsize)",
        "from sys import maxsize as most; print(most)",
        "from sys import *; print(maxsize)",
        "import sys as system; print(getattr(system, 'maxsize'))",
        "import costs; print(costs.worst())",
    ] {
        session.run(code).ok().has("stdout", "2147483647").has("notice", "sys.maxsize");
    }
}

#[test]
fn libraries_read_maxsize_without_a_notice() {
    let code = "import functools, numpy as np, queue, statsmodels.compat.platform, sys\n\
                np.strings.multiply(['a'], 2), functools.lru_cache(maxsize=2), queue.Queue().maxsize\n\
                print('maxsize' in dir(sys), hasattr(sys, 'maxint'))";
    let reply = python().run(code).ok();
    assert_eq!((reply.text("stdout"), reply.text("notice")), ("True False\n", ""));
}

#[test]
fn a_value_that_an_array_of_indices_cannot_hold_is_an_error() {
    let session = python();
    session.out("import numpy as np\nat, far = np.array([70_000], np.intp), np.array([2**40])");
    each_fails(
        &session,
        &[
            ("at *= at", "OverflowError: the result does not fit in this array of np.intp"),
            ("np.add(at, far, at)", "OverflowError"),
            ("at.copy()[:] = far", "ValueError"),
            ("far.astype(np.intp)", "ValueError"),
            ("np.array(far, 'l')", "ValueError"),
            ("np.random.geometric(1e-15, 9)", "OverflowError: np.random.geometric drew"),
        ],
    );
    assert_eq!(session.out("print(at, far.astype(np.int32))"), "[70000] [0]");
}
