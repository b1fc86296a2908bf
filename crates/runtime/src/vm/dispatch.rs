//! The dispatch loop. It holds each instruction's common case; `general` has all the others.

use std::cmp::Ordering;

use super::frame::{Cursor, Field};
use super::{Vm, fast};
use crate::value::bytecode::{Entry, FRAME_HEADER, Op::*, Payload};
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
                && (!goes_on || self.heap.interrupts.are_pending())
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
                    if !STEPS && self.hooks.observer.is_some() {
                        std::hint::cold_path();
                        outside!(self.observe());
                    }
                    continue 'next;
                }};
            }
            /// For an instruction that has no other case.
            macro_rules! just {
                ($effect:expr) => {{
                    $effect;
                    continue 'next;
                }};
            }
            // Each of these ends the instruction in the common case, and otherwise falls through.
            macro_rules! put {
                ($dst:expr, $value:expr) => {
                    if let Some(value) = $value {
                        just!(at.set($dst, value));
                    }
                };
            }
            macro_rules! branch {
                ($is_taken:expr, $to:expr) => {{
                    if $is_taken {
                        if self.heap.interrupts.are_pending() && $to < 0 {
                            outside!(self.handle_interrupts_and_jump($to.into(), STEPS));
                            continue 'next;
                        }
                        at.jump($to);
                    }
                    continue 'next;
                }};
            }
            macro_rules! compare {
                ($a:expr, $b:expr, $holds:ident, $when:expr, $to:expr) => {{
                    let (a, b) = ($a.read(at), $b.read(at));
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
                    on_bits!($dst, $a, $b, $exact);
                    std::hint::cold_path();
                    let (a, b) = ($a.read(at), $b.read(at));
                    put!($dst, fast::on_singles(a, b, $float));
                    put!($dst, fast::on_floats(&mut self.heap, a, b, $float));
                }};
            }
            macro_rules! on_bits {
                ($dst:expr, $a:expr, $b:expr, $exact:expr) => {
                    put!($dst, fast::on_bits($a.read(at), $b.read(at), $exact))
                };
            }
            macro_rules! divide {
                ($dst:expr, $a:expr, $b:expr, $result:tt) => {
                    put!($dst, fast::floor($a.read(at), $b.read(at)).map(|both| both.$result))
                };
            }
            macro_rules! done_if {
                ($is_done:expr) => {
                    if $is_done {
                        continue 'next;
                    }
                };
            }
            macro_rules! past_operand {
                ($outcome:expr) => {
                    done_if!($outcome.map(|()| at.jump(1)).is_some())
                };
            }
            macro_rules! call {
                ($function:expr, $entry:expr, $window:expr, $count:expr, $is_tail:expr) => {{
                    let (function, entry): (Value, Entry) = ($function, $entry);
                    if entry.fixed_count == u32::from($count)
                        && at.has_room(&self.stack, $window, entry)
                        && !self.heap.interrupts.are_pending()
                    {
                        if $is_tail && (function == at.closure() || at.base(&self.stack) > SHALLOW)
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
                    if function.has_tag(Tag::Closure) {
                        outside!(self.enter_closure(function, $window, $count.into(), $is_tail));
                        observed!();
                    }
                }};
            }

            let heap = &mut self.heap;
            match *op {
                Move { dst, src } => just!(at.set(dst, at.get(src))),
                MovePair { dst, a, b } => {
                    at.set(dst, at.get(a));
                    just!(at.set(usize::from(dst) + 1, at.get(b)));
                }
                Load { dst, tag, payload } => just!(at.set(dst, Value::tagged(tag, payload))),
                LoadInteger { dst, value } => just!(at.set(dst, Value::fixnum(value.into()))),
                LoadConstant { dst, index } => {
                    let constants = &heap.routines[at.routine()].code().constants;
                    put!(dst, constants.get(index as usize).copied());
                }
                GetCaptured { dst, index } => put!(dst, heap.captured(at.closure(), index)),
                GetCapturedCell { dst, index } => {
                    put!(dst, heap.captured(at.closure(), index).and_then(|it| fast::car(heap, it)))
                }
                SetCapturedCell { src, index } => {
                    let cell = heap.captured(at.closure(), index);
                    done_if!(cell.is_some_and(|cell| heap.try_set_car(cell, at.get(src))));
                }
                GetGlobal { dst, symbol } => put!(dst, heap.symbols[symbol as usize].value.bound()),
                SetGlobal { src, symbol } => {
                    just!(heap.symbols.change(symbol as usize).value = at.get(src))
                }
                GetFunction { dst, symbol } => {
                    put!(dst, heap.symbols[symbol as usize].function().bound())
                }

                CallGlobal { window, count, symbol } => {
                    let cells = &heap.symbols[symbol as usize];
                    call!(cells.function(), cells.entry(), window, count, false);
                }
                TailCallGlobal { window, count, symbol } => {
                    let cells = &heap.symbols[symbol as usize];
                    call!(cells.function(), cells.entry(), window, count, true);
                }
                Call { window, count } => {
                    call!(at.get(window), heap.entry(at.get(window)), window, count, false)
                }
                TailCall { window, count } => {
                    call!(at.get(window), heap.entry(at.get(window)), window, count, true)
                }
                Return { src } => {
                    self.values.count = 1;
                    just!(at.leave(at.get(src)));
                }
                ReturnValues { src } => just!(at.leave(at.get(src))),
                Exit if STEPS => {
                    at.jump(-1);
                    self.save(at);
                    return Ok(NIL);
                }
                Exit => return Ok(at.get(0_u16)),
                OneValue => just!(self.values.count = 1),
                SetValues { first, count } => {
                    just!(self.set_values(at.base(&self.stack) + usize::from(first), count.into()))
                }
                SpreadValues { first, count } => {
                    just!((1..count).for_each(|n| at.set(first + n, self.nth_value(n.into()))))
                }

                Bind { src, symbol } => {
                    just!(self.bind(Value::tagged(Tag::Symbol, symbol), at.get(src)))
                }
                Unwind { count } => just!(self.unwind(count.into())),
                Handle { src, key } => {
                    just!(self.push_handler(Value::tagged(Tag::Cons, key), at.get(src)))
                }
                NewTag { dst } => just!(at.set(dst, self.new_tag())),
                Catch { tag, dst, to, is_block } => {
                    self.save(at);
                    just!(self.push_catcher(at.get(tag), self.position.jumped(to), dst, is_block));
                }
                Protect { to } => {
                    self.save(at);
                    just!(self.push_cleanup(self.position.jumped(to)));
                }
                Throw { tag, src, is_block } => {
                    just!(outside!(self.throw(at.get(tag), at.get(src), is_block)))
                }
                Save { src } => just!(self.save_values(at.get(src))),
                Restore { dst } => just!(put!(dst, outside!(self.restore_values()))),
                Heat { .. } if STEPS => continue,
                Heat { countdown: 0 } => {
                    outside!((self.hooks.on_heat)(self));
                    observed!();
                }
                Heat { countdown } => just!(at.rewrite(Heat { countdown: countdown - 1 })),
                MakeClosure { dst, template } => put!(dst, self.make_closure(template, at)),

                Jump { to } => branch!(true, to),
                JumpIfNil { src, to } => branch!(at.get(src).is_nil(), to),
                JumpIfTrue { src, to } => branch!(at.get(src).is_true(), to),
                Eq { a, b, when, to } => branch!((at.get(a) == at.get(b)) == when, to),
                Eql { a, b, when, to } => branch!(heap.eql(at.get(a), at.get(b)) == when, to),
                Equal { a, b, when, to } => {
                    self.save(at);
                    branch!(self.heap.same(Equality::Equal, at.get(a), at.get(b))? == when, to);
                }
                EqInteger { a, b, when, to } => branch!((at.get(a) == b.read(at)) == when, to),
                EqSymbol { a, b, when, to } => {
                    branch!((at.get(a) == Value::tagged(Tag::Symbol, b.into())) == when, to)
                }
                EqCharacter { a, b, when, to } => {
                    branch!((at.get(a) == Value::tagged(Tag::Character, b.into())) == when, to);
                }
                HasTag { src, tag, when, to } => branch!(at.get(src).has_tag(tag) == when, to),
                Is { src, kind, when, to } => {
                    branch!(fast::is(heap, at.get(src), kind) == when, to)
                }
                Endp { src, when, to } if at.get(src).is_cons() => branch!(!when, to),
                Endp { src, when, to } if at.get(src).is_nil() => branch!(when, to),
                Evenp { src, when, to } if let Some(n) = at.get(src).as_fixnum() => {
                    branch!((n % 2 == 0) == when, to)
                }
                CharEqual { a, b, when, to } if at.get(a).is_char() && at.get(b).is_char() => {
                    branch!((at.get(a) == at.get(b)) == when, to)
                }
                NumberEqual { a, b, when, to } => compare!(a, b, is_eq, when, to),
                Less { a, b, when, to } => compare!(a, b, is_lt, when, to),
                LessOrEqual { a, b, when, to } => compare!(a, b, is_le, when, to),
                NumberEqualInteger { a, b, when, to } => compare!(a, b, is_eq, when, to),
                LessInteger { a, b, when, to } => compare!(a, b, is_lt, when, to),
                LessOrEqualInteger { a, b, when, to } => compare!(a, b, is_le, when, to),
                GreaterInteger { a, b, when, to } => compare!(a, b, is_gt, when, to),
                GreaterOrEqualInteger { a, b, when, to } => compare!(a, b, is_ge, when, to),

                Add { dst, a, b } => arithmetic!(dst, a, b, i64::checked_add, |x, y| x + y),
                AddInteger { dst, a, b } => arithmetic!(dst, a, b, i64::checked_add, |x, y| x + y),
                Subtract { dst, a, b } => arithmetic!(dst, a, b, i64::checked_sub, |x, y| x - y),
                Multiply { dst, a, b } => {
                    arithmetic!(dst, a, b, |x, y| x.checked_mul(y >> 1), |x, y| x * y)
                }
                Divide { dst, a, b } => {
                    let exact = |x: i64, y| (y > 0 && x % y == 0).then(|| x / y * 2);
                    arithmetic!(dst, a, b, exact, |x, y| x / y);
                }
                Floor { dst, a, b } => divide!(dst, a, b, 0),
                Mod { dst, a, b } => divide!(dst, a, b, 1),
                FloorInteger { dst, a, b } => divide!(dst, a, b, 0),
                ModInteger { dst, a, b } => divide!(dst, a, b, 1),
                Truncate { dst, a, b } => on_bits!(dst, a, b, |x, y| (y > 0).then(|| x / y * 2)),
                Rem { dst, a, b } => on_bits!(dst, a, b, i64::checked_rem),
                Abs { dst, src } => on_bits!(dst, src, src, |x, _| x.checked_abs()),
                Min { dst, a, b } => on_bits!(dst, a, b, |x, y| Some(x.min(y))),
                Max { dst, a, b } => on_bits!(dst, a, b, |x, y| Some(x.max(y))),
                Logand { dst, a, b } => on_bits!(dst, a, b, |x, y| Some(x & y)),
                Logior { dst, a, b } => on_bits!(dst, a, b, |x, y| Some(x | y)),
                Logxor { dst, a, b } => on_bits!(dst, a, b, |x, y| Some(x ^ y)),
                Ash { dst, a, b } => put!(dst, fast::shift(at.get(a), at.get(b))),

                Cons { dst, a, b } => just!(at.set(dst, heap.cons(at.get(a), at.get(b)))),
                List { dst, first, count } => {
                    let items = (first..first + count).map(|item| at.get(item));
                    just!(at.set(dst, items.rfold(NIL, |rest, item| heap.cons(item, rest))));
                }
                Car { dst, src } => put!(dst, fast::car(heap, at.get(src))),
                Cdr { dst, src } => put!(dst, fast::cdr(heap, at.get(src))),
                Uncons { car, cdr, src } if let Some(parts) = fast::parts(heap, at.get(src)) => {
                    at.set(car, parts.0);
                    just!(at.set(cdr, parts.1));
                }
                Cadr { dst, src } => put!(dst, fast::nth(heap, Value::fixnum(1), at.get(src))),
                Cddr { dst, src } => {
                    put!(dst, fast::cdr(heap, at.get(src)).and_then(|it| fast::cdr(heap, it)))
                }
                Caddr { dst, src } => put!(dst, fast::nth(heap, Value::fixnum(2), at.get(src))),
                Nth { dst, a, b } => put!(dst, fast::nth(heap, at.get(a), at.get(b))),
                Length { dst, src } => put!(dst, fast::length(heap, at.get(src))),
                Dimension { dst, a, b } => put!(dst, fast::dimension(heap, at.get(a), at.get(b))),
                Assoc { dst, a, b } => put!(dst, fast::assoc(heap, at.get(a), at.get(b))),
                Member { dst, a, b } => put!(dst, fast::member(heap, at.get(a), at.get(b))),
                Get { dst, a, b } => put!(dst, fast::get(heap, at.get(a), at.get(b))),
                Gethash { dst, key, table, both } => match heap.look_up(at.get(table), at.get(key))
                {
                    Ok(found) if !both => just!(at.set(dst, found.into())),
                    Ok(found) => {
                        just!(at.set(dst, self.values(&[found.into(), found.is_some().into()])?))
                    }
                    Err(error) if error.as_fault().is_none() => outside!(Err::<(), _>(error)),
                    Err(_) => {}
                },
                SetCar { cons, src } => done_if!(heap.try_set_car(at.get(cons), at.get(src))),
                SetCdr { cons, src } => done_if!(heap.try_set_cdr(at.get(cons), at.get(src))),
                Element { dst, vector, index, accessor } => {
                    let index = fast::index(heap, at.get(vector), at.get(index), accessor);
                    put!(dst, index.and_then(|index| heap.item(at.get(vector), index)));
                }
                SetElement { src, vector, index, accessor } => {
                    let (vector, index, item) = (at.get(vector), at.get(index), at.get(src));
                    let index = fast::index(heap, vector, index, accessor);
                    done_if!(index.and_then(|index| heap.set_item(vector, index, item)).is_some());
                }
                Cell { dst, array, row } => {
                    let subscripts = [at.get(row), at.get(at.operand() as usize)];
                    let cell = fast::cell(heap, at.get(array), subscripts);
                    let item = cell.and_then(|(all, index)| heap.item(all, index));
                    past_operand!(item.map(|item| at.set(dst, item)));
                }
                SetCell { src, array, row } => {
                    let subscripts = [at.get(row), at.get(at.operand() as usize)];
                    let (cell, item) = (fast::cell(heap, at.get(array), subscripts), at.get(src));
                    past_operand!(cell.and_then(|(all, index)| heap.set_item(all, index, item)));
                }
                Slot { dst, object, index } => {
                    let slots = fast::slots(heap, at.get(object), at.operand());
                    let value = slots.and_then(|slots| slots.get(usize::from(index))?.bound());
                    past_operand!(value.map(|value| at.set(dst, value)));
                }
                SetSlot { src, object, index } => {
                    if fast::slots(heap, at.get(object), at.operand()).is_some() {
                        past_operand!(heap.set_slot(at.get(object), index.into(), at.get(src)));
                    }
                }
                NamedSlot { dst, object, name } => {
                    put!(dst, heap.named_slot(at.get(object), at.get(name)).and_then(Value::bound))
                }
                SetNamedSlot { src, object, name } => {
                    let [object, name, value] = [object, name, src].map(|it| at.get(it));
                    done_if!(heap.set_named_slot(object, name, value).is_some());
                }
                Dispatch { cache } => just!(at = self.enter_method(at, at.get(cache))),
                // With no wildcard here, the jump through the table needs no range check.
                Endp { .. } | Evenp { .. } | CharEqual { .. } | Uncons { .. } | Apply { .. } => {}
                ListValues { .. } | BindAll { .. } | Fail { .. } | Operand { .. } => {}
            }
            outside!(self.run_general_case(*op));
            observed!();
        }
    }

    #[cold]
    #[inline(never)]
    fn handle_interrupts_and_jump(&mut self, to: i32, is_stepping: bool) -> Result<()> {
        self.safe_point()?;
        self.position = self.position.jumped(to);
        if is_stepping { Ok(()) } else { self.observe() }
    }

    #[inline(never)]
    fn make_closure(&mut self, template: Payload, at: Cursor) -> Option<Value> {
        let registers = &self.stack[at.base(&self.stack)..];
        self.heap.close_over(Value::tagged(Tag::Closure, template), registers)
    }
}
