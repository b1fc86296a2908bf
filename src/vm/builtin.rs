//! Functions written in Rust. Each is declared once, with its lambda list and documentation.

use std::cell::OnceCell;

use smallvec::SmallVec;

use super::Vm;
use super::arguments::match_keywords;
use crate::value::{Heap, Package, Result, Tag, UNBOUND, Value};

/// What `builtins!` makes of a declaration. Parameters have their Rust names.
pub(crate) struct Builtin {
    pub name: &'static str,
    pub documentation: &'static str,
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
    pub rest: &'static [&'static str],
    pub keywords: &'static [&'static str],
    /// Its body is given the VM, and not only the heap.
    pub may_collect: bool,
    pub run: fn(&mut Vm, Arguments) -> Result,
}

impl Builtin {
    /// The most arguments it takes, if there is a limit.
    pub fn maximum(&self) -> Option<usize> {
        let is_bounded = self.rest.is_empty() && self.keywords.is_empty();
        is_bounded.then_some(self.required.len() + self.optional.len())
    }

    pub fn accepts(&self, count: usize) -> bool {
        (self.required.len()..=self.maximum().unwrap_or(usize::MAX)).contains(&count)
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

fn lisp_name(rust_name: &str) -> String {
    rust_name.trim_start_matches("r#").trim_matches('_').replace('_', "-")
}

/// A builtin as one interpreter knows it.
pub(super) struct Installed {
    pub run: fn(&mut Vm, Arguments) -> Result,
    pub minimum: usize,
    /// How many more arguments than `minimum` it takes.
    pub spread: usize,
    pub declaration: &'static Builtin,
    /// Interned on first use, which keeps start-up short.
    keywords: OnceCell<Box<[Value]>>,
}

/// The arguments of a builtin that have not been taken. They stay on the stack, as roots.
#[derive(Clone, Copy)]
pub(crate) struct Arguments {
    pub(super) next: usize,
    pub(super) end: usize,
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
}

impl Heap {
    /// The symbol for a name as our own sources write it: in lower case, perhaps with a prefix.
    pub fn library_symbol(&mut self, name: &str) -> Value {
        if let Some(inner) = name.strip_prefix("(setf ").and_then(|rest| rest.strip_suffix(')')) {
            let base = self.library_symbol(inner);
            return self.setf_symbol(base);
        }
        let home = [("rlisp:", Package::RLISP), ("ext:", Package::EXT), ("sb-mop:", Package::MOP)]
            .into_iter()
            .find_map(|(prefix, package)| Some((name.strip_prefix(prefix)?, package)));
        let mut upper = SmallVec::<[u8; 64]>::from_slice(home.map_or(name, |it| it.0).as_bytes());
        upper.make_ascii_uppercase();
        let name = str::from_utf8(&upper).unwrap_or(name);
        match home {
            Some((_, package)) => self.intern_external(package, name),
            None => self.system_symbol(name),
        }
    }
}
