//! A call that waits holds up only the calls that depend on it, and waits for a limited time.

use std::fs::File;

use serde_json::json;

use crate::support::{Home, Server};

#[test]
fn a_wait_for_the_registry_holds_up_only_what_depends_on_it() {
    let home = Home::new();
    let server = home.serve(&[]);
    let [known, new, without_default] =
        ["known", "new", "without"].map(|name| server.with_meta(json!({"threadId": name})));
    let cell = |code: &str| json!({"language": "node", "code": code});
    known.call("execute_code", cell("1")).ok();
    let (unbound, explicit) = (server.session("node"), without_default.session("node"));

    let registry = File::open(home.path("state/locks/registry")).unwrap();
    registry.lock().unwrap();
    let mut waiting = vec![
        server.begin("session_start", json!({})),
        server.begin("start_ai_session", json!({})),
        known.begin("session_start", json!({})),
    ];
    for chat in [&new, &without_default] {
        waiting.push(chat.begin("execute_code", cell("var order = []")));
        waiting
            .extend((0..20).map(|n| chat.begin("execute_code", cell(&format!("order.push({n})")))));
    }
    let listing = server.begin("session_list", json!({}));
    unbound.out("1");
    explicit.out("1");
    known.call("execute_code", cell("1")).ok();
    assert!(waiting.iter().chain([&listing]).all(|call| call.is_unanswered()));

    drop(registry);
    for chat in [&new, &without_default] {
        let in_order =
            chat.call("execute_code", cell("[order.length, order.every((n, i) => n == i)]"));
        assert_eq!(in_order.ok().text("result"), "[ 20, true ]");
    }
    waiting.into_iter().for_each(|call| drop(call.reply().ok()));
    assert_eq!(listing.reply().each("sessions", "session_id").len(), 2);
}

#[test]
fn a_call_sent_behind_the_end_of_its_conversation_begins_a_new_one() {
    let chat = Server::start(&[]).with_meta(json!({"threadId": "one"}));
    let cell = json!({"language": "node", "code": "const old = typeof seen; var seen = 1; old"});
    chat.call("execute_code", cell.clone()).ok();
    let (end, next) = (chat.begin("end_ai_session", json!({})), chat.begin("execute_code", cell));
    end.reply().ok();
    assert_eq!(next.reply().ok().text("result"), "'undefined'");
}

#[test]
fn no_tool_but_a_cell_waits_for_a_busy_session_without_limit() {
    let flags = ["--limit", "timeout_seconds=1", "--limit", "running_cells=1", "--allow-install"];
    let server = Server::start(&flags);
    let (busy, idle) = (server.session("node"), server.session("node"));
    let code = "require('fs').writeFileSync('began', ''); setTimeout(() => {}, 1e6)";
    busy.call("run_submit", json!({"language": "node", "code": code, "timeout": 600})).ok();
    busy.await_file("began");
    let install = json!({"language": "node", "package": "is-number"});
    let calls = [
        busy.begin_call("session_inspect", json!({})),
        busy.begin_call("install_package", install),
        busy.begin_call("session_fork", json!({})),
        busy.begin_call("session_snapshot", json!({})),
        idle.begin_call("session_inspect", json!({})),
    ];
    calls.into_iter().for_each(|call| drop(call.reply().refused("timeout", "busy")));
}
