//! Finding mistakes without running the program.

mod facts;
mod finding;
mod forms;
mod judging;
mod loading;
mod packages;
mod reading;
mod revision;
mod slips;
mod watch;

pub(crate) use finding::{Code, Finding};
pub(crate) use loading::is_lisp_file;
pub(crate) use reading::Survey;
pub(crate) use watch::Watch;

use crate::value::{Halt, Source};
use crate::vm::Vm;

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    /// Also report each function that reads or sets a global variable.
    pub no_globals: bool,
}

/// The findings on the texts of one program, in the order of those texts.
///
/// The program's definitions are made in `vm`, which should be new and in the sandbox.
pub(crate) fn check(
    vm: &mut Vm,
    sources: Vec<Source>,
    options: Options,
) -> Result<Vec<Finding>, Halt> {
    let survey = Survey::of(vm, sources)?;
    findings(vm, &survey, options)
}

pub(crate) fn findings(
    vm: &mut Vm,
    survey: &Survey,
    options: Options,
) -> Result<Vec<Finding>, Halt> {
    let mut findings = survey.mistakes(vm)?;
    findings.extend(survey.slips.findings(&vm.heap, &survey.checked));
    if options.no_globals {
        findings.extend(survey.global_uses(vm));
    }
    let key = |Finding { report, .. }: &Finding| {
        (report.span.map(|span| (span.source, span.start)), report.message.clone())
    };
    findings.sort_by_cached_key(key);
    findings.dedup_by_key(|finding| key(finding));
    Ok(findings)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::builtins::standard_vm;
    use crate::bundled;
    use crate::vm::Settings;

    #[test]
    fn the_prelude_is_clean() {
        let vm = &mut standard_vm(Settings::default());
        crate::tools::install(vm);
        let names = bundled::names().into_iter().filter(|name| name.starts_with("prelude/"));
        let files = names.map(|name| Source {
            text: bundled::text(&name).unwrap(),
            name: name.into(),
            is_library: true,
        });
        let survey = Survey::of(vm, files.collect()).unwrap();
        assert!(!survey.checked.is_empty());
        let mistakes = survey.mistakes(vm).unwrap();
        assert!(mistakes.is_empty(), "{mistakes:#?}");
    }
}
