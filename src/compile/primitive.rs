//! The standard functions that compile to instructions, and the rewriting of others into them.

use super::analyze::Analyzer;
use super::tree::{Node, NodeId, Target};
use crate::value::bytecode::{Accessor, Kind};
use crate::value::{NIL, Tag, Value, sym};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Primitive {
    Test(Test),
    Unary(Unary),
    Binary(Binary),
    List,
    Gethash,
    Element(Accessor),
    Cell,
    NamedSlot,
    Dispatch,
    Slot {
        class: Value,
        index: u16,
    },
    /// The operands of these begin with the new value.
    SetCar,
    SetCdr,
    SetElement(Accessor),
    SetCell,
    SetNamedSlot,
    /// Its new value comes last.
    SetSlot {
        class: Value,
        index: u16,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Test {
    Not,
    HasTag(Tag),
    Is(Kind),
    Endp,
    Evenp,
    Eq,
    Eql,
    Equal,
    CharEqual,
    NumberEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unary {
    Car,
    Cdr,
    Cadr,
    Cddr,
    Caddr,
    Length,
    Abs,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Floor,
    Mod,
    Truncate,
    Rem,
    Min,
    Max,
    Ash,
    Logand,
    Logior,
    Logxor,
    Cons,
    Nth,
    Dimension,
    Assoc,
    Member,
    Get,
}

impl Binary {
    /// The operation that gives the second value, if there is one.
    pub(super) fn remainder(self) -> Option<Binary> {
        match self {
            Binary::Floor => Some(Binary::Mod),
            Binary::Truncate => Some(Binary::Rem),
            _ => None,
        }
    }
}

fn primitive(name: &str, count: usize) -> Option<Primitive> {
    use {Binary as B, Primitive as P, Test as T};
    Some(match (name, count) {
        ("NOT" | "NULL", 1) => P::Test(T::Not),
        ("CONSP", 1) => P::Test(T::HasTag(Tag::Cons)),
        ("SYMBOLP", 1) => P::Test(T::HasTag(Tag::Symbol)),
        ("CHARACTERP", 1) => P::Test(T::HasTag(Tag::Character)),
        ("LISTP", 1) => P::Test(T::Is(Kind::List)),
        ("%FIXNUMP", 1) => P::Test(T::Is(Kind::Fixnum)),
        ("INTEGERP", 1) => P::Test(T::Is(Kind::Integer)),
        ("REALP", 1) => P::Test(T::Is(Kind::Real)),
        ("NUMBERP", 1) => P::Test(T::Is(Kind::Number)),
        ("FUNCTIONP", 1) => P::Test(T::Is(Kind::Function)),
        ("ENDP", 1) => P::Test(T::Endp),
        ("EVENP", 1) => P::Test(T::Evenp),
        ("EQ", 2) => P::Test(T::Eq),
        ("EQL", 2) => P::Test(T::Eql),
        ("EQUAL", 2) => P::Test(T::Equal),
        ("CHAR=", 2) => P::Test(T::CharEqual),
        ("=", 2) => P::Test(T::NumberEqual),
        ("<", 2) => P::Test(T::Less),
        ("<=", 2) => P::Test(T::LessOrEqual),
        (">", 2) => P::Test(T::Greater),
        (">=", 2) => P::Test(T::GreaterOrEqual),
        ("LENGTH", 1) => P::Unary(Unary::Length),
        ("ABS", 1) => P::Unary(Unary::Abs),
        ("+", 2) => P::Binary(B::Add),
        ("-", 2) => P::Binary(B::Subtract),
        ("*", 2) => P::Binary(B::Multiply),
        ("/", 2) => P::Binary(B::Divide),
        ("FLOOR", 2) => P::Binary(B::Floor),
        ("MOD", 2) => P::Binary(B::Mod),
        ("TRUNCATE", 2) => P::Binary(B::Truncate),
        ("REM", 2) => P::Binary(B::Rem),
        ("MIN", 2) => P::Binary(B::Min),
        ("MAX", 2) => P::Binary(B::Max),
        ("ASH", 2) => P::Binary(B::Ash),
        ("LOGAND", 2) => P::Binary(B::Logand),
        ("LOGIOR", 2) => P::Binary(B::Logior),
        ("LOGXOR", 2) => P::Binary(B::Logxor),
        ("CONS", 2) => P::Binary(B::Cons),
        ("NTH", 2) => P::Binary(B::Nth),
        ("ARRAY-DIMENSION", 2) => P::Binary(B::Dimension),
        ("ASSOC", 2) => P::Binary(B::Assoc),
        ("MEMBER", 2) => P::Binary(B::Member),
        ("GET", 2) => P::Binary(B::Get),
        ("GETHASH", 2) => P::Gethash,
        ("LIST", 1..=255) => P::List,
        ("AREF", 2) => P::Element(Accessor::Aref),
        ("SVREF", 2) => P::Element(Accessor::Svref),
        ("CHAR", 2) => P::Element(Accessor::Char),
        ("ELT", 2) => P::Element(Accessor::Elt),
        ("ROW-MAJOR-AREF", 2) => P::Element(Accessor::RowMajor),
        ("(SETF ROW-MAJOR-AREF)", 3) => P::SetElement(Accessor::RowMajor),
        ("AREF", 3) => P::Cell,
        ("(SETF AREF)", 3) => P::SetElement(Accessor::Aref),
        ("(SETF SVREF)", 3) => P::SetElement(Accessor::Svref),
        ("(SETF CHAR)", 3) => P::SetElement(Accessor::Char),
        ("(SETF ELT)", 3) => P::SetElement(Accessor::Elt),
        ("(SETF AREF)", 4) => P::SetCell,
        ("SLOT-VALUE", 2) => P::NamedSlot,
        ("(SETF SLOT-VALUE)", 3) => P::SetNamedSlot,
        ("%DISPATCH", 1) => P::Dispatch,
        _ => return None,
    })
}

/// The `a`s and `d`s of a function that takes a list apart.
fn list_path(name: &str) -> Option<&str> {
    match name {
        "FIRST" => Some("A"),
        "REST" => Some("D"),
        "SECOND" => Some("AD"),
        "THIRD" => Some("ADD"),
        "FOURTH" => Some("ADDD"),
        "FIFTH" => Some("ADDDD"),
        _ => (name.strip_prefix('C')?.strip_suffix('R'))
            .filter(|path| !path.is_empty() && path.bytes().all(|step| b"AD".contains(&step))),
    }
}

impl Analyzer<'_> {
    /// The instructions for a call of the standard function `symbol`, if it has any.
    pub fn open_coded(&mut self, symbol: Value, arguments: &[NodeId]) -> Option<NodeId> {
        if !self.symbol(symbol).is_standard {
            return None;
        }
        let name = self.symbol(symbol).name.clone();
        self.rewrite(&name, arguments)
    }

    fn rewrite(&mut self, name: &str, arguments: &[NodeId]) -> Option<NodeId> {
        if let Some(primitive) = primitive(name, arguments.len()) {
            return Some(self.primitive(primitive, arguments));
        }
        let mut with_number = |name, argument, number| {
            let number = self.constant(Value::fixnum(number));
            self.rewrite(name, &[argument, number])
        };
        match (name, arguments) {
            ("1+", &[n]) => with_number("+", n, 1),
            ("-", &[n]) => with_number("*", n, -1),
            ("1-", &[n]) => with_number("-", n, 1),
            ("ZEROP", &[n]) => with_number("=", n, 0),
            ("PLUSP", &[n]) => with_number(">", n, 0),
            ("MINUSP", &[n]) => with_number("<", n, 0),
            ("SCHAR", [_, _]) => self.rewrite("CHAR", arguments),
            ("ATOM", [_]) => self.negated("CONSP", arguments),
            ("ODDP", [_]) => self.negated("EVENP", arguments),
            ("/=", [_, _]) => self.negated("=", arguments),
            ("CHAR/=", [_, _]) => self.negated("CHAR=", arguments),
            ("VALUES", _) if arguments.len() < 256 => {
                Some(self.add(Node::Values(arguments.to_vec())))
            }
            ("+" | "-" | "*" | "MIN" | "MAX" | "LOGAND" | "LOGIOR", [first, rest @ ..])
                if (2..16).contains(&rest.len()) =>
            {
                rest.iter().try_fold(*first, |total, &next| self.rewrite(name, &[total, next]))
            }
            ("<" | "<=" | ">" | ">=" | "=", &[low, middle, high]) => {
                self.between(name, [low, middle, high])
            }
            ("%STRUCTURE-REF", &[object, name, index]) => {
                let (class, index) = self.slot_place(name, index)?;
                Some(self.primitive(Primitive::Slot { class, index }, &[object]))
            }
            ("%STRUCTURE-SET", &[object, name, index, value]) => {
                let (class, index) = self.slot_place(name, index)?;
                Some(self.primitive(Primitive::SetSlot { class, index }, &[object, value]))
            }
            (_, &[list]) => list_path(name).map(|path| self.follow(path, list)),
            (_, &[value, list]) => {
                let path = list_path(name.strip_prefix("(SETF ")?.strip_suffix(')')?)?;
                let setter =
                    if path.starts_with('A') { Primitive::SetCar } else { Primitive::SetCdr };
                let cons = self.follow(&path[1..], list);
                Some(self.primitive(setter, &[value, cons]))
            }
            _ => None,
        }
    }

    fn primitive(&mut self, primitive: Primitive, arguments: &[NodeId]) -> NodeId {
        self.add(Node::Primitive(primitive, arguments.to_vec()))
    }

    fn negated(&mut self, name: &str, arguments: &[NodeId]) -> Option<NodeId> {
        let test = self.rewrite(name, arguments)?;
        self.rewrite("NOT", &[test])
    }

    fn between(&mut self, comparison: &str, arguments: [NodeId; 3]) -> Option<NodeId> {
        let variables = arguments.map(|_| self.new_variable(NIL));
        let [low, middle, high] = [0, 1, 2].map(|index| {
            let operand = self.local(variables[index]);
            self.tree.expressions[operand].form = self.tree.expressions[arguments[index]].form;
            operand
        });
        let (test, then) =
            (self.rewrite(comparison, &[low, middle])?, self.rewrite(comparison, &[middle, high])?);
        let otherwise = self.constant(NIL);
        let body = self.add(Node::If { test, then, otherwise });
        let bindings = variables.map(Target::Lexical).into_iter().zip(arguments).collect();
        Some(self.add(Node::Let { bindings, body }))
    }

    fn follow(&mut self, mut path: &str, mut list: NodeId) -> NodeId {
        let steps = [
            ("ADD", Unary::Caddr),
            ("AD", Unary::Cadr),
            ("DD", Unary::Cddr),
            ("A", Unary::Car),
            ("D", Unary::Cdr),
        ];
        while let Some((rest, step)) =
            steps.iter().find_map(|&(end, step)| Some((path.strip_suffix(end)?, step)))
        {
            (path, list) = (rest, self.primitive(Primitive::Unary(step), &[list]));
        }
        list
    }

    fn slot_place(&self, name: NodeId, index: NodeId) -> Option<(Value, u16)> {
        let (&Node::Constant(name), &Node::Constant(index)) = (self.node(name), self.node(index))
        else {
            return None;
        };
        let class = self.info(name.expect_symbol().ok()?, sym::CLASS);
        self.class(class).and(index.as_index()?.try_into().ok()).map(|index| (class, index))
    }
}
