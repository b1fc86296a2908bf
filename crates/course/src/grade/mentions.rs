//! Which names a test can come to, through the definitions in its file.

use foldhash::{HashMap, HashSet};

use tools::{Outline, Part};

/// The names in each top-level definition of a text, in lower case and without their packages.
pub(super) struct Mentions(HashMap<String, Vec<String>>);

/// The checks count only as operators, since `is` is a common word in data.
pub(super) const CHECKS: [&str; 3] = ["is", "signals", "credit"];

fn bare_name(token: Part) -> Option<String> {
    let name = token.name()?;
    let name = name.rsplit(':').next().unwrap_or_default();
    let is_operator = token.is_first() && !token.is_data();
    let is_in_macro = token.is_first() && token.outermost().is_form_of(&["defmacro"]);
    (!CHECKS.contains(&name) || is_operator || is_in_macro).then(|| name.into())
}

impl Mentions {
    pub fn of(text: &str) -> Mentions {
        let (outline, mut mentions) = (Outline::new(text), HashMap::<_, Vec<_>>::default());
        for form in outline.parts().filter(|part| part.parent().is_none()) {
            let definer = form.child(0).and_then(bare_name).unwrap_or_default();
            if let Some(name) = form.child(1).and_then(bare_name)
                && definer.starts_with("def")
                && definer != "deftest"
            {
                mentions
                    .entry(name)
                    .or_default()
                    .extend(form.and_descendants().filter_map(bare_name));
            }
        }
        Mentions(mentions)
    }

    /// Whether one of `targets` is among `names`, or in the definition of one, and so on.
    pub fn reach(&self, names: &[String], targets: &[&str]) -> bool {
        let (mut seen, mut waiting) = (HashSet::default(), Vec::from_iter(names));
        while let Some(name) = waiting.pop() {
            if targets.contains(&&**name) {
                return true;
            } else if seen.insert(name) {
                waiting.extend(self.0.get(name).into_iter().flatten());
            }
        }
        false
    }
}
