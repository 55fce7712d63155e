//! A bounded queue of bytes between the processes of one cell.
//!
//! Nothing here waits. A call that cannot go on gives [`Errno::WouldBlock`], and its thread is
//! unparked when the pipe has changed.

use std::any::Any;
use std::collections::VecDeque;
use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, Thread};

use parking_lot::Mutex;

use super::Errno;

/// As on Linux.
pub(crate) const PIPE_CAPACITY: usize = 64 << 10;
/// POSIX's `PIPE_BUF`: a write of no more is never mixed with another's.
const ATOMIC_WRITE: usize = 4096;

/// The threads that wait for something to change.
#[derive(Default)]
pub(crate) struct Waiters(Vec<Thread>);

impl Waiters {
    pub(crate) fn add_this_thread(&mut self) {
        let this = thread::current();
        if self.0.iter().all(|waiting| waiting.id() != this.id()) {
            self.0.push(this);
        }
    }

    pub(crate) fn wake(&mut self) {
        self.0.drain(..).for_each(|waiting| waiting.unpark());
    }
}

struct Pipe {
    bytes: VecDeque<u8>,
    /// Whether one of its two ends has been closed.
    is_half_closed: bool,
    readers: Waiters,
    writers: Waiters,
    /// What counts the pipe's memory against its cell.
    _reservation: Box<dyn Any + Send>,
}

impl Pipe {
    fn room(&self) -> usize {
        PIPE_CAPACITY.saturating_sub(self.bytes.len())
    }
}

/// One end, which any number of descriptors may share. Dropping it closes it.
pub(super) struct PipeEnd {
    pipe: Arc<Mutex<Pipe>>,
    pub(super) is_for_writing: bool,
    is_non_blocking: AtomicBool,
}

impl PipeEnd {
    /// The reading and the writing end of a pipe that holds `content`, however long.
    pub(super) fn pair(content: Vec<u8>, reservation: impl Any + Send) -> [Self; 2] {
        let pipe = Arc::new(Mutex::new(Pipe {
            bytes: content.into(),
            is_half_closed: false,
            readers: Waiters::default(),
            writers: Waiters::default(),
            _reservation: Box::new(reservation),
        }));
        [false, true].map(|is_for_writing| Self {
            pipe: pipe.clone(),
            is_for_writing,
            is_non_blocking: AtomicBool::new(false),
        })
    }

    pub(super) fn is_non_blocking(&self) -> bool {
        self.is_non_blocking.load(Ordering::Relaxed)
    }

    pub(super) fn set_non_blocking(&self, value: bool) {
        self.is_non_blocking.store(value, Ordering::Relaxed);
    }

    /// Differs from that of every other pipe that is open.
    pub(super) fn number(&self) -> u64 {
        use std::hash::{BuildHasher, RandomState};
        // Hashed, since a guest is not to learn an address of the host.
        static HASHER: std::sync::LazyLock<RandomState> =
            std::sync::LazyLock::new(RandomState::new);
        HASHER.hash_one(Arc::as_ptr(&self.pipe).addr())
    }

    pub(super) fn read(&self, buffer: &mut [u8]) -> Result<usize, Errno> {
        if self.is_for_writing {
            return Err(Errno::BadDescriptor);
        }
        let pipe = &mut *self.pipe.lock();
        if pipe.bytes.is_empty() && !pipe.is_half_closed && !buffer.is_empty() {
            pipe.readers.add_this_thread();
            return Err(Errno::WouldBlock);
        }
        // The queue is in two pieces, and gives one at a time.
        let first = pipe.bytes.read(buffer)?;
        let count = first + pipe.bytes.read(&mut buffer[first..])?;
        if pipe.room() >= ATOMIC_WRITE {
            pipe.writers.wake();
        }
        Ok(count)
    }

    /// Writes as much of `bytes` as fits.
    pub(super) fn write(&self, bytes: &[u8]) -> Result<usize, Errno> {
        if !self.is_for_writing {
            return Err(Errno::BadDescriptor);
        }
        let pipe = &mut *self.pipe.lock();
        // Also for an empty write, which is how `tail -f` learns that its reader has gone.
        if pipe.is_half_closed {
            return Err(Errno::BrokenPipe);
        }
        if pipe.room() < bytes.len().min(ATOMIC_WRITE) {
            pipe.writers.add_this_thread();
            return Err(Errno::WouldBlock);
        }
        let count = bytes.len().min(pipe.room());
        pipe.bytes.extend(&bytes[..count]);
        pipe.readers.wake();
        Ok(count)
    }

    /// Whether a read or a write would go on at once. If not, this thread is unparked when it may.
    pub(super) fn is_ready(&self) -> bool {
        let pipe = &mut *self.pipe.lock();
        let (is_ready, waiters) = if self.is_for_writing {
            (pipe.room() >= ATOMIC_WRITE, &mut pipe.writers)
        } else {
            (!pipe.bytes.is_empty(), &mut pipe.readers)
        };
        if !is_ready && !pipe.is_half_closed {
            waiters.add_this_thread();
        }
        is_ready || pipe.is_half_closed
    }
}

impl Drop for PipeEnd {
    fn drop(&mut self) {
        let pipe = &mut *self.pipe.lock();
        pipe.is_half_closed = true;
        pipe.readers.wake();
        pipe.writers.wake();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_come_out_as_they_went_in_whatever_the_pieces() {
        for seed in crate::seeds::seeds(1..3) {
            let mut random = fastrand::Rng::with_seed(seed);
            let sent: Vec<u8> = (0..1 << 20).map(|_| random.u8(..)).collect();
            let [reader, writer] = PipeEnd::pair(Vec::new(), ());
            let (mut rest, mut received) = (&sent[..], Vec::<u8>::new());
            while received.len() < sent.len() {
                let piece = &rest[..random.usize(..100_000).min(rest.len())];
                rest = &rest[writer.write(piece).unwrap_or(0)..];
                assert!(sent.len() - rest.len() - received.len() <= PIPE_CAPACITY);
                let mut buffer = vec![0; random.usize(..70_000)];
                let count = reader.read(&mut buffer).unwrap_or(0);
                received.extend(&buffer[..count]);
            }
            assert!(received == sent);
            assert_eq!(reader.read(&mut [0]), Err(Errno::WouldBlock));
            drop(writer);
            assert_eq!(reader.read(&mut [0]), Ok(0));
        }
    }

    #[test]
    fn a_short_write_is_whole_or_waits_and_fails_without_a_reader() {
        let [reader, writer] = PipeEnd::pair(vec![0; PIPE_CAPACITY - 2], ());
        assert_eq!(writer.write(b"abc"), Err(Errno::WouldBlock));
        assert_eq!(writer.write(b"ab"), Ok(2));
        drop(reader);
        assert_eq!(writer.write(b"c"), Err(Errno::BrokenPipe));
    }
}
