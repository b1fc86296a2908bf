//! An assignment's rule on operators: `:forbid` and `:allow`.
//!
//! The rule is about what the student wrote, so it is applied to the text, with no macro expanded.
//! A use that the starter has in the same definition is not the student's.

use std::ops::Range;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::assignment::{SOLUTION, STARTER, TESTS};
use super::declaration::{Declaration, has_tests};
use super::exam::Text;
use super::operators::{Macros, name_of, top_level, uses};
use super::starter::{Starter, plain_form};
use runtime::system::{EntryKind, System};
use runtime::value::{STANDARD_NAMES, Span};
use runtime::vm::Vm;
use stdlib::files::decode;
use tools::check::{Code, Finding};
use tools::{Outline, Part, Report};

/// `:allow` need not list these, since no program could be handed in without them.
const ALWAYS_ALLOWED: [&str; 6] = ["defun", "quote", "function", "declare", "load", "in-package"];
/// No more of a file of tests or of a starter is read to find the rule.
const MAX_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub(super) struct Rule {
    pub forbidden: Vec<String>,
    /// The only standard operators that may be used, if they are limited.
    pub allowed: Option<Vec<String>>,
}

/// A use of an operator that the rule forbids.
pub(super) struct Use {
    /// The index of its text among those that were searched.
    pub file: usize,
    pub range: Range<usize>,
    pub message: String,
}

/// The name of the top-level definition that `token` is in, and its own.
fn definition_and_name(token: Part) -> (String, String) {
    let form = token.outermost();
    let is_definition = form.operator().is_some_and(|operator| operator.starts_with("def"));
    let definition = form.child(1).filter(|_| is_definition).map(plain_form).unwrap_or_default();
    (definition.to_lowercase(), name_of(token).unwrap_or_default())
}

fn form_around(token: Part) -> String {
    plain_form(token.parent().unwrap_or(token))
}

/// Those of `tokens` that the starter's own uses, which are `given`, do not account for. Each of
/// those accounts for one: in the same form if there is one, or else in the same definition.
fn not_given<'a>(mut tokens: Vec<(usize, Part<'a>)>, given: &[Part]) -> Vec<(usize, Part<'a>)> {
    let mut spare: HashMap<_, Vec<String>> = HashMap::default();
    for &token in given {
        spare.entry(definition_and_name(token)).or_default().push(form_around(token));
    }
    for is_exact in [true, false] {
        tokens.retain(|&(_, token)| {
            let Some(forms) = spare.get_mut(&definition_and_name(token)) else { return true };
            let found = forms.iter().position(|form| !is_exact || *form == form_around(token));
            found.map(|position| forms.swap_remove(position)).is_none()
        });
    }
    tokens
}

impl Rule {
    /// The rule of the assignment that `tests` declares, if it has one.
    pub fn of(tests: &str) -> Option<Rule> {
        let outline = Outline::new(tests);
        let declaration = Declaration::find(&outline)?;
        let forbidden = declaration.names(":forbid").unwrap_or_default();
        let allowed = declaration.names(":allow");
        if forbidden.is_empty() && allowed.is_none() {
            return None;
        }
        Some(Rule { forbidden, allowed })
    }

    /// The breaches in the student's `texts`. The `others` may define macros that those use.
    pub fn breaches(&self, texts: &[&str], others: &[&str], starter: &Starter) -> Vec<Use> {
        let macros = Macros::in_texts(others.iter().chain(texts).copied());
        let outlines: Vec<_> = texts.iter().map(|text| Outline::new(text)).collect();
        let definitions = outlines.iter().flat_map(top_level);
        let definitions = definitions.filter(|form| form.is_form_of(&["defun", "defmacro"]));
        let own: HashSet<_> = definitions.filter_map(|form| name_of(form.child(1)?)).collect();
        let standard: HashSet<_> =
            STANDARD_NAMES.split_ascii_whitespace().map(str::to_lowercase).collect();
        let is_breach = |token: &Part| {
            let name = name_of(*token).unwrap_or_default();
            let is_unlisted = |allowed: &Vec<String>| {
                !allowed.contains(&name) && !ALWAYS_ALLOWED.contains(&&*name)
            };
            // With a package's prefix, it is not the student's function of that name.
            let is_own = own.contains(&name) && !token.text().contains(':');
            let is_excluded = standard.contains(&name) && self.allowed.iter().any(is_unlisted);
            !is_own && (is_excluded || self.forbidden.contains(&name))
        };
        let starters: Vec<_> = starter.files.iter().map(|code| Outline::new(code)).collect();
        let given = starters.iter().flat_map(|outline| uses(outline, &macros)).filter(is_breach);
        let found = outlines.iter().enumerate().flat_map(|(file, outline)| {
            uses(outline, &macros).into_iter().filter(is_breach).map(move |token| (file, token))
        });
        let breach = |(file, token): (usize, Part)| {
            let name = name_of(token).unwrap_or_default().to_uppercase();
            let message = format!("{name} is not allowed in this assignment.");
            Use { file, range: token.body()..token.range().end, message }
        };
        not_given(found.collect(), &given.collect::<Vec<_>>()).into_iter().map(breach).collect()
    }

    fn help(&self) -> String {
        match &self.allowed {
            Some(allowed) => format!("the standard operators allowed are {}", allowed.join(", ")),
            None => format!("the assignment forbids {}", self.forbidden.join(", ")),
        }
    }
}

impl Use {
    /// A line that begins with its place in `file`.
    pub fn describe(&self, file: &Text) -> String {
        let before = &file.text[..self.range.start];
        let line = before.matches('\n').count() + 1;
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        format!("{}:{line}:{column}: {}", file.name, self.message)
    }
}

fn text_at(system: &dyn System, path: &Path) -> Option<String> {
    system.inspect(path).ok().filter(|entry| entry.kind == EntryKind::File)?;
    Some(decode(&system.read(path, MAX_BYTES).ok()?))
}

/// The tests and the starter of the assignment that the file at `path` is work for. A student has
/// the tests beside it, and an instructor has them beside `starter/` and `solution/`.
fn assignment_around(system: &dyn System, path: &Path) -> Option<(String, Starter)> {
    let real = system.inspect(path).ok().and_then(|entry| entry.real_path);
    let path = real.as_deref().unwrap_or(path);
    let (folder, tests) = path.ancestors().skip(1).find_map(|top| {
        let is_instructors = top.ends_with(STARTER) || top.ends_with(SOLUTION);
        let folder = if is_instructors { top.parent()? } else { top };
        let tests = text_at(system, &folder.join(TESTS))?;
        // Tests that are further up may have nothing to do with this file.
        let files = Declaration::find(&Outline::new(&tests)).map(|it| it.strings(":files"));
        let is_listed = files.into_iter().flatten().any(|file| top.join(file) == path);
        (is_listed || path.parent() == Some(top)).then_some((folder, tests))
    })?;
    let mut starter = Starter::in_handout(&tests).unwrap_or_default();
    for name in system.list(&folder.join(STARTER)).unwrap_or_default() {
        starter.add(&text_at(system, &folder.join(STARTER).join(name)).unwrap_or_default());
    }
    Some((tests, starter))
}

/// For `check`: the breaches in the sources with these `numbers`, if they are an assignment's.
pub fn findings(vm: &mut Vm, numbers: &[u32]) -> Vec<Finding> {
    let source = |number: u32| vm.heap.source(number);
    let (tests, mut program): (Vec<u32>, Vec<u32>) =
        numbers.iter().partition(|&&number| has_tests(&source(number).text));
    let on_disk = program.iter().filter_map(|&number| {
        assignment_around(&*vm.settings.system, Path::new(&source(number).name))
    });
    let given = tests.iter().map(|&number| source(number).text.to_string()).map(|tests| {
        let starter = Starter::in_handout(&tests).unwrap_or_default();
        (tests, starter)
    });
    let mut assignments = on_disk.chain(given);
    let Some((rule, tests, starter)) =
        assignments.find_map(|(tests, starter)| Some((Rule::of(&tests)?, tests, starter)))
    else {
        return Vec::new();
    };
    let outline = Outline::new(&tests);
    let support = Declaration::find(&outline).map(|it| it.strings(":support")).unwrap_or_default();
    let is_support = |name: &str| {
        Path::new(name).ancestors().any(|path| support.iter().any(|given| path.ends_with(given)))
    };
    program.retain(|&number| !source(number).is_library && !is_support(&source(number).name));
    let texts = |numbers: &[u32]| numbers.iter().map(|&it| &*source(it).text).collect::<Vec<_>>();
    let finding = |Use { file, range, message }| {
        let span = Span { source: program[file], start: range.start as u32, end: range.end as u32 };
        let (span, help) = (Some(span), Some(rule.help()));
        Finding::new(Code::ForbiddenOperator, Report { message, span, help, ..Report::default() })
    };
    rule.breaches(&texts(&program), &texts(numbers), &starter).into_iter().map(finding).collect()
}
