//! Runs the examples in the README and in `docs/`.
//!
//! A `console` block has commands after `$ `, and a `lisp-session` block forms after `> `. What
//! follows each is its output, where a line of `...` stands for any lines. A page's examples share
//! a folder, which starts with a copy of `examples/`; a block that is opened as `lisp NAME` or
//! `text NAME` is saved there under that name.

pub mod common;

use std::fs;
use std::path::Path;

use common::rlisp_in;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The first line and the other lines of each fenced block.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

/// Each input after `prompt`, with the lines that follow it.
fn exchanges<'a>(block: &'a str, prompt: &str) -> Vec<(String, Vec<&'a str>)> {
    let mut exchanges: Vec<(String, Vec<&str>)> = Vec::new();
    for line in block.lines() {
        match (line.strip_prefix(prompt), exchanges.last_mut()) {
            (Some(input), _) => exchanges.push((input.into(), Vec::new())),
            (None, Some((input, _))) if input.matches('(').count() > input.matches(')').count() => {
                *input += &format!("\n{line}");
            }
            (None, Some((_, output))) => output.push(line),
            (None, None) => panic!("this block does not start with a prompt:\n{block}"),
        }
    }
    exchanges
}

fn matches(expected: &[&str], actual: &[&str]) -> bool {
    match (expected, actual) {
        (["...", rest @ ..], _) => (0..=actual.len()).any(|skip| matches(rest, &actual[skip..])),
        ([line, rest @ ..], [found, more @ ..]) => line == found && matches(rest, more),
        _ => expected.is_empty() && actual.is_empty(),
    }
}

fn visible<'a>(lines: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    lines.into_iter().map(str::trim_end).filter(|line| !line.is_empty()).collect()
}

/// The words of a command, which may be in single or double quotes.
fn words(command: &str) -> Vec<&str> {
    let (mut words, mut rest) = (Vec::new(), command.trim());
    while let Some(first) = rest.chars().next().filter(|&first| first != '#') {
        let (text, end) = if "'\"".contains(first) { (&rest[1..], first) } else { (rest, ' ') };
        let (word, after) = text.split_once(end).unwrap_or((text, ""));
        words.push(word);
        rest = after.trim_start();
    }
    words
}

/// Runs a page's examples, and returns a description of each that prints something else.
fn stale_examples(page: &Path) -> Vec<String> {
    let scratch = tempfile::tempdir().unwrap();
    let (mut folder, mut stale) = (scratch.path().to_path_buf(), Vec::new());
    fs::create_dir(folder.join("examples")).unwrap();
    for example in fs::read_dir(Path::new(ROOT).join("examples")).unwrap().map(Result::unwrap) {
        _ = fs::copy(example.path(), folder.join("examples").join(example.file_name()));
    }
    let mut run = |folder: &Path, arguments: &[&str], expected: Vec<&str>| {
        let run = rlisp_in(folder, arguments, "");
        let orders = [[&run.stderr, &run.stdout], [&run.stdout, &run.stderr]];
        let actual = orders.map(|texts| visible(texts.into_iter().flat_map(|text| text.lines())));
        let (expected, quiet) = (visible(expected), visible(run.stdout.lines()));
        let is_only_noted = run.stderr.lines().all(|line| line.starts_with("note:"));
        if !(actual.iter().any(|actual| matches(&expected, actual))
            || is_only_noted && matches(&expected, &quiet))
        {
            stale.push(format!("{}: rlisp {arguments:?} gave {run}", page.display()));
        }
    };
    for (kind, block) in blocks(&fs::read_to_string(page).unwrap()) {
        match kind.split_once(' ').unwrap_or((kind, "")) {
            ("console", _) => {
                for (command, expected) in exchanges(block, "$ ") {
                    match words(&command)[..] {
                        ["cd", inner] => folder.push(inner),
                        ["rlisp", ref arguments @ ..] => run(&folder, arguments, expected),
                        _ => panic!("{}: cannot run {command}", page.display()),
                    }
                }
            }
            ("lisp-session", _) => {
                let (forms, outputs): (Vec<_>, Vec<_>) = exchanges(block, "> ").into_iter().unzip();
                let arguments: Vec<_> = forms.iter().flat_map(|form| ["-e", form]).collect();
                run(&folder, &arguments, outputs.concat());
            }
            (_, "") => {}
            (_, name) => fs::write(folder.join(name), format!("{block}\n")).unwrap(),
        }
    }
    stale
}

#[test]
fn the_examples_print_what_the_docs_say() {
    let pages =
        fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    let pages = pages.chain([Path::new(ROOT).join("README.md")]);
    let stale: Vec<_> = pages.flat_map(|page| stale_examples(&page)).collect();
    assert!(stale.is_empty(), "{}", stale.join("\n"));
}

#[test]
fn an_example_that_prints_something_else_is_caught() {
    let page = tempfile::NamedTempFile::new().unwrap();
    let text =
        "\n```console\n$ rlisp -e '(+ 1 1)'\n3\n```\n\n```lisp-session\n> (+ 1\n 1)\n2\n```\n";
    fs::write(&page, text).unwrap();
    assert_eq!(stale_examples(page.path()).len(), 1);
}

#[test]
fn the_reference_is_current() {
    let written = rlisp_in(Path::new(ROOT), &["docs/reference.lisp"], "");
    let stored = fs::read_to_string(Path::new(ROOT).join("docs/reference.md")).unwrap();
    assert!(
        written.stdout == stored,
        "run: rlisp docs/reference.lisp > docs/reference.md\n{written}"
    );
}
