//! Filling in the marks of one assignment, in the gradebook that a course system exported.

mod matching;
pub(super) mod names;
mod roster;
pub(super) mod sheet;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex_lite::Regex;
use unicode_normalization::UnicodeNormalization;

use super::download::Student;
use course::grade::Points;
use course::grade::work::listed;
use matching::SETTLE;
use names::{Name, plain_id};
use roster::{Field, Roster, field_called};
use sheet::{SEPARATORS, Sheet};

/// A column's name, before what the systems put after it: `P2 [Total Pts: 7 Score] |123`,
/// `P2 Points Grade <Numeric MaxPoints:7>` and `P2 (123)`. The second group has the maximum.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?s)^(.*?) *(?:(?:Points Grade *)?[\[<][^\[<\d]*([\d.,]*)[^\[<]*[\]>]|Points Grade)? *(?:\|\d+|\(\d+\))?$";
    Regex::new(pattern).expect("the pattern is well formed")
});
/// Moodle's `Assignment: P2 (Real)`, in any language.
static MOODLE_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[^:]+: *)?(.*?) *\((\D+)\)$").expect("the pattern is well formed")
});
/// How Moodle's words begin for the columns that are not in points.
const NOT_POINTS: [&str; 9] =
    ["perc", "pourc", "porc", "proz", "proc", "lett", "letr", "note", "feedback"];

/// The headings of the maximum in Moodle's worksheet, as [`Name::squeezed`] leaves them.
const MAXIMA: [&str; 4] = ["maximumgrade", "bestwertung", "notemaximale", "calificacionmaxima"];
/// How many rows are looked at for the header.
const MOST_TITLES: usize = 50;

/// What an instructor has put in place of a mark, and would not want replaced.
const EXCUSED: [&str; 3] = ["ex", "excused", "exempt"];

#[derive(Debug, thiserror::Error)]
pub(crate) enum GradebookError {
    #[error("it is a spreadsheet's own kind of file; save it as CSV, or export it as text")]
    Workbook,
    #[error("it is not text in one encoding; save it again as CSV in UTF-8")]
    NotText,
    #[error("a quote in row {0} is never closed")]
    OpenQuote(usize),
    #[error(
        "no row has a heading that says who a student is, such as Username, ID or Email address, or \
         that is the column's name, among cells that commas, semicolons or tabs separate"
    )]
    NoHeader,
    #[error("there is no column {name:?}; the columns are {columns}")]
    NoColumn { name: String, columns: String },
    #[error("the column {name:?} could be {columns}; give the whole heading")]
    Ambiguous { name: String, columns: String },
    #[error("the column {0:?} says who a student is, so it cannot take marks")]
    Identity(String),
    #[error("the column {0:?} cannot take both the marks and the lateness")]
    Taken(String),
    #[error("row {0} has more cells than the header, so a cell may have an unquoted separator")]
    Overlong(usize),
    #[error(
        "none of the students in the download, such as {example}, is in it; {}",
        remedy.as_deref().unwrap_or(SETTLE)
    )]
    Strangers { example: String, remedy: Option<String> },
}

pub(super) struct Gradebook {
    sheet: Sheet,
    texts: Vec<Vec<String>>,
    header: usize,
    column: usize,
    /// The column that the instructor says has the download's ids or names.
    key: Option<usize>,
    late_column: Option<usize>,
}

/// The headings that the instructor gives.
#[derive(Clone, Copy)]
pub(super) struct Headings<'a> {
    pub marks: &'a str,
    pub key: Option<&'a str>,
    pub late: Option<&'a str>,
}

/// What is written for one submission. A cell stays as it was for what is not known.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub score: Option<Points>,
    pub is_late: Option<bool>,
}

/// Where the mark of each submission goes.
pub(super) struct Places {
    /// The number of each row, and whose it is.
    rows: Vec<Vec<(usize, String)>>,
    /// What the instructor should know about the matching.
    pub warnings: Vec<String>,
}

fn quoted<'a>(headings: impl Iterator<Item = &'a String>, conjunction: &str) -> String {
    let headings = headings.filter(|heading| !heading.is_empty());
    listed(&headings.map(|heading| format!("{heading:?}")).collect::<Vec<_>>(), conjunction)
}

fn column_called(name: &str, header: &[String]) -> Result<usize, GradebookError> {
    let spellings: [fn(&str) -> Option<&str>; 3] = [
        |heading| Some(heading),
        |heading| Some(HEADING.captures(heading)?.get(1)?.as_str()),
        |heading| {
            let (_, [name, kind]) = MOODLE_HEADING.captures(heading)?.extract();
            NOT_POINTS.iter().all(|start| !kind.to_lowercase().starts_with(start)).then_some(name)
        },
    ];
    // Chinese and Japanese have brackets of their own.
    let folded: Vec<String> = header.iter().map(|heading| heading.nfkc().collect()).collect();
    let plain = |text: &str| text.trim().nfkc().collect::<String>().to_lowercase();
    let matching = |spelling: fn(&str) -> Option<&str>| -> Vec<usize> {
        let is_it = |&column: &usize| spelling(&folded[column]).map(plain) == Some(plain(name));
        (0..header.len()).filter(is_it).collect()
    };
    let columns = spellings.into_iter().map(matching).find(|columns| !columns.is_empty());
    let name = name.into();
    match &columns.unwrap_or_default()[..] {
        [] => Err(GradebookError::NoColumn { name, columns: quoted(header.iter(), "and") }),
        [column] => Ok(*column),
        many => Err(GradebookError::Ambiguous {
            name,
            columns: quoted(many.iter().map(|&c| &header[c]), "or"),
        }),
    }
}

/// The row that is the header, and its column `name`. A title above it may have a known heading or
/// that name, so a row with both is best, and after that the fullest.
fn header_in(texts: &[Vec<String>], name: &str) -> Result<(usize, usize), GradebookError> {
    let is_known = |cells: &[String]| cells.iter().any(|cell| field_called(cell).is_some());
    let width = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
    let rows = texts.iter().enumerate().filter(|(_, cells)| width(cells) > 1).take(MOST_TITLES);
    let rows = rows.map(|(row, cells)| (row, is_known(cells), column_called(name, cells)));
    let best = rows.min_by_key(|(row, is_known, column)| {
        let has_column = !matches!(column, Err(GradebookError::NoColumn { .. }));
        Reverse((has_column, *is_known, width(&texts[*row])))
    });
    match best {
        Some((_, false, Err(GradebookError::NoColumn { .. }))) | None => {
            Err(GradebookError::NoHeader)
        }
        Some((row, _, column)) => Ok((row, column?)),
    }
}

impl Gradebook {
    pub fn open(file: &[u8], headings: Headings) -> Result<Gradebook, GradebookError> {
        let mut error = GradebookError::NoHeader;
        for separator in SEPARATORS {
            let found = Sheet::new(file, separator).and_then(|sheet| {
                let texts = sheet.texts();
                let (header, column) = header_in(&texts, headings.marks)?;
                Ok(Gradebook { sheet, texts, header, column, key: None, late_column: None })
            });
            match (found, &error) {
                (Ok(book), _) => return book.checked(headings),
                (Err(GradebookError::NoHeader), _) => {}
                (Err(fault), GradebookError::NoHeader | GradebookError::OpenQuote(_)) => {
                    error = fault
                }
                (Err(_), _) => {}
            }
        }
        Err(error)
    }

    fn checked(mut self, headings: Headings) -> Result<Gradebook, GradebookError> {
        let header = &self.texts[self.header];
        self.key = headings.key.map(|key| column_called(key, header)).transpose()?;
        self.late_column = headings.late.map(|late| column_called(late, header)).transpose()?;
        for column in [self.column].into_iter().chain(self.late_column) {
            if field_called(&header[column]).is_some() || self.key == Some(column) {
                return Err(GradebookError::Identity(header[column].clone()));
            }
        }
        if self.late_column == Some(self.column) {
            return Err(GradebookError::Taken(header[self.column].clone()));
        }
        let is_overlong =
            |cells: &Vec<String>| cells.iter().skip(header.len()).any(|cell| !cell.is_empty());
        match self.texts[self.header..].iter().position(is_overlong) {
            Some(row) => Err(GradebookError::Overlong(self.header + row + 1)),
            None => Ok(self),
        }
    }

    fn roster(&self) -> Roster {
        Roster::new(&self.texts, self.header, self.column)
    }

    pub fn canvas_ids(&self) -> Vec<String> {
        let roster = self.roster();
        let ids = roster.people.iter().flat_map(|it| roster.cells(it, &[Field::CanvasUser]));
        ids.map(plain_id).collect()
    }

    /// Finds the rows of each of `students`. It is an error if none of them is known.
    pub fn places(&self, students: &[&Student]) -> Result<Places, GradebookError> {
        let mut roster = self.roster();
        roster.learn(students);
        let found = matching::find(&roster, students, self.key);
        if let (0, Some(student)) = (found.known, students.first()) {
            return Err(GradebookError::Strangers { example: student.title(), remedy: None });
        }
        let row =
            |&place: &usize| (roster.people[place].row, roster.describe(&roster.people[place]));
        let rows = found.places.iter().map(|people| people.iter().map(row).collect());
        Ok(Places { rows: rows.collect(), warnings: found.warnings })
    }

    /// What the gradebook says that the column is out of.
    fn maximum(&self) -> Option<f64> {
        let header = &self.texts[self.header];
        let in_heading = HEADING.captures(&header[self.column]).and_then(|found| found.get(2));
        let is_maximum = |heading: &String| MAXIMA.contains(&&*Name::new(heading).squeezed());
        let mut rows = self.texts.iter().skip(self.header + 1);
        let text = match (in_heading, header.iter().position(is_maximum)) {
            (Some(points), _) => points.as_str(),
            (_, Some(column)) => rows.next()?.get(column)?,
            _ => rows
                .find(|row| row.iter().any(|cell| cell == "Points Possible"))?
                .get(self.column)?,
        };
        let number = text.nfkc().collect::<String>().replace(',', ".").parse().ok();
        number.filter(|number: &f64| number.is_finite())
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

    /// The file with each student's entry, and what is worth saying about that.
    pub fn filled(
        &self,
        places: &Places,
        entries: &[Entry],
        out_of: Points,
    ) -> (Vec<u8>, Vec<String>) {
        let point = if self.has_decimal_commas() { "," } else { "." };
        let (mut changes, mut replaced, mut excused) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (rows, entry) in places.rows.iter().zip(entries) {
            for (row, who) in rows {
                if let Some((column, is_late)) = self.late_column.zip(entry.is_late) {
                    changes.insert((*row, column), u8::from(is_late).to_string());
                }
                let Some(score) = entry.score else { continue };
                let old = self.texts[*row].get(self.column).map_or("", String::as_str);
                if EXCUSED.iter().any(|word| old.eq_ignore_ascii_case(word)) {
                    excused.push(who.clone());
                    continue;
                } else if old.replace(',', ".").parse().is_ok_and(|old: f64| old != score.as_f64())
                {
                    replaced.push(format!("{who} had {old}"));
                }
                changes.insert((*row, self.column), score.to_string().replace('.', point));
            }
        }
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
        if self.late_column.is_some() && entries.iter().all(|entry| entry.is_late.is_none()) {
            warnings
                .push("no lateness is known, so --late-column changes nothing; see --due".into());
        }
        (self.sheet.with(&changes), warnings)
    }
}
