//! The interpreter as `web/` uses it. `web/src/protocol.ts` describes the requests and the answers.

#![cfg(target_family = "wasm")]

mod checking;
mod debugging;
mod disk;
mod hints;
mod mail;
mod marking;
mod messages;
mod page;
mod program;
mod project;
mod session;
mod solving;

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use self::debugging::Breakpoints;
use self::project::Project;
use self::session::Session;
use stdlib::files;
use tools::check::is_lisp_file;
use tools::layout::{self, ReaderMacros};

type Files = BTreeMap<String, String>;

/// An answer, or why there is none.
type Answer = Result<Json, Box<dyn std::error::Error>>;

#[derive(Deserialize)]
#[serde(tag = "operation", rename_all = "camelCase")]
enum Request {
    Run { project: Project, showing: String, breakpoints: Breakpoints },
    Evaluate { project: Project, text: String, breakpoints: Breakpoints },
    Check { project: Project, showing: String },
    Complete { project: Project, showing: String, prefix: String },
    Solve(solving::Search),
    Describe { project: Project, input: solving::Input },
    Slide { tiles: Vec<i64> },
    Grade { project: Project },
    Submission { project: Project },
    ReadHandout { files: Files },
    Indent { text: String },
    Format { text: String, others: Files },
    Decode { bytes: Vec<u8> },
    IsComplete { text: String },
}

thread_local! {
    /// What was run last, for the REPL.
    static SESSION: RefCell<Option<Session>> = RefCell::default();
}

/// Sends the page the answer to the request that it has written.
#[unsafe(no_mangle)]
extern "C" fn rlisp_answer() {
    page::start();
    let request = serde_json::from_slice(&page::take_written()).map_err(Into::into);
    page::send(&match request.and_then(answer) {
        Ok(answer) => json!({ "kind": "answer", "answer": answer }),
        Err(reason) => json!({ "kind": "refusal", "reason": reason.to_string() }),
    });
}

fn with_session<V>(body: impl FnOnce(&mut Session) -> V) -> V {
    SESSION.with_borrow_mut(|session| body(session.get_or_insert_with(Session::new)))
}

fn answer(request: Request) -> Answer {
    Ok(match request {
        Request::Run { project, showing, breakpoints } => {
            SESSION.take();
            json!(with_session(|session| session.run(&project, &showing, &breakpoints))?)
        }
        Request::Evaluate { project, text, breakpoints } => {
            json!(with_session(|session| session.evaluate(&project, &text, &breakpoints)))
        }
        Request::Check { project, showing } => json!(checking::check(&project, &showing)),
        Request::Complete { project, showing, prefix } => {
            json!(checking::complete(&project, &showing, &prefix))
        }
        Request::Solve(search) => solving::solve(search)?,
        Request::Describe { project, input } => solving::describe(project, &input)?,
        Request::Slide { tiles } => solving::slide(&tiles)?,
        Request::Grade { project } => marking::grade(&project)?,
        Request::Submission { project } => json!(project.submission()),
        Request::ReadHandout { files } => marking::read_handout(&files)?,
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
        Request::IsComplete { text } => json!(with_session(|session| session.is_whole(&text))),
    })
}
