//! The tests, in order, and what each is worth.

use std::iter::Sum;
use std::path::Path;
use std::{fmt, fs};

use serde::de::{MapAccess, Visitor};
use serde::{Deserializer, Serialize, Serializer};

use super::GradeError;
use crate::builtins::files;
use crate::bundled;

/// Thousandths of a point, so that a sum is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Points(u32);

impl Points {
    fn new(points: f64) -> Option<Points> {
        (0.0..=10_000.0).contains(&points).then(|| Points((points * 1000.0).round() as u32))
    }

    fn as_f64(self) -> f64 {
        f64::from(self.0) / 1000.0
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Points>>(all: I) -> Points {
        Points(all.map(|points| points.0).sum())
    }
}

impl fmt::Display for Points {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.as_f64().fmt(formatter)
    }
}

impl Serialize for Points {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_multiple_of(1000) {
            serializer.serialize_u32(self.0 / 1000)
        } else {
            serializer.serialize_f64(self.as_f64())
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(super) enum RubricError {
    #[error("{0}; `rlisp grade --print-rubric` prints a rubric to start from")]
    Syntax(#[from] serde_json::Error),
    #[error("there is no test called {name:?}; the nearest is {nearest:?}")]
    UnknownTest { name: String, nearest: String },
    #[error("the test {0:?} is named twice")]
    Repeated(String),
    #[error("the points for {0:?} must be between 0 and 10000")]
    Range(String),
    #[error("every test is worth 0, so there is nothing to mark")]
    Empty,
}

pub(super) struct Rubric {
    pub tests: Vec<(String, Points)>,
}

impl Rubric {
    /// The bundled rubric, with the changes in `overrides`. A test worth nothing is left out.
    pub fn load(overrides: Option<&Path>) -> Result<Rubric, GradeError> {
        const BUNDLED: &str = "grade/rubric.json";
        let tests = parse(&bundled::text(BUNDLED).unwrap_or_default());
        let mut rubric =
            Rubric { tests: tests.map_err(|error| GradeError::Rubric(BUNDLED.into(), error))? };
        if let Some(path) = overrides {
            let bytes = fs::read(path).map_err(|error| GradeError::Read(path.into(), error))?;
            let changed = rubric.change(&files::decode(&bytes));
            changed.map_err(|error| GradeError::Rubric(path.into(), error))?;
        }
        Ok(rubric)
    }

    fn change(&mut self, text: &str) -> Result<(), RubricError> {
        for (name, points) in parse(text)? {
            let distance = |test: &&mut (String, Points)| strsim::levenshtein(&test.0, &name);
            let nearest = self.tests.iter_mut().min_by_key(distance).ok_or(RubricError::Empty)?;
            if nearest.0 != name {
                return Err(RubricError::UnknownTest { name, nearest: nearest.0.clone() });
            }
            nearest.1 = points;
        }
        self.tests.retain(|&(_, points)| points != Points::default());
        if self.tests.is_empty() { Err(RubricError::Empty) } else { Ok(()) }
    }

    pub fn to_json(&self) -> String {
        let lines = self.tests.iter().map(|(name, points)| format!("  {name:?}: {points}"));
        format!("{{\n{}\n}}\n", lines.collect::<Vec<_>>().join(",\n"))
    }
}

fn parse(text: &str) -> Result<Vec<(String, Points)>, RubricError> {
    let mut json = serde_json::Deserializer::from_str(text);
    let entries = json.deserialize_map(Entries)?;
    json.end()?;
    let mut tests: Vec<(String, Points)> = Vec::new();
    for (name, points) in entries {
        let name = name.trim().to_lowercase();
        if tests.iter().any(|(earlier, _)| *earlier == name) {
            return Err(RubricError::Repeated(name));
        }
        let points = Points::new(points).ok_or_else(|| RubricError::Range(name.clone()))?;
        tests.push((name, points));
    }
    Ok(tests)
}

/// Reads a JSON object in order, and with its repeated keys.
struct Entries;

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(String, f64)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object of test names and points")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
