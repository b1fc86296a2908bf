//! Bytecode for conditionals, bindings, multiple values and exits.

use super::assemble::Label;
use super::emit::{Emitter, Goal, Unit};
use super::primitive::{Primitive, remainder_of};
use super::tree::{ExitId, Node, NodeId, Statement, Target, VariableId};
use crate::value::NIL;
use crate::value::bytecode::{Location, Op, Register};

/// A block or tagbody of the function that is being emitted.
#[derive(Clone, Copy)]
pub(super) struct OpenExit {
    goal: Goal,
    /// The end of a block, or the first of a tagbody's labels, which are numbered in a row.
    label: Label,
    dynamic_depth: usize,
    protections: usize,
}

impl Emitter<'_> {
    pub fn new_label(&mut self) -> Label {
        self.unit.assembly.new_label()
    }

    pub fn place(&mut self, label: Label) {
        self.unit.assembly.place(label);
    }

    pub fn go_to(&mut self, label: Label) {
        self.jump(Op::Jump { to: 0 }, label);
    }

    pub fn conditional(&mut self, test: NodeId, then: NodeId, otherwise: NodeId, goal: Goal) {
        let (second, end) = (self.new_label(), self.new_label());
        self.expression(test, Goal::Branch { when: false, to: second });
        self.expression(then, goal);
        self.go_to(end);
        self.place(second);
        self.expression(otherwise, goal);
        self.place(end);
    }

    pub fn alternatives(&mut self, alternatives: &[NodeId], goal: Goal) {
        let Some((&last, others)) = alternatives.split_last() else {
            return self.constant(NIL, goal);
        };
        let end = self.new_label();
        for &alternative in others {
            match goal {
                Goal::Branch { when: true, .. } => self.expression(alternative, goal),
                Goal::Branch { .. } | Goal::Effect => {
                    self.expression(alternative, Goal::Branch { when: true, to: end });
                }
                _ => {
                    let (next, free) = (self.new_label(), self.unit.free);
                    if let Node::Primitive(Primitive::Test(_), _) = self.node(alternative) {
                        self.expression(alternative, Goal::Branch { when: false, to: next });
                        self.constant(true.into(), goal);
                    } else {
                        let src = self.operand(alternative);
                        self.jump(Op::JumpIfNil { src, to: 0 }, next);
                        self.deliver(src, goal);
                    }
                    self.go_to(end);
                    self.place(next);
                    self.unit.free = free;
                }
            }
        }
        self.expression(last, goal);
        self.place(end);
    }

    pub fn bind(&mut self, bindings: &[(Target, NodeId)], body: NodeId, goal: Goal) {
        let depth = self.unit.dynamic_depth;
        for &(target, value) in bindings {
            match target {
                Target::Lexical(variable) => self.bind_lexical(variable, value),
                Target::Special(symbol) => {
                    let (src, symbol) = (self.operand(value), self.keep(symbol));
                    self.op(Op::Bind { src, symbol });
                    self.unit.dynamic_depth += 1;
                }
                Target::Handler(key) => {
                    let (src, key) = (self.operand(value), self.keep(key));
                    self.op(Op::Handle { src, key });
                    self.unit.dynamic_depth += 1;
                }
            }
        }
        self.leaving(depth, goal, |emitter, goal| emitter.expression(body, goal));
        self.unit.dynamic_depth = depth;
    }

    pub fn bind_all(&mut self, id: NodeId, lists: [NodeId; 2], body: NodeId, goal: Goal) {
        let [a, b] = lists.map(|list| self.operand(list));
        self.op(Op::BindAll { a, b });
        self.blame(id, &lists);
        self.unit.dynamic_depth += 1;
        self.leaving(self.unit.dynamic_depth - 1, goal, |emitter, goal| {
            emitter.expression(body, goal)
        });
        self.unit.dynamic_depth -= 1;
    }

    pub fn first_values(&mut self, first: NodeId, then: NodeId, protects: bool, goal: Goal) {
        let (result, cleanup) = (self.registers(1), self.new_label());
        if protects {
            self.jump(Op::Protect { to: 0 }, cleanup);
        }
        self.unit.protections += usize::from(protects);
        self.unit.dynamic_depth += usize::from(protects);
        self.expression(first, Goal::Values(result));
        self.unwind_to(self.unit.dynamic_depth - usize::from(protects));
        self.op(Op::Save { src: result });
        self.unit.dynamic_depth += usize::from(!protects);
        self.place(cleanup);
        self.expression(then, Goal::Effect);
        self.op(Op::Restore { dst: result });
        self.unit.dynamic_depth -= 1;
        self.unit.protections -= usize::from(protects);
        self.deliver_values(result, goal);
    }

    /// A variable that never changes needs no register if its value already has a place.
    fn bind_lexical(&mut self, variable: VariableId, value: NodeId) {
        let shared = match *self.node(value) {
            _ if self.tree.variables[variable].last_assignment.is_some() => None,
            Node::Constant(value) => Some(Location::Constant(value)),
            Node::Local(other) => Some(self.location(other))
                .filter(|place| matches!(place, Location::Register(_) | Location::Constant(_))),
            _ => None,
        };
        if let Some(location) = shared {
            self.locate(variable, location);
        } else {
            let register = self.fresh_operand(value);
            self.name_register(variable, register);
        }
    }

    /// Emits `body`, pops the dynamic stack down to `depth`, and only then meets `goal`.
    fn leaving(&mut self, depth: usize, goal: Goal, body: impl FnOnce(&mut Self, Goal)) {
        if depth == self.unit.dynamic_depth {
            return body(self, goal);
        }
        let result = self.registers(1);
        body(self, Goal::holding(result, goal));
        self.unwind_to(depth);
        self.deliver_values(result, goal);
    }

    fn unwind_to(&mut self, depth: usize) {
        let count = self.narrow(self.unit.dynamic_depth - depth);
        if count > 0 {
            self.op(Op::Unwind { count });
        }
    }

    pub fn values(&mut self, values: &[NodeId], goal: Goal) {
        match (values, goal) {
            (&[only], Goal::Return | Goal::Values(_)) => {
                let src = self.operand(only);
                self.deliver(src, goal);
            }
            (&[only], _) => self.expression(only, goal),
            _ => {
                let first = self.in_a_row(values, 1);
                self.deliver_row(first, values.len(), goal);
            }
        }
    }

    /// Meets `goal` with the values in `count` registers.
    pub fn deliver_row(&mut self, first: Register, count: usize, goal: Goal) {
        if goal.takes_all_values() {
            self.op(Op::SetValues { first, count: count as u16 });
        }
        self.deliver_values(first, goal);
    }

    /// Evaluates into new registers in a row, and adds NILs until there are `least`.
    pub fn in_a_row(&mut self, values: &[NodeId], least: usize) -> Register {
        let first = self.registers(0);
        values.iter().for_each(|&value| _ = self.fresh_operand(value));
        for _ in values.len()..least {
            let register = self.registers(1);
            self.constant(NIL, Goal::Value(register));
        }
        first
    }

    pub fn bind_values(
        &mut self,
        variables: &[VariableId],
        producer: NodeId,
        body: NodeId,
        goal: Goal,
    ) {
        let first = match *self.node(producer) {
            Node::Values(ref values) => self.in_a_row(values, variables.len()),
            Node::Primitive(Primitive::Binary(division), ref operands)
                if remainder_of(division).is_some() && variables.len() == 2 =>
            {
                self.both_results(producer, division, operands)
            }
            _ => {
                let (first, count) = (self.registers(1), self.narrow(variables.len()));
                self.expression(producer, Goal::Values(first));
                self.registers(variables.len().saturating_sub(1));
                self.op(Op::SpreadValues { first, count });
                first
            }
        };
        for (&variable, register) in variables.iter().zip(first..=Register::MAX) {
            self.name_register(variable, register);
        }
        self.expression(body, goal);
    }

    pub fn catching(
        &mut self,
        tag: Register,
        is_block: bool,
        goal: Goal,
        body: impl FnOnce(&mut Self, Goal),
    ) {
        let (dst, caught) = (self.registers(1), self.new_label());
        self.jump(Op::Catch { tag, dst, to: 0, is_block }, caught);
        self.unit.dynamic_depth += 1;
        body(self, Goal::holding(dst, goal));
        self.unit.dynamic_depth -= 1;
        self.op(Op::Unwind { count: 1 });
        self.place(caught);
        self.deliver_values(dst, goal);
    }

    /// Makes the catch tag of an exit, if it is ever left by a throw.
    fn new_catch_tag(&mut self, exit: ExitId) -> Option<Register> {
        let (variable, tag) = (self.tree.exits[exit].catch_tag?, self.registers(1));
        self.op(Op::NewTag { dst: tag });
        self.name_register(variable, tag);
        Some(tag)
    }

    fn open(&mut self, exit: ExitId, goal: Goal, label: Label) {
        let Unit { dynamic_depth, protections, .. } = self.unit;
        self.unit.exits.insert(exit, OpenExit { goal, label, dynamic_depth, protections });
    }

    /// The exit, if a jump can reach it: it is this function's, with no cleanup on the way.
    fn near(&self, exit: ExitId) -> Option<OpenExit> {
        self.unit.exits.get(&exit).copied().filter(|open| open.protections == self.unit.protections)
    }

    pub fn block(&mut self, exit: ExitId, body: NodeId, goal: Goal) {
        let plain = |emitter: &mut Self, goal| {
            let label = emitter.new_label();
            emitter.open(exit, goal, label);
            emitter.expression(body, goal);
            emitter.place(label);
        };
        match self.new_catch_tag(exit) {
            Some(tag) => self.catching(tag, true, goal, plain),
            None => plain(self, goal),
        }
    }

    pub fn return_from(&mut self, id: NodeId, exit: ExitId, value: NodeId) {
        let Some(OpenExit { goal, label, dynamic_depth, .. }) = self.near(exit) else {
            return self.leave(id, exit, |emitter, goal| emitter.expression(value, goal));
        };
        self.leaving(dynamic_depth, goal, |emitter, goal| emitter.expression(value, goal));
        self.go_to(label);
    }

    pub fn tagbody(&mut self, exit: ExitId, statements: &[Statement], goal: Goal) {
        let (depth, tag_count) = (self.unit.dynamic_depth, self.tree.exits[exit].tag_count);
        let start = self.new_label();
        (0..tag_count).for_each(|_| _ = self.new_label());
        if let Some(tag) = self.new_catch_tag(exit) {
            // A closure throws the number of its tag. Each throw uses up the catcher.
            let (dst, caught) = (self.registers(1), self.new_label());
            self.constant(NIL, Goal::Value(dst));
            self.place(caught);
            self.jump(Op::Catch { tag, dst, to: 0, is_block: true }, caught);
            self.unit.dynamic_depth += 1;
            for number in 0..tag_count {
                let b = self.narrow(2 * number) as i16 / 2;
                self.jump(Op::EqInteger { a: dst, b, when: true, to: 0 }, start + 1 + number);
            }
        }
        self.open(exit, goal, start + 1);
        for statement in statements {
            match *statement {
                Statement::Tag(number) => self.place(start + 1 + number),
                Statement::Form(form) => self.expression(form, Goal::Effect),
            }
        }
        self.unwind_to(depth);
        self.unit.dynamic_depth = depth;
        self.constant(NIL, goal);
    }

    pub fn go(&mut self, id: NodeId, exit: ExitId, tag: usize) {
        let Some(OpenExit { label, dynamic_depth, .. }) = self.near(exit) else {
            return self.leave(id, exit, |emitter, goal| emitter.constant(tag.into(), goal));
        };
        self.unwind_to(dynamic_depth);
        self.go_to(label + tag);
        self.blame(id, &[]);
    }

    /// Leaves through an exit by a throw.
    fn leave(&mut self, id: NodeId, exit: ExitId, produce: impl FnOnce(&mut Self, Goal)) {
        let tag = self.registers(1);
        self.read(self.tree.exits[exit].catch_tag.unwrap_or_default(), Goal::Value(tag));
        self.throw(id, tag, true, produce);
    }

    pub fn throw(
        &mut self,
        id: NodeId,
        tag: Register,
        is_block: bool,
        produce: impl FnOnce(&mut Self, Goal),
    ) {
        let src = self.registers(1);
        produce(self, Goal::Values(src));
        self.op(Op::Throw { tag, src, is_block });
        self.blame(id, &[]);
    }
}

impl Goal {
    pub fn takes_all_values(self) -> bool {
        matches!(self, Goal::Values(_) | Goal::Return)
    }

    /// The goal of keeping in `register` as much as `later` will need.
    fn holding(register: Register, later: Goal) -> Goal {
        match later {
            Goal::Effect => Goal::Effect,
            _ if later.takes_all_values() => Goal::Values(register),
            _ => Goal::Value(register),
        }
    }
}
