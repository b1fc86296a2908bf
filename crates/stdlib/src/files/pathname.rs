//! Pathnames: a file's name taken apart. Wildcards stay in the parts as `*`, `?` and `**`.

use std::fmt;
use std::path::Path;

use runtime::value::{Heap, NativeObject, upcase};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Pathname {
    pub directory: Option<Directory>,
    pub name: Option<String>,
    pub extension: Option<String>,
    /// `:newest` or `:wild`, which a program may ask for and get back. Files have no versions.
    pub version: Option<&'static str>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Directory {
    pub is_absolute: bool,
    pub folders: Vec<String>,
}

impl Pathname {
    /// What a part takes besides its text: a `String`, and the least that is allocated for one.
    pub const PART_BYTES: usize = 56;

    pub fn parse(text: &str) -> Pathname {
        let mut parts: Vec<_> = text.split(std::path::is_separator).collect();
        // A share on a network is one part, as a drive is.
        let share;
        if let (true, ["", "", server, name, ..]) = (cfg!(windows), &parts[..]) {
            share = format!("//{server}/{name}");
            parts.splice(..4, [share.as_str()]);
            parts.extend((parts.len() == 1).then_some(""));
        }
        let is_folder = matches!(parts.last(), Some(&("." | "..")));
        let file = if is_folder { "" } else { parts.pop().unwrap_or_default() };
        let directory = parts.first().map(|first| Directory {
            is_absolute: first.is_empty() || is_drive(first),
            folders: parts.iter().filter(|part| !part.is_empty()).map(|&p| p.into()).collect(),
        });
        let (name, extension) = match file.rsplit_once('.') {
            Some((name, extension)) if !name.is_empty() => (name, Some(extension.into())),
            _ => (file, None),
        };
        let name = (!name.is_empty()).then(|| name.into());
        Pathname { directory, name, extension, version: None }
    }

    pub fn of_file(path: &Path) -> Pathname {
        let text = path.to_string_lossy();
        // Windows marks a canonical path with a prefix that does not allow forward slashes.
        match text.strip_prefix(r"\\?\UNC\") {
            Some(shared) => Pathname::parse(&format!("//{shared}")),
            None => Pathname::parse(text.strip_prefix(r"\\?\").unwrap_or(&text)),
        }
    }

    pub fn of_folder(path: &Path) -> Pathname {
        Pathname::of_file(&path.join(""))
    }

    /// Fills the missing parts from `defaults`, and puts a relative directory under theirs.
    pub fn merged(mut self, defaults: &Pathname) -> Pathname {
        self.directory = match (self.directory, defaults.directory.clone()) {
            (Some(own), Some(mut base))
                if !own.is_absolute && own.folders.first().is_none_or(|top| top != "~") =>
            {
                base.folders.extend(own.folders);
                Some(base)
            }
            (own, base) => own.or(base),
        };
        if self.name.is_none() {
            self.name.clone_from(&defaults.name);
            self.version = self.version.or(defaults.version);
        }
        self.extension = self.extension.or_else(|| defaults.extension.clone());
        self
    }

    pub fn folder(&self) -> Pathname {
        Pathname { directory: self.directory.clone(), ..Pathname::default() }
    }

    pub fn file(&self) -> Pathname {
        Pathname { directory: None, ..self.clone() }
    }

    pub fn with_extension(&self, extension: &str) -> Pathname {
        Pathname { extension: Some(extension.into()), ..self.clone() }
    }

    pub fn folders(&self) -> &[String] {
        self.directory.as_ref().map_or(&[], |directory| &directory.folders)
    }

    /// Whether a whole part is a wildcard. A name such as `a*.lisp` may well be meant as it is.
    pub fn is_plainly_wild(&self) -> bool {
        let mut parts = self.folders().iter().chain(&self.name).chain(&self.extension);
        parts.any(|part| part == "*" || part == "**") || self.version == Some("WILD")
    }

    /// Whether the pathname fits `pattern`, whose missing parts fit anything.
    pub fn matches(&self, pattern: &Pathname) -> bool {
        let fits = |part: &Option<String>, pattern: &Option<String>| match (part, pattern) {
            (_, None) => true,
            (Some(part), Some(pattern)) => text_matches(part, pattern),
            (None, Some(pattern)) => pattern == "*",
        };
        let is_absolute = self.directory.as_ref().is_some_and(|own| own.is_absolute);
        let directory_fits = pattern.directory.as_ref().is_none_or(|wanted| {
            let is_any = |folder: &String| folder == "**";
            wanted.is_absolute == is_absolute
                && glob(self.folders(), &wanted.folders, is_any, |a, b| text_matches(a, b))
        });
        directory_fits
            && fits(&self.name, &pattern.name)
            && fits(&self.extension, &pattern.extension)
    }
}

fn is_drive(part: &str) -> bool {
    cfg!(windows) && (part.ends_with(':') || part.starts_with("//"))
}

pub(super) fn is_wild(part: &str) -> bool {
    part.contains(['*', '?'])
}

pub(super) fn text_matches(text: &str, pattern: &str) -> bool {
    let letters = |text: &str| -> Vec<_> {
        if cfg!(windows) { text.chars().map(upcase).collect() } else { text.chars().collect() }
    };
    let (text, pattern) = (letters(text), letters(pattern));
    glob(&text, &pattern, |&wanted| wanted == '*', |&got, &wanted| wanted == '?' || got == wanted)
}

/// Matches `items` to a `pattern` in which an `is_any` element stands for any run of items.
fn glob<Item>(
    items: &[Item],
    pattern: &[Item],
    is_any: impl Fn(&Item) -> bool,
    fits: impl Fn(&Item, &Item) -> bool,
) -> bool {
    // Whether the pattern so far matches the first `n` items, for each `n`.
    let mut matched = vec![false; items.len() + 1];
    matched[0] = true;
    for wanted in pattern {
        if is_any(wanted) {
            (1..matched.len()).for_each(|n| matched[n] |= matched[n - 1]);
        } else {
            for (n, item) in items.iter().enumerate().rev() {
                matched[n + 1] = matched[n] && fits(item, wanted);
            }
            matched[0] = false;
        }
    }
    matched[items.len()]
}

impl fmt::Display for Pathname {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let has_drive = self.folders().first().is_some_and(|first| is_drive(first));
        if self.directory.as_ref().is_some_and(|directory| directory.is_absolute) && !has_drive {
            f.write_str("/")?;
        }
        self.folders().iter().try_for_each(|folder| write!(f, "{folder}/"))?;
        f.write_str(self.name.as_deref().unwrap_or_default())?;
        self.extension.iter().try_for_each(|extension| write!(f, ".{extension}"))
    }
}

impl NativeObject for Pathname {
    fn type_name(&self) -> &'static str {
        "PATHNAME"
    }

    fn owned_bytes(&self) -> usize {
        let parts = self.folders().iter().chain(&self.name).chain(&self.extension);
        parts.map(|part| Pathname::PART_BYTES + part.len()).sum()
    }

    fn printed(&self, _heap: &Heap, escape: bool) -> Option<String> {
        let text = self.to_string();
        let quoted = || text.replace('\\', "\\\\").replace('"', "\\\"");
        Some(if escape { format!("#P\"{}\"", quoted()) } else { text })
    }

    fn equality_key(&self) -> Option<String> {
        Some(self.to_string())
    }
}
