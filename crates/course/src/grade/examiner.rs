//! The interpreter that runs the tests, and the functions through which they reach a submission.

use std::cell::RefCell;
use std::rc::Rc;

use foldhash::HashMap;

use super::bridge::{Bridge, submitted_symbol};
use super::discards::discarded_results;
use super::exam::{Exam, ExamError};
use super::globals::Globals;
use super::loader::Loader;
use super::marks::{Finding, Verdict};
use super::subject::{Machine, Subject, Trouble, Watcher};
use super::suite::{StandIn, TestSpec};
use super::tests_file::Attempt;
use super::work::{Program, lisp_stem};
use super::{suite, wall};
use crate::new_vm;
use runtime::builtins;
use runtime::syntax::brief;
use runtime::value::{Error, NIL, NativeObject, Package, Result, UNBOUND, Value};
use runtime::vm::{Dialect, Settings, Vm};
use stdlib::files;
use tools::{take_report, top_comments};

const SEARCH_FILES: [&str; 8] =
    ["comments", "results", "mazes", "functions", "problems", "samples", "algorithms", "mending"];
const UNTOUCHED: &str = "The code is the starter's, as it was given, so it earns nothing yet.";
const PACKAGE: &str = "RLISP/GRADE";
const STAND_IN: &str = "RLISP/STAND-IN";
/// The variable that holds the `Examination`.
const EXAMINATION: &str = "*EXAMINATION*";

/// Runs code of our own, whose failure is no fault of a submission's.
fn trusting<V>(
    vm: &mut Vm,
    body: impl FnOnce(&mut Vm) -> Result<V>,
) -> std::result::Result<V, ExamError> {
    let outcome = vm.toplevel(body);
    outcome.map_err(|_| ExamError::Examiner(take_report(vm).map(|r| r.message).unwrap_or_default()))
}

pub(super) fn call_in(vm: &mut Vm, package: &str, name: &str, arguments: &[Value]) -> Result {
    let package = vm.heap.find_package(package).unwrap_or(Package::USER);
    let function = vm.heap.intern(package, name);
    vm.call(function, arguments)
}

fn strings(vm: &mut Vm, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    let texts: Vec<_> = texts.into_iter().map(|text| vm.heap.new_string(text.as_ref())).collect();
    vm.heap.list(&texts)
}

pub struct Examiner {
    vm: Vm,
    exam: Rc<Exam>,
    shared: Shared,
    is_starter: bool,
    /// How each test that has been run went, since others may depend on it.
    verdicts: HashMap<String, Verdict>,
}

impl Examiner {
    pub fn new(
        exam: Exam,
        program: Program,
        machine: Machine,
    ) -> std::result::Result<Examiner, ExamError> {
        let settings = Settings { system: machine.system.clone(), ..Settings::default() };
        let (mut vm, exam) = (new_vm(settings), Rc::new(exam));
        vm.define_builtins(BUILTINS);
        trusting(&mut vm, |vm| begin(vm, &exam, &program))?;
        let is_starter = program.is_starter;
        let (loader, trial, audience, fault, replaced, attempts) = Default::default();
        let examination = Examination {
            exam: exam.clone(),
            program,
            machine,
            loader,
            trial,
            audience,
            fault,
            replaced,
            attempts,
        };
        let shared = Shared(Rc::new(RefCell::new(examination)));
        let value = vm.heap.new_native(shared.clone());
        vm.define_variable(EXAMINATION, value);
        Ok(Examiner { vm, exam, shared, is_starter, verdicts: HashMap::default() })
    }

    /// Shows the output and the errors of the first loading, and of each test's first attempt.
    pub fn show_to(&mut self, watcher: Watcher) {
        let watcher = Some(watcher);
        self.shared.0.borrow_mut().audience = Audience { watcher, loading: watcher, test: None };
    }

    /// Loads the submission once, so that no test has to wait for a form that never ends.
    pub fn find_endless_forms(&mut self) {
        let examination = &mut *self.shared.0.borrow_mut();
        if let Ok(mut subject) = examination.new_subject(self.exam.dialect) {
            examination.loader.load(&mut subject, &examination.program, false);
        }
    }

    /// Also runs any test that this one depends on, if it has not been run.
    pub fn run_test(&mut self, name: &str) -> std::result::Result<Verdict, ExamError> {
        let exam = self.exam.clone();
        let missing = || ExamError::Examiner(format!("there is no test called {name:?}"));
        let spec = exam.test(name).ok_or_else(missing)?;
        if let Some(verdict) = self.verdicts.get(&spec.name) {
            return Ok(verdict.clone());
        }
        let mut verdict = match self.failed_among(&spec.requires)?.first() {
            Some(test) => Verdict::unmet(test),
            None => self.judge(spec)?,
        };
        if self.is_starter && verdict.fraction() > 0.0 {
            verdict = Verdict::failure(UNTOUCHED);
        }
        verdict.is_hidden = spec.is_hidden;
        self.verdicts.insert(spec.name.clone(), verdict.clone());
        Ok(verdict)
    }

    fn failed_among(&mut self, tests: &[String]) -> std::result::Result<Vec<String>, ExamError> {
        let mut failed = Vec::new();
        for test in tests {
            if self.run_test(test)?.fraction() < 1.0 {
                failed.push(test.clone());
            }
        }
        Ok(failed)
    }

    /// Runs a test. If it falls short, and so has the test of a function that has a stand-in, it is
    /// run again with that stand-in.
    fn judge(&mut self, spec: &TestSpec) -> std::result::Result<Verdict, ExamError> {
        let mut examination = self.shared.0.borrow_mut();
        examination.audience.test = examination.audience.watcher;
        drop(examination);
        let verdict = self.attempt(spec, &[])?;
        if verdict.fraction() == 1.0 || spec.is_built_in {
            return Ok(verdict);
        }
        let exam = self.exam.clone();
        let above = exam.tests.tests.iter().take_while(|test| test.name != spec.name);
        let mut stand_ins = Vec::new();
        for test in above {
            let own =
                exam.tests.stand_ins.iter().filter(|it| it.test.eq_ignore_ascii_case(&test.name));
            for StandIn { function, .. } in own {
                if self.run_test(&test.name)?.fraction() < 1.0 {
                    stand_ins.push(StandIn { function: function.clone(), test: test.name.clone() });
                }
            }
        }
        if stand_ins.is_empty() {
            return Ok(verdict);
        }
        let mended = self.attempt(spec, &stand_ins)?;
        if mended.fraction() <= verdict.fraction() {
            return Ok(verdict);
        }
        let slip = |StandIn { function, test }| Finding {
            text: format!("It passes with a sound {function} in place of yours: see {test:?}."),
            slip: Some(function),
            own_test: Some(test),
            ..Finding::default()
        };
        // The measures would be those of the instructor's function.
        Ok(Verdict {
            findings: stand_ins.into_iter().map(slip).collect(),
            measures: Vec::new(),
            ..mended
        })
    }

    /// Runs a test in each way of loading the submission, until it passes.
    fn attempt(
        &mut self,
        spec: &TestSpec,
        stand_ins: &[StandIn],
    ) -> std::result::Result<Verdict, ExamError> {
        self.shared.0.borrow_mut().replaced =
            stand_ins.iter().map(|it| it.function.clone()).collect();
        let findings = self.findings(spec);
        let mut examination = self.shared.0.borrow_mut();
        let mut attempts = std::mem::take(&mut examination.attempts).into_iter();
        if let Some(fault) = examination.fault.take() {
            return Err(fault);
        }
        let findings = findings?;
        let counted = if findings.is_empty() { attempts.next_back() } else { attempts.next() };
        Ok(Verdict { findings, ..counted.unwrap_or_default() })
    }

    fn findings(&mut self, spec: &TestSpec) -> std::result::Result<Vec<Finding>, ExamError> {
        let tests = &self.exam.tests;
        trusting(&mut self.vm, |vm| {
            let name = vm.heap.new_string(&spec.name);
            let findings = call_in(vm, PACKAGE, "RUN-TEST", &[name])?;
            let finding = |entry| {
                let mut parts = vm.heap.elements(entry);
                let [kind, text, secret, own_test] = [(); 4].map(|()| parts.next().unwrap_or(NIL));
                let slip = vm.heap.keyword_name(kind).filter(|&kind| kind != "FAILURE");
                let text = vm.heap.expect_text(text)?;
                Ok(Finding {
                    slip: slip.map(String::from),
                    own_test: vm.heap.text(own_test),
                    students_text: Some(tests.without_places(&text)),
                    text,
                    is_secret: spec.is_hidden || secret.is_true(),
                })
            };
            vm.heap.elements(findings).map(finding).collect()
        })
    }

    /// What is worth saying about the submission, given the tests that have been run.
    pub fn remarks(&mut self) -> std::result::Result<Vec<String>, ExamError> {
        trusting(&mut self.vm, |vm| {
            let remarks = call_in(vm, PACKAGE, "REMARKS", &[])?;
            vm.heap.elements(remarks).map(|remark| vm.heap.expect_text(remark)).collect()
        })
    }
}

fn begin(vm: &mut Vm, exam: &Exam, program: &Program) -> Result<()> {
    let load = |vm: &mut Vm, names: &[&str]| {
        names.iter().try_for_each(|name| files::load_bundled(vm, &format!("grade/{name}.lisp")))
    };
    load(vm, &["examiner", "dialects"])?;
    let sources = program.sources.iter().map(|source| {
        let name = vm.heap.new_string(&source.file.name);
        let comments = strings(vm, top_comments(&source.file.text));
        let wanted = source.wanted.as_ref().map_or(NIL, |wanted| vm.heap.new_string(wanted));
        vm.heap.list(&[name, comments, wanted])
    });
    let sources: Vec<_> = sources.collect();
    let dialect = exam.dialect.map_or(NIL, |dialect| {
        vm.heap.keyword(if dialect == Dialect::Clisp { "CLISP" } else { "SBCL" })
    });
    let sources = vm.heap.list(&sources);
    call_in(vm, PACKAGE, "BEGIN", &[sources, dialect])?;
    if let Some(survey) = &exam.survey {
        load(vm, &SEARCH_FILES)?;
        let survey = vm.heap.new_string(survey);
        call_in(vm, PACKAGE, "BEGIN-SEARCH", &[survey])?;
    }
    if exam.tests.own().next().is_some() {
        load(vm, &["suite"])?;
        let names = strings(vm, exam.tests.own().map(|test| &test.name));
        call_in(vm, PACKAGE, "BEGIN-SUITE", &[names])?;
    }
    Ok(())
}

struct Examination {
    exam: Rc<Exam>,
    program: Program,
    machine: Machine,
    loader: Loader,
    trial: Option<Trial>,
    audience: Audience,
    /// A fault in the instructor's files, which the present test has come upon.
    fault: Option<ExamError>,
    /// The functions that give way to the instructor's stand-ins in the present test.
    replaced: Vec<String>,
    /// How each run of the present test has gone, if it is the instructor's own.
    attempts: Vec<Verdict>,
}

/// Who is shown what the submission does. The last two are taken when they have been shown it once.
#[derive(Default)]
struct Audience {
    watcher: Option<Watcher>,
    loading: Option<Watcher>,
    test: Option<Watcher>,
}

/// One loading of the submission.
struct Trial {
    subject: Subject,
    bridge: Bridge,
    globals: Globals,
}

impl Examination {
    /// A subject that will not load the assignment's files by itself, nor the bundled solution's.
    fn new_subject(&self, dialect: Option<Dialect>) -> Result<Subject> {
        let mut subject = Subject::new(dialect, self.exam.limits, self.machine.clone());
        suite::start_marking(&mut subject.vm);
        let submitted = self.program.sources.iter().map(|source| &source.file.name);
        let modules = self.exam.files.iter().chain(submitted).filter_map(|name| lisp_stem(name));
        let prepared = trusting(&mut subject.vm, |vm| {
            files::load_bundled(vm, "grade/stand-in.lisp")?;
            let modules = strings(vm, modules);
            call_in(vm, STAND_IN, "PREPARE", &[modules])
        });
        files::withhold_bundled(&mut subject.vm, self.exam.files.clone());
        if self.exam.tests.own().next().is_some() {
            wall::raise(&mut subject.vm);
        }
        prepared.map_err(|error| Error::plain("PROGRAM-ERROR", error)).map(|_| subject)
    }

    /// Runs the instructor's test `name` on the submission, which must be newly loaded.
    fn run_suite_test(&mut self, name: &str) -> Result<Attempt> {
        let spec = self.exam.test(name).ok_or_else(no_subject)?;
        let Trial { subject, .. } = self.trial.as_mut().ok_or_else(no_subject)?;
        let attempt = self.exam.tests.run(spec, subject, &self.replaced, self.audience.test.take());
        self.attempts.extend(attempt.iter().map(|attempt| attempt.verdict.clone()));
        attempt.map_err(|fault| {
            let error = Error::plain("PROGRAM-ERROR", &fault);
            self.fault = Some(fault);
            error
        })
    }
}

/// The examination lives in the examiner's heap, so that the collector keeps the bridge's copies.
/// No Lisp code runs in the examiner while it is borrowed.
#[derive(Clone)]
struct Shared(Rc<RefCell<Examination>>);

impl NativeObject for Shared {
    fn type_name(&self) -> &'static str {
        "EXAMINATION"
    }

    fn trace(&self, held: &mut Vec<Value>) {
        held.extend(self.0.borrow().trial.iter().flat_map(|trial| trial.bridge.copies()));
    }
}

fn examination(vm: &mut Vm) -> Result<Shared> {
    let variable = vm.heap.system_symbol(EXAMINATION);
    let value = vm.heap.special(variable);
    // Its copies are about to change, which the collector must know.
    vm.heap.native_mut::<Shared>(value).cloned().ok_or_else(no_subject)
}

fn with_trial(vm: &mut Vm, body: impl FnOnce(&mut Vm, &mut Trial) -> Result) -> Result {
    let shared = examination(vm)?;
    body(vm, shared.0.borrow_mut().trial.as_mut().ok_or_else(no_subject)?)
}

fn call_stand_in(subject: &mut Vm, helper: &str, arguments: &[Value]) -> Result {
    if helper != "POSE" {
        return call_in(subject, STAND_IN, helper, arguments);
    }
    // An instructor's problem may be built on the bundled maze.
    let withheld = files::withhold_bundled(subject, Vec::new());
    let posed = call_in(subject, STAND_IN, helper, arguments);
    files::withhold_bundled(subject, withheld);
    posed
}

fn no_subject() -> Error {
    Error::program("No subject has been started.", &[])
}

builtins! {
    /// Replaces the subject by a new one that has loaded the submission, last file first if
    /// `reversed`. Returns a (reason excused) list for each thing that went wrong.
    "%start-subject" (dialect reversed) |vm| {
        let dialect = match vm.heap.keyword_name(dialect) {
            Some("CLISP") => Some(Dialect::Clisp),
            Some("SBCL") => Some(Dialect::Sbcl),
            _ => None,
        };
        let shared = examination(vm)?;
        let examination = &mut *shared.0.borrow_mut();
        examination.trial = None;
        let mut subject = examination.new_subject(dialect)?;
        let faults = subject.watched_by(examination.audience.loading.take(), |subject| {
            examination.loader.load(subject, &examination.program, reversed.is_true())
        });
        let (globals, bridge) = (Globals::of(&subject.vm.heap), Bridge::to(&subject));
        examination.trial = Some(Trial { subject, bridge, globals });
        let faults = faults.iter().map(|fault| {
            let reason = vm.heap.new_string(&fault.reason);
            vm.heap.list(&[reason, fault.is_excused.into()])
        });
        let faults: Vec<_> = faults.collect();
        Ok(vm.heap.list(&faults))
    }

    /// Gives the subject the time and the room for another test.
    "%restart-clock" () |vm| {
        with_trial(vm, |_, trial| {
            trial.bridge.clear(&mut trial.subject);
            trial.subject.restart_clock();
            Ok(NIL)
        })
    }

    /// Calls the submission's function `name`, or the stand-in's if `name` is a string. Returns a
    /// copy of the result; or NIL, what went wrong, and whether a limit was reached.
    "%call-subject" (name arguments small) |vm| {
        with_trial(vm, |vm, Trial { subject, bridge, .. }| {
            let limits = subject.limits;
            let longest = if small.is_true() { limits.small_time() } else { limits.time };
            let outcome = subject.attempt(longest, |inner| {
                let sent = vm.heap.elements(arguments).map(|value| bridge.send(&vm.heap, &mut inner.heap, value));
                let sent: Vec<_> = sent.collect();
                if let Some(helper) = vm.heap.text(name) {
                    return call_stand_in(inner, &helper, &sent);
                }
                let function = bridge.send(&vm.heap, &mut inner.heap, name);
                inner.call(function, &sent)
            });
            let copy = outcome.and_then(|value| {
                let copy = bridge.fetch(&mut vm.heap, &mut subject.vm.heap, value);
                copy.ok_or_else(|| Trouble::too_much_returned(limits))
            });
            copy.or_else(|trouble| {
                let text = vm.heap.new_string(&trouble.to_string());
                vm.values(&[NIL, text, trouble.is_exhausted.into()])
            })
        })
    }

    /// Runs the instructor's test `name` in the subject. Returns NIL if it passes, or else why it
    /// does not, and whether a limit was reached.
    "%run-subject-test" (name) |vm| {
        let Attempt { verdict, is_exhausted } = examination(vm)?.0.borrow_mut().run_suite_test(&vm.heap.expect_text(name)?)?;
        let Some(failure) = verdict.findings.first() else { return Ok(NIL) };
        let reason = vm.heap.new_string(&failure.text);
        vm.values(&[reason, is_exhausted.into()])
    }

    /// NIL if the submission has no function `name`. Otherwise a list of its lambda list, as text,
    /// and whether it can be called with `count` arguments.
    "%subject-function" (name count) |vm| {
        let count = count.expect_index()?;
        with_trial(vm, |vm, trial| {
            let inner = &mut trial.subject.vm;
            let symbol = submitted_symbol(&mut inner.heap, vm.heap.name(name.expect_symbol()?));
            let function = inner.heap.symbol(symbol).function();
            let (text, fits) = match inner.heap.closure(function).map(|closure| closure.code) {
                Some(code) if code.lambda_list.is_nil() => ("()".into(), count == 0),
                Some(code) => (brief(&inner.heap, code.lambda_list), code.signature.accepts(count)),
                None if function == UNBOUND => return Ok(NIL),
                None => (String::new(), true),
            };
            let text = vm.heap.new_string(&text.to_lowercase());
            Ok(vm.heap.list(&[text, fits.into()]))
        })
    }

    /// A sentence for each way in which the submission has used a global variable.
    "%subject-globals" () |vm| {
        with_trial(vm, |vm, trial| Ok(strings(vm, trial.globals.breaches(&trial.subject))))
    }

    /// A sentence for each place where the submission throws away a result that it needs.
    "%discarded-results" () |vm| {
        let shared = examination(vm)?;
        let examination = shared.0.borrow();
        let files = examination.program.sources.iter().map(|source| &source.file);
        Ok(strings(vm, discarded_results(examination.new_subject(Some(Dialect::Clisp))?, files)))
    }
}
