//! The log against a plain array as the model of memory.

use std::fs;
use std::sync::Arc;

use fastrand::Rng;

use super::{Found, LogError, Memory, OpenLog, Saved, State};
use crate::bundle::BundleId;
use crate::sandbox::{BLOCK, BlockSet, Changes, Machine, PAGE, Stop};
use crate::seeds::seeds;
use crate::store::{SessionId, SessionLock, Store};
use crate::workspace::OpenFiles;

const IMAGE_BLOCKS: usize = 8;

pub(super) fn new_log(folder: &std::path::Path) -> (Store, SessionLock) {
    let (store, id) = (Store::open(folder).unwrap(), SessionId::random("test").unwrap());
    fs::create_dir_all(store.contents(&id)).unwrap();
    let lock = store.lock_session(&id, &Stop::default()).unwrap().unwrap();
    store.create_log(&lock, "test", BundleId([7; 16])).unwrap();
    (store, lock)
}

/// Writes as a cell might: a few bytes, a few pages or a long run, and sometimes the old contents.
pub(super) fn scribble(memory: &mut Vec<u8>, image: &[u8], random: &mut Rng) {
    memory.resize(memory.len() + BLOCK * usize::from(random.u8(..3) == 0) * random.usize(..9), 0);
    for _ in 0..random.usize(..12) {
        let start = random.usize(..memory.len());
        let longest = [8, 600, 9000, 150_000][random.usize(..4)];
        let end = memory.len().min(start + random.usize(..longest));
        match random.u8(..4) {
            0 if end <= image.len() => memory[start..end].copy_from_slice(&image[start..end]),
            1 => memory[start..end].fill(0),
            _ => random.fill(&mut memory[start..end]),
        }
    }
}

pub(super) const ROOMY: u64 = 1 << 40;

fn whole(bytes: &[u8]) -> Memory<'_> {
    Memory { bytes, is_intact: &|| true }
}

fn commit(log: &mut OpenLog<'_>, memory: &[u8], image: &[u8]) {
    assert_ne!(save(log, memory, BlockSet::default(), image, ROOMY), Saved::Rewritten);
}

pub(super) fn save(
    log: &mut OpenLog<'_>,
    memory: &[u8],
    freed: BlockSet,
    image: &[u8],
    free: u64,
) -> Saved {
    let (pages, file) = log.pages();
    let delta = Changes::by_comparison(memory, freed, image, pages, file).unwrap().delta;
    let machine = Machine::unbooted(u32::try_from(memory.len() / BLOCK).unwrap());
    let state = State { machine, open_files: OpenFiles::default(), seeded: true };
    log.start_cell().unwrap();
    log.save(state, delta, whole(memory), free).unwrap()
}

pub(super) fn restore(log: &OpenLog<'_>, image: &[u8]) -> Vec<u8> {
    let Some(stored) = log.stored() else { return image.to_vec() };
    stored.pages.restore(stored.machine.blocks, image, stored.file).unwrap()
}

pub(super) fn random_image(random: &mut Rng) -> Vec<u8> {
    let mut image = vec![0; IMAGE_BLOCKS * BLOCK];
    random.fill(&mut image[BLOCK..]);
    image
}

#[test]
fn what_is_committed_is_what_is_read_back_across_compactions() {
    seeds(5..6).for_each(commit_and_read_back);
}

fn commit_and_read_back(seed: u64) {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed));
    let ((store, lock), image) = (new_log(folder.path()), random_image(&mut random));
    let (mut memory, mut writer, mut follower) = (image.clone(), None, None);
    let (store, owner) = (Arc::new(store), Arc::new(image.clone()));
    for round in 0..60 {
        scribble(&mut memory, &image, &mut random);
        let (mut log, found) = store.open_log(&lock, "test", &mut writer).unwrap();
        assert_eq!(found == Found::Same, round > 0);
        commit(&mut log, &memory, &image);
        if random.u8(..8) == 0 {
            store.begin_compaction(&lock, &log, ROOMY, owner.clone()).unwrap();
            // On a disk that is short, a compaction is finished at once.
            assert!(log.swap_if_ready(0).unwrap().update(&mut writer));
        }
        for reader in [&mut follower, &mut None] {
            let (log, found) = store.open_log(&lock, "test", reader).unwrap();
            assert!(found == Found::Different && restore(&log, &image) == memory, "round {round}");
        }
    }
}

#[test]
fn a_disk_that_holds_two_copies_of_the_state_is_never_outgrown() {
    seeds(8..9).for_each(save_on_a_small_disk);
}

fn save_on_a_small_disk(seed: u64) {
    const STATE: usize = 6 << 20;
    const DISK: u64 = 2 * STATE as u64 + (5 << 20);
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed));
    let ((store, lock), image) = (new_log(folder.path()), random_image(&mut random));
    let (mut memory, mut known, mut rewrites) = (vec![1; STATE], None, 0);
    for round in 0..30 {
        let changed = if random.bool() { STATE } else { random.usize(..STATE) };
        memory[..changed].fill(round + 2);
        let (mut log, _) = store.open_log(&lock, "test", &mut known).unwrap();
        let before = log.log.tip.end;
        let saved = save(&mut log, &memory, BlockSet::default(), &image, DISK - before);
        let at_most = log.log.tip.end + if saved == Saved::Rewritten { before } else { 0 };
        assert!(at_most <= DISK, "round {round} took {at_most} bytes");
        rewrites += u32::from(saved == Saved::Rewritten);
        assert!(restore(&store.open_log(&lock, "test", &mut None).unwrap().0, &image) == memory);
    }
    assert!(rewrites > 0);
}

#[test]
fn an_altered_log_gives_a_state_that_once_was_and_never_passes_for_the_last() {
    seeds(6..7).for_each(alter_and_read);
}

fn alter_and_read(seed: u64) {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed));
    let ((store, lock), image) = (new_log(folder.path()), random_image(&mut random));
    let (mut history, mut known, mut ends) = (vec![image.clone()], None, Vec::new());
    let (mut log, _) = store.open_log(&lock, "test", &mut known).unwrap();
    let (path, mut memory) = (log.path.clone(), image.clone());
    for _ in 0..4 {
        ends.push(usize::try_from(log.log.tip.end).unwrap());
        scribble(&mut memory, &image, &mut random);
        commit(&mut log, &memory, &image);
        history.push(memory.clone());
    }
    store.close();
    let synced = fs::read(&path).unwrap();
    for _ in 0..400 {
        let (mut bytes, is_synced) = (synced.clone(), random.bool());
        if !is_synced {
            bytes[40..52].copy_from_slice(&super::format::mark(0));
        }
        // Half of the changes fall on the heads and indexes of records.
        let at = if random.bool() {
            random.usize(52..bytes.len())
        } else {
            (ends[random.usize(..ends.len())] + random.usize(1..200)).min(bytes.len() - 1)
        };
        if random.bool() && !ends.contains(&at) {
            bytes.truncate(at);
        } else {
            bytes[at] ^= 1 << random.u8(..8);
        }
        fs::write(&path, bytes).unwrap();
        match store.open_log(&lock, "test", &mut None) {
            Ok((log, _)) => assert!(
                !is_synced
                    && log.unsettled_cells() > 0
                    && history[..4].contains(&restore(&log, &image)),
                "byte {at}"
            ),
            Err(error) => {
                assert!(is_synced && matches!(error, LogError::Damaged(_)), "byte {at}: {error}")
            }
        }
    }
}

/// A checksum stops damage before the index is believed, so this makes the checksums hold.
#[test]
fn a_forged_index_is_refused_or_read_within_bounds() {
    seeds(7..8).for_each(forge_and_read);
}

fn forge_and_read(seed: u64) {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed));
    let ((store, lock), image) = (new_log(folder.path()), random_image(&mut random));
    let (mut memory, mut known) = (image.clone(), None);
    // A patch, a page and a block.
    for (start, length) in [(70_000, 9), (140_000, 3000), (4 * BLOCK, BLOCK)] {
        random.fill(&mut memory[start..start + length]);
    }
    let (mut log, _) = store.open_log(&lock, "test", &mut known).unwrap();
    log.start_cell().unwrap();
    let (path, before) = (log.path.clone(), log.log.tip);
    let (pages, file) = log.pages();
    let delta =
        Changes::by_comparison(&memory, BlockSet::default(), &image, pages, file).unwrap().delta;
    let machine = Machine::unbooted(u32::try_from(IMAGE_BLOCKS).unwrap());
    let state = State { machine, open_files: OpenFiles::default(), seeded: true };
    log.save(state, delta, whole(&memory), ROOMY).unwrap();
    store.close();
    let (honest, head) = (fs::read(&path).unwrap(), usize::try_from(before.end).unwrap());
    let index = u32::from_le_bytes(honest[head + 4..head + 8].try_into().unwrap()) as usize;
    let (mut refused, mut read) = (0, 0);
    for _ in 0..1000 {
        let mut bytes = honest.clone();
        // Half of the changes fall on the numbers at the end of the index.
        let from = if random.bool() { 0 } else { 28 + index - 60 };
        let at = head + random.usize(from..28 + index);
        bytes[at] = [0, 255, b'9', bytes[at].wrapping_add(1), random.u8(..)][random.usize(..5)];
        let head_checksum = crc32fast::hash(&bytes[head..head + 24]);
        bytes[head + 24..head + 28].copy_from_slice(&head_checksum.to_le_bytes());
        let (record, checksum) = bytes[head..].split_last_chunk_mut::<4>().unwrap();
        let mut hasher = crc32fast::Hasher::new_with_initial(before.checksum);
        hasher.update(record);
        *checksum = hasher.finalize().to_le_bytes();
        fs::write(&path, bytes).unwrap();
        match store.open_log(&lock, "test", &mut None) {
            Ok((log, _)) => {
                let size = log.state().unwrap().machine.blocks as usize * BLOCK;
                let named = log.log.pages.compacted();
                assert!(named.ranges().all(|range| range.end <= size), "byte {at}");
                assert!(named.patches.iter().all(|(page, _)| *page as usize * PAGE < size));
                assert_eq!(restore(&log, &image).len(), size, "byte {at}");
                read += 1;
            }
            Err(error) => {
                assert!(matches!(error, LogError::Damaged(_)), "byte {at}: {error}");
                refused += 1;
            }
        }
    }
    assert!(refused > 0 && read > 0, "{refused} refused and {read} read");
}
