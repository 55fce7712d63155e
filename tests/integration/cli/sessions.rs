use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{cellkeep, json_of, stored};
use crate::support::{Home, Session, eventually};

fn ids(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|each| each["id"].as_str().unwrap()).collect()
}

fn stop_and_keep(session: &Session) {
    session.write("result.txt", "kept");
    session.call("session_stop", json!({"keep_files": true})).ok();
}

/// Makes a session look as if it had been made and last used in the past.
#[cfg(unix)]
fn age(path: &Path, days: u64) {
    let then = std::time::SystemTime::now() - std::time::Duration::from_secs(days * 86_400);
    if path.is_dir() {
        path.read_dir().unwrap().for_each(|entry| age(&entry.unwrap().path(), days));
    } else if path.ends_with("session.json") {
        let mut record: Value = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        record["created_at"] = "2001-01-01T00:00:00Z".into();
        fs::write(path, record.to_string()).unwrap();
    }
    fs::File::open(path).unwrap().set_modified(then).unwrap();
}

#[test]
fn every_conversation_and_kept_workspace_is_listed_and_found() {
    let home = Home::new();
    let server = home.serve(&[]);
    let owned = server.with_meta(json!({"threadId": "one"})).session("node");
    let (unbound, kept, damaged) =
        (server.session("python3"), server.session("python3"), server.session("python3"));
    owned.write("data.bin", [0; 5000]);
    stop_and_keep(&kept);
    fs::write(home.contents(&damaged).with_file_name("session.json"), "{").unwrap();

    let all = stored(&home);
    let of = |session: &Session| all.iter().find(|each| each["id"] == *session.id).unwrap();
    assert_eq!(
        [&owned, &unbound, &kept, &damaged].map(|each| &of(each)["status"]),
        ["live", "live", "kept", "damaged"]
    );
    assert!(of(&owned)["ai_session_id"].is_string() && of(&unbound)["ai_session_id"].is_null());
    assert!((5000..6000).contains(&of(&owned)["bytes"].as_u64().unwrap()));
    assert_eq!(cellkeep(&home, &["sessions"]).stdout.lines().count(), 5);
    for (session, file) in [(&owned, "data.bin"), (&kept, "result.txt")] {
        let folder = cellkeep(&home, &["sessions", "path", &session.id]).stdout;
        assert!(Path::new(folder.trim_end()).join(file).is_file());
        assert_eq!(
            json_of(&home, &["sessions", "path", &session.id])["workspace"],
            folder.trim_end()
        );
    }

    for wrong in ["python3-00000000", "..", "../sessions", ""] {
        cellkeep(&home, &["sessions", "remove", &owned.id, wrong])
            .gave(1, "")
            .said("there is no session");
    }
    assert_eq!(stored(&home).len(), 4);
    json_of(&home, &["sessions", "remove", &owned.id, &kept.id, &damaged.id]);
    assert_eq!(ids(&stored(&home).into()), [&unbound.id]);
    owned.run("1").refused("validation", "no session");
}

#[cfg(unix)]
#[test]
fn prune_deletes_only_what_is_old_and_asked_for() {
    let home = Home::new();
    let server = home.serve(&[]);
    let [old, recent, touched, kept] = [(); 4].map(|()| server.session("node"));
    let in_live_chat = server.with_meta(json!({"threadId": "one"})).session("node");
    stop_and_keep(&kept);
    for (session, days) in [(&old, 31), (&recent, 29), (&touched, 31), (&in_live_chat, 31)] {
        age(home.contents(session).parent().unwrap(), days);
    }
    age(&home.path("state/kept"), 31);
    touched.out("1");

    let prune = |flags: &[&str]| {
        json_of(&home, &[&["sessions", "prune", "--older-than", "30d"], flags].concat())
    };
    assert_eq!(ids(&prune(&["--dry-run"])["removed"]), [&old.id]);
    assert_eq!(ids(&prune(&["--dry-run", "--kept"])["removed"]), [&kept.id]);
    assert_eq!(stored(&home).len(), 5);
    assert_eq!(ids(&prune(&[])["removed"]), [&old.id]);
    assert_eq!(ids(&prune(&["--kept"])["removed"]), [&kept.id]);
    assert_eq!(stored(&home).len(), 3);
    for flags in [&[][..], &["--older-than", "30"], &["--older-than=-1d"], &["--older-than", "1mo"]]
    {
        cellkeep(&home, &[&["sessions", "prune"], flags].concat()).gave(2, "").said("--older-than");
    }
}

#[test]
fn a_session_with_a_running_cell_is_never_deleted() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    let code = "import os, time\nopen('began', 'w').close()\nwhile not os.path.exists('go'): time.sleep(0.02)\n'whole'";
    let running = session.begin(code, json!({}));
    let workspace = home.contents(&session).join("workspace");
    eventually(|| workspace.join("began").exists());

    let pruned = json_of(&home, &["sessions", "prune", "--older-than", "0s"]);
    assert_eq!((&pruned["removed"], &pruned["busy"]), (&json!([]), &json!([session.id])));
    assert_eq!(
        cellkeep(&home, &["sessions", "remove", &session.id]).said("a cell is running").status,
        1
    );
    cellkeep(&home, &["run", "--session", &session.id, "--timeout", "0.1", "-c", "1"])
        .gave(125, "")
        .said("waiting for a cell");
    fs::write(workspace.join("go"), "").unwrap();
    running.reply().ok().has("result", "whole");
}

#[test]
fn prune_ends_the_ai_sessions_that_it_leaves_empty_and_later_forgets_them() {
    let home = Home::new();
    let server = home.serve(&["--limit", "ai_sessions=2"]);
    let chat = |name: &str| server.with_meta(json!({"threadId": name}));
    chat("with files").call("session_files", json!({})).ok();
    chat("with nothing").call("session_list", json!({})).ok();
    chat("third").call("session_list", json!({})).refused("resource_exhausted", "sessions prune");

    let ended = |flags: &[&str]| {
        json_of(&home, &[&["sessions", "prune", "--older-than"], flags].concat())["ai_sessions_ended"].take()
    };
    assert_eq!([ended(&["1h"]), ended(&["0s", "--kept"]), ended(&["0s", "-n"])], [0, 0, 2]);
    chat("third").call("session_list", json!({})).refused("resource_exhausted", "`ai_sessions`");
    assert_eq!(ended(&["0s"]), 2);
    chat("third").call("session_files", json!({})).ok();
    chat("with files").call("session_files", json!({})).ok();

    assert_eq!([ended(&["0s"]), ended(&["0s"])], [2, 0]);
    for folder in ["ai-sessions", "ended", "bindings"] {
        assert_eq!(home.path("state").join(folder).read_dir().unwrap().count(), 0, "{folder}");
    }
}
