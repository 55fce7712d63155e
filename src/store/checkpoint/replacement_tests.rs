//! A log's replacement, step by step, against a plain array as the model of memory.

use std::fs::{self, File};
use std::io::{ErrorKind, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;

use fastrand::Rng;

use super::replacement::{Replacement, Source};
use super::tests::{ROOMY, new_log, random_image, restore, save, scribble};
use super::{Found, Log, LogError, LogOwner, Swapped};
use crate::sandbox::{BLOCK, BlockSet, PAGE};
use crate::seeds::seeds;
use crate::store::{SessionLock, Store};

impl LogOwner for Vec<u8> {
    fn image(&self) -> &[u8] {
        self
    }

    fn is_image_intact(&self) -> bool {
        true
    }

    fn adopt(&self, _: Swapped) {}
}

struct Session {
    store: Store,
    lock: SessionLock,
    known: Option<Log>,
    source: Source,
    memory: Vec<u8>,
    free: Range<u32>,
    _folder: tempfile::TempDir,
}

impl Session {
    /// With a first checkpoint of 40 blocks of random bytes.
    fn new(random: &mut Rng) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let ((store, lock), image) = (new_log(folder.path()), random_image(random));
        let (mut known, mut memory) = (None, image.clone());
        let (log, _) = store.open_log(&lock, "test", &mut known).unwrap();
        let (path, bundle) = (log.path.clone(), log.bundle());
        let (owner, staging) = (Arc::new(image), store.staging_folder().unwrap());
        let source = Source { path, bundle, owner, staging, is_abandoned: false.into() };
        memory.extend(std::iter::repeat_with(|| random.u8(..)).take(40 * BLOCK));
        let mut session = Self { store, lock, known, source, memory, free: 0..0, _folder: folder };
        session.save(0..0);
        session
    }

    fn save(&mut self, free: Range<u32>) {
        let (mut log, found) = self.store.open_log(&self.lock, "test", &mut self.known).unwrap();
        assert_eq!(found, Found::Same);
        let set = BlockSet::from_iter([free.clone()]);
        save(&mut log, &self.memory, set, self.source.owner.image(), ROOMY);
        self.free = free;
    }

    /// Whether a new reader of the log finds the memory, but for its free blocks.
    fn is_stored(&self) -> bool {
        let mut known = None;
        let (log, _) = self.store.open_log(&self.lock, "test", &mut known).unwrap();
        let stored = restore(&log, self.source.owner.image());
        let (start, end) = (self.free.start as usize * BLOCK, self.free.end as usize * BLOCK);
        stored[..start] == self.memory[..start] && stored[end..] == self.memory[end..]
    }

    fn length(&self) -> u64 {
        fs::metadata(&self.source.path).unwrap().len()
    }

    fn damage(&self, offset: u64) {
        let mut file = File::options().write(true).open(&self.source.path).unwrap();
        file.seek(SeekFrom::Start(offset)).and_then(|_| file.write_all(b"damage")).unwrap();
    }
}

#[test]
fn a_new_log_holds_the_last_checkpoint_whatever_came_between_its_rounds() {
    seeds(9..11).for_each(replace_again_and_again);
}

fn replace_again_and_again(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let (mut session, mut swaps) = (Session::new(&mut random), 0);
    let mut replacement = Replacement::default();
    for step in 0..80 {
        scribble(&mut session.memory, session.source.owner.image(), &mut random);
        let first = random.u32(8..40);
        let free = [session.free.clone(), 0..0, first..random.u32(first..48)];
        session.save(free[random.usize(..3)].clone());
        if random.u8(..3) == 0 {
            replacement.copy_round(&session.store, &session.source).unwrap();
        }
        let most_bytes = [0, 0, 1 << 20, u64::MAX][random.usize(..4)];
        if let Some(mut swapped) = replacement.swap(&session.source, most_bytes).unwrap() {
            assert!(swapped.update(&mut session.known) && session.is_stored(), "step {step}");
            assert_eq!(session.known.as_ref().unwrap().started, step + 2);
            (replacement, swaps) = (Replacement::default(), swaps + 1);
        }
    }
    assert!(swaps > 5, "{swaps}");
}

#[test]
fn patches_follow_pages_that_were_gathered_into_blocks() {
    let mut session = Session::new(&mut Rng::with_seed(1));
    session.memory.resize(120 * BLOCK, 0);
    for value in [1, 2] {
        // Too few pages of each block for it to be stored whole.
        let pages = session.memory.chunks_mut(PAGE).enumerate();
        pages.filter(|(page, _)| page % 16 / 7 == value - 1).for_each(|(_, page)| page[9] ^= 1);
        session.save(0..0);
    }
    let mut replacement = Replacement::default();
    replacement.copy_round(&session.store, &session.source).unwrap();
    // The old log now has no patch for this page, and the new one needs one.
    session.memory[100 * BLOCK + 9] ^= 1;
    session.save(0..0);
    let swapped = replacement.swap(&session.source, u64::MAX).unwrap().unwrap();
    assert_eq!(swapped.log.pages.compacted().blocks.len(), 120);
    assert!(session.is_stored());
}

#[test]
fn damage_after_the_old_log_was_checked_is_not_copied() {
    let mut session = Session::new(&mut Rng::with_seed(2));
    let middle = session.length() / 2;
    session.save(8..48);
    let mut replacement = Replacement::default();
    replacement.copy_round(&session.store, &session.source).unwrap();
    // The blocks come back into use unchanged, so they are copied from the first record.
    session.save(0..0);
    session.damage(middle);
    let error = replacement.swap(&session.source, u64::MAX).err().unwrap();
    assert!(matches!(error, LogError::Io(error) if error.kind() == ErrorKind::InvalidData));
}

#[test]
fn a_bad_record_that_was_never_flushed_stops_the_swap() {
    for most_bytes in [0, u64::MAX] {
        let mut session = Session::new(&mut Rng::with_seed(3));
        let whole = session.length();
        let mut file = File::options().append(true).open(&session.source.path).unwrap();
        file.write_all(&[1; 100]).unwrap();
        let mut replacement = Replacement::default();
        replacement.copy_round(&session.store, &session.source).unwrap();
        let error = replacement.swap(&session.source, most_bytes).err().unwrap();
        assert!(matches!(error, LogError::Damaged(_)) && session.length() == whole + 100);
        session.known = None;
        assert!(session.is_stored());
    }
}

#[test]
fn what_the_old_log_has_flushed_is_flushed_in_the_new_before_the_swap() {
    let mut session = Session::new(&mut Rng::with_seed(4));
    let mut replacement = Replacement::default();
    replacement.copy_round(&session.store, &session.source).unwrap();
    session.memory[5] ^= 1;
    session.save(0..0);
    session.store.syncer.flush();
    assert!(replacement.swap(&session.source, u64::MAX).unwrap().is_none());
    replacement.copy_round(&session.store, &session.source).unwrap();
    assert!(replacement.swap(&session.source, 0).unwrap().is_some() && session.is_stored());
}
