//! The arenas, and allocation from them. Allocation never collects: it only asks for a collection.

use std::rc::Rc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::bytecode::{Code, Entry};
use super::marks::{Arena, Marks};
use super::{
    Attention, Error, ErrorKind, Halt, NIL, Object, Package, Request, Result, Source, Span, Symbol,
    Tag, Value,
};

pub(super) const MIB: usize = 1 << 20;
/// The least allocation between two collections. It fits in a processor's cache.
pub(super) const MINIMUM_BUDGET: usize = MIB;
/// How many conses are handed out between two looks at the budget.
const CONS_CHUNK: usize = 2048;

#[derive(Clone, Copy)]
pub(super) struct Cons {
    pub car: Value,
    pub cdr: Value,
}

pub(crate) struct Closure {
    pub code: Rc<Code>,
    /// Copies of the variables it closes over. One that is ever assigned is shared through a cons.
    pub captured: SmallVec<[Value; 2]>,
    entry: Entry,
}

impl Closure {
    #[inline]
    pub fn new(code: Rc<Code>, captured: SmallVec<[Value; 2]>) -> Closure {
        Closure { entry: code.entry(), code, captured }
    }

    #[inline(always)]
    pub fn entry(&self) -> Entry {
        self.entry
    }
}

pub(crate) struct Heap {
    pub(super) conses: Vec<Cons>,
    pub(super) cons_marks: Marks,
    /// The conses that the last collection kept, and that have not been changed since.
    pub(super) settled_conses: Marks,
    /// Those that it kept and that have, so that they may hold something newer.
    pub(super) changed_conses: Vec<u32>,
    /// The run of free conses that is being handed out.
    pub(super) free_conses: std::ops::Range<usize>,
    pub(super) objects: Arena<Object>,
    pub(super) closures: Arena<Closure>,
    pub(super) symbols: Arena<Symbol>,
    pub(super) packages: Vec<Package>,
    /// The symbol that each builtin was declared under.
    pub builtin_symbols: Vec<Value>,
    pub(super) sources: Vec<Rc<Source>>,
    pub(super) origins: HashMap<u32, Span>,
    /// Values that Rust code holds while Lisp code runs.
    pub(super) roots: Vec<Value>,
    pub(super) live_bytes: usize,
    /// The part of `live_bytes` that is symbols, closures and their code.
    pub(super) settled_bytes: usize,
    /// The value of `live_bytes` at which a full collection is due.
    pub(super) full_threshold: usize,
    pub(super) allocated_bytes: usize,
    pub(super) budget: usize,
    pub(super) lifetime_bytes: usize,
    pub(super) nesting: usize,
    /// How deep Rust code may recurse, through calls back into Lisp or over nested data.
    pub nesting_limit: usize,
    /// The most live data allowed, in bytes.
    pub limit: usize,
    pub attention: Attention,
}

impl Heap {
    pub fn new(limit: usize) -> Heap {
        let mut heap = Heap {
            // Untouched capacity costs nothing, and saves copying as the heap first grows.
            conses: Vec::with_capacity(8 * MINIMUM_BUDGET / size_of::<Cons>()),
            cons_marks: Marks::default(),
            settled_conses: Marks::default(),
            changed_conses: Vec::new(),
            free_conses: 0..0,
            objects: Arena::with_capacity(1 << 14),
            closures: Arena::with_capacity(1 << 12),
            symbols: Arena::with_capacity(1 << 13),
            packages: Vec::new(),
            builtin_symbols: Vec::new(),
            sources: Vec::new(),
            origins: HashMap::default(),
            roots: Vec::new(),
            live_bytes: 0,
            settled_bytes: 0,
            full_threshold: 0,
            allocated_bytes: 0,
            budget: (2 * MINIMUM_BUDGET).min(limit / 4),
            lifetime_bytes: 0,
            nesting: 0,
            // A level takes under 1 KiB of Rust stack, which counts towards the process's size.
            nesting_limit: (limit / 2048).clamp(2_000, 250_000),
            limit,
            attention: Attention::default(),
        };
        heap.add_source(Source { name: "prelude".into(), text: "".into(), is_library: true });
        heap.create_standard_packages();
        heap
    }

    #[inline(always)]
    pub fn cons(&mut self, car: Value, cdr: Value) -> Value {
        if self.free_conses.start == self.free_conses.end {
            self.find_free_conses();
        }
        let slot = self.free_conses.start;
        self.free_conses.start += 1;
        self.conses[slot] = Cons { car, cdr };
        Value::tagged(Tag::Cons, slot as u32)
    }

    /// Conses are never swept: the unmarked runs are simply handed out again.
    #[cold]
    #[inline(never)]
    fn find_free_conses(&mut self) {
        let reusable = self.cons_marks.next_clear_run(self.free_conses.end, CONS_CHUNK);
        self.free_conses = reusable.unwrap_or_else(|| {
            let start = self.conses.len();
            self.conses.resize(start + CONS_CHUNK, Cons { car: NIL, cdr: NIL });
            start..start + CONS_CHUNK
        });
        self.charge(self.free_conses.len() * size_of::<Cons>());
    }

    /// The car and cdr of a cons; `None` for anything else, NIL too.
    #[inline(always)]
    pub fn uncons(&self, value: Value) -> Option<(Value, Value)> {
        if !value.is_cons() {
            return None;
        }
        self.conses.get(value.slot()).map(|cons| (cons.car, cons.cdr))
    }

    #[inline(always)]
    fn cons_mut(&mut self, value: Value) -> Option<&mut Cons> {
        if !value.is_cons() {
            return None;
        }
        if self.settled_conses.get(value.slot()) {
            self.note_change(value);
        }
        self.conses.get_mut(value.slot())
    }

    #[cold]
    #[inline(never)]
    fn note_change(&mut self, cons: Value) {
        self.settled_conses.clear(cons.slot());
        self.changed_conses.push(cons.payload());
    }

    /// Sets the car of a cons, or says that it is not one.
    #[inline(always)]
    pub fn try_set_car(&mut self, cons: Value, car: Value) -> bool {
        self.cons_mut(cons).map(|cons| cons.car = car).is_some()
    }

    #[inline(always)]
    pub fn try_set_cdr(&mut self, cons: Value, cdr: Value) -> bool {
        self.cons_mut(cons).map(|cons| cons.cdr = cdr).is_some()
    }

    #[inline(always)]
    pub fn set_car(&mut self, cons: Value, car: Value) -> Result<()> {
        if self.try_set_car(cons, car) { Ok(()) } else { Err(Error::wrong_type(cons, "cons")) }
    }

    #[inline(always)]
    pub fn set_cdr(&mut self, cons: Value, cdr: Value) -> Result<()> {
        if self.try_set_cdr(cons, cdr) { Ok(()) } else { Err(Error::wrong_type(cons, "cons")) }
    }

    #[inline]
    pub fn allocate(&mut self, object: Object) -> Value {
        self.charge(object.bytes());
        Value::tagged(Tag::Object, self.objects.insert(object))
    }

    #[inline(always)]
    pub fn object(&self, value: Value) -> Option<&Object> {
        value.has_tag(Tag::Object).then(|| &self.objects[value.slot()])
    }

    #[inline(always)]
    pub fn object_mut(&mut self, value: Value) -> Option<&mut Object> {
        value.has_tag(Tag::Object).then(|| &mut self.objects[value.slot()])
    }

    #[inline]
    pub fn new_closure(&mut self, closure: Closure) -> Value {
        self.charge(size_of::<Closure>() + closure.captured.len() * size_of::<Value>());
        Value::tagged(Tag::Closure, self.closures.insert(closure))
    }

    #[inline(always)]
    pub fn closure(&self, value: Value) -> Option<&Closure> {
        value.has_tag(Tag::Closure).then(|| &self.closures[value.slot()])
    }

    /// Counts memory that an object has just taken, towards the next collection.
    #[inline]
    pub fn charge(&mut self, bytes: usize) {
        self.allocated_bytes += bytes;
        if self.allocated_bytes > self.budget {
            self.attention.request(Request::Collect);
        }
    }

    /// Refuses, before any is taken, room for `count` values that the heap could not hold.
    pub fn reserve(&self, count: usize) -> Result<()> {
        let bytes = count.saturating_mul(size_of::<Value>());
        let in_use = self.live_bytes + self.allocated_bytes;
        // Some of what is in use may be garbage, so only a clear excess is refused here.
        if bytes > self.limit || in_use + bytes > self.limit + self.limit / 2 {
            return Err(self.exhausted());
        }
        Ok(())
    }

    pub fn exhausted(&self) -> Error {
        let limit = self.limit / MIB;
        Error::storage(format!("The heap is exhausted: its limit is {limit} MiB (--max-heap)."))
            .with_help("if the program is meant to hold this much, raise the limit with --max-heap")
    }

    /// Lets Ctrl-C, the time limit and the heap limit reach into a long builtin. Never collects.
    #[inline(always)]
    pub fn poll(&self) -> Result<()> {
        if self.attention.is_wanted() { self.answer_requests() } else { Ok(()) }
    }

    #[cold]
    fn answer_requests(&self) -> Result<()> {
        self.check_for_stop()?;
        self.reserve(0)
    }

    pub fn check_for_stop(&self) -> Result<()> {
        if self.attention.take(Request::Timeout) {
            Err(ErrorKind::Stopping(Halt::Timeout).into())
        } else if self.attention.take(Request::Interrupt) {
            Err(ErrorKind::Stopping(Halt::Interrupt).into())
        } else {
            Ok(())
        }
    }

    /// Keeps `value` alive until the running builtin returns.
    #[inline]
    pub fn root(&mut self, value: Value) -> Value {
        self.roots.push(value);
        value
    }

    pub fn root_all(&mut self, values: &[Value]) {
        self.roots.extend_from_slice(values);
    }

    #[inline(always)]
    pub fn roots(&self) -> &[Value] {
        &self.roots
    }

    /// A mark to give to [`Heap::release_roots`].
    #[inline(always)]
    pub fn root_count(&self) -> usize {
        self.roots.len()
    }

    /// The roots made since [`Heap::root_count`] returned `mark`.
    pub fn roots_since(&self, mark: usize) -> &[Value] {
        &self.roots[mark..]
    }

    /// Forgets the roots made since [`Heap::root_count`] returned `mark`.
    #[inline(always)]
    pub fn release_roots(&mut self, mark: usize) {
        self.roots.truncate(mark);
    }

    /// The bytes that the last collection kept.
    pub fn live_bytes(&self) -> usize {
        self.live_bytes
    }

    /// The bytes allocated since the heap was made.
    pub fn lifetime_bytes(&self) -> usize {
        self.lifetime_bytes + self.allocated_bytes
    }
}
