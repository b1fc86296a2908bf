//! The test library's own state: the tests that have been defined, and the checks that failed.
//! Its macros are in `lisp/course/testing.lisp`.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::forms::atoms;
use super::marks::{Credit, Finding, Measure, Verdict};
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
    /// It is one of the search tests of `lisp/grade/`, and has no body of its own.
    pub is_built_in: bool,
    pub timeout: Option<Duration>,
    /// The tests that must pass for this one to count.
    pub requires: Vec<String>,
    /// The names in its body, as [`Mentions`] has them.
    pub names: Vec<String>,
    /// The number of the text that it was read from.
    #[serde(skip)]
    source: u32,
}

/// What `rlisp:defassignment` says.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Declared {
    pub name: String,
    pub files: Vec<String>,
    pub support: Vec<String>,
    pub has_rule: bool,
    pub forbid_points: Points,
    pub mazes: Option<String>,
    pub problem: Option<String>,
}

/// A sound function that takes the place of a student's, once the test of that one has failed.
#[derive(Clone, Serialize, Deserialize)]
pub struct StandIn {
    pub function: String,
    pub test: String,
}

/// Lisp can add to these, but cannot see or change them.
#[derive(Default)]
struct Tests {
    /// Each with the function that runs it.
    tests: Vec<(TestSpec, Value)>,
    /// Each with the function that puts it in place.
    stand_ins: Vec<(StandIn, Value)>,
}

impl NativeObject for Tests {
    fn type_name(&self) -> &'static str {
        "TESTS"
    }

    fn trace(&self, held: &mut Vec<Value>) {
        held.extend(self.tests.iter().map(|&(_, function)| function));
        held.extend(self.stand_ins.iter().map(|&(_, function)| function));
    }
}

/// A check that has begun and not ended.
struct Check {
    /// Its place and its text.
    text: String,
    /// The instructor's message, if that does not depend on how the check goes.
    message: Option<String>,
}

#[derive(Default)]
struct Progress {
    declared: Option<Declared>,
    /// The marker loads an assignment's files itself.
    is_marking: bool,
    /// The outermost comes first.
    checks: Vec<Check>,
    failures: Vec<String>,
    failure_count: usize,
    has_checked: bool,
    credit: Option<Credit>,
    measures: Vec<Measure>,
}

/// What the checks of one test found.
pub(crate) struct Checks {
    /// Why each failed.
    pub failures: Vec<String>,
    /// The message, the place and the text of the check that the test was stopped in.
    pub unfinished: Option<String>,
    credit: Option<Credit>,
    measures: Vec<Measure>,
}

impl Checks {
    pub fn verdict(self) -> Verdict {
        let Checks { failures, credit, measures, .. } = self;
        let failure = (!failures.is_empty()).then(|| Finding::failure(failures.join("\n")));
        Verdict { findings: Vec::from_iter(failure), credit, measures, is_hidden: false }
    }
}

/// `text`, after the instructor's `message` if there is one.
fn led_by(message: Option<String>, text: String) -> String {
    message.map_or(text.clone(), |message| format!("{message}\n{text}"))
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

fn tests(vm: &mut Vm) -> Result<&mut Tests> {
    let variable = vm.heap.system_symbol(TESTS);
    let tests = vm.heap.special(variable);
    let lost = || Error::program("The program has destroyed the tests.", &[]);
    vm.heap.native_mut::<Tests>(tests).ok_or_else(lost)
}

/// The assignment, and the tests in the order of their definition.
pub fn contents(vm: &mut Vm) -> (Option<Declared>, Vec<TestSpec>) {
    let specs = tests(vm).into_iter().flat_map(|it| &it.tests).map(|(spec, _)| spec.clone());
    let specs = specs.collect();
    (vm.state::<Progress>().declared.clone(), specs)
}

/// How many tests have been defined.
pub(super) fn count(vm: &mut Vm) -> usize {
    tests(vm).map_or(0, |it| it.tests.len())
}

pub(super) fn stand_ins(vm: &mut Vm) -> Vec<StandIn> {
    tests(vm).into_iter().flat_map(|it| &it.stand_ins).map(|(it, _)| it.clone()).collect()
}

/// Replaces the submission's `functions` by their stand-ins.
pub(super) fn put_stand_ins(vm: &mut Vm, functions: &[String]) -> Result<()> {
    for function in functions {
        let found = tests(vm)?.stand_ins.iter().find(|(it, _)| it.function == *function);
        if let Some(&(_, put_in_place)) = found {
            vm.call(put_in_place, &[])?;
        }
    }
    Ok(())
}

/// Runs the test `spec`. However that ends, [`take_checks`] then tells what it found.
pub fn run(vm: &mut Vm, spec: &TestSpec) -> Result<()> {
    take_checks(vm);
    let found = tests(vm)?.tests.iter().find(|(other, _)| other.is(spec));
    let missing = || Error::program("The test could not be loaded after the program.", &[]);
    let (spec, function) = found.ok_or_else(missing)?.clone();
    vm.call(function, &[])?;
    // A check that something threw its way out of has not passed.
    let progress = vm.state::<Progress>();
    if let Some(Check { text, message }) = progress.checks.pop() {
        progress.fail(led_by(message, format!("{text} was left before it had a value.")));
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
    let unfinished = std::mem::take(&mut progress.checks).pop();
    Checks {
        failures,
        unfinished: unfinished.map(|check| led_by(check.message, check.text)),
        credit: progress.credit.take(),
        measures: std::mem::take(&mut progress.measures),
    }
}

fn last_name(path: &str) -> Option<&str> {
    path.rsplit(['/', '\\']).next()
}

fn is_loaded(vm: &Vm, path: &str) -> bool {
    vm.heap.sources().any(|source| !source.is_library && last_name(&source.name) == last_name(path))
}

/// Whether `path` is one of the files that `rlisp:defassignment` has named, and so loaded.
pub fn has_loaded(vm: &mut Vm, path: &str) -> bool {
    let declared = vm.state::<Progress>().declared.iter();
    declared.flat_map(|declared| &declared.files).any(|file| file == path)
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

fn texts(heap: &Heap, list: Value) -> Result<Vec<String>> {
    heap.elements(list).map(|text| heap.expect_text(text)).collect()
}

fn points_of(heap: &Heap, points: Value) -> Result<Points> {
    let points = heap.as_float(points).and_then(Points::new);
    points.ok_or_else(|| Error::program("Points go from 0 to 10000.", &[]))
}

/// The real number `value`, which must be finite.
fn finite(heap: &Heap, value: Value) -> Result<f64> {
    let number = heap.as_float(value).or_else(|| Some(heap.exact(value)?.to_f64().value()));
    let refusal = || Error::program("~S is not a real number of a usual size.", &[value]);
    number.filter(|number| number.is_finite()).ok_or_else(refusal)
}

/// `number` with no decimals if it is whole. Otherwise it has as many digits as a single float, but
/// at least two decimals.
fn shown_number(number: f64) -> serde_json::Number {
    const SIGNIFICANT_DIGITS: usize = 7;
    if number == number as i64 as f64 {
        return (number as i64).into();
    }
    let digits = SIGNIFICANT_DIGITS.max(format!("{:.0}", number.abs()).len() + 2);
    let rounded = format!("{number:.*e}", digits - 1).parse().unwrap_or(number);
    serde_json::Number::from_f64(rounded).unwrap_or(0.into())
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
    "%define-assignment" (name files support has_rule forbid_points mazes problem) |vm| {
        let declared = Declared {
            name: vm.heap.expect_text(name)?,
            files: texts(&vm.heap, files)?,
            support: texts(&vm.heap, support)?,
            has_rule: has_rule.is_true(),
            forbid_points: points_of(&vm.heap, forbid_points)?,
            mazes: vm.heap.text(mazes),
            problem: vm.heap.text(problem),
        };
        let is_marking = vm.state::<Progress>().is_marking;
        let wanted = vm.heap.elements(files).zip(&declared.files).filter(|(_, name)| !is_marking && !is_loaded(vm, name));
        let wanted: Vec<_> = wanted.map(|(file, _)| file).collect();
        vm.state::<Progress>().declared = Some(declared);
        Ok(vm.heap.list(&wanted))
    }

    /// Notes that `put_in_place` replaces the submission's `function`, which `test` is the test of.
    "%define-stand-in" (function test put_in_place) |vm| {
        let stand_in = StandIn { function: vm.heap.expect_text(function)?, test: vm.heap.expect_text(test)? };
        tests(vm)?.stand_ins.push((stand_in, put_in_place));
        Ok(function)
    }

    /// Gives the running test this `fraction` of its points, from 0 to 1, unless one of its checks
    /// fails or it runs into an error. The last call counts. The student is shown the string `reason`.
    "rlisp:credit" (fraction &optional reason) |vm| {
        let reason = reason.and_then(Value::non_nil).map(|text| vm.heap.expect_text(text)).transpose()?;
        let credit = Credit { fraction: finite(&vm.heap, fraction)?.clamp(0.0, 1.0), reason };
        if are_tests_running(vm) {
            let progress = vm.state::<Progress>();
            (progress.credit, progress.has_checked) = (Some(credit), true);
        }
        Ok(fraction)
    }

    /// Records the number `value` under the string `name`, for the reports and the leaderboard, and
    /// returns it. `best` is `:highest`, the default, or `:lowest`.
    "rlisp:measure" (name value &key best) |vm| {
        let is_lowest_best = match best.map(|best| (best, vm.heap.keyword_name(best))) {
            None | Some((_, Some("HIGHEST"))) => false,
            Some((_, Some("LOWEST"))) => true,
            Some((other, _)) => return Err(Error::program(":BEST is :HIGHEST or :LOWEST, not ~S.", &[other])),
        };
        let measure = Measure { name: vm.heap.expect_text(name)?, value: shown_number(finite(&vm.heap, value)?), is_lowest_best };
        if are_tests_running(vm) {
            let measures = &mut vm.state::<Progress>().measures;
            measures.retain(|earlier| earlier.name != measure.name);
            measures.push(measure);
        }
        Ok(value)
    }

    /// Adds the test that `form` defines, unless its file has been loaded before.
    "%define-test" (name place points hidden built_in timeout requires function form) |vm| {
        let points = points_of(&vm.heap, points)?;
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
            is_built_in: built_in.is_true(),
            timeout: timeout.transpose()?,
            requires: texts(&vm.heap, requires)?,
            names: names_in(&mut vm.heap, form),
            source: source_of(&vm.heap, form),
        };
        let tests = &mut tests(vm)?.tests;
        if !tests.iter().any(|(other, _)| other.is(&spec)) {
            tests.push((spec, function));
        }
        Ok(name)
    }

    /// Notes that the check with this `place`, `text` and `message` is being made.
    "%begin-check" (place text message) |vm| {
        let place = vm.heap.text(place).map(|place| place + ": ").unwrap_or_default();
        let check = Check { text: place + &vm.heap.expect_text(text)?, message: vm.heap.text(message) };
        vm.state::<Progress>().checks.push(check);
        // A check in the submission is not one of the test's.
        if !vm.state::<Progress>().has_checked {
            vm.state::<Progress>().has_checked = are_tests_running(vm);
        }
        Ok(NIL)
    }

    /// Ends the innermost check, which failed if there is a `verdict` to follow its text.
    "%end-check" (verdict message) |vm| {
        let (verdict, message) = (vm.heap.text(verdict), vm.heap.text(message));
        let progress = vm.state::<Progress>();
        let check = progress.checks.pop().map(|check| check.text).unwrap_or_default();
        if let Some(verdict) = verdict {
            progress.fail(led_by(message, format!("{check} {verdict}")));
        }
        Ok(NIL)
    }
}
