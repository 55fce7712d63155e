//! Time zones and formats of dates, where the library behind uutils reads them otherwise than GNU.

use std::env;
use std::ffi::OsString;

use jiff::tz::TimeZone;
use uucore::error::{UResult, USimpleError};

const CONVERSIONS: &str = "%aAbBcCdDeFgGhHIjklmMnNpPqrRsStTuUVwWxXyYzZ";

/// Makes an unknown `TZ` mean what it does to glibc: UTC, named by its first letters.
pub fn settle_zone(name_is_shown: bool) -> UResult<()> {
    let value = env::var_os("TZ").unwrap_or_default();
    let value = value.to_string_lossy();
    let name = value.strip_prefix(':').unwrap_or(&value);
    // The lookup ignores case, which the native one does not.
    if name.is_empty()
        || TimeZone::get(name).is_ok_and(|zone| zone.iana_name() == Some(name))
        || name == "/etc/localtime"
        || (name.starts_with('/') && TimeZone::try_system().is_ok())
    {
        return Ok(());
    }
    let rest = name.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
    let has_offset = rest.starts_with(|next| matches!(next, '0'..='9' | '+' | '-' | '<'));
    let rule =
        if has_offset { name.into() } else { format!("{}0", &name[..name.len() - rest.len()]) };
    // The name would be shown in capitals.
    if TimeZone::posix(&rule).is_err() || (name_is_shown && rule.contains(char::is_lowercase)) {
        return Err(USimpleError::new(1, format!("unknown time zone '{value}' in TZ")));
    }
    // SAFETY: there are no other threads.
    unsafe { env::set_var("TZ", rule) };
    Ok(())
}

/// Whether `format` may print the name of the zone.
pub fn shows_zone(format: &str) -> bool {
    format.contains('%') && format.contains('Z')
}

/// Settles the zone for `date`, and rewrites the format among its arguments.
pub fn settle_date(arguments: &mut [OsString]) -> UResult<()> {
    // Bad arguments are for `date` to report.
    let Ok(matches) = uu_date::uu_app().try_get_matches_from(&*arguments) else { return Ok(()) };
    let format = matches.get_one::<String>("format");
    if !matches.get_flag("universal") {
        settle_zone(format.is_none_or(|format| shows_zone(format)))?;
    }
    if let Some(format) = format
        && let Some(argument) = arguments.iter_mut().rfind(|argument| *argument == format.as_str())
    {
        *argument = with_known_conversions(format)?.into();
    }
    Ok(())
}

/// GNU prints an unknown conversion as it stands, and `E` and `O` change nothing in our locales.
fn with_known_conversions(mut format: &str) -> UResult<String> {
    let mut known = String::new();
    while let Some((text, rest)) = format.split_once('%') {
        let after = rest.trim_start_matches(|next| "_-^#+0123456789EO:".contains(next));
        let prefix = &rest[..rest.len() - after.len()];
        let (letter, after) = after.split_at(after.chars().next().map_or(0, char::len_utf8));
        let among = |letters: &str| !letter.is_empty() && letters.contains(letter);
        let modifier = prefix.trim_start_matches(|next| !"EO:".contains(next));
        let prefix = match (prefix, modifier) {
            (_, "") if among(CONVERSIONS) => prefix,
            (_, ":" | "::" | ":::") if letter == "z" => prefix,
            ("E", _) if among("cCxXyY") => "",
            ("O", _) if among("bBCdegGhHIjklmMSuUVwWy") => "",
            ("", _) => "%",
            _ => {
                let message = format!("the conversion '%{prefix}{letter}' is not supported");
                return Err(USimpleError::new(1, message));
            }
        };
        known.extend([text, "%", prefix, letter]);
        format = after;
    }
    Ok(known + format)
}
