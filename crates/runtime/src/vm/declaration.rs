//! Declaring builtins and the variables that go with them.

use std::cell::OnceCell;

use super::builtin::Installed;
use super::{Builtin, StackArguments, Vm, lisp_name, match_keywords};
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
/// A body that asks for `|heap|` cannot run Lisp code or collect, so it needs no roots, and
/// machine code calls it directly.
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
        pub(crate) const BUILTINS: &[$crate::vm::Builtin] = &[$($crate::builtin! {
            $name,
            concat!($($documentation, "\n"),+),
            ($($required)*) ($($($optional)+)?) ($($rest)?) ($($($keyword)+)?)
            |$receiver| $body
        }),*];
    };
}

/// One entry of [`builtins!`]: its name, its documentation, its four kinds of parameter, and its
/// body. The body is compiled once, and has two ways in.
#[macro_export]
macro_rules! builtin {
    (
        $name:expr, $documentation:expr,
        ($($required:ident)*) ($($optional:ident)*) ($($rest:ident)?) ($($keyword:ident)*)
        |$receiver:tt| $body:block
    ) => {{
        use $crate::value::Value as V;

        #[allow(clippy::too_many_arguments)]
        fn builtin_body(
            _vm: &mut $crate::vm::Vm,
            $($required: V,)* $($optional: Option<V>,)* $($rest: &[V],)? $($keyword: Option<V>,)*
        ) -> $crate::value::Result {
            let $receiver = $crate::receiver!($receiver, _vm);
            $body
        }

        #[inline(always)]
        fn unpack(
            vm: &mut $crate::vm::Vm,
            mut _arguments: impl $crate::vm::ArgumentSource,
        ) -> $crate::value::Result {
            $(let $required = _arguments.required(vm);)*
            $(let $optional = _arguments.optional(vm);)*
            $(let $rest = &_arguments.rest(vm)[..];)?
            $crate::keywords!(_arguments, vm, $($keyword)*);
            builtin_body(vm, $($required,)* $($optional,)* $($rest,)? $($keyword,)*)
        }

        extern "C" fn direct_entry(vm: &mut $crate::vm::Vm, a: V, b: V, c: V, d: V, e: V) -> V {
            $crate::vm::DirectArguments::call(vm, [a, b, c, d, e], unpack)
        }

        let reach = $crate::reach!($receiver);
        let is_direct = $crate::vm::DirectArguments::ARE_USED && !matches!(reach, $crate::vm::Reach::Vm);
        $crate::vm::Builtin {
            name: $name,
            documentation: $documentation,
            required: &[$(stringify!($required)),*],
            optional: &[$(stringify!($optional)),*],
            rest: &[$(stringify!($rest))?],
            keywords: &[$(stringify!($keyword)),*],
            reach,
            run: unpack,
            direct: if is_direct { Some(direct_entry) } else { None },
        }
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! keywords {
    ($arguments:ident, $vm:ident,) => {};
    ($arguments:ident, $vm:ident, $($keyword:ident)+) => {
        let [$($keyword),+] = $arguments.keywords($vm)?;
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

#[doc(hidden)]
#[macro_export]
macro_rules! reach {
    (vm) => {
        $crate::vm::Reach::Vm
    };
    (_) => {
        $crate::vm::Reach::Nothing
    };
    ($heap:ident) => {
        $crate::vm::Reach::Heap
    };
}

impl Vm {
    /// The declaration of a builtin function.
    #[inline]
    pub fn builtin(&self, function: Value) -> Option<&'static Builtin> {
        function.has_tag(Tag::Builtin).then(|| self.builtins.installed[function.slot()].declaration)
    }

    /// The symbol that a builtin function was declared under, to compare with those in `sym`.
    #[inline]
    pub fn builtin_symbol(&self, function: Value) -> Option<Value> {
        function.has_tag(Tag::Builtin).then(|| self.heap.builtin_symbols[function.slot()])
    }

    pub fn define_builtins(&mut self, builtins: &'static [Builtin]) {
        for declaration in builtins {
            let symbol = self.heap.library_symbol(declaration.name);
            let function = Value::tagged(Tag::Builtin, self.builtins.installed.len() as u32);
            let cells = self.heap.symbol_mut(symbol);
            debug_assert!(cells.function() == UNBOUND, "{} is declared twice", declaration.name);
            cells.is_standard = true;
            self.heap.set_function_cell(symbol, function);
            self.heap.builtin_symbols.push(symbol);
            let minimum = declaration.required.len();
            self.builtins.installed.push(Installed {
                run: declaration.run,
                minimum,
                spread: declaration.maximum().unwrap_or(usize::MAX / 2) - minimum,
                declaration,
                keywords: OnceCell::new(),
            });
        }
    }

    pub(super) fn match_builtin_keywords(
        &mut self,
        given: StackArguments,
        found: &mut [Value],
    ) -> Result<()> {
        let (builtin, heap) = (&self.builtins.installed[self.builtins.running], &mut self.heap);
        let keywords = builtin.keywords.get_or_init(|| {
            let names = builtin.declaration.keywords.iter();
            names.map(|name| heap.keyword(&lisp_name(name).to_uppercase())).collect()
        });
        let given = &self.stack[given.next..given.end];
        let name = heap.builtin_symbols[self.builtins.running];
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
