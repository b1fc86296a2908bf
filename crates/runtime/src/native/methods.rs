//! Structures, the slots of instances, and the choice of a generic function's method.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;

use super::ir::Word;
use super::operands::Kind;
use super::profile::Seen;
use super::runtime;
use super::translate::Translator;
use crate::value::bytecode::{Code, FRAME_HEADER, Op};
use crate::value::{Class, ClassKind, Header, Shape, T, Tag, Value, sym};

/// A call with more methods than this in its cache looks the method up.
const MOST_METHODS: usize = 8;

/// What one argument must be for a branch of a cache to be taken.
#[derive(Clone, Copy)]
enum Demand {
    Anything,
    Identical(Value),
    Fixnum,
    Tagged(Tag),
    Instance(Header),
}

impl<'a> Translator<'a, '_> {
    /// The class of the instances that have `header`, which is then taken to stay as it is.
    pub fn class_of(&mut self, header: Header) -> Option<(Value, &'a Class)> {
        let class = Value::tagged(Tag::Owned, header.extra() as u32);
        let contents = self.heap.is_in_use(class).then(|| self.heap.class(class))??;
        self.assume(class)?;
        Some((class, contents))
    }

    /// The header of the instances that `class` makes now.
    pub fn header_of(&mut self, class: Value) -> Option<Header> {
        let count = self.heap.class(class)?.slot_names.len();
        self.assume(class).map(|()| Header::new(Shape::Instance, count, class.slot()))
    }

    /// The address of a structure that has the slot at `index` of the instruction's class.
    pub fn structure(&mut self, register: usize, seen: Seen, index: usize) -> Option<Word> {
        let wanted = Value::tagged(Tag::Owned, self.frame().code.operand(self.frame().pc)?);
        let known =
            if let Kind::Object(header) = self.kind(register) { Some(header) } else { None };
        let candidates: Vec<_> = match known.filter(|header| header.is(Shape::Instance)) {
            Some(header) => vec![header],
            None => seen.headers(Shape::Instance).collect(),
        };
        let mut headers: Vec<_> = candidates
            .into_iter()
            .filter(|&header| {
                self.class_of(header).is_some_and(|(own, _)| self.heap.is_subclass(own, wanted))
            })
            .collect();
        if headers.is_empty() {
            headers.push(self.header_of(wanted)?);
        }
        headers.iter().all(|header| index < header.count()).then_some(())?;
        self.has_slow_path |= seen.has_more && known.is_none();
        Some(match headers[..] {
            [only] => {
                let is_lasting = self.class_of(only)?.1.kind == ClassKind::Structure;
                self.object(register, only, is_lasting)
            }
            _ => self.one_of(
                register,
                &headers.into_iter().map(|header| (header, 0)).collect::<Vec<_>>(),
            ),
        })
    }

    /// The address of an object that has one of the headers, plus the offset that goes with it.
    fn one_of(&mut self, register: usize, choices: &[(Header, usize)]) -> Word {
        let (word, end) = (self.tagged(register), self.block());
        self.guard_tag(word, Tag::Object);
        let address = self.address_of(word);
        let own = self.ir.load(address, 0);
        for &(header, offset) in choices {
            let (is_that, other) = (self.is(own, header.0), self.block());
            let place = self.ir.ins().iadd_imm_s(address, offset as i64);
            self.ir.ins().brif(is_that, end, &[place.into()], other, &[]);
            self.ir.enter(other);
        }
        let failure = self.failure();
        self.ir.jump(failure, &[]);
        self.ir.enter(end);
        self.ir.parameter(end, I64)
    }

    /// The address of the slot that the register `name` names, in the classes that have been seen.
    pub fn named_slot(&mut self, object: usize, seen: Seen, name: usize) -> Option<Word> {
        let name = self.known(name).filter(|_| !seen.has_more && !self.site.is_general)?;
        let choices = seen.headers(Shape::Instance).map(|header| {
            let (_, class) =
                self.class_of(header).filter(|(own, it)| it.precedence.first() == Some(own))?;
            let index = class.slot_names.iter().position(|&it| it == name)?;
            (index < header.count()).then_some((header, 8 + 8 * index))
        });
        let choices = choices.collect::<Option<Vec<_>>>().filter(|choices| !choices.is_empty())?;
        Some(self.one_of(object, &choices))
    }

    /// Begins a generic function that has been called in the general way.
    pub fn dispatch(&mut self, cache: usize) {
        self.flush(self.needed(self.frame().pc));
        let arguments = [self.frame_word, self.ir.address(self.op_pointer(1)), self.tagged(cache)];
        let outcome = self.ir.call_helper(runtime::dispatch as *const (), &arguments);
        let (found, missed, method, over) =
            (self.block(), self.ir.block(true), self.block(), self.block());
        self.ir.branch(outcome, found, missed);
        self.ir.enter(found);
        let has_method = self.ir.ins().icmp_imm_u(IntCC::NotEqual, outcome, 1);
        self.ir.branch(has_method, method, over);
        self.ir.enter(method);
        self.jump_to_unit(outcome);
        self.ir.enter(over);
        let result = self.ir.load(self.frame_word, 0);
        self.ir.ins().return_(&[result]);
        self.ir.enter(missed);
        self.next();
    }

    /// Each path through `level` that machine code can test for, with its leaf. It ends at one
    /// that it cannot, if a later path might be taken in its place.
    fn paths(
        &mut self,
        level: Value,
        depth: usize,
        path: &[Demand],
        found: &mut Vec<(Vec<Demand>, Value)>,
    ) -> Option<()> {
        let heap = self.heap;
        if depth == 0 {
            found.push((path.to_vec(), level));
            return Some(());
        }
        let (by_eql, by_class) = heap.uncons(level)?;
        let mut follow = |this: &mut Self, demand, subtree| {
            this.paths(subtree, depth - 1, &[path, &[demand]].concat(), found)
        };
        if by_eql == T {
            return follow(self, Demand::Anything, by_class);
        }
        for (key, subtree) in heap.elements(by_eql).filter_map(|branch| heap.uncons(branch)) {
            (depth == 1 && !heap.is_boxed_number(key)).then_some(())?;
            self.keep(key);
            follow(self, Demand::Identical(key), subtree)?;
        }
        for (key, subtree) in heap.elements(by_class).filter_map(|branch| heap.uncons(branch)) {
            let demand = match key {
                sym::FIXNUM => Some(Demand::Fixnum),
                sym::CONS => Some(Demand::Tagged(Tag::Cons)),
                _ => self.header_of(key).map(Demand::Instance),
            };
            if let Some(demand) = demand {
                follow(self, demand, subtree);
            }
        }
        Some(())
    }

    /// Calls the methods that a generic function's cache has now, as if they had been named. It
    /// then goes on with the arguments for which the cache has none.
    pub fn call_cached_methods(
        &mut self,
        code: &Code,
        window: usize,
        count: usize,
        is_tail: bool,
    ) -> Option<()> {
        let (Op::Load { tag, payload, .. }, Op::Dispatch { .. }) =
            (code.op(1), code.ops.get(2)?.get())
        else {
            return None;
        };
        let (cache, mut paths) = (Value::tagged(tag, payload), Vec::new());
        let root = self
            .heap
            .uncons(cache)
            .filter(|_| code.signature.required == count && !self.site.is_general)?
            .1;
        self.paths(root, count, &[], &mut paths);
        let seen = self.site.operands;
        let is_seen = |(demand, seen): (&Demand, Seen)| match *demand {
            Demand::Instance(header) => {
                seen.has_more || !self.site.was_run || seen.identities.contains(&Some(header.0))
            }
            _ => true,
        };
        paths.retain(|(demands, _)| demands.iter().zip(seen).all(is_seen));
        (1..=MOST_METHODS).contains(&paths.len()).then_some(())?;

        // Emptying a cache gives it a new root.
        self.keep(root);
        let word = self.ir.int(cache.bits());
        let address = self.address_of(word);
        let now = self.ir.load(address, 8);
        self.guard_is(now, root);
        let (first, checkpoint) = (window + FRAME_HEADER, self.checkpoint.clone());
        for (demands, leaf) in paths {
            let (state, other) = (self.state.clone(), self.block());
            for (register, demand) in (first..).zip(demands) {
                self.demand(register, demand, other);
            }
            match self.heap.uncons(leaf).map(|(slot, method)| (slot.as_index(), method)) {
                Some((Some(index), _)) => self.access_slot(window, count, index),
                Some((_, method)) if self.heap.entry(method).fixed_count as usize == count => {
                    self.put_constant(window, method);
                    self.call_function(window, count, is_tail, true);
                }
                _ => self.general_call(self.frame().code.op(self.frame().pc)),
            }
            self.ir.enter(other);
            (self.state, self.checkpoint, self.failure) = (state, checkpoint.clone(), None);
        }
        self.state.is_cold = true;
        Some(())
    }

    fn demand(&mut self, register: usize, demand: Demand, otherwise: cranelift_codegen::ir::Block) {
        let word = self.tagged(register);
        let require = |this: &mut Self, condition| {
            let next = this.block();
            this.ir.branch(condition, next, otherwise);
            this.ir.enter(next);
        };
        let condition = match demand {
            Demand::Anything => return,
            Demand::Identical(key) => self.is(word, key),
            Demand::Tagged(tag) => self.has_tag(word, tag),
            Demand::Fixnum => {
                let low = self.ir.ins().band_imm_u(word, 1);
                self.state.learn(register, Kind::Fixnum);
                self.ir.ins().icmp_imm_u(IntCC::Equal, low, 0)
            }
            Demand::Instance(header) => {
                let is_object = self.has_tag(word, Tag::Object);
                require(self, is_object);
                let address = self.address_of(word);
                let own = self.ir.load(address, 0);
                self.is(own, header.0)
            }
        };
        require(self, condition);
    }

    /// A reader takes the instance; a writer, the new value and then the instance.
    fn access_slot(&mut self, window: usize, count: usize, index: usize) {
        let first = window + FRAME_HEADER;
        let instance = self.tagged(first + count - 1);
        let address = self.address_of(instance);
        if count == 2 {
            self.write(first, address, 8 + 8 * index);
            self.copy(window, first);
        } else {
            let value = self.ir.load(address, 8 + 8 * index);
            self.put_bound(window, value);
        }
        self.state.has_one_value = true;
        self.next();
    }
}
