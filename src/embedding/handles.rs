//! Lisp objects that the host holds.
//!
//! Each is in the car of a cell, and a variable of ours lists the cells, so the collector keeps it.
//! A handle may be dropped on any thread. That queues its cell, which is emptied at the next call.

use std::sync::{Arc, Mutex};

use runtime::system::locked;
use runtime::value::{Error, NIL, Result, Value};
use runtime::vm::Vm;

const CELLS: &str = "*HELD-BY-THE-HOST*";

/// Keeps a Lisp object, such as a closure, alive until the last clone of it is dropped. It is good
/// only in the interpreter that made it. Handles are equal if one is a clone of the other.
#[derive(Clone, Debug)]
pub struct Handle(Arc<Claim>);

#[derive(Debug)]
struct Claim {
    cell: usize,
    /// The queue of the interpreter that made it.
    dropped: Arc<Mutex<Vec<usize>>>,
}

#[derive(Default)]
struct Holdings {
    cells: Vec<Value>,
    free: Vec<usize>,
    dropped: Arc<Mutex<Vec<usize>>>,
}

impl Handle {
    pub(super) fn new(vm: &mut Vm, object: Value) -> Result<Handle> {
        let cell = vm.state::<Holdings>().free.pop().unwrap_or_else(|| add_cell(vm));
        let holdings = vm.state::<Holdings>();
        let (cons, dropped) = (holdings.cells[cell], holdings.dropped.clone());
        vm.heap.set_car(cons, object)?;
        Ok(Handle(Arc::new(Claim { cell, dropped })))
    }

    pub(super) fn object(&self, vm: &mut Vm) -> Result {
        let holdings = vm.state::<Holdings>();
        if !Arc::ptr_eq(&holdings.dropped, &self.0.dropped) {
            return Err(Error::plain("SIMPLE-ERROR", "The handle belongs to another interpreter."));
        }
        let cons = holdings.cells[self.0.cell];
        vm.heap.car(cons)
    }
}

impl PartialEq for Handle {
    fn eq(&self, other: &Handle) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        locked(&self.dropped).push(self.cell);
    }
}

fn add_cell(vm: &mut Vm) -> usize {
    let variable = vm.heap.system_symbol(CELLS);
    let others = vm.heap.symbol(variable).value.bound().unwrap_or(NIL);
    let cons = vm.heap.cons(NIL, others);
    vm.heap.symbol_mut(variable).value = cons;
    let cells = &mut vm.state::<Holdings>().cells;
    cells.push(cons);
    cells.len() - 1
}

/// Lets go of the objects whose handles have been dropped.
pub(super) fn release_dropped(vm: &mut Vm) -> Result<()> {
    let dropped = std::mem::take(&mut *locked(&vm.state::<Holdings>().dropped));
    for cell in dropped {
        let holdings = vm.state::<Holdings>();
        holdings.free.push(cell);
        let cons = holdings.cells[cell];
        vm.heap.set_car(cons, NIL)?;
    }
    Ok(())
}
