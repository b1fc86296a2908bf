//! What each instruction reads and writes. From that: a check of bytecode, and its live registers.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::bytecode::{Capture, Code, FRAME_HEADER, Family, Op, Register};
use super::{Heap, Tag, Value};

/// The registers that an instruction reads, and those that it always writes.
#[derive(Default)]
pub(crate) struct Effects {
    pub reads: SmallVec<[Range<usize>; 4]>,
    pub writes: [Range<usize>; 2],
}

fn row(first: Register, count: impl Into<usize>) -> Range<usize> {
    first.into()..usize::from(first) + count.into()
}

impl Code {
    #[rustfmt::skip]
    pub(crate) fn effects(&self, heap: &Heap, pc: usize) -> Effects {
        use {Family::*, Op::*};
        let of = |reads: &[Register], written: Range<usize>| {
            let mut effects = Effects { reads: SmallVec::new(), writes: [written, 0..0] };
            reads.iter().for_each(|&register| effects.reads.push(row(register, 1_u8)));
            effects
        };
        let (one, none) = (|register| row(register, 1_u8), 0..0);
        let with = |mut effects: Effects, reads| { effects.reads.push(reads); effects };
        let arguments = |window, count: usize| {
            usize::from(window) + FRAME_HEADER..usize::from(window) + FRAME_HEADER + count
        };
        let column = || self.operand(pc).unwrap_or(u32::MAX).min(Register::MAX.into()) as Register;
        match self.op(pc) {
            Load { dst, .. } | LoadInteger { dst, .. } | LoadConstant { dst, .. } | NewTag { dst }
            | GetCaptured { dst, .. } | GetCapturedCell { dst, .. } | GetGlobal { dst, .. }
            | GetFunction { dst, .. } | Restore { dst } => of(&[], one(dst)),
            Move { dst, src } | Slot { dst, object: src, .. } => of(&[src], one(dst)),
            Gethash { dst, key: a, table: b, .. } | Element { dst, vector: a, index: b, .. }
            | NamedSlot { dst, object: a, name: b } => of(&[a, b], one(dst)),
            SetCapturedCell { src, .. } | SetGlobal { src, .. } | Return { src } | Save { src }
            | ReturnValues { src } | Bind { src, .. } | Handle { src, .. } | JumpIfNil { src, .. }
            | JumpIfTrue { src, .. } | HasTag { src, .. } | Is { src, .. } | EqSymbol { a: src, .. }
            | EqCharacter { a: src, .. } => of(&[src], none),
            SetCar { src: a, cons: b } | SetCdr { src: a, cons: b } | BindAll { a, b }
            | SetSlot { src: a, object: b, .. } | Throw { tag: a, src: b, .. } => of(&[a, b], none),
            SetElement { src, vector: a, index: b, .. } | SetNamedSlot { src, object: a, name: b } => {
                of(&[src, a, b], none)
            }
            Cell { dst, array, row } => of(&[array, row, column()], one(dst)),
            SetCell { src, array, row } => of(&[src, array, row, column()], none),
            MovePair { dst, a, b } => of(&[a, if b == dst { a } else { b }], row(dst, 2_u8)),
            Uncons { car, cdr, src } => Effects { writes: [one(car), one(cdr)], ..of(&[src], none) },
            ListValues { dst } => of(&[dst], one(dst)),
            List { dst, first, count } => with(of(&[], one(dst)), row(first, count)),
            SetValues { first, count } => with(of(&[], none), row(first, count)),
            SpreadValues { first, count } => of(&[first], row(first, count)),
            CallGlobal { window, count, .. } | TailCallGlobal { window, count, .. } => {
                with(of(&[], one(window)), arguments(window, count.into()))
            }
            Call { window, count } | TailCall { window, count } | Apply { window, count, .. } => {
                with(of(&[window], one(window)), arguments(window, count.into()))
            }
            Catch { tag, .. } => of(&[tag], none),
            Dispatch { cache } => with(of(&[cache], none), self.parameters()),
            MakeClosure { dst, template } => {
                let template = heap.closure(Value::tagged(Tag::Closure, template));
                let captures = template.iter().flat_map(|closure| &closure.code.captures);
                captures.fold(of(&[], one(dst)), |effects, capture| match *capture {
                    Capture::Register(register) => with(effects, one(register)),
                    Capture::Captured(_) => effects,
                })
            }
            Exit | OneValue | Unwind { .. } | Protect { .. } | Fail { .. } | Jump { .. }
            | Heat { .. } | Operand { .. } => Effects::default(),
            member => match member.parts().expect("any other instruction has its case above").1 {
                Unary { dst, src } | WithInteger { dst, a: src, .. } => of(&[src], one(dst)),
                Binary { dst, a, b } => of(&[a, b], one(dst)),
                Predicate { src, .. } | IntegerComparison { a: src, .. } => of(&[src], none),
                Comparison { a, b, .. } => of(&[a, b], none),
            },
        }
    }

    /// Whether the VM can run this with no checks of its own: no instruction leads out of the
    /// code, names a register outside the frame, or writes to the frame's header.
    pub(super) fn is_sound(&self, heap: &Heap) -> bool {
        let is_sound_at = |pc| {
            let (op, Effects { reads, writes }) = (self.op(pc), self.effects(heap, pc));
            let has_operand = matches!(
                op,
                Op::Cell { .. } | Op::SetCell { .. } | Op::Slot { .. } | Op::SetSlot { .. }
            );
            let thrown = if let Op::Catch { dst, .. } = op { row(dst, 1_u8) } else { 0..0 };
            let mut written = writes.iter().chain([&thrown]).filter(|it| !it.is_empty());
            reads.iter().all(|registers| registers.end <= self.frame_size)
                && written.all(|it| it.start >= FRAME_HEADER && it.end <= self.frame_size)
                && self.target(pc).is_none_or(|target| target < self.ops.len())
                && (op.ends_flow() || pc + 1 < self.ops.len())
                && !matches!(op, Op::SetGlobal { symbol, .. } if symbol as usize >= heap.symbols.count)
                && (!has_operand || self.operand(pc).is_some())
                && !matches!(op, Op::Exit | Op::Apply { count: 0, .. })
        };
        let fits =
            self.parameters().end <= self.frame_size && self.frame_size <= Register::MAX.into();
        fits && !self.ops.is_empty() && (0..self.ops.len()).all(is_sound_at)
    }

    pub(crate) fn liveness(&self, heap: &Heap) -> &Liveness {
        self.liveness.get_or_init(|| Box::new(Liveness::new(self, heap)))
    }

    /// The registers whose values the instruction at `pc`, or a later one, may read.
    pub(crate) fn live_registers(&self, heap: &Heap, pc: usize) -> Rc<FixedBitSet> {
        let liveness = self.liveness(heap);
        let mut known = liveness.known.borrow_mut();
        known.entry(pc).or_insert_with(|| Rc::new(liveness.before(self, heap, pc))).clone()
    }
}

pub(crate) struct Liveness {
    /// For each instruction, the innermost `Catch` or `Protect` that is open there.
    pub guards: Vec<Option<u32>>,
    /// For each instruction, the one that pushed the top of the dynamic stack, if that is certain.
    #[cfg(feature = "native")]
    pub openers: Vec<Option<u32>>,
    /// The live registers at each instruction that is jumped to.
    at_targets: HashMap<usize, FixedBitSet>,
    known: RefCell<HashMap<usize, Rc<FixedBitSet>>>,
}

impl Liveness {
    fn new(code: &Code, heap: &Heap) -> Liveness {
        let targets = (0..code.ops.len()).filter_map(|pc| code.target(pc)).chain([0]);
        let at_targets = targets.map(|pc| (pc, FixedBitSet::new())).collect();
        let tops = dynamic_tops(code);
        let mut liveness = Liveness {
            guards: tops.iter().map(|top| top.guard).collect(),
            #[cfg(feature = "native")]
            openers: tops.iter().map(|top| top.opener).collect(),
            at_targets,
            known: Default::default(),
        };
        let (mut live, mut has_changed) = (FixedBitSet::with_capacity(code.frame_size), true);
        while std::mem::take(&mut has_changed) {
            for pc in (0..code.ops.len()).rev() {
                liveness.step_back(code, heap, pc, &mut live);
                if let Some(known) =
                    liveness.at_targets.get_mut(&pc).filter(|known| **known != live)
                {
                    (*known, has_changed) = (live.clone(), true);
                }
            }
        }
        debug_assert!(live.ones().all(|register| register < code.parameters().end));
        liveness
    }

    fn before(&self, code: &Code, heap: &Heap, pc: usize) -> FixedBitSet {
        let next = (pc..).find(|pc| *pc == code.ops.len() || self.at_targets.contains_key(pc));
        let known = next.and_then(|next| self.at_targets.get(&next)).cloned();
        let mut live = known.unwrap_or_else(|| FixedBitSet::with_capacity(code.frame_size));
        (pc..next.unwrap_or(pc)).rev().for_each(|pc| self.step_back(code, heap, pc, &mut live));
        live
    }

    /// Changes `live` from what it is at the next instruction to what it is at `pc`.
    fn step_back(&self, code: &Code, heap: &Heap, pc: usize, live: &mut FixedBitSet) {
        if code.op(pc).ends_flow() {
            live.clear();
        }
        let Effects { reads, writes } = code.effects(heap, pc);
        writes.into_iter().for_each(|registers| live.remove_range(registers));
        // Any instruction may end in a transfer to its guard's landing.
        for from in [Some(pc), self.guards[pc].map(|guard| guard as usize)].into_iter().flatten() {
            let Some(there) = code.target(from).map(|target| &self.at_targets[&target]) else {
                continue;
            };
            match code.op(from) {
                Op::Catch { dst, .. } => {
                    live.extend(there.ones().filter(|&r| r != usize::from(dst)))
                }
                _ => live.union_with(there),
            }
        }
        reads.into_iter().for_each(|registers| live.insert_range(registers));
    }
}

/// An entry of the dynamic stack, as far as the code shows it.
#[derive(Clone, Copy, Default)]
struct OpenEntry {
    /// The number of the entry under it.
    below: usize,
    opener: Option<u32>,
    /// The innermost `Catch` or `Protect`, from this entry down.
    guard: Option<u32>,
}

/// The top of the dynamic stack at each instruction. The entries form a tree, which a walk of the
/// code grows.
fn dynamic_tops(code: &Code) -> Vec<OpenEntry> {
    let (mut entries, mut tops) = (vec![OpenEntry::default()], vec![None; code.ops.len()]);
    let mut pending = vec![(0, 0)];
    while let Some((pc, top)) = pending.pop() {
        if tops[pc].is_some() {
            continue;
        }
        tops[pc] = Some(entries[top]);
        let below = |count| (0..count).fold(top, |entry: usize, _| entries[entry].below);
        let pushed = OpenEntry { below: top, opener: Some(pc as u32), guard: entries[top].guard };
        let new = entries.len();
        let (next, landing) = match code.op(pc) {
            Op::Unwind { count } => (below(count), top),
            Op::Restore { .. } => (below(1), top),
            Op::Bind { .. } | Op::BindAll { .. } | Op::Handle { .. } | Op::Save { .. } => {
                entries.push(pushed);
                (new, top)
            }
            Op::Catch { .. } => {
                entries.push(OpenEntry { guard: pushed.opener, ..pushed });
                (new, top)
            }
            // The cleanup forms run over an entry of saved values.
            Op::Protect { .. } => {
                entries.push(OpenEntry { guard: pushed.opener, ..pushed });
                entries.push(OpenEntry { opener: None, ..pushed });
                (new, new + 1)
            }
            _ => (top, top),
        };
        pending.extend(code.target(pc).map(|target| (target, landing)));
        if !code.op(pc).ends_flow() {
            pending.push((pc + 1, next));
        }
    }
    tops.into_iter().map(Option::unwrap_or_default).collect()
}
