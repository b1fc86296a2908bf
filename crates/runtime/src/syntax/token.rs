//! Reading tokens, and making symbols and numbers of them.

use super::number::{Numeral, radix_in};
use super::{Case, Reader, Readtable, Syntax, nearest_name};
use crate::value::{
    Cause, Host, NIL, Named, Package, Result, Value, Visibility, downcase, sym, upcase,
};

#[derive(Default)]
pub(super) struct Token {
    pub text: String,
    pub has_escapes: bool,
    /// The offsets of the colons that were not escaped.
    pub colons: Vec<usize>,
}

/// The package called `name`. A few, such as ASDF, are loaded when they are first mentioned.
pub fn mentioned_package(host: &mut dyn Host, name: &str) -> Result<Option<Value>> {
    if let Some(package) = host.heap().find_package(name) {
        return Ok(Some(package));
    }
    let text = host.heap_mut().new_string(name);
    host.call_named(Named::PackageOnDemand, &[text])?;
    Ok(host.heap().find_package(name))
}

impl Reader<'_> {
    /// Reads a token that begins with `first`. If `is_escaped`, that is taken as it stands.
    pub(super) fn token(&mut self, first: Option<char>, is_escaped: bool) -> Result<Token> {
        let start = self.position();
        let mut letters = smallvec::SmallVec::<[(char, bool); 32]>::new();
        let (mut next, mut in_bars, mut has_escapes) = (first, false, is_escaped);
        if let (Some(first), true) = (first, is_escaped) {
            letters.push((first, true));
            next = self.next()?;
        }
        while let Some(character) = next {
            match self.syntax(character) {
                Syntax::SingleEscape => {
                    letters.push((self.next_within("an escape", start)?, true));
                    has_escapes = true;
                }
                Syntax::MultipleEscape => (in_bars, has_escapes) = (!in_bars, true),
                _ if in_bars => letters.push((character, true)),
                Syntax::Whitespace | Syntax::Macro { terminates: true, .. } => {
                    self.unread(character)?;
                    break;
                }
                _ => letters.push((character, false)),
            }
            if letters.spilled() {
                self.heap().reserve(2 * letters.len())?;
            }
            next = self.next()?;
        }
        if in_bars {
            return Err(self.unclosed("a symbol between bars", start.saturating_sub(1)));
        }
        let case = Readtable::current(self.heap()).map_or(Case::Upcase, |table| table.case);
        Ok(Token::new(&letters, has_escapes, case))
    }

    /// The symbol that the whole of the input spells, if it does. No macro character is run.
    pub fn read_lone_symbol(&mut self) -> Result<Option<Value>> {
        let first = self.next()?;
        let token = self.token(first, false)?;
        if first.is_none() || self.next()?.is_some() {
            return Ok(None);
        }
        if let (Some(name), [1]) = (token.text.strip_prefix("#:"), &token.colons[..]) {
            return Ok(Some(self.host.heap_mut().new_symbol(name)));
        }
        Ok(Some(self.atom(&token, 0)?).filter(|atom| atom.is_symbol()))
    }

    pub(super) fn atom(&mut self, token: &Token, start: usize) -> Result {
        if self.is_suppressed() {
            return Ok(NIL);
        }
        let text = &token.text[..];
        if !token.has_escapes {
            if let Some(number) = self.number(text, radix_in(self.heap(), sym::READ_BASE), start)? {
                return Ok(number);
            }
            if text.bytes().all(|byte| byte == b'.') {
                let message = "A dot can only stand before the last item of a list.";
                return Err(self.error(message, start));
            }
        }
        match token.colons[..] {
            [] => {
                let package = self.package();
                Ok(self.host.heap_mut().intern(package, text))
            }
            [at] => self.qualified(&text[..at], &text[at + 1..], Visibility::External, start),
            [at, next] if next == at + 1 => {
                self.qualified(&text[..at], &text[next + 1..], Visibility::Internal, start)
            }
            _ => Err(self.error(format!("The name {text} has too many colons."), start)),
        }
    }

    pub(super) fn number(&mut self, text: &str, radix: u32, start: usize) -> Result<Option<Value>> {
        let value = Numeral::parse(text, radix).map(|numeral| numeral.value(self.host.heap_mut()));
        value.transpose().map_err(|cause| self.error(format!("{text:.40} {cause}."), start))
    }

    fn qualified(&mut self, prefix: &str, name: &str, asked: Visibility, start: usize) -> Result {
        let found = if prefix.is_empty() {
            Some(Package::KEYWORD)
        } else {
            mentioned_package(self.host, prefix)?
        };
        let Some(package) = found else {
            let error = self.error(format!("There is no package named {prefix}."), start);
            return Err(error.with_help("a colon in a name ends the name of a package"));
        };
        if asked == Visibility::Internal || package == Package::KEYWORD {
            return Ok(self.host.heap_mut().intern(package, name));
        }
        match self.heap().find_symbol(package, name) {
            Some((symbol, Visibility::External)) => Ok(symbol),
            Some(_) => Err(self
                .error(format!("The package {prefix} does not export {name}."), start)
                .with_help(format!("write {prefix}::{name}, or export the name"))),
            // A name that only SBCL or CLISP has must not stop the rest of a file from loading.
            None if matches!(package, Package::EXT | Package::MOP) => {
                Ok(self.host.heap_mut().intern_external(package, name))
            }
            None => {
                let error = self.error(format!("The package {prefix} has no {name}."), start);
                let present = self.heap().package(package).present.iter();
                let exported = present.filter(|(_, it)| it.1 == Visibility::External);
                let mut names: Vec<_> = exported.map(|(name, _)| name).collect();
                names.sort_unstable();
                Err(match nearest_name(name, names) {
                    Some(near) => error
                        .caused_by(Cause::Misspelling)
                        .with_help(format!("did you mean `{prefix}:{near}`?").to_lowercase()),
                    None => error,
                })
            }
        }
    }
}

impl Token {
    fn new(letters: &[(char, bool)], has_escapes: bool, case: Case) -> Token {
        let plain = || letters.iter().filter(|(_, is_escaped)| !is_escaped).map(|&(c, _)| c);
        let case = match case {
            Case::Invert if !plain().any(char::is_uppercase) => Case::Upcase,
            Case::Invert if !plain().any(char::is_lowercase) => Case::Downcase,
            other => other,
        };
        let mut token = Token { has_escapes, ..Token::default() };
        token.text.reserve(letters.len());
        for &(letter, is_escaped) in letters {
            if letter == ':' && !is_escaped {
                token.colons.push(token.text.len());
            }
            token.text.push(match case {
                Case::Upcase if !is_escaped => upcase(letter),
                Case::Downcase if !is_escaped => downcase(letter),
                _ => letter,
            });
        }
        token
    }
}
