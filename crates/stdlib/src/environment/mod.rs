//! The environment chapter: the process, its clocks, and the names other implementations give them.

mod access;
mod clock;
mod process;

pub use access::{permit_siblings, random_seed, system};
pub(crate) use clock::{UNIX_EPOCH_AS_UNIVERSAL_TIME, uptime};

use runtime::value::{Heap, Package, Value};
use runtime::vm::{Dialect, Vm};

/// The names of `EXT` that programs use without a prefix.
const BARE_NAMES: [&str; 9] = [
    "STRING-CONCAT",
    "CURRENT-PATHNAME",
    "QUIT",
    "EXIT",
    "BYE",
    "GC",
    "GETENV",
    "*ARGS*",
    "*POSIX-ARGV*",
];

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(clock::BUILTINS);
    vm.define_builtins(process::BUILTINS);
    clock::start(vm);

    let features = features(vm);
    vm.define_variable("*features*", features);
    let arguments = process::arguments(vm);
    vm.define_variable("ext:*args*", arguments);
    let (program, arguments) = (vm.heap.new_string("rlisp"), process::arguments(vm));
    let command_line = vm.heap.cons(program, arguments);
    vm.define_variable("ext:*posix-argv*", command_line);

    // `CL-USER` gets symbols of its own, so that a user's definition leaves ours as it is.
    for name in BARE_NAMES {
        let (ours, bare) =
            (vm.heap.intern(Package::EXT, name), vm.heap.intern(Package::USER, name));
        let (value, function) = (vm.heap.symbol(ours).value, vm.heap.symbol(ours).function());
        vm.heap.symbol_mut(bare).value = value;
        vm.heap.set_function_cell(bare, function);
    }
}

/// Whether `symbol` is one of those bare names, and still means only what its `EXT` twin does.
pub fn is_borrowed_name(heap: &Heap, symbol: Value) -> bool {
    let bare = heap.symbol(symbol);
    let twin = heap.find_symbol(Package::EXT, &bare.name).map(|(twin, _)| heap.symbol(twin));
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
    let names = names.into_iter().chain(["PACKAGE-LOCAL-NICKNAMES"]);
    let features: Vec<_> = names.chain(dialect).map(|name| vm.heap.keyword(name)).collect();
    vm.heap.list(&features)
}
