//! Finding the operators that a text uses, without running or expanding any of it.
//!
//! The head of a list is an operator only where the list is a form: in `(let ((count 0)) ...)`,
//! `count` is a variable. So the walk gives each part a [`Syntax`], from a table of the standard's
//! special forms and macros, and from the lambda lists of the program's own macros. It works on an
//! [`Outline`], so the text may be unfinished.

use foldhash::HashMap;

use tools::{Outline, Part, PartKind};

/// Forms that are nested deeper than this are not looked at.
const MAX_DEPTH: usize = 300;

/// The forms in which a backquote makes code.
const MACRO_DEFINERS: [&str; 4] =
    ["defmacro", "macrolet", "define-compiler-macro", "define-setf-expander"];
/// The words of `loop` that a variable, a pattern or a type follows.
const LOOP_BINDERS: [&str; 6] = ["for", "as", "with", "and", "of-type", "using"];
const FUNCTION_KEYWORDS: [&str; 3] = [":key", ":test", ":test-not"];
/// The usual ways to comment out the next form.
const NEVER_READ: [&str; 4] = ["#+nil", "#+(or)", "#+ignore", "#-(and)"];

/// What a part of a form is.
#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    Form,
    /// A form in which a quoted name is called, as in `(mapcar 'car lists)`.
    Function,
    /// A form that is code even if it is quoted, as in `(eval '(car x))`.
    Code,
    /// Only what follows a comma is evaluated.
    Data,
    /// A name or some keys, and then forms: `(x (car list))`.
    Named,
    LambdaList,
    /// A name, a lambda list and forms.
    Definition,
    /// Names and qualifiers, a lambda list and forms.
    Method,
    ListOf(&'static Syntax),
}

use Syntax::{Code, Data, Definition, Form, Function, LambdaList, ListOf, Method, Named};

/// The syntax of each operand of a standard operator. The last is also that of all that follow.
fn operands_of(operator: &str) -> &'static [Syntax] {
    match operator {
        "let" | "let*" | "prog" | "prog*" | "symbol-macrolet" | "handler-bind" | "restart-bind" => {
            &[ListOf(&Named), Form]
        }
        "do" | "do*" => &[ListOf(&Named), ListOf(&Form), Form],
        "cond" => &[ListOf(&Form)],
        "case" | "ecase" | "ccase" | "typecase" | "etypecase" | "ctypecase" => &[Form, Named],
        "dolist"
        | "dotimes"
        | "do-symbols"
        | "do-external-symbols"
        | "do-all-symbols"
        | "with-open-file"
        | "with-open-stream"
        | "with-input-from-string"
        | "with-output-to-string"
        | "with-hash-table-iterator"
        | "with-package-iterator"
        | "with-simple-restart"
        | "print-unreadable-object"
        | "pprint-logical-block" => &[Named, Form],
        "defun" | "defmacro" | "define-compiler-macro" | "define-setf-expander" => {
            &[Data, LambdaList, Form]
        }
        "lambda" | "destructuring-bind" => &[LambdaList, Form],
        "flet" | "labels" | "macrolet" => &[ListOf(&Definition), Form],
        "handler-case" | "restart-case" => &[Form, Definition],
        "multiple-value-bind"
        | "multiple-value-setq"
        | "with-slots"
        | "with-accessors"
        | "eval-when"
        | "the" => &[Data, Form],
        "assert" | "check-type" => &[Form, Data, Form],
        "defstruct" => &[Data, Named],
        "defclass" | "define-condition" => &[Data, Data, ListOf(&Named), Named],
        "defgeneric" => &[Data, Data, Method],
        "defsetf" => &[Data, Data, Data, Form],
        "quote" | "declare" | "declaim" | "defpackage" | "deftype" | "define-modify-macro" => {
            &[Data]
        }
        "eval" => &[Code],
        "compile" => &[Form, Code],
        "funcall"
        | "apply"
        | "multiple-value-call"
        | "symbol-function"
        | "fdefinition"
        | "mapcar"
        | "mapc"
        | "mapcan"
        | "maplist"
        | "mapl"
        | "mapcon"
        | "maphash"
        | "reduce"
        | "some"
        | "every"
        | "notany"
        | "notevery"
        | "complement" => &[Function, Form],
        "map" | "map-into" | "sort" | "stable-sort" => &[Form, Function, Form],
        name if name.ends_with("-if") || name.ends_with("-if-not") => &[Function, Form],
        _ => &[Form],
    }
}

/// The syntax of the operands of the macros that some texts define.
#[derive(Default)]
pub(super) struct Macros(HashMap<String, Vec<Syntax>>);

impl Macros {
    pub fn in_texts<'a>(texts: impl Iterator<Item = &'a str>) -> Macros {
        let mut macros = Macros::default();
        for text in texts {
            let outline = Outline::new(text);
            for form in outline.parts().filter(|part| part.is_form_of(&["defmacro"])) {
                let Some((name, parameters)) = form.child(1).and_then(name_of).zip(form.child(2))
                else {
                    continue;
                };
                let required = parameters.children().take_while(|it| !it.text().starts_with('&'));
                let operands = required.map(|it| if it.is_list() { Named } else { Form });
                macros.0.insert(name, operands.chain([Form]).collect());
            }
        }
        macros
    }
}

/// The name of the symbol that a token spells, in lower case, however it is escaped.
pub(super) fn name_of(token: Part) -> Option<String> {
    Some(token.name()?.replace(['|', '\\'], ""))
}

/// The top-level forms of a text.
pub(super) fn top_level<'a>(outline: &'a Outline) -> impl Iterator<Item = Part<'a>> {
    read_parts(std::iter::successors(outline.parts().next(), |part| part.next()))
}

/// `parts` without feature expressions, and without what is commented out by one.
fn read_parts<'a>(parts: impl Iterator<Item = Part<'a>>) -> impl Iterator<Item = Part<'a>> {
    let is_never = |part: Part| NEVER_READ.iter().any(|it| part.text().eq_ignore_ascii_case(it));
    parts.filter(move |part| {
        !matches!(part.prefix(), "#+" | "#-") && !part.previous().is_some_and(is_never)
    })
}

/// Each token in `outline` that names a global operator where it is used, in order.
pub(super) fn uses<'a>(outline: &'a Outline, macros: &Macros) -> Vec<Part<'a>> {
    let mut walk =
        Walk { macros, found: Vec::new(), locals: Vec::new(), in_macro: false, depth: 0 };
    top_level(outline).for_each(|form| walk.part(form, Form));
    walk.found
}

struct Walk<'a, 'm> {
    macros: &'m Macros,
    found: Vec<Part<'a>>,
    /// The local functions and macros that are in scope.
    locals: Vec<String>,
    in_macro: bool,
    depth: usize,
}

impl<'a> Walk<'a, '_> {
    fn note(&mut self, token: Part<'a>) {
        if name_of(token).is_some_and(|name| !self.locals.contains(&name)) {
            self.found.push(token);
        }
    }

    fn part(&mut self, part: Part<'a>, syntax: Syntax) {
        let (prefix, syntax) = match part.prefix().rsplit_once([',', '.']) {
            Some((_, after)) => (after.trim_start_matches('@'), Form),
            None => (part.prefix(), syntax),
        };
        if part.kind() == PartKind::Token {
            let is_called = prefix == "'" && matches!(syntax, Function | Code);
            if is_called || prefix == "#'" && syntax != Data {
                self.note(part);
            }
            return;
        }
        let syntax = match (prefix, syntax) {
            (_, Data) => Data,
            ("" | "#'", _) => syntax,
            ("'" | "`", Code | Function) => Form,
            ("`", _) if self.in_macro => Form,
            _ => Data,
        };
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            self.list(&read_parts(part.children()).collect::<Vec<_>>(), syntax);
            self.depth -= 1;
        }
    }

    fn list(&mut self, items: &[Part<'a>], syntax: Syntax) {
        match syntax {
            Form | Function | Code => self.form(items),
            Data => self.operands(items, &[Data]),
            ListOf(item) => self.operands(items, &[*item]),
            Definition => self.operands(items, &[Data, LambdaList, Form]),
            Named => {
                for (position, &item) in items.iter().enumerate() {
                    let is_type = item.previous().is_some_and(|before| before.is_named(":type"));
                    self.part(item, if position == 0 || is_type { Data } else { Form });
                }
            }
            LambdaList => {
                let optional = items.iter().skip_while(|item| !item.text().starts_with('&'));
                optional.for_each(|&item| self.part(item, Named));
            }
            Method => {
                let rest = items.iter().skip(1).skip_while(|item| !item.is_list());
                self.operands(&rest.copied().collect::<Vec<_>>(), &[LambdaList, Form]);
            }
        }
    }

    fn operands(&mut self, operands: &[Part<'a>], syntaxes: &[Syntax]) {
        for (position, &operand) in operands.iter().enumerate() {
            let follows = |words: &[&str]| {
                operand.previous().and_then(name_of).is_some_and(|it| words.contains(&&*it))
            };
            match syntaxes[position.min(syntaxes.len() - 1)] {
                Form if follows(&FUNCTION_KEYWORDS) => self.part(operand, Function),
                syntax => self.part(operand, syntax),
            }
        }
    }

    fn form(&mut self, items: &[Part<'a>]) {
        let Some((&head, operands)) = items.split_first() else { return };
        let Some(name) = name_of(head).filter(|_| head.prefix().is_empty()) else {
            // Unless this calls a lambda, it is likeliest to be the bindings of some macro.
            let is_bindings = head.is_list() && !head.is_form_of(&["lambda"]);
            return self.operands(items, &[if is_bindings { Named } else { Form }]);
        };
        if self.locals.contains(&name) {
            return self.operands(operands, &[Form]);
        }
        self.found.push(head);
        let (was_in_macro, outer_locals) = (self.in_macro, self.locals.len());
        self.in_macro |= MACRO_DEFINERS.contains(&&*name);
        match (&*name, operands) {
            ("function", &[operand]) if !operand.is_list() => self.note(operand),
            ("defmethod", _) => self.list(operands, Method),
            ("loop", _) => self.loop_clauses(operands),
            ("list" | "list*" | "cons", _) if self.in_macro => {
                self.operands(operands, &[Code, Form])
            }
            ("flet" | "labels" | "macrolet", &[definitions, ..]) => {
                let names = definitions.children().filter_map(|it| name_of(it.child(0)?));
                let names: Vec<_> = names.collect();
                self.locals.extend(names.iter().filter(|_| name == "labels").cloned());
                self.part(definitions, ListOf(&Definition));
                self.in_macro = was_in_macro;
                self.locals.extend(names);
                self.operands(&operands[1..], &[Form]);
            }
            _ => {
                let own = self.macros.0.get(&name).map(Vec::as_slice);
                self.operands(operands, own.unwrap_or(operands_of(&name)));
            }
        }
        self.in_macro = was_in_macro;
        self.locals.truncate(outer_locals);
    }

    fn loop_clauses(&mut self, clauses: &[Part<'a>]) {
        for &clause in clauses {
            let word = clause.previous().and_then(name_of).unwrap_or_default();
            let is_pattern = LOOP_BINDERS.contains(&word.trim_start_matches(':'));
            self.part(clause, if is_pattern { Data } else { Form });
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn used(text: &str) -> String {
        let (outline, macros) = (Outline::new(text), Macros::in_texts([text].into_iter()));
        uses(&outline, &macros).into_iter().filter_map(name_of).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn only_what_is_called_counts() {
        for (text, operators) in [
            ("(defun f (list &optional (last (car list))) \"(loop)\" list) ; (setq)", "defun car"),
            ("(let ((count (cdr x)) (rest)) (cl:setq count 1) (|LOOP|))", "let cdr setq loop"),
            (
                "(cond (list 1) ((null x) (case x ((first last) 1) (rest (car x)))))",
                "cond null case car",
            ),
            ("(do ((first x (cdr first))) (list (car x)))", "do cdr car"),
            ("(loop for (first second) in x collect (car first))", "loop car"),
            ("(f '(loop) #(loop) `(loop ,(car x) ,@(cdr x)) #+nil (loop) #+(or a) 1)", "f car cdr"),
            (
                "(mapcar 'car (sort x '< :key 'cdr) #'last (eq 'loop x))",
                "mapcar car sort < cdr last eq",
            ),
            ("(eval '(loop (setq x 1)))", "eval loop setq"),
            ("(defmacro m (x) `(loop ,(car x) '(setq)) (list 'do x))", "defmacro loop car list do"),
            (
                "(defmacro each ((i n) &body b) b) (each (count (car x)) (cdr x))",
                "defmacro each car cdr",
            ),
            (
                "(labels ((last (x) (last x))) (last 1)) (flet ((rest (x) (rest x))) (rest 1))",
                "labels flet rest",
            ),
            ("(defstruct (s (:copier nil)) (count (car x) :type (mod 5)))", "defstruct car"),
            (
                "(defmethod m :after ((list cons)) (declare (ignore list)) (car x))",
                "defmethod declare car",
            ),
            ("(handler-case (car x) (error (condition) (cdr x)))", "handler-case car cdr"),
            (
                "((lambda (list) (car list)) (function cdr)) (unfinished (loop",
                "lambda car function cdr unfinished loop",
            ),
        ] {
            assert_eq!(used(text), operators, "{text}");
        }
    }

    proptest! {
        #![proptest_config(seeded::config())]

        #[test]
        fn any_text_can_be_walked(text in "(\\(|\\)|'|`|,|#'|#\\+| |let|flet|loop|defmethod|é|\"){0,40}") {
            for name in used(&text).split(' ') {
                prop_assert!(text.contains(name));
            }
        }
    }
}
