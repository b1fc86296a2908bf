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

pub(crate) use beam::solve_quickly;
pub(crate) use board::{Board, BoardError, Direction};
pub(crate) use game::Game;
pub(crate) use goal::Goal;
pub(crate) use optimal::{OptimalSolver, Progress, SolveError};
