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
#[ignore = "slow: installs and compiles twenty packages"]
fn the_real_ipython_takes_over_from_the_stand_in_and_shows_things_too() {
    let session = Server::start(&["--allow-install"]).session("python3");
    session.out("import IPython.display");
    for name in ["ipython", "rich"] {
        install(&session, name).ok();
    }
    let reply = session.run(
        "import IPython, PIL.Image, rich
from IPython.display import *
PIL.Image.new('L', (3, 2)).save('a.png')
display(Image('a.png'), Markdown('# a'), Pretty('b'), FileLink('a.png'))
display(HTML('<p>c'), display_id=True).update(Audio([0, 1], rate=8000))
clear_output(); rich.print('d')
IPython.InteractiveShell.ast_node_interactivity = 'all'
IPython.__file__, IPython.get_ipython() is get_ipython()",
    );
    assert_eq!(reply.text("stdout"), "# a\nb\n/workspace/a.png\nc\nd\n", "{}", *reply);
    assert_eq!(reply.text("result"), "('/packages/python/IPython/__init__.py', True)");
    let reply = reply.has("notice", "display-1.html (Audio)").has("notice", "has no effect");
    assert_eq!(reply.images().len(), 1);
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

#[test]
#[ignore = "slow: setuptools is compiled for each build"]
fn real_source_releases_and_real_backends_build() {
    let session = Server::start(&["--allow-install"]).session("python3");
    for name in ["docopt", "wget", "crcmod"] {
        install(&session, name).ok();
    }
    let code = "import crcmod.predefined, docopt, wget\n\
                print(docopt.docopt('Usage: p <n>', ['3']), wget.filename_from_url('http://a/b.c'))\n\
                print(hex(crcmod.predefined.mkCrcFun('crc-32')(b'123456789')))";
    assert_eq!(session.out(code), "{'<n>': '3'} b.c\n0xcbf43926");
    install(&session, "lz4").refused("dependency_missing", "native code");

    for (tool, backend) in [
        ("setuptools", "setuptools.build_meta"),
        ("flit_core", "flit_core.buildapi"),
        ("hatchling", "hatchling.build"),
        ("poetry-core", "poetry.core.masonry.api"),
        ("pdm-backend", "pdm.backend"),
    ] {
        let name = format!("by_{}", tool.replace('-', "_"));
        let project = format!(
            "[build-system]\nrequires = ['{tool}']\nbuild-backend = '{backend}'\n\
             [project]\nname = '{name}'\nversion = '1'\ndescription = ''"
        );
        session.write(&format!("{tool}/pyproject.toml"), project);
        session.write(&format!("{tool}/src/{name}/__init__.py"), "");
        let code = format!("%pip install -q -e ./{tool}\nprint(__import__('{name}').__file__)");
        let reply = session.run_with(&code, serde_json::json!({"timeout": 120})).ok();
        assert_eq!(reply.text("stdout"), format!("/workspace/{tool}/src/{name}/__init__.py\n"));
    }
}
