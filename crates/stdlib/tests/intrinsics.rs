//! Each intrinsic against its builtin. `intrinsics.lisp` has the calls and the edge values.

use rlisp_stdlib::standard_vm;
use runtime::native::INTRINSICS;
use runtime::value::Source;
use runtime::vm::{NativeMode, Settings, Vm};

fn prepared(native: NativeMode) -> Vm {
    let mut vm = standard_vm(Settings { native, ..Settings::default() });
    let text = include_str!("intrinsics.lisp").into();
    let source = Source { name: "intrinsics.lisp".into(), text, is_library: false };
    vm.toplevel(|vm| vm.load_source(source)).unwrap();
    vm
}

/// A line for each call of `name` that the Lisp file makes, with what came of it.
fn outcomes(vm: &mut Vm, name: &str) -> String {
    let outcomes = vm.toplevel(|vm| {
        let (package, name) = (vm.heap.current_package(), vm.heap.new_string(name));
        let function = vm.heap.intern(package, "OUTCOMES");
        let text = vm.call(function, &[name])?;
        Ok(vm.heap.text(text).unwrap())
    });
    outcomes.unwrap_or_else(|_| panic!("intrinsics.lisp signalled an error for {name}"))
}

#[test]
fn each_intrinsic_does_what_its_builtin_does() {
    let [mut interpreter, mut compiler] = [NativeMode::Off, NativeMode::Auto].map(prepared);
    for name in INTRINSICS {
        let (expected, found) = (outcomes(&mut interpreter, name), outcomes(&mut compiler, name));
        assert!(!expected.is_empty(), "intrinsics.lisp has no call of {name}");
        assert_eq!(expected.lines().count(), found.lines().count());
        for (expected, found) in expected.lines().zip(found.lines()) {
            assert_eq!(found, expected);
        }
    }
}
