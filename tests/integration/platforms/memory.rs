//! Memory the way Windows has it, which `portable_memory` gives on any system.

use serde_json::json;

use crate::durability::serve_portably;
use crate::support::Home;

/// Runs each step on a server of its own, and checks that the next server sees what it left.
fn each_survives_a_restart(language: &str, start: &str, steps: &[&str], report: &str) {
    let home = Home::new();
    let mut session = serve_portably(&home, &[]).session(language);
    session.out(start);
    let mut before = session.out(report);
    for step in steps {
        let after = session.out(&format!("{step}\n{report}"));
        assert_ne!(after, before, "{step} changed nothing");
        session.server.close();
        session = session.on(&serve_portably(&home, &[]));
        before = session.out(report);
        assert_eq!(before, after, "{step}");
    }
}

#[test]
fn python_loses_no_write_to_protected_memory() {
    each_survives_a_restart(
        "python3",
        "import os, zlib, numpy as np
data = np.zeros(12_000_000, 'u1'); view = memoryview(data)
square = data[:720_000].view('f8').reshape(300, 300)
with open('noise', 'wb') as file: file.write(os.urandom(300_000))",
        &[
            "data[5_000_001] = 1",
            "data[::12_289] += 3",
            "view[7_000_000:9_000_000] = view[1:2_000_001]",
            "assert open('noise', 'rb', 0).readinto(view[3_000_001:]) == 300_000",
            "assert open('/dev/urandom', 'rb', 0).readinto(view[11_000_000:11_000_100]) == 100",
            "ends = os.pipe(); os.write(ends[1], b'piped'); open(ends[0], 'rb', 0).readinto(view[9_999_999:])",
            "np.matmul(np.ones((300, 300)), np.ones((300, 300)), out=square)",
            "data[2_000_000:4_000_000].view('i4').sort()",
        ],
        "print(zlib.crc32(data))",
    );
}

#[test]
fn javascript_loses_no_write_to_protected_memory() {
    each_survives_a_restart(
        "node",
        "const fs = require('fs'), zlib = require('zlib'), data = Buffer.alloc(12_000_000)
         fs.writeFileSync('noise', crypto.getRandomValues(new Uint8Array(60_000)))",
        &[
            "data[5_000_001] = 1",
            "for (let at = 0; at < data.length; at += 12_289) data[at] += 3",
            "data.copyWithin(7_000_000, 1, 2_000_001)",
            "data.fill(9, 1_000_000, 4_000_000)",
            "fs.readSync(fs.openSync('noise'), data, 3_000_001, 60_000)",
            "crypto.getRandomValues(data.subarray(11_000_000, 11_000_100))",
        ],
        "console.log(zlib.crc32(data))",
    );
}

#[test]
fn interpreters_share_their_image_and_are_not_charged_for_it() {
    let home = Home::new();
    let server = serve_portably(&home, &["--session=many"]);
    let sessions: Vec<_> = (0..3).map(|_| server.session("node")).collect();
    for (number, session) in sessions.iter().enumerate() {
        assert_eq!(session.out("console.log(Math.own)"), "undefined");
        session.out(&format!("Math.own = {number}"));
    }
    for (number, session) in sessions.iter().enumerate() {
        assert_eq!(session.out("console.log(Math.own)"), number.to_string());
    }
    let status = server.call("get_ai_session_status", json!({})).ok();
    let charged = status["memory_bytes"].as_u64().unwrap();
    assert!((1..3 * (3 << 20)).contains(&charged), "{charged}");
}
