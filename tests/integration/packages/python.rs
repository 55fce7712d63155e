use super::mirror::{Mirror, tarball};
use super::{added, assert_has_no_packages, install};

pub const NATIVE: &str = "cp311-abi3-manylinux_2_17_x86_64";

#[test]
fn dependencies_come_too_except_those_built_in() {
    let mirror = Mirror::new();
    mirror.wheel(
        "app",
        "1.0",
        &["Middle[Fast] (>=1,<2)", "NumPy>=1.20", "python_dateutil", "unused; extra == 'dev'"],
    );
    mirror.wheel("middle", "1.5", &["app", "speedup; extra == 'fast'", "unused; extra == 'slow'"]);
    mirror.wheel("middle", "2.0", &[]);
    let files = [
        ("speedup-3.data/purelib/speedup.py", "VERSION = '3'"),
        ("speedup-3.data/scripts/run", ""),
    ];
    mirror.wheel_of("speedup", "3", "py2.py3-none-any", &[], &files);
    let session = mirror.session("python3", &[]);
    session.run("import app").verdict("RTE");

    let reply = install(&session, "App").has("version", "1.0");
    assert!(reply.get("notice").is_none(), "{}", *reply);
    assert_eq!(added(reply), ["app 1.0", "middle 1.5", "speedup 3"]);
    let probe = "import app, middle, speedup, importlib.metadata as m\nprint(middle.VERSION, speedup.VERSION, m.version('app'))";
    assert_eq!(session.out(probe), "1.5 3 1.0");
    assert!(added(install(&session, "app").has("notice", "already")).is_empty());
    assert!(added(install(&session, "Pillow").has("notice", "built in")).is_empty());
    install(&session, "numpy 1.26.0").refused("dependency_missing", "is built in");
    assert!(
        !["numpy", "dateutil", "pillow", "unused"].iter().any(|name| mirror.was_asked_for(name))
    );
}

#[test]
fn markers_are_judged_as_the_guest_itself_judges_them() {
    let markers = [
        "sys_platform == 'wasi'",
        "sys_platform == 'linux' or platform_system == 'Darwin' or os_name == 'nt'",
        "python_version >= '3.15' and python_full_version ~= '3.15.0'",
        "python_version < '3.9'",
        "python_version < \"3.13\"",
        "'3.14' < python_version and implementation_version == '3.15.*'",
        "platform_machine in 'x86_64 arm64'",
        "'win' not in sys_platform and platform_machine == 'wasm32'",
        "os_name == 'posix' or os_name == 'nt' and implementation_name == 'pypy'",
        "(os_name == 'posix' or os_name == 'nt') and platform_python_implementation != 'CPython'",
    ];
    let mirror = Mirror::new();
    let requires: Vec<String> =
        (0..).zip(markers).map(|(number, marker)| format!("d{number}; {marker}")).collect();
    mirror.wheel("app", "1", &requires.iter().map(String::as_str).collect::<Vec<_>>());
    (0..markers.len()).for_each(|number| mirror.wheel(&format!("d{number}"), "1", &[]));
    let session = mirror.session("python3", &[]);
    let installed = added(install(&session, "app"));
    assert_eq!(installed, ["app 1", "d0 1", "d2 1", "d5 1", "d7 1", "d8 1"]);
    let judged = format!(
        "from packaging.requirements import Requirement\nfor r in map(Requirement, {requires:?}):\n if r.marker.evaluate(): print(r.name, 1)"
    );
    assert_eq!(session.out(&judged), installed[1..].join("\n"));
}

#[test]
fn a_url_git_or_file_dependency_is_refused_at_any_depth_and_never_fetched() {
    let mirror = Mirror::new();
    let session = mirror.session("python3", &[]);
    let (url, folder) = (&mirror.url, mirror.home.path("bait"));
    let baits = [
        format!("{url}/bait-1-py3-none-any.whl"),
        format!("git+{url}/bait.git"),
        format!("file://{}", folder.display()),
    ];
    for (number, bait) in baits.iter().enumerate() {
        mirror.wheel(&format!("top{number}"), "1", &[&format!("deep{number}[more]")]);
        mirror.wheel(&format!("deep{number}"), "1", &[&format!("bait @ {bait} ; extra == 'more'")]);
        install(&session, &format!("top{number}"))
            .refused("permission_denied", &format!("deep{number} 1 depends on bait @ {bait}"));
    }
    assert!(!mirror.was_asked_for("bait"));
    assert_has_no_packages(&session);
}

#[test]
fn native_code_and_source_releases_are_refused_by_name() {
    let mirror = Mirror::new();
    mirror.wheel("app", "1", &["core>=2"]);
    mirror.wheel_of("core", "2.1", NATIVE, &[], &[]);
    mirror.wheel_of("disguised", "1", "py3-none-any", &[], &[("disguised/libz.so.1", "")]);
    mirror.link("legacy", "legacy-1.0.tar.gz", tarball("legacy-1.0", &[("setup.py", "")]));
    let session = mirror.session("python3", &[]);
    install(&session, "app")
        .refused("dependency_missing", "app 1 needs core>=2, and core 2.1 has native code");
    install(&session, "disguised")
        .refused("dependency_missing", "native code (disguised/libz.so.1)");
    install(&session, "legacy")
        .refused("dependency_missing", "legacy 1.0 is published only as source");
    install(&session, "absent").refused("dependency_missing", "found no absent");
    install(&session, "forbidden").refused("worker_failure", "403");
    assert!(!mirror.was_asked_for("/files/core"));
    assert_has_no_packages(&session);
}

#[test]
fn a_newer_version_that_was_passed_over_is_named() {
    let mirror = Mirror::new();
    mirror.wheel("app", "1", &["core"]);
    mirror.wheel("app", "2", &["numpy<1.20"]);
    mirror.wheel("core", "0.1", &[]);
    mirror.wheel_of("core", "5.0", NATIVE, &[], &[]);
    let session = mirror.session("python3", &[]);
    let reply = install(&session, "app")
        .has("notice", "app 2 was passed over for 1: app 2 needs numpy<1.20, but numpy")
        .has("notice", "core 5.0 was passed over for 0.1: it has native code");
    assert_eq!(added(reply), ["app 1", "core 0.1"]);
}

#[test]
fn ipython_and_jsonschema_are_taken_from_before_they_needed_native_code() {
    let mirror = Mirror::new();
    let files = [
        ("IPython/__init__.py", "from .core.display_functions import display"),
        ("IPython/core/display_functions.py", "def display(value): pass"),
    ];
    mirror.wheel_of("ipython", "9.12", "py3-none-any", &[], &files);
    mirror.wheel("ipython", "9.13", &["psutil"]);
    mirror.wheel("jsonschema", "4.17", &[]);
    mirror.wheel("jsonschema", "4.18", &["rpds-py"]);
    mirror.wheel_of("psutil", "7", NATIVE, &[], &[]);
    mirror.link("rpds-py", &format!("rpds_py-1-{NATIVE}.whl"), Vec::new());
    mirror.wheel("charts", "1", &["ipython", "jsonschema"]);
    mirror.wheel("charts", "2", &["jsonschema>=4.18"]);
    let session = mirror.session("python3", &[]);
    session.out("import IPython.core.display_functions");
    let reply = install(&session, "charts")
        .has("notice", "ipython 9.13 needs psutil, and psutil has native code");
    assert_eq!(added(reply), ["charts 1", "ipython 9.12", "jsonschema 4.17"]);
    // It takes over from the stand-in, and its `display` becomes the one that shows things here.
    let shown = session.out("import IPython; IPython.display(IPython.__file__)");
    assert_eq!(shown, "'/packages/python/IPython/__init__.py'");
}

#[test]
fn versions_are_chosen_to_suit_every_package_old_and_new() {
    let mirror = Mirror::new();
    mirror.wheel("app", "1", &["shared", "strict"]);
    mirror.wheel("strict", "1", &["shared<3"]);
    mirror.wheel("shared", "1", &[]);
    mirror.wheel_of(
        "shared",
        "2",
        "py3-none-any",
        &[],
        &[("shared/__init__.py", ""), ("shared/gone/a.py", "")],
    );
    mirror.wheel("shared", "3", &[]);
    let session = mirror.session("python3", &[]);
    assert_eq!(
        added(install(&session, "app").has("notice", "strict 1 needs shared<3")),
        ["app 1", "shared 2", "strict 1"]
    );
    install(&session, "shared 3").refused("dependency_missing", "strict 1 needs shared<3");
    assert_eq!(
        added(install(&session, "shared <2").has("notice", "shared 2 was replaced")),
        ["shared 1"]
    );
    let probe = "import shared, os, importlib.metadata as m\nprint(shared.VERSION, m.version('shared'), os.listdir(shared.__path__[0]))";
    assert_eq!(session.out(probe), "1 1 ['__init__.py']");
}

#[test]
fn a_wheel_cannot_write_outside_the_packages() {
    let mirror = Mirror::new();
    mirror.wheel_of("climber", "1", "py3-none-any", &[], &[("climber/../../../escaped", "")]);
    let session = mirror.session("python3", &[]);
    install(&session, "climber").refused("dependency_missing", "leads out");
    assert_has_no_packages(&session);
    assert!(!mirror.has_stored("escaped"));
}
