//! Variables, and values that open part by part.
//!
//! A value with parts gets a handle, and stays rooted until the stop ends. A big one opens into
//! ranges, and those into smaller ranges, so that no list is long. Looking runs no Lisp code.

use std::ops::Range;

use serde::Serialize;

use super::Stop;
use runtime::syntax::brief;
use runtime::value::bytecode::Location;
use runtime::value::{Heap, NIL, Object, UNBOUND, Value};
use runtime::vm::Vm;

/// The most parts or ranges that a value opens into.
const MOST_PARTS: usize = 100;

/// A variable, a part of a value, or the result of a form.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Variable {
    pub name: String,
    /// Printed, and cut short if it is big.
    pub value: String,
    pub type_name: String,
    /// The handle for [`Stop::parts`], if it has any.
    pub parts: Option<usize>,
}

/// What each handle opens: a value, and which of its parts, if not all.
pub(super) type Handles = Vec<(Value, Option<Range<usize>>)>;

impl Stop {
    /// The variables of a frame, the outermost first.
    pub fn locals(&mut self, vm: &mut Vm, frame: usize) -> Vec<Variable> {
        let values = self.frames.all.get(frame).map(|frame| frame.local_values(vm));
        self.named(vm, values.unwrap_or_default())
    }

    /// The global variables that a frame's function reads, sets or binds.
    pub fn globals(&mut self, vm: &mut Vm, frame: usize) -> Vec<Variable> {
        let values = self.frames.all.get(frame).map(|frame| frame.global_values(&vm.heap));
        self.named(vm, values.unwrap_or_default())
    }

    /// What a value is made of now. A handle that this stop did not give has no parts.
    pub fn parts(&mut self, vm: &mut Vm, handle: usize) -> Vec<Variable> {
        let Some((value, range)) = self.handles.get(handle).cloned() else { return Vec::new() };
        let contents = Contents::of(&vm.heap, value);
        let count = contents.count();
        let range = range.map_or(0..count, |range| range.start.min(count)..range.end.min(count));
        let step = contents.group_size(range.len());
        if step == 1 {
            let parts: Vec<_> = range.map(|index| contents.part(&mut vm.heap, index)).collect();
            return parts.into_iter().map(|(name, part)| self.variable(vm, &name, part)).collect();
        }
        let groups = range.clone().step_by(step).map(|start| start..range.end.min(start + step));
        let group = |group: Range<usize>| {
            let name = contents.name_of(&group);
            let text = contents.preview(&mut vm.heap, &group);
            self.handles.push((value, Some(group)));
            let parts = Some(self.handles.len() - 1);
            Variable { name, value: text, type_name: String::new(), parts }
        };
        groups.map(group).collect()
    }

    fn named(&mut self, vm: &mut Vm, values: Vec<(Value, Value)>) -> Vec<Variable> {
        let variable = |(name, value)| self.variable(vm, &brief(&vm.heap, name), value);
        values.into_iter().map(variable).collect()
    }

    pub(super) fn variable(&mut self, vm: &mut Vm, name: &str, value: Value) -> Variable {
        let (name, heap) = (name.into(), &mut vm.heap);
        if value == UNBOUND {
            return Variable {
                name,
                value: "#<unbound>".into(),
                type_name: "".into(),
                parts: None,
            };
        }
        let mut parts = None;
        if has_parts(heap, value) {
            parts = Some(self.handles.len());
            self.handles.push((heap.root(value), None));
        }
        let class = heap.class_key(value);
        let type_name = brief(heap, heap.class(class).map_or(class, |class| class.name));
        Variable { name, value: brief(heap, value), type_name, parts }
    }
}

/// It does not walk a list or a table, since it is asked of every value that is shown.
fn has_parts(heap: &Heap, value: Value) -> bool {
    match heap.as_table(value) {
        Some(table) => table.count() > 0,
        None => value.is_cons() || Contents::of(heap, value).count() > 0,
    }
}

enum Contents {
    /// The elements of a list, and the atom or the cons of its own that an improper one ends in.
    Elements {
        items: Vec<Value>,
        tail: Value,
    },
    /// Values by their slot names, keys or properties.
    Entries(Vec<(Value, Value)>),
    Array {
        array: Value,
        dimensions: Vec<usize>,
    },
}

impl Contents {
    fn of(heap: &Heap, value: Value) -> Contents {
        if value.is_cons() {
            return list_contents(heap, value);
        }
        if value.is_symbol() {
            let plist: Vec<_> = heap.elements(heap.symbol(value).plist).collect();
            return Contents::Entries(plist.chunks_exact(2).map(|it| (it[0], it[1])).collect());
        }
        if let Some(table) = heap.as_table(value) {
            return Contents::Entries(table.iter().collect());
        }
        let mut items = Vec::new();
        match heap.object(value) {
            Some(Object::Instance { class, slots }) => {
                let names = heap.class(class).into_iter().flat_map(|class| &class.slot_names);
                return Contents::Entries(names.copied().zip(slots.iter().copied()).collect());
            }
            Some(Object::Vector(_) | Object::Array(_)) if !heap.is_string(value) => {
                let dimensions = match heap.vector_items(value) {
                    Some(active) => vec![active.len()],
                    None => heap.dimensions(value).unwrap_or_default().to_vec(),
                };
                return Contents::Array { array: value, dimensions };
            }
            // Such as the items of a priority queue.
            Some(Object::Native(native)) => native.trace(&mut items),
            None if heap.is_users_function(value) => return closure_contents(heap, value),
            _ => {}
        }
        Contents::Elements { items, tail: NIL }
    }

    fn count(&self) -> usize {
        match self {
            Contents::Elements { items, tail } => items.len() + usize::from(tail.is_true()),
            Contents::Entries(entries) => entries.len(),
            Contents::Array { dimensions, .. } => dimensions.iter().product(),
        }
    }

    /// How many parts each of the ranges has that `count` parts open into. A grid opens into rows.
    fn group_size(&self, count: usize) -> usize {
        let mut size = match self {
            Contents::Array { dimensions, .. } => {
                dimensions.last().copied().filter(|&row| row < count).unwrap_or(1)
            }
            _ => 1,
        };
        while count.div_ceil(size) > MOST_PARTS {
            size *= MOST_PARTS;
        }
        size
    }

    fn part(&self, heap: &mut Heap, index: usize) -> (String, Value) {
        match self {
            Contents::Elements { items, tail } => match items.get(index) {
                Some(&item) => (format!("[{index}]"), item),
                None => ("tail".into(), *tail),
            },
            Contents::Entries(entries) => (brief(heap, entries[index].0), entries[index].1),
            Contents::Array { array, dimensions } => {
                let item = heap.item(*array, index).unwrap_or(UNBOUND);
                (format!("[{}]", subscripts(dimensions, index)), item)
            }
        }
    }

    fn name_of(&self, group: &Range<usize>) -> String {
        let place = |index: usize| match self {
            Contents::Array { dimensions, .. } => subscripts(dimensions, index),
            _ => index.to_string(),
        };
        format!("[{} .. {}]", place(group.start), place(group.end - 1))
    }

    /// The first few values of a range.
    fn preview(&self, heap: &mut Heap, group: &Range<usize>) -> String {
        const MOST_SHOWN: usize = 11;
        let first = group.clone().take(MOST_SHOWN).map(|index| self.part(heap, index).1);
        let first: Vec<_> = first.filter_map(Value::bound).collect();
        let list = heap.list(&first);
        brief(heap, list)
    }
}

/// Those of the element at a row-major index, with commas between them.
fn subscripts(dimensions: &[usize], mut index: usize) -> String {
    let mut subscripts = Vec::new();
    for &dimension in dimensions.iter().rev() {
        subscripts.insert(0, (index % dimension).to_string());
        index /= dimension;
    }
    subscripts.join(", ")
}

/// A circular list ends where a pointer that goes half as fast is met.
fn list_contents(heap: &Heap, list: Value) -> Contents {
    let (mut items, mut tail, mut slow) = (Vec::new(), list, list);
    while let Some((item, rest)) = heap.uncons(tail) {
        items.push(item);
        tail = rest;
        if items.len() % 2 == 0 {
            slow = heap.cdr(slow).unwrap_or(NIL);
        }
        if tail == slow {
            break;
        }
    }
    Contents::Elements { items, tail }
}

/// The variables that a closure has captured.
fn closure_contents(heap: &Heap, closure: Value) -> Contents {
    let locals = heap.closure(closure).into_iter().flat_map(|closure| &closure.code.locals);
    let captured = locals.filter_map(|local| match local.location {
        Location::Captured(index) => Some((local.name, heap.captured(closure, index)?)),
        Location::CapturedCell(index) => {
            Some((local.name, heap.car(heap.captured(closure, index)?).ok()?))
        }
        _ => None,
    });
    Contents::Entries(captured.collect())
}
