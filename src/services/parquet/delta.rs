//! Checks the counts inside delta-encoded pages. The `parquet` crate allocates whatever they say,
//! and an allocation that fails would end the server.

use parquet::basic::Encoding;
use parquet::column::page::Page;
use parquet::schema::types::ColumnDescriptor;

const LARGEST_BLOCK: u64 = 1 << 20;

/// Whether each run of integers in `page` is whole, and no longer than the page.
pub(super) fn is_sound(page: &Page, column: &ColumnDescriptor) -> bool {
    let runs = match page.encoding() {
        Encoding::DELTA_BINARY_PACKED | Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
        Encoding::DELTA_BYTE_ARRAY => 2,
        _ => return true,
    };
    after_levels(page, column).is_some_and(|mut values| {
        values.is_empty()
            || (0..runs).all(|_| skip_run(&mut values, page.num_values().into()).is_some())
    })
}

fn after_levels<'a>(page: &'a Page, column: &ColumnDescriptor) -> Option<&'a [u8]> {
    match *page {
        Page::DataPage { ref buf, rep_level_encoding, def_level_encoding, .. } => {
            let levels = [
                (column.max_rep_level(), rep_level_encoding),
                (column.max_def_level(), def_level_encoding),
            ];
            levels.iter().filter(|(most, _)| *most > 0).try_fold(&buf[..], |rest, (_, encoding)| {
                let (length, rest) =
                    rest.split_first_chunk().filter(|_| *encoding == Encoding::RLE)?;
                rest.get(u32::from_le_bytes(*length) as usize..)
            })
        }
        Page::DataPageV2 { ref buf, rep_levels_byte_len, def_levels_byte_len, .. } => {
            buf.get(rep_levels_byte_len as usize + def_levels_byte_len as usize..)
        }
        Page::DictionaryPage { .. } => None,
    }
}

/// A run is a header, then blocks: the least delta, each miniblock's bit width, and the miniblocks.
fn skip_run(bytes: &mut &[u8], most: u64) -> Option<()> {
    let block = varint(bytes).filter(|block| (1..=LARGEST_BLOCK).contains(block))?;
    let miniblocks = varint(bytes).filter(|count| (1..=block).contains(count))?;
    let mut left = varint(bytes).filter(|count| *count <= most)?.saturating_sub(1);
    let _first_value = varint(bytes)?;
    let per_miniblock = block / miniblocks;
    while left > 0 {
        let _least_delta = varint(bytes)?;
        for &width in bytes.split_off(..usize::try_from(miniblocks).ok()?)? {
            if left > 0 {
                let size = usize::try_from(u64::from(width) * per_miniblock / 8).ok()?;
                // Some writers leave out the padding of the last one.
                *bytes = bytes.get(size..).unwrap_or_default();
                left = left.saturating_sub(per_miniblock);
            }
        }
    }
    Some(())
}

/// Takes an unsigned LEB128 number from the front of `bytes`.
pub(super) fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::skip_run;

    #[test]
    fn a_run_is_skipped_to_its_end() {
        // Blocks of 128 in four miniblocks; five values from 1, each one more than the last.
        let mut bytes = &[0x80, 1, 4, 5, 2, 2, 0, 0, 0, 0, 0xee][..];
        assert_eq!(skip_run(&mut bytes, 5), Some(()));
        assert_eq!(bytes, [0xee]);
    }

    #[test]
    fn a_run_longer_than_its_page_is_refused() {
        let mut bytes = &[0x80, 1, 4, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f, 2][..];
        assert_eq!(skip_run(&mut bytes, 5), None);
    }
}
