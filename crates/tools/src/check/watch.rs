//! Going on after a form whose macros never return, as an editor must.

use std::ops::Range;

use foldhash::HashSet;

use super::finding::{Code, Finding};
use super::reading::{Checking, Survey};
use crate::{Outline, Part, Report, names};
use runtime::value::{Halt, Span};
use runtime::vm::Vm;

/// Each costs a whole time limit, so after this many the rest of the program is left unread.
const MOST_STOPS: usize = 3;

type OnForm = dyn Fn(Option<&str>);

/// Whoever keeps the time. A `Request::Timeout` from it ends only the form that is being checked.
pub struct Watch {
    /// Is given the text of each top-level form as work on it begins, and `None` after the last.
    pub on_form: Box<OnForm>,
    /// The texts of forms that are known not to finish. They are reported without being tried.
    pub endless: Vec<String>,
}

#[derive(Default)]
pub(super) struct Unfinished {
    count: usize,
    /// The macros that did not return.
    culprits: HashSet<String>,
    pub forms: Vec<Span>,
}

/// The heap or the stack ran out.
#[derive(Default)]
pub(super) struct Exhausted(pub bool);

impl Survey {
    /// Does some of the work on the form at `span`. It gives `None` if that had to be left.
    pub(super) fn watched<V>(
        &mut self,
        vm: &mut Vm,
        span: Span,
        work: impl FnOnce(&mut Survey, &mut Vm) -> Checking<V>,
    ) -> Checking<Option<V>> {
        let Some(watch) = &self.watch else { return work(self, vm).map(Some) };
        if self.unfinished.count >= MOST_STOPS {
            return Ok(None);
        }
        let source = vm.heap.source(span.source).clone();
        let (text, culprits) = (&source.text[span.range()], &self.unfinished.culprits);
        let is_endless = watch.endless.iter().any(|known| known == text)
            || !culprits.is_empty()
                && macro_calls(vm, text).iter().any(|(name, _)| culprits.contains(name));
        let mut cause = "does not finish";
        if !is_endless {
            (watch.on_form)(Some(text));
            let known = self.findings.len();
            let outcome = work(self, vm);
            let is_exhausted = std::mem::take(&mut vm.state::<Exhausted>().0);
            let is_here = |it: &Finding| it.report.span.is_some_and(|at| span.holds(at));
            match outcome {
                Err(Halt::Timeout) => {}
                Ok(_) if is_exhausted && !self.findings[known..].iter().any(is_here) => {
                    cause = "runs out of memory"
                }
                outcome => return outcome.map(Some),
            }
            self.unfinished.count += 1;
        }
        self.note_stop(vm, span, text, cause);
        Ok(None)
    }

    fn note_stop(&mut self, vm: &mut Vm, form: Span, text: &str, cause: &str) {
        let calls = macro_calls(vm, text);
        let known = calls.iter().find(|(name, _)| self.unfinished.culprits.contains(name));
        let only = calls.first().filter(|(first, _)| calls.iter().all(|(name, _)| name == first));
        let (subject, place) = match known.or(only) {
            Some((name, call)) => {
                self.unfinished.culprits.insert(name.clone());
                (format!("The macro {}", name.to_uppercase()), call.clone())
            }
            None => ("Code that this form needs".into(), 0..text.find('\n').unwrap_or(text.len())),
        };
        let is_last = self.unfinished.count >= MOST_STOPS;
        if is_last {
            // What is left unread may define anything, and there is no `load` to point at.
            self.unknown_load = Some(Span::LIBRARY_TEMPLATE);
        }
        let unchecked = if is_last { "the rest of the program" } else { "this form" };
        let start = form.start as usize;
        let report = Report {
            message: format!("{subject} {cause}, so {unchecked} is not checked."),
            span: Some(Span::new(form.source, start + place.start..start + place.end)),
            help: Some("look for a loop or a recursion that never ends".into()),
            ..Report::default()
        };
        self.findings.push(Finding::new(Code::UncheckedForm, report));
        self.unfinished.forms.push(form);
        Outline::new(text).part_at(0).into_iter().for_each(|form| self.excuse(vm, form));
    }
}

/// The calls in `text` of the program's own macros, by name.
fn macro_calls(vm: &Vm, text: &str) -> Vec<(String, Range<usize>)> {
    let call = |list: Part| {
        let operator = list.child(0)?;
        let symbol = names::find(vm, operator.text())?;
        let is_own = vm.is_macro_or_special(symbol) && !names::is_standard(vm, symbol);
        operator.name().filter(|_| is_own).map(|name| (name, list.range()))
    };
    Outline::new(text).parts().filter_map(call).collect()
}
