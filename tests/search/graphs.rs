//! Every search against brute force, on random graphs.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, TestRng, TestRunner};

use super::{Folder, output};

const VERTICES: usize = 7;
/// In the order in which graphs.lisp runs them.
const SEARCHES: [&str; 8] = ["bfs", "ucs", "gbfs", "a*", "dfs", "ids", "ida*", "weighted-a* 2"];

/// Its start is vertex 0.
#[derive(Clone, Debug)]
struct Graph {
    /// From, to and cost.
    edges: Vec<(usize, usize, usize)>,
    goal: usize,
    /// How many quarters of its true distance each vertex's estimate is. That makes the
    /// heuristic admissible, and seldom consistent.
    quarters: Vec<usize>,
}

impl Graph {
    /// The length and the cost of every path to the goal that avoids `visited` and itself.
    fn paths(&self, vertex: usize, visited: u32) -> Vec<(usize, usize)> {
        if vertex == self.goal {
            return vec![(0, 0)];
        }
        let visited = visited | 1 << vertex;
        (self.edges.iter().filter(|&&(from, to, _)| from == vertex && visited & 1 << to == 0))
            .flat_map(|&(_, to, step)| {
                self.paths(to, visited).into_iter().map(move |(n, cost)| (n + 1, cost + step))
            })
            .collect()
    }

    fn distance(&self, vertex: usize) -> Option<usize> {
        self.paths(vertex, 0).into_iter().map(|(_, cost)| cost).min()
    }

    fn call(&self) -> String {
        let edges: String = self.edges.iter().map(|(a, b, c)| format!("({a} {b} {c})")).collect();
        let estimate = |v| format!("{}/4 ", self.distance(v).unwrap_or(50) * self.quarters[v]);
        let estimates: String = (0..VERTICES).map(estimate).collect();
        format!("(search-graph '({edges}) {} '({estimates}))\n", self.goal)
    }

    /// `answer` is a cost and the numbers of the edges taken, or is empty.
    fn check(&self, search: &str, answer: &str) -> Result<(), TestCaseError> {
        let numbers: Vec<usize> = answer.split_whitespace().map(|n| n.parse().unwrap()).collect();
        prop_assert_eq!(numbers.is_empty(), self.distance(0).is_none(), "{}", search);
        let (Some((&cost, path)), Some(cheapest)) = (numbers.split_first(), self.distance(0))
        else {
            return Ok(());
        };
        let end = path.iter().try_fold((0, 0), |(vertex, paid), &edge| {
            let (from, to, step) = self.edges[edge];
            (from == vertex).then_some((to, paid + step))
        });
        prop_assert_eq!(end, Some((self.goal, cost)), "{}", search);
        let fewest = self.paths(0, 0).into_iter().map(|(length, _)| length).min();
        match search {
            "bfs" | "ids" => prop_assert_eq!(Some(path.len()), fewest, "{}", search),
            "ucs" | "a*" | "ida*" => prop_assert_eq!(cost, cheapest, "{}", search),
            "weighted-a* 2" => prop_assert!(cost <= 2 * cheapest),
            _ => {}
        }
        Ok(())
    }
}

#[test]
fn searches_agree_with_brute_force() {
    let edges = vec((0..VERTICES, 0..VERTICES, 0..10_usize), 5..24);
    let graph = (edges, 0..VERTICES, vec(0..=4_usize, VERTICES))
        .prop_map(|(edges, goal, quarters)| Graph { edges, goal, quarters });
    let config = Config { cases: 4, failure_persistence: None, ..Config::default() };
    let seeded = TestRng::deterministic_rng(config.rng_algorithm);
    // A process serves many graphs, since starting it costs more than searching one.
    let outcome = TestRunner::new_with_rng(config, seeded).run(&vec(graph, 1..600), |graphs| {
        let program = graphs.iter().map(Graph::call).collect::<String>();
        let folder =
            Folder::new().with("cases.lisp", include_str!("graphs.lisp").to_owned() + &program);
        let printed = output(folder.rlisp(&["more-search.lisp", "cases.lisp"]));
        let mut answers = printed.lines();
        graphs.iter().try_for_each(|graph| {
            SEARCHES.iter().try_for_each(|search| graph.check(search, answers.next().unwrap()))
        })
    });
    outcome.unwrap();
}
