//! `rlisp solve` on a Moving AI map: where its routes come from, and a line for each scenario.

use serde::Serialize;

use super::{NO_SOLUTION, SolveArgs, UsageError, write_json};
use crate::cli::diagnostics;
use course::solve::{Outcome, Puzzle, Route, Scenario, Searches};
use runtime::value::{Result, Value};
use runtime::vm::Vm;
use stdlib::streams;

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    outcome: &'a Outcome,
    scenario: usize,
    from: [i64; 2],
    to: [i64; 2],
    published: f64,
}

impl SolveArgs {
    /// Joins a map to its scenario file, or to the options that say where to go.
    pub(super) fn with_routes(
        &self,
        mut puzzles: Vec<Puzzle>,
    ) -> std::result::Result<Vec<Puzzle>, UsageError> {
        use Puzzle::{Map, Scenarios};
        // An empty file passes for a maze, which is not what to complain of here.
        if self.from.is_some() || puzzles.iter().any(|it| matches!(it, Map(..) | Scenarios(_))) {
            let is_empty = |file: std::fs::Metadata| file.is_file() && file.len() == 0;
            if let Some(path) = self.inputs.iter().find(|it| it.metadata().is_ok_and(is_empty)) {
                return Err(UsageError::Unreadable(path.clone(), "the file is empty".into()));
            }
        }
        if let [Map(map, _), Scenarios(route)] | [Scenarios(route), Map(map, _)] = &puzzles[..] {
            puzzles = vec![Scenarios(Route { map: Some(map.clone()), ..route.clone() })];
        }
        match (&mut puzzles[..], self.from.zip(self.to), self.scenario) {
            ([Map(..)], None, _) => return Err(UsageError::NoRoute(self.inputs[0].clone())),
            ([Map(_, ends)], given, None) => *ends = given,
            ([Scenarios(route)], None, number) => route.number = number,
            (_, None, None) => {}
            (_, _, Some(_)) => return Err(UsageError::NeedlessScenario),
            (_, Some(_), _) => return Err(UsageError::NeedlessEnds),
        }
        Ok(puzzles)
    }

    /// Runs `searches` on each of `scenarios`, and writes each result as soon as it is known.
    pub(super) fn solve_each(
        &self,
        vm: &mut Vm,
        puzzle: &Puzzle,
        scenarios: &[Scenario],
        searches: &Searches,
        output: Value,
    ) -> Result<()> {
        let mut tallies = vec![(String::new(), 0); searches.symbols.len()];
        let (mut findings, mut is_solved) = (Vec::<(String, String)>::new(), true);
        if !self.json {
            let headings = ["scenario", "from", "to", "search", "cost", "published", "entered"];
            streams::write_str(vm, output, &row(headings.map(String::from)))?;
        }
        for (scenario, number) in scenarios.iter().zip(1..) {
            // Thousands of paths are too many to keep.
            let roots = vm.heap.root_count();
            let outcomes = searches.record(vm, puzzle, scenario.problem, "")?.outcomes;
            vm.heap.release_roots(roots);
            for (outcome, tally) in outcomes.iter().zip(&mut tallies) {
                let Scenario { from, to, published, .. } = *scenario;
                let line = Line { outcome, scenario: number, from, to, published };
                is_solved &= outcome.solved;
                let agrees = outcome.cost().is_some_and(|cost| scenario.agrees_with(cost));
                *tally = (outcome.algorithm.clone(), tally.1 + usize::from(agrees));
                for (code, message) in outcome.findings() {
                    let kind = format!("{} {code}", outcome.algorithm);
                    if findings.iter().all(|(known, _)| *known != kind) {
                        findings.push((kind, format!("In scenario {number}: {message}")));
                    }
                }
                match self.json {
                    true => write_json(vm, output, &line)?,
                    false => streams::write_str(vm, output, &line.text())?,
                }
                if let (Some(note), None) = (&outcome.note, &outcome.remarks) {
                    diagnostics::note(&format!("scenario {number}: {note}"));
                }
            }
        }
        if !self.json {
            let all = scenarios.len();
            let findings = findings.iter().map(|(_, text)| format!("\n- {text}\n"));
            let tallies = tallies.iter().map(|(search, count)| {
                format!("{search} found the published length in {count} of {all}.\n")
            });
            let text: String = findings.chain(["\n".into()]).chain(tallies).collect();
            streams::write_str(vm, output, &text)?;
        }
        if is_solved { Ok(()) } else { Err(NO_SOLUTION.into()) }
    }
}

impl Line<'_> {
    fn text(&self) -> String {
        let [from, to] = [self.from, self.to].map(|[x, y]| format!("{x},{y}"));
        row([
            self.scenario.to_string(),
            from,
            to,
            self.outcome.algorithm.clone(),
            self.outcome.cost().map_or("no path".into(), |cost| format!("{cost:.4}")),
            format!("{:.4}", self.published),
            self.outcome.entered.map_or("-".into(), |count| count.to_string()),
        ])
    }
}

fn row([number, from, to, search, cost, published, entered]: [String; 7]) -> String {
    format!("{number:>8}  {from:<9} {to:<9} {search:<6} {cost:>10} {published:>10} {entered:>9}\n")
}
