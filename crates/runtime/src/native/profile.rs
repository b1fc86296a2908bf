//! What each instruction has met while it was watched.

use super::ssa::Sorts;
use super::{Point, Record};
use crate::value::bytecode::{FRAME_HEADER, Op};
use crate::value::{Equality, Header, Heap, Result, Shape, Tag, Value};
use crate::vm::Vm;

/// What an operand has been.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Seen {
    pub sorts: Sorts,
    /// The first few identities: builtin functions, or headers without a vector's length.
    pub identities: [Option<Value>; 3],
    pub has_more: bool,
    /// The loosest test of the hash tables among them.
    pub table_test: Option<Equality>,
}

impl Seen {
    pub fn note(&mut self, heap: &Heap, value: Value) {
        self.sorts |= Sorts::of(heap, value);
        self.table_test = self.table_test.max(heap.as_table(value).map(|table| table.test));
        let identity = match heap.header(value).or(heap.closure_header(value)) {
            _ if heap.is_boxed_number(value) => return,
            Some(header) => header.without_length().0,
            None if value.has_tag(Tag::Builtin) => value,
            None => return,
        };
        match self.identities.iter_mut().find(|known| known.is_none_or(|it| it == identity)) {
            Some(place) => *place = Some(identity),
            None => self.has_more = true,
        }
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

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Profile {
    pub was_run: bool,
    /// The first registers that the instruction reads.
    pub operands: [Seen; 4],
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

/// Interprets the instruction at `point`, which is the next.
pub(super) fn observe_step(vm: &mut Vm, point: Point) -> Result<()> {
    let base = vm.position.base;
    let code = vm.heap.routines[point.routine].code();
    let (op, effects) = (code.op(point.pc), code.effects(&vm.heap, point.pc));
    update(vm, point, |vm, profile| {
        let registers = effects.reads.iter().cloned().flatten();
        for (seen, register) in profile.operands.iter_mut().zip(registers) {
            seen.note(&vm.heap, vm.stack[base + register]);
        }
        if let Op::Apply { window, count, .. } = op {
            let last = base + usize::from(window) + FRAME_HEADER + usize::from(count) - 1;
            let now = Spread::of(&vm.heap, vm.stack[last]);
            let before = if profile.was_run { profile.spread } else { now };
            profile.spread = before.zip(now).and_then(|(before, now)| before.join(now));
        }
        profile.was_run = true;
    });

    let next = vm.position.jumped(1);
    vm.step()?;
    let written = &effects.writes[0];
    if vm.position == next && !matches!(op, Op::Restore { .. }) && !written.is_empty() {
        let sort = Sorts::of(&vm.heap, vm.stack[base + written.start]);
        if Profile::at(&vm.heap, point).is_some_and(|profile| !profile.result.contains(sort)) {
            update(vm, point, |_, profile| profile.result |= sort);
        }
    }
    Ok(())
}

fn update(vm: &mut Vm, point: Point, change: impl FnOnce(&Vm, &mut Profile)) {
    let mut profile = Profile::at(&vm.heap, point).copied().unwrap_or_default();
    change(vm, &mut profile);
    if Profile::at(&vm.heap, point) != Some(&profile) {
        profile.version += 1;
        Record::change(&mut vm.heap, point.routine).profiles[point.pc] = profile;
    }
}
