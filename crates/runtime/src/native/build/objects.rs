//! Objects that have headers: making them, telling them apart, and the slots of instances.

use super::{Builder, Operand};
use crate::native::ssa::{Condition, Field, Node, Opcode, Sorts, TagBits, Width};
use crate::native::{helpers, layout};
use crate::value::space::LARGEST_SMALL;
use crate::value::{Class, ClassKind, Header, Shape, Tag, UNBOUND, Value, sym};

impl<'a> Builder<'a> {
    /// Ends the instruction with a new object.
    pub(super) fn finish_object(&mut self, header: Header, body: &[Node]) {
        if body.len() >= LARGEST_SMALL {
            return self.decline();
        }
        let tag = if header.is(Shape::Closure) { Tag::Closure } else { Tag::Object };
        let words = [&[self.opaque(header.0.bits())], body].concat();
        let sorts = Sorts::with_shape(header.shape());
        let object = self.emit(Opcode::Allocate(tag as TagBits), &words, sorts);
        self.finish(object);
    }

    /// The operands of a test for a header, whose checked operand is the object's address. A simple
    /// vector may have any length.
    pub(super) fn header_test(&mut self, object: Node, header: Header) -> [Node; 3] {
        let is_structure = |class: &Class| class.kind == ClassKind::Structure;
        let is_lasting = match header.shape() {
            Shape::Instance => self.class_of(header).is_some_and(|(_, class)| is_structure(class)),
            _ => header.is_fixed_array(),
        };
        let field = if is_lasting { layout::LASTING_HEADER } else { layout::HEADER };
        let width = if header.vector_element().is_some() { Width::Unsigned32 } else { Width::Word };
        let address = self.address(object);
        [self.load_raw(address, Field { width, ..field }), self.opaque(header.0.bits()), address]
    }

    /// Builds `case` for each of the headers, with the address of an object that has it.
    pub(super) fn for_each_header(
        &mut self,
        object: Operand,
        headers: &[Header],
        case: impl Fn(&mut Self, Header, Node),
    ) {
        let Some((&last, others)) = headers.split_last() else { return self.decline() };
        let object = self.check(object.node, Sorts::OBJECT);
        for &header in others {
            let operands = self.header_test(object, header);
            self.when(Condition::EQUAL, &operands, true, |this, address| {
                case(this, header, address)
            });
        }
        let operands = self.header_test(object, last);
        let address = self.require(Condition::EQUAL, &operands);
        case(self, last, address);
    }

    /// The class of the instances that have `header`, which is then taken to stay as it is.
    fn class_of(&mut self, header: Header) -> Option<(Value, &'a Class)> {
        let class = Value::tagged(Tag::Owned, header.extra() as u32);
        // A profile keeps nothing alive.
        let contents =
            if self.heap.is_in_use(class) { self.heap.class(class)? } else { return None };
        self.assume(class).then_some((class, contents))
    }

    /// The header of the instances that `class` makes now.
    pub(super) fn header_of(&mut self, class: Value) -> Option<Header> {
        let count = self.heap.class(class)?.slot_names.len();
        self.assume(class).then(|| Header::new(Shape::Instance, count, class.slot()))
    }

    /// Ends the instruction by reading a slot, or by writing `value` there.
    pub(super) fn access_slot(&mut self, instance: Node, index: usize, value: Option<Operand>) {
        match value {
            Some(value) => {
                self.store(instance, layout::slot(index), value.node);
                self.finish(value.node);
            }
            None => {
                let value = self.load(instance, layout::slot(index));
                self.finish_bound(value);
            }
        }
    }

    /// The slot at `index` of a structure of the instruction's class.
    pub(super) fn structure_slot(&mut self, object: Operand, index: u16, value: Option<Operand>) {
        let class = self.active().code.operand(self.active().pc).unwrap_or_default();
        let (wanted, index) = (Value::tagged(Tag::Owned, class), usize::from(index));
        if object.seen.has_more {
            let [class, slot] = [self.constant(wanted), self.raw(index as i64)];
            let instance = self.try_helper(
                helpers::INSTANCE_WITH_SLOT,
                [object.node, class, slot],
                Sorts::INSTANCE,
            );
            let address = self.address(instance);
            return self.access_slot(address, index, value);
        }
        let mut headers: Vec<_> = object.seen.instance_headers().collect();
        headers.retain(|&it| {
            self.class_of(it).is_some_and(|(own, _)| self.heap.is_subclass(own, wanted))
        });
        if headers.is_empty() {
            headers.extend(self.header_of(wanted));
        }
        headers.retain(|header| index < header.count());
        self.for_each_header(object, &headers, |this, _, address| {
            this.access_slot(address, index, value)
        });
    }

    /// Where the instances that have `header` keep the slot `name`, if their class is current.
    fn slot_index(&mut self, header: Header, name: Value) -> Option<usize> {
        let (_, class) =
            self.class_of(header).filter(|(own, it)| it.precedence.first() == Some(own))?;
        class.slot_names.iter().position(|&it| it == name).filter(|&index| index < header.count())
    }

    pub(super) fn named_slot(&mut self, object: Operand, name: Operand, value: Option<Operand>) {
        let headers: Vec<_> = object.seen.instance_headers().collect();
        let is_settled = !headers.is_empty() && !object.seen.has_more && !self.profile().is_general;
        if let Some(name) = self.graph.value(name.node).filter(|_| is_settled)
            && headers.iter().all(|&header| self.slot_index(header, name).is_some())
        {
            return self.for_each_header(object, &headers, |this, header, address| {
                let index = this.slot_index(header, name).unwrap_or_default();
                this.access_slot(address, index, value);
            });
        }
        let (object, name) = (object.node, name.node);
        let result = match value {
            Some(value) => {
                // The check comes after the call, but must go back to before it.
                self.want_slow_path(true);
                self.try_helper(helpers::SET_NAMED_SLOT, [value.node, object, name], Sorts::ANY)
            }
            None => self.try_helper(helpers::NAMED_SLOT, [object, name], Sorts::ANY),
        };
        self.finish(result);
    }

    /// The class that a constant is, or names, and the header of its instances.
    fn designated_class(&mut self, designator: Operand) -> Option<(Value, Header)> {
        let designator = self.graph.value(designator.node)?;
        let class = if designator.is_symbol() {
            self.heap.info(designator, sym::CLASS)
        } else {
            designator
        };
        let name = self.heap.class(class)?.name;
        if self.heap.info(name, sym::CLASS) != class
            || !self.assume(name)
            || !self.assume(designator)
        {
            return None;
        }
        Some((class, self.header_of(class)?))
    }

    pub(super) fn is_structure(&mut self, object: Operand, class: Operand) {
        let Some((class, header)) = self.designated_class(class) else { return self.decline() };
        let has_subclasses = object.seen.has_more || object.seen.headers().any(|it| it != header);
        self.when(Condition::Is(Sorts::OBJECT), &[object.node], true, |this, object| {
            let operands = this.header_test(object, header);
            this.answer_where(Condition::EQUAL, &operands, true, true);
            if !has_subclasses {
                this.make_cold();
            }
            let class = this.constant(class);
            let outcome = this.call_helper(helpers::IS_INSTANCE_OF, [object, class], Sorts::SYMBOL);
            this.test_truth(outcome);
        });
        self.answer(false);
    }

    pub(super) fn new_instance(&mut self, class: Operand, slots: &[Operand]) {
        let found =
            self.designated_class(class).filter(|(_, header)| header.count() == slots.len());
        let Some((class, header)) = found else { return self.decline() };
        let mut words: Vec<_> = slots.iter().map(|slot| slot.node).collect();
        if self.heap.class(class).is_some_and(|class| class.kind != ClassKind::Structure) {
            let [mark, unbound] = [sym::UNBOUND_SLOT_MARK, UNBOUND].map(|it| self.constant(it));
            for word in &mut words {
                *word = self.emit(
                    Opcode::Select(Condition::EQUAL),
                    &[*word, mark, unbound, *word],
                    Sorts::ANY,
                );
            }
        }
        self.finish_object(header, &words);
    }
}
