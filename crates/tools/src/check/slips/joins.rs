//! `mapcan`, or `loop`'s `nconc`, on lists that are kept somewhere. Joining them changes them there.

use foldhash::HashMap;

use super::form::{AnalyzedForm, WrittenCall};
use super::known::container;
use super::{Code, Finding, Judge, is_among, warning};
use runtime::compile::tree::{FunctionId, Node, NodeId};
use runtime::syntax::brief;
use runtime::value::{Value, sym};

/// These look a key up in their second argument.
const LOOKUPS: &str = "ASSOC RASSOC GETHASH FIND";

/// Where a list is kept.
#[derive(Clone, Copy)]
pub(super) enum Store {
    Variable(Value),
    Property,
    Literal,
}

/// How the list that is joined comes from an expression's value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    Whole,
    Part,
    Lookup,
}

/// The store that the value of `expression` may be a part of. `functions` has those of the
/// program's functions. A table that is a parameter of `outer` counts too.
pub(super) fn returned_store(
    form: &AnalyzedForm,
    functions: &HashMap<Value, Store>,
    expression: NodeId,
    outer: Option<FunctionId>,
) -> Option<Store> {
    let mut waiting = vec![(expression, Access::Whole)];
    while let Some((id, access)) = waiting.pop() {
        if let Some(call) = form.call_at(id) {
            let is_lookup = is_among(LOOKUPS, call.name);
            if call.name == "GET" {
                return Some(Store::Property);
            } else if let Some(index) = if is_lookup { Some(1) } else { container(call.name) } {
                let access = access.max(if is_lookup { Access::Lookup } else { Access::Part });
                waiting.extend(form.argument(&call, index).map(|it| (it, access)));
                continue;
            }
        } else if let Some(&store) = form.global_operator(id).and_then(|it| functions.get(&it)) {
            return Some(store);
        }
        let results = match form.tree.expressions[id].node {
            // A whole variable may only be a name for NIL, such as `fail`.
            Node::Global(name) if access != Access::Whole => return Some(Store::Variable(name)),
            Node::Constant(value) if value.is_cons() => return Some(Store::Literal),
            Node::Local(variable) => {
                let declared = &form.tree.variables[variable];
                if access == Access::Lookup
                    && outer == Some(declared.owner)
                    && form.is_parameter(variable)
                {
                    return Some(Store::Variable(declared.name));
                }
                continue;
            }
            Node::If { then, otherwise, .. } => vec![then, otherwise],
            Node::Or(ref parts) => parts.clone(),
            Node::Progn(ref parts) => parts.last().copied().into_iter().collect(),
            Node::Let { body, .. } | Node::Block(_, body) => vec![body],
            _ => continue,
        };
        waiting.extend(results.into_iter().map(|result| (result, access)));
    }
    None
}

impl Judge<'_> {
    pub fn joined_stores(&self, call: &WrittenCall) -> Option<Finding> {
        let (joiner, store, help) = match call.name {
            "MAPCAN" => (
                "MAPCAN",
                self.mapped_store(call)?,
                "have the function return a `copy-list`, or join them with `(loop ... append ...)`",
            ),
            "LOOP" => ("NCONC", self.accumulated_store(call)?, "write `append`, which copies them"),
            _ => return None,
        };
        let lists = match store {
            Store::Variable(name) => format!("the lists inside {}", brief(self.form.heap, name)),
            Store::Property => "lists that are the properties of symbols".into(),
            Store::Literal => "literal lists, which are made only once".into(),
        };
        let message = format!("{joiner} joins lists by changing them, and these are {lists}.");
        Some(warning(Code::JoinedStore, call.span, message, help.into(), None))
    }

    fn store_of(&self, call: &WrittenCall, expression: NodeId) -> Option<Store> {
        let outer = self.form.tree.expressions[call.node].function;
        returned_store(self.form, &self.globals.stores, expression, Some(outer))
    }

    fn mapped_store(&self, call: &WrittenCall) -> Option<Store> {
        let (form, &function) = (self.form, call.arguments.first()?);
        if let Some(name) = form.function_name(function) {
            let gives_part = name == "IDENTITY" || container(name) == Some(0);
            let lists = form.argument(call, 1).filter(|_| gives_part)?;
            return match form.tree.expressions[lists].node {
                Node::Global(name) => Some(Store::Variable(name)),
                _ => self.store_of(call, lists),
            };
        }
        // The compiler may have made a loop of the call, so the function is taken as it was written.
        let heap = form.heap;
        let function = match heap.to_vec(function).ok()?[..] {
            [sym::FUNCTION | sym::QUOTE, inner] => inner,
            _ => function,
        };
        match heap.to_vec(function).as_deref() {
            Ok(&[sym::LAMBDA, _, .., result]) => self.store_of(call, form.expression_of(result)?),
            _ => self.globals.stores.get(&function).copied(),
        }
    }

    fn accumulated_store(&self, call: &WrittenCall) -> Option<Store> {
        let is_joiner =
            |word: Value| word.is_symbol() && is_among("NCONC NCONCING", self.form.heap.name(word));
        let joined = call.arguments.windows(2).filter(|pair| is_joiner(pair[0]));
        let mut joined = joined.filter_map(|pair| self.form.expression_of(pair[1]));
        joined.find_map(|list| self.store_of(call, list))
    }
}
