//! Deciding whose rows each submission's mark goes in.
//!
//! A submission has up to three kinds of evidence: its id, its name, and its name as a group's.
//! Each points to some rows. A mark is written where they agree, and nowhere if they do not.

use std::collections::HashMap;

use super::names::{Name, plain_id};
use super::roster::{Field, Person, Roster, participant};
use crate::cli::grade::download::{IdKind, Student};

pub(super) const SETTLE: &str =
    "--match HEADING names the column that says whose each submission is";

/// People, by their places in the roster.
type People = Vec<usize>;

struct Evidence {
    by_id: People,
    by_name: People,
    by_group: People,
}

enum Found {
    ById(People),
    ByName(People),
    /// By an id that has another name in the gradebook.
    Renamed(People),
    Stranger,
    /// What was seen.
    Conflict(String),
}

impl Found {
    fn people(&self) -> &[usize] {
        match self {
            Found::ById(people) | Found::ByName(people) | Found::Renamed(people) => people,
            Found::Stranger | Found::Conflict(_) => &[],
        }
    }
}

pub(super) struct Matching {
    /// The people who get the mark of each submission.
    pub places: Vec<People>,
    /// How many submissions something in the gradebook points to.
    pub known: usize,
    pub warnings: Vec<String>,
}

struct Matcher<'a> {
    roster: &'a Roster,
    /// Those of each person.
    names: Vec<Vec<Name>>,
}

impl Matcher<'_> {
    fn select(&self, test: impl Fn(usize, &Person) -> bool) -> People {
        let people = self.roster.people.iter().enumerate();
        people.filter(|&(place, person)| test(place, person)).map(|(place, _)| place).collect()
    }

    fn describe(&self, people: &[usize]) -> String {
        let people = people.iter().map(|&place| self.roster.describe(&self.roster.people[place]));
        people.collect::<Vec<_>>().join(" and ")
    }

    /// The people with `id` in one of `fields`, once `part` has been taken of the cell.
    fn with_id(&self, id: &str, fields: &[Field], part: fn(&str) -> &str) -> People {
        let id = plain_id(id);
        self.select(|_, person| {
            self.roster.cells(person, fields).into_iter().any(|cell| plain_id(part(cell)) == id)
        })
    }

    fn by_id(&self, student: &Student) -> People {
        use Field::{CanvasUser, Email, MoodleParticipant, Number, Username};
        let whole = |id: &str, fields: &[Field]| self.with_id(id, fields, |cell| cell);
        let mut people = match student.kind {
            IdKind::CanvasUser => return whole(&student.id, &[CanvasUser]),
            IdKind::Moodle => {
                return self.with_id(&student.id, &[MoodleParticipant], |cell| participant(cell).1);
            }
            // Brightspace may show a username in place of a name.
            IdKind::Private => return whole(&student.name, &[Username]),
            IdKind::Username => whole(&student.id, &[Username, Email]),
            IdKind::Other => whole(&student.id, &[Username, Number, Email, CanvasUser]),
        };
        people.extend(student.email.iter().flat_map(|email| whole(email, &[Email, Username])));
        people.sort_unstable();
        people.dedup();
        if people.is_empty() {
            return self.with_id(&student.id, &[Username, Email], local_part);
        }
        people
    }

    fn by_name(&self, name: &Name) -> People {
        let alike = self.select(|place, _| self.names[place].iter().any(|own| own.is(name)));
        let is_exact =
            |&place: &usize| self.names[place].iter().any(|own| own.has_accents_of(name));
        let exact: People = alike.iter().copied().filter(is_exact).collect();
        if exact.is_empty() { alike } else { exact }
    }

    /// Brightspace may put the member who handed it in after the group's name.
    fn by_group(&self, name: &str) -> People {
        let groups = |person: &Person| -> Vec<Name> {
            let cells = self.roster.cells(person, &[Field::Group]).into_iter();
            cells.flat_map(|cell| cell.split([',', ';']).chain([cell])).map(Name::new).collect()
        };
        let names = [name, name.rsplit_once(" - ").map_or(name, |(group, _)| group)].map(Name::new);
        let tests: [fn(&Name, &Name) -> bool; 2] =
            [Name::has_words_of, |a, b| !a.is_empty() && a.squeezed() == b.squeezed()];
        let mut found =
            names.iter().flat_map(|name| tests.map(|test| (name, test))).map(|(name, test)| {
                self.select(|_, person| groups(person).iter().any(|group| test(group, name)))
            });
        found.find(|people| !people.is_empty()).unwrap_or_default()
    }

    fn evidence(&self, student: &Student) -> Evidence {
        Evidence {
            by_id: self.by_id(student),
            by_name: self.by_name(&Name::new(&student.name)),
            by_group: self.by_group(&student.name),
        }
    }

    /// Whether the name in the download can be that of the person at `place`. `None` if one of the
    /// two has no name, as in anonymous marking.
    fn name_fits(&self, student: &Student, place: usize) -> Option<bool> {
        let name = Name::new(&student.name);
        let cells = self.roster.cells(&self.roster.people[place], &[Field::MoodleParticipant]);
        let is_anonymous = cells.iter().any(|cell| name.fits(&Name::new(participant(cell).0)));
        let can_tell = student.name != student.id && !is_anonymous && !self.names[place].is_empty();
        can_tell.then(|| self.names[place].iter().any(|own| name.fits(own)))
    }

    /// `excess` is how many more of the download's names are groups' than are people's.
    fn decide(&self, student: &Student, evidence: &Evidence, excess: isize) -> Found {
        let Evidence { by_id, by_name, by_group } = evidence;
        if !by_group.is_empty() {
            let is_outsider = student.kind == IdKind::CanvasUser
                && by_id.iter().any(|place| !by_group.contains(place));
            if is_outsider {
                return Found::Conflict(format!(
                    "has the id of {}, who is not in that group",
                    self.describe(by_id)
                ));
            } else if !is_persons(student, evidence) || excess > 0 {
                return Found::ById(by_group.clone());
            } else if excess == 0 && by_group != by_id && by_group != by_name {
                return Found::Conflict("is the name of a group, and also of a student".into());
            }
        }
        let Some(&first) = by_id.first() else { return self.without_id(student, by_name) };
        if by_id.iter().any(|&place| self.describe(&[place]) != self.describe(&[first])) {
            return Found::Conflict(format!("has the ids of {}", self.describe(by_id)));
        }
        let fits = self.name_fits(student, first);
        let owner = self.describe(&[first]);
        let has_name = self.names[first].iter().any(|own| own.is(&Name::new(&student.name)));
        if fits.is_some() && !has_name && !by_name.is_empty() {
            let other = self.describe(by_name);
            return Found::Conflict(format!("has the id of {owner}, but the name of {other}"));
        }
        // A group's number in Moodle may well be some participant's too.
        let may_be_group = excess > 0 || student.is_named_as_group();
        match (student.kind, fits) {
            (IdKind::Moodle, _) if !fits.unwrap_or(!may_be_group) => {
                Found::Conflict(format!("has the number of {owner}, but may be a group"))
            }
            (IdKind::CanvasUser, Some(false)) => Found::Renamed(by_id.clone()),
            _ => Found::ById(by_id.clone()),
        }
    }

    fn without_id(&self, student: &Student, by_name: &People) -> Found {
        // If the gradebook has the system's own ids, someone with another id is someone else.
        let has_ids = match student.kind {
            IdKind::Username => self.roster.has(Field::Username),
            IdKind::CanvasUser => self.roster.has(Field::CanvasUser),
            IdKind::Moodle => self.roster.has(Field::MoodleParticipant),
            IdKind::Private | IdKind::Other => false,
        };
        if has_ids || by_name.is_empty() { Found::Stranger } else { Found::ByName(by_name.clone()) }
    }

    /// The instructor has said that `column` has the download's ids, or else its names.
    fn by_column(&self, students: &[&Student], column: usize) -> Vec<Found> {
        let is_participant = self.roster.field_of(column) == Some(Field::MoodleParticipant);
        let by_id = |student: &&Student| {
            let ids: Vec<_> =
                [&student.id].into_iter().chain(&student.email).map(|id| plain_id(id)).collect();
            self.select(|_, person| {
                let cell = person.cell(column);
                let id = plain_id(if is_participant { participant(cell).1 } else { cell });
                !id.is_empty() && ids.contains(&id)
            })
        };
        let names: Vec<_> =
            self.roster.people.iter().map(|it| Name::new(it.cell(column))).collect();
        let by_name = |student: &&Student| {
            let name = Name::new(&student.name);
            let exact = self.select(|place, _| names[place].has_words_of(&name));
            if exact.is_empty() { self.select(|place, _| names[place].is(&name)) } else { exact }
        };
        let readings: [Vec<People>; 2] =
            [students.iter().map(by_id).collect(), students.iter().map(by_name).collect()];
        let best =
            readings.into_iter().max_by_key(|it| it.iter().filter(|it| !it.is_empty()).count());
        let found = |people: People| match self.roster.field_of(column) {
            _ if people.is_empty() => Found::Stranger,
            Some(Field::Name) => Found::ByName(people),
            _ => Found::ById(people),
        };
        best.into_iter().flatten().map(found).collect()
    }

    fn by_evidence(&self, students: &[&Student]) -> Vec<Found> {
        let all: Vec<_> =
            students.iter().map(|&student| (student, self.evidence(student))).collect();
        let groups = all.iter().filter(|(_, evidence)| !evidence.by_group.is_empty()).count();
        let persons =
            all.iter().filter(|(student, evidence)| is_persons(student, evidence)).count();
        let excess = groups as isize - persons as isize;
        all.iter().map(|(student, evidence)| self.decide(student, evidence, excess)).collect()
    }
}

fn local_part(address: &str) -> &str {
    address.split('@').next().unwrap_or(address)
}

/// Whether something shows that the submission is one person's. A number from Canvas or Moodle
/// does not, since a group's submission has one too.
fn is_persons(student: &Student, evidence: &Evidence) -> bool {
    let is_personal = !matches!(student.kind, IdKind::CanvasUser | IdKind::Moodle);
    !evidence.by_name.is_empty() || is_personal && !evidence.by_id.is_empty()
}

/// Finds `students` in `roster`, by the column `key` alone if there is one.
pub(super) fn find(roster: &Roster, students: &[&Student], key: Option<usize>) -> Matching {
    let names = roster.people.iter().map(|person| roster.names(person)).collect();
    let matcher = Matcher { roster, names };
    let found = match key {
        Some(column) => matcher.by_column(students, column),
        None => matcher.by_evidence(students),
    };
    // How many submissions claim each person by an id, and how many at all.
    let mut claims: HashMap<usize, (usize, usize)> = HashMap::new();
    for found in &found {
        for &place in found.people() {
            let (by_id, in_all) = claims.entry(place).or_default();
            *by_id += usize::from(!matches!(found, Found::ByName(_)));
            *in_all += 1;
        }
    }
    let mut lists = Lists::default();
    let mut places = Vec::new();
    for (student, found) in students.iter().zip(&found) {
        let (title, people) = (student.title(), found.people());
        let is_unclear = match found {
            Found::ByName(people) => people.len() > 1 || claims[&people[0]].1 > 1,
            _ => people.iter().any(|place| claims[place].0 > 1),
        };
        places.push(if is_unclear { Vec::new() } else { people.to_vec() });
        match found {
            _ if is_unclear => lists.unclear.push(title),
            Found::Stranger => lists.strangers.push(title),
            Found::Conflict(seen) => lists.conflicts.push(format!("{title} {seen}")),
            Found::ByName(_) => lists.by_name.push(title),
            Found::Renamed(_) => {
                lists.renamed.push(format!("{title} is {}", matcher.describe(people)))
            }
            Found::ById(_) => {}
        }
    }
    let absent = (0..roster.people.len()).filter(|place| !claims.contains_key(place));
    lists.absent = absent.map(|place| matcher.describe(&[place])).collect();
    Matching { places, known: students.len() - lists.strangers.len(), warnings: lists.warnings() }
}

/// Those whom the instructor should look at.
#[derive(Default)]
struct Lists {
    absent: Vec<String>,
    strangers: Vec<String>,
    conflicts: Vec<String>,
    unclear: Vec<String>,
    by_name: Vec<String>,
    renamed: Vec<String>,
}

impl Lists {
    fn warnings(self) -> Vec<String> {
        let Lists { absent, strangers, conflicts, unclear, by_name, renamed } = self;
        let is_unsettled =
            !conflicts.is_empty() || !unclear.is_empty() || strangers.len() > 1 && absent.len() > 1;
        let absence = match conflicts[..] {
            [] => "no submission, so the cell is as it was",
            _ => "no submission that is surely theirs, so the cell is as it was",
        };
        let lists = [
            (absence, absent),
            ("not on the roster", strangers),
            ("not filled in, since the download and the gradebook disagree", conflicts),
            ("not filled in, since a row fits several students or a student several rows", unclear),
            ("found by name, since the gradebook lacks the download's ids", by_name),
            (
                "under another name, as a group is; Canvas names only one member of each, so the \
                 others must be filled by hand",
                renamed,
            ),
        ];
        let lists = lists.into_iter().filter(|(_, names)| !names.is_empty());
        let warnings = lists.map(|(what, names)| format!("{what}: {}", names.join("; ")));
        warnings.chain(is_unsettled.then(|| format!("to settle those, {SETTLE}"))).collect()
    }
}
