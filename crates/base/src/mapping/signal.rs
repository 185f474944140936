//! The system calls behind [`crate::ending`]. A mapped file that shrinks makes itself known only by a signal.

use std::{
    ffi::{c_int, c_void},
    mem, ptr,
};

/// Sends `signal` to [`crate::ending::on_signal`], unless the parent process has asked to ignore it.
pub fn catch(signal: c_int) {
    extern "C" fn handler(signal: c_int, details: *mut libc::siginfo_t, _: *mut c_void) {
        // SAFETY: the kernel passes valid details to a handler with `SA_SIGINFO`.
        crate::ending::on_signal(signal, unsafe { (*details).si_addr() }.addr());
    }
    // SAFETY: zeros are a valid `sigaction`, and `on_signal` does only what a handler may.
    unsafe {
        let (mut action, mut earlier): (libc::sigaction, libc::sigaction) = mem::zeroed();
        action.sa_sigaction = handler as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART | libc::SA_NODEFER;
        libc::sigaction(signal, &action, &mut earlier);
        if earlier.sa_sigaction == libc::SIG_IGN {
            libc::sigaction(signal, &earlier, ptr::null_mut());
        }
    }
}

/// Writes to standard error without a lock.
pub fn say(text: &str) {
    // SAFETY: the pointer and the length are those of `text`.
    unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
}

/// Ends the process without running anything else.
pub fn exit(status: c_int) -> ! {
    // SAFETY: it takes no pointers.
    unsafe { libc::_exit(status) }
}

/// Ends the process by `signal`, so that a shell stops its script too.
pub fn die_of(signal: c_int) -> ! {
    // SAFETY: neither takes pointers.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    exit(128 + signal)
}
