//! The languages, and the interpreters behind them.
//!
//! A language is a row in [`languages`]. It names a [`Runtime`], whose adapter lives in a folder
//! here and whose pins and driver live under `runtimes/`. Setup turns a runtime into a *bundle*:
//! its rewritten module, its library and its image.

mod adapter;
mod archive;
mod bundle;
mod catalog;
mod child;
mod client_settings;
mod compiled;
mod editor;
mod fetch;
mod installation;
mod javascript;
mod languages;
mod leftovers;
mod libc;
pub(crate) mod packages;
mod python;
mod released;
mod rewrite;
mod ruby;
mod seal;
mod setup;
mod shelf;
mod sources;
#[cfg(test)]
pub(crate) mod tally;

pub(crate) use adapter::{Assembly, Completion, Request, Runtime, Task, Variable};
pub(crate) use bundle::BundleId;
pub(crate) use catalog::{Loaded, Runtimes, Unavailable};
pub(crate) use child::run_if_child;
pub(crate) use languages::{Language, Support};
pub(crate) use leftovers::Leftovers;
pub(crate) use setup::{Installer, Step};
