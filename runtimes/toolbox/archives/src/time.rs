//! Dates, in the zone that `TZ` names.

use std::sync::OnceLock;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rawzip::time::UtcDateTime;

/// Since 1970 began.
pub type Seconds = i64;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

static ZONE: OnceLock<TimeZone> = OnceLock::new();

/// Makes local time UTC. It must come before any date is shown.
pub fn use_utc() {
    ZONE.get_or_init(|| TimeZone::UTC);
}

fn offset(time: Seconds) -> Seconds {
    let zone = ZONE.get_or_init(TimeZone::system);
    Timestamp::from_second(time).map_or(0, |moment| zone.to_offset(moment).seconds().into())
}

/// The nearest local date from 1970 to 9999.
pub fn date(time: Seconds) -> UtcDateTime {
    UtcDateTime::from_unix(time.saturating_add(offset(time)).clamp(0, 253_402_300_799))
}

/// The moment at which a local clock shows what one in UTC shows at `time`.
pub fn from_local(time: Seconds) -> Seconds {
    time - offset(time - offset(time))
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

/// As `Fri Jan 31 23:59:59 2020`, and in UTC, as `file` gives it.
pub fn in_full(time: Seconds) -> String {
    use_utc();
    let day =
        ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"][(time / 86400).rem_euclid(7) as usize];
    format!("{day} {}:{:02} {}", without_year(time), date(time).second(), date(time).year())
}
