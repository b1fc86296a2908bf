//! The standard library that is written in Rust, a module for each chapter of the standard.

pub(crate) mod arrays;
mod backquote;
pub(crate) mod characters;
pub(crate) mod conses;
mod control;
mod declaration;
mod definitions;
pub(crate) mod environment;
mod evaluation;
pub(crate) mod files;
pub(crate) mod foreign;
pub(crate) mod format;
mod hash_tables;
mod labels;
pub(crate) mod numbers;
pub(crate) mod objects;
pub(crate) mod packages;
mod prelude;
mod pretty;
mod printer;
mod reader;
pub(crate) mod sequences;
pub(crate) mod streams;
pub(crate) mod strings;
mod symbols;
mod texts;
pub(crate) mod types;

pub(crate) use declaration::{builtins, receiver};
pub(crate) use evaluation::expand_once;
pub(crate) use printer::{prin1, princ};

use crate::value::{NIL, Package};
use crate::vm::{Settings, Vm};

/// An interpreter that has the language alone: no advice on errors, and nothing of the course.
pub(crate) fn standard_vm(settings: Settings) -> Vm {
    let mut vm = Vm::new(settings);
    vm.builtins.reserve(1024);
    prelude::install(&mut vm);
    #[cfg(feature = "native")]
    crate::native::install(&mut vm);
    vm.define_builtins(backquote::BUILTINS);
    vm.define_builtins(control::BUILTINS);
    vm.define_builtins(evaluation::BUILTINS);
    vm.define_builtins(foreign::BUILTINS);
    vm.define_builtins(labels::BUILTINS);
    vm.define_builtins(pretty::BUILTINS);
    vm.define_variable("*package*", Package::USER);
    vm.define_variable("*debugger-hook*", NIL);
    printer::install(&mut vm);
    reader::install(&mut vm);
    symbols::install(&mut vm);
    arrays::install(&mut vm);
    characters::install(&mut vm);
    conses::install(&mut vm);
    files::install(&mut vm);
    // This lends `CL-USER` a function that `files` defines.
    environment::install(&mut vm);
    format::install(&mut vm);
    hash_tables::install(&mut vm);
    numbers::install(&mut vm);
    objects::install(&mut vm);
    packages::install(&mut vm);
    sequences::install(&mut vm);
    streams::install(&mut vm);
    strings::install(&mut vm);
    types::install(&mut vm);
    vm
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{Named, Namespace};

    #[test]
    fn every_function_that_rust_calls_by_name_is_defined() {
        let mut vm = standard_vm(Settings::default());
        for function in Named::ALL {
            let symbol = vm.heap.system_symbol(function.name());
            vm.autoload(symbol, Namespace::Function).unwrap();
            assert!(vm.heap.symbol(symbol).function().is_function(), "{function:?}");
        }
    }
}
