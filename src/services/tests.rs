//! The door, with services that the tests hand in. `tests/integration/services.rs` has real guests.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use parking_lot::Mutex;

use super::door::{self, MOST_SUBMITTED, ServiceRequest, Span};
use super::{Answer, Call, Result, Service, ServiceError, Services, frames};
use crate::bundle::rewrite::Rewrite;
use crate::sandbox::{
    CellContext, Engine, Guest, Image, Interpreter, Launch, Machine, MemoryBudget, MemoryMode,
    Output, OutputMode, Program, Shortage, Streams, spawn_guest_thread,
};
use crate::workspace::{FileLimits, Files, OpenFiles, Undone, Workspace};

const MEMORY_LIMIT: u64 = 16 << 20;
const LONG: Duration = Duration::from_secs(60);

/// Runs `work` as one cell of an empty guest that has `services`.
fn in_cell<T: Send + 'static>(
    services: Vec<Service>,
    work: impl FnOnce(&mut Guest<'_>) -> wasmtime::Result<T> + Send + 'static,
) -> T {
    let run = move || {
        let module = r#"(module (import "a" "b" (func)) (memory (export "memory") 1))"#;
        let rewritten = Rewrite::parse(&wat::parse_str(module).unwrap()).unwrap().finish().unwrap();
        let (engine, folder) =
            (Arc::new(Engine::new(MemoryMode::Portable).unwrap()), tempfile::tempdir().unwrap());
        let file = folder.path().join("image");
        std::fs::write(&file, &rewritten.memory).unwrap();
        let image = Image::open(&file, Machine::unbooted(1)).unwrap();
        let launch =
            Launch { argv: &[], environment: &[], link: |_| Ok(()), interrupt: |_| Ok(()) };
        let module = engine.compile(&rewritten.wasm).unwrap();
        let program = Arc::new(Program::new(engine, &module, launch, image).unwrap());
        let mut interpreter = Interpreter::start(program, MemoryBudget::unlimited(), None).unwrap();
        let limits = FileLimits { bytes: 0, files: 0, open_files: 8, free_disk: 0 };
        let workspace = Arc::new(Workspace::new(folder.path().into(), limits));
        let files = Files::attach(workspace, "test", Vec::new(), OpenFiles::default(), Undone::No);
        let output = Arc::new(Output::new(0, OutputMode::Collected));
        let cell = CellContext::new(
            files,
            Streams::new(Vec::new(), output, 0),
            Arc::default(),
            MEMORY_LIMIT,
        );
        let (result, _) = interpreter.run(cell, |guest| {
            door::open(guest, services.into_iter().collect())?;
            work(guest)
        });
        result.unwrap()
    };
    spawn_guest_thread(run).unwrap().join().unwrap()
}

fn request(service: &str) -> ServiceRequest<'_> {
    ServiceRequest { service, header: b"{}", body: Span::default() }
}

/// The same service twice, as `inline` and as `threaded`.
fn both_ways(serve: fn(&mut Call<'_>) -> Result<Answer>) -> Vec<Service> {
    vec![Service::inline("inline", serve), Service::threaded("threaded", serve)]
}

/// A service named `gate`, each call of which is answered when the sender lets one through.
fn gate() -> (mpsc::Sender<()>, Service) {
    let (open, opened) = mpsc::channel();
    let opened = Mutex::new(opened);
    let serve = move |_: &mut Call<'_>| {
        opened.lock().recv().map_err(|_| ServiceError::Stopped)?;
        Ok(Answer::body("through"))
    };
    (open, Service::threaded("gate", serve))
}

/// A service named `endless`, and word of each call of it that has been told to stop.
fn endless() -> (Receiver<()>, Service) {
    let (tell, told) = mpsc::channel();
    let serve = move |call: &mut Call<'_>| {
        while call.check_stop().is_ok() {
            std::thread::sleep(Duration::from_millis(1));
        }
        tell.send(()).unwrap();
        Err(ServiceError::Stopped)
    };
    (told, Service::inline("endless", serve))
}

#[test]
fn no_two_standard_services_share_a_name() {
    let services = Services::standard();
    let all = services.0.iter().flat_map(|group| group.iter());
    let names: std::collections::HashSet<_> = all.clone().map(|each| each.name).collect();
    assert_eq!(names.len(), all.count());
}

#[test]
fn a_cell_has_only_the_services_that_it_was_handed() {
    let answer = in_cell(Vec::new(), |guest| door::call(guest, &request("digest")));
    assert_eq!(answer.unwrap_err().code(), "ERR_NO_SUCH_SERVICE");
}

#[test]
fn a_service_gets_the_header_and_the_body_on_either_thread() {
    let echo = |call: &mut Call<'_>| {
        let (header, body): (serde_json::Value, _) = (call.header()?, call.owned_body()?);
        call.answer(&header, &[&body, b"!"])
    };
    in_cell(both_ways(echo), |guest| {
        guest.write(8, b"body")?;
        for service in ["inline", "threaded"] {
            let request =
                ServiceRequest { service, header: b"[1]", body: Span { address: 8, length: 4 } };
            let expected = Answer { header: "[1]".into(), body: b"body!".into() };
            assert_eq!(door::call(guest, &request)?, Ok(expected));
        }
        Ok(())
    });
}

#[test]
fn memory_is_counted_until_the_call_ends() {
    let greedy = |call: &mut Call<'_>| {
        let mebibytes: u64 = call.header()?;
        call.take(mebibytes << 20).map(|()| Answer::body([]))
    };
    in_cell(both_ways(greedy), |guest| {
        for service in ["inline", "threaded"] {
            for _ in 0..3 {
                assert!(
                    door::call(guest, &ServiceRequest { header: b"10", ..request(service) })?
                        .is_ok()
                );
            }
            assert_eq!(guest.cell()?.shortage, None);
            let refused = door::call(guest, &ServiceRequest { header: b"16", ..request(service) })?;
            assert_eq!(refused.unwrap_err().code(), "ERR_OUT_OF_MEMORY");
            assert_eq!(guest.cell()?.shortage.take(), Some(Shortage::Interpreter(MEMORY_LIMIT)));
        }
        Ok(())
    });
}

#[test]
fn a_panic_is_an_error_for_the_guest() {
    in_cell(both_ways(|_| panic!("broken")), |guest| {
        let panicked = Err(ServiceError::Panicked("broken".into()));
        assert_eq!(door::call(guest, &request("inline"))?, panicked);
        assert_eq!(door::call(guest, &request("threaded"))?, panicked);
        door::submit(guest, 1, &request("inline"))?.unwrap();
        assert_eq!(door::collect(guest, 1)?, panicked);
        Ok(())
    });
}

#[test]
fn a_body_outside_memory_is_a_trap() {
    in_cell(both_ways(|call| Ok(Answer::body(call.body()?))), |guest| {
        let body = Span { address: 65_000, length: 1000 };
        for service in ["inline", "threaded"] {
            assert!(door::call(guest, &ServiceRequest { body, ..request(service) }).is_err());
        }
        Ok(())
    });
}

#[test]
fn a_service_that_blocks_does_not_delay_a_stop() {
    let ((_open, gate), (_told, endless)) = (gate(), endless());
    for (service, name) in [(gate, "gate"), (endless, "endless")] {
        in_cell(vec![service], move |guest| {
            guest.cell()?.stop.allow(Duration::from_millis(30));
            assert_eq!(door::call(guest, &request(name))?, Err(ServiceError::Stopped));
            assert!(guest.cell()?.interrupted.is_some());
            Ok(())
        });
    }
}

#[test]
fn submitted_calls_are_answered_in_any_order() {
    let ((open, gate), quick) = (gate(), Service::inline("quick", |_| Ok(Answer::body("quick"))));
    in_cell(vec![gate, quick], move |guest| {
        door::submit(guest, 1, &request("gate"))?.unwrap();
        assert!(door::submit(guest, 1, &request("quick"))?.is_err());
        door::submit(guest, 2, &request("quick"))?.unwrap();
        assert_eq!(door::wait(guest, &[1, 2], LONG)?, [2]);
        assert_eq!(door::collect(guest, 2)?, Ok(Answer::body("quick")));
        assert!(door::wait(guest, &[1], Duration::from_millis(5))?.is_empty());
        open.send(()).unwrap();
        assert_eq!(door::wait(guest, &[1], LONG)?, [1]);
        assert_eq!(door::collect(guest, 1)?, Ok(Answer::body("through")));
        assert_eq!(door::collect(guest, 1)?.unwrap_err().code(), "ERR_NO_SUCH_CALL");
        Ok(())
    });
}

#[test]
fn a_call_ends_when_it_is_cancelled_or_its_cell_ends() {
    let (told, endless) = endless();
    let told = in_cell(vec![endless], move |guest| {
        door::submit(guest, 1, &request("endless"))?.unwrap();
        door::submit(guest, 2, &request("endless"))?.unwrap();
        door::cancel(guest, 1)?;
        told.recv_timeout(LONG).unwrap();
        assert!(told.recv_timeout(Duration::from_millis(20)).is_err());
        Ok(told)
    });
    told.recv_timeout(LONG).unwrap();
}

#[test]
fn a_cell_cannot_start_threads_without_bound() {
    let (_open, gate) = gate();
    in_cell(vec![gate], |guest| {
        let mut started = 0;
        // Cancelling frees the id, but the thread is still blocked.
        while door::submit(guest, 1, &request("gate"))?.is_ok() {
            door::cancel(guest, 1)?;
            started += 1;
        }
        assert_eq!(started, MOST_SUBMITTED + 1);
        Ok(())
    });
}

#[test]
fn a_frame_that_makes_no_sense_is_not_served() {
    in_cell(both_ways(|_| Ok(Answer::body("ok"))), |guest| {
        let mut serve = |frame: &str| {
            guest.write(0, frame.as_bytes()).unwrap();
            let span = Span { address: 0, length: frame.len().try_into().unwrap() };
            frames::serve(guest, span).unwrap().map(|answer| frames::encode(answer).concat())
        };
        assert_eq!(serve("call inline\n{}\n").unwrap(), b"{\"header\":null}\nok");
        assert_eq!(serve("wait NaN 7\n").unwrap(), b"{\"header\":[7]}\n");
        for frame in ["", "call inline", "call\n", "submit x inline\n{}\n", "wait 1 x\n", "dance\n"]
        {
            assert_eq!(serve(frame), None, "{frame:?}");
        }
        Ok(())
    });
}
