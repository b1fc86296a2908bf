//! Comparing names and ids as people, course systems and spreadsheets write them.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// A name as its words, in lower case.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Name {
    /// Without accents, which some systems drop.
    words: Vec<String>,
    /// The letters with their accents, in the order of the alphabet.
    letters: Vec<char>,
}

impl Name {
    pub fn new(text: &str) -> Name {
        let text = text.to_lowercase();
        // A system may drop an apostrophe, so it parts no words.
        let plain: String =
            text.nfkd().filter(|&c| !is_combining_mark(c) && !"'’".contains(c)).collect();
        let words = plain.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let mut letters: Vec<_> = text.nfc().filter(|c| c.is_alphanumeric()).collect();
        letters.sort_unstable();
        Name { words: words.map(String::from).collect(), letters }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The words with nothing between them.
    pub fn squeezed(&self) -> String {
        self.words.concat()
    }

    /// Whether the two are one name. The family name may come first or last, and Canvas runs the
    /// words together.
    pub fn is(&self, other: &Name) -> bool {
        let is_turn_of = |one: &Name, other: &Name| {
            let (words, whole) = (&one.words, other.squeezed());
            (0..words.len()).any(|at| words[at..].concat() + &words[..at].concat() == whole)
        };
        let length = |name: &Name| name.words.iter().map(String::len).sum::<usize>();
        length(self) == length(other) && (is_turn_of(self, other) || is_turn_of(other, self))
    }

    /// Whether the two have the same words in the same order, as a group's name has.
    pub fn has_words_of(&self, other: &Name) -> bool {
        !self.is_empty() && self.words == other.words
    }

    pub fn has_accents_of(&self, other: &Name) -> bool {
        self.letters == other.letters
    }

    /// Whether this may be a longer or a shorter form of `other`, such as one with a middle name.
    pub fn fits(&self, other: &Name) -> bool {
        let is_part_of = |part: &Name, whole: &Name| match &whole.words[..] {
            [run] => part.words.iter().all(|word| run.contains(word)),
            words => part.words.iter().all(|word| words.contains(word)),
        };
        self.is(other) || is_part_of(other, self) || self.words.len() > 1 && is_part_of(self, other)
    }
}

/// An id as it is compared. A spreadsheet drops the zeros at the front of a number, or adds `.0`,
/// and Brightspace puts `#` before it to prevent that.
pub(crate) fn plain_id(id: &str) -> String {
    let id = id.trim().trim_start_matches(['#', '\'']);
    let number = id.strip_suffix(".0").unwrap_or(id);
    if number.is_empty() || !number.bytes().all(|byte| byte.is_ascii_digit()) {
        return id.nfc().collect::<String>().to_lowercase();
    }
    format!("{:0>1}", number.trim_start_matches('0'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_name_has_many_spellings() {
        let name = Name::new("O'Neil-Díaz, Zoë Ann");
        for other in ["Zoe\u{308} Ann O’Neil-Di\u{301}az", "oneildíazzoëann", "ZOE ANN ONEIL DIAZ"]
        {
            assert!(name.is(&Name::new(other)), "{other}");
        }
        assert!(!name.is(&Name::new("Zoë O'Neil-Díaz")) && Name::new("Zoë Díaz").fits(&name));
        assert!(!Name::new("Student A").fits(&Name::new("Student C")));
        assert!(!Name::new("Ann").fits(&name) && !Name::default().is(&Name::default()));
    }
}
