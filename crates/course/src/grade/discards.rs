//! Calls of a destructive function whose result is thrown away, which only CLISP forgives.

use super::exam::Text;
use tools::{Outline, Part};

const DESTRUCTIVE: [&str; 3] = ["sort", "stable-sort", "nreverse"];
/// Forms that return the value of their last form, with the position at which their body starts.
const SEQUENCES: [(&str, usize); 7] = [
    ("progn", 1),
    ("when", 2),
    ("unless", 2),
    ("let", 2),
    ("let*", 2),
    ("defun", 3),
    ("lambda", 2),
];
/// Forms that use no value of their body.
const LOOPS: [(&str, usize); 4] = [("dolist", 2), ("dotimes", 2), ("do", 3), ("do*", 3)];

/// A sentence for each such call in `file`.
pub(super) fn discarded_results(file: &Text) -> Vec<String> {
    let (outline, source) = (Outline::new(&file.text), file.source(false));
    let calls = outline.parts().filter(|part| part.is_list() && part.is_form_of(&DESTRUCTIVE));
    let sentence = |call: Part| {
        let (line, column) = source.line_and_column(call.body());
        let name = call.operator().unwrap_or_default();
        format!(
            "{}:{line}:{column}: on SBCL, {}'s result must be kept, as in (setf x ({name} x ...)).",
            file.name,
            name.to_uppercase()
        )
    };
    calls.filter(|&call| is_discarded(call)).take(3).map(sentence).collect()
}

fn is_discarded(mut form: Part) -> bool {
    while let Some(parent) = form.parent() {
        let position = parent.children().take_while(|child| child.body() < form.body()).count();
        let operator = parent.operator().unwrap_or_default();
        let is_in_body = |table: &[(&str, usize)]| {
            table.iter().any(|&(name, at)| name == operator && position >= at)
        };
        let is_clause = parent.parent().is_some_and(|outer| outer.is_form_of(&["cond"]));
        if operator == "loop" {
            return form
                .previous()
                .is_some_and(|p| p.is_list() || p.is_first() || p.is_named("do"));
        } else if is_in_body(&LOOPS) {
            return true;
        } else if is_in_body(&SEQUENCES) || is_clause && position > 0 {
            if form.next().is_some() {
                return true;
            }
        } else if !is_in_body(&[("if", 2), ("cond", 1)]) {
            return false;
        }
        if matches!(&*operator, "defun" | "lambda") {
            return false;
        }
        form = parent;
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_unused_result_counts() {
        let count = |body: &str| {
            discarded_results(&Text { name: "a".into(), text: format!("(defun f (x) {body})") })
                .len()
        };
        for unused in ["(sort x) x", "(loop (when x (sort x)))", "(cond (x (nreverse x))) x"] {
            assert_eq!(count(unused), 1, "{unused}");
        }
        for used in
            ["(sort x)", "(setf x (sort x)) x", "(loop for y = (sort x))", "(if x (sort x) 1)"]
        {
            assert_eq!(count(used), 0, "{used}");
        }
    }
}
