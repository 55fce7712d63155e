//! bash, as a language and as a program. It is brush, with the changes in `ports/`.
//!
//! Setup runs `main` once, and the memory that it leaves is the image. Each request is then a call
//! of [`cellkeep_handle`].

mod builtins;
mod cell;
mod environment;
mod given;
mod inspect;
mod program;

use std::collections::BTreeMap;
use std::sync::Mutex;

use posix::host;
use serde::{Deserialize, Serialize};
use shell_support::{descriptors, lock, stop};

use cell::Session;

type Shell = brush_core::Shell;

#[link(wasm_import_module = "cellkeep")]
unsafe extern "C" {
    fn complete(json: *const u8, length: usize);
}

static SESSION: Mutex<Option<Session>> = Mutex::new(None);

#[derive(Deserialize)]
struct Request {
    #[serde(default)]
    language: String,
    seed: Option<String>,
    task: Task,
    #[serde(default)]
    code: String,
    #[serde(default)]
    path: String,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    variables: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Task {
    Cell,
    File,
    GiveVariables,
    Inspect,
    Program,
}

#[derive(Default, Serialize)]
struct Completion {
    exit_code: u8,
    notices: Vec<String>,
    variables: Vec<inspect::Variable>,
}

fn main() -> Result<(), brush_core::Error> {
    descriptors::end_cell();
    *lock(&SESSION) = Some(Session::new()?);
    Ok(())
}

/// Serves the request of `length` bytes that the host holds.
#[unsafe(no_mangle)]
pub extern "C" fn cellkeep_handle(length: usize) {
    stop::clear();
    let request = serde_json::from_slice(&host::received(length));
    let completion = match (request, &mut *lock(&SESSION)) {
        (Ok(request), Some(session)) => serve(session, &request),
        _ => Completion { exit_code: 2, ..Completion::default() },
    };
    let json = serde_json::to_vec(&completion).unwrap_or_default();
    // SAFETY: the host only reads the text.
    unsafe { complete(json.as_ptr(), json.len()) };
}

/// The host calls this at any point, when a cell runs out of time or is cancelled.
#[unsafe(no_mangle)]
pub extern "C" fn cellkeep_interrupt() {
    stop::interrupt();
}

fn serve(session: &mut Session, request: &Request) -> Completion {
    // Random numbers come from the host as they are drawn, so only the clock needs setting.
    if request.seed.is_some() {
        session.shell.set_seconds(0);
    }
    match request.task {
        Task::Cell | Task::File => session.run(request),
        Task::GiveVariables => session.given.update(&mut session.shell, &request.variables),
        Task::Inspect => Completion { variables: session.inspect(), ..Completion::default() },
        Task::Program => {
            Completion { exit_code: program::run(&mut session.shell), ..Completion::default() }
        }
    }
}
