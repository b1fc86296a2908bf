//! Reading a command line that was written for SBCL or CLISP.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{OnError, Plan, Step, Then};

#[derive(Debug, thiserror::Error)]
pub(in crate::cli) enum Misuse {
    #[error("{0} needs a value after it")]
    NoValue(String),
    #[error("{0} takes a size, such as 512 or 4GB, not {1:?}")]
    Size(String, String),
    #[error("-on-error takes debug, exit, abort or appease, not {0:?}")]
    Action(String),
    #[error("-o names the output of the file before it, as in -c FILE -o OUTPUT")]
    StrayOutput,
    #[error("-x cannot be given with the script {0}; to load that first, write -i {0}")]
    ExpressionAndScript(String),
}

#[derive(Clone, Copy)]
enum Flag {
    Sbcl(Sbcl),
    Clisp(Clisp),
}

#[derive(Clone, Copy)]
enum Sbcl {
    Load,
    InitFile,
    Quit,
    NonInteractive,
    DisableDebugger,
    NoPrint,
    HeapSize,
    StackSize,
    EndOfOptions,
    /// It turns off something that rlisp never does, such as a banner.
    Needless,
}

#[derive(Clone, Copy)]
enum Clisp {
    Execute,
    Compile,
    Output,
    Repl,
    OnError,
    Needless,
    NeedlessWithValue,
}

fn flag(word: &str) -> Option<Flag> {
    Some(match word {
        "--load" => Flag::Sbcl(Sbcl::Load),
        "--userinit" | "--sysinit" => Flag::Sbcl(Sbcl::InitFile),
        "--quit" => Flag::Sbcl(Sbcl::Quit),
        "--non-interactive" => Flag::Sbcl(Sbcl::NonInteractive),
        "--disable-debugger" => Flag::Sbcl(Sbcl::DisableDebugger),
        "--noprint" => Flag::Sbcl(Sbcl::NoPrint),
        "--dynamic-space-size" => Flag::Sbcl(Sbcl::HeapSize),
        "--control-stack-size" => Flag::Sbcl(Sbcl::StackSize),
        "--end-toplevel-options" => Flag::Sbcl(Sbcl::EndOfOptions),
        "--noinform" | "--no-userinit" | "--no-sysinit" | "--disable-ldb" => {
            Flag::Sbcl(Sbcl::Needless)
        }
        "--lose-on-corruption" | "--end-runtime-options" | "--merge-core-pages" => {
            Flag::Sbcl(Sbcl::Needless)
        }
        "-x" => Flag::Clisp(Clisp::Execute),
        "-c" => Flag::Clisp(Clisp::Compile),
        "-o" => Flag::Clisp(Clisp::Output),
        "-repl" => Flag::Clisp(Clisp::Repl),
        "-on-error" => Flag::Clisp(Clisp::OnError),
        "-q" | "--quiet" | "--silent" | "-norc" | "-ansi" | "-C" | "-I" | "-disable-readline" => {
            Flag::Clisp(Clisp::Needless)
        }
        "-m" | "-E" => Flag::Clisp(Clisp::NeedlessWithValue),
        _ => return None,
    })
}

/// Whether `words`, which are no command line of rlisp's own, are meant as another Lisp's.
pub(in crate::cli) fn are_foreign(words: &[OsString]) -> bool {
    let mut options = words.iter().take_while(|word| *word != "--");
    options.any(|word| word.to_str().and_then(flag).is_some())
        || words.last().is_some_and(|word| word == "--script")
}

/// Splits `words` into a plan and the options that are rlisp's own, of which `takes_value` knows.
pub(in crate::cli) fn read(
    words: Vec<OsString>,
    takes_value: impl Fn(&str) -> bool,
) -> Result<(Plan, Vec<OsString>), Misuse> {
    let is_sbcl = |word: &OsString| matches!(word.to_str().and_then(flag), Some(Flag::Sbcl(_)));
    let mut line = Line { words: words.into_iter().peekable(), ..Line::default() };
    let has_sbcl_flag = line.words.clone().take_while(|word| word != "--").any(|it| is_sbcl(&it));
    while let Some(word) = line.words.next() {
        let name = &*word.to_string_lossy();
        match (flag(name), name) {
            (Some(Flag::Sbcl(flag)), _) => line.take_sbcl(flag, name)?,
            (Some(Flag::Clisp(flag)), _) => line.take_clisp(flag, name)?,
            (_, "--eval" | "-e") => {
                let (text, is_silent) = (line.text(name)?, name == "--eval" && has_sbcl_flag);
                line.steps.push(if is_silent { Step::Evaluate(text) } else { Step::Print(text) });
            }
            (_, "-i") => match line.words.next_if(|it| !it.to_string_lossy().starts_with('-')) {
                Some(file) => line.first_steps.push(Step::Load(file.into())),
                None => line.wants_repl = true,
            },
            (_, "--script") => {
                let file = line.words.next();
                line.take_script(file);
            }
            (_, "-") => line.take_script(None),
            (_, "--") => line.take_arguments(None),
            _ if name.starts_with('-') => {
                let value = if takes_value(name) { line.words.next() } else { None };
                line.own.extend([word].into_iter().chain(value));
            }
            _ if line.is_sbcl => line.take_arguments(Some(word)),
            _ if line.is_compiling => line.steps.push(Step::Compile(word.into(), None)),
            _ if line.steps.iter().any(|step| matches!(step, Step::Execute(_))) => {
                return Err(Misuse::ExpressionAndScript(name.into()));
            }
            // `rlisp FILE --quit` has a file of rlisp's own, and a flag of SBCL's.
            _ if has_sbcl_flag && !line.is_clisp => line.steps.push(Step::Load(word.into())),
            _ => line.take_script(Some(word)),
        }
    }
    Ok(line.finish())
}

/// A command line, as far as it has been read.
struct Line {
    words: std::iter::Peekable<std::vec::IntoIter<OsString>>,
    own: Vec<OsString>,
    arguments: Vec<OsString>,
    /// Initialization files, which come before the other steps wherever they are named.
    first_steps: Vec<Step>,
    steps: Vec<Step>,
    then: Then,
    on_error: Option<OnError>,
    heap_mib: Option<u32>,
    wants_repl: bool,
    is_sbcl: bool,
    is_clisp: bool,
    is_compiling: bool,
}

impl Default for Line {
    fn default() -> Line {
        Line {
            words: Vec::new().into_iter().peekable(),
            own: Vec::new(),
            arguments: Vec::new(),
            first_steps: Vec::new(),
            steps: Vec::new(),
            then: Then::Repl,
            on_error: None,
            heap_mib: None,
            wants_repl: false,
            is_sbcl: false,
            is_clisp: false,
            is_compiling: false,
        }
    }
}

impl Line {
    fn value(&mut self, name: &str) -> Result<OsString, Misuse> {
        self.words.next().ok_or_else(|| Misuse::NoValue(name.into()))
    }

    fn text(&mut self, name: &str) -> Result<String, Misuse> {
        Ok(self.value(name)?.to_string_lossy().into())
    }

    fn size(&mut self, name: &str) -> Result<u32, Misuse> {
        let text = self.text(name)?;
        mebibytes(&text).ok_or(Misuse::Size(name.into(), text))
    }

    fn take_arguments(&mut self, first: Option<OsString>) {
        self.arguments.extend(first.into_iter().chain(&mut self.words));
    }

    /// With no `file`, the script is the standard input.
    fn take_script(&mut self, file: Option<OsString>) {
        self.steps.push(file.map_or(Step::RunInput, |file| Step::Script(file.into())));
        self.then = Then::Quit;
        self.take_arguments(None);
    }

    fn take_sbcl(&mut self, flag: Sbcl, name: &str) -> Result<(), Misuse> {
        self.is_sbcl = true;
        match flag {
            Sbcl::Load => {
                let file = self.value(name)?;
                self.steps.push(Step::Load(file.into()));
            }
            Sbcl::InitFile => {
                let file = self.value(name)?;
                self.first_steps.push(Step::Load(file.into()));
            }
            Sbcl::Quit => self.then = Then::Quit,
            Sbcl::NonInteractive => (self.then, self.on_error) = (Then::Quit, Some(OnError::Exit)),
            Sbcl::DisableDebugger => self.on_error = Some(OnError::Exit),
            Sbcl::NoPrint if self.then == Then::Repl => self.then = Then::SilentRepl,
            Sbcl::HeapSize => self.heap_mib = Some(self.size(name)?),
            Sbcl::StackSize => _ = self.size(name)?,
            Sbcl::EndOfOptions => self.take_arguments(None),
            Sbcl::NoPrint | Sbcl::Needless => {}
        }
        Ok(())
    }

    fn take_clisp(&mut self, flag: Clisp, name: &str) -> Result<(), Misuse> {
        self.is_clisp = true;
        match flag {
            Clisp::Execute => {
                let text = self.text(name)?;
                self.steps.push(Step::Execute(text));
                self.then = Then::Quit;
            }
            Clisp::Compile if self.words.peek().is_none() => {
                return Err(Misuse::NoValue(name.into()));
            }
            Clisp::Compile => (self.is_compiling, self.then) = (true, Then::Quit),
            Clisp::Output => match (self.value(name)?, self.steps.last_mut()) {
                (file, Some(Step::Compile(_, output @ None))) => *output = Some(file.into()),
                _ => return Err(Misuse::StrayOutput),
            },
            Clisp::Repl => self.wants_repl = true,
            Clisp::OnError => {
                self.on_error = Some(match &*self.text(name)? {
                    "debug" => OnError::Debug,
                    "exit" => OnError::Exit,
                    "abort" => OnError::Abort,
                    "appease" => OnError::Appease,
                    other => return Err(Misuse::Action(other.into())),
                });
            }
            Clisp::NeedlessWithValue => _ = self.value(name)?,
            Clisp::Needless => {}
        }
        Ok(())
    }

    fn finish(mut self) -> (Plan, Vec<OsString>) {
        let has_own_limit =
            self.own.iter().any(|it| it.to_string_lossy().starts_with("--max-heap"));
        if let Some(size) = self.heap_mib.filter(|_| !has_own_limit) {
            self.own.push(format!("--max-heap={size}").into());
        }
        self.own.extend(["--".into()].into_iter().chain(self.arguments));
        self.first_steps.append(&mut self.steps);
        let then = if self.wants_repl { Then::Repl } else { self.then };
        (Plan { steps: self.first_steps, then, on_error: self.on_error }, self.own)
    }
}

/// A size as SBCL reads one, brought within what `--max-heap` takes.
fn mebibytes(text: &str) -> Option<u32> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let kib: u64 = match &*text[digits.len()..].to_lowercase() {
        "kb" | "kib" => 1,
        "" | "mb" | "mib" => 1 << 10,
        "gb" | "gib" => 1 << 20,
        "tb" | "tib" => 1 << 30,
        _ => return None,
    };
    Some((digits.parse::<u64>().ok()?.saturating_mul(kib) >> 10).clamp(4, 32768) as u32)
}

/// Where CLISP would put the compiled `source`, given the `output` of `-o`.
pub(super) fn compiled_path(source: &Path, output: Option<&Path>) -> PathBuf {
    match output {
        None => source.with_extension("fas"),
        Some(folder) if folder.is_dir() => {
            folder.join(source.file_name().unwrap_or_default()).with_extension("fas")
        }
        Some(file) if file.extension().is_none() => file.with_extension("fas"),
        Some(file) => file.into(),
    }
}
