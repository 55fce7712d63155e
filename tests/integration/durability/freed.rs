//! Memory that a guest has freed is not stored, held or charged, and can be used again.

use serde_json::json;

use super::{log_bytes, serve_portably, settle};
use crate::support::{Home, Session, eventually};

const MB: u64 = 1 << 20;
const NAMED: &str = "--session=one";

fn charged_bytes(session: &Session) -> u64 {
    session.server.call("get_ai_session_status", json!({}))["memory_bytes"].as_u64().unwrap()
}

/// The server's memory that no file backs.
#[cfg(target_os = "linux")]
fn resident_bytes(session: &Session) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", session.server.pid())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    line.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10
}

#[test]
fn a_temporary_is_not_stored_held_or_charged_even_after_a_wake() {
    let temporaries = [
        ("python3", "import numpy as np; print(np.ones(10_000_000).sum())"),
        ("node", "new Uint8Array(80e6).fill(1).length"),
        ("bash", "x=0123456789; for n in {1..22}; do x=$x$x; done; unset x"),
    ];
    for (language, code) in temporaries {
        for is_portable in [false, true] {
            let home = Home::new();
            let serve =
                || if is_portable { serve_portably(&home, &[NAMED]) } else { home.serve(&[NAMED]) };
            let session = serve().session(language);
            session.out("x=1");
            let most = charged_bytes(&session) + 10 * MB;
            #[cfg(target_os = "linux")]
            let most_resident = resident_bytes(&session) + 20 * MB;
            // The second time, memory does not grow.
            for _ in 0..2 {
                assert!(session.run(code).ok()["peak_memory_kb"].as_u64() > Some(40 << 10));
                assert!(charged_bytes(&session) < most, "{language}");
                settle(&session);
                assert!(log_bytes(&home, &session) < 15 * MB, "{language}");
                #[cfg(target_os = "linux")]
                assert!(resident_bytes(&session) < most_resident, "{language}");
            }
            session.server.close();
            let session = session.on(&serve());
            session.call("session_inspect", json!({})).ok();
            settle(&session);
            assert!(charged_bytes(&session) < most, "{language}");
        }
    }
}

#[test]
fn a_deleted_variable_leaves_the_log_with_no_further_cell() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    session.out("import numpy as np; big = np.arange(5_000_000.0); kept = np.arange(500_000)");
    settle(&session);
    assert!(log_bytes(&home, &session) > 35 * MB);
    session.out("del big");
    eventually(|| log_bytes(&home, &session) < 15 * MB);
    session.out("big = np.arange(5_000_000.0)");
    session.out("del big");
    session.server.close();
    assert!(log_bytes(&home, &session) < 20 * MB);
    assert_eq!(session.on(&home.serve(&[])).out("print(kept.sum())"), "124999750000");
}

/// The log still holds the old contents of a free block, and memory does not.
#[test]
fn freed_memory_that_is_used_again_holds_what_was_last_written() {
    let home = Home::new();
    let serve =
        |is_portable| if is_portable { serve_portably(&home, &[]) } else { home.serve(&[]) };
    for is_portable in [false, true] {
        let mut session = serve(is_portable).session("python3");
        // With so much kept, what is freed is too little to call for a compaction.
        session.out("import numpy as np; kept = np.ones(5_000_000); a = np.full(1_500_000, 7.0)");
        for (again, sum) in [
            ("np.full(1_500_000, 7.0)", "10500000.0"),
            ("np.zeros(1_500_000)", "0.0"),
            ("np.empty(1_500_000); a[::1000] = 1; a = a[::1000]", "1500.0"),
        ] {
            session.out("del a");
            session.out(&format!("a = {again}"));
            session.server.close();
            session = session.on(&serve(is_portable));
            assert_eq!(session.out("print(a.sum())"), sum, "{again}");
        }
    }
}

#[test]
fn a_cell_that_fills_freed_memory_pays_for_it() {
    let home = Home::new();
    let server = home.serve(&["--limit=total_memory_mb=100", NAMED]);
    let [first, second] = [(); 2].map(|()| server.session("node"));
    first.out("new Uint8Array(60e6).fill(1).length");
    settle(&first);

    // A running neighbour cannot be sent to disk, so the memory that it has taken is not to be had.
    let hold = "var held = new Uint8Array(60e6), fs = require('fs'); fs.writeFileSync('began', '');
        while (!fs.existsSync('go')) await new Promise(done => setTimeout(done, 5))";
    let running = second.begin(hold, json!({}));
    eventually(|| home.contents(&second).join("workspace/began").exists());
    let fill = "var kept = new Uint8Array(60e6).fill(1)";
    first.run(fill).refused("resource_exhausted", "total_memory_mb");
    std::fs::write(home.contents(&second).join("workspace/go"), "").unwrap();
    running.reply().ok();

    assert!(first.run(fill).ok().get("lost_cells").is_none());
    assert!((55 * MB..100 * MB).contains(&charged_bytes(&first)));
}
