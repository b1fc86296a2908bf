//! The reader. Nesting uses an explicit stack, so depth costs no Rust stack.

use super::backquote::Template;
use super::sharpsign::Sharpsign;
use super::{Macro, Readtable, Syntax, TextInput};
use crate::value::{
    Atom, Error, Heap, Host, NIL, Named, Package, Result, ScratchMemory, Span, Value, sym,
};

/// The next form of an input stream; `None` at its end.
pub fn read(host: &mut dyn Host, stream: Value) -> Result<Option<Value>> {
    Reader::new(host, stream).read()
}

pub struct Reader<'a> {
    pub(super) host: &'a mut dyn Host,
    stream: Value,
    /// A copy of the stream, if it is a text. Its position is written back before Lisp code runs.
    text: Option<TextInput>,
    has_standard_syntax: bool,
    open: Vec<Open>,
    /// For `open` and the items of the open lists.
    scratch: ScratchMemory,
    /// The backquotes that are open, less the commas.
    backquote_depth: isize,
    /// How many of the open forms are being skipped by `#+` or `#-`.
    pub(super) skipping: usize,
    /// How many of the open forms are feature expressions, which are read as keywords.
    pub(super) in_features: usize,
    /// A rooted cons. Its cdr is NIL or a table, from the number of each `#n=` and from its
    /// placeholder to its object. Its car says whether a placeholder has been handed out.
    pub(super) labels: Value,
    /// Leaves the whitespace that ends a token in the stream.
    pub preserves_whitespace: bool,
    /// Takes the whitespace after a list or string too, as SBCL does and CLISP does not.
    pub trims_any_form: bool,
    /// Notes where each atom stands. Our own code has no need of that.
    pub keeps_atoms: bool,
    /// The last form read ended in a token, so whitespace may have ended it.
    pub(super) ended_in_token: bool,
}

/// A form that has begun, at the offset `start`, and is waiting for more.
struct Open {
    kind: Waiting,
    start: usize,
    /// How many quotes and backquotes are in force inside it.
    quotes: u16,
}

pub(super) enum Waiting {
    /// The items so far are the heap's roots from `first` on.
    Items {
        first: usize,
        closer: char,
        dot: Option<usize>,
    },
    Wrap(Value),
    Backquote,
    Comma(Value),
    Sharpsign(Sharpsign),
}

/// What a token or a macro character comes to.
pub(super) enum Step {
    Form(Value),
    Begin(Waiting),
    Nothing,
}

impl<'a> Reader<'a> {
    pub fn new(host: &'a mut dyn Host, stream: Value) -> Reader<'a> {
        let text = host.heap().native::<TextInput>(stream).cloned();
        Reader {
            keeps_atoms: text
                .as_ref()
                .is_some_and(|it| it.number.is_some() && !it.source.is_library),
            text,
            has_standard_syntax: Readtable::current(host.heap()).is_none(),
            host,
            stream,
            open: Vec::new(),
            scratch: ScratchMemory::default(),
            backquote_depth: 0,
            skipping: 0,
            in_features: 0,
            labels: NIL,
            preserves_whitespace: false,
            trims_any_form: true,
            ended_in_token: false,
        }
    }

    /// For a read inside a reader macro, which may itself be inside a backquote.
    pub fn recursive(mut self) -> Reader<'a> {
        (self.backquote_depth, self.preserves_whitespace) = (isize::MAX / 2, true);
        self
    }

    /// The next form; `None` at the end of the stream.
    pub fn read(&mut self) -> Result<Option<Value>> {
        Ok(self.read_with_span()?.map(|(form, _)| form))
    }

    /// The next form and where it stood, which is the only record of that for an atom.
    pub fn read_with_span(&mut self) -> Result<Option<(Value, Option<Span>)>> {
        self.run(|_| Ok(Step::Nothing))
    }

    /// The forms up to `closer`.
    pub fn read_delimited(&mut self, closer: char) -> Result {
        self.trims_any_form = false;
        let list = self.run(|reader| Ok(reader.begin_items(closer)))?;
        Ok(list.map(|(list, _)| list).into())
    }

    /// Does what `character`, just read, does in the standard syntax. A comment gives `None`.
    pub fn read_standard_macro(&mut self, character: char) -> Result<Option<Value>> {
        if character == ';' {
            self.skip_line()?;
            self.write_back();
            return Ok(None);
        }
        Ok(self.run(|reader| reader.standard_macro(character, character, 0))?.map(|(form, _)| form))
    }

    pub(super) fn run(
        &mut self,
        first: impl FnOnce(&mut Self) -> Result<Step>,
    ) -> Result<Option<(Value, Option<Span>)>> {
        let roots = self.heap().root_count();
        self.labels = self.host.heap_mut().cons(NIL, NIL);
        self.host.heap_mut().root(self.labels);
        let result = first(self).and_then(|step| self.finish_form(step)).and_then(|read| {
            read.map(|(form, span)| Ok((self.close_cycles(form)?, span))).transpose()
        });
        self.write_back();
        self.host.heap_mut().release_roots(roots);
        result.map_err(|error| match error.as_fault().map(|fault| fault.class) {
            Some("READER-ERROR" | "END-OF-FILE") => error.with_slot("STREAM", self.stream),
            _ => error,
        })
    }

    fn finish_form(&mut self, mut step: Step) -> Result<Option<(Value, Option<Span>)>> {
        let (mut start, roots) = (self.position(), self.heap().root_count());
        loop {
            if let (Step::Form(form), true) = (&step, self.keeps_atoms) {
                self.note_atom(*form, start);
            }
            step = match step {
                Step::Nothing => {
                    start = self.position();
                    let Some(character) = self.next()? else { return self.end_of_text() };
                    self.step(character, &mut start)?
                }
                Step::Begin(kind) => {
                    let outer = self.open.last().map_or(0, |open| open.quotes);
                    let quotes = outer.saturating_add_signed(match kind {
                        Waiting::Wrap(sym::QUOTE) | Waiting::Backquote => 1,
                        Waiting::Comma(_) => -1,
                        _ => 0,
                    });
                    self.open.push(Open { kind, start, quotes });
                    self.check_size(roots)?;
                    Step::Nothing
                }
                Step::Form(form) => match self.open.pop() {
                    Some(open @ Open { kind: Waiting::Items { .. }, .. }) => {
                        self.open.push(open);
                        self.host.heap_mut().root(form);
                        self.check_size(roots)?;
                        Step::Nothing
                    }
                    Some(open) => {
                        start = open.start;
                        self.complete(open.kind, form, start).map_err(|e| e.at(self.span(start)))?
                    }
                    None => {
                        let span = self.span(start);
                        self.host.heap_mut().root(form);
                        self.skip_final_whitespace()?;
                        return Ok(Some((if self.is_suppressed() { NIL } else { form }, span)));
                    }
                },
            };
        }
    }

    /// The items of the open lists are the roots from `first` on. Each will take a cons too.
    #[inline]
    fn check_size(&mut self, first: usize) -> Result<()> {
        let items = self.heap().root_count().saturating_sub(first);
        let bytes = size_of_val(&self.open[..]) + 2 * items * size_of::<Value>();
        self.scratch.resize(self.host.heap(), bytes)?;
        self.heap().poll()
    }

    /// Of quoted data, which may be huge, only the symbols can ever be a name in code.
    fn note_atom(&mut self, value: Value, start: usize) {
        let (depth, quotes) = (self.open.len() as u16, self.open.last().map_or(0, |it| it.quotes));
        if (value.is_symbol() || (quotes == 0 && !value.is_cons()))
            && !self.is_suppressed()
            && let Some(span) = self.span(start)
        {
            self.host.heap_mut().add_atom(Atom { value, span, depth, quotes });
        }
    }

    fn step(&mut self, character: char, start: &mut usize) -> Result<Step> {
        self.ended_in_token = false;
        if let Some(&Open { kind: Waiting::Items { first, closer, dot }, start: opened, .. }) =
            self.open.last()
            && (character == closer || (closer == ')' && self.closes_lists(character)))
        {
            self.open.pop();
            *start = opened;
            return self.close_items(first, dot, opened).map(Step::Form);
        }
        match self.syntax(character) {
            Syntax::Whitespace => Ok(Step::Nothing),
            Syntax::Macro { action, .. } => match action {
                Macro::Standard(standard) => self.standard_macro(standard, character, *start),
                Macro::Function(function) => self.user_macro(function, &[character.into()]),
                Macro::Dispatch => self.dispatch(character, false, *start),
            },
            _ => {
                let token = self.token(Some(character), false)?;
                self.ended_in_token = true;
                if token.text == "." && !token.has_escapes && self.take_dot() {
                    return Ok(Step::Nothing);
                }
                self.atom(&token, *start).map(Step::Form)
            }
        }
    }

    fn closes_lists(&self, character: char) -> bool {
        matches!(self.syntax(character), Syntax::Macro { action: Macro::Standard(')'), .. })
    }

    fn standard_macro(&mut self, standard: char, written: char, start: usize) -> Result<Step> {
        Ok(match standard {
            '(' => self.begin_items(')'),
            '\'' => Step::Begin(Waiting::Wrap(sym::QUOTE)),
            '"' => Step::Form(self.string(written, start)?),
            ';' => self.skip_line()?,
            '#' => self.dispatch(written, true, start)?,
            '`' => {
                self.backquote_depth += 1;
                Step::Begin(Waiting::Backquote)
            }
            ',' => self.comma(start)?,
            _ if self.open.is_empty() => {
                let error = self.error("This closing parenthesis has no opening one.", start);
                return Err(error.with_help("remove it, or look above for a form that ends early"));
            }
            _ => return Err(self.error("A form is missing before this parenthesis.", start)),
        })
    }

    fn comma(&mut self, start: usize) -> Result<Step> {
        if self.backquote_depth <= 0 && !self.is_suppressed() {
            let error = self.error("A comma can only be used inside a backquote.", start);
            return Err(error.with_help("separate the items of a list with spaces alone"));
        }
        self.backquote_depth -= 1;
        Ok(Step::Begin(Waiting::Comma(match self.next_within("a comma", start)? {
            '@' | '.' => sym::UNQUOTE_SPLICING,
            other => self.unread(other).map(|()| sym::UNQUOTE)?,
        })))
    }

    pub(super) fn begin_items(&mut self, closer: char) -> Step {
        Step::Begin(Waiting::Items { first: self.heap().root_count(), closer, dot: None })
    }

    /// Notes the dot of a dotted list, if one may stand here.
    fn take_dot(&mut self) -> bool {
        let count = self.heap().root_count();
        match self.open.last_mut() {
            Some(Open { kind: Waiting::Items { first, dot: dot @ None, .. }, .. }) => {
                *dot = (count > *first).then_some(count - *first);
                dot.is_some()
            }
            _ => false,
        }
    }

    fn close_items(&mut self, first: usize, dot: Option<usize>, start: usize) -> Result {
        let items = smallvec::SmallVec::<[_; 8]>::from_slice(&self.heap().roots()[first..]);
        self.host.heap_mut().release_roots(first);
        let list = match dot.map(|dot| items.split_at(dot)) {
            Some((items, &[tail])) => self.host.heap_mut().list_with_tail(items, tail),
            Some(_) if !self.is_suppressed() => {
                let message = "A dot in a list must have exactly one item after it.";
                return Err(self.error(message, start));
            }
            _ => self.host.heap_mut().list(&items),
        };
        Ok(self.placed(list, start))
    }

    /// Gives `form` to the prefix that was waiting for it.
    fn complete(&mut self, waiting: Waiting, form: Value, start: usize) -> Result<Step> {
        match waiting {
            Waiting::Sharpsign(sharpsign) => {
                return self.complete_sharpsign(sharpsign, form, start);
            }
            Waiting::Backquote => self.backquote_depth -= 1,
            Waiting::Comma(_) => self.backquote_depth += 1,
            _ => {}
        }
        Ok(Step::Form(match waiting {
            Waiting::Wrap(operator) | Waiting::Comma(operator) => {
                let list = self.host.heap_mut().list(&[operator, form]);
                self.placed(list, start)
            }
            _ if self.is_suppressed() => NIL,
            _ => {
                let is_library = self.text.as_ref().is_some_and(|text| text.source.is_library);
                Template { host: self.host, is_library }.expand(form)?
            }
        }))
    }

    fn placed(&mut self, list: Value, start: usize) -> Value {
        if let Some(span) = self.span(start) {
            self.host.heap_mut().set_origin(list, span);
        }
        list
    }

    fn string(&mut self, closer: char, start: usize) -> Result {
        let mut text = String::new();
        loop {
            match self.next_within("a string", start)? {
                character if character == closer => {
                    self.heap().reserve(text.len() * size_of::<char>() / size_of::<Value>())?;
                    return Ok(self.host.heap_mut().new_string(&text));
                }
                character if self.syntax(character) == Syntax::SingleEscape => {
                    text.push(self.next_within("a string", start)?);
                }
                character => text.push(character),
            }
        }
    }

    pub(super) fn skip_line(&mut self) -> Result<Step> {
        while self.next()?.is_some_and(|character| character != '\n') {}
        Ok(Step::Nothing)
    }

    fn skip_final_whitespace(&mut self) -> Result<()> {
        if (self.ended_in_token || self.trims_any_form)
            && !self.preserves_whitespace
            && let Some(next) = self.next()?
            && self.syntax(next) != Syntax::Whitespace
        {
            self.unread(next)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn heap(&self) -> &Heap {
        self.host.heap()
    }

    fn end_of_text<V>(&self) -> Result<Option<V>> {
        let list = self.open.iter().find(|open| matches!(open.kind, Waiting::Items { .. }));
        match (list, self.open.last()) {
            (Some(list), _) => Err(self.unclosed("a list", list.start)),
            (_, Some(open)) => Err(self.unclosed("a form", open.start)),
            _ => Ok(None),
        }
    }

    pub(super) fn user_macro(&mut self, function: Value, after_stream: &[Value]) -> Result<Step> {
        let arguments = [&[function, self.stream], after_stream].concat();
        let values = self.call(Named::CallReaderMacro, &arguments)?;
        Ok(self.heap().uncons(values).map_or(Step::Nothing, |(form, _)| Step::Form(form)))
    }

    /// Calls a function of the prelude, which may itself use the stream.
    pub(super) fn call(&mut self, name: Named, arguments: &[Value]) -> Result {
        self.with_host(|host| host.call_named(name, arguments))
    }

    /// Runs `body`, which may run Lisp code that uses the stream.
    pub(super) fn with_host<V>(&mut self, body: impl FnOnce(&mut dyn Host) -> V) -> V {
        self.write_back();
        let (roots, suppress) = (self.heap().root_count(), self.heap().special(sym::READ_SUPPRESS));
        self.host.heap_mut().root(suppress);
        self.host.heap_mut().symbol_mut(sym::READ_SUPPRESS).value = self.is_suppressed().into();
        let result = body(self.host);
        self.host.heap_mut().symbol_mut(sym::READ_SUPPRESS).value = suppress;
        self.host.heap_mut().release_roots(roots);
        self.text = self.heap().native::<TextInput>(self.stream).cloned();
        self.has_standard_syntax = Readtable::current(self.heap()).is_none();
        result
    }

    fn write_back(&mut self) {
        if let (Some(copy), Some(text)) =
            (&self.text, self.host.heap_mut().native_mut::<TextInput>(self.stream))
        {
            text.clone_from(copy);
        }
    }

    #[inline]
    pub(super) fn next(&mut self) -> Result<Option<char>> {
        match &mut self.text {
            Some(text) => Ok((text.read_char())
                .or_else(|| text.copy_more(self.host.heap(), 1).and_then(|()| text.read_char()))),
            None => {
                let stream = self.stream;
                self.with_host(|host| host.read_char(stream))
            }
        }
    }

    /// The next character of `what`, which began at `start` and cannot end here.
    pub(super) fn next_within(&mut self, what: &str, start: usize) -> Result<char> {
        self.next()?.ok_or_else(|| self.unclosed(what, start))
    }

    pub(super) fn unread(&mut self, character: char) -> Result<()> {
        match &mut self.text {
            Some(text) => text.unread_char(),
            None => {
                let stream = self.stream;
                self.with_host(|host| host.unread_char(stream, character))?;
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn syntax(&self, character: char) -> Syntax {
        let table = if self.has_standard_syntax { None } else { Readtable::current(self.heap()) };
        table.map_or_else(|| Syntax::standard(character), |table| table.syntax(character))
    }

    pub(super) fn package(&self) -> Value {
        if self.in_features > 0 { Package::KEYWORD } else { self.heap().current_package() }
    }

    pub(super) fn is_suppressed(&self) -> bool {
        self.in_features == 0
            && (self.skipping > 0 || self.heap().special(sym::READ_SUPPRESS).is_true())
    }

    pub(super) fn position(&self) -> usize {
        self.text.as_ref().map_or(0, |text| text.position)
    }

    fn span(&self, start: usize) -> Option<Span> {
        self.text.as_ref().and_then(|text| Some(Span::new(text.number?, start..text.position)))
    }

    pub(super) fn error(&self, message: impl ToString, start: usize) -> Error {
        Error::plain("READER-ERROR", message).at(self.span(start))
    }

    pub(super) fn unclosed(&self, what: &str, start: usize) -> Error {
        let opener = self.span(start).map(|span| Span { end: span.start + 1, ..span });
        Error::plain("END-OF-FILE", format!("The text ends inside {what} that is never closed."))
            .at(opener)
    }
}
