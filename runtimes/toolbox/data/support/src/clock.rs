//! Dates as the C library handles them, with the time zones that WASI's lacks.

use std::sync::LazyLock;

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime::{BrokenDownTime, Config, PosixCustom};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp, Zoned};

/// Year, month, day, hour, minute and second. Each may be out of its range, and then carries over.
pub type Fields = [i64; 6];

#[derive(Clone, Copy, PartialEq)]
pub enum Zone<'a> {
    Utc,
    /// By a value of `TZ`. As in the C library, one that is not known means UTC.
    Named(&'a str),
}

impl Zone<'_> {
    pub fn local() -> Self {
        static NAME: LazyLock<String> = LazyLock::new(|| std::env::var("TZ").unwrap_or_default());
        Self::Named(&NAME)
    }

    fn rules(self) -> TimeZone {
        let Self::Named(name) = self else { return TimeZone::UTC };
        match name.trim_start_matches(':') {
            "" => TimeZone::UTC,
            name => TimeZone::get(name).or_else(|_| TimeZone::posix(name)).unwrap_or(TimeZone::UTC),
        }
    }
}

/// Seconds since 1970, to the microsecond.
pub fn now() -> f64 {
    Timestamp::now().as_microsecond() as f64 / 1e6
}

pub fn at(seconds: i64, zone: Zone) -> Option<Zoned> {
    Some(Zoned::new(Timestamp::from_second(seconds).ok()?, zone.rules()))
}

fn civil([year, month, day, hour, minute, second]: Fields) -> Option<DateTime> {
    let months = year.checked_mul(12)?.checked_add(month)?.checked_sub(1)?;
    let year = months.div_euclid(12).try_into().ok()?;
    let first = Date::new(year, months.rem_euclid(12) as i8 + 1, 1).ok()?;
    let [day, hour, minute, second] = [day, hour, minute, second].map(i128::from);
    let seconds = (((day - 1) * 24 + hour) * 60 + minute) * 60 + second;
    first.at(0, 0, 0, 0).checked_add(SignedDuration::from_secs(seconds.try_into().ok()?)).ok()
}

/// What `mktime` gives: seconds since 1970.
pub fn seconds(fields: Fields, zone: Zone) -> Option<i64> {
    Some(zone.rules().to_timestamp(civil(fields)?).ok()?.as_second())
}

/// As [`seconds`], for a caller who says whether summer time applies.
pub fn seconds_in_season(fields: Fields, zone: Zone, summer: bool) -> Option<i64> {
    let (civil, rules) = (civil(fields)?, zone.rules());
    let near = rules.to_timestamp(civil).ok()?;
    let offset: Option<Offset> = [0, -91, 91, -182].into_iter().find_map(|days| {
        let then = near.checked_add(SignedDuration::from_hours(24 * days)).ok()?;
        let info = rules.to_offset_info(then);
        (info.dst().is_dst() == summer).then(|| info.offset())
    });
    Some(offset.map_or(Ok(near), |offset| offset.to_timestamp(civil)).ok()?.as_second())
}

/// What `strftime` gives.
pub fn format(format: &str, seconds: i64, zone: Zone) -> Option<String> {
    let (mut known, mut rest) = (String::new(), format);
    while let Some((before, after)) = rest.split_once('%') {
        let letter = after.trim_start_matches(|c: char| c.is_ascii_digit() || "_-^#".contains(c));
        let flags = &after[..after.len() - letter.len()];
        let mut chars = letter.strip_prefix(['E', 'O']).unwrap_or(letter).chars();
        known += before;
        match chars.next() {
            Some('Z') if zone == Zone::Utc => known += "GMT",
            Some(c) if "%AaBbCcDdeFGgHhIjklMmnPpRrSsTtUuVWwXxYyZz".contains(c) => {
                known += &format!("%{flags}{c}");
            }
            // The C library copies what it does not know, and jiff knows more.
            other => known += &format!("%%{flags}{}", String::from_iter(other)),
        }
        rest = chars.as_str();
    }
    let config = Config::new().custom(PosixCustom::new()).lenient(true);
    BrokenDownTime::from(&at(seconds, zone)?).to_string_with_config(&config, known + rest).ok()
}
