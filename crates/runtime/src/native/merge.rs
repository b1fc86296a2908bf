//! Where paths meet. Each is made to hold its registers in the same way as the others.
//!
//! How a loop holds them depends on its end, so the whole translation starts again whenever the
//! end of a loop does not fit the beginning. Each time the fit only gets looser.

use cranelift_codegen::ir::{Block, InstBuilder, TrapCode};

use super::ir::Word;
use super::operands::{Held, Kind, State};
use super::translate::Translator;
use crate::value::Heap;
use crate::value::bytecode::Op;

/// A path to an instruction. Its block has not been ended.
pub(super) struct Edge {
    pub block: Block,
    pub state: State,
}

/// How every path holds one register.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Form {
    register: usize,
    kind: Kind,
    has_word: bool,
    is_stored: bool,
}

impl Form {
    fn of(register: usize, held: Held) -> Form {
        let has_word = held.word.is_some() || matches!(held.kind, Kind::Constant(_));
        Form { register, kind: held.kind, has_word, is_stored: held.is_stored }
    }

    fn takes_word(self) -> bool {
        self.has_word && !matches!(self.kind, Kind::Constant(_))
    }

    /// Fits the end of a loop too. A cold path goes along with the rest, whatever it costs.
    fn widened(self, state: &State, heap: &Heap) -> Form {
        let other = Form::of(self.register, state.get(self.register));
        let has_word = self.has_word && (other.has_word || state.is_cold);
        let is_stored = !has_word || (self.is_stored && (other.is_stored || state.is_cold));
        Form { kind: self.kind.join(other.kind, heap), has_word, is_stored, ..self }
    }
}

impl Translator<'_, '_> {
    /// Ends this path by going on at `pc` of the innermost frame.
    pub fn go_to(&mut self, mut pc: usize) {
        let from = self.frame().order[self.frame().pc];
        // An inlined predicate returns a constant, which settles the test that comes next.
        loop {
            let frame = self.frame();
            let is_taken = match frame.code.op(pc) {
                _ if frame.order[pc] <= from || self.loops.contains_key(&self.loop_key(pc)) => {
                    break;
                }
                Op::JumpIfNil { src, .. } => self.known(self.r(src)).map(|it| it.is_nil()),
                Op::JumpIfTrue { src, .. } => self.known(self.r(src)).map(|it| it.is_true()),
                _ => None,
            };
            let Some(is_taken) = is_taken else { break };
            pc = frame.code.target(pc).filter(|_| is_taken).unwrap_or(pc + 1);
        }
        let order = self.frame().order[pc];
        if order <= from {
            return self.go_back(pc);
        }
        let edge = Edge { block: self.ir.here(), state: std::mem::take(&mut self.state) };
        self.frame_mut().pending.entry(order).or_insert((pc, Vec::new())).1.push(edge);
    }

    fn loop_key(&self, pc: usize) -> (usize, usize) {
        (self.frame().identity, pc)
    }

    fn go_back(&mut self, pc: usize) {
        let (key, needed) = (self.loop_key(pc), self.needed(pc));
        let is_known = self.frame().headers.contains_key(&pc);
        let loosest = |register| Form {
            has_word: true,
            is_stored: true,
            ..Form::of(register, self.state.get(register))
        };
        let old = self
            .loops
            .get(&key)
            .cloned()
            .unwrap_or_else(|| needed.into_iter().map(loosest).collect());
        let forms: Vec<_> = old.iter().map(|form| form.widened(&self.state, self.heap)).collect();
        if is_known && forms == old {
            let words = self.conform(&forms);
            self.tell_value_count();
            return self.ir.jump(self.frame().headers[&pc], &words);
        }
        self.loops.insert(key, forms);
        self.must_restart = true;
        self.ir.ins().trap(TrapCode::unwrap_user(1));
    }

    /// Takes up the paths that lead to `pc`.
    pub fn arrive(&mut self, pc: usize, mut edges: Vec<Edge>) {
        let ends = self.loops.get(&self.loop_key(pc)).cloned();
        if ends.is_none()
            && edges.len() == 1
            && let Some(edge) = edges.pop()
        {
            self.state = edge.state;
            return self.ir.enter(edge.block);
        }
        let is_cold = edges.iter().all(|edge| edge.state.is_cold);
        let has_one_value = ends.is_none() && edges.iter().all(|edge| edge.state.has_one_value);
        let (block, mut merged) =
            (self.ir.block(is_cold), State { registers: Vec::new(), has_one_value, is_cold });
        let mut forms: Vec<Form> = match &ends {
            Some(ends) => ends.iter().map(|&form| self.loop_form(form, &edges)).collect(),
            None => {
                self.needed(pc).into_iter().map(|r| self.common_form(r, &edges, is_cold)).collect()
            }
        };
        if ends.is_some() {
            self.loops.insert(self.loop_key(pc), forms.clone());
            self.frame_mut().headers.insert(pc, block);
        }
        for form in &mut forms {
            let first = edges[0].state.get(form.register);
            let is_alike = |edge: &Edge| edge.state.get(form.register).word == first.word;
            let is_shared = ends.is_none()
                && first.word.is_some()
                && first.kind.is_unboxed() == form.kind.is_unboxed()
                && edges.iter().all(is_alike);
            let word = match form.takes_word() {
                true if is_shared => first.word,
                true => Some(self.ir.parameter(block, form.kind.machine_type())),
                false => None,
            };
            merged.set(form.register, Held { kind: form.kind, word, is_stored: form.is_stored });
            form.has_word &= !is_shared;
        }
        for edge in edges {
            self.ir.enter(edge.block);
            self.state = edge.state;
            if ends.is_some() {
                self.begin_checks_for_loop();
            }
            let words = self.conform(&forms);
            if !has_one_value {
                self.tell_value_count();
            }
            self.ir.jump(block, &words);
        }
        self.ir.enter(block);
        self.state = merged;
    }

    fn common_form(&self, register: usize, edges: &[Edge], is_cold: bool) -> Form {
        let all = || {
            edges
                .iter()
                .map(|edge| (edge.state.is_cold, Form::of(register, edge.state.get(register))))
        };
        let kind = all()
            .map(|(_, form)| form.kind)
            .reduce(|a, b| a.join(b, self.heap))
            .unwrap_or(Kind::Any);
        let mut deciding = all().filter(|&(cold, _)| is_cold || !cold).map(|(_, form)| form);
        let is_stored = deciding.clone().all(|form| form.is_stored);
        Form {
            register,
            kind,
            has_word: !is_stored || deciding.all(|form| form.has_word),
            is_stored,
        }
    }

    /// What a loop has checked by its end is checked once, before it begins.
    fn loop_form(&self, mut form: Form, edges: &[Edge]) -> Form {
        for held in edges.iter().map(|edge| edge.state.get(form.register)) {
            let wanted = form.kind.loosened(self.heap);
            let is_checked = match (held.kind, wanted) {
                (Kind::Any, Kind::Fixnum | Kind::Object(_)) | (Kind::Fixnum, Kind::Unsigned) => {
                    true
                }
                (own, _) => own == Kind::Any && wanted.is_unboxed(),
            };
            let may_check = is_checked && !self.site.is_general;
            form.kind = if may_check { wanted } else { form.kind.join(held.kind, self.heap) };
        }
        form
    }

    /// Holds the registers as `forms` say, and returns the words of those that have one.
    fn conform(&mut self, forms: &[Form]) -> Vec<Word> {
        if forms.iter().any(|form| self.kind(form.register) == Kind::Low) {
            self.give_up_low_bits();
        }
        for form in forms {
            if form.kind.join(self.kind(form.register), self.heap) != form.kind {
                self.word_as(form.register, form.kind);
            }
        }
        forms
            .iter()
            .filter(|form| form.is_stored)
            .for_each(|form| self.store_register(form.register));
        let with_words = forms.iter().filter(|form| form.takes_word());
        with_words.map(|form| self.word_of_kind(form.register, form.kind)).collect()
    }

    /// The register is known to be of `kind`, so a check that this makes cannot fail.
    fn word_of_kind(&mut self, register: usize, kind: Kind) -> Word {
        if kind.is_unboxed() && kind != Kind::Low {
            self.word_as(register, kind)
        } else {
            self.tagged(register)
        }
    }
}
