//! A constant argument of a type that the function does not take.

use super::form::WrittenCall;
use super::known::container;
use super::{Code, Finding, Judge, character_for, is_among, warning};
use crate::check::forms::constant;
use runtime::syntax::brief;
use runtime::value::{Heap, NIL, T, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Operand {
    Any,
    Number,
    Index,
    Character,
    List,
    Sequence,
    Array,
    Text,
    Function,
    Table,
}

/// Functions whose arguments all have one type.
const UNIFORM: [(Operand, &str); 2] = [
    (
        Operand::Number,
        "+ - * / = /= < > <= >= 1+ 1- MIN MAX ABS MOD REM FLOOR CEILING ROUND TRUNCATE \
        SQRT ISQRT EXPT EXP LOG SIN COS GCD LCM ZEROP PLUSP MINUSP EVENP ODDP",
    ),
    (
        Operand::Character,
        "CHAR= CHAR/= CHAR< CHAR> CHAR<= CHAR>= CHAR-EQUAL CHAR-CODE CHAR-UPCASE \
        CHAR-DOWNCASE ALPHA-CHAR-P UPPER-CASE-P LOWER-CASE-P",
    ),
];
/// The types of the first few arguments.
const LEADING: [(&[Operand], &str); 17] = [
    (&[Operand::Any, Operand::Number], "INCF DECF"),
    (&[Operand::Number], "RANDOM"),
    (&[Operand::Character], "DIGIT-CHAR-P WRITE-CHAR"),
    (&[Operand::List], "FIRST SECOND THIRD FOURTH FIFTH REST LAST BUTLAST ENDP COPY-LIST GETF"),
    (&[Operand::List, Operand::List], "UNION INTERSECTION SET-DIFFERENCE SUBSETP"),
    (&[Operand::Index, Operand::List], "NTH NTHCDR"),
    (&[Operand::Any, Operand::List], "MEMBER ASSOC RASSOC ADJOIN"),
    (&[Operand::Sequence], "LENGTH REVERSE NREVERSE COPY-SEQ REMOVE-DUPLICATES"),
    (&[Operand::Sequence, Operand::Index], "ELT SUBSEQ"),
    (&[Operand::Sequence, Operand::Function], "SORT STABLE-SORT"),
    (&[Operand::Any, Operand::Sequence], "FIND POSITION COUNT REMOVE DELETE"),
    (&[Operand::Array, Operand::Index, Operand::Index], "AREF SVREF CHAR SCHAR"),
    (&[Operand::Text, Operand::Text], "STRING= STRING/= STRING< STRING> STRING-EQUAL"),
    (&[Operand::Function], "FUNCALL APPLY"),
    (&[Operand::Function, Operand::List, Operand::List], "MAPCAR MAPC MAPCAN MAPLIST"),
    (
        &[Operand::Function, Operand::Sequence],
        "REDUCE EVERY SOME FIND-IF COUNT-IF POSITION-IF REMOVE-IF \
        REMOVE-IF-NOT",
    ),
    (&[Operand::Any, Operand::Table], "GETHASH REMHASH"),
];

impl Operand {
    fn expected(call: &WrittenCall, index: usize) -> Option<Operand> {
        let name = call.name;
        let is_joined = is_among("APPEND NCONC", name) && index + 1 < call.arguments.len();
        let uniform = UNIFORM.iter().find(|it| is_among(it.1, name)).map(|it| it.0);
        match LEADING.iter().find(|it| is_among(it.1, name)) {
            Some((types, _)) => types.get(index).copied(),
            None if is_joined || name.starts_with('C') && container(name).is_some() => {
                Some(Operand::List)
            }
            None => uniform,
        }
    }

    fn admits(self, heap: &Heap, value: Value) -> bool {
        match self {
            Operand::Any => true,
            Operand::Number => heap.is_number(value),
            Operand::Index => value.as_index().is_some(),
            Operand::Character => value.is_char(),
            Operand::List => value.is_list(),
            Operand::Sequence => value.is_list() || heap.vector_items(value).is_some(),
            Operand::Array => heap.dimensions(value).is_some(),
            Operand::Text => value.is_symbol() || value.is_char() || heap.is_string(value),
            Operand::Function => {
                value.is_function() || value.is_symbol() && ![NIL, T].contains(&value)
            }
            Operand::Table => heap.table(value).is_ok(),
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Operand::Any => "what to look for",
            Operand::Number => "a number",
            Operand::Index => "an index from 0",
            Operand::Character => "a character",
            Operand::List => "a list",
            Operand::Sequence => "a sequence",
            Operand::Array => "an array",
            Operand::Text => "a string",
            Operand::Function => "a function",
            Operand::Table => "a hash table",
        }
    }
}

impl Judge<'_> {
    /// Only the first of a call is reported: arguments in the wrong order are one slip.
    pub fn wrong_constant(&self, call: &WrittenCall) -> Option<Finding> {
        let heap = self.form.heap;
        if self.form.surroundings[call.node].is_probed {
            return None;
        }
        let (index, value, expected) =
            call.arguments.iter().enumerate().find_map(|(index, &it)| {
                let value = constant(heap, it)?;
                let expected =
                    Operand::expected(call, index).filter(|it| !it.admits(heap, value))?;
                Some((index, value, expected))
            })?;
        let (span, text) = (self.argument_span(call, index)?, self.argument_text(call, index)?);
        let is_numeral =
            |it: &String| it.parse::<f64>().is_ok() && it.ends_with(|c: char| c.is_ascii_digit());
        let names_variable = || self.form.tree.variables.iter().any(|it| it.name == value);
        let meant = match expected {
            Operand::Number | Operand::Index if heap.is_string(value) => {
                heap.text(value).filter(is_numeral)
            }
            Operand::Character if heap.is_string(value) => character_for(heap, value),
            Operand::Function if text.starts_with("'(lambda") => Some(text[1..].into()),
            _ if value.is_true()
                && value.is_symbol()
                && text.starts_with('\'')
                && names_variable() =>
            {
                Some(text[1..].into())
            }
            _ => None,
        };
        let noun = expected.noun();
        let other = (index < 2).then(|| Operand::expected(call, 1 - index)).flatten();
        let help = match (&meant, other) {
            (Some(meant), _) if meant.len() < 40 => format!("write `{meant}`"),
            (Some(_), _) => "leave out the quote".into(),
            _ if expected == Operand::List && is_among("APPEND NCONC", call.name) => {
                format!("to add one element, make a list of it: `(list {text})`")
            }
            (_, Some(other)) if other.admits(heap, value) && !is_among("INCF DECF", call.name) => {
                let [first, second] =
                    if index == 0 { [expected, other] } else { [other, expected] };
                format!(
                    "`{}` takes {} and then {}",
                    call.name.to_lowercase(),
                    first.noun(),
                    second.noun()
                )
            }
            _ => format!("put {noun} here"),
        };
        let message =
            format!("{} needs {noun} here, but is given {}.", call.name, brief(heap, value));
        Some(warning(Code::WrongType, span, message, help, meant.map(|meant| (span, meant))))
    }
}
