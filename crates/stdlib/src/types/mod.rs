//! Type specifiers: testing a value against one, and comparing two.

mod membership;
mod specifier;
mod subtypes;
mod upgrading;

pub(crate) use membership::is_of_type;
pub(crate) use specifier::expand_type;
pub(crate) use subtypes::is_subtype;
pub(crate) use upgrading::upgraded_element_type;

use runtime::builtins;
use runtime::vm::Vm;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(BUILTINS);
}

builtins! {
    /// Whether `object` is of the type `type`.
    "typep" (object r#type &optional _environment) |vm| {
        Ok(is_of_type(vm, object, r#type)?.into())
    }

    /// Whether every object of `subtype` is also of `type`, and whether that answer is certain.
    "subtypep" (subtype r#type &optional _environment) |vm| {
        let answer = is_subtype(vm, subtype, r#type)?;
        vm.values(&[answer.into(), answer.is_some().into()])
    }

    /// `type`, expanded until it does not begin with a name that `deftype` defined.
    "%expand-type" (r#type) |vm| { expand_type(vm, r#type) }
}
