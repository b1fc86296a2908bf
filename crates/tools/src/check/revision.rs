//! A function may use a macro that is defined after it, so its form is analysed again at the end.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::forms::Regions;
use super::reading::{Checking, Survey, with_bindings};
use runtime::compile::Context;
use runtime::compile::tree::{Callee, Node, Tree};
use runtime::value::{Span, Value, sym};
use runtime::vm::Vm;

#[derive(Default)]
pub(super) struct Revisions {
    /// Each top-level form, which is rooted, with its place and its package.
    forms: Vec<(Value, Span, Value)>,
    /// For each name, the forms whose functions call it.
    users: HashMap<Value, Vec<usize>>,
    stale: BTreeSet<usize>,
}

impl Revisions {
    pub fn remember(&mut self, vm: &Vm, form: Value, span: Span, tree: &Tree) {
        for expression in tree.expressions.iter().filter(|expression| expression.function != 0) {
            if let Node::Call { callee: Callee::Global(name), .. } = expression.node {
                self.users.entry(name).or_default().push(self.forms.len());
            }
        }
        self.forms.push((form, span, vm.heap.current_package()));
    }

    /// `name` has just become a macro.
    pub fn outdate(&mut self, name: Value) {
        self.stale.extend(self.users.remove(&name).into_iter().flatten());
    }
}

impl Survey {
    pub(super) fn revise(&mut self, vm: &mut Vm) -> Checking {
        let Revisions { forms, stale, .. } = std::mem::take(&mut self.revisions);
        let regions = Regions::new(stale.iter().map(|&number| forms[number].1));
        self.findings.retain(|finding| {
            !(finding.code.is_about_meaning()
                && finding.report.span.is_some_and(|span| regions.hold(span)))
        });
        self.facts.forget(&regions);
        self.slips.forget(&regions);
        self.trees.retain(|&(span, _)| !regions.hold(span));
        // One form that the user wrote may have come to several, which share its place.
        for &(form, span, package) in forms.iter().filter(|(_, span, _)| regions.hold(*span)) {
            with_bindings(vm, &[(sym::PACKAGE_VAR, package)], |vm| {
                let context = Context::global(&vm.heap, Some(span));
                self.watched(vm, span, |survey, vm| survey.analyze(vm, form, context)).map(drop)
            })?;
        }
        Ok(())
    }
}
