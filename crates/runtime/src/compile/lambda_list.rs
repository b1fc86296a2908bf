//! Parsing lambda lists.

use crate::value::bytecode::Signature;
use crate::value::{Error, Heap, ListCursor, NIL, Result, Value, sym};

/// In a destructuring lambda list, a name may itself be such a list.
#[derive(Default)]
pub(super) struct LambdaList {
    pub whole: Option<Value>,
    pub environment: Option<Value>,
    pub required: Vec<Value>,
    pub optional: Vec<Parameter>,
    pub rest: Option<Value>,
    /// `None` if there is no `&key`.
    pub keywords: Option<Vec<(Value, Parameter)>>,
    pub allows_other_keys: bool,
    pub auxiliary: Vec<Parameter>,
}

pub(super) struct Parameter {
    pub name: Value,
    pub default: Value,
    pub supplied: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    Required,
    Optional,
    Rest,
    Keywords,
    OtherKeys,
    Auxiliary,
}

/// The arguments that a function with the lambda list `list` takes.
pub fn signature(heap: &mut Heap, list: Value) -> Result<Signature> {
    Ok(LambdaList::ordinary(heap, list)?.signature())
}

impl LambdaList {
    pub fn ordinary(heap: &mut Heap, list: Value) -> Result<LambdaList> {
        if !list.is_list() {
            let error =
                Error::program("The parameters must be in a list, but here is ~S.", &[list]);
            return Err(error.with_help("write `(defun name (parameter...) form...)`"));
        }
        let parsed = LambdaList::destructuring(heap, list)?;
        match parsed.whole.or(parsed.environment) {
            None if heap.list_length(list).is_ok() => Ok(parsed),
            _ => Err(Error::program("Only a macro can have the parameters ~S.", &[list])),
        }
    }

    pub fn destructuring(heap: &mut Heap, list: Value) -> Result<LambdaList> {
        let misplaced =
            |item| Error::program("~S is out of place in the parameters ~S.", &[item, list]);
        let (mut parsed, mut section) = (LambdaList::default(), Section::Required);
        let mut cursor = ListCursor::new(list);
        while let Some(item) = cursor.next_of_dotted(heap)? {
            let mut operand = || cursor.next_of_dotted(heap)?.ok_or_else(|| misplaced(item));
            let mut enter = |next| {
                let is_in_order =
                    section < next && (next != Section::OtherKeys || section == Section::Keywords);
                section = next;
                if is_in_order { Ok(()) } else { Err(misplaced(item)) }
            };
            match item {
                sym::WHOLE => parsed.whole = Some(operand()?),
                sym::ENVIRONMENT => parsed.environment = Some(operand()?),
                sym::OPTIONAL => enter(Section::Optional)?,
                sym::REST_MARK | sym::BODY => {
                    parsed.rest = Some(enter(Section::Rest).and(operand())?)
                }
                sym::KEY => {
                    parsed.keywords = enter(Section::Keywords).map(|()| Some(Vec::new()))?
                }
                sym::ALLOW_OTHER_KEYS => {
                    parsed.allows_other_keys = enter(Section::OtherKeys).map(|()| true)?
                }
                sym::AUX => enter(Section::Auxiliary)?,
                _ => parsed.add(heap, section, item).ok_or_else(|| misplaced(item))?,
            }
        }
        match cursor.rest {
            NIL => {}
            name if section <= Section::Optional => parsed.rest = Some(name),
            other => return Err(misplaced(other)),
        }
        Ok(parsed)
    }

    fn add(&mut self, heap: &mut Heap, section: Section, item: Value) -> Option<()> {
        match section {
            Section::Required => self.required.push(item),
            Section::Optional => self.optional.push(Parameter::parse(heap, item)?),
            Section::Auxiliary => self.auxiliary.push(Parameter::parse(heap, item)?),
            Section::Keywords => {
                let mut parameter = Parameter::parse(heap, item)?;
                let keyword = if parameter.name.is_symbol() {
                    heap.keyword(&heap.symbol(parameter.name).name.clone())
                } else {
                    let [keyword, name] = heap.to_vec(parameter.name).ok()?[..] else {
                        return None;
                    };
                    parameter.name = name;
                    keyword.expect_symbol().ok()?
                };
                self.keywords.as_mut()?.push((keyword, parameter));
            }
            Section::Rest | Section::OtherKeys => return None,
        }
        Some(())
    }

    pub fn signature(&self) -> Signature {
        Signature {
            required: self.required.len(),
            optional: self.optional.len(),
            has_rest: self.rest.is_some(),
            keywords: self.keywords.as_ref().map(|all| all.iter().map(|&(key, _)| key).collect()),
            allows_other_keys: self.allows_other_keys,
        }
    }
}

impl Parameter {
    fn parse(heap: &Heap, item: Value) -> Option<Parameter> {
        let parts = if item.is_cons() { heap.to_vec(item).ok()? } else { vec![item] };
        let (default, supplied) = (parts.get(1).copied().into(), parts.get(2).copied());
        (parts.len() <= 3).then(|| Parameter { name: parts[0], default, supplied })
    }
}
