//! Which changes to a name are slips, and which make another name.
//!
//! People swap, drop and double letters, hit the next key, and spell by ear. They seldom get the
//! start of a word wrong, which is just where names differ: `mappend`, `dequeue`, `node-h`.

/// A QWERTY keyboard, whose rows each begin a little to the right of the one above.
const KEY_ROWS: [&str; 4] = ["1234567890-=", "qwertyuiop", "asdfghjkl", "zxcvbnm"];
const SOUNDS: [&str; 4] = ["aeiouy", "cks", "sz", "p?"];
/// What is added to a name that is only half remembered, as in `equals` and `nullp`.
const ENDINGS: &str = "sep?!";
/// A word of this many letters is seldom one letter from another.
const LONG_WORD: usize = 5;

/// Whether `typed` is `known` with at most `most` slips.
pub(super) fn is_mistyped(typed: &[char], known: &[char], most: usize) -> bool {
    let at = typed.iter().zip(known).take_while(|(a, b)| a == b).count();
    if most == 0 || typed == known {
        return typed == known;
    }
    let in_word = |c: &&char| c.is_alphanumeric();
    let before = known[..at].iter().rev().take_while(in_word).count();
    let after = known[at..].iter().take_while(in_word).count();
    let (is_start, is_long) = (before == 0 && after > 0, before + after >= LONG_WORD);
    let (previous, right, wrong) = (known[..at].last(), known.get(at), typed.get(at));

    let is_swapped = wrong.is_some() && (wrong, typed.get(at + 1)) == (known.get(at + 1), right);
    let is_dropped = right.is_some() && (!is_start || known.get(at + 1) == right);
    let is_added = wrong.is_some_and(|&extra| match (previous, right) {
        _ if extra == '-' || previous == wrong => true,
        _ if is_start => false,
        // `appendf` is the name of a macro that modifies a place.
        (Some(&last), None) => ENDINGS.contains(extra) || extra != 'f' && are_adjacent(last, extra),
        _ => {
            is_long && after > 0
                || previous.into_iter().chain(right).any(|&c| are_adjacent(c, extra))
        }
    });
    let is_replaced = right.zip(wrong).is_some_and(|(&right, &wrong)| {
        let sounds_alike =
            SOUNDS.iter().any(|sound| sound.contains(right) && sound.contains(wrong));
        match are_adjacent(right, wrong) {
            true => is_long || !is_start || after == 2,
            false => sounds_alike && is_long && !is_start,
        }
    });
    // How many characters of `typed` each kind of slip puts in place of how many of `known`.
    let kinds = [
        (is_swapped && right.is_some(), 2, 2),
        (is_dropped, 0, 1),
        (is_added, 1, 0),
        (is_replaced, 1, 1),
    ];
    kinds.into_iter().filter(|&(is_likely, ..)| is_likely).any(|(_, written, meant)| {
        is_mistyped(&[&known[..at + meant], &typed[at + written..]].concat(), known, most - 1)
    })
}

fn are_adjacent(one: char, other: char) -> bool {
    let place = |key| (0..).zip(KEY_ROWS).find_map(|(y, row)| Some((row.find(key)? as i32, y)));
    let way = place(one).zip(place(other)).map(|((x, y), (to_x, to_y))| (to_x - x, to_y - y));
    matches!(way, Some((-1 | 1, 0) | (0 | 1, -1) | (-1 | 0, 1)))
}
