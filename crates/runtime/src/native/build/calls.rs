//! Calls of Lisp functions: known ones, any closure, and the general case.

use cranelift_codegen::ir::condcodes::IntCC;

use super::checks::Detour;
use super::{Builder, Operand};
use crate::native::profile::{Seen, Spread};
use crate::native::ssa::{
    Callout, Condition, FrameState, IntOp, Node, Opcode, Reason, Sorts, Type, Values,
};
use crate::native::{Point, helpers, layout};
use crate::value::bytecode::{Code, Entry, FRAME_HEADER, Op, Register};
use crate::value::{Header, NIL, Shape, Tag, UNBOUND, Value, sym};
use crate::vm::{SHALLOW, link};

/// A call instruction.
#[derive(Clone, Copy)]
pub(super) struct CallSite {
    /// The slot where the callee's frame begins.
    pub window: usize,
    pub count: usize,
    pub is_tail: bool,
}

/// A closure whose code is known.
#[derive(Clone, Copy)]
pub(super) struct Callee<'a> {
    pub closure: Node,
    pub routine: usize,
    pub entry: Entry,
    pub code: &'a Code,
}

impl<'a> Builder<'a> {
    pub(super) fn call_site(&self) -> CallSite {
        let (window, count, is_tail) = match self.op() {
            Op::CallGlobal { window, count, .. } => (window, count.into(), false),
            Op::TailCallGlobal { window, count, .. } => (window, count.into(), true),
            Op::Call { window, count } => (window, count.into(), false),
            Op::TailCall { window, count } => (window, count.into(), true),
            Op::Apply { window, count, is_tail } => (window, count.into(), is_tail),
            _ => unreachable!("only a call has a window"),
        };
        CallSite { window: self.slot(window), count, is_tail }
    }

    pub(super) fn call(&mut self, op: Op, operands: &[Operand]) {
        match (op, operands) {
            (Op::CallGlobal { symbol, .. } | Op::TailCallGlobal { symbol, .. }, _) => {
                if symbol == sym::ERROR.payload() {
                    return self.leave_at(self.active().pc, Reason::Finished);
                }
                let function = self.global_function(Value::tagged(Tag::Symbol, symbol));
                self.call_function(function, operands);
            }
            (Op::Apply { .. }, &[function, ref first @ .., list]) => {
                let Some(spread) = self.profile().spread else { return self.decline() };
                if function.seen.sorts != Sorts::CLOSURE {
                    return self.decline();
                }
                let arguments = [first, &self.spread(list, spread)].concat();
                self.call_computed(function, &arguments);
            }
            (_, &[function, ref arguments @ ..]) => self.call_computed(function, arguments),
            _ => self.decline(),
        }
    }

    /// The elements of the list of an `apply`, which has always had one form.
    fn spread(&mut self, list: Operand, spread: Spread) -> Vec<Operand> {
        let (mut rest, mut items) = (list.node, Vec::new());
        for &number in &spread.keywords[..spread.length.into()] {
            let cons = self.check(rest, Sorts::CONS);
            let address = self.address(cons);
            let mut item = self.load(address, layout::CAR);
            rest = self.load(address, layout::CDR);
            let keyword = Value::tagged(Tag::Symbol, number);
            if keyword != NIL && self.heap.symbols.is_in_use(keyword.slot()) {
                let constant = self.constant(keyword);
                self.require(Condition::EQUAL, &[item, constant]);
                item = constant;
            }
            items.push(self.operand(item, Seen::default()));
        }
        self.check(rest, Sorts::NULL);
        items
    }

    /// Tries each function that the call has met, and then any other.
    fn call_computed(&mut self, function: Operand, arguments: &[Operand]) {
        let Operand { node, seen } = function;
        if self.graph.value(node).is_some() || self.routine_of(node).is_some() {
            return self.call_function(node, arguments);
        }
        let is_callable = |&identity: &Value| {
            let header = Header(identity);
            identity.has_tag(Tag::Builtin)
                || header.is(Shape::Closure) && self.heap.routines.is_in_use(header.extra())
        };
        let known: Vec<_> = seen.identities.into_iter().flatten().filter(is_callable).collect();
        let is_complete = !seen.has_more && seen.sorts.is_within(Sorts::FUNCTION);
        for (index, &identity) in known.iter().enumerate() {
            if is_complete && index + 1 == known.len() && !self.profile().is_general {
                let require = |this: &mut Self, condition, operands: &[Node]| {
                    this.require(condition, operands)
                };
                return self.call_identified(node, identity, arguments, require);
            }
            let (before, mut others) = (self.path.clone(), Detour::default());
            self.call_identified(node, identity, arguments, |this, condition, operands| {
                this.divert(&mut others, condition, operands)
            });
            self.take_detour(others, &before);
        }
        self.call_any_closure(node, arguments);
    }

    /// Calls `function` where `check` finds it to be a builtin, or a closure with a header.
    fn call_identified(
        &mut self,
        function: Node,
        identity: Value,
        arguments: &[Operand],
        mut check: impl FnMut(&mut Self, Condition, &[Node]) -> Node,
    ) {
        if identity.has_tag(Tag::Builtin) {
            let builtin = self.constant(identity);
            check(self, Condition::EQUAL, &[function, builtin]);
            return self.call_builtin(identity, arguments);
        }
        let closure = check(self, Condition::Is(Sorts::CLOSURE), &[function]);
        let address = self.address(closure);
        let (header, wanted) =
            (self.load_raw(address, layout::LASTING_HEADER), self.opaque(identity.bits()));
        let closure = check(self, Condition::EQUAL, &[header, wanted, closure]);
        self.call_routine(closure, Header(identity).extra(), arguments);
    }

    /// The number of the routine of a closure, if that is known.
    pub(super) fn routine_of(&self, closure: Node) -> Option<usize> {
        let header = match self.graph.value(closure) {
            Some(value) => self.heap.closure_header(value),
            None => self.allocated_header(closure).filter(|header| header.is(Shape::Closure)),
        };
        let running = self.activations.iter().find(|activation| activation.closure == closure);
        header.map(Header::extra).or(running.map(|activation| activation.routine))
    }

    fn call_function(&mut self, function: Node, arguments: &[Operand]) {
        match (self.graph.value(function), self.routine_of(function)) {
            (_, Some(routine)) => self.call_routine(function, routine, arguments),
            (Some(builtin), _) if builtin.has_tag(Tag::Builtin) => {
                self.call_builtin(builtin, arguments)
            }
            _ => self.call_any_closure(function, arguments),
        }
    }

    /// What a call of a closure of this routine enters, if that is settled.
    pub(super) fn callee(&mut self, closure: Node, number: usize) -> Option<Callee<'a>> {
        let entry = self.heap.routines[number].entry;
        let routine = entry.routine()? as usize;
        if self.heap.routines[routine].is_stale || !self.assume(number.into()) {
            return None;
        }
        self.kept.routines.extend([number as u32, routine as u32]);
        Some(Callee { closure, routine, entry, code: self.heap.routines[routine].code() })
    }

    fn call_routine(&mut self, closure: Node, number: usize, arguments: &[Operand]) {
        let Some(callee) = self.callee(closure, number) else { return self.decline() };
        self.call_cached_methods(callee.code, arguments);
        if self.path.is_dead {
            return;
        }
        let Some(parameters) = self.arrange(callee.code, arguments) else { return self.decline() };
        if callee.routine == self.active().routine && self.may_repeat(self.point()) {
            self.repeat(callee, &parameters);
        }
        self.open_frame(callee, &parameters);
    }

    /// Whether the instruction may be a function's call of itself in tail position, which is a loop.
    pub(super) fn may_repeat(&self, Point { routine, pc }: Point) -> bool {
        let code = self.heap.routines[routine].code();
        let is_own = |function| self.heap.entry(function).routine() == Some(routine as u32);
        match code.op(pc) {
            Op::TailCallGlobal { symbol, .. } => {
                is_own(self.heap.symbols[symbol as usize].function())
            }
            // A local function finds itself in its first register.
            Op::TailCall { window, .. } => code.ops[..pc].iter().any(|op| match op.get() {
                Op::Move { dst, src } => (dst, src) == (window, 0),
                Op::MovePair { dst, a, b } => [(dst, a), (dst + 1, b)].contains(&(window, 0)),
                _ => false,
            }),
            _ => false,
        }
    }

    /// Goes back to the start where the callee is the running closure, and goes on elsewhere.
    fn repeat(&mut self, callee: Callee, parameters: &[Node]) {
        let running = self.active().closure;
        // Closures that capture nothing are all alike.
        let other = if callee.code.captures.is_empty() { running } else { callee.closure };
        self.when(Condition::EQUAL, &[running, other], true, |this, _| {
            let first = this.active().base + FRAME_HEADER;
            (first..).zip(parameters).for_each(|(slot, &node)| this.set(slot, node));
            this.go_to(0);
        });
    }

    /// The value of each of a function's parameters, if it can be seen now that it takes the arguments.
    fn arrange(&mut self, code: &Code, arguments: &[Operand]) -> Option<Vec<Node>> {
        let signature = &code.signature;
        if !signature.accepts(arguments.len()) {
            return None;
        }
        let (positional, unbound) =
            (signature.required + signature.optional, self.constant(UNBOUND));
        let mut parameters: Vec<_> = arguments.iter().map(|argument| argument.node).collect();
        let others = parameters.split_off(positional.min(parameters.len()));
        parameters.resize(positional, unbound);
        let mut keyword_values = Vec::new();
        if let Some(keywords) = &signature.keywords {
            keyword_values.resize(keywords.len(), unbound);
            let (pairs, []) = others.as_chunks::<2>() else { return None };
            // The first of two with one keyword is the one that counts.
            for &[key, value] in pairs.iter().rev() {
                let key = self.graph.value(key)?;
                match keywords.iter().position(|&keyword| keyword == key) {
                    Some(index) => keyword_values[index] = value,
                    None if signature.allows_other_keys && key.is_symbol() => {}
                    None => return None,
                }
            }
        }
        if signature.has_rest {
            parameters.push(self.new_list(&others, None));
        }
        parameters.extend(keyword_values);
        Some(parameters)
    }

    /// The links of the frame that this call opens.
    fn links(&mut self, entry: Entry) -> [Node; 2] {
        let window = (self.call_site().window - self.active().base) as Register;
        let [next, distance] = link(self.op_pointer(1), window, entry).map(Value::bits);
        [self.opaque(next), self.graph.floating(Opcode::Link(distance), Sorts::RAW_INTEGER)]
    }

    /// Calls a known closure whose parameters have been arranged, or builds it in place.
    pub(super) fn open_frame(&mut self, callee: Callee, parameters: &[Node]) {
        if self.path.is_dead {
            return;
        }
        let CallSite { window, is_tail, .. } = self.call_site();
        let [next, distance] = self.links(callee.entry);
        let frame = [&[callee.closure, next, distance], parameters].concat();
        let start = Point { routine: callee.routine, pc: 0 };
        if self.is_worth_inlining(callee, parameters) {
            (window..).zip(frame).for_each(|(slot, node)| self.set(slot, node));
            self.activate(start, window, callee.closure, is_tail && self.active().is_tail);
            return self.build_activation();
        }
        self.extent = self.extent.max(window + callee.code.frame_size);
        let routines = self.load_from_vm(layout::ROUTINES);
        let offset = self.opaque((callee.routine * layout::ROUTINE_BYTES) as i64);
        let routine = self.raw_op(IntOp::Add, routines, offset);
        let target = self.load_raw(routine, layout::MACHINE_CODE);
        let number = self.opaque(callee.routine as i64);
        self.replace_frame_if_due(callee.closure, |this| this.transfer(target, number, &frame));
        self.enter((start != self.start).then_some(target), &frame);
    }

    /// Calls a closure that takes just this many arguments, and declines anything else.
    fn call_any_closure(&mut self, function: Node, arguments: &[Operand]) {
        self.want_slow_path(true);
        let closure = self.check(function, Sorts::CLOSURE);
        let address = self.address(closure);
        let number = self.load_raw(address, layout::HEADER_EXTRA);
        // If a root was missed, the closure may have been freed, and its header be anything.
        let count = self.load_from_vm(layout::ROUTINE_COUNT);
        let number = self.require(Condition::BELOW, &[number, count]);
        let offset = self.raw_op_with(IntOp::Multiply, number, layout::ROUTINE_BYTES as i64);
        let routines = self.load_from_vm(layout::ROUTINES);
        let routine = self.raw_op(IntOp::Add, routines, offset);

        let (taken, given) =
            (self.load_raw(routine, layout::FIXED_COUNT), self.raw(arguments.len() as i64));
        self.require(Condition::EQUAL, &[taken, given]);
        let size = self.load_raw(routine, layout::FRAME_SIZE);
        let bytes = self.raw_op_with(IntOp::Multiply, size, layout::WORD_BYTES as i64);
        let window = self.frame_address(self.call_site().window);
        let (top, end) =
            (self.raw_op(IntOp::Add, window, bytes), self.load_from_vm(layout::STACK_END));
        self.require(Condition::Int(IntCC::UnsignedLessThanOrEqual), &[top, end]);
        // A routine that has been superseded has another's entry.
        let entry_link = self.load_raw(routine, layout::ENTRY_LINK);
        let own_link = self.raw_op_with(IntOp::ShiftLeft, number, layout::PAYLOAD_SHIFT);
        self.require(Condition::EQUAL, &[entry_link, own_link]);

        let [next, distance] = self.links(Entry::CLOSED);
        let header = [closure, next, self.raw_op(IntOp::Add, entry_link, distance)];
        let frame: Vec<_> = header.into_iter().chain(arguments.iter().map(|it| it.node)).collect();
        let target = self.load_raw(routine, layout::MACHINE_CODE);
        self.replace_frame_if_due(closure, |this| this.transfer(target, number, &frame));
        self.enter(Some(target), &frame);
    }

    /// Has the VM begin the call, whatever it is of.
    pub(super) fn general_call(&mut self) {
        let CallSite { window, count, .. } = self.call_site();
        let mut callee = Vec::new();
        if let Op::CallGlobal { symbol, .. } | Op::TailCallGlobal { symbol, .. } = self.op() {
            callee.push(self.constant(Value::tagged(Tag::Symbol, symbol)));
        }
        let spreads = self.constant(matches!(self.op(), Op::Apply { .. }).into());
        let [register, count] = [window - self.active().base, count].map(|n| self.raw(n as i64));
        let target = self.run(helpers::OPEN_CALL, window, &callee, [register, count, spreads]);
        let in_window = self.reload(window);
        self.when(Condition::Is(Sorts::NULL), &[target], true, |this, _| {
            this.finish_with(in_window, Values::InVm);
        });
        self.replace_frame_if_due(in_window, |this| {
            let frames = [0, window].map(|slot| this.frame_address(slot));
            this.call_helper(helpers::REPLACE_FRAME, frames, Type::EMPTY);
            this.end_with_transfer(target, Vec::new());
        });
        self.enter(Some(target), &[]);
    }

    /// Builds `replace` where the interpreter would let the callee take over the running frame: for
    /// a tail call high on the stack, or of the running closure. Goes on elsewhere.
    fn replace_frame_if_due(&mut self, closure: Node, replace: impl FnOnce(&mut Self)) {
        if !self.call_site().is_tail || !self.active().is_tail {
            return;
        }
        let (before, mut due) = (self.path.clone(), Detour::default());
        let frame = self.frame_address(0);
        let shallow = self.pointer(self.vm.stack.start().wrapping_add(SHALLOW));
        self.divert(&mut due, Condition::Int(IntCC::UnsignedLessThanOrEqual), &[frame, shallow]);
        let may_be_running = self.routine_of(closure).is_none_or(|it| it == self.start.routine);
        if self.activations.len() == 1 && may_be_running {
            let running = self.active().closure;
            self.divert(&mut due, Condition::Int(IntCC::NotEqual), &[closure, running]);
        }
        let kept = self.take_path();
        self.take_detour(due, &before);
        replace(self);
        self.path = kept;
    }

    /// Makes `frame` the unit's own, but for where it returns to.
    fn transfer(&mut self, target: Node, routine: Node, frame: &[Node]) {
        let own = self.frame_address(0);
        self.store(own, layout::FRAME_ROUTINE, routine);
        let slots = frame.iter().copied().enumerate();
        self.end_with_transfer(
            target,
            slots.filter(|(it, _)| !(1..FRAME_HEADER).contains(it)).collect(),
        );
    }

    pub(super) fn end_with_transfer(&mut self, target: Node, slots: Vec<(usize, Node)>) {
        let state = FrameState { slots, values: Values::InVm, base: 0, op: std::ptr::null() };
        let state = self.graph.new_state(state);
        self.emit_resumable(Opcode::Transfer, &[target], Type::EMPTY, state, Reason::Finished);
        self.take_path();
    }

    /// Runs the unit at `target`, or else this one, with `frame` in the call's window.
    fn enter(&mut self, target: Option<Node>, frame: &[Node]) {
        let window = self.call_site().window;
        let mut state = self.frame_state(self.active().pc);
        state.slots.retain(|&(slot, _)| slot < window);
        state.slots.extend((window..).zip(frame.iter().copied()));
        let result = self.call_out(Opcode::Enter, window, state, target.as_slice());
        self.path.registers.truncate(window);
        self.finish_with(result, Values::InVm);
    }

    /// Calls a helper that may do anything, once the frames are complete. It is given `at_window`
    /// in the slots from `window`.
    pub(super) fn run<const N: usize>(
        &mut self,
        helper: helpers::FrameHelper<N>,
        window: usize,
        at_window: &[Node],
        arguments: [Node; N],
    ) -> Node {
        let mut state = self.frame_state(self.active().pc);
        state.slots.extend(at_window.iter().enumerate().map(|(index, &it)| (window + index, it)));
        let position = [self.frame_address(self.active().base), self.pointer(self.op_pointer(1))];
        let operands = [&position[..], &arguments].concat();
        self.call_out(|callout| Opcode::Run(helper.0, callout), window, state, &operands)
    }

    fn call_out(
        &mut self,
        opcode: impl FnOnce(Callout) -> Opcode,
        window: usize,
        state: FrameState,
        operands: &[Node],
    ) -> Node {
        let catcher = self.catcher();
        let opcode = opcode(Callout { window, is_caught: catcher.is_some() });
        let state = self.graph.new_state(FrameState { values: Values::InVm, ..state });
        let result = self.emit_resumable(opcode, operands, Sorts::ANY, state, Reason::Finished);
        self.path.values = Values::InVm;
        if let Some(catcher) = catcher {
            self.when(Condition::Deoptimised, &[result], true, |this, _| {
                this.jump(this.path.block, catcher)
            });
        }
        result
    }
}
