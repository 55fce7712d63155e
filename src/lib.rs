//! A Python and JavaScript notebook for AI agents, sandboxed in WebAssembly and served over MCP.
//!
//! As a library, it runs untrusted code inside your process, and keeps that code's variables from
//! cell to cell and from one run of your program to the next. Open a [`Notebook`], and start or
//! reopen a [`Session`] in it:
//!
//! ```
//! # let state = tempfile::tempdir()?;
//! let notebook = cellkeep::Notebook::builder().state(state.path()).open()?;
//! let session = notebook.start_session()?;
//! session.run("python", "squares = (n * n for n in range(2, 10))")?;
//!
//! let again = notebook.session(session.id())?;
//! assert_eq!(again.run("python", "next(squares)")?.result.as_deref(), Some("4"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every call blocks, and needs no async runtime. From async code, call it on a thread that may
//! block. wasmtime is very slow unless it is optimised, so put this in your `Cargo.toml`:
//!
//! ```toml
//! [profile.dev.package."*"]
//! opt-level = 3
//! ```

// Each module uses only those listed after it: `cli`, `api` and `mcp`, `session`, `kernel`, `store`,
// `process`, `packages`, `language`, `access`, `services`, `bundle`, `sandbox`, `workspace`.
// `docs/architecture.md` tells how they fit together.
mod access;
mod api;
mod bundle;
mod cli;
mod kernel;
mod language;
mod mcp;
mod packages;
mod process;
mod sandbox;
#[cfg(test)]
mod seeds;
mod services;
mod session;
mod store;
mod workspace;

pub use api::{Builder, Error, ErrorKind, Notebook, Outcome, Session, Variable, Verdict};
pub use cli::main;
