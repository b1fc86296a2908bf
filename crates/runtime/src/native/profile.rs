//! What each instruction has met while it was watched.

use super::{Place, Record};
use crate::value::bytecode::{FRAME_HEADER, Op};
use crate::value::{Header, Heap, Result, Shape, Tag, Value};
use crate::vm::Vm;

/// A set of the sorts of value that machine code treats apart.
pub(super) type Sorts = u8;
pub(super) const FIXNUM: Sorts = 1;
pub(super) const SINGLE: Sorts = 2;
pub(super) const DOUBLE: Sorts = 4;
/// A positive bignum of at most 64 bits.
pub(super) const WORD: Sorts = 8;
pub(super) const BIGNUM: Sorts = 16;
pub(super) const OTHER: Sorts = 32;

pub(super) fn sort_of(heap: &Heap, value: Value) -> Sorts {
    match heap.bignum(value) {
        _ if value.is_fixnum() => FIXNUM,
        _ if value.has_tag(Tag::Single) => SINGLE,
        _ if heap.as_double(value).is_some() => DOUBLE,
        Some(n) if n.digits.len() == 1 && !n.is_negative => WORD,
        Some(_) => BIGNUM,
        None => OTHER,
    }
}

/// What an operand has been.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Seen {
    pub sorts: Sorts,
    /// The first two identities: headers without a vector's length, or builtin functions.
    pub identities: [Option<Value>; 2],
    pub has_more: bool,
}

impl Seen {
    fn note(&mut self, heap: &Heap, value: Value) {
        self.sorts |= sort_of(heap, value);
        let identity = match heap.header(value).or(heap.closure_header(value)) {
            _ if heap.is_boxed_number(value) => return,
            Some(header) => header.vector_element().map_or(header, |it| it.header(0)).0,
            None if value.has_tag(Tag::Builtin) => value,
            None => return,
        };
        match self.identities.iter_mut().find(|known| known.is_none_or(|it| it == identity)) {
            Some(place) => *place = Some(identity),
            None => self.has_more = true,
        }
    }

    /// The headers among its identities that have this shape.
    pub fn headers(self, shape: Shape) -> impl Iterator<Item = Header> {
        self.identities.into_iter().flatten().map(Header).filter(move |header| header.is(shape))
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
            *spread.keywords.get_mut(usize::from(spread.length))? =
                if heap.is_keyword(item) { item.payload() } else { 0 };
            (spread.length, list) = (spread.length + 1, rest);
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
pub(super) struct Site {
    pub was_run: bool,
    pub calls_builtin: bool,
    /// Machine code must not count on any one case here.
    pub is_general: bool,
    /// The first two registers that it reads.
    pub operands: [Seen; 2],
    pub result: Sorts,
    pub spread: Option<Spread>,
}

/// Interprets the instruction at `place`, which is the next.
pub(super) fn observe_step(vm: &mut Vm, (routine, pc): Place) -> Result<()> {
    let (base, before) = (vm.position.base, Record::change(&mut vm.heap, routine).sites[pc]);
    let mut site = before;
    let code = vm.heap.routines[routine].code();
    let (op, effects) = (code.op(pc), code.effects(&vm.heap, pc));
    for (seen, register) in site.operands.iter_mut().zip(effects.reads.into_iter().flatten()) {
        seen.note(&vm.heap, vm.stack[base + register]);
    }
    if let Op::Apply { window, count, .. } = op {
        let last = base + usize::from(window) + FRAME_HEADER + usize::from(count) - 1;
        let spread = Spread::of(&vm.heap, vm.stack[last]);
        site.spread =
            spread.and_then(|now| if site.was_run { site.spread?.join(now) } else { Some(now) });
    }
    if let Op::CallGlobal { symbol, .. } | Op::TailCallGlobal { symbol, .. } = op {
        site.calls_builtin = vm.heap.symbols[symbol as usize].function().has_tag(Tag::Builtin);
    }
    site.was_run = true;
    if site != before {
        Record::change(&mut vm.heap, routine).sites[pc] = site;
    }
    let next = vm.position.jumped(1);
    vm.step()?;
    if vm.position == next && !matches!(op, Op::Restore { .. }) && !effects.writes[0].is_empty() {
        let sort = sort_of(&vm.heap, vm.stack[base + effects.writes[0].start]);
        if site.result & sort == 0 {
            Record::change(&mut vm.heap, routine).sites[pc].result |= sort;
        }
    }
    Ok(())
}
