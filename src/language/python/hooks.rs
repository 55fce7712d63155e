//! Gives the module's C code what WASI's C library lacks: processor time, local time, waits on
//! locks, sleeps that let threads run, and the memory to raise `MemoryError` with.
//!
//! The driver supplies the last three through slots, which are words in a block of memory that the
//! allocator knows nothing of. `runtimes/python/driver/slots.py` is the other side. While a slot is
//! zero, its function does what it did before. Local variables are those of the pinned module.

use wasm_encoder::{BlockType, Function, MemArg, ValType};
use wasmtime::Result;

use crate::bundle::editor::{Editor, code};
use crate::bundle::rewrite::Rewrite;
use crate::sandbox::{BLOCK, Guest};

#[derive(Clone, Copy)]
enum Slot {
    /// The table of the time zone that is in force.
    Zone,
    /// The table of the time zone that `TZ` names.
    NamedZone,
    /// A Python function that waits for a number of nanoseconds.
    Wait,
    /// A Python list whose items are given up when an allocation fails.
    Spare,
    /// The address of the lock that is being waited for.
    Lock,
    /// A Python function that stands in for `time.sleep`.
    Sleep,
    /// Two words for the host to write a time in.
    Time,
}

/// The address of the block of slots.
#[derive(Clone, Copy)]
struct Slots(u32);

impl Slots {
    fn address(self, slot: Slot) -> i32 {
        (self.0 + 4 * slot as u32).cast_signed()
    }

    fn load(self, slot: Slot) -> Vec<u8> {
        code!(.i32_const(self.address(slot)).i32_load(word(0)))
    }
}

/// The 32-bit field at `offset`.
const fn word(offset: u64) -> MemArg {
    MemArg { offset, align: 2, memory_index: 0 }
}

/// The 64-bit field at `offset`.
const fn long(offset: u64) -> MemArg {
    MemArg { offset, align: 3, memory_index: 0 }
}

/// This must be the last edit to reserve memory: see [`slots_address`].
pub(super) fn connect(module: &mut Rewrite<'_>) -> Result<()> {
    let slots = Slots(module.reserve_memory(BLOCK.try_into()?).try_into()?);
    read_the_processor_clock(module, slots)?;
    look_up_local_time(module, slots)?;
    wait_in_the_driver(module, slots)?;
    sleep_in_the_driver(module, slots)?;
    free_memory_for_a_traceback(module, slots)
}

/// The slots are the last block of a guest that has not run yet.
pub(super) fn slots_address(guest: &Guest<'_>) -> u64 {
    guest.memory_size().saturating_sub(BLOCK as u64)
}

/// `clock`, and so `times` and Python's `process_time`, would read the monotonic clock.
fn read_the_processor_clock(module: &mut Rewrite<'_>, slots: Slots) -> Result<()> {
    const PROCESS_CLOCK: i32 = 2;

    let (read, time) = (module.function("__wasi_clock_time_get")?, slots.address(Slot::Time));
    let nanoseconds = code!(
        .i32_const(PROCESS_CLOCK).i64_const(1).i32_const(time).call(read).drop()
        .i32_const(time).i64_load(long(0)).return_()
    );
    Editor::open(module, "__clock")?.prepend(&nanoseconds).save(module);
    Ok(())
}

/// `localtime_r` asks `__secs_to_zone` for a moment's offset, which would always be UTC's. Now it
/// searches the table that `runtimes/python/driver/zones.py` describes.
fn look_up_local_time(module: &mut Rewrite<'_>, slots: Slots) -> Result<()> {
    // The parameters. All but the first are places for the answer.
    const MOMENT: u32 = 0;
    const IS_DST: u32 = 2;
    const OFFSET: u32 = 3;
    const NAME: u32 = 5;
    // The locals.
    const TABLE: u32 = 6;
    const PERIOD: u32 = 7;
    const COUNT: u32 = 8;
    const HALF: u32 = 9;
    const MIDDLE: u32 = 10;
    const HEADER_BYTES: i32 = 16;
    const PERIOD_BYTES: i32 = 24;
    /// The calendar repeats every 400 years.
    const CYCLE_SECONDS: i64 = 146_097 * 86_400;

    let index = module.function("__secs_to_zone")?;
    let utc = module.body(index)?.get_binary_reader_for_operators()?;
    let utc = utc.clone().read_bytes(utc.bytes_remaining())?;
    let into_the_cycle = code!(
        .local_get(MOMENT).local_get(TABLE).i64_load(long(0)).i64_gt_s().if_(BlockType::Empty)
            .local_get(MOMENT).local_get(TABLE).i64_load(long(0)).i64_sub()
            .i64_const(CYCLE_SECONDS).i64_rem_s()
            .local_get(TABLE).i64_load(long(0)).i64_add().local_set(MOMENT)
        .end()
    );
    // A binary search for the last period that has begun.
    let search = code!(
        .local_get(TABLE).i32_const(HEADER_BYTES).i32_add().local_set(PERIOD)
        .local_get(TABLE).i32_load(word(8)).local_set(COUNT)
        .loop_(BlockType::Empty)
            .local_get(COUNT).i32_const(1).i32_shr_u().local_tee(HALF)
            .i32_const(PERIOD_BYTES).i32_mul().local_get(PERIOD).i32_add().local_tee(MIDDLE)
            .local_get(PERIOD)
            .local_get(MIDDLE).i64_load(long(0)).local_get(MOMENT).i64_le_s()
            .select().local_set(PERIOD)
            .local_get(COUNT).local_get(HALF).i32_sub().local_tee(COUNT)
            .i32_const(1).i32_gt_u().br_if(0)
        .end()
    );
    let answer = code!(
        .local_get(OFFSET).local_get(PERIOD).i32_load(word(8)).i32_store(word(0))
        .local_get(IS_DST).local_get(PERIOD).i32_load(word(12)).i32_store(word(0))
        .local_get(NAME).local_get(PERIOD).i32_load(word(16)).local_get(TABLE).i32_add()
        .i32_store(word(0))
    );
    let mut function = Function::new([(5, ValType::I32)]);
    function.raw(slots.load(Slot::Zone)).raw(code!(.local_tee(TABLE).if_(BlockType::Empty)));
    function.raw([into_the_cycle, search, answer, code!(.return_().end())].concat());
    function.raw(utc.iter().copied());
    module.replace_body(index, function.into_raw_body());

    // In glibc `localtime`, which SQLite calls, reads `TZ` again. `localtime_r` does not.
    let tzset = [
        code!(.i32_const(slots.address(Slot::Zone))),
        slots.load(Slot::NamedZone),
        code!(.i32_store(word(0))),
    ];
    Editor::open(module, "localtime")?.prepend(&tzset.concat()).save(module);
    Ok(())
}

/// The C library aborts if it has to wait for a lock. So the driver does the waiting for a held
/// `Lock` or `RLock`, and may run a thread that releases it. Otherwise the wait fails.
fn wait_in_the_driver(module: &mut Rewrite<'_>, slots: Slots) -> Result<()> {
    const MUTEX: u32 = 0;
    const TIMEOUT: u32 = 1;
    const FLAGS: u32 = 2;
    const ARGUMENT: u32 = 3;
    const RESULT: u32 = 4;
    const STATE: MemArg = MemArg { offset: 0, align: 0, memory_index: 0 };
    const LOCKED: i32 = 1;
    /// Marks a lock of the `_thread` module, whose callers look for an exception on failure.
    const PYTHON_LOCK: i32 = 8;
    const FAILURE: i32 = 0;

    let number = module.function("PyLong_FromInt64")?;
    let (call, release) = (module.function("PyObject_CallOneArg")?, module.function("_Py_DecRef")?);
    let wait = [
        code!(
            .block(BlockType::Empty)
            .local_get(MUTEX).i32_load8_u(STATE).i32_const(LOCKED).i32_and().i32_eqz().br_if(0)
            .local_get(FLAGS).i32_const(PYTHON_LOCK).i32_and().i32_eqz().br_if(0)
            .local_get(TIMEOUT).i64_eqz().br_if(0)
        ),
        slots.load(Slot::Wait),
        code!(
            .local_tee(RESULT).i32_eqz().br_if(0)
            .i32_const(slots.address(Slot::Lock)).local_get(MUTEX).i32_store(word(0))
            .local_get(TIMEOUT).call(number).local_tee(ARGUMENT).if_(BlockType::Empty)
                // It returns `None`, which is immortal and so needs no release, or raises.
                .local_get(RESULT).local_get(ARGUMENT).call(call)
                .local_get(ARGUMENT).call(release)
                .i32_const(0).local_tee(ARGUMENT).local_set(RESULT)
                .if_(BlockType::Empty)
                    .local_get(MUTEX).i32_load8_u(STATE).i32_const(LOCKED).i32_and().i32_eqz().br_if(2)
                .end()
            .end()
            .i32_const(FAILURE).return_()
            .end()
        ),
    ];
    Editor::open(module, "_PyMutex_LockTimed")?.prepend(&wait.concat()).save(module);
    Ok(())
}

/// Code may hold `time.sleep` from before it starts a thread, so the function itself must change.
fn sleep_in_the_driver(module: &mut Rewrite<'_>, slots: Slots) -> Result<()> {
    const SECONDS: u32 = 1;

    let call = module.function("PyObject_CallOneArg")?;
    let hand_over = [
        slots.load(Slot::Sleep),
        code!(.if_(BlockType::Empty)),
        slots.load(Slot::Sleep),
        code!(.local_get(SECONDS).call(call).return_().end()),
    ];
    Editor::open(module, "time_sleep")?.prepend(&hand_over.concat()).save(module);
    Ok(())
}

/// Each line of a traceback is allocated as the exception leaves that frame, which is before the
/// driver could free anything for it.
fn free_memory_for_a_traceback(module: &mut Rewrite<'_>, slots: Slots) -> Result<()> {
    let clear = module.function("PyList_Clear")?;
    let free = [
        slots.load(Slot::Spare),
        code!(.if_(BlockType::Empty)),
        slots.load(Slot::Spare),
        code!(.call(clear).drop().end()),
    ];
    Editor::open(module, "_PyErr_NoMemory")?.prepend(&free.concat()).save(module);
    Ok(())
}
