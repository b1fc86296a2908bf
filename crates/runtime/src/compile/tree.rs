//! A form with its macros expanded and its names resolved.
//!
//! The parts live in flat lists and refer to each other by number, so no depth of nesting can
//! overflow the stack when a tree is dropped, and a tool can look at every part without a walk.

use std::cell::Cell;
use std::rc::Rc;

use super::primitive::Primitive;
use crate::value::bytecode::Signature;
use crate::value::{Fault, Mention, Recipe, Span, Value};

pub type NodeId = usize;
pub type VariableId = usize;
pub type FunctionId = usize;
pub type ExitId = usize;

/// Function 0 is the top-level form itself.
#[derive(Default)]
pub struct Tree {
    pub expressions: Vec<Expression>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub exits: Vec<Exit>,
    pub mentions: Rc<[Mention]>,
    pub is_library: bool,
}

pub struct Expression {
    pub node: Node,
    /// The form it came from, before any macro was expanded.
    pub form: Value,
    /// The nearest list around it that the user wrote.
    pub span: Option<Span>,
    pub function: FunctionId,
}

#[rustfmt::skip]
pub enum Node {
    Constant(Value),
    Local(VariableId),
    SetLocal(VariableId, NodeId),
    Global(Value),
    SetGlobal(Value, NodeId),
    GlobalFunction(Value),
    Lambda(FunctionId),
    If { test: NodeId, then: NodeId, otherwise: NodeId },
    Or(Vec<NodeId>),
    Progn(Vec<NodeId>),
    /// The bindings are made one after another.
    Let { bindings: Vec<(Target, NodeId)>, body: NodeId },
    Call { callee: Callee, arguments: Vec<NodeId> },
    Primitive(Primitive, Vec<NodeId>),
    Values(Vec<NodeId>),
    BindValues { variables: Vec<VariableId>, producer: NodeId, body: NodeId },
    ListValues(NodeId),
    Block(ExitId, NodeId),
    ReturnFrom(ExitId, NodeId),
    Tagbody(ExitId, Vec<Statement>),
    /// Goes to the tag with this number.
    Go(ExitId, usize),
    Catch { tag: NodeId, body: NodeId },
    Throw { tag: NodeId, value: NodeId },
    /// The values of `first`, after `then`. If it protects, `then` runs however `first` ends.
    FirstValues { first: NodeId, then: NodeId, protects: bool },
    Progv { symbols: NodeId, values: NodeId, body: NodeId },
    /// A malformed form, which signals if it is reached.
    Fail(Box<Fault>),
}

#[derive(Clone, Copy)]
pub enum Target {
    Lexical(VariableId),
    Special(Value),
    /// A handler, with the list that describes it.
    Handler(Value),
}

#[derive(Clone, Copy)]
pub enum Callee {
    Global(Value),
    Computed(NodeId),
    /// As for `apply`: the last argument is a list of more.
    Spreading(NodeId),
}

pub enum Statement {
    Tag(usize),
    Form(NodeId),
}

/// A lexical variable or a local function.
#[derive(Default)]
pub struct Variable {
    /// NIL for one that the compiler made up.
    pub name: Value,
    pub span: Option<Span>,
    pub owner: FunctionId,
    /// It is read, or declared to be ignored.
    pub is_used: bool,
    pub is_function: bool,
    pub(crate) is_captured: bool,
    /// The exit whose catch tag it holds.
    pub(crate) tag_of: Option<ExitId>,
    /// The last expression that assigns it. Expressions are numbered in the order of the text.
    pub last_assignment: Option<NodeId>,
}

impl Variable {
    /// Closures copy what they capture, so one that can change must be shared through a cell.
    pub(crate) fn needs_cell(&self) -> bool {
        self.is_captured && self.last_assignment.is_some()
    }
}

/// A block or a tagbody.
#[derive(Default)]
pub struct Exit {
    pub owner: FunctionId,
    /// How many `unwind-protect` forms are around it.
    pub(crate) protections: usize,
    /// If a closure or a protected form leaves through it: the variable that holds its catch tag.
    pub(crate) catch_tag: Option<VariableId>,
    pub(crate) tag_count: usize,
}

#[derive(Default)]
pub struct Function {
    pub name: Value,
    pub lambda_list: Value,
    pub documentation: Value,
    pub span: Option<Span>,
    pub signature: Signature,
    /// One for each register of the signature.
    pub parameters: Vec<VariableId>,
    /// The variable through which a `labels` function calls itself.
    pub itself: Option<VariableId>,
    pub body: NodeId,
    /// The emitter takes it, and adds where the outer variables are.
    pub(crate) recipe: Cell<Option<Box<Recipe>>>,
}
