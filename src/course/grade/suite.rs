//! The test library's own state: the tests that have been defined, and the checks that failed.
//! Its macros are in `lisp/course/testing.lisp`.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::bridge::is_user_package;
use super::rubric::Points;
use crate::builtins::builtins;
use crate::value::{Error, NIL, NativeObject, Package, Result, Value};
use crate::vm::Vm;

/// The variable that holds the `Tests`.
const TESTS: &str = "*TESTS*";
/// A check in a loop may fail very often.
const MOST_FAILURES_SHOWN: usize = 5;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TestSpec {
    pub name: String,
    pub place: String,
    pub points: Points,
    pub is_hidden: bool,
    pub timeout: Option<Duration>,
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
    /// The assignment's name and files.
    assignment: Option<(String, Vec<String>)>,
    /// The marker loads an assignment's files itself.
    is_marking: bool,
    /// The place and the text of each check that has begun and not ended, the outermost first.
    checks: Vec<String>,
    failures: Vec<String>,
    failure_count: usize,
}

/// What the checks of one test found.
pub(crate) struct Checks {
    /// Why each failed.
    pub failures: Vec<String>,
    /// The place and the text of the check that the test was stopped in.
    pub unfinished: Option<String>,
}

pub(crate) fn install(vm: &mut Vm) {
    vm.define_builtins(BUILTINS);
    vm.add_to_prelude("course/testing.lisp".into());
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

/// Fails if the names of the test library would be read as some other symbols.
pub(super) fn check_library(vm: &mut Vm) -> Result<()> {
    let is_ours = |name| {
        let found = vm.heap.find_symbol(Package::RLISP, name);
        found.is_some_and(|(symbol, _)| vm.heap.symbol(symbol).is_standard)
    };
    let is_intact = vm.heap.find_package("RLISP") == Some(Package::RLISP)
        && ["DEFASSIGNMENT", "DEFTEST", "IS", "SIGNALS"].into_iter().all(is_ours);
    if is_intact { Ok(()) } else { Err(tests_are_lost()) }
}

fn tests(vm: &mut Vm) -> Option<&mut Vec<(TestSpec, Value)>> {
    let variable = vm.heap.system_symbol(TESTS);
    let tests = vm.heap.special(variable);
    vm.heap.native_mut::<Tests>(tests).map(|tests| &mut tests.0)
}

fn tests_are_lost() -> Error {
    Error::program("The program has destroyed the tests.", &[])
}

/// The assignment's name and files, and the tests in the order of their definition.
pub(crate) fn contents(vm: &mut Vm) -> (Option<(String, Vec<String>)>, Vec<TestSpec>) {
    let specs = tests(vm).into_iter().flatten().map(|(spec, _)| spec.clone()).collect();
    (vm.state::<Progress>().assignment.clone(), specs)
}

/// Runs the test `spec`. However that ends, [`take_checks`] then tells what it found.
pub(crate) fn run(vm: &mut Vm, spec: &TestSpec) -> Result<()> {
    take_checks(vm);
    let found = tests(vm).into_iter().flatten().find(|(other, _)| other.is(spec));
    let function = found.ok_or_else(tests_are_lost)?.1;
    vm.call(function, &[])?;
    // A check that something threw its way out of has not passed.
    let progress = vm.state::<Progress>();
    if let Some(check) = progress.checks.pop() {
        progress.fail(format!("{check} was left before it had a value."));
    }
    progress.checks.clear();
    Ok(())
}

pub(crate) fn take_checks(vm: &mut Vm) -> Checks {
    let progress = vm.state::<Progress>();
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
pub(crate) fn has_loaded(vm: &mut Vm, path: &str) -> bool {
    let assignment = vm.state::<Progress>().assignment.iter();
    assignment.flat_map(|(_, files)| files).any(|file| file == path)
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
    "%define-assignment" (name files) |vm| {
        let files = vm.heap.to_vec(files)?;
        let names = files.iter().map(|&file| vm.heap.expect_text(file)).collect::<Result<Vec<_>>>()?;
        let is_marking = vm.state::<Progress>().is_marking;
        let wanted = files.iter().zip(&names).filter(|(_, name)| !is_marking && !is_loaded(vm, name));
        let wanted: Vec<_> = wanted.map(|(&file, _)| file).collect();
        vm.state::<Progress>().assignment = Some((vm.heap.expect_text(name)?, names));
        Ok(vm.heap.list(&wanted))
    }

    /// `CL-USER` and the packages that programs have made, or NIL if nothing is being marked.
    "%packages-being-marked" () |vm| {
        let is_marking = vm.state::<Progress>().is_marking;
        let packages = vm.heap.all_packages().filter(|&package| is_marking && is_user_package(package));
        let packages: Vec<_> = packages.collect();
        Ok(vm.heap.list(&packages))
    }

    /// Adds a test, unless its file has been loaded before.
    "%define-test" (name place points hidden timeout function) |vm| {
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
