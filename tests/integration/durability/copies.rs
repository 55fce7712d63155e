//! Forks and snapshots.

use serde_json::json;

use crate::support::{Home, Session};

#[test]
fn a_fork_is_an_exact_copy_that_goes_its_own_way() {
    let parent = Session::start("python3");
    parent.out("import os, random; x = [1]; f = open('f', 'wb', 0); f.write(b'old'); open('/tmp/t', 'w').close()");
    let forked = parent.call("session_fork", json!({}));
    assert_eq!(
        (forked.text("forked_from"), forked.each("files", "path")),
        (&*parent.id, vec!["f"])
    );
    let child = parent.sibling(forked);
    assert_eq!(child.out("print(random.random())"), parent.out("print(random.random())"));
    child.out("x.append(2); f.write(b'er')");
    assert_eq!((parent.out("print(x)"), parent.read("f")), ("[1]".into(), b"old".into()));
    parent.call("session_stop", json!({}));
    assert_eq!(
        (child.out("print(x, os.listdir('/tmp'))"), child.read("f")),
        ("[1, 2] ['t']".into(), b"older".into())
    );
}

#[test]
fn a_snapshot_can_be_restored_beside_or_over_its_session_many_times() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    let elsewhere = session.on(&home.serve(&[]));
    session.out("import os; x = 1; open('kept', 'w').write('abc')");
    let saved = session.call("session_snapshot", json!({"label": "before"})).ok();
    assert_eq!(
        (&saved["files"], &saved["bytes"], saved.text("label")),
        (&json!(1), &json!(3), "before")
    );
    let restore = |replace: bool| {
        session.call(
            "session_snapshot",
            json!({"action": "restore", "snapshot_id": saved["snapshot_id"], "replace": replace}),
        )
    };
    for _ in 0..2 {
        elsewhere.out("x = 2; os.rename('kept', 'moved')");
        session.speaking("node").out("var later = 1");
        assert_eq!(session.sibling(restore(false)).out("print(x, os.listdir())"), "1 ['kept']");
        assert_eq!(session.out("print(x)"), "2");
        assert_eq!(restore(true).text("session_id"), session.id);
        assert_eq!(elsewhere.out("print(x, os.listdir())"), "1 ['kept']");
        assert_eq!(session.speaking("node").out("console.log(typeof later)"), "undefined");
    }
}

#[test]
fn snapshots_are_listed_deleted_and_can_outlive_their_session() {
    let session = Session::start("python3");
    session.out("x = 1");
    let ids = [json!("a"), json!(null)].map(|label| {
        session.call("session_snapshot", json!({"label": label})).text("snapshot_id").to_owned()
    });
    let act = |action: &str, id: &str| {
        session.call("session_snapshot", json!({"action": action, "snapshot_id": id}))
    };
    assert_eq!(
        session
            .call("session_snapshot", json!({"action": "list"}))
            .each("snapshots", "snapshot_id"),
        ids
    );
    assert_eq!(
        [act("delete", &ids[0]), act("delete", &ids[0])].map(|reply| reply["deleted"].clone()),
        [true, false]
    );
    act("restore", &ids[0]).refused("validation", &ids[0]);
    act("restore", "../..").refused("validation", "no snapshot");
    session
        .call("session_snapshot", json!({"action": "restore"}))
        .refused("validation", "snapshot_id");

    assert_eq!(
        session.call("session_stop", json!({"keep_snapshots": true}))["snapshots_deleted"],
        0
    );
    session.run("x").refused("validation", "no session");
    assert_eq!(session.sibling(act("restore", &ids[1])).out("print(x)"), "1");
    assert_eq!(session.call("session_stop", json!({}))["snapshots_deleted"], 1);
    act("restore", &ids[1]).refused("validation", "no session");
}
