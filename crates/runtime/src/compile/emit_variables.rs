//! Bytecode for lexical variables: where each one is, and how it is read, set and captured.

use super::emit::{Emitter, Goal};
use super::tree::{NodeId, Variable, VariableId};
use crate::value::bytecode::{Capture, Location, Op, Register};
use crate::value::{Local, NIL};

impl Emitter<'_> {
    /// Makes the value in `register` that of a new variable.
    pub fn name_register(&mut self, variable: VariableId, register: Register) {
        self.unit.unnamed = self.unit.unnamed.max(usize::from(register) + 1);
        let location = if self.tree.variables[variable].needs_cell() {
            self.op(Op::Cons { dst: register, a: register, b: 0 });
            Location::Cell(register)
        } else {
            Location::Register(register)
        };
        self.locate(variable, location);
    }

    /// Brings a variable into scope, until the expression that is being emitted ends.
    pub fn locate(&mut self, variable: VariableId, location: Location) {
        self.unit.locations.insert(variable, location);
        self.note_local(variable, location, self.unit.assembly.instructions.len());
    }

    pub fn note_local(&mut self, variable: VariableId, location: Location, start: usize) {
        let Variable { name, is_function, .. } = self.tree.variables[variable];
        let locals = &mut self.unit.assembly.locals;
        if !self.tree.is_library && name.is_true() && self.heap.symbol(name).package.is_true() {
            self.unit.open_locals.push(locals.len());
            locals.push(Local { variable, name, is_function, location, pcs: start..usize::MAX });
        }
    }

    /// Where a variable is, as seen from here. Each function in between captures it on demand.
    pub fn location(&mut self, variable: VariableId) -> Location {
        if let Some(&location) = self.unit.locations.get(&variable) {
            return location;
        }
        let mut owners = self.outer.iter().enumerate().rev();
        let owner = owners.find_map(|(depth, unit)| Some((depth, *unit.locations.get(&variable)?)));
        self.lacks_variable |= owner.is_none();
        let (depth, mut location) = owner.unwrap_or((0, Location::Constant(NIL)));
        for unit in self.outer.iter_mut().skip(depth + 1).chain([&mut self.unit]) {
            self.is_too_large |= unit.captures.len() > u16::MAX.into();
            let index = unit.captures.len() as u16;
            let (capture, inner) = match location {
                Location::Register(at) => (Capture::Register(at), Location::Captured(index)),
                Location::Cell(at) => (Capture::Register(at), Location::CapturedCell(index)),
                Location::Captured(at) => (Capture::Captured(at), Location::Captured(index)),
                Location::CapturedCell(at) => {
                    (Capture::Captured(at), Location::CapturedCell(index))
                }
                Location::Constant(_) => {
                    unit.locations.insert(variable, location);
                    continue;
                }
            };
            unit.captures.push(capture);
            unit.locations.insert(variable, inner);
            location = inner;
        }
        location
    }

    pub fn read(&mut self, variable: VariableId, goal: Goal) {
        let location = self.location(variable);
        let dst = self.destination(goal);
        match location {
            Location::Constant(value) => return self.constant(value, goal),
            Location::Register(src) => return self.deliver(src, goal),
            _ if goal == Goal::Effect => {}
            Location::Cell(src) => self.op(Op::Car { dst, src }),
            Location::Captured(index) => self.op(Op::GetCaptured { dst, index }),
            Location::CapturedCell(index) => self.op(Op::GetCapturedCell { dst, index }),
        }
        self.deliver(dst, goal);
    }

    pub fn assign(&mut self, variable: VariableId, value: NodeId, goal: Goal) {
        let location = self.location(variable);
        if let Location::Register(register) = location {
            self.expression(value, Goal::Value(register));
            return self.deliver(register, goal);
        }
        let src = self.operand(value);
        match location {
            Location::Cell(cons) => self.op(Op::SetCar { cons, src }),
            Location::CapturedCell(index) => self.op(Op::SetCapturedCell { src, index }),
            _ => self.lacks_variable = true,
        }
        self.deliver(src, goal);
    }
}
