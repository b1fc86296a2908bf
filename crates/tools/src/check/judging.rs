//! Judging what a program uses against what it defines.

use std::rc::Rc;

use foldhash::HashSet;

use super::facts::{Called, FunctionUse, VariableUse};
use super::finding::{Code, Finding};
use super::forms::Regions;
use super::reading::{Checking, Survey, attempt};
use super::unused::unused_variables;
use crate::Report;
use crate::advice::{self, is_named_like_a_macro};
use crate::report_warning;
use crate::scopes::LastScopes;
use runtime::syntax::brief;
use runtime::value::{
    Cause, Error, Mention, Package, Result, Span, T, UNBOUND, Value, VariableKind,
};
use runtime::vm::{Definition, Vm, match_keywords};
use stdlib::environment::is_borrowed_name;

/// A search may be checked without the problem that defines these.
const PROBLEM_FUNCTIONS: [&str; 5] = ["SUCCESSORS", "MAKE-CHILD", "GOAL-TEST", "H", "F"];

impl Survey {
    fn is_checked(&self, span: Span) -> bool {
        self.checked.contains(&span.source)
    }

    /// Everything but the uses of global variables.
    pub(crate) fn mistakes(&self, vm: &mut Vm) -> Checking<Vec<Finding>> {
        advice::settle(vm);
        let is_checked = |it: &&Finding| it.report.span.is_none_or(|span| self.is_checked(span));
        let mut findings: Vec<_> = self.findings.iter().filter(is_checked).cloned().collect();
        let (mut operands, mut excused) = (Vec::new(), HashSet::default());
        for used in self.facts.function_uses.iter().filter(|used| self.is_checked(used.span)) {
            if matches!(used.function, Called::Global(name) if excused.contains(&name)) {
                continue;
            }
            let finding = attempt(vm, |vm| {
                self.misuse(vm, used)?
                    .map(|(code, error)| worded(vm, code, error, used.span, &used.mentions))
                    .transpose()
            });
            let finding = finding?.flatten();
            if let Some(Finding { code: Code::UndefinedFunction, report }) = &finding
                && let Some(operator) = report.span.filter(|_| may_be_macro(vm, used, report))
            {
                operands.push(Span { start: operator.end, ..used.span });
                let mut words = vm.heap.elements(used.toplevel.into());
                let is_definer = words
                    .next()
                    .is_some_and(|it| it.is_symbol() && vm.heap.name(it).starts_with("DEF"));
                excused.extend(words.next().filter(|name| is_definer && name.is_symbol()));
            }
            findings.extend(finding);
        }
        for used in
            self.undefined_variables(vm).into_iter().filter(|it| !excused.contains(&it.name))
        {
            let (code, control) = if used.is_assignment {
                (Code::UndeclaredVariable, "The variable ~S is set here, but is never declared.")
            } else {
                (Code::UndefinedVariable, "The variable ~S is undefined.")
            };
            let error = Error::new("UNBOUND-VARIABLE", control, &[used.name]);
            let error =
                error.with_slot("NAME", used.name).caused_by(Cause::UnboundVariable(used.name));
            findings.extend(attempt(vm, |vm| worded(vm, code, error, used.span, &used.mentions))?);
        }
        let unused = self.facts.unused_variables.iter().filter(|it| self.is_checked(it.token));
        findings.extend(unused_variables(vm, unused, &findings));
        findings.extend(self.unknown_load.filter(|&span| self.is_checked(span)).and_then(|span| {
            let is_excused = |used: &FunctionUse| self.is_undefined(vm, &used.function);
            let names = self.facts.function_uses.iter().filter(|used| self.is_checked(used.span));
            names
                .clone()
                .any(is_excused)
                .then(|| Report {
                    message:
                        "The name of this file is computed, so undefined names are not reported."
                            .into(),
                    span: Some(span),
                    help: Some("give `rlisp check` the files that it loads, too".into()),
                    ..Report::default()
                })
                .map(|report| Finding::new(Code::ComputedLoad, report))
        }));
        // What a macro that is not defined would make of its operands cannot be known.
        let operands = Regions::new(operands.into_iter());
        findings.retain(|Finding { code, report }| {
            !(code.is_about_meaning() && report.span.is_some_and(|span| operands.hold(span)))
        });
        Ok(findings)
    }

    pub fn global_uses(&self, vm: &Vm) -> Vec<Finding> {
        let is_users_variable = |name: Value| {
            let cells = vm.heap.symbol(name);
            let ours =
                [Package::COMMON_LISP, Package::RLISP, Package::SYSTEM, Package::EXT, Package::MOP];
            let is_ours = ours.contains(&cells.package) && cells.kind == VariableKind::Special;
            !is_ours
                && !is_borrowed_variable(vm, name)
                && cells.kind != VariableKind::Constant
                && !self.facts.constants.contains(&name)
        };
        // A name that is never declared or set is a typo, not a variable.
        let uses = &self.facts.variable_uses;
        let assigned: HashSet<_> =
            uses.iter().filter(|u| u.is_assignment).map(|u| u.name).collect();
        let exists = |name| assigned.contains(&name) || self.is_declared_variable(vm, name);
        let mut seen = HashSet::default();
        let breaches = uses.iter().filter(|used| {
            self.is_checked(used.span)
                && is_users_variable(used.name)
                && exists(used.name)
                && seen.insert((used.function, used.name, used.is_assignment))
        });
        let mut scopes = LastScopes::default();
        let report = |used: &VariableUse| {
            let (function, name) = (brief(&vm.heap, used.function?), brief(&vm.heap, used.name));
            let (verb, help) = if used.is_assignment {
                ("sets", "bind it with `let` inside the function, and return what the caller needs")
            } else {
                (
                    "reads",
                    "pass the value in as an argument, or keep it as a property of the problem",
                )
            };
            Some(Report {
                message: format!("{function} {verb} the global variable {name}."),
                span: scopes
                    .of(&vm.heap, &used.mentions)
                    .global_use(used.name, used.span)
                    .or(Some(used.span)),
                help: Some(help.into()),
                ..Report::default()
            })
        };
        breaches
            .filter_map(report)
            .map(|report| Finding::new(Code::GlobalVariable, report))
            .collect()
    }

    fn is_declared_variable(&self, vm: &Vm, name: Value) -> bool {
        vm.heap.symbol(name).kind != VariableKind::Undeclared
            || is_borrowed_variable(vm, name)
            || self.facts.declared_variables.contains(&name)
    }

    /// Of a variable that is set without being declared, only the first assignment.
    fn undefined_variables(&self, vm: &Vm) -> Vec<&VariableUse> {
        let undeclared = self.facts.variable_uses.iter().filter(|used| {
            self.unknown_load.is_none() && !self.is_declared_variable(vm, used.name)
        });
        let (mut assignments, mut reads): (Vec<_>, Vec<_>) =
            undeclared.partition(|u| u.is_assignment);
        let mut assigned = HashSet::default();
        assignments.retain(|used| assigned.insert(used.name));
        reads.retain(|used| !assigned.contains(&used.name));
        assignments.into_iter().chain(reads).filter(|used| self.is_checked(used.span)).collect()
    }

    fn is_undefined(&self, vm: &Vm, function: &Called) -> bool {
        let &Called::Global(name) = function else { return false };
        (!vm.is_operator(name) || vm.is_macro_or_special(name))
            && !self.facts.definitions.contains_key(&name)
            && !self.facts.declared_functions.contains(&name)
            && !PROBLEM_FUNCTIONS.contains(&vm.heap.name(name))
    }

    /// A call is wrong only if it fits none of the function's definitions.
    fn misuse(&self, vm: &mut Vm, used: &FunctionUse) -> Result<Option<(Code, Error)>> {
        let definitions = match used.function {
            Called::Local(ref definition) => vec![definition.clone()],
            Called::Global(name) if self.is_undefined(vm, &used.function) => {
                return Ok(self
                    .unknown_load
                    .is_none()
                    .then(|| (Code::UndefinedFunction, vm.undefined_function(name))));
            }
            Called::Global(name) => {
                let mut definitions =
                    self.facts.definitions.get(&name).cloned().unwrap_or_default();
                let original = vm.heap.symbol(name).is_redefined.then(|| vm.heap.original(name));
                for holder in [name].into_iter().chain(original) {
                    if let Some(function) = vm.global_function(holder)? {
                        definitions.extend(existing_definition(vm, function)?);
                    }
                }
                definitions
            }
        };
        let Some(arguments) = &used.arguments else { return Ok(None) };
        let mismatches = definitions.iter().map(|definition| mismatch(vm, definition, arguments));
        Ok(mismatches.collect::<Option<Vec<_>>>().and_then(|errors| errors.into_iter().next()))
    }
}

/// Whether the undefined function of `report` looks more like a macro, missing or misspelt.
fn may_be_macro(vm: &Vm, used: &FunctionUse, report: &Report) -> bool {
    let (&Called::Global(name), Some(_)) = (&used.function, &used.arguments) else { return false };
    let package = vm.heap.symbol(name).package.non_nil().unwrap_or(Package::COMMON_LISP);
    let meant = report
        .fix
        .as_ref()
        .and_then(|fix| vm.heap.find_symbol(package, &fix.replacement.to_uppercase()));
    used.toplevel.is_some()
        || is_named_like_a_macro(vm.heap.name(name))
        || meant.is_some_and(|(meant, _)| vm.is_macro_or_special(meant))
}

/// Whether `name` is such as `*args*`, which programs use with neither prefix nor declaration.
fn is_borrowed_variable(vm: &Vm, name: Value) -> bool {
    vm.heap.symbol(name).value != UNBOUND && is_borrowed_name(&vm.heap, name)
}

fn worded(
    vm: &mut Vm,
    code: Code,
    error: Error,
    span: Span,
    mentions: &Rc<[Mention]>,
) -> Result<Finding> {
    let fault = error.at(Some(span)).as_fault().cloned().unwrap_or_default();
    Ok(Finding::new(code, report_warning(vm, &fault, mentions)?))
}

fn existing_definition(vm: &mut Vm, function: Value) -> Result<Option<Definition>> {
    if let Some(closure) = vm.heap.closure(function) {
        return Ok(Some(Definition::of(closure.code)));
    }
    let lambda_list = stdlib::lambda_list_of(vm, function)?;
    vm.heap.root(lambda_list);
    let signature = runtime::compile::signature(&mut vm.heap, lambda_list).ok();
    let name = vm.heap.builtin_name(function);
    Ok(signature.map(|signature| Definition { name, signature, lambda_list, span: None }))
}

fn mismatch(
    vm: &Vm,
    definition: &Definition,
    arguments: &[Option<Value>],
) -> Option<(Code, Error)> {
    let signature = &definition.signature;
    if !signature.accepts(arguments.len()) {
        return Some((Code::ArgumentCount, definition.wrong_count(&vm.heap, arguments.len())));
    }
    let keywords = signature.keywords.as_ref()?;
    let pairs = arguments.get(signature.required + signature.optional..)?.iter().enumerate();
    // A keyword that is computed could be any, and a value that is computed could be true.
    let given = pairs.map(|(place, &value)| if place % 2 == 0 { value } else { value.or(Some(T)) });
    let given: Vec<_> = given.collect::<Option<_>>()?;
    let (allows_others, found) = (signature.allows_other_keys, &mut vec![UNBOUND; keywords.len()]);
    match_keywords(&vm.heap, definition.name, keywords, allows_others, &given, found)
        .err()
        .map(|error| (Code::KeywordArgument, error))
}
