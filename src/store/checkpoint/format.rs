//! The bytes of a checkpoint log. All integers are little-endian.
//!
//! ```text
//! header   "cellkeep" | format u32 | bundle id [16] | nonce u64 | CRC of those u32
//!          durable length u64 | CRC of that u32
//! record   kind u32 | index length u32 | generation u64 | contents length u64 | CRC of those u32
//!          index | padding | contents | checksum u32
//! index    state length u32 | state as JSON
//!          count u32, block numbers u32...  | count u32, page numbers u32...
//!          count u32, (page number u32 | length u32 | patch)...
//! ```
//!
//! The checksum is a CRC-32 of the record, begun from the checksum before it (the header's, for
//! the first), so the last one identifies the whole log. Contents that hold blocks are padded to
//! begin at a multiple of [`ALIGNMENT`], so that they can be mapped. The durable length is the only
//! part that is ever rewritten.

use std::io::{self, BufRead, Write};

use crc32fast::Hasher;
use serde::{Deserialize, Serialize};

use super::State;
use crate::bundle::BundleId;
use crate::sandbox::{BLOCK, BlockSet, Delta, PAGE, Patch};
use crate::store::FORMAT;

const MAGIC: &[u8; 8] = b"cellkeep";
pub(super) const MARK_OFFSET: u64 = 40;
pub(super) const HEADER_BYTES: usize = 52;
const RECORD_HEAD_BYTES: usize = 28;
/// The page size of Apple's machines.
const ALIGNMENT: u64 = 16384;
/// All that 32-bit WebAssembly can address.
const MAX_BLOCKS: u32 = 65536;

const STARTED: u32 = 1;
const CHECKPOINT: u32 = 2;

/// The end of a whole record, and its checksum.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Tip {
    pub(super) end: u64,
    pub(super) checksum: u32,
}

pub(super) struct Header {
    pub(super) bundle: BundleId,
    pub(super) tip: Tip,
    /// The log is known to have reached the disk up to here, so nothing before it can be torn.
    pub(super) durable: u64,
}

pub(super) enum BadHeader {
    Damaged,
    Newer(u32),
}

fn with_crc(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The fields before a CRC, if it holds.
fn checked(bytes: &[u8]) -> Option<Fields<'_>> {
    let (fields, crc) = bytes.split_last_chunk()?;
    (crc32fast::hash(fields) == u32::from_le_bytes(*crc)).then_some(Fields(fields))
}

struct Fields<'a>(&'a [u8]);

impl<'a> Fields<'a> {
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn u32(&mut self) -> Option<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Option<u64> {
        self.array().map(u64::from_le_bytes)
    }

    fn sized(&mut self) -> Option<&'a [u8]> {
        let length = self.u32()? as usize;
        self.0.split_off(..length)
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.u32()?).map(|_| item(self)).collect()
    }
}

pub(super) fn mark(durable: u64) -> Vec<u8> {
    with_crc(durable.to_le_bytes().into())
}

pub(super) fn write_header(out: &mut impl Write, bundle: BundleId) -> io::Result<Tip> {
    let nonce = getrandom::u64().map_err(io::Error::other)?;
    let fields = [&MAGIC[..], &FORMAT.to_le_bytes(), &bundle.0, &nonce.to_le_bytes()].concat();
    let checksum = crc32fast::hash(&fields);
    out.write_all(&[with_crc(fields), mark(0)].concat())?;
    Ok(Tip { end: HEADER_BYTES as u64, checksum })
}

pub(super) fn read_header(bytes: &[u8; HEADER_BYTES]) -> Result<Header, BadHeader> {
    let (fixed, mark) = bytes.split_at(HEADER_BYTES - 12);
    let read = || {
        let mut fields = checked(fixed)?;
        let checksum = crc32fast::hash(fields.0);
        (fields.array()? == *MAGIC).then_some((fields.u32()?, BundleId(fields.array()?), checksum))
    };
    let (format, bundle, checksum) = read().ok_or(BadHeader::Damaged)?;
    if format > FORMAT {
        return Err(BadHeader::Newer(format));
    }
    // Another process may be rewriting the mark. Without it, each record still has its checksum.
    let durable = checked(mark).and_then(|mut mark| mark.u64()).unwrap_or(0);
    Ok(Header { bundle, tip: Tip { end: HEADER_BYTES as u64, checksum }, durable })
}

pub(super) struct Record {
    /// How many cells had been started.
    pub(super) generation: u64,
    /// Absent if the record only says that a cell has started.
    pub(super) checkpoint: Option<(State, Delta)>,
}

/// A record's place in its file.
pub(super) struct Placed {
    pub(super) contents: u64,
    pub(super) tip: Tip,
}

fn padding(index_end: u64, delta: Option<&Delta>) -> u64 {
    if delta.is_some_and(|delta| !delta.blocks.is_empty()) {
        index_end.next_multiple_of(ALIGNMENT) - index_end
    } else {
        0
    }
}

/// Takes a record's contents, piece by piece.
pub(super) type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> io::Result<()>;

/// Takes each page of a record's contents, and its offset, before the record has proved whole.
pub(super) type EachPage<'a> = &'a mut dyn FnMut(u64, &[u8]) -> io::Result<()>;

impl Record {
    /// Writes the record after `tip`. `contents` must give the bytes that its delta names.
    pub(super) fn write(
        &self,
        out: &mut impl Write,
        tip: Tip,
        contents: impl FnOnce(Sink<'_>) -> io::Result<()>,
    ) -> io::Result<Placed> {
        let delta = self.checkpoint.as_ref().map(|(_, delta)| delta);
        let index = self
            .checkpoint
            .as_ref()
            .map(|(state, delta)| encode_index(state, delta))
            .transpose()?
            .unwrap_or_default();
        let kind = if delta.is_some() { CHECKPOINT } else { STARTED };
        let content_bytes = delta.map_or(0, Delta::content_bytes);
        let head = [
            &kind.to_le_bytes()[..],
            &count(index.len())?,
            &self.generation.to_le_bytes(),
            &content_bytes.to_le_bytes(),
        ]
        .concat();
        let index_end = tip.end + (RECORD_HEAD_BYTES + index.len()) as u64;
        let padding = padding(index_end, delta);
        let mut hasher = Hasher::new_with_initial(tip.checksum);
        let mut sink = |bytes: &[u8]| {
            // In pieces that stay in the cache between hashing and writing.
            bytes.chunks(16 * BLOCK).try_for_each(|piece| {
                hasher.update(piece);
                out.write_all(piece)
            })
        };
        sink(&with_crc(head))?;
        sink(&index)?;
        sink(&vec![0; usize::try_from(padding).map_err(io::Error::other)?])?;
        contents(&mut sink)?;
        let checksum = hasher.finalize();
        out.write_all(&checksum.to_le_bytes())?;
        out.flush()?;
        Ok(Placed {
            contents: index_end + padding,
            tip: Tip { end: index_end + padding + content_bytes + 4, checksum },
        })
    }

    /// Reads the record after `tip`, in a file of `length` bytes. Gives `None` unless it is whole.
    pub(super) fn read(
        input: &mut impl BufRead,
        tip: Tip,
        length: u64,
        each_page: &mut Option<EachPage<'_>>,
    ) -> io::Result<Option<(Self, Placed)>> {
        let mut head = [0; RECORD_HEAD_BYTES];
        if length - tip.end < RECORD_HEAD_BYTES as u64 {
            return Ok(None);
        }
        input.read_exact(&mut head)?;
        let fields = checked(&head)
            .and_then(|mut head| Some((head.u32()?, head.u32()?, head.u64()?, head.u64()?)));
        let Some((kind, index_bytes, generation, content_bytes)) = fields else { return Ok(None) };
        let index_end = tip.end + RECORD_HEAD_BYTES as u64 + u64::from(index_bytes);
        if index_end > length {
            return Ok(None);
        }
        let mut index = vec![0; index_bytes as usize];
        input.read_exact(&mut index)?;
        let checkpoint = match (kind, decode_index(&index)) {
            (STARTED, _) if index.is_empty() => None,
            (CHECKPOINT, Some(checkpoint)) => Some(checkpoint),
            _ => return Ok(None),
        };
        let delta = checkpoint.as_ref().map(|(_, delta)| delta);
        let contents = index_end + padding(index_end, delta);
        if content_bytes != delta.map_or(0, Delta::content_bytes)
            || contents + content_bytes + 4 > length
        {
            return Ok(None);
        }
        let mut hasher = Hasher::new_with_initial(tip.checksum);
        hasher.update(&head);
        hasher.update(&index);
        hash_next(input, contents - index_end, &mut hasher)?;
        if let Some(each_page) = each_page {
            let mut page = [0; PAGE];
            for offset in (contents..contents + content_bytes).step_by(PAGE) {
                input.read_exact(&mut page)?;
                hasher.update(&page);
                each_page(offset, &page)?;
            }
        } else {
            hash_next(input, content_bytes, &mut hasher)?;
        }
        let mut stored = [0; 4];
        input.read_exact(&mut stored)?;
        let tip = Tip { end: contents + content_bytes + 4, checksum: hasher.finalize() };
        Ok((tip.checksum == u32::from_le_bytes(stored))
            .then_some((Self { generation, checkpoint }, Placed { contents, tip })))
    }
}

fn hash_next(input: &mut impl BufRead, mut left: u64, hasher: &mut Hasher) -> io::Result<()> {
    while left > 0 {
        let buffered = input.fill_buf()?;
        let used = buffered.len().min(usize::try_from(left).unwrap_or(usize::MAX));
        if used == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        hasher.update(&buffered[..used]);
        input.consume(used);
        left -= used as u64;
    }
    Ok(())
}

fn count(length: usize) -> io::Result<[u8; 4]> {
    Ok(u32::try_from(length).map_err(io::Error::other)?.to_le_bytes())
}

/// The JSON of an index. A release that does not know `free` loses nothing by ignoring it.
#[derive(Serialize, Deserialize)]
struct Json<'a> {
    /// Read on its own, since serde cannot read numbers as keys in a flattened field.
    #[serde(flatten, skip_deserializing)]
    state: Option<&'a State>,
    #[serde(default, skip_serializing_if = "BlockSet::is_empty")]
    free: BlockSet,
}

fn encode_index(state: &State, delta: &Delta) -> io::Result<Vec<u8>> {
    let state = serde_json::to_vec(&Json { state: Some(state), free: delta.free.clone() })?;
    let mut index = [&count(state.len())?[..], &state].concat();
    for numbers in [&delta.blocks, &delta.pages] {
        index.extend(count(numbers.len())?);
        index.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }
    index.extend(count(delta.patches.len())?);
    for (page, patch) in &delta.patches {
        index.extend(page.to_le_bytes());
        index.extend(count(patch.as_bytes().len())?);
        index.extend(patch.as_bytes());
    }
    Ok(index)
}

/// Gives `None` unless every block and page lies within the recorded memory.
fn decode_index(index: &[u8]) -> Option<(State, Delta)> {
    let mut fields = Fields(index);
    let json = fields.sized()?;
    let state: State = serde_json::from_slice(json).ok()?;
    let Json { free, .. } = serde_json::from_slice(json).ok()?;
    let size = Some(state.machine.blocks).filter(|blocks| *blocks <= MAX_BLOCKS)? as usize * BLOCK;
    let number = |fields: &mut Fields<'_>, unit: usize| {
        fields.u32().filter(|number| *number as usize * unit < size)
    };
    let blocks = fields.list(|fields| number(fields, BLOCK))?;
    let pages = fields.list(|fields| number(fields, PAGE))?;
    let patches =
        fields.list(|fields| Some((number(fields, PAGE)?, Patch::decode(fields.sized()?)?)))?;
    let is_whole = fields.0.is_empty() && free.end() <= state.machine.blocks;
    is_whole.then_some((state, Delta { blocks, pages, patches, free }))
}
