use serde_json::{Value, json};

use super::mirror::Mirror;
use super::{added, assert_has_no_packages, install};
use crate::support::{Session, files_below};

fn needing(dependencies: Value) -> Value {
    json!({"dependencies": dependencies})
}

/// The package and all that it loads, as a new interpreter finds them.
fn loaded(session: &Session, name: &str) -> String {
    session.write("probe.js", format!("console.log(require('{name}').flat(9).join(', '))"));
    session.call("session_run", json!({"entry_file": "probe.js"})).ok().text("stdout").trim().into()
}

#[test]
fn each_package_finds_the_version_that_it_needs() {
    let mirror = Mirror::new();
    for version in ["1.0.0", "1.4.0", "2.0.0"] {
        mirror.npm("leaf", version, json!({}), &[]);
    }
    mirror.npm("@team/old", "1.0.0", needing(json!({"leaf": "~1.0"})), &[]);
    mirror.npm("team-old", "1.0.0", json!({"devDependencies": {"unused": "1"}}), &[]);
    let needs =
        json!({"leaf": "^2", "@team/old": "*", "team-old": "", "alias": "npm:leaf@>=1.1 <2"});
    mirror.npm("app", "3.1.0", needing(needs), &[]);
    let session = mirror.session("node", &[]);
    session.run("require('app')").verdict("RTE");

    let installed = added(install(&session, "app").has("version", "3.1.0"));
    assert_eq!(
        installed,
        [
            "@team/old 1.0.0",
            "app 3.1.0",
            "leaf 1.0.0",
            "leaf 1.4.0",
            "leaf 2.0.0",
            "team-old 1.0.0"
        ]
    );
    let whole = "app 3.1.0, leaf 2.0.0, @team/old 1.0.0, leaf 1.0.0, team-old 1.0.0, leaf 1.4.0";
    assert_eq!(session.out("console.log(require('app').flat(9).join(', '))"), whole);
    assert_eq!(
        session.speaking("typescript").out("import leaf from 'leaf'; console.log(leaf[0])"),
        "leaf 2.0.0"
    );
    assert!(added(install(&session, "app").has("notice", "already")).is_empty());
    assert!(added(install(&session, "fs").has("notice", "built in")).is_empty());

    install(&session, "leaf 1.4.0").has("notice", "leaf 2.0.0 was replaced");
    assert_eq!((&*loaded(&session, "leaf"), &*loaded(&session, "app")), ("leaf 1.4.0", whole));
    assert!(!mirror.was_asked_for("unused"));
}

#[test]
fn a_url_git_or_file_dependency_is_refused_at_any_depth_and_never_fetched() {
    let mirror = Mirror::new();
    let session = mirror.session("node", &[]);
    let (url, folder) = (&mirror.url, mirror.home.path("bait"));
    let baits = [
        ("dependencies", format!("{url}/bait.tgz")),
        ("peerDependencies", format!("git+{url}/bait.git")),
        ("optionalDependencies", format!("file:{}", folder.display())),
        ("dependencies", format!("npm:bait@{url}/bait.tgz")),
        ("dependencies", "1.0.0-bait.tgz".into()),
        ("dependencies", ".".into()),
    ];
    for (number, (field, bait)) in baits.iter().enumerate() {
        mirror.npm(&format!("deep{number}"), "1.0.0", json!({*field: {"bait": bait}}), &[]);
        install(&session, &format!("deep{number}")).refused("permission_denied", bait);
    }
    mirror.npm("middle", "1.0.0", needing(json!({"deep0": "1"})), &[]);
    mirror.npm("top", "1.0.0", needing(json!({"middle": "1"})), &[]);
    install(&session, "top").refused("permission_denied", "deep0 1.0.0 depends on bait");
    assert!(!mirror.was_asked_for("bait"));
    assert_has_no_packages(&session);
}

#[test]
fn scripts_do_not_run_and_what_was_left_out_is_named() {
    let mirror = Mirror::new();
    let mark = mirror.home.path("ran");
    let script = format!("echo > \"{}\"", mark.display());
    let manifest = json!({
        "scripts": {"preinstall": script, "postinstall": script, "prepare": script, "prepack": script},
        "optionalDependencies": {"watcher": "1"},
        "peerDependencies": {"host": "1", "theme": "1"},
        "peerDependenciesMeta": {"theme": {"optional": true}},
    });
    mirror.npm("app", "1.0.0", manifest, &[]);
    mirror.npm("host", "1.0.0", json!({}), &[]);
    let reply = install(&mirror.session("node", &[]), "app")
        .has("notice", "not run")
        .has("notice", "left out: watcher");
    assert_eq!(added(reply), ["app 1.0.0", "host 1.0.0"]);
    assert!(!mark.exists());
}

#[test]
fn native_missing_and_escaping_packages_are_refused_by_name() {
    let mirror = Mirror::new();
    mirror.npm("app", "1.0.0", needing(json!({"addon": "1"})), &[]);
    mirror.npm("addon", "1.0.0", json!({}), &[("binding.gyp", "{}")]);
    mirror.npm("prebuilt", "1.0.0", json!({}), &[("build/fast.node", "")]);
    mirror.npm("tool", "1.0.0", json!({"optionalDependencies": {"@tool/linux-x64": "1"}}), &[]);
    mirror.npm("climber", "1.0.0", json!({}), &[("../../../escaped", "")]);
    let session = mirror.session("node", &[]);
    for (wanted, words) in [
        ("app", "app 1.0.0 needs addon@1, and addon 1.0.0 has native code (binding.gyp)"),
        ("prebuilt", "native code (build/fast.node)"),
        ("tool", "native code (in @tool/linux-x64"),
        ("climber", "leads out"),
        ("absent", "found no absent"),
        ("app 9.9.9", "found no app@9.9.9"),
    ] {
        install(&session, wanted).refused("dependency_missing", words);
    }
    install(&session, "forbidden").refused("worker_failure", "npm failed");
    assert_has_no_packages(&session);
    assert!(!mirror.has_stored("escaped"));
}

#[test]
fn packages_that_would_nest_for_ever_are_refused() {
    let mirror = Mirror::new();
    for (name, version, other, wanted) in [
        ("a", "1.0.0", "b", "1"),
        ("b", "1.0.0", "a", "2"),
        ("a", "2.0.0", "b", "2"),
        ("b", "2.0.0", "a", "1"),
    ] {
        mirror.npm(name, version, needing(json!({other: wanted})), &[]);
    }
    install(&mirror.session("node", &[]), "a").refused("dependency_missing", "ever more versions");
}

#[test]
fn a_bundled_dependency_is_used_and_not_fetched() {
    let mirror = Mirror::new();
    let bundled = [
        ("node_modules/inner/package.json", r#"{"name": "inner", "version": "1.0.0"}"#),
        ("node_modules/inner/index.js", "module.exports = 'bundled'"),
    ];
    mirror.npm("app", "1.0.0", needing(json!({"inner": "1"})), &bundled);
    let session = mirror.session("node", &[]);
    assert_eq!(added(install(&session, "app")), ["app 1.0.0"]);
    assert_eq!(loaded(&session, "app"), "app 1.0.0, bundled");
    assert!(!mirror.was_asked_for("inner"));
}

/// Runs a program from a JavaScript cell, and gives its standard output.
#[track_caller]
fn output(session: &Session, words: &[&str]) -> String {
    let (program, arguments) = (json!(words[0]), json!(words[1..]));
    session.out(&format!(
        "console.log(`${{require('child_process').execFileSync({program}, {arguments})}}`.trim())"
    ))
}

#[test]
fn commands_follow_the_installed_version() {
    let mirror = Mirror::new();
    let script = "#!/usr/bin/env node
        console.log(require('./index.js')[0], require.main === module, process.argv.slice(2))";
    let files = [("cli.js", script), ("cli.mjs", "console.log(await process.argv[1])")];
    let names = json!({"tool": "./cli.js", "old": "cli.mjs", "../out": "cli.js", "gone": "no.js"});
    mirror.npm("@team/tool", "1.0.0", json!({"bin": names}), &files);
    mirror.npm("@team/tool", "2.0.0", json!({"bin": "cli.js"}), &files);
    let session = mirror.session("node", &[]);
    let commands = || session.out("console.log(...require('fs').readdirSync('/packages/bin'))");

    install(&session, "@team/tool 1").ok();
    assert_eq!(commands(), "old out tool");
    assert_eq!(output(&session, &["tool", "a b"]), "@team/tool 1.0.0 true [ 'a b' ]");
    assert_eq!(output(&session, &["old"]), "/packages/node_modules/@team/tool/cli.mjs");
    install(&session, "@team/tool 2").ok();
    assert_eq!(commands(), "tool");
    assert_eq!(output(&session, &["npx", "tool", "-v"]), "@team/tool 2.0.0 true [ '-v' ]");

    // This is how an earlier release left the package.
    let stored = files_below(&mirror.home.path(""));
    std::fs::remove_file(stored.iter().find(|file| file.ends_with("bin/tool")).unwrap()).unwrap();
    install(&session, "@team/tool").ok();
    assert_eq!(commands(), "tool");
}

#[test]
fn what_npm_installs_is_found_in_the_same_cell() {
    let mirror = Mirror::new();
    for (name, version) in [("leaf", "1.0.0"), ("leaf", "2.0.0"), ("twig", "1.2.0")] {
        mirror.npm(name, version, json!({}), &[]);
    }
    let session = mirror.session("node", &[]);
    session.write("package.json", r#"{"dependencies": {"leaf": "^1"}}"#);
    let code = "try { require('leaf') } catch (error) { console.log(error.code) }
        require('child_process').execFileSync('npm', ['install']);
        console.log(require('leaf')[0])";
    assert_eq!(session.out(code), "MODULE_NOT_FOUND\nleaf 1.0.0");

    assert!(output(&session, &["npm", "i", "-D", "twig@1"]).contains("/packages/node_modules"));
    let saved: Value = serde_json::from_slice(&session.read("package.json")).unwrap();
    assert_eq!(saved["devDependencies"], json!({"twig": "^1.2.0"}));
    assert_eq!(output(&session, &["npm", "ls"]), "/packages\n├── leaf@1.0.0\n└── twig@1.2.0");
}
