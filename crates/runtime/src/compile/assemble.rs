//! Tidies the jumps of a function, and turns their labels into distances.

use std::cell::Cell;

use crate::value::Local;
use crate::value::bytecode::{Op, Site};

pub(super) type Label = usize;

#[derive(Clone)]
pub(super) struct Instruction {
    pub op: Op,
    /// A label while instructions are being added, and then the index of an instruction.
    pub target: Option<usize>,
    pub site: Option<Site>,
}

#[derive(Default)]
pub(super) struct Assembly {
    pub instructions: Vec<Instruction>,
    labels: Vec<usize>,
    /// Their ranges follow the instructions as those move.
    pub locals: Vec<Local>,
}

impl Assembly {
    pub fn new_label(&mut self) -> Label {
        self.labels.push(0);
        self.labels.len() - 1
    }

    /// Makes `label` stand for the next instruction.
    pub fn place(&mut self, label: Label) {
        self.labels[label] = self.instructions.len();
    }

    /// With a countdown, the function and each of its loops begin with a `Heat`.
    pub fn finish(mut self, countdown: Option<u16>) -> (Box<[Cell<Op>]>, Vec<Site>, Vec<Local>) {
        // Every label then has an instruction, and the VM cannot run off the end.
        self.instructions.push(Instruction { op: Op::Return { src: 0 }, target: None, site: None });
        for instruction in &mut self.instructions {
            instruction.target = instruction.target.map(|label| self.labels[label]);
        }
        for _ in 0..2 {
            self.thread_jumps();
            self.remove_needless();
            self.invert_tests();
        }
        self.fuse_pairs();
        self.remove_needless();
        self.test_at_end_of_loops();
        countdown.into_iter().for_each(|countdown| self.add_heat(countdown));
        if self.instructions.len() > i16::MAX as usize {
            self.bridge_long_jumps();
        }

        let (mut ops, mut sites) = (Vec::with_capacity(self.instructions.len()), Vec::new());
        for (pc, Instruction { mut op, target, site }) in self.instructions.into_iter().enumerate()
        {
            if let Some(target) = target {
                op.aim(target as isize - pc as isize - 1).expect("long jumps have been bridged");
            }
            ops.push(Cell::new(op));
            sites.extend(site.map(|site| Site { pc: pc as u32, ..site }));
        }
        (ops.into(), sites, self.locals)
    }

    /// Puts the instructions that `added` gives, if any, after each. They have old targets.
    fn expand(&mut self, mut added: impl FnMut(usize, &mut Instruction) -> Vec<Instruction>) {
        let mut new_indices = Vec::new();
        for (index, mut instruction) in
            std::mem::take(&mut self.instructions).into_iter().enumerate()
        {
            new_indices.push(self.instructions.len());
            let more = added(index, &mut instruction);
            self.instructions.extend([instruction].into_iter().chain(more));
        }
        for instruction in &mut self.instructions {
            instruction.target = instruction.target.map(|target| new_indices[target]);
        }
        self.move_locals(&new_indices);
    }

    fn move_locals(&mut self, new_indices: &[usize]) {
        let moved =
            |index: usize| new_indices.get(index).copied().unwrap_or(self.instructions.len());
        self.locals
            .iter_mut()
            .for_each(|Local { pcs, .. }| *pcs = moved(pcs.start)..moved(pcs.end));
    }

    /// A loop's `Heat` has the site of the jump back, so that both tiers blame a limit on one form.
    fn add_heat(&mut self, countdown: u16) {
        let heat = |site| Some(Instruction { op: Op::Heat { countdown }, target: None, site });
        let mut heats = vec![None; self.instructions.len()];
        heats[0] = heat(None);
        let (mut latest, mut head_sites) = (None, Vec::new());
        let mut sites = Vec::with_capacity(self.instructions.len());
        for (index, instruction) in self.instructions.iter().enumerate() {
            latest = instruction.site.as_ref().or(latest);
            sites.push(latest);
            if let Some(target) = instruction.target.filter(|&target| target <= index) {
                heats[target] = heat(latest.cloned());
                head_sites.push((target, sites[target].cloned()));
            }
        }
        head_sites.into_iter().for_each(|(head, site)| self.instructions[head].site = site);
        self.expand(|index, first| {
            Vec::from_iter(heats[index].take().map(|heat| std::mem::replace(first, heat)))
        });
    }

    /// Only a plain jump can go far, so any other instruction that has to goes by way of one.
    fn bridge_long_jumps(&mut self) {
        let jump = |target| Instruction { op: Op::Jump { to: 0 }, target, site: None };
        self.expand(|index, Instruction { op, target, .. }| {
            let is_far = |target: &mut usize| target.abs_diff(index) > i16::MAX as usize / 4;
            let is_plain = matches!(op, Op::Jump { .. });
            let Some(far) = target.take_if(|target| !is_plain && is_far(target)) else {
                return Vec::new();
            };
            op.aim(1);
            vec![jump(Some(index + 1)), jump(Some(far))]
        });
    }

    /// Where the instruction at `index` goes, if it is a plain jump.
    fn jump_at(&self, index: usize) -> Option<usize> {
        let instruction = self.instructions.get(index)?;
        instruction.target.filter(|_| matches!(instruction.op, Op::Jump { .. }))
    }

    fn thread_jumps(&mut self) {
        for index in 0..self.instructions.len() {
            let Some(first) = self.instructions[index].target else { continue };
            let chain = std::iter::successors(Some(first), |&target| self.jump_at(target));
            let is_near = |target: &usize| target.abs_diff(index) < i16::MAX as usize;
            let last = chain.take(8).take_while(is_near).last().unwrap_or(first);
            self.instructions[index].target = Some(last);
            if self.jump_at(index).is_some()
                && let op @ (Op::Return { .. } | Op::ReturnValues { .. }) =
                    self.instructions[last].op
            {
                self.instructions[index] = Instruction { op, target: None, site: None };
            }
        }
    }

    /// For each instruction, whether a jump goes to it.
    fn targets(&self) -> Vec<bool> {
        let mut is_target = vec![false; self.instructions.len() + 1];
        self.instructions
            .iter()
            .filter_map(|i| i.target)
            .for_each(|target| is_target[target] = true);
        is_target
    }

    /// Makes one instruction of two that often come together.
    fn fuse_pairs(&mut self) {
        let is_target = self.targets();
        for second in (1..self.instructions.len()).filter(|&second| !is_target[second]) {
            self.instructions[second - 1].op =
                match (self.instructions[second - 1].op, self.instructions[second].op) {
                    (Op::Move { dst, src: a }, Op::Move { dst: next, src: b })
                        if dst.checked_add(1) == Some(next) =>
                    {
                        Op::MovePair { dst, a, b }
                    }
                    (Op::Car { dst: car, src }, Op::Cdr { dst: cdr, src: same })
                        if src == same && car != src =>
                    {
                        Op::Uncons { car, cdr, src }
                    }
                    _ => continue,
                };
            self.instructions[second] =
                Instruction { op: Op::Jump { to: 0 }, target: Some(second + 1), site: None };
        }
    }

    /// A test that only skips a jump becomes the opposite test, which makes that jump.
    fn invert_tests(&mut self) {
        let is_target = self.targets();
        for index in 0..self.instructions.len() {
            if self.instructions[index].target == Some(index + 2)
                && !is_target[index + 1]
                && let Some(far) = self.jump_at(index + 1)
                && far.abs_diff(index) < i16::MAX as usize
                && let Some(opposite) = self.instructions[index].op.inverted()
            {
                (self.instructions[index].op, self.instructions[index].target) =
                    (opposite, Some(far));
                self.instructions[index + 1].target = Some(index + 2);
            }
        }
    }

    /// A jump back to the test that leaves a loop becomes that test, which saves a step a turn.
    fn test_at_end_of_loops(&mut self) {
        for index in 0..self.instructions.len() {
            if let Some(top) = self.jump_at(index)
                && self.instructions[top].target == Some(index + 1)
                && let Some(op) = self.instructions[top].op.inverted()
            {
                let site = self.instructions[top].site.clone();
                self.instructions[index] = Instruction { op, target: Some(top + 1), site };
            }
        }
    }

    /// Drops what cannot be reached, and jumps to the next instruction that is kept.
    fn remove_needless(&mut self) {
        let mut is_kept = vec![false; self.instructions.len()];
        let mut pending = vec![0];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_kept[index], true) {
                pending.extend(self.instructions[index].target);
                pending.extend((!self.instructions[index].op.ends_flow()).then_some(index + 1));
            }
        }
        let mut next_kept = usize::MAX;
        for index in (0..is_kept.len()).rev() {
            is_kept[index] &= !self.jump_at(index).is_some_and(|to| index < to && to <= next_kept);
            next_kept = if is_kept[index] { index } else { next_kept };
        }
        let new_indices: Vec<_> = (is_kept.iter())
            .scan(0, |count, &kept| Some(std::mem::replace(count, *count + usize::from(kept))))
            .collect();
        let mut is_kept = is_kept.into_iter();
        self.instructions.retain_mut(|instruction| {
            instruction.target = instruction.target.map(|target| new_indices[target]);
            is_kept.next() == Some(true)
        });
        self.move_locals(&new_indices);
    }
}
