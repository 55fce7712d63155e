//! A call's arguments. They stay the text that the guest wrote, so no number is rounded.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::services::{Call, Result, ServiceError};

/// A JSON object on one line.
pub(super) fn read(call: &mut Call<'_>) -> Result<Box<RawValue>> {
    let invalid = |cause: &dyn fmt::Display| {
        ServiceError::invalid(format!("a tool's arguments must be a JSON object: {cause}"))
    };
    // This copy, and the message that holds it.
    let length = call.body()?.len() as u64;
    call.take(2 * length)?;
    let text = str::from_utf8(call.body()?.trim_ascii()).map_err(|error| invalid(&error))?;
    let text = if text.is_empty() { "{}" } else { text };
    if !text.starts_with('{') {
        return Err(invalid(&format_args!("they begin with {text:.20}")));
    }
    serde_json::from_str::<Strict>(text).map_err(|error| invalid(&error))?;
    // In valid JSON a line can break only between tokens.
    RawValue::from_string(text.replace(['\n', '\r'], " ")).map_err(|error| invalid(&error))
}

/// Any JSON without a lone surrogate or very deep nesting. `RawValue` lets both through, and a
/// server that cannot parse a call cannot answer it either.
struct Strict;

impl<'de> Deserialize<'de> for Strict {
    fn deserialize<D: Deserializer<'de>>(json: D) -> std::result::Result<Self, D::Error> {
        json.deserialize_any(Self)
    }
}

macro_rules! accept {
    ($($visit:ident($($kind:ty)?)),*) => {$(
        fn $visit<E>(self $(, _: $kind)?) -> std::result::Result<Self, E> {
            Ok(self)
        }
    )*};
}

impl<'de> Visitor<'de> for Strict {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    accept!(visit_unit(), visit_bool(bool), visit_str(&str));
    accept!(visit_i64(i64), visit_u64(u64), visit_f64(f64));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> std::result::Result<Self, A::Error> {
        while fields.next_entry::<Self, Self>()?.is_some() {}
        Ok(self)
    }
}
