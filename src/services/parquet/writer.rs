//! Writes columns as a file.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use arrow_array::{ArrayRef, DictionaryArray, RecordBatch, RecordBatchOptions, make_array};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer};
use arrow_data::ArrayData;
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::basic::{BrotliLevel, Compression, GzipLevel, ZstdLevel};
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use serde::Deserialize;

use super::column::{ColumnLayout, Kind};
use crate::services::{Answer, Call, ServiceError};

/// The cell can be stopped between slices.
const ROWS_PER_SLICE: usize = 16_384;
/// The columns as Arrow arrays, as encoded pages, and as the file.
const COPIES: u64 = 3;
/// The buffers that the writer keeps for a column, however short.
const COLUMN_WRITER: u64 = 128 << 10;
/// What the footer says of one column in one row group.
const CHUNK_METADATA: u64 = 1 << 10;

#[derive(Deserialize)]
struct Request {
    columns: Vec<ColumnLayout>,
    metadata: BTreeMap<String, String>,
    compression: String,
    compression_level: Option<u16>,
    row_group_size: Option<NonZeroUsize>,
}

pub(super) fn write(call: &mut Call<'_>) -> Result<Answer, ServiceError> {
    let request: Request = call.header()?;
    let (body, meter) = (call.owned_body()?, call.meter());
    meter.take(body.len() as u64 * COPIES)?;
    let mut builder = Builder { rest: &body, leaves: 0 };
    let (fields, arrays) = builder.build_all(&request.columns)?;
    let rows = arrays.first().map_or(0, |array| array.len());
    let groups = request.row_group_size.map_or(1, |size| rows.div_ceil(size.get())) as u64;
    meter.take(builder.leaves.saturating_mul(COLUMN_WRITER + groups * CHUNK_METADATA))?;

    // pyarrow looks for pandas' metadata in the Arrow schema, and other readers in the footer.
    let pairs = request.metadata.iter().map(|(key, value)| (key.clone(), value.clone()));
    let schema = Arc::new(Schema::new_with_metadata(
        fields,
        pairs.clone().collect::<std::collections::HashMap<_, _>>(),
    ));
    let mut properties =
        WriterProperties::builder().set_compression(request.codec()?).set_key_value_metadata(Some(
            pairs.map(|(key, value)| KeyValue::new(key, value)).collect(),
        ));
    if let Some(size) = request.row_group_size {
        properties = properties.set_max_row_group_row_count(Some(size.get()));
    }
    let options = RecordBatchOptions::new().with_row_count(Some(rows));
    let table = RecordBatch::try_new_with_options(schema.clone(), arrays, &options)
        .map_err(ServiceError::invalid)?;
    let mut writer = ArrowWriter::try_new(Vec::new(), schema, Some(properties.build()))
        .map_err(ServiceError::invalid)?;
    // The writer splits a slice that spans row groups by recursion.
    let step = request.row_group_size.map_or(ROWS_PER_SLICE, |size| size.get().min(ROWS_PER_SLICE));
    for start in (0..rows).step_by(step) {
        meter.take(0)?;
        writer.write(&table.slice(start, step.min(rows - start))).map_err(ServiceError::invalid)?;
    }
    call.answer(
        &BTreeMap::from([("rows", rows)]),
        &[&writer.into_inner().map_err(ServiceError::invalid)?],
    )
}

impl Request {
    fn codec(&self) -> Result<Compression, ServiceError> {
        fn level<T: Default, N: From<u16>>(
            asked: Option<u16>,
            check: fn(N) -> Result<T, ParquetError>,
        ) -> Result<T, ServiceError> {
            asked
                .map_or(Ok(T::default()), |level| check(level.into()))
                .map_err(ServiceError::invalid)
        }
        let asked = self.compression_level;
        Ok(match &*self.compression {
            "none" | "uncompressed" => Compression::UNCOMPRESSED,
            "snappy" => Compression::SNAPPY,
            "lz4" => Compression::LZ4_RAW,
            "gzip" => Compression::GZIP(level(asked, GzipLevel::try_new)?),
            "brotli" => Compression::BROTLI(level(asked, BrotliLevel::try_new)?),
            "zstd" => Compression::ZSTD(level(asked, ZstdLevel::try_new)?),
            other => {
                return Err(ServiceError::invalid(format!(
                    "{other:?} is not a compression: use snappy, gzip, brotli, lz4, zstd or None"
                )));
            }
        })
    }
}

/// Makes arrays of the driver's buffers. Arrow checks that they fit their types.
struct Builder<'a> {
    rest: &'a [u8],
    leaves: u64,
}

impl Builder<'_> {
    /// The depth of this recursion is that of the JSON, which its parser limits.
    fn build_all(
        &mut self,
        columns: &[ColumnLayout],
    ) -> Result<(Vec<Field>, Vec<ArrayRef>), ServiceError> {
        columns
            .iter()
            .map(|column| {
                let array = self.build(column)?;
                Ok((Field::new(&column.name, array.data_type().clone(), true), array))
            })
            .collect()
    }

    fn build(&mut self, column: &ColumnLayout) -> Result<ArrayRef, ServiceError> {
        let malformed =
            || ServiceError::invalid(format!("the column {} is malformed", column.name));
        let [Some(valid), Some(lengths), Some(values)] =
            column.sizes.map(|size| self.rest.split_off(..size))
        else {
            return Err(malformed());
        };
        let (fields, children) = self.build_all(&column.children)?;
        self.leaves += u64::from(children.is_empty());
        let data_type = match (&column.kind, &fields[..]) {
            (Kind::List, [item]) => DataType::List(Arc::new(item.clone())),
            (Kind::Struct, [_, ..]) => DataType::Struct(fields.into()),
            (kind, _) => kind.leaf_type().ok_or_else(malformed)?,
        };
        let offsets = || offsets(lengths).ok_or_else(malformed);
        let buffers = match column.kind {
            Kind::Null | Kind::Struct => vec![],
            Kind::Bool => vec![bits(values).into_inner()],
            Kind::List => vec![offsets()?],
            Kind::String { .. } | Kind::Binary => vec![offsets()?, Buffer::from(values)],
            _ => vec![Buffer::from(values)],
        };
        let data = ArrayData::builder(data_type)
            .len(valid.len())
            .nulls((column.kind != Kind::Null).then(|| NullBuffer::new(bits(valid))))
            .buffers(buffers)
            .child_data(children.iter().map(|child| child.to_data()).collect());
        let array = make_array(data.build().map_err(ServiceError::invalid)?);
        Ok(match column.kind {
            Kind::String { categorical: true, .. } => {
                Arc::new(array.as_string::<i32>().iter().collect::<DictionaryArray<Int32Type>>())
            }
            _ => array,
        })
    }
}

fn bits(bytes: &[u8]) -> BooleanBuffer {
    bytes.iter().map(|&byte| byte != 0).collect()
}

fn offsets(lengths: &[u8]) -> Option<Buffer> {
    let mut end = 0_i32;
    let ends = lengths.as_chunks().0.iter().map(|length| {
        end = end.checked_add_unsigned(u32::from_le_bytes(*length))?;
        Some(end)
    });
    std::iter::once(Some(0)).chain(ends).collect::<Option<Vec<_>>>().map(Buffer::from_vec)
}
