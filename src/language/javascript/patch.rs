//! Changes to the engine's compiled code, which its API gives no way to make.
//!
//! QuickJS looks for garbage cycles only when its heap has grown by half, and never when memory is
//! refused. So calls to its allocators go through wrappers, which ask the host to
//! [make room](super::memory) and then try again.
//!
//! `JSON.stringify` searches all of a value's ancestors for a cycle, and takes so little stack that
//! it would search for many seconds before it overflowed. So each level takes more stack.
//!
//! Some calls go through [hooks](super::hooks).
//!
//! The module names only its exports. The numbers below were read from a disassembly of the pinned
//! build, beside QuickJS's source, and any other build is refused.

use wasm_encoder::reencode::{self, Reencode, utils};
use wasm_encoder::{
    BlockType, CodeSection, EntityType, ExportKind, ExportSection, Function, FunctionSection,
    ImportSection, MemArg, Module, ValType,
};
use wasmparser::{FunctionBody, Operator, Parser};
use wasmtime::ensure;

use super::hooks::HOOKS;
use super::memory::{MAKE_ROOM, Site, USED_BYTES};

const PINNED_CRC32: u32 = 0xC262_CD0F;
const IMPORTED_FUNCTIONS: u32 = 12;
pub(super) const STACK_POINTER: u32 = 0;

// Types.
const THREE_WORDS_TO_ONE: u32 = 0;
const NOTHING_TO_WORD: u32 = 21;

// Functions, under their names in C.
const JS_CALLOC_RT: u32 = 17;
const JS_MALLOC_RT: u32 = 21;
const JS_REALLOC_RT: u32 = 26;
const JS_MALLOC: u32 = 64;
pub(super) const ADD_PROPERTY: u32 = 159;
const EXPAND_FAST_ARRAY: u32 = 215;
const JS_REALLOC: u32 = 222;
const JS_MALLOCZ: u32 = 231;
const JS_DBUF_REALLOC: u32 = 308;
const JS_ALLOC_STRING_RT: u32 = 325;
const STRING_BUFFER_REALLOC: u32 = 357;
const STRING_BUFFER_WIDEN: u32 = 358;
const JS_NEW_ATOM: u32 = 384;
const JS_REALLOC_ARRAY: u32 = 426;
const JS_ARRAY_BUFFER_REALLOC: u32 = 492;
const MAP_ADD_RECORD: u32 = 506;
const WASM_MALLOC: u32 = 615;
const JS_JSON_TO_STR: u32 = 934;
const VALUE_BUFFER_APPEND: u32 = 945;
const LRE_REALLOC: u32 = 949;
const JS_ARRAY_SORT: u32 = 1280;
const QJS_CALL: u32 = 1532;
const NEW_HANDLE: u32 = 1533;
const CALL_HOST_FUNCTION: u32 = 1616;
const QJS_GET_RUNTIME_PTR: u32 = 1572;
pub(super) const QJS_GET_CONTEXT_PTR: u32 = 1555;
const DLMALLOC: u32 = 1666;

// Fields of `JSRuntime` and `JSContext`.
const MALLOC_SIZE: MemArg = MemArg { offset: 24, align: 2, memory_index: 0 };
const GC_PHASE: MemArg = MemArg { offset: 620, align: 0, memory_index: 0 };
const INTERRUPT_COUNTER: MemArg = MemArg { offset: 292, align: 2, memory_index: 0 };

/// This allows about 5,400 levels, where Node allows about 4,400.
const JSON_LEVEL_BYTES: i32 = 512;

/// A wrapper for a function that takes words, and gives zero when it has no memory.
struct Wrapper {
    function: u32,
    parameters: u32,
    /// The parameters whose product is the size asked for. Without any, it is taken to be large.
    size: &'static [u32],
    /// Whose calls go through it. Without any, all that no earlier wrapper has taken.
    callers: &'static [u32],
    site: Site,
}

/// The collector must not meet a half-made object, nor free a shape that its caller has only
/// borrowed. A caller is listed here only if its source shows neither. `add_property` does both as it
/// allocates, so it is allowed to fail and is repeated whole.
const WRAPPERS: &[Wrapper] = &[
    Wrapper {
        function: JS_MALLOC_RT,
        parameters: 2,
        size: &[1],
        callers: &[JS_ALLOC_STRING_RT],
        site: Site::Safe,
    },
    Wrapper {
        function: JS_MALLOC_RT,
        parameters: 2,
        size: &[1],
        callers: &[],
        site: Site::SafeIfLarge,
    },
    Wrapper {
        function: JS_CALLOC_RT,
        parameters: 3,
        size: &[1, 2],
        callers: &[],
        site: Site::SafeIfLarge,
    },
    Wrapper {
        function: JS_REALLOC_RT,
        parameters: 3,
        size: &[2],
        callers: &[JS_NEW_ATOM, JS_ARRAY_BUFFER_REALLOC, LRE_REALLOC],
        site: Site::SafeIfLarge,
    },
    Wrapper {
        function: JS_REALLOC_RT,
        parameters: 3,
        size: &[2],
        callers: &[],
        site: Site::Unsafe,
    },
    Wrapper {
        function: JS_REALLOC,
        parameters: 3,
        size: &[2],
        callers: &[
            EXPAND_FAST_ARRAY,
            JS_DBUF_REALLOC,
            STRING_BUFFER_REALLOC,
            STRING_BUFFER_WIDEN,
            JS_REALLOC_ARRAY,
            MAP_ADD_RECORD,
            VALUE_BUFFER_APPEND,
            JS_ARRAY_SORT,
        ],
        site: Site::SafeAfterThrow,
    },
    Wrapper {
        function: ADD_PROPERTY,
        parameters: 4,
        size: &[],
        callers: &[],
        site: Site::SafeAfterThrow,
    },
    Wrapper {
        function: DLMALLOC,
        parameters: 1,
        size: &[0],
        callers: &[WASM_MALLOC, QJS_CALL, NEW_HANDLE, CALL_HOST_FUNCTION],
        site: Site::Safe,
    },
];

type Result<T = ()> = std::result::Result<T, reencode::Error>;

pub(super) fn apply(wasm: &[u8]) -> wasmtime::Result<Vec<u8>> {
    ensure!(
        crc32fast::hash(wasm) == PINNED_CRC32,
        "this is not the QuickJS build whose functions patch.rs numbers"
    );
    let mut module = Module::new();
    Patcher::default().parse_core_module(&mut module, Parser::new(0), wasm)?;
    Ok(module.finish())
}

/// A function's index once [`MAKE_ROOM`] has been added to the imports.
pub(super) fn moved(function: u32) -> u32 {
    function + u32::from(function >= IMPORTED_FUNCTIONS)
}

#[derive(Default)]
struct Patcher {
    /// The index of the function behind [`USED_BYTES`]. The wrappers follow it, and then the hooks.
    first_added: u32,
}

impl Patcher {
    /// The hook that takes a call, if one does. `is_computed` is about the call's last argument.
    fn hook(&self, caller: u32, callee: u32, is_computed: bool) -> Option<u32> {
        let indices = (self.first_added + 1..).skip(WRAPPERS.len());
        let (index, _) =
            indices.zip(HOOKS).find(|(_, hook)| hook.takes(caller, callee, is_computed))?;
        Some(index)
    }

    /// The function that `caller` now calls in place of `callee`.
    fn redirect(&self, caller: u32, callee: u32) -> u32 {
        match (caller, callee) {
            // The wrapper around this caller does the asking.
            (JS_REALLOC_RT, _) => moved(callee),
            // The table grows before the new record has its value, which must be safe to look at.
            (MAP_ADD_RECORD, JS_MALLOC) => moved(JS_MALLOCZ),
            _ => (self.first_added + 1..)
                .zip(WRAPPERS)
                .find(|(_, Wrapper { function, callers, .. })| {
                    *function == callee && (callers.is_empty() || callers.contains(&caller))
                })
                .map_or(moved(callee), |(index, _)| index),
        }
    }
}

impl Wrapper {
    fn code(&self) -> Function {
        let [result, size, attempts] = [0, 1, 2].map(|local| self.parameters + local);
        let mut function = Function::new([(3, ValType::I32)]);
        let mut code = function.instructions();
        code.loop_(BlockType::Empty);
        for parameter in 0..self.parameters {
            code.local_get(parameter);
        }
        code.call(moved(self.function)).local_tee(result);
        code.if_(BlockType::Empty).local_get(result).return_().end();

        code.i32_const(if self.size.is_empty() { i32::MAX } else { 1 });
        for factor in self.size {
            code.local_get(*factor).i32_mul();
        }
        // A size of zero frees a block, and what the collector itself asks for cannot be helped.
        code.local_tee(size).i32_eqz();
        code.call(moved(QJS_GET_RUNTIME_PTR)).i32_load8_u(GC_PHASE).i32_or();
        code.if_(BlockType::Empty).i32_const(0).return_().end();

        // The engine calls `host_interrupt` at its next call or loop, where it is safe to collect.
        code.call(moved(QJS_GET_CONTEXT_PTR)).i32_const(1).i32_store(INTERRUPT_COUNTER);
        code.local_get(size).i32_const(self.site as i32).local_get(attempts);
        code.local_get(attempts).i32_const(1).i32_add().local_set(attempts);
        code.call(IMPORTED_FUNCTIONS).br_if(0).end().i32_const(0).end();
        function
    }
}

impl Reencode for Patcher {
    type Error = std::convert::Infallible;

    fn function_index(&mut self, function: u32) -> Result<u32> {
        Ok(moved(function))
    }

    fn parse_import_section(
        &mut self,
        imports: &mut ImportSection,
        section: wasmparser::ImportSectionReader<'_>,
    ) -> Result {
        utils::parse_import_section(self, imports, section)?;
        imports.import("env", MAKE_ROOM, EntityType::Function(THREE_WORDS_TO_ONE));
        Ok(())
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: wasmparser::FunctionSectionReader<'_>,
    ) -> Result {
        let types = section.clone().into_iter().collect::<wasmparser::Result<Vec<_>>>()?;
        self.first_added = moved(IMPORTED_FUNCTIONS + section.count());
        utils::parse_function_section(self, functions, section)?;
        functions.function(NOTHING_TO_WORD);
        let wrapped = WRAPPERS.iter().map(|wrapper| wrapper.function);
        for function in wrapped.chain(HOOKS.iter().map(|hook| hook.function)) {
            functions.function(types[(function - IMPORTED_FUNCTIONS) as usize]);
        }
        Ok(())
    }

    fn parse_export_section(
        &mut self,
        exports: &mut ExportSection,
        section: wasmparser::ExportSectionReader<'_>,
    ) -> Result {
        utils::parse_export_section(self, exports, section)?;
        exports.export(USED_BYTES, ExportKind::Func, self.first_added);
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: wasmparser::CodeSectionReader<'_>,
    ) -> Result {
        utils::parse_code_section(self, code, section)?;
        let mut used_bytes = Function::new([]);
        used_bytes.instructions().call(moved(QJS_GET_RUNTIME_PTR)).i32_load(MALLOC_SIZE).end();
        code.function(&used_bytes);
        for wrapper in WRAPPERS {
            code.function(&wrapper.code());
        }
        for hook in HOOKS {
            code.function(&(hook.code)(self.redirect(self.first_added, hook.function)));
        }
        Ok(())
    }

    fn parse_function_body(&mut self, code: &mut CodeSection, body: FunctionBody<'_>) -> Result {
        let caller = IMPORTED_FUNCTIONS + code.len();
        let mut function = self.new_function_with_parsed_locals(&body)?;
        let mut is_computed = false;
        for operator in body.get_operators_reader()? {
            let operator = operator?;
            let is_constant = matches!(operator, Operator::I32Const { .. });
            match operator {
                Operator::Call { function_index: JS_JSON_TO_STR } => {
                    move_stack(&mut function, -JSON_LEVEL_BYTES);
                    function.instructions().call(moved(JS_JSON_TO_STR));
                    move_stack(&mut function, JSON_LEVEL_BYTES);
                }
                Operator::Call { function_index } => {
                    let hook = self.hook(caller, function_index, is_computed);
                    function
                        .instructions()
                        .call(hook.unwrap_or_else(|| self.redirect(caller, function_index)));
                }
                other => {
                    function.instruction(&self.instruction(other)?);
                }
            }
            is_computed = !is_constant;
        }
        code.function(&function);
        Ok(())
    }
}

fn move_stack(function: &mut Function, bytes: i32) {
    let mut code = function.instructions();
    code.global_get(STACK_POINTER).i32_const(bytes).i32_add().global_set(STACK_POINTER);
}
