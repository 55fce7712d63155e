//! Rewrites an interpreter's module, once, so that all of its state can be saved and restored.
//!
//! The data segments are taken out, since memory comes from an image instead, and the mutable
//! globals are exported. An adapter may also export functions, replace their code and add others.

use std::collections::BTreeMap;
use std::ops::Range;

use wasm_encoder::{CodeSection, ExportKind, ExportSection, RawSection, SectionId};
use wasmparser::{
    DataKind, Element, ElementItems, ElementKind, ExternalKind, FuncType, FunctionBody,
    KnownCustom, Name, Operator, Parser, Payload, TypeRef, ValType,
};
use wasmtime::{Result, bail, ensure, format_err};

use super::additions::{Additions, Counts, Source};
use crate::sandbox::{BLOCK, STATE_GLOBAL_PREFIX};

pub(crate) struct Rewritten {
    pub(crate) wasm: Vec<u8>,
    /// What the data segments would have put in memory.
    pub(crate) memory: Vec<u8>,
}

#[derive(Default)]
pub(crate) struct Rewrite<'a> {
    wasm: &'a [u8],
    sections: Vec<(u8, Range<usize>)>,
    exports: ExportSection,
    memory: Vec<u8>,
    imported_functions: u32,
    types: Vec<FuncType>,
    /// The index of each function's type.
    function_types: Vec<u32>,
    table_length: u32,
    additions: Additions,
    bodies: Vec<FunctionBody<'a>>,
    names: Vec<(u32, &'a str)>,
    added_names: Vec<(u32, String)>,
    /// Where in the table each function is whose address is taken.
    pointers: BTreeMap<u32, i32>,
    replaced: BTreeMap<u32, Vec<u8>>,
}

impl<'a> Rewrite<'a> {
    pub(crate) fn parse(wasm: &'a [u8]) -> Result<Self> {
        let mut rewrite = Self { wasm, ..Self::default() };
        for payload in Parser::new(0).parse_all(wasm) {
            let payload = payload?;
            if !matches!(
                payload,
                Payload::CustomSection(_)
                    | Payload::DataSection(_)
                    | Payload::DataCountSection { .. }
            ) {
                rewrite.sections.extend(payload.as_section());
            }
            rewrite.read(payload)?;
        }
        Ok(rewrite)
    }

    fn read(&mut self, payload: Payload<'a>) -> Result<()> {
        match payload {
            Payload::TypeSection(types) => {
                self.types = types.into_iter_err_on_gc_types().collect::<Result<_, _>>()?;
            }
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    let TypeRef::Func(ty) = import?.ty else {
                        bail!("the module imports something other than a function")
                    };
                    self.function_types.push(ty);
                    self.imported_functions += 1;
                }
            }
            Payload::FunctionSection(types) => {
                for ty in types {
                    self.function_types.push(ty?);
                }
            }
            Payload::TableSection(tables) => {
                if let Some(table) = tables.into_iter().next() {
                    self.table_length = table?.ty.initial.try_into()?;
                }
            }
            Payload::MemorySection(memories) => {
                ensure!(memories.count() == 1, "the module has more than one memory");
                for memory in memories {
                    self.memory = vec![0; usize::try_from(memory?.initial)? * BLOCK];
                }
            }
            Payload::GlobalSection(globals) => {
                let mut exported = 0;
                for (index, global) in (0..).zip(globals) {
                    let global = global?.ty;
                    if global.mutable {
                        ensure!(
                            matches!(global.content_type, ValType::I32 | ValType::I64),
                            "mutable global {index} is not an integer"
                        );
                        self.exports.export(
                            &format!("{STATE_GLOBAL_PREFIX}{exported}"),
                            ExportKind::Global,
                            index,
                        );
                        exported += 1;
                    }
                }
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    let export = export?;
                    if matches!(export.kind, ExternalKind::Func | ExternalKind::Memory) {
                        self.exports.export(export.name, export.kind.into(), export.index);
                    }
                }
            }
            Payload::StartSection { .. } => {
                bail!("the module has a start function, which would run at every restore")
            }
            Payload::ElementSection(segments) => {
                for segment in segments {
                    self.read_pointers(segment?)?;
                }
            }
            Payload::CodeSectionEntry(body) => self.bodies.push(body),
            Payload::DataSection(segments) => {
                for segment in segments {
                    let segment = segment?;
                    // A module that was itself made from a snapshot keeps emptied segments.
                    if segment.data.is_empty() {
                        continue;
                    }
                    let DataKind::Active { offset_expr, .. } = segment.kind else {
                        bail!("the module has a passive data segment")
                    };
                    let Operator::I32Const { value } = offset_expr.get_operators_reader().read()?
                    else {
                        bail!("a data segment has no fixed address")
                    };
                    let start = value.cast_unsigned() as usize;
                    let Some(target) = self.memory.get_mut(start..start + segment.data.len())
                    else {
                        bail!("a data segment lies outside memory")
                    };
                    target.copy_from_slice(segment.data);
                }
            }
            Payload::CustomSection(section) => {
                if let KnownCustom::Name(subsections) = section.as_known() {
                    for subsection in subsections {
                        if let Name::Function(names) = subsection? {
                            self.names = names
                                .into_iter()
                                .map(|naming| naming.map(|naming| (naming.index, naming.name)))
                                .collect::<Result<_, _>>()?;
                        }
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn read_pointers(&mut self, segment: Element<'_>) -> Result<()> {
        if let ElementKind::Active { table_index: None | Some(0), offset_expr } = segment.kind
            && let ElementItems::Functions(functions) = segment.items
            && let Operator::I32Const { value } = offset_expr.get_operators_reader().read()?
        {
            for (pointer, function) in (value..).zip(functions) {
                self.pointers.insert(function?, pointer);
            }
        }
        Ok(())
    }

    /// The number by which the module's code points to `function`.
    pub(super) fn pointer(&self, function: u32) -> Result<i32> {
        let pointer = self.pointers.get(&function).copied();
        pointer.ok_or_else(|| format_err!("nothing points to function {function}"))
    }

    /// Gives names to functions of a module that has no name section.
    pub(crate) fn with_names(self, names: &[(u32, &'a str)]) -> Self {
        Self { names: names.to_vec(), ..self }
    }

    pub(super) fn name_added(&mut self, function: u32, name: &str) {
        self.added_names.push((function, name.into()));
    }

    /// The index of each function that is called `name`, in order.
    fn functions(&self, name: &str) -> impl Iterator<Item = u32> {
        let added = self.added_names.iter().map(|(index, known)| (*index, known.as_str()));
        let all = self.names.iter().copied().chain(added);
        all.filter_map(move |(index, known)| (known == name).then_some(index))
    }

    /// Functions that C calls `static` may share a name. An interpreter's come before its libraries'.
    pub(super) fn first_function(&self, name: &str) -> Result<u32> {
        self.functions(name).next().ok_or_else(|| format_err!("no function is named {name}"))
    }

    /// The index of the one function that is called `name`.
    pub(crate) fn function(&self, name: &str) -> Result<u32> {
        match self.functions(name).collect::<Vec<_>>()[..] {
            [index] => Ok(index),
            ref found => bail!("the module has {} functions named {name}, not one", found.len()),
        }
    }

    pub(crate) fn export(&mut self, name: &str) -> Result<()> {
        self.export_as(name, self.function(name)?);
        Ok(())
    }

    pub(super) fn export_as(&mut self, name: &str, function: u32) {
        self.exports.export(name, ExportKind::Func, function);
    }

    /// A function's original code. Its offsets count from the start of the module.
    pub(crate) fn body(&self, function: u32) -> Result<&FunctionBody<'a>> {
        // A second edit of the original would drop the first.
        wasmtime::ensure!(
            !self.replaced.contains_key(&function),
            "function {function} is already edited"
        );
        match function
            .checked_sub(self.imported_functions)
            .and_then(|defined| self.bodies.get(defined as usize))
        {
            Some(body) => Ok(body),
            None => bail!("function {function} has no code"),
        }
    }

    /// Adds zeroed memory that the module's own allocator knows nothing of, and gives its address.
    pub(crate) fn reserve_memory(&mut self, bytes: u32) -> usize {
        let address = self.memory.len();
        self.memory.resize(address + (bytes as usize).next_multiple_of(BLOCK), 0);
        address
    }

    /// Puts `bytes` in memory that has been reserved.
    pub(super) fn write_memory(&mut self, address: usize, bytes: &[u8]) -> Result<()> {
        let target = self.memory.get_mut(address..address + bytes.len());
        target.ok_or_else(|| format_err!("the data lies outside memory"))?.copy_from_slice(bytes);
        Ok(())
    }

    /// Replaces a function's locals and code.
    pub(crate) fn replace_body(&mut self, function: u32, body: Vec<u8>) {
        let added = (function as usize).checked_sub(self.function_types.len());
        match added.and_then(|added| self.additions.functions.get_mut(added)) {
            Some((_, source)) => *source = Source::Body(body),
            None => drop(self.replaced.insert(function, body)),
        }
    }

    /// A function's locals and code, with the edits so far.
    pub(crate) fn current_body(&self, function: u32) -> Result<&[u8]> {
        match (self.replaced.get(&function), self.added(function)) {
            (Some(body), _) | (_, Some((_, Source::Body(body)))) => Ok(body),
            _ => Ok(self.body(function)?.as_bytes()),
        }
    }

    fn added(&self, function: u32) -> Option<&(u32, Source)> {
        self.additions.functions.get((function as usize).checked_sub(self.function_types.len())?)
    }

    pub(super) fn signature(&self, ty: u32) -> Result<&FuncType> {
        let mut types = self.types.iter().chain(&self.additions.types);
        types.nth(ty as usize).ok_or_else(|| format_err!("the module has no type {ty}"))
    }

    pub(super) fn signature_of(&self, function: u32) -> Result<&FuncType> {
        let ty = self.function_types.get(function as usize);
        let ty = ty.or_else(|| self.added(function).map(|(ty, _)| ty));
        self.signature(*ty.ok_or_else(|| format_err!("the module has no function {function}"))?)
    }

    /// The index of a type, which is added if the module lacks it.
    pub(super) fn type_index(&mut self, ty: FuncType) -> Result<u32> {
        let known = self.types.iter().chain(&self.additions.types).position(|known| *known == ty);
        let index = known.unwrap_or_else(|| {
            self.additions.types.push(ty);
            self.types.len() + self.additions.types.len() - 1
        });
        Ok(index.try_into()?)
    }

    /// Gives the new function's index, which holds until [`Self::finish`].
    pub(super) fn add_function(&mut self, ty: u32, source: Source) -> Result<u32> {
        let index = self.function_types.len() + self.additions.functions.len();
        self.additions.functions.push((ty, source));
        Ok(index.try_into()?)
    }

    pub(super) fn table_length(&self) -> Result<u32> {
        Ok(self.table_length + u32::try_from(self.additions.table.len())?)
    }

    pub(super) fn add_to_table(&mut self, functions: impl Iterator<Item = u32>) {
        self.additions.table.extend(functions);
    }

    pub(crate) fn finish(self) -> Result<Rewritten> {
        let own = Counts {
            imports: self.imported_functions,
            functions: self.function_types.len().try_into()?,
            table: self.table_length,
        };
        let mut module = wasm_encoder::Module::new();
        for (id, range) in self.sections {
            if id == SectionId::Export as u8 {
                module.section(&self.exports);
            } else if id == SectionId::Code as u8 {
                let mut code = CodeSection::new();
                for (function, body) in (self.imported_functions..).zip(&self.bodies) {
                    code.raw(self.replaced.get(&function).map_or(body.as_bytes(), Vec::as_slice));
                }
                module.section(&code);
            } else {
                module.section(&RawSection { id, data: &self.wasm[range] });
            }
        }
        Ok(Rewritten { wasm: self.additions.append_to(module.finish(), own)?, memory: self.memory })
    }
}
