//! From the bytes of a text file to its text, whatever editor saved it.

/// What Windows means by the bytes from 0x80, which Latin-1 leaves to control characters.
const WINDOWS_PUNCTUATION: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// Decodes UTF-16, or else UTF-8, in which any stray byte is taken as Latin-1. Every line end
/// becomes one newline.
pub(crate) fn decode(bytes: &[u8]) -> String {
    let body = &bytes[byte_order_mark(bytes).len()..];
    let text = match utf16_order(bytes) {
        Some(unit) => from_utf16(body, unit),
        None => from_utf8_or_latin1(body),
    };
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// The mark that `bytes` begin with, which may be empty.
pub(crate) fn byte_order_mark(bytes: &[u8]) -> &[u8] {
    match bytes {
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => &bytes[..2],
        [0xEF, 0xBB, 0xBF, ..] => &bytes[..3],
        _ => &[],
    }
}

#[cfg(feature = "cli")]
pub(crate) fn ascii_in_encoding_of(bytes: &[u8], ascii: &str) -> Vec<u8> {
    let Some(unit) = utf16_order(bytes) else { return ascii.into() };
    ascii.bytes().flat_map(|byte| unit([byte, 0]).to_le_bytes()).collect()
}

fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xFF, 0xFE, ..] => Some(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=255, 0, 1..=255, ..] => Some(u16::from_be_bytes),
        [1..=255, 0, 1..=255, 0, ..] => Some(u16::from_le_bytes),
        _ => None,
    }
}

fn from_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> String {
    let units = bytes.as_chunks().0.iter().map(|&pair| unit(pair));
    char::decode_utf16(units)
        .map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER))
        .collect()
}

fn from_utf8_or_latin1(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|&byte| from_latin1(byte)));
    }
    text
}

pub(crate) fn from_latin1(byte: u8) -> char {
    let index = usize::from(byte).checked_sub(0x80);
    index.and_then(|index| WINDOWS_PUNCTUATION.chars().nth(index)).unwrap_or(byte.into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::decode;

    #[test]
    fn windows_punctuation_and_unmarked_utf16_are_recognised() {
        assert_eq!(decode(b"\x80\x93a\x94\x9f\xa0"), "€“a”Ÿ\u{a0}");
        assert_eq!(decode(b"(\0)\0"), "()");
        assert_eq!(decode(b"\0(\0)"), "()");
    }

    proptest! {
        #![proptest_config(crate::seeded::config())]

        #[test]
        fn every_way_of_saving_a_text_reads_the_same(
            text in "[a-z()é ñ\n]{0,40}",
            line_end in prop::sample::select(vec!["\n", "\r\n", "\r"]),
        ) {
            let saved = text.replace('\n', line_end);
            let marked = format!("\u{FEFF}{saved}");
            let encodings: [Vec<u8>; 5] = [
                saved.bytes().collect(),
                marked.bytes().collect(),
                saved.chars().map(|character| character as u8).collect(),
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            ];
            for bytes in encodings {
                prop_assert_eq!(&decode(&bytes), &text);
            }
        }
    }
}
