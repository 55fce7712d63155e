//! The shell, and the processes that any language starts.

mod cells;
mod differential;
mod limits;
mod setup;
