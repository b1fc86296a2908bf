//! The encodings that `:external-format` can ask for.

use std::io;

use crate::builtins::files::decode;
use crate::value::{Heap, Value};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Encoding {
    #[default]
    Utf8,
    Ascii,
    Latin1,
    Windows1252,
    /// Units of two or four bytes.
    Wide {
        bytes: usize,
        is_big_endian: bool,
    },
}

/// Each encoding with its names. The first is the usual one, and hyphens do not count.
const ENCODINGS: [(Encoding, &str); 8] = [
    (Encoding::Utf8, "UTF-8 DEFAULT"),
    (Encoding::Ascii, "US-ASCII ASCII"),
    (Encoding::Latin1, "LATIN-1 ISO-8859-1"),
    (Encoding::Windows1252, "CP1252 WINDOWS-1252"),
    (Encoding::Wide { bytes: 2, is_big_endian: false }, "UTF-16LE UTF-16 UCS-2LE UCS-2"),
    (Encoding::Wide { bytes: 2, is_big_endian: true }, "UTF-16BE UCS-2BE"),
    (Encoding::Wide { bytes: 4, is_big_endian: false }, "UTF-32LE UTF-32 UCS-4LE UCS-4"),
    (Encoding::Wide { bytes: 4, is_big_endian: true }, "UTF-32BE UCS-4BE"),
];

fn from_latin1(byte: u8) -> char {
    let bytes = [byte];
    encoding_rs::WINDOWS_1252.decode(&bytes).0.chars().next().unwrap_or_default()
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct ExternalFormat {
    encoding: Encoding,
    /// What is written for a character that the encoding lacks.
    replacement: Option<char>,
    is_crlf: bool,
}

impl ExternalFormat {
    /// The meaning of a name, or of a list of a name and options, if all of it is known.
    pub fn named(heap: &Heap, designator: Value) -> Option<ExternalFormat> {
        let mut format = ExternalFormat::default();
        for part in heap.to_vec(designator).unwrap_or_else(|_| vec![designator]) {
            let name = heap.designated_text(part).ok()?;
            let is_name = |it: &str| it.replace('-', "") == name.to_uppercase().replace('-', "");
            match name.as_str() {
                "REPLACEMENT" | "NEWLINE" | "EOL-STYLE" | "LF" | "UNIX" => {}
                "CRLF" | "DOS" => format.is_crlf = true,
                _ if name.chars().count() == 1 => format.replacement = name.chars().next(),
                _ => format.encoding = ENCODINGS.iter().find(|it| it.1.split(' ').any(is_name))?.0,
            }
        }
        Some(format)
    }

    pub(super) fn name(self) -> &'static str {
        let found = ENCODINGS.iter().find(|(encoding, _)| *encoding == self.encoding);
        found.and_then(|(_, names)| names.split(' ').next()).unwrap_or_default()
    }

    pub(super) fn is_utf8(self) -> bool {
        self.encoding == Encoding::Utf8
    }

    /// A character that it lacks stays UTF-8, so that nothing is lost and no program fails.
    pub(super) fn encode(self, text: &str) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(text.len());
        for character in text.chars() {
            let before = (character == '\n' && self.is_crlf).then_some('\r');
            for character in before.into_iter().chain([character]) {
                let encoded = self.bytes_of(character).or_else(|| self.bytes_of(self.replacement?));
                bytes.extend(encoded.unwrap_or_else(|| character.to_string().into()));
            }
        }
        bytes
    }

    fn bytes_of(self, character: char) -> Option<Vec<u8>> {
        let byte = match self.encoding {
            Encoding::Utf8 => return Some(character.to_string().into()),
            Encoding::Wide { bytes, is_big_endian } => {
                let mut pair = [0; 2];
                let units: Vec<u32> = match bytes {
                    2 => character.encode_utf16(&mut pair).iter().map(|&it| it.into()).collect(),
                    _ => vec![character.into()],
                };
                let place = |index| if is_big_endian { bytes - 1 - index } else { index };
                let split = |unit: u32| (0..bytes).map(move |it| unit.to_le_bytes()[place(it)]);
                return Some(units.into_iter().flat_map(split).collect());
            }
            Encoding::Ascii => u8::try_from(character).ok().filter(u8::is_ascii),
            Encoding::Latin1 => u8::try_from(character).ok(),
            Encoding::Windows1252 => (0..=u8::MAX).find(|&byte| from_latin1(byte) == character),
        };
        byte.map(|byte| vec![byte])
    }

    /// Reads a character of any encoding but UTF-8. `fill` says whether it filled its buffer.
    pub(super) fn read_char(
        self,
        mut fill: impl FnMut(&mut [u8]) -> io::Result<bool>,
    ) -> io::Result<Option<char>> {
        let (bytes, is_big_endian) = match self.encoding {
            Encoding::Wide { bytes, is_big_endian } => (bytes, is_big_endian),
            _ => (1, false),
        };
        let mut unit = || -> io::Result<Option<u32>> {
            let mut buffer = [0; 4];
            let is_full = fill(&mut buffer[..bytes])?;
            if is_big_endian {
                buffer[..bytes].reverse();
            }
            Ok(is_full.then_some(u32::from_le_bytes(buffer)))
        };
        let character = match unit()? {
            None => return Ok(None),
            Some(byte) if self.encoding == Encoding::Windows1252 => Some(from_latin1(byte as u8)),
            Some(high @ 0xD800..0xDC00) => {
                let pair = [high as u16, unit()?.unwrap_or(0) as u16];
                char::decode_utf16(pair).next().and_then(Result::ok)
            }
            Some(code) => char::from_u32(code),
        };
        Ok(character.or(Some(char::REPLACEMENT_CHARACTER)))
    }

    /// The text of an input file. Only a wide encoding is taken on trust: the others show.
    pub(super) fn decode(self, mut bytes: &[u8]) -> String {
        let is_wide = matches!(self.encoding, Encoding::Wide { .. });
        let is_marked = bytes.starts_with(&[0xFE, 0xFF]) || bytes.starts_with(&[0xEF, 0xBB]);
        if !is_wide || is_marked {
            return decode(bytes);
        }
        let mut fill = |buffer: &mut [u8]| Ok(io::Read::read_exact(&mut bytes, buffer).is_ok());
        let text: String = std::iter::from_fn(|| self.read_char(&mut fill).ok()?).collect();
        decode(text.as_bytes())
    }
}
