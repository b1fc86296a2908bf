//! A test of identity, where the contents were meant to be compared.

use foldhash::HashSet;

use super::form::{AnalyzedForm, WrittenCall};
use super::known::{Known, Sameness, ValueKind, fresh};
use super::{Code, Finding, Judge, Replacement, character_for, is_among, warning};
use crate::Outline;
use runtime::syntax::brief;
use runtime::value::{Span, Value};

/// These look for an item, whose index comes first, in the argument after it.
const SEARCHES: [(usize, &str); 2] = [
    (0, "MEMBER ASSOC RASSOC FIND POSITION COUNT REMOVE DELETE ADJOIN PUSHNEW"),
    (1, "SUBSTITUTE NSUBSTITUTE SUBST NSUBST"),
];
/// These compare the elements of as many lists as the number says.
const SET_FUNCTIONS: [(usize, &str); 2] = [
    (1, "REMOVE-DUPLICATES DELETE-DUPLICATES"),
    (
        2,
        "UNION NUNION INTERSECTION NINTERSECTION SET-DIFFERENCE NSET-DIFFERENCE \
         SET-EXCLUSIVE-OR SUBSETP",
    ),
];

/// A value that a test can never find, and the test that could.
struct Miss {
    known: Known,
    noun: &'static str,
    needed: Sameness,
    /// It is only known to be a state of a search, which in most problems is a list.
    is_state: bool,
}

impl Miss {
    /// A literal in a variable may be a marker, which is meant to be known by its identity.
    fn of(known: Known, test: Sameness) -> Option<Miss> {
        let (noun, needed) = known.kind.compared()?;
        let is_unique = known.is_unshared && (known.is_direct || known.literal.is_none());
        (is_unique && test < needed).then_some(Miss { known, noun, needed, is_state: false })
    }

    fn subject(&self) -> String {
        if self.is_state {
            return "a state that is a list".into();
        }
        format!("a {} {}", if self.known.literal.is_some() { "literal" } else { "new" }, self.noun)
    }
}

/// The expressions that a general search gives as states to `successors` or `goal-test`, as they
/// print. A search is general if its problem is a variable.
pub(super) fn states(form: &AnalyzedForm) -> HashSet<String> {
    let mut states = HashSet::default();
    for id in 0..form.tree.expressions.len() {
        if let Some(name) = form.global_operator(id).filter(|name| name.is_symbol())
            && is_among("SUCCESSORS GOAL-TEST", form.heap.name(name))
            && let Some(call) = form.any_call_at(id)
            && let [_, state] = call.arguments[..]
            && form.lexical_variable(&call, 0).is_some()
        {
            states.insert(brief(form.heap, state));
        }
    }
    states
}

impl Judge<'_> {
    /// An argument that is a state of a search, if `test` cannot find such states as are lists.
    fn state_miss(&self, call: &WrittenCall, index: usize, test: Sameness) -> Option<Miss> {
        if self.states.is_empty() || test >= Sameness::Equal {
            return None;
        }
        if !self.states.contains(&brief(self.form.heap, *call.arguments.get(index)?)) {
            return None;
        }
        let known = fresh(ValueKind::List, call.span);
        Some(Miss { known, noun: "list", needed: Sameness::Equal, is_state: true })
    }

    /// The character that a literal string of one may have been meant for.
    fn character(&self, known: Known) -> Option<String> {
        character_for(self.form.heap, known.literal?)
    }

    /// `how` spells the advice around the name of a test. There is no fix if it may be another.
    fn advise(
        &self,
        miss: &Miss,
        how: &str,
        fix: Option<Replacement>,
    ) -> (String, Option<Replacement>) {
        let help = how.replace("TEST", miss.needed.name());
        match self.character(miss.known) {
            Some(it) => (
                format!(
                    "if the other value is a character, write `{it}`; if it is a string, {help}"
                ),
                None,
            ),
            None if miss.known.kind == ValueKind::Sequence => {
                (format!("{help}, or `equalp` for a vector"), None)
            }
            None => (help, fix),
        }
    }

    /// A literal string where only a character could match.
    fn string_for_character(&self, call: &WrittenCall, index: usize) -> Option<Finding> {
        let known =
            self.known(call, index).filter(|it| it.is_direct && it.kind == ValueKind::String)?;
        let character = self.character(known)?;
        let message =
            format!("{} compares a character with a string, so they never match.", call.name);
        let help = format!("the character is written `{character}`");
        let fix = self.argument_span(call, index).map(|span| (span, character));
        Some(warning(Code::IdentityTest, call.span, message, help, fix))
    }

    pub fn comparison(&self, call: &WrittenCall) -> Option<Finding> {
        let test = Sameness::named(call.name).filter(|_| call.arguments.len() == 2)?;
        let operands = [self.known(call, 0), self.known(call, 1)];
        let has = |kind| operands.iter().position(|it| it.is_some_and(|it| it.kind == kind));
        if let Some(index) = has(ValueKind::Character) {
            return self.string_for_character(call, 1 - index);
        }
        let misses = operands.into_iter().filter_map(|known| Miss::of(known?, test));
        let miss = misses.min_by_key(|miss| miss.known.kind == ValueKind::Sequence);
        // A new list may be empty, and a variable may be compared with itself.
        let miss = miss
            .filter(|_| has(ValueKind::Nil).is_none() && call.arguments[0] != call.arguments[1])?;
        let fix = self.item_span(call.span, 0, 3).map(|span| (span, miss.needed.name().into()));
        let (help, fix) = self.advise(&miss, "compare the contents with `TEST`", fix);
        let message = format!(
            "{} asks whether this is the very same object as {}, which it never is.",
            call.name,
            miss.subject()
        );
        Some(warning(Code::IdentityTest, call.span, message, help, fix))
    }

    pub fn search(&self, call: &WrittenCall) -> Option<Finding> {
        let find = |table: [(usize, &str); 2]| {
            table.iter().find(|it| is_among(it.1, call.name)).map(|it| it.0)
        };
        let (item, lists) = match find(SEARCHES) {
            Some(item) => (Some(item), item + 1..item + 2),
            None => (None, 0..find(SET_FUNCTIONS)?),
        };
        let keywords = call.keywords(self.form.heap, lists.end)?;
        let (given, has_key) = (keywords.get("TEST").copied(), keywords.contains_key("KEY"));
        let test = match given {
            _ if keywords.contains_key("TEST-NOT") || call.arguments.len() < lists.end => {
                return None;
            }
            Some(index) => Sameness::named(self.form.function_name(call.arguments[index])?)?,
            None => Sameness::Eql,
        };
        if self.known(call, lists.start).is_some_and(|it| it.kind == ValueKind::String) && !has_key
        {
            return self.string_for_character(call, item?);
        }
        // These two apply the key to the item as well.
        let item = item.filter(|_| !(has_key && is_among("ADJOIN PUSHNEW", call.name)));
        let of_item = item.and_then(|item| Miss::of(self.known(call, item)?, test));
        let of_lists =
            lists.filter(|_| !has_key).find_map(|index| self.elements(call, index, test));
        let of_state = item.and_then(|item| self.state_miss(call, item, test));
        let miss = of_item.or(of_lists).or(of_state)?;
        let fix = self.test_edit(call, given, miss.needed);
        let (help, fix) = self.advise(&miss, "give it `:test #'TEST`", fix);
        let message = format!(
            "{} compares with {}, so {} matches nothing.",
            call.name,
            test.name().to_uppercase(),
            miss.subject()
        );
        Some(warning(Code::IdentityTest, call.span, message, help, fix))
    }

    /// The first element of a literal list, if `test` can find none of them.
    fn elements(&self, call: &WrittenCall, index: usize, test: Sameness) -> Option<Miss> {
        let heap = self.form.heap;
        let list =
            self.known(call, index).filter(|it| it.is_direct && !call.name.ends_with("SUBST"))?;
        let miss = |element: Value| {
            let compared = match call.name {
                "ASSOC" => heap.uncons(element)?.0,
                "RASSOC" => heap.uncons(element)?.1,
                _ => element,
            };
            Miss::of(
                Known { kind: ValueKind::of(heap, compared), literal: Some(compared), ..list },
                test,
            )
        };
        let misses: Option<Vec<_>> =
            heap.to_vec(list.literal?).ok()?.into_iter().map(miss).collect();
        misses?.into_iter().min_by_key(|miss| self.character(miss.known).is_some())
    }

    /// Replaces the test that is the argument `given`, or adds one.
    fn test_edit(
        &self,
        call: &WrittenCall,
        given: Option<usize>,
        test: Sameness,
    ) -> Option<Replacement> {
        let (name, end) = (test.name(), call.span.end - 1);
        match given {
            Some(index) => Some((self.argument_span(call, index)?, format!("#'{name}"))),
            None => Some((Span { start: end, end, ..call.span }, format!(" :test #'{name}"))),
        }
    }

    /// `is_stored` if the call is a place. A key from a variable may then be used again.
    pub fn table_key(&mut self, call: &WrittenCall, is_stored: bool) -> Option<Finding> {
        if !is_among("GETHASH REMHASH", call.name) {
            return None;
        }
        let table = self.known(call, 1)?;
        let ValueKind::Table(test) = table.kind else { return None };
        let key = self.known(call, 0).filter(|key| key.is_direct || !is_stored);
        let miss = key.and_then(|key| Miss::of(key, test)).or(self.state_miss(call, 0, test))?;
        if !self.is_first_blame(table.source, None) {
            return None;
        }
        let (name, source) = (miss.needed.name(), table.source);
        let outline = Outline::new(self.text(source));
        let words = outline.part_at(0)?.children().collect::<Vec<_>>();
        let given = words.iter().position(|word| word.is_named(":test"));
        let maker = WrittenCall {
            span: source,
            arguments: vec![Value::default(); words.len() - 1],
            ..call.clone()
        };
        let fix = self
            .test_edit(&maker, given, miss.needed)
            .filter(|_| miss.known.kind != ValueKind::Sequence);
        let others =
            if miss.known.kind == ValueKind::Sequence { ", or `equalp` for vectors" } else { "" };
        let help = format!("make it with `(make-hash-table :test #'{name})`{others}");
        let message = format!(
            "This table compares keys with {}, so {} matches no other key.",
            test.name().to_uppercase(),
            miss.subject()
        );
        let finding = warning(Code::TableTest, call.span, message, help, fix);
        Some(finding.with_label(source, "the table is made here"))
    }

    /// The value that a `case` chooses by.
    pub fn case_subject(&self, call: &WrittenCall) -> Option<Finding> {
        let known = self.known(call, 0).filter(|it| it.literal.is_none())?;
        let miss = Miss::of(known, Sameness::Eql)?;
        let message =
            format!("{} compares with EQL, so {} matches no key.", call.name, miss.subject());
        let help = format!("use `cond`, and compare with `{}`", miss.needed.name());
        let span = self.argument_span(call, 0).unwrap_or(call.span);
        Some(warning(Code::IdentityTest, span, message, help, None))
    }
}
