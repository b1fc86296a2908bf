//! The printer.

use std::fmt::Write;

use foldhash::HashMap;

use super::print_atom;
use super::print_style::Style;
use super::sharing::{Labelled, find_labelled};
use crate::value::{
    ClassKind, ElementType, Error, Heap, Host, Item, NIL, Named, Object, Result, ScratchMemory,
    Span, Value, sym, too_deep, with_stack_room,
};

/// The text of `value` under the printer variables.
pub fn write(host: &mut dyn Host, value: Value) -> Result<String> {
    let style = Style::current(host.heap());
    Printer::new(Context::Running(host), style, value).run()
}

/// Adds the text that `princ` gives for `value` to `out`, if the value has no parts to print. That
/// runs no Lisp code, so it needs no bindings. Says whether it has.
pub fn princ_atom(out: &mut String, heap: &Heap, value: Value) -> bool {
    atom(out, heap, &Style::with_escapes(heap, false, false), value)
}

/// A short text for a message. It runs no Lisp code, and cuts big or circular values short.
pub fn brief(heap: &Heap, value: Value) -> String {
    const LONGEST: usize = 100;
    if let Some(Object::Bignum(n)) = heap.object(value)
        && n.bits() > 1000
    {
        return format!("#<INTEGER of {} bits>", n.bits());
    }
    let style = Style { length: 10, level: 4, ..Style::STANDARD };
    let text = Printer::new(Context::Inspecting(heap), style, value).run().unwrap_or_default();
    cut_short(&text, LONGEST)
}

/// The first `most` characters of `text`, with dots after them if it has more.
pub fn cut_short(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text.into(),
    }
}

/// Prints a value that has no parts to print, or says that it is not one.
fn atom(out: &mut String, heap: &Heap, style: &Style, value: Value) -> bool {
    if value.is_symbol() {
        print_atom::symbol(out, heap, style, value);
    } else if let Some(n) = value.as_fixnum() {
        match (style.base, style.radix) {
            (10, false) => out.push_str(itoa::Buffer::new().format(n)),
            _ => print_atom::rational(out, style, &n.into(), None),
        }
    } else if let Some(character) = value.as_char() {
        print_atom::character(out, style, character);
    } else if let Some(single) = value.as_single() {
        print_atom::float(out, heap, single);
    } else if let Some(items) = heap.string_items(value) {
        let text = items.iter().map(|item| item.to_char());
        if style.escape { print_atom::delimited(out, '"', text) } else { out.extend(text) }
    } else {
        match heap.object(value) {
            Some(Object::Double(double)) => print_atom::float(out, heap, double),
            Some(Object::Bignum(n)) => print_atom::rational(out, style, &n.to_big(), None),
            Some(Object::Ratio(r)) => {
                let r = r.to_big();
                print_atom::rational(out, style, r.numerator(), Some(r.denominator().as_ibig()))
            }
            Some(Object::Native(native)) => {
                let Some(text) = native.printed(heap, style.escape) else { return false };
                out.push_str(&text);
            }
            _ => return false,
        }
    }
    true
}

enum Context<'a> {
    Running(&'a mut dyn Host),
    /// No `print-object` method is called.
    Inspecting(&'a Heap),
}

impl Context<'_> {
    fn heap(&self) -> &Heap {
        match self {
            Context::Running(host) => host.heap(),
            Context::Inspecting(heap) => heap,
        }
    }

    /// Roots what is still to be printed, since a `print-object` method may cut it loose.
    /// Returns a mark to give to [`Context::release`].
    fn hold(&mut self, values: &[Value]) -> usize {
        let mark = self.heap().root_count();
        if let Context::Running(host) = self {
            host.heap_mut().root_all(values);
        }
        mark
    }

    fn release(&mut self, mark: usize) {
        if let Context::Running(host) = self {
            host.heap_mut().release_roots(mark);
        }
    }
}

/// Why printing stopped.
enum Stop {
    /// The value turned out to be circular, and must be printed again with labels.
    Circular,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Failed(error)
    }
}

type Printed = std::result::Result<(), Stop>;

struct Printer<'a> {
    context: Context<'a>,
    style: Style,
    root: Value,
    out: String,
    scratch: ScratchMemory,
    /// The objects that need a label, each with its number once it has been printed.
    labels: HashMap<Value, Option<usize>>,
    label_count: usize,
    /// How many compound values are open. Unlike the printed depth, it never skips a number.
    nesting: usize,
    has_looked_for_cycles: bool,
}

impl<'a> Printer<'a> {
    fn new(context: Context<'a>, style: Style, root: Value) -> Printer<'a> {
        let (out, scratch, labels, label_count, nesting, has_looked_for_cycles) =
            Default::default();
        Printer {
            context,
            style,
            root,
            out,
            scratch,
            labels,
            label_count,
            nesting,
            has_looked_for_cycles,
        }
    }

    fn run(mut self) -> Result<String> {
        if self.style.circle {
            self.find_labels(Labelled::Shared);
        }
        loop {
            let labelled: Vec<_> = self.labels.keys().copied().collect();
            let mark = self.context.hold(&labelled);
            let printed = self.print(self.root, 0);
            self.context.release(mark);
            match printed {
                Ok(()) => return Ok(self.out),
                Err(Stop::Circular) => self.out.clear(),
                Err(Stop::Failed(error)) => return Err(error),
            }
        }
    }

    fn find_labels(&mut self, which: Labelled) {
        let labelled = find_labelled(self.context.heap(), self.root, which);
        self.labels = labelled.into_iter().map(|object| (object, None)).collect();
        self.has_looked_for_cycles = true;
    }

    /// Looking for cycles is slow, so it waits until the text is suspiciously long or deep.
    fn check_progress(&mut self, depth: usize) -> Printed {
        let Context::Running(heap) = &self.context else { return Ok(()) };
        heap.heap().poll()?;
        heap.heap().reserve(self.out.len())?;
        self.scratch.resize(heap.heap(), self.out.len())?;
        if depth > heap.heap().nesting.limit {
            return Err(too_deep().into());
        }
        if !self.has_looked_for_cycles && (depth > 200 || self.out.len() > 100_000) {
            self.find_labels(Labelled::Circular);
            if !self.labels.is_empty() {
                return Err(Stop::Circular);
            }
        }
        Ok(())
    }

    fn print(&mut self, value: Value, depth: usize) -> Printed {
        self.check_progress(depth)?;
        match self.labels.get_mut(&value) {
            Some(Some(label)) => {
                _ = write!(self.out, "#{label}#");
                return Ok(());
            }
            Some(label) => {
                self.label_count += 1;
                _ = write!(self.out, "#{}=", label.insert(self.label_count));
            }
            None => {}
        }
        if self.atom(value) {
            return Ok(());
        }
        self.nesting += 1;
        let mark = self.context.hold(&[value]);
        let printed = with_stack_room(self.nesting, || self.compound(value, depth));
        self.context.release(mark);
        self.nesting -= 1;
        printed
    }

    fn atom(&mut self, value: Value) -> bool {
        atom(&mut self.out, self.context.heap(), &self.style, value)
    }

    fn compound(&mut self, value: Value, depth: usize) -> Printed {
        match self.context.heap().object(value) {
            Some(Object::Complex(real, imaginary)) => {
                self.out.push_str("#C(");
                self.atom(real);
                self.out.push(' ');
                self.atom(imaginary);
                self.out.push(')');
                Ok(())
            }
            Some(Object::Vector(..) | Object::Array(_)) if self.style.array => {
                self.array(value, depth)
            }
            Some(Object::Instance { .. } | Object::Class(_)) => self.instance(value, depth),
            _ if value.is_cons() => self.list(value, depth),
            _ => self.unreadable(value),
        }
    }

    /// Prints `#` in place of a value that is nested too deeply, and says whether it did.
    fn is_cut_off(&mut self, depth: usize) -> bool {
        self.out.extend((depth >= self.style.level).then_some('#'));
        depth >= self.style.level
    }

    /// Prepares for the item at `index`, and says whether it is to be printed.
    fn has_room_for(&mut self, index: usize) -> bool {
        self.out.extend((index > 0).then_some(' '));
        self.out.extend((index >= self.style.length).then_some("..."));
        index < self.style.length
    }

    fn list(&mut self, list: Value, depth: usize) -> Printed {
        let template = match &mut self.context {
            Context::Running(host) if host.heap().origin(list) == Some(Span::BACKQUOTE) => {
                (host.syntax_hooks().backquote_template)(host.heap_mut(), list)
            }
            _ => None,
        };
        let template = template.filter(|_| self.labels.is_empty());
        if let Some((prefix, form)) = template.map(|it| ("`", it)).or(self.abbreviation(list)) {
            self.out.push_str(prefix);
            self.style.level = self.style.level.saturating_add(usize::from(depth < 100));
            let printed = self.print(form, depth + 1);
            self.style.level -= usize::from(depth < 100);
            return printed;
        }
        if self.is_cut_off(depth) {
            return Ok(());
        }
        self.out.push('(');
        let mut rest = list;
        for index in 0.. {
            match self.context.heap().uncons(rest) {
                Some((item, more)) if index == 0 || !self.labels.contains_key(&rest) => {
                    if !self.has_room_for(index) {
                        break;
                    }
                    let mark = self.context.hold(&[more]);
                    self.print(item, depth + 1)?;
                    self.context.release(mark);
                    rest = more;
                }
                _ if rest.is_nil() => break,
                _ => {
                    self.out.push_str(" . ");
                    self.print(rest, depth + 1)?;
                    break;
                }
            }
        }
        self.out.push(')');
        Ok(())
    }

    fn abbreviation(&self, list: Value) -> Option<(&'static str, Value)> {
        let heap = self.context.heap();
        let (operator, rest) = heap.uncons(list)?;
        match (operator, heap.uncons(rest).filter(|_| !self.labels.contains_key(&rest))?) {
            (sym::QUOTE, (form, NIL)) if self.style.pretty => Some(("'", form)),
            (sym::FUNCTION, (form, NIL)) if self.style.pretty => Some(("#'", form)),
            (sym::UNQUOTE, (form, NIL)) => Some((",", form)),
            (sym::UNQUOTE_SPLICING, (form, NIL)) => Some((",@", form)),
            _ => None,
        }
    }

    fn array(&mut self, array: Value, depth: usize) -> Printed {
        let heap = self.context.heap();
        let mut dimensions = heap.dimensions(array).unwrap_or_default();
        if let Some(items) = heap.vector_items(array) {
            if heap.element_type(array) == Some(ElementType::Bit) {
                self.out.push_str("#*");
                let bits = items
                    .iter()
                    .map(|bit| if bit == Item::Value(Value::fixnum(0)) { '0' } else { '1' });
                self.out.extend(bits);
                return Ok(());
            }
            dimensions[0] = items.len();
        }
        if self.is_cut_off(depth) {
            return Ok(());
        }
        let element = self.context.heap().element_type(array).unwrap_or(ElementType::Any);
        // Rows that are not there cannot show how long they would be.
        let is_shape_hidden = dimensions.split_last().is_some_and(|(_, outer)| outer.contains(&0));
        if self.style.readably && (element != ElementType::Any || is_shape_hidden) {
            return self.typed_array(array, element, &dimensions, depth);
        }
        match dimensions.len() {
            1 => self.out.push('#'),
            rank => _ = write!(self.out, "#{rank}A"),
        }
        // An array of no dimensions has no row to count as a level, and may hold itself.
        self.rows(array, &dimensions, 0, depth + usize::from(dimensions.is_empty()))
    }

    /// Prints `#A(dimensions type . contents)`, SBCL's syntax for keeping the element type.
    fn typed_array(
        &mut self,
        array: Value,
        element: ElementType,
        dimensions: &[usize],
        depth: usize,
    ) -> Printed {
        let Context::Running(host) = &mut self.context else { return self.unreadable(array) };
        let sizes: Vec<_> = dimensions.iter().map(|&size| size.into()).collect();
        let parts = [host.heap_mut().list(&sizes), host.heap_mut().element_specifier(element)];
        self.context.hold(&parts);
        self.out.push_str("#A(");
        for part in parts {
            self.print(part, depth + 1)?;
            self.out.push(' ');
        }
        self.out.push_str(". ");
        let start = self.out.len();
        self.rows(array, dimensions, 0, depth + 1)?;
        if dimensions.is_empty() {
            self.out.push(')');
        } else {
            self.out.replace_range(start - ". ".len()..=start, "");
        }
        Ok(())
    }

    /// Prints the part of an array that begins at the row-major index `start`.
    fn rows(&mut self, array: Value, dimensions: &[usize], start: usize, depth: usize) -> Printed {
        let Some((&count, inner)) = dimensions.split_first() else {
            let heap = self.context.heap();
            match heap.array_items(array).and_then(|items| items.get(start)) {
                Some(Item::Double(double)) => print_atom::float(&mut self.out, heap, double),
                Some(Item::Integer(n)) => {
                    print_atom::rational(&mut self.out, &self.style, &n.into(), None);
                }
                item => return self.print(item.and_then(Item::immediate).into(), depth),
            }
            return Ok(());
        };
        if self.is_cut_off(depth) {
            return Ok(());
        }
        self.out.push('(');
        let stride = inner.iter().fold(1, |stride: usize, &size| stride.saturating_mul(size));
        for index in 0..count {
            self.check_progress(depth)?;
            if !self.has_room_for(index) {
                break;
            }
            self.rows(array, inner, start + index * stride, depth + 1)?;
        }
        self.out.push(')');
        Ok(())
    }

    fn instance(&mut self, instance: Value, depth: usize) -> Printed {
        if let Context::Running(host) = &mut self.context {
            let text = host.call_named(Named::PrintInstance, &[instance])?;
            if let Some(text) = host.heap().text(text) {
                self.out.push_str(&text);
                return Ok(());
            }
        }
        let heap = self.context.heap();
        let structure = heap.instance(instance).and_then(|(class, slots)| {
            let class = heap.class(class).filter(|class| class.kind == ClassKind::Structure)?;
            Some((class.name, class.slot_names.clone(), slots.to_vec()))
        });
        let Some((name, slot_names, slots)) = structure else { return self.unreadable(instance) };
        if self.is_cut_off(depth) {
            return Ok(());
        }
        self.context.hold(&slots);
        self.context.hold(&slot_names);
        self.out.push_str("#S(");
        let escaping = Style { escape: true, ..self.style };
        print_atom::symbol(&mut self.out, self.context.heap(), &escaping, name);
        for (index, (slot_name, value)) in slot_names.into_iter().zip(slots).enumerate() {
            self.out.extend((index == 0).then_some(' '));
            if !self.has_room_for(index) {
                break;
            }
            self.out.push(':');
            let plain = Style { escape: false, ..self.style };
            print_atom::symbol(&mut self.out, self.context.heap(), &plain, slot_name);
            self.out.push(' ');
            self.print(value, depth + 1)?;
        }
        self.out.push(')');
        Ok(())
    }

    fn unreadable(&mut self, value: Value) -> Printed {
        if self.style.readably {
            let error =
                Error::plain("PRINT-NOT-READABLE", "The object cannot be printed readably.");
            return Err(error.with_slot("OBJECT", value).into());
        }
        let heap = self.context.heap();
        let description = print_atom::unreadable(heap, value, |part| brief(heap, part));
        _ = write!(self.out, "#<{description}>");
        Ok(())
    }
}
