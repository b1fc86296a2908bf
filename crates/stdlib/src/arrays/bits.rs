//! Logical operations on whole bit arrays.

use super::access::bit_array;
use super::properties::{all_items, dimension_list, dimensions};
use runtime::builtins;
use runtime::value::{Array, ElementType, Error, Heap, NIL, Result, T, Value};

/// Combines two bit arrays. The result goes in a new array for NIL, and in `first` for T.
fn combine(
    heap: &mut Heap,
    [first, second]: [Value; 2],
    result: Option<Value>,
    operation: impl Fn(u64, u64) -> u64,
) -> Result {
    let target = match result {
        None | Some(NIL) => None,
        Some(T) => Some(first),
        given => given,
    };
    let shape = dimensions(heap, bit_array(heap, first)?)?;
    for other in [second].into_iter().chain(target) {
        let other_shape = dimensions(heap, bit_array(heap, other)?)?;
        if other_shape != shape {
            let shapes = [dimension_list(heap, &shape), dimension_list(heap, &other_shape)];
            return Err(Error::simple(
                "The bit arrays differ in dimensions: ~:S and ~:S.",
                &shapes,
            ));
        }
        all_items(heap, other)?;
    }
    let size = all_items(heap, first)?.len();
    let target = target.unwrap_or_else(|| {
        let storage = heap.filled_vector(ElementType::Bit, size, Value::fixnum(0));
        heap.new_array(Array::simple(&shape, storage))
    });
    if heap.combine_bits([first, second, target], &operation).is_none() {
        let pairs = all_items(heap, first)?.bit_words().zip(all_items(heap, second)?.bit_words());
        let words: Vec<_> = pairs.map(|(a, b)| operation(a, b)).collect();
        heap.set_bits(target, 0..size, words.into_iter());
    }
    Ok(target)
}

builtins! {
    /// The bits set in both `a` and `b`. They go in `result` if it is an array, or in `a` for T.
    "bit-and" (a b &optional result) |heap| { combine(heap, [a, b], result, |a, b| a & b) }

    /// The bits set in `a` or `b`. `result` is as for `bit-and`.
    "bit-ior" (a b &optional result) |heap| { combine(heap, [a, b], result, |a, b| a | b) }

    /// The bits that differ between `a` and `b`. `result` is as for `bit-and`.
    "bit-xor" (a b &optional result) |heap| { combine(heap, [a, b], result, |a, b| a ^ b) }

    /// The bits that agree between `a` and `b`. `result` is as for `bit-and`.
    "bit-eqv" (a b &optional result) |heap| { combine(heap, [a, b], result, |a, b| !(a ^ b)) }

    /// The bits clear in `a` or `b`. `result` is as for `bit-and`.
    "bit-nand" (a b &optional result) |heap| { combine(heap, [a, b], result, |a, b| !(a & b)) }

    /// The bits clear in both `a` and `b`. `result` is as for `bit-and`.
    "bit-nor" (a b &optional result) |heap| { combine(heap, [a, b], result, |a, b| !(a | b)) }

    /// The bits clear in `a` and set in `b`. `result` is as for `bit-and`.
    "bit-andc1" (a b &optional result) |heap| { combine(heap, [a, b], result, |a, b| !a & b) }

    /// The bits set in `a` and clear in `b`. `result` is as for `bit-and`.
    "bit-andc2" (a b &optional result) |heap| { combine(heap, [a, b], result, |a, b| a & !b) }

    /// The bits clear in `a` or set in `b`. `result` is as for `bit-and`.
    "bit-orc1" (a b &optional result) |heap| { combine(heap, [a, b], result, |a, b| !a | b) }

    /// The bits set in `a` or clear in `b`. `result` is as for `bit-and`.
    "bit-orc2" (a b &optional result) |heap| { combine(heap, [a, b], result, |a, b| a | !b) }

    /// The bits clear in `a`. `result` is as for `bit-and`.
    "bit-not" (a &optional result) |heap| { combine(heap, [a, a], result, |a, _| !a) }
}
