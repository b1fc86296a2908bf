//! Pathnames, files and loading.

mod compiled;
mod decode;
mod directory;
mod load;
mod location;
mod names;
mod open;
mod pathname;

pub use super::environment::permit_siblings;
pub use decode::{decode, is_binary, with_newlines};
pub use directory::truename_of;
pub use load::{
    bundled_namestring, is_provided, load_bundled, load_file, load_filespec, set_main_file,
    source_pathname, source_text,
};
pub use location::{
    cause, has_missed_file, hide_bundled_programs, pathname_in, take_missed_file, withhold_bundled,
};

use pathname::Pathname;
use runtime::value::{Heap, NIL, Value};
use runtime::vm::Vm;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(compiled::BUILTINS);
    vm.define_builtins(directory::BUILTINS);
    vm.define_builtins(load::BUILTINS);
    vm.define_builtins(names::BUILTINS);
    vm.define_builtins(open::BUILTINS);

    let here = location::working_folder(vm);
    let here = vm.heap.new_native(here);
    vm.define_variable("*default-pathname-defaults*", here);
    for name in [
        "*load-pathname*",
        "*load-truename*",
        "*load-verbose*",
        "*load-print*",
        "*compile-file-pathname*",
        "*compile-file-truename*",
        "*compile-verbose*",
        "*compile-print*",
        "*modules*",
        load::MAIN_FILE,
    ] {
        vm.define_variable(name, NIL);
    }
}

/// The text of `value`, if it is a pathname.
pub fn namestring(heap: &Heap, value: Value) -> Option<String> {
    heap.native::<Pathname>(value).map(Pathname::to_string)
}
