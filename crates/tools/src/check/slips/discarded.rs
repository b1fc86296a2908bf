//! A result that is thrown away, when it is all that the call gives.

use foldhash::HashSet;

use super::form::{AnalyzedForm, WrittenCall};
use super::known::ValueKind;
use super::{Code, Finding, Judge, is_among, warning};
use crate::check::forms::{standard_operator, subforms};
use runtime::value::{Heap, NIL, Value, VariableKind};

/// These may reuse the conses of an argument, whose index comes first.
const DESTRUCTIVE: [(usize, &str); 2] = [
    (
        0,
        "SORT STABLE-SORT NREVERSE DELETE-DUPLICATES NUNION NINTERSECTION NSET-DIFFERENCE \
         NSET-EXCLUSIVE-OR NRECONC",
    ),
    (1, "DELETE DELETE-IF DELETE-IF-NOT MERGE"),
];
/// These give a changed copy of an argument, whose index comes first.
const COPYING: [(usize, &str); 3] = [
    (
        0,
        "APPEND REVERSE REVAPPEND REMOVE-DUPLICATES UNION INTERSECTION SET-DIFFERENCE \
         SET-EXCLUSIVE-OR BUTLAST SUBSEQ CDR REST CDDR STRING-UPCASE STRING-DOWNCASE \
         STRING-CAPITALIZE 1+ 1- + - * / ABS MIN MAX MOD",
    ),
    (
        1,
        "CONS ADJOIN REMOVE REMOVE-IF REMOVE-IF-NOT NTHCDR SUBLIS CONCATENATE STRING-TRIM \
         STRING-LEFT-TRIM STRING-RIGHT-TRIM",
    ),
    (2, "SUBST SUBST-IF SUBST-IF-NOT SUBSTITUTE SUBSTITUTE-IF SUBSTITUTE-IF-NOT ACONS"),
];
const COMPARING: &str = "= EQ EQL EQUAL EQUALP";
const OTHER_PURE: &str = "LIST LIST* VECTOR COPY-LIST COPY-SEQ COPY-TREE CAR FIRST SECOND THIRD \
    LAST NTH MEMBER ASSOC FIND POSITION COUNT GETHASH NOT NULL < > <= >= /= SQRT EXPT FLOOR ROUND";

fn subject(table: &[(usize, &str)], name: &str) -> Option<usize> {
    table.iter().find(|(_, names)| is_among(names, name)).map(|&(index, _)| index)
}

/// Whether the function `name` only makes a changed copy of an argument.
pub(super) fn is_copying(name: &str) -> bool {
    subject(&COPYING, name).is_some()
}

/// A variable, or the accessor in `(accessor object)`.
fn holder(heap: &Heap, form: Value) -> Value {
    heap.uncons(form).map_or(form, |(accessor, _)| accessor)
}

/// The variables and accessors that `form` declares to be vectors, or uses as such.
pub(super) fn vectors(form: &AnalyzedForm) -> HashSet<Value> {
    let heap = form.heap;
    let is = |value: Value, names| value.is_symbol() && is_among(names, heap.name(value));
    let is_type =
        |it| is(holder(heap, it), "VECTOR SIMPLE-VECTOR ARRAY SIMPLE-ARRAY STRING SIMPLE-STRING");
    let mut found = Vec::new();
    for list in subforms(heap, form.whole).filter(|part| part.is_cons()) {
        let Ok(items) = heap.to_vec(list) else { continue };
        match (standard_operator(heap, list).unwrap_or_default(), &items[1..]) {
            ("AREF" | "SVREF" | "CHAR" | "FILL-POINTER" | "VECTOR-POP" | "VECTORP", [it, ..])
            | ("VECTOR-PUSH" | "VECTOR-PUSH-EXTEND", [_, it, ..]) => found.push(*it),
            ("CHECK-TYPE", &[it, specifier, ..]) if is_type(specifier) => found.push(it),
            ("TYPE" | "THE", [specifier, names @ ..]) if is_type(*specifier) => {
                found.extend(names.iter().chain([&list]))
            }
            ("DECLARE", clauses) => {
                let typed = clauses.iter().filter_map(|&it| heap.uncons(it));
                found.extend(typed.filter(|it| is_type(it.0)).flat_map(|it| heap.elements(it.1)))
            }
            ("LOOP", words) => {
                found.extend(words.windows(2).filter(|w| is(w[0], "ACROSS")).map(|w| w[1]))
            }
            // A parameter of a method.
            (_, &[class]) if class.is_symbol() && is_type(class) => found.push(items[0]),
            _ => {}
        }
    }
    found.into_iter().map(|it| holder(heap, it)).filter(|it| it.is_symbol()).collect()
}

/// Whether a name that [`vectors`] found means the same in every form.
pub(super) fn is_global(heap: &Heap, name: Value) -> bool {
    let symbol = heap.symbol(name);
    !symbol.is_standard && (symbol.kind == VariableKind::Special || symbol.function().is_function())
}

impl Judge<'_> {
    pub fn discarded(&self, call: &WrittenCall) -> Option<Finding> {
        let (around, name) = (self.form.surroundings[call.node], call.name);
        let is_destructive = subject(&DESTRUCTIVE, name).is_some();
        if !self.form.is_discarded(call) || around.is_probed && !is_destructive {
            return None;
        }
        let kind = |index| self.known(call, index).map(|it| it.kind);
        let (what, index) = if let Some(index) = subject(&DESTRUCTIVE, name) {
            let holder = holder(self.form.heap, *call.arguments.get(index)?);
            let is_vector = matches!(
                kind(index),
                Some(ValueKind::Array | ValueKind::String | ValueKind::Other)
            ) || self.vectors.iter().any(|names| names.contains(&holder));
            if is_vector {
                return None;
            }
            ("the list that it was given may be left incomplete", Some(index))
        } else if name == "NCONC" && kind(0) == Some(ValueKind::Nil) {
            ("it cannot change an empty list", Some(0))
        } else if name == "FORMAT" && call.arguments.first() == Some(&NIL) {
            let fix = self.argument_span(call, 0).map(|span| (span, "t".into()));
            let message = "The result of FORMAT is discarded, and with NIL it prints nothing.";
            let help = "to print the text, write `(format t ...)`";
            return Some(warning(
                Code::DiscardedResult,
                call.span,
                message.into(),
                help.into(),
                fix,
            ));
        } else {
            let index = subject(&COPYING, name);
            let is_pure =
                index.is_some() || is_among(COMPARING, name) || is_among(OTHER_PURE, name);
            if !is_pure {
                return None;
            }
            ("it changes nothing", index)
        };
        let variable = |index| self.form.variable(call, index).and(self.argument_text(call, index));
        let (text, lower) = (self.text(call.span), name.to_lowercase());
        let (help, fix) = match (index, index.and_then(variable)) {
            (_, Some(place)) => (
                format!("keep the result: `(setf {place} ({lower} ...))`"),
                Some((call.span, format!("(setf {place} {text})"))),
            ),
            (Some(_), None) => ("store the result with `setf`, or return it".into(), None),
            _ if is_among(COMPARING, name) => {
                (format!("`{lower}` only compares: assign with `setf`, or test the result"), None)
            }
            _ => (
                "only the last form of a body gives its value: to leave early with this one, \
                   use `return` or `return-from`"
                    .into(),
                None,
            ),
        };
        let message = format!("The result of {name} is discarded, and {what}.");
        Some(warning(Code::DiscardedResult, call.span, message, help, fix))
    }
}
