//! Dates. Local time is always UTC.

use rawzip::time::UtcDateTime;

/// Since 1970 began.
pub type Seconds = i64;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The nearest date from 1970 to 9999.
pub fn date(time: Seconds) -> UtcDateTime {
    UtcDateTime::from_unix(time.clamp(0, 253_402_300_799))
}

pub fn month(date: &UtcDateTime) -> &'static str {
    MONTHS[usize::from(date.month() - 1)]
}

/// As `2020-01-31 23:59`.
pub fn to_the_minute(time: Seconds) -> String {
    let date = date(time);
    let (year, month, day) = (date.year(), date.month(), date.day());
    format!("{year}-{month:02}-{day:02} {:02}:{:02}", date.hour(), date.minute())
}

pub fn to_the_second(time: Seconds) -> String {
    format!("{}:{:02}", to_the_minute(time), date(time).second())
}

/// As `Jan 31 23:59`.
pub fn without_year(time: Seconds) -> String {
    let date = date(time);
    format!("{} {:2} {:02}:{:02}", month(&date), date.day(), date.hour(), date.minute())
}

/// As `Fri Jan 31 23:59:59 2020`.
pub fn in_full(time: Seconds) -> String {
    let day =
        ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"][(time / 86400).rem_euclid(7) as usize];
    format!("{day} {}:{:02} {}", without_year(time), date(time).second(), date(time).year())
}
