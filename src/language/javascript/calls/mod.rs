//! The functions that the driver calls. `runtimes/javascript/driver/host.js` lists them with their
//! types. Images in stored sessions call them too, so one may be added but none changed.

mod bytes;
mod codecs;
mod engine;
mod files;
mod resolve;
mod urls;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) use self::files::read_file;
pub(super) use self::resolve::Resolvers;
use super::quickjs::{Fault, Handle, Outcome, QuickJs, well_formed};
use super::{intl, memory, source};
use crate::sandbox::catch_panic;

pub(super) type Function = (&'static str, fn(&mut Call<'_, '_, '_>) -> Outcome<Reply>);

const FUNCTIONS: [&[Function]; 8] = [
    files::FUNCTIONS,
    engine::FUNCTIONS,
    bytes::FUNCTIONS,
    codecs::FUNCTIONS,
    intl::FUNCTIONS,
    urls::FUNCTIONS,
    source::FUNCTIONS,
    resolve::FUNCTIONS,
];
const MAX_ARGUMENTS: usize = 4;
/// Host memory below this is not counted against the cell.
const UNCOUNTED_BYTES: u64 = 1 << 20;
/// The size of the pieces that long work is done in, so that it can be stopped between two.
const STEP: usize = 1 << 20;

pub(super) enum Reply {
    Nothing,
    Number(f64),
    Text(String),
    Bytes(Vec<u8>),
    Value(Handle),
}

impl Reply {
    pub(super) fn json(value: &impl Serialize) -> Outcome<Self> {
        Ok(Self::Text(serde_json::to_string(value).map_err(wasmtime::Error::from)?))
    }
}

/// One call from the driver. The user's code can reach these too, with any arguments.
pub(super) struct Call<'j, 'g, 'a> {
    pub(super) js: &'j mut QuickJs<'g, 'a>,
    arguments: Vec<Handle>,
    held: u64,
}

impl Call<'_, '_, '_> {
    fn value(&self, index: usize) -> Outcome<Handle> {
        self.arguments
            .get(index)
            .copied()
            .ok_or_else(|| Fault::error("ERR_MISSING_ARGS", "an argument is missing"))
    }

    fn is_given(&mut self, index: usize) -> Outcome<bool> {
        let Ok(value) = self.value(index) else { return Ok(false) };
        Ok(!self.js.is("qjs_is_undefined", value)?)
    }

    pub(super) fn flag(&mut self, index: usize) -> Outcome<bool> {
        Ok(self.js.is("qjs_get_bool", self.value(index)?)?)
    }

    pub(super) fn number(&mut self, index: usize) -> Outcome<f64> {
        let value = self.value(index)?;
        if !self.js.is("qjs_is_number", value)? {
            return Err(Fault::error("ERR_INVALID_ARG_TYPE", "a number is needed"));
        }
        Ok(self.js.guest.call("qjs_get_float64", value.0)?)
    }

    pub(super) fn integer<T: TryFrom<i64>>(&mut self, index: usize) -> Outcome<T> {
        let number = self.number(index)?;
        #[expect(
            clippy::cast_possible_truncation,
            reason = "it saturates, and a fraction is meant to go"
        )]
        T::try_from(number as i64)
            .map_err(|_| Fault::error("ERR_OUT_OF_RANGE", format!("{number} is out of range")))
    }

    pub(super) fn text(&mut self, index: usize) -> Outcome<String> {
        let (value, held) = (self.value(index)?, &mut self.held);
        self.js.with_text(value, |js, address, length| {
            hold(js, held, length.into())?;
            Ok(well_formed(js.guest.bytes(address, length)?.to_vec()))
        })
    }

    /// A text for work that cannot be stopped, or that takes far more memory than its input.
    pub(super) fn short_text(&mut self, index: usize, limit: usize) -> Outcome<String> {
        let text = self.text(index)?;
        if text.len() > limit {
            let message =
                format!("a text of {} bytes is too long here: the limit is {limit}", text.len());
            return Err(Fault::error("ERR_OUT_OF_RANGE", message));
        }
        Ok(text)
    }

    pub(super) fn options<T: DeserializeOwned>(&mut self, index: usize) -> Outcome<T> {
        serde_json::from_str(&self.short_text(index, STEP)?)
            .map_err(|error| Fault::error("ERR_INVALID_ARG_VALUE", error))
    }

    /// The address and length of a `Uint8Array`.
    fn view(&mut self, index: usize) -> Outcome<(u32, u32)> {
        self.js.view(self.value(index)?)
    }

    fn bytes(&mut self, index: usize) -> Outcome<Vec<u8>> {
        let (address, length) = self.view(index)?;
        self.hold(length.into())?;
        Ok(self.js.guest.bytes(address, length)?.to_vec())
    }

    /// Counts `bytes` more of the host's memory against the cell, until this call returns.
    pub(super) fn hold(&mut self, bytes: u64) -> Outcome<()> {
        hold(self.js, &mut self.held, bytes)
    }

    /// Ends the cell here if it has been asked to stop.
    pub(super) fn check_stop(&mut self) -> Outcome<()> {
        if self.js.guest.stopping()? { Err(self.js.halt()) } else { Ok(()) }
    }
}

fn hold(js: &mut QuickJs<'_, '_>, held: &mut u64, more: u64) -> Outcome<()> {
    *held = held.saturating_add(more);
    if *held > UNCOUNTED_BYTES && !memory::reserve_for_host(js, *held)? {
        return Err(js.out_of_memory());
    }
    Ok(())
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.into_iter().flatten().map(|(name, _)| *name)
}

/// Runs the function that `name` names in the guest's memory, and gives its result's handle.
pub(super) fn dispatch(
    js: &mut QuickJs<'_, '_>,
    name: (u32, u32),
    count: u32,
    list: u32,
) -> Outcome<u32> {
    let name = &*js.guest.bytes(name.0, name.1)?;
    let Some((name, function)) =
        FUNCTIONS.into_iter().flatten().find(|(known, _)| known.as_bytes() == name)
    else {
        return Err(Fault::error("ERR_INVALID_STATE", "the host has no such function"));
    };
    let arguments = (0..count)
        .take(MAX_ARGUMENTS)
        .map(|index| js.word(list.wrapping_add(4 * index)).map(Handle))
        .collect::<wasmtime::Result<_>>()?;
    let mut call = Call { js, arguments, held: 0 };
    // The engine's functions run guest code, which a panic leaves half done: that must roll back.
    let reply = if engine::FUNCTIONS.iter().any(|(known, _)| known == name) {
        function(&mut call)
    } else {
        catch_panic(|| function(&mut call)).unwrap_or_else(|cause| {
            Err(Fault::error("ERR_INTERNAL_ASSERTION", format!("{name} failed: {cause}")))
        })
    };
    if call.held > UNCOUNTED_BYTES {
        let _ = js.guest.reserve_for_host(0)?;
    }
    let handle = match reply? {
        Reply::Nothing => js.make("qjs_get_undefined", ())?,
        Reply::Number(number) => js.make("qjs_new_number", number)?,
        Reply::Text(text) => js.string(text.as_bytes())?,
        Reply::Bytes(bytes) => js.lend(&bytes, |js, address, length| {
            js.make("qjs_new_uint8_array", (address, length))
        })?,
        Reply::Value(handle) => handle,
    };
    Ok(handle.0)
}
