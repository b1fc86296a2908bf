//! Guessing which name a mistyped one stands for.

/// The most insertions, deletions, replacements and swaps that still pass for a slip.
const MOST_SLIPS: usize = 2;

/// The first of the `known` names that are nearest to `typed`, if it is near. Case is ignored.
pub fn nearest_name<Name: AsRef<str>>(
    typed: &str,
    known: impl IntoIterator<Item = Name>,
) -> Option<Name> {
    let typed = typed.to_lowercase();
    let slips = |name: &Name| strsim::osa_distance(&name.as_ref().to_lowercase(), &typed);
    known
        .into_iter()
        .min_by_key(slips)
        .filter(|name| slips(name) <= MOST_SLIPS.min(typed.len() / 3))
}
