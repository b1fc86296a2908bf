//! Functions written in Rust. Each is declared once, with its lambda list and documentation.

use std::cell::OnceCell;

use super::Vm;
use crate::value::{Result, Value};

/// What `builtins!` makes of a declaration. Parameters have their Rust names.
pub struct Builtin {
    pub name: &'static str,
    pub documentation: &'static str,
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
    pub rest: &'static [&'static str],
    pub keywords: &'static [&'static str],
    /// Its body is given the VM, and not only the heap.
    pub may_collect: bool,
    pub run: fn(&mut Vm, Arguments) -> Result,
}

impl Builtin {
    /// The most arguments it takes, if there is a limit.
    pub fn maximum(&self) -> Option<usize> {
        let is_bounded = self.rest.is_empty() && self.keywords.is_empty();
        is_bounded.then_some(self.required.len() + self.optional.len())
    }

    /// The words of its lambda list, in lower case.
    pub fn lambda_list(&self) -> Vec<String> {
        let mut words: Vec<_> = self.required.iter().map(|name| lisp_name(name)).collect();
        for (marker, names) in
            [("&optional", self.optional), ("&rest", self.rest), ("&key", self.keywords)]
        {
            words.extend(names.first().map(|_| marker.to_string()));
            words.extend(names.iter().map(|name| lisp_name(name)));
        }
        words
    }
}

pub(crate) fn lisp_name(rust_name: &str) -> String {
    rust_name.trim_start_matches("r#").trim_matches('_').replace('_', "-")
}

/// A builtin as one interpreter knows it.
pub struct Installed {
    pub run: fn(&mut Vm, Arguments) -> Result,
    pub minimum: usize,
    /// How many more arguments than `minimum` it takes.
    pub(crate) spread: usize,
    pub declaration: &'static Builtin,
    /// Interned on first use, which keeps start-up short.
    pub keywords: OnceCell<Box<[Value]>>,
}

/// The arguments of a builtin that have not been taken. They stay on the stack, as roots.
#[derive(Clone, Copy)]
pub struct Arguments {
    pub(crate) next: usize,
    pub(crate) end: usize,
}
