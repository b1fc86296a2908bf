//! The people in a gradebook, and the columns that say who they are.
//!
//! A column is known by its heading or, in any other language, by its cells: they have a shape of
//! their own, or they are the ids or the names in the download.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::names::{Name, plain_id};
use crate::cli::grade::download::{IdKind, Student};

/// What a column says about a person.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Username,
    Email,
    Number,
    CanvasUser,
    MoodleParticipant,
    /// The whole of it, or a part.
    Name,
    Group,
    /// Something that people share, which is not their group.
    Section,
}

/// The headings, as [`Name::squeezed`] leaves them.
const HEADINGS: [(Field, &str); 8] = [
    (Field::Username, "username sisloginid loginid login netid userid benutzername anmeldename"),
    (Field::Email, "email emailaddress emailadresse"),
    (Field::Number, "studentid sisuserid idnumber idnummer sid orgdefinedid matrikelnummer"),
    (Field::CanvasUser, "id"),
    (Field::MoodleParticipant, "identifier"),
    (Field::Name, NAMES),
    (Field::Group, "group groups groupname team gruppe groupe grupo gruppo groep equipe equipo"),
    (Field::Section, "section sections status"),
];
/// Those of a whole name, then of a first name, and then of a family name.
const NAMES: &str = "student fullname studentname firstname vorname name lastname surname nachname";
const IDS: [Field; 5] =
    [Field::Username, Field::Email, Field::Number, Field::CanvasUser, Field::MoodleParticipant];
/// A shorter number in a column that has no known heading could as well be a mark.
const SHORTEST_NUMBER: usize = 4;
/// Moodle's word for a participant has at least so many letters, which a username seldom has before
/// its number.
const SHORTEST_PREFIX: usize = 3;

pub(super) fn field_called(heading: &str) -> Option<Field> {
    let heading = Name::new(heading).squeezed();
    let known = HEADINGS.iter().find(|(_, names)| names.split(' ').any(|name| name == heading));
    known.map(|&(field, _)| field)
}

/// The word and the number in a cell such as `Participant 7`.
pub(super) fn participant(cell: &str) -> (&str, &str) {
    cell.split_at(cell.trim_end_matches(|c: char| c.is_ascii_digit()).len())
}

/// The first of the `choices` of columns that have the highest `count`, unless that is 0.
fn likeliest(
    choices: impl Iterator<Item = Vec<usize>>,
    count: impl Fn(&[usize]) -> usize,
) -> Vec<usize> {
    let counted = choices.map(|columns| (count(&columns), columns)).filter(|(count, _)| *count > 0);
    counted.min_by_key(|(count, _)| Reverse(*count)).map(|(_, it)| it).unwrap_or_default()
}

pub(super) struct Person {
    /// The number of the row in the sheet.
    pub row: usize,
    cells: Vec<String>,
}

impl Person {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    fn name_in(&self, columns: &[usize]) -> Name {
        Name::new(&columns.iter().map(|&column| self.cell(column)).collect::<Vec<_>>().join(" "))
    }
}

pub(super) struct Roster {
    columns: Vec<(Field, usize)>,
    /// The columns that are not known yet. That of the marks is not among them.
    unknown: Vec<usize>,
    pub people: Vec<Person>,
}

impl Roster {
    /// The rows under the one numbered `header`, whose column `marks` is to be filled.
    pub fn new(rows: &[Vec<String>], header: usize, marks: usize) -> Roster {
        let mut roster = Roster { columns: Vec::new(), unknown: Vec::new(), people: Vec::new() };
        for (column, heading) in rows[header].iter().enumerate() {
            match field_called(heading) {
                Some(field) => roster.columns.push((field, column)),
                None if column != marks => roster.unknown.push(column),
                None => {}
            }
        }
        roster.columns.sort_by_cached_key(|&(_, column)| {
            let heading = Name::new(&rows[header][column]).squeezed();
            NAMES.split(' ').position(|name| name == heading)
        });
        let below = rows.iter().enumerate().skip(header + 1);
        let below =
            below.filter(|(_, cells)| **cells != rows[header] && !cells.concat().is_empty());
        roster.people = below.map(|(row, cells)| Person { row, cells: cells.clone() }).collect();
        roster.learn_addresses();
        roster
    }

    pub fn columns(&self, field: Field) -> Vec<usize> {
        self.columns.iter().filter(|(own, _)| *own == field).map(|&(_, column)| column).collect()
    }

    pub fn has(&self, field: Field) -> bool {
        self.columns.iter().any(|(own, _)| *own == field)
    }

    pub fn field_of(&self, column: usize) -> Option<Field> {
        self.columns.iter().find(|(_, own)| *own == column).map(|&(field, _)| field)
    }

    /// The cells of `person` that have something to say about `fields`, in that order.
    pub fn cells<'a>(&self, person: &'a Person, fields: &[Field]) -> Vec<&'a str> {
        let columns = fields.iter().flat_map(|&field| self.columns(field));
        columns.map(|column| person.cell(column)).filter(|cell| !cell.is_empty()).collect()
    }

    /// The name of `person`. Three columns or more may have it twice, whole and in parts.
    pub fn names(&self, person: &Person) -> Vec<Name> {
        let columns = self.columns(Field::Name);
        let wholes = columns.chunks(1).filter(|_| columns.len() != 2);
        let names = wholes.chain(columns.windows(2)).map(|parts| person.name_in(parts));
        names.filter(|name| !name.is_empty()).collect()
    }

    /// The name and an id of `person`, or nothing if the row is about nobody.
    pub fn describe(&self, person: &Person) -> String {
        let name = self.cells(person, &[Field::Name]).join(" ");
        match self.cells(person, &IDS).first() {
            Some(id) if name.is_empty() => id.to_string(),
            Some(id) => format!("{name} ({id})"),
            None => name,
        }
    }

    fn set(&mut self, field: Field, column: usize) {
        self.unknown.retain(|&unknown| unknown != column);
        self.columns.retain(|&(_, own)| own != column);
        self.columns.push((field, column));
    }

    fn filled(&self, column: usize) -> Vec<&str> {
        self.people.iter().map(|person| person.cell(column)).filter(|it| !it.is_empty()).collect()
    }

    /// Whether `columns` tell most people apart, as a section's or a group's name does not.
    fn tell_apart(&self, columns: &[usize]) -> bool {
        let names = self.people.iter().map(|person| person.name_in(columns));
        let names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
        4 * names.iter().collect::<HashSet<_>>().len() >= 3 * names.len().max(1)
    }

    fn learn_addresses(&mut self) {
        for column in self.unknown.clone() {
            let cells = self.filled(column);
            if !cells.is_empty()
                && cells.iter().all(|cell| cell.contains('@') && !cell.contains(' '))
            {
                self.set(Field::Email, column);
            }
        }
    }

    /// Moodle's worksheet begins with `Participant 7` in the user's language. The name comes next,
    /// unless the marking is anonymous.
    fn learn_worksheet(&mut self) {
        let cells: Vec<_> = self.filled(0).into_iter().map(participant).collect();
        let is_participant = |&(word, number): &(&str, &str)| {
            word == cells[0].0 && word.chars().count() >= SHORTEST_PREFIX && !number.is_empty()
        };
        let may_be = self.unknown.contains(&0) || self.field_of(0) == Some(Field::CanvasUser);
        if may_be && !cells.is_empty() && cells.iter().all(is_participant) {
            self.set(Field::MoodleParticipant, 0);
        }
        let is_worksheet = self.field_of(0) == Some(Field::MoodleParticipant);
        let cells = self.filled(1);
        let are_names =
            cells.len() > 1 && cells.iter().all(|cell| cell.contains(char::is_alphabetic));
        let may_be = !self.has(Field::Name) && self.unknown.contains(&1);
        if is_worksheet && may_be && are_names && self.tell_apart(&[1]) {
            self.set(Field::Name, 1);
        }
    }

    /// How many of `students` have their name in `columns`.
    fn count_names(&self, columns: &[usize], students: &[&Student]) -> usize {
        let names: Vec<_> = self.people.iter().map(|person| person.name_in(columns)).collect();
        let is_there = |student: &&&Student| {
            let mut parts = student.name.split(" - ").chain([&*student.name]).map(Name::new);
            let is_word = student.name.contains(char::is_alphabetic);
            is_word && parts.any(|part| names.iter().any(|name| name.is(&part)))
        };
        students.iter().filter(is_there).count()
    }

    /// How many of `students` have their id in `column`. A short number counts only beside the name.
    fn count_ids(&self, column: usize, students: &[&Student]) -> usize {
        let ids: Vec<_> = self.people.iter().map(|person| plain_id(person.cell(column))).collect();
        let is_there = |student: &&&Student| {
            let (id, name) = (plain_id(&student.id), Name::new(&student.name));
            let is_telling = id.len() >= SHORTEST_NUMBER || id.contains(char::is_alphabetic);
            let mut people = self.people.iter().zip(&ids).filter(|(_, own)| **own == id);
            people.any(|(person, _)| is_telling || self.names(person).iter().any(|it| name.is(it)))
        };
        students.iter().filter(is_there).count()
    }

    fn learn_ids(&mut self, students: &[&Student]) {
        let kinds = [
            (IdKind::Username, Field::Username),
            (IdKind::CanvasUser, Field::CanvasUser),
            (IdKind::Other, Field::Number),
        ];
        for (kind, field) in kinds {
            let students: Vec<_> = students.iter().copied().filter(|it| it.kind == kind).collect();
            let mut known = IDS.iter().flat_map(|&field| self.columns(field));
            if kind != IdKind::Other && self.has(field)
                || known.any(|column| self.count_ids(column, &students) > 0)
            {
                continue;
            }
            let choices = self.unknown.chunks(1).filter(|it| self.tell_apart(it)).map(Vec::from);
            for column in likeliest(choices, |columns| self.count_ids(columns[0], &students)) {
                self.set(field, column);
            }
        }
    }

    /// A name may be in one column or in two that are side by side. "Name" itself may be the heading
    /// of the family name alone.
    fn learn_names(&mut self, students: &[&Student]) {
        let known = self.columns(Field::Name);
        if known.len() > 1 || self.count_names(&known, students) > 0 {
            return;
        }
        let pairs = self.unknown.iter().chain(&known).map(|&first| vec![first, first + 1]);
        let is_free = |column: &usize| self.unknown.contains(column) || known.contains(column);
        let is_filled = |column: &usize| !self.filled(*column).is_empty();
        let choices = self.unknown.chunks(1).map(Vec::from).chain(pairs).filter(|columns| {
            columns.iter().all(|column| is_free(column) && is_filled(column))
                && known.iter().all(|column| columns.contains(column))
                && self.tell_apart(columns)
        });
        for column in likeliest(choices, |columns| self.count_names(columns, students)) {
            self.set(Field::Name, column);
        }
    }

    /// Only a course system's download is looked at, since a folder may be named after a section.
    fn learn_groups(&mut self, students: &[&Student]) {
        if self.has(Field::Group) || !self.has(Field::Name) && !self.has(Field::MoodleParticipant) {
            return;
        }
        let students: Vec<_> =
            students.iter().copied().filter(|it| it.kind != IdKind::Other).collect();
        let choices = self.unknown.chunks(1).map(Vec::from);
        let count = |columns: &[usize]| self.count_names(columns, &students);
        let best = likeliest(choices, count);
        if count(&best) > count(&self.columns(Field::Name)) {
            best.into_iter().for_each(|column| self.set(Field::Group, column));
        }
    }

    /// Finds the columns that only the download can tell, and drops the rows that are about nobody.
    pub fn learn(&mut self, students: &[&Student]) {
        if students.iter().any(|student| student.kind == IdKind::Moodle) {
            self.learn_worksheet();
        }
        self.learn_ids(students);
        self.learn_names(students);
        // Now that the names are known, short numbers can be told from marks.
        self.learn_ids(students);
        self.learn_groups(students);
        if self.columns.is_empty() {
            return;
        }
        // Canvas puts rows such as "Points Possible" above its students.
        let first_id = self.people.iter().position(|it| !self.cells(it, &IDS).is_empty());
        let first = first_id.filter(|_| self.has(Field::CanvasUser)).unwrap_or(0);
        let people = std::mem::take(&mut self.people).into_iter().skip(first);
        self.people = people.filter(|person| !self.describe(person).is_empty()).collect();
    }
}
