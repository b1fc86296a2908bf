//! `rlisp lsp`, as an editor sees it.

pub mod common;
#[path = "lsp/editor.rs"]
mod editor;
#[path = "lsp/programs.rs"]
mod programs;

use common::Folder;
use editor::{Editor, framed, listed, places, range};
use insta::assert_snapshot;
use serde_json::{Value, json};

const NONE: [&str; 0] = [];

/// Each text, with what `answer` gives when it is the buffer.
fn transcript(texts: &[&str], mut answer: impl FnMut(&mut Editor) -> String) -> String {
    let mut editor = Editor::new(Folder::new());
    let exchange = |text: &&str| {
        editor.show("a.lisp", text);
        format!("{text}\n  => {}\n", answer(&mut editor))
    };
    texts.iter().map(exchange).collect()
}

fn rename(editor: &mut Editor, new: &str) -> String {
    let edit = editor.ask("rename", json!({"newName": new}));
    editor.changed(&edit)
}

#[test]
fn the_status_is_0_only_after_a_shutdown() {
    let mut editor = Editor::uninitialized(Folder::new());
    assert_eq!(editor.request("shutdown", Value::Null)["code"], -32002);
    editor.request("initialize", json!({"capabilities": {}}));
    assert_eq!(editor.request("shutdown", Value::Null), Value::Null);
    assert_eq!(editor.request("textDocument/hover", json!({}))["code"], -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.status(), Some(0));

    let mut editor = Editor::new(Folder::new());
    editor.notify("exit", Value::Null);
    assert_eq!(editor.status(), Some(1));
    let mut editor = Editor::new(Folder::new());
    editor.write("Content-Length: 99999999999999\r\n\r\n{");
    assert_eq!(editor.status(), Some(1));
}

#[test]
fn a_malformed_message_gets_an_error_and_the_next_an_answer() {
    let mut editor = Editor::new(Folder::new());
    for (body, code) in [("{oops", -32700), ("[]", -32600), (r#"{"id":1.5,"method":"a"}"#, -32600)]
    {
        editor.send(body);
        assert_eq!(editor.read()["error"]["code"], code, "{body}");
    }
    assert_eq!(editor.request("nonesuch", Value::Null)["code"], -32601);
    assert_eq!(editor.request("textDocument/hover", json!({"position": 1}))["code"], -32602);
    editor.notify("textDocument/didOpen", json!(7));
    assert_eq!(editor.read()["method"], "window/logMessage");
    assert_eq!(editor.show("a.lisp", "(car)"), ["0:0-0:5 argument-count"]);
}

#[test]
fn a_finding_has_its_fix_as_an_action() {
    let mut editor = Editor::new(Folder::new());
    let findings =
        editor.show("a.lisp", "\u{feff}(defun f (x)\r\n  (list \"😀é\" (len‸ght x)))\r\n");
    assert_eq!(findings, ["1:15-1:21 undefined-function"]);
    let at = editor.cursor["position"].clone();
    let asked = json!({"range": {"start": at, "end": at}, "context": {"diagnostics": []}});
    let actions = editor.ask("codeAction", asked);
    let fixed = "\u{feff}(defun f (x)\r\n  (list \"😀é\" (length x)))\r\n";
    assert_eq!(editor.changed(&actions[0]["edit"]), fixed);
}

#[test]
fn what_an_editor_offers_is_used() {
    let mut editor = Editor::uninitialized(Folder::new());
    let capabilities = json!({
        "general": {"positionEncodings": ["utf-16", "utf-8"]},
        "workspace": {"workspaceEdit": {"documentChanges": true}},
        "textDocument": {"hover": {"contentFormat": ["markdown"]}},
    });
    assert_eq!(editor.initialize(capabilities)["positionEncoding"], "utf-8");
    let findings = editor.show("a.lisp", "(defun ‸f () \"*é* ```\" (g))");
    assert_eq!(findings, ["0:24-0:25 undefined-function"]);
    let hover = editor.ask("hover", Value::Null);
    assert_eq!(hover["contents"]["value"], "```lisp\n(f)\n```\n````text\n*é* ```\n````");
    let edit = editor.ask("rename", json!({"newName": "fun"}));
    assert_eq!(edit["documentChanges"][0]["textDocument"]["version"], 2);
}

#[test]
fn what_an_editor_does_not_offer_is_left_out() {
    let text = "(defstruct s) (defun f (x) (list 1)) (f 1)";
    let everything = json!({"textDocument": {
        "publishDiagnostics": {"versionSupport": true, "tagSupport": {"valueSet": [1]}},
        "codeAction": {"codeActionLiteralSupport": {}},
        "rename": {"prepareSupport": true},
        "documentSymbol": {"symbolKind": {"valueSet": [23]}},
        "signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}}},
    }});
    let answers = [json!({}), everything].map(|capabilities| {
        let mut editor = Editor::uninitialized(Folder::new());
        let offered = editor.request("initialize", json!({"capabilities": capabilities}));
        let document =
            json!({"uri": "untitled:1", "version": 7, "languageId": "lisp", "text": text});
        editor.notify("initialized", json!({}));
        editor.notify("textDocument/didOpen", json!({"textDocument": document}));
        let published = editor.read();
        let position = json!({"line": 0, "character": text.len() - 1});
        editor.cursor = json!({"textDocument": {"uri": "untitled:1"}, "position": position});
        json!([
            offered["capabilities"]["codeActionProvider"],
            offered["capabilities"]["renameProvider"],
            published["params"]["version"],
            published["params"]["diagnostics"][0]["tags"],
            editor.ask("documentSymbol", Value::Null)[0]["kind"],
            editor.ask("signatureHelp", Value::Null)["signatures"][0]["parameters"][0]["label"],
        ])
    });
    assert_eq!(answers[0], json!([false, true, null, null, 5, "x"]));
    let (actions, rename) =
        (json!({"codeActionKinds": ["quickfix"]}), json!({"prepareProvider": true}));
    assert_eq!(answers[1], json!([actions, rename, 7, [1], 23, [3, 4]]));
}

#[test]
fn an_editor_that_can_is_asked_to_watch_the_files() {
    let mut editor = Editor::uninitialized(Folder::new().with("b.lisp", ""));
    editor
        .initialize(json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}}));
    editor.notify("initialized", json!({}));
    let asked = editor.read();
    let registration = &asked["params"]["registrations"][0];
    assert_eq!(asked["method"], "client/registerCapability");
    assert_eq!(
        registration["registerOptions"]["watchers"][0]["globPattern"],
        "**/*.{lisp,lsp,cl,asd}"
    );
    editor.send(json!({"jsonrpc": "2.0", "id": asked["id"], "result": null}));
    assert_eq!(editor.show("a.lisp", "(load \"b\") (g)"), ["0:12-0:13 undefined-function"]);
    editor.folder.write("b.lisp", "(defun g ())");
    let changes = json!({"changes": [{"uri": editor.uri("b.lisp"), "type": 2}]});
    editor.notify(registration["method"].as_str().unwrap(), changes);
    assert_eq!(editor.findings("a.lisp"), NONE);
}

#[test]
fn a_uri_that_is_not_escaped_is_understood_and_given_back_as_it_came() {
    let name = "é 100% [1] #2/a b.lisp";
    let mut editor = Editor::new(Folder::new().with("é 100% [1] #2/b.lisp", "(defun g ())"));
    let text = "(load \"b\") (defun ‸f () (g)) (k)";
    assert_eq!(editor.show(name, text), ["0:29-0:30 undefined-function"]);
    assert_eq!(editor.ask("definition", Value::Null)[0]["uri"], editor.uri(name));
    let edit = editor.ask("rename", json!({"newName": "fun"}));
    assert_eq!(edit["changes"][editor.uri(name)][0]["newText"], "fun");
}

#[test]
fn a_broken_header_ends_either_server_with_an_error() {
    let folder = Folder::new().with("input", "Content-Length: many\r\n\r\n{}");
    for server in ["lsp", "dap"] {
        let input = std::fs::File::open(folder.path().join("input")).unwrap();
        let output = folder.command(&[server]).stdin(input).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains("no Content-Length"), "{server}");
    }
}

#[test]
fn edits_that_wait_are_checked_together_and_a_cancelled_request_is_dropped() {
    let mut editor = Editor::new(Folder::new());
    let (uri, mut burst) = (editor.uri("a.lisp"), String::new());
    editor.show("a.lisp", "(print \"😀\" )\r\n");
    // The server is busy with this while the rest arrive.
    let text = "(defmacro m () (loop)) (m)";
    let slow = json!({"uri": "untitled:1", "version": 1, "languageId": "lisp", "text": text});
    editor.notify("textDocument/didOpen", json!({"textDocument": slow}));
    let at = json!({"textDocument": slow, "position": {"line": 0, "character": 1}});
    burst += &framed(json!({"id": 50, "method": "textDocument/hover", "params": at}));
    for (count, letter) in "nonesuch".chars().enumerate() {
        let at = json!({"line": 0, "character": 12 + count});
        let change = json!({"range": {"start": at, "end": at}, "text": letter});
        let document = json!({"uri": uri, "version": 10 + count});
        let parameters = json!({"textDocument": document, "contentChanges": [change]});
        burst += &framed(json!({"method": "textDocument/didChange", "params": parameters}));
    }
    burst += &framed(json!({"id": "x", "method": "textDocument/hover", "params": editor.cursor}));
    burst += &framed(json!({"method": "$/cancelRequest", "params": {"id": "x"}}));
    editor.write(&burst);
    let next = editor.read_until(|it| it["id"] == "x" || it["params"]["uri"] == uri);
    assert_eq!(next["error"]["code"], -32800);
    let published = editor.read_until(|message| message["params"]["uri"] == uri);
    assert_eq!(published["params"]["version"], 17);
    assert_eq!(listed(&published), ["0:12-0:20 undefined-variable"]);
}

#[test]
fn files_that_load_one_another_are_one_program_and_buffers_come_before_the_disk() {
    let folder = Folder::new()
        .with("main.lisp", "(load \"my tools\")\n(defun top () (helper 1))")
        .with("my tools.lisp", "(defun helper (x) x)")
        .with("other.lisp", "(defun stranger () (helper))");
    let mut editor = Editor::new(folder);
    assert_eq!(editor.show("main.lisp", "(load \"my tools\")\n(defun top () (hel‸per 1))"), NONE);
    assert_eq!(places(&editor.ask("definition", Value::Null)), ["my%20tools.lisp 0:7-0:13"]);
    let findings = editor.show("my%20tools.lisp", "(defun hel‸per () (top) (stranger))");
    assert_eq!(findings, ["0:24-0:32 undefined-function"]);
    let references = editor.ask("references", json!({"context": {"includeDeclaration": false}}));
    assert_eq!(places(&references), ["main.lisp 1:15-1:21"]);
    assert_eq!(
        editor.show("main.lisp", "(load \"my tools\")\n(helper 1)"),
        ["1:0-1:10 argument-count"]
    );
    let closed = json!({"textDocument": {"uri": editor.uri("my%20tools.lisp")}});
    editor.notify("textDocument/didClose", closed);
    assert_eq!(editor.findings("main.lisp"), NONE);
}

#[test]
fn the_assignments_two_files_are_one_program() {
    let mut editor = Editor::new(Folder::new().with("maze.lisp", "(defun wall-p (x)\r\n x)"));
    assert_eq!(editor.show("search.lisp", "(defun bfs (p) (wall‸-p p))"), NONE);
    assert_eq!(rename(&mut editor, "solid"), "(defun solid (x)\r\n x) | (defun bfs (p) (solid p))");
    assert_eq!(editor.show("b.lisp", "(wall-p 1)"), ["0:1-0:7 undefined-function"]);
}

#[test]
fn a_buffer_needs_no_file() {
    let mut editor = Editor::new(Folder::new());
    for uri in ["untitled:Untitled-1", "file:///c%3A/No%20Such/a.lisp"] {
        assert_eq!(editor.show(uri, "(defun f () 1) (‸f 2)"), ["0:15-0:20 argument-count"]);
        assert_eq!(editor.ask("definition", Value::Null)[0]["uri"], uri);
    }
}

#[test]
fn a_macro_reaches_neither_the_protocol_nor_the_disk() {
    let mut editor = Editor::new(Folder::new());
    let text = r#"(defmacro m ()
                    (dolist (s (list *standard-output* *terminal-io* *query-io* *debug-io*))
                      (print 1 s) (finish-output s))
                    (read-line *query-io* nil) (read-line *standard-input* nil)
                    (ignore-errors (open "written" :direction :output))
                    '(car))
                  (defun f () (m))
                  (exit 3)"#;
    assert_eq!(editor.show("a.lisp", text), ["5:21-5:26 argument-count"]);
    assert!(!editor.folder.path().join("written").exists());
}

#[test]
fn a_macro_that_never_returns_is_a_finding_and_the_rest_is_checked() {
    let mut editor = Editor::new(Folder::new());
    let hungry = "(let (all) (loop (push (make-array 1000000) all)))";
    for body in ["(loop)", "(loop (ignore-errors (sleep 100)))", hungry] {
        let text = format!("(defmacro m () {body})\n(defun f () (m))\n(m)\n(f) (c‸ar)");
        let expected =
            ["1:12-1:15 unchecked-form", "2:0-2:3 unchecked-form", "3:4-3:9 argument-count"];
        assert_eq!(editor.show("a.lisp", &text), expected, "{body}");
        assert!(editor.ask("hover", Value::Null)["contents"].is_object());
    }
    assert_eq!(editor.show("a.lisp", "(defmacro m () 1)\n(defun f () (m))"), NONE);
    assert_eq!(
        editor.show("a.lisp", "#.(loop)\n(car)"),
        ["0:0-0:8 unchecked-form", "1:0-1:5 argument-count"]
    );
}

#[test]
fn completion() {
    let texts = [
        "(defun mapcat (mapcab) (let ((mapcaz 1)) mapcaz) (mapca‸ mapcab))",
        "(defun f (frontier)\n  (let ((front 1))\n    (print fron‸",
        "(DEFVAR *ZED* 1) *ZE‸",
        "(defpackage :p (:use :cl)) (in-package :p) (defun zebra () 1) (zeb‸",
        "(rlisp:library-f‸)",
        "\"mapca‸\"",
        "; mapca‸",
    ];
    assert_snapshot!(transcript(&texts, |editor| {
        let items = editor.ask("completion", Value::Null).as_array().unwrap().clone();
        let shown = items.into_iter().map(|item| {
            let item = editor.request("completionItem/resolve", item);
            format!("{} {} {}", range(&item["textEdit"]["range"]), item["label"], item["detail"])
        });
        format!("[{}]", shown.collect::<Vec<_>>().join(", "))
    }));
}

#[test]
fn hover_and_definition() {
    let texts = [
        "(defun f (x &optional y) \"Adds.\" (+ x y)) (mapcar #'f‸ nil)",
        "(defvar *n* (random 3) \"A count.\") (print *‸n*)",
        "(defun f (list) (let ((list (list li‸st))) list))",
        "(flet ((f (a b) (+ a b))) (‸f 1 2))",
        "(defstruct (node (:conc-name n-)) state) (n-st‸ate (make-node))",
        "(defgeneric area (s)) (defmethod area ((s integer)) s) (ar‸ea 1)",
        "(defun f (depth)\n  (f‸ (1- depth)\n(defun g () 1)",
        "(defun f (depth)\n  (f (1- dep‸th)",
        "(wh‸en t 1)",
        "(list 1‸2)",
    ];
    assert_snapshot!(transcript(&texts, |editor| {
        let hover = editor.ask("hover", Value::Null);
        format!(
            "{} {:?}",
            hover["contents"]["value"],
            places(&editor.ask("definition", Value::Null))
        )
    }));
}

#[test]
fn signature_help_marks_the_parameter_at_the_cursor() {
    let mut editor = Editor::new(Folder::new());
    let definitions = "(defun f (é &optional b &key (by 1) to) (list é b by to))
                       (defmacro m (a &body body) (list* a body))\n";
    for (call, expected) in [
        ("(f ‸", Some("é")),
        ("(f 1‸)", Some("é")),
        ("(f (car x) ‸)", Some("b")),
        ("(f 1 2 :to 3 :by ‸", Some("(by 1)")),
        ("(f 1 2 :to 3 ‸", None),
        ("(f (m 1 2 3 ‸", Some("body")),
    ] {
        editor.show("a.lisp", &format!("{definitions}{call}"));
        let help = editor.ask("signatureHelp", Value::Null);
        let signature = &help["signatures"][0];
        let label: Vec<_> = signature["label"].as_str().unwrap().chars().collect();
        let active =
            signature["parameters"].get(help["activeParameter"].as_u64().unwrap() as usize);
        let ends = active.map(|it| [0, 1].map(|end| it["label"][end].as_u64().unwrap() as usize));
        let marked = ends.map(|[start, end]| String::from_iter(&label[start..end]));
        assert_eq!(marked.as_deref(), expected, "{call}");
    }
}

#[test]
fn renaming_respects_scope() {
    let texts = [
        "(defun f (‸x) (declare (fixnum x)) (let ((x (1+ x))) (list x 'x \"x\")) x) ; x",
        "(defun f (x) (let* ((‸x x) (x (1+ x))) x))",
        "(defun f (li‸st) (list list))",
        "(defun f (l) (loop for ‸x in l collect x) (dolist (x l) x))",
        "(defmethod f ((a integer) ‸b) (setf b a) (incf b))",
        "(defun f (&key ‸by) by) (f :by 1)",
        "(defun f (&key (‸by 1)) by) (f :by 1)",
        "(defun ‸f (f) (flet ((f () f)) (f)) (return-from f (f #'f))) (funcall 'cl-user::f :f)",
        "(flet ((‸f () (return-from f 1))) (f))",
        "(defun ‸f () (flet ((f () (return-from f 1))) (return-from f (f))))",
        "(defmacro ‸m (x) `(m2 (m ,x))) (defvar *v* '(m 1))",
        "(defvar ‸*v* 1) (defun f (*v*) (let ((*v* 2)) *v*))",
        "(defpackage :f (:use :cl) (:export #:f)) (in-package :f) (defun ‸f () 1)",
    ];
    assert_snapshot!(transcript(&texts, |editor| rename(editor, "new")));
}

#[test]
fn an_unsafe_renaming_is_refused() {
    let texts = [
        "(c‸ar nil)",
        "(defun c‸ar (x) x)",
        "(nonesu‸ch)",
        "(defun f (‸x) (let ((new 1)) (+ x new)))",
        "(defvar new) (defun f (‸x) x)",
        "(defun new () 1) (defun ‸f () 2)",
        "(defstruct node state) (node-st‸ate nil)",
        "(defstruct node st‸ate)",
        "(defmacro m () 'x) (defun f (‸x) (m))",
        "(defmacro m (a) `(let ((new 1)) ,a)) (defun f (‸x) (m x))",
        "(defun f (l) (loop for x in l sum x into s‸um finally (return sum)))",
        "(defun ‸f () 1)\n(defun g () (f)",
    ];
    assert_snapshot!(transcript(&texts, |editor| rename(editor, "new")));
    let mut editor = Editor::new(Folder::new());
    editor.show("a.lisp", "(defun ‸f (x) x)");
    for name in ["", "a b", "1e5", ":key", "car"] {
        assert!(editor.ask("rename", json!({"newName": name}))["code"] == -32803, "{name}");
    }
}

#[test]
fn symbols_are_found_in_unfinished_text() {
    let text = "(defstruct (node) a)\n(defun f (x)\n  (g '(defun no ())\n(defvar *v*)\n(defun (setf f) ())";
    assert_snapshot!(transcript(&[text], |editor| {
        let symbols = editor.ask("documentSymbol", Value::Null);
        let line = |it: &Value| {
            format!("{} {} {}", it["name"], it["kind"], range(&it["location"]["range"]))
        };
        symbols.as_array().unwrap().iter().map(line).collect::<Vec<_>>().join(", ")
    }));
}

#[test]
fn formatting() {
    let mut editor = Editor::new(Folder::new());
    let mut format = |method, text| {
        editor.show("a.lisp", text);
        let at = editor.cursor["position"].clone();
        let options = json!({"tabSize": 8, "insertSpaces": false});
        let edits = editor.ask(
            method,
            json!({"options": options, "ch": "\n", "range": {"start": at, "end": at}}),
        );
        editor.edited("a.lisp", &edits)
    };
    assert_eq!(
        format("formatting", "(when \"😀\" \r\nb\r\n\tc)\r\n"),
        "(when \"😀\"\r\n  b\r\n  c)\r\n"
    );
    assert_eq!(format("rangeFormatting", "(when a\nb‸\nc"), "(when a\n  b\nc");
    assert_eq!(format("onTypeFormatting", "(list 1\n ‸"), "(list 1\n      ");
    assert_eq!(format("onTypeFormatting", "(list \"a\n‸b"), "(list \"a\nb");
    let refusal = "This cannot be formatted: line 1, column 1: this ( is never closed.";
    assert_eq!(format("formatting", "(when a\nb"), refusal);
}
