//! The paths that `file:` URIs stand for.

use std::path::{Path, PathBuf};

use lsp_types::Uri;

/// `None` for a buffer that is no file.
pub(super) fn path_of(uri: &Uri) -> Option<PathBuf> {
    decoded(uri, cfg!(windows)).map(PathBuf::from)
}

fn decoded(uri: &Uri, is_windows: bool) -> Option<String> {
    uri.scheme().filter(|scheme| scheme.as_str().eq_ignore_ascii_case("file"))?;
    let path = uri.path().as_estr().decode().into_string_lossy();
    let host = uri.authority().map_or("", |authority| authority.as_str());
    Some(match path.as_bytes() {
        _ if is_windows && !["", "localhost"].contains(&host) => format!("//{host}{path}"),
        [b'/', _, b':', ..] if is_windows => path[1..].into(),
        _ => path.into(),
    })
}

pub(super) fn uri_of(path: &Path) -> Option<Uri> {
    encoded(path.to_str()?, cfg!(windows)).parse().ok()
}

fn encoded(path: &str, is_windows: bool) -> String {
    let path = match is_windows {
        true => path.replace('\\', "/").replacen("//?/UNC/", "//", 1).replacen("//?/", "", 1),
        false => path.into(),
    };
    let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"/:-._~".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    let path: String = path.bytes().map(escape).collect();
    match path.strip_prefix("//") {
        Some(shared) if is_windows => format!("file://{shared}"),
        _ => format!("file:///{}", path.trim_start_matches('/')),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uris_and_paths_correspond() {
        for (uri, path, is_windows) in [
            ("file:///home/zo%C3%AB/a%20%231.lisp", "/home/zoë/a #1.lisp", false),
            ("file:///C:/My%20Work/a.lisp", "C:/My Work/a.lisp", true),
            ("file://server/share/a.lisp", "//server/share/a.lisp", true),
        ] {
            assert_eq!(decoded(&uri.parse().unwrap(), is_windows).unwrap(), path);
            assert_eq!(encoded(path, is_windows), uri);
        }
        assert_eq!(decoded(&"file:///c%3A/a.lisp".parse().unwrap(), true).unwrap(), "c:/a.lisp");
        assert_eq!(encoded(r"\\?\C:\work\a.lisp", true), "file:///C:/work/a.lisp");
        assert_eq!(encoded(r"\\?\UNC\server\a.lisp", true), "file://server/a.lisp");
        assert_eq!(decoded(&"untitled:Untitled-1".parse().unwrap(), false), None);
    }
}
