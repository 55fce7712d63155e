//! The shell and its commands, which `runtimes/toolbox/` builds from published crates.
//!
//! The shell is an interpreter like any other. Each other module holds several commands, and is only
//! ever started as a process.

mod channel;

use std::collections::BTreeMap;

use serde_json::json;
use wasmtime::Result;

pub(crate) use channel::Fork;

use crate::bundle::rewrite::{Rewrite, Rewritten};
use crate::bundle::{Assembly, Completion, Description, Request, Runtime};
use crate::language::{Language, SEARCH_PATH, Support};
use crate::sandbox::{Guest, Launch};
use crate::services::{Services, door};

const BASH_VERSION: &str = "5.2";

pub(super) const BASH: Language = Language {
    name: "bash",
    aliases: &["sh", "shell"],
    extensions: &["sh", "bash"],
    support: Some(Support {
        runtime: &SHELL,
        version: BASH_VERSION,
        packages: &[],
        differences: &[
            "`ls /usr/bin` lists the commands: coreutils, grep, rg, sed, awk, find, diff, patch, jq, tar, zip, python, node, sqlite3 and more. No git or compiler.",
            "Variables, functions, options and the working folder last between cells. Background jobs end with their cell: wait for them.",
            "Links cannot be made.",
        ],
    }),
};

pub(super) const AWK: Language = command_as_language("awk", &["awk"], "5");
pub(super) const JQ: Language = command_as_language("jq", &["jq"], "1.8");

/// The shell runs such a language's code as the program of the command with the same name.
const fn command_as_language(
    name: &'static str,
    extensions: &'static [&'static str],
    version: &'static str,
) -> Language {
    let differences = &["Each cell is a whole program, whose input is `stdin`. No variables last."];
    let support = Support { runtime: &SHELL, version, packages: &[], differences };
    Language { name, aliases: &[], extensions, support: Some(support) }
}

static SHELL: Module = Module { name: "bash", file: "shell" };
static COMMANDS: [&dyn Runtime; 7] = [
    &Module { name: "coreutils", file: "coreutils" },
    &Module { name: "text", file: "text" },
    &Module { name: "data", file: "data" },
    &Module { name: "archives", file: "archives" },
    &Module { name: "codecs", file: "codecs" },
    &Module { name: "sheets", file: "sheets" },
    // Setup stops at the first that fails, and only this one has packages to fetch: its fonts.
    &Module { name: "pages", file: "pages" },
];

struct Module {
    name: &'static str,
    /// The name of its folder in the toolbox, and of the module that is built from that.
    file: &'static str,
}

impl Module {
    fn is_shell(&self) -> bool {
        self.name == SHELL.name
    }
}

impl Runtime for Module {
    fn name(&self) -> &'static str {
        self.name
    }

    fn toolbox_module(&self) -> Option<&'static str> {
        Some(self.file)
    }

    fn companions(&self) -> &'static [&'static dyn Runtime] {
        if self.is_shell() { &COMMANDS } else { &[] }
    }

    fn set_up_as(&self) -> &'static str {
        SHELL.name
    }

    fn is_optional(&self) -> bool {
        true
    }

    fn has_fonts(&self) -> bool {
        self.name == "pages"
    }

    fn revision(&self) -> u32 {
        1
    }

    fn protocol(&self) -> u32 {
        3
    }

    fn describe(&self) -> Description {
        Description::new(if self.is_shell() { BASH_VERSION } else { "" }, "", &[])
    }

    fn launch(&self, _: u32) -> Launch {
        Launch {
            argv: &["bash"],
            environment: &[
                ("HOME", "/tmp"),
                ("LANG", "C.UTF-8"),
                ("PATH", SEARCH_PATH),
                ("TMPDIR", "/tmp"),
                ("USER", "user"),
            ],
            link: channel::link,
            // Only the shell is ever interrupted: a process is trapped at once.
            interrupt: |guest| guest.below_stack(|guest| guest.call("cellkeep_interrupt", ())),
        }
    }

    fn assemble(&self, assembly: &mut Assembly) -> Result<Rewritten> {
        Rewrite::parse(&assembly.module()?)?.finish()
    }

    /// A command's image is its module's first memory.
    fn boot(&self, guest: &mut Guest<'_>) -> Result<()> {
        door::open(guest, Services::standard())?;
        if self.is_shell() { guest.call("_start", ()) } else { Ok(()) }
    }

    fn give_variables(
        &self,
        guest: &mut Guest<'_>,
        variables: &BTreeMap<String, String>,
    ) -> Result<Completion> {
        /// What a shell of protocol 2 answers, which so has never been given any.
        const UNKNOWN_TASK: i32 = 2;
        let request = json!({ "task": "give_variables", "variables": variables });
        let completion = channel::exchange(guest, &request)?;
        let needs_nothing = completion.exit_code == UNKNOWN_TASK && variables.is_empty();
        Ok(if needs_nothing { Completion::default() } else { completion })
    }

    fn handle(&self, guest: &mut Guest<'_>, request: &Request<'_>) -> Result<Completion> {
        if self.is_shell() {
            return channel::exchange(guest, request);
        }
        guest.call("_start", ()).map(|()| Completion::default())
    }
}

/// Runs `work` in a copy of the guest that gave it to [`Fork`].
pub(crate) fn run_copy(guest: &mut Guest<'_>, work: u32) -> Result<Completion> {
    let exit_code = guest.call("cellkeep_forked", work)?;
    Ok(Completion { exit_code, ..Completion::default() })
}
