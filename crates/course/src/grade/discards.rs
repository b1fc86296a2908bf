//! Calls of a destructive function whose result is thrown away, which only CLISP forgives.

use super::exam::Text;
use super::subject::Subject;
use runtime::value::{Heap, Span};
use tools::Outline;
use tools::check::{Code, Options, check};

/// On CLISP these leave the first cons of a list at its front.
const FORGIVEN: [&str; 3] = ["sort", "stable-sort", "nreverse"];
const MOST_SENTENCES: usize = 3;

/// A sentence for each of the first such calls in `files`. Checking them runs their macros, so it
/// takes a new `subject`, with its limits.
pub(super) fn discarded_results<'a>(
    mut subject: Subject,
    files: impl Iterator<Item = &'a Text>,
) -> Vec<String> {
    let sources = files.map(|file| file.source(false)).collect();
    let findings =
        subject.attempt(subject.limits.time, |vm| Ok(check(vm, sources, Options::default())?));
    let discarded = findings.into_iter().flatten().filter(|it| it.code == Code::DiscardedResult);
    let sentences = discarded.filter_map(|it| sentence(&subject.vm.heap, it.report.span?));
    sentences.take(MOST_SENTENCES).collect()
}

fn sentence(heap: &Heap, call: Span) -> Option<String> {
    let outline = Outline::new(&heap.source(call.source).text[call.range()]);
    let name = outline.parts().next().filter(|call| call.is_form_of(&FORGIVEN))?.operator()?;
    Some(format!(
        "{}: on SBCL, {}'s result must be kept, as in (setf x ({name} x ...)).",
        heap.place(call),
        name.to_uppercase()
    ))
}
