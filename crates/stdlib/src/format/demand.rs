//! What a control string asks of its arguments, worked out without running it.

use super::control::Control;
use super::directive::{Directive, Group, Parameter, Piece};
use super::parse::parse;
use runtime::value::Result;

#[derive(Clone, Copy)]
pub struct Demand {
    /// With fewer arguments, `format` is sure to fail.
    pub least: usize,
    /// Whether it always takes just that many.
    pub is_exact: bool,
}

/// The error is the one that `format` would signal for a malformed string.
pub fn demand(control: String) -> Result<Demand> {
    parse(&Control::new(control)).map(|pieces| of_pieces(&pieces))
}

/// Counting stops where the place in the arguments comes to depend on their values.
fn of_pieces(pieces: &[Piece]) -> Demand {
    let mut total = Demand { least: 0, is_exact: true };
    for piece in pieces {
        let (directive, Demand { least, is_exact }) = match piece {
            Piece::Text(_) => continue,
            Piece::Directive(directive) => (directive, of_directive(directive)),
            Piece::Group(group) => (&group.opener, of_group(group)),
        };
        let taken = directive.parameters.iter().filter(|p| matches!(p, Parameter::NextArgument));
        total = Demand { least: total.least + taken.count() + least, is_exact };
        if !is_exact {
            break;
        }
    }
    total
}

fn of_directive(directive: &Directive) -> Demand {
    let (least, is_exact) = match directive.letter {
        '%' | '&' | '|' | '~' | '\n' | '_' | 'I' | 'T' => (0, true),
        'P' if directive.colon => (0, true),
        '*' | '^' => (0, false),
        '?' if directive.at_sign => (1, false),
        '?' => (2, true),
        _ => (1, true),
    };
    Demand { least, is_exact }
}

fn of_group(group: &Group) -> Demand {
    let (opener, body) = (&group.opener, &group.clauses[0].pieces);
    let (least, is_exact) = match opener.letter {
        '(' => return of_pieces(body),
        '[' if !opener.parameters.is_empty() => (0, false),
        '[' if opener.at_sign => {
            (1, matches!(of_pieces(body), Demand { least: 1, is_exact: true }))
        }
        '[' => {
            let mut choices: Vec<_> =
                group.clauses.iter().map(|it| of_pieces(&it.pieces)).collect();
            // A number may choose no clause at all.
            choices.extend((!opener.colon).then_some(Demand { least: 0, is_exact: true }));
            let least = choices.iter().map(|choice| choice.least).min().unwrap_or(0);
            (1 + least, choices.iter().all(|choice| choice.is_exact && choice.least == least))
        }
        '{' if !opener.at_sign => (1 + usize::from(body.is_empty()), true),
        _ => (0, false),
    };
    Demand { least, is_exact }
}
