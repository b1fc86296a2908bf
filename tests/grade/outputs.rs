//! Reports, feedback, Gradescope, and what is kept when a run is cut short.

use super::assignments::{HALF_RIGHT, P3, RIGHT};
use crate::*;

#[test]
fn reports() {
    let class = Class::new();
    class.write("rubric.json", only(&["header comment", "bfs: mazes", "ucs: mazes"]));
    let reversed = Work::correct().replacing("(reverse (second node))", "(second node)");
    class.hand_in("=one, \"two\"", &reversed);
    let output = class.grade(&[
        "=one, \"two\"",
        "--rubric=rubric.json",
        "--timeout=200",
        "--csv=marks.csv",
        "--gradescope=results.json",
    ]);
    let saved = |name| class.0.read(name);
    insta::assert_snapshot!("table", output.stdout);
    insta::assert_snapshot!("gradescope", saved("results.json"));
    assert_eq!(
        saved("marks.csv"),
        "submission,score,max_score,header comment,bfs: mazes,ucs: mazes,student\n\
         \"'=one, \"\"two\"\"\",2,3,1,0,1,\"'=one, \"\"two\"\"\"\n"
    );
}

#[test]
fn wrong_usage() {
    let class = Class::new();
    ["a", "b"].iter().for_each(|name| class.hand_in(name, &Work::correct()));
    assert!(class.refusal(&["nobody"]).contains("cannot read nobody"));
    assert!(class.refusal(&["a", "b", "--gradescope=out"]).contains("there are 2"));
    assert!(class.refusal(&["a", "--mazes=b"]).contains("no .lay file"));
    for (rubric, reason) in [
        (r#"{"bfs: maze": 1}"#, r#"the nearest is "bfs: mazes""#),
        (r#"{"header": 0}"#, r#"the nearest is "header comment""#),
        (r#"{"bfs: mazes": -1}"#, "between 0 and"),
        (r#"{"bfs: mazes": 1, "BFS: mazes": 2}"#, "named twice"),
        ("{\n\"bfs: mazes\": \"one\"}", "line 2"),
    ] {
        class.write("rubric.json", rubric);
        assert!(class.refusal(&["a", "--rubric=rubric.json"]).contains(reason), "{rubric}");
    }
}

#[test]
fn outputs_are_tried_before_marking() {
    let class = Class::new();
    class.hand_in("a", &Work::correct());
    class.write("book.csv", "Username,P2\na,\n");
    for option in
        ["--csv=missing/marks.csv", "--csv=a", "--feedback=book.csv", "--gradescope=book.csv/x"]
    {
        assert!(class.refusal(&["a", option]).contains("cannot write"), "{option}");
    }
    let clash = class.refusal(&["a", "--gradebook=book.csv", "--column=P2", "--csv=./book.csv"]);
    assert!(clash.contains("also uses it"), "{clash}");
    class.refusal(&["nobody", "--csv=book.csv"]);
    assert_eq!(class.0.read("book.csv"), "Username,P2\na,\n");
}

#[test]
fn feedback_for_students_and_a_page_for_the_instructor() {
    let class = Class::new();
    let disguised =
        Work::correct().replacing("frontier", "fringe").replacing("\n  ", " ; <script>\n");
    class.hand_in("lists", &Work::correct());
    class.hand_in("x&y", &disguised.replacing("student@example.edu", ""));
    class.hand_in("tables", &Work::in_style("tables"));
    class.hand_in(
        "library",
        &Work { search: project_file("lisp/search.lisp"), maze: project_file("lisp/maze.lisp") },
    );
    for name in ["starter-1", "starter-2"] {
        class.write(&format!("{name}/maze.lisp"), project_file("lisp/starter/maze.lisp"));
    }
    class.write("rubric.json", only(&["header comment"]));
    // The folder of feedback is no student's, even on a second run.
    let options = [".", "--rubric=rubric.json", "--feedback=out"];
    assert_eq!([class.marks(&options).len(), class.marks(&options).len()], [6, 6]);
    assert_eq!(
        class.0.read("out/lists.txt"),
        "lists\nsearch: 1.00 of 1, with 1 of 1 tests passed\n"
    );
    assert!(class.0.read("out/x_y.txt").contains("lacks an e-mail address"));

    let pairs = || -> Vec<String> {
        let page = class.0.read("out/index.html");
        assert!(
            page.matches("<script").count() == 1
                && !page.contains("://")
                && page.contains("header comment</td><td class=\"number\">4")
        );
        page.split("<summary><b>")
            .skip(1)
            .map(|rest| rest.split("</summary>").next().unwrap().into())
            .collect()
    };
    let names = |pair: &String| {
        pair.split("<b>").map(|part| part.split('<').next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let mut found: Vec<_> = pairs().iter().map(names).collect();
    found.sort();
    assert_eq!(found, ["library the bundled solution", "lists x&amp;y"]);
    class.write("given.lisp", Work::correct().maze + &Work::correct().search);
    class.marks(&[&options[..], &["--starter=given.lisp"]].concat());
    assert_eq!(pairs().len(), 1);
}

#[test]
fn a_large_part_that_was_copied_whole_is_found_however_much_else_differs() {
    let class = Class::new();
    let search = Work::in_style("tables").search;
    let taken = search.split("\n\n").find(|form| form.starts_with("(defun graph-search")).unwrap();
    STYLES.iter().for_each(|style| class.hand_in(style, &Work::in_style(style)));
    class.write("p3.lisp", P3);
    class.write(
        "taker/game.lisp",
        project_file("examples/sokoban.lisp") + &taken.replace("frontier", "open"),
    );
    class.write("tables/more.lisp", project_file("examples/rush-hour/engine.lisp"));
    class.marks(&[".", "--tests=p3.lisp", "--feedback=out"]);
    let page = class.0.read("out/index.html");
    let pairs: Vec<_> = page.split("<summary><b>").skip(1).map(|rest| &rest[..100]).collect();
    assert!(
        matches!(pairs[..], [one] if one.starts_with("tables") && one.contains("taker")),
        "{pairs:?}"
    );
}

#[test]
fn a_copy_of_the_bundled_solution_is_named_in_every_run() {
    let class = Class::new();
    STYLES.iter().for_each(|style| class.hand_in(style, &Work::in_style(style)));
    let search = project_file("lisp/search.lisp").replace("frontier", "fringe");
    class.hand_in("half", &Work { search, ..Work::correct() });
    class.write("rubric.json", only(&["header comment"]));
    let copy = "largely a copy of the bundled solution's search.lisp";
    let run = class.grade(&[".", "--rubric=rubric.json", "--feedback=out"]);
    let named: Vec<_> = run.stdout.lines().filter(|line| line.contains("bundled")).collect();
    assert!(matches!(named[..], [row] if row.starts_with("half") && row.ends_with(copy)), "{run}");
    assert!(!class.0.read("out/half.txt").contains("bundled"));
    let run = class.grade(&["half", "--rubric=rubric.json", "--json"]);
    assert!(run.stderr.contains(&format!("warning: the work of half is {copy}")), "{run}");
    assert_eq!(Mark::all_in(&run)[0].0["copied"], serde_json::json!(["search.lisp"]));
}

fn results(class: &Class) -> Value {
    serde_json::from_str(&class.0.read("results/results.json")).unwrap()
}

#[test]
fn gradescope_always_gets_results() {
    let class = Class::new();
    class.write("p3.lisp", P3);
    class.write_all("two/", &files(&[("a/game.lisp", RIGHT.as_bytes()), ("b/game.lisp", b"")]));
    class.write_all("zips/", &files(&[("a.zip", b"cut"), ("b.zip", b"short")]));
    class.write("empty/.hidden", "");
    for (upload, reason) in
        [("two", "not clear"), ("zips", "broken"), ("empty", "empty"), ("nothing", "not marked")]
    {
        class.grade(&[upload, "--tests=p3.lisp", "--gradescope=results/results.json"]);
        let results = results(&class);
        assert!(results["score"] == 0 && results.to_string().contains(reason), "{results}");
    }
}

#[test]
fn students_do_not_see_hidden_inputs() {
    let class = Class::new();
    let outputs = ["--gradescope=results/results.json", "--feedback=out", "--timeout=200"];
    let seen = |name| results(&class).to_string() + &class.0.read(&format!("out/{name}.txt"));
    // This one tries to show in a later test what it was given in the hidden one.
    let spy = "(defun twice (x) (push x (get 'spy 'seen)) (if (= x 7) (error \"~a\" (get 'spy 'seen)) (* 2 x)))";
    class.write("p3.lisp", format!("{P3}(rlisp:deftest last () (twice 7))"));
    for (name, program) in [("half", HALF_RIGHT), ("spy", spy)] {
        class.write(&format!("{name}/game.lisp"), program);
        let run = class.grade(&[&[name, "--tests=p3.lisp", "-j1"], &outputs[..]].concat());
        assert_eq!(run.stdout.contains("1234"), name == "half", "{run}");
        assert!(!seen(name).contains("1234"), "{}", seen(name));
    }
    assert_eq!(results(&class)["tests"][1]["visibility"], "after_published");

    class.write("mazes/borderless.lay", "5 1\nS % G\n");
    class.write("mazes/open.lay", "3 1\nS G\n");
    // With the first, one test pays for SUCCESSORS. With the second, each search fails by itself.
    for (style, mazes) in [("lists", &["S G"][..]), ("objects", &["S G", "S % G"])] {
        class.hand_in("student", &Work::in_style(style));
        let run = class.grade(&[&["student", "--mazes=mazes"], &outputs[..]].concat());
        assert!(mazes.iter().all(|maze| run.stdout.contains(maze)), "{run}");
        let seen = seen("student");
        assert!(
            seen.contains("not shown") && !seen.contains("S % G") && !seen.contains("S G"),
            "{seen}"
        );
    }
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn the_autograder_runs_as_gradescope_runs_it() {
    let class = Class::new();
    class.write("it's p3.lisp", P3);
    class.write("rubric.json", r#"{"doubles": 4}"#);
    // A small stand-in for the binary keeps the zip quick to write.
    class.write("linux", [&b"\x7fELF"[..], &[0; 14], &[0x3E, 0]].concat());
    let options = ["--autograder=auto.zip", "--tests=it's p3.lisp", "--rubric=rubric.json"];
    let run = class.grade(&[&options[..], &["--binary=linux"]].concat());
    assert!(run.stdout.contains("points to 7"), "{run}");

    let root = class.0.path();
    let mut zip = zip::ZipArchive::new(fs::File::open(root.join("auto.zip")).unwrap()).unwrap();
    zip.extract(root.join("source")).unwrap();
    assert_eq!(fs::read(root.join("source/rlisp")).unwrap(), fs::read(root.join("linux")).unwrap());
    class.write("source/rlisp", format!("#!/bin/sh\nexec '{}' \"$@\"\n", common::RLISP));
    fs::rename(root.join("source/run_autograder"), root.join("run_autograder")).unwrap();
    class.write("submission/upload.zip", zipped(&files(&[("game.lisp", HALF_RIGHT.as_bytes())])));
    for script in ["source/setup.sh", "run_autograder"] {
        let run: Run =
            std::process::Command::new("bash").arg(root.join(script)).output().unwrap().into();
        assert_eq!(run.status, Some(0), "{run}");
    }
    assert_eq!(results(&class)["score"], 4);
    assert!(
        class
            .refusal(&["--autograder=x.zip", "--binary=rubric.json"])
            .contains("not for x86-64 Linux")
    );
}

#[cfg(target_os = "linux")]
mod signals {
    use std::process::Child;
    use std::time::{Duration, Instant};

    use nix::sys::signal::{Signal, kill};
    use nix::unistd::Pid;

    use super::*;

    fn wait_until(what: &str, is_so: impl Fn() -> bool) {
        let start = Instant::now();
        while !is_so() {
            assert!(start.elapsed() < Duration::from_secs(120), "{what}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// The working folders of the workers of the run in `class`.
    fn workers(class: &Class) -> Vec<std::path::PathBuf> {
        let root = class.0.path().canonicalize().unwrap().join("tmp");
        let folders = fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .flat_map(|p| fs::read_link(p.path().join("cwd")));
        folders.filter(|folder| folder.starts_with(&root)).collect()
    }

    /// A run that has marked one student, and is stuck in the next.
    fn stuck_run(class: &Class) -> Child {
        class.write("p3.lisp", P3);
        class.write("book.csv", "Username,P3\na,\nb,\nc,\n");
        class.write_all(
            "class/",
            &files(&[("a/game.lisp", RIGHT.as_bytes()), ("c/game.lisp", b"")]),
        );
        class.write_all(
            "class/b/",
            &files(&[("game.lisp", b"(defun twice (x) (sleep 900))"), ("stuck", b"")]),
        );
        fs::create_dir(class.0.path().join("tmp")).unwrap();
        let options = "grade class --tests=p3.lisp -j1 --timeout=900 --csv=marks.csv --gradebook=book.csv --column=P3";
        let mut command = class.0.command(&options.split(' ').collect::<Vec<_>>());
        let child = command.env("TMPDIR", class.0.path().join("tmp")).spawn().unwrap();
        wait_until("no worker began", || {
            workers(class).iter().any(|folder| folder.join("stuck").exists())
        });
        child
    }

    fn is_tidy(class: &Class) -> bool {
        workers(class).is_empty() && fs::read_dir(class.0.path().join("tmp")).unwrap().count() == 0
    }

    #[test]
    fn finished_rows_are_written() {
        for (signal, status) in [(Signal::SIGINT, 130), (Signal::SIGTERM, 143)] {
            let class = Class::new();
            let child = stuck_run(&class);
            kill(Pid::from_raw(child.id() as i32), signal).unwrap();
            let run: Run = child.wait_with_output().unwrap().into();
            assert!(run.status == Some(status) && run.stderr.contains("not marked: b; c"), "{run}");
            assert_eq!(
                class.0.read("marks.csv").lines().skip(1).collect::<Vec<_>>(),
                ["a,5,5,2,3,a"]
            );
            assert_eq!(class.0.read("book-marked.csv"), "Username,P3\na,5\nb,\nc,\n");
            assert!(is_tidy(&class));
        }
    }

    #[test]
    fn a_worker_ends_with_its_parent() {
        let class = Class::new();
        let mut child = stuck_run(&class);
        child.kill().and_then(|()| child.wait()).unwrap();
        wait_until("a worker or its folder is left", || is_tidy(&class));
    }
}
