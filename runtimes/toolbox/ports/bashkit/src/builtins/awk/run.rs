//! Starts a program as its command line says.

use std::sync::Arc;

use support::awk::options::{Options, assignment};
use support::awk::{escapes, text};

use super::ast::{Source, VarRef, special};
use super::interp::{Elem, Interp, Limits, R};
use super::io::Io;
use super::parser::Parser;
use super::value::Value;

/// Runs the command `name`, and gives its status.
pub fn awk(name: &str) -> i32 {
    let options = Options::of_process();
    let (mut source, mut sources) = (String::new(), Vec::new());
    for (name, piece) in &options.sources {
        sources.push(Source { name: name.clone(), start: source.len() });
        source = source + piece + "\n";
    }
    source.pop();
    let program = match Parser::new(&source, &sources).parse_program() {
        Ok(program) => Arc::new(program),
        Err(error) => {
            let (message, status) = super::format_parse_error(&source, &sources, &error);
            eprint!("{message}");
            return status;
        }
    };
    // Otherwise `f (x)` would silently join an empty variable and `x`.
    if let Some(function) = program.funcs.iter().find(|it| program.globals.contains(&it.name)) {
        let name = &function.name;
        eprintln!("awk: error: function `{name}' is used as a variable, or has a space before `('");
        return 1;
    }
    let limits = Limits { max_loop: usize::MAX, max_total_loop: usize::MAX, max_mem: usize::MAX };
    match Interp::new(program, Io::default(), limits) {
        Ok(mut interp) => interp.prepare(name, options).map_or(2, |()| interp.run()),
        Err(message) => {
            eprintln!("awk: error: {message}");
            1
        }
    }
}

impl Interp {
    fn prepare(&mut self, name: &str, options: Options) -> R<()> {
        let decode = |word: std::ffi::OsString| text::decode(word.as_encoded_bytes());
        let environment = std::env::vars_os().map(|(name, value)| (decode(name), decode(value)));
        self.fill_special(special::ENVIRON, environment.collect())?;
        let count = Value::Num(options.operands.len() as f64 + 1.);
        self.set_var(VarRef::Global(special::ARGC), count)?;
        let arguments = [name.into()].into_iter().chain(options.operands).enumerate();
        self.fill_special(special::ARGV, arguments.map(|(at, it)| (at.to_string(), it)).collect())?;
        self.fill_special(special::PROCINFO, support::awk::options::about_process())?;
        self.assign_by_name("ARGIND", Value::Num(0.))?;
        self.io.in_place = options.in_place;
        if options.csv {
            self.csv = true;
            self.assign_by_name("FS", Value::Str(",".into()))?;
        }
        for word in &options.assignments {
            let Some((name, value)) = assignment(word) else {
                return Err(self.fatal(&format!("`{word}' is not in `var=value' form")));
            };
            self.assign_by_name(name, Value::from_input(escapes::in_argument(value)))?;
        }
        Ok(())
    }

    fn fill_special(&mut self, variable: u32, elements: Vec<(String, String)>) -> R<()> {
        let array = self.array_of_var(VarRef::Global(variable))?;
        for (key, value) in elements {
            self.elem_store(array, key, Elem::Val(Value::from_input(value)));
        }
        Ok(())
    }

    /// A variable that the program never names has no place, and needs none.
    pub(super) fn assign_by_name(&mut self, name: &str, value: Value) -> R<()> {
        match self.prog.globals.iter().position(|global| global == name) {
            Some(slot) => self.set_var(VarRef::Global(slot as u32), value),
            None => Ok(()),
        }
    }
}
