//! What a cell prints, kept within a bound.

use std::collections::VecDeque;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

/// Text that may have lost its middle.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Captured {
    pub(crate) text: String,
    /// The size of the whole, if some of it was cut.
    pub(crate) cut_from: Option<u64>,
}

impl Captured {
    pub(crate) fn of(text: &str, limit: usize) -> Self {
        Self::of_ends(text, None, limit)
    }

    /// As [`Self::of`], for the two halves of what was cut from `whole` bytes already.
    pub(crate) fn of_ends(text: &str, whole: Option<u64>, limit: usize) -> Self {
        let mut ends = Ends::new(if whole.is_some() { limit.min(text.len()) } else { limit });
        ends.push(text.as_bytes());
        ends.total = ends.total.max(whole.unwrap_or(0));
        ends.captured()
    }

    /// Cuts the costliest of `texts` until their `cost` together is within `room`. Gives whether it
    /// cut any.
    pub(crate) fn cut_together(
        texts: &mut [&mut Self],
        room: usize,
        cost: fn(&str) -> usize,
    ) -> bool {
        let mut has_cut = false;
        while texts.iter().map(|text| cost(&text.text)).sum::<usize>() > room
            && let Some(text) = texts.iter_mut().max_by_key(|text| cost(&text.text))
        {
            // Each end keeps so little that the old note of a cut, near the middle, goes too.
            let whole = text.cut_from.unwrap_or(text.text.len() as u64);
            **text = Self::of_ends(&text.text, Some(whole), text.text.len() / 3 * 2);
            has_cut = true;
        }
        has_cut
    }
}

/// When a cell's output is read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum OutputMode {
    /// Only as a whole.
    #[default]
    Collected,
    /// Also piece by piece, as it is printed.
    Streamed,
}

/// A cell's two streams. Others may read them while the cell runs.
pub(crate) struct Output(Mutex<Buffers>);

struct Buffers {
    stdout: Ends,
    stderr: Ends,
    /// Both streams since they were last taken, if anyone follows them.
    news: Option<Ends>,
}

impl Output {
    pub(crate) fn new(limit: usize, mode: OutputMode) -> Self {
        Self(Mutex::new(Buffers {
            stdout: Ends::new(limit),
            stderr: Ends::new(limit),
            news: (mode == OutputMode::Streamed).then(|| Ends::new(limit)),
        }))
    }

    pub(crate) fn write(&self, stream: Stream, bytes: &[u8]) {
        let buffers = &mut *self.0.lock();
        match stream {
            Stream::Stdout => buffers.stdout.push(bytes),
            Stream::Stderr => buffers.stderr.push(bytes),
        }
        if let Some(news) = &mut buffers.news {
            news.push(bytes);
        }
    }

    pub(crate) fn so_far(&self, stream: Stream) -> Captured {
        let buffers = self.0.lock();
        match stream {
            Stream::Stdout => buffers.stdout.captured(),
            Stream::Stderr => buffers.stderr.captured(),
        }
    }

    /// How much has been written to both streams.
    pub(crate) fn total_bytes(&self) -> u64 {
        let buffers = self.0.lock();
        buffers.stdout.total + buffers.stderr.total
    }

    /// The output since the last call. A character that is only partly written waits for the next.
    pub(crate) fn take_news(&self) -> String {
        let mut buffers = self.0.lock();
        let Some(news) = &mut buffers.news else { return String::new() };
        let mut taken = std::mem::replace(news, Ends::new(news.limit));
        news.push(&taken.pop_unfinished());
        taken.captured().text
    }
}

/// The first and last bytes of a stream, `limit` in all.
struct Ends {
    limit: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    total: u64,
}

impl Ends {
    fn new(limit: usize) -> Self {
        Self { limit, head: Vec::new(), tail: VecDeque::new(), total: 0 }
    }

    fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len() as u64;
        let (head_room, tail_room) =
            (self.limit / 2 - self.head.len(), self.limit - self.limit / 2);
        let (head, rest) = bytes.split_at(head_room.min(bytes.len()));
        self.head.extend(head);
        let rest = &rest[rest.len().saturating_sub(tail_room)..];
        self.tail.drain(..(self.tail.len() + rest.len()).saturating_sub(tail_room));
        self.tail.extend(rest);
    }

    fn kept(&self) -> Vec<u8> {
        let (front, back) = self.tail.as_slices();
        [&self.head, front, back].concat()
    }

    fn pop_unfinished(&mut self) -> Vec<u8> {
        let kept = self.kept();
        let unfinished = &kept[whole_characters(&kept).len()..];
        for _ in unfinished {
            self.tail.pop_back().or_else(|| self.head.pop());
            self.total -= 1;
        }
        unfinished.to_vec()
    }

    fn captured(&self) -> Captured {
        let kept = self.kept();
        if self.total == kept.len() as u64 {
            return Captured { text: String::from_utf8_lossy(&kept).into_owned(), cut_from: None };
        }
        let (head, tail) = kept.split_at(self.head.len());
        let head = whole_characters(head);
        let tail = &tail[tail.iter().take(3).take_while(|byte| **byte & 0xc0 == 0x80).count()..];
        let cut = self.total - (head.len() + tail.len()) as u64;
        let text = format!(
            "{}\n...[{cut} bytes truncated]...\n{}",
            String::from_utf8_lossy(head),
            String::from_utf8_lossy(tail)
        );
        Captured { text, cut_from: Some(self.total) }
    }
}

/// `bytes` without a last character that is only begun.
pub(crate) fn whole_characters(bytes: &[u8]) -> &[u8] {
    let begun = |start: &usize| {
        std::str::from_utf8(&bytes[*start..])
            .is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
    };
    &bytes[..(bytes.len().saturating_sub(3)..bytes.len()).find(begun).unwrap_or(bytes.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_is_whole_or_cut_between_characters_however_it_arrives() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2_000 {
            let text: String = (0..random.usize(..60))
                .map(|_| ['a', 'ř', '中', '🙂'][random.usize(..4)])
                .collect();
            let limit = random.usize(16..160);
            let output = Output::new(limit, OutputMode::Streamed);
            let mut news = String::new();
            for piece in text.as_bytes().chunks(random.usize(1..9)) {
                output.write(Stream::Stdout, piece);
                news += &output.take_news();
            }
            assert_eq!(news, text);
            let captured = output.so_far(Stream::Stdout);
            if text.len() <= limit {
                assert_eq!(captured, Captured { text, cut_from: None });
                continue;
            }
            let [head, marker, tail] = captured.text.split('\n').collect::<Vec<_>>()[..] else {
                panic!("{captured:?}")
            };
            assert!(text.starts_with(head) && text.ends_with(tail));
            assert!((limit - 6..=limit).contains(&(head.len() + tail.len())));
            assert_eq!(
                marker,
                format!("...[{} bytes truncated]...", text.len() - head.len() - tail.len())
            );
        }
    }
}
