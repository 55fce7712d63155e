//! What the shell says about a command that is not there.

use std::fs;

use serde_json::Value;

pub const NATIVE_PROGRAM: &str = "cannot execute binary file: this sandbox runs no native programs";

const NEED_NETWORK: &str = "apk apt apt-get brew conda dig dnf ftp gh host mamba nc ncat nslookup \
    ping rsync scp ssh telnet yum";
const NEED_HOST: &str = "c++ cargo cc clang cmake docker dpkg g++ gcc git go java kubectl make perl \
    rustc service su sudo systemctl";

const READ_PDF: &str =
    "pdfplumber reads a PDF's text and tables, and pypdf merges, splits and encrypts.";
const WRITE_PDF: &str = "Build the PDF with reportlab, or save figures as PDF with matplotlib.";
const OFFICE: &str = "Read and write Office files with python-docx, python-pptx and openpyxl. \
    The command recalc computes a workbook's formulas.";
const OCR: &str = "There is no OCR. To read a scan, look at it: session_read_file with as_image \
    shows a picture or a PDF's page.";

/// What does the work of a program for documents. Python says the same, in `alternatives.py`.
fn alternative(name: &str) -> Option<String> {
    Some(match name {
        "libreoffice" | "pandoc" | "soffice" => format!("{OFFICE} {WRITE_PDF}"),
        "pdftk" | "qpdf" => READ_PDF.into(),
        "ocrmypdf" | "tesseract" => OCR.into(),
        "wkhtmltopdf" => WRITE_PDF.into(),
        _ => return None,
    })
}

/// What follows "this sandbox has".
pub fn network() -> &'static str {
    let access = posix::host::call::<Value>("access", &Value::Null, &[]);
    if access.is_ok_and(|(access, _)| access["origins"].get(0).is_some()) {
        "only curl and wget for the network, to the origins that the operator allows"
    } else {
        "no network"
    }
}

/// The lines that follow "command not found". With `lists`, they name every command.
pub fn advice(name: &str, lists: bool) -> String {
    let is_in = |names: &str| names.split(' ').any(|known| known == name);
    let mut advice = String::new();
    if is_in(NEED_NETWORK) || is_in(NEED_HOST) {
        advice += &format!(
            "This sandbox has {}, and cannot run or install the host's programs.\n",
            network()
        );
    }
    if let Some(instead) = alternative(name) {
        advice += &format!("This sandbox cannot run {name}. {instead}\n");
    }
    if lists {
        let entries = ["/usr/bin", "/packages/bin"].into_iter().flat_map(fs::read_dir).flatten();
        let mut names: Vec<_> =
            entries.flatten().map(|e| crate::bytes::from_os(&e.file_name())).collect();
        names.sort();
        names.dedup();
        advice += &format!("The commands here are bash's builtins and: {}\n", names.join(" "));
    }
    advice
}
