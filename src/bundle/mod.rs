//! Turns a [`Runtime`] into a *bundle*: its rewritten module, its library and its image.
//!
//! Setup takes these steps: [`sources`] names the pinned packages, [`fetch`] gets them, [`archive`]
//! unpacks them, [`rewrite`] prepares the module, [`compiled`] caches its native code, and [`setup`]
//! boots it into an image. [`catalog`] then finds the bundle that a session needs. Nothing here
//! knows any particular interpreter.

mod additions;
pub(crate) mod archive;
mod catalog;
mod child;
pub(crate) mod client_settings;
mod compiled;
pub(crate) mod editor;
pub(crate) mod fetch;
mod fonts;
pub(crate) mod inline;
mod installation;
mod leftovers;
pub(crate) mod link;
mod manifest;
pub(crate) mod released;
pub(crate) mod rewrite;
pub(crate) mod runtime;
mod seal;
mod setup;
mod shelf;
pub(crate) mod sources;
mod toolbox;

pub(crate) use catalog::{Loaded, Runtimes, Unavailable};
pub(crate) use child::run_if_child;
pub(crate) use leftovers::Leftovers;
pub(crate) use manifest::BundleId;
pub(crate) use runtime::{Assembly, Completion, Description, Request, Runtime, Task, Variable};
pub(crate) use setup::{Installer, Step};
