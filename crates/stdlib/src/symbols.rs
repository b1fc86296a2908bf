//! Symbols: their names, values and property lists.

use super::numbers::{add, expect_natural};
use runtime::builtins;
use runtime::value::{Error, Heap, NIL, Namespace, Result, UNBOUND, Value, VariableKind, sym};
use runtime::vm::Vm;

/// Room for a prefix and a counter.
const USUAL_GENSYM_BYTES: usize = 24;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(BUILTINS);
    vm.define_variable("*gensym-counter*", Value::fixnum(1));
}

pub fn proclaim_special(vm: &mut Vm, symbol: Value) -> Result {
    let is_builtin_constant = [NIL, true.into()].contains(&symbol) || vm.heap.is_keyword(symbol);
    if is_builtin_constant || !symbol.is_symbol() {
        return Err(Error::program("~S cannot be the name of a variable.", &[symbol]));
    }
    vm.autoload(symbol, Namespace::Variable)?;
    (vm.hooks.may_define)(vm, symbol, sym::SPECIAL)?;
    vm.declare_variable(symbol, VariableKind::Special);
    Ok(symbol)
}

builtins! {
    /// True if `object` is a symbol.
    "symbolp" (object) |_| { Ok(object.is_symbol().into()) }

    /// True if `object` is a keyword.
    "keywordp" (object) |heap| { Ok(heap.is_keyword(object).into()) }

    /// The name of `symbol`, as a string.
    "symbol-name" (symbol) |heap| {
        // It is kept, because pattern matchers ask for the first letter of every symbol they meet.
        Ok(heap.info(symbol.expect_symbol()?, sym::NAME_STRING).non_nil().unwrap_or_else(|| {
            let name = heap.symbol(symbol).name.clone();
            let string = heap.new_string(&name);
            heap.set_info(symbol, sym::NAME_STRING, string);
            string
        }))
    }

    /// The home package of `symbol`, or NIL.
    "symbol-package" (symbol) |heap| { Ok(heap.symbol(symbol.expect_symbol()?).package) }

    /// A new symbol called `name`, in no package.
    "make-symbol" (name) |heap| {
        let name = heap.expect_text(name)?;
        Ok(heap.new_symbol(&name))
    }

    /// A new symbol in no package, named from a prefix (or a number) and a counter.
    "gensym" (&optional prefix_or_number) |heap| {
        let mut name = String::with_capacity(USUAL_GENSYM_BYTES);
        match prefix_or_number.and_then(|given| heap.string_items(given)) {
            Some(prefix) => name.extend(prefix.iter().map(|item| item.to_char())),
            None => name.push('G'),
        }
        match prefix_or_number.filter(|&given| !heap.is_string(given)) {
            Some(number) => push_natural(&mut name, heap, number)
                .map_err(|_| Error::wrong_type(number, "(or string unsigned-byte)"))?,
            None => {
                let counter = heap.special(sym::GENSYM_COUNTER);
                push_natural(&mut name, heap, counter)?;
                heap.symbol_mut(sym::GENSYM_COUNTER).value = add(heap, counter, Value::fixnum(1))?;
            }
        }
        Ok(heap.new_symbol(&name))
    }

    /// True if the variable `symbol` has a global or special value.
    "boundp" (symbol) |vm| {
        vm.autoload(symbol.expect_symbol()?, Namespace::Variable)?;
        Ok((vm.heap.symbol(symbol).value != UNBOUND).into())
    }

    /// The global or special value of `symbol`.
    "symbol-value" (symbol) |vm| { vm.symbol_value(symbol.expect_symbol()?) }

    /// Sets the global or special value of `symbol`.
    "(setf symbol-value)" (value symbol) |vm| { set(vm, symbol, value) }

    /// Sets the global or special value of `symbol`.
    "set" (symbol value) |vm| { set(vm, symbol, value) }

    /// Takes away the global or special value of `symbol`.
    "makunbound" (symbol) |vm| { set(vm, symbol, UNBOUND).map(|_| symbol) }

    /// Makes every binding of `symbol` special.
    "%proclaim-special" (symbol) |vm| { proclaim_special(vm, symbol) }

    /// True if every binding of `symbol` is special.
    "%special-p" (symbol) |heap| {
        Ok((heap.symbol(symbol.expect_symbol()?).kind == VariableKind::Special).into())
    }

    /// Forbids binding or setting `symbol`.
    "%proclaim-constant" (symbol) |vm| {
        vm.declare_variable(symbol.expect_symbol()?, VariableKind::Constant);
        Ok(symbol)
    }

    /// The property list of `symbol`.
    "symbol-plist" (symbol) |heap| { Ok(heap.symbol(symbol.expect_symbol()?).plist) }

    /// Replaces the property list of `symbol`.
    "(setf symbol-plist)" (plist symbol) |heap| {
        heap.symbol_mut(symbol.expect_symbol()?).plist = plist.expect_list()?;
        Ok(plist)
    }

    /// The property `indicator` of `symbol`, or `default` if it has none.
    "get" (symbol indicator &optional default) |heap| {
        match heap.find_property(heap.symbol(symbol.expect_symbol()?).plist, indicator)? {
            Some(cell) => heap.car(cell),
            None => Ok(default.into()),
        }
    }

    /// Sets the property `indicator` of `symbol`.
    "(setf get)" (value symbol indicator &optional _default) |heap| {
        let plist = heap.symbol(symbol.expect_symbol()?).plist;
        heap.symbol_mut(symbol).plist = heap.put_property(plist, indicator, value)?;
        Ok(value)
    }

    /// One of rlisp's own properties of `symbol`.
    "%info" (symbol indicator) |heap| { Ok(heap.info(symbol.expect_symbol()?, indicator)) }

    /// Sets one of rlisp's own properties of `symbol`.
    "(setf %info)" (value symbol indicator) |vm| {
        (vm.hooks.may_define)(vm, symbol.expect_symbol()?, indicator)?;
        vm.heap.set_info(symbol, indicator, value);
        if indicator == sym::CLASS {
            vm.heap.invalidate_class(symbol);
        }
        Ok(value)
    }
}

fn set(vm: &mut Vm, symbol: Value, value: Value) -> Result {
    vm.autoload(symbol.expect_symbol()?, Namespace::Variable)?;
    vm.heap.check_assignable(symbol)?;
    vm.heap.symbol_mut(symbol).value = value;
    Ok(value)
}

/// Adds the decimal digits of a natural number to `text`.
fn push_natural(text: &mut String, heap: &Heap, number: Value) -> Result<()> {
    match number.as_index() {
        Some(small) => text.push_str(itoa::Buffer::new().format(small)),
        None => text.push_str(&expect_natural(heap, number)?.to_string()),
    }
    Ok(())
}
