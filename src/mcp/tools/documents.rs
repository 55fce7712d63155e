//! What the tool that reads a file does with a document: draws it, or tells how to see it.

use crate::mcp::Result;
use crate::mcp::call::ToolCall;
use crate::mcp::refusal::{Code, Refusal};
use crate::session::{DrawError, Drawable, Drawing, Excerpt, quoted};

/// A file that is drawn is first held in the server's memory, which no cell's limit covers.
pub(super) const LARGEST_DRAWN: u64 = 64 << 20;

const IN_THE_SHELL: &str = "Draw it in a bash cell, and look at the PNG: `pdftoppm -png -r 100 -f N -l N FILE page` \
                            (-upw gives a password), or `rsvg-convert -w 1200 -o picture.png FILE`.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Document {
    Pdf,
    Svg,
    /// What it is, and the library that reads it.
    Office(&'static str, &'static str),
}

impl Document {
    /// Goes by the file's first bytes where they tell, and otherwise by its name.
    pub(super) fn of(path: &str, start: &[u8]) -> Option<Self> {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        Some(match extension.to_ascii_lowercase().as_str() {
            _ if start.starts_with(b"%PDF-") => Self::Pdf,
            _ if start.starts_with(b"<svg") => Self::Svg,
            "pdf" => Self::Pdf,
            "svg" | "svgz" => Self::Svg,
            "docx" => Self::Office("a Word document", "python-docx"),
            "pptx" => Self::Office("a PowerPoint deck", "python-pptx"),
            "xlsx" | "xlsm" | "xlsb" | "xls" | "ods" => Self::Office("a workbook", "pandas"),
            _ => return None,
        })
    }

    /// For one who has read its bytes.
    pub(super) fn advice(self) -> Option<String> {
        match self {
            Self::Pdf => Some(
                "This is a PDF. To see a page, set as_image and page. For its text and tables use pdfplumber in execute_code."
                    .into(),
            ),
            Self::Svg => None,
            Self::Office(kind, library) => {
                Some(format!("This is {kind}. Read it with {library} in execute_code."))
            }
        }
    }

    /// Takes the bytes out of `file`.
    pub(super) async fn draw(
        self,
        call: &ToolCall,
        file: &mut Excerpt,
        page: u32,
    ) -> Result<Drawing> {
        let name = quoted(&file.path.to_string());
        let what = match self {
            Self::Pdf => Drawable::PdfPage(page),
            Self::Svg => Drawable::Svg,
            Self::Office(kind, library) => {
                return Err(Refusal::invalid(
                    format!("{name} is {kind}, which cannot be drawn here."),
                    format!(
                        "Check its contents with {library} in execute_code. To see a layout, make a PDF with reportlab or \
                         matplotlib, or ask for one exported from Office."
                    ),
                ));
            }
        };
        if file.size > LARGEST_DRAWN {
            let cause = format!("{name} is larger than {} MiB.", LARGEST_DRAWN >> 20);
            return Err(Refusal::exhausted(cause, IN_THE_SHELL));
        }
        let bytes = std::mem::take(&mut file.bytes);
        call.keeper.pages.draw(bytes, what, call.cancel.clone()).await.map_err(|error| {
            let cause = format!("{name} cannot be drawn: {error}.");
            match error {
                DrawError::NotRun(error) => error.into(),
                DrawError::OutOfTime => Refusal::new(Code::Timeout, cause, IN_THE_SHELL),
                DrawError::OutOfMemory => Refusal::exhausted(cause, IN_THE_SHELL),
                DrawError::Failed(said) if said.contains("password") => {
                    Refusal::invalid(cause, IN_THE_SHELL)
                }
                DrawError::Failed(_) => {
                    Refusal::invalid(cause, "Check the file and the page, or read it with code.")
                }
            }
        })
    }
}
