//! Reading a program. Its definitions are made, since macros may need them; nothing else runs.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::facts::Facts;
use super::finding::{Code, Finding};
use super::forms::{standard_operator, subforms};
use super::loading::{full_name, truename};
use super::packages::defines_package;
use super::revision::Revisions;
use super::watch::{Exhausted, Unfinished, Watch};
use crate::{Outline, Part, Report, Reporter, disagreement};
use crate::{last_report, report_warning, take_report};
use runtime::compile::tree::{Callee, FunctionId, Node, Tree};
use runtime::compile::{self, Context, Scope, WHILE_EXPANDING};
use runtime::syntax::{Reader, TextInput};
use runtime::value::{Halt, Package, Source, Span, Value, sym};
use runtime::vm::Vm;
use stdlib::expand_once;

pub(super) type Checking<V = ()> = Result<V, Halt>;

/// These are evaluated wherever they stand.
const DEFINERS: &str = "DEFUN DEFMACRO DEFSTRUCT DEFCLASS DEFINE-CONDITION DEFGENERIC DEFMETHOD \
    DEFTYPE DEFSETF DEFINE-SETF-EXPANDER DEFINE-MODIFY-MACRO DEFINE-SYMBOL-MACRO DECLAIM";
/// These change the meaning of functions that were read before them.
const EXPANDERS: &str = "DEFMACRO DEFINE-MODIFY-MACRO";
/// These change how the rest is read or what it loads, and are evaluated at top level.
const SETTINGS: &str = "MAKE-PACKAGE IN-PACKAGE EXPORT IMPORT USE-PACKAGE SHADOW \
    SHADOWING-IMPORT PROCLAIM PROVIDE SET-MACRO-CHARACTER SET-DISPATCH-MACRO-CHARACTER \
    MAKE-DISPATCH-MACRO-CHARACTER SET-SYNTAX-FROM-CHAR";
/// A variable gets its first value if that takes no other function.
const CONSTRUCTORS: &str = "LIST VECTOR MAKE-HASH-TABLE MAKE-LIST APPEND EXPT";
const STREAMS: [&str; 5] =
    ["*STANDARD-INPUT*", "*STANDARD-OUTPUT*", "*ERROR-OUTPUT*", "*TRACE-OUTPUT*", "*TERMINAL-IO*"];
/// How many macros and `progn`s deep a form still counts as being at top level.
const DEEPEST_TOPLEVEL: usize = 100;

fn lists(names: &str, name: Option<&str>) -> bool {
    names.split_whitespace().any(|listed| Some(listed) == name)
}

/// What has been learned about a program.
#[derive(Default)]
pub struct Survey {
    pub(super) facts: Facts,
    pub(super) slips: super::slips::Slips,
    /// The sources that were asked about, unlike those that they load.
    pub checked: Vec<u32>,
    /// Unreadable and malformed forms.
    pub(super) findings: Vec<Finding>,
    /// The program loads a file whose name is computed, and which may define anything.
    pub(crate) unknown_load: Option<Span>,
    /// One of its packages draws on one that does not exist.
    pub(crate) lacks_a_library: bool,
    pub(super) revisions: Revisions,
    /// The full names of the files that have been read.
    pub(super) seen: HashSet<String>,
    /// The sources that were loaded from files, with their full names.
    pub loaded: Vec<(u32, String)>,
    pub(super) watch: Option<Watch>,
    pub(super) unfinished: Unfinished,
    /// What each top-level form was analysed to, if there is a watch.
    pub(crate) trees: Vec<(Span, Rc<Tree>)>,
}

#[derive(Default)]
struct Warnings(Vec<Report>);

/// Runs `body`. An error or an exit gives `None`; only Ctrl-C and the time limit end the check.
pub(super) fn attempt<V>(
    vm: &mut Vm,
    body: impl FnOnce(&mut Vm) -> runtime::value::Result<V>,
) -> Checking<Option<V>> {
    match vm.toplevel(body) {
        Err(halt @ (Halt::Interrupt | Halt::Timeout)) => Err(halt),
        Ok(value) => Ok(Some(value)),
        Err(_) => {
            let is_full = last_report(vm).is_some_and(|it| it.class == "STORAGE-CONDITION");
            vm.state::<Exhausted>().0 |= is_full;
            Ok(None)
        }
    }
}

pub(super) fn with_bindings(
    vm: &mut Vm,
    bindings: &[(Value, Value)],
    body: impl FnOnce(&mut Vm) -> Checking,
) -> Checking {
    vm.with_bindings(bindings, |vm| Ok(body(vm))).unwrap_or(Ok(()))
}

impl Survey {
    pub fn of(vm: &mut Vm, sources: Vec<Source>) -> Checking<Survey> {
        Survey::with_watch(vm, sources, None)
    }

    /// With a watch, a source that an earlier one has loaded is not read again.
    pub(crate) fn with_watch(
        vm: &mut Vm,
        sources: Vec<Source>,
        watch: Option<Watch>,
    ) -> Checking<Survey> {
        vm.state::<Reporter>().show_warning =
            |vm, report| vm.state::<Warnings>().0.push(report.clone());
        crate::redefinition::silence(vm);
        let nowhere = stdlib::streams::null_stream(&mut vm.heap);
        let silence = STREAMS.map(|name| (vm.heap.system_symbol(name), nowhere));
        let mut survey = Survey { watch, ..Survey::default() };
        with_bindings(vm, &silence, |vm| {
            for source in sources {
                let number = match survey.already_loaded(vm, &source)? {
                    Some(number) => number,
                    None => survey.file(vm, source)?,
                };
                survey.checked.push(number);
            }
            survey.note_warnings(vm);
            survey.revise(vm)
        })?;
        survey.watch.iter().for_each(|watch| (watch.on_form)(None));
        // A macro that fails inside its own code may only lack what running the program sets up.
        let is_certain = |report: &Report| report.labels.iter().all(|l| l.1 != WHILE_EXPANDING);
        survey.note_warnings(vm);
        survey.findings.retain(|finding| is_certain(&finding.report));
        Ok(survey)
    }

    /// The compiler warns of malformed forms too, but those have been noted as errors.
    fn note_warnings(&mut self, vm: &mut Vm) {
        let known: HashSet<_> =
            self.findings.iter().map(|it| (it.report.span, it.report.message.clone())).collect();
        let warnings = std::mem::take(&mut vm.state::<Warnings>().0).into_iter();
        self.note(
            Code::SuspiciousForm,
            warnings.filter(|it| !known.contains(&(it.span, it.message.clone()))),
        );
    }

    fn note(&mut self, code: Code, reports: impl IntoIterator<Item = Report>) {
        self.findings.extend(reports.into_iter().map(|report| Finding::new(code, report)));
    }

    /// A form that cannot be checked is reported once, and not at each use of what it would define.
    pub(super) fn excuse(&mut self, vm: &mut Vm, form: Part) {
        if let Some(name) = form.child(1).and_then(|name| name.name()) {
            let package = vm.heap.current_package();
            self.facts.excuse(vm.heap.intern(package, &name.to_uppercase()));
        }
    }

    /// The top-level forms whose macros did not return.
    pub(crate) fn unchecked_forms(&self) -> &[Span] {
        &self.unfinished.forms
    }

    /// Returns the number of the source.
    pub(super) fn file(&mut self, vm: &mut Vm, source: Source) -> Checking<u32> {
        // A file of the prelude is read in its own package.
        let package = if source.is_library { Package::SYSTEM } else { vm.heap.current_package() };
        let truename = truename(vm, &source)?;
        self.seen.insert(full_name(vm, &source, truename));
        let bindings = [
            (sym::PACKAGE_VAR, package),
            (sym::READTABLE, vm.heap.special(sym::READTABLE)),
            (vm.heap.system_symbol("*LOAD-TRUENAME*"), truename.into()),
        ];
        let number = vm.heap.add_source(source);
        with_bindings(vm, &bindings, |vm| self.forms(vm, number)).map(|()| number)
    }

    fn forms(&mut self, vm: &mut Vm, number: u32) -> Checking {
        let (source, mut position) = (vm.heap.source(number).clone(), 0);
        let outline = Outline::new(&source.text);
        loop {
            let input = TextInput::at(source.clone(), Some(number), position);
            let input = vm.heap.new_native(input);
            vm.heap.root(input);
            let read = |vm: &mut Vm| {
                let mut reader = Reader::new(vm, input);
                reader.keeps_atoms = true;
                reader.read_with_span()
            };
            let next = outline.part_from(position);
            let ahead = Span::new(number, next.map_or(position..source.text.len(), Part::range));
            let Some(outcome) = self.watched(vm, ahead, |_, vm| attempt(vm, read))? else {
                position = ahead.end as usize;
                if next.is_some() { continue } else { return Ok(()) }
            };
            match outcome {
                Some(Some((form, Some(span)))) => {
                    vm.heap.root(form);
                    let part = outline.part_at(span.start as usize);
                    // After an unclosed form, the outline takes every other to be inside it.
                    let found = part.filter(|part| part.parent().is_none()).and_then(disagreement);
                    self.note(
                        Code::Indentation,
                        found.map(|found| Report::of_disagreement(number, found)),
                    );
                    self.watched(vm, span, |survey, vm| survey.toplevel(vm, form, span, 0))?;
                    position = span.end as usize;
                }
                Some(_) => return Ok(()),
                None => {
                    // Any other error is from a `#.`, which may need the program to have run.
                    let is_syntax = |r: &Report| lists("READER-ERROR END-OF-FILE", Some(&r.class));
                    self.note(Code::Unreadable, take_report(vm).filter(is_syntax));
                    let Some(broken) = next else { return Ok(()) };
                    self.excuse(vm, broken);
                    let start = broken.range().start;
                    let Some(next) = source.text[start..].find("\n(def") else { return Ok(()) };
                    position = start + next;
                }
            }
        }
    }

    /// `form` is rooted.
    fn toplevel(&mut self, vm: &mut Vm, form: Value, outer: Span, depth: usize) -> Checking {
        let span = vm.heap.origin(form).filter(|&span| outer.holds(span)).unwrap_or(outer);
        let context = Context::global(&vm.heap, Some(span));
        let is_package = defines_package(vm, form);
        if depth < DEEPEST_TOPLEVEL
            && !is_package
            && let Some(parts) = toplevel_parts(vm, form)?
        {
            vm.heap.root_all(&parts);
            return parts.into_iter().try_for_each(|part| self.toplevel(vm, part, span, depth + 1));
        }
        let Some(tree) = self.analyze(vm, form, context)? else { return Ok(()) };
        self.revisions.remember(vm, form, span, &tree);
        if context.is_library {
            return Ok(());
        }
        if is_package {
            self.define_package(vm, form, context)?;
        } else if lists(SETTINGS, standard_operator(&vm.heap, form)) {
            attempt(vm, |vm| compile::eval(vm, form, context))?;
        }
        for (inner, span, function) in evaluated_forms(vm, form, &tree) {
            if inner == form || !would_redefine(vm, inner) {
                self.define(vm, inner, Context { span: Some(span), ..context })?;
            }
            let is_loaded = self.follow_load(vm, inner, inner)?;
            // The names may be in a list that the form goes through.
            if !is_loaded && function == 0 && !self.follow_load(vm, inner, form)? {
                self.unknown_load.get_or_insert(span);
            }
        }
        Ok(())
    }

    /// Notes what `form` defines and uses, and what is malformed in it.
    pub(super) fn analyze(
        &mut self,
        vm: &mut Vm,
        form: Value,
        context: Context,
    ) -> Checking<Option<Rc<Tree>>> {
        let Some(tree) = attempt(vm, |vm| compile::analyze(vm, form, context))? else {
            self.note(Code::MalformedForm, take_report(vm).filter(|report| report.span.is_some()));
            return Ok(None);
        };
        // Making the definitions runs Lisp code, and so may collect garbage.
        values_in(&tree).for_each(|value| _ = vm.heap.root(value));
        let tree = Rc::new(tree);
        context.span.into_iter().for_each(|span| self.slips.keep(form, span, &tree));
        if self.watch.is_some() {
            self.trees.extend(context.span.map(|span| (span, tree.clone())));
        }
        self.facts.gather(vm, form, &tree);
        for expression in &tree.expressions {
            if let Node::Fail(fault) = &expression.node {
                self.note(
                    Code::MalformedForm,
                    attempt(vm, |vm| report_warning(vm, fault, &tree.mentions))?,
                );
            }
        }
        Ok(Some(tree))
    }

    fn define(&mut self, vm: &mut Vm, form: Value, context: Context) -> Checking {
        let operator = standard_operator(&vm.heap, form);
        if lists(EXPANDERS, operator)
            && let Some(name) = vm.heap.elements(form).nth(1)
        {
            self.revisions.outdate(name);
        }
        if lists(DEFINERS, operator) {
            attempt(vm, |vm| compile::eval(vm, form, context))?;
        } else if lists("DEFVAR DEFPARAMETER DEFCONSTANT", operator)
            && let Ok([_, name, rest @ ..]) = vm.heap.to_vec(form).as_deref()
            && name.is_symbol()
        {
            if operator == Some("DEFCONSTANT") {
                self.facts.constants.insert(*name);
            }
            attempt(vm, |vm| {
                stdlib::proclaim_special(vm, *name)?;
                if let [_, documentation] = *rest {
                    let variable = vm.heap.system_symbol("VARIABLE");
                    vm.heap.set_info(*name, variable, documentation);
                }
                let first_value = compile::analyze(vm, rest.first().copied().into(), context)?;
                if is_mere_data(vm, &first_value) {
                    compile::eval(vm, form, context)
                } else {
                    Ok(form)
                }
            })?;
        }
        Ok(())
    }
}

/// The lists in `form` and its expansions that are code, each with its place and its function.
fn evaluated_forms(vm: &Vm, form: Value, tree: &Tree) -> Vec<(Value, Span, FunctionId)> {
    // An expression keeps only the outermost of the forms that came to it, but the innermost place.
    let written: HashMap<_, _> =
        subforms(&vm.heap, form).filter_map(|part| Some((vm.heap.origin(part)?, part))).collect();
    let (mut forms, mut seen) = (Vec::new(), HashSet::default());
    for expression in &tree.expressions {
        let Some(span) = expression.span else { continue };
        let both = written.get(&span).into_iter().chain([&expression.form]);
        let new = both.filter(|form| form.is_cons() && seen.insert(**form));
        forms.extend(new.map(|&form| (form, span, expression.function)));
    }
    forms
}

/// The forms that `form` comes to, if they too are at top level.
fn toplevel_parts(vm: &mut Vm, form: Value) -> Checking<Option<Vec<Value>>> {
    let parts_after =
        |count| vm.heap.to_vec(form).ok().and_then(|parts| Some(parts.get(count..)?.into()));
    Ok(match standard_operator(&vm.heap, form) {
        Some("PROGN") => parts_after(1),
        Some("EVAL-WHEN") => parts_after(2),
        Some(_) => None,
        None => {
            let expansion = attempt(vm, |vm| expand_once(vm, form, Scope::GLOBAL))?;
            expansion.flatten().map(|expansion| vec![expansion])
        }
    })
}

/// A definition inside another form may never be reached, so it must not replace one that was.
fn would_redefine(vm: &Vm, form: Value) -> bool {
    let name = vm.heap.elements(form).nth(1).filter(|name| name.is_symbol());
    lists("DEFUN DEFMACRO", standard_operator(&vm.heap, form))
        && name.is_some_and(|name| vm.is_operator(name))
}

fn is_mere_data(vm: &Vm, tree: &Tree) -> bool {
    let mut toplevel = tree.expressions.iter().filter(|expression| expression.function == 0);
    toplevel.all(|expression| match expression.node {
        Node::Call { callee: Callee::Global(name), .. } => {
            lists(CONSTRUCTORS, Some(vm.heap.name(name)))
        }
        Node::Call { .. } | Node::Go(..) => false,
        _ => true,
    })
}

/// The Lisp values that a tree refers to.
fn values_in(tree: &Tree) -> impl Iterator<Item = Value> {
    let expressions = tree.expressions.iter().flat_map(|expression| {
        let held = match expression.node {
            Node::Fail(ref fault) => fault.values().collect(),
            Node::Constant(value)
            | Node::Global(value)
            | Node::SetGlobal(value, _)
            | Node::GlobalFunction(value)
            | Node::Call { callee: Callee::Global(value), .. } => vec![value],
            _ => Vec::new(),
        };
        held.into_iter().chain([expression.form])
    });
    (expressions.chain(tree.variables.iter().map(|variable| variable.name)))
        .chain(tree.functions.iter().flat_map(|function| [function.name, function.lambda_list]))
}
