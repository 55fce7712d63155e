//! Links a small module of ours, written as WebAssembly text, into an interpreter's module.
//!
//! | The text has | Meaning |
//! |---|---|
//! | `(import "guest" "NAME" (func ...))` | The interpreter's function of that name, or what has replaced it |
//! | `(import "first" "NAME" (func ...))` | The first of several that have that name |
//! | `(import "original" "NAME" (func ...))` | That function as it was before this link |
//! | `(import "guest" "memory" ...)`, `"table"`, `"stack_pointer"` | The interpreter's own |
//! | `(import "link" "data" (global i32))` | The address of 64 KiB of zeros that belong to this text |
//! | `(import "link" "table_base" (global i32))` | The pointer to the first function in its `elem` |
//! | `(import "pointer" "NAME" (global i32))` | The interpreter's pointer to its function of that name |
//! | Any other imported function | One that the host defines |
//! | `(export "NAME")` | Replaces the interpreter's function, for all its callers |
//! | `(export "host:NAME")` | A function that the host can call as `NAME` |
//! | `(export "new:NAME")` | A function that later steps, such as [inlining](super::inline), know as `NAME` |
//! | `(global $NAME i32 (i32.const N))` | A constant |
//!
//! A `data` segment is placed at `link.data`, and the one `elem` segment at `link.table_base`. A name
//! or a type that does not fit the interpreter fails setup.

use wasm_encoder::Instruction;
use wasm_encoder::reencode::{self, Reencode, utils};
use wasmparser::{ElementItems, FunctionBody, Import, Operator, Parser, Payload, TypeRef};
use wasmtime::{Result, bail, ensure, format_err};

use super::additions::Source;
use super::rewrite::Rewrite;
use super::{Runtime, sources};
use crate::sandbox::BLOCK;

/// What one of the text's globals becomes.
#[derive(Clone, Copy)]
enum Global {
    StackPointer,
    Constant(i32),
}

/// The interpreter's index for each of the text's.
#[derive(Default)]
struct Indices {
    types: Vec<u32>,
    functions: Vec<u32>,
    globals: Vec<Global>,
}

/// The parts of the text that cannot be placed until all of it has been read.
#[derive(Default)]
struct Parts<'a> {
    function_types: Vec<u32>,
    exports: Vec<(&'a str, u32)>,
    table: Vec<u32>,
    bodies: Vec<FunctionBody<'a>>,
    data_address: Option<usize>,
}

/// The file `name` in a runtime's folder `linked/`.
pub(crate) fn linked_file(runtime: &dyn Runtime, name: &str) -> Result<&'static [u8]> {
    let file = sources::files(runtime, "linked/").find(|(path, _)| *path == name);
    Ok(file.ok_or_else(|| format_err!("there is no {name} to link"))?.1)
}

pub(crate) fn link(module: &mut Rewrite<'_>, text: &[u8]) -> Result<()> {
    let wasm = wat::parse_bytes(text)?;
    // This takes a moment. A mistake that the compiler found would take minutes.
    wasmparser::validate(&wasm)?;
    let (mut indices, mut parts) = (Indices::default(), Parts::default());
    for payload in Parser::new(0).parse_all(&wasm) {
        read(module, payload?, &mut indices, &mut parts)?;
    }
    let imported = indices.functions.len();
    for (own, ty) in (u32::try_from(imported)?..).zip(&parts.function_types) {
        let names = parts.exports.iter().filter(|(_, index)| *index == own).map(|(name, _)| *name);
        indices.functions.push(place(module, indices.types[*ty as usize], names)?);
    }
    for (own, body) in (imported..).zip(&parts.bodies) {
        let mut function = indices.new_function_with_parsed_locals(body)?;
        for operator in body.get_operators_reader()? {
            function.instruction(&indices.instruction(operator?)?);
        }
        module.replace_body(indices.functions[own], function.into_raw_body());
    }
    module.add_to_table(parts.table.iter().map(|own| indices.functions[*own as usize]));
    Ok(())
}

fn read<'a>(
    module: &mut Rewrite<'_>,
    payload: Payload<'a>,
    indices: &mut Indices,
    parts: &mut Parts<'a>,
) -> Result<()> {
    match payload {
        Payload::TypeSection(types) => {
            for ty in types.into_iter_err_on_gc_types() {
                indices.types.push(module.type_index(ty?)?);
            }
        }
        Payload::ImportSection(imports) => {
            for import in imports.into_imports() {
                resolve(module, import?, indices, parts)?;
            }
        }
        Payload::FunctionSection(types) => {
            parts.function_types = types.into_iter().collect::<Result<_, _>>()?;
        }
        Payload::GlobalSection(globals) => {
            for global in globals {
                let global = global?;
                match global.init_expr.get_operators_reader().read()? {
                    Operator::I32Const { value } if !global.ty.mutable => {
                        indices.globals.push(Global::Constant(value));
                    }
                    _ => bail!("a linked global must be a constant i32"),
                }
            }
        }
        Payload::ExportSection(exports) => {
            for export in exports {
                let export = export?;
                parts.exports.push((export.name, export.index));
            }
        }
        Payload::ElementSection(segments) => {
            ensure!(segments.count() == 1, "linked text may have one elem segment");
            for segment in segments {
                let ElementItems::Functions(functions) = segment?.items else {
                    bail!("a linked elem segment must list functions")
                };
                parts.table = functions.into_iter().collect::<Result<_, _>>()?;
            }
        }
        Payload::DataSection(segments) => {
            ensure!(segments.count() == 1, "linked text may have one data segment");
            for segment in segments {
                let address = parts.data_address.ok_or_else(|| format_err!("data needs link.data"));
                module.write_memory(address?, segment?.data)?;
            }
        }
        Payload::CodeSectionEntry(body) => parts.bodies.push(body),
        Payload::MemorySection(_) | Payload::TableSection(_) | Payload::StartSection { .. } => {
            bail!("linked text may have no memory, table or start function of its own")
        }
        _ => {}
    }
    Ok(())
}

fn resolve(
    module: &mut Rewrite<'_>,
    Import { module: from, name, ty }: Import<'_>,
    indices: &mut Indices,
    parts: &mut Parts<'_>,
) -> Result<()> {
    match (from, name, ty) {
        (_, _, TypeRef::Func(ty)) => {
            let ty = indices.types[ty as usize];
            indices.functions.push(match from {
                "guest" => typed_function(module, name, ty)?,
                "first" => with_type(module, module.first_function(name)?, name, ty)?,
                "original" => {
                    let body = module.current_body(typed_function(module, name, ty)?)?.to_vec();
                    module.add_function(ty, Source::Body(body))?
                }
                _ => module.add_function(ty, Source::Import(from.into(), name.into()))?,
            });
        }
        ("guest", "memory", TypeRef::Memory(_)) | ("guest", "table", TypeRef::Table(_)) => {}
        ("guest", "stack_pointer", TypeRef::Global(_)) => {
            indices.globals.push(Global::StackPointer);
        }
        ("link", "data", TypeRef::Global(_)) => {
            let address = *parts.data_address.insert(module.reserve_memory(BLOCK.try_into()?));
            indices.globals.push(Global::Constant(address.try_into()?));
        }
        ("link", "table_base", TypeRef::Global(_)) => {
            indices.globals.push(Global::Constant(module.table_length()?.try_into()?));
        }
        ("pointer", _, TypeRef::Global(_)) => {
            indices.globals.push(Global::Constant(module.pointer(module.function(name)?)?));
        }
        _ => bail!("linked text cannot import {from}.{name}"),
    }
    Ok(())
}

/// Gives the index for one of the text's functions, which is exported under `names`.
fn place<'a>(
    module: &mut Rewrite<'_>,
    ty: u32,
    names: impl Iterator<Item = &'a str>,
) -> Result<u32> {
    let (mut for_host, mut new, mut replaced) = (Vec::new(), Vec::new(), Vec::new());
    for name in names {
        // The name of a function from C++ has colons of its own.
        match name.split_once(':') {
            Some(("host", name)) => for_host.push(name),
            Some(("new", name)) => new.push(name),
            _ => replaced.push(name),
        }
    }
    let index = match replaced[..] {
        [] => module.add_function(ty, Source::Body(Vec::new()))?,
        [name] => typed_function(module, name, ty)?,
        _ => bail!("one function cannot replace all of {replaced:?}"),
    };
    for name in for_host {
        module.export_as(name, index);
    }
    for name in new {
        module.name_added(index, name);
    }
    Ok(index)
}

fn typed_function(module: &Rewrite<'_>, name: &str, ty: u32) -> Result<u32> {
    with_type(module, module.function(name)?, name, ty)
}

fn with_type(module: &Rewrite<'_>, index: u32, name: &str, ty: u32) -> Result<u32> {
    let (actual, declared) = (module.signature_of(index)?, module.signature(ty)?);
    ensure!(actual == declared, "{name} is {actual}, and not {declared}");
    Ok(index)
}

type Reencoded<T> = std::result::Result<T, reencode::Error>;

impl Reencode for Indices {
    type Error = std::convert::Infallible;

    fn type_index(&mut self, ty: u32) -> Reencoded<u32> {
        Ok(self.types[ty as usize])
    }

    fn function_index(&mut self, function: u32) -> Reencoded<u32> {
        Ok(self.functions[function as usize])
    }

    /// Only the stack pointer stays a global, and it is the first of a module from C.
    fn global_index(&mut self, _: u32) -> Reencoded<u32> {
        Ok(0)
    }

    fn instruction<'a>(&mut self, operator: Operator<'a>) -> Reencoded<Instruction<'a>> {
        if let Operator::GlobalGet { global_index } = operator
            && let Global::Constant(value) = self.globals[global_index as usize]
        {
            return Ok(Instruction::I32Const(value));
        }
        utils::instruction(self, operator)
    }
}

#[cfg(test)]
mod tests {
    use wasmtime::{Linker, Module, Store};

    use super::*;
    use crate::sandbox::plain_engine;

    const INTERPRETER: &str = r#"(module
      (import "host" "one" (func $one (result i32)))
      (memory (export "memory") 1)
      (global (mut i32) (i32.const 1000))
      (table 2 2 funcref) (elem (i32.const 1) $double)
      (func $double (param i32) (result i32) (i32.add (local.get 0) (local.get 0)))
      (func (export "direct") (param i32) (result i32) (i32.add (call $one) (call $double (local.get 0))))
      (func (export "by pointer") (param i32) (result i32)
        (call_indirect (param i32) (result i32) (i32.const 4) (local.get 0))))"#;

    const TEXT: &str = r#"(module
      (import "guest" "memory" (memory 0))
      (import "guest" "table" (table 0 funcref))
      (import "guest" "stack_pointer" (global $stack (mut i32)))
      (import "link" "data" (global $data i32))
      (import "link" "table_base" (global $base i32))
      (import "original" "double" (func $double (param i32) (result i32)))
      (import "host" "hundred" (func $hundred (result i32)))
      (global $SECOND i32 (i32.const 1))
      (data (global.get $data) "\05\07")
      (elem (global.get $base) $from_data)
      (func (export "double") (param i32) (result i32) (i32.add (call $hundred) (call $double (local.get 0))))
      (func $from_data (param i32) (result i32)
        (i32.add (global.get $stack) (i32.load8_u (i32.add (global.get $data) (global.get $SECOND)))))
      (func (export "host:pointer") (param i32) (result i32) (global.get $base)))"#;

    #[test]
    fn linked_text_replaces_adds_and_imports() {
        let wasm = wat::parse_str(INTERPRETER).unwrap();
        let mut module = Rewrite::parse(&wasm).unwrap();
        link(&mut module, TEXT.as_bytes()).unwrap();
        let linked = module.finish().unwrap();

        let engine = plain_engine();
        let (mut store, mut linker) = (Store::new(&engine, ()), Linker::new(&engine));
        linker.func_wrap("host", "one", || 1).unwrap();
        linker.func_wrap("host", "hundred", || 100).unwrap();
        let module = Module::new(&engine, &linked.wasm).unwrap();
        let instance = linker.instantiate(&mut store, &module).unwrap();
        let memory = instance.get_memory(&mut store, "memory").unwrap();
        memory.grow(&mut store, 1).unwrap();
        memory.write(&mut store, 0, &linked.memory).unwrap();
        let mut call = |name, argument| {
            let function = instance.get_typed_func::<i32, i32>(&mut store, name).unwrap();
            function.call(&mut store, argument).unwrap()
        };
        assert_eq!(call("direct", 3), 107);
        assert_eq!(call("by pointer", 1), 108);
        let pointer = call("pointer", 0);
        assert_eq!(call("by pointer", pointer), 1007);
    }

    #[test]
    fn linked_text_gets_pointers_and_gives_names() {
        let wasm = wat::parse_str(INTERPRETER).unwrap();
        let mut module = Rewrite::parse(&wasm).unwrap();
        let text = br#"(module (import "pointer" "double" (global i32))
          (func (export "new:pointer") (result i32) (global.get 0)))"#;
        link(&mut module, text).unwrap();
        let body = module.current_body(module.function("pointer").unwrap()).unwrap();
        assert_eq!(body[1..], crate::bundle::editor::code!(.i32_const(1).end()));
    }

    #[test]
    fn a_function_with_colons_in_its_name_is_replaced() {
        let wasm = wat::parse_str(INTERPRETER.replace("$double", r#"$"sort<npy::tag>""#)).unwrap();
        let mut module = Rewrite::parse(&wasm).unwrap();
        let text = br#"(module
          (func (export "sort<npy::tag>") (param i32) (result i32) (i32.const 7)))"#;
        link(&mut module, text).unwrap();
        let body = module.current_body(module.function("sort<npy::tag>").unwrap()).unwrap();
        assert_eq!(body[1..], crate::bundle::editor::code!(.i32_const(7).end()));
    }

    #[test]
    fn a_function_of_another_type_is_refused_by_name() {
        let wasm = wat::parse_str(INTERPRETER).unwrap();
        let text = br#"(module (func (export "double") (param i64)))"#;
        let refusal = link(&mut Rewrite::parse(&wasm).unwrap(), text).unwrap_err();
        assert!(refusal.to_string().starts_with("double is (func (param i32) (result i32))"));
    }
}
