//! Well-known packages, from wherever this machine's pip and npm get them.

use super::{added, install};
use crate::support::Server;

#[test]
fn python_docx_python_pptx_pytz_and_pytest_work() {
    let session = Server::start(&["--allow-install"]).session("python3");
    for name in ["python-docx", "python-pptx", "pytz", "pytest"] {
        let installed = added(install(&session, name));
        assert!(!installed.iter().any(|release| release.starts_with("lxml")), "{installed:?}");
    }
    session.write(
        "test_packages.py",
        r#"
import datetime, docx, pptx, pytz

def test_document():
    document = docx.Document()
    document.add_paragraph("héllo")
    document.save("a.docx")
    assert docx.Document("a.docx").paragraphs[0].text == "héllo"

def test_slides():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Title"
    deck.save("a.pptx")
    assert pptx.Presentation("a.pptx").slides[0].shapes.title.text == "Title"

def test_zone():
    assert pytz.timezone("Europe/Paris").localize(datetime.datetime(2020, 7, 1)).tzname() == "CEST"

def test_that_fails():
    assert [1] == [2]
"#,
    );
    session.run("import pytest; pytest.main(['-q'])").has("stdout", "1 failed, 3 passed");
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
