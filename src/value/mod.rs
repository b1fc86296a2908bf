//! Lisp data: the tagged word, the heap and its collector, symbols, packages and equality.

mod array;
mod attention;
pub(crate) mod bytecode;
mod case;
mod class;
mod collector;
mod equality;
mod error;
mod hashing;
mod heap;
mod host;
mod list;
mod marks;
mod object;
mod package;
mod source;
pub(crate) mod sym;
mod symbol;
mod table;
mod word;

pub(crate) use array::{Array, ElementType};
pub(crate) use attention::{Attention, Request};
pub(crate) use case::{downcase, sole_character, upcase};
pub(crate) use collector::Collection;
pub(crate) use equality::Equality;
pub(crate) use error::{Error, ErrorKind, Fault, Halt, Result};
pub(crate) use heap::{Closure, Heap};
pub(crate) use host::{HeapOwner, Host, Namespace, nested, too_deep, with_stack_room};
pub(crate) use list::{ListBuilder, ListCursor};
pub(crate) use object::{Class, ClassKind, NativeObject, Object};
pub(crate) use package::{Package, Visibility};
pub(crate) use source::{Source, Span};
pub(crate) use symbol::{Symbol, VariableKind};
pub(crate) use table::Table;
pub(crate) use word::{NIL, T, Tag, UNBOUND, Value};
