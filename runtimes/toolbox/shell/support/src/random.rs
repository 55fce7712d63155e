//! `$RANDOM` and `$SRANDOM`.

use std::sync::Mutex;

use crate::lock;

#[link(wasm_import_module = "wasi_snapshot_preview1")]
unsafe extern "C" {
    fn random_get(buffer: *mut u8, length: usize) -> i32;
}

/// The state, and the last number drawn, after a script has set `RANDOM`.
static SEEDED: Mutex<Option<(u32, u32)>> = Mutex::new(None);

/// Fresh from the host, so that no two copies of the shell draw the same numbers.
pub fn draw_32_bits() -> u32 {
    let mut bytes = [0; 4];
    // SAFETY: the host fills the four bytes.
    unsafe { random_get(bytes.as_mut_ptr(), bytes.len()) };
    u32::from_le_bytes(bytes)
}

/// After a seed, this is Park and Miller's generator, folded to 15 bits as in bash.
pub fn draw_15_bits() -> u32 {
    let mut seeded = lock(&SEEDED);
    let Some((state, last)) = &mut *seeded else { return draw_32_bits() & 0x7FFF };
    loop {
        let old = if *state == 0 { 123_459_876 } else { u64::from(*state) };
        *state = u32::try_from(old * 16807 % 0x7FFF_FFFF).unwrap_or(1);
        let number = ((*state >> 16) ^ *state) & 0x7FFF;
        if std::mem::replace(last, number) != number {
            return number;
        }
    }
}

pub fn seed(seed: u32) {
    *lock(&SEEDED) = Some((seed, 0));
}

pub fn reseed() {
    *lock(&SEEDED) = None;
}
