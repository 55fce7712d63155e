//! The clocks that `time` reads.

use std::io;
use std::time::Instant;

use posix::host;
use serde_json::Value;

/// WASI's number for the clock of a process's processor time.
const PROCESSOR_CLOCK: u32 = 2;

#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    safe fn clock_time_get(clock: u32, precision: u64, nanoseconds: &mut u64) -> i32;
}

pub struct Stopwatch {
    started: Instant,
    used_before: f64,
}

impl Stopwatch {
    pub fn start() -> io::Result<Self> {
        Ok(Self { started: Instant::now(), used_before: processor_seconds()? })
    }

    /// The seconds that have passed, and those of the processor that were used in them.
    pub fn read(&self) -> io::Result<(f64, f64)> {
        let used = (processor_seconds()? - self.used_before).max(0.0);
        Ok((self.started.elapsed().as_secs_f64(), used))
    }
}

/// What this process has used, with its descendants that have ended.
fn processor_seconds() -> io::Result<f64> {
    let (header, _) = host::call::<Value>("process_self", &Value::Null, &[])?;
    let children = header["children_time"].as_f64().ok_or(io::ErrorKind::Unsupported)?;
    let mut nanoseconds = 0;
    match clock_time_get(PROCESSOR_CLOCK, 1, &mut nanoseconds) {
        0 => Ok(std::time::Duration::from_nanos(nanoseconds).as_secs_f64() + children),
        code => Err(io::Error::from_raw_os_error(code)),
    }
}
