//! The dispatching macro character `#`.

use super::reader::{Step, Waiting};
use super::{Reader, Readtable, named_character};
use crate::value::{
    ElementType, Equality, Error, Heap, NIL, Named, Result, T, Value, sym, too_deep,
};

/// A use of `#` that applies to the next form.
#[rustfmt::skip]
pub(super) enum Sharpsign {
    Vector { length: Option<usize> },
    Array { rank: Option<usize> },
    Evaluate,
    Complex,
    Structure,
    Pathname,
    /// The placeholder stands for the form until that has been read.
    Label { number: usize, placeholder: Value },
    Feature { wanted: bool },
    Skip,
    Keep,
}

impl Reader<'_> {
    pub(super) fn dispatch(
        &mut self,
        first: char,
        is_standard: bool,
        start: usize,
    ) -> Result<Step> {
        let mut number = None::<usize>;
        let letter = loop {
            let character = self.next_within("a # form", start)?;
            let Some(digit) = character.to_digit(10) else { break character };
            let tens = number.unwrap_or(0).saturating_mul(10);
            number = Some(tens.saturating_add(digit as usize).min(usize::MAX >> 2));
        };
        let key = (first, letter.to_ascii_uppercase());
        match Readtable::current(self.heap()).and_then(|table| table.dispatch.get(&key)) {
            Some(it) if let Some(letter) = it.as_char() => self.sharpsign(letter, number, start),
            Some(&function) => self.user_macro(function, &[letter.into(), number.into()]),
            None if is_standard => self.sharpsign(key.1, number, start),
            None => Err(self.error(format!("{first}{letter} has no meaning in Lisp."), start)),
        }
    }

    /// Does what `#`, `number` and `letter`, just read, do in the standard syntax.
    pub fn read_sharpsign(&mut self, letter: char, number: Option<usize>) -> Result<Option<Value>> {
        Ok(self.run(|reader| reader.sharpsign(letter, number, 0))?.map(|(form, _)| form))
    }

    fn sharpsign(&mut self, letter: char, number: Option<usize>, start: usize) -> Result<Step> {
        let waiting = match (letter, number) {
            ('\'', _) => return Ok(Step::Begin(Waiting::Wrap(sym::FUNCTION))),
            ('|', _) => return self.skip_block_comment(start),
            ('!', None) if start == 0 => return self.skip_line(),
            ('\\' | ':' | '*' | 'B' | 'O' | 'X' | 'R', _) => {
                return self.prefixed_token(letter, number, start).map(Step::Form);
            }
            ('(', length) => self.unread('(').map(|()| Sharpsign::Vector { length })?,
            ('+' | '-', _) => {
                self.in_features += 1;
                Sharpsign::Feature { wanted: letter == '+' }
            }
            ('<', _) => {
                return Err(self.error("An object printed as #<...> cannot be read back.", start));
            }
            (')' | ' ' | '\n' | '\t', _) => {
                return Err(self.error("A # cannot stand alone.", start));
            }
            ('#', _) if self.is_suppressed() => return Ok(Step::Form(NIL)),
            ('=', _) if self.is_suppressed() => return Ok(Step::Nothing),
            _ if self.is_suppressed() => Sharpsign::Keep,
            ('.', _) => Sharpsign::Evaluate,
            ('C', _) => Sharpsign::Complex,
            ('S', _) => Sharpsign::Structure,
            ('P', _) => Sharpsign::Pathname,
            ('A', rank) => Sharpsign::Array { rank },
            ('=', Some(label)) if self.labelled(label.into()).is_none() => {
                let placeholder = self.host.heap_mut().new_symbol("LABEL");
                self.set_label(label, placeholder, placeholder)?;
                Sharpsign::Label { number: label, placeholder }
            }
            ('=', Some(label)) => {
                return Err(self.error(format!("#{label}= is used twice."), start));
            }
            ('#', Some(label)) => {
                let missing = || self.error(format!("No form is labelled #{label}=."), start);
                let object = self.labelled(label.into()).ok_or_else(missing)?;
                if object.is_symbol() && self.labelled(object).is_some() {
                    self.host.heap_mut().set_car(self.labels, T)?;
                }
                return Ok(Step::Form(object));
            }
            _ => {
                let error = self.error(format!("#{letter} has no meaning in Lisp."), start);
                let help = "a comment starts with `;`, and a character with `#\\`";
                return Err(error.with_help(help));
            }
        };
        Ok(Step::Begin(Waiting::Sharpsign(waiting)))
    }

    /// The object that a label's number, or its placeholder, stands for.
    fn labelled(&self, key: Value) -> Option<Value> {
        let (_, table) = self.heap().uncons(self.labels)?;
        self.heap().look_up(table.non_nil()?, key).ok()?
    }

    fn set_label(&mut self, number: usize, placeholder: Value, object: Value) -> Result<()> {
        let heap = self.host.heap_mut();
        let table =
            heap.cdr(self.labels)?.non_nil().unwrap_or_else(|| heap.new_table(Equality::Eq));
        heap.set_cdr(self.labels, table)?;
        heap.table_put(table, number.into(), object)?;
        heap.table_put(table, placeholder, object)
    }

    /// `form`, with each label's object in place of its placeholder. One walk does this for them
    /// all, at the end of the read: a walk for each would take quadratic time.
    pub(super) fn close_cycles(&mut self, form: Value) -> Result {
        if let Some((T, table)) = self.heap().uncons(self.labels) {
            (self.host.syntax_hooks().replace_placeholders)(self.host.heap_mut(), table, form)?;
        }
        Ok(form)
    }

    fn skip_block_comment(&mut self, start: usize) -> Result<Step> {
        let (mut depth, mut previous) = (1, ' ');
        while depth > 0 {
            let character = self.next_within("a #| comment", start)?;
            (depth, previous) = match (previous, character) {
                ('|', '#') => (depth - 1, ' '),
                ('#', '|') => (depth + 1, ' '),
                _ => (depth, character),
            };
        }
        Ok(Step::Nothing)
    }

    fn prefixed_token(&mut self, letter: char, number: Option<usize>, start: usize) -> Result {
        let first = match letter {
            '\\' => Some(self.next_within("a character", start)?),
            _ => self.next()?,
        };
        let token = self.token(first, letter == '\\')?;
        let text = &token.text[..];
        self.ended_in_token = true;
        let (value, expected) = match letter {
            _ if self.is_suppressed() => return Ok(NIL),
            '\\' if text.chars().count() == 1 => return Ok(first.into()),
            '\\' => (named_character(text).map(Value::from), "the name of a character"),
            ':' => (
                token.colons.is_empty().then(|| self.host.heap_mut().new_symbol(text)),
                "a plain name",
            ),
            '*' => {
                let bits = text.chars().map(|bit| Some(Value::fixnum(bit.to_digit(2)?.into())));
                let bits = bits.collect::<Option<_>>().filter(|_| !token.has_escapes);
                let vector = bits.map(|bits| self.vector(ElementType::Bit, bits, number, start));
                (vector.transpose()?, "a string of bits")
            }
            _ => {
                let radix = match (letter, number) {
                    ('B', _) => 2,
                    ('O', _) => 8,
                    ('X', _) => 16,
                    (_, Some(radix @ 2..=36)) => radix as u32,
                    _ => return Err(self.error("#R needs a radix from 2 to 36.", start)),
                };
                (self.number(text, radix, start)?, "a number in this radix")
            }
        };
        value.ok_or_else(|| self.error(format!("{text} is not {expected}."), start))
    }

    /// A vector whose last item is repeated up to `length`.
    fn vector(
        &mut self,
        element: ElementType,
        mut items: Vec<Value>,
        length: Option<usize>,
        start: usize,
    ) -> Result {
        let length = length.unwrap_or(items.len());
        if items.len() > length || (items.is_empty() && length > 0) {
            let message = format!("A vector of length {length} cannot have {} items.", items.len());
            return Err(self.error(message, start));
        }
        self.heap().reserve(length)?;
        items.resize(length, items.last().copied().into());
        Ok(self.host.heap_mut().new_vector(element, items))
    }

    pub(super) fn complete_sharpsign(
        &mut self,
        sharpsign: Sharpsign,
        form: Value,
        start: usize,
    ) -> Result<Step> {
        Ok(Step::Form(match sharpsign {
            Sharpsign::Feature { wanted } => {
                self.in_features -= 1;
                let is_kept = has_feature(self.heap(), form, 0)? == wanted;
                self.skipping += usize::from(!is_kept);
                let next = if is_kept { Sharpsign::Keep } else { Sharpsign::Skip };
                return Ok(Step::Begin(Waiting::Sharpsign(next)));
            }
            Sharpsign::Skip => {
                self.skipping -= 1;
                return Ok(Step::Nothing);
            }
            _ if self.is_suppressed() => NIL,
            Sharpsign::Keep => form,
            Sharpsign::Vector { length } => {
                let items = self.heap().to_vec(form);
                let items = items.map_err(|_| self.error("A vector cannot hold a dot.", start))?;
                self.vector(ElementType::Any, items, length, start)?
            }
            Sharpsign::Array { rank } => self.call(Named::ReadArray, &[rank.into(), form])?,
            Sharpsign::Evaluate if self.heap().special(sym::READ_EVAL).is_nil() => {
                return Err(self.error("#. is not allowed while *READ-EVAL* is false.", start));
            }
            Sharpsign::Evaluate => {
                let form = self.close_cycles(form)?;
                self.with_host(|host| host.evaluate(form))?
            }
            Sharpsign::Pathname => self.call(Named::ParseNamestring, &[form])?,
            Sharpsign::Complex => match self.heap().to_vec(form) {
                Ok(parts) if let [real, imaginary] = parts[..] => {
                    (self.host.syntax_hooks().complex)(self.host.heap_mut(), real, imaginary)?
                }
                _ => return Err(self.error("#C needs a list of two numbers.", start)),
            },
            Sharpsign::Structure => match self.heap().uncons(form) {
                Some((name, slots)) => self.call(Named::ReadStructure, &[name, slots])?,
                None => return Err(self.error("#S needs a list of a name and slots.", start)),
            },
            Sharpsign::Label { number, placeholder } => {
                if form == placeholder {
                    return Err(self.error("A label cannot stand for itself.", start));
                }
                self.set_label(number, placeholder, form)?;
                form
            }
        }))
    }
}

fn has_feature(heap: &Heap, feature: Value, depth: usize) -> Result<bool> {
    const DEEPEST: usize = 100;
    if feature.is_symbol() {
        return Ok(heap.elements(heap.special(sym::FEATURES)).any(|present| present == feature));
    }
    if depth > DEEPEST {
        return Err(too_deep());
    }
    let (operator, operands) =
        heap.uncons(feature).filter(|(o, _)| o.is_symbol()).unwrap_or((NIL, NIL));
    // What follows the deciding operand may be in another Lisp's own syntax.
    let mut outcomes = heap.elements(operands).map(|operand| has_feature(heap, operand, depth + 1));
    let mut first_but = |usual| outcomes.find(|it| !matches!(it, Ok(holds) if *holds == usual));
    match heap.name(operator) {
        "AND" => first_but(true).unwrap_or(Ok(true)),
        "OR" => first_but(false).unwrap_or(Ok(false)),
        "NOT" if let Some((operand, NIL)) = heap.uncons(operands) => {
            has_feature(heap, operand, depth + 1).map(|holds| !holds)
        }
        _ => Err(Error::new("READER-ERROR", "~S is not a feature expression.", &[feature])),
    }
}
