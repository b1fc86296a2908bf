//! The standard functions that compile to instructions, and the rewriting of others into them.

use super::analyze::Analyzer;
use super::tree::{Node, NodeId, Target};
use crate::value::bytecode::{Accessor, Family, Kind, Op};
use crate::value::{NIL, Tag, Value, sym};

/// A `Value` here is the name of the function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Primitive {
    Test(Test),
    Unary(Value),
    Binary(Value),
    List,
    Gethash,
    Element(Accessor),
    Cell,
    NamedSlot,
    Dispatch,
    /// A structure's class, and the index of the slot.
    Slot(Value, u16),
    /// The operands of these begin with the new value.
    SetCar,
    SetCdr,
    SetElement(Accessor),
    SetCell,
    SetNamedSlot,
    /// Its new value comes last.
    SetSlot(Value, u16),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Test {
    Not,
    HasTag(Tag),
    Is(Kind),
    /// A predicate of one argument or two, by its name.
    Named(Value),
}

/// The operation that gives the second value of `division`, if it has one.
pub(super) fn remainder_of(division: Value) -> Option<Value> {
    match division {
        sym::FLOOR => Some(sym::MOD),
        sym::TRUNCATE => Some(sym::REM),
        _ => None,
    }
}

fn primitive(symbol: Value, name: &str, count: usize) -> Option<Primitive> {
    use {Primitive as P, Test as T};
    let is_in = |family| Op::of(symbol, family).is_some();
    let (dst, src, a, b, when, to) = Default::default();
    Some(match (name, count) {
        (_, 1) if is_in(Family::Unary { dst, src }) => P::Unary(symbol),
        (_, 2) if is_in(Family::Binary { dst, a, b }) => P::Binary(symbol),
        (_, 1) if is_in(Family::Predicate { src, when, to }) => P::Test(T::Named(symbol)),
        (_, 2) if is_in(Family::Comparison { a, b, when, to }) => P::Test(T::Named(symbol)),
        (">" | ">=", 2) => P::Test(T::Named(symbol)),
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
        ("GETHASH", 2) => P::Gethash,
        ("LIST", 1..=255) => P::List,
        ("AREF", 2) => P::Element(Accessor::Aref),
        ("SVREF", 2) => P::Element(Accessor::Svref),
        ("CHAR" | "SCHAR", 2) => P::Element(Accessor::Char),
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
pub(crate) fn list_path(name: &str) -> Option<&str> {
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
        let cells = self.symbol(symbol);
        let name = &*cells.is_standard.then(|| cells.name.clone())?;
        if let Some(primitive) = primitive(symbol, name, arguments.len()) {
            return Some(self.primitive(primitive, arguments));
        }
        let mut with_number = |symbol, argument, number| {
            let number = self.constant(Value::fixnum(number));
            self.open_coded(symbol, &[argument, number])
        };
        match (name, arguments) {
            ("1+", &[n]) => with_number(sym::PLUS, n, 1),
            ("-", &[n]) => with_number(sym::TIMES, n, -1),
            ("1-", &[n]) => with_number(sym::MINUS, n, 1),
            ("ZEROP", &[n]) => with_number(sym::NUMBER_EQUAL, n, 0),
            ("PLUSP", &[n]) => with_number(sym::GREATER, n, 0),
            ("MINUSP", &[n]) => with_number(sym::LESS, n, 0),
            ("ATOM", [_]) => self.negated(Test::HasTag(Tag::Cons), arguments),
            ("ODDP", [_]) => self.negated(Test::Named(sym::EVENP), arguments),
            ("/=", [_, _]) => self.negated(Test::Named(sym::NUMBER_EQUAL), arguments),
            ("CHAR/=", [_, _]) => self.negated(Test::Named(sym::CHAR_EQUAL), arguments),
            ("VALUES", _) if arguments.len() < 256 => {
                Some(self.add(Node::Values(arguments.to_vec())))
            }
            ("+" | "-" | "*" | "MIN" | "MAX" | "LOGAND" | "LOGIOR", [first, rest @ ..])
                if (2..16).contains(&rest.len()) =>
            {
                rest.iter().try_fold(*first, |sum, &next| self.open_coded(symbol, &[sum, next]))
            }
            ("<" | "<=" | ">" | ">=" | "=", &[a, b, c]) => Some(self.between(symbol, [a, b, c])),
            ("%STRUCTURE-REF", &[object, name, index]) => {
                let (class, index) = self.slot_place(name, index)?;
                Some(self.primitive(Primitive::Slot(class, index), &[object]))
            }
            ("%STRUCTURE-SET", &[object, name, index, value]) => {
                let (class, index) = self.slot_place(name, index)?;
                Some(self.primitive(Primitive::SetSlot(class, index), &[object, value]))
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

    pub fn primitive(&mut self, primitive: Primitive, arguments: &[NodeId]) -> NodeId {
        self.add(Node::Primitive(primitive, arguments.to_vec()))
    }

    fn negated(&mut self, test: Test, arguments: &[NodeId]) -> Option<NodeId> {
        let test = self.primitive(Primitive::Test(test), arguments);
        Some(self.primitive(Primitive::Test(Test::Not), &[test]))
    }

    fn between(&mut self, comparison: Value, arguments: [NodeId; 3]) -> NodeId {
        let variables = arguments.map(|_| self.new_variable(NIL));
        let [low, middle, high] = [0, 1, 2].map(|index| {
            let operand = self.local(variables[index]);
            self.tree.expressions[operand].form = self.tree.expressions[arguments[index]].form;
            operand
        });
        let compare = Primitive::Test(Test::Named(comparison));
        let [test, then] = [[low, middle], [middle, high]].map(|it| self.primitive(compare, &it));
        let otherwise = self.constant(NIL);
        let body = self.add(Node::If { test, then, otherwise });
        let bindings = variables.map(Target::Lexical).into_iter().zip(arguments).collect();
        self.add(Node::Let { bindings, body })
    }

    fn follow(&mut self, mut path: &str, mut list: NodeId) -> NodeId {
        use sym::{CADDR, CADR, CAR, CDDR, CDR};
        let steps = [("ADD", CADDR), ("AD", CADR), ("DD", CDDR), ("A", CAR), ("D", CDR)];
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
