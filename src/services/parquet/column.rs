//! A column as it passes to and from the driver: a description in JSON, and three buffers.
//!
//! The buffers are a byte for each value, 1 unless it is null; a 32-bit length for each string or
//! list; and the values, little-endian, or the strings end to end. A column's buffers come before
//! its children's.

use arrow_schema::{DataType, TimeUnit};
use serde::{Deserialize, Serialize};

use crate::services::ServiceError;

#[derive(Serialize, Deserialize)]
pub(super) struct ColumnLayout {
    pub(super) name: String,
    pub(super) kind: Kind,
    /// The bytes in each buffer.
    pub(super) sizes: [usize; 3],
    pub(super) children: Vec<ColumnLayout>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub(super) enum Kind {
    Null,
    /// A byte for each value.
    Bool,
    Int8,
    Int16,
    Int32,
    Int64,
    Uint8,
    Uint16,
    Uint32,
    Uint64,
    Float16,
    Float32,
    Float64,
    /// When it is read, a categorical has one child, whose values are its dictionary pages.
    String {
        #[serde(default)]
        categorical: bool,
        #[serde(default)]
        ordered: bool,
    },
    Binary,
    /// Days since 1970, in 32 bits.
    Date,
    Time {
        unit: Unit,
    },
    Timestamp {
        unit: Unit,
        zone: Option<String>,
    },
    Duration {
        unit: Unit,
    },
    Decimal {
        precision: u8,
        scale: i8,
    },
    List,
    Struct,
    /// A list of structs, each a key and a value.
    Map,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Unit {
    S,
    Ms,
    Us,
    Ns,
}

impl From<Unit> for TimeUnit {
    fn from(unit: Unit) -> Self {
        match unit {
            Unit::S => Self::Second,
            Unit::Ms => Self::Millisecond,
            Unit::Us => Self::Microsecond,
            Unit::Ns => Self::Nanosecond,
        }
    }
}

impl From<&TimeUnit> for Unit {
    fn from(unit: &TimeUnit) -> Self {
        match unit {
            TimeUnit::Second => Self::S,
            TimeUnit::Millisecond => Self::Ms,
            TimeUnit::Microsecond => Self::Us,
            TimeUnit::Nanosecond => Self::Ns,
        }
    }
}

static SIMPLE: [(Kind, DataType); 15] = [
    (Kind::Null, DataType::Null),
    (Kind::Bool, DataType::Boolean),
    (Kind::Int8, DataType::Int8),
    (Kind::Int16, DataType::Int16),
    (Kind::Int32, DataType::Int32),
    (Kind::Int64, DataType::Int64),
    (Kind::Uint8, DataType::UInt8),
    (Kind::Uint16, DataType::UInt16),
    (Kind::Uint32, DataType::UInt32),
    (Kind::Uint64, DataType::UInt64),
    (Kind::Float16, DataType::Float16),
    (Kind::Float32, DataType::Float32),
    (Kind::Float64, DataType::Float64),
    (Kind::Binary, DataType::Binary),
    (Kind::Date, DataType::Date32),
];

impl Kind {
    pub(super) fn of(data_type: &DataType) -> Result<Self, ServiceError> {
        Ok(match data_type {
            DataType::Utf8View => Self::String { categorical: false, ordered: false },
            DataType::BinaryView | DataType::FixedSizeBinary(_) => Self::Binary,
            DataType::Time32(unit) | DataType::Time64(unit) => Self::Time { unit: unit.into() },
            DataType::Timestamp(unit, zone) => {
                Self::Timestamp { unit: unit.into(), zone: zone.as_deref().map(Into::into) }
            }
            DataType::Duration(unit) => Self::Duration { unit: unit.into() },
            &(DataType::Decimal32(precision, scale)
            | DataType::Decimal64(precision, scale)
            | DataType::Decimal128(precision, scale)
            | DataType::Decimal256(precision, scale)) => Self::Decimal { precision, scale },
            DataType::List(_) => Self::List,
            DataType::Struct(_) => Self::Struct,
            DataType::Map(..) => Self::Map,
            other => match SIMPLE.iter().find(|(_, simple)| simple == other) {
                Some((kind, _)) => kind.clone(),
                None => {
                    return Err(ServiceError::invalid(format!(
                        "the type {other} is not supported"
                    )));
                }
            },
        })
    }

    /// Arrow's type, for a kind that has no children.
    pub(super) fn leaf_type(&self) -> Option<DataType> {
        Some(match *self {
            Self::String { .. } => DataType::Utf8,
            Self::Time { unit: unit @ (Unit::S | Unit::Ms) } => DataType::Time32(unit.into()),
            Self::Time { unit } => DataType::Time64(unit.into()),
            Self::Timestamp { unit, ref zone } => {
                DataType::Timestamp(unit.into(), zone.as_deref().map(Into::into))
            }
            Self::Duration { unit } => DataType::Duration(unit.into()),
            Self::Decimal { precision: precision @ ..=38, scale } => {
                DataType::Decimal128(precision, scale)
            }
            Self::Decimal { precision, scale } => DataType::Decimal256(precision, scale),
            _ => SIMPLE.iter().find(|(kind, _)| kind == self)?.1.clone(),
        })
    }
}
