//! Destructuring lambda lists, rewritten as the bindings of a `let*`.

use super::analyze::Analyzer;
use super::lambda_list::{LambdaList, Parameter};
use super::special::malformed;
use super::toplevel::Context;
use super::tree::FunctionId;
use crate::value::{Host, NIL, Named, Result, T, Value, nested, sym};

/// The bindings so far, and the name of the form that a mismatch is blamed on.
struct Plan {
    owner: Value,
    pairs: Vec<(Value, Value)>,
}

/// A `destructuring-bind` or `macro-lambda` in standard operators. The caller releases the roots.
pub fn without_patterns(host: &mut dyn Host, form: Value) -> Result {
    let context = Context::global(host.heap(), None);
    let mut this = Analyzer::new(host, context);
    match this.items(form, "A form")?[..] {
        [sym::MACRO_LAMBDA, name, pattern, ref body @ ..] => {
            let (parameters, form) = this.expander_parts(name, pattern, body)?;
            Ok(this.library_form(sym::LAMBDA, &[parameters, form]))
        }
        [_, pattern, list, ref body @ ..] => this.destructuring_bind(pattern, list, body),
        _ => Err(malformed(sym::DESTRUCTURING_BIND)),
    }
}

impl Analyzer<'_> {
    /// The `let*` that it comes to.
    pub fn destructuring_bind(&mut self, pattern: Value, list: Value, body: &[Value]) -> Result {
        let mut plan = Plan { owner: sym::DESTRUCTURING_BIND, pairs: Vec::new() };
        self.bind_pattern(&mut plan, pattern, list).map(|()| self.let_star(&plan, body))
    }

    /// A function of a form and an environment.
    pub fn macro_lambda(&mut self, name: Value, list: Value, body: &[Value]) -> Result<FunctionId> {
        let (parameters, form) = self.expander_parts(name, list, body)?;
        let id = self.function(sym::LAMBDA, parameters, &[form])?;
        let documentation = self.body(body).documentation;
        let function = &mut self.tree.functions[id];
        (function.name, function.lambda_list, function.documentation) = (name, list, documentation);
        Ok(id)
    }

    /// The ordinary lambda list and the body that a macro's come to.
    fn expander_parts(
        &mut self,
        name: Value,
        list: Value,
        body: &[Value],
    ) -> Result<(Value, Value)> {
        let (parsed, body) = (LambdaList::destructuring(self, list)?, self.body(body));
        let (form, environment) = (self.temporary(), self.temporary());
        let mut plan = Plan { owner: name, pairs: Vec::new() };
        plan.pairs.extend(parsed.environment.map(|name| (name, environment)));
        if let Some(whole) = parsed.whole {
            self.bind_pattern(&mut plan, whole, form)?;
        }
        let operands = self.system_form(Named::MacroOperands, &[form]);
        self.bind_parts(&mut plan, &parsed, list, operands)?;

        let block_name = if name.is_cons() { self.elements(name).last().into() } else { name };
        let block = self.library_form(sym::BLOCK, &[&[block_name], body.forms].concat());
        let forms = self.let_star(&plan, &[&body.declarations[..], &[block]].concat());
        let parameters = self.list(&[form, environment]);
        Ok((self.root(parameters), forms))
    }

    fn let_star(&mut self, plan: &Plan, body: &[Value]) -> Value {
        let bindings: Vec<_> =
            plan.pairs.iter().map(|&(name, value)| self.list(&[name, value])).collect();
        let operands = [&[self.list(&bindings)], body].concat();
        self.library_form(sym::LET_STAR, &operands)
    }

    fn temporary(&mut self) -> Value {
        let symbol = self.new_symbol("PART");
        self.root(symbol)
    }

    fn system_form(&mut self, name: Named, operands: &[Value]) -> Value {
        let operator = self.system_symbol(name.name());
        self.library_form(operator, operands)
    }

    fn bind_temporary(&mut self, plan: &mut Plan, value: Value) -> Value {
        let name = self.temporary();
        plan.pairs.push((name, value));
        name
    }

    fn bind_pattern(&mut self, plan: &mut Plan, pattern: Value, value: Value) -> Result<()> {
        if !pattern.is_list() {
            plan.pairs.push((pattern, value));
            return Ok(());
        }
        let (parsed, list) =
            (LambdaList::destructuring(self, pattern)?, self.bind_temporary(plan, value));
        nested(self, |analyzer| {
            if let Some(whole) = parsed.whole {
                analyzer.bind_pattern(plan, whole, list)?;
            }
            analyzer.bind_parts(plan, &parsed, pattern, list)
        })
    }

    fn bind_parts(
        &mut self,
        plan: &mut Plan,
        parsed: &LambdaList,
        pattern: Value,
        list: Value,
    ) -> Result<()> {
        let signature = parsed.signature();
        let [owner, pattern] =
            [plan.owner, pattern].map(|data| self.library_form(sym::QUOTE, &[data]));
        let limits = [signature.required.into(), signature.maximum().into()];
        let checked =
            self.system_form(Named::CheckShape, &[list, limits[0], limits[1], owner, pattern]);
        let mut rest = self.bind_temporary(plan, checked);
        for &name in &parsed.required {
            let first = self.library_form(sym::CAR, &[rest]);
            self.bind_pattern(plan, name, first)?;
            rest = self.advance(plan, rest);
        }
        for optional in &parsed.optional {
            self.bind_defaulted(plan, optional, rest)?;
            rest = self.advance(plan, rest);
        }
        if let Some(name) = parsed.rest {
            self.bind_pattern(plan, name, rest)?;
        }
        if let Some(keywords) = &signature.keywords {
            let keywords = self.list(keywords);
            let known = self.library_form(sym::QUOTE, &[keywords]);
            let check = self.system_form(
                Named::CheckKeywords,
                &[rest, known, parsed.allows_other_keys.into(), owner],
            );
            self.bind_temporary(plan, check);
        }
        for (keyword, parameter) in parsed.keywords.iter().flatten() {
            let keyword = self.library_form(sym::QUOTE, &[*keyword]);
            let found = self.system_form(Named::FindProperty, &[rest, keyword]);
            let cell = self.bind_temporary(plan, found);
            self.bind_defaulted(plan, parameter, cell)?;
        }
        plan.pairs
            .extend(parsed.auxiliary.iter().map(|auxiliary| (auxiliary.name, auxiliary.default)));
        Ok(())
    }

    fn advance(&mut self, plan: &mut Plan, rest: Value) -> Value {
        let more = self.library_form(sym::CDR, &[rest]);
        self.bind_temporary(plan, more)
    }

    /// `cell` names a cons that holds the argument, or NIL if it is missing.
    fn bind_defaulted(&mut self, plan: &mut Plan, part: &Parameter, cell: Value) -> Result<()> {
        let given = self.library_form(sym::CAR, &[cell]);
        let value = self.library_form(sym::IF, &[cell, given, part.default]);
        self.bind_pattern(plan, part.name, value)?;
        if let Some(supplied) = part.supplied {
            plan.pairs.push((supplied, self.library_form(sym::IF, &[cell, T, NIL])));
        }
        Ok(())
    }
}
