//! A parsed control string.

use dashu_int::IBig;
use num_traits::Signed;
use smallvec::SmallVec;

use super::control::Control;
use runtime::value::{Error, NIL, Result, Value};

pub(super) enum Piece {
    Text(Box<str>),
    Directive(Directive),
    Group(Box<Group>),
}

#[derive(Clone, Copy)]
pub(super) enum Parameter {
    /// A number or character, or NIL if it is left out.
    Given(Value),
    /// `V`
    NextArgument,
    /// `#`
    RemainingCount,
}

/// As a parameter, the greatest fixnum is as good as any greater integer.
pub(super) fn nearest_fixnum(n: &IBig) -> Value {
    let end =
        if n.is_negative() { Value::MOST_NEGATIVE_FIXNUM } else { Value::MOST_POSITIVE_FIXNUM };
    i64::try_from(n).ok().and_then(Value::try_fixnum).unwrap_or(Value::fixnum(end))
}

pub(super) struct Directive {
    pub control: Control,
    /// Its bytes in the control string.
    pub start: usize,
    pub end: usize,
    pub parameters: SmallVec<[Parameter; 2]>,
    pub colon: bool,
    pub at_sign: bool,
    /// In upper case.
    pub letter: char,
    /// The name in `~/name/`, or the blanks after a tilde and a newline.
    pub text: Box<str>,
}

impl Directive {
    pub fn error(&self, message: &str) -> Error {
        self.control.error(self.start, self.end, message)
    }

    /// A `type-error` about `value`, which should be `what`.
    #[cold]
    pub fn wrong_type(&self, value: Value, expected: &'static str, what: &str) -> Error {
        let place = self.control.describe(self.start, self.end, "").replace('~', "~~");
        let control = format!("FORMAT: This directive needs {what}, but it got ~S.{place}");
        Error::wrong_type(value, expected).saying(control, &[value])
    }
}

/// A bracketing directive with what it encloses.
pub(super) struct Group {
    pub opener: Directive,
    /// At least one.
    pub clauses: Vec<Clause>,
}

pub(super) struct Clause {
    pub pieces: Vec<Piece>,
    /// The `~;` or closing directive after it.
    pub ending: Directive,
}

impl Group {
    pub fn closer(&self) -> &Directive {
        self.clauses.last().map_or(&self.opener, |clause| &clause.ending)
    }

    /// Whether it is `~<...~:>`.
    pub fn is_logical_block(&self) -> bool {
        self.opener.letter == '<' && self.closer().colon
    }
}

/// A directive with the values of its parameters for one use.
pub(super) struct Use<'d> {
    pub directive: &'d Directive,
    pub values: SmallVec<[Value; 4]>,
}

impl std::ops::Deref for Use<'_> {
    type Target = Directive;

    fn deref(&self) -> &Directive {
        self.directive
    }
}

impl Use<'_> {
    pub fn value(&self, index: usize) -> Option<Value> {
        self.values.get(index).copied().unwrap_or(NIL).non_nil()
    }

    pub fn integer(&self, index: usize) -> Result<Option<i64>> {
        let refuse = |value| self.wrong_type(value, "integer", "an integer as a parameter");
        self.value(index).map(|value| value.as_fixnum().ok_or_else(|| refuse(value))).transpose()
    }

    /// A width or a count. A negative one is as good as zero.
    pub fn count(&self, index: usize) -> Result<Option<usize>> {
        Ok(self.integer(index)?.map(|n| usize::try_from(n).unwrap_or(0)))
    }

    /// The step by which padding grows, or the size of a group of digits.
    pub fn step(&self, index: usize, default: usize) -> Result<usize> {
        match self.count(index)? {
            Some(0) => Err(self.error(&format!("Parameter {} must be positive.", index + 1))),
            step => Ok(step.unwrap_or(default)),
        }
    }

    pub fn character(&self, index: usize) -> Result<Option<char>> {
        let refuse = |value| self.wrong_type(value, "character", "a character, as in '0");
        self.value(index).map(|value| value.as_char().ok_or_else(|| refuse(value))).transpose()
    }

    pub fn pad(&self, index: usize) -> Result<char> {
        Ok(self.character(index)?.unwrap_or(' '))
    }
}
