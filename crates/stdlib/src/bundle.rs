//! The Lisp files that a release build carries inside the binary.

use std::borrow::Cow;

use rust_embed::{Embed, EmbeddedFile};

use runtime::vm::Vm;

#[derive(Embed)]
#[folder = "lisp"]
struct OwnFiles;

/// The files of one embedded folder.
pub struct Folder {
    get: fn(&str) -> Option<EmbeddedFile>,
    names: fn() -> Vec<Cow<'static, str>>,
}

impl Folder {
    /// The prelude, and the systems that are loaded on demand.
    pub const LANGUAGE: Folder = Folder::of::<OwnFiles>();

    pub const fn of<Files: Embed>() -> Folder {
        Folder { get: Files::get, names: || Files::iter().collect() }
    }
}

/// Several folders that a program sees as one.
#[derive(Clone, Copy)]
pub struct Bundle(pub &'static [Folder]);

impl Default for Bundle {
    fn default() -> Bundle {
        Bundle(&[Folder::LANGUAGE])
    }
}

impl Bundle {
    pub fn of(vm: &mut Vm) -> Bundle {
        *vm.state()
    }

    /// The text of a file, by its path in the bundle.
    pub fn text(self, name: &str) -> Option<Cow<'static, str>> {
        let text = match self.0.iter().find_map(|folder| (folder.get)(name))?.data {
            Cow::Borrowed(bytes) => simdutf8::basic::from_utf8(bytes).ok()?.into(),
            Cow::Owned(bytes) => String::from_utf8(bytes).ok()?.into(),
        };
        Some(with_plain_line_ends(text))
    }

    /// The names of all the files, in order.
    pub fn names(self) -> Vec<Cow<'static, str>> {
        let mut names: Vec<_> = self.0.iter().flat_map(|folder| (folder.names)()).collect();
        names.sort();
        names
    }
}

/// Git on Windows may check the files out with CRLF, which would show in their strings.
fn with_plain_line_ends(text: Cow<'_, str>) -> Cow<'_, str> {
    match text.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => text.replace("\r\n", "\n").into(),
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_checkout_with_crlf_gives_the_same_text() {
        assert_eq!(super::with_plain_line_ends("\"a ~\r\n b\"\r\n".into()), "\"a ~\n b\"\n");
    }
}
