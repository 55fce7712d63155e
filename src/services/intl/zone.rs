//! Time zones: their names, and their offsets from UTC.

use icu_time::zone::iana::IanaParserExtended;
use jiff::tz::{self, TimeZone};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::json;

use super::{LONGEST_NAME, refused};
use crate::services::{Answer, Call, Result};

/// A zone's name as the database spells it.
pub(super) fn name(call: &mut Call<'_>) -> Result<Answer> {
    let zone = tz::db().get(&call.text(LONGEST_NAME)?).ok();
    Answer::header(&zone.as_ref().and_then(TimeZone::iana_name))
}

/// The main name of the zone that a name such as `US/Pacific` stands for.
pub(super) fn canonical_name(call: &mut Call<'_>) -> Result<Answer> {
    let name = call.text(LONGEST_NAME)?;
    let known = IanaParserExtended::new().parse(&name);
    Answer::header(&if known.time_zone.is_unknown() { &name } else { known.canonical })
}

#[derive(Deserialize)]
struct Moment {
    /// Since 1970.
    seconds: i64,
}

/// The stretch of time around an instant in which a zone's offset does not change.
pub(super) fn period(call: &mut Call<'_>) -> Result<Answer> {
    let zone = tz::db().get(&call.text(LONGEST_NAME)?).map_err(refused)?;
    let time = Timestamp::from_second(call.header::<Moment>()?.seconds).map_err(refused)?;
    let just_after = time.checked_add(SignedDuration::from_secs(1)).map_err(refused)?;
    let [start, end] = [zone.preceding(just_after).next(), zone.following(time).next()]
        .map(|change| change.map(|change| change.timestamp().as_millisecond()));
    let info = zone.to_offset_info(time);
    Answer::header(&json!({
        "start": start,
        "end": end,
        "offset": i64::from(info.offset().seconds()) * 1000,
        "summer": info.dst().is_dst(),
    }))
}
