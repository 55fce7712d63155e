//! Tests that drive the real binary and the real interpreters. They link as one program.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used, unreachable_pub)]

mod javascript;
mod python;
mod sessions;
mod support;
