//! Slips that give a wrong answer and no error.
//!
//! `form` matches what the user wrote to the compiler's tree, and `known` works out what each
//! expression's value is, from its parts and from the other forms of the program. Each other module
//! is a lint that asks those two.
//!
//! A wrong hint is worse than none, so each lint speaks only of what is known, and is silent when
//! a value comes from an argument or from a function that it cannot see through.

mod case_keys;
mod changes;
mod closures;
mod constants;
mod control_strings;
mod discarded;
mod form;
mod identity;
mod joins;
mod known;
mod literals;
mod parameters;
mod quoting;
mod sharing;
mod standard_names;
mod structures;

use std::iter::zip;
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
use runtime::vm::Vm;

/// A fix holds a copy of the text that it replaces, so a larger form gets none.
const LONGEST_FIXED: usize = 4096;

/// A span, and the text to put in its place.
type Replacement = (Span, String);

fn is_among(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|listed| listed == name)
}

/// A call to quote in advice: only its beginning, if it is long.
pub(super) fn shown(call: &str) -> String {
    const LONGEST: usize = 60;
    if call.len() <= LONGEST && !call.contains('\n') {
        return format!("`{call}`");
    }
    format!("`{} ...)`", call.split_whitespace().next().unwrap_or_default())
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
    pub fn findings(&self, vm: &Vm, checked: &[u32]) -> Vec<Finding> {
        let heap = &vm.heap;
        let (mut globals, mut global_vectors) = (KnownGlobals::default(), HashSet::default());
        let mut forms = Vec::new();
        for (whole, span, tree) in &self.0 {
            let form = AnalyzedForm::new(heap, *whole, *span, tree);
            let vectors = discarded::vectors(&form);
            global_vectors.extend(vectors.iter().filter(|&&name| discarded::is_global(heap, name)));
            globals.gather(&form);
            forms.push((form, vectors, checked.contains(&span.source)));
        }
        let values: Vec<_> = forms.iter().map(|it| KnownValues::new(&it.0, &globals)).collect();
        let refilled = zip(&forms, &values).flat_map(|(it, known)| sharing::refilled(&it.0, known));
        let refilled = &refilled.collect();
        let (mut findings, mut blamed) = (Vec::new(), HashSet::default());
        for ((form, vectors, is_checked), values) in zip(&forms, values) {
            if !is_checked {
                continue;
            }
            let mut judge = Judge {
                form,
                vm,
                globals: &globals,
                values,
                refilled,
                vectors: [vectors, &global_vectors],
                states: identity::states(form),
                blamed: &mut blamed,
            };
            for call in form.calls() {
                findings.extend(judge.call(&call));
            }
            findings.extend(judge.whole_form());
        }
        findings
    }
}

/// What the lints know of one top-level form. Each lint is a method that returns its findings.
struct Judge<'a> {
    form: &'a AnalyzedForm<'a>,
    vm: &'a Vm,
    globals: &'a KnownGlobals,
    values: KnownValues,
    /// The places that make a container whose elements the program replaces.
    refilled: &'a HashSet<Span>,
    /// The variables and accessors that hold vectors: in this form, and in all.
    vectors: [&'a HashSet<Value>; 2],
    /// The expressions that are states of a search, as they print.
    states: HashSet<String>,
    /// The tables and literals that have been reported. Each takes one fix, however often it is used.
    blamed: &'a mut HashSet<(Span, Option<Value>)>,
}

impl<'a> Judge<'a> {
    /// The lints of one call of a standard function or macro.
    fn call(&mut self, call: &WrittenCall) -> Vec<Finding> {
        let mut findings = self.case(call);
        findings.extend(self.discarded(call));
        findings.extend(self.comparison(call));
        findings.extend(self.search(call));
        findings.extend(self.table_key(call, false));
        findings.extend(self.changed_literals(call));
        findings.extend(self.wrong_constant(call));
        findings.extend(self.control_string(call));
        findings.extend(self.joined_stores(call));
        findings.extend(self.quoted_functions(call));
        findings.extend(self.standard_names(call));
        for place in self.form.places(call) {
            findings.extend(self.table_key(&place, is_among("SETF PSETF", call.name)));
            findings.extend(self.wrong_constant(&place));
        }
        findings
    }

    /// The lints that must see the whole form at once.
    fn whole_form(&mut self) -> Vec<Finding> {
        let mut findings = self.lost_assignments();
        findings.extend(self.shared_elements());
        findings.extend(self.shared_loop_variables());
        findings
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

    /// Whether the table or the literal at `source` has yet to be reported. It now counts as reported.
    fn is_first_blame(&mut self, source: Span, literal: Option<Value>) -> bool {
        self.blamed.insert((source, literal))
    }
}

pub(super) fn warning(
    code: Code,
    span: Span,
    message: String,
    help: String,
    edit: Option<Replacement>,
) -> Finding {
    let edit = edit.filter(|(span, _)| span.range().len() <= LONGEST_FIXED);
    let fix = edit.map(|(span, replacement)| {
        let shown = replacement.split_whitespace().collect::<Vec<_>>().join(" ");
        let verb = if span.start == span.end { "Add" } else { "Write" };
        Fix { title: format!("{verb} `{shown}`"), span, replacement }
    });
    let report = Report { message, span: Some(span), help: Some(help), fix, ..Report::default() };
    Finding::new(code, report)
}
