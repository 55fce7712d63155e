use super::*;
use crate::sandbox::{Engine, MemoryMode};

/// Runs `test` on a protected memory of two blocks.
fn with_memory(test: impl FnOnce(&mut [u8], &mut Protection)) {
    Engine::new(MemoryMode::Portable).unwrap();
    let mut trial = AddressRange::for_trial().unwrap();
    // SAFETY: it is a memory of ours that outlives the protection, and the engine left the handler.
    let mut protection = unsafe { Protection::new(trial.bytes(), BLOCK, mapping::page_size()) };
    test(trial.bytes(), &mut protection);
}

#[test]
fn a_page_that_is_no_longer_written_is_closed_in_the_end() {
    with_memory(|memory, protection| {
        touch(&mut memory[BLOCK..]);
        assert!(matches!(protection.written()[..], [(1, set)] if set & 1 == 1));
        (0..MAX_KEPT_CHECKPOINTS).for_each(|_| protection.saved());
        assert_eq!(protection.written(), []);
    });
}

/// No other test could run in a process that has no mappings left, so this starts one of its own.
#[test]
#[cfg(target_os = "linux")]
fn with_no_mappings_left_every_page_counts_as_written() {
    const ALONE: &str = "CELLKEEP_TEST_ALONE";
    let limit = std::fs::read_to_string("/proc/sys/vm/max_map_count").unwrap();
    let limit: usize = limit.trim().parse().unwrap();
    if limit > 1 << 20 {
        return println!("skipped: this system allows {limit} mappings");
    }
    if std::env::var_os(ALONE).is_none() {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        let output = command.arg("with_no_mappings_left").env(ALONE, "1").output().unwrap();
        return assert!(
            String::from_utf8_lossy(&output.stdout).contains(" 1 passed"),
            "{output:?}"
        );
    }
    with_memory(|memory, protection| {
        let page = mapping::page_size();
        let filler = memmap2::MmapOptions::new().len(limit * page).no_reserve_swap().map_anon();
        let mut filler = filler.unwrap();
        let base = filler.as_mut_ptr();
        // SAFETY: the pages are the filler's, which is never touched.
        let split = |at| unsafe { mapping::protect(base, at..at + page, 0, false) }.is_ok();
        let is_full = !(0..filler.len()).step_by(2 * page).all(split);
        touch(&mut memory[BLOCK / 2..]);
        drop(filler);
        assert!(is_full);
        assert_eq!(protection.written(), [(0, PageSet::MAX), (1, PageSet::MAX)]);
        protection.close();
        touch(memory);
        assert_eq!(protection.memory.open_pages().collect::<Vec<_>>(), [0]);
    });
}
