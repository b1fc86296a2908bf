//! Declaring builtins and the variables that go with them.

use crate::value::{Value, VariableKind};
use crate::vm::Vm;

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
                let $receiver = $crate::builtins::receiver!($receiver, _vm);
                $body
            },
        }),*];
    };
}

macro_rules! receiver {
    (vm, $vm:ident) => {
        $vm
    };
    ($heap:tt, $vm:ident) => {
        &mut $vm.heap
    };
}
pub(crate) use {builtins, receiver};

impl Vm {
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
