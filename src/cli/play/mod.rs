//! `rlisp play`: the 15-puzzle as a game, in the terminal or in a window.

mod screen;
mod terminal;
#[cfg(feature = "gui")]
mod window;

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use thiserror::Error;

use course::puzzle::{Board, Game, Goal};

/// The pause between moves while a solution plays out.
const SOLVING_PACE: Duration = Duration::from_millis(150);

#[derive(Args, Debug)]
pub struct PlayArgs {
    /// Shuffle the same way every time
    #[arg(long, value_name = "N", conflicts_with = "board")]
    seed: Option<u64>,
    /// Start from these tiles, in row order with 0 as the blank (2x2 to 5x5)
    #[arg(long, value_name = "TILES")]
    board: Option<Board>,
    /// Play in a window (needs a build with the feature `gui`)
    #[arg(long)]
    window: bool,
}

#[derive(Debug, Error)]
enum PlayError {
    #[error(
        "this board cannot be solved; swapping any two tiles (not the blank) gives one that can"
    )]
    Unsolvable,
    #[error("the game needs a terminal, but its input or output is redirected")]
    NoTerminal,
    #[error("cannot use the terminal: {0}")]
    Terminal(#[from] io::Error),
    #[error("interrupted")]
    Interrupted,
    #[cfg(feature = "gui")]
    #[error("cannot open a window: {0}\nWithout --window, the game runs in the terminal.")]
    Window(#[from] eframe::Error),
    #[cfg(not(feature = "gui"))]
    #[error(
        "this rlisp was built without the window. To get it, run this in rlisp's source \
         folder:\n    cargo install --path . --features gui"
    )]
    BuiltWithoutWindow,
}

pub fn run(args: PlayArgs) -> ExitCode {
    match play(args) {
        Ok(farewell) => {
            // The game is over, so a closed output loses nothing.
            let _ = writeln!(io::stdout(), "{farewell}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::from(match error {
                PlayError::Unsolvable => 1,
                PlayError::Interrupted => 130,
                _ => 2,
            })
        }
    }
}

/// Plays one game, and returns what to say about it.
fn play(args: PlayArgs) -> Result<String, PlayError> {
    let seed = args.seed.unwrap_or_else(rand::random);
    let board = args.board.unwrap_or_else(|| Board::shuffled(&Goal::fifteen(), seed));
    let mut game = Game::new(board, runtime::system::usual()).ok_or(PlayError::Unsolvable)?;
    if game.is_complete() {
        return Ok("That board is already solved.".into());
    }
    if args.window {
        #[cfg(feature = "gui")]
        window::play(&mut game)?;
        #[cfg(not(feature = "gui"))]
        return Err(PlayError::BuiltWithoutWindow);
    } else {
        terminal::play(&mut game)?;
    }
    Ok(farewell(&game))
}

fn farewell(game: &Game) -> String {
    let (moves, time) = (count_of_moves(game), clock(game.elapsed()));
    if !game.is_complete() {
        let tiles: Vec<_> = game.board().tiles().iter().map(u8::to_string).collect();
        format!("Stopped after {moves}. To go on: rlisp play --board \"{}\"", tiles.join(" "))
    } else if game.is_solving() {
        format!("Solved for you, in {moves}.")
    } else {
        format!("You solved it, in {moves} and {time}!")
    }
}

fn count_of_moves(game: &Game) -> String {
    format!("{} move{}", game.moves(), if game.moves() == 1 { "" } else { "s" })
}

fn clock(time: Duration) -> String {
    format!("{}:{:02}", time.as_secs() / 60, time.as_secs() % 60)
}

/// What the solver is doing, if the player is waiting for it.
fn thinking(game: &Game) -> Option<String> {
    game.is_thinking().then(|| match game.percent_built() {
        Some(percent) => format!("Thinking... tables {percent}% built"),
        None => "Thinking...".into(),
    })
}

/// The moves and the time so far.
fn score(game: &Game) -> String {
    format!("{}, {}", count_of_moves(game), clock(game.elapsed()))
}
