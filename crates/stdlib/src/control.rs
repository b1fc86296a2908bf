//! Calling, comparing, and the run-time halves of the special operators.

use runtime::builtins;
use runtime::value::{
    Equality, Error, ErrorKind, Halt, Heap, ListCursor, NIL, Result, Span, UNBOUND, Value, sym,
};
use runtime::vm::{Event, Vm, match_keywords};

builtins! {
    /// Calls `function` with the arguments.
    "funcall" (function &rest arguments) |vm| { vm.call_for_values(function, arguments) }

    /// Calls `function` with the arguments, the last of which is a list of more.
    "apply" (function argument &rest more) |vm| {
        let mut arguments = [&[argument], more].concat();
        let list = arguments.pop().into();
        arguments.extend(vm.heap.to_vec(list)?);
        vm.call_for_values(function, &arguments)
    }

    /// Returns each of the objects, as multiple values.
    "values" (&rest objects) |vm| { vm.values(objects) }

    /// Returns each element of `list`, as multiple values.
    "values-list" (list) |vm| {
        let values = crate::sequences::items(&mut vm.heap, list.expect_list()?)?;
        vm.values(&values)
    }

    /// Returns `object`.
    "identity" (object) |_| { Ok(object) }

    /// True if `object` is false.
    "not" (object) |_| { Ok(object.is_nil().into()) }

    /// True if `object` is the empty list.
    "null" (object) |_| { Ok(object.is_nil().into()) }

    /// True if `object` is a function.
    "functionp" (object) |_| { Ok(object.is_function().into()) }

    /// True if `object` is a function: every function is compiled.
    "compiled-function-p" (object) |_| { Ok(object.is_function().into()) }

    /// True if `object` is a fixnum.
    "%fixnump" (object) |_| { Ok(object.is_fixnum().into()) }

    /// True if `x` and `y` are the same object.
    "eq" (x y) |_| { Ok((x == y).into()) }

    /// True if `x` and `y` are the same object, or numbers of the same type and value.
    "eql" (x y) |heap| { Ok(heap.eql(x, y).into()) }

    /// True if `x` and `y` are `eql`, or are lists, strings or bit vectors with equal contents.
    "equal" (x y) |heap| { Ok(heap.same(Equality::Equal, x, y)?.into()) }

    /// Like `equal`, but it ignores case and the types of numbers, and looks inside arrays,
    /// structures and hash tables.
    "equalp" (x y) |heap| { Ok(heap.same(Equality::Equalp, x, y)?.into()) }

    /// The place of the innermost handler on the dynamic stack, or NIL.
    "%innermost-handler" () |vm| { Ok(vm.innermost_handler().into()) }

    /// The key and the function of the handler at `place`, and the place of the next or NIL.
    "%handler" (place) |vm| {
        let (key, function, outer) = vm.handler(place.expect_index()?).unwrap_or((NIL, NIL, None));
        vm.values(&[key, function, outer.into()])
    }

    /// Throws the values to the catcher that lies under the handler at `place` + 1.
    "%unwind-to" (place &rest values) |vm| {
        let target = place.expect_index()?;
        vm.handler(target + 1).ok_or_else(|| Error::wrong_type(place, "null"))?;
        Err(ErrorKind::Transfer { target, values: values.to_vec() }.into())
    }

    /// Ends the program with a report of `condition`.
    "%report-unhandled" (condition) |vm| { halt(vm, Event::Unhandled, condition) }

    /// Likewise, but a debugger may have it return.
    "%report-break" (condition) |vm| { halt(vm, Event::Break, condition) }

    /// Marks `form` as ours, so that its operator keeps its standard meaning.
    "%library-form" (form) |heap| {
        heap.set_origin(form, Span::LIBRARY_TEMPLATE);
        Ok(form)
    }

    /// Makes `form` count as written where `model` was.
    "%form-like" (form model) |heap| {
        heap.origin(model).into_iter().for_each(|span| heap.set_origin(form, span));
        Ok(form)
    }

    /// The operands of a macro call. A compiler macro may be given `(funcall #'name ...)`.
    "%macro-operands" (form) |heap| {
        let operands = heap.cdr(form)?;
        if heap.car(form)? == sym::FUNCALL { heap.cdr(operands) } else { Ok(operands) }
    }

    /// Returns `list`, if it has from `least` to `most` elements. NIL is no limit.
    "%check-shape" (list least most owner pattern) |heap| {
        if has_shape(heap, list, least.expect_index()?, most.as_index())? {
            return Ok(list);
        }
        let control = "~S expects ~(~:A~), but was given ~:S.";
        Err(Error::program(control, &[owner, pattern, list]))
    }

    /// Checks that `plist` has only the known keywords.
    "%check-keywords" (plist known allows_others owner) |heap| {
        let (given, known) = (heap.to_vec(plist)?, heap.to_vec(known)?);
        known.iter().try_for_each(|keyword| keyword.expect_symbol().map(drop))?;
        let mut found = vec![UNBOUND; known.len()];
        match_keywords(heap, owner, &known, allows_others.is_true(), &given, &mut found).map(|()| NIL)
    }

    /// The cons of `plist` that holds the value of `indicator`, or NIL.
    "%find-property" (plist indicator) |heap| { Ok(heap.find_property(plist, indicator)?.into()) }
}

/// Ends the program, unless a debugger has it go on.
fn halt(vm: &mut Vm, event: fn(Value) -> Event<'static>, condition: Value) -> Result {
    if vm.notify(event(condition))? {
        return Ok(NIL);
    }
    crate::expanders::note_unhandled(vm, condition);
    Err(Halt::Unhandled.into())
}

fn has_shape(heap: &Heap, list: Value, least: usize, most: Option<usize>) -> Result<bool> {
    let (mut cursor, mut count) = (ListCursor::new(list), 0);
    while count < most.unwrap_or(least) && cursor.next_of_dotted(heap)?.is_some() {
        count += 1;
    }
    Ok(count >= least && (most.is_none() || cursor.rest.is_nil()))
}
