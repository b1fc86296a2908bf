//! The rows of a Moving AI scenario file, which `lisp/problems/moving-ai.lisp` reads.

use super::input::Route;
use super::library::{self, Maker, call};
use runtime::value::{NIL, Package, Result, Value};
use runtime::vm::Vm;

pub struct Scenario {
    /// It is rooted.
    pub problem: Value,
    pub from: [i64; 2],
    pub to: [i64; 2],
    pub published: f64,
}

impl Scenario {
    /// The scenario that `route` numbers, or else all of its file's. There is at least one.
    pub fn load(vm: &mut Vm, route: &Route) -> Result<Vec<Scenario>> {
        let file = library::filename(vm, &route.file)?;
        let map = route.map.as_ref().map_or(Ok(NIL), |map| library::filename(vm, map))?;
        let number = route.number.map(|number| Value::fixnum(number.into())).into();
        let rows = call(vm, Package::USER, Maker::Routes.name(), &[file, map, number])?;
        let scenario = |row| {
            let row = vm.heap.to_vec(row)?;
            let [x, y, goal_x, goal_y] = [1, 2, 3, 4].map(|i| row[i].as_fixnum().unwrap_or(0));
            let published = library::json_number(vm, row[5]).and_then(|it| it.as_f64());
            let published = published.unwrap_or(f64::NAN);
            Ok(Scenario { problem: row[0], from: [x, y], to: [goal_x, goal_y], published })
        };
        vm.heap.to_vec(rows)?.into_iter().map(scenario).collect()
    }

    /// Some files round their lengths to two decimal places, and some to six figures.
    pub fn agrees_with(&self, cost: f64) -> bool {
        (cost - self.published).abs() <= 0.0051
    }
}
