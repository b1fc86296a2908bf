//! Following a program into the files that it loads.

use super::forms::{quoted, subforms};
use super::reading::{Checking, Survey, attempt};
use runtime::value::{Source, Value};
use runtime::vm::Vm;
use stdlib::bundle::Bundle;
use stdlib::files;

impl Survey {
    pub(super) fn already_loaded(&self, vm: &mut Vm, source: &Source) -> Checking<Option<u32>> {
        if self.watch.is_none() {
            return Ok(None);
        }
        let truename = truename(vm, source)?;
        let name = full_name(vm, source, truename);
        Ok(self.loaded.iter().find(|(_, loaded)| *loaded == name).map(|&(number, _)| number))
    }

    /// If `call` is one of `load`, of `require`, or of a function with such a name, this reads the
    /// files that are named in `form`. It gives false for a `load` of a file that cannot be known.
    pub(super) fn follow_load(&mut self, vm: &mut Vm, call: Value, form: Value) -> Checking<bool> {
        let operator = vm.heap.uncons(call).map(|(operator, _)| operator).filter(|o| o.is_symbol());
        let name = operator.map_or("", |operator| vm.heap.name(operator));
        let (is_load, is_module) = (name == "LOAD", name == "REQUIRE");
        if !name.starts_with("LOAD") && !name.starts_with("REQUIRE") {
            return Ok(true);
        }
        let literal = |part: Value| {
            let name = quoted(&vm.heap, part).unwrap_or(part);
            let is_name = (is_load || is_module)
                && name.is_symbol()
                && (name != part || vm.heap.is_keyword(name));
            if is_name { Some(vm.heap.name(name).to_lowercase()) } else { vm.heap.text(name) }
        };
        let mut is_known = !is_load || vm.heap.elements(call).nth(1).and_then(literal).is_some();
        let names: Vec<_> = subforms(&vm.heap, form).filter_map(literal).collect();
        for name in names {
            if is_module && files::is_provided(&mut vm.heap, &name) {
                continue;
            }
            let bundle = Bundle::of(vm);
            let ours = |file: String| {
                Some(Source { text: bundle.text(&file)?, name: file, is_library: false })
            };
            let module = ours(format!("{name}.lisp")).filter(|_| is_module);
            let on_disk = if module.is_none() { source_on_disk(vm, &name)? } else { None };
            let is_on_disk = on_disk.is_some();
            let source = module.or(on_disk).or_else(|| ours(name).filter(|_| is_load));
            is_known |= source.is_some();
            let Some(source) = source else { continue };
            let truename = truename(vm, &source)?;
            let full_name = full_name(vm, &source, truename);
            if !self.seen.contains(&full_name) {
                let number = self.file(vm, source)?;
                self.loaded.extend(is_on_disk.then_some((number, full_name)));
            }
        }
        Ok(is_known)
    }
}

pub(super) fn truename(vm: &mut Vm, source: &Source) -> Checking<Option<Value>> {
    let name = vm.heap.new_string(&source.name);
    attempt(vm, |vm| files::truename_of(vm, name))
}

/// The same text for every path to one file.
pub(super) fn full_name(vm: &Vm, source: &Source, truename: Option<Value>) -> String {
    let name = truename.and_then(|truename| files::namestring(&vm.heap, truename));
    name.unwrap_or_else(|| source.name.clone())
}

pub fn is_lisp_file(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    ["lisp", "lsp", "cl"].iter().any(|ours| extension.eq_ignore_ascii_case(ours))
}

/// The Lisp file that `(load name)` would read.
fn source_on_disk(vm: &mut Vm, name: &str) -> Checking<Option<Source>> {
    let name = vm.heap.new_string(name);
    let found = attempt(vm, |vm| files::source_pathname(vm, name))?;
    let Some(name) = found
        .and_then(|pathname| files::namestring(&vm.heap, pathname))
        .filter(|name| is_lisp_file(name))
    else {
        return Ok(None);
    };
    let text = attempt(vm, |vm| files::source_text(vm, &name))?;
    Ok(text.map(|text| Source { name, text: text.into(), is_library: false }))
}
