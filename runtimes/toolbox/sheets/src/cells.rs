//! Prints the values of a workbook for `read_excel`.
//!
//! Each sheet is two lines of JSON: its name, and its rows from A1 on. A date or a time is an object
//! whose one key names its type.

use std::io::{BufWriter, Cursor, Write, stdout};
use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};
use calamine::{Data, DataType, Ods, Range, Reader, SheetType, Sheets, Xls, Xlsb, Xlsx};
use serde_json::json;

use crate::format::Format;

/// A sheet with one cell in its far corner is a few bytes, and would be billions here.
const MAX_CELLS: u64 = 100_000_000;

pub fn print(file: &[u8], like_odfpy: bool) -> Result<()> {
    calamine::LIKE_ODFPY.store(like_odfpy, Ordering::Relaxed);
    let (format, file) = (Format::of(file)?, Cursor::new(file));
    ensure!(
        format == Format::Ods || !like_odfpy,
        "it is not an ods file, so leave out engine='odf'"
    );
    let mut workbook = open(format, file).map_err(described)?;
    let mut output = BufWriter::with_capacity(1 << 16, stdout().lock());
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ == SheetType::WorkSheet {
            let cells = workbook.worksheet_range(&sheet.name).map_err(described)?;
            writeln!(output, "{}", json!(sheet.name))?;
            print_rows(&cells, like_odfpy, &mut output)?;
        }
    }
    Ok(output.flush()?)
}

fn open(format: Format, file: Cursor<&[u8]>) -> Result<Sheets<Cursor<&[u8]>>, calamine::Error> {
    Ok(match format {
        Format::Xlsx => Sheets::Xlsx(Xlsx::new(file)?),
        Format::Xlsb => Sheets::Xlsb(Xlsb::new(file)?),
        Format::Xls => Sheets::Xls(Xls::new(file)?),
        Format::Ods => Sheets::Ods(Ods::new(file)?),
    })
}

/// Its message already has those of its causes.
fn described(error: calamine::Error) -> anyhow::Error {
    anyhow::anyhow!("{error}")
}

fn print_rows(cells: &Range<Data>, like_odfpy: bool, output: &mut impl Write) -> Result<()> {
    let (height, width) = cells.end().map_or((0, 0), |(row, column)| (row + 1, column + 1));
    let count = u64::from(height) * u64::from(width);
    ensure!(count <= MAX_CELLS, "a sheet has {height} rows of {width} cells, which is too many");
    output.write_all(b"[")?;
    for row in 0..height {
        output.write_all(if row == 0 { b"[" } else { b",[" })?;
        for column in 0..width {
            if column > 0 {
                output.write_all(b",")?;
            }
            print_cell(cells.get_value((row, column)).unwrap_or(&Data::Empty), like_odfpy, output)?;
        }
        output.write_all(b"]")?;
    }
    Ok(output.write_all(b"]\n")?)
}

fn print_cell(cell: &Data, like_odfpy: bool, output: &mut impl Write) -> Result<()> {
    match cell {
        Data::Int(number) => write!(output, "{number}")?,
        Data::Float(number) if number.is_nan() => write!(output, "NaN")?,
        Data::Float(number) if number.is_infinite() => {
            write!(output, "{}Infinity", if *number < 0.0 { "-" } else { "" })?;
        }
        Data::Float(number) if number.fract() == 0.0 && !like_odfpy => {
            write!(output, "{number:.0}")?
        }
        Data::Float(number) => serde_json::to_writer(output, number)?,
        Data::Bool(value) => write!(output, "{value}")?,
        Data::String(text) => serde_json::to_writer(output, text)?,
        Data::Error(error) if like_odfpy => serde_json::to_writer(output, &error.to_string())?,
        Data::Empty | Data::Error(_) => output.write_all(b"\"\"")?,
        Data::DateTime(_) | Data::DateTimeIso(_) | Data::DurationIso(_) => {
            serde_json::to_writer(
                output,
                &moment(cell).unwrap_or_else(|| json!(cell.to_string())),
            )?;
        }
    }
    Ok(())
}

fn moment(cell: &Data) -> Option<serde_json::Value> {
    let time = || Some(json!({"time": cell.as_time()?.to_string()}));
    let duration = || Some(json!({"milliseconds": cell.as_duration()?.num_milliseconds()}));
    match cell {
        Data::DateTimeIso(text) if text.contains('-') => Some(json!({"date": text})),
        Data::DateTime(serial) if serial.is_duration() => duration(),
        Data::DateTime(serial) if !(0.0..1.0).contains(&serial.as_f64()) => {
            Some(json!({"date": cell.as_datetime()?.to_string()}))
        }
        _ => time().or_else(duration),
    }
}
