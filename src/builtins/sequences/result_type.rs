//! The type specifiers that say what kind of sequence to make.

use super::kind::Kind;
use crate::builtins::arrays::Upgrade;
use crate::value::{ElementType, Error, NIL, Result, Value, sym};
use crate::vm::Vm;

pub(super) struct ResultType {
    /// `None` for a list.
    elements: Option<Upgrade>,
    /// A specifier that may also fix the length, so that the result has to be checked.
    constraint: Option<Value>,
}

impl ResultType {
    /// May collect garbage.
    pub fn new(vm: &mut Vm, specifier: Value) -> Result<ResultType> {
        let plain = |elements| Ok(ResultType { elements, constraint: None });
        match specifier {
            sym::LIST => return plain(None),
            sym::VECTOR | sym::SIMPLE_VECTOR | sym::ARRAY => return plain(Some(Upgrade::ANY)),
            sym::STRING => return plain(Some(Upgrade::Stored(ElementType::Character))),
            _ => {}
        }
        let constraint = Some(specifier);
        if let Some((sym::VECTOR | sym::ARRAY | sym::SIMPLE_ARRAY, parameters)) =
            vm.uncons(specifier)
        {
            let element = vm.elements(parameters).next();
            let upgrade = element.map_or(Ok(Upgrade::ANY), |it| Upgrade::of(vm, it))?;
            return Ok(ResultType { elements: Some(upgrade), constraint });
        }
        for (supertype, element) in [
            (sym::LIST, None),
            (sym::STRING, Some(ElementType::Character)),
            (sym::BIT_VECTOR, Some(ElementType::Bit)),
            (sym::ARRAY, Some(ElementType::Any)),
        ] {
            if vm.call_named("SUBTYPEP", &[specifier, supertype])?.is_true() {
                return Ok(ResultType { elements: element.map(Upgrade::Stored), constraint });
            }
        }
        Err(Error::wrong_type(specifier, "(member list vector string bit-vector)")
            .saying("~S is not a type of sequence that can be made.", &[specifier])
            .with_help("the first argument is the type of the result: 'list, 'vector or 'string"))
    }

    pub fn is_any_list(&self) -> bool {
        self.elements.is_none() && self.constraint.is_none()
    }

    /// What an element holds that was not given a value.
    pub fn filler(&self, vm: &mut Vm) -> Value {
        self.elements.map_or(NIL, |upgrade| upgrade.filler(vm))
    }

    /// A new sequence of this type. May collect garbage once the items are stored.
    pub fn build(&self, vm: &mut Vm, items: &[Value]) -> Result {
        let kind = self.elements.map_or(Kind::List, |upgrade| Kind::Vector(upgrade.stored()));
        let sequence = kind.build(vm, items)?;
        let Some(specifier) = self.constraint else { return Ok(sequence) };
        vm.root(sequence);
        if vm.call_named("TYPEP", &[sequence, specifier])?.is_true() {
            return Ok(sequence);
        }
        let control = "The result has ~D element~:P, so it cannot be of type ~S.";
        Err(Error::new("TYPE-ERROR", control, &[items.len().into(), specifier])
            .with_slot("DATUM", sequence)
            .with_slot("EXPECTED-TYPE", specifier))
    }
}
