//! The elements and the sizes of arrays.

use super::{Builder, Operand};
use crate::native::layout::WORD_BITS;
use crate::native::ssa::{Condition, Field, IntOp, Memory, Node, Opcode, Sorts, Type, Width};
use crate::native::{helpers, layout};
use crate::value::array::ADJUSTABLE;
use crate::value::bytecode::Accessor;
use crate::value::{ElementType, Encoding, Header, Shape, Value};

/// No array has a larger index, as a fixnum.
const MOST_INDEX: i64 = Value::fixnum(u32::MAX as i64).bits();

/// An element whose subscripts have been checked.
#[derive(Clone, Copy)]
struct Element {
    r#type: ElementType,
    /// The address of the simple vector that has it.
    vector: Node,
    /// Two fixnums, whose sum is its index there. A loop along a row changes only the second.
    row: Option<Node>,
    column: Node,
    /// Its index, if that is a constant and the array is a simple vector.
    constant: Option<u32>,
}

fn width_of(encoding: Encoding) -> Width {
    match encoding {
        Encoding::Unsigned { bytes: 1 } => Width::Unsigned8,
        Encoding::Unsigned { bytes: 2 } => Width::Unsigned16,
        Encoding::Unsigned { bytes: 4 } | Encoding::Character => Width::Unsigned32,
        Encoding::Signed { bytes: 1 } => Width::Signed8,
        Encoding::Signed { bytes: 2 } => Width::Signed16,
        Encoding::Signed { bytes: 4 } => Width::Signed32,
        Encoding::Single => Width::Single,
        Encoding::Double => Width::Double,
        _ => Width::Word,
    }
}

/// The number of dimensions of the arrays that have this header.
fn rank(header: Header) -> usize {
    if header.is(Shape::Array) { header.count() } else { 1 }
}

fn may_have_fill_pointer(header: Header) -> bool {
    header.is(Shape::Array) && header.count() == 1
}

impl Builder<'_> {
    /// Builds `case` for each sort of array that the operand has been and that `is_served`.
    fn for_each_array(
        &mut self,
        array: Operand,
        is_served: impl Fn(Header) -> bool,
        case: impl Fn(&mut Self, Header, Node),
    ) {
        let mut headers: Vec<_> = array.seen.headers().collect();
        if headers.is_empty() && !self.profile().was_run {
            headers.extend([ElementType::Any, ElementType::Character].map(|it| it.header(0)));
        }
        let count = headers.len();
        headers.retain(|&header| header.plain_elements().is_some() && is_served(header));
        let is_complete =
            headers.len() == count && !array.seen.has_more && array.seen.sorts == Sorts::ARRAY;
        self.want_slow_path(!is_complete);
        self.for_each_header(array, &headers, case);
    }

    /// Whether `accessor` takes such an array. `only` limits its element type.
    fn serves(
        &self,
        accessor: Accessor,
        only: Option<ElementType>,
        count: usize,
    ) -> impl Fn(Header) -> bool + use<> {
        let only = only.or(match accessor {
            Accessor::Svref => Some(ElementType::Any),
            Accessor::Char => Some(ElementType::Character),
            _ => None,
        });
        let widens = !self.heap.modes.follows_sbcl;
        move |header| {
            let widest = header.plain_elements().map(|it| if widens { it.widest() } else { it });
            let is_simple = !header.is(Shape::Array);
            let has_form = match accessor {
                Accessor::RowMajor => rank(header) > 0,
                Accessor::Elt => is_simple,
                Accessor::Svref if !is_simple && header.extra() & ADJUSTABLE != 0 => false,
                _ => rank(header) == count,
            };
            has_form && (only.is_none() || only == widest)
        }
    }

    /// A dimension of an array, as a raw integer.
    fn dimension(&mut self, header: Header, address: Node, axis: usize) -> Node {
        let field =
            if header.is(Shape::Array) { layout::dimension(axis) } else { layout::HEADER_EXTRA };
        self.load_raw(address, field)
    }

    fn subscript(&mut self, subscript: Operand, size: Node) -> Node {
        let (index, limit) = (self.fixnum(subscript), self.tag(size));
        self.require(Condition::BELOW, &[index, limit])
    }

    /// Keeps even a freed array's index inside the region.
    fn within_span(&mut self, index: Node) -> Node {
        let mask = self.graph.constant(Sorts::FIXNUM, MOST_INDEX);
        self.fixnum_op(IntOp::And, index, mask)
    }

    fn storage(&mut self, address: Node) -> Node {
        let storage = self.emit(Opcode::Load(layout::STORAGE), &[address], Sorts::ARRAY);
        self.address(storage)
    }

    fn find_element(&mut self, header: Header, address: Node, subscripts: &[Operand]) -> Element {
        let r#type = header.plain_elements().unwrap_or(ElementType::Any);
        let mut sizes: Vec<_> =
            (0..rank(header)).map(|axis| self.dimension(header, address, axis)).collect();
        if subscripts.len() < sizes.len() {
            let product = sizes.drain(..).reduce(|a, b| self.raw_op(IntOp::Multiply, a, b));
            sizes.extend(product.map(|it| self.raw_op_with(IntOp::And, it, u32::MAX.into())));
        }
        let (mut row, mut column) = (None, self.subscript(subscripts[0], sizes[0]));
        for (&subscript, &size) in subscripts.iter().zip(&sizes).skip(1) {
            let outer = row.map_or(column, |row| self.fixnum_op(IntOp::Add, row, column));
            let start = self.fixnum_op(IntOp::Multiply, outer, size);
            row = Some(self.within_span(start));
            column = self.subscript(subscript, size);
        }
        if header.is(Shape::Array) {
            return Element { r#type, vector: self.storage(address), row, column, constant: None };
        }
        let index = self.graph.value(subscripts[0].node).and_then(Value::as_fixnum);
        Element {
            r#type,
            vector: address,
            row,
            column,
            constant: index.and_then(|it| it.try_into().ok()),
        }
    }

    /// Where an element lies. For a bit: its word, and then its index in the vector.
    fn place_of(&mut self, element: Element) -> (Node, Field, Node) {
        let encoding = element.r#type.encoding();
        let field = |index| Field {
            memory: Memory::Elements(encoding, index),
            offset: layout::BODY,
            width: width_of(encoding),
        };
        if encoding == Encoding::Bit {
            let index = element
                .row
                .map_or(element.column, |row| self.fixnum_op(IntOp::Add, row, element.column));
            let index = self.untag(index);
            let word = self.raw_op_with(IntOp::ShiftRight, index, WORD_BITS.ilog2().into());
            let word = self.tag(word);
            let opcode = Opcode::Element { bytes: layout::WORD_BYTES };
            return (
                self.emit(opcode, &[element.vector, word], Sorts::RAW_INTEGER),
                field(None),
                index,
            );
        }
        let opcode = Opcode::Element { bytes: encoding.bits() / 8 };
        let indices = element.row.into_iter().chain([element.column]);
        let address = indices
            .fold(element.vector, |at, index| self.emit(opcode, &[at, index], Sorts::RAW_INTEGER));
        (address, field(element.constant), element.column)
    }

    fn read(&mut self, element: Element) -> Node {
        let (address, field, index) = self.place_of(element);
        let encoding = element.r#type.encoding();
        if encoding == Encoding::Value {
            return self.load(address, field);
        }
        let range = element.r#type.integer_range().filter(|_| encoding != Encoding::Bit);
        let bounds =
            range.and_then(|it| i64::try_from(*it.start()).ok().zip(i64::try_from(*it.end()).ok()));
        let r#type = bounds
            .map_or(field.width.raw_type(), |(min, max)| Type::new(Sorts::RAW_INTEGER, min, max));
        let raw = self.emit(Opcode::Load(field), &[address], r#type);
        match encoding {
            Encoding::Character => self.character(raw),
            Encoding::Single | Encoding::Double => self.box_float(raw),
            Encoding::Unsigned { .. } => self.unsigned_result(raw),
            Encoding::Bit => {
                let shifted = self.raw_op(IntOp::ShiftRightUnsigned, raw, index);
                let bit = self.raw_op_with(IntOp::And, shifted, 1);
                self.tag(bit)
            }
            _ => {
                let fits =
                    Condition::Within(Value::MOST_NEGATIVE_FIXNUM, Value::MOST_POSITIVE_FIXNUM);
                let small = self.require(fits, &[raw]);
                self.tag(small)
            }
        }
    }

    fn write(&mut self, element: Element, value: Operand) {
        let (address, field, index) = self.place_of(element);
        let stored = match element.r#type.encoding() {
            Encoding::Value => value.node,
            Encoding::Character => self.character_code(value),
            Encoding::Single => self.float_of(value, Sorts::SINGLE, Sorts::RAW_SINGLE),
            Encoding::Double => self.float_of(value, Sorts::DOUBLE, Sorts::RAW_DOUBLE),
            Encoding::Unsigned { .. } | Encoding::Signed { .. } => {
                self.integer_element(value, element.r#type)
            }
            Encoding::Bit => {
                let (bit, one) = (self.integer_element(value, element.r#type), self.raw(1));
                let [bit, mask] = [bit, one].map(|it| self.raw_op(IntOp::ShiftLeft, it, index));
                let (old, others) =
                    (self.load_raw(address, field), self.raw_op_with(IntOp::Xor, mask, -1));
                let kept = self.raw_op(IntOp::And, old, others);
                self.raw_op(IntOp::Or, kept, bit)
            }
        };
        self.store(address, field, stored);
    }

    /// A raw integer, checked to be one that the type admits.
    fn integer_element(&mut self, value: Operand, r#type: ElementType) -> Node {
        if r#type == ElementType::Unsigned64 {
            return self.unsigned(value);
        }
        let raw = if r#type == ElementType::Unsigned63 {
            self.unsigned(value)
        } else {
            let fixnum = self.fixnum(value);
            self.untag(fixnum)
        };
        let range = r#type.integer_range().unwrap_or(0..=0);
        self.require(Condition::Within(*range.start() as i64, *range.end() as i64), &[raw])
    }

    pub(super) fn get_element(
        &mut self,
        accessor: Accessor,
        only: Option<ElementType>,
        array: Operand,
        subscripts: &[Operand],
    ) {
        let is_served = self.serves(accessor, only, subscripts.len());
        self.for_each_array(array, is_served, |this, header, address| {
            let element = this.find_element(header, address, subscripts);
            let value = this.read(element);
            this.finish(value);
        });
    }

    pub(super) fn set_element(
        &mut self,
        accessor: Accessor,
        only: Option<ElementType>,
        value: Operand,
        array: Operand,
        subscripts: &[Operand],
    ) {
        let is_served = self.serves(accessor, only, subscripts.len());
        self.for_each_array(array, is_served, |this, header, address| {
            let element = this.find_element(header, address, subscripts);
            this.write(element, value);
            this.finish(value.node);
        });
    }

    fn fill_pointer(&mut self, address: Node) -> Node {
        let r#type = Type::new(Sorts::FIXNUM | Sorts::NULL, 0, MOST_INDEX);
        self.emit(Opcode::Load(layout::FILL_POINTER), &[address], r#type)
    }

    pub(super) fn length(&mut self, sequence: Operand) {
        if sequence.seen.sorts != Sorts::ARRAY || sequence.seen.has_more {
            let length = self.try_helper(
                helpers::LENGTH,
                [sequence.node],
                Type::new(Sorts::FIXNUM, 0, MOST_INDEX),
            );
            return self.finish(length);
        }
        self.for_each_array(
            sequence,
            |header| rank(header) == 1,
            |this, header, address| {
                if header.is(Shape::Array) {
                    let fill_pointer = this.fill_pointer(address);
                    this.when(Condition::Is(Sorts::FIXNUM), &[fill_pointer], true, Self::finish);
                }
                let size = this.dimension(header, address, 0);
                let length = this.tag(size);
                this.finish(length);
            },
        );
    }

    pub(super) fn array_dimension(&mut self, array: Operand, axis: Operand) {
        let Some(axis) = self.graph.value(axis.node).and_then(Value::as_index) else {
            return self.decline();
        };
        self.for_each_array(
            array,
            |header| axis < rank(header),
            |this, header, address| {
                let size = match header.shape() {
                    Shape::Array => this
                        .load_raw(address, Field { width: Width::Word, ..layout::dimension(axis) }),
                    _ => this.dimension(header, address, 0),
                };
                let size = this.tag(size);
                this.finish(size);
            },
        );
    }

    pub(super) fn array_in_bounds(&mut self, array: Operand, subscripts: &[Operand]) {
        self.for_each_array(
            array,
            |header| rank(header) == subscripts.len(),
            |this, header, address| {
                let indices: Vec<_> =
                    subscripts.iter().map(|&subscript| this.fixnum(subscript)).collect();
                for (axis, index) in indices.into_iter().enumerate() {
                    let size = this.dimension(header, address, axis);
                    let limit = this.tag(size);
                    this.answer_where(Condition::BELOW, &[index, limit], false, false);
                }
                this.answer(true);
            },
        );
    }

    /// Ends the instruction by reading a vector's fill pointer, or by moving it to `position`.
    pub(super) fn access_fill_pointer(&mut self, vector: Operand, position: Option<Operand>) {
        self.for_each_array(vector, may_have_fill_pointer, |this, header, address| {
            let fill_pointer = this.fill_pointer(address);
            let mut result = this.check(fill_pointer, Sorts::FIXNUM);
            if let Some(position) = position {
                let size = this.dimension(header, address, 0);
                let places = this.raw_op_with(IntOp::Add, size, 1);
                result = this.subscript(position, places);
                this.store(address, layout::FILL_POINTER, result);
            }
            this.finish(result);
        });
    }

    /// Adds `item` at a vector's fill pointer, or with none takes the last element.
    pub(super) fn push_or_pop(&mut self, vector: Operand, item: Option<Operand>) {
        // A vector that grows is full now and then.
        self.want_slow_path(item.is_some());
        self.for_each_array(vector, may_have_fill_pointer, |this, header, address| {
            let fill_pointer = this.fill_pointer(address);
            let (old, step) =
                (this.check(fill_pointer, Sorts::FIXNUM), if item.is_some() { 1 } else { -1 });
            let step = this.fixnum_constant(step);
            let new = this.fixnum_op(IntOp::Add, old, step);
            let index = this.operand(if item.is_some() { old } else { new }, Default::default());
            let element = this.find_element(header, address, &[index]);
            let result = match item {
                Some(item) => {
                    this.write(element, item);
                    old
                }
                None => this.read(element),
            };
            this.store(address, layout::FILL_POINTER, new);
            this.finish(result);
        });
    }

    /// A predicate that is false of all but arrays, and true of every simple vector of these shapes.
    pub(super) fn is_vector_of(&mut self, object: Operand, first: Shape, last: Shape) {
        self.when(Condition::Is(Sorts::ARRAY), &[object.node], true, |this, array| {
            let address = this.address(array);
            let shape = this.load_raw(address, layout::SHAPE);
            this.answer_where(Condition::Within(first as i64, last as i64), &[shape], true, true);
            this.decline();
        });
        self.answer(false);
    }

    /// For a simple array, the header tells its element type and its rank. NIL stands for any.
    pub(super) fn is_array_of(&mut self, object: Operand, element: Operand, dimensions: Operand) {
        let [Some(element), Some(dimensions)] =
            [element, dimensions].map(|it| self.graph.value(it.node))
        else {
            return self.decline();
        };
        let allows = |wanted: Value, own: usize| wanted.is_nil() || wanted == own.into();
        let is_simple =
            |header: Header| !header.is(Shape::Array) || header.extra() & ADJUSTABLE == 0;
        self.for_each_array(object, is_simple, |this, header, _| {
            let has_element =
                header.plain_elements().is_some_and(|it| allows(element, it as usize));
            this.answer(has_element && allows(dimensions, rank(header)));
        });
    }
}
