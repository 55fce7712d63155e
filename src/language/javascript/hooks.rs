//! Functions that the [patch](super::patch) adds to the engine, for `async_hooks`, `vm` and the flag `v`.
//!
//! The engine's promise hook is not told when an `await` goes on. So each callback that is given to
//! a promise or to the queue of jobs first goes through the driver's *binder*, which ties it to the
//! current asynchronous context. The runtime's `promise_hook_opaque` points at a word that holds the
//! binder's address while there is such a context, and zero otherwise (`async_context.js`).
//!
//! The global object of a `vm` context is a proxy. The engine expects a plain object there when it
//! declares a variable, and when it tells a missing variable from an undefined one.

use wasm_encoder::{BlockType, Function, InstructionSink, MemArg, ValType};

use super::patch::{ADD_PROPERTY, QJS_GET_CONTEXT_PTR, STACK_POINTER, moved};

// Functions, under their names in C.
const JS_DUP_VALUE: u32 = 16;
const JS_FREE_VALUE: u32 = 40;
const JS_ENQUEUE_JOB: u32 = 61;
const JS_CALL: u32 = 63;
const JS_CALL_INTERNAL: u32 = 93;
const JS_HAS_PROPERTY: u32 = 107;
const JS_GET_PROPERTY_INTERNAL: u32 = 142;
const JS_DEFINE_PROPERTY: u32 = 154;
const FIND_OWN_PROPERTY: u32 = 176;
const JS_SET_PROPERTY: u32 = 241;
const PERFORM_PROMISE_THEN: u32 = 439;
const JS_OBJ_TO_DESC: u32 = 526;
const JS_EXECUTE_PENDING_JOB: u32 = 632;
const JS_PROMISE_RESOLVE_FUNCTION_CALL: u32 = 699;
const JS_PROXY_GET_OWN_PROPERTY: u32 = 911;
const JS_GLOBAL_QUEUE_MICROTASK: u32 = 1255;
const JS_IS_PROXY: u32 = 1443;
const RE_PARSE_ALTERNATIVE: u32 = 1478;
const GET_CLASS_ATOM: u32 = 1491;

const fn field(offset: u64) -> MemArg {
    MemArg { offset, align: 2, memory_index: 0 }
}

const CONTEXT_RUNTIME: MemArg = field(8);
const CONTEXT_GLOBAL: MemArg = field(256);
const CONTEXT_LEXICALS: MemArg = field(264);
const RUNTIME_BINDER_WORD: MemArg = field(676);
const RUNTIME_FIRST_JOB: MemArg = field(696);
const JOB_CONTEXT: MemArg = field(8);
const OBJECT_SHAPE: MemArg = field(12);
const OBJECT_STATE: MemArg = field(24);
/// The list of jobs is a ring, whose head is at this offset in the runtime.
const RUNTIME_JOBS: i32 = 692;

// A value has its tag in its upper half.
const OBJECT_TAG: i64 = -1 << 32;
const EXCEPTION: i64 = 6 << 32;

// Flags of a property's descriptor.
const CONFIGURABLE: i32 = 1;
const IS_ACCESSOR: i32 = 1 << 4;
const HAS_GETTER_OR_SETTER: i32 = 3 << 11;

/// A function that is called in place of one of the engine's, and has its type.
pub(super) struct Hook {
    pub(super) function: u32,
    /// Without one, every call goes through the hook.
    caller: Option<u32>,
    /// Takes only the call whose last argument is not a constant. That leaves out the interpreter's
    /// common calls, and keeps those for global variables.
    only_if_computed: bool,
    /// Given the index of the function that would otherwise have been called.
    pub(super) code: fn(u32) -> Function,
}

impl Hook {
    const fn new(function: u32, caller: Option<u32>, code: fn(u32) -> Function) -> Self {
        Self { function, caller, only_if_computed: false, code }
    }

    const fn for_globals(function: u32, code: fn(u32) -> Function) -> Self {
        Self { function, caller: Some(JS_CALL_INTERNAL), only_if_computed: true, code }
    }

    pub(super) fn takes(&self, caller: u32, callee: u32, is_computed: bool) -> bool {
        callee == self.function
            && self.caller.is_none_or(|only| only == caller)
            && (is_computed || !self.only_if_computed)
    }
}

pub(super) const HOOKS: &[Hook] = &[
    Hook::new(PERFORM_PROMISE_THEN, None, |then| bind_callbacks(then, 2, &[0, 8])),
    Hook::new(JS_ENQUEUE_JOB, Some(JS_PROMISE_RESOLVE_FUNCTION_CALL), |enqueue| {
        bind_callbacks(enqueue, 3, &[16])
    }),
    Hook::new(JS_ENQUEUE_JOB, Some(JS_GLOBAL_QUEUE_MICROTASK), |enqueue| {
        bind_callbacks(enqueue, 3, &[0])
    }),
    Hook::new(JS_EXECUTE_PENDING_JOB, None, begin_job),
    Hook::for_globals(JS_GET_PROPERTY_INTERNAL, get_global),
    Hook::for_globals(ADD_PROPERTY, declare_global),
    Hook::for_globals(JS_DEFINE_PROPERTY, declare_function),
    Hook::new(JS_OBJ_TO_DESC, Some(JS_PROXY_GET_OWN_PROPERTY), mark_accessor),
    Hook::new(GET_CLASS_ATOM, Some(RE_PARSE_ALTERNATIVE), read_outside_a_class),
];

fn call_with_parameters(code: &mut InstructionSink<'_>, function: u32, count: u32) {
    for parameter in 0..count {
        code.local_get(parameter);
    }
    code.call(function);
}

/// For a function of four parameters that gives -1 when it throws. The parameter `list` points at
/// values, and those at `offsets` are bound for the length of the call. The binder's `this` is the offset.
fn bind_callbacks(original: u32, list: u32, offsets: &[u8]) -> Function {
    let [word, result, bound, first_saved] = [4, 5, 6, 7];
    let mut function = Function::new([(2, ValType::I32), (3, ValType::I64)]);
    let code = &mut function.instructions();
    code.block(BlockType::Empty);
    code.local_get(0).i32_load(CONTEXT_RUNTIME).i32_load(RUNTIME_BINDER_WORD).local_tee(word);
    code.if_(BlockType::Empty).local_get(word).i32_load(field(0)).local_tee(word).br_if(1).end();
    call_with_parameters(code, original, 4);
    code.return_().end();

    code.i32_const(-1).local_set(result);
    for (saved, &offset) in (first_saved..).zip(offsets) {
        code.local_get(0).local_get(word).i64_extend_i32_u().i64_const(OBJECT_TAG).i64_or();
        code.i64_const(offset.into()).i32_const(1);
        code.local_get(list).i32_const(offset.into()).i32_add().call(moved(JS_CALL));
        code.local_tee(bound).i64_const(EXCEPTION).i64_ne().if_(BlockType::Empty);
        code.local_get(list).i64_load(field(offset.into())).local_set(saved);
        code.local_get(list).local_get(bound).i64_store(field(offset.into()));
    }
    call_with_parameters(code, original, 4);
    code.local_set(result);
    for (saved, &offset) in (first_saved..).zip(offsets).collect::<Vec<_>>().into_iter().rev() {
        let place = field(offset.into());
        code.local_get(0).local_get(list).i64_load(place).call(moved(JS_FREE_VALUE));
        code.local_get(list).local_get(saved).i64_store(place).end();
    }
    code.local_get(result).end();
    function
}

/// A job begins in no asynchronous context. It also runs in the main realm: it does not keep the
/// realm that queued it alive, and a `vm` context's may have been collected since.
fn begin_job(original: u32) -> Function {
    let [runtime, address] = [0, 2];
    let mut function = Function::new([(1, ValType::I32)]);
    let code = &mut function.instructions();
    code.local_get(runtime).i32_load(RUNTIME_BINDER_WORD).local_tee(address);
    code.if_(BlockType::Empty).local_get(address).i32_const(0).i32_store(field(0)).end();
    code.local_get(runtime).i32_load(RUNTIME_FIRST_JOB).local_tee(address);
    code.local_get(runtime).i32_const(RUNTIME_JOBS).i32_add().i32_ne().if_(BlockType::Empty);
    code.local_get(address).call(moved(QJS_GET_CONTEXT_PTR)).i32_store(JOB_CONTEXT).end();
    call_with_parameters(code, original, 2);
    code.end();
    function
}

/// A name that the proxy lacks is looked up among the lexical bindings, which lack it too, so that
/// the engine throws its `ReferenceError`.
fn get_global(original: u32) -> Function {
    let [context, object, name, found] = [0, 1, 2, 5];
    let mut function = Function::new([(1, ValType::I32)]);
    let code = &mut function.instructions();
    code.local_get(object).call(moved(JS_IS_PROXY)).if_(BlockType::Empty);
    code.local_get(context).local_get(object).local_get(name).call(moved(JS_HAS_PROPERTY));
    code.local_tee(found).i32_const(0).i32_lt_s();
    code.if_(BlockType::Empty).i64_const(EXCEPTION).return_().end();
    code.local_get(found).i32_eqz().if_(BlockType::Empty);
    code.local_get(context).i64_load(CONTEXT_LEXICALS).local_set(object).end().end();
    call_with_parameters(code, original, 5);
    code.end();
    function
}

/// A variable is declared on the proxy's target, as configurable so that the proxy may show another
/// in its place. If it is there already, the caller gets free room on the stack for its first value.
fn declare_global(original: u32) -> Function {
    let [object, name, flags] = [1, 2, 3];
    let mut function = Function::new([]);
    let code = &mut function.instructions();
    code.local_get(object).i64_extend_i32_u().i64_const(OBJECT_TAG).i64_or();
    code.call(moved(JS_IS_PROXY)).if_(BlockType::Empty);
    code.local_get(object).i32_load(OBJECT_STATE).i32_load(field(0)).local_tee(object);
    code.i32_load(OBJECT_SHAPE).local_get(name).call(moved(FIND_OWN_PROPERTY));
    code.if_(BlockType::Empty).global_get(STACK_POINTER).i32_const(16).i32_sub().return_().end();
    code.local_get(flags).i32_const(CONFIGURABLE).i32_or().local_set(flags).end();
    call_with_parameters(code, original, 4);
    code.end();
    function
}

/// A function is declared by assignment. The engine lets no proxy define a property that is writable
/// and not configurable, which is what a declaration asks for.
fn declare_function(original: u32) -> Function {
    let [context, object, name, value] = [0, 1, 2, 3];
    let mut function = Function::new([]);
    let code = &mut function.instructions();
    code.local_get(context).i64_load(CONTEXT_GLOBAL).local_get(object).i64_eq();
    code.if_(BlockType::Empty).local_get(object).call(moved(JS_IS_PROXY)).if_(BlockType::Empty);
    code.local_get(context).local_get(object).local_get(name);
    code.local_get(context).local_get(value).call(moved(JS_DUP_VALUE));
    code.call(moved(JS_SET_PROPERTY)).return_().end().end();
    call_with_parameters(code, original, 7);
    code.end();
    function
}

/// The engine takes every descriptor that a proxy's trap gives for that of a plain value.
fn mark_accessor(original: u32) -> Function {
    let (descriptor, flags) = (1, field(0));
    let mut function = Function::new([]);
    let code = &mut function.instructions();
    call_with_parameters(code, original, 3);
    code.local_get(descriptor).i32_load(flags).i32_const(HAS_GETTER_OR_SETTER).i32_and();
    code.if_(BlockType::Empty).local_get(descriptor);
    code.local_get(descriptor).i32_load(flags).i32_const(IS_ACCESSOR).i32_or().i32_store(flags);
    code.end().end();
    function
}

/// With the flag `v`, a regular expression's class may not hold `-` or a doubled mark such as `;;`. The
/// engine refuses them outside a class too, so the flag is off while it reads a plain character there.
fn read_outside_a_class(original: u32) -> Function {
    const PARSER: u32 = 0;
    const POSITION: u32 = 2;
    const FLAG: u32 = 4;
    const HAS_FLAG_V: MemArg = MemArg { offset: 41, align: 0, memory_index: 0 };
    const BYTE: MemArg = MemArg { offset: 0, ..HAS_FLAG_V };

    let mut function = Function::new([(1, ValType::I32)]);
    let mut code = function.instructions();
    code.local_get(PARSER).local_get(PARSER).i32_load8_u(HAS_FLAG_V).local_tee(FLAG);
    code.local_get(POSITION).i32_load(field(0)).i32_load8_u(BYTE).i32_const(b'\\'.into()).i32_eq();
    code.i32_and().i32_store8(HAS_FLAG_V);
    call_with_parameters(&mut code, original, 4);
    code.local_get(PARSER).local_get(FLAG).i32_store8(HAS_FLAG_V).end();
    function
}
