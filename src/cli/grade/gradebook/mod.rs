//! Filling one column of the gradebook that Blackboard, Canvas or Moodle exported.

mod roster;
mod sheet;

use std::sync::LazyLock;

use regex_lite::Regex;

use super::download::Student;
use crate::course::grade::Points;
use crate::course::grade::work::listed;
use roster::{Found, Roster};
use sheet::{SEPARATORS, Sheet};

/// A column's name, in what the systems put around it: `P2 [Total Pts: 7 Score] |123`, `P2 (123)`
/// and `Assignment: P2 (Real)`.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?s)^(?:(?:Assignment|Quiz): )?(.*?) *(?:\[Total Pts: ([\d.,]*).*\])? *(?:\|\d+|\(\d+\)|\(Real\))?$";
    Regex::new(pattern).expect("the pattern is well formed")
});

/// What an instructor has put in place of a mark, and would not want replaced.
const EXCUSED: [&str; 3] = ["ex", "excused", "exempt"];

#[derive(Debug, thiserror::Error)]
pub(super) enum GradebookError {
    #[error("it is a spreadsheet's own kind of file; save it as CSV, or export it as text")]
    Workbook,
    #[error("it is not text")]
    NotText,
    #[error("a quote in row {0} is never closed")]
    OpenQuote(usize),
    #[error(
        "no row has a heading that says who a student is, such as Username, ID or Email address, \
         among cells that commas, semicolons or tabs separate"
    )]
    NoHeader,
    #[error("there is no column {name:?}; the columns are {columns}")]
    NoColumn { name: String, columns: String },
    #[error("the column {name:?} could be {columns}; give the whole heading")]
    Ambiguous { name: String, columns: String },
    #[error("the column {0:?} says who a student is, so it cannot take marks")]
    Identity(String),
    #[error("row {0} has more cells than the header, so a cell may have an unquoted separator")]
    Overlong(usize),
    #[error("none of the students in the download, such as {0}, is in it")]
    Strangers(String),
}

pub(super) struct Gradebook {
    sheet: Sheet,
    texts: Vec<Vec<String>>,
    roster: Roster,
    header: usize,
    column: usize,
    /// The rows of each student, in the order in which they were given.
    places: Vec<Vec<usize>>,
    /// What the instructor should know about the matching.
    pub warnings: Vec<String>,
}

fn quoted<'a>(headings: impl Iterator<Item = &'a String>, conjunction: &str) -> String {
    let headings = headings.filter(|heading| !heading.is_empty());
    listed(&headings.map(|heading| format!("{heading:?}")).collect::<Vec<_>>(), conjunction)
}

fn column_called(name: &str, header: &[String]) -> Result<usize, GradebookError> {
    let bare = |heading: &str| {
        HEADING.captures(heading).map_or(heading.into(), |found| found[1].to_string())
    };
    let matching = |plain: &dyn Fn(&str) -> String| -> Vec<usize> {
        let is_it =
            |&column: &usize| plain(&header[column]).to_lowercase() == name.trim().to_lowercase();
        (0..header.len()).filter(is_it).collect()
    };
    let exact = matching(&|heading| heading.into());
    let name = name.into();
    match &if exact.is_empty() { matching(&bare) } else { exact }[..] {
        [] => Err(GradebookError::NoColumn { name, columns: quoted(header.iter(), "and") }),
        [column] => Ok(*column),
        many => Err(GradebookError::Ambiguous {
            name,
            columns: quoted(many.iter().map(|&c| &header[c]), "or"),
        }),
    }
}

impl Gradebook {
    /// Finds the column `name`, and the row of each of `students`.
    pub fn open(
        file: &[u8],
        name: &str,
        students: &[&Student],
    ) -> Result<Gradebook, GradebookError> {
        let mut error = GradebookError::NoHeader;
        for separator in SEPARATORS {
            let sheet = match Sheet::new(file, separator) {
                Ok(sheet) => sheet,
                Err(fault) => {
                    error = if matches!(error, GradebookError::NoHeader) { fault } else { error };
                    continue;
                }
            };
            let texts = sheet.texts();
            let rows = texts.iter().enumerate().filter(|(_, cells)| cells.len() > 1);
            let headers = rows.filter_map(|(row, cells)| Some((row, Roster::under(cells)?)));
            // A title above the header may look like one, but it lacks the column.
            for (header, roster) in headers.take(5).collect::<Vec<_>>() {
                match column_called(name, &texts[header]) {
                    Ok(column) => {
                        let (places, warnings) = (Vec::new(), Vec::new());
                        let book =
                            Gradebook { sheet, texts, roster, header, column, places, warnings };
                        return book.matched_with(students);
                    }
                    Err(fault)
                        if matches!(
                            error,
                            GradebookError::NoHeader | GradebookError::OpenQuote(_)
                        ) =>
                    {
                        error = fault
                    }
                    Err(_) => {}
                }
            }
        }
        Err(error)
    }

    /// Each row under the header that is about a person, with its number.
    fn people(&self) -> Vec<(usize, &[String])> {
        let rows = self.texts.iter().map(Vec::as_slice).enumerate().skip(self.header + 1);
        let is_person = |cells: &[String]| {
            !matches!(&*self.roster.describe(cells), "" | "Points Possible")
                && cells != self.texts[self.header]
        };
        rows.filter(|(_, cells)| is_person(cells)).collect()
    }

    fn matched_with(mut self, students: &[&Student]) -> Result<Gradebook, GradebookError> {
        let (people, header) = (self.people(), &self.texts[self.header]);
        if self.roster.has(self.column) {
            return Err(GradebookError::Identity(header[self.column].clone()));
        }
        let is_overlong =
            |cells: &[String]| cells.iter().skip(header.len()).any(|cell| !cell.is_empty());
        if let Some((row, _)) = people.iter().find(|(_, cells)| is_overlong(cells)) {
            return Err(GradebookError::Overlong(row + 1));
        }
        let found: Vec<_> =
            students.iter().map(|student| self.roster.find(student, &people)).collect();
        let rows_of = |found: &Found| match found {
            Found::ById(rows) | Found::ByName(rows) => rows.clone(),
        };
        let claims = |row: usize, by_id: bool| {
            let rivals = found.iter().filter(|other| !by_id || matches!(other, Found::ById(_)));
            rivals.filter(|other| rows_of(other).contains(&row)).count()
        };
        let (mut places, mut strangers, mut by_name, mut unclear) =
            (vec![], vec![], vec![], vec![]);
        for (student, found) in students.iter().zip(&found) {
            let (mut rows, by_id) = (rows_of(found), matches!(found, Found::ById(_)));
            let is_one_person = rows.iter().all(|&row| {
                by_id
                    && self.roster.describe(&self.texts[row])
                        == self.roster.describe(&self.texts[rows[0]])
            });
            if rows.is_empty() {
                strangers.push(student.title());
            } else if rows.len() > 1 && !is_one_person
                || rows.iter().any(|&row| claims(row, by_id) > 1)
            {
                unclear.push(student.title());
                rows.clear();
            } else if !by_id {
                by_name.push(student.title());
            }
            places.push(rows);
        }
        if strangers.len() == students.len() {
            return Err(GradebookError::Strangers(strangers.swap_remove(0)));
        }
        let absent = people.iter().filter(|&&(row, _)| claims(row, false) == 0);
        let absent: Vec<_> = absent.map(|(_, cells)| self.roster.describe(cells)).collect();
        let lists = [
            ("no submission, so the cell is as it was", absent),
            ("not on the roster", strangers),
            ("not filled in, since a row fits several students or a student several rows", unclear),
            ("found by name, since the gradebook lacks the download's ids", by_name),
        ];
        let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
        self.warnings =
            lists.map(|(what, names)| format!("{what}: {}", names.join("; "))).collect();
        self.places = places;
        Ok(self)
    }

    /// What the gradebook says that the column is out of.
    fn maximum(&self) -> Option<f64> {
        let header = &self.texts[self.header];
        let in_heading = HEADING.captures(&header[self.column]).and_then(|found| found.get(2));
        let mut rows = self.texts.iter().skip(self.header + 1);
        let text =
            match (in_heading, header.iter().position(|h| h.eq_ignore_ascii_case("Maximum grade")))
            {
                (Some(points), _) => points.as_str(),
                (_, Some(column)) => rows.next()?.get(column)?,
                _ => rows.find(|row| row[0] == "Points Possible")?.get(self.column)?,
            };
        text.replace(',', ".").parse().ok()
    }

    /// Where no number shows the way, semicolons do: a spreadsheet uses them when commas are taken.
    fn has_decimal_commas(&self) -> bool {
        let count = |point: char| {
            let is_digits =
                |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
            let parts = self.texts.iter().flatten().filter_map(|cell| cell.split_once(point));
            // Three digits may be thousands.
            parts
                .filter(|(whole, part)| is_digits(whole) && is_digits(part) && part.len() != 3)
                .count()
        };
        (count(','), self.sheet.separator == b';') > (count('.'), false)
    }

    /// The file with each student's score, if they have one, and what is worth saying about that.
    pub fn filled(&self, scores: &[Option<Points>], out_of: Points) -> (Vec<u8>, Vec<String>) {
        let point = if self.has_decimal_commas() { "," } else { "." };
        let (mut changes, mut replaced, mut excused) = (Vec::new(), Vec::new(), Vec::new());
        for (rows, score) in self.places.iter().zip(scores) {
            for (&row, score) in rows.iter().zip(score.iter().cycle()) {
                let old = self.texts[row].get(self.column).map_or("", String::as_str);
                let who = self.roster.describe(&self.texts[row]);
                if EXCUSED.iter().any(|word| old.eq_ignore_ascii_case(word)) {
                    excused.push(who);
                    continue;
                } else if old.replace(',', ".").parse().is_ok_and(|old: f64| old != score.as_f64())
                {
                    replaced.push(format!("{who} had {old}"));
                }
                changes.push((row, score.to_string().replace('.', point)));
            }
        }
        changes.sort();
        let mut warnings = Vec::new();
        for (what, names) in [
            ("an earlier mark was replaced", replaced),
            ("excused, so the cell is as it was", excused),
        ] {
            warnings.extend((!names.is_empty()).then(|| format!("{what}: {}", names.join("; "))));
        }
        if let Some(maximum) = self.maximum().filter(|&maximum| maximum != out_of.as_f64()) {
            warnings.push(format!(
                "the column is out of {maximum}, but these marks are out of {out_of}"
            ));
        }
        (self.sheet.with(self.column, &changes), warnings)
    }
}
