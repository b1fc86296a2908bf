//! Memory that is set aside all at once, and taken as it is needed.
//!
//! Each system has a `Pages` with the same three functions. `reserve(bytes)` sets addresses aside,
//! if the system allows. `commit(bytes)` asks for the memory of that many. `first(bytes)` makes that
//! many usable and gives the first, which is aligned for a word; they begin as zeros. Except in a
//! browser, they never move.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(not(any(unix, windows)), path = "growing.rs")]
mod of_this_system;

pub(crate) use of_this_system::Pages;
