//! The `pip` command inside the sandbox, and the commands of Python packages.

use std::fs;

use super::mirror::Mirror;
use super::{added, install};
use crate::support::{Session, files_below};

/// Publishes `tool`, whose command `name` prints its version and its arguments.
fn publish_tool(mirror: &Mirror, version: &str, name: &str) {
    let entry_points = format!(
        "[console_scripts]\n{name} = tool.cli:App.main [fast]\n../escape = tool:main\n\
         python3 = tool:main\n[other]\nplugin = tool:main\n"
    );
    let code = format!(
        "import sys\nclass App:\n    def main():\n        print({version}, *sys.argv[1:])\n        return 3"
    );
    mirror.wheel_of(
        "tool",
        version,
        "py3-none-any",
        &[],
        &[
            ("tool/cli.py", &code),
            (&format!("tool-{version}.dist-info/entry_points.txt"), &entry_points),
            (&format!("tool-{version}.data/scripts/whole"), "#!python\nprint('whole')"),
            (&format!("tool-{version}.data/scripts/native"), "\x7fELF\n"),
        ],
    );
}

/// What a command prints on both streams, and then its status.
fn command(session: &Session, line: &str) -> String {
    session.out(&format!(
        "import shlex, subprocess\n\
         print(subprocess.run(shlex.split({line:?}), stderr=subprocess.STDOUT).returncode)"
    ))
}

fn commands(session: &Session) -> String {
    session.out("import os; print(*sorted(os.listdir('/packages/bin')))")
}

#[test]
fn a_package_brings_its_commands_and_an_upgrade_replaces_them() {
    let mirror = Mirror::new();
    publish_tool(&mirror, "1", "old-tool");
    let session = mirror.session("python3", &[]);
    install(&session, "tool").ok();
    assert_eq!(commands(&session), "old-tool whole");
    assert_eq!(command(&session, "old-tool a 'b c'"), "1 a b c\n3");
    assert_eq!(command(&session, "whole"), "whole\n0");

    publish_tool(&mirror, "2", "new-tool");
    assert!(command(&session, "pip install tool").starts_with("Requirement already satisfied"));
    assert!(command(&session, "pip install -U tool").ends_with("installed tool-2\n0"));
    assert_eq!(commands(&session), "new-tool whole");
    assert_eq!(command(&session, "new-tool"), "2\n3");
    let newest = command(&session, "pip install -U tool");
    assert_eq!(newest, "Requirement already satisfied: tool in /packages/python (2)\n0");
}

#[test]
fn a_package_from_a_magic_imports_in_the_same_cell() {
    let mirror = Mirror::new();
    publish_tool(&mirror, "1", "tool");
    let cell = "%pip install -q tool<2\nfrom tool.cli import App\nApp.main()";
    mirror.session("python3", &[]).run(cell).ok().has("stdout", "1").has("result", "3");
}

#[test]
fn a_package_that_was_installed_without_its_commands_gets_them_when_it_is_asked_for() {
    let mirror = Mirror::new();
    publish_tool(&mirror, "1", "tool");
    let session = mirror.session("python3", &[]);
    install(&session, "tool").ok();
    for file in files_below(&mirror.home.path("")).iter().filter(|file| file.ends_with("bin/tool"))
    {
        fs::remove_file(mirror.home.path("").join(file)).unwrap();
    }
    assert_eq!(commands(&session), "whole");
    assert_eq!(command(&session, "pip -q install tool"), "0");
    assert_eq!(command(&session, "tool"), "1\n3");
    assert!(added(install(&session, "tool")).is_empty());
}

#[test]
fn what_a_child_installs_its_parent_imports_at_once() {
    let mirror = Mirror::new();
    mirror.wheel("app", "1.0", &["base", "speedup; extra == 'fast'"]);
    for (name, version) in [("base", "1"), ("speedup", "1"), ("pinned", "1"), ("pinned", "2")] {
        mirror.wheel(name, version, &[]);
    }
    let session = mirror.session("python3", &[]);
    session
        .write("needs/all.txt", "# All\napp[fast]>=1  # why\n-r more.txt\nabsent; os_name == 'nt'");
    session.write("needs/more.txt", "pinned<2\nnumpy\n");
    let code = "import importlib.util, subprocess, sys\nassert not importlib.util.find_spec('app')\n\
                subprocess.check_call([sys.executable, '-m', 'pip', 'install', '-qr', 'needs/all.txt'])\n\
                import app, pinned, speedup\nprint(app.VERSION, pinned.VERSION)";
    assert_eq!(session.out(code), "1.0 1");
    let frozen = command(&session, "pip freeze");
    assert!(
        frozen.starts_with("app==1.0\nattrs==") && frozen.contains("\npinned==1\n"),
        "{frozen}"
    );
    assert!(command(&session, "pip3 list").starts_with("Package "));
    let shown = command(&session, "pip show Base");
    assert!(
        shown.ends_with("Location: /packages/python\nRequires: \nRequired-by: app\n0"),
        "{shown}"
    );
}

#[test]
fn pip_resolves_its_requirements_together() {
    let mirror = Mirror::new();
    mirror.wheel("new", "1", &["base"]);
    mirror.wheel("new", "2", &["base>=2"]);
    mirror.wheel("base", "1", &[]);
    mirror.wheel("base", "2", &[]);
    let session = mirror.session("python3", &[]);
    session.out(
        "with open('pins.txt', 'w', encoding='utf-16') as f: f.write('base\\\\\\r\\n<2\\r\\n')",
    );
    let said = command(&session, "pip install new>=2 -r pins.txt");
    assert!(said.ends_with("base<2 was asked for, but new 2 needs base>=2\n1"), "{said}");
    let said = command(&session, "pip install new[absent] -r pins.txt");
    assert!(said.ends_with("Successfully installed base-1 new-1\n0"), "{said}");
    assert!(said.contains("new 1 does not provide the extra 'absent'"), "{said}");
}

#[test]
fn pip_says_what_it_cannot_do() {
    let session = Session::start("python3");
    for (line, words, status) in [
        ("pip install --upgrade pip pandas", "already satisfied: pandas", 0),
        ("pip --version", "(python 3.15)", 0),
        ("pip install tool", "--allow-install", 1),
        ("pip install", "at least one requirement", 1),
        ("pip install .", "Neither 'setup.py' nor 'pyproject.toml'", 1),
        ("pip install a.whl", "No such file", 1),
        ("pip install -r absent.txt", "Could not open", 1),
        ("pip install --target t tool", "unrecognized arguments: --target", 2),
        ("pip uninstall tool", "has only `install`", 2),
        ("pip show absent", "not found: absent", 1),
        ("python -m venv .venv", "is not needed", 1),
    ] {
        let said = command(&session, line);
        assert!(said.contains(words) && said.ends_with(&format!("\n{status}")), "{line}: {said}");
    }
}
