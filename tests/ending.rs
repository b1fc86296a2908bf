//! What is kept and what is cleared away when the process is ended, or cannot write its messages.
#![cfg(unix)]

pub mod common;

use std::fs;
use std::io::{Write, read_to_string};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Output};
use std::time::Duration;

use common::{Folder, RLISP};
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SigHandler, Signal, kill, signal};
use nix::unistd::Pid;

/// Waits inside the system, where no request can reach it.
const STUCK: &str = r#"(open "pipe")"#;

fn folder_with_files() -> Folder {
    let folder = Folder::new().with("kept", "old").with("log", "old ");
    assert!(Command::new("mkfifo").arg(folder.path().join("pipe")).status().unwrap().success());
    folder
}

/// Writes to the screen and to three files, says so by making a fourth, and then does `rest`.
fn writing_then(rest: &str) -> String {
    format!(
        r#"(with-open-file (kept "kept" :direction :output :if-exists :supersede)
             (with-open-file (log "log" :direction :output :if-exists :append)
               (with-open-file (new "new" :direction :output)
                 (dolist (stream (list t kept log new)) (princ "written" stream))
                 (close (open "ready" :direction :output))
                 {rest})))"#
    )
}

fn signal_when_ready(folder: &Folder, child: &mut Child, signal: Signal) {
    while !folder.path().join("ready").exists() {
        assert!(
            child.try_wait().unwrap().is_none(),
            "{:?}",
            child.stderr.take().map(read_to_string)
        );
        std::thread::sleep(Duration::from_millis(10));
    }
    kill(Pid::from_raw(child.id() as i32), signal).unwrap();
}

fn end_when_ready(folder: &Folder, mut child: Child, signal: Signal) -> Output {
    signal_when_ready(folder, &mut child, signal);
    // Its input stays open and its output unread until it has ended.
    let _input = child.stdin.take();
    assert_eq!(child.wait().unwrap().signal(), Some(signal as i32));
    child.wait_with_output().unwrap()
}

fn assert_nothing_lost_or_left(folder: &Folder) {
    let contents = ["kept", "log", "new"].map(|name| folder.read(name));
    assert_eq!(contents, ["old", "old written", "written"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 5);
}

#[test]
fn sigterm_keeps_the_output_and_leaves_no_temporary_file() {
    for rest in ["(loop)", "(sleep 1000)", "(read-line)", STUCK, "(loop (print 1))"] {
        let folder = folder_with_files();
        let child = folder.command(&["-e", &writing_then(rest)]).spawn().unwrap();
        let output = end_when_ready(&folder, child, Signal::SIGTERM);
        assert!(output.stdout.starts_with(b"written"), "{rest}");
        assert_nothing_lost_or_left(&folder);
    }
}

/// Runs a program with `action` for SIGHUP and SIGQUIT, whatever the tests were started with.
fn spawn_with(action: SigHandler, folder: &Folder, program: &str) -> Child {
    let mut command = folder.command(&["-e", program]);
    let prepare = move || {
        setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
        for number in [Signal::SIGHUP, Signal::SIGQUIT] {
            // SAFETY: the action is to ignore or the default, so no handler is installed.
            unsafe { signal(number, action) }?;
        }
        Ok(())
    };
    // SAFETY: `prepare` makes only system calls.
    unsafe { command.pre_exec(prepare) }.spawn().unwrap()
}

#[test]
fn sighup_and_sigquit_do_the_same() {
    for signal in [Signal::SIGHUP, Signal::SIGQUIT] {
        let folder = folder_with_files();
        let child = spawn_with(SigHandler::SigDfl, &folder, &writing_then("(loop)"));
        assert_eq!(end_when_ready(&folder, child, signal).stdout, b"written", "{signal}");
        assert_nothing_lost_or_left(&folder);
    }
}

#[test]
fn a_hangup_that_is_to_be_ignored_is() {
    let folder = folder_with_files();
    let mut child = spawn_with(SigHandler::SigIgn, &folder, &writing_then("(loop)"));
    signal_when_ready(&folder, &mut child, Signal::SIGHUP);
    // Had the hangup been caught, it would have been the one to end the process.
    end_when_ready(&folder, child, Signal::SIGTERM);
}

#[test]
fn sigterm_removes_the_copy_of_a_piped_maze() {
    let stuck = r#"(defun bfs (problem) (close (open "ready" :direction :output)) (loop))"#;
    let (folder, temporary) = (Folder::new().with("stuck.lisp", stuck), Folder::new());
    let mut command = folder.command(&["solve", "-", "-a", "bfs", "--load", "stuck.lisp"]);
    let mut child = command.env("TMPDIR", temporary.path()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"4 3\n%%%%\n%SG%\n%%%%\n").unwrap();
    end_when_ready(&folder, child, Signal::SIGTERM);
    assert_eq!(fs::read_dir(temporary.path()).unwrap().count(), 0);
}

#[test]
fn a_time_limit_that_goes_unnoticed_does_the_same() {
    let folder = folder_with_files();
    let run = folder.rlisp(&["--timeout", "2", "-e", &writing_then(STUCK)]);
    assert_eq!((run.status, &*run.stdout), (Some(124), "written"), "{run}");
    assert_nothing_lost_or_left(&folder);
}

#[test]
fn the_time_limit_at_the_prompt_restores_the_terminal() {
    let script = r#"stty icanon echo; usual=$(stty -g); "$0" --timeout 1
        status=$?; [ "$(stty -g)" = "$usual" ] && echo "restored, $status." || echo "changed.""#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, RLISP]).env("TERM", "xterm").env("RLISP_HISTORY", "");
    let mut terminal = rexpect::session::spawn_command(shell, Some(60_000)).unwrap();
    let shown = terminal.exp_eof().unwrap();
    assert!(shown.contains("restored, 124."), "{shown:?}");
    // Bracketed paste was turned on, and then off.
    let (on, off) = (shown.rfind("\x1b[?2004h"), shown.rfind("\x1b[?2004l"));
    assert!(on.is_some() && on < off, "{shown:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_write_to_standard_error_changes_no_status() {
    let folder = Folder::new().with("bad.lisp", "(warn \"Look.\") (nonesuch)").with("taken", "");
    for line in [
        "bad.lisp",
        "absent.lisp",
        "-i bad.lisp",
        "--nonesuch",
        "--timeout 0.1 -e (loop)",
        "check bad.lisp",
        "solve tiny",
        "solve absent.lay",
        "new taken",
        "play",
        "grade absent",
        "completions nonesuch",
    ] {
        let arguments: Vec<_> = line.split(' ').collect();
        let usual = folder.rlisp(&arguments);
        assert!(!usual.stderr.is_empty(), "{line}: {usual}");
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let status = folder.command(&arguments).stderr(full).output().unwrap().status;
        assert_eq!(status.code(), usual.status, "{line}");
    }
}
