//! The environment chapter: the process, its clocks, and the names other implementations give them.

mod clock;
mod process;

pub(crate) use clock::UNIX_EPOCH_AS_UNIVERSAL_TIME;

use crate::value::{Package, Value};
use crate::vm::{Dialect, Vm};

/// The names of `EXT` that programs use without a prefix.
const BARE_NAMES: [&str; 8] =
    ["CURRENT-PATHNAME", "QUIT", "EXIT", "BYE", "GC", "GETENV", "*ARGS*", "*POSIX-ARGV*"];

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(clock::BUILTINS);
    vm.define_builtins(process::BUILTINS);
    clock::start(vm);

    let features = features(vm);
    vm.define_variable("*features*", features);
    let arguments = process::arguments(vm);
    vm.define_variable("ext:*args*", arguments);
    let (program, arguments) = (vm.new_string("rlisp"), process::arguments(vm));
    let command_line = vm.cons(program, arguments);
    vm.define_variable("ext:*posix-argv*", command_line);

    // `CL-USER` gets symbols of its own, so that a user's definition leaves ours as it is.
    for name in BARE_NAMES {
        let (ours, bare) = (vm.intern(Package::EXT, name), vm.intern(Package::USER, name));
        let (value, function) = (vm.symbol(ours).value, vm.symbol(ours).function());
        vm.symbol_mut(bare).value = value;
        vm.set_function_cell(bare, function);
    }
}

/// Whether `symbol` is one of those bare names, and still means only what its `EXT` twin does.
pub(crate) fn is_borrowed_name(vm: &Vm, symbol: Value) -> bool {
    let bare = vm.symbol(symbol);
    let twin = vm.find_symbol(Package::EXT, &bare.name).map(|(twin, _)| vm.symbol(twin));
    bare.package == Package::USER
        && BARE_NAMES.contains(&&*bare.name)
        && twin.is_some_and(|twin| (twin.value, twin.function()) == (bare.value, bare.function()))
}

fn features(vm: &mut Vm) -> Value {
    let dialect = vm.settings.dialect.map(|dialect| match dialect {
        Dialect::Sbcl => "SBCL",
        Dialect::Clisp => "CLISP",
    });
    let system = if cfg!(windows) { "WIN32" } else { "UNIX" };
    let names = ["RLISP", "COMMON-LISP", "ANSI-CL", "IEEE-FLOATING-POINT", "UNICODE", system];
    let features: Vec<_> = names.into_iter().chain(dialect).map(|name| vm.keyword(name)).collect();
    vm.list(&features)
}
