//! Matching the arguments of a call to the parameters of a function.

use crate::value::{Error, Heap, Result, UNBOUND, Value, sym};

/// Fills `found`, which starts as all `UNBOUND`, with the values that `given` has for `keywords`.
#[inline]
pub(crate) fn match_keywords(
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
        return Err(Error::program(control, &[heap.function_name(function), *last]));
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
    let error = Error::program(
        "~S does not take the keyword ~S.",
        &[heap.function_name(function), keyword],
    );
    let names = known.iter().map(|&known| format!(":{}", heap.name(known).to_lowercase()));
    let names: Vec<_> = names.collect();
    let given = heap.keyword_name(keyword).map(|name| format!(":{}", name.to_lowercase()));
    let distance = |name: &&String| strsim::osa_distance(name, given.as_deref().unwrap_or(""));
    match names.iter().min_by_key(distance) {
        Some(near) if distance(&near) <= 2 => error.with_help(format!("did you mean `{near}`?")),
        Some(_) => error.with_help(format!("its keywords are {}", names.join(" "))),
        None => error,
    }
}
