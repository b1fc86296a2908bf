//! What is known of each expression's value without running it.
//!
//! An expression is numbered after its parts, so one pass in that order finds each value from those
//! of its parts. A variable has its first value until it may have been assigned. `KnownGlobals` comes
//! from an earlier such pass over every form, and carries values from one form to another.

use foldhash::{HashMap, HashSet};

use super::form::{AnalyzedForm, Fate, WrittenCall};
use super::is_among;
use super::joins::{Store, returned_store};
use super::parameters::{DiscardedCall, discarded_calls};
use super::structures::{StructureFunction, structure_functions};
use crate::check::forms::standard_operator;
use runtime::compile::primitive::Primitive;
use runtime::compile::tree::{Node, NodeId, Target, VariableId};
use runtime::value::{ElementType, Heap, NIL, Span, Value, sym};

/// The functions that give a part of an argument, other than those spelled with A and D.
const FIRST_ARGUMENT_PARTS: &str = "FIRST SECOND THIRD FOURTH FIFTH SIXTH SEVENTH EIGHTH NINTH \
    TENTH REST LAST ELT AREF SVREF ROW-MAJOR-AREF GETF CHAR SCHAR BIT SBIT";
const SECOND_ARGUMENT_PARTS: &str = "NTH NTHCDR ASSOC MEMBER";

/// The letters between C and R, if `name` is such as `CADR`.
pub(super) fn path(name: &str) -> Option<&str> {
    let steps = name.strip_prefix('C')?.strip_suffix('R')?;
    steps.chars().all(|step| "AD".contains(step)).then_some(steps)
}

/// The index of the argument that the function `name` gives a part of.
pub(super) fn container(name: &str) -> Option<usize> {
    if path(name).is_some() || is_among(FIRST_ARGUMENT_PARTS, name) {
        Some(0)
    } else if is_among(SECOND_ARGUMENT_PARTS, name) {
        Some(1)
    } else {
        None
    }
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

    fn has_parts(self) -> bool {
        !matches!(self, ValueKind::Nil | ValueKind::Character | ValueKind::Other)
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
    pub sharing: Sharing,
}

/// What a value has in common with another, because of the call at its `source`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharing {
    Nothing,
    /// It is new, or the tail of a new list, but its elements are shared.
    Elements(Sharer),
    /// It is such an element, or a part of one.
    Itself(Sharer),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sharer {
    /// A copy of one level, whose elements are those of the original.
    ShallowCopy,
    /// A sequence or array whose elements are all its `:initial-element`.
    InitialElement,
}

impl Known {
    /// What is known of a part of this value. `is_tail` if that is a tail of a list, not an element.
    pub fn part(self, is_tail: bool) -> Option<Known> {
        let sharing = match self.sharing {
            Sharing::Nothing if self.literal.is_none() => return None,
            Sharing::Elements(sharer) if !is_tail => Sharing::Itself(sharer),
            same => same,
        };
        Some(Known {
            kind: ValueKind::Other,
            is_unshared: false,
            is_direct: false,
            sharing,
            ..self
        })
    }
}

/// Whether the accessor `name` gives a tail of its list.
fn gives_tail(name: &str) -> bool {
    is_among("CDR CDDR CDDDR CDDDDR REST NTHCDR LAST MEMBER", name)
}

/// What holds throughout the program. `None` marks a name with values of several kinds.
#[derive(Default)]
pub(super) struct KnownGlobals {
    variables: HashMap<Value, Option<Known>>,
    /// Variables that a function sets, and so may set to one literal again and again.
    reset: HashSet<Value>,
    functions: HashMap<Value, Option<Known>>,
    /// The accessors and copiers of structures.
    structure_functions: HashMap<Value, StructureFunction>,
    /// The functions that may return a list that is kept somewhere.
    pub stores: HashMap<Value, Store>,
    /// The calls of each function whose results are thrown away.
    pub discarded_calls: HashMap<Value, Vec<DiscardedCall>>,
}

fn merge(all: &mut HashMap<Value, Option<Known>>, name: Value, new: Option<Known>) {
    let entry = all.entry(name).or_insert(new);
    *entry = entry.zip(new).and_then(|(old, new)| match (old.kind, new.kind) {
        (ValueKind::Nil, _) => Some(new),
        (_, ValueKind::Nil) => Some(old),
        _ => {
            let sharing = if old.sharing == new.sharing { old.sharing } else { Sharing::Nothing };
            let literal = new.literal.and(old.literal);
            (old.kind == new.kind).then_some(Known { literal, sharing, ..old })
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
                ("DEFSTRUCT", _) => {
                    for (name, role) in structure_functions(form.heap, &call.arguments) {
                        if role == StructureFunction::Constructor {
                            let made = fresh(ValueKind::Structure, call.span);
                            merge(&mut self.functions, name, Some(made));
                        }
                        self.structure_functions.insert(name, role);
                    }
                }
                _ => {}
            }
        }
        for (name, call) in discarded_calls(form) {
            self.discarded_calls.entry(name).or_default().push(call);
        }
        if let Some(function) = form.defined_function() {
            let store = returned_store(form, &self.stores, function.body, None);
            self.stores.extend(store.map(|store| (function.name, store)));
            let result = values.at(function.body);
            let is_new = |it: &Known| it.is_unshared && it.is_direct && it.literal.is_none();
            merge(&mut self.functions, function.name, result.filter(is_new));
        }
    }
}

pub(super) fn fresh(kind: ValueKind, source: Span) -> Known {
    Known {
        kind,
        source,
        literal: None,
        is_unshared: true,
        is_direct: true,
        sharing: Sharing::Nothing,
    }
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
            let result = values.of_users_call(form, globals, id);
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

    fn of_users_call(
        &self,
        form: &AnalyzedForm,
        globals: &KnownGlobals,
        id: NodeId,
    ) -> Option<Known> {
        let name = form.global_operator(id)?;
        match globals.structure_functions.get(&name) {
            Some(StructureFunction::Copier) => {
                Some(shallow_copy(ValueKind::Structure, form.tree.expressions[id].span?))
            }
            Some(StructureFunction::Accessor) => {
                let whole = self.argument(form, &form.any_call_at(id)?, 0)?;
                whole.part(false).filter(|part| part.literal.is_none())
            }
            _ => *globals.functions.get(&name)?,
        }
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
                if last.kind != ValueKind::List || !last.is_unshared {
                    return None;
                }
                ValueKind::List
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
                if may_be_a_marker {
                    return None;
                }
                ValueKind::String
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
                return argument(container(name)?)?.part(gives_tail(name));
            }
        };
        if is_among("COPY-LIST COPY-SEQ COPY-STRUCTURE", call.name) {
            return Some(shallow_copy(kind, call.span));
        }
        let element = initial_element(heap, call).and_then(argument);
        if element.is_some_and(|it| it.kind.has_parts()) {
            let sharing = Sharing::Elements(Sharer::InitialElement);
            return Some(Known { sharing, ..fresh(kind, call.span) });
        }
        Some(fresh(kind, call.span))
    }
}

fn shallow_copy(kind: ValueKind, source: Span) -> Known {
    Known { sharing: Sharing::Elements(Sharer::ShallowCopy), ..fresh(kind, source) }
}

/// The index of the argument that `call` fills a new list or array with.
pub(super) fn initial_element(heap: &Heap, call: &WrittenCall) -> Option<usize> {
    if !is_among("MAKE-LIST MAKE-ARRAY", call.name) {
        return None;
    }
    call.keywords(heap, 1)?.get("INITIAL-ELEMENT").copied()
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
