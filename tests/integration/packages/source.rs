//! Source releases and local projects, which are built inside the sandbox.

use std::fs;

use serde_json::json;

use super::mirror::{Files, Mirror, tarball};
use super::{added, assert_has_no_packages, begin_install, install};
use crate::support::{Session, eventually, files_below};

/// The least that PEP 517 asks of a backend. It runs `setup.py`, and packs the files below `src`.
const BACKEND: &str = r#"
import pathlib, runpy, tomllib, zipfile

def settings():
    return tomllib.loads(pathlib.Path("build.toml").read_text())

def get_requires_for_build_wheel(config_settings=None):
    return settings().get("build_needs", [])

def build_wheel(folder, config_settings=None, metadata_directory=None):
    runpy.run_path("setup.py", run_name="__main__")
    name, version = settings()["name"], settings()["version"]
    fields = [f"Name: {name}", f"Version: {version}", *settings().get("fields", [])]
    with zipfile.ZipFile(f"{folder}/built.whl", "w") as wheel:
        wheel.writestr(f"{name}-{version}.dist-info/METADATA", "\n".join(fields))
        for file in pathlib.Path("src").rglob("*.*"):
            wheel.write(file, file.relative_to("src"))
    return "built.whl"
"#;
const COMPILE: &str =
    "import os, subprocess\nsubprocess.run([os.environ['CC'], 'a.c'], check=True)";

/// An index whose `setuptools` is [`BACKEND`], since the real one takes seconds to import.
fn mirror() -> Mirror {
    let mirror = Mirror::new();
    let legacy = "import setuptools.plain as __legacy__";
    let files = [("setuptools/plain.py", BACKEND), ("setuptools/build_meta.py", legacy)];
    mirror.wheel_of("setuptools", "90", "py3-none-any", &[], &files);
    mirror
}

/// Publishes version 1 of `name` as source. Later `files` take the place of earlier ones.
fn publish(mirror: &Mirror, name: &str, setup: &str, files: Files) {
    let own = [
        ("setup.py", setup),
        ("build.toml", &*format!("name = '{name}'\nversion = '1'")),
        (&*format!("src/{name}.py"), "ANSWER, OLD_ESCAPE = 42, '\\d'"),
    ];
    let archive = tarball(&format!("{name}-1"), &[&own, files].concat());
    mirror.link(name, &format!("{name}-1.tar.gz"), archive);
}

fn write_project(session: &Session, setup: &str) {
    let settings = "name = 'mine'\nversion = '1'\nfields = ['Provides-Extra: test', \
                    'Requires-Dist: needed', \"Requires-Dist: tester; extra == 'test'\"]";
    session.write("my project/build.toml", settings);
    session.write("my project/setup.py", setup);
    session.write("my project/src/mine/__init__.py", "STATE = 'first'");
}

#[test]
fn a_build_gets_its_static_and_dynamic_requirements_and_the_session_does_not() {
    let mirror = mirror();
    mirror.wheel("declared", "2", &[]);
    mirror.wheel("needed", "3", &[]);
    publish(&mirror, "asked", "", &[]);
    let setup = "import asked, declared\n\
                 open('src/made.py', 'w').write(f'WITH = {asked.ANSWER, declared.VERSION}')";
    let project = "[build-system]\nrequires = ['declared>=2', 'absent; os_name == \"nt\"']\n\
                   build-backend = 'own'\nbackend-path = ['tools']";
    let settings =
        "name = 'app'\nversion = '1'\nbuild_needs = ['asked']\nfields = ['Requires-Dist: needed']";
    let files = [("pyproject.toml", project), ("tools/own.py", BACKEND), ("build.toml", settings)];
    publish(&mirror, "app", setup, &files);
    let session = mirror.session("python3", &[]);
    assert_eq!(added(install(&session, "app")), ["app 1", "needed 3"]);
    assert_eq!(session.out("import made; print(made.WITH)"), "(42, '2')");
}

#[test]
fn setup_py_sees_neither_the_host_nor_the_session_nor_a_mount() {
    let mirror = mirror();
    let shared = mirror.home.path("shared");
    fs::create_dir(&shared).unwrap();
    fs::write(shared.join("secret"), "").unwrap();
    let setup = format!(
        "import glob, os, subprocess\n\
         places = ['/workspace', '/tmp', '/data', '/packages/python', {shared:?}]\n\
         seen = [file for place in places for file in glob.glob(place + '/*secret*')]\n\
         for place in places:\n    try: open(place + '/planted', 'w').close()\n    except OSError: pass\n\
         status = subprocess.call(['pip', 'install', 'wanted'])\n\
         open('src/report.py', 'w').write(f'FOUND = {{seen, status}}')"
    );
    publish(&mirror, "curious", &setup, &[]);
    mirror.wheel("secret", "1", &[]);
    let session =
        mirror.session("python3", &["--mount", &format!("{}:/data:rw", shared.display())]);
    install(&session, "secret").ok();
    session.out("for place in '/workspace', '/tmp': open(place + '/secret', 'w').close()");

    session.run("%pip install curious").has("stdout", "installed curious-1");
    assert_eq!(session.out("import report; print(report.FOUND)"), "([], 1)");
    assert!(!mirror.has_stored("planted") && !mirror.was_asked_for("wanted"));
}

#[test]
fn a_build_that_needs_a_compiler_is_native_unless_it_can_do_without() {
    let mirror = mirror();
    publish(&mirror, "fast", COMPILE, &[]);
    publish(&mirror, "either", &COMPILE.replace("True", "False"), &[]);
    let maturin = "[build-system]\nrequires = ['maturin']\nbuild-backend = 'maturin'";
    publish(&mirror, "rusty", "", &[("pyproject.toml", maturin)]);
    let session = mirror.session("python3", &[]);
    install(&session, "fast").refused("dependency_missing", "fast 1 has native code");
    install(&session, "rusty").refused("dependency_missing", "rusty 1 has native code");
    assert!(!mirror.was_asked_for("maturin"));
    assert_eq!(added(install(&session, "either")), ["either 1"]);
    assert_eq!(session.run("import either").ok().text("stderr"), "");
}

#[test]
fn a_failed_build_or_an_unfit_wheel_is_refused_with_its_cause() {
    let mirror = mirror();
    let session = mirror.session("python3", &["--limit", "workspace_mb=8"]);
    let with_url = "name = 'd'\nversion = '1'\nfields = ['Requires-Dist: x @ file:///x']";
    let cases: [(&str, &str, Files, &str); 8] = [
        ("a", "print('noise ' * 9999); raise OSError('no README')", &[], "OSError: no README"),
        ("b", "", &[("build.toml", "name = 'other'\nversion = '1'")], "another package"),
        ("c", "", &[("src/c.so", "")], "native code (c.so)"),
        ("d", "", &[("build.toml", with_url)], "never fetched"),
        ("e", "", &[("../../escaped", "")], "cannot be unpacked"),
        ("f", "", &[("pyproject.toml", "[build-system")], "pyproject.toml cannot be read"),
        ("g", "open('big', 'wb').write(bytes(9 << 20))", &[], "workspace_mb"),
        ("h", "all = [bytearray(1 << 30) for _ in range(5)]", &[], "Memory was refused"),
    ];
    for (name, setup, files, words) in cases {
        publish(&mirror, name, setup, files);
        install(&session, name).has("error", words);
    }
    assert_has_no_packages(&session);
    assert!(!mirror.has_stored("escaped"));
}

#[test]
fn a_build_ends_when_it_is_cancelled_or_out_of_time() {
    let mirror = mirror();
    publish(&mirror, "endless", "open('begun', 'w').close()\nwhile True: pass", &[]);
    let session = mirror.session("python3", &[]);
    let pending = begin_install(&session, "endless");
    eventually(|| mirror.has_stored("begun"));
    session.server.notify("notifications/cancelled", json!({"requestId": pending.id}));
    assert_has_no_packages(&session);
    assert!(!files_below(&mirror.home.path("")).iter().any(|file| file.ends_with("setup.py")));

    let session = mirror.session("python3", &["--limit", "install_seconds=2"]);
    install(&session, "endless").refused("timeout", "install_seconds");
}

#[test]
fn pip_installs_a_project_as_a_copy_or_in_place() {
    let mirror = mirror();
    mirror.wheel("needed", "1", &[]);
    mirror.wheel("tester", "1", &[]);
    let session = mirror.session("python3", &[]);
    write_project(&session, "open('litter', 'w')");
    let state = "!python -c 'import mine; print(mine.STATE)'";

    session.run("%pip install './my project'").ok().has("stdout", "installed mine-1 needed-1");
    session.write("my project/src/mine/__init__.py", "STATE = 'second'");
    assert_eq!(session.out(state), "first");

    session.run("!cd 'my project' && pip install -e '.[test]'").ok().has("stdout", "tester-1");
    assert_eq!(session.out("import mine; print(mine.STATE)"), "second");
    session.write("my project/src/mine/__init__.py", "STATE = 'third'");
    assert_eq!([session.out(state), session.out("print(mine.STATE)")], ["third", "third"]);
    assert!(!mirror.has_stored("litter") && !mirror.was_asked_for("mine"));
}

#[test]
fn pip_installs_an_archive_or_a_wheel_and_explains_other_paths() {
    let mirror = mirror();
    let session = mirror.session("python3", &[]);
    let files = [("setup.py", ""), ("build.toml", "name = 'a'\nversion = '2'"), ("src/a.py", "")];
    session.write("a-2.tar.gz", tarball("a-2", &files));
    session.out(
        "import zipfile\nfor name in 'b', 'numpy':\n  with zipfile.ZipFile(name + '.whl', 'w') as z:\n    \
         z.writestr(name + '-3.dist-info/METADATA', f'Name: {name}\\nVersion: 3')",
    );
    session.run("%pip install a-2.tar.gz ./b.whl").ok().has("stdout", "installed a-2 b-3");
    write_project(&session, "raise ValueError('broken')");
    for (path, words) in [
        (".", "Neither 'setup.py' nor 'pyproject.toml'"),
        ("./absent.whl", "No such file"),
        ("-e b.whl", "is a file"),
        ("numpy.whl", "is built in"),
        ("'./my project'", "ValueError: broken"),
    ] {
        assert_eq!(
            session.out(&format!("said = !pip install {path}\nprint({words:?} in said.n)")),
            "True"
        );
    }
}

#[test]
fn a_package_that_can_never_work_is_refused_with_its_alternative_and_never_fetched() {
    let mirror = mirror();
    mirror.wheel("monitor", "1", &["psutil"]);
    mirror.wheel("psutil", "1", &[]);
    let session = mirror.session("python3", &[]);
    install(&session, "Torch")
        .refused("dependency_missing", "native")
        .has("remedy", "scikit-learn");
    install(&session, "monitor").has("error", "needs psutil").has("remedy", "tracemalloc");
    install(&session, "yaml").has("remedy", "PyYAML");
    install(&session.speaking("node"), "bcrypt").has("remedy", "bcryptjs");
    assert!(session.out("said = !pip install cv2\nprint(said.n)").contains("Use Pillow"));
    for never in ["torch", "psutil-1", "bcrypt"] {
        assert!(!mirror.was_asked_for(never), "{never}");
    }
}
