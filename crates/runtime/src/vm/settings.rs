//! The choices that an interpreter is started with.

use std::sync::Arc;

use crate::system::{self, System};

/// The implementation to follow where SBCL and CLISP conflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Dialect {
    Sbcl,
    Clisp,
}

/// When functions are compiled to machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NativeMode {
    Auto,
    Off,
    Always,
}

#[derive(Clone, Debug)]
pub struct Settings {
    /// `None` behaves as SBCL does, but adds no name to `*features*`.
    pub dialect: Option<Dialect>,
    /// Files, the console and the clocks. Builtins get it from `environment::system`.
    pub system: Arc<dyn System>,
    /// Forbids changing files, and reading outside the program's own folders.
    pub sandbox: bool,
    /// In the sandbox, throws away what the program prints.
    pub is_silent: bool,
    pub max_heap_mib: usize,
    pub native: NativeMode,
    /// The program's own arguments.
    pub arguments: Vec<String>,
    /// Collects at every safe point, so that a value that is not rooted shows in a test.
    pub stress_collector: bool,
}

impl Settings {
    pub const DEFAULT_MAX_HEAP_MIB: usize = 2048;
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            dialect: None,
            system: system::usual(),
            sandbox: false,
            is_silent: false,
            max_heap_mib: Settings::DEFAULT_MAX_HEAP_MIB,
            native: NativeMode::Auto,
            arguments: Vec::new(),
            stress_collector: false,
        }
    }
}
