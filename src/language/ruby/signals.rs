//! Lets a signal reach running Ruby code.
//!
//! Ruby's signal handler queues the signal, and then calls a function that tells the interpreter to
//! look at the queue. The WASI build expects no signals and leaves that function empty, so the
//! rewrite gives it a body.

use wasm_encoder::{BlockType, Function};
use wasmparser::Operator;
use wasmtime::{Result, ensure};

use super::word;
use crate::bundle::rewrite::Rewrite;

/// Exported. It takes the signal's number, and can be called from any point of the guest's code:
/// it calls nothing that Asyncify has instrumented.
pub(super) const HANDLER: &str = "sighandler";

/// The address of `ruby_current_ec` in the pinned module.
const CURRENT_CONTEXT: i32 = 21_122_160;
/// The offset of `interrupt_flag` in an execution context.
const INTERRUPT_FLAG: u64 = 16;
const TRAP_INTERRUPT: i32 = 8;

pub(super) fn connect(rewrite: &mut Rewrite<'_>) -> Result<()> {
    check_layout(rewrite)?;
    let mut wake = Function::new([]);
    wake.instructions()
        .local_get(0)
        .if_(BlockType::Empty)
        .i32_const(CURRENT_CONTEXT)
        .i32_load(word(0))
        .i32_const(CURRENT_CONTEXT)
        .i32_load(word(0))
        .i32_load(word(INTERRUPT_FLAG))
        .i32_const(TRAP_INTERRUPT)
        .i32_or()
        .i32_store(word(INTERRUPT_FLAG))
        .end()
        .end();
    rewrite.replace_body(rewrite.function("rb_thread_wakeup_timer_thread")?, wake.into_raw_body());
    rewrite.export(HANDLER)
}

/// Compares the address and the offset with a function that sets another bit of the same flag.
fn check_layout(rewrite: &Rewrite<'_>) -> Result<()> {
    let (mut reads_context, mut writes_flag) = (false, false);
    let witness = rewrite.body(rewrite.function("rb_postponed_job_trigger")?)?;
    for operator in witness.get_operators_reader()? {
        match operator? {
            Operator::I32Const { value } => reads_context |= value == CURRENT_CONTEXT,
            Operator::I32Store { memarg } => writes_flag |= memarg.offset == INTERRUPT_FLAG,
            _ => {}
        }
    }
    ensure!(reads_context && writes_flag, "Ruby's interrupt flag is not where it is expected");
    Ok(())
}
