//! Records that a loss of power has left blank, as it can a new unbound session's, and could any in
//! earlier releases.

use std::fs;

use serde_json::json;

use crate::support::{Home, Reply, Server, files_below};

fn serve(home: &Home) -> Server {
    home.serve(&["--session", "desk"])
}

fn node(server: &Server, code: &str) -> Reply {
    server.call("execute_code", json!({"language": "node", "code": code}))
}

/// Stores a conversation in which `n` is 6, and then blanks each record whose path has `part`.
/// Gives the reply to the conversation's cell.
fn blanked(home: &Home, part: &str, blank: &[u8]) -> Reply {
    let server = serve(home);
    let reply = node(&server, "var n = 6; require('fs').writeFileSync('f', 'kept')").ok();
    server.call("session_snapshot", json!({})).ok();
    server.call("start_ai_session", json!({"session_key": "k", "workflow_id": "w"})).ok();
    server.close();
    let mut records = files_below(&home.path("state"));
    records.retain(|file| file.to_string_lossy().replace('\\', "/").contains(part));
    assert!(!records.is_empty(), "{part}");
    records.iter().for_each(|record| fs::write(record, blank).unwrap());
    reply
}

#[test]
fn a_blank_record_that_others_can_replace_loses_nothing() {
    for part in ["/session.json", "/ai-session.json", "/tokens/", "/retries/", "/lease"] {
        for blank in [&[][..], &[0; 8]] {
            let home = Home::new();
            let stored = blanked(&home, part, blank);
            let server = serve(&home);
            assert_eq!(node(&server, "n").ok().text("result"), "6", "{part}");
            let status = server.call("get_ai_session_status", json!({})).ok();
            assert_eq!(status.each("sessions", "session_id"), [stored.text("session_id")]);
            let uri = &stored["artifacts_created"][0]["resource"];
            let read = server.request("resources/read", json!({"uri": uri}));
            assert_eq!(read["result"]["contents"][0]["text"], "kept", "{part}: {read}");
            server.call("start_ai_session", json!({"session_key": "k", "workflow_id": "w"})).ok();
            server.call("end_ai_session", json!({})).ok();
        }
    }
}

#[test]
fn an_unbound_session_whose_record_was_never_flushed_loses_nothing() {
    let home = Home::new();
    let session = home.serve(&[]).session("node");
    session.out("var n = 6");
    session.server.close();
    fs::write(home.contents(&session).with_file_name("session.json"), "").unwrap();
    assert_eq!(session.on(&home.serve(&[])).out("console.log(n)"), "6");
}

#[test]
fn a_conversation_that_cannot_find_its_session_is_told_once_and_goes_on() {
    for (part, blank) in
        [("/bindings/", ""), ("/default", ""), ("/default", "{"), ("/session.json", "{")]
    {
        let home = Home::new();
        let stored = blanked(&home, part, blank.as_bytes());
        let server = serve(&home);
        node(&server, "n").refused("worker_failure", "is damaged").has("session_state", "reset");
        assert_eq!(node(&server, "typeof n").ok().text("result"), "'undefined'");
        let old = home.path("state/sessions").join(stored.text("session_id"));
        assert_eq!(fs::read(old.join("contents/workspace/f")).unwrap(), b"kept");
    }
}

#[test]
fn a_blank_snapshot_record_hides_no_other_and_is_never_restored() {
    let home = Home::new();
    blanked(&home, "/snapshot.json", b"");
    let server = serve(&home);
    server.call("session_snapshot", json!({"label": "whole"})).ok();
    let listed = server.call("session_snapshot", json!({"action": "list"})).ok();
    assert_eq!(listed.each("snapshots", "label"), ["(damaged: it can only be deleted)", "whole"]);
    let act = |action| {
        let id = &listed["snapshots"][0]["snapshot_id"];
        server.call("session_snapshot", json!({"action": action, "snapshot_id": id}))
    };
    act("restore").refused("internal", "snapshot.json");
    act("delete").ok();
}
