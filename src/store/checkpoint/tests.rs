//! The log against a plain array as the model of memory.

use std::fs;

use fastrand::Rng;

use super::{LogError, OpenLog, State};
use crate::runtime::BundleId;
use crate::sandbox::{BLOCK, Changes, Machine, Pages, Stop};
use crate::store::{SessionId, SessionLock, Store};
use crate::workspace::OpenFiles;

const IMAGE_BLOCKS: usize = 8;

fn new_log(folder: &std::path::Path) -> (Store, SessionLock) {
    let (store, id) = (Store::open(folder).unwrap(), SessionId::random("test").unwrap());
    fs::create_dir_all(store.contents(&id)).unwrap();
    let lock = store.lock_session(&id, &Stop::default()).unwrap().unwrap();
    store.create_log(&lock, "test", BundleId([7; 16])).unwrap();
    (store, lock)
}

/// Writes as a cell might: a few bytes, a few pages or a long run, and sometimes the old contents.
fn scribble(memory: &mut Vec<u8>, image: &[u8], random: &mut Rng) {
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

fn commit(log: &mut OpenLog<'_>, memory: &[u8], image: &[u8]) {
    let (pages, file) = log.pages();
    let delta = Changes::by_comparison(memory, image, pages, file).unwrap().delta;
    let machine = Machine::unbooted(u32::try_from(memory.len() / BLOCK).unwrap());
    log.start_cell().unwrap();
    log.commit(State { machine, open_files: OpenFiles::default(), seeded: true }, delta, memory)
        .unwrap();
}

fn restore(log: &OpenLog<'_>, image: &[u8]) -> Vec<u8> {
    let Some(stored) = log.stored() else { return image.to_vec() };
    let (all, mut memory) = (
        crate::sandbox::Delta {
            blocks: (0..stored.machine.blocks).collect(),
            ..Default::default()
        },
        Vec::new(),
    );
    Pages::copy_out(stored.pages, &all, image, stored.file, |bytes| {
        std::io::Write::write_all(&mut memory, bytes)
    })
    .unwrap();
    memory
}

fn random_image(random: &mut Rng) -> Vec<u8> {
    let mut image = vec![0; IMAGE_BLOCKS * BLOCK];
    random.fill(&mut image[BLOCK..]);
    image
}

#[test]
fn what_is_committed_is_what_is_read_back_across_compactions() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(5));
    let ((store, lock), image) = (new_log(folder.path()), random_image(&mut random));
    let (mut memory, mut writer, mut follower) = (image.clone(), None, None);
    for round in 0..60 {
        scribble(&mut memory, &image, &mut random);
        let (mut log, unchanged) = store.open_log(&lock, "test", &mut writer).unwrap();
        assert_eq!(unchanged, round > 0);
        commit(&mut log, &memory, &image);
        if random.u8(..8) == 0 {
            log.compact(&image).unwrap();
        }
        for reader in [&mut follower, &mut None] {
            let (log, unchanged) = store.open_log(&lock, "test", reader).unwrap();
            assert!(!unchanged && restore(&log, &image) == memory, "round {round}");
        }
    }
}

#[test]
fn an_altered_log_gives_a_state_that_once_was_and_never_passes_for_the_last() {
    let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(6));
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
            ends[random.usize(..ends.len())] + random.usize(1..200)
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
