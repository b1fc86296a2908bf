//! A change to quoted data, which lasts into the next time that the code runs.

use super::form::WrittenCall;
use super::known::{ValueKind, container};
use super::{Code, Judge, is_among};

/// These change an argument, whose index comes first.
const CHANGERS: [(usize, &str); 3] = [
    (
        0,
        "SORT STABLE-SORT NREVERSE NRECONC NBUTLAST DELETE-DUPLICATES NUNION NINTERSECTION \
         NSET-DIFFERENCE NSET-EXCLUSIVE-OR RPLACA RPLACD FILL REPLACE MAP-INTO NSTRING-UPCASE \
         NSTRING-DOWNCASE NSTRING-CAPITALIZE",
    ),
    (1, "DELETE DELETE-IF DELETE-IF-NOT NSUBLIS MERGE"),
    (2, "NSUBST NSUBST-IF NSUBST-IF-NOT NSUBSTITUTE NSUBSTITUTE-IF NSUBSTITUTE-IF-NOT MERGE"),
];

impl Judge<'_> {
    pub fn changed_literals(&mut self, call: &WrittenCall) {
        let joined = if call.name == "NCONC" { call.arguments.len().saturating_sub(1) } else { 0 };
        let changed = CHANGERS.iter().filter(|it| is_among(it.1, call.name)).map(|it| it.0);
        for index in changed.chain(0..joined) {
            self.changed_literal(call, call, index);
        }
        // `getf` may add to the front of a list, which changes only the variable.
        for place in self.form.places(call).filter(|place| place.name != "GETF") {
            container(place.name).and_then(|index| self.changed_literal(call, &place, index));
        }
    }

    fn changed_literal(
        &mut self,
        changer: &WrittenCall,
        call: &WrittenCall,
        index: usize,
    ) -> Option<()> {
        let (heap, known) = (self.form.heap, self.known(call, index)?);
        let literal = known.literal?;
        let kind = ValueKind::of(heap, literal);
        let (noun, _) = kind.compared()?;
        self.blamed.insert((known.source, Some(literal))).then_some(())?;
        let span = match self.text(known.source).starts_with(['\'', '`']) || literal.is_cons() {
            true => Some(known.source),
            false => {
                heap.atoms(known.source).iter().find(|it| it.value == literal).map(|it| it.span)
            }
        };
        let is_flat_vector = heap.vector_items(literal).is_some_and(|items| {
            items
                .iter()
                .filter_map(|item| item.immediate())
                .all(|item| ValueKind::of(heap, item).compared().is_none())
        });
        let copier = (kind == ValueKind::List)
            .then_some("copy-tree")
            .or(is_flat_vector.then_some("copy-seq"));
        let help = match copier {
            Some("copy-tree") => "make a new list each time, with `list` or `copy-tree`".into(),
            Some(copier) => format!("make a new {noun} each time, with `{copier}`"),
            None => "make a new array each time, with `make-array`".into(),
        };
        let span =
            span.filter(|&it| kind != ValueKind::List || self.text(it).starts_with(['\'', '`']));
        let fix = span.zip(copier).map(|(span, it)| (span, format!("({it} {})", self.text(span))));
        let message = format!(
            "{} changes a literal {noun}, which stays changed the next time that the code runs.",
            changer.name
        );
        self.warn(Code::ChangedLiteral, changer.span, message, help, fix)?;
        self.label(span.filter(|&span| !changer.span.holds(span))?, "this is made only once")
    }
}
