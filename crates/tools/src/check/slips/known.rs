//! What is known of each expression's value without running it.

use foldhash::{HashMap, HashSet};

use super::form::{AnalyzedForm, Fate, WrittenCall};
use super::is_among;
use crate::check::forms::standard_operator;
use runtime::compile::primitive::Primitive;
use runtime::compile::tree::{Node, NodeId, Target, VariableId};
use runtime::value::{ElementType, Heap, NIL, Span, Value, sym};

/// The functions that give a part of an argument, other than those spelled with A and D.
const FIRST_ARGUMENT_PARTS: &str = "FIRST SECOND THIRD FOURTH FIFTH SIXTH SEVENTH EIGHTH NINTH \
    TENTH REST LAST ELT AREF SVREF ROW-MAJOR-AREF GETF CHAR SCHAR BIT SBIT";
const SECOND_ARGUMENT_PARTS: &str = "NTH NTHCDR ASSOC MEMBER";

/// The index of the argument that the function `name` gives a part of.
pub(super) fn container(name: &str) -> Option<usize> {
    let path = name.strip_prefix('C').and_then(|rest| rest.strip_suffix('R'));
    let is_path = path.is_some_and(|path| path.chars().all(|step| "AD".contains(step)));
    let is_first = is_path || is_among(FIRST_ARGUMENT_PARTS, name);
    is_first.then_some(0).or_else(|| is_among(SECOND_ARGUMENT_PARTS, name).then_some(1))
}

/// The standard tests. Each takes for the same all that the one before it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sameness {
    Eq,
    Eql,
    Equal,
    Equalp,
}

impl Sameness {
    pub fn named(name: &str) -> Option<Sameness> {
        let all = [Sameness::Eq, Sameness::Eql, Sameness::Equal, Sameness::Equalp];
        all.into_iter().find(|test| test.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        ["eq", "eql", "equal", "equalp"][self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ValueKind {
    Nil,
    List,
    String,
    /// An array that `equal` does not look into.
    Array,
    Structure,
    /// A list, a string or a vector.
    Sequence,
    Character,
    Table(Sameness),
    Other,
}

impl ValueKind {
    pub fn of(heap: &Heap, value: Value) -> ValueKind {
        match value {
            NIL => ValueKind::Nil,
            _ if value.is_cons() => ValueKind::List,
            _ if value.is_char() => ValueKind::Character,
            _ if heap.is_string(value) => ValueKind::String,
            _ if heap.element_type(value) == Some(ElementType::Any) => ValueKind::Array,
            _ => ValueKind::Other,
        }
    }

    /// What to call such a value, and the strictest test that looks at its contents.
    pub(crate) fn compared(self) -> Option<(&'static str, Sameness)> {
        Some(match self {
            ValueKind::List => ("list", Sameness::Equal),
            ValueKind::String => ("string", Sameness::Equal),
            ValueKind::Sequence => ("sequence", Sameness::Equal),
            ValueKind::Array => ("array", Sameness::Equalp),
            ValueKind::Structure => ("structure", Sameness::Equalp),
            _ => return None,
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Known {
    pub kind: ValueKind,
    /// The list that makes the value, or the nearest one around a literal.
    pub source: Span,
    /// The literal that it is, or is a part of.
    pub literal: Option<Value>,
    /// Nothing else can hold this very object yet, so a search for it by identity must fail.
    pub is_unshared: bool,
    /// It did not come by way of a variable.
    pub is_direct: bool,
}

/// What holds throughout the program. `None` marks a name with values of several kinds.
#[derive(Default)]
pub(super) struct KnownGlobals {
    variables: HashMap<Value, Option<Known>>,
    /// Variables that a function sets, and so may set to one literal again and again.
    reset: HashSet<Value>,
    functions: HashMap<Value, Option<Known>>,
}

fn merge(all: &mut HashMap<Value, Option<Known>>, name: Value, new: Option<Known>) {
    let entry = all.entry(name).or_insert(new);
    *entry = entry.zip(new).and_then(|(old, new)| match (old.kind, new.kind) {
        (ValueKind::Nil, _) => Some(new),
        (_, ValueKind::Nil) => Some(old),
        _ => {
            (old.kind == new.kind).then_some(Known { literal: new.literal.and(old.literal), ..old })
        }
    });
}

impl KnownGlobals {
    pub fn gather(&mut self, form: &AnalyzedForm) {
        let values = KnownValues::new(form, &KnownGlobals::default());
        let mut set = |name, value: NodeId, is_in_function: bool| {
            let known = values.at(value);
            merge(&mut self.variables, name, known);
            let is_literal = known.and_then(|it| it.literal).is_some_and(Value::is_true);
            self.reset.extend((is_in_function && is_literal).then_some(name));
        };
        for expression in &form.tree.expressions {
            match expression.node {
                Node::SetGlobal(name, value) => set(name, value, expression.function != 0),
                Node::Let { ref bindings, .. } => {
                    for &(target, value) in bindings {
                        if let Target::Special(name) = target {
                            set(name, value, expression.function != 0);
                        }
                    }
                }
                _ => {}
            }
        }
        for call in form.calls() {
            match (call.name, &call.arguments[..]) {
                ("DEFVAR" | "DEFPARAMETER" | "DEFCONSTANT", &[name, _, ..]) => {
                    merge(&mut self.variables, name, values.argument(form, &call, 1))
                }
                ("DEFSTRUCT", &[name, ..]) => {
                    let made = Some(fresh(ValueKind::Structure, call.span));
                    let constructor = constructor(form.heap, name);
                    constructor.into_iter().for_each(|it| merge(&mut self.functions, it, made));
                }
                _ => {}
            }
        }
        // A structure's own functions, and local ones, are not the program's `defun`s.
        if standard_operator(form.heap, form.whole) == Some("DEFUN")
            && let Some(function) = form.tree.functions.get(1)
        {
            let result = values.at(function.body);
            let is_new = |it: &Known| it.is_unshared && it.is_direct && it.literal.is_none();
            merge(&mut self.functions, function.name, result.filter(is_new));
        }
    }
}

/// `make-name`, unless an option of the structure changes what that is.
fn constructor(heap: &Heap, head: Value) -> Option<Value> {
    let (name, options) = heap.uncons(head).unwrap_or((head, NIL));
    let mut keywords = heap.elements(options).filter_map(|option| heap.uncons(option));
    let is_changed =
        keywords.any(|(it, _)| it.is_symbol() && is_among("TYPE CONSTRUCTOR", heap.name(it)));
    let package = (name.is_symbol() && !is_changed).then(|| heap.symbol(name).package)?;
    Some(heap.find_symbol(package.non_nil()?, &format!("MAKE-{}", heap.name(name)))?.0)
}

fn fresh(kind: ValueKind, source: Span) -> Known {
    Known { kind, source, literal: None, is_unshared: true, is_direct: true }
}

/// What has happened to the lexical variables, up to the expression that is being looked at.
#[derive(Default)]
struct Locals {
    first_values: HashMap<VariableId, NodeId>,
    assigned: HashSet<VariableId>,
    handed_on: HashSet<VariableId>,
}

#[derive(Default)]
pub(super) struct KnownValues {
    /// By the number of the expression.
    known: Vec<Option<Known>>,
    /// For a use of a variable, the next one.
    next_uses: HashMap<NodeId, NodeId>,
}

impl KnownValues {
    pub fn new(form: &AnalyzedForm, globals: &KnownGlobals) -> KnownValues {
        let (mut locals, mut left_blocks) = (Locals::default(), HashSet::default());
        for expression in &form.tree.expressions {
            if let Node::Let { bindings, .. } = &expression.node {
                locals.first_values.extend(bindings.iter().filter_map(|&(target, value)| {
                    if let Target::Lexical(id) = target { Some((id, value)) } else { None }
                }));
            }
        }
        let (mut values, mut last_uses) = (KnownValues::default(), HashMap::default());
        for (id, expression) in form.tree.expressions.iter().enumerate() {
            match expression.node {
                Node::SetLocal(variable, _) => _ = locals.assigned.insert(variable),
                Node::Local(variable) => {
                    values.next_uses.extend(last_uses.insert(variable, id).map(|last| (last, id)))
                }
                Node::ReturnFrom(exit, _) => _ = left_blocks.insert(exit),
                _ => {}
            }
            let written = form.call_at(id).and_then(|call| values.of_call(form, &call));
            let known = expression.span.and_then(|source| match expression.node {
                Node::Constant(value) => Some(Known {
                    literal: Some(value),
                    ..fresh(ValueKind::of(form.heap, value), source)
                }),
                Node::Local(variable) => values.of_local(form, &mut locals, variable, id),
                Node::Global(name) => {
                    let known =
                        globals.variables.get(&name)?.filter(|it| it.kind != ValueKind::Nil)?;
                    let literal = known.literal.filter(|_| globals.reset.contains(&name));
                    Some(Known { literal, is_unshared: false, is_direct: false, ..known })
                }
                Node::Progn(ref parts) => values.at(*parts.last()?),
                Node::Let { body, .. } => values.at(body),
                Node::Block(exit, body) if !left_blocks.contains(&exit) => values.at(body),
                // A backquote comes to these.
                Node::Primitive(Primitive::List | Primitive::Binary(sym::CONS), ref parts) => {
                    (!parts.is_empty()).then(|| fresh(ValueKind::List, source))
                }
                _ => None,
            });
            let result = form.global_operator(id).and_then(|name| *globals.functions.get(&name)?);
            values.known.push(written.or(result).or(known));
        }
        values
    }

    fn at(&self, id: NodeId) -> Option<Known> {
        *self.known.get(id)?
    }

    pub fn argument(&self, form: &AnalyzedForm, call: &WrittenCall, index: usize) -> Option<Known> {
        let id = form.argument(call, index)?;
        // A later argument may hand the value on, as in `(eq end (read in nil end))`.
        let is_used_again = self.next_uses.get(&id).is_some_and(|&next| next < call.node);
        self.at(id).map(|known| Known { is_unshared: known.is_unshared && !is_used_again, ..known })
    }

    fn of_local(
        &self,
        form: &AnalyzedForm,
        locals: &mut Locals,
        variable: VariableId,
        id: NodeId,
    ) -> Option<Known> {
        let first = *locals.first_values.get(&variable)?;
        // In a loop or a closure, what is written later may have happened already.
        let is_in_order = form.surroundings[first].repeater == form.surroundings[id].repeater;
        let is_unchanged = form.tree.variables[variable].last_assignment.is_none()
            || is_in_order && !locals.assigned.contains(&variable);
        let known = self.at(first).filter(|_| is_unchanged)?;
        let is_unshared = known.is_unshared
            && known.is_direct
            && is_in_order
            && !locals.handed_on.contains(&variable);
        // A predicate is taken not to keep its argument.
        let only_looks = |user: NodeId| match form.tree.expressions[user].node {
            Node::Primitive(Primitive::Unary(_) | Primitive::Test(_), _) => true,
            Node::Call { .. } => form.surroundings[user].fate == Fate::Tested,
            _ => false,
        };
        if !form.surroundings[id].parent.is_some_and(only_looks) {
            locals.handed_on.insert(variable);
        }
        Some(Known { is_unshared, is_direct: false, ..known })
    }

    fn of_call(&self, form: &AnalyzedForm, call: &WrittenCall) -> Option<Known> {
        let (heap, arguments) = (form.heap, &call.arguments[..]);
        let argument = |index| self.argument(form, call, index);
        let kind = match call.name {
            "LIST" if !arguments.is_empty() => ValueKind::List,
            "LIST*" if arguments.len() > 1 => ValueKind::List,
            "CONS" | "ACONS" | "MAPCAR" | "COPY-LIST" | "MAKE-LIST" | "BUTLAST" => ValueKind::List,
            "APPEND" => {
                let last = argument(arguments.len().checked_sub(1)?)?;
                (last.kind == ValueKind::List && last.is_unshared).then_some(ValueKind::List)?
            }
            "VECTOR" => ValueKind::Array,
            "MAKE-ARRAY" if call.keywords(heap, 1)?.contains_key("ELEMENT-TYPE") => {
                ValueKind::Other
            }
            "MAKE-ARRAY" => ValueKind::Array,
            "COPY-STRUCTURE" => ValueKind::Structure,
            "MAKE-STRING"
            | "PRINC-TO-STRING"
            | "PRIN1-TO-STRING"
            | "WRITE-TO-STRING"
            | "STRING-UPCASE"
            | "STRING-DOWNCASE"
            | "WITH-OUTPUT-TO-STRING"
            | "READ-LINE" => {
                let may_be_a_marker = call.name == "READ-LINE" && arguments.len() > 1;
                (!may_be_a_marker).then_some(ValueKind::String)?
            }
            "FORMAT" if arguments.first() == Some(&NIL) => ValueKind::String,
            "REVERSE" | "COPY-SEQ" | "SUBSEQ" => match argument(0).map(|it| it.kind) {
                Some(kind @ (ValueKind::List | ValueKind::String | ValueKind::Array)) => kind,
                _ => ValueKind::Sequence,
            },
            "CONCATENATE" | "MAP" => sequence_type(heap, *arguments.first()?)?,
            "COERCE" => {
                let kind = sequence_type(heap, *arguments.get(1)?)?;
                return Some(Known { is_unshared: false, ..fresh(kind, call.span) });
            }
            "CHAR" | "SCHAR" | "CHAR-UPCASE" | "CHAR-DOWNCASE" | "CODE-CHAR" => {
                ValueKind::Character
            }
            "MAKE-HASH-TABLE" => ValueKind::Table(match call.keywords(heap, 0)?.get("TEST") {
                Some(&test) => Sameness::named(form.function_name(arguments[test])?)?,
                None => Sameness::Eql,
            }),
            name => {
                let whole = argument(container(name)?).filter(|it| it.literal.is_some())?;
                let part = Known { kind: ValueKind::Other, is_direct: false, ..whole };
                return Some(Known { is_unshared: false, ..part });
            }
        };
        Some(fresh(kind, call.span))
    }
}

fn sequence_type(heap: &Heap, specifier: Value) -> Option<ValueKind> {
    let (sym::QUOTE, rest) = heap.uncons(specifier)? else { return None };
    match standard_operator(heap, rest)? {
        "LIST" => Some(ValueKind::List),
        "STRING" => Some(ValueKind::String),
        "VECTOR" | "SIMPLE-VECTOR" => Some(ValueKind::Array),
        _ => None,
    }
}
