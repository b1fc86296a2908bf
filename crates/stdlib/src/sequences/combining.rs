//! Making a sequence or a value out of other sequences.

use smallvec::SmallVec;

use super::bounds::Region;
use super::callbacks::{Key, callback};
use super::held::{Held, holding};
use super::kind::{Kind, length, overwrite};
use super::result_type::ResultType;
use super::walk::Walk;
use crate::arrays::size_argument;
use runtime::builtins;
use runtime::value::{ElementType, Heap, NIL, Result, Value, sym};
use runtime::vm::Vm;

/// Calls `function` on the first elements of the sequences, then on the second, and so on, at most
/// `limit` times. Each result goes to `take`.
#[inline(always)]
fn map(
    vm: &mut Vm,
    function: Value,
    sequences: &[Value],
    limit: usize,
    mut take: impl FnMut(&mut Heap, Value) -> Result<()>,
) -> Result<()> {
    let walks = sequences.iter().map(|&sequence| Walk::new(&mut vm.heap, sequence, Region::ALL));
    let mut walks: SmallVec<[Walk; 2]> = walks.collect::<Result<_>>()?;
    let mut arguments = SmallVec::<[Value; 4]>::from_elem(NIL, walks.len());
    for _ in 0..limit {
        let mark = vm.heap.root_count();
        for (walk, argument) in walks.iter_mut().zip(&mut arguments) {
            let Some((_, element)) = walk.next(&mut vm.heap)? else { return Ok(()) };
            *argument = element;
            vm.heap.root(walk.held());
        }
        let result = vm.call(function, &arguments)?;
        vm.heap.release_roots(mark);
        take(&mut vm.heap, result)?;
    }
    Ok(())
}

/// The results of [`map`], which are rooted.
fn mapped(vm: &mut Vm, function: Value, sequences: &[Value], limit: usize) -> Result<Vec<Value>> {
    let mut results = Held::new(&vm.heap);
    map(vm, function, sequences, limit, |heap, result| {
        results.push(heap, result);
        heap.reserve(results.length)
    })?;
    Ok(results.values(&vm.heap).to_vec())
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
    sequence: Value,
    key: Key,
    region: Region,
    mut total: Option<Value>,
) -> Result {
    let (operator, mut walk) =
        (vm.builtin_symbol(function), Walk::new(&mut vm.heap, sequence, region)?);
    while let Some((_, element)) = walk.next(&mut vm.heap)? {
        let item = key.of(vm, element, [total.into(), walk.held()])?;
        let mut call = |pair: [Value; 2]| holding(vm, [walk.held()], |vm| vm.call(function, &pair));
        total = Some(match total {
            None => item,
            Some(total) => match on_fixnums(operator, total, item) {
                Some(result) => result,
                None if region.is_backward => call([item, total])?,
                None => call([total, item])?,
            },
        });
    }
    total.map_or_else(|| vm.call(function, &[]), Ok)
}

/// A vector of the `length` elements of some sequences, if all are vectors of the type `element`.
fn join(heap: &mut Heap, element: ElementType, vectors: &[Value], length: usize) -> Option<Value> {
    if vectors.iter().any(|&vector| heap.element_type(vector) != Some(element)) {
        return None;
    }
    let joined = heap.filled_vector(element, length, Value::fixnum(0));
    vectors.iter().try_fold(0, |start, &vector| {
        let count = heap.vector_items(vector)?.len();
        heap.copy_items(vector, 0..count, joined, start).map(|()| start + count)
    })?;
    Some(joined)
}

builtins! {
    /// `object`, which must be a sequence.
    "%sequence" (object) |heap| { Kind::of(heap, object).map(|_| object) }

    /// A sequence of the same kind as `model` with the elements of `list`.
    "%sequence-like" (model list) |heap| {
        if model.is_list() {
            return Ok(list);
        }
        let items = heap.to_vec(list)?;
        Kind::of(heap, model)?.build(heap, items)
    }

    /// A new sequence of `type` with `size` elements, each `initial-element`.
    "make-sequence" (r#type size &key initial_element) |vm| {
        let (result_type, size) = (ResultType::new(vm, r#type)?, size_argument(&vm.heap, size)?);
        result_type.filled(vm, size, initial_element)
    }

    /// A new sequence of `type`, such as 'string or 'list, with the elements of all the sequences.
    "concatenate" (r#type &rest sequences) |vm| {
        let result_type = ResultType::new(vm, r#type)?;
        let total: usize = sequences.iter().map(|&it| length(&vm.heap, it)).sum::<Result<_>>()?;
        vm.heap.reserve(total.saturating_mul(2))?;
        if let Some(joined) = result_type.any_vector().and_then(|it| join(&mut vm.heap, it, sequences, total)) {
            return Ok(joined);
        }
        let mut joined = Vec::with_capacity(total);
        for &sequence in sequences {
            match vm.heap.vector_values(sequence) {
                Some(items) => joined.extend(items),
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
        if let Some(result_type) = result_type {
            let results = mapped(vm, function, &sequences, usize::MAX)?;
            return result_type.build(vm, results);
        }
        map(vm, function, &sequences, usize::MAX, |_, _| Ok(())).map(|()| NIL)
    }

    /// Like `map`, but it stores the results in `target`, as many as there is room for.
    "map-into" (target function &rest sequences) |vm| {
        Kind::of(&vm.heap, target)?;
        let function = callback(vm, function)?;
        let room = vm.heap.array_items(target).map_or_else(|| length(&vm.heap, target), |it| Ok(it.len()))?;
        let results = mapped(vm, function, sequences, room)?;
        overwrite(&mut vm.heap, target, 0, &results)?;
        vm.heap.set_fill_pointer(target, results.len());
        Ok(target)
    }

    /// Combines the elements of `sequence` two at a time: (reduce #'+ '(1 2 3)) is (+ (+ 1 2) 3).
    "reduce" (function sequence &key key from_end start end initial_value) |vm| {
        let (function, key) = (callback(vm, function)?, Key::new(vm, key)?);
        reduce(vm, function, sequence, key, Region::new(start, end, from_end), initial_value)
    }
}
