//! Seeded tests of `format`: against Rust's own formatting, and on control strings of noise.

use proptest::prelude::*;

use super::format_to_string;
use crate::standard_vm;
use runtime::value::{NIL, Result, Value};
use runtime::vm::{Settings, Vm};

fn small_vm() -> Vm {
    standard_vm(Settings { max_heap_mib: 16, ..Settings::default() })
}

fn format(vm: &mut Vm, control: &str, arguments: &[Value]) -> Result<String> {
    let control = vm.heap.new_string(control);
    format_to_string(vm, control, arguments)
}

/// Directives with any parameters and modifiers, some of them inside brackets.
fn controls() -> impl Strategy<Value = String> {
    let parameter = "(|[0-9]|-[12]|v|#|'é|4611686018427387903|-4611686018427387904)";
    let prefix = format!("~({parameter}(,{parameter}){{0,3}})?(||:|@|:@)");
    let directive = format!("{prefix}[ASDBRPCFEG$%&|~T*?^_WI;}}\n]|[aé \n]");
    let directive = prop::string::string_regex(&directive).unwrap();
    directive.prop_recursive(3, 12, 4, move |inner| {
        let brackets = [["(", "~)"], ["[", "~;b~]"], ["{", "~}"], ["<", "~>"], ["<", "~:>"]];
        let prefix = prop::string::string_regex(&prefix).unwrap();
        (prefix, prop::sample::select(brackets.to_vec()), prop::collection::vec(inner, 0..4))
            .prop_map(|(prefix, [open, close], body)| prefix + open + &body.concat() + close)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, ..seeded::config() })]

    #[test]
    fn integers_are_written_as_rust_writes_them(n: u32, width in 0..14_usize) {
        let arguments = [width.into(), Value::fixnum(n.into())].repeat(4);
        let text = format(&mut small_vm(), "~vD|~v,'0B|~v,'*X|~vA|", &arguments).unwrap();
        assert_eq!(text, format!("{n:width$}|{n:0width$b}|{n:*>width$X}|{n:<width$}|"));
    }

    #[test]
    fn doubles_are_rounded_as_rust_rounds_them(x in -1e6..1e6_f64, places in 1..8_usize) {
        let vm = &mut small_vm();
        let arguments = [places.into(), vm.heap.double(x)].repeat(3);
        let text = format(vm, "~20,vF ~v$ ~,v,,,,,'eE", &arguments).unwrap();
        assert_eq!(text.replace('+', ""), format!("{x:20.places$} {x:.places$} {x:.places$e}"));
    }

    #[test]
    fn any_control_string_gives_text_or_a_condition(
        controls in prop::collection::vec(controls(), 20),
        first in 0..9_usize,
    ) {
        let vm = &mut small_vm();
        let mut arguments = vec![NIL, 'x'.into(), (-0.5_f32).into()];
        arguments.extend([2, -7].map(Value::fixnum));
        arguments.extend([vm.heap.double(1e300), vm.heap.new_string("~A~@?"), vm.heap.integer(u128::MAX)]);
        arguments.push(vm.heap.list(&arguments));
        arguments.rotate_left(first);
        let controls: Vec<_> = controls.iter().map(|text| vm.heap.new_string(text)).collect();
        let lists = [vm.heap.list(&controls), vm.heap.list(&arguments)];
        vm.heap.root_all(&lists);
        let source = vm.heap.new_string(
            "(lambda (controls arguments)
               (dolist (control controls t)
                 (handler-case (apply #'format nil control arguments)
                   (serious-condition (condition) (princ-to-string condition)))))",
        );
        let function = vm.heap.system_symbol("READ-FROM-STRING");
        let form = vm.call(function, &[source]).unwrap();
        let try_each = vm.eval(form).unwrap();
        assert!(vm.call(try_each, &lists).unwrap().is_true());
    }
}
