//! The directives that print one argument.

use std::borrow::Cow;

use super::directive::Use;
use super::numerals;
use super::run::Formatter;
use crate::characters::{expect_radix, is_graphic};
use crate::numbers::Real;
use crate::streams::needs_layout;
use crate::{prin1, princ};
use runtime::syntax;
use runtime::value::{NIL, Named, Package, Result, Value, sym};

impl Formatter<'_> {
    pub fn field(&mut self, used: &Use, argument: Value) -> Result<()> {
        match used.letter {
            'A' | 'S' => self.padded_object(used, argument),
            'D' => self.integer(used, argument, 10, 0),
            'B' => self.integer(used, argument, 2, 0),
            'O' => self.integer(used, argument, 8, 0),
            'X' => self.integer(used, argument, 16, 0),
            'R' => match used.value(0) {
                None => self.numeral(used, argument),
                Some(radix) => {
                    let refuse = |_| used.wrong_type(radix, "(integer 2 36)", "a radix up to 36");
                    self.integer(used, argument, expect_radix(Some(radix)).map_err(refuse)?, 1)
                }
            },
            'C' => self.character(used, argument),
            'P' => {
                let [one, many] = if used.at_sign { ["y", "ies"] } else { ["", "s"] };
                self.output.push(if argument == Value::fixnum(1) { one } else { many });
                Ok(())
            }
            'W' => self.write(used, argument),
            '/' => self.call_function(used, argument),
            _ => self.float(used, argument),
        }
    }

    fn padded_object(&mut self, used: &Use, argument: Value) -> Result<()> {
        if used.values.is_empty() && needs_layout(&self.vm.heap, argument) && argument.is_true() {
            let function = self.vm.heap.system_symbol(Named::FormatPrettily.name());
            return self
                .call_with_stream(function, &[argument, (used.letter == 'S').into()])
                .map(|_| ());
        }
        let is_plain = used.letter == 'A' && used.values.is_empty() && !used.colon;
        if is_plain && self.output.princ_atom(&self.vm.heap, argument) {
            return Ok(());
        }
        let text = match used.letter {
            _ if used.colon && argument.is_nil() => "()".to_string(),
            'A' => princ(self.vm, argument)?,
            _ => prin1(self.vm, argument)?,
        };
        if used.values.is_empty() {
            self.output.push(&text);
            return Ok(());
        }
        let least = used.count(2)?.unwrap_or(0);
        let short = used.count(0)?.unwrap_or(0).saturating_sub(text.chars().count() + least);
        let padding = least + if short > 0 { short.next_multiple_of(used.step(1, 1)?) } else { 0 };
        let (before, after) = if used.at_sign { ("", &*text) } else { (&*text, "") };
        self.output.push(before);
        if padding > 0 {
            self.repeat(used.pad(3)?, padding)?;
        }
        self.output.push(after);
        Ok(())
    }

    /// Prints an argument that is not the kind of number that its directive is for. CLISP puts it
    /// at the right of a field `width` wide, and SBCL at the left of one `sbcl_width` wide.
    pub fn unexpected(
        &mut self,
        argument: Value,
        radix: u32,
        width: usize,
        sbcl_width: usize,
    ) -> Result<()> {
        let bindings = [(sym::PRINT_BASE, Value::fixnum(radix.into())), (sym::PRINT_RADIX, NIL)];
        let text = self.vm.with_bindings(&bindings, |vm| princ(vm, argument))?;
        if self.vm.heap.follows_clisp() {
            return self.output.push_right(&self.vm.heap, &text, width, ' ');
        }
        self.output.push(&text);
        self.repeat(' ', sbcl_width.saturating_sub(text.chars().count()))
    }

    /// The parameters for the field begin at index `first`.
    fn integer(&mut self, used: &Use, argument: Value, radix: u32, first: usize) -> Result<()> {
        let width = used.count(first)?.unwrap_or(0);
        let mut buffer = itoa::Buffer::new();
        let plain = match Real::of(&self.vm.heap, argument) {
            Some(Real::Fixnum(n)) if radix == 10 => Some(Cow::from(buffer.format(n))),
            real => real
                .and_then(Real::to_integer)
                .map(|n| n.in_radix(radix as u8).to_string().to_uppercase().into()),
        };
        let text = match plain {
            None => return self.unexpected(argument, radix, width, 0),
            Some(plain) if !used.colon && !used.at_sign => plain,
            Some(plain) => {
                let plus = if used.at_sign { "+" } else { "" };
                let (sign, digits) = plain.strip_prefix('-').map_or((plus, &*plain), |d| ("-", d));
                let interval = if used.colon { used.step(first + 3, 3)? } else { usize::MAX };
                let mut text = sign.to_string();
                for (index, digit) in digits.char_indices() {
                    if index > 0 && (digits.len() - index).is_multiple_of(interval) {
                        text.push(used.character(first + 2)?.unwrap_or(','));
                    }
                    text.push(digit);
                }
                text.into()
            }
        };
        // Like SBCL and CLISP, it looks at a parameter only if that is needed.
        let pad =
            if width > 0 && text.chars().count() < width { used.pad(first + 1)? } else { ' ' };
        self.output.push_right(&self.vm.heap, &text, width, pad)
    }

    fn numeral(&mut self, used: &Use, argument: Value) -> Result<()> {
        let n = Real::of(&self.vm.heap, argument).and_then(Real::to_integer);
        let n = n.ok_or_else(|| used.wrong_type(argument, "integer", "an integer"))?;
        let too_big = "This number is too big to have a name in English.";
        let text = match (used.at_sign, used.colon) {
            (false, false) => numerals::cardinal(&n).ok_or(too_big),
            (false, true) => numerals::ordinal(&n).ok_or(too_big),
            (true, false) => numerals::roman(&n).ok_or("Roman numerals run from 1 to 3999."),
            (true, true) => numerals::old_roman(&n).ok_or("Old Roman numerals run from 1 to 4999."),
        };
        self.output.push(&text.map_err(|message| used.error(message))?);
        Ok(())
    }

    fn character(&mut self, used: &Use, argument: Value) -> Result<()> {
        let refuse = || used.wrong_type(argument, "character", "a character");
        let character = argument.as_char().ok_or_else(refuse)?;
        let text = if used.at_sign && !used.colon {
            prin1(self.vm, argument)?
        } else {
            let needs_name = used.colon && (character == ' ' || !is_graphic(character));
            let name = needs_name.then(|| syntax::character_name(character)).flatten();
            name.unwrap_or_else(|| character.to_string())
        };
        self.output.push(&text);
        Ok(())
    }

    /// `~W`
    fn write(&mut self, used: &Use, argument: Value) -> Result<()> {
        let function = self.vm.heap.system_symbol(Named::FormatWrite.name());
        let arguments = [argument, used.colon.into(), used.at_sign.into()];
        self.call_with_stream(function, &arguments).map(|_| ())
    }

    /// `~/name/`
    fn call_function(&mut self, used: &Use, argument: Value) -> Result<()> {
        let full_name = used.text.to_uppercase();
        let (package, name) = match full_name.split_once(':') {
            None => (Package::USER, &*full_name),
            Some((prefix, name)) => {
                let refuse = || used.error(&format!("There is no package named {prefix}."));
                let package = self.vm.heap.find_package(prefix).ok_or_else(refuse)?;
                (package, name.strip_prefix(':').unwrap_or(name))
            }
        };
        let function = self.vm.heap.intern(package, name);
        let arguments = [&[argument, used.colon.into(), used.at_sign.into()], &used.values[..]];
        self.call_with_stream(function, &arguments.concat()).map(|_| ())
    }
}
