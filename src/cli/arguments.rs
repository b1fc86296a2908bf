//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};

use super::foreign::{self, Plan};
use super::{grade, new, play, solve};
use runtime::vm::{Dialect, NativeMode, Settings};

/// A program with one of these names ran before there was such a command, so it still does.
const LATER_COMMANDS: [&str; 5] = ["test", "handout", "fmt", "lsp", "dap"];

const AFTER_HELP: &str = "\
In place of sbcl or clisp, with their meanings:
  SBCL   --load FILE, --quit, --non-interactive, --disable-debugger, --noinform, --no-userinit,
         --dynamic-space-size MB. Beside one of these, --eval prints nothing
  CLISP  -x EXPR, -i FILE, -c FILE [-o FILE], -repl, -on-error ACTION, -q, -norc, -ansi

Exit status:
  0    success
  1    an unhandled Lisp error, a failed check, or no solution
  2    wrong usage, or an input that cannot be read
  124  the time limit ran out
  130  interrupted";

/// A small, fast Common Lisp interpreter for an AI course's search project.
///
/// With no file and no -e it opens the REPL, or runs its piped input as a program.
/// Try `rlisp search.lisp`.
#[derive(Parser)]
#[command(name = "rlisp", version, after_help = AFTER_HELP)]
#[command(args_conflicts_with_subcommands = true)]
pub(super) struct CommandLine {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub program: Program,
}

#[derive(Subcommand)]
// Building every subcommand's options would slow each start.
#[command(defer = true)]
pub(super) enum Command {
    /// Search a maze, layout, map, dog maze or sliding puzzle, and draw what the search did
    Solve(solve::SolveArgs),
    /// Write a starter for a student, or an assignment's folder for an instructor
    New(new::NewArgs),
    /// Play the 15-puzzle
    Play(play::PlayArgs),
    /// Look for mistakes in a program without running it
    Check(super::check::Args),
    /// Re-indent Lisp files in the usual style
    Fmt(super::fmt::Args),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp {
        /// Some editors pass this, and it changes nothing
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Debug for an editor, by the Debug Adapter Protocol on standard input and output
    Dap,
    /// Load files, and run the tests that they define
    Test(super::test::Args),
    /// Write the students' copy of an assignment, as a zip
    Handout(grade::handout::Args),
    /// Mark a class's submissions, and fill in its gradebook
    Grade(Box<grade::Args>),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub(super) struct Program {
    /// Lisp files to load, in order. The name of a bundled file works in any folder
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Then evaluate EXPR and print its values, one a line (repeatable)
    #[arg(short, long = "eval", value_name = "EXPR", allow_hyphen_values = true)]
    pub expressions: Vec<String>,
    /// Then open the REPL
    #[arg(short, long)]
    pub interactive: bool,
    /// Stop in the debugger at (break), at an unhandled error and at Ctrl-C
    #[arg(long)]
    pub debug: bool,
    /// Afterwards, print where the time went, by function
    #[arg(long, conflicts_with = "debug")]
    pub profile: bool,
    /// Run FILE, and give it all that follows as its arguments (for #! lines)
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    #[command(flatten)]
    pub interpreter: InterpreterOptions,
    /// Arguments for the program, which it finds in *args*
    #[arg(last = true, value_name = "ARG")]
    pub arguments: Vec<String>,
}

#[derive(Args, Clone)]
pub(super) struct InterpreterOptions {
    /// Where SBCL and CLISP conflict, follow this one, and add it to *features*
    #[arg(long, value_enum)]
    dialect: Option<DialectName>,
    /// The most data that the program may hold, in MiB
    #[arg(long, value_name = "MIB", default_value_t = Settings::DEFAULT_MAX_HEAP_MIB as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(4..=32768))]
    max_heap: u32,
    /// End the program after this long, with status 124
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Forbid changing files, and reading outside the working folder, the loaded files' folders
    /// and the bundled library
    #[arg(long)]
    sandbox: bool,
    /// When to compile functions and loops to machine code. Results are the same either way
    #[arg(long, value_enum, value_name = "WHEN", default_value_t = NativeName::Auto)]
    native: NativeName,
}

#[derive(Clone, Copy, ValueEnum)]
enum NativeName {
    Auto,
    Off,
    Always,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum DialectName {
    Sbcl,
    Clisp,
}

impl From<DialectName> for Dialect {
    fn from(name: DialectName) -> Dialect {
        match name {
            DialectName::Sbcl => Dialect::Sbcl,
            DialectName::Clisp => Dialect::Clisp,
        }
    }
}

impl CommandLine {
    /// The plan is there if the flags are SBCL's or CLISP's.
    pub fn of_this_process() -> (CommandLine, Option<Plan>) {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        if let Some(word) = words.get_mut(1)
            && LATER_COMMANDS.iter().any(|command| word == command)
            && Path::new(word).is_file()
        {
            *word = Path::new(".").join(&word).into();
        }
        // Whatever follows a script is its own, even if it looks like one of our options.
        if let Some(at) =
            words.iter().take_while(|word| *word != "--").position(|word| word == "--script")
            && at + 2 < words.len()
        {
            words.insert(at + 2, "--".into());
        }
        // Trying ours first keeps its meaning for every line that has one, and costs it nothing.
        match CommandLine::try_parse_from(words) {
            Ok(line) => (line, None),
            Err(error) => CommandLine::of_another_lisp().unwrap_or_else(|| error.exit()),
        }
    }

    fn of_another_lisp() -> Option<(CommandLine, Option<Plan>)> {
        let words: Vec<OsString> = std::env::args_os().skip(1).collect();
        let mut command = CommandLine::command();
        if command.find_subcommand(words.first()?).is_some() || !foreign::are_foreign(&words) {
            return None;
        }
        let takes_value = |word: &str| {
            let mut options = command.get_arguments().filter(|it| it.get_action().takes_values());
            options.any(|it| it.get_long().is_some_and(|long| word == format!("--{long}")))
        };
        let (plan, own) = foreign::read(words, takes_value)
            .unwrap_or_else(|misuse| command.error(ErrorKind::InvalidValue, misuse).exit());
        Some((CommandLine::parse_from(["rlisp".into()].into_iter().chain(own)), Some(plan)))
    }
}

impl InterpreterOptions {
    pub fn settings(&self, arguments: Vec<String>) -> Settings {
        Settings {
            dialect: self.dialect.map(Dialect::from),
            native: match self.native {
                NativeName::Auto => NativeMode::Auto,
                NativeName::Off => NativeMode::Off,
                NativeName::Always => NativeMode::Always,
            },
            sandbox: self.sandbox,
            max_heap_mib: self.max_heap as usize,
            arguments,
            stress_collector: std::env::var_os("RLISP_GC_STRESS").is_some(),
            ..Settings::default()
        }
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("it must be a positive number of seconds")
}
