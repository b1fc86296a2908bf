//! Functions written in Rust. Each is declared once, with its lambda list and documentation.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::Vm;
use crate::value::{Result, UNBOUND, Value};

/// What `builtins!` makes of a declaration. Parameters have their Rust names.
pub struct Builtin {
    pub name: &'static str,
    pub documentation: &'static str,
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
    pub rest: &'static [&'static str],
    pub keywords: &'static [&'static str],
    pub reach: Reach,
    pub run: fn(&mut Vm, StackArguments) -> Result,
    /// How machine code calls it, unless its body is given the VM.
    pub direct: Option<DirectEntry>,
}

/// What a builtin's body is given, and so what a call of it can change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nothing,
    Heap,
    /// It can call Lisp, and collect.
    Vm,
}

/// It takes the arguments as [`DirectArguments`] describes them. If it fails, it leaves the error
/// with the VM and returns a word that is no value.
pub type DirectEntry = extern "C" fn(&mut Vm, Value, Value, Value, Value, Value) -> Value;

impl Builtin {
    /// The most arguments it takes, if there is a limit.
    pub fn maximum(&self) -> Option<usize> {
        let is_bounded = self.rest.is_empty() && self.keywords.is_empty();
        is_bounded.then_some(self.required.len() + self.optional.len())
    }

    /// The words of its lambda list, in lower case.
    pub fn lambda_list(&self) -> Vec<String> {
        let mut words: Vec<_> = self.required.iter().map(|name| lisp_name(name)).collect();
        for (marker, names) in
            [("&optional", self.optional), ("&rest", self.rest), ("&key", self.keywords)]
        {
            words.extend(names.first().map(|_| marker.to_string()));
            words.extend(names.iter().map(|name| lisp_name(name)));
        }
        words
    }
}

pub(crate) fn lisp_name(rust_name: &str) -> String {
    rust_name.trim_start_matches("r#").trim_matches('_').replace('_', "-")
}

/// The builtins of one interpreter, by their numbers.
#[derive(Default)]
pub(super) struct Builtins {
    pub installed: Vec<Installed>,
    pub running: usize,
}

pub(super) struct Installed {
    pub run: fn(&mut Vm, StackArguments) -> Result,
    pub minimum: usize,
    /// How many more arguments than `minimum` it takes.
    pub spread: usize,
    pub declaration: &'static Builtin,
    /// Interned on first use, which keeps start-up short.
    pub keywords: OnceCell<Box<[Value]>>,
}

/// The arguments of a call, which a builtin takes in the order of its lambda list.
pub trait ArgumentSource {
    fn required(&mut self, vm: &Vm) -> Value;
    fn optional(&mut self, vm: &Vm) -> Option<Value>;
    fn rest(&self, vm: &Vm) -> SmallVec<[Value; 4]>;
    fn keywords<const N: usize>(&self, vm: &mut Vm) -> Result<[Option<Value>; N]>;
}

/// Arguments on the VM's stack, where they stay as roots.
#[derive(Clone, Copy)]
pub struct StackArguments {
    pub(super) next: usize,
    pub(super) end: usize,
}

impl ArgumentSource for StackArguments {
    #[inline(always)]
    fn required(&mut self, vm: &Vm) -> Value {
        self.next += 1;
        vm.stack[self.next - 1]
    }

    #[inline(always)]
    fn optional(&mut self, vm: &Vm) -> Option<Value> {
        (self.next < self.end).then(|| self.required(vm))
    }

    #[inline(always)]
    fn rest(&self, vm: &Vm) -> SmallVec<[Value; 4]> {
        copy_of(&vm.stack[self.next..self.end])
    }

    #[inline(always)]
    fn keywords<const N: usize>(&self, vm: &mut Vm) -> Result<[Option<Value>; N]> {
        let mut found = [UNBOUND; N];
        if self.next < self.end {
            vm.match_builtin_keywords(*self, &mut found)?;
        }
        Ok(found.map(Value::bound))
    }
}

/// The usual few are copied without a call of `memcpy`.
#[inline(always)]
fn copy_of(values: &[Value]) -> SmallVec<[Value; 4]> {
    match *values {
        [] => SmallVec::new(),
        [a] => SmallVec::from_buf_and_len([a, a, a, a], 1),
        [a, b] => SmallVec::from_buf_and_len([a, b, b, b], 2),
        [a, b, c] => SmallVec::from_buf_and_len([a, b, c, c], 3),
        _ => SmallVec::from_slice(values),
    }
}

/// Arguments in machine registers, whose number and keywords were checked when the call was
/// compiled. Each parameter has its own place, with `UNBOUND` if it was not given.
pub struct DirectArguments {
    values: [Value; DirectArguments::MOST],
    next: usize,
}

impl DirectArguments {
    pub const MOST: usize = 5;
    /// Only machine code makes direct calls.
    pub const ARE_USED: bool = cfg!(feature = "native");

    /// The whole of a [`DirectEntry`], given the builtin's body.
    #[inline(always)]
    pub fn call(
        vm: &mut Vm,
        values: [Value; DirectArguments::MOST],
        body: impl FnOnce(&mut Vm, DirectArguments) -> Result,
    ) -> Value {
        vm.under_machine_code(|vm| {
            let roots = vm.heap.root_count();
            let result = body(vm, DirectArguments { values, next: 0 });
            vm.heap.release_roots(roots);
            result
        })
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Option<Value> {
        self.values.get(index)?.bound()
    }
}

impl ArgumentSource for DirectArguments {
    #[inline(always)]
    fn required(&mut self, vm: &Vm) -> Value {
        self.optional(vm).unwrap_or(UNBOUND)
    }

    #[inline(always)]
    fn optional(&mut self, _: &Vm) -> Option<Value> {
        self.next += 1;
        self.get(self.next - 1)
    }

    #[inline(always)]
    fn rest(&self, _: &Vm) -> SmallVec<[Value; 4]> {
        let others = self.values.get(self.next..).unwrap_or_default();
        copy_of(&others[..others.iter().take_while(|&&value| value != UNBOUND).count()])
    }

    #[inline(always)]
    fn keywords<const N: usize>(&self, _: &mut Vm) -> Result<[Option<Value>; N]> {
        Ok(std::array::from_fn(|index| self.get(self.next + index)))
    }
}
