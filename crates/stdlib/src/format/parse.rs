//! Reads a control string into pieces, and checks everything that does not depend on arguments.

use dashu_int::IBig;
use smallvec::SmallVec;

use super::control::Control;
use super::directive::{Clause, Directive, Group, Parameter, Piece, nearest_fixnum};
use runtime::value::{Error, NIL, Result};

const BRACKETS: [(char, char); 4] = [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>')];
const DEEPEST_NESTING: usize = 200;

pub(super) fn parse(control: &Control) -> Result<Vec<Piece>> {
    let (pieces, ending) = Parser { control, position: 0 }.pieces(0)?;
    if let Some(stray) = ending {
        return Err(stray.error(&match BRACKETS.iter().find(|pair| pair.1 == stray.letter) {
            Some((opening, _)) => format!("This directive has no ~{opening} to close."),
            None => "~; belongs between ~[ and ~], or between ~< and ~>.".to_string(),
        }));
    }
    check_pretty_printing(&pieces)?;
    Ok(pieces)
}

/// How many parameters a directive takes; `None` if there is no such directive.
fn parameter_limit(letter: char) -> Option<usize> {
    Some(match letter {
        'C' | 'P' | 'W' | '_' | '?' | '(' | ')' | ']' | '}' | '>' | '\n' => 0,
        '%' | '&' | '|' | '~' | '*' | 'I' | '[' | '{' => 1,
        'T' | ';' => 2,
        '^' => 3,
        'A' | 'S' | 'D' | 'B' | 'O' | 'X' | '$' | '<' => 4,
        'R' | 'F' => 5,
        'E' | 'G' => 7,
        '/' => usize::MAX,
        _ => return None,
    })
}

fn check_modifiers(directive: &Directive) -> Result<()> {
    let Directive { colon, at_sign, .. } = *directive;
    let refused = match directive.letter {
        '%' | '&' | '|' | '~' if colon || at_sign => "the : or @ modifier",
        'F' | 'E' | 'G' | '?' if colon => "the : modifier",
        '^' | 'I' if at_sign => "the @ modifier",
        '*' | '[' | '\n' if colon && at_sign => "both the : and @ modifiers",
        _ => return Ok(()),
    };
    Err(directive.error(&format!("This directive does not take {refused}.")))
}

struct Parser<'c> {
    control: &'c Control,
    position: usize,
}

impl<'c> Parser<'c> {
    fn rest(&self) -> &'c str {
        &self.control.text[self.position..]
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.position += c.len_utf8())
    }

    fn accept(&mut self, options: &[char]) -> bool {
        self.rest().starts_with(options) && self.next().is_some()
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'c str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !test(c)).unwrap_or(rest.len())];
        self.position += taken.len();
        taken
    }

    fn error(&self, start: usize, message: &str) -> Error {
        self.control.error(start, self.position, message)
    }

    /// Reads up to the end of the string, or through a `~;` or closing directive.
    fn pieces(&mut self, depth: usize) -> Result<(Vec<Piece>, Option<Directive>)> {
        let mut pieces = Vec::new();
        loop {
            let text = self.take_while(|c| c != '~');
            if !text.is_empty() {
                pieces.push(Piece::Text(text.into()));
            }
            if self.rest().is_empty() {
                return Ok((pieces, None));
            }
            let directive = self.directive()?;
            match directive.letter {
                ';' | ')' | ']' | '}' | '>' => return Ok((pieces, Some(directive))),
                '(' | '[' | '{' | '<' => pieces.push(self.group(directive, depth + 1)?),
                _ => pieces.push(Piece::Directive(directive)),
            }
        }
    }

    fn group(&mut self, opener: Directive, depth: usize) -> Result<Piece> {
        if depth > DEEPEST_NESTING {
            return Err(opener.error("The directives are nested too deeply."));
        }
        let closing = BRACKETS.iter().find(|pair| pair.0 == opener.letter).map_or(' ', |p| p.1);
        let mut clauses = Vec::new();
        loop {
            let (pieces, Some(ending)) = self.pieces(depth)? else {
                return Err(opener.error(&format!("This directive has no closing ~{closing}.")));
            };
            let is_last = ending.letter == closing;
            if !(is_last || ending.letter == ';' && matches!(closing, ']' | '>')) {
                return Err(ending.error(&format!("~{closing} must come before this directive.")));
            }
            clauses.push(Clause { pieces, ending });
            if is_last {
                let group = Group { opener, clauses };
                check_clauses(&group)?;
                return Ok(Piece::Group(Box::new(group)));
            }
        }
    }

    fn parameter(&mut self, start: usize) -> Result<Option<Parameter>> {
        let from = self.position;
        Ok(if self.accept(&['v', 'V']) {
            Some(Parameter::NextArgument)
        } else if self.accept(&['#']) {
            Some(Parameter::RemainingCount)
        } else if self.accept(&['\'']) {
            self.next().map(|c| Parameter::Given(c.into()))
        } else if self.accept(&['+', '-']) | !self.take_while(|c| c.is_ascii_digit()).is_empty() {
            let number = self.control.text[from..self.position].parse::<IBig>();
            let number = number.map_err(|_| self.error(start, "Digits must follow the sign."))?;
            Some(Parameter::Given(nearest_fixnum(&number)))
        } else {
            None
        })
    }

    fn directive(&mut self) -> Result<Directive> {
        let start = self.position;
        self.next();
        let mut parameters = SmallVec::new();
        loop {
            let parameter = self.parameter(start)?;
            if !self.accept(&[',']) {
                parameters.extend(parameter);
                break;
            }
            parameters.push(parameter.unwrap_or(Parameter::Given(NIL)));
        }
        let modifiers = self.take_while(|c| c == ':' || c == '@');
        let (colon, at_sign) = (modifiers.contains(':'), modifiers.contains('@'));
        if modifiers.len() > usize::from(colon) + usize::from(at_sign) {
            return Err(self.error(start, "A modifier is repeated."));
        }
        let tilde_help = "to print a tilde, write ~~";
        let Some(letter) = self.next().map(|c| c.to_ascii_uppercase()) else {
            let message = "The control string ends in the middle of a directive.";
            return Err(self.error(start, message).with_help(tilde_help));
        };
        let Some(limit) = parameter_limit(letter) else {
            let help = match letter {
                'N' => "to start a new line, write ~%",
                '.' => "parameters are separated by commas: ~,2f prints two decimal places",
                _ => tilde_help,
            };
            return Err(self.error(start, "There is no such directive.").with_help(help));
        };
        if parameters.len() > limit {
            let message = format!("This directive has too many parameters: it takes {limit}.");
            return Err(self.error(start, &message));
        }
        let text = match letter {
            '/' => self.take_while(|c| c != '/'),
            '\n' => self.take_while(|c| c != '\n' && c.is_ascii_whitespace()),
            _ => "",
        };
        if letter == '/' && !self.accept(&['/']) {
            return Err(self.error(start, "This directive has no closing slash."));
        }
        let (control, end, text) = (self.control.clone(), self.position, text.into());
        let directive = Directive { control, start, end, parameters, colon, at_sign, letter, text };
        check_modifiers(&directive).map(|()| directive)
    }
}

fn check_clauses(group: &Group) -> Result<()> {
    let (opener, clauses) = (&group.opener, &group.clauses[..]);
    let count = clauses.len();
    if group.is_logical_block() {
        let affixes = [clauses.first().filter(|_| count > 1), clauses.get(2)];
        let is_plain = |piece: &Piece| matches!(piece, Piece::Text(_));
        return if count > 3 {
            Err(opener.error("A logical block has at most a prefix, a body and a suffix."))
        } else if !affixes.iter().flatten().all(|affix| affix.pieces.iter().all(is_plain)) {
            Err(opener.error("A logical block's prefix and suffix cannot hold directives."))
        } else {
            Ok(())
        };
    }
    let special_place = match opener.letter {
        '[' if opener.colon && count != 2 => {
            return Err(opener.error("~:[ needs two clauses: one for false, then one for true."));
        }
        '[' if opener.at_sign && count != 1 => return Err(opener.error("~@[ needs one clause.")),
        '[' => count.saturating_sub(2),
        _ => 0,
    };
    let mut separators = clauses[..count - 1].iter().map(|clause| &clause.ending).enumerate();
    match separators.find(|&(index, separator)| separator.colon && index != special_place) {
        Some((_, misplaced)) => Err(misplaced.error("~:; cannot separate these two clauses.")),
        None => Ok(()),
    }
}

/// The first directive that passes `test`, at any depth. An opener is tested with its group.
fn find<'p>(
    pieces: &'p [Piece],
    test: &impl Fn(&Directive, Option<&Group>) -> bool,
) -> Option<&'p Directive> {
    pieces.iter().find_map(|piece| match piece {
        Piece::Text(_) => None,
        Piece::Directive(directive) => test(directive, None).then_some(directive),
        Piece::Group(group) if test(&group.opener, Some(group)) => Some(&group.opener),
        Piece::Group(group) => group.clauses.iter().find_map(|clause| find(&clause.pieces, test)),
    })
}

/// Justification and the pretty printer each want the whole line, so the standard keeps them apart.
fn check_pretty_printing(pieces: &[Piece]) -> Result<()> {
    let is_pretty = |directive: &Directive, group: Option<&Group>| {
        matches!(directive.letter, 'W' | '_' | 'I')
            || directive.letter == 'T' && directive.colon
            || group.is_some_and(Group::is_logical_block)
    };
    let conflict = find(pieces, &|opener, group| {
        group.filter(|group| opener.letter == '<' && !group.is_logical_block()).is_some_and(|g| {
            g.clauses.iter().any(|clause| find(&clause.pieces, &is_pretty).is_some())
                || g.clauses[0].ending.colon && find(pieces, &is_pretty).is_some()
        })
    });
    let message = "Justification cannot be combined with the pretty printer's directives.";
    conflict.map_or(Ok(()), |opener| Err(opener.error(message)))
}
