//! The interpreter as `web/` uses it. `web/src/protocol.ts` describes the requests and the answers.

#![cfg(target_family = "wasm")]

mod assignment;
mod disk;
mod messages;
mod page;
mod program;

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use self::program::Program;
use stdlib::files;
use tools::check::is_lisp_file;
use tools::layout::{self, ReaderMacros};
use tools::repl;

type Files = BTreeMap<String, String>;

/// An answer, or why there is none.
type Answer = Result<Json, Box<dyn std::error::Error>>;

#[derive(Deserialize)]
#[serde(tag = "operation", rename_all = "camelCase")]
enum Request {
    Run { files: Files, load: Vec<String> },
    Evaluate { files: Files, text: String },
    Check { files: Files },
    Complete { files: Files, prefix: String },
    Solve(assignment::Search),
    Scenarios { files: Files, name: String },
    Slide { tiles: Vec<i64> },
    Grade { files: Files },
    Indent { text: String },
    Format { text: String, others: Files },
    Decode { bytes: Vec<u8> },
    IsComplete { text: String },
}

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = RefCell::default();
    /// What was run last, for the REPL.
    static RUNNING: RefCell<Option<Program>> = RefCell::default();
}

/// Where the page is to write a request of `length` bytes.
#[unsafe(no_mangle)]
extern "C" fn rlisp_reserve(length: usize) -> *mut u8 {
    REQUEST.with_borrow_mut(|request| {
        request.resize(length, 0);
        request.as_mut_ptr()
    })
}

/// Sends the page the answer to that request.
#[unsafe(no_mangle)]
extern "C" fn rlisp_answer() {
    page::start();
    let request = serde_json::from_slice(&REQUEST.take()).map_err(Into::into);
    page::send(&match request.and_then(answer) {
        Ok(answer) => json!({ "kind": "answer", "answer": answer }),
        Err(reason) => json!({ "kind": "refusal", "reason": reason.to_string() }),
    });
}

fn with_running<V>(body: impl FnOnce(&mut Program) -> V) -> V {
    RUNNING.with_borrow_mut(|running| body(running.get_or_insert_with(Program::new)))
}

fn answer(request: Request) -> Answer {
    Ok(match request {
        Request::Run { files, load } => {
            RUNNING.take();
            json!(with_running(|program| program.run(&files, &load)))
        }
        Request::Evaluate { files, text } => {
            json!(with_running(|program| program.evaluate(&files, &text)))
        }
        Request::Check { files } => json!(program::check(&files)),
        Request::Complete { files, prefix } => json!(program::complete(&files, &prefix)),
        Request::Solve(search) => assignment::solve(search)?,
        Request::Scenarios { files, name } => assignment::scenarios(&files, &name)?,
        Request::Slide { tiles } => assignment::slide(&tiles)?,
        Request::Grade { files } => assignment::grade(&files)?,
        Request::Indent { text } => json!(layout::indentation(&text)),
        Request::Format { text, others } => {
            let mut macros = ReaderMacros::default();
            let lisp = others.iter().filter(|(name, _)| is_lisp_file(name));
            lisp.for_each(|(_, text)| macros.add_all(&ReaderMacros::of(text)));
            json!(layout::format(&text, &macros)?)
        }
        Request::Decode { bytes } => {
            json!(Some(files::decode(&bytes)).filter(|text| !files::is_binary(text)))
        }
        Request::IsComplete { text } => {
            json!(with_running(|program| repl::is_complete(&mut program.vm, &text)))
        }
    })
}
