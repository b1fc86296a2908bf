//! Loads a submission form by form, so that a bad form costs only what depends on it.

use foldhash::HashMap;

use super::exam::Text;
use super::subject::{Subject, Trouble};
use super::work::Program;
use runtime::compile::{self, Context};
use runtime::syntax::{Reader, TextInput};
use runtime::value::{Span, Value, sym};
use runtime::vm::Dialect;
use stdlib::files;

/// After this many faults a file is probably not Lisp at all, and the rest is not loaded.
const MOST_FAULTS: usize = 1000;
/// Likewise for forms that run out of time or room, each of which is waited for.
const MOST_EXHAUSTED: usize = 10;
/// Past this many faults in a file, a form that has failed is not run again in the same way.
const MOST_RETRIED: usize = 20;

pub(super) struct LoadFault {
    pub reason: String,
    /// A demonstration wanted one of the course's mazes, which the instructor would have had.
    pub is_excused: bool,
}

/// The dialect, and whether the last file comes first.
type Way = (Option<Dialect>, bool);

#[derive(Default)]
pub(super) struct Loader {
    /// Forms that ran out of time or room, by file and offset. They are not run a second time.
    exhausted: HashMap<(String, u32), Box<Trouble>>,
    /// Likewise the forms past `MOST_RETRIED`, by the way of loading too.
    failed: HashMap<(Way, (String, u32)), Box<Trouble>>,
    way: Way,
    faults: Vec<LoadFault>,
    /// The faults of the present file that are not excused, and those of them that were slow.
    counts: (usize, usize),
}

impl Loader {
    pub fn load(
        &mut self,
        subject: &mut Subject,
        program: &Program,
        reversed: bool,
    ) -> Vec<LoadFault> {
        self.faults.extend(
            program.misnaming.clone().map(|reason| LoadFault { reason, is_excused: false }),
        );
        self.way = (subject.vm.settings.dialect, reversed);
        let mut files: Vec<_> = program.sources.iter().map(|source| &source.file).collect();
        if reversed {
            files.reverse();
        }
        files.into_iter().for_each(|file| self.load_file(subject, file));
        subject.restart_clock();
        std::mem::take(&mut self.faults)
    }

    fn load_file(&mut self, subject: &mut Subject, text: &Text) {
        let (vm, name) = (&mut subject.vm, &text.name);
        let [pathname, truename] =
            ["*LOAD-PATHNAME*", "*LOAD-TRUENAME*"].map(|n| vm.heap.system_symbol(n));
        let saved = [sym::PACKAGE_VAR, sym::READTABLE, pathname, truename]
            .map(|variable| (variable, vm.heap.root(vm.heap.special(variable))));
        let file = vm.heap.new_string(name);
        if let Ok(path) = vm.toplevel(|vm| files::truename_of(vm, file)) {
            (vm.heap.symbol_mut(pathname).value, vm.heap.symbol_mut(truename).value) = (path, path);
        }
        let input = vm.open_source(text.source(false));
        self.counts = (0, 0);
        while self.load_form(subject, name, input) {
            if self.counts.0 >= MOST_FAULTS || self.counts.1 >= MOST_EXHAUSTED {
                self.note_stop(subject, name, input);
                break;
            }
        }
        for (variable, value) in saved {
            subject.vm.heap.symbol_mut(variable).value = value;
        }
    }

    /// Says whether the file may have more forms.
    fn load_form(&mut self, subject: &mut Subject, name: &str, input: Value) -> bool {
        let time = subject.limits.time;
        let (form, span) = match subject.attempt(time, |vm| Reader::new(vm, input).read_with_span())
        {
            Ok(Some(read)) => read,
            Ok(None) => return false,
            Err(trouble) => {
                self.note(name, &trouble, false);
                subject.explain(&trouble);
                subject.restart_clock();
                let fault = trouble.report.and_then(|report| report.span);
                let input = subject.vm.heap.native_mut(input);
                return input.is_some_and(|input| skip_to_next_form(input, fault));
            }
        };
        let is_definition =
            subject.vm.heap.uncons(form).is_some_and(|(first, _)| first == sym::DEFUN);
        let key = (name.to_string(), span.map_or(0, |span| span.start));
        let outcome = self
            .exhausted
            .get(&key)
            .or(self.failed.get(&(self.way, key.clone())))
            .cloned()
            .map_or_else(
                || {
                    subject.attempt(time, |vm| {
                        let context = Context::global(&vm.heap, span);
                        compile::eval(vm, form, context)
                    })
                },
                Err,
            );
        if let Err(mut trouble) = outcome {
            trouble.place = trouble.place.or_else(|| Some(subject.vm.heap.place(span?)));
            // A loader may take a missing file for NIL, so the error can be of any kind, and later.
            let is_excused = trouble.report.is_some()
                && !trouble.is_exhausted
                && !is_definition
                && files::has_missed_file(&mut subject.vm, "lay");
            self.note(name, &trouble, is_excused);
            subject.explain(&trouble);
            if trouble.is_exhausted {
                self.exhausted.insert(key, trouble);
                subject.restart_clock();
            } else if self.counts.0 > MOST_RETRIED {
                self.failed.insert((self.way, key), trouble);
            }
        }
        true
    }

    fn note_stop(&mut self, subject: &Subject, name: &str, input: Value) {
        let Some(input) = subject.vm.heap.native::<TextInput>(input) else { return };
        let (line, _) = input.source.line_and_column(input.position.saturating_sub(1));
        let reason = format!(
            "Loading {name} stopped at line {line}, after {} forms had gone wrong. The rest of it \
             was not loaded.",
            self.counts.0
        );
        self.faults.insert(0, LoadFault { reason, is_excused: false });
    }

    fn note(&mut self, name: &str, trouble: &Trouble, is_excused: bool) {
        self.counts.0 += usize::from(!is_excused);
        self.counts.1 += usize::from(trouble.is_exhausted);
        self.faults.push(LoadFault { reason: format!("Loading {name} {trouble}"), is_excused });
    }
}

/// After a syntax error, moves to the next parenthesis in the first column, if there is one.
fn skip_to_next_form(input: &mut TextInput, fault: Option<Span>) -> bool {
    let fault = fault.filter(|span| Some(span.source) == input.number);
    let from = fault.map_or(input.position, |span| span.start as usize);
    let distance = input.source.text.get(from..).and_then(|rest| rest.find("\n("));
    distance.inspect(|distance| input.position = from + distance + 1).is_some()
}
