//! Adds to a module the checks by which its guest can be stopped.
//!
//! They read the [`Alarm`](super::alarm::Alarm), in a second memory that none of the module's own
//! instructions can name. wasmtime's epoch checks would do the same job, but each may call the host,
//! which costs even a tight loop its registers. Here only a loop that makes calls anyway gets such
//! a check: no other could react to an interrupt. The rest just trap, once the grace period is over.
//!
//! Code runs for ever only by looping or by recursion. So every loop has a check, and so does every
//! function that calls through a table, or calls one that is not after it: each cycle has such a call.
//!
//! This is also where branch hints are made. Compilers emit no `nop`, so our own code uses it as a
//! mark: one just before an `if` or a `br_if` says that its condition is rarely true, and two say
//! that it usually is.

use wasm_encoder::reencode::{self, Reencode, utils};
use wasm_encoder::{
    BlockType, BranchHint, BranchHints, CodeSection, EntityType, ExportKind, ExportSection,
    Function, ImportSection, MemArg, MemorySection, MemoryType, Module, TypeSection,
};
use wasmparser::{FunctionBody, Operator, Parser, TypeRef};
use wasmtime::ensure;

use super::alarm::{ANSWER, MEMORY_EXPORT, Word};

/// Raise this when the checks change, so that modules are compiled again.
pub(super) const REVISION: u32 = 1;
const ALARM_MEMORY: u32 = 1;

type Result<T = ()> = std::result::Result<T, reencode::Error>;

/// Gives `wasm` with its checks.
pub(super) fn add(wasm: &[u8]) -> wasmtime::Result<Vec<u8>> {
    let (mut module, mut checker) = (Module::new(), Checker::default());
    checker.parse_core_module(&mut module, Parser::new(0), wasm)?;
    ensure!(
        checker.answer.is_some() && checker.memories == 1,
        "the module must have imports, and one memory of its own"
    );
    module.section(&checker.hints);
    Ok(module.finish())
}

#[derive(Default)]
struct Checker {
    answer_type: u32,
    /// The index of the import [`ANSWER`], which moves the module's own functions up by one.
    answer: Option<u32>,
    memories: u32,
    hints: BranchHints,
}

/// Where in a function the checks go.
struct Plan {
    may_recurse: bool,
    /// For each loop in order, whether there is a call within it.
    loops: Vec<bool>,
}

impl Plan {
    /// `own` are the indices of the module's own functions, up to this one.
    fn of(body: &FunctionBody<'_>, own: std::ops::Range<u32>) -> Result<Self> {
        let mut plan = Self { may_recurse: false, loops: Vec::new() };
        // For each open block, the number of the loop that it is.
        let mut open: Vec<Option<usize>> = Vec::new();
        for operator in body.get_operators_reader()? {
            plan.may_recurse |= match operator? {
                Operator::Call { function_index } | Operator::ReturnCall { function_index } => {
                    own.contains(&function_index)
                }
                Operator::CallIndirect { .. }
                | Operator::ReturnCallIndirect { .. }
                | Operator::CallRef { .. }
                | Operator::ReturnCallRef { .. } => true,
                Operator::Loop { .. } => {
                    open.push(Some(plan.loops.len()));
                    plan.loops.push(false);
                    continue;
                }
                Operator::Block { .. } | Operator::If { .. } | Operator::TryTable { .. } => {
                    open.push(None);
                    continue;
                }
                Operator::End => {
                    open.pop();
                    continue;
                }
                _ => continue,
            };
            open.iter().flatten().for_each(|number| plan.loops[*number] = true);
        }
        Ok(plan)
    }
}

/// Writes a check of `word`, and gives the hint that it is rarely set.
fn check(function: &mut Function, word: Word, answer: u32) -> BranchHint {
    let place = MemArg { offset: word.offset() as u64, align: 2, memory_index: ALARM_MEMORY };
    // The load is atomic, so the compiler can neither drop it nor move it out of its loop.
    function.instructions().i32_const(0).i32_atomic_load(place);
    let rarely = hint(function, false);
    let mut code = function.instructions();
    code.if_(BlockType::Empty);
    match word {
        Word::Ask => code.call(answer),
        Word::Trap => code.unreachable(),
    }
    .end();
    rarely
}

/// A hint for the branch that is written next.
fn hint(function: &Function, is_taken: bool) -> BranchHint {
    let branch_func_offset = u32::try_from(function.byte_len()).unwrap_or(u32::MAX);
    BranchHint { branch_func_offset, branch_hint_value: is_taken.into() }
}

impl Reencode for Checker {
    type Error = std::convert::Infallible;

    fn function_index(&mut self, function: u32) -> Result<u32> {
        Ok(function + u32::from(self.answer.is_some_and(|answer| function >= answer)))
    }

    fn memory_index(&mut self, memory: u32) -> Result<u32> {
        // Any other index was invalid, and must stay so.
        Ok(if memory == 0 { 0 } else { u32::MAX })
    }

    /// Drops them all. None is needed to run, and one kind holds branch hints: wasmtime does not
    /// validate those, so it must see only ours.
    fn parse_custom_section(
        &mut self,
        _: &mut Module,
        _: wasmparser::CustomSectionReader<'_>,
    ) -> Result {
        Ok(())
    }

    fn parse_type_section(
        &mut self,
        types: &mut TypeSection,
        section: wasmparser::TypeSectionReader<'_>,
    ) -> Result {
        self.answer_type = section.count();
        utils::parse_type_section(self, types, section)?;
        types.ty().function([], []);
        Ok(())
    }

    fn parse_import_section(
        &mut self,
        imports: &mut ImportSection,
        section: wasmparser::ImportSectionReader<'_>,
    ) -> Result {
        let mut functions = 0;
        for import in section.clone().into_imports() {
            functions += u32::from(matches!(import?.ty, TypeRef::Func(_)));
        }
        self.answer = Some(functions);
        utils::parse_import_section(self, imports, section)?;
        imports.import(ANSWER.0, ANSWER.1, EntityType::Function(self.answer_type));
        Ok(())
    }

    fn parse_memory_section(
        &mut self,
        memories: &mut MemorySection,
        section: wasmparser::MemorySectionReader<'_>,
    ) -> Result {
        self.memories = section.count();
        utils::parse_memory_section(self, memories, section)?;
        memories.memory(MemoryType {
            minimum: 1,
            maximum: Some(1),
            memory64: false,
            shared: false,
            page_size_log2: None,
        });
        Ok(())
    }

    fn parse_export_section(
        &mut self,
        exports: &mut ExportSection,
        section: wasmparser::ExportSectionReader<'_>,
    ) -> Result {
        utils::parse_export_section(self, exports, section)?;
        exports.export(MEMORY_EXPORT, ExportKind::Memory, ALARM_MEMORY);
        Ok(())
    }

    fn parse_function_body(&mut self, code: &mut CodeSection, body: FunctionBody<'_>) -> Result {
        let answer = self.answer.unwrap_or_default();
        let next = answer + code.len() + 1;
        let plan = Plan::of(&body, answer..next)?;
        let mut function = self.new_function_with_parsed_locals(&body)?;
        let mut hints = Vec::new();
        if plan.may_recurse {
            hints.push(check(&mut function, Word::Trap, answer));
        }
        let mut loops = plan.loops.into_iter();
        let mut nops = 0;
        for operator in body.get_operators_reader()? {
            let operator = operator?;
            if nops > 0 && matches!(operator, Operator::If { .. } | Operator::BrIf { .. }) {
                hints.push(hint(&function, nops > 1));
            }
            nops = if matches!(operator, Operator::Nop) { nops + 1 } else { 0 };
            let makes_calls = matches!(operator, Operator::Loop { .. }).then(|| loops.next());
            function.instruction(&self.instruction(operator)?);
            if let Some(makes_calls) = makes_calls.flatten() {
                let word = if makes_calls { Word::Ask } else { Word::Trap };
                hints.push(check(&mut function, word, answer));
            }
        }
        if !hints.is_empty() {
            // The function's new index: the old one plus 1.
            self.hints.function_hints(next, hints);
        }
        code.function(&function);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use wasmtime::{Func, Instance, Store, Trap};

    use super::*;
    use crate::sandbox::{Engine, MemoryMode};

    /// Each export counts its argument down to zero, in one of the ways that code can repeat.
    const MODULE: &str = r#"(module
      (import "host" "nothing" (func $nothing))
      (type $step (func (param i32) (result i32)))
      (memory 1)
      (table funcref (elem $table $tail_table))
      (func $less (type $step) (i32.sub (local.get 0) (i32.const 1)))
      (func (export "loop") (type $step)
        (loop (br_if 0 (local.tee 0 (i32.sub (local.get 0) (i32.const 1))))) (local.get 0))
      (func (export "calling loop") (type $step)
        (loop (block (call $nothing)) (br_if 0 (local.tee 0 (call $less (local.get 0))))) (local.get 0))
      (func $self (export "self") (type $step)
        (if (result i32) (local.get 0) (then (call $self (call $less (local.get 0)))) (else (i32.const 0))))
      (func $ping (export "mutual") (type $step)
        (if (result i32) (local.get 0) (then (call $pong (local.get 0))) (else (i32.const 0))))
      (func $pong (type $step) (return_call $ping (i32.sub (local.get 0) (i32.const 1))))
      (func $table (export "table") (type $step)
        (if (result i32) (local.get 0)
          (then (call_indirect (type $step) (i32.sub (local.get 0) (i32.const 1)) (i32.const 0)))
          (else (i32.const 0))))
      (func $tail_table (export "tail call by table") (type $step)
        (if (local.get 0)
          (then (return_call_indirect (type $step) (i32.sub (local.get 0) (i32.const 1)) (i32.const 1))))
        (i32.const 0)))"#;

    #[test]
    fn every_way_to_run_for_ever_hears_the_alarm() {
        let engine = Engine::new(MemoryMode::Portable).unwrap();
        let module = engine.compile(&wat::parse_str(MODULE).unwrap()).unwrap();
        for name in ["loop", "calling loop", "self", "mutual", "table", "tail call by table"] {
            let mut store = Store::new(&engine.wasmtime, 0);
            let nothing = Func::wrap(&mut store, || ());
            let answer = Func::wrap(&mut store, |mut asked: wasmtime::Caller<'_, u32>| {
                *asked.data_mut() += 1
            });
            let instance =
                Instance::new(&mut store, &module, &[nothing.into(), answer.into()]).unwrap();
            let alarm = instance.get_memory(&mut store, MEMORY_EXPORT).unwrap();
            let count_down = instance.get_typed_func::<u32, u32>(&mut store, name).unwrap();
            assert_eq!((count_down.call(&mut store, 9).unwrap(), *store.data()), (0, 0), "{name}");

            for word in [Word::Ask, Word::Trap] {
                alarm.write(&mut store, word.offset(), &[1]).unwrap();
            }
            match count_down.call(&mut store, 9) {
                Ok(_) => assert_eq!((name, *store.data()), ("calling loop", 9)),
                Err(error) => assert_eq!(error.downcast_ref(), Some(&Trap::UnreachableCodeReached)),
            }
        }
    }

    #[test]
    fn only_our_own_branch_hints_reach_the_compiler() {
        let hint_sections = |wasm: &[u8]| {
            let is_hints = |payload: &wasmparser::Payload<'_>| {
                matches!(payload, wasmparser::Payload::CustomSection(section)
                    if section.name() == "metadata.code.branch_hint")
            };
            Parser::new(0).parse_all(wasm).map(|payload| payload.unwrap()).filter(is_hints).count()
        };
        let module = |hint: &str| {
            let text = format!(
                r#"(module (import "host" "nothing" (func)) (memory 1)
                  (func (param i32) loop local.get 0 {hint} br_if 0 end))"#
            );
            wat::parse_str(text).unwrap()
        };
        let (plain, hinted) = (module(""), module(r#"(@metadata.code.branch_hint "\01")"#));
        assert_eq!((hint_sections(&plain), hint_sections(&hinted)), (0, 1));
        assert_eq!(add(&hinted).unwrap(), add(&plain).unwrap());
        assert_eq!(hint_sections(&add(&hinted).unwrap()), 1);
    }

    #[test]
    fn nops_before_a_branch_become_its_hint() {
        let text = r#"(module (import "host" "nothing" (func)) (memory 1) (func (param i32)
          local.get 0 nop br_if 0  nop local.get 0 br_if 0  local.get 0 nop nop if end))"#;
        let wasm = add(&wat::parse_str(text).unwrap()).unwrap();
        let mut hints = Vec::new();
        for payload in Parser::new(0).parse_all(&wasm) {
            if let wasmparser::Payload::CustomSection(section) = payload.unwrap()
                && let wasmparser::KnownCustom::BranchHints(functions) = section.as_known()
            {
                let all = functions.into_iter().flat_map(|function| function.unwrap().hints);
                hints.extend(
                    all.map(|hint| hint.unwrap()).map(|hint| (hint.func_offset, hint.taken)),
                );
            }
        }
        assert_eq!(hints, [(4, false), (15, true)]);
    }

    #[test]
    fn a_module_cannot_name_the_alarm() {
        let silencer = r#"(module (import "host" "nothing" (func)) (memory 1)
          (func (i32.store 1 (i32.const 0) (i32.const 0))))"#;
        let refusal =
            Engine::new(MemoryMode::Portable).unwrap().compile(&wat::parse_str(silencer).unwrap());
        assert!(format!("{:?}", refusal.unwrap_err()).contains("unknown memory"));
    }
}
