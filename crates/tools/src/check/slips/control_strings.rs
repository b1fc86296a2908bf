//! A `format` string that is malformed, or that does not agree with its arguments.

use super::form::WrittenCall;
use super::{Code, Finding, Judge, warning};
use runtime::value::Span;
use stdlib::format::demand;

impl Judge<'_> {
    pub fn control_string(&self, call: &WrittenCall) -> Option<Finding> {
        let heap = self.form.heap;
        let index = match call.name {
            "FORMAT" if heap.is_string(*call.arguments.first()?) => {
                return self.no_destination(call);
            }
            "FORMAT" | "CERROR" => 1,
            "ERROR" | "WARN" | "BREAK" | "Y-OR-N-P" | "YES-OR-NO-P" => 0,
            "ASSERT" => 2,
            _ => return None,
        };
        let control = heap.text(*call.arguments.get(index)?)?;
        let given = call.arguments.len() - index - 1;
        let (code, message, help) = match demand(control) {
            Err(error) => {
                let fault = error.as_fault()?;
                let help = fault
                    .help
                    .clone()
                    .unwrap_or("mend the marked directive; a plain tilde is written ~~".into());
                (
                    Code::FormatString,
                    fault.control.trim_start_matches("FORMAT: ").replace("~~", "~"),
                    help,
                )
            }
            Ok(demand) => {
                let least = demand.least;
                let help = match given < least {
                    true => "add an argument for each directive that prints one",
                    // The rest of a `cerror`'s arguments may be for its other string.
                    false if demand.is_exact && given > least && call.name != "CERROR" => {
                        "add a `~a` for each argument that should be printed"
                    }
                    false => return None,
                };
                let bound = if demand.is_exact { "" } else { "at least " };
                let noun = if least == 1 { "argument" } else { "arguments" };
                let message =
                    format!("This string takes {bound}{least} {noun}, but is given {given}.");
                (Code::FormatArguments, message, help.into())
            }
        };
        Some(warning(
            code,
            self.argument_span(call, index).unwrap_or(call.span),
            message,
            help,
            None,
        ))
    }

    fn no_destination(&self, call: &WrittenCall) -> Option<Finding> {
        let span = self.argument_span(call, 0)?;
        let message = "FORMAT's first argument is where to write, but this is a literal string.";
        let help = "put `t` first to print the text, or `nil` to return it";
        let fix = (Span { end: span.start, ..span }, "t ".into());
        Some(warning(Code::WrongType, span, message.into(), help.into(), Some(fix)))
    }
}
