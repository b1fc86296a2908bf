//! The native tier: hot functions and loops become machine code.
//!
//! `tiering` decides what to compile, and has it watched first (`profile`). `build` turns its
//! bytecode into SSA form (`ssa`), `passes` optimise that, and `lower` gives it to Cranelift.
//!
//! Machine code does only what its profile has led it to expect, and guards check that. When one
//! fails, the code deoptimises: it writes its values to the VM's frames and returns
//! [`DEOPTIMISED`], as does each of its callers. The interpreter carries on with the same frames, so
//! errors, backtraces and collections need no second implementation.

mod build;
mod cfg;
mod deoptimise;
mod helpers;
mod layout;
mod lower;
mod machine;
mod passes;
mod profile;
mod ssa;
mod tiering;

use std::any::Any;

pub use self::build::INTRINSICS;
pub(crate) use self::helpers::catching;
use self::machine::Machine;
pub(crate) use self::tiering::Record;
use self::tiering::Unit;
pub use self::tiering::install;
use crate::value::{Error, Result, Value};
use crate::vm::{Position, Vm};

/// What machine code returns when the interpreter is to go on. No value has these bits.
const DEOPTIMISED: Value = Value::from_bits(41);

/// The most words that machine code can hand to a helper at once.
const MOST_SAVED: usize = 512;

/// An instruction of bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Point {
    routine: usize,
    pc: usize,
}

/// What the tier keeps for a whole interpreter.
#[derive(Default)]
pub(crate) struct Tier {
    /// It is made when something is first compiled, unless the system refuses executable memory.
    machine: Option<Box<Machine>>,
    /// Units that are no longer entered, but may have yet to return.
    retired: Vec<Unit>,
    /// How many calls from Rust into machine code have not returned.
    depth: usize,
    /// How far machine code may use the machine's stack.
    stack_limit: usize,

    /// Why machine code is deoptimising: an error, or a failed guard in the unit that begins here.
    failure: Option<Error>,
    failed_unit: Option<Point>,
    /// Where a throw has landed, until the frame there takes it up.
    landing: Position,
    /// A panic that was caught under machine code, to go on when that has returned.
    panic: Option<Box<dyn Any + Send>>,
    saved: SavedWords,
}

/// Where machine code leaves words for the helper that it calls next.
struct SavedWords([Value; MOST_SAVED]);

impl Default for SavedWords {
    fn default() -> SavedWords {
        SavedWords([Value::fixnum(0); MOST_SAVED])
    }
}

/// The SSA form of a closure as text, as its profile now stands.
pub(crate) fn optimised_form(vm: &Vm, function: Value, last_pass: Option<&str>) -> Result<String> {
    let names: Vec<_> = passes::names().collect();
    if last_pass.is_some_and(|wanted| !names.contains(&wanted)) {
        let help = format!("the passes are :{}", names.join(", :"));
        return Err(Error::simple("The optimiser has no pass of that name.", &[]).with_help(help));
    }
    let routine = vm.heap.entry(function).routine();
    let start = routine.map(|routine| Point { routine: routine as usize, pc: 0 });
    let Some(mut built) = start.and_then(|start| build::build(vm, start, true)) else {
        return Err(Error::simple("~S is built in, or is too large to optimise.", &[function]));
    };
    passes::run(&mut built.graph, &vm.heap, last_pass);
    Ok(built.graph.listing(&vm.heap))
}
