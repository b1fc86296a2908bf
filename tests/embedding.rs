//! The Rust interface.

use std::time::Duration;

use rlisp::{Error, Interpreter, Options, Value};

fn symbol(text: &str) -> Value {
    Value::Symbol(text.into())
}

fn message(outcome: Result<Value, Error>) -> String {
    outcome.unwrap_err().to_string()
}

#[test]
fn an_embedded_interpreter_keeps_its_definitions_after_an_error() {
    let mut lisp = Interpreter::new();
    let error = lisp.eval("(defvar *n* 1)\n(error \"Stop at ~d.\" *n*)").unwrap_err();
    assert!(matches!(&error, Error::Unhandled { line: Some(2), .. }), "{error:?}");
    assert_eq!(error.to_string(), "Stop at 1.");
    assert_eq!(lisp.eval("*n*"), Ok(Value::Integer(1)));
    assert_eq!(lisp.eval("(exit 3)"), Err(Error::Exit(3)));
    assert!(Interpreter::new().eval("*n*").is_err());
}

#[test]
fn values_pass_through_a_rust_function_unchanged() {
    let mut lisp = Interpreter::new();
    lisp.register("echo", |arguments| Ok(Value::List(arguments.to_vec()))).unwrap();
    lisp.register("refuse", |_| Err("100% ~a".into())).unwrap();
    let test = r#"(let ((all '(nil t 1 9000000000000000000 1.5d0 #\a "b" c :d (e (f)) 2/3 (g . h))))
                    (equal all (apply #'echo all)))"#;
    assert_eq!(lisp.eval(test), Ok(Value::True));
    let caught = lisp.eval("(handler-case (refuse) (error (e) (princ-to-string e)))");
    assert_eq!(caught, Ok(Value::String("100% ~a".into())));
}

#[test]
fn a_function_is_called_by_name_or_by_handle() {
    let mut lisp = Interpreter::new();
    let numbers = [Value::Integer(7), Value::Integer(2)];
    assert_eq!(lisp.call(&symbol("floor"), &numbers), Ok(Value::Integer(3)));
    assert!(message(lisp.call(&symbol("absent"), &[])).contains("ABSENT is undefined"));

    let table = Value::Held(lisp.call_and_hold(&symbol("make-hash-table"), &[]).unwrap());
    let store = lisp.eval_and_hold("(lambda (table key) (setf (gethash key table) t))").unwrap();
    lisp.eval("(gc)").unwrap();
    lisp.call(&Value::Held(store), &[table.clone(), Value::Integer(1)]).unwrap();
    let count = symbol("hash-table-count");
    assert_eq!(lisp.call(&count, std::slice::from_ref(&table)), Ok(Value::Integer(1)));
    assert!(message(Interpreter::new().call(&count, &[table])).contains("another interpreter"));
}

#[test]
fn a_dropped_handle_frees_its_object() {
    let mut lisp = Interpreter::with_options(Options::default().max_heap_mib(16));
    let kept = lisp.eval_and_hold("(list 1)").unwrap();
    for _ in 0..100 {
        lisp.eval_and_hold("(make-array 200000)").unwrap();
    }
    assert_eq!(lisp.copy(&kept), Ok(Value::List(vec![Value::Integer(1)])));
}

#[test]
fn the_text_of_a_symbol_stays_text() {
    let mut lisp = Interpreter::new();
    lisp.eval("(set-macro-character #\\! (lambda (stream char) (error \"run\")) t)").unwrap();
    for (text, name) in [
        ("north", "NORTH"),
        (":cost", "COST"),
        ("|a b|", "a b"),
        ("#:g1", "G1"),
        ("!", "!"),
        ("12", "12"),
        ("", ""),
        ("two words", "two words"),
        ("#.(error \"run\")", "#.(error \"run\")"),
    ] {
        let found = lisp.call(&symbol("symbol-name"), &[symbol(text)]);
        assert_eq!(found, Ok(Value::String(name.into())), "{text}");
    }
}

#[test]
fn an_interpreter_goes_on_after_each_limit() {
    let mut timed =
        Interpreter::with_options(Options::default().time_limit(Duration::from_secs(1)));
    assert_eq!(timed.eval("(loop (ignore-errors (loop)))"), Err(Error::Timeout));
    assert_eq!(timed.eval("1"), Ok(Value::Integer(1)));

    let options = Options::default().max_heap_mib(8).sandbox().capture_output();
    let mut lisp = Interpreter::with_options(options);
    assert!(message(lisp.eval("(let (l) (loop (push 1 l)))")).contains("heap is exhausted"));
    assert!(message(lisp.eval("(loop (princ (make-string 9999)))")).contains("heap is exhausted"));
    assert!(message(lisp.eval("(open \"new\" :direction :output)")).contains("sandbox"));
    assert_eq!(lisp.eval("(+ 1 2)"), Ok(Value::Integer(3)));
}

#[test]
fn another_thread_can_interrupt() {
    let mut lisp = Interpreter::new();
    let interrupter = lisp.interrupter();
    let start_thread = move |_: &[Value]| {
        let interrupter = interrupter.clone();
        std::thread::spawn(move || interrupter.interrupt());
        Ok(Value::Nil)
    };
    lisp.register("start-thread", start_thread).unwrap();
    let program = "(unwind-protect (progn (start-thread) (loop)) (defvar *tidy* t))";
    assert_eq!(lisp.eval(program), Err(Error::Interrupted));
    assert_eq!(lisp.eval("*tidy*"), Ok(Value::True));
}

#[test]
fn output_is_captured_once() {
    let mut lisp = Interpreter::with_options(Options::default().capture_output());
    lisp.eval("(format t \"a~&\") (princ 1 *terminal-io*) (warn \"b\") (error \"c\")").unwrap_err();
    let output = lisp.take_output();
    assert_eq!((&*output.standard, &*output.errors), ("a\n1", "WARNING: b\n"));
    assert_eq!(lisp.take_output().standard, "");
}
