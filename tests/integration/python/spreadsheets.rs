//! Reading ods, computing formulas, and the notice for those that were never computed.
//! `tests/spreadsheets/record.py` records what LibreOffice and native pandas give.

use std::fs;

use super::{each_fails, python};
use crate::support::{Session, project};

const NEVER_COMPUTED: &str = "has formulas that were never computed";

/// A session that has the files of `tests/spreadsheets`, and has imported `workbooks`.
fn with_workbooks() -> Session {
    let session = python();
    for entry in fs::read_dir(project("tests/spreadsheets")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            session.write(path.file_name().unwrap().to_str().unwrap(), fs::read(&path).unwrap());
        }
    }
    let imports = "import openpyxl, pandas as pd, xlsxwriter\nfrom cellkeep import recalculate";
    session.run(&format!("{imports}\nfrom workbooks import *")).ok();
    session
}

#[test]
fn read_excel_gives_what_odfpy_and_calamine_give() {
    let session = with_workbooks();
    let native = fs::read_to_string(project("tests/spreadsheets/frames.out")).unwrap();
    assert_eq!(session.run("import frames").ok().text("stdout"), native);
    assert_eq!(
        session
            .out("print(pd.read_excel(repeated(1, 20_000), header=None, usecols=[19_999]).shape)"),
        "(1, 1)"
    );
    each_fails(
        &session,
        &[
            (
                "pd.DataFrame({'a': [1]}).to_excel('out.ods')",
                "read in this sandbox, but not written",
            ),
            ("pd.read_excel('kinds.ods', 'Other')", "Worksheet named 'Other' not found"),
            (
                "pd.read_excel('corpus.py', engine='odf')",
                "cannot read corpus.py: the file is not a",
            ),
            (
                "pd.read_excel(edited('kinds.ods', 'content.xml', '</table:table>.*', ''))",
                "end of xml",
            ),
            ("pd.read_excel(repeated(10**6, 10**4))", "Cell limit exceeded"),
        ],
    );
}

#[test]
fn formulas_get_the_values_that_libreoffice_gives() {
    let code = "
import corpus
corpus.build('all.xlsx')
recalculate('all.xlsx')
print(len(corpus.cases()) > 500, *corpus.differences('all.xlsx'), sep='\\n')";
    assert_eq!(with_workbooks().out(code), "True");
}

#[test]
fn only_values_change() {
    let code = "
decorated('a.xlsm')
report = recalculate('a.xlsm', 'b.xlsm')
before, after = parts('a.xlsm'), parts('b.xlsm')
print(list(before) == list(after), [name for name in before if before[name] != after[name]])
print(all(without_values(before[name]) == without_values(after[name]) for name in before))
print(report, rows('a.xlsm')[0], rows('b.xlsm')[0])";
    let printed = "True ['xl/worksheets/sheet1.xml']\nTrue\n\
                   3 formulas, 0 errors [2, 0, 0, 0] [2, 4, ' <2> ', True]";
    assert_eq!(with_workbooks().out(code), printed);
}

#[test]
fn arrays_and_shared_formulas_fill_their_cells() {
    let code = r#"
with xlsxwriter.Workbook('a.xlsx') as book:
    sheet = book.add_worksheet()
    sheet.write_row('A1', [3, '=_xlfn.SEQUENCE(A1,2)', None, '=SUM(B:C)'])
    sheet.write_array_formula('E1:F3', '={1;2}*A1')
recalculate('a.xlsx')
print(rows('a.xlsx'))
recalculate(edited('a.xlsx', SHEET, '<v>3</v>', '<v>1</v>'))
print(rows('edited.xlsx'), 'ref="B1:C1"' in parts('edited.xlsx')[SHEET].decode())
recalculate(with_cells('''<row><c><v>1</v></c><c><f t="shared" si="0" ref="B1:B2">SUM(A$1:A1)</f></c></row>
    <row><c t="d"><v>1900-03-01T12:00:00</v></c><c><f t="shared" si="0"/></c></row>'''))
print([row[1] for row in rows('edited.xlsx')])"#;
    let printed = "\
[[3, 1, 2, 21, 3, 3], [None, 3, 4, None, 6, 6], [None, 5, 6, None, '#N/A', '#N/A']]
[[1, 1, 2, 3, 1, 1], [None, None, None, None, 2, 2], [None, None, None, None, '#N/A', '#N/A']] True
[1, 62.5]";
    assert_eq!(with_workbooks().out(code), printed);
}

#[test]
fn errors_and_what_cannot_be_computed_are_named_with_their_cells() {
    let session = with_workbooks();
    let row =
        "'=1/0', '=A1', '=NOSUCH(1)', '=IFERROR(C1,0)', '=F1', '=E1', '=[1]S!A1', '=IFS(1,2)'";
    let report = "\
8 formulas, 2 errors, 5 left without a value
#DIV/0! in Sheet!A1, Sheet!B1
Not computed, because the engine lacks the function NOSUCH: Sheet!C1
Not computed, because it depends on a cell that was not computed: Sheet!D1
Not computed, because it is part of a circular reference: Sheet!E1, Sheet!F1
Not computed, because it refers to another workbook: Sheet!G1
Excel will show #NAME? unless these functions are written with their prefix: _xlfn.IFS";
    let code = format!("found = recalculate(saved('a.xlsx', [{row}]))\nprint(found)");
    let reply = session.run(&code).ok().has("notice", "the engine lacks the function NOSUCH");
    assert_eq!(reply.text("stdout").trim(), report);
    assert_eq!(
        session.out("print(found.errors, len(found.uncomputed), rows('a.xlsx'))"),
        "{'Sheet!A1': '#DIV/0!', 'Sheet!B1': '#DIV/0!'} 5 \
         [['#DIV/0!', '#DIV/0!', None, None, None, None, None, 2]]"
    );

    session.run("saved('b.xlsx', ['=1+1'])").ok();
    let script =
        "chmod 640 b.xlsx; recalc a.xlsx; echo $?; recalc b.xlsx; echo $?; stat -c %a b.xlsx";
    let mode = if cfg!(windows) { 644 } else { 640 };
    let printed = format!("a.xlsx: {report}\n1\nb.xlsx: 1 formula, 0 errors\n0\n{mode}");
    assert_eq!(session.speaking("bash").out(script), printed);
}

#[test]
fn a_file_that_cannot_be_recalculated_is_left_as_it_was() {
    let session = with_workbooks();
    let cells = |xml: &str| format!("refused(with_cells('<row>{xml}</row>'))");
    let workbook = |old: &str, new: &str| {
        format!("refused(edited(saved('a.xlsx', ['=1']), 'xl/workbook.xml', '{old}', '{new}'))")
    };
    for (code, words) in [
        ("refused('kinds.ods')".into(), "it is an ods file"),
        ("refused('corpus.py')".into(), "not a workbook"),
        ("refused(cut_short(saved('a.xlsx', [1])))".into(), "damaged or cut short"),
        (workbook("<workbookPr", "<workbookPr date1904=\"1\""), "count from 1904"),
        (cells("<c><v>1</c>"), "the file is damaged"),
        (cells("<c><v>&bomb;</v></c>"), "the XML entity &bomb;"),
        (
            cells("<c t=\"s\"><v>9</v></c>"),
            "cell A1: the file is damaged: it lacks string number 9",
        ),
        (cells("<c r=\"B1\"/><c r=\"A1\"/>"), "cell A1 is out of order"),
        (cells("<c><f t=\"array\" ref=\"A1:XFD1048576\">1</f></c>"), "has too many cells"),
        (cells("<c><f>[1]S!A1</f><v>5</v></c>"), "would lose the values"),
    ] {
        session.run(&code).ok().has("stdout", words);
    }
}

#[test]
fn reading_formulas_that_were_never_computed_gives_a_notice() {
    let session = with_workbooks();
    let setup = "
saved('none.xlsx', *[[n, 'text'] for n in range(2000)], ['=1-1', '=\"\"'])
with xlsxwriter.Workbook('zero.xlsx') as book: book.add_worksheet().write_row('A1', ['=1-1', 5])";
    session.run(setup).ok();
    let readings = |name: &str| {
        [
            format!("pd.read_excel('{name}'); pd.read_excel('{name}')"),
            format!("pd.read_excel('{name}', engine='calamine')"),
            format!("openpyxl.load_workbook('{name}', data_only=True)"),
        ]
    };
    let is_silent = |code: &str| session.run(code).ok()["notice"].is_null();
    for name in ["none.xlsx", "zero.xlsx"] {
        for code in readings(name) {
            let reply = session.run(&code).ok().has("notice", &format!("recalculate('{name}')"));
            assert_eq!(reply.text("notice").matches(NEVER_COMPUTED).count(), 1);
        }
        assert!(is_silent(&format!("openpyxl.load_workbook('{name}'); recalculate('{name}')")));
        assert!(readings(name).iter().all(|code| is_silent(code)), "{name}");
    }
    // As Excel stores a zero and an empty text.
    let computed = r#"<row><c><f>1-1</f><v>0</v></c><c t="str"><f>""</f><v></v></c></row>"#;
    assert!(is_silent(&format!("pd.read_excel(with_cells('{computed}'))")));
}
