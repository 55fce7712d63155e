//! The files that a guest can reach.
//!
//! A guest sees one tree, rooted at `/`. Each branch is routed to a `cap_std::fs::Dir`, so no path
//! and no link leads out of the folder that it began in. [`Files`] is that view for the length of
//! one cell, and each of the cell's processes reaches it through an [`FdTable`]. [`ClientFiles`] is
//! the same tree as the file tools see it.

mod activity;
mod client_files;
mod descriptors;
mod devices;
mod errno;
mod escapes;
mod fd_calls;
mod fd_table;
mod files;
mod folder;
mod host;
mod listing;
mod lookup;
mod mount;
mod moves;
mod names;
mod path;
mod permissions;
mod pipe;
mod quota;
mod recovery;
mod routes;
mod spelling;
mod stat;
mod table;
mod walk;

pub(crate) use activity::Activity;
pub(crate) use client_files::{ClientFiles, FileError, WriteMode};
pub(crate) use devices::Device;
pub(crate) use errno::Errno;
pub(crate) use escapes::{escape, unescape};
pub(crate) use fd_calls::Transfer;
pub(crate) use fd_table::FdTable;
pub(crate) use files::{Files, Links, OpenMode};
pub(crate) use folder::Workspace;
pub(crate) use host::{
    FileVersion, create_private_folder, flush_all, flush_tree, is_hard_linked, persist,
    real_folder, rename, when_free,
};
pub(crate) use listing::{FilePage, folder_version};
pub(crate) use lookup::Purpose;
pub(crate) use mount::{Mount, MountError, MountSpec};
pub(crate) use names::{BadName, check_names};
pub(crate) use path::{ClientPath, GuestPath, PathError, WorkspacePath};
pub(crate) use pipe::{PIPE_CAPACITY, Waiters};
pub(crate) use quota::{Exceeded, FileLimits, Usage};
pub(crate) use recovery::Undone;
pub(crate) use routes::Commands;
pub(crate) use spelling::is_stored_as;
pub(crate) use stat::{Entry, Kind, Stat};
pub(crate) use table::{Fd, OpenFiles};
pub(crate) use walk::{
    copy_tree, files_below, if_present, measure, sized_files, survey, with_slashes,
};
