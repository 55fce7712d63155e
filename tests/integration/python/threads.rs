//! Threads that would have to take turns. `tests/python/programs/stdlib_threads.py` has those that work.

use serde_json::json;

use super::{each_fails, python};

const HELPERS: &str = "import queue, threading, time
out, event, jobs = [], threading.Event(), queue.Queue()
def started(target, *args, **options):
    thread = threading.Thread(target=target, args=args, **options)
    thread.start()
    return thread
def tick():
    while not event.is_set():
        try: time.sleep(0.01)
        except Exception: pass
def work():
    while True:
        out.append(jobs.get())
        jobs.task_done()";

#[test]
fn threads_that_would_end_in_another_order_are_an_error() {
    let session = python();
    session.out(HELPERS);
    each_fails(
        &session,
        &[
            ("[t.join() for t in [started(time.sleep, s) for s in (0.02, 0.01)]]", "ended before"),
            ("started(time.sleep, 600).join(0.01)", "sleeps while other code should go on"),
            ("t = started(tick); time.sleep(0.03); event.set()", "sleeps while other code"),
            ("started(tick, daemon=True); time.sleep(0.02); time.sleep(0.02)", "ended as it slept"),
            ("started(event.wait); time.sleep(0.01); event.set()", "only later code could do"),
            (
                "started(work, daemon=True); jobs.put(1); jobs.join(); jobs.put(2)",
                "should wake now",
            ),
            ("started(event.wait)", "only later code could do"),
            (
                "meeting = threading.Barrier(2)\n\
                 def meet(): meeting.wait(); meeting.wait()\n\
                 [t.join() for t in (started(meet), started(meet))]",
                "only later code could do",
            ),
        ],
    );
    let after = "started(out.append, 'fine').join(); print(out, threading.enumerate()[1:])";
    assert_eq!(session.out(after), "[1, 'fine'] []");
}

#[test]
fn only_a_thread_that_slept_or_was_ended_gets_a_notice() {
    let session = python();
    session.out(HELPERS);
    assert_eq!(session.run("started(out.append, 1).join()").ok().text("notice"), "");
    session.run("started(time.sleep, 0.01).join()").ok().has("notice", "A thread slept");
    session.run("started(work, daemon=True);").ok().has("notice", "A daemon thread was ended");
    let pooled = "import concurrent.futures as f; f.ThreadPoolExecutor().submit(time.sleep, 0.01)";
    session.run(pooled).ok().has("notice", "Work in a pool slept");
    let timer = "timer = threading.Timer(600, print); timer.daemon = True; timer.start()";
    session.run(timer).ok().has("notice", "had not begun");
}

#[test]
fn a_timeout_in_a_thread_stops_its_cell_and_keeps_the_session() {
    let session = python();
    session.out(HELPERS);
    let spin = "def spin():\n    while not out: pass\nstarted(spin, name='spinner'); out.append(1)";
    let reply = session.run_with(spin, json!({"timeout": 0.2})).verdict("TLE");
    reply.has("session_state", "kept").has("notice", "'spinner' was running");
    assert_eq!(session.out("print(out, threading.current_thread().name)"), "[] MainThread");
}
