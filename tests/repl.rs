//! The REPL: on piped input, and on a pseudo-terminal.

pub mod common;

use common::{Folder, rlisp_in};

fn transcript(input: &str) -> String {
    let folder = Folder::new().with("a.lisp", "(defvar *loads* 0)\n(incf *loads*)");
    rlisp_in(folder.path(), &["-i"], input).to_string()
}

#[test]
fn results_and_their_variables() {
    insta::assert_snapshot!(transcript(
        "1 2\n(floor 7 2)\n(list * ** *** / + -)\n(values)\n(abort)\n(princ \"no newline\")\n:key\n\
         (list #\\( \"a\n)\" ; )\n 3)\n(read-line)\nan answer\n(in-package :rlisp)\n1\n"
    ));
}

#[test]
fn long_results_wrap_and_circular_ones_print() {
    insta::assert_snapshot!(transcript(
        "(list (loop repeat 20 collect 'north) 20)\n(let ((x (list 1 2))) (nconc x x))\n"
    ));
}

#[test]
fn an_error_keeps_every_definition() {
    insta::assert_snapshot!(transcript(
        ":backtrace\n(defun half (x) \"Halves X.\"\n  (/ x 2))\n(half nil)\n(half 4)\n:backtrace\n\
         (documentation 'half 'function)\n(describe 'half)\n(apropos \"half\")\n(half\n"
    ));
}

#[test]
fn commands() {
    insta::assert_snapshot!(transcript(
        ":help\n:reload\n:load a\n:reload\n*loads*\n:load absent.lisp\n:quit\n(print 'unreached)\n"
    ));
}

#[cfg(unix)]
mod terminal {
    use std::path::Path;
    use std::process::Command;

    use rexpect::session::{PtySession, spawn_command};

    use crate::common::{Folder, RLISP};

    const PATIENCE_MILLISECONDS: u64 = 60_000;
    /// The editor asks for bracketed paste when it is ready for keys.
    const READY: &str = "\x1b[?2004h";
    const UP: &str = "\x1b[A";
    const CONTROL_C: &str = "\x03";
    const CONTROL_D: &str = "\x04";

    struct Terminal(PtySession);

    impl Terminal {
        fn open(folder: &Path, no_color: &str) -> Terminal {
            Terminal::with_flags(folder, no_color, &[])
        }

        fn with_flags(folder: &Path, no_color: &str, flags: &[&str]) -> Terminal {
            let mut command = Command::new(RLISP);
            command.args(flags);
            command.current_dir(folder).env("RLISP_HISTORY", folder.join("history"));
            command.env("TERM", "xterm").env("NO_COLOR", no_color);
            let mut terminal =
                Terminal(spawn_command(command, Some(PATIENCE_MILLISECONDS)).unwrap());
            terminal.until(READY);
            terminal
        }

        fn press(&mut self, keys: &str) -> &mut Terminal {
            self.0.send(keys).unwrap();
            self.0.flush().unwrap();
            self
        }

        /// What appears before `text` does.
        fn until(&mut self, text: &str) -> String {
            self.0.exp_string(text).unwrap()
        }

        /// Presses `keys`, and expects `text` before the next prompt.
        #[track_caller]
        fn expect(&mut self, keys: &str, text: &str) -> String {
            let output = self.press(keys).until(READY);
            assert!(output.contains(text), "no {text:?} in {output:?}");
            output
        }
    }

    fn with_terminal(test: impl FnOnce(&mut Terminal)) {
        let folder = Folder::new().with("labyrinth.lisp", "(print (* 11 11))");
        test(&mut Terminal::open(folder.path(), ""));
    }

    #[test]
    fn the_reader_decides_when_a_form_is_complete() {
        with_terminal(|terminal| {
            terminal.expect("(length (list #\\( ; )\r\"a)\rb\" #| ) |#\r'|)|))\r", "\n3\r\n");
            terminal.expect(
                "(set-macro-character #\\[ (lambda (s c) (read-delimited-list #\\] s t)))\r",
                "\nT\r\n",
            );
            terminal.expect("[* 6\r7 ]\r", "\n42\r\n");
        });
    }

    #[test]
    fn history_survives_a_restart_and_recalls_whole_forms() {
        let folder = Folder::new();
        let mut first = Terminal::open(folder.path(), "");
        first.expect("(* 6\r7)\r", "\n42\r\n");
        first.press(CONTROL_D).0.exp_eof().unwrap();
        Terminal::open(folder.path(), "").expect(&format!("{UP}\r"), "\n42\r\n");
    }

    #[test]
    fn tab_completes_names_and_files() {
        with_terminal(|terminal| {
            terminal.expect("(defun manhattan-distance () 77)\r", "MANHATTAN-DISTANCE");
            terminal.expect("(manh\t)\r", "\n77\r\n");
            terminal.expect("(list 'a (rlisp:main-f\t))\r", "(A NIL)");
            terminal.expect("(progn 'a (load \"laby\t\"))\r", "121");
            terminal.expect(":lo\t laby\t\r", "; loaded labyrinth.lisp");
        });
    }

    #[test]
    fn the_lambda_list_is_hinted_and_the_matching_parenthesis_lit() {
        with_terminal(|terminal| {
            terminal.expect("(defun cost (node &optional goal) goal node)\r", "COST");
            terminal.press("(cost ").until("; (cost node &optional goal)");
            terminal.press("(list #\\))").until("(cost \x1b[1;7m(\x1b[0mlist");
        });
    }

    #[test]
    fn several_forms_can_be_pasted() {
        with_terminal(|terminal| {
            terminal
                .expect("\x1b[200~(defun six ()\n\t6)\n(* (six) 7)\x1b[201~\r", "SIX\r\n42\r\n");
            // Not every terminal brackets what is pasted.
            terminal.press("(defun seven ()\r  7)\r(* (seven) 9)\r").until("\n63\r\n");
        });
    }

    #[test]
    fn control_c_drops_half_a_form() {
        with_terminal(|terminal| {
            terminal.press("(list 1\r2").press(CONTROL_C).until(READY);
            terminal.expect("(* 6 7)\r", "\n42\r\n");
        });
    }

    #[test]
    fn control_c_stops_a_program_shows_where_and_cleans_up() {
        with_terminal(|terminal| {
            for waiting in ["(loop)", "(sleep 1000)", "(read-line)"] {
                let body = format!("(progn (format t \"~a~%\" 'started) {waiting})");
                terminal.expect(
                    &format!("(defun wait (n) (unwind-protect {body} (print 'cleaned)))\r"),
                    "WAIT",
                );
                terminal.press("(wait 5)\r").until("STARTED");
                let output = terminal.expect(CONTROL_C, "CLEANED");
                assert!(output.contains("Interrupted.") && output.contains("(WAIT 5)"), "{output}");
            }
        });
    }

    #[test]
    fn under_debug_control_c_stops_an_endless_loop_in_the_debugger() {
        let folder = Folder::new();
        let mut terminal = Terminal::with_flags(folder.path(), "1", &["--debug"]);
        terminal.expect(
            "(defun spin (goes-on) (let ((turns 0)) (loop while goes-on \
             do (when (= (incf turns) 500000) (format t \"~a~%\" 'hot))) (list :ended (> turns 9))))\r",
            "SPIN",
        );
        terminal.press("(spin t)\r").until("HOT");
        terminal.expect(CONTROL_C, "Interrupted.");
        terminal.expect(":locals\r", "GOES-ON = T");
        terminal.expect("(setq goes-on\r", "");
        terminal.expect("nil)\r", "NIL");
        terminal.expect(":continue\r", "(:ENDED T)");
    }

    #[test]
    fn errors_are_coloured_unless_no_color_is_set() {
        let folder = Folder::new();
        Terminal::open(folder.path(), "").expect("(car 1)\r", "\x1b[91merror");
        Terminal::open(folder.path(), "1").expect("(car 1)\r", "\nerror: The value 1");
    }
}
