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
mod unused;
mod watch;

pub use finding::{Code, Finding};
pub use loading::is_lisp_file;
pub use reading::Survey;
pub use watch::Watch;

use foldhash::HashSet;

use runtime::value::{Halt, Source};
use runtime::vm::Vm;

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// Also report each function that reads or sets a global variable.
    pub no_globals: bool,
}

/// Finds the breaches of an assignment's own rules, in the sources with these numbers.
#[derive(Default)]
pub struct Rules(pub Option<FindBreaches>);

type FindBreaches = fn(&mut Vm, &[u32]) -> Vec<Finding>;

/// The findings on the texts of one program, in the order of those texts.
///
/// The program's definitions are made in `vm`, which should be new and in the sandbox.
pub fn check(vm: &mut Vm, sources: Vec<Source>, options: Options) -> Result<Vec<Finding>, Halt> {
    let survey = Survey::of(vm, sources)?;
    findings(vm, &survey, options)
}

pub fn findings(vm: &mut Vm, survey: &Survey, options: Options) -> Result<Vec<Finding>, Halt> {
    let mut findings = survey.mistakes(vm)?;
    let slips = survey.slips.findings(vm, &survey.checked);
    // A quoted variable that is also of the wrong type is one slip.
    let places: HashSet<_> = slips.iter().map(|slip| slip.report.span).collect();
    findings.retain(|it| it.code != Code::QuotedCode || !places.contains(&it.report.span));
    findings.extend(slips);
    if let Some(find_breaches) = vm.state::<Rules>().0 {
        let loaded = survey.loaded.iter().map(|&(number, _)| number);
        let others = loaded.filter(|number| !survey.checked.contains(number));
        let sources: Vec<_> = survey.checked.iter().copied().chain(others).collect();
        findings.extend(find_breaches(vm, &sources));
    }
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
    use runtime::vm::Settings;
    use stdlib::bundle::Bundle;
    use stdlib::standard_vm;

    #[test]
    fn the_prelude_is_clean() {
        let vm = &mut standard_vm(Settings::default());
        crate::install(vm);
        let names =
            Bundle::default().names().into_iter().filter(|name| name.starts_with("prelude/"));
        let files = names.map(|name| Source {
            text: Bundle::default().text(&name).unwrap(),
            name: name.into(),
            is_library: true,
        });
        let survey = Survey::of(vm, files.collect()).unwrap();
        assert!(!survey.checked.is_empty());
        let mistakes = survey.mistakes(vm).unwrap();
        assert!(mistakes.is_empty(), "{mistakes:#?}");
    }
}
