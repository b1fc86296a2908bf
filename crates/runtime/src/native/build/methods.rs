//! Generic functions. A call of one tests for the cases in its cache, and calls their methods.

use super::checks::Detour;
use super::{Builder, Operand};
use crate::native::profile::Seen;
use crate::native::ssa::{Condition, Instruction, Node, Opcode, Sorts, Type};
use crate::native::{helpers, layout};
use crate::value::bytecode::{Code, Op};
use crate::value::{Header, T, Value, sym};

/// A call with more methods than this in its cache looks the method up.
const MOST_METHODS: usize = 8;

/// What one argument must be for a branch of a cache to be taken.
#[derive(Clone, Copy)]
enum Demand {
    Anything,
    Identical(Value),
    Of(Sorts),
    Instance(Header),
}

/// A way through a cache, with a demand for each argument, and what it leads to.
struct Case {
    demands: Vec<Demand>,
    leaf: Value,
}

impl Builder<'_> {
    /// Begins a generic function that has been called in the general way.
    pub(super) fn dispatch(&mut self, cache: Operand) {
        let method = self.run(helpers::DISPATCH, usize::MAX, &[], [cache.node]);
        self.when(Condition::Is(Sorts::FIXNUM), &[method], true, |this, _| {
            let halved = this.untag(method);
            this.end_with_transfer(halved, Vec::new());
        });
        self.when(Condition::Is(Sorts::NULL), &[method], false, |this, _| {
            let result = this.emit(Opcode::Slot(0), &[], Sorts::ANY);
            this.end_path(Instruction::new(Opcode::Return, &[result], Type::EMPTY));
        });
        self.make_cold();
        self.next();
    }

    /// Adds each case under `level` that machine code can test for. It stops at one that it cannot,
    /// if a later case might be taken in its place.
    fn find_cases(
        &mut self,
        level: Value,
        depth: usize,
        demands: &[Demand],
        found: &mut Vec<Case>,
    ) {
        let heap = self.heap;
        if depth == 0 {
            return found.push(Case { demands: demands.to_vec(), leaf: level });
        }
        let Some((by_eql, by_class)) = heap.uncons(level) else { return };
        let mut follow = |this: &mut Self, demand, subtree| {
            this.find_cases(subtree, depth - 1, &[demands, &[demand]].concat(), found);
        };
        if by_eql == T {
            return follow(self, Demand::Anything, by_class);
        }
        for (key, subtree) in heap.elements(by_eql).filter_map(|branch| heap.uncons(branch)) {
            if depth > 1 || heap.is_boxed_number(key) {
                return;
            }
            follow(self, Demand::Identical(key), subtree);
        }
        for (key, subtree) in heap.elements(by_class).filter_map(|branch| heap.uncons(branch)) {
            let demand = match key {
                sym::FIXNUM => Some(Demand::Of(Sorts::FIXNUM)),
                sym::SINGLE_FLOAT => Some(Demand::Of(Sorts::SINGLE)),
                sym::DOUBLE_FLOAT => Some(Demand::Of(Sorts::DOUBLE)),
                sym::CHARACTER => Some(Demand::Of(Sorts::CHARACTER)),
                sym::SYMBOL => Some(Demand::Of(Sorts::OTHER_SYMBOL)),
                sym::CONS => Some(Demand::Of(Sorts::CONS)),
                _ => self.header_of(key).map(Demand::Instance),
            };
            if let Some(demand) = demand {
                follow(self, demand, subtree);
            }
        }
    }

    /// If `code` is a generic function's, calls the methods that its cache has now, as if they had
    /// been named. Goes on with the arguments for which it has none.
    pub(super) fn call_cached_methods(&mut self, code: &Code, arguments: &[Operand]) {
        let start: Vec<_> = code.ops.iter().take(3).map(|op| op.get()).collect();
        let [_, Op::Load { tag, payload, .. }, Op::Dispatch { .. }] = start[..] else { return };
        let (cache, profile) = (Value::tagged(tag, payload), self.profile());
        let Some((_, root)) = self.heap.uncons(cache) else { return };
        if code.signature.maximum() != Some(code.signature.required)
            || code.signature.required != arguments.len()
            || profile.is_general
        {
            return;
        }
        let mut cases = Vec::new();
        self.find_cases(root, arguments.len(), &[], &mut cases);
        let is_seen = |(demand, argument): (&Demand, &Operand)| match (*demand, argument.seen) {
            (_, Seen { has_more: true, .. }) => true,
            (Demand::Instance(header), seen) if seen.sorts.contains(Sorts::INSTANCE) => {
                seen.identities[0].is_none() || seen.headers().any(|it| it == header)
            }
            (Demand::Instance(_), _) => !profile.was_run,
            _ => true,
        };
        cases.retain(|case| case.demands.iter().zip(arguments).all(is_seen));
        if !(1..=MOST_METHODS).contains(&cases.len()) {
            return;
        }

        // Emptying a cache gives it a new root.
        let [cache, root] = [cache, root].map(|value| self.constant(value));
        let address = self.address(cache);
        let now = self.load(address, layout::CDR);
        self.require(Condition::EQUAL, &[now, root]);
        for Case { demands, leaf } in cases {
            let (before, mut others) = (self.path.clone(), Detour::default());
            let checks = arguments.iter().zip(demands);
            let checked: Vec<_> =
                checks.map(|(it, demand)| self.demand(it.node, demand, &mut others)).collect();
            self.call_method(leaf, arguments, &checked);
            self.take_detour(others, &before);
        }
        self.make_cold();
    }

    /// Returns the argument's address, if it is an instance.
    fn demand(&mut self, argument: Node, demand: Demand, others: &mut Detour) -> Option<Node> {
        match demand {
            Demand::Anything => {}
            Demand::Of(sorts) => _ = self.divert(others, Condition::Is(sorts), &[argument]),
            Demand::Identical(key) => {
                let key = self.constant(key);
                self.divert(others, Condition::EQUAL, &[argument, key]);
            }
            Demand::Instance(header) => {
                let object = self.divert(others, Condition::Is(Sorts::OBJECT), &[argument]);
                let operands = self.header_test(object, header);
                return Some(self.divert(others, Condition::EQUAL, &operands));
            }
        }
        None
    }

    fn call_method(&mut self, leaf: Value, arguments: &[Operand], addresses: &[Option<Node>]) {
        let Some((slot, method)) = self.heap.uncons(leaf) else { return self.decline() };
        match (slot.as_index(), arguments, addresses) {
            (Some(index), [_], &[Some(instance)]) => self.access_slot(instance, index, None),
            // A writer takes the new value, and then the instance.
            (Some(index), &[value, _], &[_, Some(instance)]) => {
                self.access_slot(instance, index, Some(value))
            }
            (None, ..) if self.heap.entry(method).fixed_count as usize == arguments.len() => {
                let closure = self.constant(method);
                let callee = self.routine_of(closure).and_then(|it| self.callee(closure, it));
                let Some(callee) = callee else { return self.decline() };
                self.open_frame(callee, &arguments.iter().map(|it| it.node).collect::<Vec<_>>());
            }
            _ => self.decline(),
        }
    }
}
