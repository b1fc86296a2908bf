//! Asking about an array.

use smallvec::SmallVec;

use super::indices::{index_out_of_range, not_an_index};
use runtime::builtins;
use runtime::value::{ElementType, Error, Heap, Items, NIL, Object, Result, Value};

pub(super) type Dimensions = SmallVec<[usize; 2]>;

#[cold]
pub(super) fn not_an_array(object: Value) -> Error {
    let error = Error::wrong_type(object, "array");
    if object.is_cons() { error.with_help("index a list with `nth` or `elt`") } else { error }
}

#[inline]
pub(super) fn dimensions(heap: &Heap, array: Value) -> Result<Dimensions> {
    with_dimensions(heap, array, |dimensions| dimensions.iter().copied().collect())
}

/// Looks at the dimensions of an array without copying them.
#[inline(always)]
pub(super) fn with_dimensions<V>(
    heap: &Heap,
    array: Value,
    look: impl FnOnce(&[usize]) -> V,
) -> Result<V> {
    match heap.object(array) {
        Some(Object::Vector(items)) => Ok(look(&[items.len()])),
        Some(Object::Array(header)) => Ok(look(header.dimensions)),
        _ => Err(not_an_array(array)),
    }
}

#[inline]
pub(super) fn total_size(heap: &Heap, array: Value) -> Result<usize> {
    with_dimensions(heap, array, |dimensions| dimensions.iter().product())
}

#[inline]
pub(super) fn element_type(heap: &Heap, array: Value) -> Result<ElementType> {
    heap.element_type(array).ok_or_else(|| not_an_array(array))
}

/// Every element in row-major order, whatever the fill pointer.
pub(super) fn all_items(heap: &Heap, array: Value) -> Result<Items<'_>> {
    let items = heap.array_items(array).ok_or_else(|| not_an_array(array))?;
    match heap.array(array) {
        Some(header) if items.len() < header.total_size() => Err(displaced_too_far()),
        _ => Ok(items),
    }
}

#[cold]
pub(super) fn displaced_too_far() -> Error {
    Error::simple("This array is displaced to one that has since become too small for it.", &[])
}

pub(super) fn dimension_list(heap: &mut Heap, dimensions: &[usize]) -> Value {
    dimensions.iter().rfold(NIL, |rest, &size| heap.cons(size.into(), rest))
}

/// The element type of a simple array of one dimension.
pub(super) fn simple_vector_type(heap: &Heap, object: Value) -> Option<ElementType> {
    match heap.array(object) {
        Some(array) if array.adjustable || array.dimensions.len() != 1 => None,
        _ => heap.element_type(object),
    }
}

/// Every array with a fill pointer or a displacement is adjustable, and no other is.
pub(super) fn is_adjustable(heap: &Heap, array: Value) -> bool {
    heap.array(array).is_some_and(|header| header.adjustable)
}

#[cold]
fn no_such_axis(heap: &mut Heap, array: Value, axis: Value) -> Error {
    if !axis.is_fixnum() {
        return not_an_index(heap, axis);
    }
    let dimensions = heap.dimensions(array).unwrap_or_default();
    let control = "There is no axis ~D in an array with the dimensions ~:S.";
    index_out_of_range(axis, dimensions.len())
        .saying(control, &[axis, dimension_list(heap, &dimensions)])
}

builtins! {
    /// True if `object` is an array of any rank; vectors and strings are.
    "arrayp" (object) |heap| { Ok(heap.element_type(object).is_some().into()) }

    /// True if `object` is a one-dimensional array.
    "vectorp" (object) |heap| { Ok(heap.vector_items(object).is_some().into()) }

    /// True if `object` is a vector for any objects that has a fixed length.
    "simple-vector-p" (object) |heap| {
        Ok((simple_vector_type(heap, object) == Some(ElementType::Any)).into())
    }

    /// True if `object` is a vector of bits.
    "bit-vector-p" (object) |heap| {
        let holds_bits = heap.element_type(object) == Some(ElementType::Bit);
        Ok((holds_bits && heap.vector_items(object).is_some()).into())
    }

    /// True if `object` is a vector of bits that has a fixed length.
    "simple-bit-vector-p" (object) |heap| {
        Ok((simple_vector_type(heap, object) == Some(ElementType::Bit)).into())
    }

    /// How many dimensions `array` has.
    "array-rank" (array) |heap| { with_dimensions(heap, array, |dimensions| dimensions.len().into()) }

    /// A list of the size of `array` along each axis.
    "array-dimensions" (array) |heap| {
        let dimensions = dimensions(heap, array)?;
        Ok(dimension_list(heap, &dimensions))
    }

    /// The size of `array` along `axis`: 0 for its rows, 1 for its columns.
    "array-dimension" (array axis) |heap| {
        let size = with_dimensions(heap, array, |sizes| sizes.get(axis.as_index()?).copied())?;
        size.map_or_else(|| Err(no_such_axis(heap, array, axis)), |size| Ok(size.into()))
    }

    /// How many elements `array` has, whatever its fill pointer.
    "array-total-size" (array) |heap| { total_size(heap, array).map(Value::from) }

    /// True if `adjust-array` changes `array` itself, and does not make a new one.
    "adjustable-array-p" (array) |heap| {
        element_type(heap, array).map(|_| is_adjustable(heap, array).into())
    }

    /// True if `array` has a fill pointer.
    "array-has-fill-pointer-p" (array) |heap| {
        element_type(heap, array)?;
        Ok(heap.array(array).is_some_and(|header| header.fill_pointer.is_some()).into())
    }

    /// The array that `array` is displaced to and the offset into it, or NIL and 0.
    "array-displacement" (array) |vm| {
        element_type(&vm.heap, array)?;
        let displacement = vm.heap.array(array).and_then(|it| Some((it.storage, it.displacement?)));
        let (target, offset) = displacement.unwrap_or((NIL, 0));
        vm.values(&[target, offset.into()])
    }
}
