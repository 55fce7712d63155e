//! What a checkpoint writes follows what the cell changed. Times are for `benches/` to measure.

use super::{log_file, serve_portably, settle};
use crate::support::{Home, Session, eventually, files_below};

#[test]
fn a_small_session_stays_small_however_many_cells_it_runs() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    session.out(
        "import pandas as pd; n = 0; pd.DataFrame({'k': [1, 1], 'v': [2, 3]}).groupby('k').v.sum()",
    );
    for _ in 0..15 {
        (0..100).for_each(|_| drop(session.out("n += 1")));
        settle(&session);
        let files = files_below(&home.contents(&session));
        let bytes = || files.iter().map(|file| file.metadata().unwrap().len()).sum::<u64>();
        eventually(|| bytes() < 5_000_000);
    }
    assert_eq!(session.out("print(n)"), "1500");
}

#[test]
fn a_large_state_is_not_written_again() {
    let home = Home::new();
    for server in [home.serve(&[]), serve_portably(&home, &[])] {
        let session = server.session("python3");
        let growth = |session: &Session, code: &str| {
            let size = || (settle(session), log_file(&home, session).metadata().unwrap().len()).1;
            let before = size();
            session.out(code);
            size() - before
        };
        session.out("import numpy as np; big = np.arange(10_000_000.0); rows = [[n] for n in range(200_000)]");
        for code in [
            "x = 1",
            "big.sum()",
            "big[5_000_000] = -1",
            "big[:] = big",
            "for row in rows: pass",
            "x = 2",
        ] {
            assert!(growth(&session, code) < 1_000_000, "{code}");
        }
        assert!((8_000_000..9_500_000).contains(&growth(&session, "big[:1_000_000] += 0.1")));
    }
}
