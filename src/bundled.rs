//! The files of `lisp/`, which a release build carries inside the binary.

use std::borrow::Cow;

#[derive(rust_embed::Embed)]
#[folder = "lisp"]
struct Folder;

/// The text of a bundled file, such as `"search.lisp"` or `"mazes/tiny.lay"`.
pub(crate) fn text(name: &str) -> Option<Cow<'static, str>> {
    match Folder::get(name)?.data {
        Cow::Borrowed(bytes) => str::from_utf8(bytes).ok().map(Cow::Borrowed),
        Cow::Owned(bytes) => String::from_utf8(bytes).ok().map(Cow::Owned),
    }
}

/// The names of all the bundled files, in order.
pub(crate) fn names() -> Vec<Cow<'static, str>> {
    let mut names: Vec<_> = Folder::iter().collect();
    names.sort();
    names
}
