//! Which objects a call changes.

use super::form::{AnalyzedForm, WrittenCall};
use super::is_among;
use super::known::{Known, KnownValues, container, path};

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

/// An object that is changed: an argument of a destructive function, or of a place that is set.
pub(super) struct Change<'a> {
    /// The call of that function, or the place.
    pub call: WrittenCall<'a>,
    pub index: usize,
}

impl Change<'_> {
    /// What is known of the object. A place such as `(caar x)` changes an element of its argument.
    pub fn object(&self, form: &AnalyzedForm, values: &KnownValues) -> Option<Known> {
        let argument = values.argument(form, &self.call, self.index)?;
        let inner_steps = path(self.call.name).and_then(|steps| steps.get(1..));
        if inner_steps.is_some_and(|steps| steps.contains('A')) {
            return argument.part(false);
        }
        Some(argument)
    }
}

pub(super) fn changes<'a>(form: &AnalyzedForm<'a>, call: &WrittenCall<'a>) -> Vec<Change<'a>> {
    let joined = if call.name == "NCONC" { call.arguments.len().saturating_sub(1) } else { 0 };
    let changed = CHANGERS.iter().filter(|it| is_among(it.1, call.name)).map(|it| it.0);
    let mut changes: Vec<_> =
        changed.chain(0..joined).map(|index| Change { call: call.clone(), index }).collect();
    for place in form.places(call) {
        // A place that is not standard, such as a slot, is taken to be a part of its first argument.
        let index = if place.name.is_empty() { Some(0) } else { container(place.name) };
        changes.extend(index.map(|index| Change { call: place, index }));
    }
    changes
}
