//! What the reader, printer and compiler need from the VM above them.

use super::{Error, Fault, Heap, Named, Result, Span, Value};

/// The kinds of definition that the prelude can hold for a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Function,
    Macro,
    CompilerMacro,
    Variable,
    /// `defsetf` and `define-setf-expander`.
    Place,
    /// Types and classes.
    Type,
}

/// Whatever holds a heap.
pub trait HeapOwner {
    fn heap(&self) -> &Heap;
    fn heap_mut(&mut self) -> &mut Heap;
}

impl HeapOwner for Heap {
    fn heap(&self) -> &Heap {
        self
    }

    fn heap_mut(&mut self) -> &mut Heap {
        self
    }
}

/// What the reader and the printer need of the standard library's Rust.
#[derive(Clone, Copy)]
pub struct SyntaxHooks {
    /// The number that `#C` makes of two parts.
    pub complex: fn(&mut Heap, Value, Value) -> Result,
    /// Closes the cycles that `#n=` and `#n#` have written in the second value.
    pub replace_placeholders: fn(&mut Heap, Value, Value) -> Result<()>,
    /// The template that a backquote made this form from.
    pub backquote_template: fn(&mut Heap, Value) -> Option<Value>,
}

impl Default for SyntaxHooks {
    fn default() -> SyntaxHooks {
        SyntaxHooks {
            complex: |_, _, _| Err(Error::no_library()),
            replace_placeholders: |_, _, _| Err(Error::no_library()),
            backquote_template: |_, _| None,
        }
    }
}

impl Error {
    pub(crate) fn no_library() -> Error {
        Error::plain("ERROR", "This needs the standard library.")
    }
}

/// A way to run Lisp code. Like `&mut Vm`, and unlike `&mut Heap`, it may collect garbage.
pub trait Host: HeapOwner {
    /// Calls a function designator. Its other values remain for whoever returns its result.
    fn call_for_values(&mut self, function: Value, arguments: &[Value]) -> Result;

    /// The innermost of the user's expressions that is being evaluated.
    fn users_place(&self) -> Option<Span>;

    /// Forgets all but the first value of the last call.
    fn drop_other_values(&mut self);

    /// Calls the prelude's function `name`.
    fn call_named(&mut self, name: Named, arguments: &[Value]) -> Result;

    /// The first value of `form`, for `#.`.
    fn evaluate(&mut self, form: Value) -> Result;

    /// The next character of any input stream; `None` at its end.
    fn read_char(&mut self, stream: Value) -> Result<Option<char>>;

    fn unread_char(&mut self, stream: Value, character: char) -> Result<()>;

    fn syntax_hooks(&self) -> SyntaxHooks;

    /// Loads the prelude's definition of `symbol` in `namespace`, if one is still waiting.
    fn autoload(&mut self, symbol: Value, namespace: Namespace) -> Result<()>;

    /// Calls a macro function. An error that the macro does not handle comes back as a fault,
    /// unseen by the program's handlers.
    fn call_macro(&mut self, expander: Value, form: Value, environment: Value) -> Result;

    /// Tells the user about a malformed form that will signal if it is reached.
    fn warn(&mut self, fault: &Fault) -> Result<()>;
}

/// Runs one level of a recursion on the Rust stack, which grows as needed up to a limit.
#[inline(always)]
pub fn nested<H, V>(host: &mut H, body: impl FnOnce(&mut H) -> Result<V>) -> Result<V>
where
    H: HeapOwner + ?Sized,
{
    let heap = host.heap_mut();
    if heap.nesting.depth >= heap.nesting.limit {
        return Err(too_deep());
    }
    heap.poll()?;
    heap.nesting.depth += 1;
    let result = with_stack_room(heap.nesting.depth, || body(host));
    host.heap_mut().nesting.depth -= 1;
    result
}

/// Runs the level `depth` of a recursion. Looking at the stack takes time, so only some levels do:
/// `depth` must go up in ones.
#[inline(always)]
pub(crate) fn with_stack_room<V>(depth: usize, body: impl FnOnce() -> V) -> V {
    const RED_ZONE: usize = 512 << 10;
    const SEGMENT: usize = 8 << 20;
    if depth < 32 || !depth.is_multiple_of(8) {
        body()
    } else {
        stacker::maybe_grow(RED_ZONE, SEGMENT, body)
    }
}

pub(crate) fn too_deep() -> Error {
    Error::storage("The stack is exhausted: calls or data are nested too deeply.")
        .with_help("look for a recursion that never reaches its base case, or for circular data")
}
