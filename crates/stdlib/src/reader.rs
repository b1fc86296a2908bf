//! The reader chapter: reading from streams, and readtables.

use std::borrow::Cow;

use super::streams::{expect_no_keyboard, input_stream};
use runtime::builtins;
use runtime::syntax::{Case, Macro, Reader, Readtable, Syntax, TextInput};
use runtime::value::{Error, Heap, NIL, Named, NativeObject, Result, T, Value, sym};
use runtime::vm::Vm;

/// The sub-characters that mean something after the standard `#`.
const SHARPSIGN_LETTERS: &str = "\\'(*:.#=+-|<)ABCOPRSX \n\t";

/// Lists the functions that have been made for the standard syntax, as `(function . key)`. The key
/// is a macro character, or a list of a sub-character of `#`.
const STANDARD_READERS: &str = "*STANDARD-READERS*";

const CASES: [(&str, Case); 4] = [
    ("UPCASE", Case::Upcase),
    ("DOWNCASE", Case::Downcase),
    ("PRESERVE", Case::Preserve),
    ("INVERT", Case::Invert),
];

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(BUILTINS);
    let variables = [
        ("*readtable*", vm.heap.new_native(Readtable::default())),
        ("*read-base*", Value::fixnum(10)),
        ("*read-default-float-format*", sym::SINGLE_FLOAT),
        ("*read-eval*", T),
        ("*read-suppress*", NIL),
        (STANDARD_READERS, NIL),
    ];
    for (name, value) in variables {
        vm.define_variable(name, value);
    }
}

builtins! {
    /// Reads one form from `stream`, and the one whitespace character after it.
    "read" (&optional stream eof_error_p eof_value recursive_p) |vm| {
        let stream = input_stream(&mut vm.heap, stream)?;
        let follows_clisp = vm.heap.follows_clisp();
        let mut reader = reader(vm, stream, recursive_p);
        reader.trims_any_form = !follows_clisp;
        form_or_end(reader.read()?, stream, eof_error_p, eof_value, &mut vm.heap)
    }

    /// Like `read`, but it leaves the whitespace that ends a token.
    "read-preserving-whitespace" (&optional stream eof_error_p eof_value recursive_p) |vm| {
        let stream = input_stream(&mut vm.heap, stream)?;
        let mut reader = reader(vm, stream, recursive_p);
        reader.preserves_whitespace = true;
        form_or_end(reader.read()?, stream, eof_error_p, eof_value, &mut vm.heap)
    }

    /// The list of the forms in `stream` up to `character`.
    "read-delimited-list" (character &optional stream recursive_p) |vm| {
        let stream = input_stream(&mut vm.heap, stream)?;
        reader(vm, stream, recursive_p).read_delimited(character.expect_char()?)
    }

    /// Reads one form from `string`. The second value is the index where reading stopped.
    "read-from-string" (
        string &optional eof_error_p eof_value &key start end preserve_whitespace
    ) |vm| {
        let text = vm.heap.string_items(string).ok_or_else(|| Error::wrong_type(string, "string"))?;
        let start = start.map_or(Ok(0), Value::expect_index)?;
        let end = end.and_then(Value::non_nil).map_or(Ok(text.len()), Value::expect_index)?;
        text.get(start..end).ok_or_else(|| {
            Error::simple("The range ~D to ~D is outside ~S.", &[start.into(), end.into(), string])
        })?;
        let input = TextInput::over(&vm.heap, string, start..end);
        let stream = vm.heap.new_native(input);
        vm.heap.root(stream);
        let mut reader = Reader::new(vm, stream);
        reader.preserves_whitespace = preserve_whitespace.is_some_and(Value::is_true);
        let form = form_or_end(reader.read()?, stream, eof_error_p, eof_value, &mut vm.heap)?;
        let read = vm.heap.native_mut::<TextInput>(stream).map(TextInput::character_position);
        vm.values(&[form, read.map_or(end, |count| start + count).into()])
    }

    /// Does what `character` does in the standard syntax.
    "%read-standard-macro" (stream character) |vm| {
        let stream = input_stream(&mut vm.heap, Some(stream))?;
        let character = character.expect_char()?;
        let form = reader(vm, stream, Some(T)).read_standard_macro(character)?;
        vm.values(form.as_slice())
    }

    /// Does what `#`, `number` and `letter` do in the standard syntax.
    "%read-sharpsign" (stream letter number) |vm| {
        let stream = input_stream(&mut vm.heap, Some(stream))?;
        let number = number.non_nil().map(Value::expect_index).transpose()?;
        let form = reader(vm, stream, Some(T)).read_sharpsign(letter.expect_char()?, number)?;
        vm.values(form.as_slice())
    }

    /// True if `object` is a readtable.
    "readtablep" (object) |heap| { Ok(heap.native::<Readtable>(object).is_some().into()) }

    /// Copies the readtable `from`, where NIL is the standard one, into `to` or a new one.
    "copy-readtable" (&optional from to) |heap| {
        let copy = readtable_or_standard(heap, from)?.into_owned();
        heap.charge(copy.owned_bytes());
        match to.and_then(Value::non_nil) {
            Some(to) => readtable_mut(heap, Some(to)).map(|table| *table = copy).map(|()| to),
            None => Ok(heap.new_native(copy)),
        }
    }

    /// How `readtable` treats letters: `:upcase`, `:downcase`, `:preserve` or `:invert`.
    "readtable-case" (readtable) |heap| {
        let case = readtable_mut(heap, Some(readtable))?.case;
        Ok(CASES.iter().find(|&&(_, known)| known == case).map(|(name, _)| heap.keyword(name)).into())
    }

    /// Sets how `readtable` treats letters.
    "(setf readtable-case)" (mode readtable) |heap| {
        let case = CASES.iter().find(|&&(name, _)| heap.keyword_name(mode) == Some(name));
        let wrong = || Error::wrong_type(mode, "(member :upcase :downcase :preserve :invert)");
        readtable_mut(heap, Some(readtable))?.case = case.ok_or_else(wrong)?.1;
        Ok(mode)
    }

    /// Makes the reader call `function`, with the stream and the character, at each `character`.
    "set-macro-character" (character function &optional non_terminating_p readtable) |heap| {
        // Only `)` itself may close a list.
        let is_usable = |&standard: &char| standard != ')' || character == ')'.into();
        let standard = standard_key(heap, function).and_then(Value::as_char).filter(is_usable);
        let action = standard.map_or(Macro::Function(function), Macro::Standard);
        set_macro(heap, character, action, non_terminating_p, readtable)
    }

    /// Makes `character` one that dispatches on the next, as `#` does.
    "make-dispatch-macro-character" (character &optional non_terminating_p readtable) |heap| {
        set_macro(heap, character, Macro::Dispatch, non_terminating_p, readtable)
    }

    /// The function of a macro character, or NIL, and whether it may stand inside a token.
    "get-macro-character" (character &optional readtable) |vm| {
        let syntax = readtable_or_standard(&vm.heap, readtable)?.syntax(character.expect_char()?);
        let Syntax::Macro { action, terminates } = syntax else { return vm.values(&[NIL, NIL]) };
        let function = match action {
            Macro::Function(function) => function,
            Macro::Standard(standard) => vm.call_named(Named::StandardReader, &[standard.into()])?,
            Macro::Dispatch => vm.call_named(Named::StandardReader, &['#'.into()])?,
        };
        vm.values(&[function, (!terminates).into()])
    }

    /// Makes the reader call `function`, with the stream, `sub-character` and a number or NIL.
    "set-dispatch-macro-character" (character sub_character function &optional readtable) |heap| {
        let letter = standard_key(heap, function).and_then(|key| heap.uncons(key));
        let action = letter.map_or(function, |(letter, _)| letter);
        let table = readtable_to_extend(heap, readtable)?;
        table.dispatch.insert(dispatch_key(table, character, sub_character)?, action);
        Ok(T)
    }

    /// The function that the reader calls for `character` and then `sub-character`, or NIL.
    "get-dispatch-macro-character" (character sub_character &optional readtable) |vm| {
        let table = readtable_or_standard(&vm.heap, readtable)?;
        let key = dispatch_key(&table, character, sub_character)?;
        let is_standard = SHARPSIGN_LETTERS.contains(key.1)
            && matches!(table.syntax(key.0), Syntax::Macro { action: Macro::Standard(_), .. });
        match table.dispatch.get(&key).copied().or(is_standard.then(|| key.1.into())) {
            Some(letter) if letter.is_char() => {
                let key = vm.heap.list(&[letter]);
                vm.call_named(Named::StandardReader, &[key])
            }
            function => Ok(function.into()),
        }
    }

    /// Makes `to-character` mean what `from-character` does, by default in the standard syntax.
    "set-syntax-from-char" (
        to_character from_character &optional to_readtable from_readtable
    ) |heap| {
        let from = readtable_or_standard(heap, Some(from_readtable.into()))?;
        let (source, target) = (from_character.expect_char()?, to_character.expect_char()?);
        let syntax = from.syntax(source);
        let entries = from.dispatch.iter().filter(|(key, _)| key.0 == source);
        let entries: Vec<_> = entries.map(|(key, &action)| ((target, key.1), action)).collect();
        heap.charge(entries.len() * Readtable::ENTRY_BYTES);
        let to = readtable_to_extend(heap, to_readtable)?;
        to.changed.insert(target, syntax);
        to.dispatch.retain(|key, _| key.0 != target);
        to.dispatch.extend(entries);
        Ok(T)
    }
}

fn reader(vm: &mut Vm, stream: Value, recursive_p: Option<Value>) -> Reader<'_> {
    vm.heap.root(stream);
    let reader = Reader::new(vm, stream);
    if recursive_p.is_some_and(Value::is_true) { reader.recursive() } else { reader }
}

fn form_or_end(
    form: Option<Value>,
    stream: Value,
    error_p: Option<Value>,
    at_end: Option<Value>,
    heap: &mut Heap,
) -> Result {
    if let Some(value) = form.or((error_p == Some(NIL)).then_some(at_end.into())) {
        return Ok(value);
    }
    expect_no_keyboard(heap, stream)?;
    Err(Error::plain("END-OF-FILE", "There is nothing more to read.").with_slot("STREAM", stream))
}

/// The given readtable, or the current one.
fn readtable_mut(heap: &mut Heap, given: Option<Value>) -> Result<&mut Readtable> {
    let table = given.unwrap_or(heap.special(sym::READTABLE));
    heap.native_mut(table).ok_or_else(|| Error::wrong_type(table, "readtable"))
}

fn readtable_to_extend(heap: &mut Heap, given: Option<Value>) -> Result<&mut Readtable> {
    heap.charge(2 * Readtable::ENTRY_BYTES);
    readtable_mut(heap, given)
}

fn readtable_or_standard(heap: &Heap, given: Option<Value>) -> Result<Cow<'_, Readtable>> {
    match given.unwrap_or(heap.special(sym::READTABLE)) {
        NIL => Ok(Cow::default()),
        table => heap
            .native(table)
            .map(Cow::Borrowed)
            .ok_or_else(|| Error::wrong_type(table, "readtable")),
    }
}

/// What `function` reads, if it is one of the standard syntax. The reader then does that itself,
/// so a readtable that is put together from such functions keeps labels and source places.
fn standard_key(heap: &mut Heap, function: Value) -> Option<Value> {
    let variable = heap.system_symbol(STANDARD_READERS);
    let mut made = heap.elements(heap.special(variable)).filter_map(|entry| heap.uncons(entry));
    made.find(|&(known, _)| known == function).map(|(_, key)| key)
}

fn set_macro(
    heap: &mut Heap,
    character: Value,
    action: Macro,
    non_terminating_p: Option<Value>,
    readtable: Option<Value>,
) -> Result {
    let syntax = Syntax::Macro { action, terminates: non_terminating_p.is_none_or(Value::is_nil) };
    readtable_to_extend(heap, readtable)?.changed.insert(character.expect_char()?, syntax);
    Ok(T)
}

fn dispatch_key(table: &Readtable, character: Value, sub_character: Value) -> Result<(char, char)> {
    let key = (character.expect_char()?, sub_character.expect_char()?.to_ascii_uppercase());
    match table.syntax(key.0) {
        Syntax::Macro { action: Macro::Dispatch | Macro::Standard('#'), .. } => Ok(key),
        _ => Err(Error::simple("~S is not a dispatching macro character.", &[character])),
    }
}
