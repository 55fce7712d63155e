//! The options and files of sed. The crate of uutils parses and runs the script.

mod in_place;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use sed::sed::command::{Address, CharacterMode, Command, ProcessingContext};
use sed::sed::compiler::compile;
use sed::sed::processor::{process_file, reset_latched_address_ranges};
use sed::sed::script_line_provider::ScriptValue;
use support::error::{UResult, complain, get_exit_code};
use support::sed::{Input, Output};
use support::stdio::Stdout;

use crate::Result;
use crate::arguments::{Arguments, unknown};
use in_place::Replacement;

const USAGE: &str = "sed [OPTION]... [SCRIPT] [FILE]...
  -n  print only on request    -e SCRIPT, -f FILE  add to the script
  -E  extended syntax          -i[SUFFIX]          edit in place, with a backup if SUFFIX is given
  -s  keep files separate      -z                  lines end with NUL
  -u  do not buffer            -l WIDTH            wrap the output of l
  --posix, --sandbox, --follow-symlinks";

pub fn main() -> Result<i32> {
    let (scripts, files, mut context) = options()?;
    let outcome = run(scripts, files, &mut context);
    Output::flush_named()?;
    Ok(outcome.unwrap_or_else(|error| {
        complain(&error);
        error.status
    }))
}

fn options() -> Result<(Vec<ScriptValue>, Vec<PathBuf>, ProcessingContext)> {
    let (mut arguments, mut scripts) = (Arguments::new(USAGE), Vec::new());
    let mut context = ProcessingContext { length: 70, ..Default::default() };
    if patterns::locale_is_bytes() {
        context.character_mode = CharacterMode::Byte;
    }
    while let Some(option) = arguments.next_option()? {
        match &*option {
            "-n" | "--quiet" | "--silent" => context.quiet = true,
            "-e" | "--expression" => scripts.push(ScriptValue::StringVal(arguments.bytes()?)),
            "-f" | "--file" => scripts.push(ScriptValue::PathVal(arguments.value()?.into())),
            "-E" | "-r" | "--regexp-extended" => context.regex_extended = true,
            "-i" | "--in-place" => {
                (context.in_place, context.separate) = (true, true);
                context.in_place_suffix = arguments.attached().filter(|suffix| !suffix.is_empty());
            }
            "-l" | "--line-length" => context.length = arguments.number("line length")?,
            "-s" | "--separate" => context.separate = true,
            "-u" | "--unbuffered" => context.unbuffered = true,
            "-z" | "--null-data" | "--zero-terminated" => support::sed::set_line_end(0),
            "--posix" => context.posix = true,
            "--sandbox" => context.sandbox = true,
            "--follow-symlinks" => context.follow_symlinks = true,
            // Every file is opened as binary.
            "-b" | "--binary" => {}
            _ => return unknown(&option),
        }
    }
    let mut operands = arguments.operands.into_iter();
    if scripts.is_empty() {
        let script = operands.next().ok_or_else(|| format!("no script\nUsage: {USAGE}"))?;
        scripts.push(ScriptValue::StringVal(script.into_encoded_bytes()));
    }
    Ok((scripts, operands.map(Into::into).collect(), context))
}

fn run(
    scripts: Vec<ScriptValue>,
    mut files: Vec<PathBuf>,
    context: &mut ProcessingContext,
) -> UResult<i32> {
    let script = compile(scripts, context)?;
    if files.is_empty() && context.in_place {
        complain("no input files");
        return Ok(4);
    } else if files.is_empty() {
        files.push("-".into());
    }
    // GNU's sed carries the end of such a range over from one file to the next.
    let ends_at_multiple =
        |range: &Rc<RefCell<Command>>| matches!(range.borrow().addr2, Some(Address::StepEnd(_)));
    if context.separate && files.len() > 1 && context.range_commands.iter().any(ends_at_multiple) {
        complain("with -s or -i, addr,~N takes only one file here");
        return Ok(1);
    }
    context.hold.has_newline = true;
    let (mut stdout, mut status) = (Output::new(Stdout), 0);
    for stream in files.chunks(if context.separate { 1 } else { files.len() }) {
        let mut input = Input::new(stream.into(), context.unbuffered);
        if !context.in_place {
            process(&script, &mut input, &mut stdout, context)?;
        } else if !input.last_line()? || input.status == 0 {
            let (replacement, mut output) = Replacement::begin(&stream[0], context)?;
            process(&script, &mut input, &mut output, context)?;
            output.flush()?;
            replacement.finish(context.in_place_suffix.as_deref())?;
        }
        status = status.max(input.status);
        if context.stop_processing {
            break;
        }
    }
    Ok(if status == 0 { get_exit_code() } else { status })
}

fn process(
    script: &Option<Rc<RefCell<Command>>>,
    input: &mut Input,
    output: &mut Output,
    context: &mut ProcessingContext,
) -> UResult<()> {
    context.line_number = 0;
    context.hold.content.clear();
    context.named_readers.values().for_each(|reader| reader.borrow_mut().rewind());
    reset_latched_address_ranges(&mut context.range_commands);
    process_file(script.clone(), input, output, context)
}
