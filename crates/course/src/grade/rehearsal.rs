//! Finding the faults in a file of tests, before any student can be charged for one.
//!
//! The tests are checked and run with a stub for each function that they leave to the submission.
//! The stub is a macro, since what it stands for may be one, and it ends the test. Whatever goes
//! wrong before a stub is reached would go wrong for everyone.

use super::exam::{Exam, ExamError};
use super::mentions::Mentions;
use super::subject::{Machine, Subject, Trouble};
use super::suite::TestSpec;
use super::tests_file::{TestsFile, run_test};
use super::{suite, wall};
use runtime::value::{Package, Result};
use runtime::vm::Vm;
use tools::check::{self, Code};

/// With these a test can learn of a submission without calling it, or can miss that it has called.
const INQUIRIES: [&str; 21] = [
    "fboundp",
    "boundp",
    "find-class",
    "find-method",
    "find-package",
    "find-symbol",
    "intern",
    "apropos-list",
    "do-symbols",
    "get",
    "symbol-plist",
    "documentation",
    "macro-function",
    "compiler-macro-function",
    "macroexpand",
    "macroexpand-1",
    "subtypep",
    "ignore-errors",
    "handler-case",
    "handler-bind",
    "directory",
];

impl TestsFile {
    fn stubbed(&self, exam: &Exam, machine: &Machine) -> std::result::Result<Subject, ExamError> {
        let mut subject = Subject::new(exam.dialect, exam.limits, machine.clone());
        wall::raise(&mut subject.vm);
        let stubbed = subject.attempt(exam.limits.time, |vm| self.define_stubs(vm));
        stubbed.map_err(|trouble| ExamError::Examiner(trouble.to_string()))?;
        Ok(subject)
    }

    fn define_stubs(&self, vm: &mut Vm) -> Result<()> {
        let maker = vm.heap.system_symbol("STUB-EXPANDER");
        let expander = vm.call(maker, &[])?;
        vm.heap.root(expander);
        // The tests find a function in any package of a submission's.
        let package = vm.heap.new_package(vec!["SUBMISSION".into()]);
        vm.heap.package_mut(Package::USER).uses.push(package);
        for name in &self.inventory.called {
            let symbol = vm.heap.intern_external(package, name);
            vm.set_macro(symbol, expander)?;
        }
        Ok(())
    }

    /// Whether `trouble` would not have come if the submission had been there.
    fn may_need_submission(&self, exam: &Exam, vm: &mut Vm, trouble: &Trouble) -> bool {
        let report = trouble.report.clone().unwrap_or_default();
        let mut words = report.message.split(|c: char| c.is_whitespace() || "():,'".contains(c));
        wall::take_missed_function(vm)
            || report.class == "UNBOUND-VARIABLE"
            || words.any(|word| self.inventory.free.contains(word.trim_end_matches('.')))
            || exam.files.iter().any(|file| report.message.contains(file))
    }

    /// Calls with the wrong arguments are found even where a stub would be reached first.
    fn check(&self, exam: &Exam, machine: &Machine) -> std::result::Result<(), ExamError> {
        let mut subject = self.stubbed(exam, machine)?;
        let (vm, sources) = (&mut subject.vm, vec![self.file.source(false)]);
        let findings = machine.alarm.guard(vm, exam.limits.time, |vm| {
            Ok(check::check(vm, sources, check::Options::default())?)
        });
        let is_fault = |finding: &check::Finding| {
            matches!(finding.code, Code::ArgumentCount | Code::KeywordArgument)
        };
        let Some(finding) = findings.unwrap_or_default().into_iter().find(is_fault) else {
            return Ok(());
        };
        let place = finding.report.span.map_or(self.file.name.clone(), |span| vm.heap.place(span));
        Err(ExamError::Input(format!("{place}: {}", finding.report.message)))
    }

    /// What goes wrong when `test` is loaded and run, if that can only be the fault of the tests.
    fn fault_in(
        &self,
        test: &TestSpec,
        exam: &Exam,
        subject: &mut Subject,
        mentions: &Mentions,
    ) -> Option<String> {
        self.work_in_own_folder(subject);
        // One form that needs the submission may be the reason why the later ones fail.
        let troubles = wall::load(subject, &self.file, &self.inventory, Some(test));
        let (doer, trouble, inquires) = match troubles.into_iter().next() {
            Some(trouble) => {
                let is_mentioned =
                    |name: &&str| self.inventory.standard.contains(&name.to_uppercase());
                ("loading it".into(), trouble, INQUIRIES.iter().any(is_mentioned))
            }
            None => {
                let trouble = *run_test(subject, test).err()?;
                let check = suite::take_checks(&mut subject.vm).unfinished;
                let doer = check.unwrap_or_else(|| format!("{}: the test", test.place));
                (doer, trouble, mentions.reach(&test.names, &INQUIRIES))
            }
        };
        self.unlisted(subject).or_else(|| {
            let is_fault = !inquires && !self.may_need_submission(exam, &mut subject.vm, &trouble);
            is_fault.then(|| self.shown(&format!("{doer} {trouble}")))
        })
    }

    /// Fails if the tests go wrong by themselves.
    pub(super) fn rehearse(
        &self,
        exam: &Exam,
        machine: &Machine,
    ) -> std::result::Result<(), ExamError> {
        self.check(exam, machine)?;
        let mentions = Mentions::of(&self.file.text);
        for test in self.own() {
            if let Some(fault) =
                self.fault_in(test, exam, &mut self.stubbed(exam, machine)?, &mentions)
            {
                let name = &self.file.name;
                return Err(ExamError::Input(format!(
                    "{name} goes wrong with no submission: {fault}"
                )));
            }
        }
        Ok(())
    }
}
