//! Carries out the pieces of a control string, and keeps the place in the arguments.

use super::control::Control;
use super::directive::{Directive, Parameter, Piece, Use};
use super::output::Output;
use super::parse::parse;
use crate::value::{Error, NIL, Result, Value, nested};
use crate::vm::Vm;

/// The arguments that directives are taking. They are all rooted.
pub(super) struct Arguments<'a> {
    pub items: &'a [Value],
    pub next: usize,
    /// Within `~:{`, whether this is the last sublist.
    pub is_last_sublist: Option<bool>,
    /// Within a logical block, the atom that ends a dotted list.
    pub dotted_end: Value,
}

impl<'a> Arguments<'a> {
    pub fn new(items: &'a [Value]) -> Arguments<'a> {
        Arguments { items, next: 0, is_last_sublist: None, dotted_end: NIL }
    }

    pub fn remaining(&self) -> &'a [Value] {
        &self.items[self.next..]
    }

    pub fn take(&mut self, directive: &Directive) -> Result {
        let argument = self.remaining().first().copied();
        self.next += usize::from(argument.is_some());
        argument.ok_or_else(|| directive.error("No argument is left for this directive."))
    }

    /// `None` stands for a place before the first.
    pub fn go_to(&mut self, directive: &Directive, place: Option<usize>) -> Result<()> {
        let place = place.filter(|&place| place <= self.items.len());
        self.next = place.ok_or_else(|| directive.error("There is no argument at that place."))?;
        Ok(())
    }

    /// Gives the directive's parameters their values, which may use up arguments.
    pub fn resolve<'d>(&mut self, directive: &'d Directive) -> Result<Use<'d>> {
        let values = directive.parameters.iter().map(|parameter| match parameter {
            Parameter::Given(value) => Ok(*value),
            Parameter::NextArgument => self.take(directive),
            Parameter::RemainingCount => Ok(self.remaining().len().into()),
        });
        Ok(Use { directive, values: values.collect::<Result<_>>()? })
    }
}

/// How a run of pieces ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Finished,
    /// By `~^`.
    Escaped,
    /// By `~:^`, which ends a whole iteration over sublists.
    EscapedAll,
}

pub(super) struct Formatter<'vm> {
    pub vm: &'vm mut Vm,
    pub output: Output,
}

impl std::ops::Deref for Formatter<'_> {
    type Target = crate::value::Heap;

    fn deref(&self) -> &Self::Target {
        self.vm
    }
}

impl std::ops::DerefMut for Formatter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.vm
    }
}

impl Formatter<'_> {
    /// Runs a control string, or a function such as `formatter` makes.
    pub fn run_control(&mut self, control: Value, arguments: &mut Arguments) -> Result<()> {
        if control.is_function() {
            return self.run_function(control, arguments);
        }
        let text = self.text(control).ok_or_else(|| {
            Error::wrong_type(control, "(or string function)")
                .saying("FORMAT needs a control string, but it got ~S.", &[control])
                .with_help("to print any value, write (format t \"~a\" value)")
        })?;
        self.run(&parse(&Control::new(text))?, arguments).map(|_| ())
    }

    /// Calls a control function, which returns the arguments that it did not use.
    pub fn run_function(&mut self, function: Value, arguments: &mut Arguments) -> Result<()> {
        let unused = self.call_with_stream(function, arguments.remaining())?;
        let unused = self.elements(unused).take(arguments.remaining().len()).count();
        arguments.next = arguments.items.len() - unused;
        Ok(())
    }

    /// Calls `function` with a stream and then `arguments`, and adds what it writes to the output.
    pub fn call_with_stream(&mut self, function: Value, arguments: &[Value]) -> Result {
        let (column, arguments) = (self.output.column().into(), self.list(arguments));
        let result = self.vm.call_named("%CALL-WITH-STREAM", &[function, column, arguments])?;
        let text = self.expect_text(self.car(result)?)?;
        self.output.push(&text);
        self.cdr(result)
    }

    pub fn run(&mut self, pieces: &[Piece], arguments: &mut Arguments) -> Result<Flow> {
        for piece in pieces {
            let flow = match piece {
                Piece::Text(text) => {
                    self.output.push(text);
                    continue;
                }
                Piece::Directive(directive) => self.directive(directive, arguments)?,
                Piece::Group(group) => nested(self, |this| this.group(group, arguments))?,
            };
            self.reserve(self.output.len())?;
            if flow != Flow::Finished {
                return Ok(flow);
            }
        }
        Ok(Flow::Finished)
    }

    /// The text that `body` makes if it starts at `column`. It is left out of the output.
    pub fn capture<V>(&mut self, column: usize, body: impl FnOnce(&mut Self) -> V) -> (String, V) {
        let outer = std::mem::replace(&mut self.output, Output::starting_at(column));
        let result = body(self);
        (std::mem::replace(&mut self.output, outer).into_text(), result)
    }

    pub fn repeat(&mut self, character: char, count: usize) -> Result<()> {
        self.output.repeat(self.vm, character, count)
    }

    fn directive(&mut self, directive: &Directive, arguments: &mut Arguments) -> Result<Flow> {
        let used = &arguments.resolve(directive)?;
        match used.letter {
            '^' => return self.escape(used, arguments),
            '%' | '|' | '~' => {
                let character = match used.letter {
                    '%' => '\n',
                    '|' => '\x0C',
                    tilde => tilde,
                };
                self.repeat(character, used.count(0)?.unwrap_or(1))?;
            }
            '&' => {
                let saved = usize::from(self.output.column() == 0);
                self.repeat('\n', used.count(0)?.unwrap_or(1).saturating_sub(saved))?;
            }
            '\n' if used.colon => self.output.push(used.text),
            '\n' if used.at_sign => self.output.push("\n"),
            '\n' | 'I' => {}
            '_' => self.conditional_newline(used),
            'T' => self.tabulate(used)?,
            '*' => Self::skip(used, arguments)?,
            '?' => nested(self, |this| this.indirect(used, arguments))?,
            _ if arguments.dotted_end.is_true() && arguments.remaining().is_empty() => {
                return self.dotted_end(arguments.dotted_end);
            }
            _ => {
                if used.letter == 'P' && used.colon {
                    arguments.go_to(used, arguments.next.checked_sub(1))?;
                }
                self.field(used, arguments.take(used)?)?;
            }
        }
        Ok(Flow::Finished)
    }
}
