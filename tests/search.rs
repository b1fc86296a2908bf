//! The search library, the example problems, `rlisp solve` and `rlisp new`.

pub mod common;

mod search {
    mod algorithms;
    mod copies;
    mod graphs;
    mod maps;
    mod maze_files;
    mod replay;
    mod review;
    mod solve;
    mod starter;

    use std::path::Path;

    use crate::common::{Folder, Run, rlisp_in};

    const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

    /// Runs `rlisp` in the project's own folder.
    fn rlisp(arguments: &[&str]) -> Run {
        rlisp_in(Path::new(PROJECT), arguments, "")
    }

    /// The output of a run that must succeed.
    #[track_caller]
    fn output(run: Run) -> String {
        assert_eq!(run.status, Some(0), "{run}");
        run.stdout
    }

    #[track_caller]
    fn assert_fails(run: &Run, status: i32, message: &str) {
        assert_eq!(run.status, Some(status), "{run}");
        assert!(run.stderr.contains(message), "expected {message:?} in\n{run}");
    }
}
