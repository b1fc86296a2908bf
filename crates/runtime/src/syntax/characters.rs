//! What the reader, the printer and the library agree on about characters: names and case.

/// The names of the ASCII control characters and the space, by code.
const CONTROL_NAMES: &str = "Nul Soh Stx Etx Eot Enq Ack Bel Backspace Tab Newline Vt Page Return \
    So Si Dle Dc1 Dc2 Dc3 Dc4 Nak Syn Etb Can Em Sub Esc Fs Gs Rs Us Space";

const OTHER_NAMES: [(&str, char); 9] = [
    ("Rubout", '\x7f'),
    ("NO-BREAK_SPACE", '\u{a0}'),
    ("Delete", '\x7f'),
    ("Del", '\x7f'),
    ("Linefeed", '\n'),
    ("Null", '\0'),
    ("Escape", '\x1b'),
    ("Altmode", '\x1b'),
    ("Bell", '\x07'),
];

fn names() -> impl Iterator<Item = (&'static str, char)> {
    CONTROL_NAMES.split_ascii_whitespace().zip('\0'..).chain(OTHER_NAMES)
}

/// The name of a character that has one.
pub fn character_name(character: char) -> Option<String> {
    let name = names().find(|&(_, named)| named == character).map(|(name, _)| name.to_string());
    name.or_else(|| character.is_control().then(|| format!("U+{:04X}", character as u32)))
}

pub fn named_character(name: &str) -> Option<char> {
    let code = || u32::from_str_radix(name.strip_prefix(['U', 'u'])?, 16).ok();
    let known = names().find(|(known, _)| known.eq_ignore_ascii_case(name));
    known.map(|(_, named)| named).or_else(|| char::from_u32(code()?))
}
