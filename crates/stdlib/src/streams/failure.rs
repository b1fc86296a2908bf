//! Why a file could not be read or written.

use std::io;

use super::encoding::Encoding;
use crate::files::cause;
use runtime::value::{Error, Value};

pub(crate) type Attempt<V> = Result<V, Failure>;

/// Each is worded to follow a colon. A read that fails has taken nothing from the file.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{}", cause(.0))]
    System(#[from] io::Error),
    /// A pipe or a terminal has not sent enough yet.
    #[error("it has nothing yet")]
    WouldWait,
    #[error("the byte #x{byte:02X}{} begins no character of {encoding}", at(*.position))]
    Invalid { byte: u8, position: Option<u64>, encoding: Encoding },
    #[error("it ends in the middle of a character of {0}")]
    CutShort(Encoding),
    #[error("{encoding} has no character {character:?} (U+{:04X})", u32::from(*.character))]
    Lacking { character: char, encoding: Encoding },
}

fn at(position: Option<u64>) -> String {
    position.map(|position| format!(" at position {position}")).unwrap_or_default()
}

impl Failure {
    /// The error for failing to do `action` to `stream`, whose file is `name`.
    pub(super) fn into_error(self, stream: Value, action: &str, name: &str) -> Error {
        let error = Error::plain("STREAM-ERROR", format!("Could not {action} {name}: {self}."))
            .with_slot("STREAM", stream);
        match self {
            Failure::Invalid { .. } | Failure::CutShort(_) => error.with_help(
                "name the file's encoding, or what is to stand for such bytes: \
                 :external-format '(:utf-8 :replacement #\\?)",
            ),
            Failure::Lacking { .. } => error.with_help(
                "write the file as :utf-8, or name what is to stand for such characters: \
                 :external-format '(:latin-1 :replacement #\\?)",
            ),
            Failure::System(_) | Failure::WouldWait => error,
        }
    }
}
