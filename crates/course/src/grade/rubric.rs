//! The tests, in order, and what each is worth.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Sub};

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Thousandths of a point, so that a sum is exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Points(i64);

/// The most that a test or an adjustment is worth.
const MAX_POINTS: f64 = 10_000.0;

impl Points {
    pub(super) fn new(points: f64) -> Option<Points> {
        Points::signed(points).filter(|_| points >= 0.0)
    }

    /// Points that may be taken away.
    pub fn signed(points: f64) -> Option<Points> {
        if points.abs() <= MAX_POINTS {
            Some(Points((points * 1000.0).round() as i64))
        } else {
            None
        }
    }

    pub fn times(self, fraction: f64) -> Points {
        Points((self.0 as f64 * fraction).round() as i64)
    }

    pub fn is_zero(self) -> bool {
        self.0 == 0
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / 1000.0
    }
}

impl Add for Points {
    type Output = Points;

    fn add(self, other: Points) -> Points {
        Points(self.0 + other.0)
    }
}

impl Sub for Points {
    type Output = Points;

    fn sub(self, other: Points) -> Points {
        Points(self.0 - other.0)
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
        if self.0 % 1000 == 0 {
            serializer.serialize_i64(self.0 / 1000)
        } else {
            serializer.serialize_f64(self.as_f64())
        }
    }
}

impl<'de> Deserialize<'de> for Points {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Points, D::Error> {
        let points = Points::new(f64::deserialize(deserializer)?);
        points.ok_or_else(|| serde::de::Error::custom("the points are out of range"))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum RubricError {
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

pub struct Rubric {
    pub tests: Vec<(String, Points)>,
}

impl Rubric {
    /// The rubric with the changes in `overrides`, which is JSON. A test worth nothing is left out.
    pub fn changed(mut self, overrides: Option<&str>) -> Result<Rubric, RubricError> {
        for (name, points) in overrides.map(parse).transpose()?.unwrap_or_default() {
            let distance = |test: &str| strsim::levenshtein(&test.to_lowercase(), &name);
            let remoteness = |test: &str| (!test.to_lowercase().contains(&name), distance(test));
            let nearest = self.tests.iter_mut().min_by_key(|test| remoteness(&test.0));
            let nearest = nearest.ok_or(RubricError::Empty)?;
            if distance(&nearest.0) > 0 {
                return Err(RubricError::UnknownTest { name, nearest: nearest.0.clone() });
            }
            nearest.1 = points;
        }
        self.tests.retain(|(_, points)| !points.is_zero());
        if self.tests.is_empty() { Err(RubricError::Empty) } else { Ok(self) }
    }

    pub fn total(&self) -> Points {
        self.tests.iter().map(|&(_, points)| points).sum()
    }

    pub fn to_json(&self) -> String {
        let lines = self
            .tests
            .iter()
            .map(|(name, points)| format!("  {}: {points}", serde_json::json!(name)));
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
