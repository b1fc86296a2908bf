//! Reading a marker's own points and comments, as the instructor's page or a spreadsheet saves them.
//!
//! The file has the columns `student`, `points` and `comment`, and may have `file`, `line` and
//! `version`. Every row must be about exactly one student of the class.

use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::download::Student;
use super::gradebook::GradebookError;
use super::gradebook::names::{Name, plain_id};
use super::gradebook::sheet::{SEPARATORS, Sheet};
use super::{GradeError, options};
use course::grade::work::listed;
use course::grade::{Adjustment, Points};

/// What the instructor's page writes in the column `version`.
pub(super) const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub(super) enum AdjustmentError {
    #[error(transparent)]
    Sheet(#[from] GradebookError),
    #[error("no row has the headings student, points and comment")]
    NoHeader,
    #[error("there are two columns called {0}")]
    RepeatedColumn(&'static str),
    #[error("row {0}: {1}")]
    Row(usize, RowError),
}

#[derive(Debug, thiserror::Error)]
pub(super) enum RowError {
    #[error("it has more cells than the header, so a cell may have an unquoted separator")]
    Overlong,
    #[error("it does not say which student it is about")]
    NoStudent,
    #[error("{0:?} matches no student in the download; use the `student` column of --csv")]
    Stranger(String),
    #[error("{0:?} could be {1}; use the `student` column of --csv")]
    Namesakes(String, String),
    #[error("the points, {0:?}, are not a number such as 2 or -0.5")]
    Points(String),
    #[error("the comma in {0:?} may mark decimals or thousands; write it with a point")]
    Comma(String),
    #[error("the line, {0:?}, is not a whole number")]
    Line(String),
    #[error("its version is {0}, so it needs a later rlisp")]
    Version(String),
}

/// The position of each column.
struct Columns {
    student: usize,
    points: usize,
    comment: usize,
    file: Option<usize>,
    line: Option<usize>,
    version: Option<usize>,
    count: usize,
}

impl Columns {
    /// Those of `header`, unless it is some other row.
    fn of(header: &[String]) -> Result<Option<Columns>, AdjustmentError> {
        let headings: Vec<_> = header.iter().map(|cell| Name::new(cell).squeezed()).collect();
        let find = |name: &'static str| {
            let is_it =
                |heading: &String| heading.trim_end_matches('s') == name.trim_end_matches('s');
            if headings.iter().filter(|heading| is_it(heading)).count() > 1 {
                return Err(AdjustmentError::RepeatedColumn(name));
            }
            Ok(headings.iter().position(is_it))
        };
        let (Some(student), Some(points), Some(comment)) =
            (find("student")?, find("points")?, find("comment")?)
        else {
            return Ok(None);
        };
        let (file, line, version) = (find("file")?, find("line")?, find("version")?);
        let count = header.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        Ok(Some(Columns { student, points, comment, file, line, version, count }))
    }

    /// The index of the student that `row` is about, and what it says.
    fn read(&self, row: &[String], students: &[&Student]) -> Result<(usize, Adjustment), RowError> {
        let cell = |column: usize| row.get(column).map_or("", |cell| without_guard(cell));
        let filled = |column: Option<usize>| column.map(cell).filter(|cell| !cell.is_empty());
        if row.iter().skip(self.count).any(|cell| !cell.is_empty()) {
            return Err(RowError::Overlong);
        } else if let Some(other) =
            filled(self.version).filter(|it| plain_id(it) != VERSION.to_string())
        {
            return Err(RowError::Version(other.into()));
        }
        let line =
            filled(self.line).map(|it| plain_id(it).parse().map_err(|_| RowError::Line(it.into())));
        let adjustment = Adjustment {
            points: points_in(cell(self.points))?,
            comment: cell(self.comment).replace("\r\n", "\n").replace('\r', "\n"),
            file: filled(self.file).map(String::from),
            line: line.transpose()?,
        };
        Ok((student_called(cell(self.student), students)?, adjustment))
    }
}

/// `cell` without the apostrophe that keeps a spreadsheet from running it as a formula.
fn without_guard(cell: &str) -> &str {
    let is_guarded = |rest: &&str| rest.trim_start_matches('\'').starts_with(['=', '+', '-', '@']);
    cell.strip_prefix('\'').filter(is_guarded).unwrap_or(cell)
}

/// An empty cell is 0, for a comment that changes no mark.
fn points_in(cell: &str) -> Result<Points, RowError> {
    const MINUS_SIGNS: [char; 2] = ['\u{2212}', '\u{2013}'];
    let text = cell.nfkc().collect::<String>().replace(MINUS_SIGNS, "-");
    // Accountants put a negative number in brackets.
    let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let text = bracketed.map_or(text.clone(), |inner| format!("-{inner}"));
    let is_grouped = |(whole, part): (&str, &str)| {
        part.len() == 3 && whole.trim_start_matches(['-', '+']) != "0"
    };
    if text.is_empty() {
        return Ok(Points::default());
    } else if text.split_once(',').is_some_and(is_grouped) {
        return Err(RowError::Comma(cell.into()));
    }
    let number = text.replace(',', ".").parse().ok();
    number.and_then(Points::signed).ok_or_else(|| RowError::Points(cell.into()))
}

/// The index of the student with this id or, failing that, this e-mail address or name.
fn student_called(text: &str, students: &[&Student]) -> Result<usize, RowError> {
    if text.is_empty() {
        return Err(RowError::NoStudent);
    }
    let (id, name) = (plain_id(text), Name::new(text));
    let ways: [&dyn Fn(&Student) -> bool; 4] = [
        &|student| student.id == text || student.title() == text,
        &|student| plain_id(&student.id) == id,
        &|student| student.email.as_deref().map(plain_id).as_ref() == Some(&id),
        &|student| Name::new(&student.name).is(&name),
    ];
    for is_match in ways {
        let found: Vec<_> = (0..students.len()).filter(|&it| is_match(students[it])).collect();
        match found[..] {
            [] => {}
            [only] => return Ok(only),
            _ => {
                let titles: Vec<_> = found.iter().map(|&it| students[it].title()).collect();
                return Err(RowError::Namesakes(text.into(), listed(&titles, "or")));
            }
        }
    }
    Err(RowError::Stranger(text.into()))
}

/// Each adjustment in `file`, with the index of its student.
fn read(file: &[u8], students: &[&Student]) -> Result<Vec<(usize, Adjustment)>, AdjustmentError> {
    let mut error = AdjustmentError::NoHeader;
    for separator in SEPARATORS {
        let rows = match Sheet::new(file, separator) {
            Ok(sheet) => sheet.texts(),
            // A quote may seem to be open only because this is the wrong separator.
            Err(fault) => {
                error = fault.into();
                continue;
            }
        };
        for (position, header) in rows.iter().enumerate() {
            let Some(columns) = Columns::of(header)? else { continue };
            let below = rows.iter().zip(1..).skip(position + 1);
            let filled = below.filter(|(row, _)| *row != header && !row.concat().is_empty());
            let read = filled.map(|(row, number)| {
                columns.read(row, students).map_err(|fault| AdjustmentError::Row(number, fault))
            });
            return read.collect();
        }
    }
    Err(error)
}

/// The adjustments of each of `students`, from the file at `path` if there is one.
pub(super) fn by_student(
    path: Option<&Path>,
    students: &[&Student],
) -> Result<Vec<Vec<Adjustment>>, GradeError> {
    let mut all = vec![Vec::new(); students.len()];
    let Some(path) = path else { return Ok(all) };
    let rows = read(&options::read(path)?, students);
    for (student, adjustment) in
        rows.map_err(|error| GradeError::Adjustments(path.into(), error))?
    {
        all[student].push(adjustment);
    }
    Ok(all)
}
