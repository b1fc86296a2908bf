//! Good solutions for any board in a fraction of a second, by beam search: a breadth-first
//! search that keeps only the most promising boards at each depth.

use foldhash::{HashMap, HashMapExt};

use super::{Board, Direction, Goal};

const FIRST_BEAM_WIDTH: usize = 1000;
/// No 5x5 board needs this many moves, so a search that gets here has lost its way.
const MAX_DEPTH: usize = 300;

/// A solution that may not be the shortest, or `None` if there is none.
pub fn solve_quickly(board: &Board, goal: &Goal) -> Option<Vec<Direction>> {
    if !goal.is_reachable_from(board) {
        return None;
    }
    (0..).find_map(|doublings| search(board, goal, FIRST_BEAM_WIDTH << doublings))
}

fn search(start: &Board, goal: &Goal, beam_width: usize) -> Option<Vec<Direction>> {
    // The move that led to each board that has been in the beam.
    let mut arrivals = HashMap::new();
    arrivals.insert(*start, None);
    let mut beam = vec![*start];
    let mut children = Vec::new();
    for _ in 0..MAX_DEPTH {
        if arrivals.contains_key(goal.board()) {
            return Some(path_to(goal.board(), &arrivals));
        }
        for board in beam.drain(..) {
            let back = arrivals[&board].map(Direction::opposite);
            for direction in Direction::ALL.into_iter().filter(|&way| Some(way) != back) {
                if let Some(child) = board.moved(direction) {
                    children.push((goal.linear_conflict(&child), direction, child));
                }
            }
        }
        children.sort_by_key(|&(estimate, ..)| estimate);
        for (_, direction, child) in children.drain(..) {
            if beam.len() == beam_width {
                break;
            }
            arrivals.entry(child).or_insert_with(|| {
                beam.push(child);
                Some(direction)
            });
        }
    }
    None
}

fn path_to(end: &Board, arrivals: &HashMap<Board, Option<Direction>>) -> Vec<Direction> {
    let parent = |board: &Board| board.moved(arrivals[board]?.opposite());
    let mut moves: Vec<_> =
        std::iter::successors(Some(*end), parent).filter_map(|board| arrivals[&board]).collect();
    moves.reverse();
    moves
}
