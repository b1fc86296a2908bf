//! From bytes to text, whatever editor or spreadsheet saved them.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

/// Tells the detector to expect a Western language. One accented letter is too little to go by
/// otherwise, while a few words of Russian or Chinese still outweigh this.
const EXPECTED_DOMAIN: &[u8] = b"edu";

/// A text, and how it was saved.
pub struct Decoded {
    /// Without the byte order mark, and with the line ends that it had. Bytes that the encoding
    /// does not allow are U+FFFD.
    pub text: String,
    pub encoding: &'static Encoding,
    pub(crate) has_byte_order_mark: bool,
}

/// Decodes `bytes` as the `named` encoding, or else as their byte order mark says, or else as
/// they look.
pub fn decode(bytes: &[u8], named: Option<&'static Encoding>) -> Decoded {
    let mark = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    let encoding = named.or(mark).unwrap_or_else(|| guess(bytes, true));
    let (text, _) = encoding.decode_with_bom_removal(bytes);
    Decoded { text: text.into_owned(), encoding, has_byte_order_mark: mark == Some(encoding) }
}

/// The encoding that `bytes` look like. Unless `is_whole`, they may stop inside a character.
pub fn guess(bytes: &[u8], is_whole: bool) -> &'static Encoding {
    // The detector says the same of valid UTF-8, but hundreds of times more slowly.
    match simdutf8::compat::from_utf8(bytes) {
        Err(error) if is_whole || error.error_len().is_some() => {}
        _ => return UTF_8,
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, is_whole);
    detector.guess(Some(EXPECTED_DOMAIN), Utf8Detection::Allow)
}

impl Decoded {
    /// The bytes of `text` saved as this was, unless the encoding lacks one of its characters.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let text = if self.has_byte_order_mark { format!("\u{feff}{text}") } else { text.into() };
        // `encoding_rs` reads UTF-16, but does not write it.
        if self.encoding == encoding_rs::UTF_16LE {
            return Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
        }
        if self.encoding == encoding_rs::UTF_16BE {
            return Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
        }
        let (bytes, _, lacks_a_character) = self.encoding.encode(&text);
        if lacks_a_character { None } else { Some(bytes.into_owned()) }
    }
}

#[cfg(test)]
mod tests {
    use super::decode;

    fn latin1(text: &str) -> Vec<u8> {
        text.chars().map(|character| character as u8).collect()
    }

    #[test]
    fn one_latin1_character_is_read_as_such_wherever_it_stands() {
        let places = [
            "; _\n",
            "; caf_\n(f)",
            "; ma_ana\n",
            "; _tat\n",
            "(f \"_\")",
            "(f \"Jos_\")",
            "#\\_",
            "_",
            "; M_LLER\n",
            "; a _ b",
            "Garc_a,7\r\n",
            "(defun a_o ())",
            "; 20_C",
            "; _Que",
        ];
        let mut misread = Vec::new();
        for place in places {
            for character in '\u{a0}'..='\u{ff}' {
                let text = place.replace('_', &character.to_string());
                let decoded = decode(&latin1(&text), None);
                if decoded.text != text {
                    misread.push((text, decoded.encoding.name()));
                }
            }
        }
        assert_eq!(misread, []);
    }

    #[test]
    fn other_code_pages_are_recognised() {
        assert_eq!(decode(b"; \x93a\x94 \x805", None).text, "; “a” €5");
        let russian = b"; \xcf\xee\xe8\xf1\xea \xe2 \xf8\xe8\xf0\xe8\xed\xf3\n";
        assert_eq!(decode(russian, None).text, "; Поиск в ширину\n");
    }

    #[test]
    fn a_named_encoding_is_obeyed() {
        assert_eq!(decode(b"\xd0\xd2\xc9", Some(encoding_rs::KOI8_R)).text, "при");
        assert_eq!(decode(b"\xff\xfea", Some(encoding_rs::WINDOWS_1252)).text, "ÿþa");
    }

    #[test]
    fn a_text_is_saved_as_it_was_found() {
        let savings: [&[u8]; 5] = [
            b"n\xc3\xa9\r\n",
            b"\xef\xbb\xbfn\xc3\xa9\r\n",
            b"n\xe9\r\n",
            b"\xff\xfen\0\xe9\0\r\0\n\0",
            b"\xfe\xff\0n\0\xe9\0\r\0\n",
        ];
        for bytes in savings {
            let decoded = decode(bytes, None);
            assert_eq!(decoded.text, "né\r\n");
            assert_eq!(decoded.encode("né\r\n").unwrap(), bytes);
        }
        assert_eq!(decode(b"n\xe9", None).encode("λ"), None);
    }
}
