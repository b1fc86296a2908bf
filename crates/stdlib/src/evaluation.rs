//! Evaluation, macros and the global function namespace.

use runtime::builtins;
use runtime::compile::{self, Scope};
use runtime::value::{
    Cause, Error, Heap, NIL, Named, Namespace, Result, T, UNBOUND, Value, VariableKind, sym,
};
use runtime::vm::{Builtin, Vm};

pub fn lambda_list_of(vm: &mut Vm, function: Value) -> Result {
    let Some(builtin) = vm.builtin(function) else {
        return Ok(vm.heap.closure(function).map(|closure| closure.code.lambda_list).into());
    };
    let words = builtin.lambda_list();
    let symbols: Vec<_> =
        words.iter().map(|word| vm.heap.system_symbol(&word.to_uppercase())).collect();
    Ok(vm.heap.list(&symbols))
}

builtins! {
    /// Evaluates `form`, with no lexical variables in scope.
    "eval" (form) |vm| { vm.eval_without_frames(form) }

    /// Like EVAL, but a backtrace has a line for `form` itself.
    "%eval-top-level" (form) |vm| { vm.eval(form) }

    /// How many malformed forms have been reported so far.
    "%malformed-count" () |vm| { Ok(vm.malformed_forms().into()) }

    /// Expands `form` once if it is a macro call. The second value says whether it was.
    "macroexpand-1" (form &optional environment) |vm| {
        let expansion = expand_once(vm, form, scope(environment))?;
        vm.values(&[expansion.unwrap_or(form), expansion.is_some().into()])
    }

    /// What a code walker is shown of `form`, a `destructuring-bind` or a `macro-lambda`.
    "%without-patterns" (form) |vm| { compile::without_patterns(vm, form) }

    /// Calls `body` inside a handler, as `%handling` does.
    "%call-handling" (key handler body) |vm| {
        vm.with_bindings(&[], |vm| {
            vm.push_handler(key, handler);
            vm.call_for_values(body, &[]).map_err(|error| vm.raise(error))
        })
    }

    /// The function that expands the macro `symbol`, or NIL.
    "macro-function" (symbol &optional environment) |vm| {
        Ok(compile::macro_function(vm, symbol.expect_symbol()?, scope(environment), false)?.into())
    }

    /// Makes `symbol` a macro.
    "(setf macro-function)" (expander symbol &optional _environment) |vm| {
        vm.set_macro(symbol.expect_symbol()?, expect_function(expander)?).map(|()| expander)
    }

    /// The compiler macro of the function `name`, or NIL.
    "compiler-macro-function" (name &optional environment) |vm| {
        let symbol = holder(&mut vm.heap, name)?;
        vm.autoload(symbol, Namespace::CompilerMacro)?;
        let is_hidden = scope(environment).binds_operator(&vm.heap, symbol);
        Ok(if is_hidden { NIL } else { vm.heap.info(symbol, sym::COMPILER_MACRO_FUNCTION) })
    }

    /// Gives the function `name` a compiler macro, or with NIL takes it away.
    "(setf compiler-macro-function)" (expander name &optional _environment) |vm| {
        let symbol = holder(&mut vm.heap, name)?;
        vm.set_compiler_macro(symbol, expander).map(|()| expander)
    }

    /// True if `symbol` is one of the standard's special operators.
    "special-operator-p" (symbol) |_| {
        Ok(compile::is_special_operator(symbol.expect_symbol()?).into())
    }

    /// True if `form` always has the same value.
    "constantp" (form &optional _environment) |vm| {
        if form.is_symbol() {
            vm.autoload(form, Namespace::Variable)?;
            return Ok((vm.heap.symbol(form).kind == VariableKind::Constant).into());
        }
        Ok(vm.heap.uncons(form).is_none_or(|(operator, _)| operator == sym::QUOTE).into())
    }

    /// True if `name` is the name of a function, macro or special operator.
    "fboundp" (name) |vm| {
        let symbol = holder(&mut vm.heap, name)?;
        Ok(vm.is_operator(symbol).into())
    }

    /// The global function called `name`, which is a symbol or `(setf symbol)`.
    "fdefinition" (name) |vm| { definition(vm, name) }

    /// The global function called `symbol`.
    "symbol-function" (symbol) |vm| { definition(vm, symbol.expect_symbol()?) }

    /// Defines the global function `name`.
    "(setf fdefinition)" (function name) |vm| { define(vm, name, function).map(|_| function) }

    /// Defines the global function `symbol`.
    "(setf symbol-function)" (function symbol) |vm| {
        define(vm, symbol.expect_symbol()?, function).map(|_| function)
    }

    /// Defines the global function `name`, and returns the name.
    "%defun" (name function) |vm| {
        define(vm, name, function)?;
        let (symbol, traced) = (holder(&mut vm.heap, name)?, vm.heap.system_symbol("TRACED"));
        if vm.heap.info(symbol, traced).is_true() {
            vm.call_named(Named::StartTracing, &[name])?;
        }
        Ok(name)
    }

    /// Removes the global function or macro called `name`.
    "fmakunbound" (name) |vm| {
        let symbol = holder(&mut vm.heap, name)?;
        vm.set_function(symbol, UNBOUND).map(|()| name)
    }

    /// True if `flet`, `labels` or `macrolet` binds `symbol` in the environment.
    "%locally-bound-p" (symbol environment) |heap| {
        Ok(Scope(environment).binds_operator(heap, symbol).into())
    }

    /// Signals that the form being expanded is wrongly written at `token`.
    "%malformed-at" (token control arguments) |heap| {
        let error = Error::program(heap.text(control).unwrap_or_default(), &heap.to_vec(arguments)?);
        Err(error.caused_by(Cause::Token(token)))
    }

    /// Loads the prelude's definition of `symbol` in a namespace, which a keyword names.
    "%autoload" (symbol namespace) |vm| {
        let namespace = match vm.heap.keyword_name(namespace) {
            Some("FUNCTION") => Namespace::Function,
            Some("MACRO") => Namespace::Macro,
            Some("VARIABLE") => Namespace::Variable,
            Some("PLACE") => Namespace::Place,
            _ => Namespace::Type,
        };
        vm.autoload(symbol.expect_symbol()?, namespace).map(|()| T)
    }

    /// The name that `function` was defined with, or `lambda`.
    "%function-name" (function) |heap| {
        Ok(match heap.closure(expect_function(function)?) {
            Some(closure) => closure.code.name,
            None => heap.builtin_name(function),
        })
    }

    /// The lambda list of `function`.
    "%function-lambda-list" (function) |vm| { lambda_list_of(vm, function) }

    /// The documentation that `function` was defined with, or NIL.
    "%function-documentation" (function) |vm| {
        Ok(match vm.builtin(function) {
            Some(builtin) => vm.heap.new_string(&docstring(builtin)),
            None => vm.heap.closure(function).map(|closure| closure.code.documentation).into(),
        })
    }
}

fn scope(environment: Option<Value>) -> Scope {
    Scope(environment.into())
}

fn expect_function(value: Value) -> Result {
    if value.is_function() { Ok(value) } else { Err(Error::wrong_type(value, "function")) }
}

/// The symbol whose cell holds the function `name`.
fn holder(heap: &mut Heap, name: Value) -> Result {
    heap.function_symbol(name).ok_or_else(|| {
        Error::wrong_type(name, "(or symbol (cons (eql setf) (cons symbol null)))")
            .saying("~S cannot be the name of a function.", &[name])
    })
}

fn definition(vm: &mut Vm, name: Value) -> Result {
    let symbol = holder(&mut vm.heap, name)?;
    match vm.global_function(symbol)? {
        Some(function) => Ok(function),
        None if vm.is_macro_or_special(symbol) => vm.call_named(Named::MacroStandIn, &[symbol]),
        None => Err(vm.undefined_function(symbol)),
    }
}

fn define(vm: &mut Vm, name: Value, function: Value) -> Result {
    let symbol = holder(&mut vm.heap, name)?;
    vm.set_function(symbol, expect_function(function)?).map(|()| name)
}

/// A builtin's documentation, without the indentation of a Rust comment.
fn docstring(builtin: &Builtin) -> String {
    let lines = builtin.documentation.lines().map(|line| line.strip_prefix(' ').unwrap_or(line));
    lines.collect::<Vec<_>>().join("\n")
}

/// What `macroexpand-1` does; `None` if `form` is not a macro call.
pub fn expand_once(vm: &mut Vm, form: Value, scope: Scope) -> Result<Option<Value>> {
    match vm.heap.uncons(form) {
        Some((operator, _)) if operator.is_symbol() => {
            let is_library = vm.heap.is_library_form(form);
            let expander = compile::macro_function(vm, operator, scope, is_library)?;
            expander.map(|expander| vm.call(expander, &[form, scope.0])).transpose()
        }
        _ if form.is_symbol() => Ok(compile::symbol_macro(&vm.heap, form, scope)),
        _ => Ok(None),
    }
}
