//! `compile-file`, and loading what it writes.
//!
//! A compiled file holds its forms as they were read, and the expansions of the user's macros. So
//! nothing in it depends on the reader's settings at load time, nor on this release's bytecode,
//! which is made as it loads.

mod dump;
mod format;
mod phases;
mod restore;

use std::rc::Rc;

use foldhash::HashMap;

use self::dump::Dumper;
pub(super) use self::format::CompiledFile;
use self::phases::{Lacking, Phase, process};
use super::load::read_source;
use super::location::{Location, shown};
use super::names::completed;
use super::pathname::Pathname;
use crate::streams::ExternalFormat;
use runtime::builtins;
use runtime::compile::{Context, Expansions};
use runtime::syntax::{Reader, TextInput};
use runtime::value::{Error, Host, NIL, Result, Source, Span, Value, sym};
use runtime::vm::Vm;

/// What this process has compiled.
#[derive(Default)]
struct Compilations {
    /// By the truenames of their sources.
    files: HashMap<String, Rc<CompiledFile>>,
    /// The top-level form that was read last, or the place where reading failed.
    place: Option<Span>,
}

pub(super) fn is_compiled_file(vm: &mut Vm, pathname: &Pathname) -> bool {
    let limit = vm.heap.limit() / 4;
    let bytes = Location::readable(vm, pathname).ok().and_then(|it| it.read(limit).ok());
    bytes.is_some_and(|bytes| bytes.starts_with(format::HEADING.as_bytes()))
}

pub(super) fn has_compiled(vm: &mut Vm, truename: &Pathname) -> bool {
    vm.state::<Compilations>().files.contains_key(&truename.to_string())
}

/// What this process made of the file `source`, if it had this `text`.
fn compilation(vm: &mut Vm, source: &str, text: &str) -> Option<Rc<CompiledFile>> {
    vm.state::<Compilations>().files.get(source).filter(|file| file.text == text).cloned()
}

/// Loads a source file in place of its compiled file, which is not there.
pub(super) fn load_source(vm: &mut Vm, truename: &Pathname, source: Source) -> Result<()> {
    let file = compilation(vm, &truename.to_string(), &source.text).unwrap_or_else(|| {
        Rc::new(CompiledFile::unread(truename.to_string(), source.text.to_string()))
    });
    load_with_source(vm, &file, source)
}

pub(super) fn load(vm: &mut Vm, file: &CompiledFile) -> Result<()> {
    let name = shown(vm, &Pathname::parse(&file.source));
    load_with_source(vm, file, Source { name, text: file.text.clone().into(), is_library: false })
}

fn load_with_source(vm: &mut Vm, file: &CompiledFile, source: Source) -> Result<()> {
    let lacking = match compilation(vm, &file.source, &file.text) {
        Some(_) => Lacking::Nothing,
        None if file.lacks_expansions || file.unread_from < file.text.len() => Lacking::Everything,
        None => Lacking::Definitions,
    };
    let source = vm.heap.add_source(source);
    let truename = vm.heap.new_native(Pathname::parse(&file.source));
    // What does the compiler's work now may ask which file is being compiled.
    let is_compiling = lacking == Lacking::Everything || file.unread_from < file.text.len();
    in_file(vm, if is_compiling { truename } else { NIL }, |vm| {
        restore::run_steps(vm, file, source, Phase::Load(lacking))?;
        let input = vm.open_source_at(source, file.unread_from);
        while let Some((form, span)) = Reader::new(vm, input).read_with_span()? {
            let context = Context::global(&vm.heap, span);
            process(vm, form, context, Phase::Load(Lacking::Everything))?;
        }
        Ok(())
    })
}

/// Runs `body` with the variables that belong to a file, and releases what it has rooted.
fn in_file(vm: &mut Vm, truename: Value, body: impl FnOnce(&mut Vm) -> Result<()>) -> Result<()> {
    let bindings = [
        (sym::PACKAGE_VAR, vm.heap.special(sym::PACKAGE_VAR)),
        (sym::READTABLE, vm.heap.special(sym::READTABLE)),
        (vm.heap.system_symbol("*COMPILE-FILE-PATHNAME*"), truename),
        (vm.heap.system_symbol("*COMPILE-FILE-TRUENAME*"), truename),
    ];
    let roots = vm.heap.root_count();
    let outcome = vm.with_bindings(&bindings, body);
    vm.heap.release_roots(roots);
    outcome
}

/// Adds each form of the heap's text `source` to `file`, which is whole wherever this stops.
fn compile_forms(vm: &mut Vm, source: u32, file: &mut CompiledFile) -> Result<()> {
    let (input, mut dumper) = (vm.open_source_at(source, 0), Dumper::new(source));
    loop {
        let read = Reader::new(vm, input).read_with_span();
        let position = vm.heap.native::<TextInput>(input).map_or(0, |input| input.position);
        let last_read = file.text.floor_char_boundary(position.saturating_sub(1))..position;
        vm.state::<Compilations>().place = Some(Span::new(source, last_read));
        let Some((form, span)) = read? else { break };
        vm.state::<Compilations>().place = span;
        let head = vm.heap.cons(form, NIL);
        let expansions = Expansions::Recorded(vm.heap.root(head));
        let context = Context { expansions, ..Context::global(&vm.heap, span) };
        process(vm, form, context, Phase::Compile)?;

        let mut recorded = vm.heap.to_vec(vm.heap.cdr(head)?)?;
        recorded.reverse();
        let steps = dumper.top_level_form(vm, form, span, &recorded);
        file.steps.extend(steps.map_err(|error| error.at(span))?);
        file.lacks_expansions = dumper.lacks_expansions;
        file.unread_from = position;
    }
    file.unread_from = file.text.len();
    Ok(())
}

builtins! {
    /// Compiles the source file `truename`, as far as it can be read and evaluated for the compiler.
    "%compile-forms" (truename external_format) |vm| {
        let format = ExternalFormat::of(&vm.heap, external_format)?;
        let truename = completed(&mut vm.heap, truename)?;
        let location = Location::readable(vm, &truename)?;
        let text = read_source(vm, &truename, &location, format)?;
        let mut file = CompiledFile::unread(truename.to_string(), text.clone());
        let source = Source { name: shown(vm, &truename), text: text.into(), is_library: false };
        let (source, truename) = (vm.heap.add_source(source), vm.heap.new_native(truename));
        let outcome = in_file(vm, truename, |vm| compile_forms(vm, source, &mut file));
        vm.state::<Compilations>().files.insert(file.source.clone(), Rc::new(file));
        let Err(error) = outcome else { return Ok(NIL) };
        match error.as_fault() {
            Some(fault) => vm.warn(fault).map(|()| NIL),
            None => Err(error),
        }
    }

    /// Warns that `condition` has stopped the compiling of a file.
    "%warn-of-stop" (condition) |vm| {
        let place = vm.state::<Compilations>().place;
        let error = Error::simple("~A", &[condition]).at(place);
        let error = error.with_help("compiling stops here, and the rest is left to `load`");
        error.as_fault().map_or(Ok(()), |fault| vm.warn(fault)).map(|()| NIL)
    }

    /// The contents of the compiled file for `truename`, which has just been compiled.
    "%compiled-contents" (truename) |vm| {
        let truename = completed(&mut vm.heap, truename)?.to_string();
        let contents = vm.state::<Compilations>().files.get(&truename).map(|file| file.contents());
        Ok(contents.map(|contents| vm.heap.new_string(&contents)).into())
    }
}
