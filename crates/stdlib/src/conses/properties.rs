//! Property lists.

use runtime::builtins;
use runtime::value::{Error, Heap, ListCursor, NIL, Result, Value};

/// The first tail of `plist` whose indicator is wanted, and the cons before it (or NIL).
fn find_tail(heap: &Heap, plist: Value, wanted: &[Value]) -> Result<(Value, Value)> {
    let (mut cursor, mut before) = (ListCursor::new(plist), NIL);
    loop {
        let tail = cursor.rest;
        let Some(indicator) = cursor.next(heap)? else { return Ok((NIL, before)) };
        let value_cell = cursor.rest;
        if cursor.next(heap)?.is_none() {
            return Err(Error::wrong_type(value_cell, "cons")
                .saying("The property list ~S has an odd number of elements.", &[plist]));
        }
        if wanted.contains(&indicator) {
            return Ok((tail, before));
        }
        before = value_cell;
    }
}

builtins! {
    /// The value that follows `indicator` in `plist`, or else `default`.
    "getf" (plist indicator &optional default) |heap| {
        heap.find_property(plist, indicator)?.map_or(Ok(default.into()), |cell| heap.car(cell))
    }

    /// The first of `indicators` that `plist` has, its value, and the tail that starts with it.
    "get-properties" (plist indicators) |vm| {
        let (tail, _) = find_tail(&vm.heap, plist, &vm.heap.to_vec(indicators)?)?;
        let found = [vm.heap.car(tail)?, vm.heap.car(vm.heap.cdr(tail)?)?, tail];
        vm.values(&found)
    }

    /// Gives `indicator` a value in `plist`, and returns the list, which may have a new head.
    "%plist-with" (plist indicator value) |heap| { heap.put_property(plist, indicator, value) }

    /// Cuts `indicator` out of `plist`. Returns the list, and whether it had that property.
    "%plist-without" (plist indicator) |vm| {
        let (tail, before) = find_tail(&vm.heap, plist, &[indicator])?;
        if tail.is_nil() {
            return vm.values(&[plist, NIL]);
        }
        let after = vm.heap.cdr(vm.heap.cdr(tail)?)?;
        let shortened =
            if before.is_nil() { after } else { vm.heap.set_cdr(before, after).map(|()| plist)? };
        vm.values(&[shortened, true.into()])
    }
}
