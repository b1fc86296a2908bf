//! What each instruction has met while it was watched.

use smallvec::SmallVec;

use super::ssa::{Condition, Sorts};
use super::{Point, Record};
use crate::value::bytecode::{FRAME_HEADER, Op};
use crate::value::{Equality, Header, Heap, Result, Shape, Tag, Value};
use crate::vm::Vm;

/// How many of an instruction's operands are watched.
const OPERANDS: usize = 4;

/// What an operand has been.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Seen {
    pub sorts: Sorts,
    /// The first few identities: builtin functions, or headers without a vector's length.
    pub identities: [Option<Value>; 3],
    pub has_more: bool,
    /// The loosest test of the hash tables among them.
    pub table_test: Option<Equality>,
    /// It has been a fixnum that is not [`Condition::Small`].
    pub has_wide_fixnum: bool,
}

/// What a profile keeps of one value.
struct Sample {
    sort: Sorts,
    identity: Option<Value>,
    table_test: Option<Equality>,
    is_wide_fixnum: bool,
}

impl Sample {
    fn of(heap: &Heap, value: Value) -> Sample {
        let identity = match heap.header(value).or(heap.closure_header(value)) {
            Some(_) if heap.is_boxed_number(value) => None,
            Some(header) => Some(header.without_length().0),
            None => value.has_tag(Tag::Builtin).then_some(value),
        };
        let table_test = heap.as_table(value).map(|table| table.test);
        let is_small = (0..=Condition::MOST_SMALL.bits()).contains(&value.bits());
        let is_wide_fixnum = value.is_fixnum() && !is_small;
        Sample { sort: Sorts::of(heap, value), identity, table_test, is_wide_fixnum }
    }
}

impl Seen {
    pub fn note(&mut self, heap: &Heap, value: Value) {
        self.add(Sample::of(heap, value));
    }

    /// Says whether the sample was news.
    fn add(&mut self, Sample { sort, identity, table_test, is_wide_fixnum }: Sample) -> bool {
        let mut is_news = !self.sorts.contains(sort)
            || table_test > self.table_test
            || (is_wide_fixnum && !self.has_wide_fixnum);
        self.has_wide_fixnum |= is_wide_fixnum;
        self.sorts |= sort;
        self.table_test = self.table_test.max(table_test);
        if identity.is_some() && !self.has_more && !self.identities.contains(&identity) {
            match self.identities.iter_mut().find(|place| place.is_none()) {
                Some(place) => *place = identity,
                None => self.has_more = true,
            }
            is_news = true;
        }
        is_news
    }

    pub fn headers(self) -> impl Iterator<Item = Header> {
        self.identities.into_iter().flatten().filter(|word| word.is_fixnum()).map(Header)
    }

    pub fn instance_headers(self) -> impl Iterator<Item = Header> {
        self.headers().filter(|header| header.is(Shape::Instance))
    }
}

/// The short list that an `apply` has spread.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Spread {
    pub length: u8,
    /// The number of the keyword that has always been at each place, or else 0.
    pub keywords: [u32; 6],
}

impl Spread {
    fn of(heap: &Heap, mut list: Value) -> Option<Spread> {
        let mut spread = Spread { length: 0, keywords: [0; _] };
        while let Some((item, rest)) = heap.uncons(list) {
            let place = spread.keywords.get_mut(usize::from(spread.length))?;
            *place = if heap.is_keyword(item) { item.payload() } else { 0 };
            spread.length += 1;
            list = rest;
        }
        list.is_nil().then_some(spread)
    }

    fn join(self, other: Spread) -> Option<Spread> {
        let shared =
            |i: usize| if self.keywords[i] == other.keywords[i] { self.keywords[i] } else { 0 };
        (self.length == other.length)
            .then(|| Spread { keywords: std::array::from_fn(shared), ..self })
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Profile {
    pub was_run: bool,
    /// The first registers that the instruction reads.
    pub operands: [Seen; OPERANDS],
    pub result: Sorts,
    pub spread: Option<Spread>,
    /// It goes up whenever any of that changes.
    pub version: u32,
    /// Its guards have failed for a reason that the profile does not show, so machine code must
    /// have a slow path for them.
    pub is_general: bool,
    /// Its guards have failed where the optimiser moved them to, so they must stay where they are.
    pub is_pinned: bool,
}

impl Profile {
    pub fn at(heap: &Heap, point: Point) -> Option<&Profile> {
        Record::of(heap, point.routine).map(|record| &record.profiles[point.pc])
    }
}

/// Interprets the instruction at `point`, which is the next. Says whether it met anything new.
pub(super) fn observe_step(vm: &mut Vm, point: Point) -> Result<bool> {
    let base = vm.position.base;
    let code = vm.heap.routines[point.routine].code();
    let (op, effects) = (code.op(point.pc), code.effects(&vm.heap, point.pc));
    let mut samples = SmallVec::<[Sample; OPERANDS]>::new();
    for registers in &effects.reads {
        for register in registers.clone().take(OPERANDS - samples.len()) {
            samples.push(Sample::of(&vm.heap, vm.stack[base + register]));
        }
    }
    let mut spread = None;
    if let Op::Apply { window, count, .. } = op {
        let last = base + usize::from(window) + FRAME_HEADER + usize::from(count) - 1;
        spread = Spread::of(&vm.heap, vm.stack[last]);
    }
    let profile = &mut Record::change(&mut vm.heap, point.routine).profiles[point.pc];
    if profile.was_run {
        spread = profile.spread.zip(spread).and_then(|(before, now)| before.join(now));
    }
    let mut is_news = !profile.was_run || spread != profile.spread;
    for (seen, sample) in profile.operands.iter_mut().zip(samples) {
        is_news |= seen.add(sample);
    }
    profile.was_run = true;
    profile.spread = spread;
    profile.version += u32::from(is_news);

    let next = vm.position.jumped(1);
    vm.step()?;
    let written = &effects.writes[0];
    if vm.position == next && !matches!(op, Op::Restore { .. }) && !written.is_empty() {
        let sort = Sorts::of(&vm.heap, vm.stack[base + written.start]);
        if Profile::at(&vm.heap, point).is_some_and(|profile| !profile.result.contains(sort)) {
            let profile = &mut Record::change(&mut vm.heap, point.routine).profiles[point.pc];
            profile.result |= sort;
            profile.version += 1;
            is_news = true;
        }
    }
    Ok(is_news)
}
