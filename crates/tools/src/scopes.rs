//! The variables of a top-level form, with the token that defines each and those that use it.
//!
//! The compiler says what each name means and in which list it stands; the reader, where each atom
//! is. This matches the two, the innermost lists first, so that only a tool pays for it.

use std::collections::BTreeSet;
use std::iter::successors;
use std::rc::Rc;

use foldhash::HashMap;

use runtime::value::{Heap, Mention, Role, Span, Value, sym};

/// How many tokens of one name are weighed for each mention, which keeps a huge form quick.
const MOST_CANDIDATES: usize = 64;

/// A lexical variable or a local function whose name the user wrote.
pub struct Variable {
    pub definition: Span,
    /// The form that binds it.
    pub form: Span,
    /// In the order of the text.
    pub uses: Vec<Span>,
}

#[derive(Default)]
pub(crate) struct Scopes {
    variables: HashMap<usize, Variable>,
    /// For each variable, the innermost one around its definition.
    outer: HashMap<usize, Option<usize>>,
    /// Each mention that has a token.
    placed: Vec<(Span, Mention)>,
    /// For each symbol, the numbers of its variables in the order of the text.
    namesakes: HashMap<Value, Vec<usize>>,
    /// The first token for each global variable in each list.
    global_uses: HashMap<(Value, Span), Span>,
}

/// The scopes that were last asked for, since questions about one form come together.
#[derive(Default)]
pub(crate) struct LastScopes(Option<(Rc<[Mention]>, Rc<Scopes>)>);

impl LastScopes {
    pub fn of(&mut self, heap: &Heap, mentions: &Rc<[Mention]>) -> Rc<Scopes> {
        self.0.take_if(|(known, _)| !Rc::ptr_eq(known, mentions));
        let new = || (mentions.clone(), Rc::new(Scopes::new(heap, mentions)));
        self.0.get_or_insert_with(new).1.clone()
    }
}

impl Scopes {
    pub fn new(heap: &Heap, mentions: &[Mention]) -> Scopes {
        let mut ordered = mentions.to_vec();
        ordered.sort_by_key(|it| (it.list.range().len(), !matches!(it.role, Role::Binds { .. })));
        let mut tokens = Occurrences::new(heap, mentions);
        let mut scopes = Scopes::default();
        for mention in ordered {
            let token = tokens.claim(mention, scopes.meaning(mention).map(|it| it.definition));
            scopes.placed.extend(token.map(|token| (token, mention)));
            if let Role::Binds { variable, form } = mention.role {
                let defined =
                    token.map(|definition| Variable { definition, form, uses: Vec::new() });
                scopes.variables.extend(defined.map(|defined| (variable, defined)));
                scopes.outer.insert(variable, mention.scope);
            }
        }
        scopes.placed.sort_by_key(|(token, _)| token.start);
        for &(token, mention) in &scopes.placed {
            match mention.role {
                Role::Variable(None) => {
                    _ = scopes.global_uses.entry((mention.symbol, mention.list)).or_insert(token)
                }
                Role::Binds { variable, .. } => {
                    scopes.namesakes.entry(mention.symbol).or_default().push(variable)
                }
                _ => {}
            }
            if let Role::Variable(Some(id)) | Role::Function(Some(id)) = mention.role
                && let Some(Variable { uses, .. }) = scopes.variables.get_mut(&id)
                && uses.last() != Some(&token)
            {
                uses.push(token);
            }
        }
        scopes
    }

    fn meaning(&self, mention: Mention) -> Option<&Variable> {
        match mention.role {
            Role::Variable(id) | Role::Function(id) => self.variable(id?),
            Role::Binds { variable, .. } => self.variable(variable),
        }
    }

    pub fn variable(&self, number: usize) -> Option<&Variable> {
        self.variables.get(&number)
    }

    /// In no order.
    pub fn variables(&self) -> impl Iterator<Item = &Variable> {
        self.variables.values()
    }

    /// Each with its number in the tree, in no order.
    pub fn numbered(&self) -> impl Iterator<Item = (usize, &Variable)> {
        self.variables.iter().map(|(&number, variable)| (number, variable))
    }

    /// Whether the compiler took `token` for a variable or a function.
    pub fn is_resolved(&self, token: Span) -> bool {
        self.mention_at(token).is_some()
    }

    fn mention_at(&self, token: Span) -> Option<Mention> {
        let first = self.placed.partition_point(|(place, _)| place.start < token.start);
        let here = self.placed[first..].iter().take_while(|(place, _)| place.start == token.start);
        here.copied().find(|&(place, _)| place == token).map(|(_, mention)| mention)
    }

    /// The last variable named `symbol` that is defined before `token`, in scope or not.
    pub fn defined_before(&self, symbol: Value, token: Span) -> Option<&Variable> {
        let numbers = self.namesakes.get(&symbol)?;
        let after = numbers.partition_point(|it| self.variables[it].definition.start < token.start);
        self.variable(*numbers[..after].last()?)
    }

    /// The global function that the compiler took `token` to name.
    pub fn global_function(&self, token: Span) -> Option<Value> {
        self.mention_at(token).filter(|it| it.role == Role::Function(None)).map(|it| it.symbol)
    }

    /// The variables in scope at a token that names something global, the innermost first.
    pub fn visible_at(&self, token: Span) -> impl Iterator<Item = &Variable> {
        let innermost = self.mention_at(token).and_then(|mention| mention.scope);
        successors(innermost, |id| *self.outer.get(id)?).filter_map(|id| self.variable(id))
    }

    /// The variable that `token` reads or sets.
    pub fn used_at(&self, token: Span) -> Option<&Variable> {
        self.variables().find(|variable| variable.uses.contains(&token))
    }

    /// The first token of `list` itself that uses the global variable `symbol`.
    pub fn global_use(&self, symbol: Value, list: Span) -> Option<Span> {
        self.global_uses.get(&(symbol, list)).copied()
    }
}

struct Occurrence {
    span: Span,
    quotes: u16,
    begins_list: bool,
    /// The role of the first mention that took it.
    claim: Option<Role>,
}

/// The tokens of one symbol in one source.
#[derive(Default)]
struct Spellings {
    tokens: Vec<Occurrence>,
    unclaimed: BTreeSet<usize>,
}

struct Occurrences(HashMap<(u32, Value), Spellings>);

impl Occurrences {
    /// Those in the lists of `mentions`, but for the ones in declarations.
    fn new(heap: &Heap, mentions: &[Mention]) -> Occurrences {
        let mut lists: Vec<_> = mentions.iter().map(|mention| mention.list).collect();
        lists.sort_by_key(|list| (list.source, list.start, u32::MAX - list.end));
        lists.dedup_by(|inner, outer| outer.holds(*inner));
        let (mut all, mut declaration) = (HashMap::<_, Spellings>::default(), None);
        for atom in lists.iter().flat_map(|&list| heap.atoms(list)) {
            let Span { source, start, .. } = atom.span;
            let before = heap.source(source).text[..start as usize].trim_end();
            declaration.take_if(|depth| atom.depth <= *depth);
            if atom.value == sym::DECLARE {
                declaration = Some(atom.depth);
            } else if declaration.is_none() {
                let Spellings { tokens, unclaimed } = all.entry((source, atom.value)).or_default();
                unclaimed.insert(tokens.len());
                let begins_list = before.ends_with('(');
                tokens.push(Occurrence {
                    span: atom.span,
                    quotes: atom.quotes,
                    begins_list,
                    claim: None,
                });
            }
        }
        Occurrences(all)
    }

    /// The likeliest token for `mention`. A macro may repeat a name, so several can share one.
    fn claim(&mut self, mention: Mention, definition: Option<Span>) -> Option<Span> {
        let Mention { symbol, role, list, .. } = mention;
        let Spellings { tokens, unclaimed } = self.0.get_mut(&(list.source, symbol))?;
        let before = |offset| tokens.partition_point(|token| token.span.start < offset);
        let inside = before(list.start)..before(list.end);
        let free = unclaimed.range(inside.clone()).copied().take(MOST_CANDIDATES);
        let rank = |index: usize| {
            let Occurrence { span, quotes, begins_list, claim } = tokens[index];
            let is_operator = begins_list && span.start == list.start + 1;
            let demerits = match (role, claim) {
                (Role::Function(_), _) => [false; 3],
                (Role::Binds { form, .. }, _) if is_operator && form == list => return None,
                (Role::Binds { .. }, None | Some(Role::Binds { .. })) => {
                    [!begins_list, begins_list && claim.is_some(), false]
                }
                (Role::Variable(_), None | Some(Role::Variable(_))) if !is_operator => {
                    let is_early = definition.is_some_and(|it| span.start < it.start);
                    [is_early, claim.is_some(), begins_list]
                }
                _ => return None,
            };
            let is_anothers = matches!(claim, Some(Role::Binds { form, .. }) if !form.holds(list));
            (!is_anothers).then_some((quotes, demerits, index))
        };
        let (.., index) = inside.take(MOST_CANDIDATES).chain(free).filter_map(rank).min()?;
        unclaimed.remove(&index);
        tokens[index].claim.get_or_insert(role);
        Some(tokens[index].span)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use runtime::compile::{Context, analyze};
    use runtime::syntax::Reader;
    use runtime::value::Source;
    use runtime::vm::Settings;
    use stdlib::standard_vm;

    /// In `marked`, `x!1` defines a variable and `x?1` uses it. Those must be all that are found.
    #[track_caller]
    fn assert_resolves(marked: &str) {
        let text =
            marked.split(['!', '?']).enumerate().map(|(n, part)| &part[n.min(1)..]).collect();
        let vm = &mut standard_vm(Settings::default());
        let mut found = String::clone(&text);
        let input =
            vm.open_source(Source { name: "a".into(), text: text.into(), is_library: false });
        let (form, span) = Reader::new(vm, input).read_with_span().unwrap().unwrap();
        let context = Context::global(&vm.heap, span);
        let tree = analyze(vm, form, context).unwrap();
        let scopes = Scopes::new(&vm.heap, &tree.mentions);
        let definitions: BTreeSet<_> = scopes.variables().map(|it| it.definition.end).collect();
        let mut marks = BTreeSet::new();
        for Variable { definition, uses, .. } in scopes.variables() {
            let number = definitions.range(..=definition.end).count();
            marks.insert((definition.end, format!("!{number}")));
            marks.extend(uses.iter().map(|token| (token.end, format!("?{number}"))));
        }
        marks.iter().rev().for_each(|(end, mark)| found.insert_str(*end as usize, mark));
        assert_eq!(found, marked);
    }

    #[test]
    fn each_use_is_matched_with_its_definition() {
        for marked in [
            "(defun x (a!1 x!2) (list x?2 'x a?1) x?2)",
            "(lambda (x!1) (let ((a!2 x?1) (x!3 x?1)) (print a?2) x?3))",
            "(let* ((x!1 1) (x!2 (1+ x?1))) x?2)",
            "(lambda (list!1) (push 'list list?1) (list list?1))",
            "(lambda (x!1) (declare (fixnum x)) (cond (x?1 1) (t x?1)))",
            "(lambda (l!1) (loop for x!2 in l?1 when x?2 collect (lambda (l!3) (cons x?2 l?3))))",
            "(dotimes (i!1 3 i?1) (incf i?1) `(i ,i?1))",
            "(flet ((f!1 (x!2) x?2) (g!3 (y!4 x!5) (+ x?5 y?4))) (f?1 (mapcar #'g?3 x y)))",
            "(destructuring-bind (a!1 (b!2 . c!3)) z (setq a?1 b?2) cl-user::C?3)",
        ] {
            assert_resolves(marked);
        }
    }
}
