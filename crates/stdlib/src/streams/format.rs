//! What `:external-format` asks for.

use super::encoding::Encoding;
use super::failure::{Attempt, Failure};
use runtime::value::{Error, Heap, Result, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct ExternalFormat {
    pub(super) encoding: Encoding,
    pub(super) basis: Basis,
    pub(super) newline: Newline,
    /// What stands for a character that the encoding lacks, and for bytes that it does not allow.
    pub(super) replacement: Option<char>,
}

/// Why a stream has the encoding that it has.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Basis {
    /// None was named, and nothing but ASCII has been seen.
    #[default]
    Assumed,
    Guessed,
    /// The file begins with a byte order mark, or will if it is written.
    Mark,
    Named,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Newline {
    /// Reads LF or CRLF, and writes LF.
    #[default]
    Either,
    /// CR is a character like any other.
    Lf,
    Crlf,
}

impl ExternalFormat {
    /// The meaning of a name, or of a list of a name and options.
    pub fn of(heap: &Heap, designator: Value) -> Result<ExternalFormat> {
        ExternalFormat::parse(heap, designator).ok_or_else(|| {
            Error::simple("rlisp does not have the external format ~S.", &[designator]).with_help(
                "it has :utf-8, :latin-1, :utf-16le and most code pages, also in a list such as \
                 (:ascii :replacement #\\? :newline :crlf)",
            )
        })
    }

    fn parse(heap: &Heap, designator: Value) -> Option<ExternalFormat> {
        let parts = heap.to_vec(designator).unwrap_or_else(|_| vec![designator]);
        let Some((&name, options)) = parts.split_first() else { return Some(Default::default()) };
        let word = |part| heap.designated_text(part).ok().map(|it| it.to_uppercase());
        let mut format = ExternalFormat::named(&word(name)?)?;
        for option in options.chunks(2) {
            let &[key, value] = option else { return None };
            match (word(key)?.as_str(), word(value)?.as_str()) {
                ("NEWLINE" | "EOL-STYLE", "LF" | "UNIX") => format.newline = Newline::Lf,
                ("NEWLINE" | "EOL-STYLE", "CRLF" | "DOS") => format.newline = Newline::Crlf,
                ("REPLACEMENT", _) => {
                    format.replacement = Some(heap.designated_text(value).ok()?.parse().ok()?);
                }
                _ => return None,
            }
        }
        Some(format)
    }

    fn named(name: &str) -> Option<ExternalFormat> {
        let basis = match name.replace('-', "").as_str() {
            "DEFAULT" => return Some(ExternalFormat::default()),
            // These names leave the order of the bytes open.
            "UTF16" | "UTF32" => Basis::Mark,
            _ => Basis::Named,
        };
        let encoding = Encoding::named(name)?;
        Some(ExternalFormat { encoding, basis, newline: Newline::Lf, replacement: None })
    }

    /// Whether the bytes of any text are those that Rust has for it.
    pub(super) fn is_verbatim(self) -> bool {
        self.encoding == Encoding::Utf8 && self.newline != Newline::Crlf
    }

    /// Adds the bytes of `text` to `bytes`, as far as the first character that has none.
    pub(super) fn encode(self, text: &str, bytes: &mut Vec<u8>) -> Attempt<()> {
        let ExternalFormat { encoding, replacement, .. } = self;
        for character in text.chars() {
            if character == '\n' && self.newline == Newline::Crlf {
                encoding.encode('\r', bytes);
            }
            let is_written = encoding.encode(character, bytes)
                || replacement.is_some_and(|it| encoding.encode(it, bytes));
            if !is_written {
                return Err(Failure::Lacking { character, encoding });
            }
        }
        Ok(())
    }
}
