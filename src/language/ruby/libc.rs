//! Where the [corrections to wasi-libc](crate::language::libc) go in the pinned module, and `chmod`.
//!
//! The code that is added here calls nothing that could unwind the stack, so Asyncify need not know
//! of it.

use wasm_encoder::{BlockType, Function, ValType};
use wasmtime::Result;

use super::word;
use crate::bundle::editor::{Editor, code};
use crate::bundle::released::Released;
use crate::bundle::rewrite::Rewrite;
use crate::language::libc::{self, Age, FIND_PATH, Libc};
use crate::sandbox::extensions::PERMISSIONS_ADVICE;

/// The import itself. wasi-libc reaches it through the code that serves the module's own files.
const READLINK: &str =
    "wasi::lib_generated::wasi_snapshot_preview1::path_readlink::h5670ffa1d6d00d93";
const LIBC: Libc = Libc { errno: 21_178_768, working_folder: 21_094_200, readlink: READLINK };

/// The module of cellkeep 0.1.0.
pub(super) const RELEASED: Released = Released {
    sha256: "a68eaa8416bb854da3131d2adaa74fb023830a681a8fe0c7832ca8aa3857b1af",
    functions: &[
        (35, READLINK),
        (18_003, FIND_PATH),
        (17_992, "__wasilibc_nocwd_faccessat"),
        (17_993, "__wasilibc_nocwd_fstatat"),
        (18_002, "chdir"),
        (17_644, "fstat"),
        (17_615, "malloc"),
        (115, "strlen"),
        (18_177, "strcmp"),
        (17_954, "__wasi_fd_advise"),
        (18_009, "__wasilibc_open_nomode"),
        (18_022, "chmod"),
        (17_662, "close"),
        (18_023, "fchmod"),
    ],
    mend: |module| mend(module, Age::Released),
};

pub(super) fn mend(module: &mut Rewrite<'_>, age: Age) -> Result<()> {
    let compare = module.function("strcmp")?;
    // The path is never found equal to "." or "./", and does not lose a "./" at its start.
    LIBC.find_path(module, age)?
        .replace_each(2, &code!(.call(compare)), &code!(.drop().drop().i32_const(1)))?
        .replace(&code!(.i32_const(b'.'.into()).i32_eq()), &code!(.drop().i32_const(0)))?
        .save(module);
    LIBC.keep_real_working_folder(
        module,
        &code!(.i32_const(LIBC.working_folder).i32_load(word(0))),
    )?;
    let look_up = |table| code!(.i32_const(table).i32_add().i32_load(word(0)));
    libc::give_permissions(module, &look_up(21_038_404), &look_up(21_029_128))?;
    libc::check_access(module)?;
    add_chmod(module)
}

/// `clock`, and so `Process.times` and `Benchmark`, gave the time since boot, sleep included.
pub(super) fn read_the_processor_clock(module: &mut Rewrite<'_>) -> Result<()> {
    const MONOTONIC_CLOCK: i32 = 1;
    const PROCESS_CLOCK: i32 = 2;
    const TIME_AT_BOOT: u32 = 1;
    Editor::open(module, "__clock")?
        .replace(
            &code!(.i32_const(MONOTONIC_CLOCK).i64_const(0)),
            &code!(.i32_const(PROCESS_CLOCK).i64_const(0)),
        )?
        .replace(&code!(.local_get(TIME_AT_BOOT).i64_sub()), &[])?
        .save(module);
    Ok(())
}

/// `chmod` and `fchmod` only failed.
fn add_chmod(module: &mut Rewrite<'_>) -> Result<()> {
    const O_RDONLY: i32 = 0x0400_0000;
    /// The arguments, and one local.
    const FILE: u32 = 0;
    const MODE: u32 = 1;
    const ANSWER: u32 = 2;

    let (chmod, fchmod) = (module.function("chmod")?, module.function("fchmod")?);
    let mut by_descriptor = Function::new([(1, ValType::I32)]);
    let mut code = by_descriptor.instructions();
    code.local_get(FILE).local_get(MODE).i64_extend_i32_u().i64_const(0);
    code.i32_const(PERMISSIONS_ADVICE.cast_signed()).call(module.function("__wasi_fd_advise")?);
    code.local_tee(ANSWER).if_(BlockType::Empty);
    code.i32_const(LIBC.errno).local_get(ANSWER).i32_store(word(0)).i32_const(-1).return_();
    code.end().i32_const(0).end();
    module.replace_body(fchmod, by_descriptor.into_raw_body());

    let mut by_path = Function::new([(1, ValType::I32)]);
    let mut code = by_path.instructions();
    code.local_get(FILE).i32_const(O_RDONLY).call(module.function("__wasilibc_open_nomode")?);
    code.local_tee(ANSWER).i32_const(0).i32_lt_s().if_(BlockType::Empty);
    code.i32_const(-1).return_().end();
    code.local_get(ANSWER).local_get(MODE).call(fchmod);
    code.local_get(ANSWER).call(module.function("close")?).drop().end();
    module.replace_body(chmod, by_path.into_raw_body());
    Ok(())
}
