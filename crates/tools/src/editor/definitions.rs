//! The global definitions that are written in a text, which may be unfinished.

use crate::{Outline, Part, PartKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defined {
    Function,
    Macro,
    Method,
    Variable,
    Constant,
    Structure,
    Class,
    Package,
    /// By a macro whose name begins with `def`.
    Other,
}

#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub kind: Defined,
    pub form: Part<'a>,
    /// A token, a string for a package, or `(setf name)`.
    pub name: Part<'a>,
}

/// In the order of the text.
pub fn definitions<'a>(outline: &'a Outline) -> impl Iterator<Item = Definition<'a>> {
    outline.parts().filter_map(Definition::of)
}

impl<'a> Definition<'a> {
    fn of(form: Part<'a>) -> Option<Definition<'a>> {
        let kind = match form.operator().filter(|name| name.starts_with("def"))?.as_str() {
            "defun" | "defgeneric" => Defined::Function,
            "defmacro" | "define-modify-macro" => Defined::Macro,
            "defmethod" => Defined::Method,
            "defvar" | "defparameter" | "define-symbol-macro" => Defined::Variable,
            "defconstant" => Defined::Constant,
            "defstruct" => Defined::Structure,
            "defclass" | "define-condition" | "deftype" => Defined::Class,
            "defpackage" => Defined::Package,
            _ if is_toplevel(form) => Defined::Other,
            _ => return None,
        };
        let name = form.child(1)?;
        let name = if kind == Defined::Structure { first_of(name) } else { name };
        let is_name = match name.kind() {
            PartKind::Token => true,
            PartKind::String => kind == Defined::Package,
            _ => name.is_form_of(&["setf"]) && name.is_closed(),
        };
        (is_name && !form.is_data()).then_some(Definition { kind, form, name })
    }

    /// The token of the symbol that is defined.
    pub fn token(self) -> Part<'a> {
        self.name.child(1).unwrap_or(self.name)
    }

    pub fn is_variable(self) -> bool {
        matches!(self.kind, Defined::Variable | Defined::Constant)
    }

    pub fn lambda_list(self) -> Option<Part<'a>> {
        let has_one = matches!(self.kind, Defined::Function | Defined::Macro | Defined::Method);
        self.form.children().skip(2).find(|part| part.is_list()).filter(|_| has_one)
    }

    /// Where it ends. One that is never closed is taken to end before the next form in the margin.
    pub fn end(self) -> usize {
        let mut inner = self.form.and_descendants().skip(1);
        let next = inner.find(|&part| !self.form.is_closed() && is_toplevel(part));
        next.map_or(self.form.range().end, |next| next.range().start).max(self.name.range().end)
    }

    /// The tokens that name the slots of a structure or a class.
    pub fn slots(self) -> Vec<Part<'a>> {
        let slots: Vec<_> = match self.kind {
            Defined::Structure => self.form.children().skip(2).collect(),
            Defined::Class if !self.form.is_form_of(&["deftype"]) => {
                self.form.child(3).into_iter().flat_map(Part::children).collect()
            }
            _ => Vec::new(),
        };
        let end = self.end();
        let names = slots.into_iter().map(first_of);
        names.filter(|name| name.kind() == PartKind::Token && name.range().end <= end).collect()
    }

    /// The token of a slot's reader or writer that is called `name`.
    pub fn accessor(self, name: &str) -> Option<Part<'a>> {
        let is_option =
            |it: Part| [":accessor", ":reader", ":writer"].iter().any(|o| it.is_named(o));
        let mut parts = self.form.and_descendants().take_while(|_| self.kind == Defined::Class);
        parts.find(|part| part.is_named(name) && part.previous().is_some_and(is_option))
    }

    /// If this structure defines a function called `name`, the token that the name is made from.
    pub fn origin_of(self, name: &str) -> Option<Part<'a>> {
        let own = self.name.name().filter(|_| self.kind == Defined::Structure)?;
        let options = || self.form.child(1).into_iter().flat_map(Part::children).skip(1);
        if let Some(written) = options().filter_map(|it| it.child(1)).find(|it| it.is_named(name)) {
            return Some(written);
        }
        if [format!("make-{own}"), format!("copy-{own}"), format!("{own}-p")].contains(&name.into())
        {
            return Some(self.name);
        }
        let prefix = match options().find(|&option| first_of(option).is_named(":conc-name")) {
            Some(option) => (option.child(1).filter(|prefix| !prefix.is_named("nil")))
                .map(|prefix| prefix.text().trim_matches(['#', ':', '"']).to_lowercase())
                .unwrap_or_default(),
            None => format!("{own}-"),
        };
        let slot = name.strip_prefix(&prefix)?;
        self.slots().into_iter().find(|written| written.is_named(slot))
    }
}

fn first_of(part: Part) -> Part {
    part.child(0).unwrap_or(part)
}

/// After a form that is never closed, only the margin shows where another begins.
pub(super) fn is_toplevel(part: Part) -> bool {
    part.parent().is_none_or(|around| {
        !around.is_closed() && part.is_list() && part.begins_line() && part.column(1) == 0
    })
}
