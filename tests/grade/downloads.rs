//! Nobody vanishes from a download.

use crate::*;

pub fn file(name: impl Into<String>, bytes: impl AsRef<[u8]>) -> Files {
    vec![(name.into(), bytes.as_ref().into())]
}

fn pair(prefix: &str) -> Files {
    Work::in_style("tables").files(prefix)
}

fn renamed(maze: &str, search: &str) -> Files {
    pair("")
        .into_iter()
        .zip([maze, search])
        .map(|((_, bytes), name)| (name.into(), bytes))
        .collect()
}

fn zip() -> Vec<u8> {
    zipped(&pair(""))
}

pub fn tarred(files: &Files) -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    for (name, bytes) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        // The builder itself refuses a path that leaves its folder.
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_cksum();
        tar.append(&header, &bytes[..]).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

/// Marks `download` by three quick tests that need both files. It must read the same zipped.
fn read(download: &[Files], options: &[&str]) -> (Vec<Mark>, String) {
    let (class, download) = (Class::new(), download.concat());
    class.write("rubric.json", only(&["files load", "required functions", "header comment"]));
    class.write_all("unpacked/p2/", &download);
    class.write("p2.zip", zipped(&download));
    let [unpacked, packed] = ["unpacked/p2", "p2.zip"].map(|path| {
        class.grade(&[&[path, "--rubric=rubric.json", "--timeout=200", "--json"], options].concat())
    });
    assert_eq!(unpacked.stdout, packed.stdout);
    assert_eq!(unpacked.stderr.replace("unpacked/p2", "p2.zip"), packed.stderr);
    (Mark::all_in(&packed), packed.stderr)
}

/// The rows are those of `students`, all with full marks. Returns the messages.
#[track_caller]
fn assert_rows(download: &[Files], options: &[&str], layout: &str, students: &[&str]) -> String {
    let (marks, messages) = read(download, options);
    let ids: Vec<_> = marks.iter().map(|mark| mark.0["student"].as_str().unwrap()).collect();
    assert_eq!(ids, students, "{messages}");
    marks.iter().for_each(|mark| assert_eq!(mark.score(), 3.0, "{}", mark.0));
    assert!(messages.contains(layout), "{messages}");
    messages
}

fn attempt(student: &str, day: u8) -> String {
    format!("Project_2_{student}_attempt_2015-02-{day}-22-10-03")
}

fn receipt(student: &str, day: u8) -> Files {
    file(
        attempt(student, day) + ".txt",
        format!("Name: A Student ({student})\r\nAssignment: Project_2\r\n"),
    )
}

#[test]
fn blackboard() {
    let download = [
        receipt("aa1", 15),
        file(attempt("aa1", 15) + "_aa1.zip", zip()),
        receipt("b_2", 15),
        pair(&(attempt("b_2", 15) + "_")),
        receipt("cc3", 15),
        file(attempt("cc3", 15) + "_cc3.tar.gz", tarred(&pair(""))),
        file(attempt("dd4", 13) + "_dd4.zip", zipped(&pair("")[..1].into())),
        file(attempt("dd4", 14) + "_dd4.zip", zip()),
    ];
    let messages =
        assert_rows(&download, &[], "Blackboard download: 4", &["aa1", "b_2", "cc3", "dd4"]);
    assert_eq!(messages.matches("warning").count(), 1);
    assert!(
        messages.contains(&format!("later attempt: {}_dd4.zip", attempt("dd4", 13))),
        "{messages}"
    );

    let (marks, _) =
        read(&[receipt("ee5", 15), file(attempt("ff6", 15) + "_p2.rar", b"Rar!\x1a\x07")], &[]);
    assert_eq!(marks.len(), 2);
    marks[0].assert_rejected("It is empty");
    marks[1].assert_rejected("p2.rar cannot be read, since it is a RAR file");
}

#[test]
fn canvas() {
    let download = [
        file("studenta_101_9001_p2.zip", zip()),
        renamed("studentb_LATE_102_9002_maze.lisp", "studentb_LATE_102_9003_search.lisp"),
        renamed("studentc_103_9004_maze-1.lisp", "studentc_103_9005_search-1.lisp"),
        file("studentc_103_8000_maze.lisp", "(an old one"),
        file("studentc_103_text.html", "A note."),
        file("studentc_104_9006_p2.zip", zip()),
    ];
    let messages = assert_rows(&download, &[], "Canvas download: 4", &["101", "102", "103", "104"]);
    assert!(messages.contains("later upload: studentc_103_8000_maze.lisp"), "{messages}");

    let dated = ["al_2015_0215_p2", "bo_2015_0215_p2"];
    assert_rows(
        &dated.map(|name| file(format!("{name}.zip"), zip())),
        &[],
        "for each student",
        &dated,
    );
}

#[test]
fn moodle() {
    let download = [
        file("Student A_1_assignsubmission_file/p2.zip", zip()),
        file("Student A_1_assignsubmission_onlinetext/onlinetext.html", "A note."),
        pair("Student B_2_assignsubmission_file/"),
        file("Student C_3_assignsubmission_file_/p2.zip", zip()),
        pair("Student C_4_assignsubmission_file_"),
    ];
    let messages = assert_rows(&download, &[], "Moodle download: 4", &["1", "2", "3", "4"]);
    assert!(!messages.contains("warning"), "{messages}");
}

#[test]
fn gradescope() {
    let person = |sid| format!("  - :name: Student {sid}\n    :sid: '{sid}'\n");
    let entry = |number, people: String| format!("submission_{number}:\n  :submitters:\n{people}");
    let metadata =
        entry(9, person(11)) + &entry(11, person(11)) + &entry(12, person(12) + &person(13));
    let download = [
        file("assignment_77_export/submission_metadata.yml", metadata),
        file("assignment_77_export/submission_9/maze.lisp", ""),
        pair("assignment_77_export/submission_11/"),
        pair("assignment_77_export/submission_12/"),
        pair("assignment_77_export/submission_14/"),
    ];
    let messages =
        assert_rows(&download, &[], "Gradescope export: 4", &["11", "12", "13", "submission_14"]);
    assert!(
        messages.contains("later attempt: submission_9")
            && messages.contains("whose submission_14")
    );
}

#[test]
fn github_classroom() {
    let repository =
        |name: &str| [pair(&format!("{name}/")), file(format!("{name}/.git/HEAD"), "")].concat();
    let roster = "identifier,github_username,github_id,name\njd123,Jo-Dev,1,Jo\n";
    let cloned = [
        repository("project-2-submissions/project-2-al"),
        repository("project-2-submissions/project-2-jo-dev"),
        file("project-2-submissions/classroom_roster.csv", roster),
    ];
    assert_rows(&cloned, &[], "GitHub Classroom", &["al", "jd123"]);
    assert_rows(
        &[repository("hw-al"), repository("hw-bo")],
        &[],
        "GitHub Classroom",
        &["al", "bo"],
    );
    let bare = [pair("hw-al/"), pair("hw-bo/")];
    assert_rows(&bare, &[], "for each student", &["hw-al", "hw-bo"]);
    assert_rows(&bare, &["--layout=github"], "GitHub Classroom", &["al", "bo"]);
}

#[test]
fn a_stray_file_is_named_and_hides_nobody() {
    let zips = [file("aa1.zip", zip()), file("bb2.zip", zip())].concat();
    for strays in [pair("")[1..].into(), pair("")] {
        let messages =
            assert_rows(&[zips.clone(), strays], &[], "for each student", &["aa1", "bb2"]);
        assert!(messages.contains("warning: search.lisp belongs to no student"), "{messages}");
    }
    let mailed =
        [file("studenta_101_9001_p2.zip", zip()), file("late.zip", zip()), file("notes.pdf", "")];
    let messages = assert_rows(&mailed, &[], "Canvas", &["101", "late"]);
    assert!(
        messages.contains("late.zip is not named as")
            && messages.contains("notes.pdf belongs to no")
    );
}

#[test]
fn odd_archives() {
    let class = Class::new();
    class.write("dropbox.zip", zipped(&[file("/", ""), pair("")].concat()));
    class.write("long-name.zip", zipped(&[pair(""), file("n".repeat(300) + ".txt", "")].concat()));
    class.write("nested.zip", zipped(&file("p2.zip", zip())));
    class.write("renamed.zip", zipped(&renamed("maze (1).lisp", "search.lisp.txt")));
    class.write("tarred.zip", tarred(&renamed("./id/Maze.cl", "./id/search.lsp")));
    let marks = class.marks(&["."]);
    assert_eq!(marks.len(), 5);
    marks.iter().for_each(Mark::assert_full);
}

#[test]
fn nothing_that_lies_beside_the_work_crowds_it_out() {
    let with = |extra: Files| zipped(&[pair("p2/"), extra].concat());
    let half = || file("zeros", vec![0; 9 << 20]);
    let many =
        |folder: &str| (0..2100).flat_map(|n| file(format!("{folder}/{n}.py"), "")).collect();
    let video = file("p2/demo.MP4", vec![0; 17 << 20]);
    let download = [
        file("a.zip", with([many("p2/venv"), file("p2/venv/lib/x/maze.lisp", "(")].concat())),
        file("b.zip", with(video.clone())),
        file("c.tgz", tarred(&[video, pair("p2/")].concat())),
        file(
            "d.zip",
            with([file("1.zip", zipped(&half())), file("2.tgz", tarred(&half()))].concat()),
        ),
        file("e.zip", with(many("p2/plots"))),
        file("f.zip", with(file("mazes.zip", "cut short"))),
    ];
    let (marks, _) = read(&download, &[]);
    let notes = ["", "", "", "1 more were not", "102 more were not", "mazes.zip is broken"];
    assert_eq!(marks.len(), notes.len());
    for (mark, note) in marks.iter().zip(notes) {
        assert_eq!((mark.score(), mark.notes().is_empty()), (3.0, note.is_empty()), "{}", mark.0);
        assert!(mark.notes().contains(note), "{}", mark.0);
    }
}

#[test]
fn limits_hold_through_nested_archives() {
    let download = [
        file("a.zip", zipped(&[pair(""), file("1.tar.gz", tarred(&file("../out", "")))].concat())),
        file("b.zip", (0..9).fold(zip(), |inner, _| zipped(&file("again.zip", inner)))),
    ];
    let (marks, _) = read(&download, &[]);
    marks[0].assert_rejected("leaves its folder: ../out");
    marks[1].assert_rejected("too deeply");
}

#[test]
fn a_flag_overrules_the_guess() {
    let lopsided = [pair("al/"), file("bo/essay.pdf", "%PDF")];
    let messages = assert_rows(&lopsided, &[], "a single submission", &["p2"]);
    assert!(messages.contains("--layout folders would give a row to al and bo"), "{messages}");
    let (marks, _) = read(&lopsided, &["--layout=folders"]);
    marks[1].assert_rejected("It holds essay.pdf");

    assert_rows(&[pair("src/"), file("tests/mine.lisp", "")], &[], "a single submission", &["p2"]);
    assert_rows(
        &[pair("work/"), file("venv/lib/kernel.cl", "")],
        &[],
        "a single submission",
        &["p2"],
    );
    assert_rows(&[pair("al/"), pair("bo/")], &["--layout=single"], "a single submission", &["p2"]);
    assert_eq!(read(&[file("al.lisp", ""), file("bo.lisp", "")], &["--layout=files"]).0.len(), 2);

    let class = Class::new();
    class.hand_in("al", &Work::correct());
    assert!(
        class.refusal(&[".", "--layout=moodle"]).contains("as it would be in a Moodle download")
    );
}

#[test]
fn namesakes_and_several_downloads() {
    let class = Class::new();
    class.write("rubric.json", only(&["files load"]));
    class.write_all("", &[pair("a/jo/"), pair("a/al/"), pair("b/jo/"), pair("b/bo/")].concat());
    class.write("all/early.zip", zipped(&file(attempt("jo", 13) + "_maze.lisp", "")));
    class.write("all/late.zip", zipped(&pair(&(attempt("jo", 14) + "_"))));
    let ids = |paths: &[&str]| -> Vec<String> {
        let marks = class.marks(&[paths, &["--rubric=rubric.json"]].concat());
        marks.iter().for_each(|mark| assert_eq!(mark.score(), 1.0));
        marks.iter().map(|mark| mark.0["student"].as_str().unwrap().replace('\\', "/")).collect()
    };
    assert_eq!(ids(&["a", "b"]), ["al", "a/jo", "b/jo", "bo"]);
    class.write("a/al/mine.lay", "3 1\nS G");
    assert_eq!(ids(&["a", "--mazes=a/al"]), ["al", "jo"]);
    assert_eq!(ids(&["all"]), ["jo"]);
}

#[test]
fn a_bad_zip_fails_alone() {
    let (class, work) = (Class::new(), Work::correct());
    let windows = work.clone().replacing("\n", "\r\n").replacing(";;;; The", "\u{feff};;;; The");
    class.write("a-mac.zip", work.zipped("id/", &[("__MACOSX/id/._maze.lisp", b"\0\x05")]));
    class.write("b-windows.ZIP", windows.zipped("id\\p2\\", &[]));
    class.write("c-flat.zip", work.zipped("", &[]));
    class.write("d-cut.zip", &work.zipped("id/", &[])[..500]);
    class.write("e-bomb.zip", work.clone().adding(&" ".repeat(17 << 20)).zipped("id/", &[]));
    class.write("f-up.zip", work.zipped("id/", &[("id/../../out.txt", b"")]));
    class.write("g-drive.zip", work.zipped("C:\\id\\", &[]));
    class.write("h-empty/notes.txt", "");
    class.write("i-two.zip", work.zipped("a/", &[("b/maze.lisp", b""), ("b/search.lisp", b"")]));
    let marks = class.marks(&["."]);
    marks[..3].iter().for_each(Mark::assert_full);
    let reasons = ["broken", "too large", "leaves its", "leaves its", "neither", "a or b"];
    assert_eq!(marks.len(), 3 + reasons.len());
    marks[3..].iter().zip(reasons).for_each(|(mark, reason)| mark.assert_rejected(reason));
}
