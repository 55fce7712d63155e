//! The process's handler of memory faults. It answers writes to [protected](super::protection) pages
//! and [bus errors](super::bus_errors), and passes on all else, such as a guest's access out of bounds.
//!
//! wasmtime takes any fault in guest code for a trap, so this handler must come before its own.

use std::sync::Once;

/// Installs the handler, once. The engine is the proof that wasmtime has installed its own already.
pub(super) fn install(_: &wasmtime::Engine) {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(system::install);
}

#[cfg(unix)]
mod system {
    use std::ffi::{c_int, c_void};
    use std::sync::OnceLock;
    use std::{mem, ptr};

    use crate::sandbox::{bus_errors, protection};

    type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

    /// A write to a protected page is the first on Linux, and the second on macOS.
    const SIGNALS: [c_int; 2] = [libc::SIGSEGV, libc::SIGBUS];
    /// The handlers that were there before, which still get every fault that is not ours.
    static PREVIOUS: [OnceLock<libc::sigaction>; 2] = [const { OnceLock::new() }; 2];

    pub(super) fn install() {
        for (signal, kept) in SIGNALS.into_iter().zip(&PREVIOUS) {
            // SAFETY: zeros are a valid `sigaction`, and `handle` does only what a handler may.
            unsafe {
                let (mut ours, mut previous): (libc::sigaction, libc::sigaction) = mem::zeroed();
                // First, since a guest of another engine may trap as soon as ours is in place.
                libc::sigaction(signal, ptr::null(), &mut previous);
                kept.get_or_init(|| previous);
                ours.sa_sigaction = handle as Handler as usize;
                ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
                libc::sigaction(signal, &ours, ptr::null_mut());
            }
        }
    }

    extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
        // SAFETY: the kernel passes a valid `info` to a handler that asked for `SA_SIGINFO`.
        let address = unsafe { (*info).si_addr() }.addr();
        let is_bus_error = signal == libc::SIGBUS;
        if protection::answer_fault(address)
            || is_bus_error && bus_errors::replace_with_zeros(address)
        {
            return;
        }
        let previous = PREVIOUS[usize::from(is_bus_error)]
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
}

#[cfg(windows)]
mod system {
    use windows_sys::Win32::Foundation::EXCEPTION_ACCESS_VIOLATION;
    use windows_sys::Win32::System::Diagnostics::Debug::{
        AddVectoredExceptionHandler, EXCEPTION_CONTINUE_EXECUTION, EXCEPTION_CONTINUE_SEARCH,
        EXCEPTION_POINTERS,
    };

    use crate::sandbox::protection;

    pub(super) fn install() {
        const FIRST: u32 = 1;
        // SAFETY: `handle` has the right type, and stays for the life of the process.
        let handler = unsafe { AddVectoredExceptionHandler(FIRST, Some(handle)) };
        assert!(!handler.is_null(), "there is no memory for an exception handler");
    }

    unsafe extern "system" fn handle(exception: *mut EXCEPTION_POINTERS) -> i32 {
        // SAFETY: the system passes valid pointers.
        let record = unsafe { &*(*exception).ExceptionRecord };
        let [_, address, ..] = record.ExceptionInformation;
        if record.ExceptionCode == EXCEPTION_ACCESS_VIOLATION && protection::answer_fault(address) {
            EXCEPTION_CONTINUE_EXECUTION
        } else {
            EXCEPTION_CONTINUE_SEARCH
        }
    }
}
