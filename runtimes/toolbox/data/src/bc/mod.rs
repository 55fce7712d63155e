//! `bc`: the calculator with numbers of any size, in GNU's dialect.

mod lexer;
mod machine;
mod number;
mod parser;
mod printer;
mod syntax;

use std::ffi::OsString;
use std::io::{Read, Write};

use lexopt::prelude::*;

use self::machine::{Machine, Stop};
use self::parser::Parser;
use self::syntax::Failure;
use crate::Outcome;
use crate::files::{self, Output};

pub fn run(mut arguments: lexopt::Parser, output: &mut Output) -> Outcome {
    let (mut names, mut machine) = (Vec::new(), Machine::new(output));
    while let Some(argument) = arguments.next()? {
        match argument {
            Short('l') | Long("mathlib") => {
                let library = include_bytes!("library.bc");
                execute(&mut machine, "library", &mut &library[..])?;
            }
            // There is no greeting to leave out.
            Short('q') | Long("quiet") => {}
            Short('h') | Long("help") => return files::help(output, "bc [-lq] [FILE...]"),
            Value(name) => names.push(name),
            other => return Err(other.unexpected().into()),
        }
    }
    for name in names.into_iter().chain([OsString::from("-")]) {
        let label = if name == "-" { "(standard_in)".into() } else { name.to_string_lossy() };
        if let Next::Quit = execute(&mut machine, &label, &mut files::open(&name)?)? {
            break;
        }
    }
    Ok(0)
}

enum Next {
    File,
    Quit,
}

/// As in GNU bc, an error drops the rest of its line and leaves the status 0.
fn execute(machine: &mut Machine, name: &str, input: &mut dyn Read) -> Outcome<Next> {
    let mut parser = Parser::new(input);
    loop {
        // Another program may wait for each answer before it asks again.
        if parser.lexer.is_drained() {
            machine.printer.output.flush()?;
        }
        let message = match parser.line() {
            Ok(None) => return Ok(Next::File),
            Ok(Some(statements)) => match machine.block(&statements) {
                Err(Stop::Halt) => return Ok(Next::Quit),
                Err(Stop::Output(error)) => return Err(error.into()),
                Err(Stop::Error(message)) => format!("Runtime error: {message}"),
                _ => continue,
            },
            Err(Failure::Quit) => return Ok(Next::Quit),
            Err(Failure::Input(error)) => return Err(error.into()),
            Err(Failure::Syntax(message)) => format!("{name} {}: {message}", parser.skip_line()),
        };
        machine.printer.output.flush()?;
        eprintln!("{message}");
    }
}
