//! The sliding puzzle, from 2x2 to 5x5: boards, heuristics, two solvers and the game.

mod adviser;
mod beam;
mod board;
mod game;
mod goal;
mod optimal;
mod pattern;
#[cfg(test)]
mod tests;

pub use beam::solve_quickly;
pub use board::{Board, BoardError, Direction};
pub use game::Game;
pub use goal::Goal;
pub use optimal::Progress;
pub(crate) use optimal::{OptimalSolver, SolveError};
