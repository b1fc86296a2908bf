//! The `rlisp` command.

mod arguments;
mod check;
mod dap;
mod deadline;
mod debugger;
mod diagnostics;
mod ending;
mod fmt;
mod foreign;
mod framing;
mod grade;
mod lsp;
mod neighbours;
mod new;
mod play;
mod profile;
mod repl;
mod run;
mod session;
mod solve;
mod test;

use std::process::ExitCode;

use arguments::{Command, CommandLine};
use clap::CommandFactory;

/// Runs the `rlisp` command with the arguments of this process.
pub fn run() -> ExitCode {
    let (line, plan) = CommandLine::of_this_process();
    match line.command {
        None => run::run(line.program, plan),
        Some(Command::Solve(arguments)) => solve::run(arguments),
        Some(Command::New(arguments)) => new::run(arguments),
        Some(Command::Play(arguments)) => play::run(arguments),
        Some(Command::Check(arguments)) => check::run(arguments),
        Some(Command::Fmt(arguments)) => fmt::run(&arguments),
        Some(Command::Lsp { .. }) => lsp::run(),
        Some(Command::Dap) => dap::run(),
        Some(Command::Test(arguments)) => test::run(arguments),
        Some(Command::Handout(arguments)) => grade::handout::run(&arguments),
        Some(Command::Grade(arguments)) => grade::run(&arguments),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut CommandLine::command(), "rlisp", &mut script);
            _ = std::io::Write::write_all(&mut std::io::stdout(), &script);
            ExitCode::SUCCESS
        }
    }
}
