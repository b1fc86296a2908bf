//! Names that come from other languages, and from SBCL's and CLISP's own extensions.

use runtime::value::Heap;

const SCHEME: &str = "Scheme";
const EMACS: &str = "Emacs Lisp";
const CLOJURE: &str = "Clojure";
const OTHERS: &str = "other languages";

/// Names, where they come from, and what Common Lisp has in their place.
const OPERATORS: &[(&str, &str, &str)] = &[
    ("define", SCHEME, "`(defun name (parameter...) ...)` or `defparameter`"),
    ("set!", SCHEME, "`setf`"),
    ("begin", SCHEME, "`progn`"),
    ("display", SCHEME, "`princ`"),
    ("newline", SCHEME, "`terpri`"),
    ("letrec", SCHEME, "`labels`"),
    ("null? empty? nil?", SCHEME, "`null`"),
    ("pair?", SCHEME, "`consp`"),
    ("list-ref", SCHEME, "`(nth index list)`"),
    ("vector-ref string-ref", SCHEME, "`aref`"),
    ("make-vector", SCHEME, "`make-array`"),
    ("for-each", SCHEME, "`mapc` or `dolist`"),
    ("modulo remainder", SCHEME, "`mod` or `rem`"),
    ("quotient", SCHEME, "`floor` or `truncate`"),
    ("string-append", SCHEME, "`(concatenate 'string ...)`"),
    ("fold foldl foldr fold-left fold-right", SCHEME, "`reduce`"),
    ("memq", EMACS, "`member`"),
    ("assq", EMACS, "`assoc`"),
    ("concat", EMACS, "`(concatenate 'string ...)`"),
    ("substring", EMACS, "`subseq`"),
    ("aset", EMACS, "`(setf (aref array index) value)`"),
    ("puthash", EMACS, "`(setf (gethash key table) value)`"),
    ("put putprop", "older Lisps", "`(setf (get symbol property) value)`"),
    ("add1", "older Lisps", "`1+`"),
    ("sub1", "older Lisps", "`1-`"),
    ("defn", CLOJURE, "`defun`"),
    ("def", CLOJURE, "`defun` or `defparameter`"),
    ("fn", CLOJURE, "`lambda`"),
    ("mapcat", CLOJURE, "`mapcan`"),
    ("println", CLOJURE, "`print` or `(format t \"~a~%\" ...)`"),
    ("while", OTHERS, "`(loop while test do ...)`"),
    ("for foreach", OTHERS, "`dolist`, `dotimes` or `(loop for ...)`"),
    ("else elif elseif", OTHERS, "`cond`, whose last clause is `(t ...)`"),
    ("filter", OTHERS, "`remove-if-not`"),
    ("len", OTHERS, "`length`"),
    ("pow ^ **", OTHERS, "`expt`"),
    ("%", OTHERS, "`mod`"),
    ("==", OTHERS, "`=` for numbers and `equal` for lists and strings"),
    ("!= <>", OTHERS, "`/=` for numbers, or `(not (equal ...))`"),
    ("&&", OTHERS, "`and`"),
    ("!", OTHERS, "`not`"),
    ("++ +=", OTHERS, "`incf`"),
    ("-- -=", OTHERS, "`decf`"),
    ("printf", OTHERS, "`format`"),
];

const VARIABLES: &[(&str, &str, &str)] = &[
    ("true", OTHERS, "`t`"),
    ("false none", OTHERS, "`nil`"),
    ("else", SCHEME, "`t` as the test of the last `cond` clause, and `if` needs no such word"),
    ("then", OTHERS, "`(if test then-form else-form)`, with no such word"),
    ("infinity inf", OTHERS, "`most-positive-fixnum` for a cost that nothing exceeds"),
];

const EXTENSIONS: &[(&str, &str)] = &[
    ("save-lisp-and-die run-program make-timer schedule-timer finalize", "SBCL"),
    ("saveinitmem shell run-shell-command cd", "CLISP"),
    ("ensure-class compute-slots slot-value-using-class", "SBCL and CLISP"),
    ("current-pathname", "LispWorks"),
];

/// The starts of the names of packages that rlisp lacks, and whose they are.
const PACKAGES: &[(&str, &str)] = &[
    ("sb-", "SBCL"),
    ("ext: custom: clos: mop: posix: system: sys:", "other Lisps, such as CLISP"),
    ("ql: quicklisp: asdf: uiop:", "Quicklisp or ASDF"),
];

/// Well-known packages, each of which has the name of the system that defines it.
const LIBRARIES: &str = "alexandria cl-ppcre fiveam iterate split-sequence";

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

fn translation(table: &[(&str, &str, &str)], name: &str) -> Option<String> {
    let (_, origin, ours) = table.iter().find(|(names, ..)| lists(names, name))?;
    Some(format!("`{name}` is from {origin}; Common Lisp has {ours}"))
}

pub(super) fn operator(name: &str) -> Option<String> {
    let extension = EXTENSIONS.iter().find(|(names, _)| lists(names, name));
    let extension = extension.map(|(_, origin)| {
        format!("`{name}` is an extension of {origin} that rlisp does not have")
    });
    extension.or_else(|| translation(OPERATORS, name))
}

pub(super) fn variable(name: &str) -> Option<String> {
    translation(VARIABLES, name)
}

/// Advice on a token, in lower case, that the reader could not read.
pub(super) fn token(heap: &Heap, token: &str) -> Option<String> {
    if matches!(token, "#t" | "#f") {
        return Some("`#t` and `#f` are from Scheme; Common Lisp has `t` and `nil`".into());
    }
    let (package, name) = token.split_once(':').filter(|(package, _)| !package.is_empty())?;
    let exists = heap.find_package(&package.to_uppercase()).is_some();
    let is_in = |starts: &str| starts.split(' ').any(|start| token.starts_with(start));
    if let Some((_, owner)) = PACKAGES.iter().find(|(starts, _)| is_in(starts)) {
        let lack = if exists { "has only a few of its names" } else { "does not have it" };
        return Some(format!(
            "the package `{package}` belongs to {owner}, and rlisp {lack}; `#-rlisp` skips the next form"
        ));
    }
    if !exists && lists(LIBRARIES, package) {
        return Some(format!(
            "`{package}` is a library; if it is installed, `(require :{package})` loads it"
        ));
    }
    // In `total:`, `x:1` or `c:/lisp`, no package was meant.
    let is_name =
        name.trim_start_matches(':').starts_with(|c: char| c.is_alphabetic() || "*+%".contains(c));
    (!exists && is_name && package.len() > 1).then(|| {
        format!("the library or the file that defines the package `{package}` has not been loaded")
    })
}
