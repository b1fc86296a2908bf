//! What the prelude's generic functions need from Rust.

use runtime::builtins;
use runtime::compile::{self, Context};
use runtime::value::{Equality, Span, Value};

builtins! {
    /// What the branch `cache` of a generic function holds for the required arguments, or NIL.
    "%cached-method" (cache &rest arguments) |heap| {
        let root = heap.cdr(cache)?;
        Ok(arguments.iter().try_fold(root, |level, &next| heap.cache_branch(level, next)).into())
    }

    /// As the first form of a generic function with a fixed number of arguments, goes straight to
    /// the method that `cache` holds for them, if it holds one. Only its open-coded form can.
    "%dispatch" (cache) |_| { Ok(cache) }

    /// Whether `plist` is made of pairs, each of whose keys is one of `keywords`.
    "%has-only-keys" (plist keywords) |heap| {
        let (mut items, is_known) = (heap.elements(plist), |key| heap.elements(keywords).any(|it| it == key));
        let mut pairs = std::iter::from_fn(|| items.next().map(|key| (key, items.next())));
        Ok(pairs.all(|(key, value)| value.is_some() && is_known(key)).into())
    }

    /// The key under which a cache files the class of `object`.
    "%class-key" (object) |heap| { Ok(heap.class_key(object)) }

    /// A fixnum made of `seed` and `object`, which is the same for objects that are `eql`.
    "%mix-hash" (seed object) |heap| {
        let seed = heap.hash(Equality::Eql, seed).rotate_left(5);
        Ok(Value::fixnum(((seed ^ heap.hash(Equality::Eql, object)) >> 2) as i64))
    }

    /// Evaluates `form` as code of our own, which backtraces leave out.
    "%eval-internally" (form) |vm| {
        let context = Context::global(&vm.heap, Some(Span::LIBRARY_TEMPLATE));
        compile::eval(vm, form, context)
    }
}
