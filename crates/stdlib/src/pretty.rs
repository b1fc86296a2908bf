//! The pretty printer's choice of line breaks. The prelude writes the text of the outermost logical
//! block to a string stream and marks places in it. When that block ends, it is laid out in one pass.

use super::streams::{collected_text, column, write_str};
use runtime::builtins;
use runtime::value::{Error, Heap, NIL, NativeObject, Result, Value};

#[derive(Clone, Copy, PartialEq)]
enum Break {
    Linear,
    Fill,
    Miser,
    Mandatory,
    /// A newline in the text itself.
    Literal,
}

#[derive(Clone, Copy)]
struct Tab {
    is_in_section: bool,
    is_relative: bool,
    target: i64,
    step: i64,
}

impl Tab {
    fn width(self, column: i64, section_start: i64) -> i64 {
        let Tab { target, step, .. } = self;
        let column = if self.is_in_section { column - section_start } else { column };
        match step {
            2.. if self.is_relative => target + (-column - target).rem_euclid(step),
            _ if self.is_relative => target,
            _ if column < target => target - column,
            1.. => step - (column - target) % step,
            _ => 0,
        }
    }
}

#[derive(Clone, Copy)]
enum Token<'text> {
    Text(&'text str),
    /// The prefix, and whether it begins each line.
    Begin(&'text str, bool),
    End(&'text str),
    Newline(Break),
    /// By how much, and whether from the start of the block.
    Indent(i64, bool),
    Tab(Tab),
}

/// A token, and how many blocks are open around it.
type Nested<'text> = (Token<'text>, usize);

/// Each token that is not text, with its offset in the text. A prefix or a suffix is the text that
/// comes just before its token, and has the length that is given last.
#[derive(Default)]
struct Marks(Vec<(Nested<'static>, usize, usize)>);

impl NativeObject for Marks {
    fn type_name(&self) -> &'static str {
        "PRETTY-MARKS"
    }

    fn owned_bytes(&self) -> usize {
        size_of_val(&self.0[..])
    }
}

impl Marks {
    fn tokens<'text>(&self, text: &'text str) -> Vec<Nested<'text>> {
        let (mut tokens, mut done) = (Vec::with_capacity(2 * self.0.len()), 0);
        for &((token, depth), offset, affix_length) in &self.0 {
            let start = offset.saturating_sub(affix_length);
            let affix = text.get(start..offset).unwrap_or_default();
            let (token, text_depth) = match token {
                Token::Begin(_, is_per_line) => {
                    (Token::Begin(affix, is_per_line), depth.max(1) - 1)
                }
                Token::End(_) => (Token::End(affix), depth),
                other => (other, depth),
            };
            for line in text.get(done..start).unwrap_or_default().split_inclusive('\n') {
                let without_end = line.strip_suffix('\n');
                tokens.push((Token::Text(without_end.unwrap_or(line)), text_depth));
                tokens.extend(without_end.map(|_| (Token::Newline(Break::Literal), text_depth)));
            }
            tokens.push((token, depth));
            done = offset;
        }
        tokens
    }
}

#[derive(Default)]
struct Block {
    is_flat: bool,
    /// The per-line prefixes, in their columns.
    margin: String,
    start: i64,
    indentation: i64,
    section_start: i64,
    section_line: i64,
}

struct Layout<'heap> {
    heap: &'heap Heap,
    width: i64,
    miser_width: Option<i64>,
    most_lines: Option<i64>,
    out: String,
    line: i64,
    column: i64,
    /// Spaces are held back, since a line break drops them.
    spaces: usize,
    block: Block,
    outer_blocks: Vec<Block>,
}

fn width_of(text: &str) -> i64 {
    text.chars().count() as i64
}

impl Layout<'_> {
    fn blanks(&self, count: i64) -> Result<String> {
        let count = usize::try_from(count).unwrap_or(0);
        self.heap.reserve(count.saturating_add(self.out.len())).map(|()| " ".repeat(count))
    }

    fn margin(&self, width: i64) -> Result<String> {
        Ok(self.block.margin.clone() + &self.blanks(width - width_of(&self.block.margin))?)
    }

    fn write_spaces(&mut self) {
        self.out.extend(std::iter::repeat_n(' ', std::mem::take(&mut self.spaces)));
    }

    fn emit(&mut self, text: &str) {
        let visible = text.trim_end_matches(' ');
        if !visible.is_empty() {
            self.write_spaces();
            self.out.push_str(visible);
        }
        self.spaces += text.len() - visible.len();
        self.column += width_of(text);
    }

    /// Whether the tokens fit on the line, up to the next break of a block within `depth`.
    fn fits(&self, tokens: &[Nested], depth: usize) -> bool {
        let (mut column, mut section_start) = (self.column, self.column);
        for &(token, level) in tokens {
            match token {
                Token::Text(text) | Token::Begin(text, _) | Token::End(text) => {
                    column += width_of(text);
                    if column > self.width && !text.is_empty() {
                        return false;
                    }
                }
                Token::Tab(tab) => column += tab.width(column, section_start),
                Token::Newline(_) if level <= depth => return true,
                Token::Newline(Break::Literal | Break::Mandatory) => return false,
                Token::Newline(_) => section_start = column,
                Token::Indent(..) => {}
            }
        }
        true
    }

    fn is_miserly(&self) -> bool {
        self.miser_width.is_some_and(|least| self.width - self.block.start <= least)
    }

    fn breaks(&self, kind: Break, later: &[Nested], depth: usize) -> bool {
        match kind {
            _ if self.block.is_flat => false,
            Break::Miser => self.is_miserly(),
            Break::Fill => {
                self.is_miserly() || self.line > self.block.section_line || !self.fits(later, depth)
            }
            _ => true,
        }
    }

    fn begin(&mut self, prefix: &str, is_per_line: bool, is_flat: bool) -> Result<()> {
        let margin = if is_per_line {
            self.margin(self.column)? + prefix
        } else {
            self.block.margin.clone()
        };
        self.emit(prefix);
        let (start, section_line) = (self.column, self.line);
        let block = Block {
            is_flat,
            margin,
            start,
            indentation: start,
            section_start: start,
            section_line,
        };
        self.outer_blocks.push(std::mem::replace(&mut self.block, block));
        Ok(())
    }

    fn start_line(&mut self, kind: Break) -> Result<()> {
        self.out.push('\n');
        (self.line, self.column) = (self.line + 1, 0);
        self.emit(&self.margin(if kind == Break::Literal { 0 } else { self.block.indentation })?);
        if kind != Break::Literal {
            (self.block.section_start, self.block.section_line) = (self.column, self.line);
        }
        Ok(())
    }

    /// Ends the text early, and closes the blocks that are open.
    fn cut_short(&mut self, later: &[Nested], mut depth: usize) {
        self.out.push_str(" ..");
        for &(token, level) in later {
            if let (Token::End(suffix), true) = (token, level == depth) {
                self.out.push_str(suffix);
                depth = depth.saturating_sub(1);
            }
        }
    }

    fn run(mut self, tokens: &[Nested]) -> Result<String> {
        for (index, &(token, depth)) in tokens.iter().enumerate() {
            self.heap.poll()?;
            match token {
                Token::Text(text) => self.emit(text),
                Token::Begin(prefix, is_per_line) => {
                    let is_flat = self.fits(&tokens[index..], depth.saturating_sub(1));
                    self.begin(prefix, is_per_line, is_flat)?;
                }
                Token::End(suffix) => {
                    self.emit(suffix);
                    self.block = self.outer_blocks.pop().unwrap_or_default();
                }
                Token::Newline(kind) if self.breaks(kind, &tokens[index + 1..], depth) => {
                    if kind == Break::Literal {
                        self.write_spaces()
                    } else {
                        self.spaces = 0
                    }
                    if self.most_lines.is_some_and(|most| self.line >= most) {
                        self.cut_short(&tokens[index..], depth);
                        break;
                    }
                    self.start_line(kind)?;
                }
                Token::Newline(_) => self.block.section_start = self.column,
                Token::Indent(..) if self.is_miserly() => {}
                Token::Indent(amount, true) => self.block.indentation = self.block.start + amount,
                Token::Indent(amount, false) => self.block.indentation = self.column + amount,
                Token::Tab(tab) => {
                    self.emit(&self.blanks(tab.width(self.column, self.block.section_start))?)
                }
            }
        }
        self.write_spaces();
        Ok(self.out)
    }
}

/// A number of columns or lines. No text is long enough to tell a greater one from these limits.
fn amount(number: Value) -> Result<i64> {
    let number = number.as_fixnum().ok_or_else(|| Error::wrong_type(number, "fixnum"))?;
    Ok(number.clamp(i32::MIN.into(), i32::MAX.into()))
}

fn not_marks(value: Value) -> Error {
    Error::wrong_type(value, "nil").saying("~S does not belong to a logical block.", &[value])
}

builtins! {
    /// An empty record for `%mark`.
    "%make-marks" () |heap| { Ok(heap.new_native(Marks::default())) }

    /// Records in `marks` what happens after the text that `stream` has so far, `depth` blocks in.
    /// For :begin and :end, `detail` is the prefix or suffix, which has just been written.
    "%mark" (marks stream depth kind &optional detail more) |heap| {
        let (detail, more) = (Value::from(detail), Value::from(more));
        let tab = |is_in_section, is_relative| {
            Result::Ok(Token::Tab(Tab { is_in_section, is_relative, target: amount(detail)?, step: amount(more)? }))
        };
        let token = match heap.keyword_name(kind).unwrap_or_default() {
            "FILL" => Token::Newline(Break::Fill),
            "LINEAR" => Token::Newline(Break::Linear),
            "MISER" => Token::Newline(Break::Miser),
            "MANDATORY" => Token::Newline(Break::Mandatory),
            "BEGIN" => Token::Begin("", more.is_true()),
            "END" => Token::End(""),
            "BLOCK" => Token::Indent(amount(detail)?, true),
            "CURRENT" => Token::Indent(amount(detail)?, false),
            "LINE" => tab(false, false)?,
            "LINE-RELATIVE" => tab(false, true)?,
            "SECTION" => tab(true, false)?,
            "SECTION-RELATIVE" => tab(true, true)?,
            _ => return Err(not_marks(kind)),
        };
        let affix = heap.string_items(detail).unwrap_or_default();
        let affix_length = affix.iter().map(|item| item.to_char().len_utf8()).sum();
        let mark = ((token, depth.expect_index()?), collected_text(heap, stream)?.len(), affix_length);
        heap.native_mut::<Marks>(marks).ok_or_else(|| not_marks(marks))?.0.push(mark);
        heap.charge(size_of_val(&mark));
        Ok(NIL)
    }

    /// Writes to `target` the text of `stream`, with the line breaks that `marks` call for.
    "%lay-out" (marks stream target width miser_width most_lines) |vm| {
        let column = column(vm, target)? as i64;
        let marks = vm.heap.native::<Marks>(marks).ok_or_else(|| not_marks(marks))?;
        let layout = Layout {
            heap: &vm.heap,
            width: amount(width)?,
            miser_width: miser_width.non_nil().map(amount).transpose()?,
            most_lines: most_lines.non_nil().map(amount).transpose()?,
            out: String::new(),
            line: 1,
            column,
            spaces: 0,
            block: Block::default(),
            outer_blocks: Vec::new(),
        };
        let text = layout.run(&marks.tokens(collected_text(&vm.heap, stream)?))?;
        write_str(vm, target, &text).map(|()| NIL)
    }
}
