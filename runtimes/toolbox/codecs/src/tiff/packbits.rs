//! PackBits: each header byte is followed by bytes to copy, or by one byte to repeat.

const LONGEST_RUN: usize = 128;
/// A shorter repeat saves nothing in the middle of bytes that are copied.
const SHORTEST_REPEAT: usize = 3;

/// Stops once it has `size` bytes, or at the end of the block.
pub fn decode(mut block: &[u8], size: usize) -> Vec<u8> {
    let mut pixels = Vec::new();
    while pixels.len() < size
        && let Some(header) = block.split_off_first()
    {
        let header = header.cast_signed();
        let count = usize::from(header.unsigned_abs()) + 1;
        if header >= 0 {
            let (copied, rest) = block.split_at(count.min(block.len()));
            pixels.extend_from_slice(copied);
            block = rest;
        } else if header != i8::MIN
            && let Some(&byte) = block.split_off_first()
        {
            pixels.resize(pixels.len() + count, byte);
        }
    }
    pixels
}

/// No run crosses the end of a row, as TIFF demands.
pub fn encode(pixels: &[u8], row_bytes: usize) -> Vec<u8> {
    let mut block = Vec::new();
    for mut row in pixels.chunks(row_bytes) {
        while let Some(&first) = row.first() {
            let ahead = &row[..row.len().min(LONGEST_RUN)];
            let mut count = ahead.iter().take_while(|&&byte| byte == first).count();
            if count >= SHORTEST_REPEAT {
                block.extend([(count as u8 - 1).wrapping_neg(), first]);
            } else {
                let repeats = |bytes: &[u8]| bytes.iter().all(|&byte| byte == bytes[0]);
                count = ahead.windows(SHORTEST_REPEAT).position(repeats).unwrap_or(ahead.len());
                block.push(count as u8 - 1);
                block.extend_from_slice(&ahead[..count]);
            }
            row = &row[count..];
        }
    }
    block
}
