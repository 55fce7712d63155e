//! CRuby, with its standard library packed into the module.
//!
//! The module was built to be driven from JavaScript. This side uses one of its entry points, which
//! evaluates a string, to load the driver in `runtimes/ruby/` and then to hand it each request.

mod channel;
mod libc;
mod signals;
mod time_zone;
mod unwinding;
mod variables;

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use wasm_encoder::MemArg;
use wasmtime::{Linker, Result, ensure};

use crate::bundle::released::Released;
use crate::bundle::rewrite::{Rewrite, Rewritten};
use crate::bundle::runtime::{LARGEST_COMPLETION, LIBRARY};
use crate::bundle::{Assembly, Completion, Description, Request, Runtime, sources};
use crate::language::libc::Age;
use crate::language::{Language, SEARCH_PATH, Support};
use crate::sandbox::{Guest, Host, Launch};
use crate::services::{Services, door};

const VERSION: &str = "4.0.0";

const LIBRARIES: &[&str] = &[
    "json",
    "csv",
    "yaml",
    "erb",
    "rexml/document",
    "date",
    "time",
    "digest",
    "base64",
    "securerandom",
    "openssl",
    "zlib",
    "stringio",
    "strscan",
    "fileutils",
    "tempfile",
    "optparse",
    "logger",
    "ostruct",
    "matrix",
    "prime",
    "benchmark",
    "minitest",
];

pub(super) const RUBY: Language = Language {
    name: "ruby",
    aliases: &["rb"],
    extensions: &["rb"],
    support: Some(Support {
        runtime: &Ruby,
        version: VERSION,
        packages: LIBRARIES,
        differences: &[
            "The standard library only, without bigdecimal or socket; gems cannot be installed.",
            "No sockets, fork or threads, and so no Timeout. Fibers work, and system and backticks start the sandbox's own commands.",
            "An assignment is echoed like any last expression: end the cell with ; for no result.",
            "Local time is UTC unless ENV['TZ'] is set. Native integers in pack and unpack are 32 bits.",
        ],
    }),
};

const PACKAGE: &str = "@ruby/4.0-wasm-wasi";
const ARGUMENTS: [&str; 3] = ["ruby", "-EUTF-8", "-e_=nil"];
const SIGINT: i32 = 2;

const INIT: &str = "ruby-init: func(args: list<string>) -> ()";
const EVAL: &str = "rb-eval-string-protect: func(str: string) -> tuple<handle<rb-abi-value>, s32>";
const TEXT_OF: &str = "rstring-ptr: func(value: handle<rb-abi-value>) -> string";

struct Ruby;

impl Runtime for Ruby {
    fn name(&self) -> &'static str {
        "ruby"
    }

    fn is_optional(&self) -> bool {
        true
    }

    fn revision(&self) -> u32 {
        3
    }

    fn protocol(&self) -> u32 {
        2
    }

    fn describe(&self) -> Description {
        Description::new(VERSION, "", LIBRARIES)
    }

    fn describe_protocol_1(&self) -> Description {
        let libraries = "json csv yaml erb rexml/document date time digest base64 securerandom \
            openssl zlib stringio strscan fileutils tempfile optparse logger ostruct \
            matrix prime benchmark minitest";
        Description::new("4.0.0", "", &libraries.split(' ').collect::<Vec<_>>())
    }

    fn released(&self) -> &'static [Released] {
        &[libc::RELEASED]
    }

    fn launch(&self, _: u32) -> Launch {
        Launch {
            argv: &["ruby"],
            environment: &[
                ("HOME", "/tmp"),
                ("TMPDIR", "/tmp"),
                ("LANG", "C.UTF-8"),
                ("PATH", SEARCH_PATH),
            ],
            link,
            interrupt: |guest| guest.below_stack(|guest| guest.call(signals::HANDLER, SIGINT)),
        }
    }

    fn assemble(&self, assembly: &mut Assembly) -> Result<Rewritten> {
        let package = assembly.package(PACKAGE)?;
        for name in ["LICENSE", "NOTICE"] {
            package
                .unpack(&format!("package/dist/{name}"), &assembly.licences("ruby").join(name))?;
        }
        // The same program as `ruby+stdlib.wasm`, but its functions still have their names.
        let wasm = package.read("package/dist/ruby.debug+stdlib.wasm")?;
        let mut rewrite = Rewrite::parse(&wasm)?;
        rewrite.export("free")?;
        signals::connect(&mut rewrite)?;
        unwinding::mend(&mut rewrite)?;
        libc::mend(&mut rewrite, Age::New)?;
        libc::read_the_processor_clock(&mut rewrite)?;
        time_zone::connect(&mut rewrite)?;
        channel::connect(&mut rewrite)?;
        rewrite.finish()
    }

    fn boot(&self, guest: &mut Guest<'_>) -> Result<()> {
        door::open(guest, Services::standard())?;
        guest.call::<(), ()>("_initialize", ())?;
        let mut list = Vec::new();
        for argument in ARGUMENTS {
            let (address, length) = give(guest, format!("{argument}\0").as_bytes())?;
            list.extend([address, length].map(u32::to_le_bytes).as_flattened());
        }
        let (list, _) = give(guest, &list)?;
        guest.call::<(u32, u32), ()>(INIT, (list, ARGUMENTS.len().try_into()?))?;
        // The module's own files hide all of `/usr`, so the guest cannot read the driver there.
        for (name, source) in sources::files(self, "driver/") {
            let (source, path) = (literal(source), format!("'{LIBRARY}/cellkeep/{name}'"));
            start(guest, &format!("RubyVM::InstructionSequence.compile({source}, {path}).eval"))?;
        }
        start(guest, "Cellkeep.boot")
    }

    fn give_variables(
        &self,
        guest: &mut Guest<'_>,
        variables: &BTreeMap<String, String>,
    ) -> Result<Completion> {
        variables::give(guest, variables)
    }

    fn ignored_variables(&self, protocol: u32) -> &'static [&'static str] {
        if protocol == 1 { &["TZ"] } else { &[] }
    }

    fn predates_lending(&self, _: &str, protocol: u32) -> bool {
        // Ruby reaches them by starting the toolbox's commands.
        protocol == 1
    }

    fn handle(&self, guest: &mut Guest<'_>, request: &Request<'_>) -> Result<Completion> {
        let request = literal(&serde_json::to_vec(request)?);
        let completion = evaluate(guest, &format!("::Cellkeep.handle({request})"))?;
        let mut completion: Completion = serde_json::from_slice(&completion)?;
        completion.notices.extend(guest.scratch::<time_zone::Zones>()?.notice.take());
        Ok(completion)
    }
}

/// The field at `offset` of a structure, for the code that the rewrite adds.
fn word(offset: u64) -> MemArg {
    MemArg { offset, align: 2, memory_index: 0 }
}

/// A handle is the Ruby value itself, so the host keeps no table. The other imports serve the `js`
/// gem, and trap.
fn link(linker: &mut Linker<Host>) -> Result<()> {
    for name in ["resource_new_rb-abi-value", "resource_get_rb-abi-value"] {
        linker.func_wrap("canonical_abi", name, |value: u32| value)?;
    }
    channel::link(linker)?;
    time_zone::link(linker)
}

/// A Ruby expression for `text`, in which nothing of it can be taken for code.
fn literal(text: &[u8]) -> String {
    format!("'{}'.unpack1('m0').force_encoding('UTF-8')", BASE64_STANDARD.encode(text))
}

/// Runs one step of the boot, and fails with the exception if it raises one.
fn start(guest: &mut Guest<'_>, code: &str) -> Result<()> {
    let failure =
        evaluate(guest, &format!("begin; {code}; ''; rescue Exception; $!.full_message; end"))?;
    ensure!(failure.is_empty(), "{}", String::from_utf8_lossy(&failure));
    Ok(())
}

/// Runs Ruby code that gives a string.
fn evaluate(guest: &mut Guest<'_>, code: &str) -> Result<Vec<u8>> {
    let source = give(guest, format!("{code}\0").as_bytes())?;
    let returned = guest.call(EVAL, source)?;
    let (value, raised) = pair(guest, returned)?;
    ensure!(raised == 0, "the cell left Ruby unable to report on it, or without the memory to");
    guest.call::<u32, ()>("free", source.0)?;
    let returned = guest.call(TEXT_OF, value)?;
    let (address, length) = pair(guest, returned)?;
    ensure!(length <= LARGEST_COMPLETION, "the driver's report is too large");
    let text = guest.bytes(address, length)?.to_vec();
    guest.call::<u32, ()>("cabi_post_rstring-ptr", returned)?;
    guest.call::<u32, ()>("canonical_abi_drop_rb-abi-value", value)?;
    Ok(text)
}

/// Copies `bytes` into newly allocated guest memory, and gives their address and length.
fn give(guest: &mut Guest<'_>, bytes: &[u8]) -> Result<(u32, u32)> {
    let length = u32::try_from(bytes.len())?;
    let address = guest.call("cabi_realloc", (0, 0, 4, length))?;
    guest.write(address, bytes)?;
    Ok((address, length))
}

/// The two words that a function with two results leaves at `address`.
fn pair(guest: &mut Guest<'_>, address: u32) -> Result<(u32, u32)> {
    let [a, b, c, d, second @ ..] = <[u8; 8]>::try_from(&*guest.bytes(address, 8)?)?;
    Ok((u32::from_le_bytes([a, b, c, d]), u32::from_le_bytes(second)))
}
