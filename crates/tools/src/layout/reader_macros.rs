//! The characters that a program gives a meaning of its own, found without running it.
//!
//! A reader macro that reads characters may stop anywhere, so after its first use no blank is known
//! to be mere layout. One that only reads forms, as `[a b]` usually does, cannot see the blanks.

use std::collections::BTreeSet;

use super::LINE_ENDS;
use crate::tokens::{Token, TokenKind};
use crate::{Outline, Part};

/// What may follow `#` in the standard syntax.
const STANDARD_DISPATCH: &str = "\\'(*:.=#+-|boxrcasp";
/// With another meaning for one of these, strings, comments and lists end elsewhere.
const STRUCTURAL: &str = "\";|\\#";
/// The standard keeps these for reader macros, so a library may have taken them.
const BRACKETS: [(char, char); 2] = [('[', ']'), ('{', '}')];
const FORM_READERS: &[&str] = &["read", "read-delimited-list", "read-preserving-whitespace"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Plain(char),
    /// After `#`, in lower case.
    Dispatched(char),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReaderMacros {
    /// Those that may read characters.
    of_text: BTreeSet<Mark>,
    /// Those that read nothing but forms.
    of_forms: BTreeSet<Mark>,
    /// The offset from which there is one that may read characters, and whose own is not known.
    unknown_from: Option<usize>,
}

impl ReaderMacros {
    /// Those that `text` defines.
    pub fn of(text: &str) -> ReaderMacros {
        let (mut macros, lower) = (ReaderMacros::default(), text.to_ascii_lowercase());
        if !lower.contains("macro-char") && !lower.contains("syntax-from") {
            return macros;
        }
        let outline = Outline::new(text);
        for name in outline.parts() {
            let is_call = name.is_first() && name.parent().is_some_and(|it| it.prefix() != "'");
            if is_call || name.prefix() == "#'" {
                macros.note(&outline, name);
            }
        }
        macros
    }

    /// Notes the definition that `name` begins, if it is one. Those with keywords are the clauses
    /// of the library named-readtables.
    fn note(&mut self, outline: &Outline, name: Part) {
        let operands: Vec<_> = std::iter::successors(name.next(), |it| it.next()).take(3).collect();
        let character = |at: usize| operands.get(at).and_then(|&it| character_of(it));
        let reads_forms = |at: usize| operands.get(at).is_some_and(|&it| reads_forms(outline, it));
        let is_simple = |at| character(at).is_some_and(|it| !STRUCTURAL.contains(it));
        let (mark, is_of_forms) = match name.name().as_deref() {
            Some("set-macro-character" | ":macro-char") => {
                (character(0).map(Mark::Plain), reads_forms(1))
            }
            Some("set-dispatch-macro-character" | ":dispatch-macro-char") => match character(0) {
                Some('#') => {
                    let letter = character(1).map(|it| it.to_ascii_lowercase());
                    (letter.map(Mark::Dispatched), reads_forms(2))
                }
                other => (other.map(Mark::Plain), reads_forms(2)),
            },
            Some("set-syntax-from-char") => (character(0).map(Mark::Plain), is_simple(1)),
            Some(":syntax-from") => (character(2).map(Mark::Plain), is_simple(1)),
            _ => return,
        };
        match mark {
            Some(Mark::Plain(it)) if it.is_whitespace() => self.note_unknown(name),
            Some(mark @ (Mark::Plain(it) | Mark::Dispatched(it))) => {
                let is_harmless = is_of_forms && !STRUCTURAL.contains(it);
                if is_harmless { &mut self.of_forms } else { &mut self.of_text }.insert(mark);
            }
            None if is_of_forms => {}
            None => self.note_unknown(name),
        }
    }

    fn note_unknown(&mut self, name: Part) {
        self.unknown_from.get_or_insert_with(|| name.outermost().range().end);
    }

    /// Adds those of another file whose characters are known.
    pub fn add_known(&mut self, other: &ReaderMacros) {
        self.of_text.extend(&other.of_text);
        self.of_forms.extend(&other.of_forms);
    }

    /// Adds those of another file, which may be read first.
    pub fn add_all(&mut self, other: &ReaderMacros) {
        self.add_known(other);
        if other.unknown_from.is_some() {
            self.unknown_from = Some(0);
        }
    }

    /// Whether `character` has a meaning of the program's own, alone or after `#`.
    pub fn has(&self, character: char) -> bool {
        let marks = [Mark::Plain(character), Mark::Dispatched(character.to_ascii_lowercase())];
        marks.iter().any(|mark| self.of_text.contains(mark) || self.of_forms.contains(mark))
    }

    /// The offset of the first thing among `tokens`, of `text`, that may begin text which a reader
    /// macro takes as it stands.
    pub(super) fn first_use(&self, text: &str, tokens: &[Token]) -> Option<usize> {
        tokens.iter().find_map(|token| {
            if self.unknown_from.is_some_and(|from| from <= token.start) {
                return Some(token.start);
            }
            let mut marks = marks_in(token).into_iter().map(|(at, mark)| (token.start + at, mark));
            marks.find(|&(at, mark)| self.may_read_text(mark, &text[at..])).map(|(at, _)| at)
        })
    }

    /// `rest` is the text from `mark` on.
    fn may_read_text(&self, mark: Mark, rest: &str) -> bool {
        if self.of_text.contains(&mark) {
            return true;
        }
        match mark {
            _ if self.of_forms.contains(&mark) => false,
            Mark::Dispatched(letter) => !STANDARD_DISPATCH.contains(letter),
            Mark::Plain(character) => BRACKETS.iter().any(|&(opener, closer)| {
                let ends = [closer, LINE_ENDS[0], LINE_ENDS[1]];
                character == opener && rest.chars().find(|it| ends.contains(it)) != Some(closer)
            }),
        }
    }
}

/// The characters of `token` that the reader looks up, each with its offset in the token.
fn marks_in(token: &Token) -> Vec<(usize, Mark)> {
    let looked_up = match token.kind {
        TokenKind::LineComment if token.start == 0 && token.text.starts_with("#!") => "",
        TokenKind::LineComment if token.text.starts_with(';') => ";",
        TokenKind::LineComment | TokenKind::BlockComment => &token.text[..2],
        TokenKind::String => &token.text[..=token.prefix.len()],
        TokenKind::Open | TokenKind::Close | TokenKind::Atom => token.text,
    };
    let (mut marks, mut characters) = (Vec::new(), looked_up.char_indices());
    let (mut is_at_start, mut is_in_bars) = (true, false);
    while let Some((at, character)) = characters.next() {
        if !is_in_bars {
            marks.push((at, Mark::Plain(character)));
        }
        let mut last = character;
        if character == '#' && is_at_start {
            // A token ends before these, so the next one has them.
            last = characters.find(|(_, it)| !it.is_ascii_digit()).map_or('\'', |(_, it)| it);
            marks.push((at, Mark::Dispatched(last.to_ascii_lowercase())));
        }
        match last {
            '\\' => _ = characters.next(),
            '|' => is_in_bars = !is_in_bars,
            _ => {}
        }
        is_at_start &= "'`,@".contains(last) || character == '#' && ".=+-".contains(last);
    }
    marks
}

/// The character that `part` spells, if it is a plain one or the space.
fn character_of(part: Part) -> Option<char> {
    let name = part.text().strip_prefix("#\\")?;
    if name.eq_ignore_ascii_case("space") { Some(' ') } else { name.parse().ok() }
}

/// Whether `function` is written out in `outline`, and does nothing with its stream but read forms.
fn reads_forms(outline: &Outline, function: Part) -> bool {
    if function.is_form_of(&["get-macro-character"]) {
        return function.child(1).and_then(character_of).is_some_and(|it| "()'".contains(it));
    }
    let is_definition = |form: &Part| {
        form.is_form_of(&["defun"]) && form.child(1).and_then(Part::name) == function.name()
    };
    let lambda_list = if function.is_form_of(&["lambda"]) {
        function.child(1)
    } else if function.name().is_some() && matches!(function.prefix(), "'" | "#'") {
        outline.parts().rfind(is_definition).and_then(|form| form.child(2))
    } else {
        None
    };
    let Some(lambda_list) = lambda_list else { return false };
    let Some(stream) = lambda_list.operator().filter(|name| !name.starts_with(['&', '*'])) else {
        return false;
    };
    let body = std::iter::successors(lambda_list.next(), |it| it.next());
    let code = body.filter(|form| !form.is_form_of(&["declare"])).flat_map(Part::and_descendants);
    code.filter(|part| part.is_named(&stream))
        .all(|used| used.parent().is_some_and(|call| call.is_form_of(FORM_READERS)))
}
