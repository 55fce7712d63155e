//! Edits one function of a module by finding and replacing runs of instructions.

use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{Encode, InstructionSink};
use wasmtime::{Result, ensure};

use super::rewrite::Rewrite;

/// Encodes a chain of instructions: `code!(.i32_const(7).call(f))`.
macro_rules! code {
    ($($chain:tt)*) => {
        $crate::bundle::editor::assemble(|sink| { sink$($chain)*; })
    };
}
pub(crate) use code;

pub(crate) fn assemble(write: impl FnOnce(&mut InstructionSink<'_>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(&mut InstructionSink::new(&mut bytes));
    bytes
}

pub(crate) struct Editor {
    name: &'static str,
    index: u32,
    locals: Vec<u8>,
    /// The linker pads its numbers. This is encoded afresh, so that it compares with [`code!`].
    code: Vec<u8>,
    /// Where in `code` each original instruction starts.
    starts: Vec<usize>,
    /// The start and length of each run to take out, and what goes in its place.
    edits: Vec<(usize, usize, Vec<u8>)>,
}

impl Editor {
    pub(crate) fn open(module: &Rewrite<'_>, name: &'static str) -> Result<Self> {
        let index = module.function(name)?;
        let body = module.body(index)?;
        let operators = body.get_operators_reader()?;
        let locals = body.as_bytes()[..operators.original_position() - body.range().start].to_vec();
        let (mut code, mut starts) = (Vec::new(), Vec::new());
        for operator in operators {
            starts.push(code.len());
            RoundtripReencoder.instruction(operator?)?.encode(&mut code);
        }
        Ok(Self { name, index, locals, code, starts, edits: Vec::new() })
    }

    /// Fails unless `old` occurs exactly `times` times, which is the check that the function is the
    /// one that the edit was written for.
    pub(crate) fn replace_each(mut self, times: usize, old: &[u8], new: &[u8]) -> Result<Self> {
        let before = self.edits.len();
        let found = self.starts.iter().filter(|&&start| self.code[start..].starts_with(old));
        self.edits.extend(found.map(|&start| (start, old.len(), new.to_vec())));
        let found = self.edits.len() - before;
        ensure!(
            found == times,
            "the code of {} is not as expected: a sequence occurs {found} times, not {times}",
            self.name
        );
        Ok(self)
    }

    pub(crate) fn replace(self, old: &[u8], new: &[u8]) -> Result<Self> {
        self.replace_each(1, old, new)
    }

    pub(crate) fn insert_after(self, old: &[u8], new: &[u8]) -> Result<Self> {
        self.replace(old, &[old, new].concat())
    }

    pub(crate) fn prepend(mut self, new: &[u8]) -> Self {
        self.edits.push((0, 0, new.to_vec()));
        self
    }

    pub(crate) fn save(mut self, module: &mut Rewrite<'_>) {
        self.edits.sort();
        for (start, length, new) in self.edits.into_iter().rev() {
            self.code.splice(start..start + length, new);
        }
        module.replace_body(self.index, [self.locals, self.code].concat());
    }
}
