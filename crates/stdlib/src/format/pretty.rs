//! The directives that drive the pretty printer, which is written in Lisp.

use super::directive::{Clause, Directive, Group, Piece, Use};
use super::run::{Arguments, Formatter};
use runtime::syntax;
use runtime::value::{ListCursor, NIL, Named, Result, Value, sym};
use runtime::vm::Vm;

impl Formatter<'_> {
    pub fn is_pretty(&self) -> bool {
        self.vm.heap.special(sym::PRINT_PRETTY).is_true()
    }

    /// `~_`, `~I` and `~:T`, which do nothing outside a logical block.
    pub fn pretty_hint(&mut self, used: &Use) -> Result<()> {
        let number =
            |index, default| used.integer(index).map(|n| Value::fixnum(n.unwrap_or(default)));
        let (function, kind, numbers) = match (used.letter, used.colon, used.at_sign) {
            ('_', false, false) => (Named::PprintNewline, "LINEAR", vec![]),
            ('_', false, true) => (Named::PprintNewline, "MISER", vec![]),
            ('_', true, false) => (Named::PprintNewline, "FILL", vec![]),
            ('_', true, true) => (Named::PprintNewline, "MANDATORY", vec![]),
            ('I', false, _) => (Named::PprintIndent, "BLOCK", vec![number(0, 0)?]),
            ('I', true, _) => (Named::PprintIndent, "CURRENT", vec![number(0, 0)?]),
            (_, colon, at_sign) => {
                let kinds = [["LINE", "LINE-RELATIVE"], ["SECTION", "SECTION-RELATIVE"]];
                let kind = kinds[usize::from(colon)][usize::from(at_sign)];
                (Named::PprintTab, kind, vec![number(0, 1)?, number(1, 1)?])
            }
        };
        if self.is_pretty()
            && let Some(stream) = self.flush()?
        {
            let arguments = [&[self.vm.heap.keyword(kind)], &numbers[..], &[stream]].concat();
            self.vm.call_named(function, &arguments)?;
        }
        Ok(())
    }

    /// `~<...~:>`. The pretty printer calls back to run the body, as a control string of its own.
    pub fn logical_block(
        &mut self,
        used: &Use,
        group: &Group,
        arguments: &mut Arguments,
    ) -> Result<()> {
        let list = if used.at_sign {
            let rest = arguments.remaining();
            arguments.next = arguments.items.len();
            self.vm.heap.list(rest)
        } else {
            arguments.take(used)?
        };
        let (prefix, body, suffix) = match &group.clauses[..] {
            [prefix, body, suffix @ ..] => (Some(prefix), body, suffix.first()),
            only => (None, &only[0], None),
        };
        let is_per_line = prefix.is_some_and(|prefix| prefix.ending.at_sign);
        let affix = |clause: Option<&Clause>, default: &str| match clause {
            Some(clause) => source(clause, false),
            None => if used.colon { default } else { "" }.to_string(),
        };
        let texts = [source(body, group.closer().at_sign), affix(prefix, "("), affix(suffix, ")")];
        let [body, prefix, suffix] = texts.map(|text| self.vm.heap.new_string(&text));
        let function = self.vm.heap.system_symbol(Named::FormatLogicalBlock.name());
        let details = [list, body, prefix, is_per_line.into(), suffix];
        self.call_with_stream(function, &details).map(|_| ())
    }
}

/// The text of a clause. With `fills`, each run of blanks in it is a place to break the line.
fn source(clause: &Clause, fills: bool) -> String {
    let control = &clause.ending.control.text;
    let spelling = |directive: &Directive| &control[directive.start..directive.end];
    let text_of = |piece: &Piece| match piece {
        Piece::Text(text) if fills => {
            let runs = text.as_bytes().chunk_by(|a, b| (*a == b' ') == (*b == b' '));
            let hint = |run: &[u8]| if run[0] == b' ' { "~:_" } else { "" };
            runs.map(|run| String::from_utf8_lossy(run) + hint(run)).collect()
        }
        Piece::Text(text) => text.to_string(),
        Piece::Directive(directive) => spelling(directive).to_string(),
        Piece::Group(group) => {
            let fills = fills && group.opener.letter != '<';
            let clauses = group.clauses.iter().map(|c| source(c, fills) + spelling(&c.ending));
            spelling(&group.opener).to_string() + &clauses.collect::<String>()
        }
    };
    clause.pieces.iter().map(text_of).collect()
}

/// The arguments of a logical block's body, and the text that stands for any more of the list:
/// the end of a dotted one, or what is beyond `*print-length*`.
pub(super) fn block_arguments(vm: &mut Vm, list: Value) -> Result<(Vec<Value>, Option<String>)> {
    let limit = vm.heap.special(sym::PRINT_LENGTH).as_index().unwrap_or(usize::MAX);
    let (mut cursor, mut items) = (ListCursor::new(list), Vec::new());
    while let Some(item) = cursor.next_of_dotted(&vm.heap)? {
        if items.len() == limit {
            return Ok((items, Some("...".to_string())));
        }
        items.push(vm.heap.root(item));
    }
    let ending = match cursor.rest {
        NIL => None,
        atom => Some(format!(". {}", syntax::write(vm, atom)?)),
    };
    Ok((items, ending))
}
