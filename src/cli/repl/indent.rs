//! Indenting what is being typed.

use crate::tools::Outline;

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
    use super::indentation;

    #[test]
    fn new_lines_are_indented_as_an_editor_would() {
        assert_eq!(indentation("(defun f (x)"), Some(2));
        assert_eq!(indentation("(defun f (x)\n  (let ((a 1)"), Some(8));
        assert_eq!(indentation("(cond ((null x) 0)"), Some(6));
        assert_eq!(indentation("(print \"one"), None);
        assert_eq!(indentation("(print 1)"), None);
    }
}
