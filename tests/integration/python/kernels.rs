//! Linear algebra and sorts, whose large calls the host does.

use std::fs::{self, File};

use serde_json::json;

use super::python;
use crate::support::{Home, Server, Session, project, seeds};

/// Runs checks of `tests/python/kernels.py`, which must pass without a warning.
fn check(names: &[&str]) {
    let session = python();
    session.write("kernels.py", fs::read(project("tests/python/kernels.py")).unwrap());
    for seed in seeds(0..1) {
        for name in names {
            let code = format!("import kernels; kernels.check_{name}({seed})");
            assert_eq!(session.run_with(&code, json!({"timeout": 170})).ok().text("stderr"), "");
        }
    }
}

#[test]
fn products_are_right_for_every_layout_and_factor() {
    check(&[
        "products_of_every_layout",
        "products_of_several_pieces",
        "gemm",
        "rank_updates",
        "vectors",
    ]);
}

#[test]
fn factors_multiply_back_and_failures_are_placed() {
    check(&["triangular", "lu_and_cholesky", "decompositions"]);
}

/// Native OpenBLAS does so only for some numbers, which is why this is not in `kernels.py`.
#[test]
fn a_nan_pivot_leaves_no_meaningless_number_in_a_solution() {
    let code = "import numpy as np
for letter in 'fdFD':
    for size, place in (13, 0), (13, 11), (50, 0), (200, 0), (200, 100), (200, 199):
        a = (np.random.default_rng(size).random((size, size)) + size * np.eye(size)).astype(letter)
        a[place, place] = np.nan
        for answer in np.linalg.solve(a, np.ones(size, letter)), np.linalg.inv(a):
            if not np.isnan(answer).all():
                print(letter, size, place)";
    assert_eq!(python().out(code), "");
}

#[test]
fn sorts_agree_with_the_stable_sort() {
    check(&["sorts", "a_sort_of_several_pieces"]);
}

/// Gives the calls that the host finished or declined while `work` ran.
fn calls_during(work: impl FnOnce(&Session)) -> Vec<String> {
    let home = Home::new();
    let mut command = home.command(&["serve"]);
    command.env("CELLKEEP_LOG", "cellkeep::language::python::kernels=trace");
    let server = Server::spawn(command.stderr(File::create(home.path("log")).unwrap()));
    work(&server.session("python3"));
    assert!(server.close().success());
    let log = fs::read_to_string(home.path("log")).unwrap();
    log.lines().map(|line| line.rsplit_once(": ").unwrap().1.into()).collect()
}

#[test]
fn the_host_does_large_calls_and_declines_those_that_it_would_change() {
    let calls = [
        ("a[:9, :9] @ a[:9, :9], np.sort(a[0]), np.argsort(a, None), np.linalg.inv(a[:9, :9])", ""),
        (
            "[a.astype(t) @ a.astype(t) for t in 'fdFD']",
            "did product; did product; did product; did product",
        ),
        ("a @ a.T, a @ a[0]", "did product; did product"),
        ("blas.dtrsm(1, a, a), blas.dsymv(1, a, a[0])", "did triangular; did symmetric"),
        ("np.linalg.cholesky(a)", "did triangular; did product"),
        ("np.sort(a, None), np.sort(a.astype(int), None)", "did sort; did sort"),
        (
            "np.sort([0.0, -0.0] * 50), np.sort([np.nan, -np.nan] * 50)",
            "declined sort; declined sort",
        ),
        (
            "blas.dgemv(1, a, a[0], incx=-1), blas.dgemm(0, a, a)",
            "declined product; declined product",
        ),
        ("blas.dgemm(1, a, a, 1, a, overwrite_c=True)", "declined product"),
        ("blas.dtrmm(1, a, a, overwrite_b=True)", "declined triangular"),
    ];
    let logged = calls_during(|session| {
        session.out("import numpy as np; from scipy.linalg import blas\na = np.eye(48, order='F')");
        calls.iter().for_each(|(code, _)| drop(session.run(code).ok()));
    });
    let expected = calls.iter().flat_map(|(_, lines)| lines.split_terminator("; "));
    assert_eq!(logged, expected.collect::<Vec<_>>());
}

#[test]
fn an_interrupt_waits_for_a_whole_result() {
    let session = python();
    session.out("import numpy as np\na, out = np.ones((500, 500)), np.zeros((500, 500))");
    session.out("numbers = np.random.default_rng(0).permutation(500_000) - 9.0");
    // Nearly all of each loop's time is in the host, so that is where the interrupt arrives.
    for (code, is_whole) in [
        ("while True: a += 1; np.matmul(a, a, out=out)", "out.min() == out.max()"),
        (
            "while True: copy = numbers.copy(); copy.sort()",
            "np.array_equal(copy, numbers) or np.array_equal(copy, np.arange(500_000) - 9)",
        ),
    ] {
        session.out("copy = numbers");
        session.run_with(code, json!({"timeout": 0.1})).verdict("TLE").has("session_state", "kept");
        assert_eq!(session.out(&format!("print({is_whole})")), "True");
    }
}

#[test]
fn a_product_that_outlasts_its_grace_is_cut_short_and_rolled_back() {
    let finished = calls_during(|session| {
        session.out("import numpy as np\nout = 'before'");
        let code = "big = np.empty((10_000, 10_000), 'f'); out = np.empty_like(big)\n\
                    np.matmul(big, big, out=out)";
        let reply = session.run_with(code, json!({"timeout": 1}));
        reply.verdict("TLE").has("session_state", "rolled_back");
        assert_eq!(session.out("print(out)"), "before");
    });
    assert_eq!(finished, [""; 0]);
}
