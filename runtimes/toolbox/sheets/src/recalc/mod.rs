//! `recalc`: computes the formulas of an xlsx file, and stores their values in it.

mod address;
mod package;
mod report;
mod sheet;
mod storing;
mod workbook;
mod xml;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use ironcalc_base::excel::Calculation;
use lexopt::Arg;

use crate::format::Format;
use package::Package;
use report::Report;
use workbook::Workbook;

const HELP: &str = "\
Usage: recalc [-o OUTPUT] FILE...
Computes the formulas of each xlsx or xlsm FILE, and stores their values in it.
Lists the cells whose value is an error, and those that could not be computed.

  -o, --output OUTPUT  Write to OUTPUT, and leave FILE as it is

The status is 0 if every formula now has a value, even one such as #DIV/0!.";

pub fn run() -> Result<i32> {
    let (mut sources, mut output) = (Vec::new(), None);
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Arg::Short('o') | Arg::Long("output") => output = Some(PathBuf::from(parser.value()?)),
            Arg::Short('h') | Arg::Long("help") => {
                println!("{HELP}");
                return Ok(0);
            }
            Arg::Value(path) => sources.push(PathBuf::from(path)),
            other => return Err(other.unexpected().into()),
        }
    }
    ensure!(!sources.is_empty(), "no file is named\n{HELP}");
    ensure!(output.is_none() || sources.len() == 1, "--output takes only one FILE");
    let (utc_offset, mut status) = (utc_offset()?, 0);
    for source in &sources {
        match recalculate(source, output.as_ref().unwrap_or(source), utc_offset) {
            Ok(report) => {
                println!("{}: {report}", source.display());
                status |= i32::from(!report.is_complete());
            }
            Err(error) => {
                eprintln!("recalc: {}: {error:#}", source.display());
                status = 1;
            }
        }
    }
    Ok(status)
}

/// In seconds, for `TODAY` and `NOW`. Asking `date` spares this module the database of zones.
fn utc_offset() -> Result<i32> {
    if std::env::var_os("TZ").is_none() {
        return Ok(0);
    }
    let printed = posix::process::Command::new("/usr/bin/date").arg("+%z").output()?.stdout;
    let offset: i32 =
        str::from_utf8(&printed)?.trim().parse().context("cannot read the zone in TZ")?;
    Ok(offset / 100 * 3600 + offset % 100 * 60)
}

pub fn recalculate(source: &Path, target: &Path, utc_offset: i32) -> Result<Report> {
    let file = fs::read(source).map_err(plain)?;
    match Format::of(&file)? {
        Format::Xlsx => {}
        Format::Xlsb => bail!("it is an xlsb file, and only xlsx and xlsm can be recalculated"),
        Format::Xls => bail!("it is an xls file, and only xlsx and xlsm can be recalculated"),
        Format::Ods => bail!("it is an ods file, and only xlsx and xlsm can be recalculated"),
    }
    let mut package = Package::open(&file)?;
    let Workbook { sheets, names, tables, strings, has_placeholders } =
        Workbook::read(&mut package)?;
    let titles: Vec<_> = sheets.iter().map(|sheet| sheet.name.clone()).collect();
    let mut calculation = Calculation::new(&titles, names, tables, strings, utc_offset)
        .map_err(anyhow::Error::msg)?;
    let mut formulas = Vec::new();
    for sheet in &sheets {
        let loaded = sheet::load(&mut package, sheet, &mut calculation);
        formulas.push(loaded.with_context(|| format!("cannot read the sheet {}", sheet.name))?);
    }
    calculation.evaluate();

    let report = Report::new(&sheets, &formulas, &calculation);
    let would_lose_value = |formula: &sheet::FormulaCell| {
        formula.had_value && calculation.obstacle(formula.at).is_some()
    };
    ensure!(
        target != source || has_placeholders || !formulas.iter().flatten().any(would_lose_value),
        "nothing was changed, since cells that cannot be computed would lose the values that a \
         spreadsheet program stored. Name an output file to get a copy without them.\n{}",
        report.obstacles().trim_start()
    );
    let changed = sheets.iter().zip(&formulas).filter(|(_, formulas)| !formulas.is_empty());
    let changed: Vec<_> = changed.collect();
    if !changed.is_empty() || target != source {
        let parts: Vec<_> = changed.iter().map(|(sheet, _)| sheet.part.as_str()).collect();
        let copy = package.copy(&parts, |index, xml, output| {
            storing::store(xml, output, changed[index].1, &calculation)
        })?;
        replace(target, &copy)
            .map_err(plain)
            .with_context(|| format!("cannot write {}", target.display()))?;
    }
    Ok(report)
}

/// Gives a file new content in one step, so that a failure leaves the old.
fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    let path = if old.is_some() { &fs::canonicalize(path)? } else { path };
    if old.is_some() {
        posix::fs::access(path, posix::fs::W_OK)?;
    }
    let mut names = (0..).map(|number| path.with_file_name(format!(".recalc-{number}")));
    let temporary = names.find(|name| !name.exists()).unwrap_or_default();
    let mut file = File::create_new(&temporary)?;
    let written = file.write_all(content).and_then(|()| {
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        fs::rename(&temporary, path)
    });
    written.inspect_err(|_| drop(fs::remove_file(&temporary)))
}

/// Without "(os error 44)".
fn plain(error: io::Error) -> anyhow::Error {
    let message = error.to_string();
    anyhow::anyhow!("{}", message.split(" (os error").next().unwrap_or_default())
}
