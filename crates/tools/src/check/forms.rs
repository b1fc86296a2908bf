//! Questions about forms as they were read.

use foldhash::HashSet;

use runtime::value::{Heap, NIL, Package, Span, T, Value, sym};

/// The name of the operator of `form`, if that is a symbol of the standard.
pub(super) fn standard_operator(heap: &Heap, form: Value) -> Option<&str> {
    let (operator, _) = heap.uncons(form).filter(|(operator, _)| operator.is_symbol())?;
    (heap.symbol(operator).package == Package::COMMON_LISP).then(|| heap.name(operator))
}

/// `form` and every element of it, at any depth. It may be circular.
pub(super) fn subforms(heap: &Heap, form: Value) -> impl Iterator<Item = Value> {
    let (mut pending, mut seen) = (vec![form], HashSet::default());
    std::iter::from_fn(move || {
        let form = pending.pop()?;
        let (mut rest, first) = (form, pending.len());
        while let Some((item, more)) = heap.uncons(rest).filter(|_| seen.insert(rest.bits())) {
            pending.push(item);
            rest = more;
        }
        pending[first..].reverse();
        Some(form)
    })
}

/// The object in `(quote object)`.
pub(super) fn quoted(heap: &Heap, form: Value) -> Option<Value> {
    heap.uncons(form).filter(|&(operator, _)| operator == sym::QUOTE)?;
    heap.elements(form).nth(1)
}

/// The value of `form`, if it is quoted or evaluates to itself.
pub(super) fn constant(heap: &Heap, form: Value) -> Option<Value> {
    if form.is_cons() {
        return quoted(heap, form);
    }
    let is_variable = form.is_symbol() && ![NIL, T].contains(&form) && !heap.is_keyword(form);
    if is_variable { None } else { Some(form) }
}

/// Stretches of text, sorted so that it is quick to ask whether a place is in one.
pub(super) struct Regions(Vec<Span>);

impl Regions {
    pub fn new(spans: impl Iterator<Item = Span>) -> Regions {
        let mut spans: Vec<_> = spans.collect();
        spans.sort_by_key(|span| (span.source, span.start, u32::MAX - span.end));
        spans.dedup_by(|inner, outer| outer.holds(*inner));
        Regions(spans)
    }

    pub fn hold(&self, span: Span) -> bool {
        let after = self.0.partition_point(|it| (it.source, it.start) <= (span.source, span.start));
        self.0[..after].last().is_some_and(|region| region.holds(span))
    }
}
