//! The REPL's own commands, which begin with a colon.

use std::path::{Path, PathBuf};

use super::Repl;
use crate::cli::diagnostics;
use crate::cli::profile::Profiling;
use crate::cli::run::Input;
use runtime::value::{Halt, T};
use stdlib::streams;
use tools::debugger::revisit;
use tools::rendering;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Command {
    Help,
    Load,
    Reload,
    Backtrace,
    Debug,
    Profile,
    Quit,
}

pub(super) const COMMANDS: [(&str, Command); 7] = [
    (":help", Command::Help),
    (":load", Command::Load),
    (":reload", Command::Reload),
    (":backtrace", Command::Backtrace),
    (":debug", Command::Debug),
    (":profile", Command::Profile),
    (":quit", Command::Quit),
];

const HELP: &str = "\
Type a form and press Enter. An unfinished form continues on the next line.

  :load FILE       load a file
  :reload          load again the files of the command line and of :load
  :backtrace       show the calls that led to the last error
  :debug           look at the variables of those calls
  :profile FORM    evaluate a form, and show where its time went
  :help            show this
  :quit            leave, as Ctrl-D does

  * ** ***         the last three results
  (describe 'f)    what a name means, with its documentation
  (apropos \"map\")  the names that contain some text
  (trace f)        show each call of a function
  (step (f 1))     run a form one operation at a time
  (break)          in your code, stops there in the debugger

  Tab              complete a name, or a file name inside a string
  Up, Down, Ctrl-R recall or search earlier input
  Ctrl-C           drop what you are typing, or stop the running program
";

impl Command {
    /// The command that `input` is, and its argument. Any other keyword is just a keyword.
    pub fn parse(input: &str) -> Option<(Command, &str)> {
        let input = input.trim();
        let (word, argument) = input.split_once(char::is_whitespace).unwrap_or((input, ""));
        let &(_, command) = COMMANDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word))?;
        Some((command, argument.trim()))
    }
}

impl Repl<'_> {
    pub(super) fn obey(&mut self, command: Command, argument: &str) -> Result<(), Halt> {
        match command {
            Command::Help => self.say(HELP),
            Command::Quit => Err(Halt::Exit(0)),
            Command::Backtrace if self.calls.is_empty() => {
                self.say("There is no backtrace to show.\n")
            }
            Command::Backtrace => {
                self.say(&rendering::backtrace(&self.session.vm.heap, &self.calls))
            }
            Command::Debug => match self.session.attempt(revisit)? {
                true => Ok(()),
                false => self.say("There is no error to look at.\n"),
            },
            Command::Profile if argument.is_empty() => {
                self.say("Give a form, as in :profile (bfs problem)\n")
            }
            Command::Profile => {
                let (profiling, width) = (Profiling::start(&mut self.session.vm), self.width);
                let outcome = self.session.attempt(|vm| super::evaluate(vm, argument, width));
                let table = profiling.finish(&mut self.session.vm);
                diagnostics::after_output(&mut self.session.vm, &table);
                outcome
            }
            Command::Load if argument.is_empty() => {
                self.say("Name a file, as in :load maze.lisp\n")
            }
            Command::Load => self.load_new(argument.trim_matches('"')),
            Command::Reload if self.files.is_empty() => {
                self.say("There is nothing to reload: use :load FILE first.\n")
            }
            Command::Reload => (0..self.files.len()).try_for_each(|index| self.load(index)),
        }
    }

    pub(super) fn say(&mut self, text: &str) -> Result<(), Halt> {
        self.session.attempt(|vm| streams::write_str(vm, T, text))
    }

    /// The file is remembered even if it fails, since the next step is to mend and reload it.
    fn load_new(&mut self, name: &str) -> Result<(), Halt> {
        let home = name.strip_prefix("~/").zip(dirs::home_dir());
        let mut path = home.map_or_else(|| PathBuf::from(name), |(rest, home)| home.join(rest));
        if !path.is_file() && Path::new(name).extension().is_none() {
            path.set_extension("lisp");
        }
        let file = match Input::find(&path) {
            Ok(file) => file,
            Err(error) => {
                diagnostics::fail(&error.to_string());
                return Ok(());
            }
        };
        self.files.retain(|known| *known != file);
        self.files.push(file);
        self.load(self.files.len() - 1)
    }

    fn load(&mut self, index: usize) -> Result<(), Halt> {
        let file = &self.files[index];
        self.session.attempt(|vm| {
            file.load(vm)?;
            streams::end_console_line(vm)?;
            let name = match file {
                Input::Disk(path) => &path.display().to_string(),
                Input::Bundled(name) => name,
            };
            streams::write_str(vm, T, &format!("; loaded {name}\n"))
        })
    }
}
