//! Feeds pages to the Arrow reader, counting what each can grow to before it is decoded.
//!
//! The sizes that a footer declares cannot be trusted, and a page of a few bytes can honestly hold
//! two thousand million nulls.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use flate2::read::MultiGzDecoder;
use parking_lot::Mutex;
use parquet::arrow::arrow_reader::RowGroups;
use parquet::basic::{Compression, Encoding};
use parquet::column::page::{Page, PageIterator, PageMetadata, PageReader};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData, RowGroupMetaData};
use parquet::file::properties::ReaderProperties;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::ColumnDescPtr;

use super::delta;
use crate::services::{Meter, ServiceError};

/// A decoded value, at its widest, with its levels.
const BYTES_PER_VALUE: u64 = 40;
const BYTES_PER_NESTING: u64 = 8;
const INFLATE_STEP: u64 = 1 << 16;

/// One row group, read once.
pub(super) struct Group<'a> {
    pub(super) file: &'a Bytes,
    pub(super) metadata: &'a ParquetMetaData,
    pub(super) group: &'a RowGroupMetaData,
    pub(super) tab: Arc<Tab>,
}

/// What reading one column of a group has cost and found.
pub(super) struct Tab {
    meter: Meter,
    pub(super) rows_per_batch: usize,
    taken: AtomicU64,
    pub(super) dictionary: Mutex<Option<Bytes>>,
    /// The Arrow reader turns errors into text, so ours is kept here.
    pub(super) error: Mutex<Option<ServiceError>>,
}

impl Tab {
    pub(super) fn new(meter: Meter, rows_per_batch: usize) -> Arc<Self> {
        let (taken, dictionary, error) = Default::default();
        Arc::new(Self { meter, rows_per_batch, taken, dictionary, error })
    }

    fn take(&self, bytes: u64) -> Result<()> {
        self.meter
            .take(bytes)
            .map_err(|error| ParquetError::General(self.error.lock().insert(error).to_string()))?;
        self.taken.fetch_add(bytes, Ordering::Relaxed);
        Ok(())
    }

    /// Call between batches: of what was counted, only each column's current page is still held.
    pub(super) fn settle(&self) {
        self.meter.give_back(self.taken.swap(0, Ordering::Relaxed));
    }
}

impl RowGroups for Group<'_> {
    fn num_rows(&self) -> usize {
        self.group.num_rows().try_into().unwrap_or(0)
    }

    fn column_chunks(&self, column: usize) -> Result<Box<dyn PageIterator>> {
        let chunk = self.group.columns().get(column);
        let chunk = chunk.ok_or_else(|| ParquetError::General("a column is missing".into()))?;
        let pages = Pages::open(self.file, chunk, self.num_rows(), self.tab.clone())?;
        Ok(Box::new(OneChunk(Some(Box::new(pages)))))
    }

    fn row_groups(&self) -> Box<dyn Iterator<Item = &RowGroupMetaData> + '_> {
        Box::new(std::iter::once(self.group))
    }

    fn metadata(&self) -> &ParquetMetaData {
        self.metadata
    }
}

struct OneChunk(Option<Box<dyn PageReader>>);

impl Iterator for OneChunk {
    type Item = Result<Box<dyn PageReader>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0.take().map(Ok)
    }
}

impl PageIterator for OneChunk {}

struct Pages {
    stored: SerializedPageReader<Bytes>,
    /// The crate inflates gzip and Brotli without a bound, so those two are done here.
    streamed: Option<Compression>,
    column: ColumnDescPtr,
    tab: Arc<Tab>,
}

impl Pages {
    fn open(file: &Bytes, chunk: &ColumnChunkMetaData, rows: usize, tab: Arc<Tab>) -> Result<Self> {
        let streamed = Some(chunk.compression())
            .filter(|codec| matches!(codec, Compression::GZIP(_) | Compression::BROTLI(_)));
        let codec =
            if streamed.is_some() { Compression::UNCOMPRESSED } else { chunk.compression() };
        let chunk = chunk.clone().into_builder().set_compression(codec).build()?;
        // The fallback for old LZ4 files is unbounded too.
        let properties = ReaderProperties::builder().set_backward_compatible_lz4(false).build();
        let file = Arc::new(file.clone());
        let stored =
            SerializedPageReader::new_with_properties(file, &chunk, rows, None, properties.into())?;
        Ok(Self { stored, streamed, column: chunk.column_descr_ptr(), tab })
    }

    fn inflate(&self, page: &mut Page, codec: Compression) -> Result<()> {
        let (buffer, levels) = match page {
            Page::DataPageV2 { is_compressed: false, .. } => return Ok(()),
            Page::DataPageV2 { buf, rep_levels_byte_len, def_levels_byte_len, .. } => {
                (buf, *rep_levels_byte_len as usize + *def_levels_byte_len as usize)
            }
            Page::DataPage { buf, .. } | Page::DictionaryPage { buf, .. } => (buf, 0),
        };
        let Some((levels, packed @ [_, ..])) = buffer.split_at_checked(levels) else {
            return Ok(());
        };
        let mut stream: Box<dyn Read> = match codec {
            Compression::GZIP(_) => Box::new(MultiGzDecoder::new(packed)),
            _ => Box::new(brotli::Decompressor::new(packed, 4096)),
        };
        let mut plain = levels.to_vec();
        while stream.by_ref().take(INFLATE_STEP).read_to_end(&mut plain)? > 0 {
            self.tab.take(INFLATE_STEP)?;
        }
        drop(stream);
        *buffer = plain.into();
        Ok(())
    }

    fn worst_case(&self, page: &Page) -> u64 {
        let (values, bytes) = (u64::from(page.num_values()), page.buffer().len() as u64);
        let nesting = self.column.path().parts().len() as u64 * BYTES_PER_NESTING;
        let mut each =
            BYTES_PER_VALUE + nesting + u64::try_from(self.column.type_length()).unwrap_or(0);
        if page.encoding() == Encoding::DELTA_BYTE_ARRAY {
            // Each string can repeat all of the one before it.
            each += bytes;
        }
        // A batch holds whole rows, and one row of a list can hold every value.
        let whole_page = page.is_dictionary_page() || self.column.max_rep_level() > 0;
        let at_once = if whole_page { values } else { values.min(self.tab.rows_per_batch as u64) };
        let lengths = match page.encoding() {
            Encoding::DELTA_BYTE_ARRAY | Encoding::DELTA_LENGTH_BYTE_ARRAY => values * 8,
            _ => 0,
        };
        at_once.saturating_mul(each).saturating_add(bytes + lengths)
    }
}

impl PageReader for Pages {
    fn get_next_page(&mut self) -> Result<Option<Page>> {
        let Some(mut page) = self.stored.get_next_page()? else { return Ok(None) };
        if let Some(codec) = self.streamed {
            self.inflate(&mut page, codec)?;
        }
        if !delta::is_sound(&page, &self.column) {
            return Err(ParquetError::General("a delta-encoded page is damaged".into()));
        }
        self.tab.take(self.worst_case(&page))?;
        if page.is_dictionary_page() {
            *self.tab.dictionary.lock() = Some(page.buffer().clone());
        }
        Ok(Some(page))
    }

    fn peek_next_page(&mut self) -> Result<Option<PageMetadata>> {
        self.stored.peek_next_page()
    }

    fn skip_next_page(&mut self) -> Result<()> {
        self.stored.skip_next_page()
    }

    fn at_record_boundary(&mut self) -> Result<bool> {
        self.stored.at_record_boundary()
    }
}

impl Iterator for Pages {
    type Item = Result<Page>;

    fn next(&mut self) -> Option<Self::Item> {
        self.get_next_page().transpose()
    }
}
