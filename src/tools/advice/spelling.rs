//! Finding the name that was meant, without comparing it with every name there is.

use foldhash::HashMap;

/// A longer name is nobody's slip, and its keys would take much room.
const LONGEST_NAME: usize = 100;

/// Whose a name is. Of two that are equally near, the earlier kind is the likelier.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Owner {
    Local,
    Program,
    Library,
}

/// Names, each filed under the keys that a slip in it would share.
#[derive(Default)]
pub(super) struct Lexicon {
    names: Vec<(Owner, String)>,
    by_key: HashMap<String, Vec<usize>>,
}

impl Lexicon {
    pub fn new(names: impl Iterator<Item = (Owner, String)>) -> Lexicon {
        let mut lexicon = Lexicon { names: names.collect(), ..Lexicon::default() };
        for (number, (_, name)) in lexicon.names.iter().enumerate() {
            keys(name).for_each(|key| lexicon.by_key.entry(key).or_default().push(number));
        }
        lexicon
    }

    pub fn nearest<'a>(&'a self, typed: &str, locals: &'a [String]) -> Option<&'a str> {
        let filed = keys(typed).filter_map(|key| self.by_key.get(&key)).flatten();
        let globals = filed.map(|&number| (self.names[number].0, &self.names[number].1));
        let candidates = locals.iter().map(|local| (Owner::Local, local)).chain(globals);
        let ranked =
            candidates.filter_map(|(owner, known)| Some((slips(typed, known)?, owner, known)));
        ranked.min().map(|(.., known)| known.as_str())
    }
}

fn letters(name: &str) -> String {
    name.replace(['-', '_', '*', '+'], "")
}

/// A name without its punctuation and doubled letters: whole, and less each character in turn.
fn keys(name: &str) -> impl Iterator<Item = String> {
    let bare: Vec<_> = letters(name).chars().take(LONGEST_NAME).collect();
    (0..=bare.len()).map(move |gap| {
        let mut key = String::with_capacity(bare.len());
        for (place, &letter) in bare.iter().enumerate() {
            if place != gap && !(letter.is_alphabetic() && key.ends_with(letter)) {
                key.push(letter);
            }
        }
        key
    })
}

/// How many slips of the fingers turn `known` into `typed`, if that is believable.
fn slips(typed: &str, known: &str) -> Option<usize> {
    let length = typed.chars().count();
    let stem = |name: &'_ str| name.trim_end_matches(|c: char| c.is_ascii_digit()).to_string();
    // `rest2` is a relative of `rest`, not a slip for it.
    if typed == known || length > LONGEST_NAME || stem(typed) == stem(known) {
        return None;
    }
    if letters(typed) == letters(known) && !letters(typed).is_empty() {
        return Some(0);
    }
    let allowed = match length {
        0..3 => 0,
        // Nearly every word of three letters is one letter from some other.
        3 => usize::from(typed.chars().all(|c| known.contains(c)) && known.len() >= typed.len()),
        4..8 => 1,
        _ => 2,
    };
    Some(strsim::osa_distance(typed, known)).filter(|&distance| distance <= allowed)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::config())]

        #[test]
        fn the_keys_find_a_name_after_any_one_slip(name in "[a-h]{5,12}", at in 0..4usize, kind in 0..4) {
            let mut typed: Vec<_> = name.chars().collect();
            match kind {
                0 => _ = typed.remove(at),
                1 => typed.insert(at, 'z'),
                2 => typed[at] = 'z',
                _ => typed.swap(at, at + 1),
            }
            let typed: String = typed.into_iter().collect();
            let lexicon = Lexicon::new([(Owner::Program, name.clone())].into_iter());
            prop_assert_eq!(lexicon.nearest(&typed, &[]), (typed != name).then_some(&*name));
        }
    }
}
