//! The arrays chapter.

mod indices;

pub(super) use indices::{index_out_of_range, natural_number, not_an_index, size_argument};

use crate::vm::Vm;

pub(super) fn install(_vm: &mut Vm) {}
