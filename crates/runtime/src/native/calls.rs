//! Calls: inlined, direct, through a closure, or in the general way.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{ExtFuncData, ExternalName, InstBuilder, UserExternalName};
use cranelift_codegen::isa::CallConv;

use super::exits::Reason;
use super::ir::{MEMORY, Word};
use super::offsets;
use super::operands::{Held, Kind};
use super::profile::Spread;
use super::runtime;
use super::translate::Translator;
use crate::value::bytecode::{Code, Entry, FRAME_HEADER, Op, Register, Routine};
use crate::value::{Header, NIL, Shape, Slot, Symbol, Tag, UNBOUND, Value, sym};
use crate::vm::{SHALLOW, link};

/// A function of up to this many instructions is inlined, while the unit is small.
const SMALL: usize = 48;
/// One of up to this many is inlined into any.
const TINY: usize = 12;
const SMALL_UNIT: usize = 160;
const DEEPEST: usize = 6;

/// The window, the number of arguments, and whether the call is in tail position.
fn shape_of(op: Op) -> (Register, usize, bool) {
    match op {
        Op::CallGlobal { window, count, .. } => (window, count.into(), false),
        Op::TailCallGlobal { window, count, .. } => (window, count.into(), true),
        Op::Call { window, count } => (window, count.into(), false),
        Op::TailCall { window, count } => (window, count.into(), true),
        Op::Apply { window, count, is_tail } => (window, count.into(), is_tail),
        _ => unreachable!("only a call has a window"),
    }
}

impl Translator<'_, '_> {
    /// Takes a function's name or a class to keep its definition, unless that keeps changing.
    pub fn assume(&mut self, name: Value) -> Option<()> {
        (!(self.is_volatile)(name)).then(|| {
            self.keep(name);
            self.assumed.push(name);
        })
    }

    pub fn global_function(&mut self, dst: usize, symbol: u32) {
        let name = Value::tagged(Tag::Symbol, symbol);
        match self.heap.symbol(name).function().bound().filter(|_| self.assume(name).is_some()) {
            Some(function) => self.put_constant(dst, function),
            None => {
                let (cells, offset) = self.symbol_cells(symbol);
                let function =
                    self.ir.load(cells, offset + offset_of!(Slot<Symbol>, item) + Symbol::FUNCTION);
                self.has_slow_path = true;
                self.put_bound(dst, function);
            }
        }
    }

    pub fn call(&mut self, op: Op) {
        let (window, count, is_tail) = shape_of(op);
        let window = self.r(window);
        match op {
            Op::Apply { .. } => match self.spread(window, count) {
                Some(count) => return self.call_function(window, count, is_tail, false),
                None => return self.general_call(op),
            },
            Op::CallGlobal { symbol, .. } | Op::TailCallGlobal { symbol, .. } => {
                if symbol == sym::ERROR.payload() {
                    return self.hand_over(Reason::Choice);
                }
                self.global_function(window, symbol);
            }
            _ => self.expect_callee(window),
        }
        self.call_function(window, count, is_tail, false);
    }

    /// Checks that a computed function is the one that it has always been.
    fn expect_callee(&mut self, window: usize) {
        // From here on, the profile's operands are the arguments.
        let [seen, first] = self.site.operands;
        self.site.operands = [first, Default::default()];
        let (Kind::Any, [Some(only), None], false) =
            (self.kind(window), seen.identities, self.site.is_general)
        else {
            return;
        };
        let word = self.tagged(window);
        if only.has_tag(Tag::Builtin) {
            self.guard_is(word, only);
            self.put_constant(window, only);
        } else if Header(only).is(Shape::Closure)
            && self.heap.routines.is_in_use(Header(only).extra())
        {
            self.guard_tag(word, Tag::Closure);
            let address = self.address_of(word);
            let header = self.ir.load(address, 0);
            self.guard_is(header, only);
            self.state.learn(window, Kind::Closure(Header(only).extra()));
        }
    }

    /// Makes an `apply` a plain call of a known closure, if its list has always had one form.
    /// Returns the number of arguments.
    fn spread(&mut self, window: usize, count: usize) -> Option<usize> {
        let Spread { length, keywords } = self.site.spread.filter(|_| !self.site.is_general)?;
        self.expect_callee(window);
        let code = self.heap.routines[self.callee(window)?.1.routine()? as usize].code();
        code.ops.iter().all(|op| !matches!(op.get(), Op::Dispatch { .. })).then_some(())?;
        let (last, total) = (window + FRAME_HEADER + count - 1, count - 1 + usize::from(length));
        let (mut rest, before) = (self.tagged(last), self.state.clone());
        for (register, &number) in (last..).zip(&keywords[..length.into()]) {
            self.guard_tag(rest, Tag::Cons);
            let address = self.address_of(rest);
            let item = self.ir.load(address, 0);
            rest = self.ir.load(address, 8);
            let keyword = Value::tagged(Tag::Symbol, number);
            if number != 0 && self.heap.symbols.is_in_use(keyword.slot()) {
                self.guard_is(item, keyword);
                self.put_constant(register, keyword);
            } else {
                self.put(register, Kind::Any, item);
            }
        }
        self.guard_is(rest, NIL);
        if !self.may_arrange(code, window, total) {
            self.state = before;
            return None;
        }
        Some(total)
    }

    /// The number and the entry of the routine of the closure in `window`, if they are known.
    fn callee(&mut self, window: usize) -> Option<(usize, Entry)> {
        let number = match self.kind(window) {
            Kind::Constant(value) => self.heap.closure_header(value)?.extra(),
            Kind::Closure(routine) => routine,
            _ => return None,
        };
        self.assume(number.into()).and(Some((number, self.heap.current_entry(number)?)))
    }

    /// Calls what is in `window`, and goes on with the next instruction.
    pub fn call_function(&mut self, window: usize, count: usize, is_tail: bool, is_method: bool) {
        match self.kind(window) {
            Kind::Constant(builtin) if builtin.has_tag(Tag::Builtin) => {
                return self.call_builtin(builtin, window, count);
            }
            Kind::Constant(_) | Kind::Closure(_) => {}
            _ => return self.call_any_closure(window, count, is_tail),
        }
        let op = self.frame().code.op(self.frame().pc);
        let Some((number, entry)) = self.callee(window) else { return self.general_call(op) };
        let routine = entry.routine().unwrap_or_default() as usize;
        self.kept.routines.extend([number as u32, routine as u32]);
        let code = self.heap.routines[routine].code();
        if !self.may_arrange(code, window, count) {
            return self.general_call(op);
        }
        self.call_cached_methods(code, window, count, is_tail);
        // A method's frame is its generic function's, so it is never the running one's.
        let is_own = is_tail && !is_method && routine == self.frame().routine;
        if is_own && self.repeat(code, window, count).is_some() {
            return;
        }
        self.arrange(code, window, count);
        let [next, distance] =
            link(self.op_pointer(1), (window - self.frame().base) as Register, entry);
        self.state.set(window + 1, Held::constant(next));
        self.state.set(window + 2, Held::constant(distance));
        if self.is_worth_inlining(routine, code) && !is_own {
            let outer = (self.site, self.slow_path.take(), self.has_slow_path);
            self.function(routine, window, 0, is_tail && self.frame().is_tail);
            (self.site, self.slow_path, self.has_slow_path) = outer;
            return;
        }
        self.extent = self.extent.max(window + code.frame_size);
        self.flush_below(window, code.parameters().end);
        let target = ((routine, 0) != self.place).then(|| {
            let routines = self.ir.load_from_vm(offsets::ROUTINES);
            let slot =
                self.ir.ins().iadd_imm_s(routines, (routine * size_of::<Slot<Routine>>()) as i64);
            self.ir.load(slot, offset_of!(Slot<Routine>, item.machine_code))
        });
        if is_tail && self.frame().is_tail {
            self.replace_frame(window, target, Some(code.parameters().end), is_own);
        }
        self.enter_unit(window, target);
    }

    fn is_worth_inlining(&self, routine: usize, code: &Code) -> bool {
        let is_plain = |op: &std::cell::Cell<Op>| {
            !matches!(op.get(), Op::Catch { .. } | Op::Protect { .. } | Op::Dispatch { .. })
        };
        let copies = self.frames.iter().filter(|frame| frame.routine == routine).count();
        let most = if self.steps < SMALL_UNIT && copies == 0 {
            SMALL
        } else if self.steps < SMALL_UNIT / 4 && copies == 1 {
            SMALL / 2
        } else if copies == 0 {
            TINY
        } else {
            0
        };
        let is_warm = !self.state.is_cold
            && (self.is_eager() || self.site_at(self.frame().routine, self.frame().pc).was_run);
        code.ops.len() <= most
            && is_warm
            && self.frames.len() < DEEPEST
            && code.ops.iter().all(is_plain)
    }

    /// A function that calls itself in tail position is a loop.
    fn repeat(&mut self, code: &Code, window: usize, count: usize) -> Option<()> {
        let base = self.frame().base;
        (self.frames.len() > 1 || self.place.1 == 0).then_some(())?;
        let (callee, running) = (self.tagged(window), self.tagged(base));
        if callee != running && !code.captures.is_empty() {
            (!self.site.is_general).then_some(())?;
            let is_same = self.ir.ins().icmp(IntCC::Equal, callee, running);
            self.guard(is_same);
        }
        self.arrange(code, window, count);
        code.parameters().for_each(|register| self.copy(base + register, window + register));
        self.go_to(0);
        Some(())
    }

    /// Whether it can be seen now that the function takes the arguments, and where each goes.
    fn may_arrange(&self, code: &Code, window: usize, count: usize) -> bool {
        let signature = &code.signature;
        let others =
            (signature.required + signature.optional..count).map(|n| window + FRAME_HEADER + n);
        signature.accepts(count)
            && signature.keywords.as_ref().is_none_or(|keywords| {
                let is_taken = |key: Value| {
                    keywords.contains(&key) || (signature.allows_other_keys && key.is_symbol())
                };
                others.len() % 2 == 0
                    && others.step_by(2).all(|register| self.known(register).is_some_and(is_taken))
            })
    }

    /// Lays out the arguments as the function's signature describes.
    fn arrange(&mut self, code: &Code, window: usize, count: usize) {
        let (signature, first) = (&code.signature, window + FRAME_HEADER);
        let positional = first + signature.required + signature.optional;
        let others: Vec<_> = (positional..first + count).collect();
        (first + count..positional).for_each(|register| self.put_constant(register, UNBOUND));
        let found = signature.keywords.iter().flatten().enumerate().map(|(index, &keyword)| {
            let is_first =
                signature.keywords.iter().flatten().position(|&it| it == keyword) == Some(index);
            let key = others
                .iter()
                .step_by(2)
                .find(|&&register| is_first && self.known(register) == Some(keyword));
            key.map_or(Held::constant(UNBOUND), |&key| self.copy_of(key + 1))
        });
        let found: Vec<_> = found.collect();
        if signature.has_rest {
            self.new_list(positional, &others, None);
        }
        let places = positional + usize::from(signature.has_rest)..;
        places.zip(found).for_each(|(register, held)| self.state.set(register, held));
    }

    /// Stores what the callers need, and the first `count` registers of the callee's frame.
    fn flush_below(&mut self, window: usize, count: usize) {
        let needed = self.needed(self.frame().pc).into_iter().filter(|&register| register < window);
        self.flush(needed.chain(window..window + count));
    }

    /// Runs the frame that has been opened at `window`. With no target, it is this unit's.
    fn enter_unit(&mut self, window: usize, target: Option<Word>) {
        let frame = self.frame_address(window);
        let result = match target {
            Some(target) => self.ir.call(CallConv::Tail, target, &[frame], 1)[0],
            None => {
                let itself = self.itself();
                let call = self.ir.ins().call(itself, &[frame]);
                self.ir.cursor.func.dfg.first_result(call)
            }
        };
        let deoptimising = self.after_deoptimising();
        self.unless_deoptimised(result, deoptimising);
        self.forget_words();
        self.makes_calls = true;
        self.state.registers.truncate(window);
        self.state.set(window, Held::new(Kind::Any, result));
        self.next();
    }

    fn itself(&mut self) -> cranelift_codegen::ir::FuncRef {
        let signature = self.ir.signature(CallConv::Tail, 1, 1);
        let function = &mut self.ir.cursor.func;
        let name = ExternalName::user(
            function.declare_imported_user_function(UserExternalName::new(0, 0)),
        );
        function.import_function(ExtFuncData { name, signature, colocated: true, patchable: false })
    }

    /// Lets another unit take over the unit's own frame.
    pub fn jump_to_unit(&mut self, target: Word) {
        let signature = self.ir.signature(CallConv::Tail, 1, 1);
        self.ir.ins().return_call_indirect(signature, target, &[self.frame_word]);
    }

    /// Where the interpreter would let the frame at `window` take its caller's place, does so.
    fn replace_frame(
        &mut self,
        window: usize,
        target: Option<Word>,
        count: Option<usize>,
        may_be_itself: bool,
    ) {
        let (replaced, kept) = (self.block(), self.block());
        let shallow = self.ir.address(self.vm.stack.start().wrapping_add(SHALLOW));
        let mut replaces = self.ir.ins().icmp(IntCC::UnsignedGreaterThan, self.frame_word, shallow);
        if may_be_itself && self.frames.len() == 1 {
            let [callee, running] = [window, 0].map(|r| self.ir.load(self.frame_word, 8 * r));
            let is_itself = self.ir.ins().icmp(IntCC::Equal, callee, running);
            replaces = self.ir.ins().bor(replaces, is_itself);
        }
        self.ir.branch(replaces, replaced, kept);
        self.ir.enter(replaced);
        if let Some(count) = count {
            // This is read first, since the arguments may be moved over the callee's links.
            let routine = self.ir.ins().uload32(MEMORY, self.frame_word, 8 * window as i32 + 20);
            for register in (0..count).filter(|register| !(1..FRAME_HEADER).contains(register)) {
                let word = self.ir.load(self.frame_word, 8 * (window + register));
                self.ir.store(word, self.frame_word, 8 * register);
            }
            self.ir.ins().istore32(MEMORY, routine, self.frame_word, 20);
        } else {
            let callee = self.frame_address(window);
            self.ir.call_helper(runtime::replace_frame as *const (), &[self.frame_word, callee]);
        }
        match target {
            Some(target) => self.jump_to_unit(target),
            None => {
                let itself = self.itself();
                self.ir.ins().return_call(itself, &[self.frame_word]);
            }
        }
        self.ir.enter(kept);
    }

    /// Calls a closure that takes just this many arguments, and leaves anything else.
    fn call_any_closure(&mut self, window: usize, count: usize, is_tail: bool) {
        let field = |offset: usize| (offset_of!(Slot<Routine>, item.entry) + offset) as i32;
        self.has_slow_path = true;
        let closure = self.tagged(window);
        self.guard_tag(closure, Tag::Closure);
        let address = self.address_of(closure);
        let (routines, number) =
            (self.ir.load_from_vm(offsets::ROUTINES), self.ir.ins().uload32(MEMORY, address, 4));
        // If a root was missed, the closure may have been freed, and its header be anything.
        let routine_count = self.ir.load_from_vm(offsets::ROUTINE_COUNT);
        let is_routine = self.ir.ins().icmp(IntCC::UnsignedLessThan, number, routine_count);
        self.guard(is_routine);
        let offset = self.ir.ins().imul_imm_u(number, size_of::<Slot<Routine>>() as i64);
        let slot = self.ir.ins().iadd(routines, offset);
        let fixed_count =
            self.ir.ins().uload32(MEMORY, slot, field(offset_of!(Entry, fixed_count)));
        let fits = self.ir.ins().icmp_imm_u(IntCC::Equal, fixed_count, count as i64);
        self.guard(fits);
        let size = self.ir.ins().uload32(MEMORY, slot, field(offset_of!(Entry, frame_size)));
        let (bytes, frame) = (self.ir.ins().ishl_imm_u(size, 3), self.frame_address(window));
        let (top, end) =
            (self.ir.ins().iadd(frame, bytes), self.ir.load_from_vm(offsets::STACK_END));
        let has_room = self.ir.ins().icmp(IntCC::UnsignedLessThanOrEqual, top, end);
        self.guard(has_room);

        // A routine that has been superseded has another's entry.
        let routine = self.ir.ins().load(I64, MEMORY, slot, field(offset_of!(Entry, link)));
        let own = self.ir.ins().ishl_imm_u(number, 32);
        let is_own = self.ir.ins().icmp(IntCC::Equal, routine, own);
        self.guard(is_own);
        let [next, distance] =
            link(self.op_pointer(1), (window - self.frame().base) as Register, Entry::CLOSED);
        let distance = self.ir.ins().iadd_imm_s(routine, distance.bits());
        self.state.set(window + 1, Held::constant(next));
        self.put(window + 2, Kind::Any, distance);
        self.flush_below(window, FRAME_HEADER + count);
        let target = self.ir.load(slot, offset_of!(Slot<Routine>, item.machine_code));
        if is_tail && self.frame().is_tail {
            self.replace_frame(window, Some(target), Some(FRAME_HEADER + count), true);
        }
        self.enter_unit(window, Some(target));
    }

    /// Has the VM begin the call, whatever it is of.
    pub fn general_call(&mut self, op: Op) {
        let (register, count, is_tail) = shape_of(op);
        let window = self.r(register);
        if let Op::CallGlobal { symbol, .. } | Op::TailCallGlobal { symbol, .. } = op {
            self.put_constant(window, Value::tagged(Tag::Symbol, symbol));
        }
        self.store_register(window);
        let spreads = matches!(op, Op::Apply { .. });
        let arguments =
            [usize::from(register), count, spreads.into()].map(|n| self.ir.int(n as i64));
        let target = self.call_out(runtime::open_call as *const (), 1, &arguments);
        let (opened, over, state) = (self.block(), self.block(), self.state.clone());
        self.ir.branch(target, opened, over);
        self.ir.enter(opened);
        if is_tail && self.frame().is_tail {
            self.replace_frame(window, Some(target), None, true);
        }
        self.enter_unit(window, Some(target));
        self.ir.enter(over);
        self.state = state;
        self.state.set(window, Held::STORED);
        self.next();
    }

    fn call_builtin(&mut self, builtin: Value, window: usize, count: usize) {
        let first = window + FRAME_HEADER;
        let declaration = self.vm.builtin(builtin).expect("it has the tag of a builtin");
        let arguments: Vec<_> = (first..first + count).collect();
        if self.intrinsic(declaration.name, window, &arguments).is_some() {
            return;
        }
        let result = if declaration.reach == crate::vm::Reach::Vm {
            let arguments = [builtin.bits(), (window - self.frame().base) as i64, count as i64]
                .map(|n| self.ir.int(n));
            self.call_out(runtime::call_builtin as *const (), 1, &arguments)
        } else {
            self.call_leaf(builtin, first, count, Reason::Failure(builtin, first, count))
        };
        self.put(window, Kind::Any, result);
        self.next();
    }

    /// Calls a builtin that cannot collect, so the other registers can stay where they are.
    pub fn call_leaf(
        &mut self,
        builtin: Value,
        first: usize,
        count: usize,
        reason: Reason,
    ) -> Word {
        self.flush(first..first + count);
        let arguments =
            [self.ir.int(builtin.bits()), self.frame_address(first), self.ir.int(count as i64)];
        let (result, exit) =
            (self.ir.call_helper(runtime::call_leaf as *const (), &arguments), self.exit(reason));
        self.unless_deoptimised(result, exit);
        result
    }
}
