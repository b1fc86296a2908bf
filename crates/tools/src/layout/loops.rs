//! The clauses of an extended `loop`.

use crate::tokens::Token;

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Conditional,
    Else,
    End,
    And,
    /// Takes any number of forms.
    Do,
    Clause,
    Preposition,
}

fn word(token: &Token) -> Option<Word> {
    Some(match token.name()?.trim_start_matches(':') {
        "when" | "if" | "unless" => Word::Conditional,
        "else" => Word::Else,
        "end" => Word::End,
        "and" => Word::And,
        "do" | "doing" | "initially" | "finally" => Word::Do,
        "for" | "as" | "with" | "repeat" | "while" | "until" | "always" | "never" | "thereis"
        | "named" | "return" | "collect" | "collecting" | "append" | "appending" | "nconc"
        | "nconcing" | "count" | "counting" | "sum" | "summing" | "maximize" | "maximizing"
        | "minimize" | "minimizing" => Word::Clause,
        "=" | "then" | "in" | "on" | "across" | "of" | "by" | "from" | "upfrom" | "downfrom"
        | "to" | "upto" | "downto" | "below" | "above" | "into" | "of-type" => Word::Preposition,
        _ => return None,
    })
}

/// What has been seen of a loop so far.
#[derive(Default)]
pub(super) struct Clauses {
    /// For each conditional that is open: how far its line is indented, and whether it is past `else`.
    conditionals: Vec<(usize, bool)>,
    last: Option<Word>,
    /// The next element is an operand, even if it is spelled `count`.
    wants_operand: bool,
    /// How far the latest line that begins with a clause is indented.
    depth: usize,
    /// The column of the first form after `do`.
    forms: Option<usize>,
    /// The latest clause is an unconditional `do` at the end of a line of other clauses.
    is_trailing_do: bool,
}

impl Clauses {
    fn clause(&self, token: &Token) -> Option<Word> {
        word(token).filter(|&word| !self.wants_operand && word != Word::Preposition)
    }

    /// How many of the conditionals are still open at `word`.
    fn open_at(&self, word: Word) -> usize {
        let all = self.conditionals.len();
        match (word, self.last) {
            (Word::Else, _) => {
                self.conditionals.iter().rposition(|&(_, past)| !past).map_or(0, |at| at + 1)
            }
            (Word::End | Word::And, _) => all,
            (_, Some(Word::Conditional | Word::Else | Word::And)) => all,
            _ => 0,
        }
    }

    fn depth_of(&self, word: Word) -> usize {
        let inside = if matches!(word, Word::Else | Word::End) { 0 } else { 2 };
        self.conditionals[..self.open_at(word)].last().map_or(0, |(depth, _)| depth + inside)
    }

    /// The column for `next`, if the outermost clauses stand in column `margin`.
    pub fn column(&self, margin: usize, next: Option<&Token>) -> usize {
        let clause = match next {
            Some(token) => self.clause(token),
            None => (!self.wants_operand).then_some(Word::Clause),
        };
        match clause {
            Some(word) => margin + self.depth_of(word),
            None if self.is_trailing_do => self.forms.unwrap_or(margin),
            None => self.forms.unwrap_or(margin + self.depth + 2),
        }
    }

    pub fn add(&mut self, token: &Token, column: usize, begins_line: bool) {
        let Some(clause) = self.clause(token) else {
            if self.last == Some(Word::Do) {
                self.forms.get_or_insert(column);
            }
            self.wants_operand = !self.wants_operand && word(token).is_some();
            return;
        };
        if begins_line {
            self.depth = self.depth_of(clause);
        }
        self.conditionals.truncate(self.open_at(clause));
        match clause {
            Word::Conditional => self.conditionals.push((self.depth, false)),
            Word::Else => self.conditionals.last_mut().into_iter().for_each(|last| last.1 = true),
            Word::End => _ = self.conditionals.pop(),
            _ => {}
        }
        self.is_trailing_do = clause == Word::Do
            && !begins_line
            && self.conditionals.is_empty()
            && self.last.is_some();
        self.wants_operand = !matches!(clause, Word::Else | Word::End | Word::And);
        (self.last, self.forms) = (Some(clause), None);
    }
}
