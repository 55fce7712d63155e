//! The libraries for documents: how they are built in, and what is said when a file or a tool
//! cannot be used. `tests/python/programs` compares their results with native ones.

use serde_json::json;

use super::{each_fails, python, with_samples};
use crate::support::Server;

#[test]
fn the_pinned_wheels_are_built_in_and_are_loaded_only_when_imported() {
    let session = python();
    let loaded = "import sys
print([name for name in ('docx', 'pptx', 'pdfminer', 'pdfplumber', 'pyxlsb') if name in sys.modules])";
    assert_eq!(session.out(loaded), "[]");
    let install = "pip install python-docx python-pptx pdfminer.six pdfplumber pyxlsb pytz";
    let said = session.speaking("bash").out(install);
    assert_eq!(said.matches("Requirement already satisfied").count(), 6, "{said}");
    assert!(session.out("import docx; print(docx.__file__)").ends_with(".pyc"));
}

#[test]
fn an_absent_module_or_command_is_told_with_what_to_use() {
    let session = python();
    each_fails(
        &session,
        &[
            ("import pdfminer.pdfdocument, pypdf, cryptography", "encrypted PDFs without it"),
            ("import fitz", "pdfplumber reads"),
            ("from PyPDF2 import PdfReader", "import pypdf"),
            ("import tabula.io", "needs Java"),
            ("import pandas; pandas.read_spss('a.sav')", "SPSS files cannot be read"),
        ],
    );
    let advice = "from cellkeep.documents.alternatives import COMMANDS
import subprocess
for name, instead in COMMANDS.items():
    done = subprocess.run(name, shell=True, capture_output=True, text=True)
    assert done.returncode == 127 and instead in done.stderr, done";
    each_fails(&session, &[("import subprocess; subprocess.run(['soffice'])", "reportlab")]);
    session.out(advice);
}

/// Writes a compound file, as Office did before 2007, with one empty stream.
const COMPOUND_FILE: &str = r"
import struct
def compound(path, stream):
    def entry(name, kind, child):
        name = (name + '\0').encode('utf-16-le')
        return struct.pack('<64sHBB3i36xiQ', name, len(name), kind, 1, -1, -1, child, -2, 0)
    header = bytes.fromhex('d0cf11e0a1b11ae1') + struct.pack(
        '<16x5H10x9i', 62, 3, 0xfffe, 9, 6, 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    table = struct.pack('<2i', -3, -2)
    entries = entry('Root Entry', 5, 1) + entry(stream, 2, -1)
    with open(path, 'wb') as file:
        file.write(header.ljust(512, b'\xff') + table.ljust(512, b'\xff') + entries.ljust(512, b'\0'))
";

#[test]
fn an_office_file_that_does_not_open_is_told_with_the_cause() {
    let session = python();
    session.out(COMPOUND_FILE);
    session.out(
        "import docx, io, openpyxl, pandas as pd, pathlib, pptx
compound('a.doc', 'WordDocument')
compound('a.ppt', 'PowerPoint Document')
compound('old.xlsx', 'Workbook')
compound('locked.xlsx', 'EncryptedPackage')
docx.Document().save(whole := io.BytesIO())",
    );
    session.write("page.docx", "\u{feff}\r\n<html></html>");
    session.write("export.xls", "town\tsales\r\nKöln\t12\r\n");
    session.write("empty.pptx", "");
    let password = "protected by a password";
    each_fails(
        &session,
        &[
            ("docx.Document('a.doc')", "PackageNotFoundError: Package not found at 'a.doc'. The"),
            ("docx.Document(open('a.doc', 'rb'))", "Word's old .doc format"),
            ("pptx.Presentation(pptx=pathlib.Path('a.ppt'))", "PowerPoint's old .ppt format"),
            ("openpyxl.load_workbook('old.xlsx')", "engine='xlrd'"),
            ("openpyxl.load_workbook('locked.xlsx')", password),
            ("pd.read_excel('locked.xlsx')", password),
            ("pd.read_excel('locked.xlsx', engine='pyxlsb')", password),
            ("docx.Document('page.docx')", "HTML or XML"),
            ("pd.read_excel('export.xls')", "plain text"),
            ("pptx.Presentation('empty.pptx')", "is empty"),
            ("docx.Document(io.BytesIO(whole.getvalue()[:9000]))", "its end is missing"),
            ("docx.Document('absent.docx')", "Package not found at 'absent.docx'\n"),
        ],
    );
}

#[test]
fn a_zip_bomb_is_an_exception_in_its_cell() {
    let session = python();
    session.out(
        "import docx, zipfile
with zipfile.ZipFile('bomb.docx', 'w', zipfile.ZIP_DEFLATED, compresslevel=1) as bomb:
    with bomb.open('[Content_Types].xml', 'w') as part:
        for _ in range(100):
            part.write(bytes(1 << 20))",
    );
    let reply = session.run_with("docx.Document('bomb.docx')", json!({"max_memory_mb": 64}));
    reply.verdict("MLE").has("stderr", "MemoryError").has("session_state", "kept");
}

#[test]
fn the_ciphers_refuse_what_they_cannot_take() {
    let session = python();
    session.out("from cellkeep.documents.ciphers import aes_cbc_decrypt, rc4");
    each_fails(
        &session,
        &[
            ("aes_cbc_decrypt(bytes(5), bytes(16), b'')", "16 or 32 bytes"),
            ("aes_cbc_decrypt(bytes(16), b'', b'')", "and the IV 16"),
            ("aes_cbc_decrypt(bytes(16), bytes(16), bytes(17))", "whole number of blocks"),
            ("rc4(b'', b'text')", "from 1 to 256 bytes"),
        ],
    );
}

#[test]
fn pdftotext_gives_rows_pages_and_turned_text() {
    let session = with_samples(&Server::start(&[]));
    session.out(
        "from reportlab.pdfgen.canvas import Canvas
page = Canvas('a.pdf', initialFontName='Courier')
for x, y, text in [(72, 700, 'Town'), (144, 700, 'Sales'), (72, 686, 'Köln'), (72.3, 686, 'Köln'), (144, 686, '12')]:
    page.drawString(x, y, text)
page.showPage()
page.rotate(90)
page.drawString(100, -100, 'Written upwards')
page.showPage()
page.showPage()
page.acroForm.textfield(value='Ann')
page.showPage()
page.save()",
    );
    let shell = session.speaking("bash");
    let words = "pdftotext -layout -l 1 -nopgbrk a.pdf - | sed -E 's/  +/|/'";
    assert_eq!(shell.out(words), "Town|Sales\nKöln|12");
    let second = shell.run("pdftotext -f 2 -l 2 a.pdf && cat a.txt").ok();
    assert_eq!(second.text("stdout"), "Written upwards\n\n\x0c");
    assert_eq!(
        shell.out("pdftotext -upw secret - - < data/r6_aes_256_locked.pdf | head -1"),
        "Total 42"
    );
    shell.run("pdftotext -f 3 -l 3 a.pdf -").ok().has("stderr", "hold no text");
    shell.run("pdftotext -f 4 a.pdf -").ok().has("stderr", "form fields");
    for (command, status, words) in [
        ("pdftotext data/r6_aes_256_locked.pdf -", 1, "incorrect password"),
        ("pdftotext a.txt -", 1, "cannot read a.txt"),
        ("pdftotext a.pdf absent/a.txt", 2, "cannot write"),
        ("pdftotext -f 5 a.pdf", 99, "a.pdf has 4"),
        ("pdftotext -bbox a.pdf", 99, "-bbox"),
    ] {
        assert_eq!(shell.run(command).has("stderr", words)["exit_code"], status, "{command}");
    }
}
