//! Asks the person at the terminal to agree to a tool call.

use std::io::{self, IsTerminal};
use std::time::Duration;

use futures_util::future::BoxFuture;

use super::{Streams, read_more};
use crate::access::{Approval, Approver, Question};
use crate::cli::outbox::POLL_INTERVAL;
use crate::sandbox::Stream;

/// Undoes what the code may have printed to hide the question: an unfinished escape sequence,
/// colours, another character set, and lines that do not wrap. Then clears what is below.
const PLAIN_TEXT: &str = "\x18\x1b\\\x1b[0m\x0f\x1b(B\x1b[?7h\r\x1b[J";
/// Far more than a terminal holds for a program that is not reading.
const MOST_TYPED: usize = 1 << 20;

/// Tells the person if the question is dropped without an answer.
struct Open<'a>(Option<&'a Streams>);

impl Drop for Open<'_> {
    fn drop(&mut self) {
        if let Some(streams) = self.0 {
            streams.say("the code no longer waits for an answer, and the call was not sent");
        }
    }
}

impl Approver for Streams {
    fn ask(&self, question: Question) -> BoxFuture<'_, Approval> {
        Box::pin(async move {
            if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
                return Approval::Unasked(
                    "asking needs a terminal as both standard input and standard error; \
                     without one, list the tool under `allow` instead of `ask`"
                        .into(),
                );
            }
            match question.describe() {
                Ok(description) => self.confirm(&description).await.unwrap_or_else(|error| {
                    Approval::Unasked(format!("the terminal cannot be used: {error}"))
                }),
                Err(refusal) => refusal,
            }
        })
    }
}

impl Streams {
    async fn confirm(&self, description: &str) -> io::Result<Approval> {
        let _terminal = self.terminal.write().await;
        self.outbox.flush(|| true);
        self.set_aside_typed_input()?;
        self.end_line();
        let prompt =
            format!("{PLAIN_TEXT}cellkeep: {description}\n\nType yes to allow this one call: ");
        self.outbox
            .send(Stream::Stderr, prompt.as_bytes(), || self.is_signalled())
            .map_err(|errno| io::Error::other(errno.to_string()))?;
        let (mut open, mut answer) = (Open(Some(self)), Vec::new());
        while !answer.contains(&b'\n') && answer.len() < MOST_TYPED {
            match read_more(&mut answer, Duration::ZERO)? {
                Some(0) => break,
                Some(_) => {}
                None => tokio::time::sleep(POLL_INTERVAL).await,
            }
        }
        open.0 = None;
        if answer.ends_with(b"\n") {
            self.outbox.note_line_end();
        }
        self.end_line();
        let agrees = answer.trim_ascii().eq_ignore_ascii_case(b"yes");
        Ok(if agrees { Approval::Given } else { Approval::Declined })
    }

    /// What was typed before the question is no answer to it, so it is kept for the code to read.
    fn set_aside_typed_input(&self) -> io::Result<()> {
        let mut typed = self.typed_ahead.lock();
        while read_more(&mut typed, POLL_INTERVAL)?.is_some_and(|count| count > 0) {
            if typed.len() > MOST_TYPED {
                return Err(io::Error::other("too much of what was typed is still unread"));
            }
        }
        Ok(())
    }
}
