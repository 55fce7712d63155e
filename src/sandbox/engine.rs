//! The wasmtime engine.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use wasmtime::{Collector, Config, Module};

use super::alarm::Watchman;
use super::mapping::Maps;
use super::threads::{THREAD_STACK, WASM_STACK};
use super::tracking::Tracking;
use super::{checks, faults, mapping};

/// The collector's heap holds only exceptions in flight.
const EXCEPTION_HEAP: u64 = 64 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MemoryMode {
    /// Maps memory from files and tracks its changes, as far as the system allows.
    Fastest,
    /// Does as Windows must: maps only images, and finds changes by protecting pages.
    Portable,
}

pub(crate) struct Engine {
    pub(super) wasmtime: wasmtime::Engine,
    pub(super) maps: Maps,
    pub(super) tracking: Tracking,
    pub(super) watchman: Watchman,
}

impl Engine {
    pub(crate) fn new(mode: MemoryMode) -> wasmtime::Result<Self> {
        let maps = match (mode, Maps::most()) {
            (MemoryMode::Portable, Maps::ImagesAndCheckpoints) => Maps::Images,
            (_, most) => most,
        };
        Self::mapping(maps)
    }

    pub(super) fn mapping(maps: Maps) -> wasmtime::Result<Self> {
        let mut config = Config::new();
        config
            .wasm_exceptions(true)
            .collector(Collector::DeferredReferenceCounting)
            .gc_heap_reservation(EXCEPTION_HEAP)
            .gc_heap_guard_size(0)
            .gc_heap_may_move(false)
            // wasmtime has not fuzzed this yet, so `checks` lets only its own hints through.
            .wasm_branch_hinting(true)
            .max_wasm_stack(WASM_STACK)
            .async_stack_size(THREAD_STACK)
            .memory_init_cow(false)
            .memory_may_move(false)
            // Through a Mach port, wasmtime would hear of a write to a protected page before we do.
            .macos_use_mach_ports(false)
            // Guests report their own errors, and these tables slow every start.
            .wasm_backtrace_max_frames(None)
            .generate_address_map(false)
            .native_unwind_info(cfg!(windows));
        if maps != Maps::Nothing {
            mapping::own_memory(&mut config);
        }
        let wasmtime = wasmtime::Engine::new(&config)?;
        faults::install(&wasmtime);
        Ok(Self { wasmtime, maps, tracking: Tracking::best(maps), watchman: Watchman::start()? })
    }

    /// How a checkpoint finds what a cell has changed, in words for the operator.
    pub(crate) fn memory_tracking(&self) -> &'static str {
        match (self.maps, &self.tracking) {
            (Maps::Nothing, _) => "images are copied, and every page is compared after each cell",
            (_, Tracking::Pagemap(_)) => {
                "images are mapped, and the kernel tells which pages changed"
            }
            (_, Tracking::Protection { .. }) => {
                "images are mapped, and write protection tells which pages changed"
            }
            (_, Tracking::Comparison) => {
                "images are mapped, and every page is compared after each cell"
            }
        }
    }

    /// Differs between engines that cannot load each other's compiled code.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.wasmtime.precompile_compatibility_hash(), checks::REVISION).hash(&mut hasher);
        hasher.finish()
    }

    pub(crate) fn compile(&self, wasm: &[u8]) -> wasmtime::Result<Module> {
        let wasm = checks::add(wasm)?;
        // An engine keeps its compiler's buffers for life, so one is made for the purpose.
        let code = wasmtime::Engine::new(self.wasmtime.config())?.precompile_module(&wasm)?;
        // SAFETY: these are the very bytes that wasmtime has just made, for this configuration.
        unsafe { Module::deserialize(&self.wasmtime, code) }
    }

    /// Loads a file that holds the output of `Module::serialize`.
    pub(crate) fn load_compiled(&self, file: &Path) -> wasmtime::Result<Module> {
        // SAFETY: the file is native code, so it must be one that we wrote. It lies in the user's
        // private runtime folder, which no mount may overlap, is checked against its hash when it
        // has been touched, and is only ever replaced by a rename.
        unsafe {
            // A `noexec` mount, and wine, refuse to map it as code. Then it is read.
            Module::deserialize_file(&self.wasmtime, file)
                .or_else(|_| Module::deserialize(&self.wasmtime, std::fs::read(file)?))
        }
    }
}

/// An engine for a test's own modules. All engines of a process must catch traps in the same way.
#[cfg(test)]
pub(crate) fn plain_engine() -> wasmtime::Engine {
    wasmtime::Engine::new(Config::new().macos_use_mach_ports(false)).unwrap()
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use std::ops::Range;

    use wasmtime::{Instance, Store};

    use super::*;

    /// Whether all of `range` lies in one mapping that can be neither read nor written.
    fn is_guard(range: Range<usize>) -> bool {
        std::fs::read_to_string("/proc/self/maps").unwrap().lines().any(|line| {
            let fields: Vec<_> = line.splitn(3, ['-', ' ']).collect();
            let address = |index| usize::from_str_radix(fields[index], 16).unwrap();
            address(0) <= range.start && range.end <= address(1) && fields[2].starts_with("---p")
        })
    }

    #[test]
    fn memory_has_a_guard_on_each_side() {
        let wasm = wat::parse_str(r#"(module (memory (export "memory") 1))"#).unwrap();
        for mode in [Maps::ImagesAndCheckpoints, Maps::Nothing] {
            let engine = Engine::mapping(mode).unwrap().wasmtime;
            let mut store = Store::new(&engine, ());
            // Without the checks, whose second memory could lie just below and pass for a guard.
            let module = Module::new(&engine, &wasm).unwrap();
            let instance = Instance::new(&mut store, &module, &[]).unwrap();
            let memory = instance.get_memory(&mut store, "memory").unwrap();
            let guard = usize::try_from(engine.get_memory_guard_size()).unwrap();
            let start = memory.data_ptr(&store).addr();
            let (end, reach) = (start + memory.data_size(&store), start + (4 << 30) + guard);
            assert!(guard > 0 && !is_guard(start..end), "{mode:?}");
            assert!(is_guard(start - guard..start), "{mode:?}");
            assert!(is_guard(end..reach), "{mode:?}");
        }
    }
}
