//! Makes the engine's compiled code faster, without changing what it does.
//!
//! The module was built to be small, so even releasing a number takes two calls.
//! `runtimes/javascript/linked/` has a short way through those, and the plan of which calls to inline.

use wasm_encoder::MemArg;
use wasmtime::Result;

use super::JavaScript;
use super::patch::moved;
use crate::bundle::editor::{Editor, code};
use crate::bundle::inline;
use crate::bundle::link::{link, linked_file};
use crate::bundle::rewrite::{Rewrite, Rewritten};

/// Functions of the pinned build, numbered as in [`super::patch`].
const NAMES: [(u32, &str); 18] = [
    (13, "JS_GetVersion"),
    (18, "js_arena_malloc"),
    (19, "js_arena_usable_size"),
    (21, "js_malloc_rt"),
    (22, "js_free_rt"),
    (23, "js_arena_free"),
    (40, "JS_FreeValue"),
    (41, "JS_FreeValueRT"),
    (52, "string_data"),
    (73, "string_get"),
    (82, "JS_FreeAtom"),
    (83, "js_free"),
    (93, "JS_CallInternal"),
    (94, "js_poll_interrupts"),
    (100, "find_own_property"),
    (108, "JS_GetProperty"),
    (110, "set_value"),
    (1663, "__floatscan"),
];

/// Takes the module as [`super::patch`] leaves it.
pub(super) fn apply(wasm: &[u8]) -> Result<Rewritten> {
    let names = NAMES.map(|(function, name)| (moved(function), name));
    let mut module = Rewrite::parse(wasm)?.with_names(&names);
    never_trace_bytecode(&mut module)?;
    link(&mut module, linked_file(&JavaScript, "shortcuts.wat")?)?;
    inline::apply(&mut module, str::from_utf8(linked_file(&JavaScript, "inlined.txt")?)?)?;
    module.finish()
}

/// The build has the engine's aids to debugging, so each instruction asks whether to print the next.
/// Nothing can turn that on, and the compiler drops the code once the answer is a constant.
fn never_trace_bytecode(module: &mut Rewrite<'_>) -> Result<()> {
    const RUNTIME: MemArg = MemArg { offset: 0, align: 2, memory_index: 0 };
    const DUMP_FLAGS: MemArg = MemArg { offset: 761, align: 0, memory_index: 0 };
    const EACH_STEP: i32 = 128;

    let is_tracing =
        code!(.i32_load(RUNTIME).i32_load8_u(DUMP_FLAGS).i32_const(EACH_STEP).i32_and());
    Editor::open(module, "JS_CallInternal")?
        .replace_each(220, &is_tracing, &code!(.drop().i32_const(0)))?
        .save(module);
    Ok(())
}
