//! Bytecode as text.

use std::rc::Rc;

use runtime::builtins;
use runtime::compile::{Scope, macro_function};
use runtime::syntax::brief;
use runtime::value::bytecode::{Code, Location, Op};
use runtime::value::{Heap, NIL, Tag, Value, sym};

builtins! {
    /// Prints the bytecode of `function`, which may also be a name or a lambda expression. If
    /// `optimized` is true, it prints what the optimiser makes of that, for the types that the
    /// function has met so far. The name of a pass, such as `:hoisting`, stops it after that pass.
    "disassemble" (function &key optimized) |vm| {
        let function = match vm.heap.uncons(function) {
            Some((sym::LAMBDA, _)) => vm.eval(function)?,
            _ => {
                let designator = vm.heap.function_symbol(function).unwrap_or(function);
                let expander = designator.is_symbol().then(|| macro_function(vm, designator, Scope::GLOBAL, false));
                expander.transpose()?.flatten().map_or_else(|| vm.function(designator), Ok)?
            }
        };
        vm.heap.root(function);
        vm.bring_up_to_date(function)?;
        let text = match optimized.and_then(Value::non_nil) {
            Some(pass) => {
                let pass = vm.heap.keyword_name(pass).map(str::to_lowercase);
                vm.optimised_form(function, pass.as_deref())?
            }
            None => listing(&vm.heap, function),
        };
        stdlib::streams::fresh_line(vm, None)?;
        stdlib::streams::write_str(vm, NIL, &text).map(|()| NIL)
    }
}

/// The code of a function, and after it that of each function inside it.
fn listing(heap: &Heap, function: Value) -> String {
    let Some(closure) = heap.closure(function) else {
        let name = brief(heap, heap.builtin_name(function));
        return format!("{name} is built in, so it has no bytecode.\n");
    };
    let (mut pending, mut listings) = (vec![closure.code], Vec::new());
    while let Some(code) = pending.pop() {
        listings.push(Listing::new(heap, code).text());
        let inner = code.constants.iter().rev().filter_map(|&constant| heap.closure(constant));
        let is_inside = |it: &&Rc<Code>| Rc::ptr_eq(&it.mentions, &code.mentions);
        pending.extend(inner.map(|closure| closure.code).filter(is_inside));
    }
    listings.join("\n")
}

struct Listing<'a> {
    heap: &'a Heap,
    code: &'a Code,
    /// The instructions that are shown: counters for the native tier are no part of the program.
    shown: Vec<usize>,
}

impl<'a> Listing<'a> {
    fn new(heap: &'a Heap, code: &'a Code) -> Listing<'a> {
        let shown = (0..code.ops.len()).filter(|&pc| !matches!(code.op(pc), Op::Heat { .. }));
        Listing { heap, code, shown: shown.collect() }
    }

    fn line_of(&self, pc: usize) -> usize {
        self.shown.partition_point(|&shown| shown < pc)
    }

    fn text(&self) -> String {
        let Listing { heap, code, .. } = *self;
        let parameters = code.lambda_list.non_nil().map_or("()".into(), |list| brief(heap, list));
        let title =
            format!("{} {parameters}, {} registers\n", brief(heap, code.name), code.frame_size);
        let locals = code.locals.iter().filter(|local| !local.pcs.is_empty()).map(|local| {
            let place = match local.location {
                Location::Register(register) => format!("r{register}"),
                Location::Cell(register) => format!("the cell in r{register}"),
                Location::Captured(index) => format!("capture {index}"),
                Location::CapturedCell(index) => format!("the cell in capture {index}"),
                Location::Constant(value) => format!("the constant {}", brief(heap, value)),
            };
            let [start, end] = [local.pcs.start, local.pcs.end].map(|pc| self.line_of(pc));
            format!("; {} is {place} from {start} below {end}\n", brief(heap, local.name))
        });
        let lines = self.shown.iter().enumerate();
        let lines =
            lines.map(|(line, &pc)| format!("{line:4}  {}\n", self.instruction(pc).trim_end()));
        [title].into_iter().chain(locals).chain(lines).collect()
    }

    /// The name and fields come from `Debug`, so that no instruction can be left out.
    fn instruction(&self, pc: usize) -> String {
        let described = format!("{:?}", self.code.op(pc));
        let (name, fields) = described.split_once(" { ").unwrap_or((&described, ""));
        let fields = fields.trim_end_matches(" }").split(", ").filter_map(|it| it.split_once(": "));
        let constant = self.constant(pc);
        let words = fields.filter_map(|(field, value)| {
            Some(match (field, constant) {
                ("to", _) => format!("-> {}", self.line_of(self.code.target(pc)?)),
                (_, Some((holder, constant))) if field == holder => brief(self.heap, constant),
                ("tag", Some(_)) => return None,
                ("payload", None) => format!("r{value}"),
                ("index", _) if name.ends_with("Element") => format!("r{value}"),
                ("b", _) if name.ends_with("Integer") => value.into(),
                ("value", _) => value.into(),
                _ if field == "count" || field == "index" || value.parse::<u16>().is_err() => {
                    format!("{field}={value}")
                }
                _ => format!("r{value}"),
            })
        });
        format!("{name:16} {}", words.collect::<Vec<_>>().join(" "))
    }

    /// The field of the instruction at `pc` that stands for a Lisp value, and that value.
    fn constant(&self, pc: usize) -> Option<(&'static str, Value)> {
        use Op::*;
        Some(match self.code.op(pc) {
            Load { tag, payload, .. } => ("payload", Value::tagged(tag, payload)),
            LoadConstant { index, .. } => ("index", self.code.constants[index as usize]),
            GetGlobal { symbol, .. }
            | SetGlobal { symbol, .. }
            | GetFunction { symbol, .. }
            | CallGlobal { symbol, .. }
            | TailCallGlobal { symbol, .. }
            | Bind { symbol, .. } => {
                ("symbol", self.heap.function_name(Value::tagged(Tag::Symbol, symbol)))
            }
            MakeClosure { template, .. } => {
                ("template", self.heap.closure(Value::tagged(Tag::Closure, template))?.code.name)
            }
            Handle { key, .. } => ("key", Value::tagged(Tag::Cons, key)),
            EqSymbol { b, .. } => ("b", Value::tagged(Tag::Symbol, b.into())),
            EqCharacter { b, .. } => ("b", Value::tagged(Tag::Character, b.into())),
            Operand { payload } if matches!(self.code.op(pc - 1), Slot { .. } | SetSlot { .. }) => {
                ("payload", self.heap.class(Value::tagged(Tag::Owned, payload))?.name)
            }
            _ => return None,
        })
    }
}
