//! Slips that give a wrong answer and no error.
//!
//! A wrong hint is worse than none, so each lint speaks only of what is known, and is silent when
//! a value comes from an argument or from a function that it cannot see through.

mod case_keys;
mod constants;
mod control_strings;
mod discarded;
mod form;
mod identity;
mod known;
mod literals;

use std::rc::Rc;

use foldhash::HashSet;

use self::form::{AnalyzedForm, WrittenCall};
use self::known::{Known, KnownGlobals, KnownValues};
use super::finding::{Code, Finding};
use super::forms::Regions;
use crate::{Fix, Outline, Report};
use runtime::compile::tree::Tree;
use runtime::syntax::brief;
use runtime::value::{Heap, Span, Value};

/// A fix holds a copy of the text that it replaces, so a larger form gets none.
const LONGEST_FIXED: usize = 4096;

/// A span, and the text to put in its place.
type Replacement = (Span, String);

fn is_among(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

/// How to write the one character of `string`.
fn character_for(heap: &Heap, string: Value) -> Option<String> {
    let items = heap.vector_items(string).filter(|it| heap.is_string(string) && it.len() == 1)?;
    Some(match items.get(0)?.immediate()?.as_char()? {
        ' ' => "#\\Space".into(),
        character => brief(heap, character.into()),
    })
}

/// The top-level forms of a program. They are judged when all have been read.
#[derive(Default)]
pub(super) struct Slips(Vec<(Value, Span, Rc<Tree>)>);

impl Slips {
    /// `form` and the values in `tree` must stay rooted.
    pub fn keep(&mut self, form: Value, span: Span, tree: &Rc<Tree>) {
        self.0.push((form, span, tree.clone()));
    }

    /// Drops the forms in `regions`, which are to be analysed again.
    pub fn forget(&mut self, regions: &Regions) {
        self.0.retain(|&(_, span, _)| !regions.hold(span));
    }

    /// Those in the sources `checked`.
    pub fn findings(&self, heap: &Heap, checked: &[u32]) -> Vec<Finding> {
        let (mut globals, mut global_vectors) = (KnownGlobals::default(), HashSet::default());
        let mut forms = Vec::new();
        for (whole, span, tree) in &self.0 {
            let form = AnalyzedForm::new(heap, *whole, *span, tree);
            let vectors = discarded::vectors(&form);
            global_vectors.extend(vectors.iter().filter(|&&name| discarded::is_global(heap, name)));
            globals.gather(&form);
            forms.extend(checked.contains(&span.source).then_some((form, vectors)));
        }
        let (mut findings, mut blamed) = (Vec::new(), HashSet::default());
        for (form, vectors) in &forms {
            let mut judge = Judge {
                form,
                values: KnownValues::new(form, &globals),
                vectors: [vectors, &global_vectors],
                blamed: &mut blamed,
                findings: &mut findings,
            };
            form.calls().for_each(|call| judge.call(&call));
        }
        findings
    }
}

/// Each lint is a method, which gives `None` as soon as it has nothing to say.
struct Judge<'a> {
    form: &'a AnalyzedForm<'a>,
    values: KnownValues,
    /// The variables and accessors that hold vectors: in this form, and in all.
    vectors: [&'a HashSet<Value>; 2],
    /// The tables and literals that have been reported. Each takes one fix, however often it is used.
    blamed: &'a mut HashSet<(Span, Option<Value>)>,
    findings: &'a mut Vec<Finding>,
}

impl<'a> Judge<'a> {
    fn call(&mut self, call: &WrittenCall) {
        self.discarded(call);
        self.comparison(call);
        self.search(call);
        self.table_key(call, false);
        self.case(call);
        self.changed_literals(call);
        self.wrong_constant(call);
        self.control_string(call);
        for place in self.form.places(call) {
            self.table_key(&place, is_among("SETF PSETF", call.name));
            self.wrong_constant(&place);
        }
    }

    fn known(&self, call: &WrittenCall, index: usize) -> Option<Known> {
        self.values.argument(self.form, call, index)
    }

    fn text(&self, span: Span) -> &'a str {
        &self.form.heap.source(span.source).text[span.range()]
    }

    /// Where an item of `list` stands, if the text plainly shows `count` of them.
    fn item_span(&self, list: Span, index: usize, count: usize) -> Option<Span> {
        let outline = Outline::new(self.text(list));
        let whole = outline
            .part_at(0)
            .filter(|it| it.prefix().is_empty() && it.children().count() == count)?;
        let range = whole.child(index)?.range();
        Some(Span {
            start: list.start + range.start as u32,
            end: list.start + range.end as u32,
            ..list
        })
    }

    fn argument_span(&self, call: &WrittenCall, index: usize) -> Option<Span> {
        self.item_span(call.span, index + 1, call.arguments.len() + 1)
    }

    fn argument_text(&self, call: &WrittenCall, index: usize) -> Option<&'a str> {
        self.argument_span(call, index).map(|span| self.text(span))
    }

    fn warn(
        &mut self,
        code: Code,
        span: Span,
        message: String,
        help: String,
        edit: Option<Replacement>,
    ) -> Option<()> {
        let edit = edit.filter(|(span, _)| span.range().len() <= LONGEST_FIXED);
        let fix = edit.map(|(span, replacement)| {
            let shown = replacement.split_whitespace().collect::<Vec<_>>().join(" ");
            let verb = if span.start == span.end { "Add" } else { "Write" };
            Fix { title: format!("{verb} `{shown}`"), span, replacement }
        });
        let report =
            Report { message, span: Some(span), help: Some(help), fix, ..Report::default() };
        self.findings.push(Finding::new(code, report));
        Some(())
    }

    /// Marks another place for the last finding.
    fn label(&mut self, span: Span, words: &str) -> Option<()> {
        self.findings.last_mut().map(|finding| finding.report.labels.push((span, words.into())))
    }
}
