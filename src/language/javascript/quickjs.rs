//! The engine's C API.

use wasmtime::{Result, WasmParams, ensure, format_err};

use super::reserve;
use crate::sandbox::Guest;
use crate::services::well_formed;

/// The module's own stack allows 3,800 calls, and this one about as many as Node's. With a larger
/// one, C code with small frames would exhaust wasmtime's stack first, and trap.
const STACK_BYTES: u32 = 3 << 20;
/// For C code that runs past the engine's last check of the stack.
const STACK_MARGIN: u32 = 256 << 10;

/// A JavaScript value: the address of a cell that holds it. Whoever made it frees it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Handle(pub(super) u32);

/// Why an operation gave no value.
#[derive(Debug)]
pub(super) enum Fault {
    /// The engine holds an exception.
    Thrown,
    /// To be thrown in the guest, as an `Error` with this `code`.
    Error { code: &'static str, message: String },
    /// Ends the guest.
    Trap(wasmtime::Error),
}

pub(super) type JsResult<T> = std::result::Result<T, Fault>;

impl Fault {
    pub(super) fn error(code: &'static str, message: impl ToString) -> Self {
        Self::Error { code, message: message.to_string() }
    }
}

impl From<wasmtime::Error> for Fault {
    fn from(error: wasmtime::Error) -> Self {
        Self::Trap(error)
    }
}

/// The values are `JS_Eval`'s flags.
#[derive(Clone, Copy)]
pub(super) enum Evaluation {
    Script = 0,
    Module = 1,
    CompileScript = 32,
    /// A script that may use `await`, compiled but not run. When run it gives a promise of `{ value }`.
    CompileCell = 128 | 32,
}

pub(super) struct QuickJs<'g, 'a> {
    pub(super) guest: &'g mut Guest<'a>,
}

impl<'g, 'a> QuickJs<'g, 'a> {
    pub(super) fn new(guest: &'g mut Guest<'a>) -> Self {
        Self { guest }
    }

    /// Creates the engine. This is done once, before the image is taken.
    pub(super) fn start(guest: &'g mut Guest<'a>) -> Result<Self> {
        guest.call::<(), ()>("_initialize", ())?;
        let stack: u32 = guest.call("wasm_malloc", STACK_BYTES)?;
        ensure!(stack != 0, "there is no memory for a stack");
        guest.move_stack((stack + STACK_BYTES) & !15)?;
        ensure!(guest.call::<(), i32>("qjs_init", ())? == 0, "QuickJS did not start");
        guest.call::<i32, ()>("qjs_set_module_loader", 1)?;
        guest.call::<i32, ()>("qjs_set_promise_rejection_handler", 1)?;
        let mut js = Self::new(guest);
        js.allow_calls()?;
        reserve::create(&mut js)?;
        Ok(js)
    }

    pub(super) fn context(&mut self) -> Result<u32> {
        self.guest.call("qjs_get_context_ptr", ())
    }

    pub(super) fn allow_calls(&mut self) -> Result<()> {
        self.guest.call("qjs_set_max_stack_size", STACK_BYTES - STACK_MARGIN)
    }

    /// Makes every call fail, by allowing a stack of one byte. No more of the user's code can then
    /// start: not a promise job, and nothing after a promise's executor has swallowed an interrupt.
    pub(super) fn refuse_calls(&mut self) -> Result<()> {
        self.guest.call("qjs_set_max_stack_size", 1)
    }

    /// Calls an export that returns a new handle.
    pub(super) fn make(&mut self, export: &str, params: impl WasmParams) -> JsResult<Handle> {
        let handle = Handle(self.guest.call(export, params)?);
        if handle.0 == 0 {
            return Err(self.out_of_memory());
        }
        self.unless_thrown(handle)
    }

    fn unless_thrown(&mut self, handle: Handle) -> JsResult<Handle> {
        if self.is("qjs_is_exception", handle)? {
            self.free(handle)?;
            return Err(Fault::Thrown);
        }
        Ok(handle)
    }

    /// Calls an export that tests a value.
    pub(super) fn is(&mut self, export: &str, value: Handle) -> Result<bool> {
        Ok(self.guest.call::<u32, i32>(export, value.0)? != 0)
    }

    pub(super) fn free(&mut self, value: Handle) -> Result<()> {
        self.guest.call("qjs_free_value", value.0)
    }

    pub(super) fn read<const N: usize>(&mut self, address: u32) -> Result<[u8; N]> {
        Ok((&*self.guest.bytes(address, N.try_into()?)?).try_into()?)
    }

    pub(super) fn word(&mut self, address: u32) -> Result<u32> {
        self.read(address).map(u32::from_le_bytes)
    }

    /// The value itself, as the `JS_` functions take it.
    pub(super) fn raw(&mut self, value: Handle) -> Result<u64> {
        self.read(value.0).map(u64::from_le_bytes)
    }

    /// Copies `bytes` into the guest's heap, with a zero after them.
    pub(super) fn allocate(&mut self, bytes: &[u8]) -> JsResult<(u32, u32)> {
        let Ok(size) = u32::try_from(bytes.len() + 1) else { return Err(self.out_of_memory()) };
        let address: u32 = self.guest.call("wasm_malloc", size)?;
        if address == 0 {
            return Err(self.out_of_memory());
        }
        let (text, end) = self.guest.bytes(address, size)?.split_at_mut(bytes.len());
        text.copy_from_slice(bytes);
        end.fill(0);
        Ok((address, size - 1))
    }

    /// Gives `work` the address and length of a copy of `bytes` that lasts while it runs.
    pub(super) fn lend<T>(
        &mut self,
        bytes: &[u8],
        work: impl FnOnce(&mut Self, u32, u32) -> JsResult<T>,
    ) -> JsResult<T> {
        let (address, length) = self.allocate(bytes)?;
        let result = work(self, address, length);
        if !matches!(result, Err(Fault::Trap(_))) {
            self.guest.call::<u32, ()>("wasm_free", address)?;
        }
        result
    }

    pub(super) fn boolean(&mut self, value: bool) -> JsResult<Handle> {
        self.make(if value { "qjs_get_true" } else { "qjs_get_false" }, ())
    }

    pub(super) fn string(&mut self, utf8: &[u8]) -> JsResult<Handle> {
        self.lend(utf8, |js, address, length| js.make("qjs_new_string", (address, length)))
    }

    pub(super) fn host_function(&mut self, name: &str) -> JsResult<Handle> {
        self.lend(name.as_bytes(), |js, address, length| {
            js.make("qjs_new_host_function", (address, length, 0))
        })
    }

    /// Gives `work` the address and length of a value's text, as WTF-8 with a zero after it.
    pub(super) fn with_text<T>(
        &mut self,
        value: Handle,
        work: impl FnOnce(&mut Self, u32, u32) -> JsResult<T>,
    ) -> JsResult<T> {
        let (address, length) = self.lend(&[0; 4], |js, out, _| {
            Ok((js.guest.call::<_, u32>("qjs_get_string_len", (value.0, out))?, js.word(out)?))
        })?;
        if address == 0 {
            return Err(Fault::Thrown);
        }
        let result = work(self, address, length);
        if !matches!(result, Err(Fault::Trap(_))) {
            self.guest.call::<u32, ()>("qjs_free_cstring", address)?;
        }
        result
    }

    pub(super) fn text(&mut self, value: Handle) -> JsResult<String> {
        self.with_text(value, |js, address, length| {
            Ok(well_formed(js.guest.bytes(address, length)?.to_vec()))
        })
    }

    pub(super) fn c_string(&mut self, address: u32) -> Result<String> {
        let length = self.guest.call("strlen", address)?;
        Ok(well_formed(self.guest.bytes(address, length)?.to_vec()))
    }

    /// The address and length of a typed array's bytes.
    pub(super) fn view(&mut self, array: Handle) -> JsResult<(u32, u32)> {
        self.lend(&[0; 16], |js, out, _| {
            let buffer = js.make("qjs_get_typed_array_buffer", (array.0, out, out + 4, out + 8))?;
            let start: u32 = js.guest.call("qjs_get_array_buffer", (buffer.0, out + 12))?;
            js.free(buffer)?;
            if start == 0 {
                return Err(Fault::Thrown);
            }
            Ok((start.wrapping_add(js.word(out)?), js.word(out + 4)?))
        })
    }

    pub(super) fn get(&mut self, object: Handle, name: &str) -> JsResult<Handle> {
        self.lend(name.as_bytes(), |js, name, _| js.make("qjs_get_prop_string", (object.0, name)))
    }

    /// Sets a property, and frees `value`.
    pub(super) fn set(&mut self, object: Handle, name: &str, value: Handle) -> JsResult<()> {
        let status: i32 = self.lend(name.as_bytes(), |js, name, _| {
            Ok(js.guest.call("qjs_set_prop_string", (object.0, name, value.0))?)
        })?;
        self.free(value)?;
        if status < 0 { Err(Fault::Thrown) } else { Ok(()) }
    }

    pub(super) fn evaluate(
        &mut self,
        source: &[u8],
        name: &str,
        how: Evaluation,
    ) -> JsResult<Handle> {
        self.lend(source, |js, address, length| js.evaluate_at(address, length, name, how))
    }

    pub(super) fn evaluate_at(
        &mut self,
        source: u32,
        length: u32,
        name: &str,
        how: Evaluation,
    ) -> JsResult<Handle> {
        self.lend(name.as_bytes(), |js, name, _| {
            js.make("qjs_eval", (source, length, name, how as i32))
        })
    }

    /// Runs compiled code. Its handle then holds the result, or is freed if the code throws.
    pub(super) fn run_compiled(&mut self, code: Handle) -> JsResult<Handle> {
        let arguments = (self.context()?, self.raw(code)?);
        let result: u64 = self.guest.call("JS_EvalFunction", arguments)?;
        self.replace(code, result)
    }

    /// Puts the result of a `JS_` function in a handle whose own value needs no freeing.
    pub(super) fn replace(&mut self, handle: Handle, result: u64) -> JsResult<Handle> {
        self.guest.write(handle.0, &result.to_le_bytes())?;
        self.unless_thrown(handle)
    }

    /// The host keeps nothing between requests, so the engine holds the driver's handle for it.
    pub(super) fn keep_driver(&mut self, driver: Handle) -> Result<()> {
        let context = self.context()?;
        self.guest.call("JS_SetContextOpaque", (context, driver.0))
    }

    /// Absent while the driver is being loaded.
    pub(super) fn driver(&mut self) -> Result<Option<Handle>> {
        let context = self.context()?;
        let address: u32 = self.guest.call("JS_GetContextOpaque", context)?;
        Ok((address != 0).then_some(Handle(address)))
    }

    pub(super) fn call_driver(&mut self, method: &str, arguments: &[Handle]) -> JsResult<Handle> {
        let driver = self.driver()?.ok_or_else(|| format_err!("the driver is not loaded"))?;
        let function = self.get(driver, method)?;
        let list: Vec<u8> = arguments.iter().flat_map(|handle| handle.0.to_le_bytes()).collect();
        let result = self.lend(&list, |js, list, length| {
            js.make("qjs_call", (function.0, driver.0, length / 4, list))
        });
        if !matches!(result, Err(Fault::Trap(_))) {
            self.free(function)?;
        }
        result
    }

    pub(super) fn run_jobs(&mut self) -> JsResult<()> {
        while self.guest.call::<(), i32>("qjs_is_job_pending", ())? != 0 {
            if self.guest.call::<(), i32>("qjs_execute_pending_job", ())? < 0 {
                return Err(Fault::Thrown);
            }
        }
        Ok(())
    }

    /// Empties the queue of jobs without running any of their code, and allows calls again.
    pub(super) fn drop_jobs(&mut self) -> Result<()> {
        self.refuse_calls()?;
        loop {
            match self.run_jobs() {
                Ok(()) => return self.allow_calls(),
                Err(Fault::Trap(trap)) => return Err(trap),
                Err(_) => self.discard_exception()?,
            }
        }
    }

    pub(super) fn discard_exception(&mut self) -> Result<()> {
        let context = self.context()?;
        let exception: u64 = self.guest.call("JS_GetException", context)?;
        self.guest.call("JS_FreeValue", (context, exception))
    }

    /// Throws `value`, and frees it.
    pub(super) fn throw(&mut self, value: Handle) -> Fault {
        let thrown = self.guest.call("qjs_throw", value.0).and_then(|marker| {
            self.free(Handle(marker))?;
            self.free(value)
        });
        thrown.map_or_else(Fault::Trap, |()| Fault::Thrown)
    }

    pub(super) fn out_of_memory(&mut self) -> Fault {
        let thrown = self
            .context()
            .and_then(|context| self.guest.call::<u32, u64>("JS_ThrowOutOfMemory", context));
        thrown.map_or_else(Fault::Trap, |_| Fault::Thrown)
    }

    /// Throws what no `catch` can stop, and refuses all further calls.
    pub(super) fn halt(&mut self) -> Fault {
        let error = self.make("qjs_new_error", ()).and_then(|error| {
            let marked = (self.context()?, self.raw(error)?);
            self.guest.call::<_, ()>("JS_SetUncatchableError", marked)?;
            Ok(error)
        });
        let fault = error.map_or_else(|fault| fault, |error| self.throw(error));
        self.refuse_calls().map_or_else(Fault::Trap, |()| fault)
    }

    /// Turns the outcome of an import into what the engine expects: a value, or zero with an
    /// exception pending.
    pub(super) fn answer(&mut self, outcome: JsResult<u32>) -> Result<u32> {
        match outcome {
            Ok(value) => Ok(value),
            Err(Fault::Thrown) => Ok(0),
            Err(Fault::Trap(trap)) => Err(trap),
            Err(Fault::Error { code, message }) => {
                let thrown =
                    self.coded_error(code, &message).and_then(|error| Err(self.throw(error)));
                self.answer(thrown)
            }
        }
    }

    fn coded_error(&mut self, code: &str, message: &str) -> JsResult<Handle> {
        let error = self.make("qjs_new_error", ())?;
        for (name, text) in [("message", message), ("code", code)] {
            let text = self.string(text.as_bytes())?;
            self.set(error, name, text)?;
        }
        Ok(error)
    }

    /// Words a failure of the driver itself.
    pub(super) fn explain(&mut self, fault: Fault) -> wasmtime::Error {
        match fault {
            Fault::Trap(trap) => trap,
            Fault::Error { message, .. } => format_err!("the driver failed: {message}"),
            Fault::Thrown => {
                let described = self.make("qjs_get_exception", ()).and_then(|error| {
                    let stack = self.get(error, "stack")?;
                    Ok(format!("{}\n{}", self.text(error)?, self.text(stack)?))
                });
                format_err!("the driver failed: {}", described.unwrap_or_default())
            }
        }
    }
}
