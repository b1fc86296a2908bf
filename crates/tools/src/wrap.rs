//! Breaking long results into lines.

use crate::{Outline, Part};
use stdlib::streams::column_after;

/// Breaks a printed value between its items, so that its lines fit in `width` columns.
///
/// Working on the text serves structures, labels and a million elements alike.
pub fn wrapped(text: &str, width: usize) -> String {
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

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

    proptest! {
        #![proptest_config(seeded::config())]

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
