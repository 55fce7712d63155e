//! LZW, as TIFF has it.

use anyhow::{Context, Result};
use weezl::decode::Configuration;
use weezl::encode::Encoder;
use weezl::{BitOrder, LzwStatus};

const SYMBOL_BITS: u8 = 8;

/// Gives at most `size` bytes, and ignores whatever follows them.
pub fn decode(mut block: &[u8], size: usize) -> Result<Vec<u8>> {
    // The first code clears the table. Early writers packed it, and the rest, from the lowest bit.
    let configuration = match block {
        [0, second, ..] if second & 1 == 1 => Configuration::new(BitOrder::Lsb, SYMBOL_BITS),
        _ => Configuration::with_tiff_size_switch(BitOrder::Msb, SYMBOL_BITS),
    };
    let mut decoder = configuration.with_yield_on_full_buffer(true).build();
    let (mut pixels, mut filled) = (vec![0; size], 0);
    while filled < size {
        let step = decoder.decode_bytes(block, &mut pixels[filled..]);
        block = &block[step.consumed_in..];
        filled += step.consumed_out;
        if filled < size
            && !matches!(step.status.context("its LZW data is damaged")?, LzwStatus::Ok)
        {
            break;
        }
    }
    pixels.truncate(filled);
    Ok(pixels)
}

pub fn encode(pixels: &[u8]) -> Result<Vec<u8>> {
    Ok(Encoder::with_tiff_size_switch(BitOrder::Msb, SYMBOL_BITS).encode(pixels)?)
}
