//! Finding the name that was meant, without comparing it with every name there is.

mod typing;

use foldhash::HashMap;

use self::typing::is_mistyped;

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

    /// The likeliest of `locals`, and of the names here that the user `may_write`.
    pub fn nearest<'a>(
        &'a self,
        typed: &str,
        locals: &'a [String],
        may_write: impl Fn(&str) -> bool,
    ) -> Option<&'a str> {
        let filed = keys(typed).filter_map(|key| self.by_key.get(&key)).flatten();
        let globals = filed.map(|&number| (self.names[number].0, &self.names[number].1));
        let globals = globals.filter(|(_, known)| may_write(known));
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

/// How many slips turn `known` into `typed`, if that is believable.
fn slips(typed: &str, known: &str) -> Option<usize> {
    let length = typed.chars().count();
    if length > LONGEST_NAME || stem(typed) == stem(known) {
        return None;
    }
    if letters(typed) == letters(known) && typed.contains(char::is_alphanumeric) {
        return Some(0);
    }
    let allowed = match length {
        0..3 => 0,
        // Nearly every word of three letters is one letter from some other.
        3 => usize::from(typed.chars().all(|c| known.contains(c)) && known.len() >= typed.len()),
        4..8 => 1,
        _ => 2,
    };
    let [typed, known] = [typed, known].map(|it| it.replace('_', "-").chars().collect::<Vec<_>>());
    (1..=allowed).find(|&most| is_mistyped(&typed, &known, most))
}

/// `rest2` and `sort*` are relatives of `rest` and `sort`, not slips for them.
fn stem(name: &str) -> &str {
    let is_mark = |c| c == '*' && !name.starts_with('*');
    name.trim_end_matches(|c: char| c.is_ascii_digit() || is_mark(c))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const KNOWN: &str = "append concatenate cos defun delete dolist enqueue equal evenp first float \
        format gethash goal-test heuristic lambda last length list make-hash-table mapcar max-value \
        member nconc node-g null position-if prin1 print random remove remove-if rest reverse \
        run-bfs setf sort step successors third trace x-position *maze* <";

    fn nearest(known: &str, typed: &str) -> Option<String> {
        let lexicon = Lexicon::new(known.split(' ').map(|name| (Owner::Program, name.into())));
        lexicon.nearest(typed, &[], |_| true).map(String::from)
    }

    #[test]
    fn a_slip_leads_to_the_name() {
        let slips = "apend:append appned:append aappend:append appemd:append lenght:length \
            lengt:length lamda:lambda lis:list lisr:list thrid:third sefun:defun formate:format \
            nullp:null equals:equal even:evenp successor:successors sucesors:successors \
            succesors:successors successers:successors hueristic:heuristic concatinate:concatenate \
            concatentate:concatenate reverze:reverse get-hash:gethash goal_tset:goal-test \
            goal-test?:goal-test make-hashtabel:make-hash-table remove-of:remove-if maze:*maze* \
            *mzae*:*maze* *maze:*maze*";
        for (typed, meant) in slips.split(' ').filter_map(|pair| pair.split_once(':')) {
            assert_eq!(nearest(KNOWN, typed).as_deref(), Some(meant), "{typed}");
        }
    }

    #[test]
    fn a_name_in_its_own_right_leads_nowhere() {
        let names = "mappend flatten filter last1 range rest2 sort* length=1 rmapcar appendf deletef \
            nconcf partition-if random-elt rember dequeue min-value node-h run-dfs y-position east \
            west best cost stop race dist sprint unsetf <-";
        for typed in names.split(' ') {
            assert_eq!(nearest(KNOWN, typed), None, "{typed}");
        }
    }

    proptest! {
        #![proptest_config(seeded::config())]

        #[test]
        fn the_keys_find_a_name_after_one_slip(name in "[asqw]{6,12}", at in 1..5usize, kind in 0..4) {
            let mut typed: Vec<_> = name.chars().collect();
            match kind {
                0 => _ = typed.remove(at),
                1 => typed.insert(at, 'z'),
                // It is next to the other three on the keyboard.
                2 => typed[at] = 'a',
                _ => typed.swap(at, at + 1),
            }
            let typed: String = typed.into_iter().collect();
            prop_assert_eq!(nearest(&name, &typed), (typed != name).then_some(name));
        }
    }
}
