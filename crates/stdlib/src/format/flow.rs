//! The directives that choose, repeat, skip and escape.

use std::cmp::Ordering;

use super::directive::{Directive, Group, Piece, Use};
use super::output::convert_case;
use super::run::{Arguments, Flow, Formatter};
use crate::numbers::{Real, compare};
use crate::sequences::{Elements, items};
use runtime::value::{Result, Value};

/// What an iteration repeats.
#[derive(Clone, Copy)]
enum Body<'p> {
    Pieces(&'p [Piece]),
    Function(Value),
}

impl Formatter<'_> {
    pub fn group(&mut self, group: &Group, arguments: &mut Arguments) -> Result<Flow> {
        let used = &arguments.resolve(&self.vm.heap, &group.opener)?;
        let mark = self.vm.heap.root_count();
        let flow = match used.letter {
            '(' => {
                let (column, body) = (self.column()?, &group.clauses[0].pieces);
                let (text, flow) = self.capture(column, |this| this.run(body, arguments));
                self.output.push(&convert_case(&text, used.colon, used.at_sign));
                flow
            }
            '[' => self.choose(used, group, arguments),
            '{' => self.iterate(used, group, arguments),
            _ if group.is_logical_block() => {
                self.logical_block(used, group, arguments).map(|()| Flow::Finished)
            }
            _ => self.justify(used, group, arguments),
        }?;
        self.vm.heap.release_roots(mark);
        Ok(flow)
    }

    /// The elements of a list that a directive takes as arguments. They are rooted.
    fn list_items(&mut self, directive: &Directive, list: Value) -> Result<Elements> {
        if !list.is_list() {
            return Err(directive.wrong_type(list, "list", "a list"));
        }
        let heap = &mut self.vm.heap;
        let items = items(heap, list).map_err(|_| {
            let end = heap.elements(list).fold(list, |rest, _| heap.cdr(rest).unwrap_or(rest));
            if end.is_cons() {
                directive.error("This directive got a circular list.")
            } else {
                directive.wrong_type(end, "list", "a list that ends in NIL")
            }
        })?;
        self.keep(items)
    }

    fn keep(&mut self, items: Elements) -> Result<Elements> {
        self.hold(2 * size_of_val(&items[..]))?;
        self.vm.heap.root_all(&items);
        Ok(items)
    }

    /// `~*`
    pub fn skip(used: &Use, arguments: &mut Arguments) -> Result<()> {
        let distance = used.integer(0)?.unwrap_or((!used.at_sign).into());
        let from = if used.at_sign { 0 } else { arguments.next as i64 };
        let place = if used.colon { from - distance } else { from + distance };
        arguments.go_to(used, place.try_into().ok())
    }

    /// `~?`
    pub fn indirect(&mut self, used: &Use, arguments: &mut Arguments) -> Result<()> {
        let control = arguments.take(used)?;
        if !control.is_function() && !self.vm.heap.is_string(control) {
            return Err(used.wrong_type(control, "(or string function)", "a control string"));
        }
        if used.at_sign {
            return self.run_control(control, arguments);
        }
        let items = self.list_items(used, arguments.take(used)?)?;
        self.run_control(control, &mut Arguments::new(&items))
    }

    /// `~^`
    pub fn escape(&mut self, used: &Use, arguments: &Arguments) -> Result<Flow> {
        if used.colon && arguments.is_last_sublist.is_none() {
            return Err(used.error("~:^ belongs inside ~:{ or ~:@{."));
        }
        let in_order = |a: Value, b: Value| match (a.as_char(), b.as_char()) {
            (Some(a), Some(b)) => Ok(a <= b),
            _ => compare(&self.vm.heap, a, b).map(|order| order.is_some_and(Ordering::is_le)),
        };
        let given: Elements = used.values.iter().filter_map(|value| value.non_nil()).collect();
        let escapes = match given[..] {
            [a] => a == Value::fixnum(0),
            [a, b] => self.vm.heap.eql(a, b),
            [a, b, c] => in_order(a, b)? && in_order(b, c)?,
            _ if used.colon => arguments.is_last_sublist == Some(true),
            _ => arguments.is_exhausted(),
        };
        Ok(match (escapes, used.colon) {
            (false, _) => Flow::Finished,
            (true, false) => Flow::Escaped,
            (true, true) => Flow::EscapedAll,
        })
    }

    /// `~[`
    fn choose(&mut self, used: &Use, group: &Group, arguments: &mut Arguments) -> Result<Flow> {
        let clauses = &group.clauses;
        let selector = used.value(0).map_or_else(|| arguments.take(used), Ok)?;
        let chosen = if used.colon {
            clauses.get(usize::from(selector.is_true()))
        } else if used.at_sign {
            arguments.next -= usize::from(selector.is_true() && used.value(0).is_none());
            clauses.first().filter(|_| selector.is_true())
        } else if Real::of(&self.vm.heap, selector).is_some_and(Real::is_integer) {
            let has_default = matches!(&clauses[..], [.., before, _] if before.ending.colon);
            let numbered = selector.as_index().and_then(|index| clauses.get(index));
            numbered.or(clauses.last().filter(|_| has_default))
        } else {
            return Err(used
                .wrong_type(selector, "integer", "the number of a clause")
                .with_help("to choose by true or false, write ~:[if false~;if true~]"));
        };
        chosen.map_or(Ok(Flow::Finished), |clause| self.run(&clause.pieces, arguments))
    }

    /// `~{`
    fn iterate(&mut self, used: &Use, group: &Group, arguments: &mut Arguments) -> Result<Flow> {
        let parsed;
        let mut body = Body::Pieces(&group.clauses[0].pieces);
        if group.clauses[0].pieces.is_empty() {
            let given = arguments.take(used)?;
            body = Body::Function(given);
            if !given.is_function() {
                if !self.vm.heap.is_string(given) {
                    return Err(used.wrong_type(given, "(or string function)", "a control string"));
                }
                parsed = self.pieces_of(given)?;
                body = Body::Pieces(&parsed);
            }
        }
        let items = if used.at_sign {
            arguments.remaining()
        } else {
            &match arguments.take(used)? {
                // With a count, the list need not end.
                list if list.is_cons() && used.value(0).is_some() => {
                    self.keep(self.vm.heap.elements(list).collect())?
                }
                list => self.list_items(used, list)?,
            }
        };
        let ending = arguments.ending.filter(|_| used.at_sign);
        let mut inner = Arguments { ending, ..Arguments::new(items) };
        let flow = self.repeat_body(used, body, group.closer().colon, &mut inner)?;
        if used.at_sign {
            arguments.next += inner.next;
        }
        Ok(flow)
    }

    fn repeat_body(
        &mut self,
        used: &Use,
        body: Body,
        runs_at_least_once: bool,
        arguments: &mut Arguments,
    ) -> Result<Flow> {
        let limit = used.count(0)?;
        for round in 0..limit.unwrap_or(usize::MAX) {
            let is_exhausted = arguments.is_exhausted();
            if is_exhausted && !(round == 0 && runs_at_least_once) {
                break;
            }
            // With more rounds than arguments, two rounds have started at the same one.
            if limit.is_none() && round > arguments.items.len() {
                return Err(used.error("This would repeat for ever: it uses up no arguments."));
            }
            self.vm.heap.poll()?;
            self.output.check_size(&self.vm.heap)?;
            let flow = if used.colon {
                self.compound(|this| {
                    let items = if is_exhausted {
                        Elements::new()
                    } else {
                        this.list_items(used, arguments.take(used)?)?
                    };
                    let is_last_sublist = Some(arguments.remaining().is_empty());
                    let mut sublist = Arguments { is_last_sublist, ..Arguments::new(&items) };
                    this.run_body(body, &mut sublist)
                })?
            } else {
                self.run_body(body, arguments)?
            };
            match flow {
                Flow::Finished => {}
                Flow::Escaped if used.colon => {}
                Flow::Escaped | Flow::EscapedAll => break,
                Flow::EscapedBlock => return Ok(flow),
            }
        }
        Ok(Flow::Finished)
    }

    fn run_body(&mut self, body: Body, arguments: &mut Arguments) -> Result<Flow> {
        match body {
            Body::Pieces(pieces) => self.run(pieces, arguments),
            Body::Function(function) => {
                self.run_function(function, arguments).map(|()| Flow::Finished)
            }
        }
    }
}
