//! `cellkeep setup`, and `serve` without it. These use JavaScript, which is set up in seconds.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{
    Home, Server, Session, eventually, fail, files_below, runtimes, signal, succeed, under_ulimit,
};

/// A command with an empty runtime folder of its own, and only `home/bin` on its PATH.
fn offline(home: &Home, arguments: &[&str]) -> Command {
    let mut command = home.command(arguments);
    command.env("CELLKEEP_RUNTIMES", home.path("runtimes")).env("PATH", home.path("bin"));
    command.env_remove("UV");
    command
}

/// As [`offline`], but the program lies in `folder` and is started through a symbolic link.
fn linked_copy(home: &Home, folder: &str, arguments: &[&str]) -> Command {
    let (program, link) = (home.path(folder).join("cellkeep"), home.path("link"));
    let model = offline(home, arguments);
    if !link.exists() {
        fs::create_dir_all(home.path(folder)).unwrap();
        fs::hard_link(model.get_program(), &program).unwrap();
        symlink(program, &link).unwrap();
    }
    let mut command = Command::new(link);
    let variables = model.get_envs().filter_map(|(name, value)| Some((name, value?)));
    command.args(arguments).env_clear().envs(variables);
    command
}

fn setup_from_packages(home: &Home) -> Command {
    let mut command = offline(home, &["setup", "node", "--from"]);
    command.arg(runtimes().join("packages"));
    command
}

fn serve_offline(home: &Home) -> Server {
    Server::spawn(&mut offline(home, &["serve"]))
}

/// Sets JavaScript up, and stores a session in which `n` is 6.
fn stored_session(home: &Home) -> Session {
    succeed(&mut setup_from_packages(home));
    let session = serve_offline(home).session("node");
    session.out("const n = 6");
    session.server.close();
    session
}

/// Puts a shell script on the PATH, in place of a package client.
fn fake(home: &Home, client: &str, script: &str) {
    let path = home.path("bin").join(client);
    fs::create_dir_all(home.path("bin")).unwrap();
    // Written by another process: one that ours had open for writing could not be run.
    succeed(
        Command::new("sh")
            .args(["-c", "printf %s \"$1\" > \"$0\""])
            .arg(&path)
            .arg(format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")),
    );
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

#[track_caller]
fn assert_nothing_is_half_made(home: &Home) {
    let left = files_below(&home.path("runtimes"));
    assert!(
        left.iter().all(|file| file.extension().is_some_and(|kind| kind == "lock")
            || file.parent().unwrap().ends_with("packages")),
        "{left:?}"
    );
}

#[test]
fn a_missing_or_failing_client_or_a_wrong_hash_is_named() {
    let home = Home::new();
    let said = fail(&mut offline(&home, &["setup", "python", "js"]));
    assert!(said.contains("pip was not found") && said.contains("npm was not found"), "{said}");
    fake(&home, "pip", "echo 'no route to the index' >&2; exit 1");
    fake(&home, "npm", "echo tampered > \"$(echo \"$3\" | tr -d @ | sed 's/[0-9.]*$/-&/').tgz\"");
    let said = fail(&mut offline(&home, &["setup", "python", "js"]));
    assert!(
        said.contains("no route to the index") && said.contains("has the wrong hash"),
        "{said}"
    );
    assert!(
        fail(offline(&home, &["setup", "js", "--from"]).arg(home.path("bin"))).contains(".tgz")
    );
    assert!(fail(&mut offline(&home, &["setup", "go"])).contains("no runtime for go"));
    assert_nothing_is_half_made(&home);
    assert!(!home.path("runtimes/packages").exists());
}

#[test]
fn a_failed_write_leaves_nothing_half_made() {
    let home = Home::new();
    let said = fail(&mut under_ulimit("-f 1500", &setup_from_packages(&home)));
    assert!(said.contains("File too large"), "{said}");
    assert_nothing_is_half_made(&home);
}

#[test]
fn an_interrupted_or_killed_run_can_be_repeated_even_twice_at_once() {
    let home = Home::new();
    fake(&home, "npm", "echo $$ > partial; exec sleep 60");
    let partial = home.path("runtimes/javascript.partial/download/partial");
    for name in ["INT", "KILL"] {
        let setup = offline(&home, &["setup", "node"]).stderr(Stdio::piped()).spawn().unwrap();
        eventually(|| fs::read_to_string(&partial).is_ok_and(|text| text.ends_with('\n')));
        let client = fs::read_to_string(&partial).unwrap().trim().parse().unwrap();
        signal(setup.id(), name);
        let ended = setup.wait_with_output().unwrap();
        if name == "INT" {
            assert!(
                ended.status.code() == Some(130)
                    && String::from_utf8_lossy(&ended.stderr).contains("interrupted")
            );
            assert_nothing_is_half_made(&home);
        } else {
            signal(client, "KILL");
        }
    }
    let racing = [(); 2].map(|()| setup_from_packages(&home).spawn().unwrap());
    assert!(
        racing.map(|mut setup| setup.wait().unwrap().success()) == [true; 2] && !partial.exists()
    );
    assert_eq!(serve_offline(&home).session("node").out("console.log(6 * 7)"), "42");
}

#[test]
fn serve_answers_at_once_and_sets_up_in_the_background() {
    let home = Home::new();
    let (gate, packages) = (home.path("gate"), runtimes().join("packages"));
    fake(
        &home,
        "npm",
        &format!(
            "echo noise; while [ ! -e {gate:?} ]; do sleep 0.05; done; cp {packages:?}/*.tgz ."
        ),
    );
    let session = serve_offline(&home).with_meta(json!({"progressToken": 1})).session("node");
    session.write("f", "files work already");
    let waiting = session.begin("6 * 7", json!({}));
    eventually(|| {
        session
            .server
            .unprompted()
            .iter()
            .any(|note| note["params"]["message"].as_str().unwrap().contains("fetching"))
    });
    fs::write(gate, "").unwrap();
    // On a slow machine the call gives up first, and says how far the setup is.
    if waiting.reply()["ok"] == false {
        eventually(|| session.run("1")["ok"] == true);
    }
    assert_eq!(session.run("6 * 7").text("result"), "42");
    session.speaking("python3").run("1").refused("runtime_unavailable", "pip was not found");
}

#[test]
fn damage_is_named_setup_mends_it_and_old_sessions_keep_their_own_runtime() {
    let home = Home::new();
    let old = stored_session(&home);
    let file = |end: &str| {
        files_below(&home.path("runtimes"))
            .into_iter()
            .filter(|file| !file.starts_with(home.path("runtimes/working")))
            .find(|file| file.to_string_lossy().ends_with(end))
            .unwrap()
    };
    for damaged in [file("image"), file(".cwasm")] {
        let size = usize::try_from(damaged.metadata().unwrap().len()).unwrap();
        fs::remove_file(&damaged).unwrap();
        fs::write(damaged, vec![0; size]).unwrap();
    }
    serve_offline(&home)
        .session("node")
        .run("1")
        .refused("runtime_unavailable", "damaged in the runtime folder")
        .has("remedy", "cellkeep setup");
    // The packages were kept, so this needs no client.
    succeed(&mut offline(&home, &["setup", "node"]));
    let server = serve_offline(&home);
    assert_eq!(
        (
            server.session("node").out("console.log(typeof n)"),
            old.on(&server).out("console.log(n * 7)")
        ),
        ("undefined".into(), "42".into())
    );
    assert_eq!(home.path("state/runtimes").read_dir().unwrap().count(), 2);
    for folder in ["state", "runtimes"] {
        assert_eq!(home.path(folder).metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }
}

#[test]
fn packages_beside_the_program_are_found_through_a_link_and_verified() {
    for (program, packages) in [("kit", "kit/packages"), ("env/bin", "env/share/cellkeep/packages")]
    {
        let home = Home::new();
        let mut download = home.command(&["setup", "node", "--download"]);
        succeed(download.arg(home.path(packages)));
        let setup = || linked_copy(&home, program, &["setup", "node"]);
        let package = files_below(&home.path(packages)).remove(0);
        fs::write(&package, "damaged").unwrap();
        let said = fail(&mut setup());
        assert!(said.contains("wrong hash") && said.contains(packages), "{said}");
        succeed(&mut download);
        succeed(&mut setup());
    }
}

#[test]
fn pip_is_sought_past_stand_ins_then_through_uv_but_first_in_our_own_environment() {
    let home = Home::new();
    fake(&home, "pip", "echo 'pyenv: pip: command not found' >&2; exit 127");
    fake(&home, "python3", "echo 'No module named pip' >&2; exit 1");
    fake(&home, "../uv", "echo \"uv $*\" >&2; exit 1");
    let setup = || linked_copy(&home, "env/bin", &["setup", "python"]);
    assert!(fail(&mut setup()).contains("Install pip or uv"));
    assert!(
        fail(setup().env("UV", home.path("uv")))
            .contains("uv tool run --from pip python -m pip download")
    );
    fake(&home, "../env/bin/python", "echo \"ours $*\" >&2; exit 1");
    fs::write(home.path("env/pyvenv.cfg"), "").unwrap();
    assert!(fail(setup().env("UV", home.path("uv"))).contains("ours -m pip download"));
}

#[test]
fn a_background_setup_is_a_child_that_ends_with_the_server_but_not_the_other_way() {
    let home = Home::new();
    // The client's parent is whichever process does the setup.
    let (parent, partial) = (home.path("parent"), home.path("runtimes/javascript.partial"));
    let script = format!("echo $PPID > {parent:?}; while kill -0 $PPID; do sleep 0.05; done");
    fake(&home, "npm", &script);
    let worker = || {
        eventually(|| fs::read_to_string(&parent).is_ok_and(|text| text.ends_with('\n')));
        let id: u32 = fs::read_to_string(&parent).unwrap().trim().parse().unwrap();
        fs::remove_file(&parent).unwrap();
        id
    };
    let mut server = offline(&home, &["serve"]).stdin(Stdio::piped()).spawn().unwrap();
    assert!(worker() != server.id() && partial.exists());
    server.kill().and_then(|()| server.wait()).unwrap();
    eventually(|| !partial.exists());

    let session = serve_offline(&home).with_meta(json!({"progressToken": 1})).session("node");
    let waiting = session.begin("1", json!({}));
    eventually(|| !session.server.unprompted().is_empty());
    signal(worker(), "KILL");
    waiting.reply().refused("runtime_unavailable", "ended early");
    session.write("f", "the server lives");
}

#[test]
fn prune_removes_only_what_nothing_uses() {
    let home = Home::new();
    let old = stored_session(&home);
    let listing = || {
        let mut files = files_below(&home.path("runtimes"));
        files.retain(|file| file.extension().is_none_or(|kind| kind != "lock"));
        files.sort();
        files
    };
    let plant = |name: &str| {
        let file = home.path("runtimes").join(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, [0; 1000]).unwrap();
    };
    plant("packages/notes.txt");
    let wanted = listing();
    let unused = [
        ".cellkeep-partial-0",
        "compiled/0-0.cwasm",
        "packages/events-1.0.0.tgz",
        "ruby-0123456789abcdef/image",
    ];
    unused.into_iter().for_each(plant);
    let said = offline(&home, &["setup", "node"]).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&said).contains("4.00 kB in the runtime folder is no longer"));
    assert_eq!(listing().len(), wanted.len() + unused.len());
    succeed(&mut offline(&home, &["setup", "--prune"]));
    assert_eq!(listing(), wanted);

    // With the installed bundle gone, only the stored session speaks for its compiled code.
    let working = home.path("runtimes/working");
    let is_bundle =
        |file: &&std::path::PathBuf| file.ends_with("module.wasm") && !file.starts_with(&working);
    fs::remove_dir_all(wanted.iter().find(is_bundle).unwrap().parent().unwrap()).unwrap();
    let prune = || succeed(&mut offline(&home, &["setup", "--prune"]));
    let compiled = || files_below(&home.path("runtimes/compiled")).len();
    prune();
    assert_eq!((compiled(), working.read_dir().unwrap().count()), (2, 1));
    fs::rename(home.path("state/sessions"), home.path("aside")).unwrap();
    fs::rename(home.path("runtimes/compiled"), home.path("shared")).unwrap();
    symlink(home.path("shared"), home.path("runtimes/compiled")).unwrap();
    prune();
    assert_eq!(compiled(), 2, "a linked folder may serve others");
    fs::remove_file(home.path("runtimes/compiled")).unwrap();
    fs::rename(home.path("shared"), home.path("runtimes/compiled")).unwrap();
    prune();
    assert_eq!((compiled(), working.read_dir().unwrap().count()), (0, 0));
    fs::rename(home.path("aside"), home.path("state/sessions")).unwrap();
    assert_eq!(old.on(&serve_offline(&home)).out("console.log(n * 7)"), "42");
}
