//! Solving a game's board on another thread, so that the game goes on meanwhile.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use super::{Board, Direction, Goal, OptimalSolver, Progress, SolveError, solve_quickly};

/// Answers one question at a time, and keeps its tables for the next.
#[derive(Clone, Default)]
pub(super) struct Adviser {
    solver: Arc<Mutex<OptimalSolver>>,
    percent_built: Arc<AtomicU64>,
}

/// A solution that is being looked for. Dropping this ends the search.
pub(super) struct Question {
    answer: Receiver<Vec<Direction>>,
    is_withdrawn: Arc<AtomicBool>,
}

impl Adviser {
    pub(super) fn ask(&self, board: Board) -> Question {
        let (sender, answer) = mpsc::channel();
        let question = Question { answer, is_withdrawn: Arc::default() };
        let (adviser, is_withdrawn) = (self.clone(), Arc::clone(&question.is_withdrawn));
        let work = move || {
            if let Some(moves) = adviser.solve(&board, &is_withdrawn) {
                // The player may have moved on.
                let _ = sender.send(moves);
            }
        };
        if thread::Builder::new().spawn(work.clone()).is_err() {
            work();
        }
        question
    }

    /// How far the tables have come, while they are being built.
    pub(super) fn percent_built(&self) -> Option<u64> {
        Some(self.percent_built.load(Relaxed)).filter(|percent| (1..100).contains(percent))
    }

    fn solve(&self, board: &Board, is_withdrawn: &AtomicBool) -> Option<Vec<Direction>> {
        let goal = Goal::usual(board);
        let watch = |progress| match progress {
            // The tables are finished whatever happens, because the next question needs them.
            Progress::Building { done, total } => {
                self.percent_built.store(100 * done / total, Relaxed);
                Ok(())
            }
            Progress::Searching if is_withdrawn.load(Relaxed) => Err(()),
            Progress::Searching => Ok(()),
        };
        let mut solver = self.solver.lock().unwrap_or_else(PoisonError::into_inner);
        match solver.solve(board, &goal, watch) {
            Ok(solution) => Some(solution.moves),
            Err(SolveError::Stopped(())) => None,
            Err(SolveError::TooLarge | SolveError::Unsolvable) => solve_quickly(board, &goal),
        }
    }
}

impl Question {
    /// The solution, if it is found within `patience`.
    pub(super) fn answer(&self, patience: Duration) -> Option<Vec<Direction>> {
        self.answer.recv_timeout(patience).ok()
    }
}

impl Drop for Question {
    fn drop(&mut self) {
        self.is_withdrawn.store(true, Relaxed);
    }
}
