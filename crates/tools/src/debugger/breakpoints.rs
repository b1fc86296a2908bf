//! Line breakpoints, which may have a condition.
//!
//! A breakpoint is kept by file and line, so it applies to code that is loaded later too. When a
//! function first runs, the instructions that each breakpoint covers are worked out and cached.
//!
//! A line has many instructions, and is to stop once each time that it is reached. So the first of
//! them begins a *visit*, and the others pass. A visit ends when its frame goes back to an earlier
//! instruction, which a new turn of a loop does, and so does a new call at that place on the stack.

use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};

use foldhash::HashMap;
use serde::Deserialize;

use super::frames::Activation;
use super::lines::{Region, instructions};
use super::{Debugger, Stop, aside, can_stop, commands, observer, renew_deferred_pause, show};
use crate::Occasion;
use runtime::system::absolute;
use runtime::value::bytecode::Code;
use runtime::value::{Result, Source, Span};
use runtime::vm::Vm;

/// When the cache has this many functions more, those that have been freed are dropped from it.
const SWEEP_INTERVAL: usize = 1024;

#[derive(Clone, Debug, Deserialize)]
pub struct Breakpoint {
    /// Counted from 1.
    pub line: usize,
    /// A form to evaluate in the frame. The program stops only if it is true.
    pub condition: Option<String>,
}

/// A breakpoint in one text of its file. Loading the file again makes another text.
struct Target {
    region: Region,
    /// The number of the source that holds the condition.
    condition: Option<u32>,
}

/// An instruction that a breakpoint covers.
pub(super) struct Place {
    pc: usize,
    span: Span,
    target: Rc<Target>,
}

struct Cached {
    /// This keeps the code's address from being used for other code.
    code: Weak<Code>,
    places: Option<Rc<[Place]>>,
}

struct Visit {
    base: usize,
    /// The latest instruction of the line that the frame has run.
    pc: usize,
    target: Rc<Target>,
}

#[derive(Default)]
pub(super) struct Breakpoints {
    by_file: HashMap<PathBuf, Vec<Breakpoint>>,
    by_source: HashMap<u32, Vec<Rc<Target>>>,
    by_code: HashMap<*const Code, Cached>,
    next_sweep: usize,
    /// In the order of their frames.
    visits: Vec<Visit>,
    /// A top-level form is compiled and run piece by piece, and only its first piece stops.
    toplevel_visits: Vec<(Rc<Target>, Weak<Code>)>,
}

/// Replaces the breakpoints of one file, which need not have been loaded yet.
pub fn set_breakpoints(vm: &mut Vm, file: &Path, breakpoints: Vec<Breakpoint>) {
    let file = real_path(vm, file);
    let mut by_file = std::mem::take(&mut vm.state::<Debugger>().breakpoints.by_file);
    by_file.insert(file, breakpoints);
    by_file.retain(|_, breakpoints| !breakpoints.is_empty());
    vm.state::<Debugger>().breakpoints = Breakpoints { by_file, ..Breakpoints::default() };
    visit_running_lines(vm);
    observer::update(vm);
}

pub fn clear_breakpoints(vm: &mut Vm) {
    vm.state::<Debugger>().breakpoints = Breakpoints::default();
    observer::update(vm);
}

pub(super) fn breakpoints_of(vm: &mut Vm, file: &Path) -> Vec<Breakpoint> {
    let file = real_path(vm, file);
    vm.state::<Debugger>().breakpoints.by_file.get(&file).cloned().unwrap_or_default()
}

pub(super) fn all_breakpoints(vm: &mut Vm) -> Vec<(PathBuf, Breakpoint)> {
    let files = vm.state::<Debugger>().breakpoints.by_file.iter();
    files.flat_map(|(file, all)| all.iter().map(|it| (file.clone(), it.clone()))).collect()
}

/// The same for every name of a file.
fn real_path(vm: &Vm, file: &Path) -> PathBuf {
    let system = &*vm.settings.system;
    let path = absolute(system, file);
    system.inspect(&path).ok().and_then(|entry| entry.real_path).unwrap_or(path)
}

/// A frame that is in the middle of a line does not stop for the rest of it.
fn visit_running_lines(vm: &mut Vm) {
    let frames: Vec<_> = vm.users_frames().map(|it| (it.code.clone(), it.base, it.pc)).collect();
    for (code, base, pc) in frames.into_iter().rev() {
        let Some(places) = places_in(vm, &code) else { continue };
        for place in places.iter().filter(|place| place.pc == pc) {
            vm.state::<Debugger>().breakpoints.begins_visit(&code, base, place);
        }
    }
}

/// The instructions of `code` that breakpoints cover, in order, if there are any.
pub(super) fn places_in(vm: &mut Vm, code: &Rc<Code>) -> Option<Rc<[Place]>> {
    if code.span.is_none_or(|span| vm.heap.is_library_span(span)) {
        return None;
    }
    if let Some(cached) = vm.state::<Debugger>().breakpoints.by_code.get(&Rc::as_ptr(code)) {
        return cached.places.clone();
    }
    let mut places = Vec::new();
    for (pc, span) in instructions(&vm.heap, code) {
        let targets = targets_in(vm, span.source).into_iter();
        let covering = targets.filter(|target| target.region.covers(code, span));
        places.extend(covering.map(|target| Place { pc, span, target }));
    }
    let places = if places.is_empty() { None } else { Some(Rc::from(places)) };
    vm.state::<Debugger>().breakpoints.cache(code, places.clone());
    places
}

fn targets_in(vm: &mut Vm, number: u32) -> Vec<Rc<Target>> {
    if let Some(targets) = vm.state::<Debugger>().breakpoints.by_source.get(&number) {
        return targets.clone();
    }
    let source = vm.heap.source(number).clone();
    let mut targets = Vec::new();
    for Breakpoint { line, condition } in breakpoints_of(vm, Path::new(&source.name)) {
        let Some(region) = Region::of(&source.text, line) else { continue };
        let condition = condition.filter(|text| !text.trim().is_empty()).map(|text| {
            let name = "<condition>".into();
            vm.heap.add_source(Source { name, text: text.into(), is_library: false })
        });
        targets.push(Rc::new(Target { region, condition }));
    }
    vm.state::<Debugger>().breakpoints.by_source.insert(number, targets.clone());
    targets
}

impl Breakpoints {
    pub fn is_empty(&self) -> bool {
        self.by_file.is_empty()
    }

    fn cache(&mut self, code: &Rc<Code>, places: Option<Rc<[Place]>>) {
        if self.by_code.len() >= self.next_sweep {
            self.by_code.retain(|_, cached| cached.code.strong_count() > 0);
            self.next_sweep = 2 * self.by_code.len() + SWEEP_INTERVAL;
        }
        self.by_code.insert(Rc::as_ptr(code), Cached { code: Rc::downgrade(code), places });
    }

    /// Notes that the frame at `base` is the innermost, and is about to run the instruction `pc`.
    fn end_visits(&mut self, base: usize, pc: usize) {
        let outer = self.visits.iter().rposition(|visit| visit.base < base).map_or(0, |at| at + 1);
        let is_over = |visit: &mut Visit| visit.base > base || pc <= visit.pc;
        self.visits.extract_if(outer.., is_over).for_each(drop);
    }

    /// Notes that a frame has reached `place`. False if it was on that line already.
    fn begins_visit(&mut self, code: &Rc<Code>, base: usize, place: &Place) -> bool {
        let Place { pc, span, ref target } = *place;
        let mut own = self.visits.iter_mut().rev().take_while(|visit| visit.base == base);
        if let Some(visit) = own.find(|visit| Rc::ptr_eq(&visit.target, target)) {
            // A loop on the later lines of a form does not come back to the form's first line.
            if target.region.line.contains(&span.range().start) {
                visit.pc = pc;
            }
            return false;
        }
        self.visits.push(Visit { base, pc, target: target.clone() });
        if code.name.is_true() {
            return true;
        }
        match self.toplevel_visits.iter().find(|(visited, _)| Rc::ptr_eq(visited, target)) {
            Some((_, first_piece)) => first_piece.as_ptr() == Rc::as_ptr(code),
            None => {
                self.toplevel_visits.push((target.clone(), Rc::downgrade(code)));
                true
            }
        }
    }
}

/// Stops if the next instruction, one of those that `places` are for, begins a visit.
pub(super) fn stop_if_due(vm: &mut Vm, places: &[Place]) -> Result<()> {
    let Some(frame) = vm.frame_before_step() else { return Ok(()) };
    let (code, base, pc) = (frame.code.clone(), frame.base, frame.pc);
    let breakpoints = &mut vm.state::<Debugger>().breakpoints;
    breakpoints.end_visits(base, pc);
    let here = places[places.partition_point(|place| place.pc < pc)..].iter();
    let here = here.take_while(|place| place.pc == pc);
    let reached: Vec<_> = here.filter(|it| breakpoints.begins_visit(&code, base, it)).collect();
    if reached.is_empty() || !can_stop(vm) {
        return Ok(());
    }
    vm.pause(|vm| {
        for place in reached {
            if let Some(mut stop) = stop_at(vm, place)? {
                let span = stop.report.span.unwrap_or(place.span);
                vm.state::<Debugger>().stepper.note_stop(base, pc, span);
                return show(vm, &mut stop);
            }
        }
        Ok(())
    })
}

/// `None` if the breakpoint's condition is false. One that fails stops, and says why.
fn stop_at(vm: &mut Vm, place: &Place) -> Result<Option<Stop>> {
    let Target { region, condition } = &*place.target;
    let mut failure = None;
    if let Some(condition) = *condition {
        let frame = vm.users_frames().next().map(|frame| Activation::of(vm, &frame));
        vm.state::<Debugger>().is_testing_condition = true;
        let outcome = aside(vm, |vm| {
            let input = vm.open_source_at(condition, 0);
            let values = commands::evaluate_all(vm, frame.as_ref(), input);
            commands::caught(vm, values)
        });
        vm.state::<Debugger>().is_testing_condition = false;
        renew_deferred_pause(vm);
        match outcome? {
            Ok(values) if values.first().is_none_or(|value| value.is_nil()) => return Ok(None),
            Ok(_) => {}
            Err(report) => failure = Some(report.message),
        }
    }
    let span = match region.line.contains(&place.span.range().start) {
        true => place.span,
        false => Span::new(place.span.source, region.line.start..region.end),
    };
    let mut stop = Stop::before(vm, span, Occasion::Breakpoint);
    stop.report.help = failure.map(|why| format!("the breakpoint's condition failed: {why}"));
    Ok(Some(stop))
}
