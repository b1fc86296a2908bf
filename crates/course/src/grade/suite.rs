//! The test library's own state: the tests that have been defined, and the checks that failed.
//! Its macros are in `lisp/course/testing.lisp`.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::forms::atoms;
use super::mentions::{CHECKS, Mentions};
use super::rubric::Points;
use super::wall::are_tests_running;
use runtime::builtins;
use runtime::value::{Error, Heap, NIL, NativeObject, Package, Result, Value};
use runtime::vm::Vm;
use stdlib::prelude;

/// The variable that holds the `Tests`.
const TESTS: &str = "*TESTS*";
/// A check in a loop may fail very often.
const MOST_FAILURES_SHOWN: usize = 5;

#[derive(Clone, Serialize, Deserialize)]
pub struct TestSpec {
    pub name: String,
    pub place: String,
    pub points: Points,
    pub is_hidden: bool,
    pub timeout: Option<Duration>,
    /// The names in its body, as [`Mentions`] has them.
    pub names: Vec<String>,
    /// The number of the text that it was read from.
    #[serde(skip)]
    source: u32,
}

#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    pub files: Vec<String>,
    pub support: Vec<String>,
}

/// Each test with its function. Lisp can add one, but cannot see or change them.
#[derive(Default)]
struct Tests(Vec<(TestSpec, Value)>);

impl NativeObject for Tests {
    fn type_name(&self) -> &'static str {
        "TESTS"
    }

    fn trace(&self, held: &mut Vec<Value>) {
        held.extend(self.0.iter().map(|&(_, function)| function));
    }
}

#[derive(Default)]
struct Progress {
    assignment: Option<Assignment>,
    /// The marker loads an assignment's files itself.
    is_marking: bool,
    /// The place and the text of each check that has begun and not ended, the outermost first.
    checks: Vec<String>,
    failures: Vec<String>,
    failure_count: usize,
    has_checked: bool,
}

/// What the checks of one test found.
pub(crate) struct Checks {
    /// Why each failed.
    pub failures: Vec<String>,
    /// The place and the text of the check that the test was stopped in.
    pub unfinished: Option<String>,
}

pub fn install(vm: &mut Vm) {
    vm.define_builtins(BUILTINS);
    prelude::add_file(vm, "course/testing.lisp".into());
    forget_tests(vm);
}

fn forget_tests(vm: &mut Vm) {
    let tests = vm.heap.new_native(Tests::default());
    vm.define_variable(TESTS, tests);
}

/// Forgets all that has been defined, and keeps `rlisp:defassignment` from loading anything.
pub(super) fn start_marking(vm: &mut Vm) {
    forget_tests(vm);
    *vm.state::<Progress>() = Progress { is_marking: true, ..Progress::default() };
}

fn tests(vm: &mut Vm) -> Option<&mut Vec<(TestSpec, Value)>> {
    let variable = vm.heap.system_symbol(TESTS);
    let tests = vm.heap.special(variable);
    vm.heap.native_mut::<Tests>(tests).map(|tests| &mut tests.0)
}

fn tests_are_lost() -> Error {
    Error::program("The program has destroyed the tests.", &[])
}

/// The assignment, and the tests in the order of their definition.
pub fn contents(vm: &mut Vm) -> (Option<Assignment>, Vec<TestSpec>) {
    let specs = tests(vm).into_iter().flatten().map(|(spec, _)| spec.clone()).collect();
    (vm.state::<Progress>().assignment.clone(), specs)
}

/// Runs the test `spec`. However that ends, [`take_checks`] then tells what it found.
pub fn run(vm: &mut Vm, spec: &TestSpec) -> Result<()> {
    take_checks(vm);
    let found = tests(vm).into_iter().flatten().find(|(other, _)| other.is(spec));
    let missing = || Error::program("The test could not be loaded after the program.", &[]);
    let (spec, function) = found.ok_or_else(missing)?.clone();
    vm.call(function, &[])?;
    // A check that something threw its way out of has not passed.
    let progress = vm.state::<Progress>();
    if let Some(check) = progress.checks.pop() {
        progress.fail(format!("{check} was left before it had a value."));
    }
    progress.checks.clear();
    if !progress.has_checked
        && Mentions::of(&vm.heap.source(spec.source).text).reach(&spec.names, &CHECKS)
    {
        vm.state::<Progress>().fail(format!("{}: the test ran none of its checks.", spec.place));
    }
    Ok(())
}

pub(crate) fn take_checks(vm: &mut Vm) -> Checks {
    let progress = vm.state::<Progress>();
    progress.has_checked = false;
    let mut failures = std::mem::take(&mut progress.failures);
    let more = std::mem::take(&mut progress.failure_count) - failures.len();
    failures.extend((more > 0).then(|| format!("{more} more checks failed.")));
    Checks { failures, unfinished: std::mem::take(&mut progress.checks).pop() }
}

fn last_name(path: &str) -> Option<&str> {
    path.rsplit(['/', '\\']).next()
}

fn is_loaded(vm: &Vm, path: &str) -> bool {
    vm.heap.sources().any(|source| !source.is_library && last_name(&source.name) == last_name(path))
}

/// Whether `path` is one of the files that `rlisp:defassignment` has named, and so loaded.
pub fn has_loaded(vm: &mut Vm, path: &str) -> bool {
    let assignment = vm.state::<Progress>().assignment.iter();
    assignment.flat_map(|assignment| &assignment.files).any(|file| file == path)
}

/// A symbol that only has the name of a check is left out.
fn names_in(heap: &mut Heap, form: Value) -> Vec<String> {
    let body = heap.cdr(form).and_then(|rest| heap.cdr(rest)).unwrap_or(NIL);
    let symbols =
        atoms(heap, body).into_iter().map(|(atom, _)| atom).filter(|atom| atom.is_symbol());
    let names =
        symbols.map(|symbol| (heap.name(symbol).to_lowercase(), heap.symbol(symbol).package));
    let names = names.filter(|(name, home)| *home == Package::RLISP || !CHECKS.contains(&&**name));
    Vec::from_iter(names.map(|(name, _)| name).collect::<BTreeSet<_>>())
}

/// The text that `form` was read from or, if a macro made it, that one of its parts was.
fn source_of(heap: &Heap, form: Value) -> u32 {
    let mut spans = [form].into_iter().chain(heap.elements(form)).filter_map(|it| heap.origin(it));
    spans.find(|span| !span.is_template()).map_or(0, |span| span.source)
}

impl TestSpec {
    fn is(&self, other: &TestSpec) -> bool {
        self.name == other.name && self.place == other.place
    }
}

impl Progress {
    fn fail(&mut self, reason: String) {
        self.failure_count += 1;
        if self.failures.len() < MOST_FAILURES_SHOWN {
            self.failures.push(reason);
        }
    }
}

builtins! {
    /// Where the list `form` was written, as a string, or NIL.
    "%written-place" (form) |heap| {
        let place = heap.origin(form).filter(|span| span.source != 0).map(|span| heap.place(span));
        Ok(place.map_or(NIL, |place| heap.new_string(&place)))
    }

    /// The list `form` as it was written, on one line, or NIL.
    "%written-text" (form) |heap| {
        let span = heap.origin(form).filter(|span| span.source != 0);
        let text = span.and_then(|span| heap.source(span.source).text.get(span.range()));
        let line = text.map(|text| text.lines().map(str::trim).collect::<Vec<_>>().join(" "));
        Ok(line.map_or(NIL, |line| heap.new_string(&line)))
    }

    /// Notes the assignment, and returns those of its `files` that should be loaded.
    "%define-assignment" (name files support) |vm| {
        let support = vm.heap.elements(support).map(|name| vm.heap.expect_text(name)).collect::<Result<_>>()?;
        let files = vm.heap.to_vec(files)?;
        let names = files.iter().map(|&file| vm.heap.expect_text(file)).collect::<Result<Vec<_>>>()?;
        let is_marking = vm.state::<Progress>().is_marking;
        let wanted = files.iter().zip(&names).filter(|(_, name)| !is_marking && !is_loaded(vm, name));
        let wanted: Vec<_> = wanted.map(|(&file, _)| file).collect();
        vm.state::<Progress>().assignment = Some(Assignment { name: vm.heap.expect_text(name)?, files: names, support });
        Ok(vm.heap.list(&wanted))
    }

    /// Adds the test that `form` defines, unless its file has been loaded before.
    "%define-test" (name place points hidden timeout function form) |vm| {
        let points = vm.heap.as_float(points).and_then(Points::new);
        let points = points.ok_or_else(|| Error::program("Points go from 0 to 10000.", &[]))?;
        let timeout = timeout.non_nil().map(|seconds| {
            let seconds = vm.heap.as_float(seconds).filter(|&seconds| seconds > 0.0 && seconds < 1e6);
            let refusal = || Error::program("A timeout is a positive number of seconds.", &[]);
            seconds.map(|seconds| Duration::from_millis((seconds * 1e3).round().max(1.0) as u64)).ok_or_else(refusal)
        });
        let spec = TestSpec {
            name: vm.heap.expect_text(name)?,
            place: vm.heap.text(place).unwrap_or_default(),
            points,
            is_hidden: hidden.is_true(),
            timeout: timeout.transpose()?,
            names: names_in(&mut vm.heap, form),
            source: source_of(&vm.heap, form),
        };
        let tests = tests(vm).ok_or_else(tests_are_lost)?;
        if !tests.iter().any(|(other, _)| other.is(&spec)) {
            tests.push((spec, function));
        }
        Ok(name)
    }

    /// Notes that the check with this `place` and `text` is being made.
    "%begin-check" (place text) |vm| {
        let place = vm.heap.text(place).map(|place| place + ": ").unwrap_or_default();
        let check = place + &vm.heap.expect_text(text)?;
        vm.state::<Progress>().checks.push(check);
        // A check in the submission is not one of the test's.
        if !vm.state::<Progress>().has_checked {
            vm.state::<Progress>().has_checked = are_tests_running(vm);
        }
        Ok(NIL)
    }

    /// Ends the innermost check, which failed if there is a `verdict` to follow its text.
    "%end-check" (verdict) |vm| {
        let verdict = vm.heap.text(verdict);
        let progress = vm.state::<Progress>();
        let check = progress.checks.pop().unwrap_or_default();
        if let Some(verdict) = verdict {
            progress.fail(format!("{check} {verdict}"));
        }
        Ok(NIL)
    }
}
