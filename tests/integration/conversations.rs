//! AI sessions. What depends on the time is tested beside the code, with an injected clock.

use serde_json::{Value, json};

use crate::support::{Home, Reply, Server};

fn python(server: &Server, code: &str) -> Reply {
    server.call("execute_code", json!({"language": "python3", "code": code}))
}

fn chat(server: &Server, name: &str) -> Server {
    server.with_meta(json!({"openai/session": name}))
}

fn started(server: &Server, arguments: Value) -> Value {
    server.call("start_ai_session", arguments).ok()["ai_session_id"].clone()
}

#[test]
fn a_marker_binds_across_servers_and_only_its_hash_is_stored() {
    let home = Home::new();
    let (first, second) = (home.serve(&[]), home.serve(&[]));
    let keys = ["openai/session", "vscode.conversationId", "threadId"];
    for key in keys {
        python(&first.with_meta(json!({key: "secret-marker"})), &format!("who = {:?}", key.len()))
            .ok();
    }
    first.close();
    for key in keys {
        assert_eq!(
            python(&second.with_meta(json!({key: "secret-marker"})), "who").text("result"),
            key.len().to_string()
        );
    }
    python(&chat(&second, "other"), "who").has("stderr", "NameError");
    python(&chat(&second, ""), "1").has("notice", "Nothing was kept");
    for folder in ["bindings", "ai-sessions"] {
        for file in crate::support::files_below(&home.path("state").join(folder)) {
            assert!(
                !format!(
                    "{}{}",
                    file.display(),
                    String::from_utf8_lossy(&std::fs::read(&file).unwrap())
                )
                .contains("secret-marker")
            );
        }
    }
}

#[test]
fn racing_first_calls_on_two_servers_share_one_session() {
    let home = Home::new();
    let servers = [chat(&home.serve(&[]), "a"), chat(&home.serve(&[]), "a")];
    let race = |tool: &str, arguments: Value, field: &str| {
        let pending: Vec<_> = servers
            .iter()
            .cycle()
            .take(8)
            .map(|server| server.begin(tool, arguments.clone()))
            .collect();
        pending
            .into_iter()
            .map(|call| call.reply().ok().text(field).to_owned())
            .collect::<std::collections::HashSet<_>>()
            .len()
    };
    assert_eq!(race("session_artifacts", json!({}), "session_id"), 1);
    assert_eq!(
        race("start_ai_session", json!({"session_key": "k", "workflow_id": "w"}), "ai_session_id"),
        1
    );
}

#[test]
fn the_id_wins_over_the_marker_and_the_marker_over_the_name() {
    let home = Home::new();
    let server = home.serve(&["--session", "desk"]);
    let marked = chat(&server, "a");
    let id = started(&marked, json!({}));
    let explicit = |code| {
        marked.call("execute_code", json!({"language": "py", "code": code, "ai_session_id": id}))
    };
    python(&server, "who = 'name'");
    python(&marked, "who = 'marker'");
    explicit("who = 'id'");
    assert_eq!(
        [python(&server, "who"), python(&marked, "who"), explicit("who")]
            .map(|reply| reply["result"].clone()),
        ["'name'", "'marker'", "'id'"]
    );
    let empty_id = json!({"language": "py", "code": "who", "ai_session_id": ""});
    assert_eq!(marked.call("execute_code", empty_id).text("result"), "'marker'");
    for unknown in ["none", "ai-0123456789abcdef", "../ended"] {
        marked
            .call("session_list", json!({"ai_session_id": unknown}))
            .refused("validation", "no AI session");
    }
    assert_eq!(python(&home.serve(&["--session", "desk"]), "who").text("result"), "'name'");
    python(&home.serve(&["--session", "bench"]), "who").has("stderr", "NameError");
}

#[test]
fn only_an_exact_retry_finds_the_earlier_start_even_after_a_restart() {
    let home = Home::new();
    let exact = json!({"session_key": "k", "workflow_id": "w"});
    let first = started(&home.serve(&[]), exact.clone());
    let server = home.serve(&[]);
    let again = server.call("start_ai_session", exact.clone());
    assert_eq!((&again["ai_session_id"], &again["reused"]), (&first, &json!(true)));
    let empty = json!({"session_key": "", "workflow_id": ""});
    let near = [
        json!({"session_key": "k"}),
        json!({"session_key": "k"}),
        json!({"workflow_id": "w"}),
        json!({"session_key": "kw", "workflow_id": ""}),
        empty.clone(),
        empty,
    ];
    let mut ids: Vec<_> = near.into_iter().map(|arguments| started(&server, arguments)).collect();
    ids.extend([
        started(&chat(&server, "a"), exact.clone()),
        started(&chat(&server, "b"), exact.clone()),
    ]);
    server.call("end_ai_session", json!({"ai_session_id": first})).ok();
    ids.extend([first, started(&server, exact)]);
    assert_eq!(ids.iter().collect::<std::collections::HashSet<_>>().len(), ids.len());
}

#[test]
fn no_tool_reaches_another_conversations_session() {
    let server = Server::start(&[]);
    let (theirs, unbound) = (chat(&server, "a").session("python3"), server.session("python3"));
    theirs.write("f.py", "1");
    let snapshot = theirs.call("session_snapshot", json!({}))["snapshot_id"].clone();
    let run = theirs.call("run_submit", json!({"language": "py", "code": "1"}))["run_id"].clone();
    let code = json!({"language": "py", "code": "1"});
    let calls = [
        ("execute_code", code.clone()),
        ("execute_code_stream", code.clone()),
        ("run_submit", code),
        ("session_run", json!({"entry_file": "f.py"})),
        ("session_files", json!({})),
        ("session_artifacts", json!({})),
        ("session_read_file", json!({"path": "f.py"})),
        ("session_write_file", json!({"path": "f.py", "content": ""})),
        ("session_delete_file", json!({"path": "f.py"})),
        ("session_inspect", json!({})),
        ("session_history", json!({})),
        ("session_history", json!({"export": "f.ipynb"})),
        ("session_fork", json!({})),
        ("session_snapshot", json!({"action": "restore", "snapshot_id": snapshot})),
    ];
    for intruder in
        [theirs.on(&chat(&server, "b")), theirs.on(&server), unbound.on(&chat(&server, "b"))]
    {
        for (tool, arguments) in &calls {
            intruder.call(tool, arguments.clone()).refused("validation", "There is no session");
        }
        for tool in ["run_inspect", "run_cancel"] {
            intruder
                .server
                .call(tool, json!({"run_id": run}))
                .refused("validation", "There is no run");
        }
        assert_eq!(intruder.call("session_stop", json!({}))["deleted"], false);
        assert!(
            !intruder.server.call("session_list", json!({})).to_string().contains(&intruder.id)
        );
    }
    assert_eq!(theirs.read("f.py"), b"1");
}

#[test]
fn an_unbound_session_is_listed_only_where_its_id_has_been_given() {
    let home = Home::new();
    let session = home.serve(&[]).session("go");
    let other = home.serve(&[]);
    assert_eq!(other.call("session_list", json!({}))["sessions"], json!([]));
    session.on(&other).write("f", "");
    assert_eq!(other.call("session_list", json!({})).each("sessions", "session_id"), [&session.id]);
}

#[test]
fn heartbeat_status_and_end_create_nothing() {
    let server = Server::start(&[]);
    for caller in [chat(&server, "a"), chat(&server, "a"), server] {
        for tool in ["ai_session_heartbeat", "get_ai_session_status", "end_ai_session"] {
            caller.call(tool, json!({})).refused("validation", "no AI session");
        }
    }
}

#[test]
fn a_stopped_default_session_is_replaced_on_next_use() {
    let server = chat(&Server::start(&[]), "a");
    let first = python(&server, "x = 1")["session_id"].clone();
    assert_eq!(server.call("session_list", json!({}))["sessions"][0]["default"], true);
    server.call("session_stop", json!({})).refused("validation", "session_id");
    server.call("session_stop", json!({"session_id": first})).ok();
    assert_ne!(python(&server, "x").has("stderr", "NameError")["session_id"], first);
}

#[test]
fn the_end_cancels_runs_on_any_server_and_the_marker_then_begins_afresh() {
    let home = Home::new();
    let (server, other) = (chat(&home.serve(&[]), "a"), chat(&home.serve(&[]), "a"));
    let session = other.session("python3");
    python(&server, "x = 1").ok();
    let status = server.call("get_ai_session_status", json!({}));
    assert_eq!((status.text("status"), status.each("sessions", "session_id").len()), ("active", 2));
    assert!(status["memory_bytes"].as_u64() > Some(0) && status["disk_bytes"].as_u64() > Some(0));
    let running =
        session.begin("open('began', 'w').close()\nwhile True: pass", json!({"timeout": 600}));
    session.await_file("began");

    let ended = server.call("end_ai_session", json!({"keep_files": true})).ok();
    running.reply().has("notice", "cancelled");
    assert!(std::path::Path::new(ended["paths"][0].as_str().unwrap()).join("began").exists());
    assert_eq!(home.path("state/sessions").read_dir().unwrap().count(), 0);
    let own = json!({"ai_session_id": ended["ai_session_id"]});
    assert_eq!(server.call("end_ai_session", own.clone()).ok()["sessions_stopped"], 0);
    assert_eq!(server.call("get_ai_session_status", json!({})).text("status"), "ended");
    for tool in ["ai_session_heartbeat", "session_start"] {
        server.call(tool, own.clone()).refused("validation", "has ended");
    }
    python(&server, "x").has("stderr", "NameError");
    assert_ne!(
        server.call("get_ai_session_status", json!({}))["ai_session_id"],
        own["ai_session_id"]
    );
}
