//! Functions that a program which embeds rlisp supplies.

use std::rc::Rc;

use runtime::builtins;
use runtime::value::{Error, Named, NativeObject, Result, Value};
use runtime::vm::Vm;

type Body = dyn Fn(&mut Vm, &[Value]) -> Result;

struct Foreign(Rc<Body>);

impl NativeObject for Foreign {
    fn type_name(&self) -> &'static str {
        "FOREIGN-FUNCTION"
    }
}

/// Makes `body` the global function `name`.
pub fn define(vm: &mut Vm, name: Value, body: Rc<Body>) -> Result<()> {
    let foreign = vm.heap.new_native(Foreign(body));
    vm.call_named(Named::DefineForeign, &[name, foreign]).map(drop)
}

builtins! {
    /// Calls a function of the embedding program with the list of `arguments`.
    "%call-foreign" (foreign arguments) |vm| {
        let body = vm.heap.native::<Foreign>(foreign).map(|foreign| foreign.0.clone());
        let body = body.ok_or_else(|| Error::wrong_type(foreign, "function"))?;
        let arguments = vm.heap.to_vec(arguments)?;
        body(vm, &arguments)
    }
}
