//! From the code that a backquote came to, back to its template, for the printers.

use runtime::builtins;
use runtime::value::{ElementType, Heap, NIL, Span, Value, sym};

builtins! {
    /// A list of the template that `form` was made from, if a backquote made it.
    "%backquote-template" (form) |heap| {
        Ok(template_of(heap, form).map(|template| heap.list(&[template])).into())
    }
}

pub(crate) fn template_of(heap: &mut Heap, form: Value) -> Option<Value> {
    recovered(heap, form, 0)
}

fn recovered(heap: &mut Heap, form: Value, depth: usize) -> Option<Value> {
    const DEEPEST: usize = 100;
    let is_made = matches!(heap.uncons(form)?.0, sym::QUOTE | sym::LIST | sym::APPEND | sym::APPLY)
        && heap.origin(form) == Some(Span::BACKQUOTE);
    (is_made && depth < DEEPEST).then_some(())?;
    let element = |heap: &mut Heap, form: Value| match heap.to_vec(form).as_deref() {
        Ok(&[sym::QUOTE, constant]) if heap.origin(form).is_none() => constant,
        _ => recovered(heap, form, depth + 1).unwrap_or_else(|| heap.list(&[sym::UNQUOTE, form])),
    };
    match heap.to_vec(form).ok()?[..] {
        [sym::QUOTE, constant] => Some(constant),
        [sym::LIST, ref forms @ ..] => {
            let items: Vec<_> = forms.iter().map(|&form| element(heap, form)).collect();
            Some(heap.list(&items))
        }
        [sym::APPEND, ref lists @ ..] => lists.iter().try_rfold(NIL, |rest, &list| {
            let template = element(heap, list);
            match heap.uncons(template) {
                Some((sym::UNQUOTE, _)) => {
                    let splice = heap.list(&[sym::UNQUOTE_SPLICING, list]);
                    Some(heap.cons(splice, rest))
                }
                _ if rest.is_nil() => Some(template),
                _ => Some(heap.list_with_tail(&heap.to_vec(template).ok()?, rest)),
            }
        }),
        [sym::APPLY, _, list] => {
            let splice = heap.list(&[sym::UNQUOTE_SPLICING, list]);
            let items =
                recovered(heap, list, depth + 1).map_or(Ok(vec![splice]), |it| heap.to_vec(it));
            Some(heap.new_vector(ElementType::Any, items.ok()?))
        }
        _ => None,
    }
}
