//! Carries out the pieces of a control string, and keeps the place in the arguments.

use smallvec::SmallVec;

use super::directive::{Directive, Parameter, Piece, Use, nearest_fixnum};
use super::output::Output;
use crate::numbers::Real;
use crate::streams;
use runtime::value::{Error, Heap, HeapOwner, Named, Result, ScratchMemory, Value, nested};
use runtime::vm::Vm;

/// The arguments that directives are taking. They are all rooted.
pub(super) struct Arguments<'a> {
    pub items: &'a [Value],
    pub next: usize,
    /// Within `~:{`, whether this is the last sublist.
    pub is_last_sublist: Option<bool>,
    /// Within a logical block, what is printed in place of an argument after the last.
    pub ending: Option<&'a str>,
}

impl<'a> Arguments<'a> {
    pub fn new(items: &'a [Value]) -> Arguments<'a> {
        Arguments { items, next: 0, is_last_sublist: None, ending: None }
    }

    pub fn remaining(&self) -> &'a [Value] {
        &self.items[self.next..]
    }

    pub fn is_exhausted(&self) -> bool {
        self.remaining().is_empty() && self.ending.is_none()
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
    #[inline(always)]
    pub fn resolve<'d>(&mut self, heap: &Heap, directive: &'d Directive) -> Result<Use<'d>> {
        let mut used = Use { directive, values: SmallVec::new() };
        for &parameter in &directive.parameters {
            used.values.push(self.value_of(heap, directive, parameter)?);
        }
        Ok(used)
    }

    fn value_of(&mut self, heap: &Heap, directive: &Directive, parameter: Parameter) -> Result {
        match parameter {
            Parameter::Given(value) => Ok(value),
            Parameter::NextArgument => self.take(directive).map(|value| {
                let is_count = value.as_fixnum().is_none() && !"^/".contains(directive.letter);
                let is_index = "[*".contains(directive.letter);
                // A width that was computed, as by `log` or `/`, is rounded up.
                let count = Real::of(heap, value)
                    .filter(|real| is_count && (real.is_integer() || !is_index))
                    .and_then(Real::to_rational);
                count.map_or(value, |count| nearest_fixnum(&count.ceil()))
            }),
            Parameter::RemainingCount => Ok(self.remaining().len().into()),
        }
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
    /// By reaching the ending of a logical block's list.
    EscapedBlock,
}

pub(super) struct Formatter<'vm> {
    pub vm: &'vm mut Vm,
    pub output: Output,
    /// Where the output is bound, unless it is wanted as text.
    pub stream: Option<Value>,
    /// Whether that is the stream of a logical block, whose columns are not settled yet.
    pub is_in_block: bool,
    /// For the controls and the lists of arguments that are in use.
    pub scratch: ScratchMemory,
}

impl HeapOwner for Formatter<'_> {
    fn heap(&self) -> &Heap {
        &self.vm.heap
    }

    fn heap_mut(&mut self) -> &mut Heap {
        &mut self.vm.heap
    }
}

impl<'vm> Formatter<'vm> {
    pub fn new(vm: &'vm mut Vm, stream: Option<Value>) -> Result<Formatter<'vm>> {
        stream.map(|stream| streams::output_stream(&mut vm.heap, stream)).transpose()?;
        let (output, scratch) = (Output::starting_at(None), ScratchMemory::default());
        Ok(Formatter { vm, output, stream, is_in_block: false, scratch })
    }

    /// Few directives need this, and a string with a fill pointer must be searched for it.
    pub fn column(&mut self) -> Result<usize> {
        if let (None, Some(stream)) = (self.output.column, self.stream) {
            self.output.column = Some(streams::column(self.vm, stream)?);
        }
        Ok(self.output.column())
    }

    /// Counts `bytes` against the heap's limit until the present directive is done.
    pub fn hold(&mut self, bytes: usize) -> Result<()> {
        self.scratch.resize(&self.vm.heap, self.scratch.bytes() + bytes)
    }

    /// Runs a directive that has directives inside it.
    pub fn compound<V>(&mut self, body: impl FnOnce(&mut Self) -> Result<V>) -> Result<V> {
        let held = self.scratch.bytes();
        let result = nested(self, body)?;
        self.scratch.resize(&self.vm.heap, held).map(|()| result)
    }

    /// Writes what is waiting to the stream, if there is one, and returns that.
    pub fn flush(&mut self) -> Result<Option<Value>> {
        if let Some(stream) = self.stream {
            let written = streams::write_str(self.vm, stream, self.output.text());
            self.output.clear();
            written?;
        }
        Ok(self.stream)
    }

    /// Runs a control. What it makes is written even if it ends in an error.
    pub fn run_and_flush(&mut self, control: Value, arguments: &mut Arguments) -> Result<()> {
        let result = self.run_control(control, arguments);
        let flushed = self.flush();
        result.and(flushed).map(|_| ())
    }

    /// Runs a control string, or a function such as `formatter` makes.
    pub fn run_control(&mut self, control: Value, arguments: &mut Arguments) -> Result<()> {
        if control.is_function() {
            return self.run_function(control, arguments);
        }
        if !self.vm.heap.is_string(control) {
            return Err(Error::wrong_type(control, "(or string function)")
                .saying("FORMAT needs a control string, but it got ~S.", &[control])
                .with_help("to print any value, write (format t \"~a\" value)"));
        }
        let pieces = self.pieces_of(control)?;
        self.run(&pieces, arguments).map(|_| ())
    }

    /// Calls a control function, which returns the arguments that it did not use.
    pub fn run_function(&mut self, function: Value, arguments: &mut Arguments) -> Result<()> {
        let unused = self.call_with_stream(function, arguments.remaining())?;
        let unused = self.vm.heap.elements(unused).take(arguments.remaining().len()).count();
        arguments.next = arguments.items.len() - unused;
        Ok(())
    }

    /// Calls `function` with a stream and then `arguments`, and adds what it writes to the output.
    pub fn call_with_stream(&mut self, function: Value, arguments: &[Value]) -> Result {
        if let Some(stream) = self.flush()? {
            let stream = streams::output_stream(&mut self.vm.heap, stream)?;
            return self.vm.call(function, &[&[stream], arguments].concat());
        }
        let (column, arguments) = (self.column()?.into(), self.vm.heap.list(arguments));
        let result = self.vm.call_named(Named::CallWithStream, &[function, column, arguments])?;
        let text = self.vm.heap.expect_text(self.vm.heap.car(result)?)?;
        self.output.push(&text);
        self.vm.heap.cdr(result)
    }

    pub fn run(&mut self, pieces: &[Piece], arguments: &mut Arguments) -> Result<Flow> {
        for piece in pieces {
            let flow = match piece {
                Piece::Text(text) => {
                    self.output.push(text);
                    Flow::Finished
                }
                Piece::Directive(directive) => self.directive(directive, arguments)?,
                Piece::Group(group) => self.compound(|this| this.group(group, arguments))?,
            };
            self.output.check_size(&self.vm.heap)?;
            if flow != Flow::Finished {
                return Ok(flow);
            }
        }
        Ok(Flow::Finished)
    }

    /// The text that `body` makes if it starts at `column`. It is left out of the output.
    pub fn capture<V>(&mut self, column: usize, body: impl FnOnce(&mut Self) -> V) -> (String, V) {
        let outer = std::mem::replace(&mut self.output, Output::starting_at(Some(column)));
        let stream = self.stream.take();
        let result = body(self);
        self.stream = stream;
        (std::mem::replace(&mut self.output, outer).into_text(), result)
    }

    pub fn repeat(&mut self, character: char, count: usize) -> Result<()> {
        self.output.repeat(&self.vm.heap, character, count)
    }

    fn directive(&mut self, directive: &Directive, arguments: &mut Arguments) -> Result<Flow> {
        let used = &arguments.resolve(&self.vm.heap, directive)?;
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
                let saved = usize::from(self.column()? == 0);
                self.repeat('\n', used.count(0)?.unwrap_or(1).saturating_sub(saved))?;
            }
            '\n' if used.colon => self.output.push(&used.text),
            '\n' if used.at_sign => self.output.push("\n"),
            '\n' => {}
            '_' | 'I' => self.pretty_hint(used)?,
            'T' if used.colon || self.is_in_block && self.is_pretty() && self.stream.is_some() => {
                self.pretty_hint(used)?
            }
            'T' => self.tabulate(used)?,
            '*' => Self::skip(used, arguments)?,
            '?' => self.compound(|this| this.indirect(used, arguments))?,
            _ if let (Some(ending), []) = (arguments.ending, arguments.remaining()) => {
                self.output.push(ending);
                return Ok(Flow::EscapedBlock);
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
