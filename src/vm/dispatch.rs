//! The dispatch loop. It holds each instruction's common case; `general` has all the others.

use std::cmp::Ordering;

use smallvec::SmallVec;

use super::frame::Cursor;
use super::{Vm, fast};
use crate::value::bytecode::{Capture, Entry, FRAME_HEADER, Op};
use crate::value::{Equality, NIL, Result, Tag, Value};

/// Under this height of the stack a tail call keeps its caller's frame, for the backtrace.
pub(crate) const SHALLOW: usize = 8192;

impl Vm {
    /// Runs from `self.position` until a frame returns to Rust code, or something fails.
    /// If it `STEPS`, it runs just one instruction, or else `goes_on` until a request is waiting.
    pub(super) fn dispatch<const STEPS: bool>(&mut self, goes_on: bool) -> Result {
        let (mut at, mut has_begun) = (self.cursor(), false);
        'next: loop {
            if STEPS
                && std::mem::replace(&mut has_begun, true)
                && (!goes_on || self.heap.attention.is_wanted())
            {
                self.save(at);
                return Ok(NIL);
            }
            let op = at.fetch();

            /// Leaves the loop for a call that may move the stack or collect.
            macro_rules! outside {
                ($call:expr) => {{
                    self.save(at);
                    let result = $call?;
                    at = self.cursor();
                    result
                }};
            }
            /// Ends an instruction in which a debugger may have begun to step.
            macro_rules! observed {
                () => {{
                    if !STEPS && self.observer.is_some() {
                        std::hint::cold_path();
                        outside!(self.observe());
                    }
                    continue 'next;
                }};
            }
            // Each of these ends the instruction in the common case, and otherwise falls through.
            macro_rules! put {
                ($dst:expr, $value:expr) => {
                    if let Some(value) = $value {
                        at.set($dst, value);
                        continue 'next;
                    }
                };
            }
            macro_rules! branch {
                ($is_taken:expr, $to:expr) => {{
                    if $is_taken {
                        if self.heap.attention.is_wanted() && $to < 0 {
                            outside!(self.attend_and_jump($to.into(), STEPS));
                            continue 'next;
                        }
                        at.jump($to);
                    }
                    continue 'next;
                }};
            }
            macro_rules! compare {
                ($a:expr, $b:expr, $holds:ident, $when:expr, $to:expr) => {{
                    let (a, b): (Value, Value) = ($a, $b);
                    if a.are_fixnums(b) {
                        branch!(a.bits().cmp(&b.bits()).$holds() == $when, $to);
                    }
                    std::hint::cold_path();
                    if let Some(order) = fast::compare_floats(&self.heap, a, b) {
                        branch!(Ordering::$holds(order) == $when, $to);
                    }
                }};
            }
            macro_rules! arithmetic {
                ($dst:expr, $a:expr, $b:expr, $exact:expr, $float:expr) => {{
                    let (a, b): (Value, Value) = ($a, $b);
                    put!($dst, fast::on_bits(a, b, $exact));
                    std::hint::cold_path();
                    put!($dst, fast::on_singles(a, b, $float));
                    put!($dst, fast::on_floats(&mut self.heap, a, b, $float));
                }};
            }
            macro_rules! store {
                ($outcome:expr, $skipped:expr) => {
                    if $outcome.is_some() {
                        at.jump($skipped);
                        continue 'next;
                    }
                };
            }
            /// For an instruction that has no other case.
            macro_rules! just {
                ($effect:expr) => {{
                    $effect;
                    continue 'next;
                }};
            }
            macro_rules! call {
                ($function:expr, $entry:expr, $window:expr, $count:expr, $is_tail:expr) => {{
                    let (function, entry): (Value, Entry) = ($function, $entry);
                    if entry.fixed_count == u32::from($count)
                        && at.has_room(&self.stack, $window, entry)
                        && !self.heap.attention.is_wanted()
                    {
                        if $is_tail && (function == at.get(0_u16) || at.base(&self.stack) > SHALLOW)
                        {
                            at.replace($window, function, entry);
                        } else {
                            at.enter($window, function, entry);
                        }
                        continue 'next;
                    }
                    if function.has_tag(Tag::Builtin) {
                        let first = at.base(&self.stack) + usize::from($window) + FRAME_HEADER;
                        let result = outside!(self.call_builtin(function, first, $count.into()));
                        at.set($window, result);
                        observed!();
                    }
                }};
            }
            let symbol = |payload| Value::tagged(Tag::Symbol, payload);
            let integer = |n: i16| Value::fixnum(n.into());

            match *op {
                Op::Move { dst, src } => put!(dst, Some(at.get(src))),
                Op::MovePair { dst, a, b } => {
                    at.set(dst, at.get(a));
                    put!(usize::from(dst) + 1, Some(at.get(b)));
                }
                Op::Load { dst, tag, payload } => put!(dst, Some(Value::tagged(tag, payload))),
                Op::LoadInteger { dst, value } => put!(dst, Some(Value::fixnum(value.into()))),
                Op::LoadConstant { dst, index } => {
                    let constants = &self.heap.routines[at.routine()].code().constants;
                    put!(dst, constants.get(index as usize).copied());
                }
                Op::GetCaptured { dst, index } => {
                    put!(dst, self.heap.captured(at.get(0_u16), index))
                }
                Op::GetCapturedCell { dst, index } => {
                    put!(
                        dst,
                        self.heap
                            .captured(at.get(0_u16), index)
                            .and_then(|cell| fast::car(&self.heap, cell))
                    );
                }
                Op::SetCapturedCell { src, index } => {
                    if let Some(cell) = self.heap.captured(at.get(0_u16), index)
                        && self.heap.try_set_car(cell, at.get(src))
                    {
                        continue;
                    }
                }
                Op::GetGlobal { dst, symbol: s } => {
                    put!(dst, self.heap.symbol(symbol(s)).value.bound())
                }
                Op::SetGlobal { src, symbol: s } => {
                    just!(self.heap.symbol_mut(symbol(s)).value = at.get(src))
                }
                Op::GetFunction { dst, symbol: s } => {
                    put!(dst, self.heap.symbol(symbol(s)).function().bound())
                }

                Op::CallGlobal { window, count, symbol: s } => {
                    let cells = self.heap.symbol(symbol(s));
                    call!(cells.function(), cells.entry(), window, count, false);
                }
                Op::TailCallGlobal { window, count, symbol: s } => {
                    let cells = self.heap.symbol(symbol(s));
                    call!(cells.function(), cells.entry(), window, count, true);
                }
                Op::Call { window, count } => {
                    call!(at.get(window), self.heap.entry(at.get(window)), window, count, false)
                }
                Op::TailCall { window, count } => {
                    call!(at.get(window), self.heap.entry(at.get(window)), window, count, true)
                }
                Op::Return { src } => {
                    self.value_count = 1;
                    at.leave(at.get(src));
                    continue;
                }
                Op::ReturnValues { src } => {
                    at.leave(at.get(src));
                    continue;
                }
                Op::Exit if STEPS => {
                    at.jump(-1);
                    self.save(at);
                    return Ok(NIL);
                }
                Op::Exit => return Ok(at.get(0_u16)),
                Op::OneValue => just!(self.value_count = 1),
                Op::SetValues { first, count } => {
                    just!(self.set_values(at.base(&self.stack) + usize::from(first), count.into()))
                }
                Op::SpreadValues { first, count } => {
                    just!((1..count).for_each(|n| at.set(first + n, self.nth_value(n.into()))))
                }

                Op::Bind { src, symbol: s } => just!(self.bind(symbol(s), at.get(src))),
                Op::Unwind { count } => just!(self.unwind(count.into())),
                Op::Handle { src, key } => {
                    just!(self.push_handler(Value::tagged(Tag::Cons, key), at.get(src)))
                }
                Op::NewTag { dst } => put!(dst, Some(self.new_tag())),
                Op::Catch { tag, dst, to, is_block } => {
                    self.save(at);
                    just!(self.push_catcher(at.get(tag), self.position.jumped(to), dst, is_block));
                }
                Op::Protect { to } => {
                    self.save(at);
                    just!(self.push_cleanup(self.position.jumped(to)));
                }
                Op::Throw { tag, src, is_block } => {
                    just!(outside!(self.throw(at.get(tag), at.get(src), is_block)))
                }
                Op::Save { src } => just!(self.save_values(at.get(src))),
                Op::Restore { dst } => {
                    put!(dst, outside!(self.restore_values()));
                    continue;
                }
                Op::Heat { .. } if STEPS => continue,
                Op::Heat { countdown: 0 } => {
                    outside!((self.tier.on_heat)(self));
                    observed!();
                }
                Op::Heat { countdown } => just!(at.rewrite(Op::Heat { countdown: countdown - 1 })),
                Op::MakeClosure { dst, template } => {
                    put!(dst, self.make_closure(Value::tagged(Tag::Closure, template), at));
                }

                Op::Jump { to } => branch!(true, to),
                Op::JumpIfNil { src, to } => branch!(at.get(src).is_nil(), to),
                Op::JumpIfTrue { src, to } => branch!(at.get(src).is_true(), to),
                Op::Eq { a, b, when, to } => branch!((at.get(a) == at.get(b)) == when, to),
                Op::Eql { a, b, when, to } => {
                    branch!(self.heap.eql(at.get(a), at.get(b)) == when, to)
                }
                Op::Equal { a, b, when, to } => {
                    self.save(at);
                    branch!(self.heap.same(Equality::Equal, at.get(a), at.get(b))? == when, to);
                }
                Op::EqInteger { a, b, when, to } => branch!((at.get(a) == integer(b)) == when, to),
                Op::EqSymbol { a, b, when, to } => {
                    branch!((at.get(a) == symbol(b.into())) == when, to)
                }
                Op::EqCharacter { a, b, when, to } => {
                    branch!((at.get(a) == Value::tagged(Tag::Character, b.into())) == when, to);
                }
                Op::HasTag { src, tag, when, to } => branch!(at.get(src).has_tag(tag) == when, to),
                Op::Is { src, kind, when, to } => {
                    branch!(fast::is(&self.heap, at.get(src), kind) == when, to)
                }
                Op::Endp { src, when, to } => {
                    if at.get(src).is_cons() {
                        branch!(!when, to);
                    } else if at.get(src).is_nil() {
                        branch!(when, to);
                    }
                }
                Op::Evenp { src, when, to } => {
                    if let Some(n) = at.get(src).as_fixnum() {
                        branch!((n % 2 == 0) == when, to);
                    }
                }
                Op::CharEqual { a, b, when, to } => {
                    if at.get(a).is_char() && at.get(b).is_char() {
                        branch!((at.get(a) == at.get(b)) == when, to);
                    }
                }
                Op::NumberEqual { a, b, when, to } => {
                    compare!(at.get(a), at.get(b), is_eq, when, to)
                }
                Op::Less { a, b, when, to } => compare!(at.get(a), at.get(b), is_lt, when, to),
                Op::LessOrEqual { a, b, when, to } => {
                    compare!(at.get(a), at.get(b), is_le, when, to)
                }
                Op::NumberEqualInteger { a, b, when, to } => {
                    compare!(at.get(a), integer(b), is_eq, when, to)
                }
                Op::LessInteger { a, b, when, to } => {
                    compare!(at.get(a), integer(b), is_lt, when, to)
                }
                Op::LessOrEqualInteger { a, b, when, to } => {
                    compare!(at.get(a), integer(b), is_le, when, to)
                }
                Op::GreaterInteger { a, b, when, to } => {
                    compare!(at.get(a), integer(b), is_gt, when, to)
                }
                Op::GreaterOrEqualInteger { a, b, when, to } => {
                    compare!(at.get(a), integer(b), is_ge, when, to)
                }

                Op::Add { dst, a, b } => {
                    arithmetic!(dst, at.get(a), at.get(b), i64::checked_add, |x, y| x + y)
                }
                Op::AddInteger { dst, a, b } => {
                    arithmetic!(dst, at.get(a), integer(b), i64::checked_add, |x, y| x + y)
                }
                Op::Subtract { dst, a, b } => {
                    arithmetic!(dst, at.get(a), at.get(b), i64::checked_sub, |x, y| x - y)
                }
                Op::Multiply { dst, a, b } => {
                    arithmetic!(dst, at.get(a), at.get(b), |x, y| x.checked_mul(y >> 1), |x, y| x
                        * y);
                }
                Op::Divide { dst, a, b } => {
                    let exact = |x: i64, y| (y > 0 && x % y == 0).then(|| x / y * 2);
                    arithmetic!(dst, at.get(a), at.get(b), exact, |x, y| x / y);
                }
                Op::Floor { dst, a, b } => {
                    put!(dst, fast::floor(at.get(a), at.get(b)).map(|(q, _)| q))
                }
                Op::Mod { dst, a, b } => {
                    put!(dst, fast::floor(at.get(a), at.get(b)).map(|(_, r)| r))
                }
                Op::FloorInteger { dst, a, b } => {
                    put!(dst, fast::floor(at.get(a), integer(b)).map(|(q, _)| q))
                }
                Op::ModInteger { dst, a, b } => {
                    put!(dst, fast::floor(at.get(a), integer(b)).map(|(_, r)| r))
                }
                Op::Truncate { dst, a, b } => {
                    put!(
                        dst,
                        fast::on_bits(at.get(a), at.get(b), |x, y| (y > 0).then(|| x / y * 2))
                    );
                }
                Op::Rem { dst, a, b } => {
                    put!(dst, fast::on_bits(at.get(a), at.get(b), i64::checked_rem))
                }
                Op::Abs { dst, src } => {
                    put!(dst, fast::on_bits(at.get(src), at.get(src), |x, _| x.checked_abs()))
                }
                Op::Min { dst, a, b } => {
                    put!(dst, fast::on_bits(at.get(a), at.get(b), |x, y| Some(x.min(y))))
                }
                Op::Max { dst, a, b } => {
                    put!(dst, fast::on_bits(at.get(a), at.get(b), |x, y| Some(x.max(y))))
                }
                Op::Ash { dst, a, b } => put!(dst, fast::shift(at.get(a), at.get(b))),
                Op::Logand { dst, a, b } => {
                    put!(dst, fast::on_bits(at.get(a), at.get(b), |x, y| Some(x & y)))
                }
                Op::Logior { dst, a, b } => {
                    put!(dst, fast::on_bits(at.get(a), at.get(b), |x, y| Some(x | y)))
                }
                Op::Logxor { dst, a, b } => {
                    put!(dst, fast::on_bits(at.get(a), at.get(b), |x, y| Some(x ^ y)))
                }

                Op::Cons { dst, a, b } => put!(dst, Some(self.heap.cons(at.get(a), at.get(b)))),
                Op::List { dst, first, count } => {
                    let list = (first..first + count)
                        .rfold(NIL, |rest, item| self.heap.cons(at.get(item), rest));
                    put!(dst, Some(list));
                }
                Op::Car { dst, src } => put!(dst, fast::car(&self.heap, at.get(src))),
                Op::Cdr { dst, src } => put!(dst, fast::cdr(&self.heap, at.get(src))),
                Op::Uncons { car, cdr, src } => {
                    let list = at.get(src);
                    if let Some((first, rest)) =
                        self.heap.uncons(list).or(list.is_nil().then_some((NIL, NIL)))
                    {
                        at.set(car, first);
                        put!(cdr, Some(rest));
                    }
                }
                Op::Dimension { dst, a, b } => {
                    put!(dst, fast::dimension(&self.heap, at.get(a), at.get(b)))
                }
                Op::Assoc { dst, a, b } => put!(dst, fast::assoc(&self.heap, at.get(a), at.get(b))),
                Op::Member { dst, a, b } => {
                    put!(dst, fast::member(&self.heap, at.get(a), at.get(b)))
                }
                Op::Get { dst, a, b } => put!(dst, fast::get(&self.heap, at.get(a), at.get(b))),
                Op::Gethash { dst, key, table, both } => {
                    if self.heap.table(at.get(table)).is_ok_and(|it| it.own_test == NIL) {
                        self.save(at);
                        let found = self.heap.table_get(at.get(table), at.get(key))?;
                        if both {
                            self.values(&[found.into(), found.is_some().into()])?;
                        }
                        put!(dst, Some(found.into()));
                    }
                }
                Op::Cadr { dst, src } => {
                    put!(
                        dst,
                        fast::cdr(&self.heap, at.get(src))
                            .and_then(|rest| fast::car(&self.heap, rest))
                    )
                }
                Op::Cddr { dst, src } => {
                    put!(
                        dst,
                        fast::cdr(&self.heap, at.get(src))
                            .and_then(|rest| fast::cdr(&self.heap, rest))
                    )
                }
                Op::Caddr { dst, src } => put!(dst, fast::nth(&self.heap, integer(2), at.get(src))),
                Op::Nth { dst, a, b } => put!(dst, fast::nth(&self.heap, at.get(a), at.get(b))),
                Op::Length { dst, src } => put!(dst, fast::length(&self.heap, at.get(src))),
                Op::SetCar { cons, src } if self.heap.try_set_car(at.get(cons), at.get(src)) => {
                    continue;
                }
                Op::SetCdr { cons, src } if self.heap.try_set_cdr(at.get(cons), at.get(src)) => {
                    continue;
                }
                Op::Element { dst, vector, index, accessor } => {
                    put!(dst, fast::element(&self.heap, at.get(vector), at.get(index), accessor));
                }
                Op::SetElement { src, vector, index, accessor } => {
                    let (vector, index) = (at.get(vector), at.get(index));
                    store!(
                        fast::set_element(&mut self.heap, vector, index, accessor, at.get(src)),
                        0
                    );
                }
                Op::Cell { dst, array, row } => {
                    let subscripts = [at.get(row), at.get(at.operand() as usize)];
                    let cell = fast::cell(&self.heap, at.get(array), subscripts);
                    let item =
                        cell.and_then(|(vector, index)| self.heap.simple_items(vector)?.get(index));
                    store!(item.map(|item| at.set(dst, item)), 1);
                }
                Op::SetCell { src, array, row } => {
                    let subscripts = [at.get(row), at.get(at.operand() as usize)];
                    let cell = fast::cell(&self.heap, at.get(array), subscripts);
                    store!(
                        cell.and_then(|(vector, index)| self.heap.set_item(
                            vector,
                            index,
                            at.get(src)
                        )),
                        1
                    );
                }
                Op::Slot { dst, object, index } => {
                    let slots = fast::slots(&self.heap, at.get(object), at.operand());
                    let value = slots.and_then(|slots| slots.get(usize::from(index))?.bound());
                    store!(value.map(|value| at.set(dst, value)), 1);
                }
                Op::SetSlot { src, object, index } => {
                    if fast::slots(&self.heap, at.get(object), at.operand()).is_some() {
                        store!(self.heap.set_slot(at.get(object), index.into(), at.get(src)), 1);
                    }
                }
                Op::NamedSlot { dst, object, name } => {
                    put!(
                        dst,
                        self.heap.named_slot(at.get(object), at.get(name)).and_then(Value::bound)
                    );
                }
                Op::SetNamedSlot { src, object, name } => {
                    store!(self.heap.set_named_slot(at.get(object), at.get(name), at.get(src)), 0);
                }
                Op::Dispatch { cache } => {
                    at = self.enter_method(at, at.get(cache));
                    continue;
                }
                // With no wildcard here, the jump through the table needs no range check.
                Op::SetCar { .. }
                | Op::SetCdr { .. }
                | Op::Apply { .. }
                | Op::ListValues { .. }
                | Op::BindAll { .. }
                | Op::Fail { .. }
                | Op::Operand { .. } => {}
            }
            outside!(self.run_general_case(*op));
            observed!();
        }
    }

    #[cold]
    #[inline(never)]
    fn attend_and_jump(&mut self, to: i32, is_stepping: bool) -> Result<()> {
        self.safe_point()?;
        self.position = self.position.jumped(to);
        if is_stepping { Ok(()) } else { self.observe() }
    }

    #[inline(never)]
    fn make_closure(&mut self, template: Value, at: Cursor) -> Option<Value> {
        let routine = self.heap.closure_header(template)?.extra();
        let registers = &self.stack[at.base(&self.stack)..];
        let captured =
            self.heap.routines[routine].code().captures.iter().map(|capture| match *capture {
                Capture::Register(register) => registers[usize::from(register)],
                Capture::Captured(index) => self.heap.captured(at.get(0_u16), index).into(),
            });
        let captured: SmallVec<[Value; 8]> = captured.collect();
        Some(self.heap.new_closure(routine, &captured))
    }
}
