//! Unbound variables and undefined functions.

use foldhash::HashMap;

use super::punctuation::{NOT_A_CALL, closer, lookalike_in};
use super::spelling::{Lexicon, Owner};
use super::{Adviser, foreign, quotation};
use crate::Part;
use runtime::value::{
    Cause, NIL, Namespace, Package, UNBOUND, Value, VariableKind, Visibility, sym,
};
use runtime::vm::Vm;

const INFIX: &[&str] = &[
    "+", "-", "*", "/", "=", "/=", "<", ">", "<=", ">=", "==", "!=", "<>", "&&", "||", "%", "^",
    "and", "or", "mod",
];

/// Functions whose argument is a list, so that one of unknown words is likely to lack its quote.
const TAKERS_OF_LISTS: &[&str] = &[
    "append", "assoc", "car", "cdr", "cons", "find", "first", "last", "length", "mapcar", "member",
    "nth", "remove", "rest", "reverse", "second",
];
/// How many of the variables in scope are weighed, which keeps a huge form quick.
const MOST_LOCALS: usize = 200;

pub(crate) fn is_named_like_a_macro(name: &str) -> bool {
    ["DEF", "WITH-", "DO-"].iter().any(|start| name.starts_with(start))
}

fn is_defined(vm: &Vm, symbol: Value, namespace: Namespace) -> bool {
    if namespace == Namespace::Variable { is_variable(vm, symbol) } else { vm.is_operator(symbol) }
}

fn is_variable(vm: &Vm, symbol: Value) -> bool {
    vm.heap.symbol(symbol).value != UNBOUND
        || vm.heap.symbol(symbol).kind != VariableKind::Undeclared
        || vm.is_waiting(symbol, Namespace::Variable)
}

impl<'a> Adviser<'a> {
    pub(super) fn unbound_variable(&mut self, symbol: Value, place: Option<Part<'a>>) {
        let name = self.spelling(symbol);
        let token =
            place.and_then(|place| self.part(self.scopes.global_use(symbol, self.span(place))?));
        token.into_iter().for_each(|token| self.point_at(token));
        self.report.help = (self.report.help.take())
            .or_else(|| self.command_meant(&name))
            .or_else(|| lookalike_in(&name))
            .or_else(|| self.misplaced_variable(symbol, token?))
            .or_else(|| self.variable_meant(symbol, &name, token));
    }

    pub(super) fn undefined_function(&mut self, symbol: Value, place: Option<Part<'a>>) {
        let name = self.spelling(symbol);
        let uses = || place.into_iter().flat_map(Part::and_descendants);
        let uses = || uses().filter(|part| part.is_named(&name));
        let token = uses()
            .find(|part| part.is_first() || part.prefix().ends_with('\''))
            .or_else(|| uses().next());
        token.into_iter().for_each(|token| self.point_at(token));
        self.report.help = (self.report.help.take())
            .or_else(|| self.command_meant(&name))
            .or_else(|| lookalike_in(&name))
            .or_else(|| self.not_a_place(symbol, &name))
            .or_else(|| self.misplaced_call(symbol, &name, token.filter(|t| t.is_first())?))
            .or_else(|| self.defined_too_late(&name, &["defun", "defmacro"], token?))
            .or_else(|| self.glued_operator(token.filter(|t| t.is_first())?))
            .or_else(|| self.loaded_system_file(&name))
            .or_else(|| self.function_meant(symbol, &name));
    }

    /// A system's file is read in ASDF's package, and not by `load`.
    fn loaded_system_file(&self, name: &str) -> Option<String> {
        let is_system_file = self.vm.heap.source(self.source).name.ends_with(".asd");
        (is_system_file && name == "defsystem").then(|| {
            "a .asd file is loaded with `asdf:load-asd` or `asdf:load-system`, not with `load`"
                .into()
        })
    }

    /// What people type at a prompt to find their way.
    fn command_meant(&self, name: &str) -> Option<String> {
        let is_at_prompt = self.vm.heap.source(self.source).name == "<repl>";
        (is_at_prompt && matches!(name, "help" | "?"))
            .then(|| "type `:help`, with the colon, for the commands of this prompt".into())
    }

    /// Arguments are evaluated first, so those of a macro that is not defined get the blame for it.
    pub(super) fn unknown_macro_around(&self, place: Part<'a>) -> Option<(Part<'a>, Value)> {
        let may_be_operand = matches!(
            self.cause,
            Cause::UnboundVariable(_) | Cause::UndefinedFunction(_) | Cause::NoOperator(_)
        );
        let calls = place.and_ancestors().filter(|_| may_be_operand && !self.memory.is_settled);
        let unknown = calls.filter_map(|call| {
            let operator = self.scopes.global_function(self.span(call.child(0)?))?;
            let is_unknown = !self.vm.is_operator(operator) && !is_variable(self.vm, operator);
            (is_unknown && self.cause != Cause::UndefinedFunction(operator))
                .then_some((call, operator))
        });
        let is_macro = |name: String| {
            self.symbol_named(&name).is_some_and(|it| self.vm.is_macro_or_special(it))
        };
        let macros = unknown.filter(|&(call, operator)| {
            call.parent().is_none()
                || is_named_like_a_macro(self.vm.heap.name(operator))
                || foreign::operator(&self.spelling(operator)).is_some()
                || self.nearest(operator, &[], Namespace::Function).is_some_and(is_macro)
        });
        macros.last()
    }

    /// If the function exists, what is undefined is its setter.
    fn not_a_place(&self, symbol: Value, name: &str) -> Option<String> {
        self.vm.is_operator(symbol).then(|| {
            format!(
                "`setf` cannot change what `{name}` returns: set the variable or slot that it reads"
            )
        })
    }

    /// A name that was read as a variable because of the parentheses around it.
    fn misplaced_variable(&mut self, symbol: Value, token: Part<'a>) -> Option<String> {
        let (name, list) = (self.spelling(symbol), token.parent());
        if let Some(arguments) = token.next().filter(|&next| is_glued_to_name(next)) {
            return Some(call_written_as_in_c(token, arguments));
        }
        if let Some(help) = list.filter(|list| list.child(1) == Some(token)).and_then(infix)
            && !list?.child(0).is_some_and(|first| self.names_operator(first))
        {
            return Some(help);
        }
        if let Some(clause) = list.filter(|&list| token.is_first() && is_cond_clause(list))
            && self.vm.is_operator(symbol)
        {
            self.label(self.span(token), "this alone is the test of the clause");
            return Some(format!(
                "a `cond` clause is `(test result)`, so a test that is a call begins with two \
                 parentheses: `(({}) ...)`",
                quotation(clause.children())
            ));
        }
        let used = self.span(token);
        let local = self.scopes.defined_before(symbol, used)?;
        self.label(local.definition, format!("`{name}` is bound here"));
        if local.form.holds(used) {
            let binder = self.part(local.form).filter(|form| form.is_form_of(&["let"]))?;
            let help = match binder.child(2) {
                Some(_) => {
                    "`let` binds its variables all at once; in `let*` each sees those before it"
                }
                None => "this `let` has no body, so a `)` may be missing after its last binding",
            };
            return Some(help.into());
        }
        self.label(closer(local.form), "and its scope ends here");
        Some("move the use inside the form that binds the variable".into())
    }

    /// The tokens that define the variables in scope at `token`, the innermost first.
    pub(super) fn visible_at(&self, token: Part) -> impl Iterator<Item = Part<'a>> {
        self.scopes
            .visible_at(self.span(token))
            .take(MOST_LOCALS)
            .filter_map(|local| self.part(local.definition))
    }

    fn variable_meant(
        &mut self,
        symbol: Value,
        name: &str,
        token: Option<Part<'a>>,
    ) -> Option<String> {
        let locals: Vec<_> =
            token.into_iter().flat_map(|it| self.visible_at(it)).filter_map(Part::name).collect();
        let near = self.near_name(symbol, &locals, Namespace::Variable);
        if self.vm.heap.symbol(symbol).kind == VariableKind::Special {
            return Some(format!("it is declared, but never set: write `(defvar {name} value)`"));
        }
        if self.vm.is_macro_or_special(symbol) && near.is_none() {
            return Some(format!("`{name}` needs a parenthesis before it: `({name} ...)`"));
        }
        if self.vm.is_operator(symbol) && !self.vm.is_macro_or_special(symbol) {
            return Some(function_as_variable(name));
        }
        let definers = ["defvar", "defparameter", "defconstant"];
        (token.and_then(|token| self.defined_too_late(name, &definers, token)))
            .or_else(|| self.in_another_package(name, Namespace::Variable))
            .or_else(|| foreign::variable(name))
            .or(near)
            .or_else(|| self.glued_arithmetic(token?))
            .or_else(|| self.unquoted_list(token?.parent()?))
    }

    /// Arguments are evaluated first, so a variable may get the blame for a list that is no call.
    fn unquoted_list(&self, list: Part) -> Option<String> {
        self.scopes.global_function(self.span(list.child(0)?))?;
        let is_unknown_word = |word: Part| {
            let Some(name) = word.name().filter(|_| word.prefix().is_empty()) else { return false };
            let is_global =
                |it| is_variable(self.vm, it) || (word.is_first() && self.vm.is_operator(it));
            !self.symbol_named(&name).is_some_and(is_global)
                && !self.visible_at(word).any(|local| local.is_named(&name))
        };
        let is_stored = |form: Part| {
            form.is_form_of(&["defvar", "defparameter", "setq", "setf"]) && list.child(2).is_some()
        };
        let is_data =
            list.parent().is_some_and(|form| form.is_form_of(TAKERS_OF_LISTS) || is_stored(form));
        (is_data && list.children().take(MOST_LOCALS).all(is_unknown_word))
            .then(|| format!("if the list is data, quote it: `'{}`", quotation([list])))
    }

    /// A name that was read as a function because of the parentheses around it.
    fn misplaced_call(&mut self, symbol: Value, name: &str, token: Part<'a>) -> Option<String> {
        let call = token.parent()?;
        if let Some(before) = call.previous().filter(|b| !b.is_first() && is_glued_to_name(call)) {
            return Some(call_written_as_in_c(before, call));
        }
        if symbol == runtime::value::T || name == "otherwise" {
            return Some(
                "this looks like a clause, but it is not directly inside a `cond` or `case`".into(),
            );
        }
        if symbol == NIL || self.vm.heap.is_keyword(symbol) {
            return Some(NOT_A_CALL.into());
        }
        let local = self.visible_at(token).find(|local| local.is_named(name));
        if local.is_none() && !is_variable(self.vm, symbol) {
            return infix(call)
                .filter(|_| self.near_name(symbol, &[], Namespace::Function).is_none());
        }
        if let Some(local) = local {
            self.label(self.span(local), format!("`{name}` is a variable"));
        }
        let arguments = quotation(call.children().skip(1));
        infix(call).or_else(|| {
            Some(if arguments.is_empty() {
                format!(
                    "parentheses mean a call: for the variable's value write `{name}` alone, \
                     and to call a function that it holds, `(funcall {name})`"
                )
            } else {
                format!(
                    "to call the function in a variable, write `(funcall {name} {arguments})`; \
                     to make a list, `(list {name} {arguments})`"
                )
            })
        })
    }

    fn function_meant(&self, symbol: Value, name: &str) -> Option<String> {
        if self.vm.heap.symbol(symbol).package == Package::COMMON_LISP
            && !is_variable(self.vm, symbol)
        {
            let is_type = self.vm.heap.info(symbol, sym::CLASS).is_true()
                || self.vm.is_waiting(symbol, Namespace::Type);
            return Some(if is_type {
                format!("`{name}` is the name of a type, not of a function")
            } else {
                format!("`{name}` is a name from the standard, but rlisp has no such function")
            });
        }
        ((self.where_to_find)(name))
            .or_else(|| self.in_another_package(name, Namespace::Function))
            .or_else(|| foreign::operator(name))
            .or_else(|| self.scheme_predicate(name))
            .or_else(|| self.near_name(symbol, &[], Namespace::Function))
    }

    fn scheme_predicate(&self, name: &str) -> Option<String> {
        let stem = name.strip_suffix('?')?;
        let is_standard = |ours: &String| {
            let found = self.vm.heap.find_symbol(Package::COMMON_LISP, &ours.to_uppercase());
            found.is_some_and(|(symbol, _)| self.vm.is_operator(symbol))
        };
        let spellings = if stem.starts_with("eq") { ["", "p"] } else { ["p", ""] };
        let ours = spellings.map(|end| format!("{stem}{end}")).into_iter().find(is_standard)?;
        Some(format!("`{name}` is from Scheme; Common Lisp has `{ours}`"))
    }

    /// A definition of `name` in the same text, which had not been evaluated.
    fn defined_too_late(&mut self, name: &str, definers: &[&str], token: Part) -> Option<String> {
        let outline = self.outline;
        let definitions = self.text.definitions.get_or_init(|| {
            let mut all = HashMap::<_, Vec<_>>::default();
            for form in outline
                .parts()
                .filter(|form| form.operator().is_some_and(|it| it.starts_with("def")))
            {
                if let Some(name) = form.child(1).and_then(Part::name) {
                    all.entry(name).or_default().push(form.body());
                }
            }
            all
        });
        let mut forms = definitions.get(name)?.iter().filter_map(|&start| outline.part_at(start));
        let definition = forms.find(|form| form.is_form_of(definers) && !form.is_data())?;
        let outermost = definition.outermost();
        let help = if outermost != definition && outermost.is_form_of(&["defun"]) {
            let outer = quotation(outermost.child(1));
            format!(
                "its definition is inside that of `{outer}`, which may lack a closing parenthesis"
            )
        } else if token.body() < definition.body() {
            "a file runs from top to bottom: move the definition above its first use".into()
        } else {
            return None;
        };
        self.label(self.span(definition.child(1)?), "it is only defined here");
        Some(help)
    }

    fn in_another_package(&self, name: &str, namespace: Namespace) -> Option<String> {
        let vm = self.vm;
        let is_hidden = |package: &Value| [Package::SYSTEM, Package::KEYWORD].contains(package);
        vm.heap.all_packages().filter(|package| !is_hidden(package)).find_map(|package| {
            let (symbol, visibility) = vm.heap.find_symbol(package, &name.to_uppercase())?;
            let colons = if visibility == Visibility::External { ":" } else { "::" };
            let home = vm.heap.package(package).names[0].to_lowercase();
            let is_ours = home.starts_with("rlisp") && visibility != Visibility::External;
            (vm.heap.symbol(symbol).package == package
                && is_defined(vm, symbol, namespace)
                && !is_ours)
                .then(|| format!("it is in the package {home}: write `{home}{colons}{name}`"))
        })
    }

    fn near_name(&self, symbol: Value, locals: &[String], namespace: Namespace) -> Option<String> {
        self.nearest(symbol, locals, namespace).map(|known| format!("did you mean `{known}`?"))
    }

    fn nearest(&self, symbol: Value, locals: &[String], namespace: Namespace) -> Option<String> {
        let vm = self.vm;
        let home = vm.heap.symbol(symbol).package.non_nil().unwrap_or(vm.heap.current_package());
        let lexicon = self.memory.lexicon(home, namespace, || {
            let packages = vm.heap.package(home).uses.iter().chain([&home]);
            let symbols = packages.flat_map(|&package| vm.heap.package(package).symbols());
            let is_accessible = |known| {
                vm.heap.find_symbol(home, vm.heap.name(known)).is_some_and(|(it, _)| it == known)
            };
            let is_offered = |known| is_defined(vm, known, namespace) && is_accessible(known);
            Lexicon::new(symbols.filter(|&(known, _)| is_offered(known)).map(|(known, _)| {
                let is_own = vm.heap.symbol(known).package == home;
                (if is_own { Owner::Program } else { Owner::Library }, self.spelling(known))
            }))
        });
        let visibility = |name: &str| Some(vm.heap.find_symbol(home, name)?.1);
        // What reached another package's export cannot reach the rest of its names.
        let is_export = home != vm.heap.current_package()
            && visibility(vm.heap.name(symbol)) == Some(Visibility::External);
        let may_write = |known: &str| {
            !is_export || visibility(&known.to_uppercase()) == Some(Visibility::External)
        };
        lexicon.nearest(&self.spelling(symbol), locals, may_write).map(String::from)
    }

    fn symbol_named(&self, name: &str) -> Option<Value> {
        let found = self.vm.heap.find_symbol(self.vm.heap.current_package(), &name.to_uppercase());
        found.map(|(symbol, _)| symbol)
    }

    pub(super) fn names_operator(&self, token: Part) -> bool {
        token
            .name()
            .and_then(|name| self.symbol_named(&name))
            .is_some_and(|it| self.vm.is_operator(it))
    }
}

fn is_cond_clause(list: Part) -> bool {
    list.parent().is_some_and(|form| form.is_form_of(&["cond"]))
}

/// Whether `list` follows a token with no space between, as in `f(x)`.
fn is_glued_to_name(list: Part) -> bool {
    let touches = |before: Part| before.name().is_some() && before.range().end == list.body();
    list.is_list() && list.previous().is_some_and(touches)
}

pub(super) fn function_as_variable(name: &str) -> String {
    format!("`{name}` is a function: write `#'{name}` to pass it, or `({name} ...)` to call it")
}

fn call_written_as_in_c(function: Part, arguments: Part) -> String {
    let call = quotation([function].into_iter().chain(arguments.children()));
    format!("the name of the function goes inside the parentheses: `({call})`")
}

/// Advice on a list such as `(x + 1)`.
pub(super) fn infix(list: Part) -> Option<String> {
    let [left, operator, right] = [list.child(0)?, list.child(1)?, list.child(2)?];
    let more = if right.next().is_some() { " ..." } else { "" };
    INFIX.contains(&operator.text()).then(|| {
        let operator = match operator.text() {
            "==" => "=",
            "!=" | "<>" => "/=",
            "&&" => "and",
            "||" => "or",
            "%" => "mod",
            "^" => "expt",
            ours => ours,
        };
        let may_be_number = |part: &Part| {
            !part.prefix().starts_with('\'')
                && !part.text().starts_with(['"', ':', '#'])
                && !matches!(part.text(), "nil" | "t")
        };
        let operands = quotation([left, right]);
        let call = match operator {
            "=" if ![left, right].iter().all(may_be_number) => format!("(equal {operands}{more})"),
            "/=" if ![left, right].iter().all(may_be_number) => {
                format!("(not (equal {operands}{more}))")
            }
            _ => format!("({operator} {operands}{more})"),
        };
        format!("the operator comes first, inside the parentheses: `{call}`")
    })
}
