//! Corrections to wasi-libc, which Python and Ruby both contain.
//!
//! Their two builds of it differ, so each adapter has a `libc.rs` that says where these pieces go.

use wasm_encoder::{BlockType, MemArg};
use wasmtime::Result;

use crate::bundle::editor::{Editor, code};
use crate::bundle::rewrite::Rewrite;
use crate::sandbox::extensions::{ACCESS_SHIFT, PERMISSIONS_GIVEN, REAL_PATH, TIDY_PATH};
use crate::workspace::Errno;

/// Makes a path absolute, for every call that takes one.
pub(super) const FIND_PATH: &str = "__wasilibc_find_relpath_alloc";

/// One module's wasi-libc.
pub(super) struct Libc {
    /// The address of `errno`.
    pub(super) errno: i32,
    /// The address of the pointer to the working folder's path.
    pub(super) working_folder: i32,
    /// The name of the import `path_readlink`.
    pub(super) readlink: &'static str,
}

/// Whether a module's interpreters all start with these corrections.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Age {
    New,
    /// They ran without them, so their working folder's path may hold `..`.
    Released,
}

/// A field of `1 << align` bytes.
pub(super) const fn field(offset: u64, align: u32) -> MemArg {
    MemArg { offset, align, memory_index: 0 }
}

impl Libc {
    /// Opens [`FIND_PATH`], and makes it refuse the empty path, which it took for the working
    /// folder. The caller must still make it pass `.` on, or `rmdir(".")` would succeed.
    pub(super) fn find_path(&self, module: &Rewrite<'_>, age: Age) -> Result<Editor> {
        let mut first = code!(
            .local_get(0).i32_load8_u(field(0, 0)).i32_eqz().if_(BlockType::Empty)
                .i32_const(self.errno).i32_const(Errno::NotFound as i32).i32_store(field(0, 2))
                .i32_const(-1).return_()
            .end()
        );
        if age == Age::Released {
            // Such a path must go on working after the folder before its `..` has been removed.
            let path = code!(.i32_const(self.working_folder).i32_load(field(0, 2)));
            let length = module.function("strlen")?;
            let room = [&path[..], &code!(.call(length).i32_const(1).i32_add())];
            first.extend(self.rewrite_in_place(module, TIDY_PATH, &path, &room.concat())?);
        }
        Ok(Editor::open(module, FIND_PATH)?.prepend(&first))
    }

    /// `chdir` only joined its argument to the old path, so that `getcwd` gave `/workspace/a/..`.
    /// `read_old` are the instructions that read the old path, once the new one is in local 0.
    pub(super) fn keep_real_working_folder(
        &self,
        module: &mut Rewrite<'_>,
        read_old: &[u8],
    ) -> Result<()> {
        /// More than the longest path of a guest.
        const ROOM: i32 = 4096;
        let malloc = module.function("malloc")?;
        let (path, room) = (code!(.local_get(0)), code!(.i32_const(ROOM)));
        let make_real = self.rewrite_in_place(module, REAL_PATH, &path, &room)?;
        Editor::open(module, "chdir")?
            .replace(&code!(.call(malloc)), &code!(.i32_const(ROOM).i32_add().call(malloc)))?
            .replace(read_old, &[&make_real[..], read_old].concat())?
            .save(module);
        Ok(())
    }

    /// Has the host rewrite a C string. The code in `path` gives its address, and that in `room`
    /// the size of its buffer. If the host refuses, the string stays as it is.
    fn rewrite_in_place(
        &self,
        module: &Rewrite<'_>,
        request: u32,
        path: &[u8],
        room: &[u8],
    ) -> Result<Vec<u8>> {
        let (length, readlink) = (module.function("strlen")?, module.function(self.readlink)?);
        Ok([
            &code!(.i32_const(request.cast_signed()))[..],
            path,
            path,
            &code!(.call(length)),
            path,
            room,
            &code!(.i32_const(0).call(readlink).drop()),
        ]
        .concat())
    }
}

/// `st_mode` held only a file's type. `in_stat` and `in_fstat` are the instructions that look that up.
pub(super) fn give_permissions(
    module: &mut Rewrite<'_>,
    in_stat: &[u8],
    in_fstat: &[u8],
) -> Result<()> {
    const DEVICE: MemArg = field(0, 3);
    const FILE_TYPE: MemArg = field(16, 0);
    const PERMISSIONS: MemArg = field(18, 1);
    const FOLDER: i32 = 3;

    // Each function's local for the address of the host's answer.
    for (name, look_up, answer) in
        [("__wasilibc_nocwd_fstatat", in_stat, 4), ("fstat", in_fstat, 2)]
    {
        // The files inside Ruby's module have no device, and anything in their padding.
        let add = code!(
            .local_get(answer).i32_load16_u(PERMISSIONS).i32_const(0o777).i32_and()
            .i32_const(0o755).i32_const(0o644)
            .local_get(answer).i32_load8_u(FILE_TYPE).i32_const(FOLDER).i32_eq().select()
            .local_get(answer).i32_load16_u(PERMISSIONS).i32_const(PERMISSIONS_GIVEN.cast_signed()).i32_ge_u()
            .local_get(answer).i64_load(DEVICE).i64_const(0).i64_ne().i32_and()
            .select().i32_or()
        );
        Editor::open(module, name)?.insert_after(look_up, &add)?.save(module);
    }
    Ok(())
}

/// `access` allowed everything for any path that exists. Now the host is told what is asked.
pub(super) fn check_access(module: &mut Rewrite<'_>) -> Result<()> {
    const FOLLOW_LINKS: i32 = 1;
    const PATH: u32 = 1;
    const WANTED: u32 = 2;
    Editor::open(module, "__wasilibc_nocwd_faccessat")?
        .replace(
            &code!(.i32_const(FOLLOW_LINKS).local_get(PATH)),
            &code!(
                .local_get(WANTED).i32_const(ACCESS_SHIFT.cast_signed()).i32_shl()
                .i32_const(FOLLOW_LINKS).i32_or().local_get(PATH)
            ),
        )?
        .save(module);
    Ok(())
}
