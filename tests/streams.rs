//! Files that cannot be read whole: pipes, devices, and those larger than the heap.

pub mod common;

use common::{Folder, Run};

#[track_caller]
fn assert_prints(run: Run, expected: &str) {
    assert_eq!((run.status, run.stdout.trim_end()), (Some(0), expected), "{run}");
}

/// Prints the number of lines in `data`, and each line that differs from the one before.
const DISTINCT_LINES: &str = r#"(with-open-file (in "data")
  (loop for last = nil then line and count from 0
        for line = (read-line in nil)
        while line
        unless (equal line last) do (format t "~a|" line)
        finally (princ count)))"#;

fn distinct_lines(flags: &[&str], data: impl AsRef<[u8]>) -> Run {
    let folder = Folder::new().with("data", data).with("main.lisp", DISTINCT_LINES);
    folder.rlisp(&[flags, &["main.lisp"]].concat())
}

#[test]
fn a_file_may_be_larger_than_the_heap() {
    let line = "x".repeat(99);
    let run = distinct_lines(&["--max-heap", "16"], format!("{line}\n").repeat(400_000));
    assert_prints(run, &format!("{line}|400000"));
}

#[test]
fn no_character_or_line_end_is_split_between_reads() {
    // An odd length puts each byte of the line at the end of some read.
    let text = "é€😀 a\r\n".repeat(100_000);
    assert_prints(distinct_lines(&[], &text), "é€😀 a|100000");
    let wide = format!("\u{feff}{text}");
    let wide: Vec<_> = wide.encode_utf16().flat_map(u16::to_be_bytes).collect();
    assert_prints(distinct_lines(&[], wide), "é€😀 a|100000");
}

#[test]
fn the_encoding_may_show_late() {
    let endings: [(&str, &[u8], &str); 4] = [
        ("a", b"caf\xe9", "a|café"),
        ("a", b"caf\xc3\xa9", "a|café"),
        ("a", b"\xcf\xee\xe8\xf1\xea \xe2 \xf8\xe8\xf0\xe8\xed\xf3", "a|Поиск в ширину"),
        ("é", b"caf\xe9 noir", "é|café noir"),
    ];
    for (line, ending, expected) in endings {
        let start = format!("{line}\n").repeat(100_000) + &"a\n".repeat(200);
        let run = distinct_lines(&[], [start.as_bytes(), ending].concat());
        assert_prints(run, &format!("{}|100201", expected.replace("é|", "é|a|")));
    }
}

#[test]
fn an_error_names_the_file_the_place_and_the_encoding() {
    let folder = Folder::new().with("data", b"caf\xe9 noir");
    for (form, message) in [
        (
            r#"(read-line (open "data" :external-format :utf-8))"#,
            "Could not read data: the byte #xE9 at position 3 begins no character of UTF-8.",
        ),
        (
            r#"(princ "λ" (open "new" :direction :output :external-format :latin-1))"#,
            "Could not write to new: LATIN-1 has no character 'λ' (U+03BB).",
        ),
        (r#"(open "data" :external-format :ebcdic)"#, "does not have the external format :EBCDIC"),
        (r#"(open ".")"#, "is a directory"),
    ] {
        let run = folder.rlisp(&["-e", form]);
        assert!(run.status == Some(1) && run.stderr.contains(message), "{run}");
    }
}

#[test]
fn a_source_with_lone_carriage_returns_loads_in_every_way() {
    let program = r#"(load "old" :print t) (load (compile-file "old"))"#;
    let folder = Folder::new().with("old.lisp", "; A comment.\r(princ 1)\r").with("main", program);
    assert_prints(folder.rlisp(&["main"]), "1\n; 1\n1");
}

#[cfg(unix)]
mod unix {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Command;

    use super::assert_prints;
    use crate::common::{Folder, RLISP, Run, evaluate};

    #[test]
    fn a_pipe_gives_each_line_as_it_comes() {
        let program = r#"(with-open-file (in "/dev/stdin")
          (format t "~a ~a~%" (read-char-no-hang in) (file-position in))
          (loop for line = (read-line in nil) while line do (write-line line)))"#;
        let folder = Folder::new().with("main.lisp", program);
        let mut child = folder.command(&["--timeout", "60", "main.lisp"]).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        assert_eq!(lines.next().unwrap(), "NIL NIL");
        // The second piece ends inside a character, and the third inside a line end.
        let pieces: [(&[u8], &str); 4] =
            [(b"\xc3\xa9\n", "é"), (b"a\n\xc3", "a"), (b"\xb1\nb\r", "ñ"), (b"\n", "b")];
        for (piece, line) in pieces {
            input.write_all(piece).unwrap();
            assert_eq!(lines.next().unwrap(), line);
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }

    #[test]
    fn standard_input_gives_a_character_before_its_line_ends() {
        let folder = Folder::new().with("main.lisp", "(princ (read-char))");
        let mut child = folder.command(&["--timeout", "60", "main.lisp"]).spawn().unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(b"y").unwrap();
        assert_prints(child.wait_with_output().unwrap().into(), "y");
    }

    #[test]
    fn the_time_limit_reaches_a_read_that_waits() {
        let program = r#"(defun ask () (list (read-line (open "/dev/stdin")))) (ask)"#;
        let folder = Folder::new().with("main.lisp", program);
        let mut child = folder.command(&["--timeout", "2", "main.lisp"]).spawn().unwrap();
        let _input = child.stdin.take();
        let run = Run::from(child.wait_with_output().unwrap());
        // The watchdog would not know the place.
        assert!(run.status == Some(124) && run.stderr.contains("main.lisp:1"), "{run}");
    }

    #[test]
    fn a_device_may_have_no_end() {
        let byte = r#"(integerp (read-byte (open "/dev/urandom" :element-type 'unsigned-byte)))"#;
        assert_prints(evaluate(&[], byte), "T");
        let line = r#"(handler-case (read-line (open "/dev/zero")) (storage-condition () :full))"#;
        assert_prints(evaluate(&["--max-heap", "16"], line), ":FULL");
    }

    #[test]
    fn streams_that_are_never_closed_do_not_use_up_the_handles() {
        let folder = Folder::new().with("data", "1");
        let script = r#"ulimit -n 32; "$0" -e '(loop repeat 1000 sum (read (open "data")))'"#;
        let mut shell = Command::new("sh");
        shell.args(["-c", script, RLISP]).current_dir(folder.path());
        assert_prints(shell.output().unwrap().into(), "1000");
    }
}
