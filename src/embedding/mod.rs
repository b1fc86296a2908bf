//! The public interface for running Lisp inside another program.

mod copying;
mod handles;
mod options;

use std::any::Any;
use std::rc::Rc;
use std::time::Duration;

pub use self::copying::Value;
use self::copying::{export, import};
pub use self::handles::Handle;
pub use self::options::Options;
use course::new_vm;
use runtime::value::{self, Halt, Interrupts, NIL, Request, Source};
use runtime::vm::Vm;
use stdlib::{foreign, streams};
use tools::take_report;

/// A Common Lisp interpreter. Each has its own heap and definitions, and stays on one thread.
pub struct Interpreter {
    vm: Vm,
    time_limit: Option<Duration>,
}

/// Stops an interpreter from any thread, as Ctrl-C would.
#[derive(Clone, Debug)]
pub struct Interrupter(Interrupts);

/// What Lisp has printed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// What would have gone to standard output.
    pub standard: String,
    /// What would have gone to standard error.
    pub errors: String,
}

/// Why an evaluation did not return.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No handler took a Lisp error. The interpreter keeps its definitions, and can go on.
    #[error("{message}")]
    #[non_exhaustive]
    Unhandled {
        /// The condition's report.
        message: String,
        /// The line of the faulty expression in the text that it was read from, counted from 1.
        line: Option<usize>,
    },
    /// The program called `quit` or `exit` with this status.
    #[error("the program exited with status {0}")]
    Exit(i32),
    /// The time limit ran out.
    #[error("the time limit ran out")]
    Timeout,
    /// An [`Interrupter`] stopped the program.
    #[error("the program was interrupted")]
    Interrupted,
}

impl Interpreter {
    /// An interpreter with the standard library, on the process's standard streams.
    pub fn new() -> Interpreter {
        Interpreter::with_options(Options::default())
    }

    /// An interpreter with limits, a sandbox or captured output.
    pub fn with_options(options: Options) -> Interpreter {
        let mut vm = new_vm(options.settings);
        if options.captures_output {
            streams::capture_console(&mut vm);
        }
        Interpreter { vm, time_limit: options.time_limit }
    }

    /// Evaluates each form of `text`, and returns the first value of the last.
    pub fn eval(&mut self, text: &str) -> Result<Value, Error> {
        self.run(|vm| eval_text(vm, text).and_then(|value| export(vm, value)))
    }

    /// Like [`eval`](Self::eval), but the result stays in Lisp.
    pub fn eval_and_hold(&mut self, text: &str) -> Result<Handle, Error> {
        self.run(|vm| eval_text(vm, text).and_then(|value| Handle::new(vm, value)))
    }

    /// Calls `function`, which is a [`Value::Symbol`] or a held function, and returns its first value.
    pub fn call(&mut self, function: &Value, arguments: &[Value]) -> Result<Value, Error> {
        self.run(|vm| apply(vm, function, arguments).and_then(|value| export(vm, value)))
    }

    /// Like [`call`](Self::call), but the result stays in Lisp.
    pub fn call_and_hold(
        &mut self,
        function: &Value,
        arguments: &[Value],
    ) -> Result<Handle, Error> {
        self.run(|vm| apply(vm, function, arguments).and_then(|value| Handle::new(vm, value)))
    }

    /// A copy of what `handle` holds, as it is now.
    pub fn copy(&mut self, handle: &Handle) -> Result<Value, Error> {
        self.run(|vm| handle.object(vm).and_then(|value| export(vm, value)))
    }

    /// Makes `function` the Lisp function `name`, which is read as Lisp reads a symbol.
    /// If it returns `Err`, Lisp signals an error with that message.
    pub fn register(
        &mut self,
        name: &str,
        function: impl Fn(&[Value]) -> Result<Value, String> + 'static,
    ) -> Result<(), Error> {
        let body = move |vm: &mut Vm, arguments: &[value::Value]| {
            let arguments = arguments.iter().map(|&argument| export(vm, argument));
            let result = function(&arguments.collect::<value::Result<Vec<_>>>()?);
            import(vm, &result.map_err(|message| value::Error::plain("SIMPLE-ERROR", message))?)
        };
        self.run(|vm| {
            let name = copying::read(vm, name)?;
            foreign::define(vm, name, Rc::new(body))
        })
    }

    /// For another thread to stop this interpreter with.
    pub fn interrupter(&self) -> Interrupter {
        Interrupter(self.vm.heap.interrupts().clone())
    }

    /// What has been printed since the last time, if [`Options::capture_output`] was chosen.
    pub fn take_output(&mut self) -> Output {
        let streams::Captured { standard, errors } = streams::take_captured(&mut self.vm);
        Output { standard, errors }
    }

    fn run<V>(&mut self, body: impl FnOnce(&mut Vm) -> value::Result<V>) -> Result<V, Error> {
        let time_limit = self.time_limit;
        let outcome = self.vm.toplevel(|vm| {
            handles::release_dropped(vm)?;
            let _alarm = time_limit.map(|limit| start_clock(vm, limit)).transpose()?;
            let result = body(vm);
            let flushed = streams::flush(vm);
            result.and_then(|value| flushed.map(|()| value))
        });
        outcome.map_err(|halt| self.error(halt))
    }

    fn error(&mut self, halt: Halt) -> Error {
        match (halt, take_report(&mut self.vm)) {
            (Halt::Exit(status), _) => Error::Exit(status),
            (Halt::Timeout, _) => Error::Timeout,
            (Halt::Interrupt, _) => Error::Interrupted,
            (Halt::Unhandled, report) => Error::Unhandled {
                line: report.as_ref().and_then(|report| report.span).map(|span| {
                    self.vm.heap.source(span.source).line_and_column(span.start as usize).0
                }),
                message: report.map(|report| report.message).unwrap_or_default(),
            },
        }
    }
}

impl Default for Interpreter {
    fn default() -> Interpreter {
        Interpreter::new()
    }
}

impl Interrupter {
    /// Ends the call that is running, after its cleanup forms; or else the next one.
    pub fn interrupt(&self) {
        self.0.request(Request::Interrupt);
    }
}

/// Asks for a timeout after `limit`, unless the result has been dropped by then.
fn start_clock(vm: &mut Vm, limit: Duration) -> value::Result<Box<dyn Any>> {
    let interrupts = vm.heap.interrupts().clone();
    // The last call may have ended just as its time ran out.
    interrupts.take(Request::Timeout);
    let ring = Box::new(move || interrupts.request(Request::Timeout));
    vm.settings.system.set_alarm(limit, ring).map_err(|error| {
        value::Error::plain("SIMPLE-ERROR", format!("The time limit needs a timer: {error}."))
    })
}

/// The result is rooted.
fn eval_text(vm: &mut Vm, text: &str) -> value::Result {
    let (name, text) = ("<eval>".into(), text.to_string().into());
    let input = vm.open_source(Source { name, text, is_library: false });
    let mut last = NIL;
    while let Some(values) = vm.eval_next(input)? {
        last = vm.heap.root(values.first().copied().into());
    }
    Ok(last)
}

fn apply(vm: &mut Vm, function: &Value, arguments: &[Value]) -> value::Result {
    let function = import(vm, function)?;
    let arguments = arguments.iter().map(|argument| import(vm, argument));
    let arguments = arguments.collect::<value::Result<Vec<_>>>()?;
    vm.call(function, &arguments)
}
