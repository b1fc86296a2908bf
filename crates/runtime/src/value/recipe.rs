//! What it takes to compile a function again, when a definition that it assumed has changed.

use super::bytecode::Location;
use super::{Reliance, Span, Value};

/// All it takes to compile one function again, for the closures of it that already exist.
#[derive(Clone, Default)]
pub(crate) struct Recipe {
    /// Those of the functions inside it too.
    pub assumptions: Vec<(Value, Reliance)>,
    pub name: Value,
    pub lambda_list: Value,
    pub body: Vec<Value>,
    pub scope: Value,
    pub span: Option<Span>,
    pub is_library: bool,
    pub defining: Option<Value>,
    /// Each call of a user's macro and each `load-time-value`, with what it gave. None runs twice.
    pub results: Vec<(Value, Value)>,
    /// Where it finds those variables of `scope` that it can reach, by their numbers.
    pub outer_variables: Vec<(usize, Location)>,
    pub variable_count: usize,
    /// The blocks and tagbodies of `scope` that it can leave, each with the variable of its tag.
    pub catch_tags: Vec<(usize, usize)>,
    pub exit_count: usize,
}

impl Recipe {
    pub(super) fn bytes(&self) -> usize {
        size_of::<Recipe>() + self.values().count() * 2 * size_of::<Value>()
    }

    pub fn values(&self) -> impl Iterator<Item = Value> {
        let constants = self.outer_variables.iter().filter_map(|(_, place)| place.constant());
        (self.assumptions.iter().map(|&(name, _)| name))
            .chain([self.name, self.lambda_list, self.scope, self.defining.into()])
            .chain(self.body.iter().copied().chain(constants))
            .chain(self.results.iter().flat_map(|&(form, result)| [form, result]))
    }
}
