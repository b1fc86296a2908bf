//! What the user can type at a stop.

use serde::Deserialize;

use super::stepping::ANY_FRAME;
use super::{Activation, Resumption, Stop, Variable, breakpoint_commands};
use crate::repl::{self, open_text};
use crate::{Occasion, Report, Severity, take_report};
use runtime::syntax::Reader;
use runtime::value::{ErrorKind, Halt, NIL, Named, Result, Value, sym};
use runtime::vm::Vm;
use stdlib::prin1;

/// How many frames `:backtrace` shows on each side of the selected one.
const NEARBY: usize = 15;
/// A frontier may have millions of nodes.
const PRINT_LIMITS: [(Value, i64); 2] = [(sym::PRINT_LENGTH, 50), (sym::PRINT_LEVEL, 10)];

/// How far a program is to go from a stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Motion {
    Continue,
    /// To the next operation, inside a call too.
    Step,
    /// To the next operation of the selected frame.
    Next,
    /// Until the selected frame has returned.
    Out,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Command {
    Locals,
    Backtrace,
    Up,
    Down,
    Frame,
    Go(Motion),
    Break,
    Unbreak,
    Restarts,
    Restart,
    UseValue,
    Abort,
    Quit,
    Help,
}

/// A command may be cut short, and then the first that fits is meant.
#[rustfmt::skip]
const COMMANDS: [(&str, Command, &str, &str); 17] = [
    (":locals", Command::Locals, "", "list the variables of this frame"),
    (":backtrace", Command::Backtrace, "", "list the frames"),
    (":up", Command::Up, "", "look at the caller"),
    (":down", Command::Down, "", "look at the frame that this one called"),
    (":frame", Command::Frame, " N", "look at the frame with this number"),
    (":step", Command::Go(Motion::Step), "", "go on to the next operation, into a call too"),
    (":next", Command::Go(Motion::Next), "", "go on to the next operation of this frame"),
    (":out", Command::Go(Motion::Out), "", "go on until this frame has returned"),
    (":continue", Command::Go(Motion::Continue), "", "go on"),
    (":restart", Command::Restart, " N [FORM]", "take a restart, with a value if it needs one"),
    (":restarts", Command::Restarts, "", "list the restarts"),
    (":use-value", Command::UseValue, " FORM", "go on with this in place of an undefined name"),
    (":break", Command::Break, " FILE:LINE", "stop at a line; if a form follows, only when it is true"),
    (":unbreak", Command::Unbreak, " [FILE:LINE]", "remove a breakpoint, or all of them"),
    (":abort", Command::Abort, "", "give the program up"),
    (":quit", Command::Quit, "", "leave rlisp"),
    (":help", Command::Help, "", "show this"),
];

pub enum Reply {
    Text(String),
    /// What a form gave.
    Values(Vec<Variable>),
    /// A place or an error.
    Report(Report),
    Resume(Resumption),
}

fn parse(input: &str) -> Option<(Command, &str)> {
    let input = input.trim();
    let (word, argument) = input.split_once(char::is_whitespace).unwrap_or((input, ""));
    let word = Some(word.to_lowercase()).filter(|word| word.len() > 1)?;
    let &(_, command, ..) = COMMANDS.iter().find(|(name, ..)| name.starts_with(&word))?;
    Some((command, argument.trim()))
}

/// Whether `input` is a whole command or whole forms, and does not go on to another line.
pub fn is_complete(vm: &mut Vm, input: &str) -> bool {
    let has_forms = matches!(parse(input), None | Some((Command::Restart | Command::UseValue, _)));
    !has_forms || repl::is_complete(vm, input)
}

fn line(text: &str) -> Result<Reply> {
    Ok(Reply::Text(format!("{text}\n")))
}

const PROGRAM_IS_OVER: &str = "The program is over. Under rlisp --debug it stops at an error.";

/// An error in the user's forms is a reply. Any other means that the program has to unwind, as for
/// a restart, and the front end must pass it on.
fn replying(vm: &mut Vm, body: impl FnOnce(&mut Vm) -> Result<Reply>) -> Result<Reply> {
    let outcome = body(vm);
    Ok(caught(vm, outcome)?.unwrap_or_else(|report| Reply::Report(*report)))
}

/// Turns an unhandled error or an interrupt into its report.
pub(super) fn caught<V>(
    vm: &mut Vm,
    outcome: Result<V>,
) -> Result<std::result::Result<V, Box<Report>>> {
    let error = match outcome {
        Ok(value) => return Ok(Ok(value)),
        Err(error) => vm.raise(error),
    };
    if matches!(error.kind(), ErrorKind::Halt(Halt::Unhandled | Halt::Interrupt))
        && let Some(report) = take_report(vm)
    {
        // Its backtrace would repeat the frames that are being looked at.
        return Ok(Err(Box::new(Report { calls: Vec::new(), ..report })));
    }
    Err(error)
}

impl Stop {
    /// Obeys a command, or evaluates forms in the selected frame.
    pub fn respond(&mut self, vm: &mut Vm, input: &str) -> Result<Reply> {
        match parse(input) {
            Some((command, argument)) => replying(vm, |vm| self.obey(vm, command, argument)),
            None => self.evaluate(vm, self.selected, input),
        }
    }

    /// Evaluates forms in a frame. The reply is their values, or the report of an error.
    pub fn evaluate(&mut self, vm: &mut Vm, frame: usize, forms: &str) -> Result<Reply> {
        replying(vm, |vm| {
            let values = self.values_of(vm, frame, forms)?;
            let texts = printed(vm, &values)?;
            let variable =
                |(&value, text)| Variable { value: text, ..self.variable(vm, "", value) };
            Ok(Reply::Values(values.iter().zip(texts).map(variable).collect()))
        })
    }

    /// Sets a variable that `locals` or `globals` has listed to the value of a form.
    pub fn assign(&mut self, vm: &mut Vm, frame: usize, name: &str, form: &str) -> Result<Reply> {
        self.evaluate(vm, frame, &format!("(setq {name} {form}\n)"))
    }

    /// The reply is how to resume, or a text that says why the program cannot go on so.
    pub fn go(&mut self, vm: &mut Vm, motion: Motion) -> Result<Reply> {
        let base = self.frames.all.get(self.selected).map_or(ANY_FRAME, |frame| frame.base);
        let is_outermost = self.selected + 1 >= self.frames.all.len() && !self.frames.has_more;
        Ok(Reply::Resume(match (motion, self.occasion) {
            (Motion::Continue, None) => Resumption::Abort,
            (_, None) => return line(PROGRAM_IS_OVER),
            (Motion::Continue, Some(Occasion::Error(_))) => {
                let name = vm.heap.system_symbol("CONTINUE");
                return replying(vm, |vm| self.restart(vm, name, ""));
            }
            (_, Some(Occasion::Error(_))) => {
                return line("An error cannot be stepped past: see :restarts.");
            }
            (Motion::Out, _) if !is_outermost => Resumption::Within(base - 1),
            (Motion::Continue | Motion::Out, _) => Resumption::Continue,
            (Motion::Step, _) => Resumption::Within(ANY_FRAME),
            (Motion::Next, _) => Resumption::Within(base),
        }))
    }

    /// A line for each restart, with the command that takes it.
    pub fn restarts(&self, vm: &mut Vm) -> Result<String> {
        if self.occasion.is_none() {
            return Ok(String::new());
        }
        let lines = vm.call_named(Named::RestartLines, &[self.condition()])?;
        Ok(vm.heap.text(lines).unwrap_or_default())
    }

    fn obey(&mut self, vm: &mut Vm, command: Command, argument: &str) -> Result<Reply> {
        use Command::*;
        match command {
            Help => Ok(Reply::Text(help())),
            Locals => line(&listed(&self.locals(vm, self.selected))),
            Backtrace => Ok(Reply::Text(self.backtrace(vm))),
            Up => self.move_to(Some(self.selected + 1), "This is the outermost frame in view."),
            Down => self.move_to(self.selected.checked_sub(1), "This is the innermost frame."),
            Frame => self.move_to(argument.parse().ok(), "Give a number from :backtrace."),
            Go(motion) => self.go(vm, motion),
            Break => Ok(Reply::Text(breakpoint_commands::add(vm, argument))),
            Unbreak => Ok(Reply::Text(breakpoint_commands::remove(vm, argument))),
            Quit => Err(Halt::Exit(0).into()),
            Abort => Ok(Reply::Resume(Resumption::Abort)),
            Restarts | Restart | UseValue if self.occasion.is_none() => line(PROGRAM_IS_OVER),
            Restarts => match self.restarts(vm)? {
                lines if lines.is_empty() => line("There are no restarts."),
                lines => Ok(Reply::Text(lines)),
            },
            Restart => {
                let (number, forms) =
                    argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
                match number.parse::<u16>() {
                    Ok(number) => self.restart(vm, usize::from(number).into(), forms),
                    Err(_) => line("Give a number from :restarts."),
                }
            }
            UseValue => {
                let name = vm.heap.system_symbol("USE-VALUE");
                self.restart(vm, name, argument)
            }
        }
    }

    fn move_to(&mut self, number: Option<usize>, otherwise: &str) -> Result<Reply> {
        if !number.is_some_and(|number| self.select(number)) {
            return line(otherwise);
        }
        let frame = &self.frames.all[self.selected];
        let message = format!("in frame {}, {}", self.selected, frame.text);
        let (severity, span) = (Severity::Stop, frame.span);
        Ok(Reply::Report(Report { severity, message, span, ..Report::default() }))
    }

    fn backtrace(&self, vm: &Vm) -> String {
        let (all, first) = (&self.frames.all, self.selected.saturating_sub(NEARBY));
        let end = all.len().min(first + 2 * NEARBY);
        let lines = (first..end).map(|number| {
            let mark = if number == self.selected { '>' } else { ' ' };
            let place = all[number].span.map(|span| format!("  at {}", vm.heap.place(span)));
            format!("{mark} {number:>2}  {}{}\n", all[number].text, place.unwrap_or_default())
        });
        let more = (end < all.len() || self.frames.has_more).then(|| "  ...\n".into());
        lines.chain(more).collect()
    }

    fn restart(&self, vm: &mut Vm, choice: Value, forms: &str) -> Result<Reply> {
        let values = self.values_of(vm, self.selected, forms)?;
        let arguments = vm.heap.list(&values);
        let refusal = vm.call_named(Named::TakeRestart, &[choice, self.condition(), arguments])?;
        line(&vm.heap.text(refusal).unwrap_or_default())
    }

    fn values_of(&self, vm: &mut Vm, frame: usize, forms: &str) -> Result<Vec<Value>> {
        let input = open_text(vm, "<debug>", forms);
        evaluate_all(vm, self.frames.all.get(frame), input)
    }
}

/// The values of all the forms of the stream `input`, which are rooted.
pub(super) fn evaluate_all(
    vm: &mut Vm,
    frame: Option<&Activation>,
    input: Value,
) -> Result<Vec<Value>> {
    let mut values = Vec::new();
    loop {
        let package = frame.map_or(vm.heap.current_package(), |frame| frame.package(&vm.heap));
        let read = |vm: &mut Vm| Reader::new(vm, input).read_with_span();
        let Some((form, span)) = vm.with_bindings(&[(sym::PACKAGE_VAR, package)], read)? else {
            return Ok(values);
        };
        // Only a list has a place, for an error to point at.
        let form = if form.is_cons() { form } else { vm.heap.list(&[sym::PROGN, form]) };
        if let Some(span) = span {
            vm.heap.set_origin(form, span);
        }
        values.extend(match frame {
            Some(frame) => frame.evaluate(vm, form).map_err(|error| error.at(span))?,
            None => vec![vm.eval(form).map(|value| vm.heap.root(value))?],
        });
    }
}

fn printed(vm: &mut Vm, values: &[Value]) -> Result<Vec<String>> {
    let unset = PRINT_LIMITS.iter().filter(|&&(variable, _)| vm.heap.special(variable) == NIL);
    let limits: Vec<_> = unset.map(|&(variable, most)| (variable, Value::fixnum(most))).collect();
    vm.with_bindings(&limits, |vm| values.iter().map(|&value| prin1(vm, value)).collect())
}

fn listed(locals: &[Variable]) -> String {
    let Some(width) = locals.iter().map(|local| local.name.chars().count()).max() else {
        return "There are no local variables here.".into();
    };
    let lines = locals.iter().map(|local| format!("{:width$} = {}", local.name, local.value));
    lines.collect::<Vec<_>>().join("\n")
}

fn help() -> String {
    let lines = COMMANDS
        .iter()
        .map(|(name, _, operands, what)| format!("  {:22}{what}\n", format!("{name}{operands}")));
    let lines: String = lines.collect();
    format!(
        "Type a form to evaluate it in this frame; setq changes a variable.\n\n{lines}\n\
         A command can be cut short, as in :s and :n. Enter alone repeats a step.\n"
    )
}
