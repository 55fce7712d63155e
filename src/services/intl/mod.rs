//! What `Intl` needs from ICU4X. The header has the options, which the driver has checked and
//! completed, and the body has the value as text.

mod date;
mod number;
mod segment;
mod text;
mod zone;

use std::fmt::{self, Display, Write};

use icu_decimal::provider::{Baked, DecimalSymbolsV1};
use icu_locale::{Locale, LocaleCanonicalizer, extensions::unicode::Key};
use icu_provider::marker::DataMarkerExt;
use icu_provider::{DataIdentifierBorrowed, DataProvider, DataRequest, DataResponse};
use serde_json::json;
use writeable::{Part, PartsWrite};

use super::{Answer, Call, Result, Service, ServiceError};

const LONGEST_NAME: usize = 256;

pub(super) fn services() -> Vec<Service> {
    vec![
        Service::inline("sort_key", text::sort_key),
        Service::inline("change_case", text::change_case),
        Service::inline("segment_text", segment::boundaries),
        Service::inline("describe_locale", describe_locale),
        Service::inline("format_date", date::format),
        Service::inline("time_zone_name", zone::name),
        Service::inline("canonical_time_zone", zone::canonical_name),
        Service::inline("time_zone_period", zone::period),
        // Only the drivers of older stored sessions call these. Today's formats from CLDR's data.
        Service::inline("format_list", text::format_list),
        Service::inline("format_number", number::format),
        Service::inline("currency_digits", number::currency_digits),
        Service::inline("plural_category", number::plural_category),
        Service::inline("format_relative_time", number::format_relative_time),
        Service::inline("date_pattern", date::pattern),
    ]
}

fn refused(reason: impl Display) -> ServiceError {
    ServiceError::refused("ERR_INTL", reason)
}

/// Parses a tag, and sets those of its Unicode keywords that are given a value.
fn locale(tag: &str, keywords: &[(&str, Option<&str>)]) -> Result<Locale> {
    let parsed = Some(tag)
        .filter(|tag| tag.len() <= LONGEST_NAME)
        .and_then(|tag| tag.parse::<Locale>().ok());
    let mut locale = parsed.ok_or_else(|| refused("Incorrect locale information provided"))?;
    for (key, value) in keywords {
        let Some(value) = value else { continue };
        let invalid = |_| refused(format!("Invalid value for the locale's keyword {key}: {value}"));
        locale
            .extensions
            .unicode
            .keywords
            .set(key.parse::<Key>().map_err(invalid)?, value.parse().map_err(invalid)?);
    }
    Ok(locale)
}

fn describe_locale(call: &mut Call<'_>) -> Result<Answer> {
    let mut locale = locale(&call.text(usize::MAX)?, &[])?;
    LocaleCanonicalizer::new_common().canonicalize(&mut locale);
    let preferences = icu_decimal::DecimalFormatterPreferences::from(&locale);
    let data_locale = DecimalSymbolsV1::make_locale(preferences.locale_preferences);
    let request = DataRequest {
        id: DataIdentifierBorrowed::for_locale(&data_locale),
        ..DataRequest::default()
    };
    let symbols: DataResponse<DecimalSymbolsV1> = Baked.load(request).map_err(refused)?;
    let asked = preferences.numbering_system.map(|system| system.as_str().to_owned());
    Answer::header(&json!({
        "tag": locale.to_string(),
        "known": date::has_names(&locale),
        "numberingSystem": asked.unwrap_or_else(|| symbols.payload.get().numsys().into()),
    }))
}

/// Formatted text in pieces, each with the name that `formatToParts` gives its type.
#[derive(Default)]
struct Parts {
    pieces: Vec<(&'static str, String)>,
    current: Option<Part>,
}

impl Parts {
    fn push(&mut self, kind: &'static str, text: &str) {
        match self.pieces.last_mut() {
            _ if text.is_empty() => {}
            Some((last, held)) if *last == kind => held.push_str(text),
            _ => self.pieces.push((kind, text.into())),
        }
    }
}

impl Write for Parts {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(self.current.map_or("literal", |part| part.value), text);
        Ok(())
    }
}

impl PartsWrite for Parts {
    type SubPartsWrite = Self;

    fn with_part(
        &mut self,
        part: Part,
        mut write: impl FnMut(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        let outer = self.current;
        // The digits of a date's field belong to that field.
        if outer.is_none_or(|outer| outer.category == part.category) {
            self.current = Some(part);
        }
        let written = write(self);
        self.current = outer;
        written
    }
}
