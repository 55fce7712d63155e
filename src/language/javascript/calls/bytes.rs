//! Work on whole byte arrays, which would take the engine a step for each byte.

use super::{Call, Function, Reply, STEP};
use crate::language::javascript::quickjs::Outcome;

pub(super) const FUNCTIONS: &[Function] = &[("compareBytes", compare)];

/// Gives -1, 0 or 1, as two `Uint8Array`s sort.
fn compare(call: &mut Call<'_, '_, '_>) -> Outcome<Reply> {
    let ((left, left_length), (right, right_length)) = (call.view(0)?, call.view(1)?);
    let shared = left_length.min(right_length);
    let mut order = left_length.cmp(&right_length);
    for done in (0..shared as usize).step_by(STEP) {
        if done > 0 {
            call.check_stop()?;
        }
        let range = done..(shared as usize).min(done + STEP);
        let piece = call.js.guest.bytes(left, shared)?[range.clone()].to_vec();
        let pieces = piece[..].cmp(&call.js.guest.bytes(right, shared)?[range]);
        if pieces.is_ne() {
            order = pieces;
            break;
        }
    }
    Ok(Reply::Number((order as i8).into()))
}
