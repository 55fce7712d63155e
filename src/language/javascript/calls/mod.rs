//! The functions that the driver calls. `runtimes/javascript/driver/host.js` lists them with their
//! types. Images in stored sessions call them too, so one may be added but none changed.
//!
//! Only what needs the engine or the cell's files is a function here. All else is a service.

mod bytes;
mod engine;
mod files;
pub(super) mod protocol_1;
mod realms;
mod resolve;
pub(super) mod services;

use serde::Serialize;

pub(super) use self::files::{close_borrowed, read_file};
pub(super) use self::realms::{TimeLimit, enforce_time_limit};
pub(super) use self::resolve::Resolvers;
use super::memory;
use super::quickjs::{Fault, Handle, JsResult, QuickJs};
use crate::sandbox::catch_panic;
use crate::services::{Meter, STEP, check_length, well_formed};

pub(super) type Function = (&'static str, fn(&mut HostCall<'_, '_, '_>) -> JsResult<Returned>);

/// The functions of every protocol.
const COMMON: [&[Function]; 5] =
    [files::FUNCTIONS, engine::FUNCTIONS, realms::FUNCTIONS, bytes::FUNCTIONS, resolve::FUNCTIONS];
const MAX_ARGUMENTS: usize = 4;

pub(super) enum Returned {
    Nothing,
    Number(f64),
    Text(String),
    Bytes(Vec<u8>),
    Value(Handle),
}

impl Returned {
    pub(super) fn json(value: &impl Serialize) -> JsResult<Self> {
        Ok(Self::Text(serde_json::to_string(value).map_err(wasmtime::Error::from)?))
    }

    fn into_handle(self, js: &mut QuickJs<'_, '_>) -> JsResult<Handle> {
        match self {
            Self::Nothing => js.make("qjs_get_undefined", ()),
            Self::Number(number) => js.make("qjs_new_number", number),
            Self::Text(text) => js.string(text.as_bytes()),
            Self::Bytes(bytes) => js.lend(&bytes, |js, address, length| {
                js.make("qjs_new_uint8_array", (address, length))
            }),
            Self::Value(handle) => Ok(handle),
        }
    }
}

/// One call from the driver. The user's code can reach these too, with any arguments.
pub(super) struct HostCall<'j, 'g, 'a> {
    pub(super) js: &'j mut QuickJs<'g, 'a>,
    arguments: Vec<Handle>,
    /// Absent until the call first holds memory.
    meter: Option<Meter>,
}

impl HostCall<'_, '_, '_> {
    fn value(&self, index: usize) -> JsResult<Handle> {
        self.arguments
            .get(index)
            .copied()
            .ok_or_else(|| Fault::error("ERR_MISSING_ARGS", "an argument is missing"))
    }

    fn is_given(&mut self, index: usize) -> JsResult<bool> {
        let Ok(value) = self.value(index) else { return Ok(false) };
        Ok(!self.js.is("qjs_is_undefined", value)?)
    }

    pub(super) fn flag(&mut self, index: usize) -> JsResult<bool> {
        Ok(self.js.is("qjs_get_bool", self.value(index)?)?)
    }

    pub(super) fn number(&mut self, index: usize) -> JsResult<f64> {
        let value = self.value(index)?;
        if !self.js.is("qjs_is_number", value)? {
            return Err(Fault::error("ERR_INVALID_ARG_TYPE", "a number is needed"));
        }
        Ok(self.js.guest.call("qjs_get_float64", value.0)?)
    }

    pub(super) fn integer<T: TryFrom<i64>>(&mut self, index: usize) -> JsResult<T> {
        let number = self.number(index)?;
        #[expect(
            clippy::cast_possible_truncation,
            reason = "it saturates, and a fraction is meant to go"
        )]
        T::try_from(number as i64)
            .map_err(|_| Fault::error("ERR_OUT_OF_RANGE", format!("{number} is out of range")))
    }

    pub(super) fn text(&mut self, index: usize) -> JsResult<String> {
        let (value, meter) = (self.value(index)?, &mut self.meter);
        self.js.with_text(value, |js, address, length| {
            hold(js, meter, length.into())?;
            Ok(well_formed(js.guest.bytes(address, length)?.to_vec()))
        })
    }

    /// A text for work that cannot be stopped, or that takes far more memory than its input.
    pub(super) fn short_text(&mut self, index: usize, limit: usize) -> JsResult<String> {
        let text = self.text(index)?;
        check_length(text.len(), limit).map_err(|error| Fault::error(error.code(), error))?;
        Ok(text)
    }

    /// The address and length of a `Uint8Array`.
    fn view(&mut self, index: usize) -> JsResult<(u32, u32)> {
        self.js.view(self.value(index)?)
    }

    /// Ends the cell here if it has been asked to stop.
    pub(super) fn check_stop(&mut self) -> JsResult<()> {
        if self.js.guest.stopping()? { Err(self.js.halt()) } else { Ok(()) }
    }
}

/// Counts `bytes` more of the host's memory against the cell, for as long as `meter` is kept.
pub(super) fn hold(
    js: &mut QuickJs<'_, '_>,
    meter: &mut Option<Meter>,
    bytes: u64,
) -> JsResult<()> {
    let meter = match meter {
        Some(meter) => meter,
        None => meter.insert(Meter::for_guest_thread(js.guest)?),
    };
    let taken = meter.take_from(js.guest, bytes, Some(memory::unused_heap))?;
    taken.map_err(|error| services::fault(js, "the call", error))
}

fn functions(services: &'static [Function]) -> impl Iterator<Item = &'static Function> {
    COMMON.into_iter().flatten().chain(services)
}

pub(super) fn names(services: &'static [Function]) -> impl Iterator<Item = &'static str> {
    functions(services).map(|(name, _)| *name)
}

/// Runs the function that `name` names in the guest's memory, and gives its result's handle.
pub(super) fn dispatch(
    js: &mut QuickJs<'_, '_>,
    services: &'static [Function],
    name: (u32, u32),
    count: u32,
    list: u32,
) -> JsResult<u32> {
    let name = &*js.guest.bytes(name.0, name.1)?;
    let Some((name, function)) = functions(services).find(|(known, _)| known.as_bytes() == name)
    else {
        return Err(Fault::error("ERR_INVALID_STATE", "the host has no such function"));
    };
    let arguments = (0..count)
        .take(MAX_ARGUMENTS)
        .map(|index| js.word(list.wrapping_add(4 * index)).map(Handle))
        .collect::<wasmtime::Result<_>>()?;
    let mut call = HostCall { js, arguments, meter: None };
    // The engine's functions run guest code, which a panic leaves half done: that must roll back.
    let mut of_the_engine = engine::FUNCTIONS.iter().chain(realms::FUNCTIONS);
    let returned = if of_the_engine.any(|(known, _)| known == name) {
        function(&mut call)
    } else {
        catch_panic(|| function(&mut call)).unwrap_or_else(|cause| {
            Err(Fault::error("ERR_INTERNAL_ASSERTION", format!("{name} failed: {cause}")))
        })
    };
    // What is returned is about to be counted as the guest's own memory.
    drop(call);
    Ok(returned?.into_handle(js)?.0)
}
