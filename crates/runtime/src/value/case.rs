//! Upper and lower case, as Lisp defines them.

/// The character, if there is exactly one.
pub fn sole_character(mut characters: impl Iterator<Item = char>) -> Option<char> {
    characters.next().filter(|_| characters.next().is_none())
}

/// The upper-case partner of a character. Only letters that map one to one have a case.
#[inline]
pub fn upcase(c: char) -> char {
    if c.is_ascii() {
        return c.to_ascii_uppercase();
    }
    let is_partner =
        |upper: &char| upper.is_uppercase() && sole_character(upper.to_lowercase()) == Some(c);
    sole_character(c.to_uppercase()).filter(is_partner).unwrap_or(c)
}

#[inline]
pub fn downcase(c: char) -> char {
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    sole_character(c.to_lowercase()).filter(|&lower| upcase(lower) == c).unwrap_or(c)
}
