//! Well-known packages, from wherever this machine's pip and npm get them.

use super::{added, install};
use crate::support::Server;

#[test]
fn docxtpl_and_pytest_work() {
    let session = Server::start(&["--allow-install"]).session("python3");
    for name in ["docxtpl", "pytest"] {
        let installed = added(install(&session, name));
        let is_built_in = |release: &String| release.starts_with("python-docx");
        assert!(!installed.iter().any(is_built_in), "{installed:?}");
    }
    session.write(
        "test_packages.py",
        r#"
import docx, docxtpl

def test_template():
    document = docx.Document()
    document.add_paragraph("{{ word }}")
    document.save("a.docx")
    template = docxtpl.DocxTemplate("a.docx")
    template.render({"word": "héllo"})
    template.save("b.docx")
    assert docx.Document("b.docx").paragraphs[0].text == "héllo"

def test_that_fails():
    assert [1] == [2]
"#,
    );
    session.run("import pytest; pytest.main(['-q'])").has("stdout", "1 failed, 1 passed");
}

#[test]
fn lodash_zod_and_date_fns_work() {
    let session = Server::start(&["--allow-install"]).session("node");
    for name in ["lodash", "zod", "date-fns"] {
        install(&session, name).ok();
    }
    let printed = session.out(
        "import { addDays, format } from 'date-fns';
         const _ = require('lodash'), { z } = require('zod');
         const { error } = z.object({ n: z.number() }).safeParse({ n: '1' });
         console.log(_.chunk([1, 2, 3], 2), error.issues[0].code, format(addDays(0, 3), 'PPP'));",
    );
    assert_eq!(printed, "[ [ 1, 2 ], [ 3 ] ] invalid_type January 4th, 1970");
}
