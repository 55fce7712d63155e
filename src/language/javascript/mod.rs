//! JavaScript and TypeScript on QuickJS, with the parts of Node that scripts use.
//!
//! The driver does nearly everything, the event loop included. The host lends it what would be
//! slow or impossible inside: see [`calls`].

mod calls;
mod cldr;
mod hooks;
mod imports;
mod memory;
mod patch;
mod quickjs;
mod reserve;
mod speed;
mod variables;

use std::collections::BTreeMap;

use wasmtime::{Result, format_err};

use self::quickjs::{Evaluation, Fault, JsResult, QuickJs};
use crate::bundle::rewrite::Rewritten;
use crate::bundle::runtime::{LARGEST_COMPLETION, LIBRARY};
use crate::bundle::{Assembly, Completion, Description, Request, Runtime, sources};
use crate::language::{Language, Support};
use crate::sandbox::{Guest, Launch};
use crate::services::{Meter, Services, door, well_formed};
use crate::workspace::Fd;

const VERSION: &str = "QuickJS-NG 0.18.0, with Node 20's APIs";

const MODULES: &[&str] = &[
    "assert",
    "async_hooks",
    "buffer",
    "child_process",
    "console",
    "constants",
    "crypto",
    "diagnostics_channel",
    "domain",
    "events",
    "fs",
    "fs/promises",
    "module",
    "node:test",
    "os",
    "path",
    "perf_hooks",
    "process",
    "punycode",
    "querystring",
    "readline",
    "stream",
    "stream/web",
    "string_decoder",
    "timers",
    "tty",
    "url",
    "util",
    "v8",
    "vm",
    "zlib",
];

/// The other built-in modules. They are never installed either, but are not offered, since little in
/// them works without threads or something that is lent.
const OTHER_MODULES: &[&str] = &[
    "cellkeep",
    "cluster",
    "dgram",
    "dns",
    "http",
    "http2",
    "https",
    "inspector",
    "net",
    "repl",
    "sys",
    "tls",
    "trace_events",
    "wasi",
    "worker_threads",
];

pub(super) const NODE: Language = Language {
    name: "node",
    aliases: &["js", "javascript", "nodejs"],
    extensions: &["js", "mjs", "cjs"],
    support: Some(Support {
        runtime: &JavaScript,
        version: VERSION,
        packages: MODULES,
        differences: &[
            "require, import and top-level await all work in a cell, and const, let and class may be declared again.",
            "A cell ends when no timer or promise job is left, so clear intervals.",
            "child_process starts the sandbox's own commands, which end with the cell. Every module of Node's loads, but using sockets, workers or native addons throws, and there is no WebAssembly. crypto has no public keys.",
            "Local time is UTC until process.env.TZ is set, and the default locale is en-US.",
            "There is no JIT, so tight loops are far slower than in Node, and the engine's error messages are worded differently.",
        ],
    }),
};

pub(super) const TYPESCRIPT: Language = Language {
    name: "typescript",
    aliases: &["ts"],
    extensions: &["ts", "mts", "cts"],
    support: Some(Support {
        runtime: &JavaScript,
        version: "compiled by oxc, on node's runtime",
        packages: MODULES,
        differences: &[
            "Types are removed, not checked. Enums, namespaces and parameter properties work; decorators and JSX do not.",
            "Otherwise as node.",
        ],
    }),
};

/// What the host keeps for the length of one request.
#[derive(Default)]
struct Scratch {
    resolvers: Option<calls::Resolvers>,
    pressure: memory::Pressure,
    time_limit: calls::TimeLimit,
    /// Counts the copy of a large completion.
    completion: Option<Meter>,
}

struct JavaScript;

impl Runtime for JavaScript {
    fn name(&self) -> &'static str {
        "javascript"
    }

    fn revision(&self) -> u32 {
        7
    }

    fn protocol(&self) -> u32 {
        3
    }

    fn describe(&self) -> Description {
        Description::new(VERSION, "node_modules", &[MODULES, OTHER_MODULES].concat())
    }

    fn describe_protocol_1(&self) -> Description {
        calls::protocol_1::describe()
    }

    fn launch(&self, protocol: u32) -> Launch {
        Launch {
            argv: &[],
            environment: &[],
            link: match protocol {
                1 => |linker| imports::link(linker, calls::protocol_1::FUNCTIONS),
                _ => |linker| imports::link(linker, calls::services::FUNCTIONS),
            },
            // The engine asks whether to stop, through `host_interrupt`, and need not be told.
            interrupt: |_| Ok(()),
        }
    }

    fn assemble(&self, assembly: &mut Assembly) -> Result<Rewritten> {
        let packages = assembly.library(LIBRARY)?.join("node_modules");
        for pin in sources::pins(self)? {
            let package = assembly.package(&pin.name)?;
            for code in &pin.unpack {
                package.unpack(&format!("package/{code}"), &packages.join(&pin.name).join(code))?;
            }
            let licence = pin.licence.as_deref().unwrap_or("LICENSE");
            let kept = assembly.licences(&pin.name).join(licence);
            package.unpack(&format!("package/{licence}"), &kept)?;
        }
        let package = assembly.package("quickjs-wasi")?;
        cldr::unpack(assembly)?;
        speed::apply(&patch::apply(&package.read("package/quickjs.wasm")?)?)
    }

    fn boot(&self, guest: &mut Guest<'_>) -> Result<()> {
        door::open(guest, Services::standard())?;
        let js = &mut QuickJs::start(guest)?;
        load_driver(js).map_err(|fault| js.explain(fault))
    }

    fn give_variables(
        &self,
        guest: &mut Guest<'_>,
        variables: &BTreeMap<String, String>,
    ) -> Result<Completion> {
        variables::give(guest, variables)
    }

    fn ignored_variables(&self, protocol: u32) -> &'static [&'static str] {
        if protocol == 1 { &["NODE_PATH", "TZ"] } else { &[] }
    }

    fn predates_lending(&self, _: &str, protocol: u32) -> bool {
        protocol < 3
    }

    fn handle(&self, guest: &mut Guest<'_>, request: &Request<'_>) -> Result<Completion> {
        door::count_unused_heap(guest, memory::unused_heap)?;
        let js = &mut QuickJs::new(guest);
        match serve(js, &serde_json::to_string(request)?) {
            Ok(json) => Ok(serde_json::from_str(&json)?),
            // The variables are whole; the driver tidies up when it next has the room.
            Err(Fault::Thrown) if js.guest.cell()?.shortage.is_some() => {
                js.discard_exception()?;
                js.guest.cell()?.write(Fd(2), b"InternalError: out of memory\n", None)?;
                Ok(Completion { exit_code: 1, out_of_memory: true, ..Completion::default() })
            }
            Err(fault) => Err(js.explain(fault)),
        }
    }
}

fn load_driver(js: &mut QuickJs<'_, '_>) -> JsResult<()> {
    let (global, host) = (js.make("qjs_get_global", ())?, js.make("qjs_new_object", ())?);
    for name in calls::names(calls::services::FUNCTIONS) {
        let function = js.host_function(name)?;
        js.set(host, name, function)?;
    }
    js.set(global, "cellkeepHost", host)?;
    let main = format!("import '{LIBRARY}/cellkeep/main.js'");
    let loading = js.evaluate(main.as_bytes(), "boot", Evaluation::Module)?;
    js.run_jobs()?;
    if js.guest.call::<u32, i32>("qjs_promise_state", loading.0)? != 1 {
        let reason = js.make("qjs_promise_result", loading.0)?;
        return Err(js.throw(reason));
    }
    let taking =
        "(({ cellkeepDriver }) => (delete globalThis.cellkeepDriver, cellkeepDriver))(globalThis)";
    let driver = js.evaluate(taking.as_bytes(), "boot", Evaluation::Script)?;
    js.keep_driver(driver)?;
    Ok(js.guest.call("qjs_run_gc", ())?)
}

/// Has the driver run a request and then account for it, however the run ended.
fn serve(js: &mut QuickJs<'_, '_>, request: &str) -> JsResult<String> {
    let request = js.string(request.as_bytes())?;
    js.guest.call::<i32, ()>("qjs_set_interrupt_handler", 1)?;
    let ran = js.call_driver("run", &[request]);
    js.guest.call::<i32, ()>("qjs_set_interrupt_handler", 0)?;
    js.free(request)?;
    calls::close_borrowed(js.guest)?;
    memory::end_users_code(js)?;
    let was_cut_short = ran.is_err();
    let cause = match ran {
        Ok(nothing) => Ok(nothing),
        Err(Fault::Thrown) => js.make("qjs_get_exception", ()),
        Err(Fault::Error { message, .. }) => return Err(format_err!("{message}").into()),
        Err(trap) => return Err(trap),
    };
    js.drop_jobs()?;
    let cause = cause?;
    let cut_short = js.boolean(was_cut_short)?;
    let completion = js.call_driver("finish", &[cut_short, cause]);
    js.free(cut_short)?;
    js.free(cause)?;
    let completion = completion?;
    let json = js.with_text(completion, copy_completion);
    js.free(completion)?;
    json
}

/// This driver does not cut its result, so a large completion counts against the cell's memory.
fn copy_completion(js: &mut QuickJs<'_, '_>, address: u32, length: u32) -> JsResult<String> {
    /// The copy, and what it can be parsed to: three bytes of a list make a `String`.
    const GROWTH: u64 = 10;
    if length > LARGEST_COMPLETION {
        let mut meter = None;
        calls::hold(js, &mut meter, GROWTH * u64::from(length))?;
        js.guest.scratch::<Scratch>()?.completion = meter;
    }
    Ok(well_formed(js.guest.bytes(address, length)?.to_vec()))
}
