//! Finding each student among the rows of a gradebook.

use crate::cli::grade::download::{IdKind, Student};

/// What a column says about a person.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Username,
    Email,
    Number,
    CanvasUser,
    MoodleParticipant,
    FullName,
    FirstName,
    LastName,
}

/// The headings of Blackboard, Canvas and Moodle, as [`squeezed`] leaves them.
const HEADINGS: [(Field, &str); 8] = [
    (Field::Username, "username sisloginid loginid login netid userid"),
    (Field::Email, "email emailaddress emailadresse"),
    (Field::Number, "studentid sisuserid idnumber idnummer sid"),
    (Field::CanvasUser, "id"),
    (Field::MoodleParticipant, "identifier"),
    (Field::FullName, "student fullname name studentname"),
    (Field::FirstName, "firstname vorname"),
    (Field::LastName, "lastname surname nachname"),
];

/// The letters and digits of `text`, in lower case.
fn squeezed(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether two ids are one. A spreadsheet drops the zeros at the front of a number, or adds `.0`.
fn same_id(a: &str, b: &str) -> bool {
    let plain = |id: &str| {
        let id = id.strip_suffix(".0").unwrap_or(id);
        let is_number = id.bytes().all(|byte| byte.is_ascii_digit());
        if is_number { id.trim_start_matches('0').into() } else { id.to_lowercase() }
    };
    !a.is_empty() && !b.is_empty() && plain(a) == plain(b)
}

/// The columns of a gradebook that say who a row is.
pub(super) struct Roster(Vec<(Field, usize)>);

pub(super) enum Found {
    ById(Vec<usize>),
    /// More than one is no answer.
    ByName(Vec<usize>),
}

impl Roster {
    /// `None` if no cell of `header` is a heading that is known.
    pub fn under(header: &[String]) -> Option<Roster> {
        let field = |(column, heading): (usize, &String)| {
            let heading = squeezed(heading);
            let known =
                HEADINGS.iter().find(|(_, names)| names.split(' ').any(|name| name == heading));
            known.map(|&(field, _)| (field, column))
        };
        let columns: Vec<_> = header.iter().enumerate().filter_map(field).collect();
        (!columns.is_empty()).then_some(Roster(columns))
    }

    pub fn has(&self, column: usize) -> bool {
        self.0.iter().any(|&(_, own)| own == column)
    }

    fn cells<'a>(&self, row: &'a [String], fields: &[Field]) -> Vec<&'a str> {
        let columns =
            fields.iter().flat_map(|field| self.0.iter().filter(move |(f, _)| f == field));
        columns
            .filter_map(|&(_, column)| row.get(column))
            .filter(|c| !c.is_empty())
            .map(String::as_str)
            .collect()
    }

    /// The name and an id of the person in `row`, or nothing if it is about nobody.
    pub fn describe(&self, row: &[String]) -> String {
        use Field::{
            CanvasUser, Email, FirstName, FullName, LastName, MoodleParticipant, Number, Username,
        };
        let name = self.cells(row, &[FullName, FirstName, LastName]).join(" ");
        match self.cells(row, &[Username, Email, Number, CanvasUser, MoodleParticipant]).first() {
            Some(id) if name.is_empty() => id.to_string(),
            Some(id) => format!("{name} ({id})"),
            None => name,
        }
    }

    /// Which of `people`, each a row and its cells, are `student`.
    pub fn find(&self, student: &Student, people: &[(usize, &[String])]) -> Found {
        let fields: &[&[Field]] = match student.kind {
            IdKind::CanvasUser => &[&[Field::CanvasUser]],
            IdKind::MoodleParticipant => &[&[Field::MoodleParticipant]],
            IdKind::Username => &[&[Field::Username], &[Field::Email]],
            IdKind::Other => {
                &[&[Field::Username], &[Field::Number], &[Field::Email], &[Field::CanvasUser]]
            }
        };
        let rows = |test: &dyn Fn(&[String]) -> bool| -> Vec<usize> {
            people.iter().filter(|(_, cells)| test(cells)).map(|&(row, _)| row).collect()
        };
        let is_theirs = |cell: &str| {
            let id = match student.kind {
                IdKind::MoodleParticipant => cell.trim_start_matches(|c: char| !c.is_ascii_digit()),
                _ => cell.split('@').next().unwrap_or(cell),
            };
            let email = student.email.as_deref().unwrap_or_default();
            same_id(id, &student.id) || same_id(cell, &student.id) || same_id(cell, email)
        };
        let mut by_id = fields
            .iter()
            .map(|fields| rows(&|row| self.cells(row, fields).into_iter().any(is_theirs)));
        if let Some(found) = by_id.find(|found| !found.is_empty()) {
            return Found::ById(found);
        }
        // If the gradebook has the system's own ids, someone with another id is someone else.
        let has_ids =
            student.kind != IdKind::Other && self.0.iter().any(|(f, _)| fields[0].contains(f));
        let name = squeezed(&student.name);
        Found::ByName(rows(&|row| {
            !has_ids && !name.is_empty() && self.spellings(row).contains(&name)
        }))
    }

    /// The name in `row`, with the family name first and last.
    fn spellings(&self, row: &[String]) -> [String; 2] {
        let whole =
            self.cells(row, &[Field::FullName]).into_iter().flat_map(|name| name.splitn(2, ','));
        let mut parts: Vec<_> = whole.collect();
        if parts.is_empty() {
            parts = self.cells(row, &[Field::FirstName, Field::LastName]);
        }
        [squeezed(&parts.concat()), squeezed(&parts.into_iter().rev().collect::<String>())]
    }
}
