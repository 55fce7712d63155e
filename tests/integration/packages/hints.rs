//! What a failed import advises. Following the advice must lead somewhere.

use serde_json::json;

use super::install;
use super::mirror::Mirror;
use crate::support::{Server, Session};

/// Each cell must fail with its words, and without advice to install anything.
#[track_caller]
fn each_advises_no_install(session: &Session, cells: &[(&str, &str)]) {
    for (code, words) in cells {
        let reply = session.run(code).verdict("RTE").has("stderr", words);
        let said = reply.text("stderr");
        let advice = ["with install_package", "with the install_package", "npm install"];
        assert!(!advice.iter().any(|words| said.contains(words)), "{said}");
    }
}

#[test]
fn python_advises_an_install_only_where_one_can_help() {
    let mirror = Mirror::new();
    mirror.wheel_of("thing", "1", "py3-none-any", &[], &[("thing_core/__init__.py", "")]);
    let session = mirror.session("python3", &[]);
    install(&session, "thing").ok();
    each_advises_no_install(
        &session,
        &[
            ("import torch.nn", "torch has native code"),
            ("from Crypto.Cipher import AES", "pyaes"),
            ("import geopandas", "needs shapely"),
            ("import pytesseract", "needs tesseract"),
            ("import redis", "needs the network"),
            ("import winreg", "The standard module winreg"),
            ("import urllib2", "urllib.request"),
            ("import pandas.nothing", "No module named 'pandas.nothing'"),
            ("import pyyaml", "PyYAML is imported as yaml"),
            ("import thing", "thing is installed, but has no module of that name"),
        ],
    );
    session.run("import unheard_of").has("stderr", "`pip install unheard_of`");
}

#[test]
fn the_package_that_a_hint_names_has_the_module() {
    let mirror = Mirror::new();
    mirror.wheel_of("pyjwt", "1", "py3-none-any", &[], &[("jwt/__init__.py", "")]);
    let session = mirror.session("python3", &[]);
    let reply = session.run("import jwt").verdict("RTE");
    let command = reply.text("stderr").split('`').nth(1).unwrap();
    assert_eq!(command, "pip install PyJWT");
    session.run(command).ok();
    session.run("import jwt").ok();
}

#[test]
fn javascript_advises_an_install_only_where_one_can_help() {
    let mirror = Mirror::new();
    let session = mirror.session("node", &[]);
    session.write("node_modules/@my/thing/index.js", "");
    session.write("helper.js", "");
    each_advises_no_install(
        &session,
        &[
            ("require('sharp')", "Use Pillow"),
            ("import 'puppeteer/lib/a.js'", "puppeteer needs a browser"),
            ("require('pg')", "needs the network"),
            ("require('@my/thing/nothing')", "@my/thing is installed"),
            ("require('fs/nothing')", "fs is built in"),
            ("require('helper')", "'./helper'"),
        ],
    );
    session.run("require('@a/b/c')").has("stderr", "`npm install @a/b`");
}

#[test]
fn a_hint_says_when_nothing_can_be_installed() {
    let session = Session::start("python3");
    let flag = "--allow-install";
    let cells = [
        ("import dotenv", "python-dotenv"),
        ("import dotenv", flag),
        ("import x", "`--allow-install`. That goes for install_package and pip"),
    ];
    each_advises_no_install(&session, &cells);
    assert!(!session.run("import Crypto").text("stderr").contains("pyaes"));
    each_advises_no_install(&session.speaking("node"), &[("require('lodash')", flag)]);

    let server = Server::start(&["--allow-install"]);
    let once = server.call("execute_code", json!({"language": "python3", "code": "import dotenv"}));
    once.has("stderr", "only in a session");
}
