//! Values that open part by part.

use tools::debugger::{Reply, Resumption, Variable};

use super::probe::probe;

fn listed(variables: &[Variable]) -> String {
    let lines = variables.iter().map(|it| format!("{} = {}", it.name, it.value));
    lines.collect::<Vec<_>>().join("; ")
}

/// The parts that are reached from the value of `form` by opening those at the places in `path`.
fn opened(form: &str, path: &'static [usize]) -> String {
    let program =
        format!("(defstruct point x y) (defclass box () (side)) (let ((it {form})) (break))");
    let mut notes = probe(&program, move |vm, stop| {
        let mut parts = stop.locals(vm, 0);
        for &index in [0].iter().chain(path) {
            // A handle must keep its value alive.
            vm.collect_garbage();
            parts = parts[index].parts.map(|handle| stop.parts(vm, handle)).unwrap_or_default();
        }
        (listed(&parts), Resumption::Continue)
    });
    notes.remove(0)
}

#[test]
fn each_kind_of_value_opens() {
    for (form, parts) in [
        ("'(a (b) . 3)", "[0] = A; [1] = (B); tail = 3"),
        ("(make-point :x 1)", "X = 1; Y = NIL"),
        ("(make-instance 'box)", "SIDE = #<unbound>"),
        ("(make-array 3 :fill-pointer 1 :initial-element 1d300)", "[0] = 1.0d300"),
        ("(let ((table (make-hash-table))) (setf (gethash :k table) 2) table)", ":K = 2"),
        ("(let ((n 1)) (lambda () (incf n)))", "N = 1"),
        ("(progn (setf (get 'node 'cost) 4) 'node)", "COST = 4"),
        ("#2A((1 2) (3 4))", "[0, 0 .. 0, 1] = (1 2); [1, 0 .. 1, 1] = (3 4)"),
        ("#0A7", "[] = 7"),
        ("(make-array '(2 0))", ""),
        ("\"text\"", ""),
    ] {
        assert_eq!(opened(form, &[]), parts, "{form}");
    }
    assert_eq!(opened("#2A((1 2) (3 4))", &[1]), "[1, 0] = 3; [1, 1] = 4");
    assert!(opened("'#1=(a b . #1#)", &[]).contains("tail = "));
}

#[test]
fn a_big_value_opens_into_ranges() {
    let form = "(loop for i below 10002 collect i)";
    assert!(opened(form, &[]).ends_with("; [10000 .. 10001] = (10000 10001)"));
    assert!(opened(form, &[0, 42]).starts_with("[4200] = 4200; [4201] = 4201;"));
}

#[test]
fn a_frame_lists_the_globals_that_it_names_and_a_variable_can_be_set() {
    let program = "(defvar *used* 1) (defvar *unused* 2)
                   (defun f (x) (break) (assert (equal (list x *used*) '(6 1))))
                   (f 5)";
    let notes = probe(program, |vm, stop| {
        let Ok(Reply::Values(values)) = stop.assign(vm, 0, "X", "(1+ x) ; more") else { panic!() };
        let note = format!("{} {}", listed(&stop.globals(vm, 0)), values[0].type_name);
        (note, Resumption::Continue)
    });
    assert_eq!(notes, ["*USED* = 1 FIXNUM"]);
}
