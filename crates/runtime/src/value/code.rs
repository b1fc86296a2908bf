//! Compiled functions, and closures of them.

use std::cell::{Cell, OnceCell};
use std::ops::Range;
use std::rc::Rc;

use smallvec::SmallVec;

use super::bytecode::{FRAME_HEADER, Op, Register};
use super::flow::Liveness;
use super::{Fault, Header, Heap, Local, Mention, Recipe, Roots, Shape, Span, Tag, Value};

/// Where a new closure finds one of its captured variables.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capture {
    Register(Register),
    Captured(u16),
}

/// Where a function finds a variable.
#[derive(Clone, Copy)]
pub enum Location {
    Register(Register),
    /// The register holds a cons whose car is the value.
    Cell(Register),
    Captured(u16),
    CapturedCell(u16),
    Constant(Value),
}

impl Location {
    pub fn constant(self) -> Option<Value> {
        if let Location::Constant(value) = self { Some(value) } else { None }
    }
}

/// The arguments a function takes. A call lays them out in this order, one register each, with
/// `UNBOUND` for those that were not supplied.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    pub required: usize,
    pub optional: usize,
    pub has_rest: bool,
    /// `None` if there is no `&key`.
    pub keywords: Option<Vec<Value>>,
    pub allows_other_keys: bool,
}

impl Signature {
    pub(crate) fn register_count(&self) -> usize {
        let keywords = self.keywords.as_ref().map_or(0, Vec::len);
        self.required + self.optional + usize::from(self.has_rest) + keywords
    }

    /// The most arguments it takes, if there is a limit.
    pub fn maximum(&self) -> Option<usize> {
        (!self.has_rest && self.keywords.is_none()).then_some(self.required + self.optional)
    }

    pub fn accepts(&self, count: usize) -> bool {
        count >= self.required && self.maximum().is_none_or(|maximum| count <= maximum)
    }
}

/// The source of an instruction that can fail.
#[derive(Clone, Debug)]
pub struct Site {
    pub pc: u32,
    pub span: Option<Span>,
    /// The forms that gave the instruction its operands or arguments.
    pub operands: SmallVec<[Value; 2]>,
}

/// All that a call needs to know about a [`Code`]. Symbols keep a copy, because a call must wait
/// for each pointer that it follows.
#[derive(Clone, Copy)]
pub struct Entry {
    pub start: *const Op,
    /// The number of arguments, if it is fixed; otherwise a number that no call has.
    pub fixed_count: u32,
    pub frame_size: u32,
    /// The number of its [`Routine`], in the high half, as a frame's link has it.
    pub link: u64,
}

impl Default for Entry {
    fn default() -> Entry {
        Entry::CLOSED
    }
}

impl Entry {
    /// No call matches it.
    pub(crate) const CLOSED: Entry =
        Entry { start: std::ptr::null(), fixed_count: u32::MAX, frame_size: 0, link: 0 };

    pub(crate) fn routine(self) -> Option<u32> {
        (!self.start.is_null()).then_some((self.link >> 32) as u32)
    }
}

#[derive(Default)]
pub struct Code {
    /// How many registers the frame has. No instruction names one beyond them.
    pub frame_size: usize,
    /// Only the count in a `Heat` ever changes.
    pub ops: Box<[Cell<Op>]>,
    pub signature: Signature,
    pub captures: Vec<Capture>,
    /// Every value that an instruction refers to.
    pub constants: Vec<Value>,
    pub faults: Vec<Fault>,
    /// In order of `pc`.
    pub(crate) sites: Vec<Site>,
    /// A function name, `lambda` if it has none, or NIL for a top-level form.
    pub name: Value,
    pub lambda_list: Value,
    pub documentation: Value,
    pub span: Option<Span>,
    /// The variables that a user named.
    pub locals: Vec<Local>,
    /// Those of its whole top-level form.
    pub mentions: Rc<[Mention]>,
    /// `None` if no definition can make the code wrong.
    pub(crate) recipe: Option<Box<Recipe>>,
    pub(crate) liveness: OnceCell<Box<Liveness>>,
}

impl Code {
    pub fn op(&self, pc: usize) -> Op {
        self.ops[pc].get()
    }

    /// The payload of the `Operand` after the instruction at `pc`.
    pub fn operand(&self, pc: usize) -> Option<u32> {
        if let Op::Operand { payload } = self.ops.get(pc + 1)?.get() { Some(payload) } else { None }
    }

    /// Where the instruction at `pc` may jump to.
    pub fn target(&self, pc: usize) -> Option<usize> {
        Some((pc + 1).wrapping_add_signed(self.op(pc).distance()?))
    }

    /// The registers that a call fills.
    pub fn parameters(&self) -> Range<usize> {
        FRAME_HEADER..FRAME_HEADER + self.signature.register_count()
    }

    /// The site of the instruction at `pc`, or of the nearest one before it, or else the first.
    pub fn site(&self, pc: usize) -> Option<&Site> {
        let later = self.sites.partition_point(|site| site.pc as usize <= pc);
        self.sites.get(later.saturating_sub(1))
    }
}

/// Code that has been verified, as the heap keeps it.
#[derive(Default)]
pub(crate) struct Routine {
    /// Once it has been superseded, that of its successor.
    pub entry: Entry,
    /// It assumed what is no longer so. No call matches its entry until it is compiled again.
    pub is_stale: bool,
    /// `None` once it has been freed.
    code: Option<Rc<Code>>,
    /// The address that machine code calls it at.
    pub machine_code: usize,
    /// Its profile and its machine code.
    #[cfg(feature = "native")]
    pub native: Option<Box<crate::native::Record>>,
}

impl Routine {
    #[inline(always)]
    pub fn code(&self) -> &Rc<Code> {
        self.code.as_ref().expect("freed code was used")
    }

    pub(super) fn bytes(&self) -> usize {
        let code = self.code();
        let recipe = code.recipe.as_ref().map_or(0, |recipe| recipe.bytes());
        size_of::<Code>()
            + size_of_val(&*code.ops)
            + size_of_val(&*code.sites)
            + size_of_val(&*code.locals)
            + recipe
            + self.native_bytes()
    }

    fn native_bytes(&self) -> usize {
        #[cfg(feature = "native")]
        if let Some(record) = &self.native {
            return record.bytes();
        }
        0
    }

    pub(super) fn trace(&self, work: &mut Roots) {
        #[cfg(feature = "native")]
        if let Some(record) = &self.native {
            record.trace(work);
        }
        let (code, held) = (self.code(), &mut work.values);
        held.extend(code.constants.iter().chain(code.signature.keywords.iter().flatten()));
        held.extend(code.sites.iter().flat_map(|site| &site.operands));
        held.extend(code.faults.iter().flat_map(Fault::values));
        held.extend([code.name, code.lambda_list, code.documentation]);
        held.extend(code.locals.iter().flat_map(|it| [it.name, it.location.constant().into()]));
        held.extend(code.recipe.iter().flat_map(|recipe| recipe.values()));
        work.routines.extend(self.entry.routine());
    }
}

#[derive(Clone, Copy)]
pub struct Closure<'a> {
    pub code: &'a Rc<Code>,
    /// Copies of the variables it closes over. One that is ever assigned is shared through a cons.
    pub captured: &'a [Value],
}

impl Heap {
    /// A closure of `code` that has captured nothing; `None` if the code is not safe to run.
    pub(crate) fn new_function(&mut self, code: Code) -> Option<Value> {
        code.is_sound(self).then_some(())?;
        let (Signature { required, .. }, number) = (&code.signature, self.routines.next_number());
        let is_fixed = code.signature.maximum() == Some(*required);
        let entry = Entry {
            start: code.ops.as_ptr().cast(),
            fixed_count: if is_fixed { *required as u32 } else { Entry::CLOSED.fixed_count },
            frame_size: code.frame_size as u32,
            link: u64::from(number) << 32,
        };
        for &(name, reliance) in code.recipe.iter().flat_map(|recipe| &recipe.assumptions) {
            self.assumptions.note_bytecode(name, reliance);
        }
        let (code, machine_code) = (Some(Rc::new(code)), self.modes.interpreter_entry);
        let routine = Routine { entry, code, machine_code, ..Routine::default() };
        self.charge(routine.bytes());
        self.routines.insert(routine);
        Some(self.new_closure(number as usize, &[]))
    }

    #[inline(always)]
    pub(crate) fn new_closure(&mut self, routine: usize, captured: &[Value]) -> Value {
        let header = Header::new(Shape::Closure, captured.len(), routine);
        Value::tagged(Tag::Closure, self.new_object(header, captured).payload())
    }

    /// A closure like `template`, which captures its values from a frame's `registers`.
    #[inline(always)]
    pub(crate) fn close_over(&mut self, template: Value, registers: &[Value]) -> Option<Value> {
        let routine = self.closure_header(template)?.extra();
        let count = self.routines[routine].code().captures.len();
        let (place, _) = self.allocate(Header::new(Shape::Closure, count, routine));
        for (capture, word) in
            self.routines[routine].code().captures.iter().zip(place as usize + 1..)
        {
            self.space.words[word] = match *capture {
                Capture::Register(register) => registers[usize::from(register)],
                Capture::Captured(index) => self.captured(registers[0], index).into(),
            };
        }
        Some(Value::tagged(Tag::Closure, place))
    }

    #[inline(always)]
    pub(crate) fn closure_header(&self, value: Value) -> Option<Header> {
        let header = value.has_tag(Tag::Closure).then(|| Header(self.space.words[value.slot()]))?;
        debug_assert!(header.is(Shape::Closure));
        Some(header)
    }

    #[inline(always)]
    pub fn closure(&self, value: Value) -> Option<Closure<'_>> {
        let header = self.closure_header(value)?;
        let code = self.routines[self.routines[header.extra()].entry.routine()? as usize].code();
        Some(Closure { code, captured: self.body(value, header.count()) })
    }

    /// The variable at `index` of those that a closure has captured.
    #[inline(always)]
    pub fn captured(&self, closure: Value, index: u16) -> Option<Value> {
        self.space.words.get(closure.slot() + 1 + usize::from(index)).copied()
    }

    /// How to call `function`, if it is a closure.
    #[inline(always)]
    pub fn entry(&self, function: Value) -> Entry {
        self.closure_header(function).map_or(Entry::CLOSED, |it| self.routines[it.extra()].entry)
    }
}
