//! Deciding whether one type is within another.
//!
//! The primitive types that two specifiers mention cut all objects into finitely many regions.
//! With a specimen from each region, A is within B if every specimen in A is also in B.

use dashu_ratio::RBig;
use smallvec::SmallVec;

use super::membership::{Predicates, test};
use super::specifier::{Shape, Type, parse};
use crate::objects::{common_subclass, find_class};
use runtime::value::{
    Array, ElementType, Equality, Error, Heap, NIL, Package, Result, T, Value, nested,
};
use runtime::vm::Vm;

/// `None` if the answer depends on a `satisfies` predicate.
pub(crate) fn is_subtype(vm: &mut Vm, subtype: Value, r#type: Value) -> Result<Option<bool>> {
    if let (Type::Class(class), Type::Class(ancestor)) = (parse(vm, subtype)?, parse(vm, r#type)?) {
        return Ok(Some(vm.heap.is_subclass(class, ancestor)));
    }
    let mut answer = Some(true);
    for specimen in specimens(vm, &[subtype, r#type], 0)? {
        let mut escapes = |assumed: bool| {
            Result::Ok(
                test(vm, specimen, subtype, Predicates::Assume(assumed))?
                    && !test(vm, specimen, r#type, Predicates::Assume(!assumed))?,
            )
        };
        if escapes(true)? {
            if escapes(false)? {
                return Ok(Some(false));
            }
            answer = None;
        }
    }
    Ok(answer.or(vm.heap.same(Equality::Equal, subtype, r#type)?.then_some(true)))
}

/// The primitive types that some specifiers are made of.
#[derive(Default)]
struct Mentions {
    classes: Vec<Value>,
    members: Vec<Value>,
    limits: Vec<Value>,
    shapes: Vec<Shape>,
    elements: Vec<ElementType>,
    cars: Vec<Value>,
    cdrs: Vec<Value>,
    complex_parts: Vec<Value>,
}

/// A recursive `cons` type has no end of regions; this bounds how far they are followed.
const CONS_DEPTH_LIMIT: usize = 64;
const SHAPE_LIMIT: usize = 4096;

impl Mentions {
    fn add(&mut self, vm: &mut Vm, specifier: Value) -> Result<()> {
        match parse(vm, specifier)? {
            Type::Class(class) => self.classes.push(class),
            Type::Keyword | Type::StandardChar | Type::Satisfies(_) => {}
            Type::And(parts) | Type::Or(parts) => {
                let parts = vm.heap.to_vec(parts)?;
                vm.heap.root_all(&parts);
                for part in parts {
                    nested(vm, |vm| self.add(vm, part))?;
                }
            }
            Type::Not(part) => nested(vm, |vm| self.add(vm, part))?,
            Type::Member(members) => {
                let members = vm.heap.to_vec(members)?;
                vm.heap.root_all(&members);
                self.members.extend(members);
            }
            Type::Range { low, high, .. } => {
                self.limits.extend([low, high].into_iter().flatten().map(|bound| bound.limit));
            }
            Type::Complex(part) => self.complex_parts.push(part),
            Type::Cons(car, cdr) => {
                self.cars.push(car);
                self.cdrs.push(cdr);
            }
            Type::Array { shape, element, .. } => {
                self.shapes.push(shape);
                self.elements.extend(element);
            }
        }
        Ok(())
    }
}

/// Rooted specimens of every region. `depth` counts the `cons` types around the specifiers.
fn specimens(vm: &mut Vm, specifiers: &[Value], depth: usize) -> Result<Vec<Value>> {
    if depth > CONS_DEPTH_LIMIT {
        return Err(Error::simple("A CONS type is nested too deeply to compare.", &[]));
    }
    let mut mentions = Mentions::default();
    for &specifier in specifiers {
        mentions.add(vm, specifier)?;
    }
    let mut parts = |specifiers: &[Value]| match specifiers {
        [] => Ok(vec![Value::fixnum(1)]),
        _ => distinct_specimens(vm, specifiers, depth + 1),
    };
    let (cars, cdrs) = (parts(&mentions.cars)?, parts(&mentions.cdrs)?);
    let complex_parts = parts(&mentions.complex_parts)?;

    // From here until they are rooted, no Lisp code runs.
    let mut all = mentions.members.clone();
    for &car in &cars {
        all.extend(cdrs.iter().map(|&cdr| vm.heap.cons(car, cdr)));
    }
    for part in complex_parts {
        if vm.heap.exact(part).is_some() {
            all.push(vm.heap.complex(part, part));
        }
    }
    add_atoms(&mut vm.heap, &mentions, &mut all);
    add_reals(&mut vm.heap, &mentions, &mut all);
    add_arrays(&mut vm.heap, &mentions, &mut all);
    add_instances(vm, &mentions.classes, &mut all)?;
    vm.heap.root_all(&all);
    Ok(all)
}

/// One specimen for each way of being in some of the types and not in the others.
fn distinct_specimens(vm: &mut Vm, specifiers: &[Value], depth: usize) -> Result<Vec<Value>> {
    let mut seen = foldhash::HashSet::default();
    let mut distinct = Vec::new();
    for specimen in specimens(vm, specifiers, depth)? {
        let mut answers = Vec::new();
        for &specifier in specifiers {
            for assumed in [false, true] {
                answers.push(test(vm, specimen, specifier, Predicates::Assume(assumed))?);
            }
        }
        // The parts of a complex need a real specimen, where there is one.
        answers.push(vm.heap.exact(specimen).is_some());
        if seen.insert(answers) {
            distinct.push(specimen);
        }
    }
    Ok(distinct)
}

/// Symbols and characters, among them one of each kind that no `member` type lists.
fn add_atoms(heap: &mut Heap, mentions: &Mentions, all: &mut Vec<Value>) {
    let is_unlisted = |value: &Value| !mentions.members.contains(value);
    all.extend([NIL, T, heap.new_symbol("SPECIMEN")]);
    let keyword = heap.new_symbol("SPECIMEN");
    heap.symbol_mut(keyword).package = Package::KEYWORD;
    all.push(keyword);
    all.extend((' '..='~').chain(['\n']).map(Value::from).find(is_unlisted));
    all.extend(('\u{7f}'..).map(Value::from).find(is_unlisted));
}

/// Every kind of real at, and on both sides of, each number that matters.
fn add_reals(heap: &mut Heap, mentions: &Mentions, all: &mut Vec<Value>) {
    if mentions.limits.is_empty() && !mentions.members.iter().any(|&member| heap.is_number(member))
    {
        let (bignum, half) = (heap.integer(u64::MAX), heap.rational(half().relax()));
        all.extend([Value::fixnum(0), bignum, half, 0.0_f32.into(), heap.double(0.0)]);
        return;
    }
    let edges = [Value::MOST_NEGATIVE_FIXNUM, Value::MOST_POSITIVE_FIXNUM].map(Value::fixnum);
    let numbers = edges.iter().chain(&mentions.limits).chain(&mentions.members);
    let mut points = Vec::new();
    for point in numbers.filter_map(|&number| heap.exact(number)).collect::<Vec<_>>() {
        let double = point.to_f64().value();
        let single = double as f32;
        let doubles = [double.next_down(), double, double.next_up(), -0.0];
        all.extend(doubles.into_iter().filter(|x| x.is_finite()).map(|x| heap.double(x)));
        let singles = [single.next_down(), single, single.next_up(), -0.0];
        all.extend(singles.into_iter().filter(|x| x.is_finite()).map(Value::from));
        points.extend([
            (point.ceil() - 1_u8).into(),
            (point.floor() + 1_u8).into(),
            point.canonicalize(),
        ]);
    }
    points.sort();
    points.dedup();
    let between = points.windows(2).flat_map(|pair| {
        let step = (&pair[1] - &pair[0]).min(RBig::ONE) * half();
        [&pair[0] + &step, &pair[1] - &step]
    });
    for point in between.collect::<Vec<_>>().into_iter().chain(points) {
        all.push(heap.rational(point.relax()));
    }
}

fn half() -> RBig {
    RBig::from_parts(1.into(), 2_u8.into())
}

/// Arrays that have dimensions but no elements. They never leave this module.
fn add_arrays(heap: &mut Heap, mentions: &Mentions, all: &mut Vec<Value>) {
    // No specifier can name this size, so it stands for all those that are not mentioned.
    const OTHER: usize = usize::MAX;
    let size = |size: Value| size.as_index().unwrap_or(OTHER);
    let mentioned = mentions.shapes.iter().map(|&shape| match shape {
        Shape::Any => SmallVec::new(),
        Shape::Rank(rank) => SmallVec::from_elem(OTHER, rank),
        Shape::Length(length) => SmallVec::from_elem(length, 1),
        Shape::Dimensions(list) => heap.elements(list).map(size).collect(),
    });
    let mentioned: Vec<SmallVec<[usize; 2]>> = mentioned.collect();
    let unmentioned_rank = mentioned.iter().map(SmallVec::len).max().unwrap_or(0).max(1) + 1;
    let mut shapes =
        vec![SmallVec::from_elem(OTHER, 1), SmallVec::from_elem(OTHER, unmentioned_rank)];
    for shape in mentioned {
        let alike = shapes.iter().filter(|other| other.len() == shape.len()).take(SHAPE_LIMIT);
        let overlap =
            |other: &SmallVec<_>| shape.iter().zip(other).map(|(&a, &b)| a.min(b)).collect();
        let overlaps: Vec<_> = alike.map(overlap).collect();
        shapes.extend(overlaps);
        shapes.push(shape);
        shapes.sort();
        shapes.dedup();
    }
    // Three element types have classes of their own, and one more stands for those not mentioned.
    let mut elements = vec![ElementType::Any, ElementType::Character, ElementType::Bit];
    elements.extend(&mentions.elements);
    let mut every_type = ElementType::OTHERS.into_iter().chain(ElementType::INTEGERS);
    elements.extend(every_type.find(|element| !elements.contains(element)));
    for dimensions in shapes {
        for &element in &elements {
            all.extend([false, true].map(|adjustable| {
                let storage = heap.new_vector(element, []);
                let plain = Array { adjustable, ..Array::simple(&dimensions, storage) };
                heap.new_array(plain)
            }));
        }
    }
}

/// A hollow instance of each class that the other specimens do not cover, and of a subclass that
/// each two such classes could come to have.
fn add_instances(vm: &mut Vm, classes: &[Value], all: &mut Vec<Value>) -> Result<()> {
    let mut covered = Vec::new();
    for name in ["NUMBER", "SEQUENCE", "ARRAY", "SYMBOL", "CHARACTER"] {
        let name = vm.heap.system_symbol(name);
        covered.extend(find_class(vm, name)?);
    }
    let is_open = |&class: &Value| !covered.iter().any(|&root| vm.heap.is_subclass(class, root));
    let mut open: Vec<_> = classes.iter().copied().filter(is_open).collect();
    open.extend(find_class(vm, T)?);
    for (index, &first) in open.iter().enumerate() {
        for &second in &open[index..] {
            if let Some(class) = common_subclass(&mut vm.heap, first, second) {
                all.push(vm.heap.new_instance(class, &[]));
            }
        }
    }
    Ok(())
}
