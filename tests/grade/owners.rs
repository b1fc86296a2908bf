//! Each student gets their own mark, or none.

use super::downloads::{file, tarred};
use crate::*;

const TESTS: &str = r#"(rlisp:defassignment "p" :files ("one.lisp" "two.lisp"))
(rlisp:deftest one () (rlisp:is (= 1 (one))))
(rlisp:deftest two () (rlisp:is (= 2 (two))))"#;
const ONE: &str = "(defun one () 1)";
const STAMP: &str = "2025-02-15-22-10-03";
const CANVAS: &str = "Student,ID,SIS Login ID,Section,P (77)\n    Points Possible,,,,2.00\n";

/// Work that earns `mark`, which is 1 or 2.
fn work(prefix: &str, mark: u8) -> Files {
    let two = format!("(defun two () {mark})");
    [file(format!("{prefix}one.lisp"), ONE), file(format!("{prefix}two.lisp"), two)].concat()
}

fn moodle(name: &str, mark: u8) -> Files {
    work(&format!("{name}_assignsubmission_file/"), mark)
}

fn canvas(head: &str, upload: u32, mark: u8) -> Files {
    let files = work("", mark).into_iter().zip(upload..);
    files.map(|((name, bytes), number)| (format!("{head}_{number}_{name}"), bytes)).collect()
}

fn run_on(zip: Vec<u8>, options: &[&str], class: &Class) -> Run {
    class.write("tests.lisp", TESTS);
    class.write("class.zip", zip);
    class.grade(&[&["class.zip", "--tests=tests.lisp", "--timeout=200"], options].concat())
}

/// Each row's student and mark, and the messages.
fn rows(download: &[Files], options: &[&str]) -> (Vec<String>, String) {
    let run = run_on(zipped(&download.concat()), &[options, &["--json"]].concat(), &Class::new());
    let row = |mark: &Mark| match mark.0["marked"].as_bool().unwrap() {
        true => format!("{}: {}", mark.0["student"].as_str().unwrap(), mark.score()),
        false => format!("{}: none", mark.0["student"].as_str().unwrap()),
    };
    (Mark::all_in(&run).iter().map(row).collect(), run.stderr)
}

/// In `book`, each `{mark}` is an empty cell that is to get that mark. Returns the messages.
#[track_caller]
fn assert_zip_fills(zip: Vec<u8>, book: &str, options: &[&str]) -> String {
    let class = Class::new();
    class.write("book.csv", book.split(['{', '}']).step_by(2).collect::<String>());
    let column: &[_] = if options.contains(&"--column") { &[] } else { &["--column=P"] };
    let run = run_on(zip, &[&["--gradebook=book.csv"], column, options].concat(), &class);
    assert_ne!(run.status, Some(2), "{run}");
    assert_eq!(class.0.read("book-marked.csv"), book.replace(['{', '}'], ""), "{run}");
    run.stderr
}

#[track_caller]
fn assert_fills(download: &[Files], book: &str, options: &[&str]) -> String {
    assert_zip_fills(zipped(&download.concat()), book, options)
}

fn refusal(download: &[Files], book: &str) -> String {
    let class = Class::new();
    class.write("book.csv", book);
    let options: &[_] = if book.is_empty() { &[] } else { &["--gradebook=book.csv", "--column=P"] };
    let run = run_on(zipped(&download.concat()), options, &class);
    assert_eq!(run.status, Some(2), "{run}");
    run.stderr
}

#[test]
fn a_moodle_groups_number_is_nobodys() {
    let teams = [moodle("Team X_3", 2), moodle("Team Y_1", 1)];
    for book in [
        "Identifier,Full name,Group,P\nParticipant 1,Al A,Team X,{2}\nParticipant 2,Bo B,Team X,{2}\n\
         Participant 3,Cy C,Team Y,{1}\nParticipant 4,Di D,Team Z,\n",
        "Identifier,Status,Group,P\nParticipant 1,x,Team X,{2}\nParticipant 3,x,Team Y,{1}\n",
        "Идентификатор,Полное имя,Статус,Группа,P\nУчастник1,Аня А,x,Team X,{2}\n\
         Участник2,Боря Б,x,Team X,{2}\nУчастник3,Вера В,x,Team Y,{1}\n",
    ] {
        assert_fills(&teams, book, &[]);
    }
    // Without the groups, the numbers fit and the names do not.
    for book in [
        "Identifier,Full name,P\nParticipant 1,Al A,\nParticipant 3,Cy C,\n",
        "Identifier,P\nParticipant 1,\nParticipant 3,\n",
    ] {
        let messages = assert_fills(&teams, book, &[]);
        assert!(messages.contains("Team X (3) has the number of") && messages.contains("--match"));
    }
    let older = [moodle("Team X-Al A_1", 2), moodle("Team Y-Cy C_3", 1)];
    let book = "Identifier,Full name,Group,P\nParticipant 1,Al A,Team X,{2}\nParticipant 3,Cy C,Team Y,{1}\n";
    assert_fills(&older, book, &[]);
}

#[test]
fn moodle_in_other_languages_and_without_names() {
    let class = [moodle("Al A_1", 2), moodle(". B_2", 1)];
    let german = "ID,\"Vollständiger Name\",Status,Bewertung,Bestwertung\n\
        Teilnehmer/in1,Al A,x,{2},\"2,00\"\nTeilnehmer/in2,. B,x,{1},\"2,00\"\n";
    assert!(!assert_fills(&class, german, &["--column", "Bewertung"]).contains("warning"));
    let export = "Prénom,Nom,Courriel,Devoir : P (Brut),Devoir : P (Pourcentage)\n\
        Al,A,a@example.edu,{2},\n.,B,b@example.edu,{1},\n";
    assert_fills(&class, export, &[]);
    let anonymous = [moodle("Participant_1", 2), moodle("Participant_2", 1)];
    for book in [
        "Identifier,Status,P\nParticipant 2,x,{1}\nParticipant 1,x,{2}\n",
        "Identifier,Full name,P\nParticipant 2,Bo B,{1}\nParticipant 1,Al A,{2}\n",
    ] {
        assert_fills(&anonymous, book, &[]);
    }
}

#[test]
fn an_id_and_a_name_that_disagree_get_no_mark_until_a_flag_says_which() {
    let class = [moodle("Al A_2", 2), moodle("Bo B_1", 1), moodle("Cy C_3", 2)];
    let book = |al, bo| {
        format!(
            "Identifier,Full name,P\nParticipant 1,Al A,{al}\nParticipant 2,Bo B,{bo}\nParticipant 3,Cy C,{{2}}\n"
        )
    };
    let messages = assert_fills(&class, &book("", ""), &[]);
    let seen = "Al A (2) has the id of Bo B (Participant 2), but the name of Al A (Participant 1)";
    assert!(messages.contains(seen), "{messages}");
    assert_fills(&class, &book("{2}", "{1}"), &["--match=Full name"]);
    assert_fills(&class, &book("{1}", "{2}"), &["--match=Identifier"]);

    // One student's number is another's id.
    let book = "Name,ID,Student ID,P\nAl,11,22,\nBo,22,33,\nCy,44,55,{1}\n";
    assert!(
        assert_fills(&[work("22/", 2), work("55/", 1)], book, &[]).contains("22 has the ids of")
    );
}

#[test]
fn canvas_names() {
    let uuid = "0a1b2c3d-1111-4222-8333-444455556666";
    let download = [
        canvas("aal_3", 11, 1),
        file("bbo_4_13_one-1.lisp", ONE),
        file(format!("bbo_4_14_two-{uuid}.lisp"), "(load \"part-1.lisp\") (load \"part-2.lisp\")"),
        file("bbo_4_15_part-1.lisp", "(defun two () (helper))"),
        file("bbo_4_16_part-2.lisp", "(defun helper () 2)"),
        file("ccy_105_9001_2025_p.zip", zipped(&work("", 2))),
        file("ccy_105_text.html", ""),
    ];
    assert_eq!(rows(&download, &[]).0, ["3: 1", "4: 2", "105: 2"]);
    let translated = "Étudiant,Identifiant,Groupe de cours,P (77)\n  Points possibles,,,2\n\
        \"A, Al\",3,S1,{1}\n\"B, Bo\",4,S1,{2}\n\"C, Cy\",105,S1,{2}\n";
    assert!(!assert_fills(&download, translated, &[]).contains("no submission"));
}

#[test]
fn canvas_anonymous_marking() {
    let download = [canvas("LATE_anon_Qr7Tz", 9003, 1), canvas("anon_10101", 9001, 2)];
    assert_eq!(rows(&download, &[]).0, ["Qr7Tz: 1", "10101: 2"]);
    assert!(refusal(&download, &format!("{CANVAS}Al,10101,sa,S1,\n")).contains("--match"));
    let book = "Student,ID,Code,P\nAl,1,10101,{2}\nBo,2,Qr7Tz,{1}\n";
    assert_fills(&download, book, &["--match=Code"]);
}

#[test]
fn canvas_names_one_member_of_a_group() {
    let download = [canvas("team_1_101", 9001, 2), canvas("owls_102", 9003, 1)];
    assert!(rows(&download, &[]).1.contains("the others must be filled by hand"));
    let book = format!("{CANVAS}Al A,101,sa,S1,{{2}}\nBo B,102,sb,S1,{{1}}\nCy C,1,sc,S1,\n");
    let messages = assert_fills(&download, &book, &[]);
    assert!(messages.contains("by hand: owls (102) is Bo B (sb); team_1 (101) is Al A (sa)"));
    let book = "Student,ID,Group,P\nAl A,101,Team 1,{2}\nBo B,102,Owls,{1}\nCy C,103,Owls,{1}\n";
    assert_fills(&download, book, &[]);
}

#[test]
fn blackboard_in_french_and_in_groups() {
    let attempt = |who: &str, mark| work(&format!("P_{who}_Tentative_{STAMP}_"), mark);
    let book =
        "Nom,Prénom,Nom d'utilisateur,P [Total des points : 2 Note] |9\nA,Al,sa,{2}\nB,Bo,sb,{1}\n";
    assert_fills(&[attempt("sa", 2), attempt("sb", 1)], book, &[]);
    let groups = [attempt("Owls", 2), attempt("Team 2", 1)];
    let book = "Last Name,Username,Project,P\nA,sa,Owls,{2}\nB,sb,Team 2,{1}\nC,sc,Owls,{2}\n";
    assert_fills(&groups, book, &[]);
    assert!(refusal(&groups, "Username,P\nsa,\n").contains("--match"));

    let nameless = [STAMP, "2025-02-16-09-00-00"].map(|at| work(&format!("P_2_attempt_{at}_"), 2));
    let (marks, messages) = rows(&nameless, &[]);
    assert!(marks == ["2: none"] && messages.contains("--layout folders"), "{messages}");
}

#[test]
fn brightspace() {
    let download = [
        work("111-500 - Al A - Mar 3, 2025 1012 AM/", 1),
        work("111-500 - Al A - Mar 10, 2025 915 PM/", 2),
        work("112-500 - Bo B-C - Mar 4, 2025 1230 AM - ", 2),
        file("112-500 - Bo B-C - Mar 4, 2025 100 PM - two.lisp", "(defun two () 0)"),
        work("113-500 - Cy C - 03-04-2025 1012/", 1),
        work("113-500 - Cy C - 04-03-2025 1012/", 2),
        work("114-500 - Owls - Di D - Mar 4, 2025 100 PM/", 2),
        file("index.html", ""),
    ];
    let book = "OrgDefinedId,Username,Last Name,First Name,Group,P Points Grade <Numeric MaxPoints:2>,End-of-Line Indicator\n\
        #001,#sa,A,Al,,{2},#\n#002,#sb,B-C,Bo,,{1},#\n#003,#sc,C,Cy,,,#\n\
        #004,#sd,D,Di,Owls,{2},#\n#005,#se,E,Ed,Owls,{2},#\n";
    let messages = assert_fills(&download, book, &[]);
    assert!(messages.contains("cannot be read as a time") && !messages.contains("index.html"));
}

#[test]
fn gradescope_and_github_groups() {
    let entry = |number, name, sid| {
        format!("submission_{number}:\n  :submitters:\n  - :name: {name}\n    :sid: {sid}\n")
    };
    let metadata = format!(
        "---\n{}...\n{}{}",
        entry(1, "Al A", "sa"),
        entry(2, "Bo B", "sb"),
        entry(3, "Cy C", "sb")
    );
    let export = [
        file("submission_metadata.yml", metadata),
        work("submission_1/", 2),
        work("submission_2/", 1),
        work("submission_3/", 2),
    ];
    let book =
        format!("{CANVAS}\"A, Al\",1,sa,S1,{{2}}\n\"B, Bo\",2,sb,S1,{{1}}\n\"C, Cy\",3,sc,S1,\n");
    assert!(assert_fills(&export, &book, &[]).contains("but the name of C, Cy"));

    let roster = "identifier,github_username,github_id,name,group_name\n\
        sa,al,1,,Night Owls\nsb,bo,2,,Night Owls\nsc,cy,3,,al\n";
    let clones = [
        file("p-submissions/classroom_roster.csv", roster),
        work("p-submissions/p-al/", 1),
        work("p-submissions/p-night-owls/", 2),
    ];
    assert_eq!(rows(&clones, &[]).0, ["sc: 1", "sa: 2", "sb: 2"]);
}

/// A zip as Windows makes it: names in its code page, and Deflate64, of which a stored block is the
/// same as one of Deflate.
fn as_windows_zips(files: &Files) -> Vec<u8> {
    let (mut body, mut index) = (Vec::new(), Vec::new());
    let halves = |numbers: &[usize]| -> Vec<u8> {
        numbers.iter().flat_map(|&number| (number as u16).to_le_bytes()).collect()
    };
    for (name, bytes) in files {
        let name: Vec<_> = name.chars().map(|c| if c == 'ë' { 0x89 } else { c as u8 }).collect();
        let (size, mut crc) = (bytes.len(), flate2::Crc::new());
        crc.update(bytes);
        let (packed, crc) = ([&[1], &*halves(&[size, !size]), bytes].concat(), crc.sum() as usize);
        let head =
            halves(&[21, 0, 9, 0, 33, crc, crc >> 16, packed.len(), 0, size, 0, name.len(), 0]);
        let place = halves(&[0, 0, 0, 0, 0, body.len(), 0]);
        index.extend([b"PK\x01\x02\x15\0", &*head, &place, &name].concat());
        body.extend([b"PK\x03\x04", &*head, &name, &packed].concat());
    }
    let end = halves(&[0, 0, files.len(), files.len(), index.len(), 0, body.len(), 0, 0]);
    [body, index, b"PK\x05\x06".into(), end].concat()
}

#[test]
fn accents_spaces_and_deflate64() {
    let book = format!("{CANVAS}\"A, Zoë\",1,sa,S1,{{2}}\n\"A, Zoe\",2,sb,S1,{{1}}\n");
    assert_fills(&[work("Zoe\u{308} A/", 2), work("Zoe A/", 1)], &book, &[]);
    assert_zip_fills(as_windows_zips(&[work("Zoë A/", 2), work("Zoe A/", 1)].concat()), &book, &[]);
    let archives =
        [file("sa .zip", as_windows_zips(&work("p/", 2))), file("sb.tgz", tarred(&work("", 1)))];
    assert_fills(&archives, &book, &[]);
}

#[test]
fn two_peoples_files_are_never_marked_as_one() {
    let messages = refusal(&[work("al-", 2), work("bo-", 1)], "");
    assert!(
        messages.contains("al-one.lisp and bo-one.lisp") && messages.contains("--layout files")
    );
    let sections = [work("s1/al/", 2), work("s1/bo/", 1), work("s2/cy-", 2), work("s2/di-", 1)];
    assert_eq!(rows(&sections, &[]).0, ["s1: none", "s2: none"]);
    let dated = [canvas("al_2025", 11, 2), canvas("bo_2025", 13, 1)];
    assert_eq!(rows(&dated, &["--layout=canvas"]).0, ["2025: none"]);
}

#[test]
fn work_that_cannot_be_read_gets_no_mark_but_no_work_gets_zero() {
    let download = [file("sa.rar", "Rar!"), file("sb/essay.pdf", ""), work("sc/", 2)];
    let messages = assert_fills(&download, "Username,P\nsa,\nsb,{0}\nsc,{2}\n", &[]);
    assert!(messages.contains("no mark is written for sa: The archive sa.rar"), "{messages}");
}

#[test]
fn the_roster_names_the_layout_that_it_agrees_with() {
    let download = [file("al_2025_11_p.zip", zipped(&work("", 2)))];
    let messages = refusal(&download, "Username,P\nal_2025_11_p,\n");
    assert!(messages.contains("with --layout folders, some are"), "{messages}");
}
