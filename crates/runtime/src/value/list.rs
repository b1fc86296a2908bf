//! Building and walking lists. No walk here can loop for ever on a circular list.

use super::{Error, Heap, NIL, Result, Tag, Value};

/// A place in a list. It holds no borrow, so the heap may change between steps.
#[derive(Clone, Copy)]
pub struct ListCursor {
    /// The part of the list that has not been visited.
    pub rest: Value,
    steps: usize,
    /// The number of steps at which to think about a cycle again.
    checkpoint: usize,
}

const FIRST_CHECKPOINT: usize = 1024;

impl ListCursor {
    pub fn new(list: Value) -> ListCursor {
        ListCursor { rest: list, steps: 0, checkpoint: FIRST_CHECKPOINT }
    }

    /// The next element. A dotted or circular list is a `type-error`.
    #[inline(always)]
    pub fn next(&mut self, heap: &Heap) -> Result<Option<Value>> {
        match self.next_of_dotted(heap)? {
            None if self.rest.is_true() => Err(improper(self.rest, self.steps)),
            item => Ok(item),
        }
    }

    /// The next element of a list that may end in any atom, which is then left in `rest`.
    #[inline(always)]
    pub fn next_of_dotted(&mut self, heap: &Heap) -> Result<Option<Value>> {
        let Some((item, rest)) = heap.uncons(self.rest) else { return Ok(None) };
        self.steps += 1;
        if self.steps == self.checkpoint {
            self.checkpoint = next_checkpoint(heap, self.rest, self.steps)?;
        }
        self.rest = rest;
        Ok(Some(item))
    }

    /// Moves past elements that pass `test`, and counts them. It may stop before the last of them.
    #[inline(always)]
    pub fn skip_while(&mut self, heap: &Heap, test: impl Fn(Value) -> bool) -> usize {
        let (rest, passed) = heap.skip_while(self.rest, self.checkpoint - self.steps - 1, test);
        (self.rest, self.steps) = (rest, self.steps + passed);
        passed
    }
}

/// A list that grows at its end. It is not rooted and takes no write barrier, so no Lisp code may
/// run until it is finished.
#[derive(Default)]
pub struct ListBuilder {
    head: Value,
    last: Value,
}

impl ListBuilder {
    #[inline(always)]
    pub fn push(&mut self, heap: &mut Heap, item: Value) {
        let cons = heap.cons(item, NIL);
        self.end_with(heap, cons);
        self.last = cons;
    }

    /// Adds the elements that `cursor` has yet to visit, but no more than `most`. A dotted end is
    /// left in the cursor.
    #[inline]
    pub fn push_from(
        &mut self,
        heap: &mut Heap,
        cursor: &mut ListCursor,
        most: usize,
    ) -> Result<()> {
        let end = cursor.steps.saturating_add(most);
        while cursor.steps < end
            && let Some(item) = cursor.next_of_dotted(heap)?
        {
            self.push(heap, item);
            self.push_row(heap, cursor, end.min(cursor.checkpoint - 1) - cursor.steps);
        }
        Ok(())
    }

    /// Copies up to `most` more elements into the free run that the last cons was just cut from.
    /// A cons is two words, so the word before each new one is the cdr of the one before. That cdr
    /// and the new car are written together, and only the final cdr is set to NIL.
    #[inline(always)]
    fn push_row(&mut self, heap: &mut Heap, cursor: &mut ListCursor, most: usize) {
        let (run, words) = (&mut heap.space.conses, &mut heap.space.words[..]);
        let row = &mut (run.next..run.next + 2 * most.min((run.end - run.next) / 2)).step_by(2);
        let (mut rest, mut last) = (cursor.rest, self.last.slot());
        while rest.is_cons()
            && let Some(place) = row.next()
            && let Some(&[item, more]) = words.get(rest.slot()..rest.slot() + 2)
        {
            words[place - 1..=place]
                .copy_from_slice(&[Value::tagged(Tag::Cons, place as u32), item]);
            (rest, last) = (more, place);
        }
        words[last + 1] = NIL;
        (cursor.rest, cursor.steps) = (rest, cursor.steps + (last + 2 - run.next) / 2);
        (run.next, self.last) = (last + 2, Value::tagged(Tag::Cons, last as u32));
    }

    #[inline(always)]
    fn end_with(&mut self, heap: &mut Heap, tail: Value) {
        if self.last.is_nil() {
            self.head = tail;
        } else {
            heap.space.words[self.last.slot() + 1] = tail;
        }
    }

    pub fn finish(self) -> Value {
        self.head
    }

    /// Ends the list with `tail` in place of NIL.
    #[inline]
    pub fn finish_with(mut self, heap: &mut Heap, tail: Value) -> Value {
        self.end_with(heap, tail);
        self.head
    }
}

#[cold]
fn improper(end: Value, elements_before: usize) -> Error {
    let error = Error::wrong_type(end, "list");
    if elements_before == 0 {
        return error;
    }
    error.with_help(
        "it ends a dotted list, which `cons` and `append` make if their last argument \
         is not a list",
    )
}

/// A walk may go round a cycle for as many steps as the heap has conses, as `mapcar` does beside
/// a proper list. That number is fixed early, since a walk that copies makes the heap grow too.
#[cold]
fn next_checkpoint(heap: &Heap, rest: Value, steps: usize) -> Result<usize> {
    let mut tails = std::iter::successors(Some(rest), |&tail| Some(heap.uncons(tail)?.1));
    if steps > FIRST_CHECKPOINT && tails.nth(heap.most_conses() + 1).is_some() {
        return Err(circular(rest));
    }
    Ok(steps + heap.most_conses())
}

#[cold]
pub(super) fn circular(list: Value) -> Error {
    Error::wrong_type(list, "(and list (satisfies list-length))")
        .saying("The list is circular, so it has no end.", &[])
}

/// Where the payload of a cons's cdr lies among its four half words.
const CDR_PAYLOAD: usize = if cfg!(target_endian = "little") { 3 } else { 2 };

impl Heap {
    /// What is left of `list` after at most `most` elements that pass `test`, and their number.
    #[inline(always)]
    pub(crate) fn skip_while(
        &self,
        list: Value,
        most: usize,
        test: impl Fn(Value) -> bool,
    ) -> (Value, usize) {
        let (mut rest, mut place, mut left) = (list, list.slot(), most);
        while left > 0
            && rest.is_cons()
            && let Some(cons) = self.space.words.get(place..place + 2)
        {
            // Each step waits for the next place. Loading that alone saves it a shift.
            let next = bytemuck::cast_slice::<_, u32>(cons)[CDR_PAYLOAD];
            if !test(cons[0]) {
                break;
            }
            (rest, place, left) = (cons[1], next as usize, left - 1);
        }
        (rest, most - left)
    }

    #[inline(always)]
    pub fn car(&self, list: Value) -> Result {
        self.uncons(list).map_or_else(|| list.expect_list(), |(car, _)| Ok(car))
    }

    #[inline(always)]
    pub fn cdr(&self, list: Value) -> Result {
        self.uncons(list).map_or_else(|| list.expect_list(), |(_, cdr)| Ok(cdr))
    }

    #[inline]
    pub fn list(&mut self, items: &[Value]) -> Value {
        self.list_with_tail(items, NIL)
    }

    #[inline]
    pub fn list_with_tail(&mut self, items: &[Value], tail: Value) -> Value {
        items.iter().rfold(tail, |rest, &item| self.cons(item, rest))
    }

    /// The elements of a proper list.
    pub fn to_vec(&self, list: Value) -> Result<Vec<Value>> {
        let mut items = Vec::with_capacity(self.list_length(list)?);
        items.extend(self.elements(list));
        Ok(items)
    }

    /// The length of a proper list.
    #[inline]
    pub fn list_length(&self, list: Value) -> Result<usize> {
        let mut cursor = ListCursor::new(list);
        while cursor.next(self)?.is_some() {}
        Ok(cursor.steps)
    }

    /// The elements of a list whose shape is known. It stops quietly at a dotted or circular end.
    #[inline]
    pub fn elements(&self, list: Value) -> impl Iterator<Item = Value> {
        let mut cursor = ListCursor::new(list);
        std::iter::from_fn(move || cursor.next_of_dotted(self).ok().flatten())
    }

    /// The cons whose car is the value of `indicator` in a property list.
    #[inline]
    pub fn find_property(&self, plist: Value, indicator: Value) -> Result<Option<Value>> {
        let mut cursor = ListCursor::new(plist);
        while let Some(key) = cursor.next(self)? {
            let cell = cursor.rest;
            if cursor.next(self)?.is_none() {
                return Err(Error::wrong_type(cell, "cons")
                    .saying("The property list ~S has an odd number of elements.", &[plist]));
            }
            if key == indicator {
                return Ok(Some(cell));
            }
        }
        Ok(None)
    }

    /// Sets a property, and returns the list, which may have a new head.
    pub fn put_property(&mut self, plist: Value, indicator: Value, value: Value) -> Result {
        match self.find_property(plist, indicator)? {
            Some(cell) => self.set_car(cell, value).map(|()| plist),
            None => Ok(self.list_with_tail(&[indicator, value], plist)),
        }
    }
}

impl Default for Value {
    fn default() -> Value {
        NIL
    }
}
