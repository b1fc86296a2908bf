//! The signals that ask a process to end.

use std::ffi::c_int;

use signal_hook::consts::{SIGINT, SIGTERM};

/// Those to catch, so that nothing is lost by them. A hangup or a quit that the process was told
/// to ignore, as by `nohup`, stays ignored.
pub fn ending_signals() -> Vec<c_int> {
    #[cfg(unix)]
    let others = [nix::libc::SIGHUP, nix::libc::SIGQUIT].into_iter().filter(|&it| !is_ignored(it));
    #[cfg(not(unix))]
    let others = [];
    [SIGINT, SIGTERM].into_iter().chain(others).collect()
}

#[cfg(unix)]
fn is_ignored(signal: c_int) -> bool {
    use nix::libc::{SIG_IGN, sigaction};

    // SAFETY: the structure holds only numbers and optional pointers, so zeros are a valid one.
    // Given no new action, the call changes nothing, and writes only to `current`.
    unsafe {
        let mut current: sigaction = std::mem::zeroed();
        sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == SIG_IGN
    }
}
