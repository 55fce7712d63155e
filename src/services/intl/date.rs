//! Dates and times, in the Gregorian calendar.
//!
//! ICU4X chooses a pattern from a set of fields and one length, where `Intl` gives each field a
//! width. So the driver asks for the nearest pattern, adjusts it, and has that formatted.

use icu_calendar::{AnyCalendarKind, Gregorian};
use icu_datetime::fieldsets::builder::{DateFields, FieldSetBuilder, ZoneStyle};
use icu_datetime::fieldsets::enums::CompositeFieldSet;
use icu_datetime::input::{Date, Time, TimeZone, TimeZoneInfo, UtcOffset, ZonedDateTime};
use icu_datetime::options::{Length, TimePrecision, YearStyle};
use icu_datetime::pattern::{DateTimePattern, FixedCalendarDateTimeNames};
use icu_datetime::{DateTimeFormatter, FixedCalendarDateTimeFormatter, fieldsets};
use icu_locale::Locale;
use icu_time::zone::ZoneNameTimestamp;
use icu_time::zone::models::AtTime;
use jiff::{Timestamp, tz};
use serde::Deserialize;
use writeable::TryWriteable;

use super::{LONGEST_NAME, Parts, locale, refused};
use crate::services::{Answer, Call, Result};

type Moment = ZonedDateTime<Gregorian, TimeZoneInfo<AtTime>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Fields {
    locale: String,
    calendar: Option<String>,
    hour_cycle: Option<String>,
    /// Letters for the year, month, day and weekday, as in `YMDE`.
    date: String,
    length: String,
    year: String,
    time: String,
    zone: bool,
}

pub(super) fn pattern(call: &mut Call<'_>) -> Result<Answer> {
    let fields: Fields = call.header()?;
    let locale = locale(
        &fields.locale,
        &[("ca", fields.calendar.as_deref()), ("hc", fields.hour_cycle.as_deref())],
    )?;
    let usual = DateTimeFormatter::try_new((&locale).into(), fieldsets::Y::short())
        .map_err(refused)?
        .calendar()
        .kind();
    if usual != AnyCalendarKind::Gregorian && !fields.date.is_empty() {
        return Err(refused(format!(
            "The calendar of {} ({usual}) is not supported in this sandbox: pass calendar: \"gregory\"",
            fields.locale
        )));
    }
    let mut builder = FieldSetBuilder::new();
    builder.date_fields = match &*fields.date {
        "" => None,
        "D" => Some(DateFields::D),
        "DE" => Some(DateFields::DE),
        "E" => Some(DateFields::E),
        "M" => Some(DateFields::M),
        "MD" => Some(DateFields::MD),
        "MDE" => Some(DateFields::MDE),
        "Y" => Some(DateFields::Y),
        "YM" => Some(DateFields::YM),
        "YMD" => Some(DateFields::YMD),
        "YMDE" => Some(DateFields::YMDE),
        _ => {
            return Err(refused(
                "This combination of date fields is not supported in this sandbox",
            ));
        }
    };
    builder.length = Some(match &*fields.length {
        "long" => Length::Long,
        "medium" => Length::Medium,
        _ => Length::Short,
    });
    builder.year_style = match &*fields.year {
        "full" => Some(YearStyle::Full),
        "era" => Some(YearStyle::WithEra),
        _ => None,
    };
    builder.time_precision = match &*fields.time {
        "hour" => Some(TimePrecision::Hour),
        "minute" => Some(TimePrecision::Minute),
        "second" => Some(TimePrecision::Second),
        _ => None,
    };
    builder.zone_style = fields.zone.then_some(ZoneStyle::SpecificShort);
    let set = builder
        .build_composite()
        .map_err(|_| refused("This combination of fields is not supported in this sandbox"))?;
    let formatter = FixedCalendarDateTimeFormatter::<Gregorian, _>::try_new(locale.into(), set)
        .map_err(refused)?;
    // A year near the present, for which ICU4X keeps the locale's usual form.
    let sample = moment(Timestamp::constant(1_600_000_000, 0), "UTC")?;
    Ok(Answer::body(formatter.format(&sample).pattern().to_string()))
}

/// Whether there is data for the locale's language. Without it months are "M01" to "M12".
pub(super) fn has_names(locale: &Locale) -> bool {
    let formatter = FixedCalendarDateTimeFormatter::<Gregorian, _>::try_new(
        locale.into(),
        fieldsets::M::long(),
    );
    let names = formatter.ok().zip(Date::try_new_gregorian(2000, 1, 1).ok());
    names.is_some_and(|(formatter, january)| formatter.format(&january).to_string() != "M01")
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Format {
    locale: String,
    numbering_system: String,
    time_zone: String,
    pattern: String,
}

/// The body has the time, in whole milliseconds since 1970.
pub(super) fn format(call: &mut Call<'_>) -> Result<Answer> {
    let format: Format = call.header()?;
    let time = Timestamp::from_millisecond(call.text(LONGEST_NAME)?.parse().map_err(refused)?)
        .map_err(|_| refused("Dates beyond the year 9999 cannot be formatted in this sandbox"))?;
    let locale = locale(&format.locale, &[("nu", Some(&format.numbering_system))])?;
    let pattern: DateTimePattern = format.pattern.parse().map_err(refused)?;
    let mut names =
        FixedCalendarDateTimeNames::<Gregorian, CompositeFieldSet>::try_new(locale.into())
            .map_err(refused)?;
    let mut parts = Parts::default();
    let formatter = names.include_for_pattern(&pattern).map_err(refused)?;
    formatter
        .format(&moment(time, &format.time_zone)?)
        .try_write_to_parts(&mut parts)
        .map_err(refused)?
        .map_err(refused)?;
    Answer::header(&parts.pieces)
}

fn moment(time: Timestamp, zone: &str) -> Result<Moment> {
    let offset = tz::db().get(zone).map_err(refused)?.to_offset(time);
    let local = offset.to_datetime(time);
    let [month, day, hour, minute, second] =
        [local.month(), local.day(), local.hour(), local.minute(), local.second()]
            .map(i8::cast_unsigned);
    Ok(ZonedDateTime {
        date: Date::try_new_gregorian(local.year().into(), month, day).map_err(refused)?,
        time: Time::try_new(hour, minute, second, local.subsec_nanosecond().cast_unsigned())
            .map_err(refused)?,
        zone: TimeZone::from_iana_id(zone)
            .with_offset(UtcOffset::try_from_seconds(offset.seconds()).ok())
            .with_zone_name_timestamp(ZoneNameTimestamp::from_epoch_seconds(time.as_second())),
    })
}
