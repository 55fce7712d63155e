//! The functions that the QuickJS module imports.

use wasmtime::{Caller, Linker, Result, format_err};

use super::calls;
use super::memory::{self, Site};
use super::quickjs::{Fault, Handle, JsResult, QuickJs};
use crate::sandbox::{Guest, Host};
use crate::workspace::GuestPath;

/// A cell may declare its own `Map` or `Promise`. Each of the driver's files takes these from the
/// global object as it loads, so that it goes on using the engine's.
const BUILT_INS: &str = "Array, ArrayBuffer, BigInt, Boolean, DataView, Date, Error, Function, JSON, \
    Map, Math, Number, Object, Promise, Proxy, RangeError, ReferenceError, Reflect, RegExp, Set, \
    SharedArrayBuffer, String, Symbol, SyntaxError, TypeError, Uint16Array, Uint32Array, Uint8Array, \
    WeakMap, WeakSet, decodeURIComponent, encodeURIComponent, parseFloat, parseInt";

/// A cell can make the driver seem absent, and then name any file as one of its own.
const LARGEST_DRIVER_FILE: u64 = 4 << 20;

/// `services` are the functions by which the driver's protocol reaches the services.
pub(super) fn link(linker: &mut Linker<Host>, services: &'static [calls::Function]) -> Result<()> {
    type Called<'a> = Caller<'a, Host>;
    // The engine knows only UTC. The driver adds the time zone.
    linker.func_wrap("env", "host_get_timezone_offset", |_: i32, _: i32| 0_i32)?;
    linker.func_wrap("env", "host_interrupt", |mut caller: Called<'_>| {
        serve(&mut caller, |js| {
            let stopping = js.guest.cell()?.interrupted.is_some() || calls::enforce_time_limit(js)?;
            if stopping {
                js.refuse_calls()?;
            } else {
                memory::collect_if_due(js)?;
            }
            Ok(stopping.into())
        })
    })?;
    linker.func_wrap(
        "env",
        memory::MAKE_ROOM,
        |mut caller: Called<'_>, size: u32, site: u32, attempts: u32| {
            serve(&mut caller, |js| {
                Ok(memory::make_room(js, size, Site::from_number(site), attempts)?.into())
            })
        },
    )?;
    linker.func_wrap(
        "env",
        "host_call",
        move |mut caller: Called<'_>, name: u32, length: u32, _this: u32, count: u32, list: u32| {
            serve(&mut caller, |js| calls::dispatch(js, services, (name, length), count, list))
        },
    )?;
    linker.func_wrap(
        "env",
        "host_promise_rejection",
        |mut caller: Called<'_>, promise: u32, reason: u32, handled: i32| {
            track_rejection(
                &mut QuickJs::new(&mut Guest::of(&mut caller)),
                Handle(promise),
                Handle(reason),
                handled != 0,
            )
        },
    )?;
    linker.func_wrap(
        "env",
        "host_module_normalize",
        |mut caller: Called<'_>, parent: u32, specifier: u32| {
            serve(&mut caller, |js| {
                let (parent, specifier) = (js.c_string(parent)?, js.c_string(specifier)?);
                let name = match js.driver()? {
                    Some(_) => ask_driver(js, "normalizeModule", &[&parent, &specifier])?,
                    None => driver_file(&parent, &specifier)?.as_str().into(),
                };
                Ok(js.allocate(name.as_bytes())?.0)
            })
        },
    )?;
    linker.func_wrap(
        "env",
        "host_module_load",
        |mut caller: Called<'_>, name: u32, out_length: u32| {
            serve(&mut caller, |js| {
                let name = js.c_string(name)?;
                let source = match js.driver()? {
                    Some(_) => ask_driver(js, "loadModule", &[&name])?,
                    None => driver_source(js, &name)?,
                };
                let (address, length) = js.allocate(source.as_bytes())?;
                js.guest.write(out_length, &length.to_le_bytes())?;
                Ok(address)
            })
        },
    )?;
    Ok(())
}

fn serve(
    caller: &mut Caller<'_, Host>,
    work: impl FnOnce(&mut QuickJs<'_, '_>) -> JsResult<u32>,
) -> Result<u32> {
    let guest = &mut Guest::of(caller);
    let js = &mut QuickJs::new(guest);
    let outcome = work(js);
    js.answer(outcome)
}

fn track_rejection(
    js: &mut QuickJs<'_, '_>,
    promise: Handle,
    reason: Handle,
    handled: bool,
) -> Result<()> {
    if js.driver()?.is_some() {
        let told = js.boolean(handled).and_then(|handled| {
            let nothing = js.call_driver("trackRejection", &[promise, reason, handled]);
            js.free(handled)?;
            Ok(js.free(nothing?)?)
        });
        match told {
            Ok(()) => {}
            Err(Fault::Trap(trap)) => return Err(trap),
            // The engine takes no exception from here.
            Err(_) => js.discard_exception()?,
        }
    }
    js.free(promise)?;
    js.free(reason)
}

fn ask_driver(js: &mut QuickJs<'_, '_>, method: &str, texts: &[&str]) -> JsResult<String> {
    let arguments =
        texts.iter().map(|text| js.string(text.as_bytes())).collect::<JsResult<Vec<_>>>()?;
    let answer = js.call_driver(method, &arguments);
    for argument in arguments {
        js.free(argument)?;
    }
    let answer = answer?;
    let text = js.text(answer);
    js.free(answer)?;
    text
}

fn driver_file(parent: &str, specifier: &str) -> JsResult<GuestPath> {
    let path = if specifier.starts_with('/') {
        specifier.into()
    } else {
        format!("{parent}/../{specifier}")
    };
    Ok(GuestPath::root().join(&path)?)
}

fn driver_source(js: &mut QuickJs<'_, '_>, name: &str) -> JsResult<String> {
    let bytes =
        calls::read_file(js.guest.cell()?, &GuestPath::root().join(name)?, LARGEST_DRIVER_FILE)
            .map_err(|errno| format_err!("cannot read {name}: {errno}"))?;
    Ok(format!("const {{ {BUILT_INS} }} = globalThis; {}", String::from_utf8_lossy(&bytes)))
}
