//! The students' copy of an assignment: the starter, the support files and the public tests.
//!
//! The public tests are a new file, into which only what they need is copied: their own forms, the
//! definitions that those come to, and the forms that prepare them. So a helper or a table of cases
//! that only a hidden test uses stays behind, and so does every comment between the forms.

use std::collections::BTreeSet;
use std::path::Path;

use super::assignment::{Assignment, TESTS, inner_path, lisp_texts};
use super::declaration::{has_tests, quoted, string_in};
use super::exam::ExamError;
use super::inventory::FormSummary;
use super::operators::{Macros, name_of, uses};
use super::starter::{self, Starter, code_of};
use super::tests_file::TestsFile;
use super::work::{File, is_wanted, listed, text_of};
use tools::Outline;

/// The forms that any test may depend on without naming anything in them.
const SETTINGS: [&str; 11] = [
    "IMPORT",
    "USE-PACKAGE",
    "IN-PACKAGE",
    "DEFPACKAGE",
    "SHADOW",
    "LOAD",
    "REQUIRE",
    "DECLAIM",
    "EVAL-WHEN",
    "SET-MACRO-CHARACTER",
    "SET-DISPATCH-MACRO-CHARACTER",
];

/// The definitions that may hold the cases of several tests.
const STORES: [&str; 5] = ["DEFVAR", "DEFPARAMETER", "DEFCONSTANT", "DEFGENERIC", "DEFMETHOD"];

pub struct Handout {
    pub files: Vec<File>,
    /// What the instructor should know about what is in it.
    pub notes: Vec<String>,
}

/// Whether `files` are an assignment as it is handed out.
pub fn is_handout(files: &[File]) -> bool {
    let tests = files.iter().find(|(name, _)| name == TESTS).and_then(|(_, bytes)| text_of(bytes));
    tests.is_some_and(|tests| Starter::in_handout(&tests).is_some())
}

/// Some of the top-level forms of the tests, by their indices.
type Selection = BTreeSet<usize>;

struct Forms<'a> {
    tests: &'a TestsFile,
    forms: &'a [FormSummary],
    /// The forms whose definitions each one uses.
    needs: Vec<Selection>,
}

impl<'a> Forms<'a> {
    fn of(tests: &'a TestsFile) -> Forms<'a> {
        let (forms, macros) =
            (&tests.inventory.forms[..], Macros::in_texts([&*tests.file.text].into_iter()));
        let needs = |form: &FormSummary| {
            let outline = Outline::new(&tests.file.text[form.range.clone()]);
            let called = uses(&outline, &macros).into_iter().filter_map(name_of);
            let called: BTreeSet<_> = called.map(|name| name.to_uppercase()).collect();
            let is_macro_called = |other: &FormSummary| {
                other.operator == "DEFMACRO" && !other.defines.is_disjoint(&called)
            };
            let uses_a_macro = forms.iter().any(is_macro_called);
            // A variable may have the name of a function, but a macro may call any name.
            let is_needed = |other: &FormSummary| {
                if other.operator == "DEFUN" && !uses_a_macro {
                    !other.defines.is_disjoint(&called) || !other.defines.is_disjoint(&form.quotes)
                } else {
                    !other.defines.is_disjoint(&form.mentions)
                }
            };
            (0..forms.len()).filter(|&other| is_needed(&forms[other])).collect()
        };
        Forms { tests, forms, needs: forms.iter().map(needs).collect() }
    }

    /// `roots`, and all the definitions that they come to.
    fn closure(&self, roots: impl IntoIterator<Item = usize>) -> Selection {
        let (mut found, mut waiting) = (Selection::new(), Vec::from_iter(roots));
        while let Some(form) = waiting.pop() {
            if found.insert(form) {
                waiting.extend(&self.needs[form]);
            }
        }
        found
    }

    fn matching(&self, is_wanted: impl Fn(&FormSummary) -> bool) -> Selection {
        (0..self.forms.len()).filter(|&index| is_wanted(&self.forms[index])).collect()
    }

    /// The hidden tests and the stand-ins.
    fn hidden(&self) -> Selection {
        self.matching(|form| {
            let tests = &self.tests.tests[form.tests.clone()];
            form.operator == "DEFSTAND-IN" || tests.iter().any(|test| test.is_hidden)
        })
    }

    /// The forms that the public tests need.
    fn public(&self) -> Result<Selection, ExamError> {
        let specs = |form: &FormSummary| self.tests.tests[form.tests.clone()].iter();
        let public = self.closure(self.matching(|form| specs(form).any(|test| !test.is_hidden)));
        let hidden = self.hidden();
        if let Some(&mixed) = hidden.intersection(&public).next() {
            let place = specs(&self.forms[mixed]).next().map(|test| test.place.clone());
            return Err(ExamError::MixedTests(place.unwrap_or_default()));
        }
        let secret = &self.closure(hidden) - &public;
        let names: BTreeSet<_> = public.iter().flat_map(|&it| &self.forms[it].mentions).collect();
        let prepares = self.matching(|form| {
            let is_shared = form.mentions.iter().any(|name| names.contains(name));
            let is_plain = form.mentions.is_empty() && form.strings.is_empty();
            let is_other = form.tests.is_empty() && form.defines.is_empty();
            is_other && (SETTINGS.contains(&&*form.operator) || is_shared || is_plain)
        });
        // A form that calls the submission with a helper that no test uses is a scrap of the
        // instructor's, and the helper may be a solution.
        let is_harmless = |&form: &usize| {
            let needs = &self.needs[form];
            self.closure([form]).is_disjoint(&secret)
                && (needs.is_empty() || !needs.is_disjoint(&public))
        };
        Ok(self.closure(prepares.into_iter().filter(is_harmless).chain(public.iter().copied())))
    }

    /// The text of a form, without the hidden tests that it requires.
    fn public_text(&self, form: &FormSummary) -> String {
        let mut text = self.tests.file.text[form.range.clone()].to_string();
        let is_hidden = |name: &str| {
            self.tests.tests.iter().any(|it| it.is_hidden && it.name.eq_ignore_ascii_case(name))
        };
        let outline = Outline::new(&self.tests.file.text[form.range.clone()]);
        let options = outline.parts().filter(|part| part.is_named(":requires"));
        for list in options.rev().filter_map(|keyword| keyword.next()).filter(|it| it.is_list()) {
            let public = list.children().filter(|&test| {
                !name_of(test).or_else(|| string_in(test)).is_some_and(|name| is_hidden(&name))
            });
            let names: Vec<_> = public.map(|test| test.text()).collect();
            text.replace_range(list.range(), &format!("({})", names.join(" ")));
        }
        text
    }

    /// The paths of the files that the strings in the `selected` forms name.
    fn paths_in(&self, selected: impl IntoIterator<Item = usize>) -> BTreeSet<String> {
        let strings = selected.into_iter().flat_map(|index| &self.forms[index].strings);
        strings.filter_map(|string| inner_path(string)).collect()
    }

    /// Whether the `selected` forms have the end of `path` in a string, or the name that is left
    /// without its folders and its extension. A test may put the rest together as it runs.
    fn mention(&self, selected: &Selection, path: &Path) -> bool {
        let is_stem =
            |name: &String| path.file_stem().is_some_and(|it| it.eq_ignore_ascii_case(name));
        let mut forms = selected.iter().map(|&index| &self.forms[index]);
        self.paths_in(selected.iter().copied()).iter().any(|end| path.ends_with(end))
            || forms.any(|form| form.strings.iter().chain(&form.quotes).any(is_stem))
    }

    /// The variables and generic functions among the `public` forms that a hidden test uses too.
    fn shared_stores(&self, public: &Selection) -> Vec<String> {
        let used = self.closure(self.hidden());
        let shared = used.intersection(public).map(|&index| &self.forms[index]);
        let stores = shared.filter(|form| STORES.contains(&&*form.operator));
        stores.filter_map(|form| Some(form.name.as_ref()?.to_lowercase())).collect()
    }
}

impl Assignment {
    pub fn handout(&self) -> Result<Handout, ExamError> {
        let forms = Forms::of(&self.exam.tests);
        let public = forms.public()?;
        let named = forms.paths_in(public.iter().copied());
        let others = &forms.matching(|form| form.operator != "DEFASSIGNMENT") - &public;
        // A folder in `:support` may hold a hidden test's file among the others.
        let declared = &self.exam.tests.declared;
        let is_secret = |(path, _): &&File| {
            let is_listed = declared.support.iter().any(|it| inner_path(it).as_ref() == Some(path));
            let mention = |selected| forms.mention(selected, Path::new(path));
            mention(&others) && !mention(&public) && !is_listed
                || self.cases.iter().any(|case| case.0 == *path)
        };
        let (withheld, support): (Vec<&File>, Vec<&File>) =
            self.support.iter().partition(is_secret);
        let data = self.data.iter().filter(|(path, _)| named.contains(path));
        let given: Vec<File> = support.into_iter().chain(data).cloned().collect();

        let tests = (TESTS.to_string(), self.public_tests(&forms, &public, &given).into_bytes());
        let mut files = self.starter.clone();
        for file in given.into_iter().chain([tests]) {
            match files.iter().find(|(path, _)| *path == file.0) {
                Some(copy) if *copy == file => {}
                Some(_) => return Err(ExamError::HandedOutTwice(file.0)),
                None => files.push(file),
            }
        }

        self.refuse_copies_of_solution(&files)?;

        let mut notes = Vec::new();
        let helpers = public.iter().filter_map(|&index| forms.forms[index].name.as_ref());
        let helpers: Vec<_> = helpers.map(|name| name.to_lowercase()).collect();
        if !helpers.is_empty() {
            let names = listed(&helpers, "and");
            notes.push(format!("the public tests use {names}, so {TESTS} has those definitions"));
        }
        for name in forms.shared_stores(&public) {
            notes.push(format!(
                "a hidden test uses {name} too, and students will see all of it; if it holds that \
                 test's cases, move them to a definition of their own"
            ));
        }
        for (path, _) in withheld {
            notes.push(format!("{path} is left out, since it belongs to a hidden test"));
        }
        Ok(Handout { files, notes })
    }

    /// An editor's backup or a link may bring the solution in under another name.
    fn refuse_copies_of_solution(&self, files: &[File]) -> Result<(), ExamError> {
        let answers = self.solution.iter().filter(|file| is_wanted(&file.0, &self.exam.files));
        for answer in answers.filter(|file| !file.1.is_empty() && !self.starter.contains(file)) {
            if let Some((copy, _)) = files.iter().find(|(_, bytes)| *bytes == answer.1) {
                return Err(ExamError::CopyOfSolution(copy.clone(), answer.0.clone()));
            }
        }
        Ok(())
    }

    fn public_declaration(&self, given: &[File]) -> String {
        let declared = &self.exam.tests.declared;
        let strings =
            |names: &[String]| names.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(" ");
        let mut options = vec![format!(":files ({})", strings(&declared.files))];
        let mut support = declared.support.clone();
        support.retain(|name| {
            let name = inner_path(name).unwrap_or_default();
            given.iter().any(|(path, _)| Path::new(path).starts_with(&name))
        });
        if !support.is_empty() {
            options.push(format!(":support ({})", strings(&support)));
        }
        if let Some(rule) = &self.rule {
            if !rule.forbidden.is_empty() {
                options.push(format!(":forbid ({})", rule.forbidden.join(" ")));
            }
            options
                .extend(rule.allowed.iter().map(|names| format!(":allow ({})", names.join(" "))));
            options.push(format!(":forbid-points {}", declared.forbid_points));
        }
        format!("(rlisp:defassignment {}\n  {})", quoted(&declared.name), options.join("\n  "))
    }

    fn public_tests(&self, forms: &Forms, public: &Selection, given: &[File]) -> String {
        let mut text = format!(
            ";;;; The public tests.  Run them with `rlisp test {TESTS}`.\n\n{}\n",
            self.public_declaration(given)
        );
        let mut was_one_line = false;
        for form in public.iter().map(|&index| &forms.forms[index]) {
            if !matches!(&*form.operator, "DEFASSIGNMENT" | "DEFSTARTER") {
                let form = forms.public_text(form);
                let is_one_line = !form.contains('\n');
                text += if is_one_line && was_one_line { "" } else { "\n" };
                text += &(form + "\n");
                was_one_line = is_one_line;
            }
        }
        text += "\n;;; The starter's code, so that it is not taken for your own.\n";
        text += &format!("(rlisp:defstarter (:version {})", starter::VERSION);
        for file in lisp_texts(&self.starter).iter().filter(|file| !has_tests(&file.text)) {
            text += &format!("\n  {}", quoted(&code_of(&file.text)));
        }
        text + ")\n"
    }
}
