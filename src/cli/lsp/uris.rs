//! The paths that `file:` URIs stand for, and URIs that an editor has not escaped.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;
use url::Url;

/// What may not stand in a URI's path, with all that is not ASCII. An editor's URI has no query or
/// fragment, so a `?` or a `#` in one is part of a file's name.
#[rustfmt::skip]
const ESCAPED: &AsciiSet = &CONTROLS
    .add(b' ').add(b'"').add(b'#').add(b'<').add(b'>').add(b'?').add(b'[').add(b'\\').add(b']')
    .add(b'^').add(b'`').add(b'{').add(b'|').add(b'}');

/// `None` for a buffer that is no file.
pub(super) fn path_of(uri: &Uri) -> Option<PathBuf> {
    let mut url = Url::parse(uri.as_str()).ok().filter(|url| url.scheme() == "file")?;
    if !cfg!(windows) && url.has_host() {
        // Some editors give this machine's name.
        url.set_host(Some("localhost")).ok()?;
    }
    url.to_file_path().ok()
}

pub(super) fn uri_of(path: &Path) -> Option<Uri> {
    escaped(Url::from_file_path(path).ok()?.as_str()).parse().ok()
}

/// A `%` that begins no escape shows that nothing has been escaped, so then each is a character.
fn escaped(uri: &str) -> String {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    let has_bare_percent = !uri.split('%').skip(1).all(is_escape);
    let uri = if has_bare_percent { uri.replace('%', "%25") } else { uri.into() };
    utf8_percent_encode(&uri, ESCAPED).to_string()
}

/// How the editor wrote each URI that needed escaping. It knows its buffers only by those texts,
/// so they are escaped as they arrive and put back as they leave.
#[derive(Default)]
pub(super) struct Spellings(HashMap<String, String>);

impl Spellings {
    pub fn escape(&mut self, message: &mut Value) {
        for_each_uri(message, &mut |uri| {
            let proper = escaped(uri);
            if proper != *uri {
                self.0.insert(proper.clone(), std::mem::replace(uri, proper));
            }
        });
    }

    pub fn restore(&self, message: &mut Value) {
        for_each_uri(message, &mut |uri| {
            if let Some(original) = self.0.get(uri) {
                uri.clone_from(original);
            }
        });
    }
}

fn for_each_uri(message: &mut Value, change: &mut impl FnMut(&mut String)) {
    if let Some(items) = message.as_array_mut() {
        items.iter_mut().for_each(|item| for_each_uri(item, change));
    }
    for (field, value) in message.as_object_mut().into_iter().flatten() {
        match (field.as_str(), value) {
            ("uri" | "rootUri", Value::String(uri)) => change(uri),
            // The edits of a rename are listed by URI.
            ("changes", Value::Object(by_uri)) => {
                for (mut uri, edits) in std::mem::take(by_uri) {
                    change(&mut uri);
                    by_uri.insert(uri, edits);
                }
            }
            (_, other) => for_each_uri(other, change),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(uri: &str) -> Option<PathBuf> {
        path_of(&escaped(uri).parse().unwrap())
    }

    #[test]
    #[cfg(unix)]
    fn uris_and_paths_correspond() {
        let file = Path::new("/home/zoë/100% [a] #1?.lisp");
        let uri = "file:///home/zo%C3%AB/100%25%20%5Ba%5D%20%231%3F.lisp";
        assert_eq!(uri_of(file).unwrap().as_str(), uri);
        for uri in [uri, "file:///home/zoë/100% [a] #1?.lisp", &uri.replace("///", "//here/")] {
            assert_eq!(path(uri).unwrap(), file);
        }
    }

    #[test]
    #[cfg(windows)]
    fn uris_and_paths_correspond() {
        assert_eq!(
            uri_of(Path::new(r"\\?\C:\a b.lisp")).unwrap().as_str(),
            "file:///C:/a%20b.lisp"
        );
        assert_eq!(path("file:///c%3A/a.lisp").unwrap(), Path::new(r"c:\a.lisp"));
        assert_eq!(path("file://server/share/a").unwrap(), Path::new(r"\\server\share\a"));
    }

    #[test]
    fn another_scheme_has_no_path() {
        assert_eq!(path("untitled:Untitled-1"), None);
        assert_eq!(path("git:/a.lisp?{\"ref\": 1}"), None);
    }
}
