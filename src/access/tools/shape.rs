//! Learns a function's arguments from their `Deserialize`, so that its author writes no schema.
//!
//! A type tells a deserializer what it expects. This one notes that, and fails before any value is
//! made. Each field takes a run of its own, since a failure ends the run.

use serde::de::value::{Error, StrDeserializer};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor,
};
use serde_json::{Map, Value, json};

use crate::sandbox::catch_panic;

/// A type may hold itself.
const DEEPEST: usize = 6;

type Names = &'static [&'static str];

#[derive(Debug, Clone)]
pub(super) enum Shape {
    Any,
    Unit,
    /// By its name in JSON Schema.
    Plain(&'static str),
    Optional(Box<Shape>),
    List(Box<Shape>),
    Struct(Vec<(&'static str, Shape)>),
}

/// What a type asked for.
enum Expected {
    Whole(Shape),
    Optional,
    List,
    Struct(Names),
}

#[derive(Clone, Copy)]
enum Step {
    /// To the value of an option, or the item of a list.
    Inside,
    Field(&'static str),
}

impl Shape {
    pub(super) fn of<T: DeserializeOwned>() -> Self {
        Self::at::<T>(&[])
    }

    fn at<T: DeserializeOwned>(path: &[Step]) -> Self {
        let mut expected = Expected::Whole(Self::Any);
        if path.len() <= DEEPEST {
            // A hand-written `Deserialize` may unwrap the probe's failure.
            let _ = catch_panic(|| T::deserialize(Probe { path, expected: &mut expected }).is_ok());
        }
        let below = |step| Self::at::<T>(&[path, &[step]].concat());
        match expected {
            Expected::Whole(shape) => shape,
            Expected::Optional => Self::Optional(below(Step::Inside).into()),
            Expected::List => Self::List(below(Step::Inside).into()),
            Expected::Struct(names) => {
                Self::Struct(names.iter().map(|&name| (name, below(Step::Field(name)))).collect())
            }
        }
    }

    /// Whether it can be made from a tool's arguments.
    pub(super) fn takes_object(&self) -> bool {
        match self {
            Self::Optional(inner) => inner.takes_object(),
            Self::List(_) => false,
            Self::Plain(kind) => *kind == "object",
            Self::Any | Self::Unit | Self::Struct(_) => true,
        }
    }

    /// `None` if it may take any.
    pub(super) fn field_names(&self) -> Option<Vec<&'static str>> {
        match self {
            Self::Unit => Some(Vec::new()),
            Self::Struct(fields) => Some(fields.iter().map(|field| field.0).collect()),
            Self::Optional(inner) => inner.field_names(),
            _ => None,
        }
    }

    pub(super) fn input_schema(&self) -> Value {
        match self {
            Self::Any | Self::Unit => json!({ "type": "object" }),
            _ => self.schema(),
        }
    }

    fn schema(&self) -> Value {
        match self {
            Self::Any => json!({}),
            Self::Unit => json!({ "type": "null" }),
            Self::Plain(kind) => json!({ "type": kind }),
            Self::Optional(inner) => inner.schema(),
            Self::List(item) => json!({ "type": "array", "items": item.schema() }),
            Self::Struct(fields) => {
                let properties: Map<_, _> =
                    fields.iter().map(|(name, shape)| ((*name).into(), shape.schema())).collect();
                let required = fields.iter().filter(|it| !matches!(it.1, Self::Optional(_)));
                let required: Vec<_> = required.map(|field| field.0).collect();
                json!({ "type": "object", "properties": properties, "required": required })
            }
        }
    }
}

/// Follows `path` into a type, and notes what is expected there.
struct Probe<'a> {
    path: &'a [Step],
    expected: &'a mut Expected,
}

impl Probe<'_> {
    fn note<T>(self, expected: Expected) -> Result<T, Error> {
        *self.expected = expected;
        Err(Error::custom("noted"))
    }

    fn next(&mut self) -> Probe<'_> {
        Probe { path: self.path.get(1..).unwrap_or_default(), expected: self.expected }
    }
}

macro_rules! whole {
    ($shape:expr => $($method:ident($($unused:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* _: V) -> Result<V::Value, Error> {
            self.note(Expected::Whole($shape))
        }
    )*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    whole!(Shape::Any => deserialize_any() deserialize_ignored_any() deserialize_identifier()
        deserialize_bytes() deserialize_byte_buf() deserialize_enum(&'static str, Names));
    whole!(Shape::Unit => deserialize_unit() deserialize_unit_struct(&'static str));
    whole!(Shape::Plain("boolean") => deserialize_bool());
    whole!(Shape::Plain("integer") =>
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128());
    whole!(Shape::Plain("number") => deserialize_f32() deserialize_f64());
    whole!(Shape::Plain("string") => deserialize_char() deserialize_str() deserialize_string());
    whole!(Shape::Plain("array") =>
        deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize));
    whole!(Shape::Plain("object") => deserialize_map());

    fn deserialize_option<V: Visitor<'de>>(mut self, visitor: V) -> Result<V::Value, Error> {
        match self.path {
            [] => self.note(Expected::Optional),
            _ => visitor.visit_some(self.next()),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.path {
            [] => self.note(Expected::List),
            _ => visitor.visit_seq(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        // One that holds itself does so through an option or a list, which takes a step.
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.path {
            [] => self.note(Expected::Struct(fields)),
            _ => visitor.visit_map(self),
        }
    }
}

impl<'de> SeqAccess<'de> for Probe<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        // An item that makes a default of our failure must not be offered another.
        seed.deserialize(self.next()).and(Err(Error::custom("noted")))
    }
}

impl<'de> MapAccess<'de> for Probe<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        match self.path {
            [Step::Field(name), ..] => seed.deserialize(StrDeserializer::new(name)).map(Some),
            _ => Ok(None),
        }
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.next()).and(Err(Error::custom("noted")))
    }
}
