//! Appends types, functions, imports and table entries to a module.
//!
//! Imports come first among a module's functions, so a new one moves all the others. Until the
//! module is written, each addition therefore has a provisional index, after the module's own.

use wasm_encoder::reencode::{self, Reencode, utils};
use wasm_encoder::{
    CodeSection, ConstExpr, ElementSection, Elements, EntityType, FunctionSection, ImportSection,
    Module, TableSection, TypeSection,
};
use wasmparser::{BinaryReader, FuncType, FunctionBody, Parser};
use wasmtime::Result;

/// How many of each thing the module has of its own.
#[derive(Default, Clone, Copy)]
pub(super) struct Counts {
    pub(super) imports: u32,
    pub(super) functions: u32,
    pub(super) table: u32,
}

pub(super) enum Source {
    /// The names of a module and of a function in it.
    Import(String, String),
    /// Locals and code.
    Body(Vec<u8>),
}

#[derive(Default)]
pub(super) struct Additions {
    pub(super) types: Vec<FuncType>,
    /// Each with the index of its type.
    pub(super) functions: Vec<(u32, Source)>,
    pub(super) table: Vec<u32>,
}

impl Additions {
    pub(super) fn append_to(&self, wasm: Vec<u8>, own: Counts) -> Result<Vec<u8>> {
        if self.functions.is_empty() && self.table.is_empty() {
            return Ok(wasm);
        }
        let is_import = |(_, source): &&(u32, Source)| matches!(source, Source::Import(..));
        let shift = u32::try_from(self.functions.iter().filter(is_import).count())?;
        let (mut imports, mut bodies) = (own.imports.., own.functions + shift..);
        let indices = self.functions.iter().filter_map(|(_, source)| match source {
            Source::Import(..) => imports.next(),
            Source::Body(_) => bodies.next(),
        });
        let mut module = Module::new();
        let mut appender = Appender { additions: self, own, shift, indices: indices.collect() };
        appender.parse_core_module(&mut module, Parser::new(0), &wasm)?;
        Ok(module.finish())
    }
}

struct Appender<'a> {
    additions: &'a Additions,
    own: Counts,
    /// How far the new imports move the module's own functions.
    shift: u32,
    /// The final index of each added function.
    indices: Vec<u32>,
}

type Reencoded<T = ()> = std::result::Result<T, reencode::Error>;

impl Reencode for Appender<'_> {
    type Error = std::convert::Infallible;

    fn function_index(&mut self, function: u32) -> Reencoded<u32> {
        Ok(match function.checked_sub(self.own.functions) {
            // An index that was invalid stays so.
            Some(added) => self.indices.get(added as usize).copied().unwrap_or(u32::MAX),
            None if function < self.own.imports => function,
            None => function + self.shift,
        })
    }

    fn parse_type_section(
        &mut self,
        types: &mut TypeSection,
        section: wasmparser::TypeSectionReader<'_>,
    ) -> Reencoded {
        utils::parse_type_section(self, types, section)?;
        for added in &self.additions.types {
            types.ty().func_type(&self.func_type(added.clone())?);
        }
        Ok(())
    }

    fn parse_import_section(
        &mut self,
        imports: &mut ImportSection,
        section: wasmparser::ImportSectionReader<'_>,
    ) -> Reencoded {
        utils::parse_import_section(self, imports, section)?;
        for (ty, source) in &self.additions.functions {
            if let Source::Import(module, name) = source {
                imports.import(module, name, EntityType::Function(*ty));
            }
        }
        Ok(())
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: wasmparser::FunctionSectionReader<'_>,
    ) -> Reencoded {
        utils::parse_function_section(self, functions, section)?;
        for (ty, source) in &self.additions.functions {
            if let Source::Body(_) = source {
                functions.function(*ty);
            }
        }
        Ok(())
    }

    fn parse_table(
        &mut self,
        tables: &mut TableSection,
        mut table: wasmparser::Table<'_>,
    ) -> Reencoded {
        let more = if tables.is_empty() { self.additions.table.len() as u64 } else { 0 };
        table.ty.initial += more;
        table.ty.maximum = table.ty.maximum.map(|maximum| maximum + more);
        utils::parse_table(self, tables, table)
    }

    fn parse_element_section(
        &mut self,
        elements: &mut ElementSection,
        section: wasmparser::ElementSectionReader<'_>,
    ) -> Reencoded {
        utils::parse_element_section(self, elements, section)?;
        let added = self.additions.table.iter().map(|function| self.function_index(*function));
        let added = Elements::Functions(added.collect::<Reencoded<_>>()?);
        elements.active(None, &ConstExpr::i32_const(self.own.table.cast_signed()), added);
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: wasmparser::CodeSectionReader<'_>,
    ) -> Reencoded {
        utils::parse_code_section(self, code, section)?;
        for (_, source) in &self.additions.functions {
            if let Source::Body(body) = source {
                self.parse_function_body(code, FunctionBody::new(BinaryReader::new(body, 0)))?;
            }
        }
        Ok(())
    }
}
