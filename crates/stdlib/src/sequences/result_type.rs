//! The type specifiers that say what kind of sequence to make.

use super::kind::Kind;
use crate::arrays::{filled_vector, upgrade};
use crate::types::{expand_type, is_of_type, is_subtype};
use runtime::value::{ElementType, Error, NIL, Result, T, Value, sym};
use runtime::vm::Vm;

const STRING: Option<ElementType> = Some(ElementType::Character);

/// What the elements of a sequence of this type are stored as; `None` for a list.
fn elements_of(vm: &mut Vm, specifier: Value) -> Result<Option<ElementType>> {
    let expansion = expand_type(vm, specifier)?;
    let (name, parameters) = vm.heap.uncons(expansion).unwrap_or((expansion, NIL));
    match vm.heap.class(name).map_or(name, |class| class.name) {
        sym::LIST | sym::CONS => return Ok(None),
        sym::STRING | sym::SIMPLE_STRING => return Ok(STRING),
        sym::BIT_VECTOR => return Ok(Some(ElementType::Bit)),
        sym::SIMPLE_VECTOR => return Ok(Some(ElementType::Any)),
        sym::VECTOR | sym::ARRAY | sym::SIMPLE_ARRAY => {
            let element = vm.heap.elements(parameters).next().unwrap_or(T);
            return upgrade(vm, element).map(Some);
        }
        name if !name.is_symbol() => return Err(not_a_sequence_type(specifier)),
        _ => {}
    }
    let general_vector = vm.heap.list(&[sym::VECTOR, T]);
    for (supertype, elements) in [
        (sym::LIST, None),
        (sym::STRING, STRING),
        (sym::BIT_VECTOR, Some(ElementType::Bit)),
        (vm.heap.root(general_vector), Some(ElementType::Any)),
    ] {
        if is_subtype(vm, specifier, supertype)? == Some(true) {
            return Ok(elements);
        }
    }
    Err(not_a_sequence_type(specifier))
}

#[cold]
fn not_a_sequence_type(specifier: Value) -> Error {
    Error::wrong_type(specifier, "(member list vector string bit-vector)")
        .saying("~S is not a type of sequence that can be made.", &[specifier])
        .with_help("the first argument is the type of the result: 'list, 'vector or 'string")
}

pub(super) struct ResultType {
    /// `None` for a list.
    elements: Option<ElementType>,
    /// A specifier that may also fix the length, so that the result has to be checked.
    constraint: Option<Value>,
}

impl ResultType {
    /// May collect garbage.
    pub fn new(vm: &mut Vm, specifier: Value) -> Result<ResultType> {
        let (elements, constraint) = match specifier {
            sym::LIST => (None, None),
            sym::VECTOR | sym::SIMPLE_VECTOR => (Some(ElementType::Any), None),
            sym::STRING => (STRING, None),
            _ => (elements_of(vm, specifier)?, Some(specifier)),
        };
        Ok(ResultType { elements, constraint })
    }

    /// The type of the elements, if this is any vector of those.
    pub fn any_vector(&self) -> Option<ElementType> {
        self.elements.filter(|_| self.constraint.is_none())
    }

    /// A new sequence of this type, with `length` elements that are all `given`.
    pub fn filled(&self, vm: &mut Vm, length: usize, given: Option<Value>) -> Result {
        let Some(element) = self.elements else {
            vm.heap.reserve(length.saturating_mul(2))?;
            return self.build(vm, &vec![given.into(); length]);
        };
        let vector = filled_vector(&mut vm.heap, element, length, given)?;
        self.check_length(vm, vector, length)
    }

    /// A new sequence of this type. May collect garbage once the items are stored.
    pub fn build(&self, vm: &mut Vm, items: &[Value]) -> Result {
        let kind = self.elements.map_or(Kind::List, Kind::Vector);
        let (length, sequence) = (items.len(), kind.build(&mut vm.heap, items)?);
        self.check_length(vm, sequence, length)
    }

    fn check_length(&self, vm: &mut Vm, sequence: Value, length: usize) -> Result {
        let Some(specifier) = self.constraint else { return Ok(sequence) };
        vm.heap.root(sequence);
        // A vector that had to widen is no longer of the type, whatever its length.
        if vm.heap.element_type(sequence) != self.elements || is_of_type(vm, sequence, specifier)? {
            return Ok(sequence);
        }
        let control = "The result has ~D element~:P, so it cannot be of type ~S.";
        Err(Error::new("TYPE-ERROR", control, &[length.into(), specifier])
            .with_slot("DATUM", sequence)
            .with_slot("EXPECTED-TYPE", specifier))
    }
}
