//! How each operator lays out its operands.

use std::collections::HashMap;

use crate::tokens::{Token, TokenKind};

/// What a list is, going by where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Its operator decides.
    Form,
    /// Laid out as a call, whatever it begins with: a binding, a slot or a clause of `cond`.
    Plain,
    /// As `Plain`, but it begins with keys, which are data.
    Case,
    /// Forms in a column, as at the end of `do`.
    Column,
    Data,
    Parameters,
    Bindings,
    Functions,
    /// A name, parameters and a body, as in `flet` and `handler-case`.
    Function,
    /// What `dolist` begins with, and the name and options of a structure.
    Header,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Style {
    /// Each operand under the first.
    Call,
    /// Each element under the first.
    Column(Role),
    Parameters,
    /// So many leading operands, of which the first have these roles, and then a body.
    Body {
        leading: usize,
        roles: &'static [Role],
        body: Role,
    },
    /// Every operand is indented as a body is.
    Block,
    /// `unwind-protect`.
    Protect,
    /// As `defun`, but the parameters are the first list after the name.
    Method,
    Do,
    /// A body with tags, after so many leading operands.
    Tags {
        leading: usize,
    },
    Loop,
}

const fn headed(roles: &'static [Role], body: Role) -> Style {
    Style::Body { leading: roles.len(), roles, body }
}

const fn body_after(leading: usize) -> Style {
    Style::Body { leading, roles: &[], body: Role::Form }
}

pub(super) const LAMBDA: Style = headed(&[Role::Parameters], Role::Form);
const DEFUN: Style = headed(&[Role::Plain, Role::Parameters], Role::Form);

impl Role {
    /// `None` if the operator decides.
    pub fn style(self) -> Option<Style> {
        Some(match self {
            Role::Form => return None,
            Role::Plain | Role::Case => Style::Call,
            Role::Column => Style::Column(Role::Form),
            Role::Data => Style::Column(Role::Data),
            Role::Parameters => Style::Parameters,
            Role::Bindings => Style::Column(Role::Plain),
            Role::Functions => Style::Column(Role::Function),
            Role::Function => LAMBDA,
            Role::Header => headed(&[], Role::Form),
        })
    }
}

fn standard(name: &str) -> Option<Style> {
    use Role::*;
    Some(match name {
        "progn" | "locally" | "return" | "with-standard-io-syntax" => body_after(0),
        "when"
        | "unless"
        | "block"
        | "catch"
        | "throw"
        | "return-from"
        | "eval-when"
        | "prog1"
        | "multiple-value-prog1"
        | "multiple-value-call"
        | "multiple-value-setq"
        | "with-open-file"
        | "with-open-stream"
        | "with-output-to-string"
        | "with-input-from-string"
        | "defvar"
        | "defparameter"
        | "defconstant"
        | "defpackage"
        | "pprint-logical-block"
        | "print-unreadable-object"
        | "dolist"
        | "dotimes" => body_after(1),
        "prog2" | "progv" | "with-condition-restarts" => body_after(2),
        "let" | "let*" | "symbol-macrolet" | "handler-bind" | "restart-bind" => {
            headed(&[Bindings], Form)
        }
        "flet" | "labels" | "macrolet" => headed(&[Functions], Form),
        "if" => Style::Call,
        "unwind-protect" => Style::Protect,
        "lambda" => LAMBDA,
        ":constructor" => DEFUN,
        "defun"
        | "defmacro"
        | "defgeneric"
        | "deftype"
        | "defsetf"
        | "define-modify-macro"
        | "define-setf-expander"
        | "define-compiler-macro"
        | "named-lambda" => DEFUN,
        "defmethod" | ":method" => Style::Method,
        "defclass" | "define-condition" => headed(&[Plain, Column], Bindings),
        "defstruct" => headed(&[Header], Plain),
        "multiple-value-bind" | "destructuring-bind" => headed(&[Parameters, Form], Form),
        "with-slots" | "with-accessors" => headed(&[Column, Form], Form),
        "cond" => headed(&[], Plain),
        "case" | "ccase" | "ecase" | "typecase" | "ctypecase" | "etypecase" => {
            headed(&[Form], Case)
        }
        "handler-case" | "restart-case" => headed(&[Form], Function),
        "do" | "do*" => Style::Do,
        "tagbody" => Style::Tags { leading: 0 },
        "prog" | "prog*" => Style::Tags { leading: 1 },
        "loop" => Style::Loop,
        _ => return None,
    })
}

/// What a name suggests, for an operator that is defined elsewhere.
fn conventional(name: &str) -> Style {
    let begins = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
    let defines = begins(&["def"]) && !begins(&["default", "defer", "defined", "definit"]);
    if defines || begins(&["with-", "without-", "do-"]) { Style::Block } else { Style::Call }
}

/// The styles of the operators that a text defines.
pub(super) struct Styles(HashMap<String, Style>);

impl Styles {
    pub fn new(tokens: &[Token]) -> Styles {
        let code: Vec<&Token> = tokens.iter().filter(|token| !token.is_comment()).collect();
        let ends = ends_of_lists(&code);
        let elements = |list: usize| {
            let all = std::iter::successors(Some(list + 1), |&at| Some(ends.get(at)? + 1));
            all.take_while(|&at| code.get(at).is_some_and(|token| token.kind != TokenKind::Close))
        };
        let mut styles = HashMap::new();
        let mut define = |name: usize, is_macro: bool| {
            let Some([token, open]) = code.get(name..name + 2) else { return };
            let Some(word) = token.name().filter(|_| open.kind == TokenKind::Open) else { return };
            match operands_before_body(elements(name + 1).map(|at| code[at])) {
                Some(leading) if is_macro => _ = styles.insert(word, body_after(leading)),
                None if is_macro => {}
                _ if word.starts_with("define-") => {}
                _ => _ = styles.insert(word, Style::Call),
            }
        };
        for (at, row) in
            code.windows(3).enumerate().filter(|(_, row)| row[0].kind == TokenKind::Open)
        {
            match row[1].name().as_deref() {
                Some("defmacro") => define(at + 2, true),
                Some("defun" | "defgeneric") => define(at + 2, false),
                Some("macrolet") if row[2].kind == TokenKind::Open => {
                    elements(at + 2).for_each(|definition| define(definition + 1, true));
                }
                _ => {}
            }
        }
        Styles(styles)
    }

    pub fn of(&self, operator: &str) -> Style {
        let known = standard(operator).or_else(|| self.0.get(operator).copied());
        known.unwrap_or_else(|| conventional(operator))
    }
}

pub(super) fn is_standard(operator: &str) -> bool {
    standard(operator).is_some()
}

/// For each token, the index of the last token of the form that it begins.
fn ends_of_lists(code: &[&Token]) -> Vec<usize> {
    let (mut ends, mut open): (Vec<usize>, _) = ((0..code.len()).collect(), Vec::new());
    for (at, token) in code.iter().enumerate() {
        match token.kind {
            TokenKind::Open => open.push(at),
            TokenKind::Close => open.pop().into_iter().for_each(|list| ends[list] = at),
            _ => {}
        }
    }
    open.into_iter().for_each(|list| ends[list] = code.len());
    ends
}

fn operands_before_body<'a>(mut parameters: impl Iterator<Item = &'a Token<'a>>) -> Option<usize> {
    let mut count = 0;
    loop {
        match parameters.next()?.name().as_deref() {
            Some("&body") => return Some(count),
            Some("&whole" | "&environment") => _ = parameters.next(),
            Some("&optional") => {}
            _ => count += 1,
        }
    }
}
