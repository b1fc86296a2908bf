//! Declaring builtins and the variables that go with them.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::{Arguments, Builtin, Installed, Vm, lisp_name, match_keywords};
use crate::value::{Result, Tag, UNBOUND, Value, VariableKind};

/// Declares a module's `BUILTINS`.
///
/// ```text
/// builtins! {
///     /// The documentation.
///     "member" (item list &key key test test_not) |vm| { ... }
/// }
/// ```
///
/// A required parameter is a `Value`, an optional or keyword one an `Option<Value>`, and the
/// rest parameter a `&[Value]`. The body gives a `Result`. The name may be `"(setf name)"`, and may
/// begin with `rlisp:` or `ext:`; any other name that is not standard belongs to the prelude.
///
/// A body that asks for `|heap|` cannot run Lisp code or collect, so it needs no roots.
#[macro_export]
macro_rules! builtins {
    ($(
        $(#[doc = $documentation:literal])+
        $name:literal (
            $($required:ident)*
            $(&optional $($optional:ident)+)?
            $(&rest $rest:ident)?
            $(&key $($keyword:ident)+)?
        ) |$receiver:tt| $body:block
    )*) => {
        pub(crate) const BUILTINS: &[$crate::vm::Builtin] = &[$($crate::vm::Builtin {
            name: $name,
            documentation: concat!($($documentation, "\n"),+),
            required: &[$(stringify!($required)),*],
            optional: &[$($(stringify!($optional)),+)?],
            rest: &[$(stringify!($rest))?],
            keywords: &[$($(stringify!($keyword)),+)?],
            may_collect: matches!(stringify!($receiver).as_bytes(), b"vm"),
            run: |_vm, mut _arguments| {
                $(let $required = _arguments.required(_vm);)*
                $($(let $optional = _arguments.optional(_vm);)+)?
                $(let $rest = &_arguments.rest(_vm)[..];)?
                $(let [$($keyword),+] = _arguments.keywords(_vm)?;)?
                let $receiver = $crate::receiver!($receiver, _vm);
                $body
            },
        }),*];
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! receiver {
    (vm, $vm:ident) => {
        $vm
    };
    ($heap:tt, $vm:ident) => {
        &mut $vm.heap
    };
}

impl Arguments {
    #[inline(always)]
    pub fn required(&mut self, vm: &Vm) -> Value {
        self.next += 1;
        vm.stack[self.next - 1]
    }

    #[inline(always)]
    pub fn optional(&mut self, vm: &Vm) -> Option<Value> {
        (self.next < self.end).then(|| self.required(vm))
    }

    /// The usual few are copied without a call of `memcpy`.
    #[inline(always)]
    pub fn rest(&self, vm: &Vm) -> SmallVec<[Value; 4]> {
        match vm.stack[self.next..self.end] {
            [] => SmallVec::new(),
            [a] => SmallVec::from_buf_and_len([a, a, a, a], 1),
            [a, b] => SmallVec::from_buf_and_len([a, b, b, b], 2),
            [a, b, c] => SmallVec::from_buf_and_len([a, b, c, c], 3),
            ref many => SmallVec::from_slice(many),
        }
    }

    #[inline(always)]
    pub fn keywords<const N: usize>(&self, vm: &mut Vm) -> Result<[Option<Value>; N]> {
        let mut found = [UNBOUND; N];
        if self.next < self.end {
            vm.match_builtin_keywords(*self, &mut found)?;
        }
        Ok(found.map(Value::bound))
    }
}

impl Vm {
    /// The declaration of a builtin function.
    #[inline]
    pub fn builtin(&self, function: Value) -> Option<&'static Builtin> {
        function.has_tag(Tag::Builtin).then(|| self.builtins[function.slot()].declaration)
    }

    /// The symbol that a builtin function was declared under, to compare with those in `sym`.
    #[inline]
    pub fn builtin_symbol(&self, function: Value) -> Option<Value> {
        function.has_tag(Tag::Builtin).then(|| self.heap.builtin_symbols[function.slot()])
    }

    pub fn define_builtins(&mut self, builtins: &'static [Builtin]) {
        for declaration in builtins {
            let symbol = self.heap.library_symbol(declaration.name);
            let function = Value::tagged(Tag::Builtin, self.builtins.len() as u32);
            let cells = self.heap.symbol_mut(symbol);
            debug_assert!(cells.function() == UNBOUND, "{} is declared twice", declaration.name);
            cells.is_standard = true;
            self.heap.set_function_cell(symbol, function);
            self.heap.builtin_symbols.push(symbol);
            let minimum = declaration.required.len();
            self.builtins.push(Installed {
                run: declaration.run,
                minimum,
                spread: declaration.maximum().unwrap_or(usize::MAX / 2) - minimum,
                declaration,
                keywords: OnceCell::new(),
            });
        }
    }

    fn match_builtin_keywords(&mut self, given: Arguments, found: &mut [Value]) -> Result<()> {
        let (builtin, heap) = (&self.builtins[self.running_builtin], &mut self.heap);
        let keywords = builtin.keywords.get_or_init(|| {
            let names = builtin.declaration.keywords.iter();
            names.map(|name| heap.keyword(&lisp_name(name).to_uppercase())).collect()
        });
        let given = &self.stack[given.next..given.end];
        let name = heap.builtin_symbols[self.running_builtin];
        match_keywords(heap, name, keywords, false, given, found)
    }

    /// Proclaims a special variable, named as in [`builtins!`], and sets it.
    pub fn define_variable(&mut self, name: &str, value: Value) -> Value {
        let symbol = self.heap.library_symbol(name);
        let cells = self.heap.symbol_mut(symbol);
        (cells.kind, cells.value) = (VariableKind::Special, value);
        symbol
    }

    pub fn define_constant(&mut self, name: &str, value: Value) {
        let symbol = self.define_variable(name, value);
        self.heap.symbol_mut(symbol).kind = VariableKind::Constant;
    }
}
