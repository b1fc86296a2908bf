//! The lists that are open at a place in a text, and the column in which each wants its next line.

use super::loops::Clauses;
use super::styles::{self, Role, Style, Styles};
use super::tokens::{Kind, Token};

struct List {
    /// Of its parenthesis.
    column: usize,
    role: Role,
    style: Style,
    /// How many elements it has so far. `#+a x #-a y` is one.
    length: usize,
    /// Where the element that is being read began, if with a qualifier.
    qualified_at: Option<usize>,
    follows_conditional: bool,
    head: Head,
    /// The columns of the first operand, and of the first form of the body.
    first_operand: Option<usize>,
    first_of_body: Option<usize>,
    /// The column of the first parameter after the latest lambda-list keyword.
    parameters: Option<usize>,
    follows_marker: bool,
    clauses: Option<Clauses>,
}

#[derive(Clone, Copy, PartialEq)]
enum Head {
    Symbol,
    /// A keyword with a value that is none, as a property list begins.
    Keyword,
    /// In quoted data, an operator: the list is code if it goes on with a list.
    Quoted(Style),
    Other,
}

impl List {
    fn new(column: usize, role: Role) -> List {
        List {
            column,
            role,
            style: role.style().unwrap_or(Style::Call),
            length: 0,
            qualified_at: None,
            follows_conditional: false,
            head: Head::Other,
            first_operand: None,
            first_of_body: None,
            parameters: None,
            follows_marker: false,
            clauses: None,
        }
    }

    /// Which element `next` is, from 0.
    fn position(&self, next: Option<&Token>) -> usize {
        let is_alternative = self.follows_conditional
            && self.qualified_at.is_none()
            && next.is_some_and(|token| token.prefix == "#-");
        self.length - usize::from(is_alternative)
    }

    fn column_for(&self, next: Option<&Token>) -> usize {
        let (position, inside) = (self.position(next), self.column + 1);
        let under_first_operand = self.first_operand.unwrap_or(inside);
        let begins_with = |mark| next.is_some_and(|token| token.begins_with(mark));
        if position == 0 {
            return inside;
        }
        match self.style {
            Style::Call if self.head == Head::Keyword && begins_with(':') => inside,
            Style::Call => under_first_operand,
            Style::Column(_) => inside,
            Style::Parameters => self.parameters.filter(|_| !begins_with('&')).unwrap_or(inside),
            Style::Body { leading, .. } if position <= leading => inside + 3,
            Style::Method => inside + 3,
            Style::Body { .. } => self.first_of_body.unwrap_or(inside + 1),
            Style::Do if position <= 2 => self.first_operand.unwrap_or(inside + 3),
            Style::Do => inside + 1,
            Style::Tags { leading } if position <= leading => inside + 3,
            Style::Tags { .. } if next.is_some_and(|token| token.word().is_some()) => inside,
            Style::Tags { .. } => self.first_of_body.unwrap_or(inside + 2),
            Style::Loop => {
                let margin = self.first_operand.unwrap_or(inside + 1);
                self.clauses.as_ref().map_or(margin, |clauses| clauses.column(margin, next))
            }
        }
    }

    /// Takes in the token that begins an element, and returns the role that the element has.
    fn add(&mut self, token: &Token, column: usize, begins_line: bool, styles: &Styles) -> Role {
        if token.is_qualifier() {
            self.length = self.position(Some(token));
            self.follows_conditional = token.prefix.starts_with("#+");
            self.qualified_at.get_or_insert(column);
            if self.length == 1 {
                self.first_operand.get_or_insert(column);
            }
            return Role::Plain;
        }
        let qualified_at = self.qualified_at.take();
        self.follows_conditional &= qualified_at.is_some();
        let (position, column) = (self.length, qualified_at.unwrap_or(column));
        self.length += 1;
        if position == 0 {
            self.begin_with(token, styles);
        } else if position == 1 {
            self.first_operand.get_or_insert(column);
            if self.head == Head::Keyword && token.begins_with(':') {
                self.head = Head::Symbol;
            }
        }
        if let Head::Quoted(style) = self.head
            && token.kind == Kind::Open
        {
            (self.style, self.head) = (style, Head::Symbol);
        }
        match self.style {
            Style::Column(role) => return role,
            Style::Parameters => {
                if std::mem::replace(&mut self.follows_marker, token.begins_with('&')) {
                    self.parameters = Some(column);
                } else if self.follows_marker {
                    self.parameters = Some(column + 2);
                }
                return Role::Plain;
            }
            _ if position == 0 => {}
            Style::Body { leading, roles, .. } if position <= leading => {
                return roles.get(position - 1).copied().unwrap_or(Role::Form);
            }
            Style::Body { leading, body, .. } => {
                // Documentation beside the parameters does not drag the body after it.
                if position == leading + 1 && token.kind != Kind::String {
                    self.first_of_body = Some(column);
                }
                return body;
            }
            Style::Method
                if token.kind == Kind::Open && (position > 1 || self.head != Head::Symbol) =>
            {
                self.style = Style::Body { leading: position, roles: &[], body: Role::Form };
                return Role::Parameters;
            }
            Style::Do if position == 1 => return Role::Bindings,
            Style::Do if position == 2 => return Role::Column,
            Style::Tags { leading } if position <= leading => return Role::Bindings,
            Style::Tags { .. } if token.kind == Kind::Open => {
                self.first_of_body.get_or_insert(column);
            }
            Style::Loop => {
                if position == 1 && token.word().is_some() {
                    self.clauses = Some(Clauses::default());
                }
                self.clauses.iter_mut().for_each(|clauses| clauses.add(token, column, begins_line));
            }
            _ => {}
        }
        Role::Form
    }

    fn begin_with(&mut self, token: &Token, styles: &Styles) {
        let name = token.name();
        let is_datum = |name: &str| name.starts_with('#') || name.parse::<f64>().is_ok();
        self.head = match &name {
            Some(name) if self.role == Role::Data && styles::is_standard(name) => {
                Head::Quoted(styles.of(name))
            }
            Some(name) if name.starts_with(':') => Head::Keyword,
            Some(name) if !is_datum(name) => Head::Symbol,
            _ => Head::Other,
        };
        let is_unquoted = token.kind == Kind::Atom && token.prefix == ",";
        match (self.role, name) {
            (Role::Form | Role::Plain, _) if self.head == Head::Other && !is_unquoted => {
                self.style = Style::Column(Role::Form);
            }
            (Role::Form, Some(name)) => self.style = styles.of(&name),
            // An option of a class, where its slots might be.
            (Role::Bindings, _) if self.head == Head::Keyword => self.style = Style::Call,
            _ => {}
        }
    }
}

pub(super) struct OpenLists {
    styles: Styles,
    lists: Vec<List>,
}

impl OpenLists {
    /// None is open yet. `tokens` are searched for definitions of macros.
    pub fn new(tokens: &[Token]) -> OpenLists {
        OpenLists { styles: Styles::new(tokens), lists: Vec::new() }
    }

    /// The column for a line that begins with `next`, or with something not yet typed.
    pub fn column_for(&self, next: Option<&Token>) -> usize {
        let next = next.filter(|token| token.kind != Kind::Close);
        self.lists.last().map_or(0, |list| list.column_for(next))
    }

    /// Moves past a token that begins in `column`.
    pub fn pass(&mut self, token: &Token, column: usize, begins_line: bool) {
        if token.kind == Kind::Close {
            self.lists.pop();
        } else if !token.is_comment() {
            let parent = self.lists.last_mut();
            let role = parent.map(|list| list.add(token, column, begins_line, &self.styles));
            if token.kind == Kind::Open {
                let role = match token.prefix.chars().next_back() {
                    _ if token.is_qualifier() => Role::Plain,
                    _ if token.prefix.ends_with("#'") => Role::Form,
                    None => role.unwrap_or(Role::Form),
                    Some('`' | ',' | '@' | '.') => Role::Form,
                    Some('=') => role.unwrap_or(Role::Form),
                    _ => Role::Data,
                };
                self.lists.push(List::new(column + token.prefix.len(), role));
            }
        }
    }
}
