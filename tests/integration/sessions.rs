//! Starting, listing and stopping sessions, and the order and isolation of their cells.

use serde_json::json;

use crate::support::{Home, Server, Session};

#[test]
fn a_session_is_stateful_python_unless_told_otherwise() {
    let server = Server::start(&[]);
    let started = server.call("session_start", json!({})).ok();
    assert_eq!((started.text("language"), &started["stateful"]), ("python3", &json!(true)));
    assert_eq!(server.call("session_start", json!({"language": "JS"})).text("language"), "node");
    server.call("session_start", json!({"language": "pyton"})).refused("validation", "python3");
}

#[test]
fn a_language_without_a_runtime_gets_a_workspace_that_others_can_use() {
    let server = Server::start(&[]);
    let started =
        server.call("session_start", json!({"language": "cpp"})).has("notice", "cannot run");
    assert_eq!(
        (started.text("language"), &started["stateful"], &started["available"]),
        ("c++", &json!(false), &json!(false))
    );
    let session = Session { server, language: "c++".into(), id: started.text("session_id").into() };
    session.write("main.cpp", "int main;");
    session.run("int main;").refused("runtime_unavailable", "python3");
    assert_eq!(session.speaking("python3").out("print(open('main.cpp').read())"), "int main;");
}

#[test]
fn without_a_session_nothing_is_kept_and_the_reply_says_so() {
    let server = Server::start(&[]);
    let run = |code| server.call("execute_code", json!({"language": "py", "code": code}));
    let first = run("x = open('f', 'w').write('1')").ok().has("notice", "Nothing was kept");
    assert!(first.get("session_state").is_none());
    assert_eq!(run("import os; os.listdir(), 'x' in globals()").text("result"), "([], False)");
    server.call("session_files", json!({})).refused("validation", "session_id");
}

#[test]
fn sessions_share_no_variables_modules_or_files() {
    let server = Server::start(&[]);
    server
        .session("python3")
        .out("import json\nx = json.mark = 1\nfor p in ('/tmp/t', 'f'): open(p, 'w').close()");
    let probe = "import json, os\nprint('x' in globals(), hasattr(json, 'mark'), os.listdir('/tmp'), os.listdir())";
    assert_eq!(server.session("python3").out(probe), "False False [] []");
}

#[test]
fn calls_sent_together_take_effect_in_order() {
    let session = Session::start("python3");
    let mut pending = vec![session.begin("seen = []", json!({}))];
    for number in 0..60 {
        pending.push(
            session.begin_call(
                "session_write_file",
                json!({"path": "n", "content": number.to_string()}),
            ),
        );
        pending.push(session.begin("seen.append(int(open('n').read()))", json!({})));
    }
    pending.into_iter().for_each(|call| drop(call.reply().ok()));
    assert_eq!(session.out("print(seen == list(range(60)))"), "True");
}

#[test]
fn busy_sessions_hold_up_no_other_and_their_files_can_be_read() {
    let server = Server::start(&[]);
    let busy: Vec<_> = (0..3).map(|_| server.session("python3")).collect();
    let spinning: Vec<_> = busy
        .iter()
        .map(|session| {
            session.begin("open('began', 'w').close()\nwhile True: pass", json!({"timeout": 600}))
        })
        .collect();
    busy[2].await_file("began");
    assert_eq!(server.session("python3").out("print(1)"), "1");
    assert!(spinning.iter().all(|cell| cell.is_unanswered()));
}

#[test]
fn a_cancelled_cell_stops_and_a_cancelled_waiting_cell_never_runs() {
    let session = Session::start("python3");
    let running = session.begin(
        "import time\nx = 2\nopen('began', 'w').close()\ntime.sleep(600)",
        json!({"timeout": 600}),
    );
    let waiting = session.begin("x = 3", json!({}));
    session.await_file("began");
    session.server.notify("notifications/cancelled", json!({"requestId": waiting.id}));
    session.server.request("ping", json!({}));
    session.server.notify("notifications/cancelled", json!({"requestId": running.id}));
    assert_eq!(session.out("print(x)"), "2");
}

#[test]
fn the_list_is_paged_oldest_first() {
    let server = Server::start(&[]);
    let ids: Vec<_> = ["go", "python3", "c", "node", "awk"]
        .iter()
        .map(|language| server.session(language).id)
        .collect();
    let (mut listed, mut cursor) = (Vec::new(), json!(null));
    loop {
        let page = server.call("session_list", json!({"page_size": 2, "cursor": cursor}));
        listed.extend(page.each("sessions", "session_id").into_iter().map(String::from));
        cursor = page["next_cursor"].clone();
        if cursor.is_null() {
            break;
        }
    }
    assert_eq!(listed, ids);
    server.call("session_list", json!({"cursor": "nonsense"})).refused("validation", "nonsense");
    server.call("session_list", json!({"page_size": -1})).refused("validation", "page_size");
}

#[test]
fn stop_cancels_the_running_cell_deletes_everything_and_can_be_repeated() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    let running =
        session.begin("open('began', 'w').close()\nwhile True: pass", json!({"timeout": 600}));
    session.await_file("began");
    assert_eq!(session.call("session_stop", json!({}))["deleted"], true);
    running.reply().verdict("RTE").has("notice", "cancelled");
    assert_eq!(session.call("session_stop", json!({})).ok()["deleted"], false);
    session.run("1").refused("validation", "session_start");
    session
        .call("session_write_file", json!({"path": "f", "content": ""}))
        .refused("validation", "session_start");
    session
        .server
        .call("session_stop", json!({"session_id": "../x"}))
        .refused("validation", "../x");
    assert!(session.server.close().success());
    for folder in ["sessions", "tokens", "staging"] {
        assert_eq!(home.path("state").join(folder).read_dir().unwrap().count(), 0, "{folder}");
    }
}

#[test]
fn stop_can_keep_the_files() {
    let session = Session::start("python3");
    session.out("open('report.txt', 'w').write('done')");
    let stopped = session.call("session_stop", json!({"keep_files": true}));
    let kept = std::path::Path::new(stopped.text("path"));
    assert_eq!(std::fs::read_to_string(kept.join("report.txt")).unwrap(), "done");
    assert_eq!(
        (kept.read_dir().unwrap().count(), kept.parent().unwrap().read_dir().unwrap().count()),
        (1, 1)
    );
    assert_eq!(session.server.call("session_list", json!({}))["sessions"], json!([]));
}

#[test]
fn list_languages_tells_what_runs() {
    let listed = Server::start(&[]).call("list_languages", json!({"ai_session_id": "any"})).ok();
    let find = |name: &str| {
        listed["result"]
            .as_array()
            .unwrap()
            .iter()
            .find(|language| language["name"] == name)
            .unwrap()
    };
    assert_eq!(
        (&find("python3")["available"], &find("python3")["version"]),
        (&json!(true), &json!("3.15.0"))
    );
    assert!(find("python3")["packages"].to_string().contains("pandas"));
    assert_eq!(
        (&find("bash")["available"], &find("bash")["aliases"]),
        (&json!(true), &json!(["sh", "shell"]))
    );
}
