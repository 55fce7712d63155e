//! The public API: blocking calls over the session layer, in types of their own.
//!
//! What is `pub` here is promised for good. The commands use it too, through a few more methods.

mod commands;
mod error;
pub(crate) mod folders;
mod notebook;
mod outcome;
mod session;
mod state_folder;

pub use error::{Error, ErrorKind};
pub use notebook::{Builder, Notebook};
pub use outcome::{Outcome, Variable, Verdict};
pub use session::Session;
pub(crate) use session::runnable_language;
pub(crate) use state_folder::{LookupError, Removal, RemovalError, Scope, StateFolder};

type Result<T> = std::result::Result<T, Error>;
