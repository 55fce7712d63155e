//! What differs between Linux, macOS and Windows. Every test here runs on all three.

mod in_use;
mod memory;
mod names;
mod spellings;

use crate::support::{Home, Session};

/// A JavaScript session with `fs`, and `ending`, which gives a call's error code or "ok".
fn with_fs(home: &Home, flags: &[&str]) -> Session {
    let session = home.serve(flags).session("node");
    session.out(
        "const fs = require('fs');
         function ending(call) { try { call(); return 'ok' } catch (error) { return error.code } }",
    );
    session
}
