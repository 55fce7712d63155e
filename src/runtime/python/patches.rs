//! Corrections to the compiled code of numpy, LAPACK and SQLite, which Python code could not make.
//!
//! Local variables, field offsets and addresses are those of the pinned module. Each edit names the
//! instructions that it expects, so another build fails setup instead of running wrongly.

use wasm_encoder::{BlockType, MemArg};
use wasmtime::Result;

use crate::runtime::editor::{Editor, code};
use crate::runtime::rewrite::Rewrite;
use crate::sandbox::LOCK_ADVICE;

// numpy's type numbers. `long`, its default, has 32 bits here.
const INT: i32 = 5;
const LONG: i32 = 7;
const LONG_LONG: i32 = 9;

pub(super) fn apply(module: &mut Rewrite<'_>) -> Result<()> {
    widen_python_integers(module)?;
    widen_sums(module)?;
    accept_wide_indices(module)?;
    check_wide_subscripts(module)?;
    silence_least_squares(module)?;
    keep_database_locks_in_memory(module)
}

/// A field of `1 << align` bytes.
const fn field(offset: u64, align: u32) -> MemArg {
    MemArg { offset, align, memory_index: 0 }
}

/// Wherever numpy chooses a type for a Python `int`, it chooses `long long`.
fn widen_python_integers(module: &mut Rewrite<'_>) -> Result<()> {
    const INTP_DTYPE: MemArg = field(27_642_972, 2);
    const INT64_DTYPE: MemArg = field(INTP_DTYPE.offset - 8, 2);

    let descriptor = module.function("PyArray_DescrFromType")?;
    let widen = |module: &Rewrite<'_>, name| {
        Editor::open(module, name)?.replace(
            &code!(.i32_const(LONG).call(descriptor)),
            &code!(.i32_const(LONG_LONG).call(descriptor)),
        )
    };
    // The last makes the array that stands for a Python `int` while a ufunc picks its loop.
    for name in [
        "int_default_descriptor",
        "PyArray_ArangeObj",
        "_convert_from_any",
        "_multiarray_umath_exec",
    ] {
        widen(module, name)?.save(module);
    }
    widen(module, "discover_descriptor_from_pylong")?
        .replace(
            &code!(.i32_const(LONG).i32_const(LONG_LONG)),
            &code!(.i32_const(LONG_LONG).i32_const(LONG_LONG)),
        )?
        .save(module);
    Editor::open(module, "int_common_dtype")?
        .replace_each(2, &code!(.i32_load(INTP_DTYPE)), &code!(.i32_load(INT64_DTYPE)))?
        .save(module);
    Ok(())
}

/// Sums and products of anything under eight bytes accumulate in 64 bits.
fn widen_sums(module: &mut Rewrite<'_>) -> Result<()> {
    const ACCUMULATOR: u32 = 9;
    /// A table that gives `long` or `unsigned long` for each narrow type.
    const BY_SIGN: MemArg = field(22_081_920, 0);

    Editor::open(module, "reducelike_promote_and_resolve")?
        .replace(
            &code!(.i32_const(LONG).local_set(ACCUMULATOR)),
            &code!(.i32_const(LONG_LONG).local_set(ACCUMULATOR)),
        )?
        .replace(&code!(.i32_const(3).i32_le_u()), &code!(.i32_const(7).i32_le_u()))?
        .insert_after(
            &code!(.i32_load8_u(BY_SIGN)),
            &code!(.i32_const(LONG_LONG - LONG).i32_add()),
        )?
        .save(module);
    Ok(())
}

/// C code that asks for 32-bit integers, such as indices, accepts an int64 array whose values fit.
/// One that does not fit raises `ValueError`.
fn accept_wide_indices(module: &mut Rewrite<'_>) -> Result<()> {
    const ARRAY: u32 = 0;
    const FLAGS: u32 = 2;
    const WANTED: u32 = 5;
    const DESCRIPTOR: MemArg = field(28, 2);
    const TYPE_NUMBER: MemArg = field(16, 2);
    const FORCE_CAST: i32 = 0x10;
    const UNSAFE_CASTING: i32 = 4;
    const SAME_VALUE_CASTING: i32 = UNSAFE_CASTING | 64;

    let can_cast = module.function("PyArray_CanCastArrayTo")?;
    let assign = module.function("PyArray_AssignArray")?;
    let wants = |number| code!(.local_get(WANTED).i32_load(TYPE_NUMBER).i32_const(number).i32_eq());
    let narrows = [
        code!(.local_get(ARRAY).i32_load(DESCRIPTOR).i32_load(TYPE_NUMBER)),
        code!(.i32_const(LONG_LONG).i32_eq()),
        wants(INT),
        wants(LONG),
        code!(.i32_or().i32_and()),
    ]
    .concat();
    let checked_assign = [
        code!(.i32_const(SAME_VALUE_CASTING).i32_const(UNSAFE_CASTING)),
        narrows.clone(),
        code!(.local_get(FLAGS).i32_const(FORCE_CAST).i32_and().i32_eqz().i32_and()),
        code!(.select().call(assign)),
    ];
    Editor::open(module, "PyArray_FromArray")?
        .insert_after(&code!(.call(can_cast)), &[narrows, code!(.i32_or())].concat())?
        .replace(&code!(.i32_const(UNSAFE_CASTING).call(assign)), &checked_assign.concat())?
        .save(module);
    Ok(())
}

/// `a[indices]` would keep only the low 32 bits of each index, and so could find an element where
/// it should raise `IndexError`. Narrowing them first, with the check above, also lets numpy use its
/// fast path.
fn check_wide_subscripts(module: &mut Rewrite<'_>) -> Result<()> {
    const TYPE_NUMBER: u32 = 22;
    const INDICES: u32 = 23;
    /// The label of the function's clean-up, from within the two blocks that are added.
    const FAILED: u32 = 18;
    const INDEX_ERROR: MemArg = field(26_079_528, 2);
    /// The end of the string "tuple index out of range".
    const MESSAGE: i32 = 17_588_087 + 6;
    /// Marks an entry of the parsed subscript as an array of integers.
    const INTEGER_ARRAY: i64 = 73_014_444_031;

    let descriptor = module.function("PyArray_DescrFromType")?;
    let convert = module.function("PyArray_FromArray")?;
    let (release, raise) = (module.function("_Py_DecRef")?, module.function("PyErr_SetString")?);
    let record = code!(
        .local_get(3).local_get(7).i32_const(12).i32_mul().i32_add().local_tee(TYPE_NUMBER)
        .i64_const(INTEGER_ARRAY)
    );
    let narrow = code!(
        .local_get(TYPE_NUMBER).i32_const(LONG_LONG).i32_eq().if_(BlockType::Empty)
            .local_get(INDICES).i32_const(LONG).call(descriptor).i32_const(0).call(convert)
            .local_get(INDICES).call(release)
            .local_tee(INDICES).i32_eqz().if_(BlockType::Empty)
                .i32_const(0).i32_load(INDEX_ERROR).i32_const(MESSAGE).call(raise).br(FAILED)
            .end()
        .end()
    );
    Editor::open(module, "prepare_index_noarray")?
        .replace(&record, &[&narrow[..], &record].concat())?
        .save(module);
    Ok(())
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
