//! Reading what `rlisp solve` is given.

use std::io::{self, Read, Write};
use std::path::Path;

use super::UsageError;
use crate::cli::diagnostics;
use course::solve::{Origin, Puzzle, Route};
use runtime::system::native::unfinished::Temporary;
use stdlib::files;

/// `input` is a file, `-` for standard input, the name of a bundled maze, or a board. A pipe can
/// be read only once, so its text is kept in a file, which comes with the puzzle.
pub(super) fn find(input: &Path) -> Result<(Puzzle, Option<Temporary>), UsageError> {
    let name = input.to_string_lossy();
    let unreadable = |error| UsageError::Unreadable(input.into(), files::cause(&error));
    let bytes = match read(input) {
        Ok(bytes) => bytes,
        Err(error) if input.exists() => return Err(unreadable(error)),
        Err(error) => {
            let puzzle = Puzzle::named(&name).map_err(UsageError::Board)?;
            if let Some(Puzzle::Maze(_)) = puzzle {
                diagnostics::note(&format!(
                    "there is no {name} here, so this uses the bundled maze"
                ));
            }
            return Ok((puzzle.ok_or_else(|| unreadable(error))?, None));
        }
    };
    let mut puzzle = Puzzle::in_file(input, &files::decode(&bytes))
        .map_err(|cause| UsageError::BoardFile(input.into(), cause))?;
    let mut copy = None;
    if let Puzzle::Maze(origin)
    | Puzzle::Dots(origin)
    | Puzzle::Map(origin, _)
    | Puzzle::Scenarios(Route { file: origin, .. })
    | Puzzle::DogMaze(origin) = &mut puzzle
        && !input.is_file()
    {
        *origin = Origin::Disk(copy.insert(keep(&bytes).map_err(unreadable)?).path().into());
    }
    Ok((puzzle, copy))
}

fn read(input: &Path) -> io::Result<Vec<u8>> {
    /// Far more than any maze that could be searched. It ends an endless device.
    const MOST_BYTES: u64 = 1 << 28;
    let source: Box<dyn Read> = match input.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(std::fs::File::open(input)?),
    };
    let mut bytes = Vec::new();
    let count = source.take(MOST_BYTES).read_to_end(&mut bytes)?;
    if count as u64 == MOST_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(bytes) }
}

fn keep(bytes: &[u8]) -> io::Result<Temporary> {
    let (mut file, copy) = Temporary::new(&std::env::temp_dir(), "piped-")?;
    file.write_all(bytes).map(|()| copy)
}
