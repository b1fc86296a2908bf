//! Words and the collector.

use crate::value::bytecode::Op;
use crate::value::space::GRANULE;
use crate::value::{Collection, ElementType, Heap, NIL, Roots, Value};

#[test]
fn values_and_instructions_are_one_word() {
    assert_eq!(size_of::<Value>(), 8);
    assert_eq!(size_of::<Op>(), 8);
}

#[test]
fn fixnums_end_where_the_word_does() {
    for edge in [Value::MOST_POSITIVE_FIXNUM, Value::MOST_NEGATIVE_FIXNUM] {
        assert_eq!(Value::try_fixnum(edge).and_then(Value::as_fixnum), Some(edge));
        assert_eq!(Value::try_fixnum(edge + edge.signum()), None);
    }
}

fn collect(heap: &mut Heap, kind: Collection, values: &[Value]) {
    let mut work = Roots { values: values.to_vec(), ..Roots::default() };
    heap.begin_collection(kind, &mut work);
    heap.collect(kind, work);
}

#[test]
fn a_cycle_is_freed_and_its_conses_are_reused() {
    let mut heap = Heap::new(64 << 20, false);
    let kept = heap.list(&[Value::fixnum(1), Value::fixnum(2)]);
    collect(&mut heap, Collection::Full, &[kept]);
    let baseline = heap.live_bytes();

    let cycle = heap.cons(NIL, NIL);
    heap.set_cdr(cycle, cycle).unwrap();
    collect(&mut heap, Collection::Full, &[kept, cycle]);
    assert_eq!(heap.live_bytes(), baseline + GRANULE);
    collect(&mut heap, Collection::Full, &[kept]);
    assert_eq!(heap.live_bytes(), baseline);

    assert_eq!(heap.cons(NIL, NIL), cycle);
    assert_eq!(heap.to_vec(kept).unwrap(), [Value::fixnum(1), Value::fixnum(2)]);
}

#[test]
#[should_panic = "a freed object was still in use"]
fn stress_keeps_what_an_old_vector_has_come_to_hold_and_poisons_the_rest() {
    let mut heap = Heap::new(64 << 20, true);
    let old = heap.new_vector(ElementType::Any, [NIL; 300]);
    collect(&mut heap, Collection::Full, &[old]);
    let (young, garbage) = (heap.new_string("young"), heap.cons(NIL, NIL));
    heap.set_item(old, 299, young).unwrap();
    collect(&mut heap, Collection::Partial, &[]);
    assert_eq!(heap.text(young).unwrap(), "young");
    collect(&mut heap, Collection::Partial, &[garbage]);
}
