//! awk's command line.

use std::ffi::OsString;
use std::process::exit;
use std::{fs, io};

use lexopt::prelude::*;

use super::text;

/// The release of gawk that this follows.
const GAWK: &str = "5.2.1";
const USAGE: &str = "\
Usage: awk [OPTION...] 'program' [FILE | NAME=VALUE]...
  -F, --field-separator FS     -v, --assign NAME=VALUE
  -f, --file PROGRAM_FILE      -e, --source PROGRAM
  -b, --characters-as-bytes    -k, --csv
  -i, --include PROGRAM_FILE   -i inplace";

#[derive(Default)]
pub struct Options {
    /// The pieces of the program, each after its name for messages.
    pub sources: Vec<(String, String)>,
    /// Each should be `name=value`.
    pub assignments: Vec<String>,
    pub operands: Vec<String>,
    pub csv: bool,
    /// With `-i inplace`, the suffix of the backups. If it is empty, none are kept.
    pub in_place: Option<String>,
}

impl Options {
    /// Ends the process if the command line is wrong, or asks only for help.
    pub fn of_process() -> Self {
        if crate::has_c_locale() {
            text::count_bytes();
        }
        Self::parse().unwrap_or_else(|error| {
            eprintln!("awk: {error}\n{USAGE}");
            exit(1)
        })
    }

    fn parse() -> Result<Self, lexopt::Error> {
        let decode = |word: OsString| text::decode(word.as_encoded_bytes());
        let (mut options, mut parser) = (Self::default(), lexopt::Parser::from_env());
        let mut libraries = Vec::new();
        // In `-F=` the sign is the separator.
        parser.set_short_equals(false);
        while let Some(argument) = parser.next()? {
            match argument {
                Short('F') | Long("field-separator") => {
                    options.assignments.push(format!("FS={}", decode(parser.value()?)));
                }
                Short('v') | Long("assign") => options.assignments.push(decode(parser.value()?)),
                Short('f') | Long("file") => options.sources.push(source(decode(parser.value()?))),
                Short('e') | Long("source") => options.add_program(decode(parser.value()?)),
                Short('b') | Long("characters-as-bytes") => {
                    text::count_bytes();
                    let earlier = options.sources.iter_mut().map(|(_, program)| program);
                    earlier.chain(&mut options.assignments).for_each(|it| *it = text::rejoin(it));
                }
                Short('i') | Long("include") => match decode(parser.value()?) {
                    name if name == "inplace" => options.in_place = Some(String::new()),
                    name => libraries.push(source(name)),
                },
                Short('k') | Long("csv") => options.csv = true,
                // As in gawk, intervals are always on.
                Short('r') | Long("re-interval") => {}
                Short('h') | Long("help") => {
                    println!("{USAGE}");
                    exit(0)
                }
                Short('V') | Long("version") => {
                    println!("awk (bashkit), which follows GNU Awk {GAWK}");
                    exit(0)
                }
                Value(first) => {
                    options.operands.push(decode(first));
                    options.operands.extend(parser.raw_args()?.map(decode));
                }
                other => return Err(other.unexpected()),
            }
        }
        if options.sources.is_empty() {
            if options.operands.is_empty() {
                return Err("no program was given".into());
            }
            let program = options.operands.remove(0);
            options.add_program(program);
        }
        options.sources.splice(..0, libraries);
        if let Some(suffix) = &mut options.in_place {
            options.assignments.retain(|word| match word.split_once('=') {
                Some(("inplace::suffix" | "INPLACE_SUFFIX", value)) => {
                    value.clone_into(suffix);
                    false
                }
                _ => true,
            });
        }
        Ok(options)
    }

    fn add_program(&mut self, program: String) {
        self.sources.push(("cmd. line".into(), program));
    }
}

fn source(name: String) -> (String, String) {
    let mut bytes = Vec::new();
    let read = match &name[..] {
        "-" => io::Read::read_to_end(&mut io::stdin(), &mut bytes).map(|_| bytes),
        _ => fs::read(text::for_system(&name)),
    };
    let bytes = read.unwrap_or_else(|error| {
        let reason = crate::reason(&error);
        eprintln!("awk: fatal: cannot open source file `{name}' for reading: {reason}");
        exit(2)
    });
    (name, text::decode(&bytes))
}

/// Splits `name=value`, if the word is that.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric())
    })
}

/// The elements of `PROCINFO`.
pub fn about_process() -> Vec<(String, String)> {
    let (pid, parent) = posix::host::this_process().map_or((0, 0), |it| (it.pid, it.parent));
    let facts = [
        ("pid", &pid.to_string()[..]),
        ("platform", "posix"),
        ("ppid", &parent.to_string()),
        ("strftime", "%a %b %e %H:%M:%S %Z %Y"),
        ("version", GAWK),
    ];
    facts.map(|(name, value)| (name.into(), value.into())).into()
}
