//! `trap`.

use brush_core::SourceInfo;
use brush_core::port::{Result, fail};
use brush_core::traps::TrapSignal;
use shell_support::signals;

use super::options::Options;
use super::{Call, print, quoted, succeed_if};

pub fn trap(call: &mut Call<'_>) -> Result {
    let options = Options::take(&mut call.words, "lp")?;
    if options.has('l') {
        return print(&table());
    }
    let lists = options.has('p') || call.words.is_empty();
    let command = match &call.words[..] {
        _ if lists => None,
        [only] if only.parse::<TrapSignal>().is_err() => {
            return Err(fail(2, "usage: trap [-lp] [[arg] signal_spec ...]"));
        }
        [_] => None,
        [first, ..] if first.parse::<u8>().is_ok() => None,
        _ => Some(call.words.remove(0)).filter(|command| command != "-"),
    };
    let mut chosen = Vec::new();
    for word in &call.words {
        match word.parse::<TrapSignal>() {
            Ok(signal) => chosen.push(signal),
            Err(error) => call.complain(error),
        }
    }
    let is_valid = chosen.len() == call.words.len();
    if lists {
        if call.words.is_empty() {
            chosen.extend((0..32).flat_map(TrapSignal::try_from));
            chosen.extend([TrapSignal::Debug, TrapSignal::Err, TrapSignal::Return]);
        }
        let traps = call.shell.port.parents_traps.as_ref().unwrap_or(call.shell.traps());
        let line = |signal| {
            let prefix = if matches!(signal, TrapSignal::Signal(_)) { "SIG" } else { "" };
            Some(format!(
                "trap -- {} {prefix}{signal}\n",
                quoted(&traps.get_handler(signal)?.command)
            ))
        };
        print(&chosen.into_iter().filter_map(line).collect::<String>())?;
    } else {
        let traps = call.shell.traps_mut();
        for signal in chosen {
            match &command {
                Some(command) => {
                    traps.register_handler(signal, command.clone(), SourceInfo::default())
                }
                None => traps.remove_handlers(signal),
            }
        }
        call.shell.port.parents_traps = None;
        call.shell.apply_traps();
    }
    succeed_if(is_valid)
}

/// What `trap -l` and `kill -l` print.
pub fn table() -> String {
    let entry = |(name, number): (&&str, usize)| {
        let is_last = number % 5 == 0 || number == signals::NAMES.len();
        format!("{number:2}) SIG{name}{}", if is_last { '\n' } else { '\t' })
    };
    signals::NAMES.iter().zip(1..).map(entry).collect()
}
