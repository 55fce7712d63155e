//! Corrections to CPython's compiled code, without which filling memory or freeing it would crash.
//!
//! Local variables are those of the pinned module.

use wasm_encoder::BlockType;
use wasmtime::Result;

use crate::bundle::editor::{Editor, code};
use crate::bundle::rewrite::Rewrite;

pub(super) fn apply(module: &mut Rewrite<'_>) -> Result<()> {
    release_a_failed_append_once(module)?;
    free_long_chains(module)
}

/// When a list cannot grow, the specialised instruction for `list.append` releases the item but
/// leaves it on the value stack. The `MemoryError` would release it again, and corrupt the heap.
///
/// Only that instruction calls this function, which now keeps the item if it fails. An item that the
/// stack had only borrowed is then never freed, which does less harm.
fn release_a_failed_append_once(module: &mut Rewrite<'_>) -> Result<()> {
    const ITEM: u32 = 1;
    const STATUS: u32 = 2;

    let grow = module.function("_PyList_AppendTakeRefListResize")?;
    let (keep, release) = (module.function("PyObject_SelfIter")?, module.function("_Py_DecRef")?);
    // The first gives a new reference to whatever it is given.
    let grow_and_keep = code!(
        .call(keep).call(grow).local_tee(STATUS).i32_eqz().if_(BlockType::Empty)
            .local_get(ITEM).call(release)
        .end()
        .local_get(STATUS)
    );
    Editor::open(module, "_PyList_AppendTakeRef")?
        .replace(&code!(.call(grow)), &grow_and_keep)?
        .save(module);
    Ok(())
}

/// Freeing a linked list recurses, and CPython puts the rest off when the stack in linear memory is
/// nearly used up. These calls would use none of that stack, and overflow wasmtime's own instead.
fn free_long_chains(module: &mut Rewrite<'_>) -> Result<()> {
    const STACK_POINTER: u32 = 0;
    /// The stack pointer on entry, which the function puts back as it returns.
    const ON_ENTRY: u32 = 5;
    const FRAME_BYTES: i32 = 128;

    let take_a_frame =
        code!(.local_get(ON_ENTRY).i32_const(FRAME_BYTES).i32_sub().global_set(STACK_POINTER));
    let put_back = code!(.local_get(ON_ENTRY).global_set(STACK_POINTER));
    Editor::open(module, "_Py_Dealloc")?
        .insert_after(&code!(.local_tee(ON_ENTRY)), &take_a_frame)?
        .replace_each(2, &put_back, &put_back)?
        .save(module);
    Ok(())
}
