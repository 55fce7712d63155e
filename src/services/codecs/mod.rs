//! Compresses and decompresses a stream a step at a time: deflate, Brotli and Zstandard.
//!
//! A stream is kept here only until its cell ends, so a checkpoint holds nothing of it. The guest
//! keeps a journal of its steps instead, and repeats them when it finds that its stream has gone.
//! Each answer has a checksum of all the output so far, which shows that they gave the same bytes.

mod brotli;
mod deflate;
mod zstd;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{Answer, Call, Meter, Result, STEP, Service, ServiceError, check_length};

/// The most output that one step gives.
const MOST_ROOM: usize = 2 * STEP;
/// What a stream is counted as before it allocates more. zlib's decompressor fits in it.
const SMALLEST_STREAM: u64 = 64 << 10;

/// The services of one cell, which share its streams.
pub(super) fn services() -> Vec<Service> {
    let streams = Arc::new(Streams::default());
    let serving = |serve: fn(&Streams, &mut Call<'_>) -> Result<Answer>| {
        let streams = streams.clone();
        move |call: &mut Call<'_>| serve(&streams, call)
    };
    vec![
        Service::inline("codec_open", serving(Streams::open)),
        Service::inline("codec_step", serving(|streams, call| streams.step(call, Pace::Brief))),
        Service::threaded(
            "codec_slow_step",
            serving(|streams, call| streams.step(call, Pace::Slow)),
        ),
        Service::inline("codec_close", serving(Streams::close)),
        Service::inline("zstd_frame", zstd::describe_frame),
        Service::inline("zstd_version", |_| Answer::header(&zstd_safe::version_number())),
    ]
}

/// A compressor or a decompressor.
trait Codec: Send {
    /// Reads `input` until none is left, `output` is full or the data has ended.
    fn step(&mut self, step: &Step, input: &[u8], output: &mut [u8]) -> Result<Progress>;

    fn pace(&self) -> Pace {
        Pace::Brief
    }
}

/// Whether a step is sure to be brief enough for the guest's own thread.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
    Brief,
    Slow,
}

#[derive(Deserialize)]
#[serde(tag = "codec", rename_all = "snake_case")]
enum Settings {
    Deflate(deflate::Compressing),
    Inflate(deflate::Decompressing),
    BrotliCompress(brotli::Settings),
    BrotliDecompress(brotli::Settings),
    ZstdCompress(zstd::Settings),
    ZstdDecompress(zstd::Settings),
}

#[derive(Deserialize)]
struct Step {
    id: u64,
    /// How many steps came before it. A guest that was interrupted may have missed an answer.
    number: u64,
    flush: Flush,
    /// The most output to give.
    room: usize,
    /// For deflate: a level to change to first. The step before must have flushed.
    level: Option<i32>,
    /// For the first step of a Zstandard frame: the length of all its input.
    size: Option<u64>,
}

/// zlib's kinds of flush. The other formats have one kind between `None` and `Finish`.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Flush {
    None,
    Partial,
    Sync,
    Full,
    Block,
    Finish,
}

#[derive(Default, Serialize)]
struct Progress {
    read: usize,
    #[serde(skip)]
    written: usize,
    /// The end of the compressed data has been written, or read.
    ended: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Failure>,
    /// The CRC-32 of all that the stream has given.
    checksum: u32,
}

/// What a library found wrong with the data, in its own terms.
#[derive(Serialize)]
struct Failure {
    code: String,
    errno: i32,
    message: &'static str,
}

impl Progress {
    fn failed(code: impl Into<String>, errno: i32, message: &'static str) -> Self {
        Self { failure: Some(Failure { code: code.into(), errno, message }), ..Self::default() }
    }
}

struct Stream {
    codec: Box<dyn Codec>,
    steps: u64,
    checksum: crc32fast::Hasher,
    /// Counts the codec's memory for as long as it lives.
    _meter: Meter,
}

/// The open streams, by the guest's own numbers for them.
#[derive(Default)]
struct Streams(Mutex<HashMap<u64, Stream>>);

#[derive(Deserialize)]
struct Named {
    id: u64,
}

impl Streams {
    /// The body is the dictionary, if there is one. Answers with the service that takes the steps.
    fn open(&self, call: &mut Call<'_>) -> Result<Answer> {
        let (Named { id }, settings) = (call.header()?, call.header()?);
        self.0.lock().remove(&id);
        let state = match settings {
            Settings::Deflate(_) => deflate::COMPRESSOR_SIZE,
            _ => SMALLEST_STREAM,
        };
        let dictionary_size = call.body()?.len() as u64;
        let meter = call.take_lasting(state + dictionary_size)?;
        let dictionary = call.body()?;
        let codec = match settings {
            Settings::Deflate(settings) => deflate::compressor(&settings, dictionary),
            Settings::Inflate(settings) => deflate::decompressor(&settings, dictionary),
            Settings::BrotliCompress(settings) => brotli::compressor(&settings, &meter),
            Settings::BrotliDecompress(settings) => brotli::decompressor(&settings, &meter),
            Settings::ZstdCompress(settings) => zstd::compressor(settings, dictionary, &meter),
            Settings::ZstdDecompress(settings) => zstd::decompressor(&settings, dictionary, &meter),
        }?;
        let service = if codec.pace() == Pace::Slow { "codec_slow_step" } else { "codec_step" };
        let stream = Stream { codec, steps: 0, checksum: crc32fast::Hasher::new(), _meter: meter };
        self.0.lock().insert(id, stream);
        Answer::header(&service)
    }

    /// A stream is dropped at its end, and when a step fails, so that none follows one half done.
    fn step(&self, call: &mut Call<'_>, allowed: Pace) -> Result<Answer> {
        let step: Step = call.header()?;
        let found = self.0.lock().remove(&step.id).filter(|stream| stream.steps == step.number);
        let mut stream = found.ok_or_else(|| {
            ServiceError::refused("ERR_NO_SUCH_STREAM", "the stream ended with its cell")
        })?;
        if stream.codec.pace() == Pace::Slow && allowed == Pace::Brief {
            return Err(ServiceError::invalid("this stream's steps are for codec_slow_step"));
        }
        check_length(call.body()?.len(), STEP)?;
        check_length(step.room, MOST_ROOM)?;
        call.take(step.room as u64)?;
        let mut output = vec![0; step.room];
        let progress = stream.codec.step(&step, call.body()?, &mut output);
        let mut progress = progress.inspect_err(|error| call.meter().note_shortage(error))?;
        output.truncate(progress.written);
        stream.steps += 1;
        stream.checksum.update(&output);
        progress.checksum = stream.checksum.clone().finalize();
        if progress.failure.is_none() && !progress.ended {
            // An abandoned call must not put its stream in place of a newer one.
            call.check_stop()?;
            self.0.lock().insert(step.id, stream);
        }
        Ok(Answer { body: output, ..Answer::header(&progress)? })
    }

    fn close(&self, call: &mut Call<'_>) -> Result<Answer> {
        let Named { id } = call.header()?;
        self.0.lock().remove(&id);
        Answer::header(&())
    }
}
