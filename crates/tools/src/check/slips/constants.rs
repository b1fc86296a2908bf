//! A constant argument of a type that the function does not take.

use super::form::Call;
use super::known::container;
use super::{Code, Judge, character_for, is_among};
use crate::check::forms::quoted;
use runtime::syntax::brief;
use runtime::value::{Heap, NIL, T, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Type {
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
const UNIFORM: [(Type, &str); 2] = [
    (
        Type::Number,
        "+ - * / = /= < > <= >= 1+ 1- MIN MAX ABS MOD REM FLOOR CEILING ROUND TRUNCATE \
        SQRT ISQRT EXPT EXP LOG SIN COS GCD LCM ZEROP PLUSP MINUSP EVENP ODDP",
    ),
    (
        Type::Character,
        "CHAR= CHAR/= CHAR< CHAR> CHAR<= CHAR>= CHAR-EQUAL CHAR-CODE CHAR-UPCASE \
        CHAR-DOWNCASE ALPHA-CHAR-P UPPER-CASE-P LOWER-CASE-P",
    ),
];
/// The types of the first few arguments.
const LEADING: [(&[Type], &str); 17] = [
    (&[Type::Any, Type::Number], "INCF DECF"),
    (&[Type::Number], "RANDOM"),
    (&[Type::Character], "DIGIT-CHAR-P WRITE-CHAR"),
    (&[Type::List], "FIRST SECOND THIRD FOURTH FIFTH REST LAST BUTLAST ENDP COPY-LIST GETF"),
    (&[Type::List, Type::List], "UNION INTERSECTION SET-DIFFERENCE SUBSETP"),
    (&[Type::Index, Type::List], "NTH NTHCDR"),
    (&[Type::Any, Type::List], "MEMBER ASSOC RASSOC ADJOIN"),
    (&[Type::Sequence], "LENGTH REVERSE NREVERSE COPY-SEQ REMOVE-DUPLICATES"),
    (&[Type::Sequence, Type::Index], "ELT SUBSEQ"),
    (&[Type::Sequence, Type::Function], "SORT STABLE-SORT"),
    (&[Type::Any, Type::Sequence], "FIND POSITION COUNT REMOVE DELETE"),
    (&[Type::Array, Type::Index, Type::Index], "AREF SVREF CHAR SCHAR"),
    (&[Type::Text, Type::Text], "STRING= STRING/= STRING< STRING> STRING-EQUAL"),
    (&[Type::Function], "FUNCALL APPLY"),
    (&[Type::Function, Type::List, Type::List], "MAPCAR MAPC MAPCAN MAPLIST"),
    (
        &[Type::Function, Type::Sequence],
        "REDUCE EVERY SOME FIND-IF COUNT-IF POSITION-IF REMOVE-IF \
        REMOVE-IF-NOT",
    ),
    (&[Type::Any, Type::Table], "GETHASH REMHASH"),
];

impl Type {
    fn expected(call: &Call, index: usize) -> Option<Type> {
        let name = call.name;
        let is_joined = is_among("APPEND NCONC", name) && index + 1 < call.arguments.len();
        let uniform = UNIFORM.iter().find(|it| is_among(it.1, name)).map(|it| it.0);
        match LEADING.iter().find(|it| is_among(it.1, name)) {
            Some((types, _)) => types.get(index).copied(),
            None if is_joined || name.starts_with('C') && container(name).is_some() => {
                Some(Type::List)
            }
            None => uniform,
        }
    }

    fn admits(self, heap: &Heap, value: Value) -> bool {
        match self {
            Type::Any => true,
            Type::Number => heap.is_number(value),
            Type::Index => value.as_index().is_some(),
            Type::Character => value.is_char(),
            Type::List => value.is_list(),
            Type::Sequence => value.is_list() || heap.vector_items(value).is_some(),
            Type::Array => heap.dimensions(value).is_some(),
            Type::Text => value.is_symbol() || value.is_char() || heap.is_string(value),
            Type::Function => {
                value.is_function() || value.is_symbol() && ![NIL, T].contains(&value)
            }
            Type::Table => heap.table(value).is_ok(),
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Type::Any => "what to look for",
            Type::Number => "a number",
            Type::Index => "an index from 0",
            Type::Character => "a character",
            Type::List => "a list",
            Type::Sequence => "a sequence",
            Type::Array => "an array",
            Type::Text => "a string",
            Type::Function => "a function",
            Type::Table => "a hash table",
        }
    }
}

impl Judge<'_> {
    /// Only the first of a call is reported: arguments in the wrong order are one slip.
    pub fn wrong_constant(&mut self, call: &Call) -> Option<()> {
        let heap = self.form.heap;
        (!self.form.settings[call.node].is_probed).then_some(())?;
        let (index, value, expected) =
            call.arguments.iter().enumerate().find_map(|(index, &it)| {
                let is_own_value = !it.is_cons()
                    && (!it.is_symbol() || [NIL, T].contains(&it) || heap.is_keyword(it));
                let value = quoted(heap, it).or(is_own_value.then_some(it))?;
                let expected = Type::expected(call, index).filter(|it| !it.admits(heap, value))?;
                Some((index, value, expected))
            })?;
        let (span, text) = (self.argument_span(call, index)?, self.argument_text(call, index)?);
        let is_numeral =
            |it: &String| it.parse::<f64>().is_ok() && it.ends_with(|c: char| c.is_ascii_digit());
        let names_variable = || self.form.tree.variables.iter().any(|it| it.name == value);
        let meant = match expected {
            Type::Number | Type::Index if heap.is_string(value) => {
                heap.text(value).filter(is_numeral)
            }
            Type::Character if heap.is_string(value) => character_for(heap, value),
            Type::Function if text.starts_with("'(lambda") => Some(text[1..].into()),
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
        let other = (index < 2).then(|| Type::expected(call, 1 - index)).flatten();
        let help = match (&meant, other) {
            (Some(meant), _) if meant.len() < 40 => format!("write `{meant}`"),
            (Some(_), _) => "leave out the quote".into(),
            _ if expected == Type::List && is_among("APPEND NCONC", call.name) => {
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
        self.warn(Code::WrongType, span, message, help, meant.map(|meant| (span, meant)))
    }
}
