//! The [`door`] to the services, as five functions.

use std::time::Duration;

use super::{Function, HostCall, Returned};
use crate::language::javascript::memory;
use crate::language::javascript::quickjs::{Fault, JsResult, QuickJs};
use crate::sandbox::Guest;
use crate::services::door::{self, CallId, ServiceRequest, Span};
use crate::services::{self, Answer, ServiceError, well_formed};

const LONGEST_NAME: usize = 64;
const LONGEST_LIST_OF_IDS: usize = 4096;

pub(in crate::language::javascript) const FUNCTIONS: &[Function] = &[
    ("call", |call| {
        let (service, header) = (call.short_text(0, LONGEST_NAME)?, call.text(1)?);
        let answer = ask(call, &service, &header, Body::Argument(2))?;
        match &*call.short_text(3, LONGEST_NAME)? {
            "header" => Ok(Returned::Text(answer.header)),
            "text" => Ok(text(answer)),
            "bytes" => Ok(Returned::Bytes(answer.body)),
            _ => header_and_body(call.js, answer),
        }
    }),
    ("submit", |call| {
        let (service, header) = (call.short_text(0, LONGEST_NAME)?, call.text(1)?);
        let id = call.integer(3)?;
        let submit =
            |guest: &mut Guest<'_>, request: &ServiceRequest<'_>| door::submit(guest, id, request);
        send(call, &service, &header, Body::Argument(2), submit).map(|()| Returned::Nothing)
    }),
    ("wait", |call| {
        let ids: Vec<CallId> = serde_json::from_str(&call.short_text(0, LONGEST_LIST_OF_IDS)?)
            .map_err(|error| Fault::error("ERR_INVALID_ARG_VALUE", error))?;
        let seconds = call.number(1)?.max(0.0) / 1000.0;
        let time = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        let ready = door::wait(call.js.guest, &ids, time)?;
        call.check_stop()?;
        Returned::json(&ready)
    }),
    ("collect", |call| {
        let id = call.integer(0)?;
        let answer = door::collect(call.js.guest, id)?;
        let answer = answer.map_err(|error| fault(call.js, "the call", error))?;
        header_and_body(call.js, answer)
    }),
    ("cancel", |call| {
        let id = call.integer(0)?;
        door::cancel(call.js.guest, id)?;
        Ok(Returned::Nothing)
    }),
];

/// Where the body of a request is.
pub(super) enum Body<'a> {
    Empty,
    /// A string, a `Uint8Array` or `undefined`.
    Argument(usize),
    Text(&'a str),
}

/// Calls a service, and waits for its answer.
pub(super) fn ask(
    call: &mut HostCall<'_, '_, '_>,
    service: &str,
    header: &str,
    body: Body<'_>,
) -> JsResult<Answer> {
    send(call, service, header, body, door::call)
}

fn send<T>(
    call: &mut HostCall<'_, '_, '_>,
    service: &str,
    header: &str,
    body: Body<'_>,
    through: impl FnOnce(&mut Guest<'_>, &ServiceRequest<'_>) -> wasmtime::Result<services::Result<T>>,
) -> JsResult<T> {
    let pass = |js: &mut QuickJs<'_, '_>, address, length| {
        let request =
            ServiceRequest { service, header: header.as_bytes(), body: Span { address, length } };
        Ok(through(js.guest, &request)?)
    };
    let answer = match body {
        Body::Text(text) => call.js.lend(text.as_bytes(), pass),
        Body::Argument(index) if call.is_given(index)? => {
            let value = call.value(index)?;
            if call.js.is("qjs_is_string", value)? {
                call.js.with_text(value, pass)
            } else {
                let (address, length) = call.js.view(value)?;
                pass(call.js, address, length)
            }
        }
        Body::Empty | Body::Argument(_) => pass(call.js, 0, 0),
    };
    answer?.map_err(|error| fault(call.js, service, error))
}

/// An answer's body as a string.
pub(super) fn text(answer: Answer) -> Returned {
    Returned::Text(well_formed(answer.body))
}

fn header_and_body(js: &mut QuickJs<'_, '_>, answer: Answer) -> JsResult<Returned> {
    let object = js.make("qjs_new_object", ())?;
    let fields =
        [("header", Returned::Text(answer.header)), ("body", Returned::Bytes(answer.body))];
    for (name, field) in fields {
        match field.into_handle(js).and_then(|value| js.set(object, name, value)) {
            Ok(()) => {}
            Err(trap @ Fault::Trap(_)) => return Err(trap),
            Err(fault) => {
                return js.free(object).map_or_else(|trap| Err(trap.into()), |()| Err(fault));
            }
        }
    }
    Ok(Returned::Value(object))
}

/// What JavaScript sees when `service` gives no answer.
pub(super) fn fault(js: &mut QuickJs<'_, '_>, service: &str, error: ServiceError) -> Fault {
    match &error {
        ServiceError::Memory { .. } | ServiceError::NoRoomForAnswer => {
            memory::note_refusal(js).map_or_else(Fault::Trap, |()| js.out_of_memory())
        }
        ServiceError::Stopped => js.halt(),
        ServiceError::Panicked(cause) => {
            Fault::error(error.code(), format!("{service} failed: {cause}"))
        }
        ServiceError::Refused { code, message } => Fault::error(code, message),
    }
}
