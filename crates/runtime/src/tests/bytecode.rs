//! The check of bytecode and its live registers, on code that the compiler would never make.

use std::cell::Cell;

use crate::value::Heap;
use crate::value::bytecode::Op::{self, *};
use crate::value::bytecode::{Capture, Code, Signature};

/// A function with `frame_size` registers, whose one parameter is in register 3.
fn code(frame_size: usize, ops: &[Op]) -> Code {
    Code {
        frame_size,
        ops: ops.iter().copied().map(Cell::new).collect(),
        signature: Signature { required: 1, ..Signature::default() },
        ..Code::default()
    }
}

fn heap() -> Heap {
    Heap::new(16 << 20, false)
}

const END: Op = Return { src: 3 };

#[test]
fn each_kind_of_bad_code_is_refused_and_its_repair_accepted() {
    let heap = &mut heap();
    let mut template = |register| {
        let inner = Code { captures: vec![Capture::Register(register)], ..code(4, &[END]) };
        MakeClosure { dst: 3, template: heap.new_function(inner).unwrap().payload() }
    };
    let (far_capture, near_capture) = (template(8), template(7));
    let (cell, slot) =
        (Op::Cell { dst: 3, array: 3, row: 3 }, Slot { dst: 3, object: 3, index: 0 });
    let apply = |count| Apply { window: 4, count, is_tail: false };
    let pairs: &[(&[Op], &[Op])] = &[
        (&[], &[END]),
        (&[OneValue], &[OneValue, END]),
        (&[Exit, END], &[END, END]),
        (&[Return { src: 8 }], &[Return { src: 7 }]),
        (&[Move { dst: 8, src: 3 }, END], &[Move { dst: 7, src: 3 }, END]),
        (&[Move { dst: 1, src: 3 }, END], &[Move { dst: 3, src: 1 }, END]),
        (&[MovePair { dst: 2, a: 3, b: 3 }, END], &[MovePair { dst: 3, a: 3, b: 3 }, END]),
        (&[Uncons { car: 3, cdr: 2, src: 3 }, END], &[Uncons { car: 3, cdr: 4, src: 3 }, END]),
        (&[Call { window: 0, count: 1 }, END], &[Call { window: 3, count: 1 }, END]),
        (&[SetGlobal { src: 3, symbol: 1 << 30 }, END], &[SetGlobal { src: 3, symbol: 2 }, END]),
        (
            &[Catch { tag: 3, dst: 2, to: 0, is_block: false }, END],
            &[Catch { tag: 3, dst: 3, to: 0, is_block: false }, END],
        ),
        (&[MovePair { dst: 7, a: 3, b: 3 }, END], &[MovePair { dst: 6, a: 3, b: 3 }, END]),
        (&[List { dst: 3, first: 6, count: 3 }, END], &[List { dst: 3, first: 6, count: 2 }, END]),
        (&[Call { window: 4, count: 2 }, END], &[Call { window: 4, count: 1 }, END]),
        (&[Call { window: 6, count: 0 }, END], &[Call { window: 5, count: 0 }, END]),
        (&[apply(0), END], &[apply(1), END]),
        (&[Jump { to: 1 }, END], &[Jump { to: 0 }, END]),
        (&[Jump { to: -2 }], &[Jump { to: -1 }]),
        (&[JumpIfNil { src: 3, to: -1 }], &[JumpIfNil { src: 3, to: -1 }, END]),
        (&[Protect { to: 1 }, END], &[Protect { to: 0 }, END]),
        (
            &[Catch { tag: 3, dst: 8, to: 0, is_block: false }, END],
            &[Catch { tag: 3, dst: 7, to: 0, is_block: false }, END],
        ),
        (&[slot, END], &[slot, Operand { payload: 0 }, END]),
        (&[cell, Operand { payload: 8 }, END], &[cell, Operand { payload: 7 }, END]),
        (&[far_capture, END], &[near_capture, END]),
    ];
    for (bad, good) in pairs {
        assert!(heap.new_function(code(8, bad)).is_none(), "{bad:?}");
        assert!(heap.new_function(code(8, good)).is_some(), "{good:?}");
    }
    for (frame_size, is_sound) in [(3, false), (4, true), (65_535, true), (65_536, false)] {
        let function = heap.new_function(code(frame_size, &[Return { src: 0 }]));
        assert_eq!(function.is_some(), is_sound, "{frame_size}");
    }
}

#[track_caller]
fn assert_live(lines: &[(Op, &[usize])]) {
    let (heap, code) = (heap(), code(8, &lines.iter().map(|line| line.0).collect::<Vec<_>>()));
    for (pc, (op, expected)) in lines.iter().enumerate() {
        let live: Vec<_> = code.live_registers(&heap, pc).ones().collect();
        assert_eq!(live, *expected, "at {pc}, {op:?}");
    }
}

#[test]
fn a_register_is_live_from_its_write_to_its_last_read_on_any_path() {
    assert_live(&[
        (Car { dst: 4, src: 3 }, &[3]),
        (Cdr { dst: 5, src: 3 }, &[3, 4]),
        (JumpIfNil { src: 5, to: 2 }, &[4, 5]),
        (Cdr { dst: 5, src: 5 }, &[4, 5]),
        (Jump { to: -3 }, &[4, 5]),
        (Return { src: 4 }, &[4]),
    ]);
}

#[test]
fn what_a_landing_reads_is_live_throughout_its_body() {
    assert_live(&[
        (Car { dst: 4, src: 3 }, &[3]),
        (Catch { tag: 3, dst: 5, to: 2, is_block: false }, &[3, 4]),
        (Cdr { dst: 6, src: 3 }, &[3, 4]),
        (Throw { tag: 6, src: 6, is_block: false }, &[4, 6]),
        (Cons { dst: 5, a: 4, b: 5 }, &[4, 5]),
        (Return { src: 5 }, &[5]),
    ]);
}
