//! Starts the find and xargs of uutils.

use std::cell::RefCell;
use std::io::{self, Write};
use std::time::SystemTime;

use findutils::find::{Dependencies, StandardDependencies, find_main};
use support::stdio::Stdout;

use crate::Result;

/// Gives find the output that `main` and `-exec` flush.
struct Buffered {
    output: RefCell<Stdout>,
    standard: StandardDependencies,
}

impl Dependencies for Buffered {
    fn get_output(&self) -> &RefCell<dyn Write> {
        &self.output
    }

    fn now(&self) -> SystemTime {
        self.standard.now()
    }

    fn confirm(&self, prompt: &str) -> bool {
        let _ = Stdout.flush();
        self.standard.confirm(prompt)
    }
}

fn words() -> io::Result<Vec<String>> {
    let invalid = |word| io::Error::other(format!("the argument {word:?} is not UTF-8"));
    std::env::args_os().map(|word| word.into_string().map_err(invalid)).collect()
}

pub fn find() -> Result<i32> {
    let buffered = Buffered { output: Stdout.into(), standard: StandardDependencies::new() };
    Ok(find_main(&Vec::from_iter(words()?.iter().map(String::as_str)), &buffered))
}

pub fn xargs() -> Result<i32> {
    let mut words = words()?;
    // The crate's parser wants `=` before a value that may be left out.
    let mut is_value = false;
    for word in &mut words[1..] {
        if !std::mem::take(&mut is_value) {
            let Some(letters) = word.strip_prefix('-') else { break };
            let rest = letters.trim_start_matches(['0', 'r', 't', 'x']);
            is_value = rest.len() == 1 && "adnEILPs".contains(rest);
            if rest.len() > 1 && rest.starts_with(['e', 'i', 'l']) {
                word.insert(word.len() - rest.len() + 1, '=');
            }
        }
    }
    let status = findutils::xargs::xargs_main(&Vec::from_iter(words.iter().map(String::as_str)));
    let of_commands = support::xargs::finish();
    Ok(if status == 0 { of_commands } else { status })
}
