//! Noting what a function assumes, and compiling it again when that is no longer so.

use foldhash::HashSet;

use super::analyze::Analyzer;
use super::emit::emit_again;
use super::recording::Expansions;
use super::scope::Scope;
use super::toplevel::Context;
use super::tree::FunctionId;
use crate::value::{Error, Host, NIL, Recipe, Reliance, Result, Value};

/// Supersedes `routine` by code for today's definitions. The caller releases the roots.
pub(crate) fn recompile(host: &mut dyn Host, routine: u32) -> Result<()> {
    let old = host.heap().routines[routine as usize].code().clone();
    let Some(recipe) = &old.recipe else { return Ok(()) };
    let template = host.heap_mut().new_closure(routine as usize, &[]);
    host.heap_mut().root(template);

    let Recipe { scope, span, is_library, .. } = **recipe;
    let context = Context { scope: Scope(scope), span, is_library, expansions: Expansions::Fresh };
    let mut analyzer = Analyzer::new(host, context);
    analyzer.begin_function(NIL, NIL);
    (0..recipe.variable_count).for_each(|_| _ = analyzer.new_variable(NIL));
    old.locals.iter().for_each(|local| analyzer.tree.variables[local.variable].name = local.name);
    (0..recipe.exit_count).for_each(|_| _ = analyzer.new_exit());
    for &(exit, variable) in &recipe.catch_tags {
        analyzer.tree.exits[exit].catch_tag = Some(variable);
        analyzer.tree.variables[variable].tag_of = Some(exit);
    }
    (analyzer.defining, analyzer.replay) = (recipe.defining, Some(recipe.results.clone().into()));
    let id = analyzer.function(recipe.name, recipe.lambda_list, &recipe.body)?;
    let mut tree = analyzer.into_tree();
    let function = &mut tree.functions[id];
    (function.name, function.lambda_list, function.documentation) =
        (old.name, old.lambda_list, old.documentation);

    let heap = host.heap_mut();
    if let Some(new) = emit_again(heap, &tree, id, &old) {
        heap.supersede(&[(routine, heap.entry(new))].into_iter().collect());
        return Ok(());
    }
    let control = "~S cannot follow a later definition, which needs more of the form around it.";
    let error = Error::program(control, &[old.name]).at(old.span);
    let error = error.with_help("move that definition above this form, or evaluate this again");
    error.as_fault().map_or(Ok(()), |fault| host.warn(fault))
}

impl Analyzer<'_> {
    /// Our own forms keep our own definitions, so they assume nothing of a standard name.
    pub fn assume(&mut self, name: Value, reliance: Reliance, is_library: bool) {
        if !(is_library && self.symbol(name).is_standard) {
            self.assumptions.push((name, reliance));
        }
    }

    /// What `run` gives for `form`, or what it gave when the function was first compiled.
    pub fn once(
        &mut self,
        form: Value,
        run: impl FnOnce(&mut Self) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        let result = match self.earlier_result(form) {
            Some(result) => Some(result),
            None => run(self)?,
        };
        if let Some(result) = result {
            let scope = self.context.scope.0;
            let entry = self.cons(result, scope);
            let entry = self.root(entry);
            self.results.push((form, entry));
        }
        Ok(result)
    }

    /// Our own macros are expanded again, and make new gensyms. A result that uses one of their old
    /// ones, as the local macro of `with-package-iterator` does, is of no use.
    fn earlier_result(&mut self, form: Value) -> Option<Value> {
        let results = self.replay.as_mut()?;
        let (_, entry) = results.remove(results.iter().position(|&(known, _)| known == form)?)?;
        let (result, old_scope) = self.uncons(entry)?;
        let (mut parts, mut seen) = (vec![result], HashSet::default());
        while let Some(part) = parts.pop() {
            if let Some((car, cdr)) = self.uncons(part) {
                if seen.insert(part) {
                    parts.extend([car, cdr]);
                }
            } else if part.is_symbol()
                && self.symbol(part).package.is_nil()
                && Scope(old_scope).mentions(self, part)
                && !self.context.scope.mentions(self, part)
            {
                return None;
            }
        }
        Some(result)
    }

    /// Runs `analyze` on the parts of a function, and gives that its recipe if it needs one.
    pub fn with_recipe(
        &mut self,
        (name, lambda_list, body): (Value, Value, &[Value]),
        analyze: impl FnOnce(&mut Self) -> Result<FunctionId>,
    ) -> Result<FunctionId> {
        let (first_assumption, first_result) = (self.assumptions.len(), self.results.len());
        let (Context { scope: Scope(scope), span, is_library, .. }, defining) =
            (self.context, self.defining);
        let id = analyze(self)?;
        let mut assumptions = self.assumptions.split_off(first_assumption);
        assumptions.sort_unstable_by_key(|&(name, reliance)| (name.bits(), reliance));
        assumptions.dedup();
        self.assumptions.extend(&assumptions);
        let recipe = (!assumptions.is_empty()).then(|| Recipe {
            assumptions,
            name,
            lambda_list,
            body: body.to_vec(),
            scope,
            span,
            is_library,
            defining,
            results: self.results[first_result..].to_vec(),
            ..Recipe::default()
        });
        self.tree.functions[id].recipe.set(recipe.map(Box::new));
        Ok(id)
    }
}
