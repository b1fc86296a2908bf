//! The running process: its arguments, its memory and its end.

use runtime::builtins;
use runtime::value::{Error, Halt, Heap, NIL, Result, Value};
use runtime::vm::Vm;

pub(super) fn arguments(vm: &mut Vm) -> Value {
    let texts = vm.settings.arguments.clone();
    let strings: Vec<_> = texts.iter().map(|text| vm.heap.new_string(text)).collect();
    vm.heap.list(&strings)
}

/// Ends the program. CLISP takes the status by position, and SBCL after a keyword.
fn exit(heap: &Heap, arguments: &[Value]) -> Result {
    let is_status_key = |key| matches!(heap.keyword_name(key), Some("CODE" | "UNIX-STATUS"));
    let status = match *arguments {
        [status] => status,
        _ => arguments
            .as_chunks()
            .0
            .iter()
            .find(|[key, _]| is_status_key(*key))
            .map(|[_, n]| *n)
            .into(),
    };
    let code = match status.as_fixnum() {
        Some(code) => {
            i32::try_from(code).map_err(|_| Error::wrong_type(status, "(signed-byte 32)"))?
        }
        None => status.is_true().into(),
    };
    Err(Halt::Exit(code).into())
}

fn environment_variable(vm: &mut Vm, name: Value) -> Result {
    let name = vm.heap.expect_text(name)?;
    let value = super::system(vm).environment_variable(&name);
    Ok(value.map(|value| vm.heap.new_string(&value)).into())
}

builtins! {
    /// Ends the program, after its cleanup forms: (exit), (exit 1) or (exit :code 1).
    "ext:exit" (&rest status) |heap| { exit(heap, status) }

    /// Ends the program, after its cleanup forms: (quit), (quit 1) or (quit :unix-status 1).
    "ext:quit" (&rest status) |heap| { exit(heap, status) }

    /// Ends the program, as `exit` does.
    "ext:bye" (&rest status) |heap| { exit(heap, status) }

    /// The program's own arguments, as a list of strings.
    "rlisp:command-line-arguments" () |vm| { Ok(arguments(vm)) }

    /// Whether `defvar` should set `symbol`: it has no value, or only the one that `*args*` and
    /// its like start with.
    "%needs-value-p" (symbol) |heap| {
        let is_unbound = heap.symbol(symbol.expect_symbol()?).value.bound().is_none();
        Ok((is_unbound || super::is_borrowed_name(heap, symbol)).into())
    }

    /// The value of the environment variable `name`, or NIL. Under --sandbox it is always NIL.
    "ext:getenv" (name) |vm| { environment_variable(vm, name) }

    /// SBCL's name for `getenv`.
    "ext:posix-getenv" (name) |vm| { environment_variable(vm, name) }

    /// CLISP's way to join `strings` into a new one.
    "ext:string-concat" (&rest strings) |heap| {
        let mut joined = String::new();
        for &string in strings {
            joined += &heap.expect_text(string)?;
            heap.reserve(joined.len() * size_of::<char>())?;
        }
        Ok(heap.new_string(&joined))
    }

    /// Collects all garbage.
    "ext:gc" (&key _full) |vm| {
        vm.collect_garbage();
        Ok(NIL)
    }

    /// How many bytes have been allocated since rlisp started.
    "ext:get-bytes-consed" () |heap| { Ok(heap.lifetime_bytes().into()) }

    /// The bytes that were live at the last collection, and the most that may be.
    "%heap-usage" () |vm| {
        let usage = [vm.heap.live_bytes().into(), vm.heap.limit().into()];
        vm.values(&usage)
    }

    /// The version of rlisp, as a string.
    "lisp-implementation-version" () |heap| { Ok(heap.new_string(env!("CARGO_PKG_VERSION"))) }

    /// The processor's architecture, as a string.
    "machine-type" () |heap| { Ok(heap.new_string(std::env::consts::ARCH)) }

    /// The operating system, as a string.
    "software-type" () |heap| { Ok(heap.new_string(std::env::consts::OS)) }
}
