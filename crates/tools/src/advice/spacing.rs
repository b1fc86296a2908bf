//! An operator and its operand with no space between, which the reader takes for one name.

use super::Adviser;
use crate::Part;

/// The longer come first.
const OPERATORS: [&str; 12] = ["1+", "1-", "<=", ">=", "/=", "<", ">", "=", "+", "-", "*", "/"];
const ARITHMETIC: [char; 4] = ['+', '-', '*', '/'];

impl<'a> Adviser<'a> {
    /// For an undefined function, as in `(>alpha beta)`.
    pub(super) fn glued_operator(&mut self, token: Part<'a>) -> Option<String> {
        let spaced = OPERATORS.iter().find_map(|operator| {
            let operand = token.text().strip_prefix(operator)?;
            self.is_operand(operand, token).then(|| format!("{operator} {operand}"))
        })?;
        self.fix("Add the space", self.span(token), &spaced);
        Some(format!("a name runs on until a space, so one is missing here: `{spaced}`"))
    }

    /// For an undefined variable, as in `n-1` or `-x`.
    pub(super) fn glued_arithmetic(&mut self, token: Part<'a>) -> Option<String> {
        let word = token.text();
        let call = word.match_indices(ARITHMETIC).find_map(|(at, operator)| {
            let (left, right) = (&word[..at], &word[at + 1..]);
            if !self.is_operand(right, token) {
                None
            } else if left.is_empty() && operator == "-" {
                Some(format!("(- {right})"))
            } else {
                self.is_operand(left, token).then(|| format!("({operator} {left} {right})"))
            }
        })?;
        self.fix(format!("Change to `{call}`"), self.span(token), &call);
        Some(format!("`{word}` is one name; for arithmetic, write `{call}`"))
    }

    /// Whether `word` is a number, or a variable that is in scope at `token`.
    fn is_operand(&self, word: &str, token: Part) -> bool {
        let name = word.to_lowercase();
        word.parse::<f64>().is_ok_and(f64::is_finite)
            || self.visible_at(token).any(|local| local.is_named(&name))
    }
}
