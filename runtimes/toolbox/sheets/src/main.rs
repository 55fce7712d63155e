//! The commands that read workbooks and compute their formulas.

mod cells;
mod format;
mod recalc;

use std::io::{Read, stdin};
use std::path::Path;

use anyhow::{Result, bail};

fn main() {
    let command = posix::begin();
    // The libraries may panic on a damaged file, which is then the cause to name.
    std::panic::set_hook(Box::new(|panic| {
        match panic.payload_as_str().unwrap_or_default() {
            "capacity overflow" => eprintln!("the workbook has more cells than memory can hold"),
            detail => {
                eprintln!("the workbook is damaged, or holds something unforeseen ({detail})")
            }
        }
        std::process::exit(1)
    }));
    let outcome = if command == "recalc" { recalc::run() } else { serve_python().map(|()| 0) };
    std::process::exit(outcome.unwrap_or_else(|error| {
        eprintln!("{command}: {error:#}");
        1
    }))
}

/// `cellkeep-sheet`, which only Python's driver is meant to run.
fn serve_python() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["cells", engine @ ("odf" | "calamine")] => {
            let mut workbook = Vec::new();
            stdin().read_to_end(&mut workbook)?;
            cells::print(&workbook, engine == "odf")
        }
        ["recalc", source, target, utc_offset] => {
            let report =
                recalc::recalculate(Path::new(source), Path::new(target), utc_offset.parse()?)?;
            println!("{}", report.to_json());
            Ok(())
        }
        _ => bail!("this command is for pandas.read_excel and cellkeep.recalculate"),
    }
}
