//! The file tools, and files as resources.

use serde_json::{Value, json};

use crate::support::{Home, Server, Session};

#[test]
fn any_bytes_come_back_unchanged_in_parts_of_any_size() {
    let session = Session::start("go");
    let text = "žluť 中文 🙂\r\n\u{feff}\0end".repeat(3);
    session.call("session_write_file", json!({"path": "a b/é.txt", "content": text})).ok();
    for max_bytes in [1, 2, 3, 5, 64] {
        let (mut read, mut offset) = (String::new(), json!(0));
        while !offset.is_null() {
            let part = session.call(
                "session_read_file",
                json!({"path": "/workspace/a b/é.txt", "offset": offset, "max_bytes": max_bytes}),
            );
            assert_eq!((part.text("encoding"), &part["size"]), ("utf-8", &json!(text.len())));
            read += part.text("content");
            offset = part["next_offset"].clone();
        }
        assert_eq!(read, text);
    }
    let bytes: Vec<u8> = (0..=255).collect();
    session.write("b.bin", &bytes);
    assert_eq!(session.read("b.bin"), bytes);
    let unasked =
        session.call("session_read_file", json!({"path": "b.bin"})).has("notice", "base64");
    assert_eq!(unasked.text("encoding"), "base64");
    assert_eq!(
        session
            .call("session_read_file", json!({"path": "b.bin", "offset": 999}))
            .ok()
            .text("content"),
        ""
    );
}

#[test]
fn append_adds_and_a_plain_write_replaces() {
    let session = Session::start("go");
    for (content, append, expected) in
        [("a", true, "a"), ("b", true, "ab"), ("c", false, "c"), ("", false, "")]
    {
        let written = session
            .call("session_write_file", json!({"path": "f", "content": content, "append": append}));
        assert_eq!(
            (session.read("f"), &written["size"]),
            (expected.into(), &json!(expected.len()))
        );
    }
}

#[test]
fn a_bad_write_names_its_cause_and_changes_nothing() {
    let session = Session::start("go");
    session.write("folder/f", "old");
    let write =
        |path: &str| session.call("session_write_file", json!({"path": path, "content": "new"}));
    write("folder").refused("validation", "is a folder");
    write("other/").refused("validation", "is a folder");
    write("").refused("validation", "is a folder");
    write("folder/f/g").refused("validation", "where a folder is needed");
    write("a\0b").refused("validation", "NUL");
    write(&"n".repeat(300)).refused("validation", "too long");
    for outside in ["../f", "/usr/local/lib/f", "/etc/f", "folder/../../f"] {
        write(outside).refused("permission_denied", outside);
    }
    session
        .call(
            "session_write_file",
            json!({"path": "folder/f", "content": "@@", "encoding": "base64"}),
        )
        .refused("validation", "not base64");
    session
        .call("session_delete_file", json!({"path": "folder"}))
        .refused("validation", "is a folder");
    session
        .call("session_delete_file", json!({"path": "none"}))
        .refused("validation", "does not exist");
    assert_eq!(
        session.call("session_artifacts", json!({})).each("artifacts", "path"),
        ["folder/f"]
    );
    assert_eq!(session.read("folder/f"), b"old");
}

#[test]
fn listings_are_sorted_and_paged() {
    let session = Session::start("go");
    ["b", "a/y", "a/x", ".hidden"].iter().for_each(|path| session.write(path, "12"));
    let first = session.call("session_files", json!({"page_size": 2}));
    assert_eq!(
        (first.text("path"), &first["files"]),
        (
            ".",
            &json!([{"path": ".hidden", "type": "file", "size": 2}, {"path": "a/", "type": "dir"}])
        )
    );
    assert_eq!(
        session.call("session_delete_file", json!({"path": ".hidden"})).text("deleted"),
        "file"
    );
    let second = session.call("session_files", json!({"cursor": first["next_cursor"]}));
    assert_eq!((second.each("files", "path"), &second["next_cursor"]), (vec!["b"], &Value::Null));
    assert_eq!(
        session.call("session_files", json!({"path": "a/"})).each("files", "path"),
        ["x", "y"]
    );
    let deep = session.call("session_artifacts", json!({"page_size": 2}));
    assert_eq!(deep.each("artifacts", "path"), ["a/x", "a/y"]);
    assert_eq!(
        session
            .call("session_artifacts", json!({"cursor": deep["next_cursor"]}))
            .each("artifacts", "path"),
        ["b"]
    );
    session.call("session_files", json!({"path": "none"})).refused("validation", "none");
}

#[test]
fn a_picture_also_comes_as_an_image() {
    let session = Session::start("python3");
    session.out("from PIL import Image\nImage.effect_noise((400, 400), 99).save('p.png'); open('fake.png', 'w').close()");
    let read = session.call("session_read_file", json!({"path": "p.png"}));
    assert_eq!((read.images(), &read["truncated"]), (vec![session.read("p.png")], &json!(true)));
    let looked = session.call("session_read_file", json!({"path": "p.png", "as_image": true}));
    assert_eq!((looked.images().len(), looked.get("content")), (1, None));
    session
        .call("session_read_file", json!({"path": "fake.png", "as_image": true}))
        .refused("validation", "not a PNG");
}

#[test]
fn a_reply_lists_the_files_that_its_cell_left() {
    let session = Session::start("python3");
    session.write("read.txt", "1");
    let code = "import os
open('read.txt').read(); os.mkdir('d')
for name in ('gone', '/tmp/t', 'd/before.csv'):
    with open(name, 'w') as f: f.write('abc')
os.remove('gone'); os.rename('d/before.csv', 'd/after.csv'); os.rename('d', 'e')";
    let made = &session.run(code)["artifacts_created"];
    assert_eq!(
        (made.as_array().unwrap().len(), &made[0]["path"], &made[0]["size"], &made[0]["mime"]),
        (1, &json!("e/after.csv"), &json!(3), &json!("text/csv"))
    );
    assert!(session.run("1").get("artifacts_created").is_none());
    let many =
        session.run("for n in range(70): open(f'{n}', 'w').close()").has("notice", "20 more");
    assert_eq!(many.each("artifacts_created", "path").len(), 50);
}

#[test]
fn a_resource_token_reads_its_own_workspace_and_nothing_more() {
    let home = Home::new();
    let session = home.serve(&[]).session("go");
    session.write(if cfg!(windows) { "a b/#1 100%.txt" } else { "a b/#1 100%?.txt" }, "é");
    let uri =
        session.call("session_artifacts", json!({})).each("artifacts", "resource")[0].to_owned();
    assert!(!uri.contains(session.id.split_once('-').unwrap().1));
    let stranger = home.serve(&[]);
    let read = |uri: &str| stranger.request("resources/read", json!({"uri": uri}));
    assert_eq!(
        read(&uri)["result"]["contents"],
        json!([{"uri": uri, "mimeType": "text/plain", "text": "é"}])
    );
    assert_eq!(stranger.call("session_list", json!({}))["sessions"], json!([]));
    let root = uri.split("a%20b").next().unwrap();
    for wrong in [
        &format!("{root}%2E%2E/%2E%2E/session.json"),
        &format!("{root}none"),
        "cellkeep://files/0123456789abcdef/f",
        "file:///etc/hosts",
    ] {
        assert_eq!(read(wrong)["error"]["code"], -32002, "{wrong}");
    }
    session.call("session_stop", json!({}));
    assert_eq!(read(&uri)["error"]["code"], -32002);
}

#[test]
fn resources_are_listed_in_pages_and_only_to_their_conversation() {
    let server = Server::start(&[]);
    let chat = server.with_meta(json!({"threadId": "a"}));
    for _ in 0..3 {
        chat.session("python3").out("for n in range(150): open(f'{n}', 'w').close()");
    }
    let (mut uris, mut cursor) = (Vec::new(), json!({}));
    loop {
        let page = chat.request("resources/list", cursor)["result"].take();
        assert!(page["resources"].as_array().unwrap().len() <= 250);
        uris.extend(
            page["resources"]
                .as_array()
                .unwrap()
                .iter()
                .map(|resource| resource["uri"].to_string()),
        );
        let Some(next) = page.get("nextCursor") else { break };
        cursor = json!({"cursor": next});
    }
    assert_eq!(
        (uris.len(), uris.iter().collect::<std::collections::HashSet<_>>().len()),
        (450, 450)
    );
    for other in [server.with_meta(json!({"threadId": "b"})), server] {
        assert_eq!(other.request("resources/list", json!({}))["result"]["resources"], json!([]));
    }
}

#[test]
fn a_session_stopped_between_two_pages_hides_no_resource_of_the_next() {
    let server = Server::start(&[]);
    let (first, second) = (server.session("python3"), server.session("python3"));
    first.out("for n in range(250): open(f'z{n}', 'w').close()");
    second.write("a.txt", "a");
    let cursor = server.request("resources/list", json!({}))["result"]["nextCursor"].take();
    first.call("session_stop", json!({})).ok();
    let page = server.request("resources/list", json!({"cursor": cursor}));
    assert_eq!(page["result"]["resources"][0]["name"], "a.txt", "{page}");
}
