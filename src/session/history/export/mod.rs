//! Turns a history into a notebook or a script that does the session's work again.

mod notebook;
mod plan;
mod script;
mod traceback;

use std::io;

use self::plan::Plan;
use super::Past;
use crate::language::Language;
use crate::packages::InstalledPackages;
use crate::session::{Result, SessionError};

/// Defines `run_shell`, by which Python runs the shell's cells.
const SHELL_SUPPORT: &str = include_str!("support/shell.py");
/// Has pandas print as the Python driver makes it.
const FRAME_SUPPORT: &str = include_str!("support/frames.py");
/// Defines `set_input`, which gives the next cell its standard input.
const INPUT_SUPPORT: &str = include_str!("support/stdin.py");

#[derive(Clone, Copy)]
pub(crate) enum ExportFormat {
    Notebook,
    Script(&'static Language),
}

pub(crate) struct Export {
    pub(crate) text: String,
    /// How running it differs from what ran in the session. The text begins with the same.
    pub(crate) notices: Vec<String>,
}

impl ExportFormat {
    pub(crate) fn of_file(path: &str) -> Result<Self> {
        if path.to_lowercase().ends_with(".ipynb") {
            return Ok(Self::Notebook);
        }
        let has_cells = |language: &&Language| language.support.is_some() && language.is_stateful();
        let language = Language::of_file(path).filter(has_cells);
        language.map(Self::Script).ok_or_else(|| {
            let languages = Language::all().iter().filter(has_cells);
            let usual = languages.filter_map(|language| language.extensions.first());
            let scripts = usual.map(|extension| format!(".{extension}")).collect();
            SessionError::UnknownExportFormat { path: path.into(), scripts }
        })
    }

    /// `file` is the path that the session's code would know the export by.
    pub(super) fn render(
        self,
        past: &Past,
        packages: &InstalledPackages,
        file: &str,
    ) -> io::Result<Export> {
        let language = match self {
            Self::Notebook => notebook::language_of(past),
            Self::Script(language) => language.name,
        };
        let mut plan = Plan::new(past, packages, language, file);
        let text = match self {
            Self::Notebook => notebook::render(&mut plan)?,
            Self::Script(_) => script::render(&mut plan)?,
        };
        Ok(Export { text, notices: plan.notices })
    }
}

/// A Python string that keeps the text's lines as they are.
fn python_string(text: &str) -> String {
    let escaped = text.replace('\\', r"\\").replace('\r', r"\r").replace('\0', r"\x00");
    // A quote at the very end would run into the closing ones.
    let (body, last) = escaped.strip_suffix('"').map_or((&*escaped, ""), |body| (body, r#"\""#));
    let body = body.replace(r#""""#, r#""\""#);
    format!("\"\"\"\\\n{body}{last}\"\"\"")
}
