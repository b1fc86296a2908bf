//! The encodings that a file stream can have, a character at a time.
//!
//! `encoding_rs` has the code pages. It follows the web's standard, which has no UTF-32, does not
//! write UTF-16, and takes ASCII and Latin-1 for Windows-1252, so those are here.

use std::fmt;
use std::ops::RangeInclusive;

use encoding_rs::{DecoderResult, Encoding as CodePage};

pub(super) const BYTE_ORDER_MARK: char = '\u{feff}';
/// No encoding takes more bytes for a character.
const MOST_BYTES: usize = 4;
/// Control characters in ISO 8859, where Windows has punctuation.
const ISO_CONTROLS: RangeInclusive<u32> = 0x80..=0x9F;
const HIGH_SURROGATES: RangeInclusive<u32> = 0xD800..=0xDBFF;

#[derive(Clone, Copy, Default, PartialEq, Eq, Debug)]
pub enum Encoding {
    #[default]
    Utf8,
    Ascii,
    Page(&'static CodePage),
    /// The part of ISO 8859 that this code page of Windows extends.
    Iso(&'static CodePage),
    Wide(Width, ByteOrder),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Width {
    Ucs2,
    Utf16,
    Utf32,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ByteOrder {
    Little,
    Big,
}

/// What some bytes begin with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Decoded {
    /// With its length in bytes.
    Character(char, usize),
    /// Nothing, or only the start of a character.
    CutShort,
    /// So many bytes that are no character.
    Invalid(usize),
}

/// The names that `encoding_rs` lacks, or takes otherwise than Lisps do. The first is the usual
/// one, and hyphens do not count.
static NAMES: [(Encoding, &str); 19] = {
    use ByteOrder::{Big, Little};
    use Encoding::{Ascii, Iso, Page, Utf8, Wide};
    use encoding_rs as pages;
    [
        (Utf8, "UTF-8"),
        (Ascii, "US-ASCII ASCII"),
        (Iso(&pages::WINDOWS_1252_INIT), "LATIN-1 ISO-8859-1"),
        (Iso(&pages::WINDOWS_1254_INIT), "ISO-8859-9 LATIN-5"),
        (Iso(&pages::WINDOWS_874_INIT), "ISO-8859-11"),
        (Page(&pages::WINDOWS_1252_INIT), "CP1252 WINDOWS-1252"),
        (Page(&pages::WINDOWS_1254_INIT), "CP1254 WINDOWS-1254"),
        (Page(&pages::WINDOWS_874_INIT), "CP874 WINDOWS-874"),
        (Page(&pages::ISO_8859_15_INIT), "LATIN-9"),
        (Page(&pages::MACINTOSH_INIT), "MAC-ROMAN"),
        (Page(&pages::SHIFT_JIS_INIT), "SHIFT_JIS CP932"),
        (Page(&pages::EUC_JP_INIT), "EUC-JP"),
        (Page(&pages::GBK_INIT), "GBK CP936"),
        (Wide(Width::Ucs2, Little), "UCS-2LE UCS-2"),
        (Wide(Width::Ucs2, Big), "UCS-2BE"),
        (Wide(Width::Utf16, Little), "UTF-16LE UTF-16"),
        (Wide(Width::Utf16, Big), "UTF-16BE"),
        (Wide(Width::Utf32, Little), "UTF-32LE UTF-32 UCS-4LE UCS-4"),
        (Wide(Width::Utf32, Big), "UTF-32BE UCS-4BE"),
    ]
};

impl Encoding {
    /// The encoding whose name, in upper case, is `name`.
    pub(super) fn named(name: &str) -> Option<Encoding> {
        let bare = name.replace('-', "");
        let has_name = |names: &str| names.split(' ').any(|it| it.replace('-', "") == bare);
        if let Some(&(encoding, _)) = NAMES.iter().find(|(_, names)| has_name(names)) {
            return Some(encoding);
        }
        let page = CodePage::for_label(name.as_bytes()).or(CodePage::for_label(bare.as_bytes()))?;
        // In the others, what a byte means depends on those before it.
        let is_stateless = page.is_ascii_compatible();
        // A name that leads to one of these may have meant ASCII or ISO 8859.
        let is_ambiguous = NAMES.iter().any(|&(encoding, _)| encoding == Encoding::Iso(page));
        (is_stateless && !is_ambiguous).then(|| page.into())
    }

    /// Whether each byte below 128 that begins a character is that character.
    pub(super) fn extends_ascii(self) -> bool {
        !matches!(self, Encoding::Wide(..))
    }

    pub(super) fn decode(self, bytes: &[u8]) -> Decoded {
        let bytes = &bytes[..bytes.len().min(MOST_BYTES)];
        let Some(&first) = bytes.first() else { return Decoded::CutShort };
        match self {
            Encoding::Wide(width, order) => decode_wide(width, order, bytes),
            _ if first.is_ascii() => Decoded::Character(first.into(), 1),
            Encoding::Utf8 => decode_utf8(bytes),
            Encoding::Ascii => Decoded::Invalid(1),
            Encoding::Iso(_) if ISO_CONTROLS.contains(&first.into()) => {
                Decoded::Character(first.into(), 1)
            }
            Encoding::Iso(page) | Encoding::Page(page) => decode_page(page, bytes),
        }
    }

    /// Adds the bytes of `character` to `bytes`, and says whether the encoding has it.
    pub(super) fn encode(self, character: char, bytes: &mut Vec<u8>) -> bool {
        let mut utf8 = [0; MOST_BYTES];
        let text = &*character.encode_utf8(&mut utf8);
        match self {
            Encoding::Wide(Width::Ucs2, _) if character.len_utf16() > 1 => return false,
            Encoding::Wide(Width::Utf32, order) => {
                order.put(&u32::from(character).to_le_bytes(), bytes);
            }
            Encoding::Wide(_, order) => {
                text.encode_utf16().for_each(|unit| order.put(&unit.to_le_bytes(), bytes));
            }
            _ if self == Encoding::Utf8 || character.is_ascii() => bytes.extend(text.as_bytes()),
            Encoding::Iso(_) if ISO_CONTROLS.contains(&character.into()) => {
                bytes.push(character as u8);
            }
            Encoding::Iso(page) | Encoding::Page(page) => {
                // For a character that it lacks, the library writes a likeness or an escape.
                let (encoded, ..) = page.encode(text);
                if self.decode(&encoded) != Decoded::Character(character, encoded.len()) {
                    return false;
                }
                bytes.extend(&*encoded);
            }
            Encoding::Utf8 | Encoding::Ascii => return false,
        }
        true
    }
}

impl From<&'static CodePage> for Encoding {
    fn from(page: &'static CodePage) -> Encoding {
        match page.name() {
            "UTF-8" => Encoding::Utf8,
            "UTF-16LE" => Encoding::Wide(Width::Utf16, ByteOrder::Little),
            "UTF-16BE" => Encoding::Wide(Width::Utf16, ByteOrder::Big),
            _ => Encoding::Page(page),
        }
    }
}

/// The name of its keyword.
impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (NAMES.iter().find(|(encoding, _)| encoding == self), self) {
            (None, Encoding::Page(page)) => f.write_str(&page.name().to_uppercase()),
            (found, _) => f.write_str(found.and_then(|it| it.1.split(' ').next()).unwrap_or("")),
        }
    }
}

impl ByteOrder {
    fn put(self, little_endian: &[u8], bytes: &mut Vec<u8>) {
        match self {
            ByteOrder::Little => bytes.extend(little_endian),
            ByteOrder::Big => bytes.extend(little_endian.iter().rev()),
        }
    }

    fn get(self, bytes: &[u8]) -> u32 {
        let shift_in = |unit: u32, &byte: &u8| unit << u8::BITS | u32::from(byte);
        match self {
            ByteOrder::Little => bytes.iter().rev().fold(0, shift_in),
            ByteOrder::Big => bytes.iter().fold(0, shift_in),
        }
    }
}

fn decode_utf8(bytes: &[u8]) -> Decoded {
    if let Some(character) = bytes.utf8_chunks().next().and_then(|it| it.valid().chars().next()) {
        return Decoded::Character(character, character.len_utf8());
    }
    let invalid_length = str::from_utf8(bytes).err().and_then(|error| error.error_len());
    invalid_length.map_or(Decoded::CutShort, Decoded::Invalid)
}

fn decode_wide(width: Width, order: ByteOrder, bytes: &[u8]) -> Decoded {
    let size = if width == Width::Utf32 { size_of::<u32>() } else { size_of::<u16>() };
    let mut units = bytes.chunks_exact(size).map(|unit| order.get(unit));
    let Some(first) = units.next() else { return Decoded::CutShort };
    let (character, length) = if width == Width::Utf16 && HIGH_SURROGATES.contains(&first) {
        let Some(second) = units.next() else { return Decoded::CutShort };
        (char::decode_utf16([first as u16, second as u16]).next().and_then(Result::ok), 2 * size)
    } else {
        (char::from_u32(first), size)
    };
    character.map_or(Decoded::Invalid(size), |character| Decoded::Character(character, length))
}

/// Feeds a decoder one byte after another, until it gives something.
fn decode_page(page: &'static CodePage, bytes: &[u8]) -> Decoded {
    let mut decoder = page.new_decoder_without_bom_handling();
    let mut units = [0; MOST_BYTES];
    for (index, &byte) in bytes.iter().enumerate() {
        let (result, _, count) =
            decoder.decode_to_utf16_without_replacement(&[byte], &mut units, false);
        let mut characters = char::decode_utf16(units[..count].iter().copied()).flatten();
        match (result, characters.next(), characters.next()) {
            (DecoderResult::InputEmpty, None, _) => {}
            (DecoderResult::InputEmpty, Some(character), None) => {
                return Decoded::Character(character, index + 1);
            }
            _ => return Decoded::Invalid(1),
        }
    }
    Decoded::CutShort
}
