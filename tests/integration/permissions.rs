//! The permission bits of files.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Home, Session, succeed};

const MODE: &str = "import os, shutil, stat, tarfile, zipfile
def mode(path): return f'{stat.S_IMODE(os.stat(path).st_mode):o}'";

#[test]
fn stat_archives_copies_and_forks_agree_on_a_mode() {
    let session = Session::start("python3");
    session.out(MODE);
    session.out(
        "os.mkdir('out'); os.chmod('out', 0o750)
for name, bits in ('out/data', 0o640), ('out/run', 0o755):
    open(name, 'w').close(); os.chmod(name, bits)",
    );
    for (code, expected) in [
        (
            "[f'{m.mode:o}' for m in tarfile.open(shutil.make_archive('a', 'tar', '.', 'out'))]",
            "750 640 755",
        ),
        (
            "sorted(f'{m.external_attr >> 16:o}' for m in zipfile.ZipFile(shutil.make_archive('a', 'zip', '.', 'out')).filelist)",
            "100640 100755 40750",
        ),
        ("[tarfile.open('a.tar').extractall('back') or mode('back/out/run')]", "755"),
        ("[mode(shutil.copy('out/run', 'copy')), mode(shutil.copytree('out', 'tree'))]", "755 750"),
        (
            "[os.access(name, os.X_OK) for name in ('out', 'out/data', 'out/run')]",
            "True False True",
        ),
        ("[f\"{os.fstat(os.open('key', os.O_CREAT, 0o600)).st_mode:o}\"]", "100600"),
        ("[os.mkdir('own', 0o700) or mode('own')]", "700"),
    ] {
        assert_eq!(session.out(&format!("print(*{code})")), expected, "{code}");
    }
    session.write("out/run", "replaced");
    let fork = session.sibling(session.call("session_fork", json!({})));
    assert_eq!(fork.out("print(*map(mode, ['out', 'out/data', 'out/run']))"), "750 640 755");
    let in_node = "console.log(require('fs').statSync('out/data').mode.toString(8))";
    assert_eq!(fork.speaking("node").out(in_node), "100640");
}

#[test]
fn code_can_neither_lock_the_server_out_nor_set_an_id_bit() {
    let session = Session::start("python3");
    session.out(MODE);
    let reply = session.run(
        "os.mkdir('d'); open('f', 'w').close(); os.chmod('d', 0); os.chmod('f', 0o6111)
print(mode('d'), mode('f'))",
    );
    let reply = reply.has("notice", "/workspace/f was given the mode 511, not 6111");
    assert_eq!(reply.text("stdout"), "700 511\n");
}

#[test]
fn a_read_only_mount_shows_its_modes_and_is_not_writable() {
    let home = Home::new();
    fs::create_dir(home.path("data")).unwrap();
    fs::write(home.path("data/f"), "").unwrap();
    fs::set_permissions(home.path("data/f"), PermissionsExt::from_mode(0o604)).unwrap();
    let mount = format!("--mount={}:/data", home.path("data").display());
    let session = home.serve(&[&mount]).session("python3");
    session.out(MODE);
    let ask = "print(mode('/data/f'), os.access('/data/f', os.R_OK), os.access('/data', os.W_OK))";
    assert_eq!(session.out(ask), "604 True False");
    session.run("os.chmod('/data/f', 0o777)").has("stderr", "Read-only file system: '/data/f'");

    succeed(&mut home.command(&["setup", "ruby"]));
    let ask = "puts File.open('/data/f', &:stat).mode.to_s(8), File.writable?('/data/f')";
    assert_eq!(session.speaking("ruby").out(ask), "100604\nfalse");
}

#[test]
fn javascript_gives_a_new_file_the_mode_that_was_asked_for() {
    let code = "const fs = require('fs');
        fs.writeFileSync('secret', '', { mode: 0o600 }); fs.writeFileSync('secret', '', { mode: 0o644 });
        fs.closeSync(fs.openSync('program', 'w', '700')); await fs.promises.open('handle', 'a', 0o400);
        await new Promise(done => fs.createWriteStream('stream', { mode: 0o600 }).end(done));
        fs.mkdirSync('one', 0o700); fs.mkdirSync('two/three', { recursive: true, mode: 0o700 });
        const made = ['secret', 'program', 'handle', 'stream', 'one', 'two', 'two/three', fs.mkdtempSync('t')];
        console.log(...made.map(name => (fs.statSync(name).mode & 0o777).toString(8)))";
    assert_eq!(Session::start("node").out(code), "600 700 400 600 700 700 700 700");
}

#[test]
fn a_mask_that_python_leaves_in_force_is_told_once() {
    let session = Session::start("python3");
    assert_eq!(session.run("import os; os.umask(os.umask(0))").text("notice"), "");
    session.run("os.umask(0o077)").has("notice", "The umask is 077");
    assert_eq!(session.run("1").text("notice"), "");
}
