//! Matching the arguments of a call to the parameters of a function.

use smallvec::SmallVec;

use super::Vm;
use super::calls::copy_few;
use crate::syntax::{brief, nearest_name};
use crate::value::bytecode::{Code, Signature};
use crate::value::{Cause, Error, Heap, NIL, Result, Span, UNBOUND, Value, sym};

impl Vm {
    /// Lays out the `count` arguments from `first` as the signature of `routine` describes.
    #[inline(always)]
    pub(super) fn arrange_arguments(
        &mut self,
        routine: usize,
        first: usize,
        count: usize,
    ) -> Result<()> {
        let code = self.heap.routines[routine].code();
        let Signature { required, optional, has_rest, .. } = code.signature;
        if !code.signature.accepts(count) {
            return Err(Definition::of(code).wrong_count(&self.heap, count));
        }
        let (end, positional_end) = (first + count, first + required + optional);
        if end <= positional_end {
            // There is no rest list to make, and there are no keywords to match.
            let parameters_end = first + code.signature.register_count();
            self.stack[end..parameters_end].fill(UNBOUND);
            if has_rest {
                self.stack[positional_end] = NIL;
            }
            return Ok(());
        }
        let others = &self.stack[positional_end..end];
        let rest = has_rest.then(|| self.heap.list(others));
        let code = self.heap.routines[routine].code();
        if let Some(keywords) = &code.signature.keywords {
            let mut found = SmallVec::<[Value; 8]>::from_elem(UNBOUND, keywords.len());
            let allows_others = code.signature.allows_other_keys;
            match_keywords(&self.heap, code.name, keywords, allows_others, others, &mut found)?;
            let keywords_start = positional_end + usize::from(has_rest);
            copy_few(&mut self.stack[keywords_start..][..found.len()], &found);
        }
        if let Some(rest) = rest {
            self.stack[positional_end] = rest;
        }
        Ok(())
    }
}

/// A function as a message about a call of it describes it.
#[derive(Clone)]
pub struct Definition {
    pub name: Value,
    pub signature: Signature,
    pub lambda_list: Value,
    pub span: Option<Span>,
}

impl Definition {
    #[cold]
    pub fn of(code: &Code) -> Definition {
        let Code { name, lambda_list, span, .. } = *code;
        Definition { name, signature: code.signature.clone(), lambda_list, span }
    }

    #[cold]
    pub fn wrong_count(&self, heap: &Heap, given: usize) -> Error {
        let parameters: Vec<_> =
            heap.elements(self.lambda_list).map(|item| brief(heap, item)).collect();
        let parameters = parameters.join(" ").to_lowercase().replace("rlisp.system::", "");
        wrong_count(self.name, self.signature.required, self.signature.maximum(), given)
            .with_help(format!("its parameters are ({parameters})"))
            .with_label(self.span.filter(|&span| !heap.is_library_span(span)), "defined here")
    }
}

#[cold]
pub fn wrong_count(name: Value, least: usize, most: Option<usize>, given: usize) -> Error {
    let wanted = match most {
        Some(most) if most == least => least.to_string(),
        Some(most) => format!("{least} to {most}"),
        None => format!("at least {least}"),
    };
    let plural = if most.unwrap_or(least) == 1 && least == 1 { "" } else { "s" };
    Error::program(format!("~S takes {wanted} argument{plural}, but was given {given}."), &[name])
}

/// Fills `found`, which starts as all `UNBOUND`, with the values that `given` has for `keywords`.
#[inline]
pub fn match_keywords(
    heap: &Heap,
    function: Value,
    keywords: &[Value],
    allows_others: bool,
    given: &[Value],
    found: &mut [Value],
) -> Result<()> {
    let (pairs, odd) = given.as_chunks::<2>();
    if let [last] = odd {
        let control = "~S got an odd number of keyword arguments: ~S has no partner.";
        let error = Error::program(control, &[heap.function_name(function), *last]);
        return Err(error.caused_by(Cause::Token(*last)));
    }
    for &[keyword, value] in pairs {
        match keywords.iter().position(|&known| known == keyword) {
            Some(index) if found[index] == UNBOUND => found[index] = value,
            Some(_) => {}
            None if keyword.is_symbol() && (allows_others || permits(keyword, pairs)) => {}
            None => return Err(unknown_keyword(heap, function, keyword, keywords)),
        }
    }
    Ok(())
}

fn permits(keyword: Value, pairs: &[[Value; 2]]) -> bool {
    let permission = pairs.iter().find(|[key, _]| *key == sym::KEY_ALLOW_OTHER_KEYS);
    keyword == sym::KEY_ALLOW_OTHER_KEYS || permission.is_some_and(|[_, value]| value.is_true())
}

#[cold]
fn unknown_keyword(heap: &Heap, function: Value, keyword: Value, known: &[Value]) -> Error {
    let about = [heap.function_name(function), keyword];
    let error = Error::program("~S does not take the keyword ~S.", &about);
    let error = error.caused_by(Cause::Token(keyword));
    let names = known.iter().map(|&known| format!(":{}", heap.name(known).to_lowercase()));
    let names: Vec<_> = names.collect();
    let given = heap.keyword_name(keyword).map(|name| format!(":{}", name.to_lowercase()));
    match nearest_name(&given.unwrap_or_default(), &names) {
        Some(near) => error.with_help(format!("did you mean `{near}`?")),
        None if names.is_empty() => error,
        None => error.with_help(format!("its keywords are {}", names.join(" "))),
    }
}
