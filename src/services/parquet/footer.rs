//! Reads a file's footer, within bounds that the `parquet` crate does not set itself: it builds a
//! schema by recursion, and gives every column a copy of the names of all that enclose it.

use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader};
use parquet::schema::types::SchemaDescPtr;

use super::delta::varint;
use crate::services::{Meter, ServiceError};

const MOST_FIELDS: u64 = 20_000;
const DEEPEST_NESTING: usize = 64;
/// What a byte of the footer can grow to once it is parsed.
const PARSED_FOOTER: u64 = 32;

/// Needs only the end of the file.
pub(super) fn read(file: &[u8], meter: &Meter) -> Result<ParquetMetaData, ServiceError> {
    let footer = locate(file).ok_or_else(|| {
        ServiceError::invalid(
            "it has no Parquet footer: it is cut short, encrypted or another format",
        )
    })?;
    meter.take(footer.len() as u64 * PARSED_FOOTER)?;
    let schema = read_schema(footer, meter)?;
    if schema.columns().iter().any(|column| column.path().parts().len() > DEEPEST_NESTING) {
        return Err(ServiceError::invalid(format!(
            "it is nested more than {DEEPEST_NESTING} deep"
        )));
    }
    let options = ParquetMetaDataOptions::new().with_schema(schema);
    ParquetMetaDataReader::decode_metadata_with_options(footer, Some(&options))
        .map_err(ServiceError::invalid)
}

fn locate(file: &[u8]) -> Option<&[u8]> {
    let (rest, length) = file.strip_suffix(b"PAR1")?.split_last_chunk()?;
    rest.get(rest.len().checked_sub(u32::from_le_bytes(*length) as usize)?..)
}

/// The schema comes first in the footer. It is parsed from longer and longer prefixes, since the
/// length of the prefix bounds the names that can be copied.
fn read_schema(footer: &[u8], meter: &Meter) -> Result<SchemaDescPtr, ServiceError> {
    let fields =
        count_fields(footer).ok_or_else(|| ServiceError::invalid("its footer is damaged"))?;
    if fields > MOST_FIELDS {
        return Err(ServiceError::invalid(format!(
            "it has {fields} fields, and may have {MOST_FIELDS}"
        )));
    }
    let mut length = 1024;
    loop {
        let prefix = &footer[..length.min(footer.len())];
        let worst_case = fields * (prefix.len() as u64 + 6 * fields);
        meter.take(worst_case)?;
        let schema = ParquetMetaDataReader::decode_schema(prefix);
        meter.give_back(worst_case);
        match schema {
            Ok(schema) => {
                let names = schema.columns().iter().flat_map(|column| column.path().parts());
                meter.take(names.map(|name| (size_of::<String>() + name.len()) as u64).sum())?;
                return Ok(schema);
            }
            Err(error) if prefix.len() == footer.len() => return Err(ServiceError::invalid(error)),
            Err(_) => length += length / 2,
        }
    }
}

/// In Thrift's compact encoding a footer opens with field 1, the version, and field 2, a list.
fn count_fields(footer: &[u8]) -> Option<u64> {
    const NEXT_IS_INTEGER: u8 = 0x15;
    const NEXT_IS_LIST: u8 = 0x19;
    const LONG_LIST: u8 = 15;

    let mut rest = footer.strip_prefix(&[NEXT_IS_INTEGER])?;
    varint(&mut rest)?;
    let (list, mut rest) = rest.strip_prefix(&[NEXT_IS_LIST])?.split_first()?;
    if list >> 4 == LONG_LIST { varint(&mut rest) } else { Some((list >> 4).into()) }
}
