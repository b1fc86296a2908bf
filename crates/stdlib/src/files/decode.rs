//! The text of a source file, whatever system it was saved on.

use runtime::system::text;

/// The text of a source file, with each line end as one newline.
pub fn decode(bytes: &[u8]) -> String {
    with_newlines(text::decode(bytes, None).text)
}

/// Makes each line end one newline. A lone CR is data, unless it is what ends the first line, as
/// it does in a file from an old Mac.
pub fn with_newlines(text: String) -> String {
    if !text.contains('\r') {
        return text;
    }
    let text = text.replace("\r\n", "\n");
    let first_line_end = code_characters(&text).find(|&it| it == '\r' || it == '\n');
    if first_line_end == Some('\r') { text.replace('\r', "\n") } else { text }
}

/// Whether `text` has a NUL where no program has one: outside its strings and comments.
pub fn is_binary(text: &str) -> bool {
    // UTF-16 without its byte order mark may well begin with a comment.
    text.starts_with(";\0") || (text.contains('\0') && code_characters(text).any(|it| it == '\0'))
}

/// The characters that are not escaped, quoted or in a comment, by the standard syntax.
fn code_characters(text: &str) -> impl Iterator<Item = char> {
    let mut characters = text.chars();
    std::iter::from_fn(move || {
        let mut open_quote = None;
        loop {
            match (characters.next()?, open_quote) {
                ('\\', _) => _ = characters.next(),
                (character, Some(quote)) if character == quote => open_quote = None,
                (_, Some(_)) => {}
                (quote @ ('"' | '|'), None) => open_quote = Some(quote),
                (';', None) => return characters.find(|&it| it == '\r' || it == '\n'),
                (character, None) => return Some(character),
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{decode, is_binary};

    #[test]
    fn a_carriage_return_that_ends_no_line_is_kept() {
        for text in ["\"a\rb\"", "(#\\\" \"\\\"\r\" |\r|)\n", "; a\n; b\rc\n"] {
            assert_eq!(decode(text.as_bytes()), text);
        }
        assert_eq!(decode(b"; 3\" \r(f \"a\rb\")\n"), "; 3\" \n(f \"a\nb\")\n");
    }

    #[test]
    fn only_a_nul_among_the_code_makes_a_file_binary() {
        for text in ["(f \"\0\")", "(f #\\\0)", "; \0\n", "#| \0 |#"] {
            assert!(!is_binary(text), "{text:?}");
        }
        for text in ["# FASL \"a\"\0", "(\0)\0", "\0(\0)", ";\0 \0"] {
            assert!(is_binary(text), "{text:?}");
        }
    }

    proptest! {
        #![proptest_config(seeded::config())]

        #[test]
        fn every_way_of_saving_a_text_reads_the_same(
            text in "[a-z();é ñ\n]{0,40}",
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
