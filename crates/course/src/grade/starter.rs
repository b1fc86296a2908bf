//! The code that students were given to start from, which earns nothing and breaks no rule.

use serde::{Deserialize, Serialize};

use super::declaration::string_in;
use super::operators::top_level;
use tools::{Outline, Part};

/// The version of the form that a hand-out's tests end with.
pub(super) const VERSION: u32 = 1;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Starter {
    /// The code of each file, as [`code_of`] gives it.
    pub files: Vec<String>,
}

/// `form` on one line, with single spaces and no comments.
pub(super) fn plain_form(form: Part) -> String {
    let (mut text, mut open_ends) = (String::new(), Vec::new());
    for part in form.and_descendants() {
        while open_ends.pop_if(|end| *end <= part.range().start).is_some() {
            text.push(')');
        }
        if part != form && !part.is_first() {
            text.push(' ');
        }
        if part.is_list() {
            text.extend([part.prefix(), "("]);
            open_ends.push(part.range().end);
        } else {
            text += part.text();
        }
    }
    text + &")".repeat(open_ends.len())
}

/// The code of a file, without its comments and its layout.
pub(super) fn code_of(text: &str) -> String {
    top_level(&Outline::new(text)).map(plain_form).collect::<Vec<_>>().join("\n")
}

impl Starter {
    /// What `rlisp:defstarter` records in the `tests` of a hand-out. Other tests have none.
    pub fn in_handout(tests: &str) -> Option<Starter> {
        let outline = Outline::new(tests);
        let form = top_level(&outline).find(|form| form.is_form_of(&["defstarter"]))?;
        Some(Starter { files: form.children().filter_map(string_in).collect() })
    }

    pub fn add(&mut self, text: &str) {
        self.files.push(code_of(text));
    }

    /// Whether `texts` have code, and each of their forms is as it was given.
    pub fn is_all_of<'a>(&self, texts: impl Iterator<Item = &'a str>) -> bool {
        let given: Vec<_> = self.files.iter().flat_map(|code| forms_as_read(code)).collect();
        let written: Vec<_> = texts.flat_map(forms_as_read).collect();
        !written.is_empty() && written.iter().all(|form| given.contains(form))
    }
}

/// A key for each top-level form of `text`, which ignores the case of symbols as the reader does.
/// It is the form in lower case, and then its strings, characters and escaped names as they are.
fn forms_as_read(text: &str) -> Vec<String> {
    let outline = Outline::new(text);
    let as_read = |form: Part| {
        let cased = form
            .and_descendants()
            .filter(|it| !it.is_list() && it.text().contains(['"', '\\', '|']));
        plain_form(form).to_lowercase() + &cased.map(Part::text).collect::<String>()
    };
    top_level(&outline).map(as_read).collect()
}
