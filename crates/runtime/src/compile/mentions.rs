//! Noting each name that is bound or used, for tools.

use super::analyze::Analyzer;
use crate::value::{Mention, Role, Span, Value};

impl Analyzer<'_> {
    /// Notes a name in `list`, or else somewhere in the form that is being analysed.
    pub fn mention(&mut self, symbol: Value, role: Role, list: Option<Span>) {
        if self.has_atoms
            && self.symbol(symbol).package.is_true()
            && let Some(list) = list.or(self.context.span)
        {
            let is_lexical = matches!(role, Role::Variable(Some(_)));
            let scope = if is_lexical { None } else { self.context.scope.innermost(self) };
            self.mentions.push(Mention { symbol, role, list, scope });
        }
    }

    pub fn mention_binding(&mut self, variable: usize, list: Option<Span>) {
        if let Some(form) = self.context.span {
            self.mention(self.tree.variables[variable].name, Role::Binds { variable, form }, list);
        }
    }

    /// Notes the function that `form` names, if the user wrote that form.
    pub fn mention_function(&mut self, symbol: Value, local: Option<usize>, form: Value) {
        if let Some(list) = self.written_at(form) {
            self.mention(symbol, Role::Function(local), Some(list));
        }
    }

    /// Where `list` stands in a text whose atoms are known.
    pub fn written_at(&self, list: Value) -> Option<Span> {
        self.has_atoms.then(|| self.origin(list))?.filter(|&span| !span.is_template())
    }
}
