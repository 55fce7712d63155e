//! Clocks, local time and waits. The `stdlib_` programs hold their values against native Python.

use serde_json::json;

use super::{each_fails, python};
use crate::support::Home;

const CLOCKS: &str = "import os, threading, time
def read():
    return [time.process_time(), time.process_time_ns() / 1e9, time.thread_time(),
            time.clock_gettime(time.CLOCK_PROCESS_CPUTIME_ID), sum(os.times()[:2])]";

#[test]
fn processor_time_counts_work_and_no_kind_of_waiting() {
    let session = python();
    session.out(&format!("{CLOCKS}\nbefore, began = read(), time.monotonic()"));
    std::thread::sleep(std::time::Duration::from_millis(300));
    session.out("time.sleep(0.3); threading.Event().wait(0.3)");
    let idle = "print(time.monotonic() - began > 0.9, max(read()) < 0.25)";
    assert_eq!(session.out(idle), "True True");
    let busy = "while time.process_time() < before[0] + 0.05: pass\n\
                print(all(now - then > 0.04 for then, now in zip(before, read())))";
    assert_eq!(session.out(busy), "True");
}

#[test]
fn the_time_zone_lasts_through_a_restart_and_a_fork() {
    let home = Home::new();
    let session = home.serve(&[]).session("python3");
    session.out("import os, time\nos.environ['TZ'] = 'America/Chicago'\ntime.tzset()");
    session.server.close();
    let session = session.on(&home.serve(&[]));
    let fork = session.sibling(session.call("session_fork", json!({})));
    assert_eq!(fork.out("print(time.ctime(0), time.timezone)"), "Wed Dec 31 18:00:00 1969 21600");
    let unset = "del os.environ['TZ']; time.tzset(); print(time.ctime(0), time.timezone)";
    assert_eq!(fork.out(unset), "Thu Jan  1 00:00:00 1970 0");
    assert_eq!(session.out("print(time.ctime(0))"), "Wed Dec 31 18:00:00 1969");
}

#[test]
fn a_misspelt_time_zone_gets_a_notice() {
    let session = python();
    let set = |zone| session.run(&format!("import os\nos.environ['TZ'] = '{zone}'")).ok();
    set("America/Chicgo").has("notice", "'America/Chicgo'");
    for known in ["Asia/Tokyo", "EST5EDT,M3.2.0,M11.1.0", "UTC"] {
        assert_eq!(set(known).text("notice"), "", "{known}");
    }
}

const HELD: &str = "import concurrent.futures as futures, queue, threading
lock = threading.Lock()
lock.acquire()";

#[test]
fn a_wait_that_nothing_could_end_is_an_error() {
    let session = python();
    session.out(HELD);
    let waits = [
        "lock.acquire()",
        "with lock: pass",
        "queue.SimpleQueue().get()",
        "threading.Event().wait()",
        "threading.Semaphore(0).acquire()",
        "threading.Barrier(2).wait()",
        "futures.Future().result()",
    ];
    each_fails(&session, &waits.map(|code| (code, "This wait could never end")));
    assert_eq!(session.out("lock.release(); print(lock.acquire())"), "True");
}

#[test]
fn a_timeout_interrupts_a_timed_wait() {
    let session = python();
    session.out(HELD);
    for code in [
        "lock.acquire(timeout=threading.TIMEOUT_MAX)",
        "queue.SimpleQueue().get(timeout=600)",
        "threading.Event().wait(600)",
    ] {
        let reply = session.run_with(code, json!({"timeout": 0.2})).verdict("TLE");
        reply.has("session_state", "kept").has("stderr", "KeyboardInterrupt");
    }
}

#[test]
fn a_wait_in_a_pool_says_that_nothing_ran_meanwhile() {
    let session = python();
    session.out(HELD);
    let pooled = "futures.ThreadPoolExecutor().submit(lock.acquire, timeout=0.01)";
    session.run(pooled).ok().has("notice", "runs when it is submitted");
    assert_eq!(session.run("lock.acquire(timeout=0.01)").ok().text("notice"), "");
}
