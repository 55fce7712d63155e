//! Zstandard. A stream is one frame.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;
use zstd_safe::zstd_sys::ZSTD_EndDirective;
use zstd_safe::{
    CCtx, CParameter, DCtx, DParameter, DictContentType, ErrorCode, InBuffer, OutBuffer, Strategy,
};

use super::{Codec, Flush, Pace, Progress, Step};
use crate::services::{Answer, Call, Meter, Result, STEP, ServiceError};

/// Up to this level a step takes a few milliseconds, and the tables a few megabytes.
const HIGHEST_BRIEF_LEVEL: i32 = 9;
/// The bits of the window that long distance matching takes, at any level.
const FAR_WINDOW: i32 = 27;

#[derive(Deserialize)]
pub(super) struct Settings {
    /// By their names in Python's `compression.zstd`.
    parameters: BTreeMap<String, i32>,
    /// The dictionary is plain content that came before the data, whatever it starts with.
    is_prefix: bool,
}

fn refused(code: ErrorCode) -> ServiceError {
    ServiceError::refused("ERR_ZSTD", zstd_safe::get_error_name(code))
}

fn unknown(name: &str) -> ServiceError {
    ServiceError::invalid(format!("zstd has no parameter {name:.64}, or not with that value"))
}

/// Counts a context, whose size the library only tells once it has allocated it.
struct Counted {
    meter: Meter,
    bytes: u64,
}

impl Counted {
    fn grow_to(&mut self, bytes: u64) -> Result<()> {
        self.meter.take(bytes.saturating_sub(self.bytes))?;
        self.bytes = self.bytes.max(bytes);
        Ok(())
    }
}

fn compression_parameter(name: &str, value: i32) -> Option<CParameter> {
    use Strategy as S;
    const STRATEGIES: [Strategy; 9] = [
        S::ZSTD_fast,
        S::ZSTD_dfast,
        S::ZSTD_greedy,
        S::ZSTD_lazy,
        S::ZSTD_lazy2,
        S::ZSTD_btlazy2,
        S::ZSTD_btopt,
        S::ZSTD_btultra,
        S::ZSTD_btultra2,
    ];
    if name == "compression_level" {
        return Some(CParameter::CompressionLevel(value));
    }
    let value = u32::try_from(value).ok()?;
    Some(match name {
        "window_log" => CParameter::WindowLog(value),
        "hash_log" => CParameter::HashLog(value),
        "chain_log" => CParameter::ChainLog(value),
        "search_log" => CParameter::SearchLog(value),
        "min_match" => CParameter::MinMatch(value),
        "target_length" => CParameter::TargetLength(value),
        "strategy" => CParameter::Strategy(*STRATEGIES.get(value.checked_sub(1)? as usize)?),
        "enable_long_distance_matching" => CParameter::EnableLongDistanceMatching(value == 1),
        "ldm_hash_log" => CParameter::LdmHashLog(value),
        "ldm_min_match" => CParameter::LdmMinMatch(value),
        "ldm_bucket_size_log" => CParameter::LdmBucketSizeLog(value),
        "ldm_hash_rate_log" => CParameter::LdmHashRateLog(value),
        "content_size_flag" => CParameter::ContentSizeFlag(value != 0),
        "checksum_flag" => CParameter::ChecksumFlag(value != 0),
        "dict_id_flag" => CParameter::DictIdFlag(value != 0),
        _ => return None,
    })
}

struct Compressor {
    context: CCtx<'static>,
    settings: Settings,
    dictionary_size: u64,
    memory: Counted,
}

pub(super) fn compressor(
    settings: Settings,
    dictionary: &[u8],
    meter: &Meter,
) -> Result<Box<dyn Codec>> {
    let mut context = CCtx::create();
    for (name, &value) in &settings.parameters {
        let parameter = compression_parameter(name, value).ok_or_else(|| unknown(name))?;
        context.set_parameter(parameter).map_err(refused)?;
    }
    if settings.is_prefix {
        context.set_prefix(dictionary.to_vec()).map_err(refused)?;
    } else {
        context.load_dictionary(dictionary).map_err(refused)?;
    }
    let memory = Counted { meter: meter.clone(), bytes: 0 };
    Ok(Box::new(Compressor { context, settings, dictionary_size: dictionary.len() as u64, memory }))
}

impl Compressor {
    fn level(&self) -> i32 {
        self.settings.parameters.get("compression_level").copied().unwrap_or_default()
    }

    /// About what the first step allocates and clears, for input of this `size`.
    fn tables(&self, size: Option<u64>) -> u64 {
        // The largest that zstd chooses for each range of levels, as powers of two.
        let (window, chain, hash) = match self.level() {
            ..=HIGHEST_BRIEF_LEVEL => (19, 12, 13),
            level if level <= 15 => (22, 22, 23),
            16..=19 => (23, 24, 22),
            20 => (25, 25, 23),
            21 => (26, 26, 24),
            _ => (27, 27, 25),
        };
        // 0 leaves the choice to the library.
        let given = |name: &str| self.settings.parameters.get(name).copied().filter(|&it| it != 0);
        let entries = |bits: i32| 1_u64 << bits.clamp(0, 32);
        let matches_far = given("enable_long_distance_matching") == Some(1);
        let window = given("window_log").unwrap_or(if matches_far { FAR_WINDOW } else { window });
        let (chain, hash) =
            (given("chain_log").unwrap_or(chain), given("hash_log").unwrap_or(hash));
        // The library makes these smaller for small input.
        let most = size
            .map_or(u64::MAX, |size| size.saturating_add(self.dictionary_size).saturating_mul(4));
        let tables = entries(chain).min(most) + entries(hash).min(most);
        let far_table = match (given("ldm_hash_log"), given("ldm_hash_rate_log")) {
            (Some(bits), _) => entries(bits),
            (None, Some(rate)) => entries(window - rate).min(most),
            // It is then at most half the size of the window.
            (None, None) => 0,
        };
        entries(window).min(most) + 4 * tables + 8 * far_table
    }
}

impl Codec for Compressor {
    fn step(&mut self, step: &Step, input: &[u8], output: &mut [u8]) -> Result<Progress> {
        if step.number == 0 {
            // A dictionary is digested into tables of its own.
            let copies = if self.dictionary_size > 0 { 2 } else { 1 };
            self.memory.grow_to(copies * self.tables(step.size))?;
            self.context.set_pledged_src_size(step.size).map_err(refused)?;
        }
        let directive = match step.flush {
            Flush::None => ZSTD_EndDirective::ZSTD_e_continue,
            Flush::Finish => ZSTD_EndDirective::ZSTD_e_end,
            _ => ZSTD_EndDirective::ZSTD_e_flush,
        };
        let (mut input, mut output) = (InBuffer::around(input), OutBuffer::around(output));
        let left = self.context.compress_stream2(&mut output, &mut input, directive);
        self.memory.grow_to(self.context.sizeof() as u64)?;
        let ended = left.map_err(refused)? == 0 && step.flush == Flush::Finish;
        Ok(Progress { read: input.pos(), written: output.pos(), ended, ..Progress::default() })
    }

    fn pace(&self) -> Pace {
        let mut names = self.settings.parameters.keys();
        let is_tuned = names.any(|name| name != "compression_level" && !name.ends_with("_flag"));
        if is_tuned || self.level() > HIGHEST_BRIEF_LEVEL || self.dictionary_size > STEP as u64 {
            Pace::Slow
        } else {
            Pace::Brief
        }
    }
}

struct Decompressor {
    context: DCtx<'static>,
    memory: Counted,
}

pub(super) fn decompressor(
    settings: &Settings,
    dictionary: &[u8],
    meter: &Meter,
) -> Result<Box<dyn Codec>> {
    let mut context = DCtx::create();
    for (name, &value) in &settings.parameters {
        let bits = u32::try_from(value).ok().filter(|_| name == "window_log_max");
        let parameter = DParameter::WindowLogMax(bits.ok_or_else(|| unknown(name))?);
        context.set_parameter(parameter).map_err(refused)?;
    }
    let kind = if settings.is_prefix { DictContentType::RawContent } else { DictContentType::Auto };
    context.load_dictionary_advanced(dictionary, kind).map_err(refused)?;
    Ok(Box::new(Decompressor { context, memory: Counted { meter: meter.clone(), bytes: 0 } }))
}

impl Codec for Decompressor {
    fn step(&mut self, _: &Step, input: &[u8], output: &mut [u8]) -> Result<Progress> {
        let (mut input, mut output) = (InBuffer::around(input), OutBuffer::around(output));
        let wanted = self.context.decompress_stream(&mut output, &mut input);
        // Of a window that has just been allocated, no more is in use than this step's output.
        self.memory.grow_to(self.context.sizeof() as u64)?;
        let ended = wanted.map_err(refused)? == 0;
        Ok(Progress { read: input.pos(), written: output.pos(), ended, ..Progress::default() })
    }
}

/// What the frame at the start of the body says of itself.
pub(super) fn describe_frame(call: &mut Call<'_>) -> Result<Answer> {
    let frame = call.body()?;
    let (content_size, size) =
        (zstd_safe::get_frame_content_size(frame), zstd_safe::find_frame_compressed_size(frame));
    Answer::header(&json!({
        "has_header": content_size.is_ok(),
        "content_size": content_size.ok().flatten(),
        "dictionary_id": zstd_safe::get_dict_id_from_frame(frame).map_or(0, u32::from),
        "size": size.ok(),
        "why_no_size": size.err().map(zstd_safe::get_error_name),
    }))
}
