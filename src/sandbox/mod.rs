//! Runs WebAssembly guests, within limits, and gives access to their state.
//!
//! Between cells a guest has no stack, so all of it is its linear memory, its globals and its
//! open files. Starting, restoring, forking and rolling back are therefore one operation,
//! [`Interpreter::start`]. This is the only module with unsafe code.
#![allow(unsafe_code)]

mod account;
mod alarm;
mod block_set;
mod budget;
mod bus_errors;
mod cell;
mod changes;
mod checks;
mod clock;
mod console;
mod discard;
mod dlmalloc;
mod engine;
mod faults;
mod freed;
mod guest;
mod guest_memory;
mod heap;
mod host;
mod image;
mod interpreter;
mod mapping;
mod memory;
pub(crate) mod numbers;
mod output;
mod pagemap;
mod pages;
mod panics;
mod protection;
mod registry;
mod signals;
mod stack_use;
mod stop;
mod stored_memory;
mod streams;
mod threads;
mod tracking;
mod tripwire;
mod wasi;

pub(crate) use account::Reservation;
pub(crate) use block_set::BlockSet;
pub(crate) use budget::{MemoryBudget, Shortage};
pub(crate) use cell::{CellContext, Invocation, Shared};
pub(crate) use changes::Changes;
pub(crate) use console::Console;
#[cfg(test)]
pub(crate) use engine::plain_engine;
pub(crate) use engine::{Engine, MemoryMode};
pub(crate) use guest::Guest;
pub(crate) use heap::{map_large_allocations, release_freed_memory};
pub(crate) use host::Host;
pub(crate) use image::{Image, Machine};
pub(crate) use interpreter::{
    Ended, Interpreter, Launch, Program, STATE_GLOBAL_PREFIX, StartError, Stored,
};
pub(crate) use output::{Captured, Output, OutputMode, Stream, whole_characters};
pub(crate) use pages::{BLOCK, Delta, PAGE, Pages, Patch, read_at};
pub(crate) use panics::{catch_panic, is_catching_panics};
pub(crate) use signals::{Handling, Signal};
pub(crate) use stop::{Reason, Stop, wait_for};
pub(crate) use stored_memory::StoredMemory;
pub(crate) use streams::Streams;
pub(crate) use threads::{run_on_guest_thread, spawn_guest_thread};
pub(crate) use wasi::{LOCK_ADVICE, extensions};
