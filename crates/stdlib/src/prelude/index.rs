//! Finding the prelude's definitions without reading it: each starts in column 0. A test holds
//! what this finds against what the reader does.

use memchr::{memchr_iter, memmem};

use runtime::value::Namespace;

/// A name that the form at `offset` defines.
pub(super) struct Entry<'a> {
    pub name: &'a str,
    pub definer: &'a str,
    pub namespace: Namespace,
    pub offset: usize,
}

pub(super) fn scan(text: &str, mut note: impl FnMut(Entry)) {
    let later = memmem::find_iter(text.as_bytes(), "\n(").map(|newline| newline + 1);
    let mut starts = text.starts_with('(').then_some(0).into_iter().chain(later).peekable();
    while let Some(offset) = starts.next() {
        let form = &text[offset + 1..starts.peek().copied().unwrap_or(text.len())];
        let definer = leading_name(form);
        let Some(namespace) = namespace_of(definer) else { continue };
        let mut note = |name: &str, namespace| note(Entry { name, definer, namespace, offset });
        note(leading_name(form[definer.len()..].trim_start()), namespace);
        if matches!(definer, "defclass" | "define-condition") {
            for option in memchr_iter(b':', form.as_bytes()).map(|colon| &form[colon + 1..]) {
                let kind @ ("reader" | "accessor") = leading_name(option) else { continue };
                let name = leading_name(option[kind.len()..].trim_start());
                note(name, Namespace::Function);
                if kind == "accessor" {
                    note(&format!("(setf {name})"), Namespace::Function);
                }
            }
        }
    }
}

fn namespace_of(definer: &str) -> Option<Namespace> {
    Some(match definer {
        "defun" | "defgeneric" | "defmethod" => Namespace::Function,
        "defmacro" | "define-modify-macro" => Namespace::Macro,
        "define-compiler-macro" => Namespace::CompilerMacro,
        "defvar" | "defparameter" | "defconstant" => Namespace::Variable,
        "defsetf" | "define-setf-expander" => Namespace::Place,
        "deftype" | "defclass" | "define-condition" => Namespace::Type,
        _ => return None,
    })
}

/// The symbol or `(setf symbol)` that `text` begins with.
fn leading_name(text: &str) -> &str {
    let end = match text.starts_with('(') {
        true => text.bytes().position(|byte| byte == b')').map(|end| end + 1),
        false => text.bytes().position(|byte| byte.is_ascii_whitespace() || byte == b')'),
    };
    &text[..end.unwrap_or(text.len())]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bundle::Bundle;
    use crate::standard_vm;
    use runtime::syntax::Reader;
    use runtime::value::{Heap, Source, Value};
    use runtime::vm::{Settings, Vm};

    /// The offset of a form, a symbol that it defines, and as what.
    type Found = (usize, Value, Namespace);

    fn scanned(vm: &mut Vm, text: &str) -> Vec<Found> {
        let mut found = Vec::new();
        scan(text, |entry| {
            found.push((entry.offset, vm.heap.library_symbol(entry.name), entry.namespace));
        });
        found
    }

    fn read(vm: &mut Vm, text: &str) -> Vec<Found> {
        let (name, text) = (String::new(), text.to_string().into());
        let input = vm.open_source(Source { name, text, is_library: true });
        let mut found = Vec::new();
        while let Some((form, span)) =
            vm.reading_our_own(|vm| Reader::new(vm, input).read_with_span()).unwrap()
        {
            let offset = span.unwrap().start as usize;
            let names = defined_by(&mut vm.heap, form).into_iter();
            found.extend(names.map(|(symbol, namespace)| (offset, symbol, namespace)));
        }
        found
    }

    fn defined_by(heap: &mut Heap, form: Value) -> Vec<(Value, Namespace)> {
        let parts = heap.to_vec(form).unwrap();
        let definer = heap.name(parts[0]).to_lowercase();
        let namespace =
            namespace_of(&definer).unwrap_or_else(|| panic!("a `{definer}` would never be loaded"));
        let base_of_setter = heap.elements(parts[1]).nth(1);
        let name = base_of_setter.map_or(parts[1], |base| heap.setf_symbol(base));
        let mut names = vec![(name, namespace)];
        if matches!(&*definer, "defclass" | "define-condition") {
            for slot in heap.to_vec(parts[3]).unwrap() {
                let options: Vec<_> = heap.elements(slot).skip(1).collect();
                for &[key, name] in options.as_chunks().0 {
                    match heap.keyword_name(key) {
                        Some("READER" | "WRITER") => names.push((name, Namespace::Function)),
                        Some("ACCESSOR") => names.extend(
                            [name, heap.setf_symbol(name)].map(|n| (n, Namespace::Function)),
                        ),
                        _ => {}
                    }
                }
            }
        }
        names
    }

    #[test]
    fn the_index_is_what_the_reader_finds() {
        let vm = &mut standard_vm(Settings::default());
        let all = vm.state::<super::super::Definitions>().0.clone();
        let mut files: Vec<_> = all.iter().map(|found| found.source).collect();
        files.dedup();
        let is_indexed = |name: &str| name.starts_with("prelude/");
        assert_eq!(
            files.len(),
            Bundle::of(vm).names().iter().filter(|name| is_indexed(name)).count()
        );
        for number in files {
            let file = vm.heap.source(number).clone();
            let indexed = all.iter().filter(|found| found.source == number);
            let indexed: Vec<_> = indexed.map(|d| (d.offset, d.symbol, d.namespace)).collect();
            assert_eq!(indexed, read(vm, &file.text), "{}", file.name);
            let from_windows = file.text.replace('\n', "\r\n");
            assert_eq!(scanned(vm, &from_windows), read(vm, &from_windows), "{}", file.name);
        }
    }

    #[test]
    fn a_definition_may_begin_a_file_and_break_its_lines_anywhere() {
        let vm = &mut standard_vm(Settings::default());
        let text = "(defclass\r\n box ()\r\n ((lid :accessor\r\n  lid)))\r\n(defvar *box*)";
        assert_eq!(scanned(vm, text).len(), 4);
        assert_eq!(scanned(vm, text), read(vm, text));
    }
}
