//! What holds for both languages: leave, arguments, limits, and the packages' life with the session.

use serde_json::json;

use super::mirror::Mirror;
use super::{assert_has_no_packages, begin_install, install};
use crate::support::{Server, eventually};

#[test]
fn installing_needs_the_flag_or_the_setting() {
    let mirror = Mirror::new();
    let server = Server::spawn(&mut mirror.command(&[]));
    let tools = server.request("tools/list", json!({}))["result"]["tools"].take();
    let tool = tools.as_array().unwrap().iter().find(|tool| tool["name"] == "install_package");
    assert!(tool.unwrap().to_string().len() < 1000);
    install(&server.session("python3"), "app").refused("permission_denied", "--allow-install");
    assert!(!mirror.was_asked_for(""));

    let config = mirror.home.path("cellkeep.toml");
    std::fs::write(&config, "allow_install = true").unwrap();
    let server = Server::spawn(mirror.command(&["--config"]).arg(config));
    install(&server.session("python3"), "numpy").ok();
}

#[test]
fn only_a_name_and_a_version_reach_a_client() {
    let mirror = Mirror::new();
    // With no client to be found, whatever got past the checks has another refusal.
    let server =
        Server::spawn(mirror.command(&["--allow-install"]).env("PATH", mirror.home.path("none")));
    let url = format!("{}/a", mirror.url);
    for (language, client) in [("python3", "pip"), ("node", "npm")] {
        let session = server.session(language);
        let install = |package: &str, version: &str| {
            session.call(
                "install_package",
                json!({"language": language, "package": package, "version": version}),
            )
        };
        let long = "a".repeat(2000);
        for text in [
            &*url, "--help", "-e", ".", "../a", "/tmp/a", "a/b", "file:a", "a.tgz", "a.tar.gz",
            "a;b", "a\nb", "$(a)", "é", &long,
        ] {
            install(text, "").refused("validation", "not a package's name");
            install("a", text).refused("validation", "not a version");
        }
        for package in ["", "a b", "a==1", "a@1", "a[b]", "@a", "@a/../b"] {
            install(package, "").refused("validation", "not a package's name");
        }
        for version in ["1.0 --registry", "1.0 -x", "npm:b@1", "1; os_name=='posix'"] {
            install("a", version).refused("validation", "not a version");
        }
        install("a", "1.0.0").refused("dependency_missing", &format!("{client} was not found"));
    }
    install(&server.session("sqlite"), "a").refused("validation", "sqlite");
}

#[test]
fn packages_belong_to_one_session_and_follow_its_forks_snapshots_and_restarts() {
    let mirror = Mirror::new();
    mirror.wheel("app", "1", &[]);
    let session = mirror.session("python3", &[]);
    let before = session.call("session_snapshot", json!({})).ok();
    // Sent together: the cell waits for the install.
    let installing = begin_install(&session, "app");
    let probe = "print(open('/packages/python/app/__init__.py').read())";
    assert_eq!(session.out(probe), "VERSION = '1'");
    installing.reply().ok();
    session
        .run("open('/packages/python/app/__init__.py', 'w')")
        .verdict("RTE")
        .has("stderr", "Read-only");
    assert_has_no_packages(&session.server.session("python3"));

    let fork = session.sibling(session.call("session_fork", json!({})));
    let after = session.call("session_snapshot", json!({})).ok();
    let restore = |snapshot: &str| {
        session
            .call(
                "session_snapshot",
                json!({"action": "restore", "snapshot_id": snapshot, "replace": true}),
            )
            .ok()
    };
    restore(before.text("snapshot_id"));
    assert_has_no_packages(&session);
    restore(after.text("snapshot_id"));
    session.server.close();
    let server = mirror.home.serve(&[]);
    for session in [session.on(&server), fork.on(&server)] {
        assert_eq!(session.out("import app; print(app.VERSION)"), "1");
    }
}

#[test]
fn packages_count_against_the_quota() {
    let mirror = Mirror::new();
    let bulk = "x".repeat(700 << 10);
    mirror.npm("first", "1.0.0", json!({}), &[("bulk", &bulk)]);
    mirror.npm("first", "2.0.0", json!({}), &[("bulk", &bulk)]);
    mirror.wheel_of("second", "1", "py3-none-any", &[], &[("bulk", &bulk)]);
    let names: Vec<String> = (0..40).map(|number| format!("{number}/a")).collect();
    mirror.npm(
        "many",
        "1.0.0",
        json!({}),
        &names.iter().map(|name| (&**name, "")).collect::<Vec<_>>(),
    );
    let session =
        mirror.session("node", &["--limit", "workspace_mb=1", "--limit", "workspace_files=60"]);
    session.write("small", "counted before the install");
    install(&session, "first 1.0.0").ok();
    install(&session.speaking("python3"), "second").refused("resource_exhausted", "workspace_mb");
    install(&session, "many").refused("resource_exhausted", "workspace_files");
    session
        .call("session_write_file", json!({"path": "a", "content": bulk}))
        .refused("resource_exhausted", "workspace_mb");
    install(&session, "first 2.0.0").ok();
    assert_eq!(
        session
            .out("console.log(require('fs').readdirSync('/packages', {recursive: true}).length)"),
        "5"
    );
}

#[test]
fn a_timeout_or_a_cancel_ends_the_client_and_installs_nothing() {
    let mirror = Mirror::new();
    mirror.wheel("app", "1", &["stalled"]);
    let hasty = mirror.session("node", &["--limit", "install_seconds=1"]);
    install(&hasty, "stalled-npm").refused("timeout", "install_seconds");

    let session = mirror.session("python3", &[]);
    let watched = session.on(&session.server.with_meta(json!({"progressToken": 1})));
    let installing = begin_install(&watched, "app");
    eventually(|| json!(session.server.unprompted()).to_string().contains("Fetching stalled"));
    eventually(|| mirror.was_asked_for("/simple/stalled"));
    session.server.notify("notifications/cancelled", json!({"requestId": installing.id}));
    assert_has_no_packages(&session);
    eventually(|| mirror.hung_up() == 1 + usize::from(mirror.was_asked_for("stalled-npm")));
}

#[test]
fn an_install_that_a_dead_server_had_committed_is_finished() {
    let mirror = Mirror::new();
    let session = mirror.session("python3", &[]);
    assert_has_no_packages(&session);
    session.server.close();
    let next = mirror.home.contents(&session).with_file_name("next-packages").join("python");
    std::fs::create_dir_all(&next).unwrap();
    std::fs::write(next.join("late.py"), "print('here')").unwrap();
    assert_eq!(session.on(&mirror.home.serve(&[])).out("import late"), "here");
}

#[test]
fn the_history_lists_packages_and_its_notebook_installs_them_where_the_session_did() {
    let mirror = Mirror::new();
    mirror.wheel("app", "1.0", &["base"]);
    mirror.wheel("base", "2.0", &[]);
    mirror.npm("@scope/tool", "3.0.0", json!({}), &[]);
    let session = mirror.session("python3", &[]);
    session.run("import app").verdict("RTE");
    install(&session, "app").ok();
    install(&session.speaking("node"), "@scope/tool").ok();
    session.out("import app");
    let packages = json!([
        {"language": "python3", "name": "app", "version": "1.0"},
        {"language": "python3", "name": "base", "version": "2.0"},
        {"language": "node", "name": "@scope/tool", "version": "3.0.0"},
    ]);
    assert_eq!(session.call("session_history", json!({}))["packages"], packages);

    let export = |path| session.call("session_history", json!({"export": path})).ok();
    export("a.ipynb").has("notice", "npm install @scope/tool@3.0.0");
    let notebook: serde_json::Value = serde_json::from_slice(&session.read("a.ipynb")).unwrap();
    let sources = notebook["cells"].as_array().unwrap()[1..].iter().map(|cell| &cell["source"]);
    let installing = ["%%capture\n", "%pip install app==1.0 base==2.0"];
    assert_eq!(json!(Vec::from_iter(sources)), json!([["import app"], installing, ["import app"]]));
    export("a.py");
    let script = String::from_utf8(session.read("a.py")).unwrap();
    assert!(script.contains(r#"# dependencies = ["app==1.0", "base==2.0"]"#));
}
