//! Linear algebra and sorts, whose large calls the host does.

use std::fs::{self, File};

use serde_json::json;

use super::python;
use crate::support::{Home, Server, project, seeds};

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

#[test]
fn sorts_agree_with_the_stable_sort() {
    check(&["sorts", "a_sort_of_several_pieces"]);
}

#[test]
fn the_host_does_large_calls_and_declines_those_that_it_would_change() {
    let home = Home::new();
    let mut command = home.command(&["serve"]);
    command.env("CELLKEEP_LOG", "cellkeep::language::python::kernels=trace");
    let server = Server::spawn(command.stderr(File::create(home.path("log")).unwrap()));
    let session = server.session("python3");
    session.out("import numpy as np; from scipy.linalg import blas\na = np.eye(40, order='F')");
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
    calls.iter().for_each(|(code, _)| drop(session.run(code).ok()));
    assert!(server.close().success());
    let log = fs::read_to_string(home.path("log")).unwrap();
    let logged: Vec<_> = log.lines().map(|line| line.rsplit_once(": ").unwrap().1).collect();
    let expected = calls.iter().flat_map(|(_, lines)| lines.split_terminator("; "));
    assert_eq!(logged, expected.collect::<Vec<_>>());
}

#[test]
fn a_timeout_leaves_a_result_whole_or_rolls_its_cell_back() {
    let session = python();
    session.out("import numpy as np\na, out = np.ones((500, 500)), np.zeros((500, 500))");
    session.out("numbers = np.random.default_rng(0).permutation(500_000) - 9.0");
    // Nearly all of each loop's time is in the host, so that is where the interrupt arrives.
    for (code, is_whole) in [
        ("while True: np.matmul(a, a, out=out)", "np.unique(out).tolist() in ([0], [500])"),
        ("while True: copy = numbers.copy(); copy.sort()", "copy.sum() == numbers.sum()"),
    ] {
        session.out("copy = numbers");
        session.run_with(code, json!({"timeout": 0.1})).verdict("TLE").has("session_state", "kept");
        assert_eq!(session.out(&format!("print({is_whole})")), "True");
    }
    // This is 10^12 multiplications.
    let endless = "out = None; big = np.zeros((10_000, 10_000), 'f'); out = big @ big";
    let reply = session.run_with(endless, json!({"timeout": 1}));
    reply.verdict("TLE").has("session_state", "rolled_back");
    assert_eq!(session.out("print(out.shape)"), "(500, 500)");
}
