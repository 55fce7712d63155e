//! Brotli.

use std::sync::Arc;

use brotli::enc::encode::{
    BrotliEncoderOperation, BrotliEncoderParameter, BrotliEncoderStateStruct,
};
use brotli::enc::{BrotliAlloc, StandardAlloc};
use brotli::{Allocator, BrotliDecompressStream, BrotliResult, BrotliState, SliceWrapper};
use parking_lot::Mutex;
use serde::Deserialize;

use super::{Codec, Flush, Pace, Progress, Step};
use crate::services::{Meter, Result, ServiceError};

#[derive(Deserialize)]
pub(super) struct Settings {
    /// Each with its number in Brotli's C interface, and its value.
    parameters: Vec<(u32, u32)>,
}

fn refused_parameter() -> ServiceError {
    ServiceError::refused("ERR_ZLIB_INITIALIZATION_FAILED", "Initialization failed")
}

/// Counts what the library allocates. It gives an empty block for one that the cell has no room for.
#[derive(Clone)]
struct Counting {
    meter: Meter,
    refusal: Arc<Mutex<Option<ServiceError>>>,
}

impl Counting {
    fn new(meter: &Meter) -> Self {
        Self { meter: meter.clone(), refusal: Arc::default() }
    }

    fn check(&self) -> Result<()> {
        self.refusal.lock().take().map_or(Ok(()), Err)
    }
}

impl<T: Clone + Default> Allocator<T> for Counting {
    type AllocatedMemory = <StandardAlloc as Allocator<T>>::AllocatedMemory;

    fn alloc_cell(&mut self, length: usize) -> Self::AllocatedMemory {
        match self.meter.take(length.saturating_mul(size_of::<T>()) as u64) {
            Ok(()) => StandardAlloc::default().alloc_cell(length),
            Err(error) => {
                *self.refusal.lock() = Some(error);
                Self::AllocatedMemory::default()
            }
        }
    }

    fn free_cell(&mut self, block: Self::AllocatedMemory) {
        self.meter.give_back(size_of_val(block.slice()) as u64);
    }
}

impl BrotliAlloc for Counting {}

struct Compressor {
    state: BrotliEncoderStateStruct<Counting>,
    memory: Counting,
}

pub(super) fn compressor(settings: &Settings, meter: &Meter) -> Result<Box<dyn Codec>> {
    use BrotliEncoderParameter as Parameter;
    let memory = Counting::new(meter);
    let mut state = BrotliEncoderStateStruct::new(memory.clone());
    for &(number, value) in &settings.parameters {
        let is_set = match number {
            0 => state.set_parameter(Parameter::BROTLI_PARAM_MODE, value),
            1 => state.set_parameter(Parameter::BROTLI_PARAM_QUALITY, value),
            2 => state.set_parameter(Parameter::BROTLI_PARAM_LGWIN, value),
            3 => state.set_parameter(Parameter::BROTLI_PARAM_LGBLOCK, value),
            4 => {
                state.set_parameter(Parameter::BROTLI_PARAM_DISABLE_LITERAL_CONTEXT_MODELING, value)
            }
            5 => state.set_parameter(Parameter::BROTLI_PARAM_SIZE_HINT, value),
            6 => state.set_parameter(Parameter::BROTLI_PARAM_LARGE_WINDOW, value),
            7 => {
                state.params.dist.distance_postfix_bits = value;
                true
            }
            8 => {
                state.params.dist.num_direct_distance_codes = value;
                true
            }
            _ => false,
        };
        if !is_set {
            return Err(refused_parameter());
        }
    }
    Ok(Box::new(Compressor { state, memory }))
}

impl Codec for Compressor {
    fn step(&mut self, step: &Step, input: &[u8], output: &mut [u8]) -> Result<Progress> {
        let operation = match step.flush {
            Flush::None => BrotliEncoderOperation::BROTLI_OPERATION_PROCESS,
            Flush::Finish => BrotliEncoderOperation::BROTLI_OPERATION_FINISH,
            _ => BrotliEncoderOperation::BROTLI_OPERATION_FLUSH,
        };
        let (mut read, mut written) = (0, 0);
        let succeeded = self.state.compress_stream(
            operation,
            &mut input.len(),
            input,
            &mut read,
            &mut output.len(),
            output,
            &mut written,
            &mut None,
            &mut |_, _, _, _| (),
        );
        self.memory.check()?;
        if !succeeded {
            return Ok(Progress::failed("ERR_BROTLI_COMPRESSION_FAILED", -1, "Compression failed"));
        }
        Ok(Progress { read, written, ended: self.state.is_finished(), ..Progress::default() })
    }

    fn pace(&self) -> Pace {
        Pace::Slow
    }
}

struct Decompressor {
    state: BrotliState<Counting, Counting, Counting>,
    memory: Counting,
}

pub(super) fn decompressor(settings: &Settings, meter: &Meter) -> Result<Box<dyn Codec>> {
    let memory = Counting::new(meter);
    let mut state = BrotliState::new_strict(memory.clone(), memory.clone(), memory.clone());
    for &(number, value) in &settings.parameters {
        match number {
            0 if value != 0 => drop(state.set_initial_ring_buffer_size(u32::MAX)),
            0 => {}
            1 => state.large_window = value != 0,
            _ => return Err(refused_parameter()),
        }
    }
    memory.check()?;
    Ok(Box::new(Decompressor { state, memory }))
}

impl Codec for Decompressor {
    fn step(&mut self, _: &Step, input: &[u8], output: &mut [u8]) -> Result<Progress> {
        let (mut read, mut written) = (0, 0);
        let result = BrotliDecompressStream(
            &mut input.len(),
            &mut read,
            input,
            &mut output.len(),
            &mut written,
            output,
            &mut 0,
            &mut self.state,
        );
        self.memory.check()?;
        if matches!(result, BrotliResult::ResultFailure) {
            let cause = self.state.error_code;
            let code = format!("{cause:?}").replace("BROTLI_DECODER", "ERR_");
            return Ok(Progress::failed(code, cause as i32, "Decompression failed"));
        }
        let ended = matches!(result, BrotliResult::ResultSuccess);
        Ok(Progress { read, written, ended, ..Progress::default() })
    }
}
