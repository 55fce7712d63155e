//! A cellkeep that came without the toolbox's modules, as `cargo install` leaves it.

use std::path::PathBuf;
use std::process::Command;

use serde_json::json;

use crate::support::{Home, Server, fail, files_below, runtimes, succeed};

/// The program alone, on a machine with no Rust.
fn bare(home: &Home, arguments: &[&str]) -> Command {
    let built = PathBuf::from(env!("CARGO_BIN_EXE_cellkeep"));
    let program = home.path("bin").join(built.file_name().unwrap());
    if !program.exists() {
        std::fs::create_dir(home.path("bin")).unwrap();
        std::fs::hard_link(built, &program).unwrap();
    }
    let mut command = Command::new(program);
    command.args(arguments).env("PATH", home.path("none"));
    command.env("CELLKEEP_STATE", home.path("state")).env("CELLKEEP_RUNTIMES", runtimes());
    command
}

#[test]
fn without_the_toolchain_setup_says_what_to_add_and_the_rest_works() {
    let home = Home::new();
    let setup = bare(&home, &["setup"]).output().unwrap();
    let said = String::from_utf8_lossy(&setup.stderr);
    assert!(setup.status.success() && said.contains("rustup target add wasm32-wasip1"), "{said}");
    assert!(fail(&mut bare(&home, &["setup", "bash"])).contains("rustup target add"));

    let session = Server::spawn(&mut bare(&home, &["serve"])).session("bash");
    session.run("ls").refused("runtime_unavailable", "cellkeep setup bash");
    let python = session.speaking("python3");
    assert_eq!(python.out("import os; print(os.system.__name__, 6 * 7)"), "system 42");
    python.run("import subprocess; subprocess.run(['ls'])").has("stderr", "cellkeep setup bash");
    let languages = session.server.call("list_languages", json!({}));
    let bash = languages["result"].as_array().unwrap().iter().find(|one| one["name"] == "bash");
    assert_eq!(bash.unwrap()["available"], false);
}

#[test]
fn the_modules_can_be_carried_to_such_a_machine() {
    let (home, folder) = (Home::new(), Home::new());
    let carried = home.path("carried");
    succeed(home.command(&["setup", "bash", "--download"]).arg(&carried));
    // Only so that nothing is compiled again.
    let own = folder.path("runtimes");
    for code in files_below(&runtimes().join("compiled")) {
        let link = own.join(code.strip_prefix(runtimes()).unwrap());
        std::fs::create_dir_all(link.parent().unwrap()).unwrap();
        std::fs::hard_link(code, link).unwrap();
    }
    succeed(bare(&home, &["setup", "bash", "--from"]).arg(&carried).env("CELLKEEP_RUNTIMES", &own));
    let mut run =
        bare(&home, &["run", "-l", "bash", "-c", "seq 3 | awk '{ n += $1 } END { print n }'"]);
    assert_eq!(succeed(run.env("CELLKEEP_RUNTIMES", &own)), "6\n");
}
