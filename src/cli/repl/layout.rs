//! Breaking long results into lines, and indenting what is being typed.

use crate::builtins::streams::column_after;
use crate::syntax::{Outline, Part};

/// Forms whose body is indented by two columns, besides those that begin with `def` or `with-`.
const BODY_FORMS: &[&str] = &[
    "let",
    "let*",
    "flet",
    "labels",
    "lambda",
    "when",
    "unless",
    "case",
    "do",
    "do*",
    "dolist",
    "dotimes",
    "progn",
    "block",
    "multiple-value-bind",
    "destructuring-bind",
    "handler-case",
    "unwind-protect",
];

/// Breaks a printed value between its items, so that its lines fit in `width` columns.
///
/// Working on the text serves structures, labels and a million elements alike.
pub(super) fn wrapped(text: &str, width: usize) -> String {
    let outline = Outline::new(text);
    let (mut wrapped, mut copied, mut column) = (String::new(), 0, 0);
    // For each open list, the column of its first item and the line that it began on.
    let mut open: Vec<(Part, usize, usize)> = Vec::new();
    let mut line = 0;
    for part in outline.parts() {
        let mut follows_long_list = false;
        while let Some((.., first_line)) = open.pop_if(|(list, ..)| !list.holds(part)) {
            follows_long_list = first_line < line;
        }
        let start = part.range().start;
        let before = &text[copied..start];
        column = column_after(column, before);
        let is_value = part.previous().is_some_and(is_keyword) && !is_keyword(part);
        let last =
            part.next().filter(|&next| is_keyword(part) && !is_keyword(next)).unwrap_or(part);
        let closers = text[last.range().end..].bytes().take(width).take_while(|&byte| byte == b')');
        let fits = column + last.range().end - start + closers.count() <= width;
        match (open.last(), before.strip_suffix(' ')) {
            (Some(&(_, indent, _)), Some(before)) if !is_value && (follows_long_list || !fits) => {
                wrapped += &format!("{before}\n{:indent$}", "");
                (column, line) = (indent, line + 1);
            }
            _ => wrapped += before,
        }
        copied = start;
        if part.is_list() {
            open.push((part, (column + part.prefix().len() + 1).min(width / 2), line));
        }
    }
    wrapped + &text[copied..]
}

fn is_keyword(part: Part) -> bool {
    part.text().starts_with(':')
}

/// The column for a new line after `text`, if a list is open there and a string is not.
pub(super) fn indentation(text: &str) -> Option<usize> {
    let outline = Outline::new(text);
    let list = outline.list_around(text.len())?;
    if outline.parts().next_back().is_some_and(|last| !last.is_list() && !last.is_closed()) {
        return None;
    }
    let inside = list.column(8) + list.prefix().len() + 1;
    let Some(operator) = list.operator().filter(|_| !list.is_data()) else { return Some(inside) };
    let has_body = BODY_FORMS.contains(&operator.as_str())
        || operator.starts_with("def")
        || operator.starts_with("with-");
    let first_argument = list.child(1).filter(|_| !has_body);
    Some(first_argument.map_or(inside + 1, |argument| argument.column(8)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_slot_stays_with_its_value() {
        let text = "#S(NODE :STATE (1 2) :PATH (NORTH NORTH EAST EAST SOUTH) :COST 5)";
        let lines = [
            "#S(NODE :STATE (1 2)",
            "   :PATH (NORTH NORTH",
            "          EAST EAST",
            "          SOUTH)",
            "   :COST 5)",
        ];
        assert_eq!(wrapped(text, 22), lines.join("\n"));
    }

    #[test]
    fn new_lines_are_indented_as_an_editor_would() {
        assert_eq!(indentation("(defun f (x)"), Some(2));
        assert_eq!(indentation("(defun f (x)\n  (let ((a 1)"), Some(8));
        assert_eq!(indentation("(cond ((null x) 0)"), Some(6));
        assert_eq!(indentation("(print \"one"), None);
        assert_eq!(indentation("(print 1)"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn wrapping_changes_only_spaces_and_fits_the_width(
            text in r#"\((([A-Z]{1,6}|"a b"|\([0-9]{1,3}( [0-9]{1,3}){0,30}\)) ){1,40}END\)"#,
            width in 20..100_usize,
        ) {
            let wrapped = wrapped(&text, width);
            prop_assert!(wrapped.lines().all(|line| line.len() <= width), "{wrapped}");
            prop_assert_eq!(wrapped.lines().map(str::trim).collect::<Vec<_>>().join(" "), text);
        }
    }
}
