//! Formatting as small edits, which leave an editor's cursor and marks where they are.

use std::ops::Range;

use super::Edit;
use crate::Outline;
use crate::layout::{self, ReaderMacros, Refusal};

/// What `rlisp fmt` would change. `others` are the reader macros of the rest of the program.
pub fn whole(text: &str, others: &ReaderMacros) -> Result<Vec<Edit>, Refusal> {
    Ok(differences(text, &layout::format(text, others)?))
}

/// The same, for the lines that `range` touches. Lists may still be open after them.
pub fn lines(text: &str, range: Range<usize>, others: &ReaderMacros) -> Result<Vec<Edit>, Refusal> {
    let start = line_start(text, range.start);
    // A selection of whole lines ends at the start of the next.
    let last = range.end - usize::from(!range.is_empty() && text[..range.end].ends_with('\n'));
    let end = text[last..].find('\n').map_or(text.len(), |at| last + at);
    let mut edits = whole(text, others).or_else(|refusal| {
        let before = &text[..end];
        let open = Outline::new(before).parts().filter(|part| !part.is_closed()).count();
        let closed = layout::format(&format!("{before}\n{}", ")".repeat(open)), others);
        closed.map(|formatted| differences(before, &formatted)).map_err(|_| refusal)
    })?;
    edits.retain(|edit| start <= edit.range.start && edit.range.end <= end);
    Ok(edits)
}

/// Indents the line that holds `offset`, which has just been begun.
pub fn new_line(text: &str, offset: usize) -> Option<Edit> {
    let start = line_start(text, offset);
    let range = start..text.len() - text[start..].trim_start_matches([' ', '\t']).len();
    let margin = " ".repeat(layout::indentation(&text[..start])?);
    (text[range.clone()] != margin).then_some(Edit { range, text: margin })
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |at| at + 1)
}

/// The texts differ only in the blanks around their lines.
fn differences(old: &str, new: &str) -> Vec<Edit> {
    fn margins(line: &str) -> [Range<usize>; 2] {
        let rest = line.trim_start_matches('\u{feff}');
        let content = rest.trim_start_matches([' ', '\t']);
        let start = line.len() - content.len();
        let end = start + content.trim_end_matches([' ', '\t']).len();
        [line.len() - rest.len()..start, end..line.len()]
    }
    let (mut edits, mut start) = (Vec::new(), 0);
    for (old, new) in old.split('\n').zip(new.split('\n')) {
        for (was, is) in margins(old).into_iter().zip(margins(new)) {
            if old[was.clone()] != new[is.clone()] {
                edits
                    .push(Edit { range: start + was.start..start + was.end, text: new[is].into() });
            }
        }
        start += old.len() + 1;
    }
    edits
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
            #![proptest_config(seeded::config())]

            #[test]
            fn the_edits_give_the_formatted_text(text in r#"(\(a|\)|"| b|é|;|\\|\t| |\n|\n){0,14}"#) {
                let text = format!("(let {text}\n)");
                let others = ReaderMacros::default();
    let Ok(expected) = layout::format(&text, &others) else { return Ok(()) };
                let mut edited = text.clone();
                for Edit { range, text } in whole(&text, &others).unwrap().into_iter().rev() {
                    edited.replace_range(range, &text);
                }
                prop_assert_eq!(edited, expected);
            }
        }
}
