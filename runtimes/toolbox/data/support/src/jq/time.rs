//! jq's functions for dates.

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime;

pub use crate::clock::now;
use crate::clock::{self, Fields, Zone};

const OUT_OF_RANGE: &str = "error converting number of seconds since epoch to datetime";

/// Year, month from 0, day, hour, minute, second, day of the week and day of the year from 0.
pub type BrokenDownTime = [f64; 8];

#[derive(Clone, Copy)]
pub enum TimeInput<'a> {
    Number(f64),
    /// `None` stands for an element that is no number.
    Array(&'a [Option<f64>]),
    Other,
}

pub struct Parsed {
    pub tm: BrokenDownTime,
    /// What followed the date.
    pub rest: Option<String>,
}

fn broken_down(time: DateTime) -> BrokenDownTime {
    [
        time.year().into(),
        (time.month() - 1).into(),
        time.day().into(),
        time.hour().into(),
        time.minute().into(),
        time.second().into(),
        time.weekday().to_sunday_zero_offset().into(),
        (time.day_of_year() - 1).into(),
    ]
}

fn fields(elements: &[Option<f64>]) -> Option<Fields> {
    let mut fields = [1900, 0, 0, 0, 0, 0];
    for (field, element) in fields.iter_mut().zip(elements) {
        *field = element.filter(|number| !number.is_nan())? as i64;
    }
    fields[1] = fields[1].checked_add(1)?;
    Some(fields)
}

fn break_down(name: &str, input: TimeInput, zone: Zone) -> Result<BrokenDownTime, String> {
    let TimeInput::Number(seconds) = input else {
        return Err(format!("{name}() requires numeric inputs"));
    };
    let mut time = broken_down(clock::at(seconds as i64, zone).ok_or(OUT_OF_RANGE)?.datetime());
    time[5] += seconds - seconds.floor();
    Ok(time)
}

pub fn gmtime(input: TimeInput) -> Result<BrokenDownTime, String> {
    break_down("gmtime", input, Zone::Utc)
}

pub fn localtime(input: TimeInput) -> Result<BrokenDownTime, String> {
    break_down("localtime", input, Zone::local())
}

pub fn mktime(input: TimeInput) -> Result<f64, String> {
    let TimeInput::Array(elements) = input else {
        return Err("mktime requires array inputs".into());
    };
    let fields = fields(elements).ok_or("mktime requires parsed datetime inputs")?;
    Ok(clock::seconds(fields, Zone::Utc).ok_or("invalid gmtime representation")? as f64)
}

fn write(name: &str, input: TimeInput, format: Option<&str>, zone: Zone) -> Result<String, String> {
    let seconds = match input {
        TimeInput::Number(seconds) => Some(seconds as i64),
        TimeInput::Array(elements) => fields(elements).and_then(|all| clock::seconds(all, zone)),
        TimeInput::Other => None,
    };
    let seconds = seconds.ok_or_else(|| format!("{name}/1 requires parsed datetime inputs"))?;
    let format = format.ok_or_else(|| format!("{name}/1 requires a string format"))?;
    Ok(clock::format(format, seconds, zone).ok_or(OUT_OF_RANGE)?)
}

pub fn strftime(input: TimeInput, format: Option<&str>) -> Result<String, String> {
    write("strftime", input, format, Zone::Named("UTC"))
}

pub fn strflocaltime(input: TimeInput, format: Option<&str>) -> Result<String, String> {
    write("strflocaltime", input, format, Zone::local())
}

pub fn strptime(input: Option<&str>, format: Option<&str>) -> Result<Parsed, String> {
    let (input, format) =
        input.zip(format).ok_or("strptime/1 requires string inputs and arguments")?;
    parse(input, format)
        .ok_or_else(|| format!("date \"{input}\" does not match format \"{format}\""))
}

fn parse(input: &str, format: &str) -> Option<Parsed> {
    // The C library takes names in full or cut short, and an offset in any form. It skips a zone.
    let names = [("%b", "%b"), ("%b", "%B"), ("%B", "%b"), ("%a", "%A"), ("%A", "%a")];
    let zones = [("%z", "%z"), ("%z", "%:z"), ("%z", "Z"), ("%z", "%:::z"), ("%Z", "%Q")];
    let mut forms = names.into_iter().flat_map(|name| zones.map(|zone| (name, zone)));
    let (parts, rest) = forms.find_map(|(name, zone)| {
        let format = format.replace(name.0, name.1).replace(zone.0, zone.1);
        let (parts, length) = strtime::BrokenDownTime::parse_prefix(format, input).ok()?;
        let rest = input.get(length..)?;
        rest.chars().next().is_none_or(|next| next.is_ascii_whitespace()).then_some((parts, rest))
    })?;
    let rest = (!rest.is_empty()).then(|| rest.into());
    if let Some(time) = parts.timestamp() {
        let tm = broken_down(clock::at(time.as_second(), Zone::local())?.datetime());
        return Some(Parsed { tm, rest });
    }
    // What the format lacks is zero to the C library, and the day 0 is the last of the month before.
    let (year, month, day) = match parts.to_date() {
        Ok(date) => (date.year(), date.month(), date.day()),
        Err(_) => {
            (parts.year().unwrap_or(1900), parts.month().unwrap_or(1), parts.day().unwrap_or(0))
        }
    };
    let mut tm = broken_down(Date::new(year, month, 1).ok()?.at(0, 0, 0, 0));
    let later = f64::from(day - 1);
    (tm[2], tm[6], tm[7]) = (day.into(), (tm[6] + later).rem_euclid(7.), tm[7] + later);
    if parts.year().is_none() && parts.month().is_none() && day == 0 {
        // These are the marks that jq sets before it parses.
        (tm[6], tm[7]) = (8., 367.);
    }
    let time = [parts.hour(), parts.minute(), parts.second()];
    tm[3..6].copy_from_slice(&time.map(|part| part.unwrap_or(0).into()));
    Some(Parsed { tm, rest })
}
