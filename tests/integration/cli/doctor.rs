use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::{Ended, spawn, stored};
use crate::support::{Home, Server, runtimes};

fn examine(command: &mut Command) -> (i32, Value) {
    let ended = Ended::of(spawn(command.arg("--json")));
    (ended.status, serde_json::from_str(&ended.stdout).unwrap())
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|each| each["name"] == name).unwrap()
}

#[test]
fn a_sound_installation_passes_and_is_left_as_it_was() {
    let home = Home::new();
    let (status, report) = examine(home.command(&["doctor"]).env("PATH", ""));
    assert_eq!((status, &report["ok"]), (0, &json!(true)), "{report:#}");
    for (name, status) in
        [("python", "ok"), ("javascript", "ok"), ("memory", "ok"), ("npm", "absent")]
    {
        assert_eq!(named(&report["checks"], name)["status"], status, "{name}");
    }
    assert_eq!(stored(&home).len(), 0);
}

#[test]
fn each_fault_fails_with_its_remedy() {
    let home = Home::new();
    fs::write(home.path("file"), "nonsense").unwrap();
    fs::write(home.path("tight.toml"), "limits.free_disk_mb = 1000000000").unwrap();
    // Runtimes that seem to be set up, and have nothing in them.
    for entry in runtimes().read_dir().unwrap() {
        fs::create_dir_all(home.path("hollow").join(entry.unwrap().file_name())).unwrap();
    }
    for (variable, path, check, remedy) in [
        ("CELLKEEP_RUNTIMES", "absent", "python", "cellkeep setup python"),
        ("CELLKEEP_RUNTIMES", "hollow", "javascript", "cellkeep setup javascript"),
        ("CELLKEEP_STATE", "file", "state folder", "CELLKEEP_STATE"),
        ("--config", "tight.toml", "disk", "prune"),
        ("--config", "file", "settings", "Mend"),
    ] {
        let mut command = home.command(&["doctor"]);
        match variable {
            "--config" => command.arg(variable).arg(home.path(path)),
            _ => command.env(variable, home.path(path)),
        };
        let (status, report) = examine(command.env("PATH", ""));
        let found = named(&report["checks"], check);
        assert_eq!((status, &found["status"]), (1, &json!("failed")), "{report:#}");
        assert!(found["remedy"].as_str().unwrap().contains(remedy), "{found}");
    }
    assert!(!home.path("absent").exists());
}

#[test]
fn each_hosts_configuration_starts_the_server_from_an_awkward_path() {
    let home = Home::new();
    let folder = home.path("it's $HOME & ř");
    let binary = folder.join(format!("cellkeep{}", std::env::consts::EXE_SUFFIX));
    fs::create_dir(&folder).unwrap();
    fs::hard_link(env!("CARGO_BIN_EXE_cellkeep"), &binary).unwrap();
    let state = folder.join("state");
    let (_, report) = examine(
        Command::new(&binary)
            .arg("doctor")
            .env("CELLKEEP_STATE", &state)
            .env("CELLKEEP_RUNTIMES", runtimes()),
    );

    let text = |host| named(&report["hosts"], host)["text"].as_str().unwrap();
    let parsed = |host| serde_json::from_str::<Value>(text(host)).unwrap();
    for entry in [
        &parsed("Claude Desktop")["mcpServers"],
        &parsed("Gemini CLI")["mcpServers"],
        &parsed("Cursor")["mcpServers"],
        &parsed("VS Code")["servers"],
        &toml::from_str::<Value>(text("Codex")).unwrap()["mcp_servers"],
    ] {
        let word = |value: &Value| value.as_str().unwrap().to_owned();
        let entry = &entry["cellkeep"];
        let mut command = Command::new(word(&entry["command"]));
        command.args(entry["args"].as_array().unwrap().iter().map(word));
        command.envs(
            entry["env"].as_object().unwrap().iter().map(|(name, value)| (name, word(value))),
        );
        let session = Server::spawn(&mut command).session("node");
        assert!(state.join("sessions").join(&session.id).exists());
    }
    #[cfg(unix)]
    {
        let script = format!("claude() {{ printf '%s\\n' \"$@\"; }}; {}", text("Claude Code"));
        let words = crate::support::succeed(Command::new("sh").args(["-c", &script]));
        assert!(words.starts_with("mcp\nadd\n--env\n"), "{words}");
        assert!(
            words.contains(&format!("\n--env\nCELLKEEP_STATE={}\n", state.display())),
            "{words}"
        );
        assert!(
            words.ends_with(&format!("cellkeep\n--\n{}\nserve\n--remember\n", binary.display())),
            "{words}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn each_entry_carries_the_folders_mirrors_and_clients_of_this_shell_and_no_password() {
    let home = Home::new();
    for client in ["pip", "npm"] {
        fs::create_dir_all(home.path("tools")).unwrap();
        fs::write(home.path("tools").join(client), "").unwrap();
    }
    let path = format!("{}:{}", home.path("unrelated").display(), home.path("tools").display());
    let mut command = Command::new(env!("CARGO_BIN_EXE_cellkeep"));
    command.arg("doctor").env_clear().env("XDG_DATA_HOME", home.path("data")).env("PATH", path);
    command.env("PIP_INDEX_URL", "https://me:hunter2@mirror.example/simple").env("UNRELATED", "1");
    command.env("HOME", home.path("")).env("npm_config_registry", "https://mirror.example/npm");
    let (_, report) = examine(&mut command);
    let desktop = named(&report["hosts"], "Claude Desktop");
    let entry: Value = serde_json::from_str(desktop["text"].as_str().unwrap()).unwrap();
    let expected = json!({
        "CELLKEEP_RUNTIMES": home.path("data/cellkeep/runtimes"),
        "CELLKEEP_STATE": home.path("data/cellkeep/state"),
        "PATH": format!("{}:/usr/bin:/bin", home.path("tools").display()),
        "PIP_INDEX_URL": "https://me:YOUR_PASSWORD@mirror.example/simple",
        "npm_config_registry": "https://mirror.example/npm",
    });
    assert_eq!(entry["mcpServers"]["cellkeep"]["env"], expected);
    for host in report["hosts"].as_array().unwrap() {
        assert!(host["text"].as_str().unwrap().contains("npm_config_registry"), "{host}");
        assert!(host["place"].as_str().unwrap().contains("YOUR_PASSWORD filled in"), "{host}");
    }
    assert!(!report.to_string().contains("hunter2"));
}
