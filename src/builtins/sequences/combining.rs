//! Making a sequence or a value out of other sequences.

use smallvec::SmallVec;

use super::bounds::Region;
use super::callbacks::{Key, callback, holding};
use super::kind::{Items, Kind, items, items_in, length, overwrite};
use super::result_type::ResultType;
use crate::builtins::arrays::size_argument;
use crate::value::{Heap, NIL, Object, Result, Value, sym};
use crate::vm::{Vm, builtins};

/// The elements of several sequences, as far as the shortest goes. They are rooted.
struct Columns {
    columns: SmallVec<[Items; 1]>,
    length: usize,
}

impl Columns {
    fn new(heap: &mut Heap, sequences: &[Value], limit: Option<usize>) -> Result<Columns> {
        // A circular list may stand beside a sequence that ends.
        let lengths = sequences.iter().filter_map(|&sequence| length(heap, sequence).ok());
        let shortest = lengths.chain(limit).min();
        let mut columns = SmallVec::<[Items; 1]>::new();
        for &sequence in sequences {
            let front = shortest.map(|count| items_in(heap, sequence, 0..count)).transpose()?;
            let column = front.map_or_else(|| items(heap, sequence), Ok)?;
            heap.root_all(&column);
            columns.push(column);
        }
        Ok(Columns { columns, length: shortest.unwrap_or(0) })
    }

    #[inline]
    fn call(&self, vm: &mut Vm, function: Value, row: usize) -> Result {
        if let [only] = &self.columns[..] {
            return vm.call(function, &[only[row]]);
        }
        let arguments: SmallVec<[Value; 4]> = self.columns.iter().map(|it| it[row]).collect();
        vm.call(function, &arguments)
    }

    /// The rooted results of calling `function` on each row.
    fn map(&self, vm: &mut Vm, function: Value) -> Result<Items> {
        (0..self.length).map(|row| self.call(vm, function, row).map(|it| vm.root(it))).collect()
    }
}

/// The result of a builtin arithmetic function, if it and its arguments are fixnums.
#[inline(always)]
fn on_fixnums(operator: Option<Value>, a: Value, b: Value) -> Option<Value> {
    let (operator, a, b) = (operator?, a.as_fixnum()?, b.as_fixnum()?);
    Value::try_fixnum(match operator {
        sym::PLUS => a + b,
        sym::TIMES => a.checked_mul(b)?,
        sym::MIN => a.min(b),
        sym::MAX => a.max(b),
        _ => return None,
    })
}

fn reduce(
    vm: &mut Vm,
    function: Value,
    items: &[Value],
    key: Key,
    region: Region,
    mut total: Option<Value>,
) -> Result {
    let (operator, mut items) = (vm.builtin_symbol(function), items.iter());
    while let Some(&item) = region.next(&mut items) {
        let item = match key {
            Key::Call(_) => holding(vm, [total.into()], |vm| key.of(vm, item))?,
            _ => key.of(vm, item)?,
        };
        total = Some(match total {
            None => item,
            Some(total) => match on_fixnums(operator, total, item) {
                Some(result) => result,
                None if region.is_backward => vm.call(function, &[item, total])?,
                None => vm.call(function, &[total, item])?,
            },
        });
    }
    total.map_or_else(|| vm.call(function, &[]), Ok)
}

builtins! {
    /// A new sequence of `type` with `size` elements, each `initial-element`.
    "make-sequence" (r#type size &key initial_element) |vm| {
        let (result_type, size) = (ResultType::new(vm, r#type)?, size_argument(vm, size)?);
        vm.reserve(size.saturating_mul(2))?;
        let element = initial_element.unwrap_or_else(|| result_type.filler(vm));
        result_type.build(vm, &Items::from_elem(element, size))
    }

    /// A new sequence of `type`, such as 'string or 'list, with the elements of all the sequences.
    "concatenate" (r#type &rest sequences) |vm| {
        let (result_type, mut joined) = (ResultType::new(vm, r#type)?, Items::new());
        for &sequence in sequences {
            match vm.vector_items(sequence) {
                Some(items) => joined.extend_from_slice(items),
                None => joined.extend_from_slice(&items(vm, sequence)?),
            }
            vm.reserve(joined.len().saturating_mul(2))?;
        }
        result_type.build(vm, &joined)
    }

    /// A sequence of `type` that holds the results of calling `function` on the first elements of
    /// the sequences, then on the second, and so on. With the type NIL, the results are dropped.
    "map" (r#type function sequence &rest more) |vm| {
        let result_type = r#type.non_nil().map(|it| ResultType::new(vm, it)).transpose()?;
        let function = callback(vm, function)?;
        let mut sequences = SmallVec::<[Value; 4]>::from_slice(more);
        sequences.insert(0, sequence);
        let columns = Columns::new(vm, &sequences, None)?;
        if let Some(result_type) = result_type {
            let results = columns.map(vm, function)?;
            return result_type.build(vm, &results);
        }
        (0..columns.length).try_fold(NIL, |_, row| columns.call(vm, function, row).map(|_| NIL))
    }

    /// Like `map`, but it stores the results in `target`, as many as there is room for.
    "map-into" (target function &rest sequences) |vm| {
        Kind::of(vm, target)?;
        let function = callback(vm, function)?;
        let room = vm.array_items(target).map_or_else(|| length(vm, target), |it| Ok(it.len()))?;
        let results = Columns::new(vm, sequences, Some(room))?.map(vm, function)?;
        overwrite(vm, target, 0, &results)?;
        if let Some(Object::Array(array)) = vm.object_mut(target) {
            array.fill_pointer = array.fill_pointer.map(|_| results.len());
        }
        Ok(target)
    }

    /// Combines the elements of `sequence` two at a time: (reduce #'+ '(1 2 3)) is (+ (+ 1 2) 3).
    "reduce" (function sequence &key key from_end start end initial_value) |vm| {
        let (function, key) = (callback(vm, function)?, Key::new(vm, key)?);
        let region = Region::new(start, end, from_end);
        let items = if region.is_plain() {
            items(vm, sequence)?
        } else {
            items_in(vm, sequence, region.range(vm, sequence)?)?
        };
        vm.root_all(&items);
        reduce(vm, function, &items, key, region, initial_value)
    }
}
