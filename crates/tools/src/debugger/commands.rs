//! What the user can type at a stop.

use super::{Resumption, Stop};
use crate::repl::open_text;
use crate::take_report;
use crate::{Occasion, Report, Severity};
use runtime::syntax::Reader;
use runtime::value::{ErrorKind, Halt, NIL, Named, Result, Value, sym};
use runtime::vm::Vm;
use stdlib::prin1;

/// How many frames `:backtrace` shows on each side of the selected one.
const NEARBY: usize = 15;
/// A frontier may have millions of nodes.
const PRINT_LIMITS: [(Value, i64); 2] = [(sym::PRINT_LENGTH, 50), (sym::PRINT_LEVEL, 10)];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Command {
    Locals,
    Backtrace,
    Up,
    Down,
    Frame,
    Step,
    Next,
    Out,
    Continue,
    Restarts,
    Restart,
    UseValue,
    Abort,
    Quit,
    Help,
}

/// A command may be cut short, and then the first that fits is meant.
const COMMANDS: [(&str, Command, &str, &str); 15] = [
    (":locals", Command::Locals, "", "list the variables of this frame"),
    (":backtrace", Command::Backtrace, "", "list the frames"),
    (":up", Command::Up, "", "look at the caller"),
    (":down", Command::Down, "", "look at the frame that this one called"),
    (":frame", Command::Frame, " N", "look at the frame with this number"),
    (":step", Command::Step, "", "go on to the next operation, into a call too"),
    (":next", Command::Next, "", "go on to the next operation of this frame"),
    (":out", Command::Out, "", "go on until this frame has returned"),
    (":continue", Command::Continue, "", "go on"),
    (":restart", Command::Restart, " N [FORM]", "take a restart, with a value if it needs one"),
    (":restarts", Command::Restarts, "", "list the restarts"),
    (":use-value", Command::UseValue, " FORM", "go on with this in place of an undefined name"),
    (":abort", Command::Abort, "", "give the program up"),
    (":quit", Command::Quit, "", "leave rlisp"),
    (":help", Command::Help, "", "show this"),
];

pub enum Reply {
    Text(String),
    /// What a form gave, printed.
    Values(Vec<String>),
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

/// Whether `input` has Lisp forms in it, which may go on to another line.
pub fn takes_forms(input: &str) -> bool {
    matches!(parse(input), None | Some((Command::Restart | Command::UseValue, _)))
}

fn line(text: &str) -> Result<Reply> {
    Ok(Reply::Text(format!("{text}\n")))
}

impl Stop {
    /// Obeys a command, or evaluates forms in the selected frame. An error in them is a reply. It
    /// fails if the program has to unwind, as for a restart.
    pub fn respond(&mut self, vm: &mut Vm, input: &str) -> Result<Reply> {
        let reply = match parse(input) {
            Some((command, argument)) => self.obey(vm, command, argument),
            None => self.evaluate(vm, input).and_then(|values| printed(vm, &values)),
        };
        reply.or_else(|error| {
            let error = vm.raise(error);
            let is_halt =
                matches!(error.kind(), ErrorKind::Halt(Halt::Unhandled | Halt::Interrupt));
            let report = is_halt.then(|| take_report(vm)).flatten().ok_or(error)?;
            // Its backtrace would repeat the frames that are being looked at.
            Ok(Reply::Report(Report { calls: Vec::new(), ..report }))
        })
    }

    fn locals(&self, vm: &Vm) -> Vec<(String, String)> {
        self.frames().get(self.selected).map(|frame| frame.locals(vm)).unwrap_or_default()
    }

    /// A line for each restart, with the command that takes it.
    pub fn restarts(&self, vm: &mut Vm) -> Result<String> {
        let lines = self.occasion.map(|_| vm.call_named(Named::RestartLines, &[self.condition()]));
        Ok(lines.transpose()?.and_then(|lines| vm.heap.text(lines)).unwrap_or_default())
    }

    fn obey(&mut self, vm: &mut Vm, command: Command, argument: &str) -> Result<Reply> {
        use Command::*;
        let base = self.frames.all.get(self.selected).map_or(usize::MAX, |frame| frame.base);
        let is_outermost = self.selected + 1 >= self.frames.all.len() && !self.frames.has_more;
        let resume = |resumption| Ok(Reply::Resume(resumption));
        match (command, self.occasion) {
            (Help, _) => Ok(Reply::Text(help())),
            (Locals, _) => line(&listed(&self.locals(vm))),
            (Backtrace, _) => Ok(Reply::Text(self.backtrace(vm))),
            (Up, _) => self.select(Some(self.selected + 1), "This is the outermost frame in view."),
            (Down, _) => self.select(self.selected.checked_sub(1), "This is the innermost frame."),
            (Frame, _) => self.select(argument.parse().ok(), "Give a number from :backtrace."),
            (Quit, _) => Err(Halt::Exit(0).into()),
            (Abort, _) | (Continue, None) => resume(Resumption::Abort),
            (_, None) => line("The program is over. Under rlisp --debug it stops at an error."),
            (Restarts, _) => match self.restarts(vm)? {
                lines if lines.is_empty() => line("There are no restarts."),
                lines => Ok(Reply::Text(lines)),
            },
            (Restart, _) => {
                let (number, forms) =
                    argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
                match number.parse::<u16>() {
                    Ok(number) => self.restart(vm, usize::from(number).into(), forms),
                    Err(_) => line("Give a number from :restarts."),
                }
            }
            (UseValue, _) | (Continue, Some(Occasion::Error(_))) => {
                let name = if command == Continue { "CONTINUE" } else { "USE-VALUE" };
                let name = vm.heap.system_symbol(name);
                self.restart(vm, name, argument)
            }
            (_, Some(Occasion::Error(_))) => {
                line("An error cannot be stepped past: see :restarts.")
            }
            (Out, _) if !is_outermost => resume(Resumption::Within(base - 1)),
            (Continue | Out, _) => resume(Resumption::Continue),
            (Step, _) => resume(Resumption::Within(usize::MAX)),
            (Next, _) => resume(Resumption::Within(base)),
        }
    }

    fn select(&mut self, number: Option<usize>, otherwise: &str) -> Result<Reply> {
        let Some((number, frame)) = number.and_then(|n| Some((n, self.frames.all.get(n)?))) else {
            return line(otherwise);
        };
        self.selected = number;
        let message = format!("in frame {number}, {}", frame.text);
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
        let values = self.evaluate(vm, forms)?;
        let arguments = vm.heap.list(&values);
        let refusal = vm.call_named(Named::TakeRestart, &[choice, self.condition(), arguments])?;
        line(&vm.heap.text(refusal).unwrap_or_default())
    }

    /// The values of all the forms of `text`, which are rooted.
    fn evaluate(&self, vm: &mut Vm, text: &str) -> Result<Vec<Value>> {
        let input = open_text(vm, "<debug>", text);
        let mut values = Vec::new();
        while let Some((form, span)) = Reader::new(vm, input).read_with_span()? {
            // Only a list has a place, for an error to point at.
            let form = if form.is_cons() { form } else { vm.heap.list(&[sym::PROGN, form]) };
            span.into_iter().for_each(|span| vm.heap.set_origin(form, span));
            values.extend(match self.frames.all.get(self.selected) {
                Some(frame) => frame.evaluate(vm, form).map_err(|error| error.at(span))?,
                None => vec![vm.eval(form).map(|value| vm.heap.root(value))?],
            });
        }
        Ok(values)
    }
}

fn printed(vm: &mut Vm, values: &[Value]) -> Result<Reply> {
    let unset = PRINT_LIMITS.iter().filter(|&&(variable, _)| vm.heap.special(variable) == NIL);
    let limits: Vec<_> = unset.map(|&(variable, most)| (variable, Value::fixnum(most))).collect();
    vm.with_bindings(&limits, |vm| values.iter().map(|&value| prin1(vm, value)).collect())
        .map(Reply::Values)
}

fn listed(locals: &[(String, String)]) -> String {
    let Some(width) = locals.iter().map(|(name, _)| name.chars().count()).max() else {
        return "There are no local variables here.".into();
    };
    let lines = locals.iter().map(|(name, value)| format!("{name:width$} = {value}"));
    lines.collect::<Vec<_>>().join("\n")
}

fn help() -> String {
    let lines = COMMANDS
        .iter()
        .map(|(name, _, operands, what)| format!("  {:19}{what}\n", format!("{name}{operands}")));
    let lines: String = lines.collect();
    format!(
        "Type a form to evaluate it in this frame; setq changes a variable.\n\n{lines}\n\
         A command can be cut short, as in :s and :n. Enter alone repeats a step.\n"
    )
}
