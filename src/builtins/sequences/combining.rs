//! Making a sequence or a value out of other sequences.

use smallvec::SmallVec;

use super::bounds::Region;
use super::callbacks::{Key, callback};
use super::held::Held;
use super::kind::{Kind, length, overwrite};
use super::result_type::ResultType;
use crate::builtins::arrays::size_argument;
use crate::value::{Heap, NIL, Result, Value, sym};
use crate::vm::{Vm, builtins};

/// The elements of several sequences, as far as the shortest goes. They are rooted.
struct Columns {
    columns: SmallVec<[Held; 2]>,
    length: usize,
}

impl Columns {
    fn new(heap: &mut Heap, sequences: &[Value], limit: Option<usize>) -> Result<Columns> {
        // A circular list may stand beside a sequence that ends.
        let lengths = sequences.iter().filter_map(|&sequence| length(heap, sequence).ok());
        let shortest = lengths.chain(limit).min();
        let columns = sequences.iter().map(|&sequence| match shortest {
            Some(count) => Held::part(heap, sequence, 0..count),
            None => Held::elements(heap, sequence),
        });
        let columns = columns.collect::<Result<_>>()?;
        Ok(Columns { columns, length: shortest.unwrap_or(0) })
    }

    #[inline]
    fn call(&self, vm: &mut Vm, function: Value, row: usize) -> Result {
        if let [only] = &self.columns[..] {
            return vm.call(function, &[only.get(&vm.heap, row)]);
        }
        let arguments: SmallVec<[Value; 4]> =
            self.columns.iter().map(|it| it.get(&vm.heap, row)).collect();
        vm.call(function, &arguments)
    }

    /// The rooted results of calling `function` on each row.
    fn map(&self, vm: &mut Vm, function: Value) -> Result<Vec<Value>> {
        (0..self.length)
            .map(|row| self.call(vm, function, row).map(|it| vm.heap.root(it)))
            .collect()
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
    items: Held,
    key: Key,
    region: Region,
    mut total: Option<Value>,
) -> Result {
    let (operator, mut indices) = (vm.builtin_symbol(function), 0..items.length);
    while let Some(index) = region.next(&mut indices) {
        let item = key.of(vm, items.get(&vm.heap, index), [total.into()])?;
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
        let (result_type, size) = (ResultType::new(vm, r#type)?, size_argument(&vm.heap, size)?);
        vm.heap.reserve(size.saturating_mul(2))?;
        let element = initial_element.unwrap_or_else(|| result_type.filler(vm));
        result_type.build(vm, vec![element; size])
    }

    /// A new sequence of `type`, such as 'string or 'list, with the elements of all the sequences.
    "concatenate" (r#type &rest sequences) |vm| {
        let result_type = ResultType::new(vm, r#type)?;
        let total: usize = sequences.iter().map(|&it| length(&vm.heap, it)).sum::<Result<_>>()?;
        vm.heap.reserve(total.saturating_mul(2))?;
        let mut joined = Vec::with_capacity(total);
        for &sequence in sequences {
            match vm.heap.vector_items(sequence) {
                Some(items) => joined.extend(items.iter()),
                None => joined.extend(vm.heap.elements(sequence)),
            }
        }
        result_type.build(vm, joined)
    }

    /// A sequence of `type` that holds the results of calling `function` on the first elements of
    /// the sequences, then on the second, and so on. With the type NIL, the results are dropped.
    "map" (r#type function sequence &rest more) |vm| {
        let result_type = r#type.non_nil().map(|it| ResultType::new(vm, it)).transpose()?;
        let function = callback(vm, function)?;
        let mut sequences = SmallVec::<[Value; 4]>::from_slice(more);
        sequences.insert(0, sequence);
        let columns = Columns::new(&mut vm.heap, &sequences, None)?;
        if let Some(result_type) = result_type {
            let results = columns.map(vm, function)?;
            return result_type.build(vm, results);
        }
        (0..columns.length).try_fold(NIL, |_, row| columns.call(vm, function, row).map(|_| NIL))
    }

    /// Like `map`, but it stores the results in `target`, as many as there is room for.
    "map-into" (target function &rest sequences) |vm| {
        Kind::of(&vm.heap, target)?;
        let function = callback(vm, function)?;
        let room = vm.heap.array_items(target).map_or_else(|| length(&vm.heap, target), |it| Ok(it.len()))?;
        let results = Columns::new(&mut vm.heap, sequences, Some(room))?.map(vm, function)?;
        overwrite(&mut vm.heap, target, 0, &results)?;
        vm.heap.set_fill_pointer(target, results.len());
        Ok(target)
    }

    /// Combines the elements of `sequence` two at a time: (reduce #'+ '(1 2 3)) is (+ (+ 1 2) 3).
    "reduce" (function sequence &key key from_end start end initial_value) |vm| {
        let (function, key) = (callback(vm, function)?, Key::new(vm, key)?);
        let region = Region::new(start, end, from_end);
        let items = if region.is_plain() {
            Held::elements(&mut vm.heap, sequence)?
        } else {
            region.range(&vm.heap, sequence).and_then(|range| Held::part(&mut vm.heap, sequence, range))?
        };
        reduce(vm, function, items, key, region, initial_value)
    }
}
