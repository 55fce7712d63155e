//! Lets Ruby recurse deeply, and shows its garbage collector the stacks of suspended fibers.
//!
//! To collect garbage, set an exception handler or switch fibers, this build of Ruby unwinds its
//! whole stack into a buffer of 24 KiB (with Binaryen's Asyncify) and then rewinds it. Seventy
//! nested blocks overflow that, and the interpreter aborts. After the rewrite a stack unwinds into
//! one large area, and is then moved to its buffer or, if it does not fit, to the heap.
//!
//! ```text
//! buffer   top, end, 24 KiB of data
//! spill    next spill, its buffer, the end of its data, padding, data
//! data     the stack, then at `end` the address where the stack begins
//! ```
//!
//! Nothing tells when a buffer goes out of use. A spill is freed once its buffer's `end` no longer
//! points at it, which is looked for whenever a new one is made.

use wasm_encoder::{BlockType, Function, InstructionSink, ValType};
use wasmtime::Result;

use super::word;
use crate::bundle::editor::{Editor, code};
use crate::bundle::rewrite::Rewrite;

/// Enough for the deepest stack that Ruby allows before it raises `SystemStackError`.
const AREA_BYTES: u32 = 16 << 20;

/// Asyncify's globals.
const STATE: u32 = 1;
const CURRENT_BUFFER: u32 = 2;
const UNWINDING: i32 = 1;

const TOP: u64 = 0;
const END: u64 = 4;
const BUFFER_HEADER: i32 = 8;
const TRAILER: i32 = 4;
const BUFFER_CAPACITY: i32 = (24 << 10) - TRAILER;

/// Where a fiber's context lies in the fiber, and its buffer in that.
const FIBER_CONTEXT: i32 = 49_384;
const FIBER_BUFFER: u64 = FIBER_CONTEXT as u64 + 12;

const NEXT: u64 = 0;
const OWNER: u64 = 4;
const SPILL_END: u64 = 8;
const SPILL_HEADER: i32 = 16;

/// The locals of `asyncify_stop_unwind`.
const BUFFER: u32 = 0;
const SIZE: u32 = 1;
const TARGET: u32 = 2;
const LINK: u32 = 3;
const SPILL: u32 = 4;

struct Layout {
    /// The word that holds the first spill's address.
    spills: i32,
    start: i32,
    end: i32,
    malloc: u32,
    free: u32,
}

pub(super) fn mend(rewrite: &mut Rewrite<'_>) -> Result<()> {
    let area = i32::try_from(rewrite.reserve_memory(AREA_BYTES))?;
    let layout = Layout {
        spills: area,
        start: area + SPILL_HEADER,
        end: area + AREA_BYTES.cast_signed(),
        malloc: rewrite.function("malloc")?,
        free: rewrite.function("free")?,
    };
    for (name, function) in [
        ("asyncify_start_unwind", layout.start_unwind()),
        ("asyncify_stop_unwind", layout.stop_unwind()),
    ] {
        rewrite.replace_body(rewrite.function(name)?, function.into_raw_body());
    }
    mark_suspended_fibers(rewrite)
}

/// A suspended fiber's C locals are in its buffer, where the collector does not look. An array that
/// `map` was filling there would be freed and used again, which gives wrong answers in silence.
fn mark_suspended_fibers(rewrite: &mut Rewrite<'_>) -> Result<()> {
    // Nothing is saved: this only checks the offset against the code that switches fibers.
    Editor::open(rewrite, "fiber_setcontext")?.replace_each(
        2,
        &code!(.i32_const(FIBER_CONTEXT)),
        &[],
    )?;
    let (top, end) = (word(FIBER_BUFFER + TOP), word(FIBER_BUFFER + END));
    let mark_locations = rewrite.function("rb_gc_mark_locations")?;
    // Rewinding lowers `top`, so the two are equal only while the fiber is suspended.
    let mark = code!(
        .local_get(0).i32_load(top).local_get(0).i32_load(end).i32_eq()
        .local_get(0).i32_load(end).i32_const(0).i32_ne().i32_and()
        .if_(BlockType::Empty)
        .local_get(0).i32_load(end).i32_load(word(0)).local_get(0).i32_load(end)
        .call(mark_locations)
        .end()
    );
    Editor::open(rewrite, "fiber_mark")?.prepend(&mark).save(rewrite);
    Ok(())
}

impl Layout {
    /// Takes the buffer, and points it at the large area.
    fn start_unwind(&self) -> Function {
        let mut function = Function::new([]);
        let mut code = function.instructions();
        code.i32_const(UNWINDING).global_set(STATE);
        code.local_get(BUFFER).global_set(CURRENT_BUFFER);
        code.local_get(BUFFER).i32_const(self.start).i32_store(word(TOP));
        code.local_get(BUFFER).i32_const(self.end).i32_store(word(END));
        code.end();
        function
    }

    /// Moves the unwound stack out of the large area, and points its buffer at the copy.
    fn stop_unwind(&self) -> Function {
        let mut function = Function::new([(SPILL + 1, ValType::I32)]);
        let mut code = function.instructions();
        code.global_get(STATE).i32_const(UNWINDING).i32_ne();
        code.i32_const(0).global_set(STATE).br_if(0);
        code.global_get(CURRENT_BUFFER).local_tee(BUFFER).i32_load(word(TOP));
        code.i32_const(self.start).i32_sub().local_tee(SIZE);
        code.i32_const(self.end - self.start).i32_gt_u().if_(BlockType::Empty).unreachable().end();

        code.local_get(BUFFER).i32_const(BUFFER_HEADER).i32_add().local_set(TARGET);
        code.local_get(SIZE).i32_const(BUFFER_CAPACITY).i32_gt_u().if_(BlockType::Empty);
        self.free_stale_spills(&mut code);
        self.target_new_spill(&mut code);
        code.end();

        code.local_get(TARGET).i32_const(self.start).local_get(SIZE).memory_copy(0, 0);
        code.local_get(TARGET).local_get(SIZE).i32_add().local_get(TARGET).i32_store(word(0));
        for field in [TOP, END] {
            code.local_get(BUFFER)
                .local_get(TARGET)
                .local_get(SIZE)
                .i32_add()
                .i32_store(word(field));
        }
        code.end();
        function
    }

    fn free_stale_spills(&self, code: &mut InstructionSink<'_>) {
        code.i32_const(self.spills).local_set(LINK);
        code.block(BlockType::Empty).loop_(BlockType::Empty);
        code.local_get(LINK).i32_load(word(NEXT)).local_tee(SPILL).i32_eqz().br_if(1);
        code.local_get(SPILL).i32_load(word(OWNER)).i32_load(word(END));
        code.local_get(SPILL).i32_load(word(SPILL_END)).i32_eq().if_(BlockType::Empty);
        code.local_get(SPILL).local_set(LINK);
        code.else_();
        code.local_get(LINK).local_get(SPILL).i32_load(word(NEXT)).i32_store(word(NEXT));
        code.local_get(SPILL).call(self.free);
        code.end().br(0).end().end();
    }

    fn target_new_spill(&self, code: &mut InstructionSink<'_>) {
        code.local_get(SIZE)
            .i32_const(SPILL_HEADER + TRAILER)
            .i32_add()
            .call(self.malloc)
            .local_tee(SPILL);
        code.i32_eqz().if_(BlockType::Empty).unreachable().end();
        code.local_get(SPILL).i32_const(SPILL_HEADER).i32_add().local_set(TARGET);
        code.local_get(SPILL).i32_const(self.spills).i32_load(word(NEXT)).i32_store(word(NEXT));
        code.local_get(SPILL).local_get(BUFFER).i32_store(word(OWNER));
        code.local_get(SPILL)
            .local_get(TARGET)
            .local_get(SIZE)
            .i32_add()
            .i32_store(word(SPILL_END));
        code.i32_const(self.spills).local_get(SPILL).i32_store(word(NEXT));
    }
}
