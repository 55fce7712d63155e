//! Reads the columns of a file.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use arrow_array::Array;
use arrow_array::cast::AsArray;
use arrow_schema::{DataType, Field, FieldRef, Fields};
use bytes::Bytes;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;
use parquet::arrow::{ProjectionMask, parquet_to_arrow_field_levels, parquet_to_arrow_schema};
use parquet::basic::Encoding;
use parquet::file::metadata::ParquetMetaData;
use serde::{Deserialize, Serialize};

use super::column::{ColumnLayout, Kind};
use super::footer;
use super::pages::{Group, Tab};
use crate::services::{Answer, Call, Meter, ServiceError};

const ROWS_PER_BATCH: usize = 8192;
/// Fewer where a page's worst case grows with the batch.
const ROWS_PER_DELTA_BATCH: usize = 64;

#[derive(Deserialize)]
struct Request {
    /// Absent for all of them. For none, the end of the file is enough.
    columns: Option<HashSet<String>>,
}

#[derive(Serialize)]
struct Table<'a> {
    rows: i64,
    metadata: BTreeMap<&'a str, &'a str>,
    columns: Vec<ColumnLayout>,
}

pub(super) fn read(call: &mut Call<'_>) -> Result<Answer, ServiceError> {
    let Request { columns: wanted } = call.header()?;
    let (file, meter) = (call.owned_body()?, call.meter());
    let metadata = footer::read(&file, meter)?;
    let about = metadata.file_metadata();
    let schema = parquet_to_arrow_schema(about.schema_descr(), about.key_value_metadata())
        .map_err(ServiceError::invalid)?;
    let decoded_as: Fields = schema.fields().iter().map(plain_field).collect();
    let mut columns = Vec::new();
    for (index, field) in schema.fields().iter().enumerate() {
        if wanted.as_ref().is_none_or(|wanted| wanted.contains(field.name())) {
            let column = read_column(&file, &metadata, &decoded_as, index, field, meter);
            columns.push(column.map_err(|error| match error {
                ServiceError::Refused { message: why, .. } => {
                    ServiceError::invalid(format!("column {}: {why}", field.name()))
                }
                other => other,
            })?);
        }
    }
    let pairs = about.key_value_metadata().into_iter().flatten();
    let table = Table {
        rows: metadata
            .row_groups()
            .iter()
            .map(|group| group.num_rows())
            .fold(0, i64::saturating_add),
        metadata: pairs.filter_map(|pair| Some((&*pair.key, pair.value.as_deref()?))).collect(),
        columns: columns.iter().map(Column::describe).collect(),
    };
    let mut buffers = Vec::new();
    columns.iter().for_each(|column| column.list_buffers(&mut buffers));
    call.answer(&table, &buffers)
}

/// Arrow has many layouts for one kind of value. This picks one; for strings it is views, which
/// do not copy a dictionary's entry for each row that uses it.
fn plain_field(field: &FieldRef) -> FieldRef {
    fn plain(data_type: &DataType) -> DataType {
        match data_type {
            DataType::Utf8 | DataType::LargeUtf8 => DataType::Utf8View,
            DataType::Binary | DataType::LargeBinary => DataType::BinaryView,
            DataType::Date64 => DataType::Date32,
            DataType::Dictionary(_, values) => plain(values),
            DataType::List(item)
            | DataType::LargeList(item)
            | DataType::ListView(item)
            | DataType::LargeListView(item)
            | DataType::FixedSizeList(item, _) => DataType::List(plain_field(item)),
            DataType::Struct(fields) => DataType::Struct(fields.iter().map(plain_field).collect()),
            DataType::Map(entries, sorted) => DataType::Map(plain_field(entries), *sorted),
            other => other.clone(),
        }
    }
    Arc::new(Field::new(field.name(), plain(field.data_type()), field.is_nullable()))
}

fn read_column(
    file: &Bytes,
    metadata: &ParquetMetaData,
    decoded_as: &Fields,
    index: usize,
    stored_as: &Field,
    meter: &Meter,
) -> Result<Column, ServiceError> {
    let schema = metadata.file_metadata().schema_descr();
    let mask = ProjectionMask::roots(schema, [index]);
    let levels = parquet_to_arrow_field_levels(schema, mask.clone(), Some(decoded_as))
        .map_err(ServiceError::invalid)?;
    let mut column = Column::new(&decoded_as[index])?;
    let mut dictionaries = Column::empty("", Kind::Binary);
    for group in metadata.row_groups() {
        let chunks =
            group.columns().iter().enumerate().filter(|(leaf, _)| mask.leaf_included(*leaf));
        let delta = chunks
            .flat_map(|(_, chunk)| chunk.encodings())
            .any(|used| used == Encoding::DELTA_BYTE_ARRAY);
        let tab =
            Tab::new(meter.clone(), if delta { ROWS_PER_DELTA_BATCH } else { ROWS_PER_BATCH });
        let before = column.valid.len();
        let pages = Group { file, metadata, group, tab: tab.clone() };
        let batches = ParquetRecordBatchReader::try_new_with_row_groups(
            &levels,
            &pages,
            tab.rows_per_batch,
            None,
        )
        .map_err(ServiceError::invalid)?;
        for batch in batches {
            let batch = batch
                .map_err(|error| tab.error.lock().take().unwrap_or(ServiceError::invalid(error)))?;
            batch.columns().iter().try_for_each(|array| column.append(array, meter))?;
            tab.settle();
        }
        if i64::try_from(column.valid.len() - before) != Ok(group.num_rows()) {
            return Err(ServiceError::invalid("it does not have the rows that the footer says"));
        }
        if let (DataType::Dictionary(..), Some(page)) =
            (stored_as.data_type(), &*tab.dictionary.lock())
        {
            dictionaries.push_strings(std::iter::once(Some(&page[..])), meter)?;
        }
    }
    if let (Kind::String { .. }, Some(ordered)) = (&column.kind, stored_as.dict_is_ordered()) {
        column.kind = Kind::String { categorical: true, ordered };
        column.children.push(dictionaries);
    }
    Ok(column)
}

/// A column being gathered from batches.
struct Column {
    name: String,
    kind: Kind,
    valid: Vec<u8>,
    lengths: Vec<u8>,
    values: Vec<u8>,
    children: Vec<Column>,
}

impl Column {
    fn empty(name: &str, kind: Kind) -> Self {
        let (valid, lengths, values, children) = Default::default();
        Self { name: name.into(), kind, valid, lengths, values, children }
    }

    fn new(field: &Field) -> Result<Self, ServiceError> {
        let children = match field.data_type() {
            DataType::List(child) | DataType::Map(child, _) => std::slice::from_ref(child),
            DataType::Struct(children) => children,
            _ => &[],
        };
        Ok(Self {
            children: children.iter().map(|child| Self::new(child)).collect::<Result<_, _>>()?,
            ..Self::empty(field.name(), Kind::of(field.data_type())?)
        })
    }

    fn append(&mut self, array: &dyn Array, meter: &Meter) -> Result<(), ServiceError> {
        let rows = array.len();
        meter.take(rows as u64)?;
        match array.logical_nulls() {
            Some(nulls) => self.valid.extend(nulls.iter().map(u8::from)),
            None => self.valid.resize(self.valid.len() + rows, 1),
        }
        match array.data_type() {
            DataType::Null => Ok(()),
            DataType::Boolean => {
                meter.take(rows as u64)?;
                self.values.extend(array.as_boolean().values().iter().map(u8::from));
                Ok(())
            }
            DataType::Utf8View => {
                let strings = array.as_string_view().iter();
                self.push_strings(strings.map(|text| text.map(str::as_bytes)), meter)
            }
            DataType::BinaryView => self.push_strings(array.as_binary_view().iter(), meter),
            DataType::FixedSizeBinary(_) => {
                self.push_strings(array.as_fixed_size_binary().iter(), meter)
            }
            DataType::List(_) => {
                let list = array.as_list::<i32>();
                self.push_lists(list.offsets(), list.values(), meter)
            }
            DataType::Map(..) => {
                let map = array.as_map();
                self.push_lists(map.offsets(), map.entries(), meter)
            }
            DataType::Struct(_) => {
                let mut pairs = self.children.iter_mut().zip(array.as_struct().columns());
                pairs.try_for_each(|(child, array)| child.append(array, meter))
            }
            other => {
                let data = array.to_data();
                let values = other.primitive_width().zip(data.buffers().first()).and_then(
                    |(width, buffer)| buffer.get(data.offset() * width..)?.get(..rows * width),
                );
                let values = values
                    .ok_or_else(|| ServiceError::invalid(format!("{other} is not supported")))?;
                meter.take(values.len() as u64)?;
                self.values.extend_from_slice(values);
                Ok(())
            }
        }
    }

    fn push_strings<'a>(
        &mut self,
        strings: impl Iterator<Item = Option<&'a [u8]>> + Clone,
        meter: &Meter,
    ) -> Result<(), ServiceError> {
        let strings = strings.map(Option::unwrap_or_default);
        meter.take(strings.clone().map(|text| text.len() as u64 + 4).sum())?;
        for text in strings {
            self.lengths
                .extend(u32::try_from(text.len()).map_err(ServiceError::invalid)?.to_le_bytes());
            self.values.extend_from_slice(text);
        }
        Ok(())
    }

    fn push_lists(
        &mut self,
        offsets: &[i32],
        items: &dyn Array,
        meter: &Meter,
    ) -> Result<(), ServiceError> {
        meter.take(offsets.len() as u64 * 4)?;
        self.lengths.extend(offsets.windows(2).flat_map(|pair| (pair[1] - pair[0]).to_le_bytes()));
        let end = |offset: Option<&i32>| {
            usize::try_from(*offset.unwrap_or(&0)).map_err(ServiceError::invalid)
        };
        let (first, last) = (end(offsets.first())?, end(offsets.last())?);
        self.children
            .iter_mut()
            .try_for_each(|child| child.append(&items.slice(first, last - first), meter))
    }

    fn describe(&self) -> ColumnLayout {
        ColumnLayout {
            name: self.name.clone(),
            kind: self.kind.clone(),
            sizes: [self.valid.len(), self.lengths.len(), self.values.len()],
            children: self.children.iter().map(Self::describe).collect(),
        }
    }

    fn list_buffers<'a>(&'a self, buffers: &mut Vec<&'a [u8]>) {
        buffers.extend([&self.valid[..], &self.lengths, &self.values]);
        self.children.iter().for_each(|child| child.list_buffers(buffers));
    }
}
