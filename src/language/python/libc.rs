//! Where the [corrections to wasi-libc](crate::language::libc) go in the pinned module.

use wasmtime::Result;

use crate::bundle::editor::code;
use crate::bundle::released::Released;
use crate::bundle::rewrite::Rewrite;
use crate::language::libc::{self, Age, FIND_PATH, Libc, field};

const READLINK: &str = "__imported_wasi_snapshot_preview1_path_readlink";
const WORKING_FOLDER: u32 = 27_524_044;
const LIBC: Libc =
    Libc { errno: 28_058_676, working_folder: WORKING_FOLDER.cast_signed(), readlink: READLINK };

/// The module of cellkeep 0.1.0.
pub(super) const RELEASED: Released = Released {
    sha256: "74ee5bf2c97b8ea4e103845eab72df6620aeec1807c373159248cdc6f6eb535e",
    functions: &[
        (30, READLINK),
        (88_539, FIND_PATH),
        (88_521, "__wasilibc_nocwd_faccessat"),
        (88_522, "__wasilibc_nocwd_fstatat"),
        (88_538, "chdir"),
        (88_450, "fstat"),
        (89_061, "malloc"),
        (89_030, "strlen"),
        (3758, "_PyList_AppendTakeRef"),
        (1588, "_PyList_AppendTakeRefListResize"),
        (2208, "PyObject_SelfIter"),
        (2172, "_Py_DecRef"),
        (2171, "_Py_Dealloc"),
    ],
    mend: |module| mend(module, Age::Released).and_then(|()| super::memory_patches::apply(module)),
};

pub(super) fn mend(module: &mut Rewrite<'_>, age: Age) -> Result<()> {
    // A path's first byte, less this, picks from a table: 0 for a dot, 1 for a slash, else the rest.
    let (dot, slash) = (i32::from(b'.'), i32::from(b'/'));
    LIBC.find_path(module, age)?
        .replace(
            &code!(.i32_const(-dot).i32_add()),
            &code!(.i32_const(slash).i32_ne().i32_const(1).i32_add()),
        )?
        .save(module);
    LIBC.keep_real_working_folder(
        module,
        &code!(.i32_const(0).i32_load(field(WORKING_FOLDER.into(), 2))),
    )?;
    libc::give_permissions(
        module,
        &code!(.i32_load16_u(field(25_903_864, 1))),
        &code!(.i32_load16_u(field(25_903_832, 1))),
    )?;
    libc::check_access(module)
}
