//! What a compiled file holds.
//!
//! Its first line names the format, the version and the source. In version 1 the source's text
//! follows, and nothing of it has been read. In version 2 a [`CompiledFile`] follows, as JSON.

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(super) const HEADING: &str = ";;; rlisp compiled file, version ";
const VERSION: &str = "2";

#[derive(Debug, thiserror::Error)]
pub(crate) enum FormatError {
    #[error("it is a compiled file of version {0}, which a later rlisp wrote")]
    Version(String),
    #[error("the compiled file is damaged")]
    Damaged,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct CompiledFile {
    /// The source's truename, which is stored in the heading.
    #[serde(skip)]
    pub source: String,
    /// The source's text, for errors to point into.
    pub text: String,
    pub(super) steps: Vec<Step>,
    /// Where compiling stopped. The text from here on is read as the file loads.
    pub(super) unread_from: usize,
    /// Some expansion could not be stored, so loading needs all that was run for the compiler.
    pub(super) lacks_expansions: bool,
}

/// The number of an object. They are numbered in the order in which the steps make them.
pub(super) type Id = usize;

/// One step of loading. Sharing and circles survive, since conses are made before they are filled.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Step {
    /// The name of its package, and its own.
    Symbol(String, String),
    Uninterned(String),
    Fixnum(i64),
    /// Floats are stored as their bits.
    Single(u32),
    Double(u64),
    String(String),
    /// Makes this many conses, each the cdr of the one before.
    Conses(usize),
    /// Gives conses from `first` on their cars, and the last of them its cdr.
    Fill {
        first: Id,
        items: Vec<Id>,
        tail: Id,
    },
    Origin(Id, Origin),
    /// Makes an object by evaluating a form, as from `make-load-form`.
    Make(Id),
    Initialize(Id),
    /// Runs a top-level form, with the expansion of each of its calls of a user's macro.
    Run {
        form: Id,
        place: Option<Range<usize>>,
        expansions: Vec<(Id, Id)>,
    },
}

/// Where a list came from.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Origin {
    Text(usize, usize),
    Backquote,
    Library,
}

impl CompiledFile {
    /// A file of which nothing has been compiled.
    pub fn unread(source: String, text: String) -> CompiledFile {
        CompiledFile { source, text, ..CompiledFile::default() }
    }

    /// `None` if `contents` are not those of a compiled file.
    pub fn parse(contents: &str) -> Result<Option<CompiledFile>, FormatError> {
        let Some(rest) = contents.strip_prefix(HEADING) else { return Ok(None) };
        let (heading, body) = rest.split_once('\n').ok_or(FormatError::Damaged)?;
        let (version, source) = heading.split_once(", of ").ok_or(FormatError::Damaged)?;
        let source = source.trim_end_matches('\r').to_string();
        match version {
            "1" => Ok(Some(CompiledFile::unread(source, body.into()))),
            VERSION => {
                let file: CompiledFile =
                    serde_json::from_str(body).map_err(|_| FormatError::Damaged)?;
                if !file.text.is_char_boundary(file.unread_from) {
                    return Err(FormatError::Damaged);
                }
                Ok(Some(CompiledFile { source, ..file }))
            }
            later => Err(FormatError::Version(later.into())),
        }
    }

    pub(super) fn contents(&self) -> String {
        let body = serde_json::to_string(self).expect("it holds only strings, numbers and lists");
        format!("{HEADING}{VERSION}, of {}\n{body}\n", self.source)
    }
}
