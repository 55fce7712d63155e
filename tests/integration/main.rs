//! Tests that drive the real binary and the real interpreters. They link as one program.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, unreachable_pub)]
// Some tests run only on Linux. What they alone use is checked for dead code there.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports))]

mod byte_order_marks;
mod cli;
mod compression;
mod conversations;
mod crypto;
mod durability;
mod edge_paths;
mod editing;
mod file_calls;
mod file_names;
mod files;
mod functions;
mod history;
mod host_errors;
mod hosts;
mod http;
mod isolation;
mod javascript;
mod layers;
mod library;
mod limits;
mod listings;
mod packages;
mod pages;
mod permissions;
mod platforms;
mod protocol;
mod python;
mod ruby;
mod runs;
mod services;
mod sessions;
mod setup;
mod shell;
#[cfg(unix)]
mod spares;
mod standard_error;
mod support;
mod waiting;
