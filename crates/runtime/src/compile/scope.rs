//! Lexical environments. They are Lisp lists, so that macros can take them as `&environment`.

use super::tree::{ExitId, VariableId};
use crate::value::{Heap, NIL, Value, sym};

/// A list of `(name kind . data)`, the innermost first.
#[derive(Clone, Copy)]
pub struct Scope(pub Value);

#[derive(Clone, Copy)]
pub(super) enum VariableMeaning {
    Lexical(VariableId),
    Special,
    Macro(Value),
}

#[derive(Clone, Copy)]
pub(super) enum OperatorMeaning {
    Function(VariableId),
    Macro(Value),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Lexical,
    Special,
    SymbolMacro,
    Function,
    Macro,
    Block,
    Tag,
    NotInline,
    /// Lies over a user's local definition of a standard name, which our own forms pass by.
    Redefinition,
}

impl Kind {
    fn code(self) -> Value {
        Value::fixnum(self as i64)
    }
}

impl Scope {
    pub const GLOBAL: Scope = Scope(NIL);

    /// The new scope is rooted, until the compiler releases its roots.
    fn with(self, heap: &mut Heap, name: Value, kind: Kind, data: Value) -> Scope {
        let entry = heap.list_with_tail(&[name, kind.code()], data);
        let entries = heap.cons(entry, self.0);
        Scope(heap.root(entries))
    }

    /// The kind and data of each entry for `name`.
    fn entries(self, heap: &Heap, name: Value) -> impl Iterator<Item = (Value, Value)> {
        let entries = heap.elements(self.0).filter_map(|entry| heap.uncons(entry));
        entries
            .filter(move |&(key, _)| heap.eql(key, name))
            .filter_map(|(_, rest)| heap.uncons(rest))
    }

    pub(super) fn with_variable(self, heap: &mut Heap, name: Value, is: VariableMeaning) -> Scope {
        match is {
            VariableMeaning::Lexical(id) => self.with(heap, name, Kind::Lexical, id.into()),
            VariableMeaning::Special => self.with(heap, name, Kind::Special, NIL),
            VariableMeaning::Macro(form) => self.with(heap, name, Kind::SymbolMacro, form),
        }
    }

    pub(super) fn variable(self, heap: &Heap, name: Value) -> Option<VariableMeaning> {
        self.entries(heap, name).find_map(|(kind, data)| match kind {
            _ if kind == Kind::Lexical.code() => data.as_index().map(VariableMeaning::Lexical),
            _ if kind == Kind::Special.code() => Some(VariableMeaning::Special),
            _ => (kind == Kind::SymbolMacro.code()).then_some(VariableMeaning::Macro(data)),
        })
    }

    /// The innermost lexical variable whose name is in a package, as a macro's own are not.
    pub(super) fn innermost(self, heap: &Heap) -> Option<VariableId> {
        heap.elements(self.0).find_map(|entry| {
            let (name, rest) = heap.uncons(entry)?;
            let (_, id) = heap.uncons(rest).filter(|&(kind, _)| kind == Kind::Lexical.code())?;
            id.as_index().filter(|_| heap.symbol(name).package.is_true())
        })
    }

    pub(super) fn with_operator(
        self,
        heap: &mut Heap,
        name: Value,
        meaning: OperatorMeaning,
        is_library: bool,
    ) -> Scope {
        let scope = match meaning {
            OperatorMeaning::Function(id) => self.with(heap, name, Kind::Function, id.into()),
            OperatorMeaning::Macro(expander) => self.with(heap, name, Kind::Macro, expander),
        };
        let is_redefinition = heap.symbol(name).is_standard && !is_library;
        if is_redefinition { scope.with(heap, name, Kind::Redefinition, NIL) } else { scope }
    }

    pub(super) fn operator(
        self,
        heap: &Heap,
        name: Value,
        is_library: bool,
    ) -> Option<OperatorMeaning> {
        let mut entries = self.entries(heap, name);
        loop {
            match entries.next()? {
                (kind, _) if kind == Kind::Redefinition.code() && is_library => _ = entries.next(),
                (kind, id) if kind == Kind::Function.code() => {
                    return id.as_index().map(OperatorMeaning::Function);
                }
                (kind, data) if kind == Kind::Macro.code() => {
                    return Some(OperatorMeaning::Macro(data));
                }
                _ => {}
            }
        }
    }

    /// Whether `flet`, `labels` or `macrolet` hides the global definition of `name`.
    pub fn binds_operator(self, heap: &Heap, name: Value) -> bool {
        self.operator(heap, name, false).is_some()
    }

    /// Whether anything here goes by `name`, in any namespace.
    pub fn mentions(self, heap: &Heap, name: Value) -> bool {
        self.entries(heap, name).next().is_some()
    }

    pub(super) fn with_not_inline(self, heap: &mut Heap, name: Value) -> Scope {
        self.with(heap, name, Kind::NotInline, NIL)
    }

    /// Whether the function `name` is declared `notinline`, here or everywhere.
    pub(super) fn is_not_inline(self, heap: &Heap, name: Value) -> bool {
        heap.info(name, sym::NOTINLINE).is_true()
            || self.entries(heap, name).any(|(kind, _)| kind == Kind::NotInline.code())
    }

    pub(super) fn with_block(self, heap: &mut Heap, name: Value, exit: ExitId) -> Scope {
        self.with(heap, name, Kind::Block, exit.into())
    }

    pub(super) fn block(self, heap: &Heap, name: Value) -> Option<ExitId> {
        self.entries(heap, name).find(|&(kind, _)| kind == Kind::Block.code())?.1.as_index()
    }

    pub(super) fn with_tag(self, heap: &mut Heap, tag: Value, place: (ExitId, usize)) -> Scope {
        let place = heap.cons(place.0.into(), place.1.into());
        self.with(heap, tag, Kind::Tag, place)
    }

    pub(super) fn tag(self, heap: &Heap, tag: Value) -> Option<(ExitId, usize)> {
        let (_, place) = self.entries(heap, tag).find(|&(kind, _)| kind == Kind::Tag.code())?;
        let (exit, number) = heap.uncons(place)?;
        exit.as_index().zip(number.as_index())
    }

    /// What the body of a local macro can see: it runs before any variable or function exists.
    pub(super) fn macros_only(self, heap: &mut Heap) -> Scope {
        let kept = [Kind::Special, Kind::SymbolMacro, Kind::Macro].map(Kind::code);
        let kind = |entry| heap.elements(entry).nth(1).unwrap_or(NIL);
        let entries: Vec<_> = heap.elements(self.0).filter(|&e| kept.contains(&kind(e))).collect();
        let entries = heap.list(&entries);
        Scope(heap.root(entries))
    }
}
