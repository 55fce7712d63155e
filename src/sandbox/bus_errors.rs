//! Lets the process survive a read of a mapped file that has been cut short, or whose disk fails.
//!
//! The kernel answers such a read with `SIGBUS`, in guest code or in ours. For an address in a
//! [`Guarded`] range, the handler puts zeros in place of the whole range and marks it. Its owner
//! must look at the mark before it believes anything that it read there.

use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, Ordering::SeqCst};

use parking_lot::Mutex;

/// A signal handler can take no lock, so slots form a list that only grows and is never freed.
#[derive(Default)]
struct Slot {
    start: AtomicPtr<u8>,
    /// Zero while the slot is not in use.
    length: AtomicUsize,
    faulted: AtomicBool,
    #[cfg_attr(not(unix), expect(dead_code, reason = "only the handler reads it"))]
    next: AtomicPtr<Slot>,
}

static FIRST_SLOT: AtomicPtr<Slot> = AtomicPtr::new(std::ptr::null_mut());
static FREE_SLOTS: Mutex<Vec<&'static Slot>> = Mutex::new(Vec::new());

/// A range of addresses in which a bus error is survived.
pub(super) struct Guarded(&'static Slot);

impl Guarded {
    /// # Safety
    ///
    /// `range` must begin a page, and be a mapping of the caller's own that outlives the result.
    pub(super) unsafe fn new(range: &[u8]) -> Self {
        #[cfg(unix)]
        handler::install();
        let mut free = FREE_SLOTS.lock();
        let slot = free.pop().unwrap_or_else(|| {
            let next = AtomicPtr::new(FIRST_SLOT.load(SeqCst));
            let slot: &Slot = Box::leak(Box::new(Slot { next, ..Slot::default() }));
            FIRST_SLOT.store(std::ptr::from_ref(slot).cast_mut(), SeqCst);
            slot
        });
        slot.faulted.store(false, SeqCst);
        slot.start.store(range.as_ptr().cast_mut(), SeqCst);
        slot.length.store(range.len(), SeqCst);
        Self(slot)
    }

    /// # Safety
    ///
    /// `range` must be the same mapping as before, which may have grown.
    pub(super) unsafe fn extend_to(&self, range: &[u8]) {
        self.0.length.store(range.len(), SeqCst);
    }

    /// Whether the range has been replaced with zeros.
    pub(super) fn has_faulted(&self) -> bool {
        self.0.faulted.load(SeqCst)
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        self.0.length.store(0, SeqCst);
        FREE_SLOTS.lock().push(self.0);
    }
}

/// Windows lets no one cut a file that is mapped.
#[cfg(unix)]
mod handler {
    use std::ffi::{c_int, c_void};
    use std::sync::OnceLock;
    use std::{mem, ptr};

    use rustix::mm::{self, MapFlags, ProtFlags};

    use super::{FIRST_SLOT, SeqCst};

    type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

    /// The handler that was there before, which still gets every fault that is not ours.
    static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

    pub(super) fn install() {
        // SAFETY: zeros are a valid `sigaction`, and `handle` does only what a handler may.
        PREVIOUS.get_or_init(|| unsafe {
            let (mut ours, mut previous): (libc::sigaction, libc::sigaction) = mem::zeroed();
            ours.sa_sigaction = handle as Handler as usize;
            ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(libc::SIGBUS, &ours, &mut previous);
            previous
        });
    }

    extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        // SAFETY: the kernel passes a valid `info` to a handler that asked for `SA_SIGINFO`.
        if replace_with_zeros(unsafe { (*info).si_addr() }.addr()) {
            return;
        }
        let previous = PREVIOUS
            .get()
            .filter(|previous| ![libc::SIG_DFL, libc::SIG_IGN].contains(&previous.sa_sigaction));
        // SAFETY: a handler's flags tell which of the two types it has.
        unsafe {
            match previous {
                Some(previous) if previous.sa_flags & libc::SA_SIGINFO != 0 => {
                    mem::transmute::<usize, Handler>(previous.sa_sigaction)(signal, info, context);
                }
                Some(previous) => {
                    mem::transmute::<usize, extern "C" fn(c_int)>(previous.sa_sigaction)(signal);
                }
                None => {
                    libc::signal(signal, libc::SIG_DFL);
                    libc::raise(signal);
                }
            }
        }
    }

    /// Gives whether `address` lay in a guarded range, which can now be read.
    fn replace_with_zeros(address: usize) -> bool {
        // SAFETY: slots are never freed.
        let slot_at =
            |slot: *mut super::Slot| unsafe { ptr::NonNull::new(slot).map(|at| at.as_ref()) };
        let slots = std::iter::successors(slot_at(FIRST_SLOT.load(SeqCst)), |slot| {
            slot_at(slot.next.load(SeqCst))
        });
        for slot in slots {
            let (start, length) = (slot.start.load(SeqCst), slot.length.load(SeqCst));
            // Another thread may have given the slot a new range between those two reads.
            if address.wrapping_sub(start.addr()) < length && slot.start.load(SeqCst) == start {
                slot.faulted.store(true, SeqCst);
                let protection = ProtFlags::READ | ProtFlags::WRITE;
                let flags = MapFlags::PRIVATE | MapFlags::FIXED | MapFlags::NORESERVE;
                // SAFETY: the range is its owner's own mapping, and this thread is using it.
                return unsafe { mm::mmap_anonymous(start.cast(), length, protection, flags) }
                    .is_ok();
            }
        }
        false
    }
}
