//! How alike programs are, once their names, comments, layout and order are set aside.
//!
//! Each top-level form becomes a row of tokens, and each run of [`RUN`] tokens a fingerprint.

use runtime::value::STANDARD_NAMES;
use std::collections::HashSet;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

use super::exam::Text;
use tools::{Outline, Part, PartKind};

/// Shorter runs turn up in programs that were written apart.
const RUN: usize = 16;
/// A program with fewer tokens of its own says nothing about who wrote it.
const FEWEST_TOKENS: usize = 40;
/// A form of which this much is in another program counts as being there whole.
const NEARLY_ALL: f64 = 0.9;
/// No homework is longer, and a file of data would slow every comparison.
const MOST_BYTES: usize = 1 << 20;

/// Forms whose first operand is a list of variables, or of lists that each begin with one.
const BINDERS: [&str; 12] = [
    "let",
    "let*",
    "do",
    "do*",
    "prog",
    "lambda",
    "dolist",
    "dotimes",
    "with-open-file",
    "multiple-value-bind",
    "destructuring-bind",
    "declare",
];

struct Token {
    file: usize,
    range: Range<usize>,
    /// The fingerprint of the run that begins here, if its form is long enough.
    run: Option<u64>,
    /// It is not part of the starter code, nor of a form that is too short to compare.
    is_own: bool,
}

pub struct Fingerprints {
    tokens: Vec<Token>,
    /// The tokens of each top-level form.
    forms: Vec<Range<usize>>,
    runs: foldhash::HashSet<u64>,
}

/// Takes the fingerprints of programs that began from one starter.
pub struct Comparer {
    standard: HashSet<String>,
    starter: foldhash::HashSet<u64>,
}

impl Comparer {
    pub fn new(starter: &[Text]) -> Comparer {
        let standard = STANDARD_NAMES.split_ascii_whitespace().map(str::to_lowercase).collect();
        let mut comparer = Comparer { standard, starter: Default::default() };
        comparer.starter = comparer.fingerprints(starter).runs;
        comparer
    }

    pub fn fingerprints(&self, files: &[Text]) -> Fingerprints {
        let (mut tokens, mut forms) = (Vec::new(), Vec::new());
        for (file, Text { text, .. }) in files.iter().enumerate() {
            let outline = Outline::new(&text[..text.floor_char_boundary(MOST_BYTES)]);
            for form in outline.parts().filter(|part| part.parent().is_none()) {
                let words = self.words(form);
                forms.push(tokens.len()..tokens.len() + words.len());
                let hashes: Vec<_> = words.iter().map(|(word, _)| *word).collect();
                tokens.extend(words.into_iter().enumerate().map(|(index, (_, range))| {
                    let run = hashes.get(index..index + RUN).map(hash);
                    Token { file, range, run, is_own: hashes.len() >= RUN }
                }));
            }
        }
        let mut prints = Fingerprints { tokens, forms, runs: Default::default() };
        let given = prints.covered(&self.starter);
        for (token, is_given) in prints.tokens.iter_mut().zip(given) {
            token.is_own &= !is_given;
            token.run = token.run.filter(|run| !self.starter.contains(run));
        }
        prints.runs = prints.tokens.iter().filter_map(|token| token.run).collect();
        prints
    }

    /// A list is a token that tells its length, so that the tokens give the form's shape.
    fn words(&self, form: Part) -> Vec<(u64, Range<usize>)> {
        let parts = form.and_descendants().filter(|&part| !is_documentation(part));
        let word = |part: Part| match part.kind() {
            PartKind::List => {
                let length = part.children().filter(|&child| !is_documentation(child)).count();
                (hash((part.prefix(), length)), part.range().start..part.body() + 1)
            }
            PartKind::Token => (hash(self.meaning(part)), part.range()),
            PartKind::String | PartKind::StrayCloser => (0, part.range()),
        };
        parts.map(word).collect()
    }

    /// What a token says, unless it is a name that the author was free to choose.
    fn meaning(&self, token: Part) -> Option<String> {
        let name = token.name()?;
        let is_literal = name.starts_with([':', '#', '&'])
            || name.parse::<f64>().is_ok() && name.contains(|c: char| c.is_ascii_digit())
            || name == "nil";
        let is_operator = token.prefix() == "#'" || token.is_first() && !is_binding(token);
        (is_literal || is_operator && self.standard.contains(&name)).then_some(name)
    }
}

fn hash(value: impl std::hash::Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// A string in a definition is a comment in all but name.
fn is_documentation(part: Part) -> bool {
    part.kind() == PartKind::String
        && part.parent().and_then(Part::operator).is_some_and(|name| name.starts_with("def"))
}

/// Whether the first token of a list is a variable, as `count` is in `(let ((count 0)))`.
fn is_binding(token: Part) -> bool {
    token.and_ancestors().skip(1).take(2).any(|list| {
        let Some((before, form)) = list.previous().zip(list.parent()) else { return false };
        let follows_name = before.previous().is_some_and(Part::is_first);
        before.is_first() && form.is_form_of(&BINDERS)
            || follows_name && form.is_form_of(&["defun", "defmacro"])
    })
}

impl Fingerprints {
    /// For each token, whether it is in one of `runs`.
    fn covered(&self, runs: &foldhash::HashSet<u64>) -> impl Iterator<Item = bool> + use<> {
        let mut left = 0_usize;
        let covered = self.tokens.iter().map(|token| {
            let starts = token.run.is_some_and(|run| runs.contains(&run));
            left = if starts { RUN } else { left.saturating_sub(1) };
            left > 0
        });
        covered.collect::<Vec<_>>().into_iter()
    }

    fn shared(&self, other: &Fingerprints) -> impl Iterator<Item = (&Token, bool)> {
        let covered = self.tokens.iter().zip(self.covered(&other.runs));
        covered.map(|(token, is_covered)| (token, is_covered && token.is_own))
    }

    /// The part of this program's own code that is also in `other`, from 0 to 1.
    pub fn share_in(&self, other: &Fingerprints) -> f64 {
        let own = self.tokens.iter().filter(|token| token.is_own).count();
        let shared = self.shared(other).filter(|&(_, is_shared)| is_shared).count();
        if shared < FEWEST_TOKENS { 0.0 } else { shared as f64 / own as f64 }
    }

    /// How many of this program's own tokens are in long forms that `other` has whole, or nearly so.
    pub fn whole_tokens_in(&self, other: &Fingerprints) -> usize {
        let tokens: Vec<_> = self.shared(other).collect();
        let whole_tokens = |form: &Range<usize>| {
            let own = tokens[form.clone()].iter().filter(|(token, _)| token.is_own).count();
            let shared = tokens[form.clone()].iter().filter(|(_, is_shared)| *is_shared).count();
            if own >= FEWEST_TOKENS && shared as f64 >= NEARLY_ALL * own as f64 {
                shared
            } else {
                0
            }
        };
        self.forms.iter().map(whole_tokens).sum()
    }

    /// The file and the bytes of each passage that is also in `other`, in order.
    pub fn passages_in(&self, other: &Fingerprints) -> Vec<(usize, Range<usize>)> {
        let tokens: Vec<_> = self.shared(other).collect();
        let passages = tokens.chunk_by(|a, b| {
            a.1 == b.1 && a.0.file == b.0.file && (a.0.run.is_some() || b.0.run.is_none())
        });
        let shared = passages.filter(|passage| passage[0].1);
        shared.map(|p| (p[0].0.file, p[0].0.range.start..p[p.len() - 1].0.range.end)).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const LISTS: &str = include_str!("../../../../tests/grade/lists/search.lisp");
    const OTHERS: [&str; 3] = [
        include_str!("../../../../tests/grade/clisp/search.lisp"),
        include_str!("../../../../tests/grade/objects/search.lisp"),
        include_str!("../../../../tests/grade/structures/search.lisp"),
    ];

    fn share(text: &str, other: &str, starter: &str) -> f64 {
        let file = |text: &str| [Text { name: "a.lisp".into(), text: text.into() }];
        let comparer = Comparer::new(&file(starter));
        comparer.fingerprints(&file(text)).share_in(&comparer.fingerprints(&file(other)))
    }

    #[test]
    fn programs_written_apart_differ_and_the_starter_counts_for_nothing() {
        for other in OTHERS {
            assert!(share(LISTS, other, "") < 0.3);
            let (one, two) = (format!("{LISTS}{}", OTHERS[0]), format!("{LISTS}{other}"));
            let copied = share(&one, &two, "");
            assert!(copied > 0.4, "{copied}");
            assert_eq!(share(&one, &two, LISTS) > 0.5, other == OTHERS[0]);
        }
    }

    proptest! {
        #![proptest_config(seeded::config())]

        #[test]
        fn a_disguise_changes_nothing(
            forms in Just(LISTS.split("\n\n").collect::<Vec<_>>()).prop_shuffle(),
            name in prop::sample::select(vec!["count", "list", "x", "open"]),
        ) {
            let disguised = forms.join("\n#| mine |#\n").replace("frontier", name);
            let disguised = disguised.replace("\n  ", " ").replace("graph-search", "GO-LOOK");
            let disguised = disguised.replace(" (problem) ", " (problem) \"Search.\" ; it\n");
            prop_assert_eq!(share(&disguised, LISTS, ""), 1.0);
        }
    }
}
