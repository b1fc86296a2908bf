//! Making arrays, and changing their shape.

use super::RANK_LIMIT;
use super::element_type::{default_element, upgrade};
use super::fill_pointers::fill_pointer_within;
use super::indices::{natural_number, size_argument};
use super::properties::{self, Dimensions, all_items, dimension_list, is_adjustable};
use crate::sequences::{Elements, append_items, items, length};
use runtime::builtins;
use runtime::value::{Array, ElementType, Error, Heap, ListCursor, Result, T, Value};

fn parse_dimensions(heap: &Heap, designator: Value, element: ElementType) -> Result<Dimensions> {
    let (mut dimensions, mut cursor) = (Dimensions::new(), ListCursor::new(designator));
    if !designator.is_list() {
        dimensions.push(size_argument(heap, designator)?);
    }
    while designator.is_list()
        && let Some(size) = cursor.next(heap)?
    {
        if dimensions.len() + 1 == RANK_LIMIT {
            let control = "An array cannot have more than ~D dimensions.";
            return Err(Error::simple(control, &[dimensions.len().into()]));
        }
        dimensions.push(size_argument(heap, size).map_err(|error| match size {
            _ if size.is_nil() || !(size.is_symbol() || size.is_cons()) => error,
            _ => error.with_help(
                "if the list is quoted, nothing in it is evaluated: write (list rows columns)",
            ),
        })?);
    }
    // An empty axis does not excuse the others, which a printer or a loop would still go through.
    let size = dimensions.iter().fold(1, |total: usize, &size| total.saturating_mul(size.max(1)));
    heap.reserve_vector(element, size)?;
    Ok(dimensions)
}

/// A simple vector, all of whose elements are `given`. It is wider than `element` if that is.
#[inline(always)]
pub(crate) fn filled_vector(
    heap: &mut Heap,
    element: ElementType,
    length: usize,
    given: Option<Value>,
) -> Result {
    /// The next safe point is soon enough to notice that a vector as short as this was too much.
    const SHORT: usize = 256;
    let filler = given.unwrap_or_else(|| default_element(heap, element));
    let element = heap.element_type_for(element, &[filler])?;
    if length > SHORT {
        heap.reserve_vector(element, length)?;
    }
    Ok(heap.filled_vector(element, length, filler))
}

/// Where the elements of an array come from.
#[derive(Clone, Copy)]
enum Contents {
    Each(Option<Value>),
    Nested(Value),
    Displaced { target: Value, offset: usize },
}

impl Contents {
    fn new(heap: &Heap, [element, nested, target, offset]: [Option<Value>; 4]) -> Result<Contents> {
        let offset = offset.map_or(Ok(0), |offset| natural_number(heap, offset))?;
        match (element, nested, target.and_then(Value::non_nil)) {
            (None, None, Some(target)) => Ok(Contents::Displaced { target, offset }),
            (.., None) if offset > 0 => {
                Err(Error::simple(":DISPLACED-INDEX-OFFSET needs :DISPLACED-TO as well.", &[]))
            }
            (None, Some(nested), None) => Ok(Contents::Nested(nested)),
            (element, None, None) => Ok(Contents::Each(element)),
            _ => Err(Error::simple(
                "Give only one of :INITIAL-ELEMENT, :INITIAL-CONTENTS and :DISPLACED-TO.",
                &[],
            )),
        }
    }

    /// An array with these contents and no fill pointer. It is wider than `element` if they are.
    fn into_array<'a>(
        self,
        heap: &mut Heap,
        element: ElementType,
        dimensions: &'a [usize],
    ) -> Result<Array<'a>> {
        let size = dimensions.iter().product();
        let storage = match self {
            Contents::Each(given) => filled_vector(heap, element, size, given)?,
            Contents::Nested(nested) => {
                let mut items = Elements::new();
                flatten(heap, nested, dimensions, 0, &mut items)?;
                heap.new_vector(heap.element_type_for(element, &items)?, &items)
            }
            Contents::Displaced { target, offset } => {
                check_displacement(heap, element, size, target, offset)?;
                let plain = Array::simple(dimensions, target);
                return Ok(Array { adjustable: true, displacement: Some(offset), ..plain });
            }
        };
        Ok(Array::simple(dimensions, storage))
    }
}

fn flatten(
    heap: &mut Heap,
    nested: Value,
    dimensions: &[usize],
    axis: usize,
    flat: &mut Elements,
) -> Result<()> {
    let Some(&size) = dimensions.get(axis) else {
        flat.push(nested);
        return Ok(());
    };
    let length = length(heap, nested)?;
    if length != size {
        return Err(Error::simple(
            "The :INITIAL-CONTENTS do not fit the dimensions ~S: ~S has ~D element~:P, not ~D.",
            &[dimension_list(heap, dimensions), nested, length.into(), size.into()],
        ));
    }
    if axis + 1 == dimensions.len() {
        return append_items(heap, nested, flat);
    }
    items(heap, nested)?
        .iter()
        .try_for_each(|&part| flatten(heap, part, dimensions, axis + 1, flat))
}

/// Makes sure that `array` can hold all that one of the type `element` can, if the two types
/// would be the same on CLISP. Otherwise the error is `control`, given the two types.
fn reconcile(
    heap: &mut Heap,
    array: Value,
    element: ElementType,
    control: &'static str,
) -> Result<()> {
    let own = properties::element_type(heap, array)?;
    if heap.widest(own) != heap.widest(element) {
        let types = [element, own].map(|it| heap.element_specifier(it));
        return Err(Error::simple(control, &types));
    }
    if own == element || own == heap.widest(own) { Ok(()) } else { heap.widen(array) }
}

fn check_displacement(
    heap: &mut Heap,
    element: ElementType,
    size: usize,
    target: Value,
    offset: usize,
) -> Result<()> {
    let control = "An array of element type ~S cannot be displaced to one of element type ~S.";
    reconcile(heap, target, element, control)?;
    let available = all_items(heap, target)?.len();
    if offset.saturating_add(size) > available {
        let message = format!(
            "The :DISPLACED-TO array is too small: it has {available} elements, and {size} are \
             needed from the offset {offset}."
        );
        return Err(Error::plain("SIMPLE-ERROR", message));
    }
    Ok(())
}

fn set_fill_pointer(heap: &Heap, array: &mut Array, given: Value) -> Result<()> {
    let &[size] = array.dimensions else {
        return Err(Error::simple("Only a one-dimensional array can have a fill pointer.", &[]));
    };
    let position = if given == T { size } else { fill_pointer_within(heap, given, size)? };
    (array.fill_pointer, array.adjustable) = (Some(position), true);
    Ok(())
}

/// An array, a row-major index, and the dimensions of the part that begins there.
type Part<'a> = (Value, usize, &'a [usize]);

/// Copies the elements whose subscripts are valid in both parts.
fn copy_overlap(heap: &mut Heap, (old, from, old_shape): Part, (new, to, new_shape): Part) {
    let [old_size, new_size] = [old_shape, new_shape].map(|shape| shape.iter().product::<usize>());
    if old_shape.len() <= 1 || old_size == 0 || new_size == 0 {
        let range = from..from + old_size.min(new_size);
        // The two types differ if the new array's :INITIAL-ELEMENT has widened it.
        if heap.copy_items(old, range.clone(), new, to).is_none() {
            let values = heap.values_in(old, range).unwrap_or_default();
            heap.set_items(new, to, &values);
        }
        return;
    }
    let (old_row, new_row) = (old_size / old_shape[0], new_size / new_shape[0]);
    for row in 0..old_shape[0].min(new_shape[0]) {
        let source = (old, from + row * old_row, &old_shape[1..]);
        copy_overlap(heap, source, (new, to + row * new_row, &new_shape[1..]));
    }
}

/// Gives `new` the fill pointer that is asked for, or else the one that `old` has.
fn carry_fill_pointer(
    heap: &Heap,
    old: Value,
    new: &mut Array,
    given: Option<Value>,
) -> Result<()> {
    match (heap.array(old).and_then(|header| header.fill_pointer), given.and_then(Value::non_nil)) {
        (Some(_), Some(given)) => set_fill_pointer(heap, new, given),
        (Some(current), None) => set_fill_pointer(heap, new, current.into()),
        (None, Some(_)) => Err(Error::wrong_type(old, "(satisfies array-has-fill-pointer-p)")
            .saying("ADJUST-ARRAY cannot give a fill pointer to an array that has none.", &[])),
        (None, None) => Ok(()),
    }
}

/// Makes the adjustable array `old` become `new`.
fn replace_header(heap: &mut Heap, old: Value, new: Array) -> Result {
    let mut chain = std::iter::successors(Some(new.storage), |&it| Some(heap.array(it)?.storage));
    if chain.any(|target| target == old) {
        return Err(Error::simple("An array cannot be displaced to itself, even indirectly.", &[]));
    }
    heap.set_array(old, Array { adjustable: true, ..new });
    Ok(old)
}

builtins! {
    /// A new simple vector of the objects.
    "vector" (&rest objects) |heap| { Ok(heap.new_vector(ElementType::Any, objects)) }

    /// A new array. `dimensions` is a length, or a list such as (rows columns).
    "make-array" (dimensions &key element_type initial_element initial_contents adjustable
                  fill_pointer displaced_to displaced_index_offset) |vm| {
        let element = element_type.map_or(Ok(ElementType::Any), |it| upgrade(vm, it))?;
        if let Some(length) = dimensions.as_index()
            && (initial_contents.or(adjustable).or(fill_pointer).or(displaced_to))
                .or(displaced_index_offset)
                .is_none()
        {
            return filled_vector(&mut vm.heap, element, length, initial_element);
        }
        let dimensions = parse_dimensions(&vm.heap, dimensions, element)?;
        let sources = [initial_element, initial_contents, displaced_to, displaced_index_offset];
        let mut array = Contents::new(&vm.heap, sources)?.into_array(&mut vm.heap, element, &dimensions)?;
        array.adjustable |= adjustable.is_some_and(Value::is_true);
        if let Some(given) = fill_pointer.and_then(Value::non_nil) {
            set_fill_pointer(&vm.heap, &mut array, given)?;
        }
        Ok(vm.heap.new_array(array))
    }

    /// An array with the elements of `array` and new dimensions. It is `array` itself only if
    /// that is adjustable.
    "adjust-array" (array dimensions &key element_type initial_element initial_contents
                    fill_pointer displaced_to displaced_index_offset) |vm| {
        if let Some(specifier) = element_type {
            let control = "ADJUST-ARRAY cannot change the element type to ~S: it is ~S.";
            let wanted = upgrade(vm, specifier)?;
            reconcile(&mut vm.heap, array, wanted, control)?;
        }
        let element = properties::element_type(&vm.heap, array)?;
        let old_shape = properties::dimensions(&vm.heap, array)?;
        let shape = parse_dimensions(&vm.heap, dimensions, element)?;
        if old_shape.len() != shape.len() {
            let control = "ADJUST-ARRAY cannot change the number of dimensions: ~:S became ~S.";
            return Err(Error::simple(control, &[dimension_list(&mut vm.heap, &old_shape), dimensions]));
        }
        let sources = [initial_element, initial_contents, displaced_to, displaced_index_offset];
        let contents = Contents::new(&vm.heap, sources)?;
        let mut new = contents.into_array(&mut vm.heap, element, &shape)?;
        if let Contents::Each(_) = contents {
            all_items(&vm.heap, array)?;
            copy_overlap(&mut vm.heap, (array, 0, &old_shape), (new.storage, 0, &shape));
        }
        carry_fill_pointer(&vm.heap, array, &mut new, fill_pointer)?;
        if is_adjustable(&vm.heap, array) {
            return replace_header(&mut vm.heap, array, new);
        }
        Ok(vm.heap.new_array(new))
    }
}
