//! Turns a backquoted template into the code that builds it.

use crate::value::{Error, Host, Items, ListCursor, NIL, Result, Span, Value, nested, sym};

enum Piece {
    /// Has no commas, so it stands for itself.
    Constant,
    Form(Value),
    Splice(Value),
}

pub(super) struct Template<'a> {
    pub host: &'a mut dyn Host,
    /// It is in our own source, so the operators it spells out must reach our definitions.
    pub is_library: bool,
}

impl Template<'_> {
    pub fn expand(&mut self, template: Value) -> Result {
        match self.piece(template)? {
            Piece::Constant if self.is_library => Ok(self.quoted(template)),
            Piece::Constant => Ok(self.operation(sym::QUOTE, &[template])),
            Piece::Form(form) => Ok(form),
            Piece::Splice(_) => Err(misplaced_splice()),
        }
    }

    fn piece(&mut self, template: Value) -> Result<Piece> {
        let is_library = self.is_library;
        match self.comma(template) {
            Some(piece) => Ok(piece),
            None if template.is_cons() => {
                nested(self.host, |host| Template { host, is_library }.list(template))
            }
            None => self.vector(template),
        }
    }

    fn vector(&mut self, template: Value) -> Result<Piece> {
        let Some(Items::Any(items)) = self.host.heap().vector_items(template) else {
            return Ok(Piece::Constant);
        };
        let items = items.to_vec();
        let list = self.host.heap_mut().list(&items);
        let piece = nested(self.host, |host| Template { host, is_library: false }.list(list))?;
        let Piece::Form(list) = piece else { return Ok(piece) };
        let vector = self.operation(sym::FUNCTION, &[sym::VECTOR]);
        Ok(Piece::Form(self.operation(sym::APPLY, &[vector, list])))
    }

    fn comma(&self, template: Value) -> Option<Piece> {
        let (marker, rest) = self.host.heap().uncons(template)?;
        match (marker, self.host.heap().uncons(rest)?) {
            (sym::UNQUOTE, (form, NIL)) => Some(Piece::Form(form)),
            (sym::UNQUOTE_SPLICING, (form, NIL)) => Some(Piece::Splice(form)),
            _ => None,
        }
    }

    /// Whether an enclosing template may put any number of forms in the place of `form`.
    fn may_spread(&self, form: Value) -> bool {
        let mut commas = std::iter::successors(self.comma(form), |piece| match piece {
            Piece::Form(inner) => self.comma(*inner),
            _ => None,
        });
        commas.any(|piece| matches!(piece, Piece::Splice(_)))
    }

    fn list(&mut self, template: Value) -> Result<Piece> {
        let mut pieces = Vec::new();
        let mut cursor = ListCursor::new(template);
        while self.comma(cursor.rest).is_none()
            && let Some(item) = cursor.next_of_dotted(self.host.heap())?
        {
            pieces.push((item, self.piece(item)?));
        }
        let tail = match self.piece(cursor.rest)? {
            Piece::Constant if pieces.iter().all(|(_, piece)| matches!(piece, Piece::Constant)) => {
                return Ok(Piece::Constant);
            }
            Piece::Constant => cursor.rest.non_nil().map(|tail| self.quoted(tail)),
            Piece::Form(form) => Some(form),
            Piece::Splice(_) => return Err(misplaced_splice()),
        };
        // `(function ,name)` is about the user's name, not ours.
        let has_operator = matches!(pieces.first(), Some(&(operator, Piece::Constant))
            if operator.is_symbol() && ![sym::FUNCTION, sym::QUOTE].contains(&operator));
        let form = self.join(pieces, tail);
        let is_marked = self.is_library && has_operator;
        Ok(Piece::Form(if is_marked { self.operation(sym::LIBRARY_FORM, &[form]) } else { form }))
    }

    fn join(&mut self, pieces: Vec<(Value, Piece)>, tail: Option<Value>) -> Value {
        let (mut lists, mut run) = (Vec::new(), Vec::new());
        for (item, piece) in pieces {
            match piece {
                Piece::Constant => run.push(self.quoted(item)),
                Piece::Form(form) => run.push(form),
                Piece::Splice(form) => {
                    lists.extend(run.first().map(|_| self.operation(sym::LIST, &run)));
                    lists.push(form);
                    run.clear();
                }
            }
        }
        lists.extend(run.first().map(|_| self.operation(sym::LIST, &run)));
        lists.extend(tail);
        match lists[..] {
            [only] if !self.may_spread(only) => only,
            _ => self.operation(sym::APPEND, &lists),
        }
    }

    fn quoted(&mut self, constant: Value) -> Value {
        self.host.heap_mut().list(&[sym::QUOTE, constant])
    }

    fn operation(&mut self, operator: Value, operands: &[Value]) -> Value {
        let operands = self.host.heap_mut().list(operands);
        let form = self.host.heap_mut().cons(operator, operands);
        let origin = if self.is_library { Span::LIBRARY_TEMPLATE } else { Span::BACKQUOTE };
        self.host.heap_mut().set_origin(form, origin);
        form
    }
}

fn misplaced_splice() -> Error {
    Error::plain("READER-ERROR", ",@ has no list to splice into here.")
}
