//! `rlisp grade`: from a class's download to its gradebook.
//!
//! The marking itself is in [`course::grade`]. Each submission is marked by a worker
//! process, so that not even a crash can touch another.

mod adjustments;
mod download;
mod faults;
mod feedback;
mod gradebook;
mod gradescope;
pub(super) mod handout;
mod options;
mod outputs;
mod pool;
mod report;
mod solution;
mod staging;
pub(super) mod trial;
pub(super) mod watchdog;
mod worker;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;
use std::{env, fs, io};

use clap::ValueEnum;

use super::diagnostics;
use super::session::WRONG_USAGE;
use adjustments::AdjustmentError;
use course::grade::{Assignment, ExamError, Rubric, RubricError, SOLUTION, STARTER, Text, tame};
use download::{Class, Finder, Layout};
use gradebook::{Entry, Gradebook, GradebookError, Headings, Places};
pub(crate) use options::{Args, DEFAULT_HEAP_MIB};
use outputs::{print, save};
use report::Row;
use stdlib::files::cause;

/// The most that a test may use in Gradescope's default container of 768 MB.
const GRADESCOPE_HEAP_MIB: u32 = 256;

/// What stops a whole run, as opposed to failing one submission.
#[derive(Debug, thiserror::Error)]
enum GradeError {
    #[error("cannot read {}: {}", .0.display(), cause(.1))]
    Read(PathBuf, io::Error),
    #[error("cannot write {}: {}", .0.display(), cause(.1))]
    Write(PathBuf, io::Error),
    #[error("cannot write {}: this run also uses it for something else", .0.display())]
    Clash(PathBuf),
    #[error("{} is a Lisp file, so it will not be overwritten", .0.display())]
    OverwritesLisp(PathBuf),
    #[error("{}: {}", .0.display(), .1)]
    Rubric(PathBuf, RubricError),
    #[error("{}: {}", .0.display(), .1)]
    Gradebook(PathBuf, GradebookError),
    #[error("{}: {}", .0.display(), .1)]
    Adjustments(PathBuf, AdjustmentError),
    #[error("cannot write {}: it exists, and is not a zip", .0.display())]
    NotAZip(PathBuf),
    #[error("solution/ earns {score}, so either it or the tests are at fault:\n{reasons}")]
    Solution { score: String, reasons: String },
    #[error("the public tests do not work without the hidden ones and what those use: {0}")]
    Handout(Box<GradeError>),
    #[error("nothing in {0} is named as it would be in {1}")]
    Layout(String, &'static str),
    #[error(
        "in {0}, {1} and {2} define the same functions, so they may be two students' work; give \
         --layout files if each file is one student's, or else leave one of them out"
    )]
    Crowd(String, String, String),
    #[error(transparent)]
    Exam(#[from] ExamError),
    #[error("--gradescope takes one submission, but there are {0}")]
    GradescopeCount(usize),
    #[error("{} is not for x86-64 Linux, which Gradescope runs; name one that is with --binary", .0.display())]
    Binary(PathBuf),
    #[error("cannot run the tests: {0}")]
    Worker(#[from] io::Error),
    /// By the signal with this number.
    #[error("the marking was interrupted")]
    Interrupted(u8),
}

pub(crate) fn run(arguments: &Args) -> ExitCode {
    status(match (&arguments.worker, &arguments.autograder) {
        (Some(job), _) => worker::run(job).map(|()| true).map_err(GradeError::from),
        (_, Some(zip)) => write_autograder(arguments, zip).map(|()| true),
        _ => grade(arguments),
    })
}

/// `outcome` says whether every test passed.
fn status(outcome: Result<bool, GradeError>) -> ExitCode {
    outcome
        .map(|all_passed| u8::from(!all_passed))
        .unwrap_or_else(|error| {
            diagnostics::fail(&tame(&error.to_string()));
            if let GradeError::Interrupted(signal) = error { 128 + signal } else { WRONG_USAGE }
        })
        .into()
}

fn warn(warnings: &[String]) {
    for warning in warnings {
        let harmless = warning.replace(char::is_control, " ");
        diagnostics::write(&format!("warning: {harmless}\n"));
    }
}

fn write_autograder(arguments: &Args, zip: &Path) -> Result<(), GradeError> {
    outputs::check(arguments)?;
    // A fault in the instructor's files shows now, and not at the first upload.
    let assignment = arguments.assignment()?;
    let rubric = arguments.rubric(&assignment.exam)?;
    solution::check(solution::folder_of(&assignment), &assignment, &rubric, arguments.jobs())?;
    let path = arguments.binary.clone().map_or_else(env::current_exe, Ok)?;
    let binary = options::read(&path)?;
    if !gradescope::can_run(&binary) {
        return Err(GradeError::Binary(path));
    } else if arguments.limits.max_heap > GRADESCOPE_HEAP_MIB {
        warn(&[format!(
            "with --max-heap over {GRADESCOPE_HEAP_MIB}, the container may need more than 768 MB"
        )]);
    }
    let (options, files) = arguments.for_autograder(&assignment)?;
    save(zip, gradescope::autograder(&binary, &options, &files, arguments.autograder_deadline()))?;
    print(&format!(
        "Wrote {}. Set the assignment's autograder points to {}.\n",
        zip.display(),
        rubric.total()
    ))
}

/// Marks and reports, and says whether every test passed.
fn grade(arguments: &Args) -> Result<bool, GradeError> {
    let deadline = arguments.deadline.and_then(|allowed| SystemTime::now().checked_add(allowed));
    if let Some(folder) = arguments.gradescope.as_deref().and_then(Path::parent) {
        _ = fs::create_dir_all(folder);
    }
    let own_files = outputs::check(arguments);
    // Gradescope needs a results file even if this process is killed.
    if let Some(path) = arguments
        .gradescope
        .as_ref()
        .filter(|_| !matches!(own_files, Err(GradeError::Clash(_) | GradeError::OverwritesLisp(_))))
    {
        save(path, Ok(gradescope::no_results("the marking did not finish")))?;
    }
    let (mut own_files, assignment) = (own_files?, arguments.assignment()?);
    own_files.extend(own_files_of(&assignment));
    let (exam, rubric) = (&assignment.exam, arguments.rubric(&assignment.exam)?);
    if arguments.print_rubric {
        return print(&rubric.to_json()).map(|()| true);
    }
    let layout = arguments.gradescope.as_ref().map(|_| Layout::Single).or(arguments.layout);
    let gradebook = open_gradebook(arguments)?;
    let canvas_ids = &gradebook.as_ref().map(Gradebook::canvas_ids).unwrap_or_default();
    let finder = Finder { layout, wanted: &exam.files, excluded: &own_files, canvas_ids };
    let mut class = finder.find(&arguments.paths)?;
    class.note_lateness(arguments.due);
    if arguments.gradescope.is_some() && class.submissions.len() != 1 {
        return Err(GradeError::GradescopeCount(class.submissions.len()));
    }
    class.layouts.iter().for_each(|layout| diagnostics::note(&tame(layout)));
    warn(&class.warnings);
    let places = gradebook.as_ref().map(|book| places_in(book, &class, finder, arguments));
    let gradebook = gradebook.zip(places.transpose()?);
    let adjustments = adjustments::by_student(arguments.adjust.as_deref(), &class.students())?;
    let mut starter = assignment.starter_texts();
    for path in &arguments.starter {
        starter.push(options::read_text(path)?);
    }

    let jobs = arguments.jobs();
    solution::check(solution::folder_of(&assignment), &assignment, &rubric, jobs)?;
    let plan =
        pool::Plan { assignment: &assignment, rubric: &rubric, jobs, is_watched: false, deadline };
    let mut marked = plan.mark(&class.submissions)?;
    // After a fault in the instructor's files, no mark can be trusted.
    if let Some(fault) = marked.stop.take_if(|stop| matches!(stop, GradeError::Exam(_))) {
        return Err(fault);
    }
    for (row, adjustments) in marked.rows.iter_mut().zip(adjustments) {
        if let Some(row) = row {
            if row.points().is_none() && !adjustments.is_empty() {
                warn(&[format!(
                    "{} was not marked, so your adjustments give it no mark; enter that yourself",
                    row.title()
                )]);
            }
            row.mark.adjustments = adjustments;
        }
    }
    faults::check_spelling(exam, &marked.rows.iter().flatten().collect::<Vec<_>>())?;
    feedback::find_copies(exam, marked.rows.iter_mut().flatten(), &starter);
    let run = Run { arguments, assignment, rubric, class, gradebook, starter, rows: marked.rows };
    let mut errors = run.write_outputs().into_iter().filter_map(Result::err).chain(marked.stop);
    let last = errors.next_back();
    errors.for_each(|error| diagnostics::fail(&error.to_string()));
    last.map_or(Ok(run.rows.iter().flatten().all(|row| row.mark.is_clean())), Err)
}

/// The assignment's own folder and those in it, which may lie among the submissions.
fn own_files_of(assignment: &Assignment) -> Vec<PathBuf> {
    let Some(home) = assignment.home.folder() else { return Vec::new() };
    let files = assignment.marking_files();
    let mut tops: Vec<_> =
        files.iter().filter_map(|(name, _)| Some(name.split_once('/')?.0)).collect();
    if !assignment.solution.is_empty() {
        tops.push(SOLUTION);
    }
    // A file of tests may lie in a student's folder, but a whole assignment's folder is no student's.
    let is_whole = tops.contains(&STARTER) || tops.contains(&SOLUTION);
    let folders = tops.iter().map(|top| home.join(top)).chain(is_whole.then(|| home.into()));
    folders.filter_map(|folder| folder.canonicalize().ok()).collect()
}

fn open_gradebook(arguments: &Args) -> Result<Option<Gradebook>, GradeError> {
    let Some((path, column)) = arguments.gradebook.as_ref().zip(arguments.column.as_ref()) else {
        return Ok(None);
    };
    let headings = Headings {
        marks: column,
        key: arguments.key.as_deref(),
        late: arguments.late_column.as_deref(),
    };
    let opened = Gradebook::open(&options::read(path)?, headings);
    opened.map(Some).map_err(|error| GradeError::Gradebook(path.clone(), error))
}

/// If `gradebook` has nobody of `class`, the error names any other layout that it agrees with.
fn places_in(
    gradebook: &Gradebook,
    class: &Class,
    finder: Finder,
    arguments: &Args,
) -> Result<Places, GradeError> {
    let agrees = |layout: &&Layout| {
        let other = Finder { layout: Some(**layout), ..finder }.find(&arguments.paths);
        other.is_ok_and(|other| gradebook.places(&other.students()).is_ok())
    };
    gradebook.places(&class.students()).map_err(|mut error| {
        if let GradebookError::Strangers { remedy, .. } = &mut error {
            let layout = Layout::value_variants().iter().find(agrees);
            let layout = layout.and_then(Layout::to_possible_value);
            *remedy = layout.map(|it| format!("with --layout {}, some are", it.get_name()));
        }
        GradeError::Gradebook(arguments.gradebook.clone().unwrap_or_default(), error)
    })
}

/// A class that has been marked, or some of it.
struct Run<'a> {
    arguments: &'a Args,
    assignment: Assignment,
    rubric: Rubric,
    class: Class,
    gradebook: Option<(Gradebook, Places)>,
    starter: Vec<Text>,
    /// The row of each submission, if it was finished.
    rows: Vec<Option<Row>>,
}

impl Run<'_> {
    /// Tries every output, whatever becomes of the others.
    fn write_outputs(&self) -> Vec<Result<(), GradeError>> {
        let (arguments, rows) = (self.arguments, &self.rows.iter().flatten().collect::<Vec<_>>());
        let (mut outcomes, mut warnings, mut written) = (Vec::new(), Vec::new(), Vec::new());
        let unfinished =
            self.class.submissions.iter().zip(&self.rows).filter(|(_, row)| row.is_none());
        let unfinished: Vec<_> =
            unfinished.map(|(submission, _)| submission.student.title()).collect();
        warnings.extend(
            (!unfinished.is_empty()).then(|| format!("not marked: {}", unfinished.join("; "))),
        );
        warnings.extend(rows.iter().filter_map(|row| {
            Some(format!("no mark is written for {}: {}", row.title(), row.doubt.as_ref()?))
        }));
        warnings.extend(
            rows.iter().filter_map(|row| {
                Some(format!("the work of {} is {}", row.title(), row.copying()?))
            }),
        );
        let exam = &self.assignment.exam;
        warnings.extend(faults::common_errors(exam, rows));

        if let Some(path) = &arguments.csv {
            outcomes.push(save(path, report::csv(rows, &self.rubric)));
        }
        if let Some((path, row)) = arguments.gradescope.as_ref().zip(rows.first()) {
            outcomes.push(save(path, Ok(gradescope::results(&row.mark))));
        }
        if let Some(((gradebook, places), path)) =
            self.gradebook.as_ref().zip(arguments.gradebook_copy())
        {
            let entry = |row: &Row| Entry { score: row.points(), is_late: row.is_late };
            let entries: Vec<_> =
                self.rows.iter().map(|row| row.as_ref().map(entry).unwrap_or_default()).collect();
            let (bytes, remarks) = gradebook.filled(places, &entries, self.rubric.total());
            warnings.extend(places.warnings.iter().cloned().chain(remarks));
            outcomes.push(save(&path, Ok(bytes)).inspect(|()| written.push(path)));
        }
        if let Some(folder) = &arguments.feedback {
            let letters = feedback::letters(exam, rows).into_iter();
            outcomes.extend(letters.map(|(name, text)| save(&folder.join(name), Ok(text))));
            let all_warnings = [&self.class.warnings[..], &warnings].concat();
            let page = feedback::page(&self.assignment, rows, &all_warnings, &self.starter);
            let path = folder.join(feedback::PAGE);
            outcomes.push(save(&path, Ok(page)).inspect(|()| written.push(path)));
        }
        outcomes.push(print(&if arguments.json {
            report::json(rows)
        } else {
            report::table(rows)
        }));
        warn(&warnings);
        written.iter().for_each(|path| diagnostics::note(&format!("wrote {}", path.display())));
        outcomes
    }
}
