//! A small guest, written to by every route, under every way of tracking that this system has.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::sync::Arc;

use fastrand::Rng;

use super::Tracking;
use crate::sandbox::mapping::{self, Maps};
use crate::sandbox::{
    BLOCK, CellContext, Ended, Engine, Guest, Image, Interpreter, Launch, Machine, MemoryBudget,
    Output, OutputMode, PAGE, Pages, Program, Stored, Streams, spawn_guest_thread,
};
use crate::seeds::seeds;
use crate::workspace::{FileLimits, Files, GuestPath, OpenFiles, OpenMode, Undone, Workspace};

const IMAGE_BLOCKS: u32 = 8;
const GUEST: &str = r#"(module
  (import "wasi_snapshot_preview1" "fd_read" (func $read (param i32 i32 i32 i32) (result i32)))
  (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
  (memory (export "memory") 1)
  (func (export "grow") (param i32) (drop (memory.grow (local.get 0))))
  (func (export "load") (param i32) (result i32) (i32.load8_u (local.get 0)))
  (func (export "store") (param i32 i64) (i64.store (local.get 0) (local.get 1)))
  (func (export "fill") (param i32 i32 i32) (memory.fill (local.get 0) (local.get 1) (local.get 2)))
  (func (export "copy") (param i32 i32 i32) (memory.copy (local.get 0) (local.get 1) (local.get 2)))
  (func (export "random") (param i32 i32) (result i32) (call $random (local.get 0) (local.get 1)))
  (func (export "read") (param $fd i32) (param $to i32) (param $length i32) (result i32)
    (i32.store (i32.const 0) (local.get $to))
    (i32.store (i32.const 4) (local.get $length))
    (call $read (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8))))"#;

/// What is mapped, and the way of tracking if it is not the best for that.
type Way = (Maps, Option<fn() -> Tracking>);

fn protection() -> Tracking {
    Tracking::Protection { page_size: mapping::page_size() }
}

/// As on Apple silicon.
fn protection_of_large_pages() -> Tracking {
    Tracking::Protection { page_size: mapping::page_size().max(16384) }
}

fn protecting_ways() -> [Way; 3] {
    let most = Maps::most();
    [(Maps::Images, None), (most, Some(protection)), (most, Some(protection_of_large_pages))]
}

fn all_ways() -> impl Iterator<Item = Way> {
    let most = Maps::most();
    let others: [Way; 3] =
        [(most, None), (most, Some(|| Tracking::Comparison)), (Maps::Nothing, None)];
    protecting_ways().into_iter().chain(others)
}

/// Runs `test` with a new guest for each of the ways.
fn in_each(ways: impl IntoIterator<Item = Way>, test: fn(Bench)) {
    for (number, way) in ways.into_iter().enumerate() {
        println!("way {number}");
        spawn_guest_thread(move || test(Bench::new(way))).unwrap().join().unwrap();
    }
}

struct Bench {
    interpreter: Interpreter,
    program: Arc<Program>,
    pages: Pages,
    log: File,
    folder: tempfile::TempDir,
}

impl Bench {
    fn new((maps, tracking): Way) -> Self {
        let mut engine = Engine::mapping(maps).unwrap();
        engine.tracking = tracking.map_or(engine.tracking, |make| make());
        let (folder, mut bytes) = (tempfile::tempdir().unwrap(), vec![0; 8 * BLOCK]);
        Rng::with_seed(0).fill(&mut bytes);
        let file = folder.path().join("image");
        std::fs::create_dir(folder.path().join("workspace")).unwrap();
        std::fs::write(folder.path().join("workspace/file"), &bytes).unwrap();
        std::fs::write(&file, bytes).unwrap();
        let image = Image::open(&file, Machine::unbooted(IMAGE_BLOCKS)).unwrap();
        let module = engine.compile(&wat::parse_str(GUEST).unwrap()).unwrap();
        let launch =
            Launch { argv: &[], environment: &[], link: |_| Ok(()), interrupt: |_| Ok(()) };
        let program = Arc::new(Program::new(engine.into(), &module, launch, image).unwrap());
        let interpreter = Interpreter::start(program.clone(), MemoryBudget::unlimited(), None);
        let (pages, log) = (Pages::default(), tempfile::tempfile().unwrap());
        Self { interpreter: interpreter.unwrap(), program, pages, log, folder }
    }

    fn run<T>(
        &mut self,
        work: impl FnOnce(&mut Guest<'_>) -> wasmtime::Result<T>,
    ) -> Result<T, Ended> {
        let limits = FileLimits { bytes: 0, files: 0, open_files: 64, free_disk: 0 };
        let workspace = Arc::new(Workspace::new(self.folder.path().into(), limits));
        let files = Files::attach(workspace, "test", Vec::new(), OpenFiles::default(), Undone::No);
        let streams = Streams::new(Vec::new(), Output::new(0, OutputMode::Collected).into(), 0);
        self.interpreter.run(CellContext::new(files, streams, Arc::default(), u64::MAX), work).0
    }

    /// Stores what has changed, as a log does.
    fn save(mut self) -> Self {
        let changes = self.interpreter.changes(&self.pages, &self.log).unwrap();
        let offset = self.log.seek(SeekFrom::End(0)).unwrap().next_multiple_of(BLOCK as u64);
        self.log.seek(SeekFrom::Start(offset)).unwrap();
        for range in changes.delta.ranges() {
            self.log.write_all(&self.interpreter.memory()[range]).unwrap();
        }
        self.pages.apply(changes.delta, offset);
        let remapped = self.interpreter.remap(&changes.to_remap, &self.pages, &self.log);
        Self { interpreter: remapped.unwrap().0, ..self }
    }

    /// Checks that the memory is what is stored.
    fn check(&mut self) {
        let (blocks, image) = (self.interpreter.machine().blocks, self.program.image.bytes());
        let stored = self.pages.restore(blocks, image, &self.log).unwrap();
        assert!(stored == self.interpreter.memory(), "a change was lost");
    }

    fn restart(&mut self) {
        let machine = &self.interpreter.machine();
        let stored = Some(Stored { machine, pages: &self.pages, file: &self.log });
        self.interpreter =
            Interpreter::start(self.program.clone(), MemoryBudget::unlimited(), stored).unwrap();
    }
}

const ROUTES: u8 = 9;

/// Writes somewhere in the guest's memory, by one of the routes.
fn scribble(guest: &mut Guest<'_>, route: u8, random: &mut Rng) -> wasmtime::Result<()> {
    let size = u32::try_from(guest.memory_size())?;
    let longest = [20, 9000, 200_000, 1_500_000][random.usize(..4)].min(size / 2);
    let length = random.u32(8..longest);
    let (to, from) = (random.u32(..size - length), random.u32(..size - length));
    let read = |guest: &mut Guest<'_>, path: &[u8]| {
        let mode = OpenMode { read: true, ..OpenMode::default() };
        let fd = guest.cell()?.fds.open(&GuestPath::root().join_bytes(path).unwrap(), mode);
        guest.call::<_, u32>("read", (fd.unwrap().0, to, length))
    };
    match route {
        // Across the border of two pages.
        0 => guest.call("store", ((to & !4095).saturating_sub(4), random.i64(..)))?,
        1 => guest.call("fill", (to, random.u32(..256), length))?,
        2 => guest.call("copy", (to, from, length))?,
        3 => assert_eq!(guest.call::<_, u32>("random", (to, length))?, 0),
        4 => assert_eq!(read(guest, b"workspace/file")?, 0),
        5 => assert_eq!(read(guest, b"dev/urandom")?, 0),
        6 => random.fill(guest.bytes(to, length)?),
        7 => std::thread::scope(|scope| {
            let (first, second) = guest.bytes(to, length)?.split_at_mut(length as usize / 2);
            for (half, value) in [(first, random.u8(..)), (second, random.u8(..))] {
                scope.spawn(move || half.fill(value));
            }
            wasmtime::Result::<()>::Ok(())
        })?,
        _ => {
            guest.call::<_, ()>("grow", [1, 2, 17][random.usize(..3)])?;
            guest.call("store", (size + random.u32(..65_000), -1_i64))?
        }
    }
    Ok(())
}

#[test]
fn a_change_by_any_route_reaches_the_checkpoint() {
    in_each(all_ways(), |mut bench| {
        for mut random in seeds(0..1).map(Rng::with_seed) {
            for route in (0..ROUTES).cycle().take(5 * usize::from(ROUTES)) {
                bench.run(|guest| scribble(guest, route, &mut random)).unwrap();
                match random.u8(..12) {
                    // A checkpoint that was found, and could not be written.
                    0 => drop(bench.interpreter.changes(&bench.pages, &bench.log).unwrap()),
                    choice => {
                        bench = bench.save();
                        bench.check();
                        if choice < 3 {
                            bench.restart();
                            bench.check();
                        }
                    }
                }
            }
        }
    });
}

/// After the first rounds a new thread takes an old one's stack, so the cell's own has no fault.
#[test]
fn a_write_from_another_thread_reaches_the_checkpoint() {
    in_each(all_ways(), |mut bench| {
        for address in (0..IMAGE_BLOCKS << 16).step_by(3 * PAGE) {
            let flip = |guest: &mut Guest<'_>| {
                let bytes = guest.bytes(address, 1)?;
                std::thread::scope(|scope| scope.spawn(|| bytes[0] ^= 1).join().unwrap());
                Ok(())
            };
            bench.run(flip).unwrap();
            bench = bench.save();
            bench.check();
        }
    });
}

#[test]
fn an_access_out_of_bounds_still_traps() {
    type Access<'a> = &'a dyn Fn(&mut Guest<'_>) -> wasmtime::Result<()>;
    in_each(all_ways(), |mut bench| {
        let end = IMAGE_BLOCKS << 16;
        for address in [end, end + 70_000, u32::MAX - 8] {
            let accesses: [Access<'_>; 4] = [
                &|guest| guest.call::<_, u32>("load", address).map(drop),
                &|guest| guest.call("store", (address, 1_i64)),
                &|guest| guest.call("store", (address - 4, 1_i64)),
                &|guest| guest.call("fill", (address - 4, 1, 8)),
            ];
            for access in accesses {
                bench.restart();
                let ended = bench.run(access).unwrap_err().to_string();
                assert!(ended.contains("it reached outside its memory"), "{ended}");
            }
        }
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_log_that_is_cut_under_protected_pages_ends_only_the_interpreter() {
    in_each(protecting_ways().into_iter().skip(1), |mut bench| {
        bench.run(|guest| guest.call::<_, ()>("grow", 40)).unwrap();
        bench.run(|guest| guest.call::<_, ()>("fill", (0, 7, 48 << 16))).unwrap();
        bench = bench.save();
        bench.restart();
        let log = bench.log.try_clone().unwrap();
        let ended = bench.run(|guest| {
            log.set_len(0)?;
            guest.call::<_, ()>("store", (20 << 16, 1_i64))
        });
        assert_eq!(ended, Err(Ended::Undermined));
    });
}

#[test]
fn pages_that_were_not_written_are_not_compared() {
    in_each(protecting_ways(), |mut bench| {
        bench.run(|guest| guest.call::<_, ()>("grow", 200)).unwrap();
        bench.run(|guest| guest.call::<_, ()>("fill", (100 << 16, 7, 108 << 16))).unwrap();
        bench = bench.save();
        bench.run(|guest| guest.call::<_, ()>("store", (150 << 16, 1_i64))).unwrap();
        // Against an empty log, any page of the 7s that is compared counts as changed.
        let delta = bench.interpreter.changes(&Pages::default(), &bench.log).unwrap().delta;
        assert!((PAGE as u64..=BLOCK as u64).contains(&delta.content_bytes()), "{delta:?}");
    });
}

#[test]
#[cfg(target_os = "linux")]
fn scattered_writes_take_a_bounded_number_of_mappings_and_give_them_back() {
    in_each(protecting_ways().into_iter().take(1), |mut bench| {
        let mappings = |bench: &Bench| {
            let memory = bench.interpreter.memory().as_ptr_range();
            let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
            let start = |line: &str| usize::from_str_radix(line.split('-').next().unwrap(), 16);
            let starts = maps.lines().map(|line| start(line).unwrap());
            starts.filter(|start| (memory.start.addr()..memory.end.addr()).contains(start)).count()
        };
        bench.run(|guest| guest.call::<_, ()>("grow", 1000)).unwrap();
        // One page in three, of which there are over 5,000.
        let mut addresses: Vec<u32> = (0..1008 << 16).step_by(3 * PAGE).collect();
        Rng::with_seed(1).shuffle(&mut addresses);
        let store = |guest: &mut Guest<'_>| {
            addresses.iter().try_for_each(|address| guest.call("store", (*address, -1_i64)))
        };
        bench.run(store).unwrap();
        assert!((100..6_010).contains(&mappings(&bench)), "{}", mappings(&bench));
        bench = bench.save();
        bench.check();
        assert_eq!(mappings(&bench), 2);
    });
}
