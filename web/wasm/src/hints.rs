//! Advice for a function that is undefined because the file that has it was not loaded.

use std::cell::{Cell, RefCell};

use super::project::Project;
use runtime::vm::Vm;
use tools::{Outline, Reporter};

const DEFINERS: [&str; 4] = ["defun", "defmacro", "defgeneric", "defmethod"];

struct Unloaded {
    name: String,
    text: String,
}

thread_local! {
    static UNLOADED: RefCell<Vec<Unloaded>> = RefCell::default();
    static USUAL_ADVICE: Cell<fn(&str) -> Option<String>> = Cell::new(|_| None);
}

pub(super) fn install(vm: &mut Vm) {
    USUAL_ADVICE.set(std::mem::replace(&mut vm.state::<Reporter>().where_to_find, where_to_find));
}

/// Takes each Lisp file of `project` that is not among `loaded` for a place to look in.
pub(super) fn set_unloaded(project: &Project, loaded: &[String]) {
    let others = project.lisp_files().filter(|(name, _)| !loaded.contains(name));
    let others = others.map(|(name, text)| Unloaded { name: name.clone(), text: text.clone() });
    UNLOADED.set(others.collect());
}

fn defines(text: &str, function: &str) -> bool {
    let outline = Outline::new(text);
    let definitions = outline.parts().filter(|it| it.is_form_of(&DEFINERS) && !it.is_data());
    definitions.filter_map(|definition| definition.child(1)).any(|name| name.is_named(function))
}

fn where_to_find(function: &str) -> Option<String> {
    let hint = UNLOADED.with_borrow(|files| {
        let Unloaded { name, .. } = files.iter().find(|file| defines(&file.text, function))?;
        Some(format!("`{function}` is in {name}, which is not loaded: use `(load {name:?})`"))
    });
    hint.or_else(|| USUAL_ADVICE.get()(function))
}
