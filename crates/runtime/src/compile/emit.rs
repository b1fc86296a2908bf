//! From a tree to bytecode: registers, variables, closures and calls.

use foldhash::HashMap;

use super::assemble::{Assembly, Instruction, Label};
use super::emit_control::OpenExit;
use super::tree::{Callee, ExitId, Expression, FunctionId, Node, NodeId, Tree, VariableId};
use crate::value::bytecode::{Capture, Code, FRAME_HEADER, Location, Op, Register, Site};
use crate::value::{Debugging, Error, Fault, Heap, NIL, Result, Value, sym, with_stack_room};

/// The function of no arguments that evaluates the tree.
pub(super) fn emit(heap: &mut Heap, tree: &Tree) -> Result {
    let mut emitter = Emitter::new(heap, tree);
    let (function, _) = emitter.function(0, Unit::default());
    if emitter.is_too_large {
        let error = Error::program("This form is too large to compile.", &[]);
        return Err(error.with_help("split it into smaller functions, or quote its data"));
    }
    Ok(function)
}

/// Code that can run in the closures of `old`, unless it needs more than they have captured.
pub(super) fn emit_again(
    heap: &mut Heap,
    tree: &Tree,
    id: FunctionId,
    old: &Code,
) -> Option<Value> {
    let locations = old.recipe.as_ref()?.outer_variables.iter().copied().collect();
    let mut emitter = Emitter::new(heap, tree);
    let (function, _) =
        emitter.function(id, Unit { locations, captures: old.captures.clone(), ..Unit::default() });
    (!emitter.is_too_large && !emitter.lacks_variable).then_some(function)
}

/// What is wanted of an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Effect,
    /// Its first value, written as the last thing it does.
    Value(Register),
    /// The same, with its other values left in the VM.
    Values(Register),
    /// To return its values from the function.
    Return,
    /// To jump if its truth is `when`, and otherwise to go on.
    Branch {
        when: bool,
        to: Label,
    },
}

/// The function that is being emitted.
#[derive(Default)]
pub(super) struct Unit {
    pub assembly: Assembly,
    /// The first register that is not in use.
    pub free: usize,
    /// The registers from here on hold no variable.
    pub unnamed: usize,
    frame_size: usize,
    /// How many entries the function has on the dynamic stack at this point.
    pub dynamic_depth: usize,
    /// How many `unwind-protect` forms it is inside.
    pub protections: usize,
    pub locations: HashMap<VariableId, Location>,
    pub exits: HashMap<ExitId, OpenExit>,
    /// Which of the assembly's locals are in scope.
    pub open_locals: Vec<usize>,
    pub captures: Vec<Capture>,
    constants: Vec<Value>,
    faults: Vec<Fault>,
}

pub(super) struct Emitter<'a> {
    pub heap: &'a mut Heap,
    pub tree: &'a Tree,
    pub unit: Unit,
    pub outer: Vec<Unit>,
    depth: usize,
    /// Something did not fit in an instruction, so the code must not be run.
    pub is_too_large: bool,
    /// A function that is compiled again reads or sets what its closures have no way to.
    pub lacks_variable: bool,
}

impl<'a> Emitter<'a> {
    fn new(heap: &'a mut Heap, tree: &'a Tree) -> Emitter<'a> {
        let (unit, outer, depth) = Default::default();
        Emitter { heap, tree, unit, outer, depth, is_too_large: false, lacks_variable: false }
    }

    /// A closure of the function, and whether it is only a template, which has yet to capture.
    fn function(&mut self, id: FunctionId, unit: Unit) -> (Value, bool) {
        let function = &self.tree.functions[id];
        self.outer.push(std::mem::replace(&mut self.unit, unit));
        self.registers(FRAME_HEADER);
        self.unit.locations.extend(function.itself.map(|id| (id, Location::Register(0))));
        for &parameter in &function.parameters {
            let register = self.registers(1);
            self.name_register(parameter, register);
        }
        self.expression(function.body, Goal::Return);
        let is_outer = |&(variable, _): &(VariableId, _)| self.tree.variables[variable].owner != id;
        let mut outer: Vec<_> = self.unit.locations.drain().filter(is_outer).collect();
        outer.sort_unstable_by_key(|&(variable, _)| variable);
        outer.iter().for_each(|&(variable, location)| self.note_local(variable, location, 0));

        let unit = std::mem::replace(&mut self.unit, self.outer.pop().unwrap_or_default());
        let ((ops, sites, locals), signature) =
            (unit.assembly.finish(self.heap.modes.countdown), function.signature.clone());
        let is_template = !unit.captures.is_empty();
        let mut recipe = function.recipe.take();
        if let Some(recipe) = &mut recipe {
            recipe.outer_variables = outer;
            let tag = |&(id, _): &(VariableId, _)| Some((self.tree.variables[id].tag_of?, id));
            recipe.catch_tags = recipe.outer_variables.iter().filter_map(tag).collect();
            (recipe.variable_count, recipe.exit_count) =
                (self.tree.variables.len(), self.tree.exits.len());
        }
        let code = Code {
            frame_size: unit.frame_size,
            ops,
            signature,
            captures: unit.captures,
            constants: unit.constants,
            faults: unit.faults,
            sites,
            name: function.name,
            lambda_list: function.lambda_list,
            documentation: function.documentation,
            span: function.span,
            locals,
            mentions: self.tree.mentions.clone(),
            recipe,
            liveness: Default::default(),
        };
        let closure = self.heap.new_function(code);
        debug_assert!(closure.is_some() || self.is_too_large, "the compiler made unsound code");
        self.is_too_large |= closure.is_none();
        (closure.into(), is_template)
    }

    pub fn node(&self, id: NodeId) -> &'a Node {
        &self.tree.expressions[id].node
    }

    pub fn narrow(&mut self, number: usize) -> u16 {
        number.try_into().unwrap_or_else(|_| {
            self.is_too_large = true;
            0
        })
    }

    /// Takes `count` registers in a row, until the expression that is being emitted ends.
    pub fn registers(&mut self, count: usize) -> Register {
        self.unit.free += count;
        self.unit.frame_size = self.unit.frame_size.max(self.unit.free);
        self.narrow(self.unit.free).saturating_sub(count as u16)
    }

    pub fn op(&mut self, op: Op) {
        self.unit.assembly.instructions.push(Instruction { op, target: None, site: None });
    }

    pub fn jump(&mut self, op: Op, to: Label) {
        self.unit.assembly.instructions.push(Instruction { op, target: Some(to), site: None });
    }

    /// Records that the last instruction, which can fail, came from the expression `id`.
    pub fn blame(&mut self, id: NodeId, operands: &[NodeId]) {
        let expressions = &self.tree.expressions;
        let operands = operands.iter().map(|&operand| expressions[operand].form).collect();
        if let Some(last) = self.unit.assembly.instructions.last_mut() {
            last.site = Some(Site { pc: 0, span: expressions[id].span, operands });
        }
    }

    /// The payload of a value that an instruction refers to, which the code must keep alive.
    pub fn keep(&mut self, value: Value) -> u32 {
        self.unit.constants.push(value);
        value.payload()
    }

    pub fn expression(&mut self, id: NodeId, goal: Goal) {
        let in_use = (self.unit.free, self.unit.unnamed);
        let outer_locals = self.unit.open_locals.len();
        let first = self.unit.assembly.instructions.len();
        self.depth += 1;
        with_stack_room(self.depth, || self.emit_node(id, goal));
        self.depth -= 1;
        if self.heap.modes.debugging != Debugging::Off {
            self.offer_step(id, first);
        }
        for local in self.unit.open_locals.drain(outer_locals..) {
            self.unit.assembly.locals[local].pcs.end = self.unit.assembly.instructions.len();
        }
        (self.unit.free, self.unit.unnamed) = in_use;
    }

    /// The stepper stops at sites, so this gives one to an operation that cannot fail.
    fn offer_step(&mut self, id: NodeId, first: usize) {
        let Expression { ref node, form, span, .. } = self.tree.expressions[id];
        let is_ending = |op| matches!(op, Op::Return { .. } | Op::OneValue);
        if matches!(node, Node::Primitive(..) | Node::SetLocal(..) | Node::SetGlobal(..))
            && self.heap.origin(form) == span
            && let own = &mut self.unit.assembly.instructions[first..]
            && let Some(last) = own.iter_mut().rfind(|instruction| !is_ending(instruction.op))
        {
            last.site.get_or_insert(Site { pc: 0, span, operands: Default::default() });
        }
    }

    fn emit_node(&mut self, id: NodeId, goal: Goal) {
        match *self.node(id) {
            Node::Constant(value) => self.constant(value, goal),
            Node::Local(variable) => self.read(variable, goal),
            Node::SetLocal(variable, value) => self.assign(variable, value, goal),
            ref node @ (Node::Global(symbol) | Node::GlobalFunction(symbol)) => {
                let (dst, symbol) = (self.destination(goal), self.keep(symbol));
                self.op(match node {
                    Node::Global(_) => Op::GetGlobal { dst, symbol },
                    _ => Op::GetFunction { dst, symbol },
                });
                self.blame(id, &[]);
                self.deliver(dst, goal);
            }
            Node::SetGlobal(symbol, value) => {
                let (src, symbol) = (self.operand(value), self.keep(symbol));
                self.op(Op::SetGlobal { src, symbol });
                self.deliver(src, goal);
            }
            Node::Lambda(function) => match self.function(function, Unit::default()) {
                (closure, false) => self.constant(closure, goal),
                (template, true) => {
                    let (dst, template) = (self.destination(goal), self.keep(template));
                    self.op(Op::MakeClosure { dst, template });
                    self.deliver(dst, goal);
                }
            },
            Node::If { test, then, otherwise } => self.conditional(test, then, otherwise, goal),
            Node::Or(ref alternatives) => self.alternatives(alternatives, goal),
            Node::Progn(ref steps) => match steps.split_last() {
                Some((&last, others)) => {
                    others.iter().for_each(|&step| self.expression(step, Goal::Effect));
                    self.expression(last, goal);
                }
                None => self.constant(NIL, goal),
            },
            Node::Let { ref bindings, body } => self.bind(bindings, body, goal),
            Node::Call { callee, ref arguments } => self.call(id, callee, arguments, goal),
            Node::Primitive(primitive, ref operands) => {
                self.primitive(id, primitive, operands, goal)
            }
            Node::Values(ref values) => self.values(values, goal),
            Node::BindValues { ref variables, producer, body } => {
                self.bind_values(variables, producer, body, goal);
            }
            Node::ListValues(producer) => {
                let dst = self.registers(1);
                self.expression(producer, Goal::Values(dst));
                self.op(Op::ListValues { dst });
                self.deliver(dst, goal);
            }
            Node::Block(exit, body) => self.block(exit, body, goal),
            Node::ReturnFrom(exit, value) => self.return_from(id, exit, value),
            Node::Tagbody(exit, ref statements) => self.tagbody(exit, statements, goal),
            Node::Go(exit, tag) => self.go(id, exit, tag),
            Node::Catch { tag, body } => {
                let tag = self.operand(tag);
                self.catching(tag, false, goal, |emitter, goal| emitter.expression(body, goal));
            }
            Node::Throw { tag, value } => {
                let tag = self.fresh_operand(tag);
                self.throw(id, tag, false, |emitter, goal| emitter.expression(value, goal));
            }
            Node::FirstValues { first, then, protects } => {
                self.first_values(first, then, protects, goal)
            }
            Node::Progv { symbols, values, body } => {
                self.bind_all(id, [symbols, values], body, goal)
            }
            Node::Fail(ref fault) => {
                self.unit.faults.push((**fault).clone());
                self.op(Op::Fail { index: self.unit.faults.len() as u32 - 1 });
                self.blame(id, &[]);
            }
        }
    }

    /// A register for an instruction to put the value that `goal` wants.
    pub fn destination(&mut self, goal: Goal) -> Register {
        match goal {
            Goal::Value(dst) | Goal::Values(dst) => dst,
            _ => self.registers(1),
        }
    }

    /// The first of `count` new registers. It is the goal's own, if that is free and comes last.
    pub fn scratch(&mut self, goal: Goal, count: usize) -> Register {
        if let Goal::Value(dst) | Goal::Values(dst) = goal
            && usize::from(dst) >= self.unit.unnamed
            && usize::from(dst) + 1 == self.unit.free
        {
            self.unit.free -= 1;
        }
        self.registers(count)
    }

    /// Meets `goal` with the one value in `src`.
    pub fn deliver(&mut self, src: Register, goal: Goal) {
        match goal {
            Goal::Return => self.op(Op::Return { src }),
            Goal::Values(_) => {
                self.op(Op::OneValue);
                self.deliver_values(src, goal);
            }
            _ => self.deliver_values(src, goal),
        }
    }

    /// Meets `goal` with the values that the VM holds, the first of which is in `src`.
    pub fn deliver_values(&mut self, src: Register, goal: Goal) {
        match goal {
            Goal::Value(dst) | Goal::Values(dst) if dst != src => self.op(Op::Move { dst, src }),
            Goal::Return => self.op(Op::ReturnValues { src }),
            Goal::Branch { when: true, to } => self.jump(Op::JumpIfTrue { src, to: 0 }, to),
            Goal::Branch { when: false, to } => self.jump(Op::JumpIfNil { src, to: 0 }, to),
            _ => {}
        }
    }

    /// A register that holds the value of `id`. It may be a variable's, so it must not be written.
    pub fn operand(&mut self, id: NodeId) -> Register {
        if let Node::Local(variable) = *self.node(id)
            && let Location::Register(register) = self.location(variable)
        {
            return register;
        }
        self.fresh_operand(id)
    }

    pub fn fresh_operand(&mut self, id: NodeId) -> Register {
        let register = self.registers(1);
        self.expression(id, Goal::Value(register));
        register
    }

    /// The value of `id`, if it is known now.
    pub fn known(&mut self, id: NodeId) -> Option<Value> {
        match *self.node(id) {
            Node::Constant(value) => Some(value),
            Node::Local(variable) => match self.location(variable) {
                Location::Constant(value) => Some(value),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn constant(&mut self, value: Value, goal: Goal) {
        match goal {
            Goal::Branch { when, to } if when == value.is_true() => self.go_to(to),
            Goal::Branch { .. } | Goal::Effect => {}
            _ => {
                let dst = self.destination(goal);
                let op = match (value.tag(), i32::try_from(value.bits() >> 1)) {
                    (Some(tag), _) => Op::Load { dst, tag, payload: self.keep(value) },
                    (None, Ok(small)) if value.is_fixnum() => Op::LoadInteger { dst, value: small },
                    (None, _) => {
                        self.keep(value);
                        Op::LoadConstant { dst, index: self.unit.constants.len() as u32 - 1 }
                    }
                };
                self.op(op);
                self.deliver(dst, goal);
            }
        }
    }

    fn call(&mut self, id: NodeId, callee: Callee, arguments: &[NodeId], goal: Goal) {
        let (window, is_tail) = (self.scratch(goal, 1), goal == Goal::Return);
        if let Callee::Computed(function) | Callee::Spreading(function) = callee {
            self.expression(function, Goal::Value(window));
        }
        self.registers(FRAME_HEADER - 1);
        arguments.iter().for_each(|&argument| _ = self.fresh_operand(argument));
        let count = self.narrow(arguments.len());
        let op = match (callee, u8::try_from(count)) {
            // The caller of `error` keeps its frame, for the message to point at.
            (Callee::Global(symbol), Ok(count)) if is_tail && symbol != sym::ERROR => {
                Op::TailCallGlobal { window, count, symbol: self.keep(symbol) }
            }
            (Callee::Global(symbol), Ok(count)) => {
                Op::CallGlobal { window, count, symbol: self.keep(symbol) }
            }
            (Callee::Global(symbol), Err(_)) => {
                self.constant(symbol, Goal::Value(window));
                Op::Call { window, count }
            }
            (Callee::Computed(_), _) if is_tail => Op::TailCall { window, count },
            (Callee::Computed(_), _) => Op::Call { window, count },
            (Callee::Spreading(_), _) => Op::Apply { window, count, is_tail },
        };
        self.op(op);
        self.blame(id, arguments);
        self.deliver_values(window, goal);
    }
}
