//! Which release is taken when the newest cannot be, and what is said when none can.

use serde_json::json;

use super::mirror::Mirror;
use super::python::NATIVE;
use super::{added, install};

#[test]
fn a_hundred_releases_are_gone_through_with_one_listing_and_their_metadata() {
    let mirror = Mirror::new();
    for minor in 1..=100 {
        let needs = if minor > 45 { format!("engine=={minor}") } else { "numpy".into() };
        mirror.wheel("app", &format!("1.{minor}"), &[&needs]);
        mirror.serve(
            &format!("/files/app-1.{minor}-py3-none-any.whl.metadata"),
            &format!("Name: app\nVersion: 1.{minor}\nRequires-Dist: {needs}\n"),
        );
        mirror.wheel_of("engine", &minor.to_string(), NATIVE, &[], &[]);
    }
    mirror.mark("app", "app-", r#"data-dist-info-metadata="true" data-core-metadata="true""#);
    // Only the wheel itself shows this.
    mirror.wheel_of("app", "1.45", "py3-none-any", &[], &[("app/fast.so", "")]);
    let reply = install(&mirror.session("python3", &[]), "app").has(
        "notice",
        "app 1.100 was passed over for 1.44: app 1.100 needs engine==100, and engine 100 has native code",
    );
    assert_eq!(added(reply), ["app 1.44"]);
    assert_eq!(mirror.times_asked_for("/simple/"), 2);
    // Those of 1.100, 1.45 and 1.44.
    assert_eq!(mirror.times_asked_for(".whl") - mirror.times_asked_for(".whl.metadata"), 3);
}

#[test]
fn a_placeholder_or_a_prototype_is_taken_only_by_number() {
    let mirror = Mirror::new();
    mirror.wheel("reserved", "0.0.1", &[]);
    mirror.wheel_of("reserved", "1.0", NATIVE, &[], &[]);
    mirror.wheel("frames", "1", &[]);
    (2..=9).for_each(|version| mirror.wheel_of("frames", &version.to_string(), NATIVE, &[], &[]));
    mirror.wheel("app", "1", &["frames"]);
    let session = mirror.session("python3", &[]);
    install(&session, "reserved").refused("dependency_missing", "earlier releases are too old");
    install(&session, "frames").refused("dependency_missing", "No release back to 4 can be used");
    install(&session, "app")
        .refused("dependency_missing", "app 1 needs frames, and frames 9 has native code");
    assert_eq!(added(install(&session, "frames 1")), ["frames 1"]);
}

#[test]
fn what_the_index_says_of_a_file_is_honoured() {
    let mirror = Mirror::new();
    ["1", "2", "3", "4rc1"].iter().for_each(|version| mirror.wheel("app", version, &[]));
    mirror.mark("app", "app-2", r#"data-requires-python="&gt;=4""#);
    mirror.mark("app", "app-3", "data-yanked=\"broken\"");
    mirror.wheel("altered", "1", &[]);
    mirror.edit_page("altered", ".whl\"", &format!(".whl#sha256={}\"", "0".repeat(64)));
    let session = mirror.session("python3", &[]);
    let reply =
        install(&session, "app").has("notice", "app 2 needs Python >=4, but this is Python 3.");
    assert_eq!(added(reply), ["app 1"]);
    install(&session, "app >2,<4").refused("dependency_missing", "app 3 was withdrawn");
    assert_eq!(added(install(&session, "app 3")), ["app 3"]);
    assert_eq!(added(install(&session, "app >=4rc1")), ["app 4rc1"]);
    install(&session, "altered").refused("worker_failure", "does not have the sha256");
}

#[test]
fn a_release_that_misbehaves_is_never_taken() {
    let mirror = Mirror::new();
    mirror.wheel("pydantic", "1.10.22", &[]);
    mirror.wheel("pydantic", "1.10.25", &[]);
    mirror.wheel("api", "1", &["pydantic"]);
    mirror.wheel("api", "2", &["pydantic<1.10.23"]);
    let session = mirror.session("python3", &[]);
    install(&session, "pydantic 1.10.22").refused("dependency_missing", "validate nothing");
    let reply = install(&session, "api").has("notice", "pydantic 1.10.22 does not work on Python");
    assert_eq!(added(reply), ["api 1", "pydantic 1.10.25"]);
}

#[test]
fn npm_takes_the_newest_release_without_native_code_within_each_range() {
    let mirror = Mirror::new();
    let native = || json!({"optionalDependencies": {"@compiler/linux-x64": "1"}});
    mirror.npm("compiler", "1.0.0", json!({}), &[]);
    mirror.npm("compiler", "1.1.0", json!({}), &[("fast.node", "")]);
    mirror.npm("compiler", "2.0.0", native(), &[]);
    mirror.npm("compiler", "2.1.0", native(), &[]);
    for (version, range) in [("1.0.0", "^1"), ("2.0.0", "~2.0"), ("3.0.0", "^2")] {
        mirror.npm("app", version, json!({"dependencies": {"compiler": range}}), &[]);
    }
    let reply = install(&mirror.session("node", &[]), "app")
        .has("notice", "app 3.0.0 was passed over for 1.0.0: app 3.0.0 needs compiler@^2, and")
        .has("notice", "compiler 1.1.0 was passed over for 1.0.0: it has native code (fast.node)");
    assert_eq!(added(reply), ["app 1.0.0", "compiler 1.0.0"]);
    assert!(!mirror.was_asked_for("2.0.0.tgz"));
}

#[test]
fn npm_does_not_go_back_to_a_placeholder_or_to_a_script_that_fetches_the_native_code() {
    let mirror = Mirror::new();
    mirror.npm("bundler", "0.0.1", json!({}), &[]);
    mirror.npm("bundler", "0.1.0", json!({"scripts": {"postinstall": "node fetch.js"}}), &[]);
    mirror.npm("bundler", "0.2.0", json!({}), &[("bundler.node", "")]);
    install(&mirror.session("node", &[]), "bundler")
        .refused("dependency_missing", "bundler 0.2.0 has native code (bundler.node)");
}

#[test]
fn npm_prefers_a_release_for_this_node_and_takes_another_if_it_must() {
    let mirror = Mirror::new();
    let later = json!({"node": ">=22"});
    mirror.npm("app", "1.0.0", json!({"dependencies": {"part": "^2"}}), &[]);
    mirror.npm("app", "2.0.0", json!({"engines": later}), &[]);
    mirror.npm("part", "1.0.0", json!({}), &[]);
    mirror.npm("part", "2.0.0", json!({"engines": later}), &[]);
    let session = mirror.session("node", &[]);
    let reply =
        install(&session, "app latest").has("notice", "needs Node >=22, but this is Node 20");
    assert_eq!(added(reply), ["app 1.0.0", "part 2.0.0"]);
    assert_eq!(added(install(&session, "app 2")), ["app 2.0.0"]);
}
