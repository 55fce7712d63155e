//! Corrections to the compiled code of CPython and its libraries, which Python code could not make.
//!
//! Local variables, field offsets and addresses are those of the pinned module. Each edit names the
//! instructions that it expects, so another build fails setup instead of running wrongly.

use wasm_encoder::{BlockType, MemArg};
use wasmtime::Result;

use super::integer_patches;
use crate::bundle::editor::{Editor, code};
use crate::bundle::rewrite::Rewrite;
use crate::sandbox::LOCK_ADVICE;

pub(super) fn apply(module: &mut Rewrite<'_>) -> Result<()> {
    integer_patches::apply(module)?;
    silence_least_squares(module)?;
    keep_database_locks_in_memory(module)
}

/// A field of `1 << align` bytes.
pub(super) const fn field(offset: u64, align: u32) -> MemArg {
    MemArg { offset, align, memory_index: 0 }
}

/// LAPACK's least squares for float32 was built with someone's debugging lines left in.
fn silence_least_squares(module: &mut Rewrite<'_>) -> Result<()> {
    let write = module.function("fwrite")?;
    Editor::open(module, "sgelsd_")?
        .replace_each(18, &code!(.call(write)), &code!(.drop().drop().drop()))?
        .save(module);
    Ok(())
}

/// On WASI, SQLite locks a database by making a folder beside it. That cannot be done in a
/// read-only mount, lets one reader shut out another, and outlives a cell that is rolled back.
///
/// Its POSIX locking keeps a table of the locks in the process, which is all that one interpreter
/// needs, and which is saved and rolled back with the rest of memory. The host is told of each
/// lock, so that a connection fails if another interpreter writes the file in spite of it.
fn keep_database_locks_in_memory(module: &mut Rewrite<'_>) -> Result<()> {
    const F_GETLK: i32 = 7;
    const LOCK_COMMANDS: i32 = 3;
    const F_UNLCK: i32 = 2;
    const COMMAND: u32 = 1;
    const ARGUMENTS: u32 = 2;
    const FD: u32 = 0;
    const LOCK_TYPE: MemArg = field(0, 1);
    const LOCK_LENGTH: MemArg = field(16, 3);

    let advise = module.function("__imported_wasi_snapshot_preview1_fd_advise")?;

    let posix_methods = module.function("posixIoFinderImpl")?;
    Editor::open(module, "dotlockIoFinderImpl")?
        .prepend(&code!(.local_get(0).local_get(1).call(posix_methods).return_()))
        .save(module);
    // No other process holds a lock, and every request for one succeeds.
    let no_other_holder = code!(
        .local_get(COMMAND).i32_const(F_GETLK).i32_eq().if_(BlockType::Empty)
            .local_get(ARGUMENTS).i32_load(field(0, 2)).i32_const(F_UNLCK).i32_store16(LOCK_TYPE)
        .end()
        .local_get(COMMAND).i32_const(F_GETLK).i32_sub().i32_const(LOCK_COMMANDS).i32_lt_u()
        .if_(BlockType::Empty)
            .local_get(COMMAND).i32_const(F_GETLK).i32_ne().if_(BlockType::Empty)
                .local_get(FD).i64_const(0)
                .local_get(ARGUMENTS).i32_load(field(0, 2)).i64_load(LOCK_LENGTH)
                .local_get(ARGUMENTS).i32_load(field(0, 2)).i32_load16_u(LOCK_TYPE)
                .i32_const(LOCK_ADVICE.cast_signed()).i32_add().call(advise).drop()
            .end()
            .i32_const(0).return_()
        .end()
    );
    Editor::open(module, "__wrap_fcntl")?.prepend(&no_other_holder).save(module);
    identify_databases_by_path(module)
}

/// The table is keyed by device and inode, which change under an open connection when its session
/// is forked or restored. The path does not.
fn identify_databases_by_path(module: &mut Rewrite<'_>) -> Result<()> {
    const PATH: u32 = 1;
    const FRAME: u32 = 5;
    const DEVICE: MemArg = field(656, 3);
    const INODE: MemArg = field(664, 3);
    const INODE_IN_KEY: MemArg = field(8, 3);

    let (length, hash) = (module.function("strlen")?, module.function("Py_HashBuffer")?);
    Editor::open(module, "unixOpen")?
        .replace(&code!(.local_get(FRAME).i64_load(DEVICE)), &code!(.i64_const(0)))?
        .replace(
            &code!(.local_get(FRAME).i64_load(INODE)),
            &code!(.local_get(PATH).local_get(PATH).call(length).call(hash).i64_extend_i32_u()),
        )?
        .save(module);
    // A file has moved only if nothing is at its path.
    Editor::open(module, "unixFileControl")?
        .insert_after(&code!(.i64_load(INODE_IN_KEY).i64_ne()), &code!(.drop().i32_const(0)))?
        .save(module);
    Ok(())
}
