//! Entries from a pipe or a file. They are laid out as in a source file, so an empty line does not
//! end a block, and the next line may carry on what looked finished.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::EntrySource;
use super::entry::{Entry, carries_on, is_blank};
use crate::cli::CommandError;
use crate::cli::console::{Streams, read_more};
use crate::cli::outbox::POLL_INTERVAL;
use crate::language::Language;

/// How long an entry that could be finished waits for its next line. The writer may be a program
/// that is waiting for the answer.
const PATIENCE: Duration = Duration::from_millis(50);
const LONGEST_ENTRY: usize = 64 << 20;

pub(super) struct Piped {
    streams: Arc<Streams>,
}

impl Piped {
    pub(super) fn new(streams: Arc<Streams>) -> Self {
        Self { streams }
    }

    /// The line that begins at `start` in the unread input, unless that ends or stalls first.
    fn line(
        &self,
        unread: &mut Vec<u8>,
        start: usize,
        patience: Duration,
    ) -> Result<Option<(String, usize)>, CommandError> {
        let (began, mut searched) = (Instant::now(), start);
        let end = loop {
            if let Some(length) = unread[searched..].iter().position(|byte| *byte == b'\n') {
                break searched + length + 1;
            }
            searched = unread.len();
            if searched > LONGEST_ENTRY {
                return Err(format!(
                    "an entry on standard input is over {} MiB",
                    LONGEST_ENTRY >> 20
                )
                .into());
            }
            match read_more(unread, POLL_INTERVAL)
                .map_err(|error| format!("cannot read standard input: {error}"))?
            {
                Some(0) => break unread.len(),
                None if began.elapsed() >= patience || self.streams.signals.status().is_some() => {
                    return Ok(None);
                }
                _ => {}
            }
        };
        Ok((end > start).then(|| (String::from_utf8_lossy(&unread[start..end]).into_owned(), end)))
    }
}

impl EntrySource for Piped {
    fn next(&mut self, language: &Language) -> Result<Option<String>, CommandError> {
        let mut ahead = self.streams.read_ahead.lock();
        let unread = ahead.get_or_insert_default();
        let (mut text, mut entry) = (String::new(), Entry::Open);
        // Lines past `taken` are only looked at: they may be the next entry, or this one's input.
        let (mut taken, mut seen) = (0, 0);
        loop {
            let must_go_on = entry == Entry::Open || (entry == Entry::Block && seen == taken);
            let patience = if must_go_on { Duration::MAX } else { PATIENCE };
            let Some((line, end)) = self.line(unread, seen, patience)? else { break };
            seen = end;
            if entry != Entry::Open && is_blank(language, &line) {
                continue;
            }
            if entry != Entry::Open && !carries_on(language, entry, &line) {
                break;
            }
            let more = std::str::from_utf8(&unread[taken..end])
                .map_err(|_| format!("standard input is not UTF-8, at {:?}", line.trim()))?;
            text += if taken == 0 { more.trim_start_matches('\u{feff}') } else { more };
            (taken, entry) = (end, Entry::of(language, &text));
        }
        unread.drain(..taken);
        Ok((taken > 0 && self.streams.signals.status().is_none()).then_some(text))
    }
}
