//! The files of `lisp/`, which a release build carries inside the binary.

use std::borrow::Cow;

#[derive(rust_embed::Embed)]
#[folder = "lisp"]
struct Folder;

/// The text of a bundled file, by its path in the folder.
pub(crate) fn text(name: &str) -> Option<Cow<'static, str>> {
    let text = match Folder::get(name)?.data {
        Cow::Borrowed(bytes) => simdutf8::basic::from_utf8(bytes).ok()?.into(),
        Cow::Owned(bytes) => String::from_utf8(bytes).ok()?.into(),
    };
    Some(with_plain_line_ends(text))
}

/// Git on Windows may check the files out with CRLF, which would show in their strings.
fn with_plain_line_ends(text: Cow<'_, str>) -> Cow<'_, str> {
    match text.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => text.replace("\r\n", "\n").into(),
        _ => text,
    }
}

/// The names of all the bundled files, in order.
pub(crate) fn names() -> Vec<Cow<'static, str>> {
    let mut names: Vec<_> = Folder::iter().collect();
    names.sort();
    names
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_checkout_with_crlf_gives_the_same_text() {
        assert_eq!(super::with_plain_line_ends("\"a ~\r\n b\"\r\n".into()), "\"a ~\n b\"\n");
    }
}
