//! Makes CPython's compiled code faster, without changing what it does.
//!
//! The module was built with no profile and no inlining between files, and wasmtime makes each call
//! dear. `runtimes/python/linked/` has short ways through the busiest functions, and the plan of
//! which calls to inline.

use wasmparser::{BinaryReader, FunctionBody, Operator};
use wasmtime::{Result, format_err};

use crate::bundle::editor::code;
use crate::bundle::inline;
use crate::bundle::link::linked_file;
use crate::bundle::rewrite::Rewrite;

/// This must be the last edit: one that came later would miss the inlined copies of its function.
pub(super) fn apply(module: &mut Rewrite<'_>) -> Result<()> {
    mark_rare_branches(module, "_PyEval_EvalFrameDefault")?;
    mark_rare_branches(module, "_Py_NewReference")?;
    super::link_file(module, "shortcuts.wat")?;
    inline::apply(module, str::from_utf8(linked_file(&super::Python, "inlined.txt")?)?)
}

/// Has the compiler move two kinds of code out of the way, by the marks that `sandbox/checks.rs`
/// turns into hints. One calls tracemalloc for each object. The other is where a bytecode's handler
/// jumps to when it fails, or finds that its operands are not those it was specialised for.
fn mark_rare_branches(module: &mut Rewrite<'_>, name: &str) -> Result<()> {
    use Operator::{Block, BrIf, BrTable, End, I32Const, I32Eqz, If, Loop};
    /// The offset in `_PyRuntime` of the pointer to tracemalloc's function.
    const TRACER: i32 = 5788;
    const BYTECODES: u32 = 256;
    let (rarely, usually) = (code!(.nop()), code!(.nop().nop()));

    let function = module.function(name)?;
    let body = FunctionBody::new(BinaryReader::new(module.current_body(function)?, 0));
    let (mut marked, mut copied) = (Vec::new(), 0);
    let mut before = Vec::new();
    // For each open block, whether it is outside all the handlers and is no loop.
    let (mut is_shared, mut has_dispatched) = (vec![true], false);
    for operator in body.get_operators_reader()?.into_iter_with_offsets() {
        let (operator, offset) = operator?;
        match &operator {
            Block { .. } | If { .. } => is_shared.push(!has_dispatched),
            Loop { .. } => is_shared.push(false),
            End => drop(is_shared.pop()),
            BrTable { targets } => has_dispatched |= targets.len() == BYTECODES,
            BrIf { relative_depth } => {
                let target = is_shared.iter().rev().nth(*relative_depth as usize);
                let is_exit = *target.ok_or_else(|| format_err!("{name} has unknown blocks"))?;
                marked.extend(&body.as_bytes()[std::mem::replace(&mut copied, offset)..offset]);
                if matches!(before[..], [.., I32Const { value: TRACER }, _, _, I32Eqz]) {
                    marked.extend(&usually);
                } else if has_dispatched && is_exit {
                    marked.extend(&rarely);
                }
            }
            _ => {}
        }
        before.push(operator);
    }
    marked.extend(&body.as_bytes()[copied..]);
    module.replace_body(function, marked);
    Ok(())
}
