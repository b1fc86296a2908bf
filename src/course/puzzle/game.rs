//! A game in progress, shared by the terminal and the window.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use super::{Board, Direction, Goal, OptimalSolver, solve_quickly};
use crate::system::{Clock, System};

/// The computer's part in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Help {
    Off,
    Hinting,
    Solving,
}

pub(crate) struct Game {
    board: Board,
    goal: Goal,
    history: Vec<Direction>,
    /// A solution from the current board, last move first, or empty if none is known. It is kept
    /// while the player follows it, so that hints on a 5x5 board cannot lead in a circle.
    plan: Vec<Direction>,
    solver: OptimalSolver,
    help: Help,
    system: Arc<dyn System>,
    started: Duration,
    finished_after: Option<Duration>,
}

fn now(system: &dyn System) -> Duration {
    system.time(Clock::Steady).unwrap_or_default()
}

impl Game {
    /// A game that starts from `board`, unless that cannot be put in order.
    pub(crate) fn new(board: Board, system: Arc<dyn System>) -> Option<Self> {
        let goal = Goal::usual(&board);
        goal.is_reachable_from(&board).then(|| Self {
            board,
            goal,
            history: Vec::new(),
            plan: Vec::new(),
            solver: OptimalSolver::default(),
            help: Help::Off,
            started: now(&*system),
            system,
            finished_after: None,
        })
    }

    pub(crate) fn board(&self) -> &Board {
        &self.board
    }

    /// The moves made and not undone.
    pub(crate) fn moves(&self) -> usize {
        self.history.len()
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.finished_after.unwrap_or_else(|| now(&*self.system) - self.started)
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.board == *self.goal.board()
    }

    /// Whether a solution is being played out, or was until it completed the game.
    pub(crate) fn is_solving(&self) -> bool {
        self.help == Help::Solving
    }

    /// The tile to slide next, once a hint has been asked for.
    pub(crate) fn hinted_tile(&self) -> Option<u8> {
        self.board.tile_towards(*self.plan.last().filter(|_| self.help == Help::Hinting)?)
    }

    /// Slides `tile` if it is beside the blank.
    pub(crate) fn slide_tile(&mut self, tile: u8) {
        if let Some(direction) = self.board.direction_of(tile) {
            self.move_blank(direction);
        }
    }

    /// Moves the blank if there is room. This takes over from a solution being played out.
    pub(crate) fn move_blank(&mut self, direction: Direction) {
        if self.apply(direction) {
            self.history.push(direction);
            self.help = Help::Off;
        }
    }

    pub(crate) fn undo(&mut self) {
        if self.history.last().copied().is_some_and(|last| self.apply(last.opposite())) {
            self.history.pop();
            self.help = Help::Off;
        }
    }

    pub(crate) fn hint(&mut self) {
        self.ask_for(Help::Hinting);
    }

    /// Starts or stops playing out a solution, which `advance` then does move by move.
    pub(crate) fn toggle_solving(&mut self) {
        self.ask_for(if self.is_solving() { Help::Off } else { Help::Solving });
    }

    pub(crate) fn advance(&mut self) {
        if let (Help::Solving, Some(&direction)) = (self.help, self.plan.last()) {
            self.apply(direction);
            self.history.push(direction);
        }
    }

    fn ask_for(&mut self, help: Help) {
        if self.is_complete() {
            return;
        }
        self.help = help;
        if self.plan.is_empty() {
            let shortest = self.solver.solve(&self.board, &self.goal, |_| Ok::<_, Infallible>(()));
            self.plan = match shortest {
                Ok(solution) => solution.moves,
                Err(_) => solve_quickly(&self.board, &self.goal).unwrap_or_default(),
            };
            self.plan.reverse();
        }
    }

    fn apply(&mut self, direction: Direction) -> bool {
        let Some(next) = self.board.moved(direction).filter(|_| !self.is_complete()) else {
            return false;
        };
        self.board = next;
        if self.plan.pop() != Some(direction) {
            self.plan.clear();
        }
        if self.is_complete() {
            self.finished_after = Some(now(&*self.system) - self.started);
        }
        true
    }
}
