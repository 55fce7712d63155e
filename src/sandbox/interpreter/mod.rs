//! One guest: started from an image and a checkpoint, then run a cell at a time.

mod saving;

use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use wasmtime::{
    AsContextMut, Caller, Global, Instance, InstancePre, Linker, Memory, Module, Store, Trap, Val,
    ValType, format_err,
};
use wasmtime_wasi::WasiCtxBuilder;

use super::account::Account;
use super::budget::Charge;
use super::clock::Clock;
use super::dlmalloc::Heap;
use super::freed::Freed;
use super::mapping::Maps;
use super::memory::{Backing, Layer};
use super::tracking::Tracker;
use super::{
    BLOCK, BlockSet, CellContext, Engine, Guest, Host, Image, Machine, MemoryBudget, PAGE, Pages,
    Shortage, alarm, wasi,
};

/// A module exports its mutable globals under this prefix, numbered from 0.
pub(crate) const STATE_GLOBAL_PREFIX: &str = "cellkeep.global.";
/// What an interpreter costs beyond its own growth: its instance and the image pages it writes.
const BASE_CHARGE: u64 = 2 << 20;

/// What a runtime asks of the sandbox.
#[derive(Clone, Copy)]
pub(crate) struct Launch {
    pub(crate) argv: &'static [&'static str],
    pub(crate) environment: &'static [(&'static str, &'static str)],
    /// Defines the module's imports other than WASI.
    pub(crate) link: fn(&mut Linker<Host>) -> wasmtime::Result<()>,
    /// Asks the guest to stop, at most once a cell, from wherever it is running or sleeping. It also
    /// tells of each signal, if the guest has asked for that.
    pub(crate) interrupt: fn(&mut Guest<'_>) -> wasmtime::Result<()>,
}

/// A linked module with the image that its interpreters start from.
pub(crate) struct Program {
    engine: Arc<Engine>,
    linked: InstancePre<Host>,
    pub(super) launch: Launch,
    pub(crate) image: Image,
    /// Looked for when an interpreter first outgrows the image.
    heap: OnceLock<Option<Heap>>,
}

impl Program {
    pub(crate) fn new(
        engine: Arc<Engine>,
        module: &Module,
        launch: Launch,
        image: Image,
    ) -> wasmtime::Result<Self> {
        let mut linker = Linker::new(&engine.wasmtime);
        wasi::link(&mut linker)?;
        linker.func_wrap(alarm::ANSWER.0, alarm::ANSWER.1, |mut caller: Caller<'_, Host>| {
            Guest::of(&mut caller).answer_alarm()
        })?;
        (launch.link)(&mut linker)?;
        // A module built for another host may import more than its driver ever reaches.
        linker.define_unknown_imports_as_traps(module)?;
        let linked = linker.instantiate_pre(module)?;
        Ok(Self { linked, engine, launch, image, heap: OnceLock::new() })
    }

    /// The blocks of an interpreter's `memory`, beyond the image, that its allocator holds free.
    fn free_blocks(&self, memory: &[u8]) -> BlockSet {
        let image = self.image.bytes();
        let find = || *self.heap.get_or_init(|| Heap::find(image));
        let heap = (memory.len() > image.len()).then(find).flatten();
        heap.map(|heap| heap.free_blocks(memory, self.image.machine.blocks)).unwrap_or_default()
    }
}

/// A checkpoint to lay over the image. Every page that it names lies within the machine's memory.
#[derive(Clone, Copy)]
pub(crate) struct Stored<'a> {
    pub(crate) machine: &'a Machine,
    pub(crate) pages: &'a Pages,
    pub(crate) file: &'a File,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum StartError {
    #[error(transparent)]
    Memory(#[from] Shortage),
    #[error("{0:#}")]
    Failed(#[from] wasmtime::Error),
}

/// How a guest ended in the middle of a cell. Its memory is then of no further use.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Ended {
    #[error("the interpreter exited with status {0}")]
    Exited(i32),
    #[error("the interpreter did not stop when asked")]
    Stopped,
    #[error("the interpreter crashed: {0}")]
    Crashed(String),
    #[error(
        "the checkpoint or the runtime under the interpreter was cut, changed or replaced by \
         another program, so its output cannot be trusted"
    )]
    Undermined,
}

impl From<wasmtime::Error> for Ended {
    fn from(error: wasmtime::Error) -> Self {
        if let Some(ended) = error.downcast_ref::<Self>() {
            return ended.clone();
        }
        Self::Crashed(match error.downcast_ref::<Trap>() {
            Some(Trap::StackOverflow) => "its stack overflowed".into(),
            Some(Trap::UnreachableCodeReached) => "it aborted".into(),
            Some(Trap::MemoryOutOfBounds) => {
                "it reached outside its memory; the likely cause is a size too large \
                for 32-bit memory (4 GiB), or recursion too deep"
                    .into()
            }
            _ => format!("{error:#}"),
        })
    }
}

pub(crate) struct Interpreter {
    program: Arc<Program>,
    // These two come before `store`, whose memory they must not outlive.
    layer: Layer,
    tracker: Tracker,
    store: Store<Host>,
    memory: Memory,
    alarm_memory: Memory,
    globals: Vec<Global>,
    clock: Clock,
    freed: Freed,
}

impl Interpreter {
    pub(crate) fn start(
        program: Arc<Program>,
        budget: Arc<MemoryBudget>,
        stored: Option<Stored<'_>>,
    ) -> Result<Self, StartError> {
        let machine = stored.map_or(&program.image.machine, |stored| stored.machine);
        let mut interpreter = Self::from_image(program.clone(), budget, machine)?;
        if let Some(Stored { pages, file, .. }) = stored {
            let Self { store, memory, layer, .. } = &mut interpreter;
            let memory = memory.data_mut(store);
            layer
                .lay_checkpoint(memory, &program.image, pages, file)
                .map_err(wasmtime::Error::from)?;
        }
        Ok(interpreter)
    }

    /// Starts a copy of a running guest, without its stack of calls. The frames in its linear memory
    /// are copied, so a function that is called in the copy can use the data in them.
    pub(crate) fn copy_of(guest: &mut Guest<'_>) -> Result<Self, StartError> {
        let (instance, _) = guest.exports()?;
        let globals = bits_of(&state_globals(instance, guest.store()), guest.store());
        let (memory, host) = guest.memory_and_host()?;
        let blocks = u32::try_from(memory.len() / BLOCK).map_err(wasmtime::Error::from)?;
        let machine = Machine { blocks, globals, clock: host.clock.pause() };
        let mut copy = Self::from_image(host.program.clone(), host.charge.budget(), &machine)?;
        // The stack comes first, and grows down: what is under its pointer is unused.
        let stack_pointer = machine.globals.first().and_then(|bits| usize::try_from(*bits).ok());
        let start = (stack_pointer.unwrap_or(0) / PAGE * PAGE).min(memory.len());
        let (image, theirs) = (host.program.image.bytes(), copy.memory.data_mut(&mut copy.store));
        for (at, page) in (start..).step_by(PAGE).zip(memory[start..].chunks(PAGE)) {
            if page != image.get(at..at + PAGE).unwrap_or(&[0; PAGE]) {
                theirs[at..at + PAGE].copy_from_slice(page);
            }
        }
        Ok(copy)
    }

    fn from_image(
        program: Arc<Program>,
        budget: Arc<MemoryBudget>,
        machine: &Machine,
    ) -> Result<Self, StartError> {
        let is_copied = program.engine.maps == Maps::Nothing;
        let shared = if is_copied { 0 } else { program.image.machine.memory_bytes() };
        let mut charge = Charge::new(budget);
        charge.grow(BASE_CHARGE + machine.memory_bytes().saturating_sub(shared))?;
        let mut interpreter = Self::instantiate(program.clone(), machine, charge)?;
        let Self { store, memory, layer, .. } = &mut interpreter;
        layer.lay_image(memory.data_mut(store), &program.image).map_err(wasmtime::Error::from)?;
        Ok(interpreter)
    }

    /// Makes an instance with the machine's globals and size of memory.
    fn instantiate(
        program: Arc<Program>,
        machine: &Machine,
        charge: Charge,
    ) -> wasmtime::Result<Self> {
        wasmtime::ensure!(
            machine.blocks >= program.image.machine.blocks,
            "the checkpoint is smaller than its image"
        );
        let host = Host {
            wasi: WasiCtxBuilder::new().build_p1(),
            exports: None,
            program: program.clone(),
            clock: machine.clock.resume(),
            cell: None,
            alarm: None,
            account: Account::default(),
            charge,
        };
        let mut store = Store::new(&program.engine.wasmtime, host);
        store.limiter(|host| host);
        let instance = program.linked.instantiate(&mut store)?;
        let [Some(memory), Some(alarm_memory)] =
            ["memory", alarm::MEMORY_EXPORT].map(|name| instance.get_memory(&mut store, name))
        else {
            wasmtime::bail!("the module exports no memory");
        };
        let missing = u64::from(machine.blocks).saturating_sub(memory.size(&store));
        memory.grow(&mut store, missing)?;
        store.data_mut().exports = Some((instance, memory));
        let globals = state_globals(instance, &mut store);
        for (global, bits) in globals.iter().zip(&machine.globals) {
            let value = match global.ty(&store).content() {
                ValType::I32 => Val::I32(u32::try_from(*bits)?.cast_signed()),
                _ => Val::I64(bits.cast_signed()),
            };
            global.set(&mut store, value)?;
        }
        // SAFETY: the memory comes from this engine, the layer is given no other, and both `start`
        // and `remap` drop the interpreter on an error.
        let layer = unsafe { Layer::new(&program.engine) };
        let (clock, tracker, freed) = (machine.clock, Tracker::Unused, Freed::default());
        Ok(Self { program, store, memory, alarm_memory, globals, clock, layer, tracker, freed })
    }

    /// Runs `work` as one cell, and gives the cell back. The thread must come from
    /// `spawn_guest_thread`. After an error the interpreter must be dropped.
    pub(crate) fn run<T>(
        &mut self,
        cell: CellContext,
        work: impl FnOnce(&mut Guest<'_>) -> wasmtime::Result<T>,
    ) -> (Result<T, Ended>, CellContext) {
        // A process is not charged for the image, which it shares with any number of others.
        let linear = self.memory().len() as u64;
        let counted = if cell.stop.is_for_process() { self.charged_bytes() } else { linear };
        let account = Account::new(&cell.shared.memory, linear, counted);
        let stop = cell.stop.clone();
        self.begin_tracking(stop.is_for_process());
        let words = NonNull::from(self.alarm_memory.data_mut(&mut self.store)).cast();
        let host = self.store.data_mut();
        (host.cell, host.account, host.clock) = (Some(cell), account, self.clock.resume());
        let backing = self.layer.backing.clone();
        let Self { program, store, tracker, .. } = self;
        let watched = |alarm: &Arc<alarm::Alarm>| {
            store.data_mut().alarm = Some(alarm.clone());
            tracker.during(|| catch_unwind(AssertUnwindSafe(|| work(&mut Guest::of(store)))))
        };
        // SAFETY: that memory never moves or grows, and is dropped only with the store.
        let result = unsafe { program.engine.watchman.watch(words, backing, stop, watched) };
        let host = self.store.data_mut();
        self.clock = host.clock.pause();
        #[expect(clippy::expect_used, reason = "it was put there above, and nothing else takes it")]
        let mut cell = host.cell.take().expect("the cell is in the store");
        cell.scratch.clear();
        let result = result.unwrap_or_else(|_| {
            Err(format_err!("a call into the host panicked; please report this"))
        });
        if host.alarm.as_ref().is_some_and(|alarm| alarm.has_too_much_stack()) {
            cell.shortage = Some(Shortage::Stacks);
        }
        let trapped = host.alarm.take().and_then(|alarm| alarm.trapped());
        cell.interrupted = cell.interrupted.or(trapped);
        let ended = |error| if trapped.is_some() { Ended::Stopped } else { Ended::from(error) };
        (if self.is_intact() { result.map_err(ended) } else { Err(Ended::Undermined) }, cell)
    }

    /// Whether its memory still has all its pages, and its image is unchanged. If not, nothing that
    /// has been read from it may be stored. Changes within a checkpoint are for its log to find.
    pub(crate) fn is_intact(&self) -> bool {
        self.program.image.is_intact()
            && !self.layer.backing.as_ref().is_some_and(Backing::is_broken)
    }

    pub(crate) fn memory(&self) -> &[u8] {
        self.memory.data(&self.store)
    }

    pub(crate) fn processor_time(&self) -> Duration {
        Duration::from_nanos(self.clock.busy)
    }

    /// The interpreter's share of the memory budget.
    pub(crate) fn charged_bytes(&self) -> u64 {
        self.store.data().charge.bytes()
    }

    pub(crate) fn machine(&mut self) -> Machine {
        let globals = bits_of(&self.globals, &mut self.store);
        let blocks = u32::try_from(self.memory.size(&self.store)).unwrap_or(u32::MAX);
        Machine { blocks, globals, clock: self.clock }
    }
}

fn state_globals(instance: Instance, mut store: impl AsContextMut) -> Vec<Global> {
    let global =
        |number| instance.get_global(&mut store, &format!("{STATE_GLOBAL_PREFIX}{number}"));
    (0..).map_while(global).collect()
}

fn bits_of(globals: &[Global], mut store: impl AsContextMut) -> Vec<u64> {
    let bits = globals.iter().map(|global| match global.get(&mut store) {
        Val::I32(value) => value.cast_unsigned().into(),
        other => other.i64().unwrap_or(0).cast_unsigned(),
    });
    bits.collect()
}
