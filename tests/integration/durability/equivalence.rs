//! Random cells give the same output run straight through as with anything between them.

use fastrand::Rng;
use serde_json::json;

use super::{serve_portably, settle};
use crate::support::{Home, Server, Session, seeds};

struct Script {
    language: &'static str,
    start: &'static str,
    /// `@` stands for a random number.
    steps: &'static [&'static str],
    report: &'static str,
    undone: &'static str,
}

const PYTHON: Script = Script {
    language: "python3",
    start: "import os, random, sqlite3, zlib, numpy as np
random.seed(0); rows = {}; counter = iter(range(10**9)); array = np.zeros(2_000_000); blobs = []
db = sqlite3.connect(':memory:'); db.execute('create table t(n)'); log = open('log', 'w+')",
    steps: &[
        "rows[@] = [str(n) for n in range(@)]",
        "for row in rows.values(): row.append(@)",
        "rows.pop(next(iter(rows), None), None)",
        "array[@::@] += @",
        "array[@ * 100:@ * 300] = random.random()",
        "array[:] = 0",
        "blobs.append(random.randbytes(@ * 500))",
        "del blobs[:2]",
        "db.executemany('insert into t values (?)', [(next(counter),) for _ in range(@)])",
        "log.write('@' * @)",
        "log.seek(@); log.truncate()",
    ],
    report: "print(zlib.crc32(repr(rows).encode()), zlib.crc32(array), zlib.crc32(b''.join(blobs)), log.tell(), os.path.getsize('log'), db.execute('select total(n) from t').fetchone())",
    undone: "rows.clear(); array += 1; blobs.append(bytes(9_000_000)); os.abort()",
};

const JAVASCRIPT: Script = Script {
    language: "node",
    start: "const rows = new Map(), array = new Float64Array(1_000_000), counter = (function* () { for (let n = 0; ; ) yield n++ })(); let text = ''",
    steps: &[
        "rows.set(@, Array.from({ length: @ }, (_, n) => ({ n })))",
        "rows.delete(rows.keys().next().value)",
        "for (let n = 0; n < array.length; n += @) array[n] += counter.next().value",
        "array.fill(@, @, @ * 200)",
        "text = text.slice(@) + '@'.repeat(@ * 20)",
        "await new Promise(done => setTimeout(done, 1)); const rate = @",
    ],
    report: "console.log([...rows.values()].flat().length, array.filter((_, n) => n % 7 == 0).reduce((a, b) => a + b), text.length, counter.next().value)",
    undone: "rows.clear(); array.fill(1); new Array(2 ** 32 - 1).join('')",
};

/// What happens to a session between two cells.
#[derive(Debug, Clone, Copy)]
enum Event {
    Nothing,
    Restart,
    RestartInTheOtherMode,
    Hibernation,
    Fork,
    Restore,
    Rollback,
}

/// Every run has each of these four times, in a random order.
const EVENTS: [Event; 10] = [
    Event::Nothing,
    Event::Nothing,
    Event::Nothing,
    Event::Nothing,
    Event::Restart,
    Event::RestartInTheOtherMode,
    Event::Hibernation,
    Event::Fork,
    Event::Restore,
    Event::Rollback,
];

/// The session is in a named AI session, whose status tells how much memory it holds.
const NAMED: &str = "--session=disturbed";

/// Takes memory until there is no more, and then gives a little back for the reply.
const TAKE_ALL_MEMORY: &str = "
taken = []
try:
    while True: taken.append(bytes(1 << 20))
except MemoryError: del taken[-8:]";

/// Has a neighbour take the server's whole budget, which must send `session` to disk.
fn hibernate(session: &Session) {
    let memory = || {
        let status = session.server.call("get_ai_session_status", json!({})).ok();
        status["memory_bytes"].as_u64().unwrap()
    };
    // A compaction after a cell leaves the session asleep, so it may take a second one.
    let wake = |_| {
        session.out("0");
        settle(session);
        memory() > 0
    };
    assert!((0..2).any(wake), "the session was not awake");
    let neighbour = session.server.with_meta(json!({"threadId": "neighbour"})).session("python3");
    neighbour.out(TAKE_ALL_MEMORY);
    assert_eq!(memory(), 0, "the session did not hibernate");
    neighbour.call("session_stop", json!({})).ok();
}

fn check(script: &Script, seed: u64) {
    let (home, mut random) = (Home::new(), Rng::with_seed(seed));
    let straight = Server::start(&[]).session(script.language);
    let serve = |portably: bool, flags: &[&str]| {
        if portably { serve_portably(&home, flags) } else { home.serve(flags) }
    };
    let portably = seed % 2 == 1;
    let mut disturbed = serve(portably, &[NAMED]).session(script.language);
    assert_eq!(straight.out(script.start), disturbed.out(script.start));
    let mut events = EVENTS.repeat(4);
    random.shuffle(&mut events);
    for (step, event) in events.into_iter().enumerate() {
        match event {
            Event::Nothing => {}
            Event::Restart => {
                disturbed.server.close();
                disturbed = disturbed.on(&serve(portably, &[NAMED]));
            }
            Event::RestartInTheOtherMode => {
                disturbed.server.close();
                disturbed = disturbed.on(&serve(!portably, &[NAMED]));
            }
            Event::Hibernation => {
                disturbed.server.close();
                disturbed = disturbed.on(&serve(portably, &[NAMED, "--limit=total_memory_mb=200"]));
                hibernate(&disturbed);
            }
            Event::Fork => disturbed = disturbed.sibling(disturbed.call("session_fork", json!({}))),
            Event::Restore => {
                let saved = disturbed.call("session_snapshot", json!({}))["snapshot_id"].clone();
                disturbed.out(&script.steps[0].replace('@', "99"));
                let restore = json!({"action": "restore", "snapshot_id": saved, "replace": true});
                disturbed.call("session_snapshot", restore).ok();
            }
            Event::Rollback => assert_eq!(
                disturbed.run_with(script.undone, json!({"timeout": 1})).text("session_state"),
                "rolled_back"
            ),
        }
        let number = random.u32(2..5000).to_string();
        let code = format!(
            "{}\n{}",
            script.steps[random.usize(..script.steps.len())].replace('@', &number),
            script.report
        );
        assert_eq!(
            straight.out(&code),
            disturbed.out(&code),
            "seed {seed}, step {step}, after {event:?}: {code}"
        );
    }
}

#[test]
fn python_cells_are_undisturbed() {
    seeds(0..3).for_each(|seed| check(&PYTHON, seed));
}

#[test]
fn javascript_cells_are_undisturbed() {
    seeds(3..5).for_each(|seed| check(&JAVASCRIPT, seed));
}
