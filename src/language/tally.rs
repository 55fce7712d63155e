//! A tiny runtime of our own, for tests and for the stored fixtures of old formats.

use wasmtime::{Result, bail};

use crate::bundle::rewrite::{Rewrite, Rewritten};
use crate::bundle::{Assembly, Completion, Description, Request, Runtime, Task};
use crate::language::{Language, Support};
use crate::sandbox::{Guest, Launch};

/// A cell is the name of an export and a number. Its result is the running total, which lives in a
/// global, and a checksum of all memory.
pub(crate) static TALLY: Language = Language {
    name: "tally",
    aliases: &[],
    extensions: &[],
    support: Some(Support { runtime: &Tally, version: "1", packages: &[], differences: &[] }),
};

const MODULE: &str = r#"(module
  (import "wasi_snapshot_preview1" "path_open" (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (global $total (mut i64) (i64.const 0))
  ;; 0: the descriptor.  4: bytes written.  8: one buffer, the "+" at 16.  17: the path.
  (data (i32.const 8) "\10\00\00\00\01\00\00\00+workspace/tally.txt")
  (func (export "total") (result i64) (global.get $total))
  (func (export "add") (param $n i32)
    (global.set $total (i64.add (global.get $total) (i64.extend_i32_u (local.get $n))))
    (i64.store (i32.const 64) (global.get $total)))
  ;; Adds that many blocks, filled with ones.
  (func (export "fill") (param $n i32)
    (memory.fill (i32.shl (memory.grow (local.get $n)) (i32.const 16)) (i32.const 1) (i32.shl (local.get $n) (i32.const 16))))
  ;; Fills the first page of the second block.
  (func (export "page") (param $n i32) (memory.fill (i32.const 65536) (local.get $n) (i32.const 4096)))
  ;; Writes a "+" to a file that stays open.
  (func (export "write") (param i32)
    (if (i32.eqz (i32.load (i32.const 0)))
      (then (drop (call $open (i32.const 3) (i32.const 1) (i32.const 17) (i32.const 19) (i32.const 1) (i64.const 64) (i64.const 0) (i32.const 0) (i32.const 0)))))
    (drop (call $write (i32.load (i32.const 0)) (i32.const 8) (i32.const 1) (i32.const 4))))
  (func (export "spin") (param i32) (loop (br 0)))
  (func (export "sum") (result i32) (local $at i32) (local $sum i32)
    (loop
      (local.set $sum (i32.add (local.get $sum) (i32.load8_u (local.get $at))))
      (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 1))) (i32.shl (memory.size) (i32.const 16)))))
    (local.get $sum)))"#;

struct Tally;

impl Runtime for Tally {
    fn name(&self) -> &'static str {
        "tally"
    }

    fn revision(&self) -> u32 {
        1
    }

    fn protocol(&self) -> u32 {
        1
    }

    fn describe(&self) -> Description {
        Description::new("1", "", &[])
    }

    fn launch(&self, _: u32) -> Launch {
        Launch { argv: &[], environment: &[], link: |_| Ok(()), interrupt: |_| Ok(()) }
    }

    fn assemble(&self, _: &mut Assembly) -> Result<Rewritten> {
        Rewrite::parse(&wat::parse_str(MODULE)?)?.finish()
    }

    fn boot(&self, _: &mut Guest<'_>) -> Result<()> {
        Ok(())
    }

    fn handle(&self, guest: &mut Guest<'_>, request: &Request<'_>) -> Result<Completion> {
        let Task::Cell { code } = request.task else { bail!("only cells are served") };
        let Some((export, number)) = code.split_once(' ') else {
            bail!("a cell is a name and a number")
        };
        guest.call::<u32, ()>(export, number.parse()?)?;
        let (total, sum) = (guest.call::<(), u64>("total", ())?, guest.call::<(), u32>("sum", ())?);
        Ok(Completion { result: Some(format!("{total} {sum}")), ..Completion::default() })
    }
}
