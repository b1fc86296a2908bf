//! Global variables and functions, and what closures capture.

use super::{Builder, Operand};
use crate::native::layout;
use crate::native::ssa::{Condition, Field, Node, Opcode, Sorts};
use crate::value::bytecode::Capture;
use crate::value::{Header, Shape, Tag, UNBOUND, Value, VariableKind};

impl Builder<'_> {
    /// The start of the symbols, and the number of one of them.
    fn symbol_cells(&mut self, symbol: Value) -> (Node, usize) {
        if symbol.slot() >= layout::MOST_SYMBOLS {
            self.decline();
        }
        (self.load_from_vm(layout::SYMBOLS), symbol.slot())
    }

    pub(super) fn value_cell(&mut self, symbol: Value) -> (Node, Field) {
        let (symbols, number) = self.symbol_cells(symbol);
        (symbols, layout::symbol_value(number))
    }

    pub(super) fn get_global(&mut self, symbol: Value) {
        let (symbols, field) = self.value_cell(symbol);
        let (cells, value) = (self.heap.symbol(symbol), self.load(symbols, field));
        let is_constant = cells.kind == VariableKind::Constant && cells.value != UNBOUND;
        if is_constant && !self.profile().is_general {
            // A constant can be defined again.
            let constant = self.constant(cells.value);
            self.require(Condition::EQUAL, &[value, constant]);
            return self.finish(constant);
        }
        self.finish_bound(value);
    }

    pub(super) fn finish_bound(&mut self, value: Node) {
        let bound = self.check(value, Sorts::BOUND);
        self.finish(bound);
    }

    pub(super) fn set_global(&mut self, symbol: Value, value: Operand) {
        let (symbols, field) = self.value_cell(symbol);
        self.store(symbols, field, value.node);
        self.next();
    }

    pub(super) fn global_function(&mut self, symbol: Value) -> Node {
        let function = self.heap.symbol(symbol).function();
        if function != UNBOUND && self.assume(symbol) {
            return self.constant(function);
        }
        self.want_slow_path(true);
        let (symbols, number) = self.symbol_cells(symbol);
        let function = self.load(symbols, layout::symbol_function(number));
        self.check(function, Sorts::BOUND)
    }

    /// One of the running closure's captured values.
    pub(super) fn captured(&mut self, index: u16) -> Node {
        let closure = self.active().closure;
        if let Some(value) = self.graph.value(closure).and_then(|it| self.heap.captured(it, index))
        {
            return self.constant(value);
        }
        if self.allocated_header(closure).is_some() {
            return self.graph[closure].operands[1 + usize::from(index)];
        }
        let address = self.address(closure);
        self.load(address, layout::captured(index.into()))
    }

    /// The address of the cons through which a captured variable is shared.
    fn captured_cell(&mut self, index: u16) -> Node {
        let cell = self.captured(index);
        self.emit(Opcode::Address, &[cell], Sorts::RAW_INTEGER)
    }

    pub(super) fn get_captured_cell(&mut self, index: u16) {
        let cell = self.captured_cell(index);
        let value = self.load(cell, layout::CAR);
        self.finish(value);
    }

    pub(super) fn set_captured_cell(&mut self, index: u16, value: Operand) {
        let cell = self.captured_cell(index);
        self.store(cell, layout::CAR, value.node);
        self.next();
    }

    pub(super) fn make_closure(&mut self, template: u32) {
        let Some(header) = self.heap.closure_header(Value::tagged(Tag::Closure, template)) else {
            return self.decline();
        };
        let captures = self.heap.routines[header.extra()].code().captures.iter();
        let captured: Vec<_> = captures
            .map(|capture| match *capture {
                Capture::Register(register) => self.get(self.slot(register)),
                Capture::Captured(index) => self.captured(index),
            })
            .collect();
        self.finish_object(Header::new(Shape::Closure, captured.len(), header.extra()), &captured);
    }
}
