//! Sessions, the conversations that own them, and the cells that run in them.
//!
//! [`Keeper`] opens a state folder and holds a part for each kind of call, such as
//! [`Keeper::cells`] and [`Keeper::files`]. Each async method of those parts joins its session's
//! queue before it first waits, or a queue in [`arrivals`] if that session has yet to be made. So
//! calls are served in the order in which they are first polled.

mod arrivals;
mod builds;
mod caller;
mod cell_installs;
mod cells;
mod clock;
mod conversations;
mod descriptors;
mod editing;
mod error;
mod factory;
mod files;
mod history;
mod housekeeping;
mod inventory;
mod jobs;
mod keeper;
mod lifecycle;
mod open;
mod packages;
mod pages;
mod permit;
mod pictures;
mod queue;
mod resolver;
mod result;
mod run_reports;
mod run_table;
mod runs;
mod scheduler;
mod settings;
mod shutdown_notices;
mod snapshots;
#[cfg(test)]
mod tests;

pub(crate) use caller::{Caller, Identity, Marker};
pub(crate) use conversations::Lease;
pub(crate) use descriptors::{Descriptors, raise_descriptor_limit};
pub(crate) use editing::{Edit, EditError};
pub(crate) use error::{FileProblem, SessionError, quoted};
pub(crate) use files::{Excerpt, client_path, require_workspace};
pub(crate) use history::{
    Export, ExportFormat, ExportedFile, Fate, KeptFigure, Origin, Output, PastCell, SessionPast,
    export_history,
};
pub(crate) use inventory::{Inventory, ItemStatus, RemovalMode, StoredItem};
pub(crate) use jobs::{JobOptions, language_named};
pub(crate) use keeper::{Keeper, open_store};
pub(crate) use lifecycle::{Page, SessionInfo};
pub(crate) use pages::{DrawError, Drawable, Drawing};
pub(crate) use pictures::Picture;
pub(crate) use queue::{Queue, QueueEntry};
pub(crate) use result::{Artifact, CellResult, SessionState};
pub(crate) use run_reports::{RunResult, RunState};
pub(crate) use run_table::{Printed, WordedError, WordedResult};
pub(crate) use settings::{Limits, Settings, VAST};
pub(crate) use snapshots::RestoreTarget;

pub(crate) type Result<T> = std::result::Result<T, SessionError>;
