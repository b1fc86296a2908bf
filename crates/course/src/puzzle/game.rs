//! A game in progress, shared by the terminal and the window.

use std::sync::Arc;
use std::time::Duration;

use super::adviser::{Adviser, Question};
use super::{Board, Direction, Goal};
use runtime::system::{Clock, System};

/// A wait too short to notice, in which an easy board is solved with no word of thinking.
const MOMENT: Duration = Duration::from_millis(20);

/// The computer's part in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Help {
    Off,
    Hinting,
    Solving,
}

pub struct Game {
    board: Board,
    goal: Goal,
    history: Vec<Direction>,
    /// A solution from the current board, last move first, or empty if none is known. It is kept
    /// while the player follows it, so that hints on a 5x5 board cannot lead in a circle.
    plan: Vec<Direction>,
    adviser: Adviser,
    /// The plan that help is waiting for.
    question: Option<Question>,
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
    pub fn new(board: Board, system: Arc<dyn System>) -> Option<Self> {
        let goal = Goal::usual(&board);
        goal.is_reachable_from(&board).then(|| Self {
            board,
            goal,
            history: Vec::new(),
            plan: Vec::new(),
            adviser: Adviser::default(),
            question: None,
            help: Help::Off,
            started: now(&*system),
            system,
            finished_after: None,
        })
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The moves made and not undone.
    pub fn moves(&self) -> usize {
        self.history.len()
    }

    pub fn elapsed(&self) -> Duration {
        self.finished_after.unwrap_or_else(|| now(&*self.system) - self.started)
    }

    pub fn is_complete(&self) -> bool {
        self.board == *self.goal.board()
    }

    /// Whether a solution is being played out, or was until it completed the game.
    pub fn is_solving(&self) -> bool {
        self.help == Help::Solving
    }

    /// Whether a hint or a solution has been asked for, and `advance` has yet to find it ready.
    pub fn is_thinking(&self) -> bool {
        self.question.is_some()
    }

    /// How far the solver's tables have come, while they are being built.
    pub fn percent_built(&self) -> Option<u64> {
        self.adviser.percent_built()
    }

    /// The tile to slide next, once a hint has been asked for.
    pub fn hinted_tile(&self) -> Option<u8> {
        self.board.tile_towards(*self.plan.last().filter(|_| self.help == Help::Hinting)?)
    }

    /// Slides `tile` if it is beside the blank.
    pub fn slide_tile(&mut self, tile: u8) {
        if let Some(direction) = self.board.direction_of(tile) {
            self.move_blank(direction);
        }
    }

    /// Moves the blank if there is room. This takes over from a solution being played out.
    pub fn move_blank(&mut self, direction: Direction) {
        if self.apply(direction) {
            self.history.push(direction);
            self.help = Help::Off;
        }
    }

    pub fn undo(&mut self) {
        if self.history.last().copied().is_some_and(|last| self.apply(last.opposite())) {
            self.history.pop();
            self.help = Help::Off;
        }
    }

    pub fn hint(&mut self) {
        self.ask_for(Help::Hinting);
    }

    /// Starts or stops playing out a solution, which `advance` then does move by move.
    pub fn toggle_solving(&mut self) {
        self.ask_for(if self.is_solving() { Help::Off } else { Help::Solving });
    }

    /// Takes up the help that was asked for, if it is ready, and plays a solution's next move.
    pub fn advance(&mut self) {
        self.await_plan(Duration::ZERO);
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
        if help == Help::Off {
            self.question = None;
        } else if self.plan.is_empty() && !self.is_thinking() {
            self.question = Some(self.adviser.ask(self.board));
            self.await_plan(MOMENT);
        }
    }

    pub(super) fn await_plan(&mut self, patience: Duration) {
        if let Some(moves) = self.question.as_ref().and_then(|asked| asked.answer(patience)) {
            self.plan = moves.into_iter().rev().collect();
            self.question = None;
        }
    }

    fn apply(&mut self, direction: Direction) -> bool {
        let Some(next) = self.board.moved(direction).filter(|_| !self.is_complete()) else {
            return false;
        };
        self.board = next;
        self.question = None;
        if self.plan.pop() != Some(direction) {
            self.plan.clear();
        }
        if self.is_complete() {
            self.finished_after = Some(now(&*self.system) - self.started);
        }
        true
    }
}
