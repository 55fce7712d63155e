//! Copies the XML of a sheet, with the new value of each formula.

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use ironcalc_base::excel::Calculation;
use ironcalc_base::expressions::parser::ArrayNode;
use ironcalc_base::expressions::token::Error;
use quick_xml::Writer;
use quick_xml::events::{BytesStart, BytesText, Event};

use super::address::{Address, Area};
use super::sheet::FormulaCell;
use super::xml::{Xml, attribute, escape};

struct Change {
    value: ArrayNode,
    /// The cells that a dynamic array now takes, if they are not those that it took.
    area: Option<Area>,
}

struct Copier<'a> {
    writer: Writer<&'a mut dyn Write>,
    /// Those that are yet to be written.
    changes: BTreeMap<Address, Change>,
    /// That of the sheet's elements, with its colon.
    prefix: String,
}

pub fn store(
    mut xml: Xml<'_>,
    output: &mut dyn Write,
    formulas: &[FormulaCell],
    calculation: &Calculation,
) -> Result<()> {
    let changes = changes(formulas, calculation);
    let mut copier = Copier { writer: Writer::new(output), changes, prefix: String::new() };
    while let Some(event) = xml.event()? {
        match &event {
            Event::Empty(tag) if tag.local_name().as_ref() == "dimension" => {
                let widened = copier.widened(tag)?;
                copier.writer.write_event(Event::Empty(widened))?;
            }
            Event::Start(tag) if tag.local_name().as_ref() == "sheetData" => {
                copier.prefix = tag.name().as_ref().trim_end_matches("sheetData").into();
                copier.writer.write_event(event)?;
                copier.rows(&mut xml)?;
            }
            _ => copier.writer.write_event(event)?,
        }
    }
    Ok(())
}

fn changes(formulas: &[FormulaCell], calculation: &Calculation) -> BTreeMap<Address, Change> {
    let cleared = formulas.iter().flat_map(|formula| formula.area.cells());
    let cleared = cleared.map(|address| (address, Change { value: ArrayNode::Empty, area: None }));
    let mut changes: BTreeMap<_, _> = cleared.collect();
    for formula in formulas.iter().filter(|formula| calculation.obstacle(formula.at).is_none()) {
        let area = Area::new(formula.at.into(), calculation.extent(formula.at));
        for address in area.cells() {
            let value = calculation.value(address.on(formula.at.sheet));
            let area = (address == area.first && area != formula.area).then_some(area);
            changes.insert(address, Change { value, area });
        }
    }
    changes
}

impl Copier<'_> {
    /// Some readers look only as far as `<dimension>` says, and an array may now reach further.
    fn widened(&self, tag: &BytesStart<'_>) -> Result<BytesStart<'static>> {
        let old = attribute(tag, "ref")?.and_then(|text| Area::parse(&text).ok());
        let new = old.map(|old| self.changes.keys().copied().fold(old, Area::including));
        match new.filter(|_| new != old) {
            Some(area) => with(tag, "ref", Some(&area.to_string())),
            None => Ok(tag.to_owned()),
        }
    }

    /// Copies the rest of `<sheetData>`, and adds the rows and cells that arrays need.
    fn rows(&mut self, xml: &mut Xml<'_>) -> Result<()> {
        let mut address = Address::default();
        while let Some(event) = xml.event()? {
            let name = match &event {
                Event::Start(tag) | Event::Empty(tag) => tag.local_name().into_inner(),
                Event::End(tag) => tag.local_name().into_inner(),
                _ => "",
            };
            match (name, &event) {
                ("row", Event::Start(tag) | Event::Empty(tag)) => {
                    address.enter_row(tag)?;
                    self.add_rows_before(address.row)?;
                    if matches!(event, Event::Empty(_))
                        && self.next().is_some_and(|next| next.row == address.row)
                    {
                        self.add_row(tag, address.row)?;
                        continue;
                    }
                }
                ("c", Event::Start(tag) | Event::Empty(tag)) => {
                    address.enter_cell(tag)?;
                    self.add_cells_before(address)?;
                    if let Some(change) = self.changes.remove(&address) {
                        let (tag, has_content) = (tag.to_owned(), matches!(event, Event::Start(_)));
                        self.cell(&tag, has_content.then_some(&mut *xml), &change)?;
                        continue;
                    }
                }
                ("row", _) => self.add_cells_before(Address { column: i32::MAX, ..address })?,
                ("sheetData", Event::End(_)) => {
                    self.add_rows_before(i32::MAX)?;
                    return Ok(self.writer.write_event(event)?);
                }
                _ => {}
            }
            self.writer.write_event(event)?;
        }
        Ok(())
    }

    fn next(&self) -> Option<Address> {
        self.changes.keys().next().copied()
    }

    fn tag(&self, name: &str) -> BytesStart<'static> {
        BytesStart::new(format!("{}{name}", self.prefix))
    }

    fn add_rows_before(&mut self, end: i32) -> Result<()> {
        while let Some(Address { row, .. }) = self.next().filter(|next| next.row < end) {
            self.add_row(&self.tag("row").with_attributes([("r", &*row.to_string())]), row)?;
        }
        Ok(())
    }

    fn add_row(&mut self, tag: &BytesStart<'_>, row: i32) -> Result<()> {
        self.writer.write_event(Event::Start(tag.borrow()))?;
        self.add_cells_before(Address { row, column: i32::MAX })?;
        Ok(self.writer.write_event(Event::End(tag.to_end()))?)
    }

    fn add_cells_before(&mut self, end: Address) -> Result<()> {
        while let Some(entry) = self.changes.first_entry().filter(|entry| *entry.key() < end) {
            let (address, change) = entry.remove_entry();
            if change.value != ArrayNode::Empty {
                self.cell(
                    &self.tag("c").with_attributes([("r", &*address.to_string())]),
                    None,
                    &change,
                )?;
            }
        }
        Ok(())
    }

    /// Writes a cell with its new value. `content` is the rest of the old one, if it has any.
    fn cell(
        &mut self,
        old: &BytesStart<'_>,
        content: Option<&mut Xml<'_>>,
        change: &Change,
    ) -> Result<()> {
        // The type is given even for a number. That tells a computed 0 from xlsxwriter's placeholder.
        let (kind, text) = match &change.value {
            ArrayNode::Empty => (None, String::new()),
            ArrayNode::Number(number) => (Some("n"), spelled(*number)),
            ArrayNode::Boolean(value) => (Some("b"), u8::from(*value).to_string()),
            ArrayNode::String(text) => (Some("str"), escape(text)),
            // As Excel stores them, since the format has no name for these.
            ArrayNode::Error(Error::SPILL | Error::CALC) => (Some("e"), Error::VALUE.to_string()),
            ArrayNode::Error(error) => (Some("e"), error.to_string()),
        };
        // `vm` points to more about the old value.
        let tag = with(&with(old, "vm", None)?, "t", kind)?;
        self.writer.write_event(Event::Start(tag.borrow()))?;
        let extensions =
            content.map_or(Ok(Vec::new()), |xml| self.copy_formula(xml, change.area))?;
        if kind.is_some() {
            let mut value = self.tag("v");
            if text.trim() != text {
                value.push_attribute(("xml:space", "preserve"));
            }
            self.writer.write_event(Event::Start(value.borrow()))?;
            self.writer.write_event(Event::Text(BytesText::from_escaped(text)))?;
            self.writer.write_event(Event::End(value.to_end()))?;
        }
        self.writer.get_mut().write_all(&extensions)?;
        Ok(self.writer.write_event(Event::End(tag.to_end()))?)
    }

    /// Reads to the end of a cell, and copies its formula. Returns what must follow its value.
    fn copy_formula(&mut self, xml: &mut Xml<'_>, area: Option<Area>) -> Result<Vec<u8>> {
        let (mut depth, mut child, mut extensions) = (0, String::new(), Writer::new(Vec::new()));
        while let Some(mut event) = xml.event()? {
            if let (0, Event::Start(tag) | Event::Empty(tag)) = (depth, &mut event) {
                child = tag.local_name().as_ref().into();
                if let Some(area) = area.filter(|_| child == "f") {
                    *tag = with(tag, "ref", Some(&area.to_string()))?;
                }
            }
            match event {
                Event::Start(_) => depth += 1,
                Event::End(_) if depth == 0 => break,
                Event::End(_) => depth -= 1,
                _ => {}
            }
            match child.as_str() {
                "f" => self.writer.write_event(event)?,
                "extLst" => extensions.write_event(event)?,
                _ => {}
            }
        }
        Ok(extensions.into_inner())
    }
}

/// The tag with another value of one attribute, or without it.
fn with(tag: &BytesStart<'_>, name: &str, value: Option<&str>) -> Result<BytesStart<'static>> {
    let mut changed = BytesStart::new(tag.name().as_ref().to_owned());
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        if attribute.key.as_ref() != name {
            changed.push_attribute(attribute);
        }
    }
    changed.extend_attributes(value.map(|value| (name, value)));
    Ok(changed)
}

/// The shortest text that reads back as the same number.
fn spelled(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        1e-5..1e15 => number.to_string(),
        _ => format!("{number:E}"),
    }
}
