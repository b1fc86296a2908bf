//! The standard functions that are done in place, whether an instruction stands for one or a call
//! turns out to be of one.

use cranelift_codegen::ir::condcodes::IntCC;

use super::numbers::Operator;
use super::{Builder, Operand};
use crate::compile::list_path;
use crate::native::ssa::{Condition, FloatOp, IntOp, Sorts};
use crate::native::{helpers, layout};
use crate::value::bytecode::Accessor;
use crate::value::{ElementType, Equality, Header, Shape, Value};

/// The builtins whose calls may be done in place. No other is, and a test tries each against its
/// builtin.
#[rustfmt::skip]
pub const INTRINSICS: &[&str] = &[
    "%MAKE-STRUCTURE", "%MAKE-INSTANCE", "%STRUCTUREP", "AREF", "SVREF", "CHAR", "ELT", "BIT", "SBIT",
    "(SETF AREF)", "(SETF BIT)", "(SETF SBIT)", "(SETF SCHAR)", "VECTOR-PUSH", "VECTOR-PUSH-EXTEND",
    "VECTOR-POP", "FILL-POINTER", "(SETF FILL-POINTER)", "SYMBOL-VALUE", "NTHCDR", "SIGNUM",
    "%ARRAY-OF-P", "ARRAY-IN-BOUNDS-P", "VECTOR", "LENGTH", "GETHASH", "(SETF GETHASH)",
    "CONS", "LIST", "LIST*", "ACONS", "RPLACA", "RPLACD", "CAR", "CDR", "CAAR", "CADR", "CDAR", "CDDR",
    "CADDR", "CADDDR", "FIRST", "SECOND", "THIRD", "FOURTH", "FIFTH", "REST", "NTH", "IDENTITY",
    "EQ", "EQL", "EQUAL", "NOT", "NULL", "CONSP", "ATOM", "LISTP", "SYMBOLP", "CHARACTERP", "NUMBERP",
    "INTEGERP", "RATIONALP", "FLOATP", "%SINGLE-FLOAT-P", "%DOUBLE-FLOAT-P", "ARRAYP", "VECTORP",
    "STRINGP", "SIMPLE-VECTOR-P", "CHAR-CODE", "CODE-CHAR", "CHAR=", "CHAR<", "CHAR>", "CHAR<=", "CHAR>=",
    "+", "-", "*", "/", "1+", "1-", "MIN", "MAX", "ABS", "MOD", "REM", "FLOOR", "CEILING", "TRUNCATE",
    "ROUND", "=", "/=", "<", ">", "<=", ">=", "ZEROP", "PLUSP", "MINUSP", "EVENP", "ODDP", "FLOAT", "SQRT",
    "EXPT", "LOGAND", "LOGIOR", "LOGXOR", "LOGNOT", "LOGBITP", "LOGTEST", "LOGCOUNT", "INTEGER-LENGTH", "LDB",
    "DPB", "BYTE", "LOGANDC1", "LOGANDC2", "LOGORC1", "LOGORC2", "CHAR/=", "CHAR-EQUAL", "CHAR-UPCASE",
    "CHAR-DOWNCASE", "ALPHA-CHAR-P", "DIGIT-CHAR-P",
];

/// The sorts of which a predicate is true.
fn sorts_of_predicate(name: &str) -> Option<Sorts> {
    Some(match name {
        "NOT" | "NULL" => Sorts::NULL,
        "CONSP" => Sorts::CONS,
        "ATOM" => Sorts::ANY - Sorts::CONS,
        "LISTP" => Sorts::LIST,
        "SYMBOLP" => Sorts::SYMBOL,
        "CHARACTERP" => Sorts::CHARACTER,
        "NUMBERP" => Sorts::NUMBER,
        "INTEGERP" => Sorts::INTEGER,
        "RATIONALP" => Sorts::INTEGER | Sorts::RATIO,
        "FLOATP" => Sorts::FLOAT,
        "%SINGLE-FLOAT-P" => Sorts::SINGLE,
        "%DOUBLE-FLOAT-P" => Sorts::DOUBLE,
        "ARRAYP" => Sorts::ARRAY,
        _ => return None,
    })
}

fn order_named(name: &str) -> Option<IntCC> {
    Some(match name {
        "=" => IntCC::Equal,
        "<" => IntCC::SignedLessThan,
        "<=" => IntCC::SignedLessThanOrEqual,
        ">" => IntCC::SignedGreaterThan,
        ">=" => IntCC::SignedGreaterThanOrEqual,
        _ => return None,
    })
}

/// How a function reaches an element, and the one element type that it takes, if it has one.
fn accessor_named(name: &str) -> Option<(Accessor, Option<ElementType>)> {
    Some(match name {
        "AREF" => (Accessor::Aref, None),
        "ROW-MAJOR-AREF" => (Accessor::RowMajor, None),
        "SVREF" => (Accessor::Svref, None),
        "CHAR" => (Accessor::Char, None),
        "ELT" => (Accessor::Elt, None),
        "SCHAR" => (Accessor::Aref, Some(ElementType::Character)),
        "BIT" | "SBIT" => (Accessor::Aref, Some(ElementType::Bit)),
        _ => return None,
    })
}

impl Builder<'_> {
    /// Ends the instruction with a call of the standard function `name`, or declines.
    pub(super) fn standard_call(&mut self, name: &str, operands: &[Operand]) {
        if let Some(place) = name.strip_prefix("(SETF ").and_then(|it| it.strip_suffix(')')) {
            return self.standard_setf(place, operands);
        }
        let nodes: Vec<_> = operands.iter().map(|operand| operand.node).collect();
        let result = match (name, operands) {
            (_, &[list]) if let Some(path) = list_path(name) => self.follow(path, list.node),
            ("IDENTITY", &[object]) => object.node,
            ("LIST", _) => self.new_list(&nodes, None),
            ("CONS", [_, _]) | ("LIST*", [_, ..]) => {
                self.new_list(&nodes[..nodes.len() - 1], nodes.last().copied())
            }
            ("ACONS", &[key, datum, rest]) => {
                let pair = self.new_list(&[key.node], Some(datum.node));
                self.new_list(&[pair], Some(rest.node))
            }
            ("RPLACA" | "RPLACD", &[cons, value]) => {
                let field = if name == "RPLACA" { layout::CAR } else { layout::CDR };
                self.store_in_cons(cons.node, field, value.node);
                cons.node
            }
            ("MEMBER", &[item, list]) => {
                self.try_helper(helpers::MEMBER, [item.node, list.node], Sorts::LIST)
            }
            ("ASSOC", &[key, list]) => {
                self.try_helper(helpers::ASSOC, [key.node, list.node], Sorts::LIST)
            }
            ("GET", &[symbol, key]) => {
                self.try_helper(helpers::GET, [symbol.node, key.node], Sorts::ANY)
            }
            ("SYMBOL-VALUE", &[symbol]) => {
                self.try_helper(helpers::SYMBOL_VALUE, [symbol.node], Sorts::BOUND)
            }
            ("NTHCDR", &[index, list]) => {
                self.try_helper(helpers::NTHCDR, [index.node, list.node], Sorts::ANY)
            }
            _ => return self.standard_with_cases(name, operands),
        };
        self.finish(result);
    }

    fn standard_setf(&mut self, place: &str, operands: &[Operand]) {
        match (place, operands) {
            (_, &[value, list]) if let Some(path) = list_path(place) => {
                self.set_part(path, value, list)
            }
            ("FILL-POINTER", &[position, vector]) => {
                self.access_fill_pointer(vector, Some(position))
            }
            ("GETHASH", &[value, key, table] | &[value, key, table, _]) => {
                self.set_gethash(value, key, table)
            }
            ("AREF" | "BIT" | "SBIT", &[value, array, _, ..]) | (_, &[value, array, _])
                if let Some((accessor, only)) = accessor_named(place) =>
            {
                self.set_element(accessor, only, value, array, &operands[2..])
            }
            _ => self.decline(),
        }
    }

    /// The functions of data that end their own paths.
    fn standard_with_cases(&mut self, name: &str, operands: &[Operand]) {
        match (name, operands) {
            (_, &[object]) if let Some(sorts) = sorts_of_predicate(name) => {
                self.test(Condition::Is(sorts), &[object.node], true)
            }
            ("VECTORP", &[object]) => self.is_vector_of(object, Shape::Vector, Shape::Numbers),
            ("STRINGP", &[object]) => self.is_vector_of(object, Shape::String, Shape::String),
            ("SIMPLE-VECTOR-P", &[object]) => {
                self.is_vector_of(object, Shape::Vector, Shape::Vector)
            }
            ("%ARRAY-OF-P", &[object, _, element, rank]) => self.is_array_of(object, element, rank),
            ("ENDP", &[list]) => self.endp(list),
            ("EQ", &[a, b]) => self.sameness(Equality::Eq, a, b),
            ("EQL", &[a, b]) => self.sameness(Equality::Eql, a, b),
            ("EQUAL", &[a, b]) => self.sameness(Equality::Equal, a, b),
            (_, &[a, b]) if let Some(order) = name.strip_prefix("CHAR").and_then(order_named) => {
                self.compare_characters(order, a, b)
            }
            ("NTH", &[index, list]) => self.nth(index, list),
            ("LENGTH", &[sequence]) => self.length(sequence),

            ("AREF" | "BIT" | "SBIT", &[array, _, ..]) | (_, &[array, _])
                if let Some((accessor, only)) = accessor_named(name) =>
            {
                self.get_element(accessor, only, array, &operands[1..])
            }
            ("ARRAY-DIMENSION", &[array, axis]) => self.array_dimension(array, axis),
            ("ARRAY-IN-BOUNDS-P", &[array, ref subscripts @ ..]) => {
                self.array_in_bounds(array, subscripts)
            }
            ("VECTOR-PUSH" | "VECTOR-PUSH-EXTEND", &[item, vector]) => {
                self.push_or_pop(vector, Some(item))
            }
            ("VECTOR-POP", &[vector]) => self.push_or_pop(vector, None),
            ("FILL-POINTER", &[vector]) => self.access_fill_pointer(vector, None),
            ("VECTOR", items) => {
                let items: Vec<_> = items.iter().map(|item| item.node).collect();
                self.finish_object(Header::new(Shape::Vector, 0, items.len()), &items);
            }
            ("GETHASH", &[key, table]) => self.gethash(key, table, None),
            ("GETHASH", &[key, table, default]) => self.gethash(key, table, Some(default)),
            ("%MAKE-STRUCTURE" | "%MAKE-INSTANCE", &[class, ref slots @ ..]) => {
                self.new_instance(class, slots)
            }
            ("%STRUCTUREP", &[object, class]) => self.is_structure(object, class),
            _ if name.contains("CHAR") => self.character_call(name, operands),
            _ => self.standard_numeric(name, operands),
        }
    }

    fn standard_numeric(&mut self, name: &str, operands: &[Operand]) {
        // One `funcall` in the library serves many functions. What is not a number was for another.
        let mut operands = operands.to_vec();
        for Operand { seen, .. } in &mut operands {
            let numbers = seen.sorts & Sorts::NUMBER;
            seen.sorts = if numbers.is_empty() { Sorts::FIXNUM } else { numbers };
        }
        let [zero, one, minus_one] = [0, 1, -1].map(|n| self.constant_operand(Value::fixnum(n)));
        match (name, &operands[..]) {
            (_, &[a, b]) if let Some(operator) = Operator::named(name) => {
                self.arithmetic(operator, a, b)
            }
            (_, &[a, b]) if let Some(order) = order_named(name) => {
                self.comparison(order, a, b, true)
            }
            ("/=", &[a, b]) => self.comparison(IntCC::Equal, a, b, false),
            ("1+", &[n]) => self.arithmetic(Operator::Add, n, one),
            ("1-", &[n]) => self.arithmetic(Operator::Subtract, n, one),
            ("-", &[n]) => self.arithmetic(Operator::Multiply, n, minus_one),
            ("/", &[n]) => self.arithmetic(Operator::Divide, one, n),
            ("ZEROP", &[n]) => self.comparison(IntCC::Equal, n, zero, true),
            ("PLUSP", &[n]) => self.comparison(IntCC::SignedGreaterThan, n, zero, true),
            ("MINUSP", &[n]) => self.comparison(IntCC::SignedLessThan, n, zero, true),
            ("EVENP" | "ODDP", &[n]) => self.parity(n, name == "EVENP"),
            ("ABS", &[n]) => self.absolute(n),
            ("SIGNUM", &[n]) => self.signum(n),
            ("EXPT", &[n, power]) if self.graph.value(power.node) == Some(Value::fixnum(2)) => {
                self.arithmetic(Operator::Multiply, n, n)
            }
            ("FLOAT", &[n]) => self.coerce_to_float(n, None),
            ("FLOAT", &[n, prototype]) => self.coerce_to_float(n, Some(prototype)),
            ("SQRT", &[n]) => self.square_root(n),
            ("FLOOR", &[n]) => self.round_float(FloatOp::Floor, n),
            ("CEILING", &[n]) => self.round_float(FloatOp::Ceiling, n),
            ("TRUNCATE", &[n]) => self.round_float(FloatOp::Truncate, n),
            ("ROUND", &[n]) => self.round_float(FloatOp::Round, n),
            ("LOGNOT", &[n]) => {
                let complement = self.complement(n);
                self.finish(complement.node);
            }
            ("LOGANDC1", &[a, b]) => self.logic(Operator::And, [(a, true), (b, false)]),
            ("LOGANDC2", &[a, b]) => self.logic(Operator::And, [(a, false), (b, true)]),
            ("LOGORC1", &[a, b]) => self.logic(Operator::Ior, [(a, true), (b, false)]),
            ("LOGORC2", &[a, b]) => self.logic(Operator::Ior, [(a, false), (b, true)]),
            ("BYTE", &[size, position]) => self.new_byte(size, position),
            ("DPB", &[new, byte, n]) => self.deposit_byte(new, byte, n),
            ("LOGCOUNT", &[n]) => self.count_bits(IntOp::CountOnes, n),
            ("INTEGER-LENGTH", &[n]) => self.count_bits(IntOp::LeadingZeros, n),
            ("LDB", &[byte, n]) => self.load_byte(byte, n),
            ("LOGBITP", &[index, n]) => self.logbitp(index, n),
            ("LOGTEST", &[a, b]) => self.logtest(a, b),
            _ => self.decline(),
        }
    }
}
