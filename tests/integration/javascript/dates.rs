//! Local time across cells. The scripts `date_*.js` hold dates themselves against Node.

use serde_json::json;

use super::{echo, fails};
use crate::support::{Home, Session};

#[test]
fn the_time_zone_lasts_through_forks_and_restarts_and_stays_in_its_session() {
    let home = Home::new();
    let first = home.serve(&[]).session("node");
    first.out("process.env.TZ = 'America/Chicago'");
    let (code, chicago) = ("new Date(2024, 6, 1).toISOString()", "'2024-07-01T05:00:00.000Z'");
    let fork = first.sibling(first.call("session_fork", json!({})));
    assert_eq!(echo(&fork, code), chicago);
    fork.out("delete process.env.TZ");
    for session in [&fork, &first.server.session("node")] {
        assert_eq!(echo(session, code), "'2024-07-01T00:00:00.000Z'");
    }
    first.server.close();
    assert_eq!(echo(&first.on(&home.serve(&[])), code), chicago);
}

#[test]
fn a_time_zone_that_is_refused_changes_nothing() {
    let session = Session::start("node");
    session.out("process.env.TZ = 'Asia/Tokyo'");
    fails(&session, "process.env.TZ = '/usr/share/zoneinfo/Europe/Paris'", "cannot be a file");
    assert_eq!(echo(&session, "[process.env.TZ, new Date(0).getHours()]"), "[ 'Asia/Tokyo', 9 ]");
}
