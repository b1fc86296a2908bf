//! The interpreter that runs the tests, and the functions through which they reach a submission.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;

use super::GradeError;
use super::bridge::{Bridge, submitted_symbol};
use super::globals::Globals;
use super::loader::{Loader, submitted_file};
use super::subject::{Limits, Subject};
use super::watchdog::Watchdog;
use super::worker::Verdict;
use crate::builtins::files;
use crate::course::new_vm;
use crate::syntax::brief;
use crate::value::{Error, NIL, NativeObject, Package, Result, UNBOUND, Value};
use crate::vm::{Dialect, Settings, Vm, builtins};

const TEST_FILES: [&str; 5] = ["examiner", "comments", "mazes", "functions", "problems"];
const STAND_IN: &str = "RLISP/STAND-IN";
/// The variable that holds the `Examination`.
const EXAMINATION: &str = "*EXAMINATION*";

/// Runs code of our own, whose failure is no fault of a submission's.
fn trusting<V>(
    vm: &mut Vm,
    body: impl FnOnce(&mut Vm) -> Result<V>,
) -> std::result::Result<V, GradeError> {
    let outcome = vm.toplevel(body);
    outcome
        .map_err(|_| GradeError::Examiner(vm.report.take().map(|r| r.message).unwrap_or_default()))
}

fn call_in(vm: &mut Vm, package: &str, name: &str, arguments: &[Value]) -> Result {
    let package = vm.heap.find_package(package).unwrap_or(Package::USER);
    let function = vm.heap.intern(package, name);
    vm.call(function, arguments)
}

/// The bundled mazes and `extra`, with their optima, as a text for [`Examiner::new`].
pub(super) fn survey_mazes(extra: &[PathBuf]) -> std::result::Result<String, GradeError> {
    trusting(&mut new_vm(Settings::default()), |vm| {
        for file in ["maze.lisp", "search.lisp", "grade/atlas.lisp"] {
            files::load_bundled(vm, file)?;
        }
        let names: Vec<_> =
            extra.iter().map(|path| vm.heap.new_string(&path.to_string_lossy())).collect();
        let names = vm.heap.list(&names);
        let survey = call_in(vm, "CL-USER", "SURVEY-MAZES", &[names])?;
        Ok(match vm.heap.uncons(survey) {
            Some((reason, _)) => Err(GradeError::Maze(vm.heap.expect_text(reason)?)),
            None => Ok(vm.heap.expect_text(survey)?),
        })
    })?
}

pub(super) struct Examiner(Vm);

impl Examiner {
    pub fn new(mazes: &str, limits: Limits) -> std::result::Result<Examiner, GradeError> {
        let mut vm = new_vm(Settings::default());
        vm.define_builtins(BUILTINS);
        let watchdog = Watchdog::start();
        let examination = Examination { limits, watchdog, loader: Loader::default(), trial: None };
        let shared = vm.heap.new_native(Shared(Rc::new(RefCell::new(examination))));
        vm.define_variable(EXAMINATION, shared);
        trusting(&mut vm, |vm| {
            for name in TEST_FILES {
                files::load_bundled(vm, &format!("grade/{name}.lisp"))?;
            }
            let mazes = vm.heap.new_string(mazes);
            call_in(vm, "RLISP/GRADE", "BEGIN", &[mazes])
        })?;
        Ok(Examiner(vm))
    }

    pub fn run_test(&mut self, name: &str) -> std::result::Result<Verdict, GradeError> {
        trusting(&mut self.0, |vm| {
            let name = vm.heap.new_string(name);
            let reason = call_in(vm, "RLISP/GRADE", "RUN-TEST", &[name])?;
            reason.non_nil().map(|reason| vm.heap.expect_text(reason)).transpose()
        })
    }
}

struct Examination {
    limits: Limits,
    watchdog: Watchdog,
    loader: Loader,
    trial: Option<Trial>,
}

/// One loading of the submission.
struct Trial {
    subject: Subject,
    bridge: Bridge,
    globals: Globals,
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
    // Taking it to change tells the collector that it may come to hold new copies.
    vm.heap.native_mut(vm.heap.special(variable)).cloned().ok_or_else(no_subject)
}

fn with_trial(vm: &mut Vm, body: impl FnOnce(&mut Vm, &mut Trial) -> Result) -> Result {
    let shared = examination(vm)?;
    body(vm, shared.0.borrow_mut().trial.as_mut().ok_or_else(no_subject)?)
}

fn no_subject() -> Error {
    Error::program("No subject has been started.", &[])
}

builtins! {
    /// The text of the submitted file that stands for `name`, or NIL.
    "%submitted-file" (name) |vm| {
        Ok(submitted_file(&vm.heap.expect_text(name)?).map_or(NIL, |(_, text)| vm.heap.new_string(&text)))
    }

    /// Replaces the subject by a new one that has loaded the files `names`. Returns a
    /// (reason excused) list for each form that went wrong.
    "%start-subject" (dialect names) |vm| {
        let dialect = match vm.heap.keyword_name(dialect) {
            Some("CLISP") => Some(Dialect::Clisp),
            Some("SBCL") => Some(Dialect::Sbcl),
            _ => None,
        };
        let names = vm.heap.elements(names).map(|name| vm.heap.expect_text(name));
        let names = names.collect::<Result<Vec<_>>>()?;
        let shared = examination(vm)?;
        let mut examination = shared.0.borrow_mut();
        examination.trial = None;
        let mut subject = Subject::new(dialect, examination.limits, examination.watchdog.clone());
        trusting(&mut subject.vm, |vm| files::load_bundled(vm, "grade/stand-in.lisp"))
            .map_err(|error| Error::plain("PROGRAM-ERROR", error))?;
        let faults = examination.loader.load(&mut subject, &names);
        let globals = Globals::of(&subject.vm.heap);
        examination.trial = Some(Trial { subject, bridge: Bridge::default(), globals });
        let faults = faults.iter().map(|fault| {
            let reason = vm.heap.new_string(&fault.reason);
            vm.heap.list(&[reason, fault.is_excused.into()])
        });
        let faults: Vec<_> = faults.collect();
        Ok(vm.heap.list(&faults))
    }

    /// Gives the subject the time for another test.
    "%restart-clock" () |vm| {
        with_trial(vm, |_, trial| {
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
                    return call_in(inner, STAND_IN, &helper, &sent);
                }
                let function = bridge.send(&vm.heap, &mut inner.heap, name);
                inner.call(function, &sent)
            });
            match outcome {
                Ok(value) => Ok(bridge.fetch(&mut vm.heap, &mut subject.vm.heap, value)),
                Err(trouble) => {
                    let text = vm.heap.new_string(&trouble.to_string());
                    vm.values(&[NIL, text, trouble.is_exhausted.into()])
                }
            }
        })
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
        with_trial(vm, |vm, trial| {
            let findings = trial.globals.breaches(&trial.subject);
            let findings: Vec<_> = findings.iter().map(|text| vm.heap.new_string(text)).collect();
            Ok(vm.heap.list(&findings))
        })
    }
}
