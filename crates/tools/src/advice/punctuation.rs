//! Parentheses and quotes that are missing, misplaced, or not what they look like.

use super::names::infix;
use super::{Adviser, foreign};
use crate::{Disagreement, Part, PartKind, Report, disagreement, disagreement_at, missing_closer};
use runtime::value::{Cause, Heap, Span, Value, sym};

/// Characters that word processors and PDF files put in the place of plain ones.
const LOOKALIKES: &[(char, &str, char)] = &[
    ('‘', "left single quotation mark", '\''),
    ('’', "right single quotation mark", '\''),
    ('´', "acute accent", '\''),
    ('′', "prime", '\''),
    ('“', "left double quotation mark", '"'),
    ('”', "right double quotation mark", '"'),
    ('„', "low double quotation mark", '"'),
    ('‐', "hyphen", '-'),
    ('–', "en dash", '-'),
    ('—', "em dash", '-'),
    ('−', "minus sign", '-'),
    ('∗', "asterisk operator", '*'),
    ('˜', "small tilde", '~'),
    ('（', "fullwidth left parenthesis", '('),
    ('）', "fullwidth right parenthesis", ')'),
];

pub(super) const NOT_A_CALL: &str =
    "parentheses mean a call: for a list of data, write `'(...)` or `(list ...)`";
const NUMBERS: [&str; 8] = ["two", "three", "four", "five", "six", "seven", "eight", "nine"];
const FORMS_WITH_CLAUSES: &[&str] =
    &["cond", "case", "ecase", "typecase", "let", "let*", "do", "do*"];

/// Advice on the first such character in `text`.
pub(super) fn lookalike_in(text: &str) -> Option<String> {
    let entry = |character| LOOKALIKES.iter().find(|&&(known, ..)| known == character);
    let &(character, name, plain) = text.chars().find_map(entry)?;
    Some(format!(
        "`{character}` is U+{:04X}, the {name}, which comes with text pasted from a PDF or a word \
         processor: type `{plain}` in its place",
        u32::from(character)
    ))
}

/// Advice on a form that begins with neither a name nor a lambda expression.
pub(super) fn no_operator(heap: &Heap, form: Value) -> &'static str {
    let is_infix = heap.elements(form).nth(1).is_some_and(|second| {
        second.is_symbol() && heap.name(second).chars().all(|c| "+-*/<>=".contains(c))
    });
    match heap.uncons(form).and_then(|(first, _)| heap.uncons(first)) {
        _ if is_infix => "the operator comes first, inside the parenthesis: `(+ 1 2)`",
        Some((sym::FUNCTION | sym::QUOTE, _)) => "drop the quote, or call it with `funcall`",
        Some(_) => {
            "parentheses mean a call, never grouping: drop the outer pair, \
             or write `(progn ...)` to do several things"
        }
        None => NOT_A_CALL,
    }
}

/// Advice on a list that was called, if it is a function's name or text that was never evaluated.
pub(crate) fn unevaluated_function(heap: &Heap, value: Value) -> Option<String> {
    match heap.uncons(value)? {
        (sym::FUNCTION, _) => Some(
            "`#'` is not evaluated inside a quote: write `(list #'f #'g)`, not `'(#'f #'g)`".into(),
        ),
        (sym::LAMBDA, _) => Some(
            "a `lambda` inside a quote is only a list: drop the quote, or make the list around it \
             with `list`"
                .into(),
        ),
        _ => None,
    }
}

/// Whether `part` is written as in a template, `(a ,b)`, and not as in another language, `(a, b)`.
fn is_unquoted(part: Part) -> bool {
    let follows_item = part.previous().is_some_and(|it| it.range().end == part.range().start);
    part.prefix().starts_with(',') && part.text() != part.prefix() && !follows_item
}

/// The last character of a list or a string.
pub(super) fn closer(span: Span) -> Span {
    Span { start: span.end - 1, ..span }
}

fn opener(source: u32, part: Part) -> Span {
    Span::new(source, part.body()..part.body() + 1)
}

impl Report {
    /// Marks the places where the parentheses and the indentation part ways.
    pub(crate) fn of_disagreement(source: u32, disagreement: Disagreement) -> Report {
        let whole = |part: Part| Span::new(source, part.range());
        let start = |part: Part| if part.is_list() { opener(source, part) } else { whole(part) };
        let name = |list: Part| list.operator().map_or("list".into(), |name| format!("`{name}`"));
        let (labels, help) = match disagreement {
            Disagreement::StillOpen { list, form } => (
                [
                    (opener(source, list), format!("this {} is still open...", name(list))),
                    (start(form), "...at this line, which is indented as if it had ended".into()),
                ],
                "if the indentation is right, a `)` is missing before this line",
            ),
            Disagreement::EndedEarly { list, form } => (
                [
                    (closer(whole(list)), format!("the {} ends here...", name(list))),
                    (start(form), "...but this line is indented as if it were inside".into()),
                ],
                "if the indentation is right, there is one `)` too many before this line",
            ),
        };
        Report {
            message: "The parentheses disagree with the indentation.".into(),
            span: Some(labels[0].0),
            labels: labels.into(),
            help: Some(help.into()),
            ..Report::default()
        }
    }
}

impl<'a> Adviser<'a> {
    /// `place` is what the error pointed at.
    pub(super) fn punctuation(&mut self, place: Part<'a>) {
        match self.report.class.as_str() {
            "END-OF-FILE" | "READER-ERROR" if self.is_from_reader(place) => self.unreadable(place),
            "PROGRAM-ERROR" => {
                let is_misspelt = |part: &Part| {
                    let start =
                        part.text().chars().next().filter(|_| part.kind() == PartKind::Token);
                    start.is_some_and(|start| lookalike_in(&start.to_string()).is_some())
                };
                let mut nearby = place.previous().into_iter().chain(place.children());
                if let Some(token) = nearby.find(is_misspelt) {
                    self.point_at(token);
                    self.report.help = lookalike_in(token.text());
                } else if place.operator().is_none_or(|name| name.parse::<f64>().is_ok()) {
                    self.report.help = infix(place).or(self.report.help.take());
                }
                self.indentation_around(place);
            }
            "UNBOUND-VARIABLE" | "UNDEFINED-FUNCTION" if self.report.labels.is_empty() => {
                self.indentation_around(place);
            }
            _ => {}
        }
    }

    /// A program's own call of `read` fails at that call, which is a whole list.
    fn is_from_reader(&self, place: Part) -> bool {
        !(place.is_list() && place.is_closed()) || self.report.span != Some(self.span(place))
    }

    /// Mentions a disagreement with the indentation, if that could be the cause of the error.
    fn indentation_around(&mut self, place: Part) {
        let is_misshapen = self.report.class == "PROGRAM-ERROR";
        // A function that ends early leaves the rest of its body, and its parameters' names, outside.
        let outside = disagreement_at(place.outermost())
            .filter(|_| !matches!(self.cause, Cause::UndefinedFunction(_)));
        let is_cause = |found: &Disagreement| {
            let (Disagreement::StillOpen { list, .. } | Disagreement::EndedEarly { list, .. }) =
                *found;
            // A name is undefined for other reasons, unless a clause has been taken for a call.
            let has_clauses =
                list.and_ancestors().take(2).any(|it| it.is_form_of(FORMS_WITH_CLAUSES));
            (is_misshapen && place.holds(list))
                || (self.report.help.is_none() && (is_misshapen || has_clauses))
        };
        let within = place.and_descendants().take(if is_misshapen { usize::MAX } else { 1 });
        let nearby = within.chain(place.next().filter(|_| is_misshapen));
        if let Some(found) = outside.or_else(|| nearby.filter_map(disagreement_at).find(is_cause)) {
            self.explain(found);
        }
    }

    fn explain(&mut self, found: Disagreement) {
        let Report { labels, help, .. } = Report::of_disagreement(self.source, found);
        self.report.labels.extend(labels);
        self.report.help = help;
    }

    fn unreadable(&mut self, place: Part<'a>) {
        let toplevel = place.outermost();
        // A string that lacks its quote takes the next one, and turns what follows inside out.
        let before = toplevel.and_descendants();
        let mut before = before.take_while(|part| place.holds(*part) || part.body() < place.body());
        if let Some(string) = before.find(|&part| self.is_runaway_string(part)) {
            self.report.message = "This string lacks its closing quote.".into();
            self.report.span = Some(opener(self.source, string));
            if string.is_closed() {
                self.label(closer(self.span(string)), "it runs on as far as this quote");
            }
            self.report.help = lookalike_in(string.text().lines().next().unwrap_or_default());
            return;
        }
        match place.kind() {
            PartKind::List
                if !place.is_closed() && self.report.span == Some(opener(self.source, place)) =>
            {
                self.unclosed_list(place);
            }
            PartKind::StrayCloser => {
                let earlier = std::iter::successors(place.previous(), |form| form.previous());
                let indented = earlier.take_while(|form| form.column(1) > 0);
                let form = indented.last().or(place.previous());
                match form.and_then(disagreement) {
                    Some(found) => self.explain(found),
                    None => self.fix("Remove the `)`", self.span(place), ""),
                }
            }
            _ if is_unquoted(place) => self.comma_outside_backquote(place),
            PartKind::Token => {
                let token = place.text()[place.prefix().len()..].to_lowercase();
                let is_typo = self.cause == Cause::Misspelling;
                let foreign = foreign::token(&self.vm.heap, &token).filter(|_| !is_typo);
                self.report.help = lookalike_in(&token).or(foreign).or(self.report.help.take());
            }
            _ => {}
        }
    }

    fn comma_outside_backquote(&mut self, unquoted: Part<'a>) {
        if unquoted.and_ancestors().any(|part| part.prefix().contains('`')) {
            self.report.help = Some(
                "another comma around it has already ended the backquote: drop this one".into(),
            );
            return;
        }
        let Some(quoted) = unquoted.and_ancestors().filter(|part| part.prefix() == "'").last()
        else {
            self.report.help = Some(
                "if the list is a template, put a backquote (`) before it; if not, drop the comma"
                    .into(),
            );
            return;
        };
        let quote = Span::new(self.source, quoted.range().start..quoted.body());
        self.label(quote, "this is a plain quote");
        self.report.help =
            Some("change the quote (') to a backquote (`), in which a comma evaluates".into());
        self.fix("Change the quote to a backquote", quote, "`");
    }

    fn is_runaway_string(&self, part: Part) -> bool {
        let after = &self.outline.text()[part.range().end..];
        let runs_into_word = after.starts_with(|c: char| !c.is_whitespace() && !"();".contains(c));
        part.kind() == PartKind::String
            && (!part.is_closed()
                || part.text().contains("\n(def")
                || (part.text().contains('\n') && runs_into_word))
    }

    fn unclosed_list(&mut self, toplevel: Part<'a>) {
        let (list, last) = match missing_closer(toplevel) {
            Some((list, form)) => {
                self.label(opener(self.source, form), "this line is indented as if it had ended");
                (list, form.previous())
            }
            None => {
                let open: Vec<_> =
                    toplevel.and_descendants().filter(|p| p.is_list() && !p.is_closed()).collect();
                if open.len() > 1 {
                    return self.unfinished(&open);
                }
                (toplevel, toplevel.children().last())
            }
        };
        let operator =
            list.child(0).filter(|&first| self.names_operator(first)).and_then(Part::name);
        let name = operator.map_or("list".into(), |name| name.to_uppercase());
        self.report.message = format!("This {name} lacks its closing parenthesis.");
        self.report.span = Some(opener(self.source, list));
        if let Some(end) = last.map(|last| last.range().end) {
            let gap = Span::new(self.source, end..end);
            self.label(gap, "a `)` probably belongs here");
            self.fix("Add the missing `)`", gap, ")");
        }
    }

    /// `open` has two or more lists, the outermost first.
    fn unfinished(&mut self, open: &[Part<'a>]) {
        let (count, innermost) = (open.len(), open[open.len() - 1]);
        let number = NUMBERS.get(count - 2).map_or(count.to_string(), |&word| word.into());
        let is_file = !self.vm.heap.source(self.source).name.starts_with(['<', '-']);
        let whole = if is_file { "file" } else { "text" };
        self.report.message = format!("The {whole} ends with {number} lists open.");
        self.report.span = Some(opener(self.source, innermost));
        for &list in &open[count.saturating_sub(NUMBERS.len() + 1)..] {
            self.label(opener(self.source, list), "still open");
        }
        self.report.help = Some("finish the innermost, and close each with a `)`".into());
        let end = innermost.children().last().map_or(innermost.body() + 1, |last| last.range().end);
        self.fix(
            format!("Close the {number} lists"),
            Span::new(self.source, end..end),
            ")".repeat(count),
        );
    }
}
