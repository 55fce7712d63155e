//! Reads what formulas may use besides cells: the sheets' names, defined names, tables and strings.

use anyhow::{Context, Result, ensure};
use ironcalc_base::types::{DefinedName, Table, TableColumn};

use super::address::Area;
use super::package::Package;
use super::xml::Xml;

#[derive(Default)]
pub struct Workbook {
    pub sheets: Vec<Sheet>,
    pub names: Vec<DefinedName>,
    pub tables: Vec<Table>,
    pub strings: Vec<String>,
    /// Whether its writer asked for it to be computed on opening, and so stored no real values.
    pub has_placeholders: bool,
}

pub struct Sheet {
    pub index: u32,
    pub name: String,
    pub part: String,
    pub has_filtered_table: bool,
}

impl Workbook {
    pub fn read(package: &mut Package<'_>) -> Result<Self> {
        let mut roots = package.relationships("")?.into_iter();
        let root = roots.find(|each| each.kind == "officeDocument");
        let root = root.map_or("xl/workbook.xml".into(), |root| root.part);
        let related = package.relationships(&root)?;
        let (mut workbook, mut xml) = (Self::default(), package.xml(&root)?);
        while let Some(element) = xml.element()? {
            match element.name() {
                "sheet" => {
                    let (name, id) = (element.require("name")?, element.require("id")?);
                    let found = related.iter().find(|each| each.id == id);
                    let missing = || format!("the file is damaged: it lacks the sheet {name}");
                    let part = found.with_context(missing)?.part.clone();
                    let is_new = workbook.sheets.iter().all(|sheet| sheet.part != part);
                    ensure!(is_new, "the file is damaged: two sheets are both in {part}");
                    let index = workbook.sheets.len() as u32;
                    workbook.sheets.push(Sheet { index, name, part, has_filtered_table: false });
                }
                "definedName" => workbook.names.push(DefinedName {
                    name: element.require("name")?,
                    sheet_id: element
                        .get("localSheetId")?
                        .map(|index| index.parse())
                        .transpose()?,
                    formula: xml.text(&element)?,
                }),
                "workbookPr" => ensure!(
                    element.flag("date1904")? != Some(true),
                    "its dates count from 1904, which the engine cannot compute with"
                ),
                "calcPr" => {
                    ensure!(
                        element.flag("fullPrecision")? != Some(false),
                        "it is set to \"precision as displayed\", which the engine lacks"
                    );
                    workbook.has_placeholders = element.flag("fullCalcOnLoad")? == Some(true);
                }
                _ => {}
            }
        }
        drop(xml);
        ensure!(!workbook.sheets.is_empty(), "the file is not a workbook: it has no sheet");
        if let Some(strings) = related.iter().find(|each| each.kind == "sharedStrings") {
            workbook.strings = read_strings(package.xml(&strings.part)?)?;
        }
        for sheet in &mut workbook.sheets {
            for table in
                package.relationships(&sheet.part)?.iter().filter(|each| each.kind == "table")
            {
                workbook.tables.push(read_table(package.xml(&table.part)?, sheet)?);
            }
        }
        Ok(workbook)
    }
}

fn read_strings(mut xml: Xml<'_>) -> Result<Vec<String>> {
    let mut strings = Vec::new();
    while let Some(element) = xml.element()? {
        if element.name() == "si" {
            strings.push(xml.rich_text(&element)?);
        }
    }
    Ok(strings)
}

fn read_table(mut xml: Xml<'_>, sheet: &mut Sheet) -> Result<Table> {
    let root = xml.element()?.context("the file is damaged: a table is empty")?;
    let Area { first, last } = Area::parse(&root.require("ref")?)?;
    let has_row = |name, default| anyhow::Ok(root.get(name)?.map_or(default, |count| count != "0"));
    let mut columns = Vec::new();
    while let Some(element) = xml.element()? {
        match element.name() {
            "tableColumn" => {
                columns.push(TableColumn { name: element.require("name")?, ..Default::default() });
            }
            "filterColumn" => sheet.has_filtered_table |= xml.element_in(&element)?.is_some(),
            _ => {}
        }
    }
    Ok(Table {
        name: root.require("displayName")?,
        sheet_name: sheet.name.clone(),
        reference: format!("{first}:{last}"),
        header_row_count: has_row("headerRowCount", true)?.into(),
        totals_row_count: has_row("totalsRowCount", false)?.into(),
        columns,
        display_name: String::new(),
        header_row_dxf_id: None,
        data_dxf_id: None,
        totals_row_dxf_id: None,
        style_info: Default::default(),
        has_filters: false,
    })
}
