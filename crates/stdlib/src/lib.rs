//! The standard library that is written in Rust, a module for each chapter of the standard.

#![forbid(unsafe_code)]

mod arrays;
mod backquote;
pub mod bundle;
mod characters;
mod conses;
mod control;
pub mod environment;
mod evaluation;
pub mod expanders;
pub mod files;
pub mod foreign;
pub mod format;
mod hash_tables;
mod labels;
pub mod numbers;
pub mod objects;
mod packages;
pub mod prelude;
mod pretty;
mod printer;
mod reader;
mod sequences;
pub mod streams;
mod strings;
mod symbols;
mod types;

pub use evaluation::{expand_once, lambda_list_of};
pub use printer::{prin1, princ};
pub use symbols::proclaim_special;

use runtime::value::{NIL, Package, SyntaxHooks};
use runtime::vm::{Settings, Vm};

/// An interpreter that has the language alone: no advice on errors, and nothing of the course.
pub fn standard_vm(settings: Settings) -> Vm {
    let mut vm = Vm::new(settings);
    prelude::install(&mut vm);
    expanders::install(&mut vm);
    #[cfg(feature = "native")]
    runtime::native::install(&mut vm);
    vm.hooks.syntax = SyntaxHooks {
        complex: numbers::new_complex,
        replace_placeholders: labels::replace_placeholders,
        backquote_template: backquote::template_of,
    };
    vm.define_builtins(backquote::BUILTINS);
    vm.define_builtins(control::BUILTINS);
    vm.define_builtins(evaluation::BUILTINS);
    vm.define_builtins(foreign::BUILTINS);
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
    use runtime::value::{Named, Namespace};

    #[test]
    fn every_function_that_rust_calls_by_name_is_written_in_lisp() {
        let mut vm = standard_vm(Settings::default());
        for function in Named::ALL {
            let symbol = vm.heap.system_symbol(function.name());
            vm.autoload(symbol, Namespace::Function).unwrap();
            let is_in_lisp = vm.heap.closure(vm.heap.symbol(symbol).function()).is_some();
            let is_only_compiled_in = [
                Named::CheckKeywords,
                Named::CheckShape,
                Named::FindProperty,
                Named::MacroOperands,
            ];
            assert!(vm.heap.symbol(symbol).function().is_function(), "{function:?}");
            assert!(is_in_lisp || is_only_compiled_in.contains(function), "{function:?}");
        }
    }
}
