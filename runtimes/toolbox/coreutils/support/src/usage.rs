//! GNU's words for the commonest mistakes on a command line.

use clap::error::{ContextKind, Error, ErrorKind};

/// Prints `error` if it is one of those, and says whether it was.
pub fn report(command: &str, error: &Error) -> bool {
    let context = |kind| error.get(kind).map(ToString::to_string);
    let argument = context(ContextKind::InvalidArg).unwrap_or_default();
    let option = argument.split([' ', '=', '[']).next().unwrap_or_default();
    let message = match error.kind() {
        ErrorKind::UnknownArgument => match argument.strip_prefix('-') {
            Some(rest) if rest.starts_with('-') => format!("unrecognized option '{argument}'"),
            Some(letter) => format!("invalid option -- '{letter}'"),
            None => format!("extra operand '{argument}'"),
        },
        ErrorKind::MissingRequiredArgument if !argument.starts_with('-') => {
            "missing operand".into()
        }
        ErrorKind::InvalidValue
            if option.starts_with('-')
                && context(ContextKind::InvalidValue).is_some_and(|value| value.is_empty()) =>
        {
            format!("option '{option}' requires an argument")
        }
        _ => return false,
    };
    eprintln!("{command}: {message}\nTry '{command} --help' for more information.");
    true
}
