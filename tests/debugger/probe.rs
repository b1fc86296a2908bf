//! A face for tests, which runs a function at each stop.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use runtime::value::{Result, Source};
use runtime::vm::{NativeMode, Settings, Vm};
use tools::debugger::{self, Breakpoint, Resumption, Stop, Stops};

pub const FILE: &str = "probed.lisp";

type OnStop = dyn FnMut(&mut Vm, &mut Stop) -> (String, Resumption);

#[derive(Default)]
struct Probe {
    on_stop: Option<Rc<RefCell<OnStop>>>,
    notes: Vec<String>,
}

fn front(vm: &mut Vm, stop: &mut Stop) -> Result<Resumption> {
    let on_stop = vm.state::<Probe>().on_stop.clone().unwrap();
    let (note, resumption) = on_stop.borrow_mut()(vm, stop);
    vm.state::<Probe>().notes.push(note);
    Ok(resumption)
}

/// Loads `program`, in which a comment `; stop` or `; stop if FORM` sets a breakpoint, and gives
/// what `on_stop` noted. That must be the same with the native tier, which adds instructions.
pub fn probe(
    program: &str,
    on_stop: impl FnMut(&mut Vm, &mut Stop) -> (String, Resumption) + Clone + 'static,
) -> Vec<String> {
    let breakpoint = |(index, line): (usize, &str)| {
        let (_, rest) = line.split_once("; stop")?;
        Some(Breakpoint { line: index + 1, condition: rest.strip_prefix(" if ").map(String::from) })
    };
    let [interpreted, compiled] = [NativeMode::Off, NativeMode::Auto].map(|native| {
        let mut vm = course::new_vm(Settings { native, ..Settings::default() });
        debugger::attach(&mut vm, Stops::Always, front);
        vm.state::<Probe>().on_stop = Some(Rc::new(RefCell::new(on_stop.clone())));
        let breakpoints = program.lines().enumerate().filter_map(breakpoint).collect();
        debugger::set_breakpoints(&mut vm, Path::new(FILE), breakpoints);
        let text = program.to_string().into();
        let source = Source { name: FILE.into(), text, is_library: false };
        assert_eq!(vm.toplevel(|vm| vm.load_source(source)), Ok(()));
        std::mem::take(&mut vm.state::<Probe>().notes)
    });
    assert_eq!(interpreted, compiled);
    interpreted
}
