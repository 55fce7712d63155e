//! What real hosts need of replies and arguments. `make test-hosts` runs the hosts themselves.

use serde_json::{Value, json};

use crate::support::{Home, Reply, Server, Session, fail};

const CHART: &str = "import matplotlib.pyplot as plt; plt.plot([1, 2]);";
const NOISE: &str = "import numpy as np, matplotlib.pyplot as plt
plt.plot([1, 2])
for _ in range(5): plt.figure(figsize=(9, 9)); plt.imshow(np.random.random((800, 800, 3)))";

/// Gives the reply, and the size of its whole message.
fn measured(session: &Session, tool: &str, arguments: Value) -> (Reply, usize) {
    let mut message = session.begin_call(tool, arguments).message().unwrap();
    let size = message.to_string().len();
    (Reply::of(message["result"].take()), size)
}

/// The sizes that Pillow finds in the images of `reply`, in the form of its `figures`.
fn true_sizes(session: &Session, reply: &Reply) -> Value {
    let size = |image: &Vec<u8>| {
        session.write("image", image);
        let code = "import json, PIL.Image; i = PIL.Image.open('image'); i.load(); print(json.dumps({'width': i.width, 'height': i.height}))";
        serde_json::from_str::<Value>(&session.out(code)).unwrap()
    };
    reply.images().iter().map(size).collect()
}

/// The reply's `figures`, less the `resource` that each must have.
fn sizes_of_figures(reply: &Reply) -> Value {
    let mut figures = reply["figures"].clone();
    for figure in figures.as_array_mut().unwrap() {
        assert!(figure.as_object_mut().unwrap().remove("resource").is_some());
    }
    figures
}

#[test]
fn only_figures_that_are_too_large_are_shrunk_and_the_fields_tell_of_each() {
    let session = Session::start("python3");
    let small = session.run(CHART).ok();
    assert_eq!(
        (sizes_of_figures(&small), small.get("notice")),
        (true_sizes(&session, &small), None)
    );
    assert!(session.run("1").get("figures").is_none());

    let (reply, size) =
        measured(&session, "execute_code", json!({"language": "py", "code": NOISE}));
    assert!((500_000..1_000_000).contains(&size), "{size}");
    assert_eq!(sizes_of_figures(&reply), true_sizes(&session, &reply));
    assert_eq!((reply.images().len(), &reply.images()[0]), (6, &small.images()[0]));
    reply.has("notice", "5 of 6 images were made smaller");
}

#[test]
fn a_picture_file_of_any_kind_is_measured_and_fitted() {
    let session = Server::start(&["--limit", "image_reply_kb=100"]).session("python3");
    session.out(
        "import numpy as np; from PIL import Image
noise = np.random.default_rng(1).integers(0, 256, (600, 700, 4), 'u1')
for kind, mode in [('png', 'RGBA'), ('jpg', 'L'), ('gif', 'P'), ('webp', 'RGB')]:
    Image.fromarray(noise).convert(mode).save(f'large.{kind}')
    Image.fromarray(noise[:20, :30]).convert(mode).save(f'small.{kind}')
Image.fromarray(noise.view('u2')[..., 0]).save('large.deep.png')
open('broken.png', 'wb').write(open('large.png', 'rb').read()[:500_000])",
    );
    let look = |path: String| {
        measured(&session, "session_read_file", json!({"path": path, "as_image": true}))
    };
    for kind in ["png", "jpg", "gif", "webp"] {
        let (small, _) = look(format!("small.{kind}"));
        assert_eq!(small["figures"], json!([{"width": 30, "height": 20}]));
        assert_eq!(small.images(), [session.read(&format!("small.{kind}"))]);
    }
    for kind in ["png", "jpg", "gif", "webp", "deep.png"] {
        let (large, size) = look(format!("large.{kind}"));
        assert!((20_000..100 << 10).contains(&size), "{size} for {kind}");
        assert_eq!(large["figures"], true_sizes(&session, &large));
    }
    assert!(
        look("broken.png".into())
            .0
            .has("notice", "left out")
            .has("notice", "truncated")
            .images()
            .is_empty()
    );
}

#[test]
fn codex_gets_its_charts_without_structured_content_and_others_with() {
    let server = Server::start(&[]);
    let named =
        |name: &str| json!({"io.modelcontextprotocol/clientInfo": {"name": name, "version": "1"}});
    let result = |name: &str, code: &str| {
        let host = server.with_meta(named(name));
        host.begin("execute_code", json!({"language": "py", "code": code})).message().unwrap()["result"].take()
    };
    let chart = result("codex-mcp-client", CHART);
    assert_eq!(
        (chart.get("structuredContent"), &chart["content"][1]["type"]),
        (None, &json!("image"))
    );
    assert!(chart["content"][0]["text"].as_str().unwrap().contains("\"figures\""));
    Reply::of(result("codex-mcp-client", "1")).ok();
    assert_eq!(Reply::of(result("another", CHART)).images().len(), 1);

    let printed = |name| Reply::of(result(name, "print('1' * 50_000)")).text("stdout").len();
    assert_eq!((printed("claude-code") >> 10, printed("another")), (16, 50_001));
    let session = server.session("go");
    session.write("f", "1".repeat(50_000));
    let codex = session.on(&server.with_meta(named("codex-mcp-client")));
    assert_eq!(codex.call("session_read_file", json!({"path": "f"}))["next_offset"], 16 << 10);
}

#[test]
fn no_reply_reaches_ten_mebibytes() {
    let session = Session::start("python3");
    let code =
        "import sys; print('\\0' * (1 << 20), end=''); sys.stderr.write('\\1' * (1 << 20)); 'kept'";
    let (reply, size) = measured(
        &session,
        "execute_code",
        json!({"language": "py", "code": code, "max_output_kb": 1024}),
    );
    assert!(size < 10 << 20, "{size}");
    assert_eq!(
        (&reply["stdout_bytes"], reply.text("stdout").matches("truncated").count()),
        (&json!(1 << 20), 1)
    );
    reply.verdict("OLE").has("notice", "`reply_mb`").has("result", "kept");

    for (name, bytes) in [
        ("binary", "b'\\xff'"),
        ("controls", "b'\\0'"),
        ("quotes", "b'\"'"),
        ("wide", "'ř'.encode()"),
    ] {
        let whole = session.out(&format!("print(open('{name}', 'wb').write({bytes} * (9 << 19)))"));
        let mut offset = json!(0);
        let mut last = 0;
        while let Some(start) = offset.as_u64() {
            let arguments = json!({"path": name, "offset": start, "max_bytes": 4 << 20});
            let (part, size) = measured(&session, "session_read_file", arguments);
            assert!(size < 10 << 20 && start == last, "{size} for {name}");
            let content = part.text("content");
            let length = if name == "binary" {
                content.trim_end_matches('=').len() * 3 / 4
            } else {
                content.len()
            };
            (offset, last) = (part["next_offset"].clone(), start + length as u64);
        }
        assert_eq!(last.to_string(), whole);
    }
    let uri = &session.call("session_read_file", json!({"path": "controls"}))["resource"];
    let refused = session.server.request("resources/read", json!({"uri": uri}));
    assert!(refused["error"]["message"].as_str().unwrap().contains("`reply_mb`"));
}

#[test]
fn every_tool_takes_what_a_strict_schema_makes_a_model_send() {
    let server = Server::start(&["--remember"]).with_meta(json!({"threadId": "one"}));
    let tools = server.request("tools/list", json!({}))["result"]["tools"].take();
    let mut wanted = json!({"language": "py", "code": "1", "path": "f.py", "content": "1", "entry_file": "f.py", "old_text": "1", "new_text": "2", "session_id": "go-00000000"});
    wanted["run_id"] =
        server.call("run_submit", json!({"language": "py", "code": "1"}))["run_id"].clone();
    for tool in tools.as_array().unwrap() {
        let name = tool["name"].as_str().unwrap();
        if ["install_package", "end_ai_session"].contains(&name) {
            continue;
        }
        server.call("session_write_file", json!({"path": "f.py", "content": "1"})).ok();
        let fill = |(argument, property): (&String, &Value)| {
            let value = match property["type"].as_str().unwrap() {
                _ if property["nullable"] != true => wanted[argument].clone(),
                _ if property["enum"].is_array() => property["enum"][0].clone(),
                "string" => json!(""),
                "boolean" => json!(false),
                "array" => json!([]),
                _ => json!(0),
            };
            (argument.clone(), value)
        };
        server
            .call(
                name,
                tool["inputSchema"]["properties"].as_object().unwrap().iter().map(fill).collect(),
            )
            .ok();
    }
}

#[test]
fn numbers_booleans_and_lists_may_come_as_text_and_required_text_may_be_empty() {
    let session = Session::start("python3");
    session.run_with("", json!({"timeout": " 2.5", "max_output_kb": "8.0"})).ok();
    for (append, content) in
        [("False", ""), ("true", "import sys; "), ("True", "print(sys.argv[1:])")]
    {
        session
            .call(
                "session_write_file",
                json!({"path": "f.py", "content": content, "append": append}),
            )
            .ok();
    }
    session
        .call("session_run", json!({"entry_file": "f.py", "args": "[\"a b\"]"}))
        .has("stdout", "['a b']");
    session
        .call("session_files", json!({"page_size": "many"}))
        .refused("validation", "`page_size`");
    session.run_with("1", json!({"timeout": "-1"})).refused("validation", "`timeout`");
}

#[test]
fn remember_gives_unbound_calls_one_session_of_this_server() {
    let home = Home::new();
    let cell = |code: &str| json!({"language": "node", "code": code});
    let server = home.serve(&["--remember"]);
    let listed =
        server.request("tools/list", json!({}))["result"]["tools"][0]["description"].take();
    assert!(listed.as_str().unwrap().ends_with("it remembers."));
    let first = server.begin("session_write_file", json!({"path": "f", "content": "4"}));
    let second = server.begin("execute_code", cell("var x = +require('fs').readFileSync('f')"));
    assert_eq!(server.call("execute_code", cell("x")).text("result"), "4");
    let id = first.reply().text("session_id").to_owned();
    assert_eq!(second.reply().text("session_id"), id);
    assert_eq!(server.call("session_list", json!({}))["sessions"][0]["default"], true);
    server.with_meta(json!({"threadId": "one"})).call("execute_code", cell("x")).verdict("RTE");
    server.session("node").run("x").verdict("RTE");
    server.close();

    let later = home.serve(&["--remember"]);
    let own = later.call("execute_code", cell("x")).verdict("RTE");
    assert_eq!(
        Session { server: later.clone(), language: "node".into(), id }.out("console.log(x)"),
        "4"
    );
    later.call("session_stop", json!({"session_id": own["session_id"]})).ok();
    assert_ne!(later.call("execute_code", cell("1")).ok()["session_id"], own["session_id"]);

    std::fs::write(home.path("c.toml"), "remember = true").unwrap();
    let over_http = || home.command(&["serve", "--http", "127.0.0.1:0"]);
    assert!(fail(over_http().arg("--remember")).contains("--remember"));
    assert!(fail(over_http().arg("--config").arg(home.path("c.toml"))).contains("`remember`"));
}
