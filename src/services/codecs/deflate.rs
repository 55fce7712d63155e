//! gzip, zlib and raw deflate. zlib-rs has the dictionaries and the settings that flate2 lacks.

use serde::Deserialize;
use zlib_rs::{
    Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, Status, Strategy,
};

use super::{Codec, Flush, Progress, Step};
use crate::services::{Result, ServiceError};

/// The window, the hash tables and the pending output, at the largest settings.
pub(super) const COMPRESSOR_SIZE: u64 = 512 << 10;
/// What zlib adds to the bits of its window to ask for a gzip header.
const GZIP_HEADER: u8 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Format {
    /// One member of a gzip file.
    Gzip,
    Zlib,
    Raw,
}

#[derive(Deserialize)]
pub(super) struct Compressing {
    format: Format,
    window_bits: u8,
    level: i32,
    memory_level: i32,
    strategy: i32,
}

#[derive(Deserialize)]
pub(super) struct Decompressing {
    format: Format,
    /// 0 takes them from the header.
    window_bits: u8,
}

fn out_of_range() -> ServiceError {
    ServiceError::invalid("a setting of zlib's is out of range")
}

fn stream_error(message: &str) -> ServiceError {
    ServiceError::refused("Z_STREAM_ERROR", message)
}

/// The bytes that one step added to a total.
fn added(before: u64, after: u64) -> Result<usize> {
    usize::try_from(after - before).map_err(ServiceError::invalid)
}

pub(super) fn compressor(settings: &Compressing, dictionary: &[u8]) -> Result<Box<dyn Codec>> {
    let &Compressing { format, window_bits, level, memory_level, strategy } = settings;
    let smallest_window = if format == Format::Zlib { 8 } else { 9 };
    if !(smallest_window..=15).contains(&window_bits)
        || !(-1..=9).contains(&level)
        || !(1..=9).contains(&memory_level)
    {
        return Err(out_of_range());
    }
    let mut state = Deflate::new_with_config(DeflateConfig {
        level,
        window_bits: match format {
            Format::Gzip => i32::from(window_bits + GZIP_HEADER),
            Format::Zlib => i32::from(window_bits),
            Format::Raw => -i32::from(window_bits),
        },
        mem_level: memory_level,
        strategy: Strategy::try_from(strategy).map_err(|()| out_of_range())?,
        ..DeflateConfig::default()
    });
    if !dictionary.is_empty() {
        state.set_dictionary(dictionary).map_err(|_| stream_error("Failed to set dictionary"))?;
    }
    Ok(Box::new(state))
}

impl Codec for Deflate {
    fn step(&mut self, step: &Step, input: &[u8], output: &mut [u8]) -> Result<Progress> {
        if step.level.is_some_and(|level| self.set_level(level) != Ok(Status::Ok)) {
            return Err(stream_error("Failed to set parameters"));
        }
        let flush = match step.flush {
            Flush::None => DeflateFlush::NoFlush,
            Flush::Partial => DeflateFlush::PartialFlush,
            Flush::Sync => DeflateFlush::SyncFlush,
            Flush::Full => DeflateFlush::FullFlush,
            Flush::Block => DeflateFlush::Block,
            Flush::Finish => DeflateFlush::Finish,
        };
        let (read, written) = (self.total_in(), self.total_out());
        let Ok(status) = self.compress(input, output, flush) else {
            return Ok(Progress::failed("Z_STREAM_ERROR", -2, "stream error"));
        };
        Ok(Progress {
            read: added(read, self.total_in())?,
            written: added(written, self.total_out())?,
            ended: status == Status::StreamEnd,
            ..Progress::default()
        })
    }
}

struct Inflater {
    state: Inflate,
    dictionary: Vec<u8>,
}

pub(super) fn decompressor(settings: &Decompressing, dictionary: &[u8]) -> Result<Box<dyn Codec>> {
    let &Decompressing { format, window_bits } = settings;
    if !matches!(window_bits, 0 | 8..=15) {
        return Err(out_of_range());
    }
    let mut state = match format {
        Format::Gzip => Inflate::new(true, window_bits + GZIP_HEADER),
        Format::Zlib => Inflate::new(true, window_bits),
        Format::Raw => Inflate::new(false, if window_bits == 0 { 15 } else { window_bits }),
    };
    // Raw data has no header that could ask for it.
    if format == Format::Raw && !dictionary.is_empty() {
        state.set_dictionary(dictionary).map_err(|_| stream_error("Failed to set dictionary"))?;
    }
    Ok(Box::new(Inflater { state, dictionary: dictionary.into() }))
}

impl Codec for Inflater {
    fn step(&mut self, _: &Step, input: &[u8], output: &mut [u8]) -> Result<Progress> {
        let Self { state, dictionary } = self;
        let (read, written) = (state.total_in(), state.total_out());
        let mut status = state.decompress(input, output, InflateFlush::NoFlush);
        if let Err(InflateError::NeedDict { .. }) = status {
            if dictionary.is_empty() {
                return Ok(Progress::failed("Z_NEED_DICT", 2, "Missing dictionary"));
            }
            if state.set_dictionary(dictionary).is_err() {
                return Ok(Progress::failed("Z_NEED_DICT", 2, "Bad dictionary"));
            }
            let rest = &input[added(read, state.total_in())?..];
            status = state.decompress(rest, output, InflateFlush::NoFlush);
        }
        Ok(match status {
            Ok(status) => Progress {
                read: added(read, state.total_in())?,
                written: added(written, state.total_out())?,
                ended: status == Status::StreamEnd,
                ..Progress::default()
            },
            Err(error) => {
                let message = state.error_message().unwrap_or(error.as_str());
                Progress::failed("Z_DATA_ERROR", -3, message)
            }
        })
    }
}
