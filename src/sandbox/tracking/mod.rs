//! Chooses how to tell which pages of a memory may differ from its checkpoint.

#[cfg(test)]
mod tests;

use super::changes::Suspects;
use super::mapping::{self, Maps};
use super::pagemap::{Pagemap, Private};
use super::protection::Protection;

/// An engine's way, which has been proved on a trial mapping.
pub(super) enum Tracking {
    Pagemap(Pagemap),
    Protection {
        page_size: usize,
    },
    /// Every page is compared.
    Comparison,
}

impl Tracking {
    /// The cheapest way that works. [The fault handler](super::faults) must be installed.
    pub(super) fn best(maps: Maps) -> Self {
        // Private pages are few only if they can be mapped afresh from the checkpoint.
        let pagemap = (maps == Maps::ImagesAndCheckpoints).then(Pagemap::open).flatten();
        let page_size = mapping::page_size();
        match pagemap {
            Some(pagemap) => Self::Pagemap(pagemap),
            None if maps != Maps::Nothing && Protection::works(page_size) => {
                Self::Protection { page_size }
            }
            None => Self::Comparison,
        }
    }
}

/// What is known of the writes to one memory. It must not outlive that memory.
#[derive(Default)]
pub(super) enum Tracker {
    /// No cell has run yet.
    #[default]
    Unused,
    Private(Private),
    Protected(Protection),
    Untracked,
}

impl Tracker {
    /// Begins to track `memory`, which equals its checkpoint and has an image of `image_bytes`.
    ///
    /// # Safety
    ///
    /// It must be the whole of a memory from the engine that chose `tracking`.
    pub(super) unsafe fn new(tracking: &Tracking, memory: &mut [u8], image_bytes: usize) -> Self {
        match *tracking {
            Tracking::Pagemap(_) => Self::Private(Private::default()),
            Tracking::Protection { page_size } => {
                // SAFETY: an engine chooses this only for memories of ours, and has the handler.
                Self::Protected(unsafe { Protection::new(memory, image_bytes, page_size) })
            }
            Tracking::Comparison => Self::Untracked,
        }
    }

    /// Runs `work`, which may write to the memory through a [`Guest`](super::Guest).
    pub(super) fn during<T>(&mut self, work: impl FnOnce() -> T) -> T {
        match self {
            Self::Private(private) => private.during(work),
            _ => work(),
        }
    }

    pub(super) fn suspects(&mut self, tracking: &Tracking, memory: &[u8]) -> Suspects<'_> {
        match (self, tracking) {
            (Self::Private(private), Tracking::Pagemap(pagemap)) => {
                private.pages(pagemap, memory).map_or(Suspects::All, Suspects::Private)
            }
            (Self::Protected(protection), _) => Suspects::Written(protection.written()),
            _ => Suspects::All,
        }
    }

    /// Notes that the memory now equals its checkpoint.
    pub(super) fn saved(&mut self) {
        if let Self::Protected(protection) = self {
            protection.saved();
        }
    }

    /// The same, after the host has mapped or discarded parts of it.
    pub(super) fn begin_again(&mut self) {
        match self {
            Self::Private(private) => *private = Private::default(),
            Self::Protected(protection) => protection.close(),
            Self::Unused | Self::Untracked => {}
        }
    }
}
