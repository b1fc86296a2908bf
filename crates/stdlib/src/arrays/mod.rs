//! The arrays chapter.

mod access;
mod bits;
mod creation;
mod element_type;
mod fill_pointers;
mod indices;
mod properties;

pub(super) use creation::filled_vector;
pub(super) use element_type::upgrade;
pub(super) use fill_pointers::grow_to;
pub(super) use indices::{index_out_of_range, natural_number, not_an_index, size_argument};

use runtime::value::Value;
use runtime::vm::Vm;

const RANK_LIMIT: usize = 129;
const SIZE_LIMIT: i64 = Value::MOST_POSITIVE_FIXNUM - 2;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(access::BUILTINS);
    vm.define_builtins(bits::BUILTINS);
    vm.define_builtins(creation::BUILTINS);
    vm.define_builtins(element_type::BUILTINS);
    vm.define_builtins(fill_pointers::BUILTINS);
    vm.define_builtins(properties::BUILTINS);
    vm.define_constant("array-rank-limit", RANK_LIMIT.into());
    vm.define_constant("array-dimension-limit", Value::fixnum(SIZE_LIMIT));
    vm.define_constant("array-total-size-limit", Value::fixnum(SIZE_LIMIT));
}
