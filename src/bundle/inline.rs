//! Inlines chosen functions into their callers.
//!
//! A call costs some thirty instructions in wasmtime, and one through a pointer half as many again.
//! Cranelift can inline by itself, but needs 18 GB to do that for CPython. So a *plan* names the
//! few calls that matter. Each of its rules has the form `CALLERS: CALLEES`:
//!
//! | Word | Meaning |
//! |---|---|
//! | `NAME` | The first function of that name |
//! | `FIRST..LAST`, as a caller | Those two, and all between them |
//! | `*NAME`, as a callee | Calls through a pointer first test for this function, and call it directly |
//!
//! A rule goes on over indented lines, and `#` starts a comment. Rules apply in order, so a callee
//! brings along what earlier rules put into it. No plan can change what the module computes.

use std::collections::BTreeMap;

use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{BlockType, Encode, Function, Ieee32, Ieee64, InstructionSink, ValType};
use wasmparser::{BinaryReader, FuncType, FunctionBody, Operator};
use wasmtime::error::Context;
use wasmtime::{Result, bail, format_err};

use super::rewrite::Rewrite;

pub(crate) fn apply(module: &mut Rewrite<'_>, plan: &str) -> Result<()> {
    for rule in rules(plan) {
        apply_rule(module, &rule).with_context(|| format!("cannot apply the rule `{rule}`"))?;
    }
    Ok(())
}

fn rules(plan: &str) -> Vec<String> {
    let mut rules: Vec<String> = Vec::new();
    let lines = plan.lines().filter_map(|line| line.split('#').next());
    for line in lines.filter(|line| !line.trim().is_empty()) {
        match rules.last_mut() {
            Some(rule) if line.starts_with(' ') => rule.push_str(line),
            _ => rules.push(line.into()),
        }
    }
    rules
}

/// What a rule does to each of its callers.
#[derive(Default)]
struct Callees {
    inlined: Vec<u32>,
    expected: Vec<u32>,
}

fn apply_rule(module: &mut Rewrite<'_>, rule: &str) -> Result<()> {
    let (callers, names) = rule.split_once(':').ok_or_else(|| format_err!("it has no colon"))?;
    let mut callees = Callees::default();
    for name in names.split_whitespace() {
        match name.strip_prefix('*') {
            Some(name) => callees.expected.push(module.first_function(name)?),
            None => callees.inlined.push(module.first_function(name)?),
        }
    }
    for word in callers.split_whitespace() {
        let (first, last) = word.split_once("..").unwrap_or((word, word));
        for caller in module.first_function(first)?..=module.first_function(last)? {
            if let Some(body) = Caller::rewrite(module, caller, &callees)? {
                module.replace_body(caller, body);
            }
        }
    }
    Ok(())
}

/// A function's code, and the types of its parameters and then of its other locals.
fn open<'a>(module: &'a Rewrite<'_>, function: u32) -> Result<(FunctionBody<'a>, Vec<ValType>)> {
    let body = FunctionBody::new(BinaryReader::new(module.current_body(function)?, 0));
    let mut locals = module.signature_of(function)?.params().to_vec();
    for run in body.get_locals_reader()? {
        let (count, ty) = run?;
        locals.extend(std::iter::repeat_n(ty, count as usize));
    }
    Ok((body, RoundtripReencoder.val_types(locals)?))
}

fn block_type(signature: &FuncType) -> Result<BlockType> {
    match *signature.results() {
        [] => Ok(BlockType::Empty),
        [ty] => Ok(BlockType::Result(RoundtripReencoder.val_type(ty)?)),
        _ => bail!("a callee has several results"),
    }
}

/// A function that is being written anew.
struct Caller<'a> {
    module: &'a Rewrite<'a>,
    callees: &'a Callees,
    locals: Vec<ValType>,
    /// The first of each run of added locals. Calls that need the same types share a run.
    runs: BTreeMap<Vec<ValType>, u32>,
    code: Vec<u8>,
}

impl<'a> Caller<'a> {
    /// Gives the function's new body, or nothing if it has none of the calls.
    fn rewrite(
        module: &'a Rewrite<'a>,
        function: u32,
        callees: &'a Callees,
    ) -> Result<Option<Vec<u8>>> {
        let (body, locals) = open(module, function)?;
        let mut caller = Self { module, callees, locals, runs: BTreeMap::new(), code: Vec::new() };
        for operator in body.get_operators_reader()? {
            match operator? {
                Operator::Call { function_index } => caller.call(function_index)?,
                Operator::CallIndirect { type_index, table_index: 0 } => {
                    caller.call_pointer(type_index)?;
                }
                other => caller.copy(other)?,
            }
        }
        let parameters = module.signature_of(function)?.params().len();
        let mut new = Function::new_with_locals_types(caller.locals.drain(parameters..));
        new.raw(caller.code);
        Ok((!caller.runs.is_empty()).then(|| new.into_raw_body()))
    }

    fn write(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.code)
    }

    fn copy(&mut self, operator: Operator<'_>) -> Result<()> {
        RoundtripReencoder.instruction(operator)?.encode(&mut self.code);
        Ok(())
    }

    /// Gives the first of a run of locals of these `types`. The first `taken` of them are set from
    /// the stack, and the rest to zero.
    fn take_arguments(&mut self, types: &[ValType], taken: usize) -> Result<u32> {
        let next = self.locals.len().try_into()?;
        let first = *self.runs.entry(types.to_vec()).or_insert_with(|| {
            self.locals.extend(types);
            next
        });
        for (number, ty) in types.iter().enumerate().rev() {
            let mut code = self.write();
            match ty {
                _ if number < taken => &mut code,
                ValType::I32 => code.i32_const(0),
                ValType::I64 => code.i64_const(0),
                ValType::F32 => code.f32_const(Ieee32::new(0)),
                ValType::F64 => code.f64_const(Ieee64::new(0)),
                _ => bail!("a callee has a local of type {ty:?}"),
            }
            .local_set(first + u32::try_from(number)?);
        }
        Ok(first)
    }

    fn call(&mut self, callee: u32) -> Result<()> {
        if !self.callees.inlined.contains(&callee) {
            self.write().call(callee);
            return Ok(());
        }
        let (signature, (body, locals)) =
            (self.module.signature_of(callee)?, open(self.module, callee)?);
        let first = self.take_arguments(&locals, signature.params().len())?;
        self.write().block(block_type(signature)?);
        let mut depth = 0;
        for operator in body.get_operators_reader()? {
            match operator? {
                Operator::LocalGet { local_index } => {
                    _ = self.write().local_get(first + local_index)
                }
                Operator::LocalSet { local_index } => {
                    _ = self.write().local_set(first + local_index)
                }
                Operator::LocalTee { local_index } => {
                    _ = self.write().local_tee(first + local_index)
                }
                Operator::Return => _ = self.write().br(depth),
                // The call stays, where it cannot be reached and is not compiled. A loop around it
                // thus still "makes calls", and keeps the check that can interrupt it.
                Operator::End if depth == 0 => _ = self.write().br(0).call(callee).end(),
                Operator::ReturnCall { .. }
                | Operator::ReturnCallIndirect { .. }
                | Operator::ReturnCallRef { .. } => bail!("a callee makes a tail call"),
                other => {
                    match other {
                        Operator::Block { .. }
                        | Operator::Loop { .. }
                        | Operator::If { .. }
                        | Operator::TryTable { .. } => depth += 1,
                        Operator::End => depth -= 1,
                        _ => {}
                    }
                    self.copy(other)?;
                }
            }
        }
        Ok(())
    }

    fn call_pointer(&mut self, ty: u32) -> Result<()> {
        let (module, signature) = (self.module, self.module.signature(ty)?);
        let fits = |callee: &&u32| module.signature_of(**callee).is_ok_and(|its| its == signature);
        let expected: Vec<u32> = self.callees.expected.iter().filter(fits).copied().collect();
        if expected.is_empty() {
            self.write().call_indirect(0, ty);
            return Ok(());
        }
        let mut types = RoundtripReencoder.val_types(signature.params().to_vec())?;
        let count = u32::try_from(types.len())?;
        types.push(ValType::I32);
        let first = self.take_arguments(&types, types.len())?;
        let (arguments, pointer) = (first..first + count, first + count);
        for &callee in &expected {
            let mut code = self.write();
            code.local_get(pointer).i32_const(module.pointer(callee)?).i32_eq();
            code.if_(block_type(signature)?);
            arguments.clone().for_each(|argument| _ = code.local_get(argument));
            self.call(callee)?;
            self.write().else_();
        }
        let mut code = self.write();
        arguments.for_each(|argument| _ = code.local_get(argument));
        code.local_get(pointer).call_indirect(0, ty);
        expected.iter().for_each(|_| _ = code.end());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use wasmtime::{Instance, Module, Store};

    use super::*;
    use crate::sandbox::plain_engine;

    const MODULE: &str = r#"(module
      (memory 1)
      (table 4 4 funcref) (elem (i32.const 1) $count $negate $clamp)
      (func $count (param i32) (result i32) (local $sum i32) (local $half f64)
        (loop
          (local.set $sum (i32.add (local.get $sum) (i32.const 3)))
          (local.set $half (f64.add (local.get $half) (f64.const 0.5)))
          (br_if 0 (i32.gt_s (local.tee 0 (i32.sub (local.get 0) (i32.const 1))) (i32.const 0))))
        (i32.add (local.get $sum) (i32.trunc_f64_s (local.get $half))))
      (func $negate (param i32) (result i32) (i32.sub (i32.const 0) (local.get 0)))
      (func $clamp (param i32) (result i32)
        (block (if (i32.gt_s (local.get 0) (i32.const 9)) (then (return (i32.const 9)))))
        (drop (br_if 0 (i32.const 2) (i32.lt_s (local.get 0) (i32.const 2))))
        (local.get 0))
      (func $less (param i32 i32) (result i32) (i32.sub (call $clamp (local.get 0)) (local.get 1)))
      (func $factorial (param i32) (result i32)
        (if (result i32) (local.get 0)
          (then (i32.mul (local.get 0) (call $factorial (i32.sub (local.get 0) (i32.const 1)))))
          (else (i32.const 1))))
      (func $main (export "main") (param $n i32) (result i32) (local $total i32)
        (loop
          (local.set $total (i32.add (i32.mul (local.get $total) (i32.const 31))
            (call $less (call $count (local.get $n)) (call $less (call $factorial (local.get $n))
              (call_indirect (param i32) (result i32) (local.get $n)
                (i32.add (i32.const 1) (i32.rem_u (local.get $n) (i32.const 3))))))))
          (br_if 0 (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
        (local.get $total))
      (func $spin (export "spin") (param i32) (result i32)
        (loop (br_if 0 (local.tee 0 (i32.add (local.get 0) (call $negate (i32.const 1))))))
        (local.get 0)))"#;

    const PLAN: &str = "# A comment.\nless factorial: clamp factorial\n\n\
        main..spin: less count # Another.\n    factorial negate *count *clamp\n";

    fn inlined(plan: &str) -> Result<Vec<u8>> {
        let wasm = wat::parse_str(MODULE)?;
        let mut module = Rewrite::parse(&wasm)?;
        apply(&mut module, plan)?;
        Ok(module.finish()?.wasm)
    }

    #[test]
    fn a_plan_changes_the_code_and_none_of_its_results() {
        let results = |wasm: Vec<u8>| {
            let mut store = Store::new(&plain_engine(), ());
            let module = Module::new(store.engine(), wasm).unwrap();
            let instance = Instance::new(&mut store, &module, &[]).unwrap();
            let main = instance.get_typed_func::<i32, i32>(&mut store, "main").unwrap();
            (1..15).map(|n| main.call(&mut store, n).unwrap()).collect::<Vec<_>>()
        };
        let (before, after) = (inlined("").unwrap(), inlined(PLAN).unwrap());
        assert!(after.len() > before.len() + 300);
        assert_eq!(results(after), results(before));
    }

    #[test]
    fn a_loop_whose_only_call_is_inlined_still_counts_as_making_calls() {
        let wasm = inlined(PLAN).unwrap();
        let module = Rewrite::parse(&wasm).unwrap();
        let spin = module.body(6).unwrap().get_operators_reader().unwrap();
        let code: Vec<_> = spin.into_iter().map(Result::unwrap).collect();
        assert!(code.contains(&Operator::I32Sub));
        assert!(code.contains(&Operator::Call { function_index: 1 }));
    }

    #[test]
    fn a_plan_may_have_the_line_ends_of_windows() {
        assert_eq!(inlined(&PLAN.replace('\n', "\r\n")).unwrap(), inlined(PLAN).unwrap());
    }

    #[test]
    fn an_unknown_name_is_refused_with_its_rule() {
        let refusal = format!("{:#}", inlined("main: missing").unwrap_err());
        assert_eq!(refusal, "cannot apply the rule `main: missing`: no function is named missing");
    }
}
